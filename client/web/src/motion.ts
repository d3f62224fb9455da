// Where something is at a given time, in whole millimetres. It matches shared/motion/motion.c.
import { bigRoot, share } from './geometry/fixed.ts';
import { spaceSquared } from './geometry/points.ts';
import type { Millimetres } from './geometry/points.ts';
import type { Point } from './types.ts';

export type MotionSpec = Pick<Motion, 'startMs' | 'speed' | 'points'>;

const SHORTEST_PATROL_LEG_US = 1000;

/** A stretch of linear motion, in microseconds from the motion's start. A wait has equal ends. */
export interface Leg {
  from: Millimetres;
  to: Millimetres;
  startUs: number;
  endUs: number;
  /** The index of `to`: 0 before the start, and the count of points after a path's end. */
  next: number;
}

/** Returns the length, rounded up. A double cannot hold the square of a leg of over 95 km. */
function lengthOf(from: Millimetres, to: Millimetres): number {
  if (spaceSquared(from, to) < 2 ** 50) {
    return Math.ceil(Math.sqrt(spaceSquared(from, to)));
  }
  const squared = to.reduce((sum, end, axis) => sum + BigInt(end - from[axis]) ** 2n, 0n);
  return Number(bigRoot(squared - 1n)) + 1;
}

function setLeg(
  leg: Leg,
  from: Millimetres,
  to: Millimetres,
  startUs: number,
  endUs: number,
  next: number,
): Leg {
  leg.from = from;
  leg.to = to;
  leg.startUs = startUs;
  leg.endUs = endUs;
  leg.next = next;
  return leg;
}

const emptyLeg = (): Leg => ({ from: [0, 0, 0], to: [0, 0, 0], startUs: 0, endUs: 0, next: 0 });
/** What runs for each character in each frame works in this, so that it allocates nothing. */
const scratchLeg = emptyLeg();
const here: Millimetres = [0, 0, 0];
const there: Millimetres = [0, 0, 0];

export class Motion {
  readonly startMs: number;
  /** Millimetres a second. */
  readonly speed: number;
  readonly points: Millimetres[];
  private readonly loops: boolean;
  /** When each point is reached. A patrol has one more: its period. */
  private readonly offsetsUs = [0];

  constructor(startMs: number, speed: number, points: Millimetres[], loops = false) {
    this.startMs = startMs;
    this.speed = speed;
    this.points = points;
    this.loops = loops;
    for (let i = 0; i < points.length - (loops ? 0 : 1); i++) {
      const length = lengthOf(points[i], points[(i + 1) % points.length]);
      const shortestUs = loops ? SHORTEST_PATROL_LEG_US : 0;
      const durationUs = length && Math.max(Math.ceil((length * 1e6) / speed), shortestUs);
      this.offsetsUs.push(this.offsetsUs[i] + durationUs);
    }
  }

  /** The first whole millisecond at which a path has reached its last point. */
  get endMs(): number {
    return this.reachedMs(this.points.length - 1);
  }

  /** The first whole millisecond at which a point has been reached. */
  reachedMs(point: number): number {
    return this.startMs + Math.ceil(this.offsetsUs[point] / 1000);
  }

  legAt(elapsedUs: number, into = emptyLeg()): Leg {
    const { points, offsetsUs } = this;
    const wholeUs = offsetsUs[offsetsUs.length - 1];
    if (elapsedUs < 0) {
      return setLeg(into, points[0], points[0], elapsedUs, 0, 0);
    }
    if (elapsedUs >= wholeUs && !(this.loops && wholeUs > 0)) {
      const last = points[points.length - 1];
      return setLeg(into, last, last, wholeUs, Infinity, points.length);
    }
    const lapUs = elapsedUs % wholeUs;
    let low = 1;
    for (let high = offsetsUs.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (offsetsUs[middle] > lapUs) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    const lapStartUs = Math.round(elapsedUs - lapUs);
    const next = low % points.length;
    const startUs = lapStartUs + offsetsUs[low - 1];
    return setLeg(into, points[low - 1], points[next], startUs, lapStartUs + offsetsUs[low], next);
  }

  /** The `next` of the leg at a time. */
  nextAt(timeMs: number): number {
    return this.legAt((timeMs - this.startMs) * 1000, scratchLeg).next;
  }

  /** Returns the position at a whole millisecond, exactly as the server has it. */
  position(timeMs: number, into: Millimetres = [0, 0, 0]): Millimetres {
    const elapsedUs = (timeMs - this.startMs) * 1000;
    const { from, to, startUs, endUs } = this.legAt(elapsedUs, scratchLeg);
    for (let axis = 0; axis < 3; axis++) {
      const span = to[axis] - from[axis];
      into[axis] = from[axis] + (span && share(span, elapsedUs - startUs, endUs - startUs));
    }
    return into;
  }

  /** Writes the position between two whole milliseconds, and the velocity, in metres and seconds. */
  sample(timeMs: number, position: Point, velocity: Point): void {
    const wholeMs = Math.floor(timeMs);
    const part = timeMs - wholeMs;
    this.position(wholeMs, here);
    this.position(wholeMs + 1, there);
    position.x = (here[0] + (there[0] - here[0]) * part) / 1000;
    position.y = (here[1] + (there[1] - here[1]) * part) / 1000;
    position.z = (here[2] + (there[2] - here[2]) * part) / 1000;
    const { from, to, startUs, endUs } = this.legAt((timeMs - this.startMs) * 1000, scratchLeg);
    velocity.x = ((to[0] - from[0]) * 1000) / (endUs - startUs);
    velocity.y = ((to[1] - from[1]) * 1000) / (endUs - startUs);
    velocity.z = ((to[2] - from[2]) * 1000) / (endUs - startUs);
  }
}
