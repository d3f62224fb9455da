// Which way a character faces, in thousandths of a degree. It matches shared/motion/facing.c, and
// `view_character_yaw` in client/src/replica/view.c.
import { stretchAt } from './state.ts';
import type { Facing, Stretch } from './state.ts';
import { FULL_TURN_MDEG } from '../geometry/fixed.ts';
import type { Millimetres } from '../geometry/points.ts';

interface Walker {
  paths: Stretch[];
  facing: Facing | undefined;
}

/** A leg that is shorter than this in plan has no direction, as on a ladder. */
const LEAST_LEG_MM = 10;
/** A direction is scaled up to this length, at which doubles still hold whole numbers exactly. */
const WORKING_LENGTH = 2 ** 40;
/** Item i is the angle whose tangent is 2 to the power of -i, in millionths of a degree. */
const TURNS_UDEG = [
  45000000, 26565051, 14036243, 7125016, 3576334, 1789911, 895174, 447614, 223811, 111906, 55953,
  27976, 13988, 6994, 3497, 1749, 874, 437, 219, 109, 55, 27,
];
/** These hold two positions, so that sampling allocates nothing. */
const here: Millimetres = [0, 0, 0];
const there: Millimetres = [0, 0, 0];

/** This is CORDIC: it turns the direction towards +Z by ever smaller angles, and adds those up. */
function firstQuadrantYaw(x: number, z: number): number {
  while (Math.max(x, z) < WORKING_LENGTH) {
    x *= 2;
    z *= 2;
  }
  let angleUdeg = 0;
  for (let i = 0; i < TURNS_UDEG.length; i++) {
    const sign = x >= 0 ? 1 : -1;
    const turnedX = x - sign * Math.floor(z / (1 << i));
    z += Math.floor(Math.abs(x) / (1 << i));
    x = turnedX;
    angleUdeg += sign * TURNS_UDEG[i];
  }
  return Math.trunc((angleUdeg + 500) / 1000);
}

/** It is undefined if the points are less than `leastMm` apart in plan. */
function yawBetween(from: Millimetres, to: Millimetres, leastMm: number): number | undefined {
  const x = to[0] - from[0];
  const z = to[2] - from[2];
  if (x * x + z * z < leastMm * leastMm) {
    return undefined;
  }
  const inQuadrant = firstQuadrantYaw(Math.abs(x), Math.abs(z));
  const inHalf = z < 0 ? FULL_TURN_MDEG / 2 - inQuadrant : inQuadrant;
  return x < 0 ? FULL_TURN_MDEG - inHalf : inHalf;
}

/** How a character faces at a whole millisecond on a path, unless it has been told to `face`. */
export function yawOnPath(queued: Stretch, timeMs: number): number {
  const { motion, keepsYaw, yawMdeg } = queued;
  const { points } = motion;
  const next = motion.nextAt(timeMs);
  if (yawMdeg !== undefined && (keepsYaw || next === points.length)) {
    return yawMdeg;
  }
  let yaw: number | undefined;
  for (let i = Math.min(next, points.length - 1); yaw === undefined && i > 0; i--) {
    yaw = yawBetween(points[i - 1], points[i], LEAST_LEG_MM);
  }
  for (let i = next + 1; yaw === undefined && i < points.length; i++) {
    yaw = yawBetween(points[i - 1], points[i], LEAST_LEG_MM);
  }
  return yaw ?? yawMdeg ?? queued.earlierYawMdeg;
}

function positionOf({ paths }: Walker, timeMs: number, into: Millimetres): Millimetres {
  return stretchAt(paths, timeMs).motion.position(timeMs, into);
}

/** The character must have a path. The yaw is from 0 up to a full turn. */
export function yawOf(character: Walker, inView: Map<number, Walker>, timeMs: number): number {
  const { facing, paths } = character;
  const target = facing && inView.get(facing.target);
  const towardsTarget = target?.paths.length
    ? yawBetween(positionOf(character, timeMs, here), positionOf(target, timeMs, there), 1)
    : undefined;
  const yaw = towardsTarget ?? facing?.yawMdeg ?? yawOnPath(stretchAt(paths, timeMs), timeMs);
  return (yaw + FULL_TURN_MDEG) % FULL_TURN_MDEG;
}
