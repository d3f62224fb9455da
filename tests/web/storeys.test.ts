// Which faces the editor takes for floors, and how it keeps things to one of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Storeys } from '../../client/web/viewer/src/editor/storeys.ts';
import { between, rectangle } from '../../client/web/viewer/src/geometry.ts';
import type { Point } from '../../client/web/viewer/src/level.ts';

type Rect = [minX: number, minZ: number, maxX: number, maxZ: number];
type Height = (x: number, z: number) => number;

/** A single-sided surface that looks up, in squares of 1 m. */
function sheet([minX, minZ, maxX, maxZ]: Rect, height: Height): number[] {
  const columns = maxX - minX;
  return Array.from({ length: columns * (maxZ - minZ) }, (_, i) => {
    const [x, z] = [minX + (i % columns), minZ + Math.floor(i / columns)];
    const corners = rectangle(x, z, x + 1, z + 1).map(([cx, cz]) => [cx, height(cx, cz), cz]);
    return [0, 2, 1, 0, 3, 2].flatMap((corner) => corners[corner]);
  }).flat();
}

/** A hill has a level top at 3 m round [10, 10]. */
const hill: Height = (x, z) =>
  Math.min(Math.max(4 - Math.max(Math.abs(x - 10), Math.abs(z - 10)) / 2, 0), 3);
const PLANE = sheet([0, 0, 50, 20], () => 0);
const HILL = sheet([2, 2, 18, 18], hill);
const ROOF = sheet([22, 6, 30, 14], (_, z) => 4.5 - Math.abs(z - 10) / 2);
const UPSTAIRS = sheet([34, 2, 44, 12], () => 5);
const level = new Storeys([PLANE, HILL, ROOF, UPSTAIRS], 1.8);

const point = (x: number, y: number, z: number): Point => ({ x, y, z });
const heights = (floors: Point[]) => floors.map(({ y }) => Math.round(y * 100) / 100 + 0);

function areaHeights(rect: Rect, y: number) {
  const ring = rectangle(...rect);
  return level.heightsOfArea(
    ring,
    ring.map(([x, z]) => point(x, y, z)),
  );
}

test('there is a floor under a single-sided roof, and none inside a hill', () => {
  assert.deepEqual(heights(level.at(point(26.3, 0, 9))), [0, 4]);
  assert.deepEqual(heights(level.at(point(40, 0, 6))), [0, 5]);
  assert.deepEqual(heights(level.at(point(13, 0, 10.4))), [2.5]);
  assert.deepEqual(heights(level.at(point(10, 0, 10))), [3]);
});

test('a move does not drop through a terrain to the plane beneath it', () => {
  const land = new Storeys([sheet([0, 0, 20, 20], hill), sheet([0, 0, 20, 20], () => -2)], 1.8);
  assert.equal(land.landing(point(1, 0, 1), point(10, 0, 10))?.y, 3);
  assert.equal(level.landing(point(40, 5, 6), point(48, 5, 6))?.y, 0);
  assert.equal(level.landing(point(6, 2, 10), point(26, 2, 10))?.y, 0);
});

test('an area covers the whole of a hill, and only one of two storeys', () => {
  assert.equal(areaHeights([1, 1, 19, 19], 0), undefined);
  assert.deepEqual(areaHeights([35, 3, 43, 11], 0), [-0.5, 0.5]);
  assert.deepEqual(areaHeights([35, 3, 48, 11], 5), [4.5, 5.5]);
  assert.deepEqual(areaHeights([1, 1, 45, 5], 0), [-0.5, 4.5]);
});

test('a leg follows a hill, and stays straight on the flat and between storeys', () => {
  const [from, to] = [point(1, 0, 9.5), point(20, 0, 11)];
  const line = [from, ...level.bendsOfLeg(from, to), to];
  assert.ok(line.length <= 8, `${line.length} points`);
  for (const [index, end] of line.slice(1).entries()) {
    for (let share = 0; share < 1; share += 0.1) {
      const { x, y, z } = between(line[index], end, share);
      assert.ok(Math.abs(y - hill(x, z)) < 0.35, `${x},${y},${z} is off the hill`);
    }
  }
  assert.deepEqual(level.bendsOfLeg(to, point(48, 0, 8)), []);
  assert.deepEqual(level.bendsOfLeg(to, point(40, 5, 8)), []);
});
