// Finds the triangles of the ground that lie over a place, or that a level ray meets.
import * as THREE from 'three';
import type { Point } from '../level.ts';

const BUCKETS_A_SIDE = 64;
/** Faces that are this near in height, in metres, are one surface. */
const SAME_HEIGHT = 0.001;
const DOWN = new THREE.Vector3(0, -1, 0);

/** A face whose normal rises less than this is a wall. */
export const WALL_RISE = 0.2;

export interface Face {
  y: number;
  /** The y of its normal, which is negative for a ceiling. */
  rise: number;
}

interface Hit {
  point: THREE.Vector3;
  normal: THREE.Vector3;
}

/** The triangles are sorted into a grid in plan. */
export class FaceIndex {
  readonly bounds = new THREE.Box3();
  private readonly surfaces: ArrayLike<number>[];
  /** Each holds pairs of a surface and an offset in it. */
  private readonly buckets = Array.from({ length: BUCKETS_A_SIDE ** 2 }, (): number[] => []);
  private readonly triangle = new THREE.Triangle();

  /** Each surface has nine numbers a triangle. */
  constructor(surfaces: ArrayLike<number>[]) {
    this.surfaces = surfaces;
    const box = new THREE.Box3();
    for (const surface of surfaces) {
      this.bounds.union(box.setFromArray(surface));
    }
    for (const [surface, { length }] of surfaces.entries()) {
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

  /**
   * Lists the surfaces above and below a point, lowest first. Where faces coincide, as on a seam or
   * on both sides of a sheet, the one that looks most upwards stands for them.
   */
  facesAt(point: Point): Face[] {
    const above = new THREE.Vector3(point.x, this.bounds.max.y + 1, point.z);
    const hits = this.hitsIn(this.bucketAt(point), new THREE.Ray(above, DOWN));
    const faces: Face[] = [];
    for (const hit of hits.sort((a, b) => a.point.y - b.point.y)) {
      const last = faces.at(-1);
      if (last && hit.point.y - last.y <= SAME_HEIGHT) {
        last.rise = Math.max(last.rise, hit.normal.y);
      } else {
        faces.push({ y: hit.point.y, rise: hit.normal.y });
      }
    }
    return faces;
  }

  /** Returns true if the first slope that a level ray meets is met from beneath. */
  meetsBackOfSlope(from: Point, angle: number): boolean {
    const heading = new THREE.Vector3(Math.cos(angle), 0, Math.sin(angle));
    const ray = new THREE.Ray(new THREE.Vector3().copy(from), heading);
    const size = this.bounds.getSize(new THREE.Vector3());
    const across = Math.min(size.x / Math.abs(heading.x), size.z / Math.abs(heading.z));
    const away = ({ point }: Hit) => point.distanceTo(ray.origin);
    const seen = new Set<number[]>();
    let first: Hit | undefined;
    // The steps are a quarter of a bucket, so the ray misses at most a bucket's corner.
    for (let step = 0; step <= 4 * BUCKETS_A_SIDE; step++) {
      const reach = (across * step) / (4 * BUCKETS_A_SIDE);
      const at = ray.at(reach, new THREE.Vector3());
      if (!this.bounds.containsPoint(at) || (first && away(first) < reach)) {
        break;
      }
      const bucket = this.bucketAt(at);
      for (const hit of seen.has(bucket) ? [] : this.hitsIn(bucket, ray)) {
        if (hit.normal.y > WALL_RISE && (!first || away(hit) < away(first))) {
          first = hit;
        }
      }
      seen.add(bucket);
    }
    return first !== undefined && first.normal.dot(heading) > 0;
  }

  private hitsIn(bucket: number[], ray: THREE.Ray): Hit[] {
    const hits: Hit[] = [];
    const point = new THREE.Vector3();
    for (let i = 0; i < bucket.length; i += 2) {
      const triangle = this.read(bucket[i], bucket[i + 1]);
      if (ray.intersectTriangle(triangle.a, triangle.b, triangle.c, false, point)) {
        hits.push({ point: point.clone(), normal: triangle.getNormal(new THREE.Vector3()) });
      }
    }
    return hits;
  }

  private read(surface: number, offset: number): THREE.Triangle {
    const { triangle } = this;
    triangle.a.fromArray(this.surfaces[surface], offset);
    triangle.b.fromArray(this.surfaces[surface], offset + 3);
    triangle.c.fromArray(this.surfaces[surface], offset + 6);
    return triangle;
  }

  private bucketAt(point: Point): number[] {
    return this.buckets[this.cell(point, 'z') * BUCKETS_A_SIDE + this.cell(point, 'x')];
  }

  private cell(point: Point, axis: 'x' | 'z'): number {
    const { min, max } = this.bounds;
    const share = (point[axis] - min[axis]) / (max[axis] - min[axis] || 1);
    return THREE.MathUtils.clamp(Math.floor(share * BUCKETS_A_SIDE), 0, BUCKETS_A_SIDE - 1);
  }
}
