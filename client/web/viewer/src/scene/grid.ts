// Grid ground: a floor with a texel for each cell, and the blocked cells merged into boxes.
import * as THREE from 'three';
import type { GridGround } from '../level.ts';
import { costColor, PALETTE } from './palette.ts';
import { InstancePool, UNIT_BOX } from './instance-pool.ts';

/** A grid that needs more boxes than this is drawn flat. */
const BOX_LIMIT = 150_000;

type Block = [column: number, row: number, columns: number, rows: number];

function sizeOf(grid: GridGround): [columns: number, rows: number] {
  return [Math.ceil(grid.columns / grid.stride), Math.ceil(grid.rows / grid.stride)];
}

/** Each run of blocked cells in a row joins the same run in the row before. */
function mergeBlocked(grid: GridGround): Block[] | undefined {
  const cells = new Uint8Array(grid.data);
  const [columns, rows] = sizeOf(grid);
  const blocks: Block[] = [];
  const open: (Block | undefined)[] = [];
  for (let row = 0; row < rows && blocks.length <= BOX_LIMIT; row++) {
    for (let column = 0; column < columns; column++) {
      const first = column;
      while (column < columns && cells[row * columns + column] === 0) {
        column++;
      }
      const above = open[first];
      if (above?.[2] === column - first && above[1] + above[3] === row) {
        above[3]++;
      } else if (column > first) {
        blocks.push((open[first] = [first, row, column - first, 1]));
      }
    }
  }
  return blocks.length <= BOX_LIMIT ? blocks : undefined;
}

export function gridWalls(grid: GridGround): InstancePool<Block> {
  const walls = new InstancePool<Block>(UNIT_BOX);
  const side = grid.cell * grid.stride;
  // A grid has no heights. These are low enough to see over, in a maze or in a city.
  const height = THREE.MathUtils.clamp((Math.max(...sizeOf(grid)) * side) / 150, 0.5, 3.5);
  const [x, y, z] = grid.origin;
  for (const block of mergeBlocked(grid) ?? []) {
    const [column, row, columns, rows] = block;
    const at = { x: x + (column + columns / 2) * side, y, z: z + (row + rows / 2) * side };
    walls.put(block, {
      at,
      yaw: 0,
      scale: [columns * side, height, rows * side],
      color: PALETTE.blocked,
    });
  }
  // Boxes that touch would streak each other with shadow along their seams.
  walls.traverse((part) => (part.receiveShadow = false));
  return walls;
}

export function gridTexture(grid: GridGround, showsCosts: boolean): THREE.DataTexture {
  const inks = Array.from({ length: 256 }, (_, kind) => {
    const cost = (showsCosts ? grid.costs.at(kind - 1) : undefined) ?? 1;
    const hex = (kind === 0 ? PALETTE.blocked : costColor(cost)).getHex();
    return new Uint32Array(Uint8Array.of(hex >> 16, hex >> 8, hex, 255).buffer)[0];
  });
  const texels = new Uint32Array(new Uint8Array(grid.data)).map((kind) => inks[kind]);
  const texture = new THREE.DataTexture(new Uint8Array(texels.buffer), ...sizeOf(grid));
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.minFilter = THREE.LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.flipY = true;
  texture.needsUpdate = true;
  return texture;
}

export interface Paint {
  min: { x: number; z: number };
  max: { x: number; z: number };
  cost: number;
}

export function repainted(grid: GridGround, paints: Paint[]): GridGround {
  const cells = new Uint8Array(grid.data.slice(0));
  const costs = grid.costs.length > 0 ? [...grid.costs] : [1];
  const [columns] = sizeOf(grid);
  const index = (offset: number) => Math.ceil(Math.round(offset / grid.cell) / grid.stride);
  for (const { min, max, cost } of paints) {
    const kind = cost && (costs.indexOf(cost) + 1 || Math.min(costs.push(cost), 255));
    const [first, end] = [min, max].map(({ x }) => index(x - grid.origin[0]));
    for (let row = index(min.z - grid.origin[2]); row < index(max.z - grid.origin[2]); row++) {
      cells.fill(kind, row * columns + first, row * columns + end);
    }
  }
  return { ...grid, costs, data: cells.buffer };
}

export function gridFloor(grid: GridGround): THREE.BufferGeometry {
  const [width, depth] = sizeOf(grid).map((count) => count * grid.stride * grid.cell);
  const [x, y, z] = grid.origin;
  const plane = new THREE.PlaneGeometry(width, depth).rotateX(-Math.PI / 2);
  return plane.translate(x + width / 2, y, z + depth / 2);
}
