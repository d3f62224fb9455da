// Finds the floors under the pointer or at a place, so that what is put down stands on one.
import { nearestOnSegment, pointOf } from '../geometry.ts';
import type { Point, Triple } from '../level.ts';
import type { ScreenPoint } from '../scene/viewport.ts';
import type { WorldScene } from '../scene/world-scene.ts';
import { WALL_RISE } from './faces.ts';
import { nearestInHeight, STANDING_GAP, Storeys } from './storeys.ts';

/** A walkway is a floor this far from its edge. */
const WALKWAY_REACH = 0.65;

export class Floors {
  private readonly world: WorldScene;
  private readonly headroom: number;
  private indexed: Storeys | undefined;

  constructor(world: WorldScene, headroom: number) {
    this.world = world;
    this.headroom = headroom;
  }

  /** The editor never changes the ground, so it is indexed once, when it is first needed. */
  get storeys(): Storeys {
    return (this.indexed ??= new Storeys(this.world.terrain.triangles, this.headroom));
  }

  /** Lists the floors under the pointer, nearest first. The walkways of `ignored` are left out. */
  under(pointer: ScreenPoint, ignored?: string): Point[] {
    const { viewport, walkways, terrain } = this.world;
    return viewport.pickAll(pointer, [walkways, ...terrain.surfaces]).flatMap((hit) => {
      const { x, y, z } = hit.point;
      const link = walkways.linkOf(hit);
      if (link) {
        const isFloor = link.object !== ignored && link.edge.kind === 'walk';
        return isFloor ? [{ x, y: nearestOnSegment(link.from, link.to, hit.point).y, z }] : [];
      }
      return (hit.face?.normal.y ?? 0) > WALL_RISE ? [{ x, y, z }] : [];
    });
  }

  /** Returns the floor or the walkway that is nearest to a point in height. */
  near(point: Point, ignored?: string): Point | undefined {
    return this.nearestOf(this.storeys.nearest(point), point, ignored);
  }

  /** Returns the floor on which a point stands, if it stands on one. */
  beneath(point: Point, ignored?: string): Point | undefined {
    const floor = this.near(point, ignored);
    return floor && Math.abs(floor.y - point.y) <= STANDING_GAP ? floor : undefined;
  }

  /** Lowers or raises a point to the nearest floor, unless it rests on a face, as it may under a stair. */
  settle(point: Point, ignored?: string): Point {
    return this.storeys.supports(point) ? point : (this.near(point, ignored) ?? point);
  }

  /** Corrects the height of a move's end, so that it is on a floor unless the start hung over one. */
  carry(from: Triple, to: Triple, ignored?: string): Triple {
    const [start, end] = [pointOf(from), pointOf(to)];
    const old = this.near(start, ignored);
    if (old && Math.abs(old.y - start.y) > STANDING_GAP) {
      return to;
    }
    const floor = this.nearestOf(this.storeys.landing(start, end), end, ignored);
    return floor ? [end.x, floor.y, end.z] : to;
  }

  /** Chooses, by height, between a floor and the walkways above and below a point. */
  private nearestOf(floor: Point | undefined, point: Point, ignored?: string): Point | undefined {
    const decks = this.world.walkways.links
      .filter(({ object, edge }) => object !== ignored && edge.kind === 'walk')
      .flatMap(({ edge, from, to }) => {
        const { x, y, z } = nearestOnSegment(from, to, point);
        const reach = WALKWAY_REACH + (edge.bypass === 'none' ? 0 : edge.bypass_width);
        return Math.hypot(x - point.x, z - point.z) <= reach ? [{ ...point, y }] : [];
      });
    return nearestInHeight(floor ? [floor, ...decks] : decks, point.y);
  }
}
