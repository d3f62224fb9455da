// The server's time at which a client draws its own character, in whole microseconds. It runs far
// enough ahead that a command which is stamped with it reaches the server in time. It matches
// client/src/prediction/drawing_clock.c.
import { clamp } from '../geometry/fixed.ts';

const SAMPLE_COUNT = 8;
/** A ping that is this much slower than the median was lost and sent again. No lead covers that. */
const JITTER_LIMIT_US = 80_000;
const SLACK_US = 10_000;
const FRAMES_OF_LEAD = 2;
const FRAME_LIMIT_US = 40_000;
/** A slow frame is forgotten by one part in this many of the time since. */
const FRAME_DECAY_DIVISOR = 64;
/** The clock runs fast or slow by one part in this many, and steps if it is out by more than these. */
const SLEW_DIVISOR = 25;
const BEHIND_LIMIT_US = 100_000;
const AHEAD_LIMIT_US = 500_000;

export class DrawingClock {
  isRunning = false;
  serverUs = 0;
  localUs = 0;
  /** The longest recent time between two advances. */
  frameUs = 0;
  /** The sum of the steps that the clock has made, as opposed to running. */
  steppedUs = 0;
  /** For each ping, the server's time at its arrival less the local time at which it was sent. */
  private arrivalsUs: number[] = [];
  private latestArrivalUs: number | undefined;

  addPong(sentLocalUs: number, serverMs: number): void {
    this.arrivalsUs = [...this.arrivalsUs.slice(1 - SAMPLE_COUNT), serverMs * 1000 - sentLocalUs];
    const sorted = [...this.arrivalsUs].sort((a, b) => a - b);
    const medianUs = sorted[(sorted.length - 1) >> 1];
    const slowestUs = Math.max(...sorted.filter((us) => us <= medianUs + JITTER_LIMIT_US));
    this.latestArrivalUs = medianUs + 2 * (slowestUs - medianUs);
  }

  /** It runs only once it has had a pong. */
  advance(localUs: number): void {
    const elapsedUs = this.isRunning ? Math.max(localUs - this.localUs, 0) : 0;
    if (this.latestArrivalUs === undefined || (this.isRunning && elapsedUs === 0)) {
      return;
    }
    const decayedUs = this.frameUs - Math.floor(elapsedUs / FRAME_DECAY_DIVISOR);
    this.frameUs = clamp(decayedUs, Math.min(elapsedUs, FRAME_LIMIT_US), FRAME_LIMIT_US);
    this.localUs = localUs;
    this.serverUs += elapsedUs;
    const wantedUs = localUs + this.latestArrivalUs + FRAMES_OF_LEAD * this.frameUs + SLACK_US;
    const behindUs = Math.max(wantedUs, 0) - this.serverUs;
    if (!this.isRunning || behindUs > BEHIND_LIMIT_US || -behindUs > AHEAD_LIMIT_US) {
      this.steppedUs += behindUs;
      this.serverUs += behindUs;
    } else {
      const slewUs = Math.floor(elapsedUs / SLEW_DIVISOR);
      this.serverUs += clamp(behindUs, -slewUs, slewUs);
    }
    this.isRunning = true;
  }
}
