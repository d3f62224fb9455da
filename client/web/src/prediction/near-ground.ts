// The ground near a client's own character, as its tiles and the objects in view show it. Ground
// that is not known counts as open. It matches client/src/prediction/near_ground.c.
import type { Link, TileCache, Wall } from './tiles.ts';
import { root, share } from '../geometry/fixed.ts';
import {
  around,
  atHeight,
  between,
  boundsOf,
  cross,
  dot,
  footOnSegment,
  grown,
  isSameSpot,
  meet,
  minus,
  nearestOnSegment,
  planDistance,
  planSquared,
  plus,
  turn,
} from '../geometry/points.ts';
import type { Bounds, Millimetres } from '../geometry/points.ts';
import { Profile, TOLERANCE_MM } from '../geometry/profile.ts';
import type { Triangle } from '../geometry/profile.ts';

/** A shorter move is no move, and a start may be moved this far to free it. */
export const TOUCH_MM = 10;
/** A point this near to a link stands on it. */
export const LINK_EPSILON_MM = 20;
/** A position along a cast is a number from 0 to this. */
const CAST_WHOLE = 2 ** 20;
/** A path runs up to the profile's tolerance from the ground, and its points are rounded. */
const OFF_GROUND_MM = TOLERANCE_MM + 50;
// prettier-ignore
const NUDGES = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

export interface Hit {
  /** The last point that the character gets to. */
  at: Millimetres;
  /** The direction of the edge that was hit, if any, with free ground on its left. */
  along?: Millimetres;
  isWall?: boolean;
}

export interface Spot {
  at: Millimetres;
  /** The link that the character is on, unless it is on the ground. */
  link?: Link;
}

/** A convex piece of an object or of another character, grown by the radius. */
interface Body {
  bounds: Bounds;
  walls: Wall[];
}

const nudges = (point: Millimetres, lengthMm: number) =>
  NUDGES.map(([x, z]) => plus(point, [x * lengthMm, 0, z * lengthMm]));

export const isUpright = ({ ends: [from, to] }: Link) =>
  planSquared(from.at, to.at) <= LINK_EPSILON_MM ** 2;

/** The point of a link that is nearest in plan, or for an upright one in space. */
export const footOnLink = (link: Link, point: Millimetres) =>
  (isUpright(link) ? nearestOnSegment : footOnSegment)(link.ends[0].at, link.ends[1].at, point);

/** Does a direction from the wall's end lead into the solid there? */
function entersCorner({ from, to, onward }: Wall, direction: Millimetres): boolean {
  const run = minus(to, from);
  const [behindThis, behindNext] = [cross(run, direction) < 0, cross(onward, direction) < 0];
  return cross(run, onward) < 0 ? behindThis && behindNext : behindThis || behindNext;
}

/** Where a line leaves the ground through a wall, or the corner at its end. Touching does not count. */
function crossing(wall: Wall, from: Millimetres, to: Millimetres) {
  const { from: a, to: b } = wall;
  const side = turn(from, to, b);
  if (Math.sign(turn(from, to, a)) * Math.sign(side) > 0) {
    return undefined;
  }
  const heading = minus(to, from);
  const atCorner = side === 0 && entersCorner(wall, heading);
  if (!atCorner && (side === 0 || turn(from, to, a) === 0)) {
    return undefined;
  }
  const over = atCorner ? dot(heading, minus(b, from)) : turn(a, b, from);
  const under = atCorner ? dot(heading, heading) : over - turn(a, b, to);
  const along = atCorner && dot(wall.onward, heading) > 0 ? wall.onward : minus(b, a);
  return over >= 0 && over < under
    ? { position: share(over, CAST_WHOLE, under), along }
    : undefined;
}

/** Is the point in the solid behind a wall, or behind the corner at its end, and touching it? */
function isJustBehind(wall: Wall, point: Millimetres): boolean {
  const { from, to } = wall;
  if (planSquared(to, point) <= TOUCH_MM ** 2) {
    return entersCorner(wall, minus(point, to));
  }
  const [along, whole] = [dot(minus(to, from), minus(point, from)), planSquared(from, to)];
  const depth = -turn(from, to, point);
  return along > 0 && along < whole && depth > 0 && depth <= TOUCH_MM * root(whole);
}

