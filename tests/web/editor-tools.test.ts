// The editor's tools in a real browser, against a real `wend edit`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';
import { valueAt } from '../../client/web/viewer/src/editor/json-text.ts';
import {
  assertNear,
  clickAt,
  closeBrowser,
  drag,
  drawn,
  PHONE,
  pointAt,
  spotOf,
  swipe,
} from './browser.ts';
import { openEditor, press, save, status } from './editor-page.ts';
import { given, listen, Program, worldFile } from './programs.ts';

const MARKUP = '<img src=x onerror=document.title=1>';
const RIVER = `{
  "radii":  [0.40],
  "ground": [{"rect": [0, 0, 16, 20]},   {"rect": [24, 0, 40, 20]}],
  "models": {"hut": {"cylinder": {"radius": 2, "height": 1}}},
  "objects": [
    {"id": "${MARKUP}", "model": "hut", "at": [6, 0, 15]},
    {"id": "twin", "model": "hut", "at": [4, 0, 3]}
  ]
}
`;

after(closeBrowser);

async function enter(page: Page, label: string, value: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press('Enter');
}

function warningsOf(path: string): string {
  const result = spawnSync(given('WEND'), ['check', path], { encoding: 'utf8' });
  assert.equal(result.status, 0, result.stderr);
  return result.stderr;
}

test('a bridge is drawn, tried, undone, redone, saved and walked', async (context) => {
  const { path, page } = await openEditor(context, RIVER);
  const describeResult = (text: string) => page.locator('#verdict', { hasText: text }).waitFor();
  await page.keyboard.press('4');
  await clickAt(page, [10, 0, 6]);
  await clickAt(page, [28, 0, 12]);
  await describeResult('Cut off');
  assert.equal(await page.locator('#verdict.reached').count(), 0);
  await page.keyboard.press('3');
  await clickAt(page, [14, 0, 12]);
  await clickAt(page, [20, 0, 12]);
  await page.getByText('bridge-1: the only copy').waitFor();
  await clickAt(page, [25, 0, 12]);
  await describeResult('Reached');
  // Drawing back over the bridge adds nothing.
  await clickAt(page, [14, 0, 12]);
  await page.getByText('An edge is there already.').waitFor();
  await page.keyboard.press('Control+z');
  await describeResult('Cut off');
  await page.keyboard.press('Control+y');
  await describeResult('Reached');

  await page.keyboard.press('1');
  await clickAt(page, [17, 0, 12]);
  await page.getByLabel('Passable').uncheck();
  await describeResult('Cut off');
  await page.getByLabel('Passable').check();
  await describeResult('Reached');
  await page.getByLabel('One way').check();
  await page.getByLabel('Bypass').selectOption('left');
  await page.getByLabel('Bypass width').first().waitFor();
  await drag(page, [20, 0, 12], [20, 0, 14]);
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Saved.', { exact: true }).waitFor();
  const saved = readFileSync(path, 'utf8');
  assert.ok(saved.startsWith(RIVER.slice(0, RIVER.indexOf('"models"'))));
  assert.match(saved, /{"from": 0, "to": 1, "one_way": true, "bypass": "left"}/);
  assertNear(valueAt(saved, ['models', 'bridge-1', 'graph', 'nodes', 1]) as number[], [6, 0, 2]);

  const server = await listen(context, 'serve', path);
  const walker = new Program(
    context,
    'WEND_CLIENT',
    'walk',
    server.udp,
    '--from',
    '10,6',
    '--to',
    '28,12',
    '--speed',
    '50',
  );
  await walker.line(({ event }) => event === 'arrived');
  assertNear((await walker.line(({ reason }) => reason === 'move')).points.at(-1), [28, 0, 12]);
});

