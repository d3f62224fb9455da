// Finds when a character on a path first touches an object, as shared/motion/contact.c does for the
// server that checks the report.
//
// Time is cut wherever the character or the object turns a corner. Within such a span, as seen from
// the object, the character moves in a straight line. Each edge of a convex piece, and the object's
// top and bottom, then admit an interval of time: a contact is where all overlap.
import { around } from '../geometry/points.ts';
import type { Bounds, Millimetres } from '../geometry/points.ts';
import type { Piece, Solid } from '../geometry/solid.ts';
import type { Leg, Motion } from '../motion.ts';

/** The outline is grown by the radius less this, so that a planned path may graze it. */
const SLACK_MM = 4;
const UM_PER_MM = 1000;

export interface Agent {
  path: Motion;
  radiusMm: number;
  headroomMm: number;
}

export interface Body {
  solid: Solid;
  yawMdeg: number;
  /** The object's patrol, or a path of one point if it is still. */
  track: Motion;
}

/** The character's move relative to the object's origin, in micrometres and microseconds. */
interface Span {
  from: Millimetres;
  to: Millimetres;
  durationUs: number;
}

/** A part of a span, both ends included. */
interface Interval {
  firstUs: number;
  lastUs: number;
}

/** Narrows `kept` to where a quantity that changes linearly over the span is positive. */
function keepPositive(span: Span, first: number, last: number, kept: Interval): boolean {
  if (first <= 0 && last <= 0) {
    return false;
  }
  const zeroUs = Math.trunc((first * span.durationUs) / (first - last));
  if (first <= 0) {
    kept.firstUs = Math.max(kept.firstUs, zeroUs);
  } else if (last <= 0) {
    kept.lastUs = Math.min(kept.lastUs, zeroUs);
  }
  return kept.firstUs <= kept.lastUs;
}

function keepBetween(span: Span, axis: number, lowMm: number, highMm: number, kept: Interval) {
  const [from, to, low, high] = [
    span.from[axis],
    span.to[axis],
    lowMm * UM_PER_MM,
    highMm * UM_PER_MM,
  ];
  return (
    keepPositive(span, from - low, to - low, kept) &&
    keepPositive(span, high - from, high - to, kept)
  );
}

const keepInBounds = (span: Span, { minX, minZ, maxX, maxZ }: Bounds, kept: Interval) =>
  keepBetween(span, 0, minX, maxX, kept) && keepBetween(span, 2, minZ, maxZ, kept);

function keepInPiece(span: Span, { ring, bounds }: Piece, kept: Interval): boolean {
  return (
    keepInBounds(span, bounds, kept) &&
    ring.every((a, i) => {
      const b = ring[(i + 1) % ring.length];
      const depth = ([x, , z]: Millimetres) =>
        (b[2] - a[2]) * (x - a[0] * UM_PER_MM) - (b[0] - a[0]) * (z - a[2] * UM_PER_MM);
      return keepPositive(span, depth(span.from), depth(span.to), kept);
    })
  );
}

function firstInSpanUs(agent: Agent, { solid, yawMdeg }: Body, span: Span): number {
  const marginMm = Math.max(agent.radiusMm - SLACK_MM, 1);
  const near = { firstUs: 0, lastUs: span.durationUs };
  if (
    !keepBetween(span, 1, -agent.headroomMm, solid.heightMm, near) ||
    !keepInBounds(span, around([0, 0, 0], solid.reachMm + 1.5 * marginMm + 2), near)
  ) {
    return Infinity;
  }
  return solid.pieces(yawMdeg, marginMm).reduce((firstUs, piece) => {
    const inside = { ...near };
    return keepInPiece(span, piece, inside) ? Math.min(firstUs, inside.firstUs) : firstUs;
  }, Infinity);
}

/** The leg of a motion at a time, with all its times counted from `originMs`. */
function legAt(motion: Motion, originMs: number, timeUs: number): Leg {
  const shiftUs = (originMs - motion.startMs) * 1000;
  const leg = motion.legAt(timeUs + shiftUs);
  return { ...leg, startUs: leg.startUs - shiftUs, endUs: leg.endUs - shiftUs };
}

function relativeAt(own: Leg, other: Leg, timeUs: number): Millimetres {
  const coordinate = ({ from, to, startUs, endUs }: Leg, axis: number) =>
    from[axis] * UM_PER_MM +
    Math.round(((to[axis] - from[axis]) * UM_PER_MM * (timeUs - startUs)) / (endUs - startUs));
  const along = (axis: number) => coordinate(own, axis) - coordinate(other, axis);
  return [along(0), along(1), along(2)];
}

/**
 * The millisecond in which the first contact between two whole milliseconds falls, or Infinity. A
 * character that is inside already gives `fromMs`.
 */
export function firstContact(agent: Agent, body: Body, fromMs: number, untilMs: number): number {
  const untilUs = (untilMs - fromMs) * 1000;
  let timeUs = 0;
  do {
    const [own, other] = [legAt(agent.path, fromMs, timeUs), legAt(body.track, fromMs, timeUs)];
    const lastUs = Math.min(own.endUs, other.endUs, untilUs);
    const [from, to] = [relativeAt(own, other, timeUs), relativeAt(own, other, lastUs)];
    const firstUs = firstInSpanUs(agent, body, { from, to, durationUs: lastUs - timeUs });
    if (firstUs < Infinity) {
      return fromMs + Math.floor((timeUs + firstUs) / 1000);
    }
    timeUs = lastUs;
  } while (timeUs < untilUs);
  return Infinity;
}
