// Draws a predicted character. It is on its paths exactly, until the server's answer moves those.
// It is then brought back to them at little more than its own speed, and round any wall between. If
// it is behind at a knockback, a jump, a drop or a climb, it follows the paths late instead. It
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
/** The paths are followed at most this late, so they are needed from this long ago. */
export const LAG_LIMIT_MS = 1000;
/** The drawn place is looked for on the paths in steps of this long. */
const LAG_STEP_MS = 4;
/** An earlier time is preferred only if it is this much nearer, so that rounding does not decide. */
const NEARER_METRES = 0.00075;
/** A lag shrinks by one part in this many of the time that passes. */
const CATCH_UP_PARTS = 10;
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
const toUs = (ms: number) => Math.round(ms * 1000);
const toMillimetres = ({ x, y, z }: Point): Millimetres => [
  Math.round(x * 1000),
  Math.round(y * 1000),
  Math.round(z * 1000),
];

/** A knockback or an edge may be faster than the character itself. In metres a second. */
function topSpeed({ paths, speed }: Frame, fromMs: number, toMs: number): number {
  for (let i = indexAt(paths, fromMs); i <= indexAt(paths, toMs); i++) {
    const { motion } = paths[i];
    if (motion.points.length > 1 && motion.endMs > Math.floor(fromMs)) {
      speed = Math.max(speed, motion.speed);
    }
  }
  return speed / 1000;
}

/** Is the character on its own feet, at no more than its own speed, from a time until the frame? */
function onlyWalksSince({ paths, time, speed }: Frame, fromMs: number): boolean {
  for (let i = indexAt(paths, fromMs); i <= indexAt(paths, time.serverMs); i++) {
    const { motion, kind } = paths[i];
    const moves = motion.points.length > 1 && motion.endMs > Math.floor(fromMs);
    if (moves && (kind !== 'walk' || motion.speed > speed)) {
      return false;
    }
  }
  return true;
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
  /** How late the paths are followed, and the time before which they are not followed again. */
  lagUs = 0;
  passedUs = 0;
  private readonly last = emptyPose();

  draw(frame: Frame, into?: Pose): Pose {
    const { smoothing, position } = this;
    const { paths, time } = frame;
    let lastUs = toUs(Math.min(smoothing.time.serverMs, time.serverMs));
    const elapsedMs = Math.max(time.localMs - smoothing.time.localMs, 0);
    if (!smoothing.started || frame.jumps || elapsedMs > LONGEST_FRAME_MS) {
      return this.jump(frame, into);
    }
    this.lagUs = this.findLagUs(frame, lastUs);
    lastUs -= this.lagUs;
    // The paths may have changed, so the error is measured anew at the time of the last frame.
    const last = this.placeAt(paths, lastUs);
    const error = metresApart(position, last);
    const isOff = error > HARMLESS_METRES;
    this.lagUs -= isOff ? 0 : Math.min(this.lagUs, Math.floor(toUs(elapsedMs) / CATCH_UP_PARTS));
    const serverMs = (toUs(time.serverMs) - this.lagUs) / 1000;
    const speed = topSpeed(frame, lastUs / 1000, serverMs);
    if (error > Math.max(LONGEST_BLEND_METRES, LONGEST_BLEND_SECONDS * speed)) {
      return this.jump(frame, into);
    }
    smoothing.snap();
    addScaled(smoothing.offset, position, 1);
    addScaled(smoothing.offset, last, -1);
    const { motion } = stretchAt(paths, serverMs);
    smoothing.time.serverMs = lastUs / 1000;
    const pose = smoothing.trackPose(motion, frame.yaw, { serverMs, localMs: time.localMs }, into);
    smoothing.time.serverMs = time.serverMs;
    const bend =
      isOff &&
      findBend(frame.ground(), position, motion.position(Math.floor(serverMs)), pose.position);
    const most = (TOP_SPEED_SHARE * speed * elapsedMs) / 1000;
    this.moveTowards(bend ? toPoint(bend) : pose.position, most);
    Object.assign(pose.position, position);
    return pose;
  }

  /** Puts the character on its paths at once. */
  private jump({ paths, time, yaw }: Frame, into?: Pose): Pose {
    this.lagUs = 0;
    this.passedUs = toUs(time.serverMs);
    this.smoothing.snap();
    const pose = this.smoothing.trackPose(stretchAt(paths, time.serverMs).motion, yaw, time, into);
    Object.assign(this.position, pose.position);
    return pose;
  }

  /** The point is valid until the next call. */
  private placeAt(paths: Stretch[], timeUs: number): Point {
    return truePose(stretchAt(paths, timeUs / 1000).motion, timeUs / 1000, this.last).position;
  }

  /** The recent time at which the paths came nearest to the drawn place. */
  private nearestTimeUs(frame: Frame, lastUs: number): number {
    const { paths } = frame;
    const startUs = paths[0].motion.startMs * 1000;
    const firstUs = Math.max(lastUs - LAG_LIMIT_MS * 1000, this.passedUs, startUs);
    let bestUs = lastUs;
    let least = metresApart(this.position, this.placeAt(paths, lastUs));
    if (least <= HARMLESS_METRES || onlyWalksSince(frame, firstUs / 1000)) {
      return lastUs;
    }
    for (let ms = Math.floor(lastUs / 1000); ms * 1000 >= firstUs; ms -= LAG_STEP_MS) {
      const error = metresApart(this.position, this.placeAt(paths, ms * 1000));
      if (error < least - NEARER_METRES) {
        least = error;
        bestUs = ms * 1000;
      }
    }
    return bestUs;
  }

  /**
   * How late to follow the paths from the last frame on. A blend would cut across a flight and draw
   * a knockback as a walk, so the lag lasts until those are over. Waits are skipped.
   */
  private findLagUs(frame: Frame, lastUs: number): number {
    const { paths } = frame;
    let timeUs = lastUs - this.lagUs;
    if (this.lagUs > 0) {
      this.passedUs = timeUs;
    } else {
      timeUs = this.nearestTimeUs(frame, lastUs);
    }
    let i = indexAt(paths, timeUs / 1000);
    while (i + 1 < paths.length && paths[i].motion.endMs * 1000 <= timeUs) {
      timeUs = paths[++i].motion.startMs * 1000;
    }
    return timeUs >= lastUs || onlyWalksSince(frame, timeUs / 1000) ? 0 : lastUs - timeUs;
  }

  private moveTowards(target: Point, most: number): void {
    const distance = metresApart(this.position, target);
    const part = distance <= most ? 1 : most / distance;
    addScaled(this.position, this.position, -part);
    addScaled(this.position, target, part);
  }
}
