// Convex pieces and hulls of simple polygons, as in shared/geometry/polygon.c. Rings run
// anticlockwise.
import { turn } from './points.ts';
import type { Millimetres } from './points.ts';

/** Can the ring from `first` to `last` be cut off as a convex piece, given that it could without its last point? */
function isPiece(at: (index: number) => Millimetres, count: number, first: number, last: number) {
  const [start, previous, end] = [at(first), at(last - 1), at(last)];
  if (
    turn(at(last - 2), previous, end) <= 0 ||
    turn(previous, end, start) <= 0 ||
    turn(end, start, at(first + 1)) <= 0
  ) {
    return false;
  }
  for (let i = last + 1; i < first + count; i++) {
    const other = at(i);
    if (
      turn(start, previous, other) >= 0 &&
      turn(previous, end, other) >= 0 &&
      turn(end, start, other) >= 0
    ) {
      return false;
    }
  }
  return true;
}

/** Ear clipping, with each ear grown while it stays convex and empty. A piece is a ring of indices. */
export function splitConvex(points: Millimetres[]): number[][] {
  const pieces: number[][] = [];
  let ring = points.map((_, index) => index);
  const at = (index: number) => points[ring[index % ring.length]];
  const run = (from: number, to: number) =>
    Array.from({ length: to - from + 1 }, (_, i) => ring[(from + i) % ring.length]);
  for (let first = 0; ring.length >= 3 && first < ring.length; first++) {
    let last = first + 1;
    while (last + 1 < first + ring.length && isPiece(at, ring.length, first, last + 1)) {
      last++;
    }
    if (last > first + 1) {
      pieces.push(run(first, last));
      ring = run(last, first + ring.length);
      first = -1;
    }
  }
  return pieces;
}

/** Andrew's monotone chain: out along one side of the sorted points, and back along the other. */
export function hullOf(points: Millimetres[]): Millimetres[] {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[2] - b[2]);
  const chain = (side: Millimetres[]) => {
    const kept: Millimetres[] = [];
    for (const point of side) {
      while (kept.length >= 2 && turn(kept[kept.length - 2], kept[kept.length - 1], point) <= 0) {
        kept.pop();
      }
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return [...chain(sorted), ...chain(sorted.reverse())];
}
