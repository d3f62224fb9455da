// Smooths what is drawn. When news moves something, the gap from where it was drawn fades away.
import type { Motion } from './motion.ts';
import type { Point, Pose } from './types.ts';
import { toPoint } from './wire.ts';

/** In this long, a gap or a turn shrinks to 1/e of itself. */
const FADE_MS = 60;
/** A gap is a jump if it exceeds both this and a second's walk. */
const LONGEST_BLEND_METRES = 3;
/** Closing a gap takes at most this share of the pace, so that nobody is seen to turn round. */
const BRAKING = 0.8;
const AXES = ['x', 'y', 'z'] as const;

export interface Frame {
  serverMs: number;
  localMs: number;
}

const lengthOf = ({ x, y, z }: Point) => Math.hypot(x, y, z);

/** The heading of the latest leg before point `next` that led anywhere in plan. */
function headingOf({ points }: Motion, next: number): number | undefined {
  for (let i = Math.min(next, points.length - 1); i > 0; i--) {
    const [dx, dz] = [points[i][0] - points[i - 1][0], points[i][2] - points[i - 1][2]];
    if (dx !== 0 || dz !== 0) {
      return (Math.atan2(dx, dz) * 180) / Math.PI;
    }
  }
  return undefined;
}

export class Drawing {
  private last: (Frame & { motion: Motion }) | undefined;
  private gap: Point = { x: 0, y: 0, z: 0 };
  private yaw = 0;
  private wantedYaw = 0;

  /** The next pose is drawn where it truly is. */
  snap(): void {
    this.last = undefined;
  }

  /** With no `yaw`, it faces the way that it goes. `jumps` forbids sliding on to this motion. */
  pose(motion: Motion, frame: Frame, jumps: boolean, yaw?: number): Pose {
    const state = motion.state(frame.serverMs);
    const position = toPoint(state.at);
    const velocity = { x: state.velocity[0], y: state.velocity[1], z: state.velocity[2] };
    const { last } = this;
    const share = last ? 1 - Math.exp((last.localMs - frame.localMs) / FADE_MS) : 1;
    if (!last || (jumps && last.motion !== motion)) {
      this.gap = { x: 0, y: 0, z: 0 };
    } else {
      if (last.motion !== motion) {
        this.absorb(last.motion, motion, Math.max(last.serverMs, motion.startMs));
      }
      this.fade(share, velocity, Math.max(frame.serverMs - last.serverMs, 0) / 1000);
    }
    this.wantedYaw = yaw ?? headingOf(motion, state.next) ?? this.wantedYaw;
    const turn = this.wantedYaw - this.yaw;
    this.yaw = this.wantedYaw - (turn - 360 * Math.round(turn / 360)) * (1 - share);
    this.last = { serverMs: frame.serverMs, localMs: frame.localMs, motion };
    for (const axis of AXES) {
      position[axis] += this.gap[axis];
    }
    return { position, velocity, yaw: (this.yaw + 720) % 360 };
  }

  private absorb(before: Motion, after: Motion, timeMs: number): void {
    const [was, is] = [before, after].map((motion) => toPoint(motion.state(timeMs).at));
    for (const axis of AXES) {
      this.gap[axis] += was[axis] - is[axis];
    }
    if (
      lengthOf(this.gap) > Math.max(before.speed / 1000, after.speed / 1000, LONGEST_BLEND_METRES)
    ) {
      this.gap = { x: 0, y: 0, z: 0 };
    }
  }

  private fade(share: number, velocity: Point, walkedSeconds: number): void {
    const speed = lengthOf(velocity);
    const { gap } = this;
    const ahead = speed && (gap.x * velocity.x + gap.y * velocity.y + gap.z * velocity.z) / speed;
    const excess = Math.max(ahead * share - BRAKING * speed * walkedSeconds, 0);
    for (const axis of AXES) {
      gap[axis] += (speed && (velocity[axis] / speed) * excess) - gap[axis] * share;
    }
  }
}
