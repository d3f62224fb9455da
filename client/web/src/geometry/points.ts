// Points in whole millimetres, as in shared/geometry/geometry.h and heading.h. Whatever works in
// plan ignores y. "Left" is a character's left: heading +X, it is -Z.
import { bigDivide, clamp, cosine, root, share, sine, TRIG_ONE } from './fixed.ts';

export type Millimetres = [x: number, y: number, z: number];

/** A rectangle in plan, its edges included. */
export interface Bounds {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

type P = Millimetres;

export const plus = (a: P, b: P): P => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const minus = (a: P, b: P): P => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const atHeight = (point: P, y: number): P => [point[0], y, point[2]];
export const isSameSpot = (a: P, b: P) => a[0] === b[0] && a[2] === b[2];
export const isSamePoint = (a: P, b: P) => isSameSpot(a, b) && a[1] === b[1];

/** It is positive when direction `b` points to the left of direction `a`. */
export const cross = (a: P, b: P) => a[2] * b[0] - a[0] * b[2];
export const dot = (a: P, b: P) => a[0] * b[0] + a[2] * b[2];

/** It is positive when `c` lies left of the line from `a` to `b`, and 0 on it. */
export const turn = (a: P, b: P, c: P) =>
  (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]);

export const planSquared = (a: P, b: P) => (b[0] - a[0]) ** 2 + (b[2] - a[2]) ** 2;
export const spaceSquared = (a: P, b: P) => planSquared(a, b) + (b[1] - a[1]) ** 2;
/** Both distances round down. */
export const planDistance = (a: P, b: P) => root(planSquared(a, b));
export const spaceDistance = (a: P, b: P) => root(spaceSquared(a, b));

/** The point `part / whole` of the way from `a` to `b`. */
export function between(a: P, b: P, part: number, whole: number): P {
  const along = (axis: number) => a[axis] + share(b[axis] - a[axis], part, whole);
  return [along(0), along(1), along(2)];
}

/** The point of a segment that is nearest in space. */
export function nearestOnSegment(a: P, b: P, point: P): P {
  const along = dot(minus(b, a), minus(point, a)) + (b[1] - a[1]) * (point[1] - a[1]);
  const whole = spaceSquared(a, b);
  return along <= 0 ? a : between(a, b, Math.min(along, whole), whole);
}

/** The point of the segment that is nearest in plan, at the segment's height there. */
export function footOnSegment(a: P, b: P, point: P): P {
  const whole = Math.max(planSquared(a, b), 1);
  return between(a, b, clamp(dot(minus(b, a), minus(point, a)), 0, whole), whole);
}

export function rotated(point: P, yawMdeg: number): P {
  const [x, z, sin, cos] = [point[0], point[2], sine(yawMdeg), cosine(yawMdeg)].map(BigInt);
  const one = BigInt(TRIG_ONE);
  return [bigDivide(x * cos + z * sin, one), 0, bigDivide(z * cos - x * sin, one)];
}

/** The direction at a length. No direction stays none. */
export function scaled(heading: P, lengthMm: number): P {
  const factor = lengthMm / (Math.hypot(heading[0], heading[2]) || Infinity);
  return [Math.round(heading[0] * factor), 0, Math.round(heading[2] * factor)];
}

export const stepped = (from: P, heading: P, lengthMm: number) =>
  plus(from, scaled(heading, lengthMm));

export function boundsOf(...points: P[]): Bounds {
  const bounds = { minX: Infinity, minZ: Infinity, maxX: -Infinity, maxZ: -Infinity };
  for (const [x, , z] of points) {
    bounds.minX = Math.min(bounds.minX, x);
    bounds.minZ = Math.min(bounds.minZ, z);
    bounds.maxX = Math.max(bounds.maxX, x);
    bounds.maxZ = Math.max(bounds.maxZ, z);
  }
  return bounds;
}

export const grown = ({ minX, minZ, maxX, maxZ }: Bounds, marginMm: number): Bounds => ({
  minX: minX - marginMm,
  minZ: minZ - marginMm,
  maxX: maxX + marginMm,
  maxZ: maxZ + marginMm,
});

export const around = (centre: P, reachMm: number) => grown(boundsOf(centre), reachMm);

export const meet = (a: Bounds, b: Bounds) =>
  a.minX <= b.maxX && b.minX <= a.maxX && a.minZ <= b.maxZ && b.minZ <= a.maxZ;

export const squaredFrom = ({ minX, minZ, maxX, maxZ }: Bounds, point: P) =>
  (clamp(point[0], minX, maxX) - point[0]) ** 2 + (clamp(point[2], minZ, maxZ) - point[2]) ** 2;
