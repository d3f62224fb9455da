// Many instances of one geometry, drawn in one call.
import * as THREE from 'three';
import { RADIANS } from '../geometry.ts';
import type { Point, Triple } from '../level.ts';

const MATTE = new THREE.MeshLambertMaterial();
/** A unit box that stands on its origin. */
export const UNIT_BOX = new THREE.BoxGeometry().translate(0, 0.5, 0);

const helper = new THREE.Object3D();
helper.rotation.order = 'YXZ';

export interface Instance {
  at: Point;
  yaw: number;
  scale: Triple;
  color: THREE.Color;
  /** Radians by which its +Z end dips. */
  pitch?: number;
}

export class InstancePool<Key> extends THREE.Group {
  private mesh: THREE.InstancedMesh;
  private readonly keys: Key[] = [];
  private readonly indices = new Map<Key, number>();

  constructor(geometry: THREE.BufferGeometry, material: THREE.Material = MATTE) {
    super();
    this.mesh = this.createMesh(geometry, material, 1);
  }

  get size(): number {
    return this.keys.length;
  }

  get geometry(): THREE.BufferGeometry {
    return this.mesh.geometry;
  }

  /** Adds or changes an instance. */
  put(key: Key, instance: Instance): void {
    let index = this.indices.get(key);
    if (index === undefined) {
      index = this.keys.push(key) - 1;
      this.indices.set(key, index);
      this.makeRoom();
    }
    helper.position.copy(instance.at);
    helper.rotation.set(instance.pitch ?? 0, instance.yaw * RADIANS, 0);
    helper.scale.fromArray(instance.scale);
    helper.updateMatrix();
    this.mesh.setMatrixAt(index, helper.matrix);
    this.mesh.setColorAt(index, instance.color);
    this.touch();
  }

  drop(key: Key): void {
    const index = this.indices.get(key);
    if (index === undefined) {
      return;
    }
    const last = this.keys.length - 1;
    this.mesh.instanceMatrix.copyAt(index, this.mesh.instanceMatrix, last);
    this.mesh.instanceColor?.copyAt(index, this.mesh.instanceColor, last);
    this.keys[index] = this.keys[last];
    this.indices.set(this.keys[index], index);
    this.keys.pop();
    this.indices.delete(key);
    this.touch();
  }

  empty(): void {
    this.keys.length = 0;
    this.indices.clear();
    this.touch();
  }

  /** Returns the key of the instance that a ray hit, if it is in this pool. */
  keyOf(hit: THREE.Intersection): Key | undefined {
    return hit.object === this.mesh ? this.keys[hit.instanceId ?? -1] : undefined;
  }

  /** The geometry and the material are the caller's. */
  release(): void {
    this.mesh.dispose();
    this.removeFromParent();
  }

  private touch(): void {
    this.mesh.count = this.keys.length;
    this.mesh.boundingSphere = null;
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) {
      this.mesh.instanceColor.needsUpdate = true;
    }
  }

  private makeRoom(): void {
    const old = this.mesh;
    if (this.keys.length > old.instanceMatrix.count) {
      this.mesh = this.createMesh(old.geometry, old.material as THREE.Material, this.size * 2);
      this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
      this.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
      old.removeFromParent();
      old.dispose();
    }
  }

  private createMesh(geometry: THREE.BufferGeometry, material: THREE.Material, capacity: number) {
    const mesh = new THREE.InstancedMesh(geometry, material, capacity);
    mesh.instanceColor = new THREE.InstancedBufferAttribute(new Float32Array(capacity * 3), 3);
    mesh.count = 0;
    mesh.frustumCulled = false;
    mesh.castShadow = mesh.receiveShadow = material instanceof THREE.MeshLambertMaterial;
    this.add(mesh);
    return mesh;
  }
}
