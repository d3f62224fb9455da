// The client against a mock socket, with the example bytes of docs/protocol.md. The C encoder is
// held to the same bytes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { Client } from 'wend-client';
import type { Events, Point } from 'wend-client';
import { Clock } from '../../client/web/src/replica/clock.ts';
import { RECEIVED, SENT } from '../../client/web/src/schema.ts';
import { packBatch, packMessage } from '../../client/web/src/wire.ts';
import { eventually, given } from './programs.ts';

const rows = readFileSync(given('WEND_PROTOCOL'), 'utf8').matchAll(
  /^\| (\w+) \| `\[.*\]` \| `([0-9a-f ]+)` \|$/gm,
);
const EXAMPLES = new Map(
  Array.from(rows, ([, name, hex]) => [name, Buffer.from(hex.replaceAll(' ', ''), 'hex')]),
);

const mm = (x: number, y: number, z: number): Point => ({ x: x / 1000, y: y / 1000, z: z / 1000 });

function example(name: string): Buffer {
  const bytes = EXAMPLES.get(name);
  assert.ok(bytes, `the document has no example of ${name}`);
  return Buffer.from(bytes);
}

function connect(context: TestContext) {
  const sent: Buffer[] = [];
  const listeners = new Map<string, (event: { data: unknown }) => void>();
  class MockSocket {
    binaryType = '';
    send = (data: Uint8Array) => void sent.push(Buffer.from(data));
    close = () => undefined;
    addEventListener = (type: string, listener: (event: { data: unknown }) => void) =>
      void listeners.set(type, listener);
  }
  const client = new Client({ url: 'ws://127.0.0.1:1/ws', WebSocket: MockSocket });
  context.after(() => client.close());
  listeners.get('open')?.({ data: undefined });
  const receive = (packet: Uint8Array) =>
    listeners.get('message')?.({ data: Uint8Array.from(packet).buffer });
  const receiveMessage = (...messages: (string | unknown[])[]) =>
    receive(
      packBatch(
        messages.map((message) =>
          typeof message === 'string' ? example(message) : packMessage(message),
        ),
      ),
    );
  return { client, sent, receive, receiveMessage };
}

test('the client knows every message that the document shows', () => {
  const known = [...Object.values(SENT), ...Object.values(RECEIVED)].sort();
  assert.deepEqual(known, Array.from(EXAMPLES.values(), (bytes) => bytes[1]).sort());
});

test('commands have the bytes of the examples', async (context) => {
  const { client, sent } = connect(context);
  const [a, b] = [mm(1, 2, 3), mm(4, 5, 6)];
  const patrol = { points: [mm(4000, 0, 15000), mm(16000, 0, 15000)], speed: 1.5 };
  const commands: Record<string, () => Promise<unknown>> = {
    join: () => client.join({ start: mm(1000, 0, 1000), radius: 0.4, speed: 4 }),
    leave: () => client.leave(7),
    move: () => client.move(7, { x: 18, z: -0.5 }),
    stop: () => client.stop(7),
    speed: () => client.setSpeed(7, 1.5),
    teleport: () => client.teleport(7, mm(100, 3000, 100)),
    follow: () => client.follow(7, 9, 2),
    put: () =>
      client.put({
        name: 'box',
        shape: { kind: 'box', size: mm(2000, 1000, 500) },
        at: mm(80, 0, 50),
        yaw: 15,
        patrol,
      }),
    remove: () => client.remove('box'),
    set_edge: () => client.setEdge('bridge', 1, false),
    find_nearest: () => client.findNearest(a, 5, 0.4),
    cast: () => client.cast(a, b, 0.4),
    find_random: () => client.findRandom(a, 5, 42, 0.4),
    find_route: () => client.findRoute(a, b, 0.4, true),
    paint: () => client.paint(mm(-5, 0, 0), mm(90, 0, 100), 0),
    view: () => client.view({ at: a, range: 20 }),
    set_data: () => client.setData(7, Buffer.from('Ada')),
    set: () => client.set(7, { yields: false }),
  };
  for (const [index, [name, command]] of Object.entries(commands).entries()) {
    command().catch(() => undefined);
    await Promise.resolve();
    const expected = example(name);
    // The request's number is the client's to choose.
    expected[2] = index + 1;
    assert.deepEqual(sent.at(-1)?.subarray(1), expected, name);
  }
});

