// The client among three mock WebSocket servers. It begins at the first, and owns character 7.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'wend-client';
import type { Events, Options } from 'wend-client';
import { WebSocket, WebSocketServer } from 'ws';
import { RECEIVED, SENT } from '../../client/web/src/schema.ts';
import { packBatch, packMessage, unpackBatch } from '../../client/web/src/wire.ts';
import type { Fields } from '../../client/web/src/wire.ts';
import { eventually } from './programs.ts';

type Message = unknown[];

const MINE = 7;
const READY = [RECEIVED.ready];
const OWNED = [RECEIVED.joined, 0, MINE];
/** From time 0 and the origin, along X at 4 m/s: for 400 m, or for 2 m. */
const WALK = Uint8Array.of(0, 0xa0, 0x1f, 0, 0, 0, 0x80, 0xd4, 0x61, 0);
const STEP = Uint8Array.of(0, 0xa0, 0x1f, 0, 0, 0, 0xc0, 0x3e, 0);
const END_COST = 999;

const welcome = (ticket = 'own') => [RECEIVED.welcome, 1, 0, 0, 1800, ticket];
const character = (id: number) => [RECEIVED.character, id, 400];
const path = (id: number, seq: number, motion = WALK) => [RECEIVED.path, id, seq, 1, 0, motion];
const object = (number: number, name: string, x = 0, z = 9000) => [
  RECEIVED.object,
  number,
  name,
  true,
  [1, 1000, 1000, 1000],
  [x, 0, z],
  0,
];
const edge = (index: number) => [RECEIVED.edge, 'bridge', index, false];
const paint = (cost: number) => [RECEIVED.cells, 0, 0, 1000, 1000, cost * 1000];
const refusal = (code: number) => [RECEIVED.error, 0, code, 'no'];
const OWN_VIEW = [OWNED, character(MINE), path(MINE, 1), READY];
const RESUMED = ['reconnecting', 'reset', 'connected', 'character 7', 'path 7', 'ready'];

class Node {
  readonly server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  readonly received: [number, Fields][] = [];
  socket: WebSocket | undefined;
  closeCode: number | undefined;

  constructor() {
    this.server.on('connection', (socket) => {
      this.socket = socket;
      socket.on('close', (code) => (this.closeCode = code));
      socket.on('message', (packet: Buffer) =>
        this.received.push(
          ...unpackBatch(packet).map((fields): [number, Fields] => [fields.integer(), fields]),
        ),
      );
    });
  }

  get address(): [string, number, string] {
    const { port } = this.server.address() as AddressInfo;
    return ['there', port, `ws://127.0.0.1:${port}/ws`];
  }

  handoff(id = MINE): Message {
    return [RECEIVED.handoff, ...this.address, 'once', id];
  }

  send(...messages: Message[]): void {
    this.socket?.send(packBatch(messages.map(packMessage)));
  }

  async receiveMessage(type: number): Promise<Fields> {
    await eventually(() => this.received.some(([received]) => received === type));
    return this.received.splice(
      this.received.findIndex(([received]) => received === type),
      1,
    )[0][1];
  }

  async expectHello(ticket?: string): Promise<void> {
    const hello = await this.receiveMessage(SENT.hello);
    const fields = [
      hello.integer(),
      hello.integer(),
      hello.text(),
      hello.present() ? hello.text() : undefined,
    ];
    assert.deepEqual(fields, [1, 0, 'a.b.c', ticket]);
  }

  async grant(type: number): Promise<void> {
    this.send([RECEIVED.done, (await this.receiveMessage(type)).integer()]);
  }
}

function listen(client: Client): string[] {
  const events: string[] = [];
  const on = <Type extends keyof Events>(
    type: Type,
    detail: (event: Events[Type]) => unknown[] = () => [],
  ) => client.on(type, (event) => events.push([type, ...detail(event)].join(' ')));
  for (const type of ['connected', 'reconnecting', 'ready', 'closed', 'clock', 'reset'] as const) {
    on(type);
  }
  for (const type of ['character', 'path', 'arrived', 'handoff'] as const) {
    on(type, (event) => [event.character]);
  }
  on('characterGone', (event) => [event.character, event.outOfView]);
  on('object', ({ id }) => [id]);
  on('objectGone', (event) => [event.object.id, event.outOfView]);
  on('collision', (event) => [event.object]);
  on('entered', ({ name }) => [name]);
  on('exited', ({ name }) => [name]);
  on('edge', ({ index, passable }) => [index, passable]);
  on('cells', ({ cost }) => [cost]);
  return events;
}

async function begin(context: TestContext, options: Partial<Options> = {}) {
  const [a, b, c] = [new Node(), new Node(), new Node()];
  await Promise.all([a, b, c].map(({ server }) => once(server, 'listening')));
  const client = new Client({ url: a.address[2], token: 'a.b.c\r\n', WebSocket, ...options });
  context.after(() => [client, a.server, b.server, c.server].forEach((part) => part.close()));
  const events = listen(client);
  /**
   * Returns the events since the last call, once the client has read all that the node has sent.
   */
  const news = async (node: Node) => {
    node.send(paint(END_COST));
    await eventually(() => events.includes(`cells ${END_COST}`));
    return events.splice(0).filter((event) => event !== `cells ${END_COST}`);
  };
  await a.expectHello();
  a.send(welcome(), ...OWN_VIEW);
  await news(a);
  return { a, b, c, client, news };
}

