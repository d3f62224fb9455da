// Smooths motion for drawing. When a message moves a character or an object, it is drawn at an
// offset from its true position, and the offset fades away.
import type { Motion } from '../motion.ts';
import type { Point, Pose } from '../types.ts';
import { toPoint } from '../wire.ts';

/** In this long, an offset or a turn shrinks to 1/e of itself. */
const FADE_MS = 60;
/** An offset is not blended if it exceeds both this and a second's walk. */
const LONGEST_BLEND_METRES = 3;
/**
 * Fading an offset takes at most this share of the speed, so that a character never walks
 * backwards.
 */
const BRAKING = 0.8;
const AXES = ['x', 'y', 'z'] as const;

export interface RenderTime {
  serverMs: number;
  localMs: number;
}

const lengthOf = ({ x, y, z }: Point) => Math.hypot(x, y, z);

/** The heading of the latest leg before point `next` that moved in the X-Z plane. */
function headingOf({ points }: Motion, next: number): number | undefined {
  for (let i = Math.min(next, points.length - 1); i > 0; i--) {
    const [dx, dz] = [points[i][0] - points[i - 1][0], points[i][2] - points[i - 1][2]];
    if (dx !== 0 || dz !== 0) {
      return (Math.atan2(dx, dz) * 180) / Math.PI;
    }
  }
  return undefined;
}

export class Smoothing {
  private last: (RenderTime & { motion: Motion }) | undefined;
  private offset: Point = { x: 0, y: 0, z: 0 };
  private yaw = 0;
  private wantedYaw = 0;

  /** Ends any blend, so that the next pose is the true one. */
  snap(): void {
    this.last = undefined;
  }

  /**
   * With no `yaw`, the pose faces along the motion. With `jumps`, a change to this motion is not
   * blended.
   */
  pose(motion: Motion, time: RenderTime, jumps: boolean, yaw?: number): Pose {
    const state = motion.state(time.serverMs);
    const position = toPoint(state.at);
    const velocity = { x: state.velocity[0], y: state.velocity[1], z: state.velocity[2] };
    const { last } = this;
    const share = last ? 1 - Math.exp((last.localMs - time.localMs) / FADE_MS) : 1;
    if (!last || (jumps && last.motion !== motion)) {
      this.offset = { x: 0, y: 0, z: 0 };
    } else {
      if (last.motion !== motion) {
        this.absorb(last.motion, motion, Math.max(last.serverMs, motion.startMs));
      }
      this.fade(share, velocity, Math.max(time.serverMs - last.serverMs, 0) / 1000);
    }
    this.wantedYaw = yaw ?? headingOf(motion, state.next) ?? this.wantedYaw;
    const turn = this.wantedYaw - this.yaw;
    this.yaw = this.wantedYaw - (turn - 360 * Math.round(turn / 360)) * (1 - share);
    this.last = { serverMs: time.serverMs, localMs: time.localMs, motion };
    for (const axis of AXES) {
      position[axis] += this.offset[axis];
    }
    return { position, velocity, yaw: (this.yaw + 720) % 360 };
  }

  private absorb(before: Motion, after: Motion, timeMs: number): void {
    const [was, is] = [before, after].map((motion) => toPoint(motion.state(timeMs).at));
    for (const axis of AXES) {
      this.offset[axis] += was[axis] - is[axis];
    }
    if (
      lengthOf(this.offset) >
      Math.max(before.speed / 1000, after.speed / 1000, LONGEST_BLEND_METRES)
    ) {
      this.offset = { x: 0, y: 0, z: 0 };
    }
  }

  private fade(share: number, velocity: Point, walkedSeconds: number): void {
    const speed = lengthOf(velocity);
    const { offset } = this;
    const ahead =
      speed && (offset.x * velocity.x + offset.y * velocity.y + offset.z * velocity.z) / speed;
    const excess = Math.max(ahead * share - BRAKING * speed * walkedSeconds, 0);
    for (const axis of AXES) {
      offset[axis] += (speed && (velocity[axis] / speed) * excess) - offset[axis] * share;
    }
  }
}