test('a tiny cost does not block, and a tiny rate does not pause', async (context) => {
  const { client, sent } = connect(context);
  for (const command of [
    () => client.paint(mm(0, 0, 0), mm(90, 0, 100), 0.0004),
    () => client.play(0.0004),
  ]) {
    command().catch(() => undefined);
    await Promise.resolve();
    assert.equal(sent.at(-1)?.at(-1), 1);
  }
});

test('the examples of updates become the world that they describe', (context) => {
  const { client, receiveMessage } = connect(context);
  const events: unknown[] = [];
  for (const type of ['edge', 'cells', 'clock'] as (keyof Events)[]) {
    client.on(type, (event) => events.push(event));
  }
  receiveMessage('welcome', 'character', 'path', 'object', 'edge', 'cells', 'clock', 'ready');
  assert.deepEqual([client.state, client.role, client.radius(7)], ['ready', 'host', 0.4]);
  const points = [mm(1000, 0, 1000), mm(7400, 0, 3600), mm(7000, 250, 3600)];
  assert.deepEqual(client.path(7), {
    character: 7,
    seq: 2,
    reason: 'collision',
    status: 'partial',
    startMs: 5210,
    speed: 4,
    points,
    kind: 'walk',
    yaw: undefined,
    keepsYaw: false,
    interim: false,
  });
  assert.deepEqual(client.position(7, 7000), mm(7186, 133, 3600));
  const outline = [
    { x: 0, z: 0 },
    { x: 0, z: 0.1 },
    { x: 0.1, z: 0 },
  ];
  assert.deepEqual(client.object(3)?.shape, { kind: 'outline', outline, height: 0.09 });
  assert.deepEqual(events, [
    { name: 'bridge', index: 1, passable: true },
    { min: { x: 0, z: 0 }, max: { x: 0.1, z: 0.1 }, cost: 2.5 },
    { timeMs: 60000, rate: 0.5 },
  ]);
  receiveMessage('character_gone', 'object_gone');
  assert.deepEqual([client.characters(), client.objects()], [[], []]);
});

test('what a later server may add is skipped', (context) => {
  const { client, receiveMessage } = connect(context);
  const still = Uint8Array.of(0, 0, 2, 4, 6);
  receiveMessage(
    'welcome',
    [200, 'news'],
    [69, 7, 400, ...Array<null>(11).fill(null), 'more'],
    [71, 7, 1, 99, 7 | 4096, still, null, {}],
    'ready',
  );
  assert.deepEqual([client.path(7)?.reason, client.path(7)?.status], ['unknown', 'unknown']);
  assert.deepEqual(client.sample(7)?.position, mm(1, 2, 3));
});

test('the end of a wait is no arrival', async (context) => {
  const { client, receiveMessage } = connect(context);
  const arrivals: number[] = [];
  client.on('arrived', ({ character }) => arrivals.push(character));
  const standing = (id: number, seq: number, reason: number, flags: number) => [
    71,
    id,
    seq,
    reason,
    flags,
    Uint8Array.of(seq, 0, 2, 4, 6),
  ];
  receiveMessage(
    'welcome',
    [69, 7, 400],
    standing(7, 1, 0, 0),
    [69, 8, 400],
    standing(8, 1, 0, 0),
    'ready',
  );
  receiveMessage(standing(7, 2, 4, 1 | 32), standing(8, 2, 4, 1));
  await eventually(() => arrivals.at(0));
  assert.deepEqual(arrivals, [8]);
});

/** A path of character 7 or 8 that starts at `x` millimetres along the X axis, at time `seq`. */
function standingPath(id: number, seq: number, x: number, flags = 0): unknown[] {
  return [RECEIVED.path, id, seq, 0, flags, Uint8Array.of(seq, 0, 2 * x, 0, 0)];
}

