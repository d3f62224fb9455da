// Objects' bodies. All boxes share one draw call, as do all cylinders and all copies of an outline.
import * as THREE from 'three';
import type { Pose } from '../geometry.ts';
import type { LevelShape, Pair, Triple } from '../level.ts';
import { Badges, PADLOCK } from './badges.ts';
import { InstancePool, UNIT_BOX } from './instance-pool.ts';
import { PALETTE } from './palette.ts';

const UNIT_CYLINDER = new THREE.CylinderGeometry(1, 1, 1, 32).translate(0, 0.5, 0);
/** The offset keeps a sensor's base from flickering through the ground. */
const GLASS = new THREE.MeshBasicMaterial({
  transparent: true,
  opacity: 0.16,
  depthWrite: false,
  side: THREE.DoubleSide,
  forceSinglePass: true,
  polygonOffset: true,
  polygonOffsetFactor: -3,
  polygonOffsetUnits: -3,
});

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
  /** A sensor is see-through, and has a colour of its own, which is brighter while `occupied`. */
  sensor?: boolean;
  occupied?: boolean;
  lock?: number | null;
}

function poolName({ shape, sensor }: Solid): string {
  return `${sensor ? 'sensor' : 'body'} ${shape.kind === 'outline' ? shape.outline.join() : shape.kind}`;
}

export class Solids extends THREE.Group {
  /** By their ids in the world file. */
  readonly all = new Map<string, Solid>();
  readonly bodies = new THREE.Group();
  readonly sensors = new THREE.Group();
  readonly locks = new Badges<string>(PADLOCK);
  private readonly pools = new Map<string, InstancePool<string>>();
  private readonly poolNames = new Map<string, string>();

  constructor() {
    super();
    this.add(this.bodies, this.sensors, this.locks);
  }

  put(id: string, solid: Solid): void {
    const { shape, at, sensor, occupied, lock } = solid;
    const name = poolName(solid);
    if (this.poolNames.get(id) !== name) {
      this.drop(id);
    }
    const pool = this.pools.get(name) ?? this.addPool(name, solid);
    const scale: Triple = shape.kind === 'outline' ? [1, shape.size[1], 1] : shape.size;
    const glow = occupied ? PALETTE.occupied : PALETTE.sensor;
    pool.put(id, { ...solid, scale, color: sensor ? glow : solid.color });
    if (typeof lock === 'number') {
      const top = { x: at.x, y: at.y + shape.size[1], z: at.z };
      this.locks.put(id, { at: top, number: lock, text: `${id}, which key ${lock} passes` });
    } else {
      this.locks.drop(id);
    }
    this.all.set(id, solid);
    this.poolNames.set(id, name);
  }

  setOccupied(id: string, occupied: boolean): void {
    const solid = this.all.get(id);
    if (solid) {
      this.put(id, { ...solid, occupied });
    }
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
    this.locks.drop(id);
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
    return pool?.parent?.parent === this ? (pool as InstancePool<string>).keyOf(hit) : undefined;
  }

  private addPool(name: string, { shape, sensor }: Solid): InstancePool<string> {
    const unit = shape.kind === 'box' ? UNIT_BOX : UNIT_CYLINDER;
    const geometry = shape.kind === 'outline' ? prism([shape.outline], 1) : unit;
    const pool = new InstancePool<string>(geometry, sensor ? GLASS : undefined);
    this.pools.set(name, pool);
    (sensor ? this.sensors : this.bodies).add(pool);
    return pool;
  }
}
