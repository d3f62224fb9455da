// Holds the TypeScript client to the C code: both read the same bytes, and give the same positions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { firstContact } from '../../client/web/src/replica/contact.ts';
import { Replica } from '../../client/web/src/replica/replica.ts';
import { unpackBatch } from '../../client/web/src/wire.ts';
import { given } from './programs.ts';

interface Scene {
  seed: number;
  packet: string;
  samples: [timeMs: number, agent: number[], object: number[], yawMdeg: number][];
  endMs: number;
  untilMs: number;
  contactMs: number;
}

const output = execFileSync(given('WEND_VECTORS'), { encoding: 'utf8', maxBuffer: 1 << 30 });
const scenes = output
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as Scene);

function read(scene: Scene) {
  const replica = new Replica(() => undefined, 0);
  for (const fields of unpackBatch(Buffer.from(scene.packet, 'hex'))) {
    replica.apply(fields.integer(), fields);
  }
  const [character, viewObject] = [replica.characters.get(1), replica.objects.get(1)];
  assert.ok(character && viewObject?.solid);
  const agent = {
    path: character.paths[0].motion,
    radiusMm: character.radiusMm,
    headroomMm: 1800,
  };
  return {
    replica,
    agent,
    body: { ...viewObject, solid: viewObject.solid },
  };
}

test('paths and patrols give the same millimetres and facing as in C', () => {
  let compared = 0;
  for (const scene of scenes) {
    const { replica, agent, body } = read(scene);
    assert.equal(agent.path.endMs, scene.endMs, `seed ${scene.seed}`);
    for (const [timeMs, ...expected] of scene.samples) {
      const actual = [
        agent.path.position(timeMs),
        body.track.position(timeMs),
        Math.round(replica.yawAt(1, timeMs) * 1000),
      ];
      assert.deepEqual(actual, expected, `seed ${scene.seed} at ${timeMs}`);
      compared++;
    }
  }
  assert.ok(compared > 0 && compared >= 8 * scenes.length, `only ${compared} samples`);
});

test('contacts are found in the same millisecond as in C', () => {
  let contacts = 0;
  for (const scene of scenes) {
    const { agent, body } = read(scene);
    const found = firstContact(agent, body, agent.path.startMs, scene.untilMs);
    assert.equal(found, scene.contactMs < 0 ? Infinity : scene.contactMs, `seed ${scene.seed}`);
    contacts += found < Infinity ? 1 : 0;
  }
  assert.ok(contacts > scenes.length / 6);
});
