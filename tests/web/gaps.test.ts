// Where the viewer draws water.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Pair } from '../../client/web/viewer/src/level.ts';
import { findGaps } from '../../client/web/viewer/src/scene/gaps.ts';

function rect(x0: number, z0: number, x1: number, z1: number): Pair[] {
  return [
    [x0, z0],
    [x1, z0],
    [x1, z1],
    [x0, z1],
  ];
}

/** Only a gap that winds so as to face up counts. */
function isWet(pieces: Pair[][][], x: number, z: number): boolean {
  return findGaps(pieces).some((gap) =>
    gap.every(([ax, az], i) => {
      const [bx, bz] = gap[(i + 1) % gap.length];
      return (bx - ax) * (z - az) - (bz - az) * (x - ax) <= 0;
    }),
  );
}

test('a river is wet as far as both banks go, whichever way it runs', () => {
  const banks = [[rect(0, 0, 10, 20)], [rect(14, 0, 24, 10)]];
  const turned = banks.map(([ring]) => [ring.map(([x, z]): Pair => [z, x])]);
  assert.deepEqual(
    [isWet(banks, 12, 5), isWet(banks, 12, 15), isWet(banks, 5, 5)],
    [true, false, false],
  );
  assert.deepEqual([isWet(turned, 5, 12), isWet(turned, 15, 12)], [true, false]);
});

test('a hole is wet unless another piece covers it', () => {
  const yard = [rect(0, 0, 20, 20), rect(5, 5, 15, 15)];
  assert.ok(isWet([yard], 9, 8));
  assert.ok(!isWet([yard, [rect(4, 4, 16, 16)]], 9, 8));
});

test('an L, a triangle and islands that do not face each other have no water', () => {
  const triangle: Pair[] = [
    [0, 0],
    [20, 0],
    [0, 20],
  ];
  assert.deepEqual(findGaps([[rect(0, 0, 20, 5)], [rect(0, 0, 5, 20)]]), []);
  assert.deepEqual(findGaps([[triangle]]), []);
  assert.deepEqual(findGaps([[rect(0, 0, 5, 5)], [rect(9, 9, 14, 14)]]), []);
  assert.deepEqual(findGaps([]), []);
});