function heightOn([a, b, c]: Triangle, point: Millimetres): number | undefined {
  const weights = [turn(b, c, point), turn(c, a, point), turn(a, b, point)];
  const area = weights[0] + weights[1] + weights[2];
  return area === 0 || weights.some((weight) => weight < 0)
    ? undefined
    : a[1] + share(weights[1], b[1] - a[1], area) + share(weights[2], c[1] - a[1], area);
}

export class NearGround {
  readonly tiles: TileCache;
  readonly radiusMm: number;
  readonly headroomMm: number;
  readonly bodies: Body[] = [];
  /** Only so many of the first bodies are in the way. */
  heededCount = Infinity;
  readonly links: Link[];

  /** It takes the links that meet an area. */
  constructor(tiles: TileCache, radiusMm: number, headroomMm: number, area: Bounds) {
    this.tiles = tiles;
    this.radiusMm = radiusMm;
    this.headroomMm = headroomMm;
    this.links = tiles.gather(area, ({ links }) => links);
  }

  get hasLinks(): boolean {
    return this.links.length > 0;
  }

  /** The ring runs anticlockwise about `at`, so its walls run the other way. */
  addBody(offsets: Millimetres[], at: Millimetres, heightMm: number): void {
    const ring = offsets.map((offset) => plus(at, offset));
    const walls = ring.map((next, i): Wall => {
      const [to, from] = [ring[(i + 1) % ring.length], ring[(i + 2) % ring.length]];
      const heights: Wall['heights'] = [at[1] - this.headroomMm, at[1] + heightMm];
      return { from, to, onward: minus(next, to), bounds: boundsOf(from, to), heights };
    });
    this.bodies.push({ bounds: boundsOf(...ring), walls });
  }

  /** At least the walls, at any height, that meet an area. */
  wallsIn(area: Bounds): Wall[] {
    return this.bodyWallsIn(area).concat(this.tiles.gather(area, ({ walls }) => walls));
  }

  /** At least the links that come within reach of a segment in plan. */
  linksNear(from: Millimetres, to = from, reachMm = 0): Link[] {
    const area = grown(boundsOf(from, to), reachMm + LINK_EPSILON_MM);
    return this.links.filter(({ bounds }) => meet(area, bounds));
  }

  /** The floor at a point that is nearest to it in height, if a facet shows one. */
  floorAt(point: Millimetres): number | undefined {
    const area = boundsOf(point);
    let nearest: number | undefined;
    for (const { corners, bounds } of this.tiles.at(point)?.facets ?? []) {
      const y = meet(area, bounds) ? heightOn(corners, point) : undefined;
      if (y !== undefined && Math.abs(y - point[1]) < Math.abs((nearest ?? Infinity) - point[1])) {
        nearest = y;
      }
    }
    return nearest;
  }

  /** With no link near, a character can only be on the ground. Otherwise the nearer in height has it. */
  locate(from: Millimetres): Spot | undefined {
    const tile = this.tiles.at(from);
    if (!tile) {
      return undefined;
    }
    const at = this.freed(from);
    const floor = this.floorAt(at) ?? Infinity;
    // With no facet, the floor is level, or has a crack here that is bridged.
    const y = Math.abs(floor - at[1]) > OFF_GROUND_MM && tile.links.length === 0 ? at[1] : floor;
    let spot: Spot = { at: atHeight(at, y) };
    let nearestMm = Math.abs(y - at[1]);
    for (const link of this.linksNear(from)) {
      const foot = footOnLink(link, from);
      if (planDistance(foot, from) <= LINK_EPSILON_MM && Math.abs(foot[1] - from[1]) < nearestMm) {
        spot = { at: from, link };
        nearestMm = Math.abs(foot[1] - from[1]);
      }
    }
    return nearestMm <= OFF_GROUND_MM ? spot : undefined;
  }

