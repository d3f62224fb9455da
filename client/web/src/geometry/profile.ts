// The ground's height along a straight line, and the few waypoints that follow it. It matches
// shared/geometry/profile.c.
import { clamp, root, share } from './fixed.ts';
import { atHeight, cross, dot, minus, planDistance, planSquared } from './points.ts';
import type { Millimetres } from './points.ts';

/** A path may run this far above or below the ground. */
export const TOLERANCE_MM = 250;
const HEADING_ONE = 2 ** 28;
/** Distances along and across the line are kept to this part of a millimetre. */
const FINE = 16;
const SLOPE_ONE = 2 ** 20;
/** Heights at one point that differ by no more than this differ only by rounding. */
const BLUR_MM = 4;
/** The points of a step stand this far from its edge, so that no leg is upright. */
const TREAD_MM = 10;
/** By which corners lie left of the line, one bit each: the side by which the line leaves. */
const LEAVING_SIDES = [-1, 2, 0, 2, 1, 1, 0, -1];

export type Triangle = [Millimetres, Millimetres, Millimetres];

/** A step gives two samples at one distance. */
interface Sample {
  alongMm: number;
  y: number;
}

/** The stretch of the line that lies over one triangle. */
interface Chord {
  fromMm: number;
  toMm: number;
  fromY: number;
  slope: number;
}

/** A point, by how far it lies along the line and to its left. */
interface Vertex {
  along: number;
  aside: number;
  y: number;
}

const heightOf = ({ fromMm, fromY, slope }: Chord, alongMm: number) =>
  fromY + Math.floor((slope * (alongMm - fromMm)) / SLOPE_ONE + 0.5);

/** Where the line crosses a side. Both triangles that have the side get the same answer. */
function sampleBetween(left: Vertex, right: Vertex): Sample {
  const part = Math.trunc((left.aside * HEADING_ONE) / (left.aside - right.aside)) / HEADING_ONE;
  return {
    alongMm: Math.floor((left.along + Math.floor((right.along - left.along) * part)) / FINE),
    y: left.y + Math.floor((right.y - left.y) * part),
  };
}

/** Keeps the chords that one gets to from a height by steps of up to `stepMm`. */
function oneFloorOf(chords: Chord[], y: number, stepMm: number): Chord[] {
  let floor: Chord = { fromMm: 0, toMm: 0, fromY: y, slope: 0 };
  return chords.filter((chord) => {
    const floorY = heightOf(floor, Math.min(chord.fromMm, floor.toMm));
    const isReached = Math.abs(chord.fromY - floorY) <= stepMm;
    floor = isReached && chord.toMm > floor.toMm ? chord : floor;
    return isReached;
  });
}

/** Moves the samples on either side of a step apart. */
function widenSteps(samples: Sample[]): void {
  const half = (lengthMm: number) => Math.min(TREAD_MM, Math.trunc(lengthMm / 2));
  for (let i = 0; i + 1 < samples.length; i++) {
    const edgeMm = samples[i].alongMm;
    if (samples[i + 1].alongMm === edgeMm) {
      samples[i].alongMm -= i > 0 ? half(edgeMm - samples[i - 1].alongMm) : 0;
      samples[i + 1].alongMm += i + 2 < samples.length ? half(samples[i + 2].alongMm - edgeMm) : 0;
    }
  }
}

/** The sample farthest in height from the line between two others, or `first` if all are near it. */
function findWorst(samples: Sample[], first: number, last: number): number {
  const { alongMm, y } = samples[first];
  const [run, rise] = [samples[last].alongMm - alongMm, samples[last].y - y];
  let [worst, worstGap] = [first, TOLERANCE_MM * run];
  for (let i = first + 1; i < last; i++) {
    const gap = Math.abs((samples[i].y - y) * run - (samples[i].alongMm - alongMm) * rise);
    if (gap > worstGap) {
      [worst, worstGap] = [i, gap];
    }
  }
  return worst;
}

export class Profile {
  readonly from: Millimetres;
  private readonly heading: Millimetres;
  private readonly lengthMm: number;
  /** The samples are in order, and the ground is straight between them. */
  private readonly samples: Sample[];

  /** The ends must differ in plan. */
  constructor(from: Millimetres, to: Millimetres) {
    const fineLength = root(planSquared(from, to) * FINE * FINE);
    const unit = (part: number) => Math.trunc((part * HEADING_ONE * FINE) / fineLength);
    this.from = from;
    this.heading = [unit(to[0] - from[0]), 0, unit(to[2] - from[2])];
    this.lengthMm = Math.floor(fineLength / FINE);
    this.samples = [{ alongMm: 0, y: from[1] }];
  }

  /** Follows the floor that the line starts on. Where its triangles overlap, the highest counts. */
  addFloor(triangles: Triangle[], stepMm: number): void {
    const cut = triangles.flatMap((corners) => this.cut(corners) ?? []);
    const chords = oneFloorOf(
      cut.sort((a, b) => a.fromMm - b.fromMm),
      this.from[1],
      stepMm,
    );
    let open: Chord[] = [];
    for (let next = 0, atMm = 0; next < chords.length || open.length > 0;) {
      atMm = open.length === 0 ? chords[next].fromMm : atMm;
      while (next < chords.length && chords[next].fromMm <= atMm) {
        open.push(chords[next++]);
      }
      atMm = this.followTop(open, atMm, chords.at(next)?.fromMm ?? Infinity);
      open = open.filter(({ toMm }) => toMm > atMm);
    }
  }

