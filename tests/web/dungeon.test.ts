// Plays the game of docs/game.md from start to end, with its real host and a real server.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { buildSync } from 'esbuild';
import { Client } from 'wend-client';
import type { Events, Place, Point } from 'wend-client';
import WebSocket from 'ws';
import { eventually, given, listen, PATIENCE_MS, worldFile } from './programs.ts';

const source = (path: string) => join(given('WEND_SOURCE'), path);
const HOST = source('client/examples/dungeon/host.ts');
const WORLD = readFileSync(source('client/examples/dungeon/dungeon.json'), 'utf8');
const [KEY, PLATE, ENTRANCE] = [2, 16, 9].map((z) => ({ x: 3, z }));
const [HALL, TREASURE] = [14, 26].map((x) => ({ x, z: 12 }));
const PLAYER_SPEED = 30;

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.z - b.z);

class Player {
  readonly client: Client;
  readonly messages: string[] = [];
  readonly paths: Events['path'][] = [];
  id = 0;
  private readonly arrivals: Events['arrived'][] = [];

  constructor(context: TestContext, url: string, token: string) {
    this.client = new Client({ url, token, timeoutMs: PATIENCE_MS, WebSocket });
    context.after(() => this.client.close());
    this.client.on('message', ({ data }) => this.messages.push(Buffer.from(data).toString()));
    this.client.on('path', (path) => this.paths.push(path));
    this.client.on('arrived', (arrival) => this.arrivals.push(arrival));
  }

  async join(): Promise<void> {
    this.id = await this.client.join({ speed: PLAYER_SPEED });
  }

  /** Returns whether the player got there. */
  async walk(to: Place): Promise<boolean> {
    await this.client.move(this.id, to);
    const since = this.arrivals.length;
    const own = () => this.arrivals.slice(since).find(({ character }) => character === this.id);
    return (await eventually(own)).status === 'reached';
  }

  position(id = this.id): Point {
    return this.client.position(id) ?? assert.fail(`character ${id} is not in view`);
  }

  orcs(): number[] {
    const isOrc = (id: number) => Buffer.from(this.client.data(id) ?? []).toString() === 'orc';
    return this.client
      .characters()
      .filter(isOrc)
      .sort((a, b) => a - b);
  }

  gates(): string[] {
    return this.client.objects().flatMap(({ name }) => (name.startsWith('gate') ? [name] : []));
  }

  /** Waits until each of three orcs has had a path with that reason, from now on. */
  async seeOrcs(reason: string, since = this.paths.length): Promise<void> {
    const has = (id: number) =>
      this.paths.slice(since).some((path) => path.character === id && path.reason === reason);
    await eventually(() => this.orcs().length >= 3 && this.orcs().every(has));
  }

  async beSurrounded(): Promise<void> {
    await eventually(() =>
      this.orcs().every((id) => distance(this.position(id), this.position()) < 1.5),
    );
  }
}

/** Runs the host until it has its view, and returns a function that kills it. */
async function startHost(context: TestContext, folder: string, url: string, token: string) {
  const outfile = join(folder, 'host.cjs');
  const alias = { 'wend-client': source('client/web/src/index.ts') };
  const nodePaths = [source('client/web/node_modules')];
  buildSync({ entryPoints: [HOST], outfile, alias, nodePaths, bundle: true, platform: 'node' });
  const host = spawn(process.execPath, [outfile, url, token], { timeout: 5 * PATIENCE_MS });
  const exit = once(host, 'exit');
  context.after(() => host.kill());
  host.stderr.pipe(process.stderr);
  let output = '';
  host.stdout.on('data', (text) => (output += String(text)));
  await eventually(() => output.includes('The dungeon is open.'));
  return async () => {
    host.kill('SIGKILL');
    await exit;
  };
}

test('the page shows the whole example, and the host is short', () => {
  const page = readFileSync(source('docs/game.md'), 'utf8');
  const blocks = (language: string) =>
    Array.from(
      page.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms')),
      ([, code]) => code,
    );
  const host = readFileSync(HOST, 'utf8');
  assert.equal(blocks('ts').join('\n'), host);
  assert.equal(blocks('json')[0], WORLD);
  assert.ok(host.split('\n').length < 150);
});

