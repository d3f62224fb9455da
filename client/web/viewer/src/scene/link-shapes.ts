// The boxes that show an edge which is not walked: a ladder for a climb, and a dotted arc for a
// jump or a drop.
import { between, distance, RADIANS } from '../geometry.ts';
import type { Point } from '../level.ts';
import type { Instance } from './instance-pool.ts';
import { PALETTE } from './palette.ts';
import type { Link } from './walkways.ts';

const LADDER_WIDTH = 0.8;
const BAR = 0.09;
const RUNG_SPACING = 0.35;
const DOT = 0.16;
const DOT_SPACING = 0.45;
const PART_LIMIT = 48;
/** A jump's arc rises by this share of its length. */
const JUMP_RISE = 0.25;

function yawOf({ from, to }: Link): number {
  return Math.atan2(to.x - from.x, to.z - from.z) / RADIANS;
}

/** The middles of equal parts of a link, as shares of its length. */
function sharesAlong({ from, to }: Link, spacing: number): number[] {
  const count = Math.min(Math.ceil(distance(from, to) / spacing), PART_LIMIT);
  return Array.from({ length: count }, (_, i) => (i + 0.5) / count);
}

function ladder(link: Link): Instance[] {
  const { from, to } = link;
  const color = link.passable ? PALETTE.walkway : PALETTE.closed;
  const yaw = yawOf(link);
  const pitch = -Math.atan2(to.y - from.y, Math.hypot(to.x - from.x, to.z - from.z));
  const middle = between(from, to, 0.5);
  const rails = [-LADDER_WIDTH / 2, LADDER_WIDTH / 2].map((offset): Instance => {
    const x = middle.x + offset * Math.cos(yaw * RADIANS);
    const z = middle.z - offset * Math.sin(yaw * RADIANS);
    return { at: { x, y: middle.y, z }, yaw, pitch, scale: [BAR, BAR, distance(from, to)], color };
  });
  const rungs = sharesAlong(link, RUNG_SPACING).map((share): Instance => {
    return { at: between(from, to, share), yaw, pitch, scale: [LADDER_WIDTH, BAR, BAR], color };
  });
  return [...rails, ...rungs];
}

/** A jump rises and comes down again, and a drop starts level and then falls. */
function pointOfArc({ from, to, edge }: Link, share: number): Point {
  const at = between(from, to, share);
  const bulge = edge.kind === 'jump' ? 4 * JUMP_RISE * distance(from, to) : Math.abs(to.y - from.y);
  return { ...at, y: at.y + bulge * share * (1 - share) };
}

/** A pad marks each end at which a character may land. */
function arc(link: Link): Instance[] {
  const color = link.passable ? PALETTE.leap : PALETTE.closed;
  const yaw = yawOf(link);
  const dots = sharesAlong(link, DOT_SPACING).map((share): Instance => {
    return { at: pointOfArc(link, share), yaw, scale: [DOT, DOT, DOT], color };
  });
  const landings = link.edge.one_way ? [link.to] : [link.from, link.to];
  return [
    ...dots,
    ...landings.map((at): Instance => ({ at, yaw, scale: [0.7, 0.05, 0.7], color })),
  ];
}

export function unwalkedBoxes(link: Link): Instance[] {
  return link.edge.kind === 'climb' ? ladder(link) : arc(link);
}
