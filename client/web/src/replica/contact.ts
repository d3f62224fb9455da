// Finds when a character on a path first touches an object. The server checks each report with
// shared/motion/contact.c and allows 50 ms of error, so this may work in floating point.
//
// Seen from the object, the character moves in straight stretches. The object's margin is a chain of
// convex parts: a strip along each edge and a wedge at each outer corner.
import type { Motion } from '../motion.ts';
import type { Shape } from '../types.ts';

const SLACK_MM = 4;
/**
 * A cylinder's polygon lies inside its circle, so that a path that grazes the server's polygon is
 * no contact.
 */
const CYLINDER_SIDES = 64;
/** The search advances by at least this, so that rounding cannot hold it at the end of a leg. */
const STEP_MS = 0.001;

type Vector = [x: number, z: number];
/** The points whose product with `normal` is at most `reach`. */
type HalfPlane = { normal: Vector; reach: number };
type Span = [from: number, to: number];

export interface Agent {
  path: Motion;
  radiusMm: number;
  headroomMm: number;
}

export interface Body {
  shape: Shape;
  yaw: number;
  /** The object's patrol, or a path of one point if it is still. */
  track: Motion;
}

const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1];
const cross = (a: Vector, b: Vector) => a[0] * b[1] - a[1] * b[0];
const reversed = ([x, z]: Vector): Vector => [-x, -z];

/** In metres. */
function cornersOf(shape: Shape): Vector[] {
  if (shape.kind === 'outline') {
    return shape.outline.map(({ x, z }) => [x, z]);
  }
  if (shape.kind === 'box') {
    const [x, z] = [shape.size.x / 2, shape.size.z / 2];
    return [
      [-x, -z],
      [x, -z],
      [x, z],
      [-x, z],
    ];
  }
  return Array.from({ length: CYLINDER_SIDES }, (_, i) => {
    const angle = (2 * Math.PI * i) / CYLINDER_SIDES;
    return [shape.radius * Math.cos(angle), shape.radius * Math.sin(angle)];
  });
}

/**
 * Returns the outline turned, in millimetres, and wound so that the inside has a positive cross
 * product.
 */
function ringOf({ shape, yaw }: Body): Vector[] {
  const [sin, cos] = [Math.sin((yaw * Math.PI) / 180), Math.cos((yaw * Math.PI) / 180)];
  const ring = cornersOf(shape).map(([x, z]): Vector => [
    1000 * (x * cos + z * sin),
    1000 * (z * cos - x * sin),
  ]);
  const area = ring.reduce((sum, corner, i) => sum + cross(corner, ring[(i + 1) % ring.length]), 0);
  return area < 0 ? ring.reverse() : ring;
}

function marginParts(ring: Vector[], margin: number): HalfPlane[][] {
  const behind = (normal: Vector, point: Vector, beyond = 0) => ({
    normal,
    reach: dot(normal, point) + beyond,
  });
  const outward = ([x, z]: Vector): Vector => [z, -x];
  const headings = ring.map(([x, z], i): Vector => {
    const [toX, toZ] = ring[(i + 1) % ring.length];
    const length = Math.hypot(toX - x, toZ - z);
    return [(toX - x) / length, (toZ - z) / length];
  });
  return ring.flatMap((corner, i) => {
    const [before, after] = [headings[(i + ring.length - 1) % ring.length], headings[i]];
    const strip = [
      behind(outward(after), corner, margin),
      behind(reversed(outward(after)), corner),
      behind(reversed(after), corner),
      behind(after, ring[(i + 1) % ring.length]),
    ];
    const wedge = [
      behind(outward(before), corner, margin),
      behind(outward(after), corner, margin),
      behind(reversed(before), corner),
      behind(after, corner),
    ];
    // A corner that is sharper than a right angle is cut square.
    const tip: Vector = [before[0] - after[0], before[1] - after[1]];
    if (dot(before, after) < 0) {
      wedge.push(behind(tip, corner, margin * Math.hypot(...tip)));
    }
    return cross(before, after) > 0 ? [strip, wedge] : [strip];
  });
}

/** The part of a span in which `value + rate * time` is at most `limit`. */
function narrow([from, to]: Span, value: number, rate: number, limit: number): Span {
  if (rate === 0) {
    return value <= limit ? [from, to] : [Infinity, to];
  }
  const time = (limit - value) / rate;
  return rate > 0 ? [from, Math.min(to, time)] : [Math.max(from, time), to];
}

function encloses(ring: Vector[], [x, z]: Vector): boolean {
  const crossings = ring.filter(([fromX, fromZ], i) => {
    const [toX, toZ] = ring[(i + 1) % ring.length];
    return fromZ > z !== toZ > z && x < fromX + ((z - fromZ) / (toZ - fromZ)) * (toX - fromX);
  });
  return crossings.length % 2 === 1;
}

function reachOf(shape: Shape): number {
  return shape.kind === 'cylinder'
    ? shape.radius
    : Math.max(...cornersOf(shape).map((corner) => Math.hypot(...corner)));
}

function mayMeet(agent: Agent, body: Body, fromMs: number, untilMs: number): boolean {
  const [a, b] = [agent.path.state(fromMs).at, body.track.state(fromMs).at];
  const closing = ((agent.path.speed + body.track.speed) * (untilMs - fromMs)) / 1000;
  return (
    Math.hypot(a[0] - b[0], a[2] - b[2]) <=
    closing + 1000 * reachOf(body.shape) + 2 * agent.radiusMm
  );
}

/** The time at which the character enters the margin, `fromMs` if it is in it, or Infinity. */
export function firstContact(agent: Agent, body: Body, fromMs: number, untilMs: number): number {
  const { path } = agent;
  let timeMs = fromMs;
  if (!mayMeet(agent, body, timeMs, untilMs)) {
    return Infinity;
  }
  const ring = ringOf(body);
  const parts = marginParts(ring, Math.max(agent.radiusMm - SLACK_MM, 1));
  const heightMm = 1000 * (body.shape.kind === 'box' ? body.shape.size.y : body.shape.height);
  while (timeMs < untilMs) {
    const [own, other] = [path.state(timeMs), body.track.state(timeMs)];
    const [x, y, z] = own.at.map((value, axis) => value - other.at[axis]);
    const [dx, dy, dz] = own.velocity.map((value, axis) => value - other.velocity[axis]);
    const endMs = Math.min(own.untilMs, other.untilMs, untilMs);
    // A character that stands on the object, or just under it, does not touch it.
    const level = narrow(
      narrow([0, endMs - timeMs], y, dy, heightMm - 0.5),
      -y,
      -dy,
      agent.headroomMm - 0.5,
    );
    // On a slope one can also come in from above or below, past the margin.
    const comesIn = level[0] <= level[1] && encloses(ring, [x + dx * level[0], z + dz * level[0]]);
    let first = comesIn ? level[0] : Infinity;
    for (const part of parts) {
      const [from, to] = part.reduce(
        (span, { normal, reach }) =>
          narrow(span, dot(normal, [x, z]), dot(normal, [dx, dz]), reach),
        level,
      );
      first = from <= to ? Math.min(first, from) : first;
    }
    if (first < Infinity) {
      return timeMs + first;
    }
    timeMs = Math.max(endMs, timeMs) + Math.max(STEP_MS, timeMs * Number.EPSILON);
  }
  return Infinity;
}