test('the game learns of nothing but the hand-off', async (context) => {
  const { a, b, client, news } = await begin(context);
  await Promise.all([client.view({ range: 9 }), a.grant(SENT.view)]);
  const handed = new Promise((resolve) => client.on('handoff', resolve));
  a.send(b.handoff());
  await b.expectHello('once');
  const view = await b.receiveMessage(SENT.view);
  assert.deepEqual(
    [view.integer(), view.integer(), await eventually(() => a.closeCode)],
    [0, 9000, 4002],
  );
  const stopped = client.stop(MINE);
  await sleep(300);
  assert.deepEqual([client.poll(), client.inHandoff, b.received], ['ready', true, []]);
  const beforeMs = client.timeMs;
  b.send(welcome(), ...OWN_VIEW);
  await Promise.all([stopped, b.grant(SENT.stop)]);
  const [host, port, url] = b.address;
  assert.deepEqual(await handed, { character: MINE, host, port, url });
  assert.deepEqual(await news(b), ['handoff 7']);
  assert.ok(client.timeMs >= beforeMs && client.owns(MINE) && !client.inHandoff);
});

test('entries and exits alternate through a hand-off, and start again at a reset', async (context) => {
  const { a, b, news } = await begin(context);
  const [entered, exited] = [RECEIVED.entered, RECEIVED.exited].map((type) => (name: string) => [
    type,
    MINE,
    0,
    name,
    0,
  ]);
  a.send(exited('pit'), entered('hall'), entered('plate'));
  assert.deepEqual(await news(a), ['entered hall', 'entered plate']);
  a.send(b.handoff());
  await b.expectHello('once');
  b.send(welcome(), entered('hall'), ...OWN_VIEW, exited('plate'));
  assert.deepEqual(await news(b), ['handoff 7', 'exited plate']);
  b.send([RECEIVED.reset], entered('hall'), READY);
  assert.deepEqual(await news(b), ['reset', 'entered hall', 'ready']);
});

test('the fresh view raises only what differs', async (context) => {
  const { a, b, news } = await begin(context);
  a.send(
    paint(2),
    object(1, 'same'),
    object(2, 'moved'),
    object(3, 'lost'),
    edge(1),
    edge(2),
    character(8),
    path(8, 1),
  );
  await news(a);
  a.send(b.handoff(0));
  await b.expectHello('once');
  b.send(
    welcome(),
    OWNED,
    paint(2),
    paint(3),
    object(2, 'same'),
    object(9, 'moved', 5),
    object(4, 'new'),
    edge(1),
    edge(3),
  );
  b.send(character(MINE), path(MINE, 1), path(MINE, 2), character(9), READY);
  assert.deepEqual(await news(b), [
    'cells 3',
    'object 2',
    'object 4',
    'edge 3 false',
    'path 7',
    'character 9',
    'characterGone 8 true',
    'objectGone 3 true',
    'edge 2 true',
  ]);
});

test('objects keep the ids that the game knows', async (context) => {
  const { a, b, client, news } = await begin(context);
  a.send(object(1, 'crate'), b.handoff(0));
  await b.expectHello('once');
  b.send(welcome(), object(1, 'other'), object(2, 'crate'), ...OWN_VIEW);
  const hit = client.cast({ x: 0, z: 0 }, { x: 0, z: 9 });
  b.send([RECEIVED.hit, (await b.receiveMessage(SENT.cast)).integer(), 2, [0, 0, 0], [1, 0], 2]);
  assert.equal((await hit).object, 1);
  b.send(object(2, 'crate', Math.round(client.timeMs * 4) + 6000, 0));
  const report = await b.receiveMessage(SENT.collision);
  assert.equal(Array.from({ length: 5 }, () => report.integer())[4], 2);
  b.send([RECEIVED.objectGone, 2]);
  assert.deepEqual(await news(b), [
    'object 1',
    `object ${2 ** 30}`,
    'object 1',
    'collision 1',
    'objectGone 1 false',
  ]);
});

test('an arrival during the switch comes once', async (context) => {
  const { a, b, news } = await begin(context);
  a.send(path(MINE, 2, STEP), b.handoff());
  await b.expectHello('once');
  await sleep(600);
  b.send(welcome(), OWNED, character(MINE), path(MINE, 2, STEP), READY);
  await sleep(100);
  assert.deepEqual(await news(b), ['path 7', 'arrived 7', 'handoff 7']);
});

test('it waits for answers, and follows the later hand-off', async (context) => {
  const { a, b, c, client, news } = await begin(context);
  const stopped = client.stop(MINE);
  a.send(b.handoff());
  await news(a);
  a.send(c.handoff());
  await Promise.all([stopped, a.grant(SENT.stop), c.expectHello('once')]);
  assert.equal(b.socket, undefined);
});