  /** Ends the line at a height, and slopes evenly to it. */
  end(y: number): void {
    this.samples.push({ alongMm: this.lengthMm, y });
  }

  /** The point at the height that the profile has so far along its line. */
  place(point: Millimetres): Millimetres {
    const alongMm = planDistance(this.from, point);
    const index = this.samples.findIndex((sample) => sample.alongMm > alongMm);
    if (index < 0) {
      return atHeight(point, this.samples[this.samples.length - 1].y);
    }
    const [last, next] = [this.samples[index - 1], this.samples[index]];
    const rise = share(next.y - last.y, alongMm - last.alongMm, next.alongMm - last.alongMm);
    return atHeight(point, last.y + rise);
  }

  /** The waypoints between the line's ends. It is split where the ground is farthest from it. */
  pickPoints(endY: number): Millimetres[] {
    const { samples } = this;
    this.end(endY);
    widenSteps(samples);
    // A step right at an end may leave a second sample there, which must not split the line.
    while (samples.length > 2 && samples[1].alongMm <= 0) {
      samples.splice(1, 1);
    }
    while (samples.length > 2 && samples[samples.length - 2].alongMm >= this.lengthMm) {
      samples.splice(samples.length - 2, 1);
    }
    const points: Millimetres[] = [];
    const pending = [samples.length - 1];
    for (let first = 0; pending.length > 0;) {
      const worst = findWorst(samples, first, pending[pending.length - 1]);
      if (worst !== first) {
        pending.push(worst);
        continue;
      }
      first = pending.pop() ?? 0;
      const { alongMm, y } = samples[first];
      const along = (axis: number) =>
        this.from[axis] + Math.floor((this.heading[axis] * alongMm) / HEADING_ONE + 0.5);
      if (alongMm > 0 && alongMm < this.lengthMm) {
        points.push([along(0), y, along(2)]);
      }
    }
    return points;
  }

  private vertexOf(point: Millimetres): Vertex {
    const offset = minus(point, this.from);
    return {
      along: Math.floor((dot(this.heading, offset) * FINE) / HEADING_ONE),
      aside: Math.floor((cross(this.heading, offset) * FINE) / HEADING_ONE),
      y: point[1],
    };
  }

  /** A corner on the line counts as being on its left, unless none is on its right. */
  private cut(corners: Triangle): Chord | undefined {
    const marks = corners.map((corner) => this.vertexOf(corner));
    const least = marks.every(({ aside }) => aside >= 0) ? 1 : 0;
    const side =
      LEAVING_SIDES[marks.reduce((bits, { aside }, i) => bits | (+(aside >= least) << i), 0)];
    if (side < 0) {
      return undefined;
    }
    const [right, left, apex] = [marks[side], marks[(side + 1) % 3], marks[(side + 2) % 3]];
    const isLeft = apex.aside > 0 || (apex.aside === 0 && right.aside < 0);
    const into = isLeft ? sampleBetween(apex, right) : sampleBetween(left, apex);
    const out = sampleBetween(left, right);
    const [fromMm, toMm] = [
      clamp(0, into.alongMm, out.alongMm),
      Math.min(out.alongMm, this.lengthMm),
    ];
    if (fromMm >= toMm) {
      return undefined;
    }
    const slope = Math.trunc(((out.y - into.y) * SLOPE_ONE) / (out.alongMm - into.alongMm));
    const fromY = heightOf({ fromMm: into.alongMm, toMm, fromY: into.y, slope }, fromMm);
    return { fromMm, toMm, fromY, slope };
  }

  private addSample(alongMm: number, y: number): void {
    const { samples } = this;
    const last = samples[samples.length - 1];
    if (last.alongMm === alongMm && Math.abs(last.y - y) <= BLUR_MM) {
      return;
    }
    if (last.y === y && samples.at(-2)?.y === y) {
      last.alongMm = alongMm;
    } else {
      samples.push({ alongMm, y });
    }
  }

  /** Adds samples from the highest chord until it is no longer highest, and returns that distance. */
  private followTop(open: Chord[], atMm: number, limitMm: number): number {
    const top = open.reduce((best, chord) => {
      const above = heightOf(chord, atMm) - heightOf(best, atMm);
      return above > 0 || (above === 0 && chord.slope > best.slope) ? chord : best;
    });
    const y = heightOf(top, atMm);
    let endMm = Math.min(top.toMm, limitMm);
    for (const chord of open) {
      if (chord.slope > top.slope) {
        const below = (y - heightOf(chord, atMm) + 1) * SLOPE_ONE;
        endMm = Math.min(endMm, atMm + 1 + Math.trunc(below / (chord.slope - top.slope)));
      }
    }
    this.addSample(atMm, y);
    this.addSample(endMm, heightOf(top, endMm));
    return endMm;
  }
}
