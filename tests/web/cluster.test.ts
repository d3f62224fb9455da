// The TypeScript client in a real cluster: NATS, and two nodes with a region each.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, WendError } from 'wend-client';
import type { Events } from 'wend-client';
import { WebSocket } from 'ws';
import { eventually, listen, PATIENCE_MS, worldFile } from './programs.ts';

const FIELD = { ground: [{ rect: [0, 0, 100, 20] }] };
const CRATE = { kind: 'box', size: { x: 2, y: 1, z: 2 } } as const;

const natsPath = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'nats-server'))
  .find(existsSync);
if (!natsPath) {
  console.log('skipped: there is no nats-server');
  process.exit(77);
}

async function metric(page: string, name: string): Promise<number> {
  const text = await (await fetch(`${page}metrics`)).text();
  return Number(new RegExp(`^${name} (\\S+)`, 'm').exec(text)?.[1]);
}

/** For what a cluster can do only once its nodes have settled. */
async function persist(attempt: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (
        Date.now() > deadline ||
        (error instanceof WendError && error.refusal !== 'unavailable')
      ) {
        throw error;
      }
    }
  }
}

test('a walker crosses a border, rounds a crate, and outlives its node', async (context) => {
  const world = worldFile(context, FIELD);
  const store = mkdtempSync(join(tmpdir(), 'wend-'));
  const nats = spawn(natsPath, ['-a', '127.0.0.1', '-p', '-1', '-js', '-sd', store], {
    timeout: 3 * PATIENCE_MS,
  });
  process.on('exit', () => nats.kill('SIGKILL'));
  let log = '';
  nats.stderr.on('data', (text: Buffer) => (log += text.toString()));
  await eventually(() => log.includes('Server is ready'));
  const url = `nats://${/client connections on (\S+)/.exec(log)?.[1]}`;
  const serve = () => listen(context, 'serve', world, '--nats', url, '--regions', '2x1');
  const nodes = [await serve(), await serve()];
  // After the nodes, which need it to stop in good order.
  context.after(async () => {
    nats.kill('SIGKILL');
    await once(nats, 'exit');
    rmSync(store, { recursive: true });
  });
  await persist(async () => assert.equal(await metric(nodes[1].page, 'wend_cluster_regions'), 1));

  const client = new Client({ url: nodes[0].url, WebSocket });
  context.after(() => client.close());
  const id = await client.join({ start: { x: 30, z: 5 }, speed: 10 });
  await client.put({ name: 'marker', shape: CRATE, at: { x: 50, z: 15 } });
  await eventually(() => client.objects().length === 1 && !client.inHandoff);
  const received: string[] = [];
  for (const type of [
    'connected',
    'reconnecting',
    'reset',
    'ready',
    'character',
    'characterGone',
    'objectGone',
    'path',
    'handoff',
    'arrived',
  ] as const) {
    client.on(type, () => received.push(type));
  }
  const handoffs: Events['handoff'][] = [];
  client.on('handoff', (event) => handoffs.push(event));

  await client.move(id, { x: 70, z: 5 });
  await eventually(() => received.includes('arrived') && !client.inHandoff);
  assert.deepEqual(received.splice(0), ['path', 'handoff', 'arrived']);
  assert.equal(handoffs[0].character, id);

  await client.move(id, { x: 98, z: 5 });
  await client.put({ name: 'crate', shape: CRATE, at: { x: 92, z: 5 } });
  await eventually(() => received.includes('arrived'));
  assert.ok(['collision', 'blocked'].includes(client.path(id)?.reason ?? ''));

  received.length = 0;
  nodes.find((node) => node.url === handoffs[0].url)?.program.crash();
  await eventually(() => received.includes('ready') || client.error);
  assert.ok(client.owns(id), `${received.join()} ${client.error?.message}`);
  await persist(() => client.move(id, { x: 95, z: 12 }));
  await eventually(() => client.position(id)?.z === 12);
  assert.ok(!received.includes('characterGone'));
});
