// Geometry for drawing, mostly in the X-Z plane. Nothing here decides a path.
import type { Pair, Point, Triple } from './level.ts';

export const RADIANS = Math.PI / 180;

export interface Pose {
  at: Point;
  yaw: number;
}

export function pointOf([x, y, z]: Triple): Point {
  return { x, y, z };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(b.x - a.x, b.y - a.y, b.z - a.z);
}

export function between(a: Point, b: Point, share: number): Point {
  return {
    x: a.x + (b.x - a.x) * share,
    y: a.y + (b.y - a.y) * share,
    z: a.z + (b.z - a.z) * share,
  };
}

export function lengthOf(points: readonly Point[]): number {
  return points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);
}

/** The point of a segment that is nearest in the X-Z plane. */
export function nearestOnSegment(a: Point, b: Point, point: Point): Point {
  const [dx, dz] = [b.x - a.x, b.z - a.z];
  const share = ((point.x - a.x) * dx + (point.z - a.z) * dz) / (dx * dx + dz * dz || 1);
  return between(a, b, Math.min(Math.max(share, 0), 1));
}

export function toWorld({ at, yaw }: Pose, [x, y, z]: Triple): Point {
  const [sin, cos] = [Math.sin(yaw * RADIANS), Math.cos(yaw * RADIANS)];
  return { x: at.x + x * cos + z * sin, y: at.y + y, z: at.z + z * cos - x * sin };
}

export function toModel({ at, yaw }: Pose, point: Point): Triple {
  const offset: Triple = [point.x - at.x, point.y - at.y, point.z - at.z];
  const turned = toWorld({ at: { x: 0, y: 0, z: 0 }, yaw: -yaw }, offset);
  return [turned.x, turned.y, turned.z];
}

export function ringInWorld(pose: Pose, ring: Pair[], height = 0): Point[] {
  return ring.map(([x, z]) => toWorld(pose, [x, height, z]));
}

/** How far a point is, in plan, from the rectangle that encloses a ring in its model's axes. */
export function distanceToBounds(pose: Pose, ring: Pair[], point: Point): number {
  const [x, , z] = toModel(pose, point);
  const beyond = (value: number, axis: number) => {
    const values = ring.map((corner) => corner[axis]);
    return Math.max(Math.min(...values) - value, value - Math.max(...values), 0);
  };
  return Math.hypot(beyond(x, 0), beyond(z, 1));
}

export function rectangle(minX: number, minZ: number, maxX: number, maxZ: number): Pair[] {
  return [
    [minX, minZ],
    [maxX, minZ],
    [maxX, maxZ],
    [minX, maxZ],
  ];
}

export function circle(radius: number, sides = 24): Pair[] {
  return Array.from({ length: sides }, (_, i) => {
    const angle = (2 * Math.PI * i) / sides;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
}

/** Moves a ring outwards with mitred corners, and cuts those sharper than a right angle. */
export function grow(ring: Pair[], margin: number): Pair[] {
  const next = (i: number) => ring[(i + 1) % ring.length];
  const winding = Math.sign(
    ring.reduce((sum, [x, z], i) => sum + x * next(i)[1] - z * next(i)[0], 0),
  );
  const normals = ring.map(([x, z], i): Pair => {
    const [dx, dz] = [next(i)[0] - x, next(i)[1] - z];
    const scale = winding / (Math.hypot(dx, dz) || 1);
    return [dz * scale, -dx * scale];
  });
  return ring.flatMap(([x, z], i): Pair[] => {
    const [ax, az] = normals[(i + ring.length - 1) % ring.length];
    const [bx, bz] = normals[i];
    const agreement = ax * bx + az * bz;
    if (agreement < -1e-6) {
      const onward = margin * Math.tan(Math.atan2(ax * bz - az * bx, agreement) / 4);
      return [
        [x + ax * margin - az * onward, z + az * margin + ax * onward],
        [x + bx * margin + bz * onward, z + bz * margin - bx * onward],
      ];
    }
    const reach = margin / (1 + agreement);
    return [[x + (ax + bx) * reach, z + (az + bz) * reach]];
  });
}
