// The TypeScript client against a real server.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect as dial, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { Client } from 'wend-client';
import type { Events, Options, Place, Role, WendError } from 'wend-client';
import { WebSocket } from 'ws';
import { eventually, listen, Program, worldFile } from './programs.ts';

const ROOM = { ground: [{ rect: [0, 0, 30, 10] }] };
const CRATE = { kind: 'box', size: { x: 2, y: 1, z: 2 } } as const;

function connect(context: TestContext, options: Options) {
  const client = new Client({ ...options, WebSocket });
  context.after(() => client.close());
  return client;
}

function record<Type extends keyof Events>(client: Client, type: Type): Events[Type][] {
  const events: Events[Type][] = [];
  client.on(type, (event) => events.push(event));
  return events;
}

test('a walker reports a crate, and an ENet client sees the same replan', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const watcher = new Program(context, 'WEND_CLIENT', 'watch', server.udp);
  await watcher.line();
  const [walker, host] = [connect(context, server), connect(context, { ...server, role: 'host' })];
  const [paths, arrivals] = [record(walker, 'path'), record(walker, 'arrived')];
  const id = await walker.join({ start: { x: 2, z: 5 }, speed: 8 });
  await walker.move(id, { x: 28, z: 5 });
  await host.put({ name: 'crate', shape: CRATE, at: { x: 18, z: 5 } });
  const arrival = await eventually(() => arrivals.at(0));
  assert.deepEqual(arrival.at, { x: 28, y: 0, z: 5 });
  assert.deepEqual(
    paths.map(({ reason }) => reason),
    ['spawn', 'move', 'collision'],
  );
  const seen = await watcher.line(({ reason }) => reason === 'collision');
  assert.deepEqual(
    seen.points,
    paths[2].points.map(({ x, y, z }) => [x, y, z]),
  );
});

test('a crowd takes turns at a door, and each way ahead keeps clear of the others', async (context) => {
  const ground = [
    [0, 0, 9, 10],
    [0, 4.4, 20, 5.6],
    [11, 0, 20, 10],
  ].map((rect) => ({ rect }));
  const server = await listen(context, 'serve', worldFile(context, { ground }));
  const host = connect(context, { ...server, role: 'host' });
  const arrivals = record(host, 'arrived');
  const ids: number[] = [];
  for (const z of [2, 4, 6, 8]) {
    ids.push(await host.join({ start: { x: 6, z }, speed: 8 }));
  }
  await host.set(ids[0], { yields: false });
  await Promise.all(ids.map((id, index) => host.move(id, { x: 15, z: 2 + 2 * index })));
  for (const [index, id] of ids.entries()) {
    const way = host.wayAhead(id);
    assert.deepEqual(way.at(-1)?.position, { x: 15, y: 0, z: 2 + 2 * index });
    for (const { position, timeMs } of way) {
      const distances = ids.map((other) => {
        const at = host.position(other, timeMs) ?? position;
        return Math.hypot(at.x - position.x, at.z - position.z);
      });
      assert.ok(distances.every((gap, other) => (other === index ? gap < 0.01 : gap > 0.79)));
    }
  }
  await eventually(() => arrivals.at(3));
  assert.deepEqual(
    arrivals.map(({ at }) => at.x),
    [15, 15, 15, 15],
  );
});

test('queries are answered, and refusals carry their cause', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const client = connect(context, { ...server, role: 'host' });
  const [start, goal] = [
    { x: 2, z: 5 },
    { x: 28, z: 5 },
  ];
  await client.put({ name: 'crate', shape: CRATE, at: { x: 15, z: 5 }, data: Uint8Array.of(7) });
  assert.deepEqual(client.objects()[0].data, Uint8Array.of(7));
  const hit = await client.cast(start, goal);
  assert.deepEqual(
    [hit.kind, hit.normal, hit.object],
    ['object', { x: -1, y: 0, z: 0 }, client.objects()[0].id],
  );
  assert.equal((await client.findRoute(start, goal)).points.length, 4);
  assert.deepEqual(await client.findNearest(start, 1), { ...start, y: 0 });
  assert.equal(await client.findNearest({ x: -50, y: 0, z: 0 }, 1), undefined);
  await assert.rejects(client.remove('ghost'), { refusal: 'not_found', message: /ghost/ });
  const mistakes: [unknown, RegExp][] = [
    [{ x: NaN, z: 0 }, /^to\.x .* not NaN$/],
    [{ x: 5, y: 5 }, /^to\.z .* not undefined$/],
    [[5, 0, 5], /^to .* not an array$/],
    [undefined, /^to .* not undefined$/],
  ];
  for (const [to, message] of mistakes) {
    await assert.rejects(client.move(1, to as Place), { refusal: undefined, message });
  }
  await client.view();

  // More than one batch can hold.
  const data = new Uint8Array(1000);
  const ids = await Promise.all(Array.from({ length: 150 }, () => client.join({ data })));
  assert.equal(new Set(ids).size, 150);
  await client.steer(ids[0], 0.001, 0);
  assert.equal(client.path(ids[0])?.reason, 'steer');
});

