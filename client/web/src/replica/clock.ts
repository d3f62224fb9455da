// The estimate of the server's clock, in milliseconds with fractions.
//
// A pong can be wrong by half its round trip, so the quickest of the recent ones is believed. The
// estimate slews (runs a little fast or slow) until it agrees. Only `set` takes it back.

const SAMPLE_COUNT = 8;
/** A sample's uncertainty grows by this share of its age, because clocks drift. */
const DRIFT = 0.005;
/** An estimate that is farther behind than this steps forwards at once. */
const STEP_LIMIT_MS = 250;
/** A longer one-way delay is taken for a stall. */
const ONE_WAY_LIMIT_MS = 400;

interface Sample {
  localMs: number;
  serverMs: number;
  roundTripMs: number;
}

export class Clock {
  serverMs = 0;
  localMs = 0;
  rate = 0;
  /** The smoothed round trip, or 0 until the first pong. */
  roundTripMs = 0;
  private samples: Sample[] = [];

  set(serverMs: number, rate: number): void {
    this.rate = rate;
    this.serverMs = serverMs + this.oneWayMs(this.roundTripMs);
    this.samples = [];
  }

  advance(localMs: number): void {
    const stepMs = Math.max(localMs - this.localMs, 0) * this.rate;
    this.localMs = Math.max(localMs, this.localMs);
    this.serverMs += stepMs;
    const lagMs = this.lag();
    // The speed changes by a twentieth for a small error, and by half at most.
    const slewMs = stepMs * Math.min(Math.max(Math.abs(lagMs) / 1000, 0.05), 0.5);
    this.serverMs += lagMs > STEP_LIMIT_MS ? lagMs : Math.min(Math.max(lagMs, -slewMs), slewMs);
  }

  addPong(sentMs: number, serverMs: number): void {
    const roundTripMs = Math.max(this.localMs - sentMs, 0);
    const first = this.roundTripMs === 0;
    this.roundTripMs += (roundTripMs - this.roundTripMs) / (first ? 1 : 4);
    const sample = {
      localMs: this.localMs,
      serverMs: serverMs + this.oneWayMs(roundTripMs),
      roundTripMs,
    };
    this.samples = [...this.samples.slice(1 - SAMPLE_COUNT), sample];
    if (first) {
      // The time in `welcome` was late by the one-way delay.
      this.serverMs += Math.max(this.lag(), 0);
    }
  }

  private oneWayMs(roundTripMs: number): number {
    return Math.min(roundTripMs / 2, ONE_WAY_LIMIT_MS) * this.rate;
  }

  private lag(): number {
    if (this.samples.length === 0) {
      return 0;
    }
    const uncertainty = (sample: Sample) =>
      sample.roundTripMs / 2 + (this.localMs - sample.localMs) * DRIFT;
    const best = this.samples.reduce((a, b) => (uncertainty(b) < uncertainty(a) ? b : a));
    return best.serverMs + (this.localMs - best.localMs) * this.rate - this.serverMs;
  }
}
