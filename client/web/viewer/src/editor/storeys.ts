// Tells which faces of the ground are floors, and keeps a move, an area or a leg to one storey.
import { between, distance } from '../geometry.ts';
import type { Pair, Point } from '../level.ts';
import { FaceIndex, WALL_RISE } from './faces.ts';
import { boundsOf, encloses } from './rings.ts';

/** A point this near to a floor, in metres, stands on it. */
export const STANDING_GAP = 0.25;
/** A place is inside a hill if this many of this many level rays meet the back of a slope. */
const HILL_VOTES = 6;
const HILL_RAYS = 8;
const AREA_SAMPLES_A_SIDE = 13;
/** An area on one storey reaches this far, in metres, above and below its floor. */
const AREA_MARGIN = 0.5;
/** The ground under a leg is sampled this often, in metres, unless that takes too many samples. */
const LEG_STEP = 0.5;
const LEG_SAMPLE_LIMIT = 400;
/** Ground that rises more than this in a metre is a ledge. */
const LEDGE_GRADE = 2;

interface Floor {
  y: number;
  /** The next face above it looks up, as that of a hill or of a single-sided roof does. */
  isUnderSheet: boolean;
}

function byGap<Item extends { y: number }>(items: Item[], y: number): Item[] {
  return [...items].sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y));
}

export function nearestInHeight<Item extends { y: number }>(
  items: Item[],
  y: number,
): Item | undefined {
  return byGap(items, y).at(0);
}

/** Returns the inner points that a line needs to keep near evenly spaced heights (Douglas-Peucker). */
function bendsOf(profile: Point[]): Point[] {
  const last = profile.length - 1;
  const gaps = profile.map(({ y }, i) =>
    Math.abs(y - between(profile[0], profile[last], i / last).y),
  );
  const worst = gaps.indexOf(Math.max(...gaps));
  return gaps[worst] > STANDING_GAP
    ? [...bendsOf(profile.slice(0, worst + 1)), profile[worst], ...bendsOf(profile.slice(worst))]
    : [];
}

export class Storeys {
  private readonly faces: FaceIndex;
  private readonly headroom: number;

  /** Each surface has nine numbers a triangle. */
  constructor(surfaces: ArrayLike<number>[], headroom: number) {
    this.faces = new FaceIndex(surfaces);
    this.headroom = headroom;
  }

  /** Lists the floors above and below a point, lowest first. */
  at(point: Point): Point[] {
    return this.floorsAt(point).map(({ y }) => ({ ...point, y }));
  }

  /** Returns true if a point is on a face that looks up, even on one that lacks headroom. */
  supports(point: Point): boolean {
    return this.faces
      .facesAt(point)
      .some(({ y, rise }) => rise > WALL_RISE && Math.abs(y - point.y) <= STANDING_GAP);
  }

  /** Returns the floor that is nearest to a point in height. */
  nearest(point: Point): Point | undefined {
    return this.firstFloor(point);
  }

  /**
   * Returns the floor on which a move ends. What stands on a sheet does not drop through it, as from
   * a terrain to the plane of its sea.
   */
  landing(from: Point, to: Point): Point | undefined {
    const covered = this.roomyFacesAt(from).filter(
      ({ y, isUnderSheet }) => isUnderSheet && y < from.y - STANDING_GAP,
    );
    return this.firstFloor(to, ({ y, isUnderSheet }) =>
      covered.every(
        (old) => !isUnderSheet || Math.abs(old.y - y) > STANDING_GAP || !this.isFloor(from, old),
      ),
    );
  }