test('an unanswered request is lost, and a held one goes on to the last node', async (context) => {
  const { a, b, c, client, news } = await begin(context);
  const lost = assert.rejects(client.stop(MINE), { refusal: 'lost' });
  a.send(b.handoff());
  await Promise.all([lost, b.expectHello('once')]);
  const held = client.leave(MINE);
  b.send(welcome(), c.handoff(0));
  await c.expectHello('once');
  c.send(welcome(), READY);
  await Promise.all([held, c.grant(SENT.leave)]);
  assert.deepEqual(await news(c), ['handoff 7', 'characterGone 7 false']);
});

test('it returns from a node that refuses, forgets, is silent or has no address', async (context) => {
  for (const answers of [[refusal(3)], [welcome('another')], [], undefined]) {
    const { a, b, client, news } = await begin(context);
    // A WebSocket takes no address with a fragment.
    const unusable = [RECEIVED.handoff, 'x', 1, `${b.address[2]}#x`, 'once', MINE];
    const order = answers ? b.handoff() : unusable;
    a.send(order);
    if (answers) {
      await b.expectHello('once');
      b.send(...answers);
    }
    await a.expectHello('own');
    a.send(welcome(), ...OWN_VIEW, order);
    await Promise.all([client.stop(MINE), a.grant(SENT.stop)]);
    assert.deepEqual([await news(a), client.inHandoff], [[], false]);
  }
});

test('a session that is lost on the way is a drop', async (context) => {
  const { a, b, news } = await begin(context);
  a.send(b.handoff());
  await b.expectHello('once');
  b.send(refusal(9));
  await a.expectHello('own');
  a.send(welcome('another'), READY);
  assert.deepEqual(await news(a), [
    'reconnecting',
    'characterGone 7 false',
    'reset',
    'connected',
    'ready',
  ]);
});

test('after a silence it tries each node in turn', async (context) => {
  const { a, b, c, client, news } = await begin(context);
  a.send([RECEIVED.node, ...c.address], [RECEIVED.node, ...b.address]);
  await b.expectHello('own');
  const stopped = client.stop(MINE);
  b.send(refusal(6));
  await c.expectHello('own');
  c.send(refusal(9));
  await a.expectHello('own');
  await b.expectHello('own');
  b.send(welcome(), ...OWN_VIEW);
  await Promise.all([stopped, b.grant(SENT.stop)]);
  assert.deepEqual(await news(b), RESUMED);
});

test('a node that closes as unavailable is left, and an arrival meanwhile is announced', async (context) => {
  const { a, b, news } = await begin(context);
  a.send([RECEIVED.node, ...b.address], refusal(9));
  a.socket?.close();
  await b.expectHello('own');
  b.send(
    [RECEIVED.welcome, 1, 0, 9000, 1800, 'own'],
    OWNED,
    character(MINE),
    path(MINE, 2, STEP),
    READY,
  );
  await sleep(100);
  assert.deepEqual(await news(b), [...RESUMED, 'arrived 7']);
});

test('a client that stays, or began with TLS, does not go', async (context) => {
  class Proxied extends WebSocket {
    constructor(url: string) {
      super(url.replace('wss:', 'ws:'));
    }
  }
  const { a, b, client, news } = await begin(context, { stay: true });
  a.send([RECEIVED.node, ...b.address], b.handoff());
  assert.deepEqual([await news(a), client.inHandoff], [[], false]);

  const secure = new Client({
    url: b.address[2].replace('ws:', 'wss:'),
    token: 'a.b.c',
    WebSocket: Proxied,
  });
  context.after(() => secure.close());
  await b.expectHello();
  b.send(welcome(), a.handoff(), READY);
  await eventually(() => secure.state === 'ready');
  assert.ok(!secure.inHandoff);
});

test('a token goes over ws:// only to this machine, unless cleartext is allowed', async (context) => {
  const { a, b } = await begin(context);
  const dialled: string[] = [];
  // Every address leads to the test's own node, so the far ones are only names.
  class Diverted extends WebSocket {
    constructor(url: string) {
      super(b.address[2]);
      dialled.push(url);
    }
  }
  const open = (url: string, options?: Partial<Options>) => {
    const client = new Client({ url, token: 'a.b.c', WebSocket: Diverted, ...options });
    context.after(() => client.close());
    return client;
  };
  for (const host of ['game.test', '127.0.0.1.test', '127.0.0.1:1@game.test', 'localhost.test']) {
    assert.throws(() => open(`ws://${host}/ws`), /would travel unencrypted/);
  }
  assert.deepEqual(dialled, []);

  const near = open('ws://localhost/ws');
  await b.expectHello();
  b.send(welcome(), [RECEIVED.handoff, 'game.test', 1, 'ws://game.test/ws', 'once', MINE], READY);
  await eventually(() => near.state === 'ready');
  assert.ok(!near.inHandoff);
  b.send(a.handoff());
  await eventually(() => dialled.length === 2);

  open('ws://game.test/ws', { allowCleartext: true });
  open('ws://game.test/ws', { token: undefined });
  assert.equal(dialled.length, 4);
});
