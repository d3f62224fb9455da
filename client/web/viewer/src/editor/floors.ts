// Finds the floors under the pointer or at a place, so that what is put down stands on one.
import * as THREE from 'three';
import { nearestOnSegment, pointOf } from '../geometry.ts';
import type { Point, Triple } from '../level.ts';
import type { Terrain } from '../scene/terrain.ts';
import type { ScreenPoint } from '../scene/viewport.ts';
import type { WorldScene } from '../scene/world-scene.ts';

/** A face whose normal rises less than this is a wall. */
const WALL_RISE = 0.2;
const LEVEL_RISE = 0.999;
/** A point this near to a floor, in metres, stands on it. */
const STANDING_GAP = 0.25;
/** A walkway is a floor this far from its edge. */
const WALKWAY_REACH = 0.65;
const BUCKETS_A_SIDE = 64;

interface Face {
  y: number;
  /** The y of its normal, which is negative for a ceiling. */
  rise: number;
}

/** The terrain's triangles, sorted into a grid in plan. */
class FaceIndex {
  readonly terrain: Terrain;
  private readonly surfaces: ArrayLike<number>[];
  /** Each holds pairs of a surface and an offset in it. */
  private readonly buckets = Array.from({ length: BUCKETS_A_SIDE ** 2 }, (): number[] => []);
  private readonly triangle = new THREE.Triangle();

  constructor(terrain: Terrain) {
    this.terrain = terrain;
    this.surfaces = terrain.triangles;
    const box = new THREE.Box3();
    for (const [surface, { length }] of this.surfaces.entries()) {
      for (let offset = 0; offset < length; offset += 9) {
        const { a, b, c } = this.read(surface, offset);
        const { min, max } = box.setFromPoints([a, b, c]);
        for (let row = this.cell(min, 'z'); row <= this.cell(max, 'z'); row++) {
          for (let column = this.cell(min, 'x'); column <= this.cell(max, 'x'); column++) {
            this.buckets[row * BUCKETS_A_SIDE + column].push(surface, offset);
          }
        }
      }
    }
  }

  facesAt(point: Point): Face[] {
    const bucket = this.buckets[this.cell(point, 'z') * BUCKETS_A_SIDE + this.cell(point, 'x')];
    const above = new THREE.Vector3(point.x, this.terrain.bounds.max.y + 1, point.z);
    const ray = new THREE.Ray(above, new THREE.Vector3(0, -1, 0));
    const faces: Face[] = [];
    for (let i = 0; i < bucket.length; i += 2) {
      const triangle = this.read(bucket[i], bucket[i + 1]);
      const hit = ray.intersectTriangle(
        triangle.a,
        triangle.b,
        triangle.c,
        false,
        new THREE.Vector3(),
      );
      if (hit) {
        faces.push({ y: hit.y, rise: triangle.getNormal(new THREE.Vector3()).y });
      }
    }
    return faces;
  }

  private read(surface: number, offset: number): THREE.Triangle {
    const { triangle } = this;
    triangle.a.fromArray(this.surfaces[surface], offset);
    triangle.b.fromArray(this.surfaces[surface], offset + 3);
    triangle.c.fromArray(this.surfaces[surface], offset + 6);
    return triangle;
  }

  private cell(point: Point, axis: 'x' | 'z'): number {
    const { min, max } = this.terrain.bounds;
    const share = (point[axis] - min[axis]) / (max[axis] - min[axis] || 1);
    return THREE.MathUtils.clamp(Math.floor(share * BUCKETS_A_SIDE), 0, BUCKETS_A_SIDE - 1);
  }
}

export function nearestInHeight(points: Point[], y: number): Point | undefined {
  return [...points].sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y)).at(0);
}

export class Floors {
  private readonly world: WorldScene;
  private readonly headroom: number;
  private index: FaceIndex | undefined;

  constructor(world: WorldScene, headroom: number) {
    this.world = world;
    this.headroom = headroom;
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

  /**
   * Lists the floors of the terrain above and below a point. A face is none if it lacks headroom,
   * or if it lies under the back of a slope, as a plane does under a hill.
   */
  at(point: Point): Point[] {
    const faces = this.facesAt(point);
    return faces
      .filter(({ y, rise }) => {
        const above = faces.find((other) => other.y > y + 0.001);
        const isHill = above && above.rise > 0 && above.rise < LEVEL_RISE;
        return rise > WALL_RISE && !isHill && (!above || above.y - y >= this.headroom);
      })
      .map(({ y }) => ({ ...point, y }));
  }

  /** Returns the floor or the walkway that is nearest to a point in height. */
  near(point: Point, ignored?: string): Point | undefined {
    const decks = this.world.walkways.links
      .filter(({ object, edge }) => object !== ignored && edge.kind === 'walk')
      .flatMap(({ edge, from, to }) => {
        const { x, y, z } = nearestOnSegment(from, to, point);
        const reach = WALKWAY_REACH + (edge.bypass === 'none' ? 0 : edge.bypass_width);
        return Math.hypot(x - point.x, z - point.z) <= reach ? [{ ...point, y }] : [];
      });
    return nearestInHeight([...this.at(point), ...decks], point.y);
  }

  /** Returns the floor on which a point stands, if it stands on one. */
  beneath(point: Point, ignored?: string): Point | undefined {
    const floor = this.near(point, ignored);
    return floor && Math.abs(floor.y - point.y) <= STANDING_GAP ? floor : undefined;
  }

  /** Lowers or raises a point to the nearest floor, unless it rests on a face, as it may under a roof. */
  settle(point: Point, ignored?: string): Point {
    const rests = this.facesAt(point).some(
      ({ y, rise }) => rise > WALL_RISE && Math.abs(y - point.y) <= STANDING_GAP,
    );
    return rests ? point : (this.near(point, ignored) ?? point);
  }

  /** Corrects the height of a move's end, so that what stood on a floor still does. */
  carry(from: Triple, to: Triple, ignored?: string): Triple {
    const floor = this.beneath(pointOf(from), ignored) && this.near(pointOf(to), ignored);
    return floor ? [to[0], floor.y, to[2]] : to;
  }

  /** The lowest comes first. */
  private facesAt(point: Point): Face[] {
    if (this.index?.terrain !== this.world.terrain) {
      this.index = new FaceIndex(this.world.terrain);
    }
    return this.index.facesAt(point).sort((a, b) => a.y - b.y);
  }
}