  /**
   * Returns the heights that keep an area to the storey of its clicked corners, if another lies
   * above or below it. They take in hills and hollows, as far as the next storey allows.
   */
  heightsOfArea(ring: Pair[], clicks: Point[]): [number, number] | undefined {
    const clickedY = clicks.reduce((sum, { y }) => sum + y, 0) / clicks.length;
    const own = clicks.map(({ y }) => y);
    const others: number[] = [];
    const lone: number[] = [];
    for (const floors of this.sample(ring)) {
      const nearest = nearestInHeight(floors, clickedY);
      for (const floor of floors) {
        (floors.length === 1 ? lone : floor === nearest ? own : others).push(floor.y);
      }
    }
    if (others.length === 0) {
      return undefined;
    }
    const [low, high] = [Math.min(...own) - AREA_MARGIN, Math.max(...own) + AREA_MARGIN];
    const { min, max } = this.faces.bounds;
    const below = Math.max(min.y - 2 * AREA_MARGIN, ...others.filter((y) => y < low));
    const above = Math.min(max.y + 2 * AREA_MARGIN, ...others.filter((y) => y > high));
    return [
      lone.some((y) => y < low && y > below + AREA_MARGIN) ? below + AREA_MARGIN : low,
      lone.some((y) => y > high && y < above - AREA_MARGIN) ? above - AREA_MARGIN : high,
    ];
  }

  /**
   * Returns the points that keep a straight leg on the ground between its ends. A leg that crosses
   * a gap or a ledge, or that is in the air, gets none.
   */
  bendsOfLeg(from: Point, to: Point): Point[] {
    const length = distance(from, { ...to, y: from.y });
    const steps = Math.min(Math.ceil(length / LEG_STEP), LEG_SAMPLE_LIMIT);
    const profile = [from];
    for (let step = 1; step <= steps; step++) {
      const { y } = profile[step - 1];
      const floor = this.nearest({ ...between(from, to, step / steps), y });
      if (!floor || Math.abs(floor.y - y) > (LEDGE_GRADE * length) / steps) {
        return [];
      }
      profile.push(floor);
    }
    const isGrounded = this.supports(from) && Math.abs(profile[steps].y - to.y) <= STANDING_GAP;
    return isGrounded ? bendsOf(profile) : [];
  }

  /** Lists the faces that look up and have headroom. Each is a floor, unless it is inside a hill. */
  private roomyFacesAt(point: Point): Floor[] {
    return this.faces.facesAt(point).flatMap(({ y, rise }, index, faces) => {
      const above = faces.at(index + 1);
      const isRoomy = rise > WALL_RISE && (!above || above.y - y >= this.headroom);
      return isRoomy ? [{ y, isUnderSheet: above !== undefined && above.rise > 0 }] : [];
    });
  }

  private isFloor(point: Point, { y, isUnderSheet }: Floor): boolean {
    return !isUnderSheet || !this.isInsideHill({ ...point, y });
  }

  private floorsAt(point: Point): Floor[] {
    return this.roomyFacesAt(point).filter((face) => this.isFloor(point, face));
  }

  /** The test for a hill is slow, so the faces are tried from the nearest in height. */
  private firstFloor(point: Point, accepts?: (face: Floor) => boolean): Point | undefined {
    const floor = byGap(this.roomyFacesAt(point), point.y).find(
      (face) => this.isFloor(point, face) && (accepts?.(face) ?? true),
    );
    return floor && { ...point, y: floor.y };
  }

  /** A hill comes down to the floor all round, and a roof ends above it. */
  private isInsideHill(floor: Point): boolean {
    const eye = { ...floor, y: floor.y + this.headroom / 2 };
    let open = 0;
    for (let ray = 0; ray < HILL_RAYS && open <= HILL_RAYS - HILL_VOTES; ray++) {
      // The rays are turned a little, so that they seldom run along a seam.
      open += Number(!this.faces.meetsBackOfSlope(eye, 0.1 + (2 * Math.PI * ray) / HILL_RAYS));
    }
    return open <= HILL_RAYS - HILL_VOTES;
  }

  /** Lists the floors at places that are spread evenly over a ring. */
  private sample(ring: Pair[]): Floor[][] {
    const [minX, minZ, maxX, maxZ] = boundsOf(ring);
    const share = (step: number) => (Math.floor(step) + 0.5) / AREA_SAMPLES_A_SIDE;
    return Array.from({ length: AREA_SAMPLES_A_SIDE ** 2 }, (_, i) => ({
      x: minX + (maxX - minX) * share(i % AREA_SAMPLES_A_SIDE),
      y: 0,
      z: minZ + (maxZ - minZ) * share(i / AREA_SAMPLES_A_SIDE),
    }))
      .filter((point) => encloses(ring, point))
      .map((point) => this.floorsAt(point));
  }
}
