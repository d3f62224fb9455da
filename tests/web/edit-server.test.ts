// What `wend edit` does to the file, whatever a page sends it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { given, listen, PATIENCE_MS, worldFile } from './programs.ts';

const SMALL = '{"ground": [{"rect": [0, 0, 9, 9]}]}';
const LARGE = `{"ground": [{"rect": [0, 0, 99, 99]}]}${' '.repeat(300_000)}`;

/** Returns a function that posts a draft as the page does, and gives the status and the answer. */
async function open(context: TestContext, path: string) {
  const { page } = await listen(context, 'edit', path);
  const { revision, file } = (await (await fetch(`${page}edit/file`)).json()) as Record<
    string,
    string
  >;
  return async (body: string, route = 'save', query = {}, headers = {}) => {
    const address = `${page}edit/${route}?${new URLSearchParams({ revision, file, ...query })}`;
    const response = await fetch(address, { method: 'POST', body, headers });
    return `${response.status} ${(await response.text()).trim()}`;
  };
}

test('a save that is invalid, stale or foreign leaves the file alone', async (context) => {
  const path = worldFile(context, SMALL);
  const save = await open(context, path);
  assert.match(await save('{"ground": [{"rct": []}]}'), /^422 .*ground\[0\].*rect/);
  assert.match(await save(SMALL.slice(0, -1)), /^422 /);
  assert.match(await save(''), /^411 /);
  assert.match(await save(`${SMALL} `, 'save', {}, { Origin: 'https://game.example' }), /^403 /);
  assert.match(await save(LARGE, 'save', { revision: '' }), /^409 /);
  assert.match(await save(LARGE, 'save', { file: 'another' }), /^404 .*another file/);
  assert.equal(fs.readFileSync(path, 'utf8'), SMALL);
  fs.appendFileSync(path, '\n');
  const [code, revision] = (await save(LARGE)).split(' ');
  assert.equal(code, '409');
  assert.match(await save(LARGE, 'save', { revision }), /^200 /);
  assert.equal(fs.readFileSync(path, 'utf8'), LARGE);
  // A page whose answer was lost sends the save again.
  assert.match(await save(LARGE, 'save', { revision }), /^200 /);
  assert.match(await save(SMALL, 'save', { revision }), /^409 /);
});

test('a copy takes a name that is free', async (context) => {
  const path = worldFile(context, SMALL);
  const post = await open(context, path);
  assert.equal(await post(LARGE, 'copy'), '200 world-copy-1.json');
  assert.equal(await post(SMALL, 'copy'), '200 world-copy-2.json');
  assert.equal(fs.readFileSync(join(dirname(path), 'world-copy-1.json'), 'utf8'), LARGE);
  assert.equal(fs.readFileSync(path, 'utf8'), SMALL);
});

test('each answer is about the draft that was sent with it', async (context) => {
  const post = await open(context, worldFile(context, SMALL));
  const wall = { id: 'wall', box: [1, 2, 20], at: [5, 5] };
  const walled = JSON.stringify({ ...JSON.parse(SMALL), objects: [wall] });
  const way = { from: '1,0,1', to: '8,0,8', radius: '0.4' };
  const ask = async (text: string) => [await post(text, 'level'), await post(text, 'path', way)];
  for (const answers of await Promise.all(
    [1, 2, 3].map(() => Promise.all([ask(walled), ask(SMALL)])),
  )) {
    assert.match(answers[0].join(), /"wall".*"partial"/s);
    assert.match(answers[1].join(), /"objects":\[\].*"reached"/s);
  }
});

test(
  'a step reads no mesh again, and keeps nothing of the step before',
  { skip: process.env.WEND_MESHES !== 'true' },
  async (context) => {
    const world = { ground: [{ mesh: 'floor.obj' }], models: { rock: { mesh: 'rock.obj' } } };
    const path = worldFile(context, world);
    const files = ['floor.obj', 'rock.obj'].map((name) => join(dirname(path), name));
    fs.writeFileSync(files[0], 'v 0 1 0\nv 0 1 9\nv 9 1 9\nv 9 1 0\nf 1 2 3 4\n');
    fs.writeFileSync(files[1], 'v 0 0 0\nv 0 0 1\nv 1 1 0\nf 1 2 3\n');
    const post = await open(context, path);
    const load = (changes: object) => post(JSON.stringify({ ...world, ...changes }), 'level');
    const first = await load({});
    files.forEach((file) => fs.rmSync(file));
    const contents = {
      objects: [{ id: 'rock', model: 'rock', at: [4, 4] }],
      areas: [{ rect: [0, 0, 2, 2], cost: 2 }],
      spawns: [[1, 1]],
    };
    assert.match(await load(contents), /^200 .*"at":\[4,1,4\]/);
    assert.match(await load({ ...contents, spawns: [[99, 99]] }), /^422 .*spawns/);
    assert.equal(await load({}), first);
    assert.match(await load({ height: 1 }), /^422 .*floor\.obj/);
  },
);

test('a save replaces the file that a link leads to, with its permissions', async (context) => {
  const path = worldFile(context, SMALL);
  const link = join(dirname(path), 'link.json');
  fs.symlinkSync(path, link);
  fs.chmodSync(path, 0o640);
  const before = fs.statSync(path);
  assert.match(await (await open(context, link))(LARGE), /^200 /);
  assert.equal(fs.readFileSync(path, 'utf8'), LARGE);
  assert.ok(fs.lstatSync(link).isSymbolicLink());
  assert.equal(fs.statSync(path).mode, before.mode);
  assert.notEqual(fs.statSync(path).ino, before.ino);
  assert.deepEqual(fs.readdirSync(dirname(path)).sort(), ['link.json', 'world.json']);
});

test('a new file is written at the first save, and a failed write is reported', async (context) => {
  const folder = join(dirname(worldFile(context, SMALL)), 'new');
  const path = join(folder, 'new.json');
  fs.mkdirSync(folder);
  const save = await open(context, path);
  fs.rmdirSync(folder);
  assert.match(await save(SMALL), /^500 cannot write .*No such file/);
  fs.mkdirSync(folder);
  assert.match(await save(SMALL), /^200 /);
  assert.equal(fs.readFileSync(path, 'utf8'), SMALL);
});

test('what cannot be edited is refused with the cause', (context) => {
  const broken = worldFile(context, '{"ground": 3}');
  const level = join(dirname(broken), 'yard.map');
  fs.writeFileSync(level, 'type octile\nheight 1\nwidth 1\nmap\n.\n');
  const cases: [string, RegExp][] = [
    [broken, /world\.json: ground/],
    [level, /is a level/],
    [`${level}.missing`, /no such file/],
    [join(dirname(broken), 'absent/new.json'), /folder/],
  ];
  for (const [path, cause] of cases) {
    const result = spawnSync(given('WEND'), ['edit', path, '--http-port', '0'], {
      encoding: 'utf8',
      timeout: PATIENCE_MS,
    });
    assert.equal(result.status, 2);
    assert.match(result.stderr, cause);
  }
});