test('an outline starts from the bounding box, and every copy follows it', async (context) => {
  const { path, page } = await openEditor(context, RIVER);
  await clickAt(page, [6, 1, 15]);
  assert.equal(await page.getByLabel('Id').inputValue(), MARKUP);
  await page.getByRole('button', { name: 'Outline from bounding box' }).click();
  await page.getByLabel('Radius', { exact: true }).waitFor({ state: 'detached' });
  await drawn(page);
  // This one would make the outline cross itself.
  await drag(page, [8, 1, 17], [6, 1, 11]);
  await page.locator('.toast.error', { hasText: 'outline' }).waitFor();
  await drag(page, [8, 1, 17], [11, 1, 18]);
  await page.keyboard.press('Control+s');
  await page.getByText('Saved.', { exact: true }).waitFor();
  const { models } = JSON.parse(readFileSync(path, 'utf8')) as {
    models: { hut: { outline: number[][] } };
  };
  assert.deepEqual(Object.keys(models.hut), ['outline', 'height']);
  assertNear(
    models.hut.outline.find(([x]) => x > 3),
    [5, 3],
  );
  await pointAt(page, [7.5, 1, 5]);
  assert.equal(await page.locator('#tooltip').textContent(), 'twin');
  assert.equal(await page.locator('img[src=x]').count(), 0);

  await page.keyboard.press('2');
  await clickAt(page, [12, 0, 9]);
  await page.getByText('box-1: the only copy').waitFor();
  await page.keyboard.press('1');
  await drag(page, [12, 2, 9], [14, 2, 6]);
  appendFileSync(path, '\n');
  await page.keyboard.press('Control+s');
  await page.getByRole('button', { name: 'Overwrite it' }).click();
  await page.getByText('No unsaved changes').waitFor();
  assertNear(valueAt(readFileSync(path, 'utf8'), ['objects', 2, 'at']) as number[], [14, 0, 6]);
});

test('spawns, sensors, areas, patrols, kinds and locks are placed and set', async (context) => {
  const graph = {
    nodes: [
      [0, 0, 0],
      [8, 0, 0],
    ],
    edges: [{ from: 0, to: 1, bypass: 'left' }],
  };
  const { path, page } = await openEditor(context, {
    ground: [{ rect: [0, 0, 40, 20] }, { rect: [12, 0, 22, 6], y: 3 }],
    objects: [
      { id: 'cart', box: [2, 1, 2], at: [4, 16], dynamic: false },
      { id: 'way', graph, at: [14, 0, 18] },
    ],
  });
  await press(page, '5');
  await clickAt(page, [3, 0, 7]);
  await clickAt(page, [8, 0, 7]);
  await press(page, 'Delete', '6');
  await clickAt(page, [17, 0, 11]);
  await enter(page, 'Layer', '2');
  await press(page, '7');
  await clickAt(page, [13, 3, 1]);
  await clickAt(page, [20, 3, 5]);
  await press(page, 'Enter');
  await enter(page, 'Cost', '0.5');
  for (const [x, z] of [
    [23, 10],
    [27, 10],
    [26, 14],
    [23, 10],
  ]) {
    await clickAt(page, [x, 0, z]);
  }
  await press(page, '1');
  await drag(page, [26, 0, 14], [24, 0, 15]);
  await clickAt(page, [3, 0, 7]);
  await drag(page, [3, 0, 7], [5, 0, 11]);
  await press(page, '8');
  await clickAt(page, [4, 1, 16]);
  await clickAt(page, [12, 0, 16]);
  await clickAt(page, [12, 0, 10]);
  await enter(page, 'Speed', '3');
  await enter(page, 'Lock', '7');
  await press(page, '1');
  await drag(page, [8, 0, 16], [8, 0, 19]);
  await clickAt(page, [18, 0, 18]);
  await clickAt(page, [18, 0, 18]);
  await page.getByLabel('Kind').selectOption('jump');
  // A jump has no walkway, and is picked by its line.
  await press(page, 'Escape');
  await clickAt(page, [18, 0, 18]);
  await clickAt(page, [18, 0, 18]);
  await enter(page, 'Lock', '31');

  const { spawns, areas, objects } = await save(page, path);
  const [cart, way, sensor] = objects;
  assert.equal(spawns?.length, 1);
  assertNear(spawns[0], [5, 0, 11]);
  assert.deepEqual([sensor.sensor, sensor.layer], [true, 2]);
  assertNear(sensor.at, [17, 0, 11]);
  assertNear(areas[0].rect, [13, 1, 20, 5]);
  assert.deepEqual([areas[0].cost, areas[0].y, areas[1].y], [0.5, [2.5, 3.5], undefined]);
  assertNear(areas[1].polygon?.flat(), [23, 10, 27, 10, 24, 15]);
  assertNear(cart.patrol?.points.flat(), [4, 0, 16, 8, 0, 19, 12, 0, 16, 12, 0, 10]);
  assert.deepEqual([cart.patrol?.speed, cart.lock], [3, 7]);
  assert.deepEqual(way.graph?.edges, [{ from: 0, to: 1, kind: 'jump', lock: 31 }]);
  assert.equal(warningsOf(path), '');
});