test('a party wins, through a restart of the host and one of the server', async (context) => {
  const world = worldFile(context, WORLD);
  const folder = dirname(world);
  const key = join(folder, 'server.key');
  const wend = (...words: string[]) =>
    execFileSync(given('WEND'), words, { encoding: 'utf8' }).trim();
  wend('key', key);
  const serve = ['serve', world, '--key', key, '--db', join(folder, 'dungeon.db')];
  const { url, httpPort, program } = await listen(context, ...serve);
  const hostToken = wend('token', '--key', key, '--role', 'host', '--id', 'dungeon');
  const killHost = await startHost(context, folder, url, hostToken);
  const [ada, ben, cy] = ['ada 1', 'ben 1', 'cy 2'].map((who) => {
    const [id, layer] = who.split(' ');
    const words = ['--id', id, '--layer', layer, '--speed', `${PLAYER_SPEED}`];
    return new Player(context, url, wend('token', '--key', key, ...words));
  });
  const players = [ada, ben, cy];
  await Promise.all(players.map((player) => player.join()));

  context.diagnostic('each party has its own patrol and gate');
  await Promise.all(players.map((player) => player.seeOrcs('move', 0)));
  await eventually(() => players.every((player) => player.gates().length > 0));
  assert.deepEqual(
    players.map((player) => player.gates()),
    [['gate-1'], ['gate-1'], ['gate-2']],
  );
  assert.deepEqual(
    players.map((player) => player.client.characters().length),
    [5, 5, 4],
  );
  const orcs = players.map((player) => player.orcs());

  context.diagnostic('the plate holds the gate open, and a new host finds who stands on it');
  assert.equal(await ada.walk(KEY), false);
  await killHost();
  assert.ok(await ben.walk(PLATE));
  await startHost(context, folder, url, hostToken);
  await eventually(() => ada.client.character(ada.id)?.keys.includes(0));
  assert.ok(await ada.walk(ENTRANCE));
  assert.ok(await ben.walk({ x: 1, z: 12 }));
  await eventually(() => ada.gates().length === 1);
  assert.deepEqual(cy.gates(), ['gate-2']);
  assert.deepEqual(
    players.map((player) => player.orcs()),
    orcs,
  );

  context.diagnostic('the orcs surround whoever enters their hall, and a shove knocks them back');
  await ben.walk(HALL);
  await ben.beSurrounded();
  await eventually(() => ben.messages.includes('An orc grabs you.'));
  const since = ben.paths.length;
  await ben.client.send('shove');
  await ben.seeOrcs('pushed', since);
  const pushes = ben.paths.slice(since).filter(({ reason }) => reason === 'pushed');
  assert.ok(pushes.some(({ points }) => distance(points[points.length - 1], ben.position()) > 3));
  assert.ok(cy.paths.every(({ reason }) => reason !== 'follow'));

  context.diagnostic('the server restarts, and everyone comes back as they were');
  program.crash();
  await program.stop();
  await eventually(() => players.every(({ client }) => client.state !== 'ready'));
  const restarted = await listen(context, ...serve, '--http-port', `${httpPort}`);
  await eventually(() => players.every(({ client }) => client.state === 'ready'));
  const sinceRestart = ben.paths.length;
  await Promise.all(players.map((player) => player.join()));
  await ben.walk(HALL);
  await ben.seeOrcs('follow', sinceRestart);
  assert.deepEqual(
    players.map((player) => player.orcs()),
    orcs,
  );

  context.diagnostic('only the key opens the door, and the treasure ends the instance');
  assert.equal(await ben.walk(TREASURE), false);
  await ben.walk({ x: 18, z: 8 });
  await ada.client.move(ada.id, TREASURE);
  await eventually(() => ben.messages.includes('ada has the treasure!'));
  await eventually(() => ![ada, ben].some(({ client, id }) => client.owns(id)));
  assert.deepEqual([cy.orcs(), cy.messages], [orcs[2], []]);
  // The server must stop before its folder is removed.
  await restarted.program.stop();
});
