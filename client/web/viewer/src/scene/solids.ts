// Objects' bodies. All boxes share one draw call, as do all cylinders and all copies of an outline.
import * as THREE from 'three';
import type { Pose } from '../geometry.ts';
import type { LevelShape, Pair, Triple } from '../level.ts';
import { InstancePool, UNIT_BOX } from './instance-pool.ts';

const UNIT_CYLINDER = new THREE.CylinderGeometry(1, 1, 1, 32).translate(0, 0.5, 0);

/** A boundary and its holes, raised from height 0 to `height`. */
export function prism(rings: Pair[][], height: number): THREE.BufferGeometry {
  const [boundary, ...holes] = rings.map((ring) => ring.map(([x, z]) => new THREE.Vector2(x, -z)));
  const shape = new THREE.Shape(boundary);
  shape.holes.push(...holes.map((hole) => new THREE.Path(hole)));
  const geometry = new THREE.ExtrudeGeometry(shape, { depth: height, bevelEnabled: false });
  return geometry.rotateX(-Math.PI / 2);
}

export interface Solid extends Pose {
  shape: LevelShape;
  color: THREE.Color;
}

export class Solids extends THREE.Group {
  /** By their ids in the world file. */
  readonly all = new Map<string, Solid>();
  private readonly pools = new Map<string, InstancePool<string>>();
  private readonly poolNames = new Map<string, string>();

  put(id: string, solid: Solid): void {
    const { shape } = solid;
    const name = shape.kind === 'outline' ? shape.outline.join() : shape.kind;
    if (this.poolNames.get(id) !== name) {
      this.drop(id);
    }
    let pool = this.pools.get(name);
    if (!pool) {
      const unit = shape.kind === 'box' ? UNIT_BOX : UNIT_CYLINDER;
      pool = new InstancePool(shape.kind === 'outline' ? prism([shape.outline], 1) : unit);
      this.pools.set(name, pool);
      this.add(pool);
    }
    const scale: Triple = shape.kind === 'outline' ? [1, shape.size[1], 1] : shape.size;
    pool.put(id, { ...solid, scale });
    this.all.set(id, solid);
    this.poolNames.set(id, name);
  }

  move(id: string, { at, yaw }: Pose): void {
    const solid = this.all.get(id);
    if (solid) {
      this.put(id, { ...solid, at: { x: at.x, y: at.y, z: at.z }, yaw });
    }
  }

  drop(id: string): void {
    const name = this.poolNames.get(id) ?? '';
    const pool = this.pools.get(name);
    pool?.drop(id);
    if (pool?.size === 0) {
      pool.release();
      pool.geometry.dispose();
      this.pools.delete(name);
    }
    this.all.delete(id);
    this.poolNames.delete(id);
  }

  empty(): void {
    for (const id of this.all.keys()) {
      this.drop(id);
    }
  }

  idOf(hit: THREE.Intersection): string | undefined {
    const pool = hit.object.parent;
    return pool?.parent === this ? (pool as InstancePool<string>).keyOf(hit) : undefined;
  }
}