test('on a phone the fields fold away, and a finger drags what is selected', async (context) => {
  const { path, page } = await openEditor(context, RIVER, undefined, PHONE);
  const [from, to] = [await spotOf(page, [4, 1, 3]), await spotOf(page, [12, 1, 3])];
  await page.touchscreen.tap(from.x, from.y);
  await page.getByLabel('At x').waitFor();
  const options = await page.getByText('Options', { exact: true }).boundingBox();
  const besideOptions = (y = 0) => document.elementFromPoint(innerWidth - 40, y + 10)?.id;
  assert.equal(await page.evaluate(besideOptions, options?.y), 'viewport');
  const label = await page.getByText('Yaw', { exact: true }).boundingBox();
  await swipe(
    page,
    [0, 30, 60].map((up) => ({ x: 60, y: (label?.y ?? 0) - up })),
  );
  await page.waitForFunction(() => (document.querySelector('aside')?.scrollTop ?? 0) > 0);
  await page.getByText('Selection', { exact: true }).tap();
  await page.getByLabel('At x').waitFor({ state: 'hidden' });
  await swipe(page, [from, to]);
  await status(page, 'Unsaved changes');
  assertNear((await save(page, path)).objects[1].at, [12, 0, 3]);
});

test(
  'what is moved stands on the hill or the floor where it lands',
  { skip: process.env.WEND_MESHES !== 'true' },
  async (context) => {
    // A plane has a pyramid on it, which rises 0.5 m in each metre to 4 m at [20, 10].
    const corners = [
      '0 0 0',
      '0 0 20',
      '40 0 20',
      '40 0 0',
      '12 0 2',
      '12 0 18',
      '28 0 18',
      '28 0 2',
      '20 4 10',
    ];
    const faces = ['1 2 3 4', '5 6 9', '6 7 9', '7 8 9', '8 5 9'];
    const path = worldFile(context, {
      ground: [{ mesh: 'hill.obj' }, { rect: [32, 0, 40, 8], y: 5 }],
      objects: [{ id: 'crate', box: [1, 1, 1], at: [5, 0, 14] }],
    });
    writeFileSync(
      join(dirname(path), 'hill.obj'),
      [...corners.map((at) => `v ${at}\n`), ...faces.map((face) => `f ${face}\n`)].join(''),
    );
    const { page } = await openEditor(context, '', path);
    const place = async () => (await save(page, path)).objects[0].at as number[];
    await clickAt(page, [5, 1, 14]);
    await drag(page, [5, 0.1, 14], [20, 2.1, 14]);
    const [x, y, z] = await place();
    assertNear([x, y, z], [20, 2, 14]);
    assert.ok(Math.abs(y - (18 - z) / 2) < 0.002, `${y} is not the hill's height`);
    assert.equal(warningsOf(path), '');
    await drag(page, [x, y + 0.1, z], [36, 5.1, 4]);
    assert.equal((await place())[1], 5);
    await enter(page, 'At z', '10');
    await enter(page, 'At x', '260');
    await enter(page, 'At x', '26');
    assert.deepEqual(await place(), [26, 1, 10]);

    await page.getByText('Options').click();
    await page.getByLabel('Keep on the ground').uncheck();
    await enter(page, 'At x', '5');
    assert.deepEqual(await place(), [5, 1, 10]);
    assert.match(warningsOf(path), /"crate" at 5,1,10 floats 1 m above the ground/);
    await enter(page, 'At x', '-1234.567');
    const isWhole = (input: HTMLElement) => input.scrollWidth <= input.clientWidth;
    assert.ok(await page.getByLabel('At x').evaluate(isWhole));
  },
);