  /** Walks straight towards a point, on the floor that `from` is on. */
  cast(from: Millimetres, to: Millimetres): Hit {
    return isSameSpot(from, to)
      ? { at: from }
      : this.castAlong(this.profileOf(from, to), to, this.wallsIn(grown(boundsOf(from, to), 2)));
  }

  /** Goes straight in space, whatever the ground does, and stops at the first object. */
  castThroughAir(from: Millimetres, to: Millimetres): Hit {
    if (isSameSpot(from, to)) {
      return { at: to };
    }
    const profile = new Profile(from, to);
    profile.end(to[1]);
    return this.castAlong(profile, to, this.bodyWallsIn(grown(boundsOf(from, to), 2)));
  }

  isInObject(point: Millimetres): boolean {
    const isBehind = (wall: Wall) =>
      this.isAtHeight(wall, point) && turn(wall.from, wall.to, point) < 0;
    return this.bodies.some(({ walls }, i) => i < this.heededCount && walls.every(isBehind));
  }

  /** The waypoints after `from` that make a clear leg follow the ground, ending at `to`. */
  follow(from: Millimetres, to: Millimetres): Millimetres[] {
    if (isSameSpot(from, to)) {
      return [to];
    }
    const profile = this.profileOf(from, to);
    const end = profile.place(to);
    return [...profile.pickPoints(end[1]), end];
  }

  private bodyWallsIn(area: Bounds): Wall[] {
    return this.bodies
      .filter(({ bounds }, i) => i < this.heededCount && meet(area, bounds))
      .flatMap(({ walls }) => walls.filter(({ bounds }) => meet(area, bounds)));
  }

  private profileOf(from: Millimetres, to: Millimetres): Profile {
    const profile = new Profile(from, to);
    const facets = this.tiles.gather(boundsOf(from, to), ({ facets }) => facets);
    profile.addFloor(
      facets.map(({ corners }) => corners),
      Math.floor(this.headroomMm / 2),
    );
    return profile;
  }

  /** Is a wall in the way of a character at a point on it or beside it? */
  private isAtHeight({ from, to, heights }: Wall, point: Millimetres): boolean {
    return heights
      ? point[1] > heights[0] && point[1] < heights[1]
      : 2 * Math.abs(point[1] - footOnSegment(from, to, point)[1]) <= this.headroomMm;
  }

  private firstHit(profile: Profile, to: Millimetres, walls: Wall[]): Hit {
    let hit: Hit = { at: profile.place(to) };
    let first = Infinity;
    for (const wall of walls) {
      const crossed = crossing(wall, profile.from, to);
      if (crossed && crossed.position < first) {
        const at = profile.place(
          between(profile.from, atHeight(to, 0), crossed.position, CAST_WHOLE),
        );
        if (this.isAtHeight(wall, at)) {
          first = crossed.position;
          hit = { at, along: crossed.along, isWall: !wall.heights };
        }
      }
    }
    return hit;
  }

  /** The point of a hit is rounded, so it is backed off until the way to it is clear. */
  private castAlong(profile: Profile, to: Millimetres, walls: Wall[]): Hit {
    const hit = this.firstHit(profile, to, walls);
    if (!hit.along) {
      return hit;
    }
    const lengthMm = planDistance(profile.from, hit.at);
    for (let backMm = 0; backMm < lengthMm; backMm += 1 + Math.floor(backMm / 2)) {
      for (const point of nudges(between(hit.at, profile.from, backMm, lengthMm), 1)) {
        const { at, along } = this.firstHit(profile, point, walls);
        if (!along) {
          return { ...hit, at };
        }
      }
    }
    return { ...hit, at: profile.from };
  }

  /** Frees a point that rounding has put just inside a wall. */
  private freed(point: Millimetres): Millimetres {
    const walls = this.wallsIn(around(point, 2 * TOUCH_MM));
    const isFree = (at: Millimetres) =>
      !walls.some((wall) => isJustBehind(wall, at) && this.isAtHeight(wall, at));
    for (let lengthMm = 1; lengthMm < TOUCH_MM; lengthMm *= 2) {
      const free = nudges(point, lengthMm).find(isFree);
      if (free) {
        return free;
      }
    }
    return point;
  }
}
