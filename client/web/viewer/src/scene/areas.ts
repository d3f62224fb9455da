// Cost areas, as a tint on the ground that they cover.
import * as THREE from 'three';
import type { Area, Point } from '../level.ts';
import { drapeAreas } from './drape.ts';
import { costColor } from './palette.ts';
import { groundMaterial } from './terrain.ts';
import type { Terrain } from './terrain.ts';

export class Areas extends THREE.Mesh {
  private areas: Area[] = [];
  /** For each triangle, the index of its area. */
  private owners: number[] = [];
  private drapedOn: Terrain | undefined;

  /** The tint writes no depth, so of two areas that overlap, the later shows. */
  constructor() {
    const offset = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -2 };
    super(undefined, groundMaterial({ vertexColors: true, depthWrite: false, ...offset }, 1));
    this.receiveShadow = true;
    this.renderOrder = 1;
  }

  /** Does nothing if neither the ground nor the areas have changed. */
  show(terrain: Terrain, areas = this.areas): void {
    if (terrain === this.drapedOn && JSON.stringify(areas) === JSON.stringify(this.areas)) {
      return;
    }
    this.drapedOn = terrain;
    this.areas = structuredClone(areas);
    const draped = drapeAreas(areas, terrain.triangles);
    this.owners = draped.flatMap((numbers, index) => Array<number>(numbers.length / 9).fill(index));
    const inks = areas.map(({ cost }) => costColor(cost).toArray());
    const colors = this.owners.flatMap((index) => [...inks[index], ...inks[index], ...inks[index]]);
    this.geometry.dispose();
    this.geometry = new THREE.BufferGeometry()
      .setAttribute('position', new THREE.Float32BufferAttribute(draped.flat(), 3))
      .setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
    this.geometry.computeVertexNormals();
  }

  /** Returns the area that prices a point of the ground. */
  at({ x, y, z }: Point): Area | undefined {
    const reach = 0.02;
    const [above, down] = [new THREE.Vector3(x, y + reach, z), new THREE.Vector3(0, -1, 0)];
    const hits =
      this.owners.length > 0
        ? new THREE.Raycaster(above, down, 0, 2 * reach).intersectObject(this)
        : [];
    return this.areas[Math.max(-1, ...hits.map(({ faceIndex }) => this.owners[faceIndex ?? 0]))];
  }
}
