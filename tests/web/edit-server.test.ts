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

async function open(context: TestContext, path: string) {
  const { page } = await listen(context, 'edit', path);
  const { revision } = (await (await fetch(`${page}edit/file`)).json()) as { revision: string };
  return async (body: string, query = `revision=${revision}`, headers = {}) => {
    const response = await fetch(`${page}edit/save?${query}`, { method: 'POST', body, headers });
    return `${response.status} ${await response.text()}`;
  };
}

test('a save that is invalid, stale or foreign leaves the file alone', async (context) => {
  const path = worldFile(context, SMALL);
  const save = await open(context, path);
  assert.match(await save('{"ground": [{"rct": []}]}'), /^422 .*ground\[0\].*rect/);
  assert.match(await save(SMALL.slice(0, -1)), /^422 /);
  assert.match(await save(''), /^411 /);
  assert.match(await save(`${SMALL} `, undefined, { Origin: 'https://game.example' }), /^403 /);
  assert.match(await save(LARGE, ''), /^409 /);
  assert.equal(fs.readFileSync(path, 'utf8'), SMALL);
  fs.appendFileSync(path, '\n');
  assert.match(await save(LARGE), /^409 /);
  assert.match(await save(LARGE, 'overwrite=1'), /^200 /);
  assert.equal(fs.readFileSync(path, 'utf8'), LARGE);
});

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
