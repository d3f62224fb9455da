// Smooths motion for drawing, as client/src/replica/smoothing.c does. When a message moves a
// character or an object, it is drawn at an offset from its true position, and the offset fades.
import { indexAt } from './state.ts';
import type { QueuedPath } from './state.ts';
import type { Motion } from '../motion.ts';
import type { Point, Pose } from '../types.ts';

/** In this long, an offset or a turn shrinks to 1/e of itself. */
const FADE_MS = 60;
/** An offset below this is set to zero. */
const NEGLIGIBLE_METRES = 1e-4;
/** This decides which way an about-turn goes, so that rounding does not. */
const TURN_BIAS_DEGREES = (0.01 * 180) / Math.PI;
/** An offset is not blended if it exceeds both this and a second's walk. */
const LONGEST_BLEND_METRES = 3;
/** A path that began longer ago than this is not blended in. */
const LONGEST_BLEND_MS = 1000;
/** Fading an offset takes at most this share of the speed, so a character never walks backwards. */
const BRAKING = 0.75;

export interface RenderTime {
  serverMs: number;
  localMs: number;
}

const lengthOf = ({ x, y, z }: Point) => Math.sqrt(x * x + y * y + z * z);
const origin = (): Point => ({ x: 0, y: 0, z: 0 });
export const emptyPose = (): Pose => ({ position: origin(), velocity: origin(), yaw: 0 });

export function addScaled(sum: Point, { x, y, z }: Point, factor: number): void {
  sum.x += x * factor;
  sum.y += y * factor;
  sum.z += z * factor;
}

/** The pose on a motion, with no smoothing and no yaw. */
export function truePose(motion: Motion, timeMs: number, into = emptyPose()): Pose {
  motion.sample(timeMs, into.position, into.velocity);
  return into;
}

export class Smoothing {
  /** It is false before the first draw, which is not blended. */
  started = false;
  /** The time that was last drawn. */
  readonly time: RenderTime = { serverMs: 0, localMs: 0 };
  readonly offset = origin();
  private yaw = 0;

  /** Ends any blend of the position. */
  snap(): void {
    addScaled(this.offset, this.offset, -1);
  }

  /** Blends in the difference between two poses for one instant, unless that is large. */
  absorb(before: Pose, after: Pose): void {
    addScaled(this.offset, before.position, 1);
    addScaled(this.offset, after.position, -1);
    const speed = Math.max(lengthOf(before.velocity), lengthOf(after.velocity));
    if (lengthOf(this.offset) > Math.max(speed, LONGEST_BLEND_METRES)) {
      this.snap();
    }
  }

  /** Advances along a character's paths. One need not start where the last had got to. */
  characterPose(paths: QueuedPath[], yaw: number, time: RenderTime, into?: Pose): Pose {
    const current = indexAt(paths, time.serverMs);
    for (let i = indexAt(paths, this.time.serverMs); i < current; i++) {
      const { jumps, motion } = paths[i + 1];
      if (jumps || time.serverMs - motion.startMs > LONGEST_BLEND_MS) {
        this.snap();
      } else {
        this.absorb(truePose(paths[i].motion, motion.startMs), truePose(motion, motion.startMs));
      }
    }
    if (!this.started) {
      this.snap();
    }
    return this.trackPose(paths[current].motion, yaw, time, into);
  }

  /** Advances along one motion. The pose turns towards `yaw`. */
  trackPose(motion: Motion, yaw: number, time: RenderTime, into?: Pose): Pose {
    const pose = truePose(motion, time.serverMs, into);
    const then = this.time;
    const kept = this.started ? Math.exp(Math.min(then.localMs - time.localMs, 0) / FADE_MS) : 0;
    this.fade(1 - kept, pose.velocity, Math.max(time.serverMs - then.serverMs, 0) / 1000);
    const turn = yaw - this.yaw;
    this.yaw = yaw - (turn - 360 * Math.round((turn - TURN_BIAS_DEGREES) / 360)) * kept;
    this.started = true;
    then.serverMs = time.serverMs;
    then.localMs = time.localMs;
    addScaled(pose.position, this.offset, 1);
    pose.yaw = (this.yaw + 720) % 360;
    return pose;
  }

  private fade(share: number, velocity: Point, walkedSeconds: number): void {
    const speed = lengthOf(velocity);
    const { offset } = this;
    const ahead =
      speed && (offset.x * velocity.x + offset.y * velocity.y + offset.z * velocity.z) / speed;
    const excess = Math.max(ahead * share - BRAKING * speed * walkedSeconds, 0);
    addScaled(offset, offset, -share);
    addScaled(offset, velocity, speed && excess / speed);
    if (lengthOf(offset) < NEGLIGIBLE_METRES) {
      this.snap();
    }
  }
}
