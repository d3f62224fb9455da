// Draws a predicted character. It is on its paths exactly, until the server's answer moves those.
// It is then brought back to them at little more than its own speed, and round any wall between. It
// matches client/src/replica/correction.c.
import type { NearGround } from './near-ground.ts';
import { findNearRoute } from './near-route.ts';
import { LOOK_AHEAD_MM } from './steering.ts';
import { planDistance } from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';
import { addScaled, emptyPose, Smoothing, truePose } from '../replica/smoothing.ts';
import type { RenderTime } from '../replica/smoothing.ts';
import { indexAt, stretchAt } from '../replica/state.ts';
import type { Stretch } from '../replica/state.ts';
import type { Point, Pose } from '../types.ts';
import { toPoint } from '../wire.ts';

/** An error is shown at once if it exceeds both this and so many seconds' walk. */
const LONGEST_BLEND_METRES = 10;
const LONGEST_BLEND_SECONDS = 3;
/** A character that has not been drawn for this long starts afresh. */
const LONGEST_FRAME_MS = 1000;
/** A smaller error cannot take a character into anything. */
const HARMLESS_METRES = 0.005;
const ROUTE_CAST_LIMIT = 48;
/** The drawn character is at most this many times as fast as its paths or its own speed. */
const TOP_SPEED_SHARE = 1.15;

export interface Frame {
  paths: Stretch[];
  time: RenderTime;
  yaw: number;
  speed: number;
  /** The character has been teleported since the last frame. */
  jumps: boolean;
  /** Gives the ground with the objects on it. Most frames have no need of that. */
  ground: () => NearGround;
}

const metresApart = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const toMillimetres = ({ x, y, z }: Point): Millimetres => [
  Math.round(x * 1000),
  Math.round(y * 1000),
  Math.round(z * 1000),
];

/** A knockback or an edge may be faster than the character itself. In metres a second. */
function topSpeed({ paths, time, speed }: Frame, fromMs: number): number {
  for (let i = indexAt(paths, fromMs); i <= indexAt(paths, time.serverMs); i++) {
    const { motion } = paths[i];
    if (motion.points.length > 1 && motion.endMs > Math.floor(fromMs)) {
      speed = Math.max(speed, motion.speed);
    }
  }
  return speed / 1000;
}

/**
 * The point to head for, if something lies between the drawn character and either its true place or
 * the place to which the blend would take it. With no way round, there is none.
 */
function findBend(ground: NearGround, drawn: Point, truth: Millimetres, blended: Point) {
  const [from, to] = [ground.locate(toMillimetres(drawn)), ground.locate(truth)];
  if (!from || !to || from.link || to.link) {
    return undefined;
  }
  const reachMm = planDistance(from.at, to.at) + LOOK_AHEAD_MM;
  const request = { from: from.at, to: to.at, reachMm, castLimit: ROUTE_CAST_LIMIT };
  let route = findNearRoute(ground, request);
  const { heededCount } = ground;
  if (!route.arrives && heededCount > 0) {
    // An object may have shut the way, and is then passed through rather than a wall.
    ground.heededCount = 0;
    route = findNearRoute(ground, request);
    ground.heededCount = heededCount;
  }
  if (!route.arrives) {
    return undefined;
  }
  const { bends } = route;
  const first = bends.length > 1 && planDistance(from.at, bends[0]) === 0 ? 1 : 0;
  if (first + 1 < bends.length) {
    return bends[first];
  }
  return ground.cast(from.at, toMillimetres(blended)).along ? truth : undefined;
}

export class Correction {
  smoothing = new Smoothing();
  /** Where the character was last drawn. */
  readonly position: Point = { x: 0, y: 0, z: 0 };
  private readonly last = emptyPose();

  draw(frame: Frame, into?: Pose): Pose {
    const { smoothing, position } = this;
    const { paths, time } = frame;
    const lastMs = Math.min(smoothing.time.serverMs, time.serverMs);
    const elapsedMs = Math.max(time.localMs - smoothing.time.localMs, 0);
    const speed = topSpeed(frame, lastMs);
    // The paths may have changed, so the error is measured anew at the time of the last frame.
    const last = truePose(stretchAt(paths, lastMs).motion, lastMs, this.last).position;
    const error = metresApart(position, last);
    const jumps =
      !smoothing.started ||
      frame.jumps ||
      elapsedMs > LONGEST_FRAME_MS ||
      error > Math.max(LONGEST_BLEND_METRES, LONGEST_BLEND_SECONDS * speed);
    smoothing.snap();
    if (!jumps) {
      addScaled(smoothing.offset, position, 1);
      addScaled(smoothing.offset, last, -1);
    }
    const { motion } = stretchAt(paths, time.serverMs);
    const pose = smoothing.trackPose(motion, frame.yaw, time, into);
    const bend =
      !jumps &&
      error > HARMLESS_METRES &&
      findBend(frame.ground(), position, motion.position(Math.floor(time.serverMs)), pose.position);
    const most = jumps ? Infinity : (TOP_SPEED_SHARE * speed * elapsedMs) / 1000;
    this.moveTowards(bend ? toPoint(bend) : pose.position, most);
    Object.assign(pose.position, position);
    return pose;
  }

  private moveTowards(target: Point, most: number): void {
    const distance = metresApart(this.position, target);
    const part = distance <= most ? 1 : most / distance;
    addScaled(this.position, this.position, -part);
    addScaled(this.position, target, part);
  }
}
