// The ground of a level: slabs for polygons, grids with their walls, and meshes as they came.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { readTriangles } from '../level.ts';
import type { GridGround, Ground, MeshGround, PolygonGround } from '../level.ts';
import { findGaps } from './gaps.ts';
import { gridFloor, gridTexture, gridWalls } from './grid.ts';
import { meshColors } from './mesh-colors.ts';
import { PALETTE } from './palette.ts';
import { prism } from './solids.ts';

const BANK_DEPTH = 1.4;
const FLOOR_DEPTH = 0.3;
const WATER_DEPTH = 0.7;

/**
 * Shader code that draws grid lines on level faces every metre and every ten, and darkens the
 * sides.
 */
const RULED = `
  #include <color_fragment>
  float levelness = abs(normalize(cross(dFdx(place), dFdy(place))).y);
  float ink = rule(place.xz) * 0.12 + rule(place.xz / 10.0) * 0.22;
  diffuseColor.rgb *= mix(sideShade, 1.0 + ink, smoothstep(0.55, 0.75, levelness));
`;
const RULE = `
  varying vec3 place;
  float rule(vec2 at) {
    vec2 pixel = max(fwidth(at), 1e-6);
    vec2 away = abs(fract(at - 0.5) - 0.5) / pixel;
    float crowded = smoothstep(0.08, 0.3, max(pixel.x, pixel.y));
    return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - crowded);
  }
`;

export function groundMaterial(parameters: THREE.MeshLambertMaterialParameters, sideShade = 0.55) {
  const material = new THREE.MeshLambertMaterial(parameters);
  material.defines = { sideShade: sideShade.toFixed(2) };
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `varying vec3 place;\n${shader.vertexShader}`.replace(
      '#include <begin_vertex>',
      '$&\nplace = position;',
    );
    shader.fragmentShader =
      RULE + shader.fragmentShader.replace('#include <color_fragment>', RULED);
  };
  return material;
}

type Surface = THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial>;

export class Terrain extends THREE.Group {
  /** What a pointer can land on. */
  readonly surfaces: Surface[] = [];
  readonly bounds = new THREE.Box3();
  /** True if some ground may lie above other ground. */
  readonly hasStoreys: boolean;
  private readonly grids = new Map<Surface, GridGround>();

  constructor(ground: Ground[]) {
    super();
    const polygons = ground.filter((piece) => piece.kind === 'polygon');
    const grids = ground.filter((piece) => piece.kind === 'grid');
    const meshes = ground.filter((piece) => piece.kind === 'mesh');
    const heights = new Set([
      ...polygons.map(({ y }) => y),
      ...grids.map(({ origin }) => origin[1]),
    ]);
    const lowest = [...heights].reduce((a, b) => Math.min(a, b), Infinity);
    this.hasStoreys = heights.size > 1 || meshes.length > 0;
    const banks = polygons.filter(({ y }) => y === lowest);
    this.addSlabs(banks, BANK_DEPTH, PALETTE.ground);
    this.addWater(banks, lowest);
    this.addSlabs(
      polygons.filter(({ y }) => y > lowest),
      FLOOR_DEPTH,
      PALETTE.upperGround,
    );
    for (const grid of grids) {
      this.grids.set(this.addSurface(gridFloor(grid), groundMaterial({})), grid);
      this.add(gridWalls(grid));
    }
    for (const mesh of meshes) {
      this.addMesh(mesh);
    }
  }

  /** For each surface, nine numbers a triangle. */
  get triangles(): ArrayLike<number>[] {
    return this.surfaces.map(
      ({ geometry }) =>
        (geometry.index ? geometry.toNonIndexed() : geometry).attributes.position.array,
    );
  }

  showCosts(shown: boolean): void {
    for (const [{ material }, grid] of this.grids) {
      material.map?.dispose();
      material.map = gridTexture(grid, shown);
    }
  }

  release(): void {
    this.removeFromParent();
    this.traverse((part) => {
      if (part instanceof THREE.InstancedMesh) {
        part.dispose();
      } else if (part instanceof THREE.Mesh) {
        const { geometry, material } = part as Surface;
        geometry.dispose();
        material.map?.dispose();
        material.dispose();
      }
    });
  }

  private addSurface(geometry: THREE.BufferGeometry, material: THREE.MeshLambertMaterial): Surface {
    const surface = new THREE.Mesh(geometry, material);
    surface.receiveShadow = true;
    this.surfaces.push(surface);
    this.bounds.expandByObject(surface);
    this.add(surface);
    return surface;
  }

  private addSlabs(pieces: PolygonGround[], depth: number, color: THREE.Color): void {
    if (pieces.length > 0) {
      const slabs = pieces.map(({ rings, y }) => prism(rings, depth).translate(0, y - depth, 0));
      this.addSurface(mergeGeometries(slabs), groundMaterial({ color })).castShadow = true;
    }
  }

  /** Fills the gaps in the lowest floor, so that they read as places where nobody walks. */
  private addWater(banks: PolygonGround[], floor: number): void {
    const [top, bottom] = [floor - WATER_DEPTH, floor - BANK_DEPTH];
    const faces = findGaps(banks.map(({ rings }) => rings)).flatMap((gap) => {
      const at = (corner: number, y: number) => [gap[corner][0], y, gap[corner][1]];
      const side = (i: number, j = (i + 1) % 4) => [
        at(j, top),
        at(i, top),
        at(i, bottom),
        at(j, bottom),
      ];
      return [gap.map((_, i) => at(i, top)), ...gap.map((_, i) => side(i))];
    });
    const corners = faces.flatMap(([a, b, c, d]) => [...a, ...b, ...c, ...a, ...c, ...d]);
    const geometry = new THREE.BufferGeometry();
    geometry
      .setAttribute('position', new THREE.Float32BufferAttribute(corners, 3))
      .computeVertexNormals();
    const water = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: PALETTE.gap }));
    water.receiveShadow = true;
    this.add(water);
  }

  /** Faces have one side, so a closed level is seen into from above. */
  private addMesh(mesh: MeshGround): void {
    const corners = new THREE.BufferAttribute(readTriangles(mesh.data), 3);
    const geometry = new THREE.BufferGeometry().setAttribute('position', corners);
    geometry.setAttribute('color', meshColors(corners)).computeVertexNormals();
    // Only faces that look at the sun cast shadows, so an unseen ceiling casts none.
    const material = groundMaterial({ vertexColors: true, shadowSide: THREE.FrontSide }, 1.5);
    this.addSurface(geometry, material).castShadow = true;
  }
}
