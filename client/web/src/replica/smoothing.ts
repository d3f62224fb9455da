// Smooths motion for drawing. When a message moves a character or an object, it is drawn at an
// offset from its true position, and the offset fades away.
import type { Motion } from '../motion.ts';
import type { Point, Pose } from '../types.ts';

/** In this long, an offset or a turn shrinks to 1/e of itself. */
const FADE_MS = 60;
/** An offset is not blended if it exceeds both this and a second's walk. */
const LONGEST_BLEND_METRES = 3;
/**
 * Fading an offset takes at most this share of the speed, so that a character never walks
 * backwards.
 */
const BRAKING = 0.8;

export interface RenderTime {
  serverMs: number;
  localMs: number;
}

const lengthOf = ({ x, y, z }: Point) => Math.sqrt(x * x + y * y + z * z);
const origin = (): Point => ({ x: 0, y: 0, z: 0 });
export const emptyPose = (): Pose => ({ position: origin(), velocity: origin(), yaw: 0 });

function addScaled(sum: Point, { x, y, z }: Point, factor: number): void {
  sum.x += x * factor;
  sum.y += y * factor;
  sum.z += z * factor;
}

export class Smoothing {
  /** The motion and the time that were last drawn. */
  private motion: Motion | undefined;
  private readonly time: RenderTime = { serverMs: 0, localMs: 0 };
  private readonly offset = origin();
  private yaw = 0;

  /** Ends any blend, so that the next pose is the true one. */
  snap(): void {
    this.motion = undefined;
  }

  /** The pose turns towards `yaw`. With `jumps`, a change to this motion is not blended. */
  pose(motion: Motion, time: RenderTime, jumps: boolean, yaw: number, into = emptyPose()): Pose {
    motion.sample(time.serverMs, into.position, into.velocity);
    const { motion: last, time: then } = this;
    const share = last ? 1 - Math.exp((then.localMs - time.localMs) / FADE_MS) : 1;
    if (!last || (jumps && last !== motion)) {
      addScaled(this.offset, this.offset, -1);
    } else {
      if (last !== motion) {
        this.absorb(last, motion, Math.max(then.serverMs, motion.startMs));
      }
      this.fade(share, into.velocity, Math.max(time.serverMs - then.serverMs, 0) / 1000);
    }
    const turn = yaw - this.yaw;
    this.yaw = yaw - (turn - 360 * Math.round(turn / 360)) * (1 - share);
    this.motion = motion;
    then.serverMs = time.serverMs;
    then.localMs = time.localMs;
    addScaled(into.position, this.offset, 1);
    into.yaw = (this.yaw + 720) % 360;
    return into;
  }

  private absorb(before: Motion, after: Motion, timeMs: number): void {
    const { position, velocity } = emptyPose();
    before.sample(timeMs, position, velocity);
    addScaled(this.offset, position, 1);
    after.sample(timeMs, position, velocity);
    addScaled(this.offset, position, -1);
    const longest = Math.max(before.speed / 1000, after.speed / 1000, LONGEST_BLEND_METRES);
    if (lengthOf(this.offset) > longest) {
      addScaled(this.offset, this.offset, -1);
    }
  }

  private fade(share: number, velocity: Point, walkedSeconds: number): void {
    const speed = lengthOf(velocity);
    const { offset } = this;
    const ahead =
      speed && (offset.x * velocity.x + offset.y * velocity.y + offset.z * velocity.z) / speed;
    const excess = Math.max(ahead * share - BRAKING * speed * walkedSeconds, 0);
    addScaled(offset, offset, -share);
    addScaled(offset, velocity, speed && excess / speed);
  }
}