test('the commands of a game have their fields in the order of the schema', async (context) => {
  const { client, sent } = connect(context);
  const hi = Buffer.from('hé');
  const commands: [() => Promise<unknown>, number, ...unknown[]][] = [
    [
      () => client.join({ keys: [31, 0], layer: 4 }),
      SENT.join,
      null,
      0,
      0,
      null,
      null,
      null,
      2 ** 31 + 1,
      4,
    ],
    [
      () => client.move(7, { x: 1, z: 2 }, { via: [{ x: 3, z: 4 }], loop: true, yaw: 90 }),
      SENT.move,
      7,
      [1000, 2000],
      90000,
      [[3000, 4000]],
      true,
    ],
    [() => client.set(7, { keys: [], data: 'hé' }), SENT.set, 7, null, null, 0, null, hi],
    [() => client.face(7, { target: 8 }), SENT.face, 7, null, 8],
    [() => client.limit(7, 0, 1.5), SENT.limit, 7, 0, 1500],
    [() => client.push(7, { x: -2, z: 0 }, 0.25), SENT.push, 7, [-2000, 0], 250],
    [() => client.send('hé', { near: 7 }), SENT.send, hi, 7, true],
    [
      () => client.put({ name: 'a', sensor: true, lock: null, layer: 0 }),
      SENT.put,
      'a',
      ...Array<null>(7).fill(null),
      true,
      -1,
      0,
    ],
  ];
  for (const [index, [command, type, ...fields]] of commands.entries()) {
    command().catch(() => undefined);
    await Promise.resolve();
    const expected = Buffer.from(packMessage([type, index + 1, ...fields]));
    assert.deepEqual(sent.at(-1)?.subarray(1), expected, String(command));
  }
  await assert.rejects(
    client.set(7, { keys: [32] }),
    /keys\[0\] must be a whole number from 0 to 31/,
  );
  await assert.rejects(client.send('', { to: 1, near: 1 }), /either to or near/);
});

test('a character faces its target while that is in view, and else the yaw', (context) => {
  const { client, receiveMessage } = connect(context);
  const facing = [RECEIVED.character, 7, 400, null, 0, false, true, -45000, 8, 0, 0, 5, 3, 'ada'];
  receiveMessage('welcome', facing, standingPath(7, 1, 0), 'ready');
  const { trusted, keys, layer, identity } = client.character(7) ?? {};
  assert.deepEqual([trusted, keys, layer, identity], [true, [0, 2], 3, 'ada']);
  assert.deepEqual([client.where(7)?.yaw, client.sample(7)?.yaw], [315, 315]);
  receiveMessage([RECEIVED.character, 8, 400], standingPath(8, 1, 0));
  assert.equal(client.where(7)?.yaw, 315);
  receiveMessage(standingPath(8, 2, 50));
  assert.deepEqual(client.where(7), { at: mm(0, 0, 0), yaw: 90 });
});

test('sampleAll writes over the objects that it is given', (context) => {
  const { client, receiveMessage } = connect(context);
  const climbing = 3 << 7;
  receiveMessage(
    'welcome',
    [RECEIVED.character, 7, 400],
    standingPath(7, 1, 0),
    [RECEIVED.character, 8, 400],
    standingPath(8, 1, 50, climbing),
  );
  const samples = client.sampleAll();
  assert.deepEqual(samples, [
    { character: 7, kind: 'walk', ...client.sample(7) },
    { character: 8, kind: 'climb', ...client.sample(8) },
  ]);
  const { position } = samples[0];
  receiveMessage([RECEIVED.characterGone, 7]);
  assert.equal(client.sampleAll(samples), samples);
  assert.equal(samples[0].position, position);
  assert.deepEqual(samples, [{ character: 8, kind: 'climb', ...client.sample(8) }]);
});

test('a broken packet closes the client and rejects what was asked', async (context) => {
  const broken = [
    '',
    'c1',
    'dd04000000',
    '9101',
    '9191c0',
    '909090',
    '91964707010000c40180',
    '919345cb7ff800000000000001',
  ];
  for (const hex of broken) {
    const { client, receive, receiveMessage } = connect(context);
    receiveMessage('welcome');
    const asked = client.stop(7);
    receive(Buffer.from(hex, 'hex'));
    await assert.rejects(asked, /the server sent/, hex);
    assert.equal(client.state, 'closed');
  }
});

test('a clock that is ahead slews to the server and never goes back', () => {
  const clock = new Clock();
  clock.set(5300, 1);
  for (let localMs = 10; localMs <= 20_000; localMs += 10) {
    const before = clock.serverMs;
    clock.advance(localMs);
    if (localMs % 1000 === 0) {
      // Two pongs in three are held up on their way back.
      const backMs = localMs % 3000 === 0 ? 20 : 300;
      clock.addPong(localMs - backMs - 20, 5000 + localMs - backMs);
    }
    assert.ok(clock.serverMs > before);
  }
  assert.ok(Math.abs(clock.serverMs - 25_000) < 1, String(clock.serverMs));
});