test('a client whose connection breaks gets its character back', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const lines: Socket[] = [];
  const relay = createServer((near) => {
    const far = dial(server.httpPort, '127.0.0.1');
    lines.push(...[near, far].map((line) => line.on('error', () => undefined)));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  context.after(() => relay.close());
  const client = connect(context, {
    url: `ws://127.0.0.1:${(relay.address() as AddressInfo).port}/ws`,
  });
  const greetings = record(client, 'connected');
  const id = await client.join({ start: { x: 2, z: 5 } });
  lines.forEach((line) => line.destroy());
  await eventually(() => greetings.length === 2 && client.state === 'ready');
  assert.ok(greetings[1].resumed && client.owns(id));
  await client.move(id, { x: 9, z: 5 });
});

test('each measure is taken up to the limit of the server, and named beyond it', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const client = connect(context, { ...server, role: 'host' });
  const at = { x: 2, z: 5 };
  const id = await client.join({ start: at });
  const box = (x: number) => ({ ...CRATE, size: { x, y: 1, z: 1 } });
  const limits: [string, number, (value: number) => Promise<unknown>][] = [
    ['speed', 1000, (speed) => client.setSpeed(id, speed)],
    ['speed', 0.001, (speed) => client.setSpeed(id, speed)],
    ['radius', 100, (radius) => client.findRoute(at, at, radius)],
    ['to.x', 500_000, (x) => client.move(id, { x, z: 0 })],
    ['range', 500_000, (range) => client.findNearest(at, range)],
    ['cost', 1000, (cost) => client.paint(at, { x: 3, z: 6 }, cost)],
    ['rate', 1000, (rate) => client.play(rate)],
    ['shape.size.x', 5000, (x) => client.put({ name: 'wall', shape: box(x), at })],
  ];
  for (const [name, limit, call] of limits) {
    // The server may have other objections, but it can read the message.
    await call(limit).catch((error: WendError) => {
      assert.ok(error.refusal, error.message);
      assert.doesNotMatch(error.message, /expected a whole number/);
    });
    const beyond = limit < 1 ? 0 : limit + 0.001;
    const message = new RegExp(`^${name} must be from .*${limit}.*, not ${beyond}$`);
    await assert.rejects(call(beyond), { refusal: undefined, message });
  }
  await assert.rejects(client.play(1), /this server is live/);
});

test('a bad argument is named, and has no refusal', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const client = connect(context, { ...server, role: 'host' });
  const at = { x: 3, z: 5 };
  // `join` lets other fields pass, so a game may hand it a record of its own.
  const id = await client.join({ at, name: 'Ada' } as object);
  assert.deepEqual(client.position(id, client.path(id)?.startMs), { ...at, y: 0 });
  const wrong = (value: unknown) => value as never;
  const mistakes: [() => Promise<unknown>, RegExp][] = [
    [() => client.set(id, wrong({ key: [3] })), /^unknown option "key"; did you mean "keys"\?$/],
    [() => client.move(id, at, wrong({ lopo: true })), /did you mean "loop"/],
    [() => client.face(id, wrong({ angle: 1 })), /expected one of: yaw, target$/],
    [() => client.face(id, wrong(90)), /^the options must be an object/],
    [() => client.face(id, {}), /either yaw or target/],
    [() => client.send('hi', wrong({ Near: id })), /did you mean "near"/],
    [() => client.send(wrong({ a: 1 })), /^data must be a string or a Uint8Array, not an object$/],
    [() => client.setData(id, 'é'.repeat(513)), /^data must be at most 1024 bytes, not 1026$/],
    [() => client.stop(wrong('1')), /^character must be a character's number/],
    [() => client.follow(id, wrong(undefined)), /^target must be/],
    [() => client.set(id, wrong({ solid: 1 })), /^solid must be true or false/],
    [() => client.move(id, at, wrong({ via: at })), /^via must be an array/],
    [() => client.remove(''), /^name must be text/],
  ];
  for (const [call, message] of mistakes) {
    await assert.rejects(call, { name: 'WendError', refusal: undefined, message });
  }
});

test('a bad option is named', () => {
  const url = 'ws://127.0.0.1:1/ws';
  const mistakes = [
    { url: '127.0.0.1:1/ws' },
    { url: 'ws://127.0.0.1:1' },
    { role: 'hots' as Role },
    { timeoutMs: 0 },
    { delayMs: NaN },
  ];
  for (const mistake of mistakes) {
    const message = new RegExp(`^${Object.keys(mistake)[0]} must be`);
    assert.throws(() => new Client({ url, ...mistake }), { name: 'WendError', message });
  }
});

test('a server that is not there closes the client', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  await server.program.stop();
  await assert.rejects(connect(context, server).join(), /cannot connect to ws:/);
});
