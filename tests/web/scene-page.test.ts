// What the shared scene draws of a level, as the viewer's tooltip tells of it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import type { Triple } from '../../client/web/viewer/src/level.ts';
import { closeBrowser, DESKTOP, drawn, openWorld, pointAt, spotOf } from './browser.ts';
import { listen, worldFile } from './programs.ts';

function span(id: string, z: number, edge: object): object {
  const nodes = [
    [-3, 0, 0],
    [3, 0, 0],
  ];
  return { id, at: [15.5, 0, z], graph: { nodes, edges: [{ from: 0, to: 1, ...edge }] } };
}

const BANKS = {
  ground: [{ rect: [0, 0, 14, 20] }, { rect: [17, 0, 60, 20] }],
  areas: [
    { rect: [20, 8, 30, 19], cost: 5 },
    { rect: [20, 14, 25, 19], cost: 0.5 },
    { rect: [20, 8, 30, 19], cost: 9, y: [2, 4] },
  ],
  objects: [
    span('river', 15, { kind: 'jump' }),
    span('toll', 5, { lock: 17 }),
    { id: 'gate', box: [3, 2, 0.2], at: [23, 0, 3], lock: 0 },
    { id: 'trap', box: [3, 1, 3], at: [9, 0, 10], sensor: true },
  ],
  spawns: [[9, 0, 17]],
};
const MEANINGS: [Triple, string][] = [
  [[15.5, 0, 5], 'An edge of toll, which needs key 17'],
  [[23, 2, 3], 'gate, which key 0 passes'],
  [[9, 1, 10], 'trap, a sensor'],
  [[27, 0, 11], 'An area of cost 5'],
  [[23, 0, 16], 'An area of cost 0.5'],
  [[9, 0, 17], 'A spawn'],
  [[18.7, 0.05, 15], 'A jump of river'],
];

after(closeBrowser);

test('locks, sensors, areas, spawns and jumps lie where the world puts them', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, BANKS));
  const page = await openWorld(context, server.page);
  await drawn(page);
  for (const [point, text] of MEANINGS) {
    await pointAt(page, point);
    await page.locator('#tooltip', { hasText: text }).waitFor();
    assert.equal(await page.locator('#tooltip').textContent(), text);
  }
});

test('the whole world shows between the panels, in a window of any shape', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, BANKS));
  const page = await openWorld(context, server.page, DESKTOP);
  const corners = [0, 60].flatMap((x) => [0, 20].map((z): Triple => [x, 0, z]));
  for (const [width, height] of [
    [1100, 600],
    [360, 640],
    [720, 600],
    [640, 360],
  ]) {
    await page.setViewportSize({ width, height });
    await drawn(page);
    await drawn(page);
    const spots = await Promise.all(corners.map((corner) => spotOf(page, corner)));
    const shown = await page.evaluate(
      (all) => all.map(({ x, y }) => document.elementFromPoint(x, y)?.id),
      spots,
    );
    assert.deepEqual(shown, Array(4).fill('viewport'), `at ${width} px`);
    assert.ok(spots[3].x - spots[0].x > width / 3, `the world is small at ${width} px`);
  }
});
