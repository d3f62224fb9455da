// Where the pages tint the ground for a cost area.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rectangle } from '../../client/web/viewer/src/geometry.ts';
import type { Area, Pair } from '../../client/web/viewer/src/level.ts';
import { drapeAreas } from '../../client/web/viewer/src/scene/drape.ts';

/** A floor of 10 by 10 m that faces up, in squares of 1 m. */
function floor(height: (x: number) => number): number[] {
  return Array.from({ length: 100 }, (_, i) => {
    const [x, z] = [i % 10, Math.floor(i / 10)];
    const corners = rectangle(x, z, x + 1, z + 1).map(([cx, cz]) => [cx, height(cx), cz]);
    return [0, 2, 1, 0, 3, 2].flatMap((corner) => corners[corner]);
  }).flat();
}

/** The square metres in plan that each area tints. */
function tinted(areas: Area[], ...surfaces: number[][]): number[] {
  return drapeAreas(areas, surfaces).map((numbers) => {
    let twice = 0;
    for (let at = 0; at < numbers.length; at += 9) {
      const [ax, , az, bx, , bz, cx, , cz] = numbers.slice(at, at + 9);
      twice += (bz - az) * (cx - ax) - (bx - ax) * (cz - az);
    }
    return Math.round(twice * 500) / 1000;
  });
}

test('a concave area is tinted once in either winding, and only where there is ground', () => {
  const ring: Pair[] = [
    [7.5, 0.5],
    [15, 0.5],
    [15, 2.5],
    [8.5, 2.5],
    [8.5, 6.5],
    [7.5, 6.5],
  ];
  const rings = [ring, [...ring].reverse(), rectangle(20, 20, 30, 30)];
  const areas = rings.map((outline) => ({ ring: outline, y: null, cost: 2 }));
  assert.deepEqual(
    tinted(
      areas,
      floor(() => 0),
    ),
    [9, 9, 0],
  );
});

test('heights keep an area to its storey, and to a band of a slope', () => {
  const ring = rectangle(0, 0, 10, 2);
  const areas: Area[] = [
    { ring, y: [3, 4], cost: 2 },
    { ring, y: null, cost: 2 },
  ];
  assert.deepEqual(
    tinted(
      areas,
      floor(() => 0),
      floor(() => 3),
    ),
    [20, 40],
  );
  const [band] = tinted(
    areas,
    floor((x) => x / 2),
  );
  assert.ok(Math.abs(band - 4) < 0.01, String(band));
});
