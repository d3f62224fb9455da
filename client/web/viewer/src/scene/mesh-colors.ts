// Colours for a mesh, which reaches the pages as bare triangles. Height tints it, and its small
// separate parts stand out as furniture.
import { Box3, BufferAttribute, Color, Vector3 } from 'three';
import { PALETTE } from './palette.ts';

/** A mesh with more triangles than this is only tinted by height, so that it still loads quickly. */
const DETAIL_LIMIT = 100_000;
/** A part is furniture if it fits in this box. */
const FURNITURE_SIZE = new Vector3(3.05, 2.15, 3.05);
/** A part that is taller and wider than this is a piece of wall, unless it is thin. */
const PIER = { height: 1.2, thickness: 0.2 };

/** Returns, for each corner, one corner that stands for all that are joined to it by triangles. */
function findParts(corners: BufferAttribute): number[] {
  const parents = Array.from({ length: corners.count }, (_, i) => i - (i % 3));
  const root = (i: number) => {
    while (parents[i] !== i) {
      i = parents[i] = parents[parents[i]];
    }
    return i;
  };
  const firstAt = new Map<string, number>();
  for (let i = 0; i < corners.count; i++) {
    const place = `${corners.getX(i)} ${corners.getY(i)} ${corners.getZ(i)}`;
    const first = firstAt.get(place) ?? i;
    firstAt.set(place, first);
    parents[root(i)] = root(first);
  }
  return parents.map((_, i) => root(i));
}

function isFurniture(part: Box3): boolean {
  const { x, y, z } = part.getSize(new Vector3());
  const isPier = y > PIER.height && Math.min(x, z) > PIER.thickness;
  return x <= FURNITURE_SIZE.x && y <= FURNITURE_SIZE.y && z <= FURNITURE_SIZE.z && !isPier;
}

function furnitureCorners(corners: BufferAttribute): boolean[] {
  const parts = corners.count <= 3 * DETAIL_LIMIT ? findParts(corners) : [];
  const boxes = new Map<number, Box3>();
  const at = new Vector3();
  for (const [i, part] of parts.entries()) {
    boxes.set(
      part,
      (boxes.get(part) ?? new Box3()).expandByPoint(at.fromBufferAttribute(corners, i)),
    );
  }
  const furniture = new Set([...boxes].filter(([, box]) => isFurniture(box)).map(([part]) => part));
  return parts.map((part) => furniture.has(part));
}

export function meshColors(corners: BufferAttribute): BufferAttribute {
  const { min, max } = new Box3().setFromBufferAttribute(corners);
  const furniture = furnitureCorners(corners);
  const colors = new Float32Array(corners.count * 3);
  const color = new Color();
  for (let i = 0; i < corners.count; i++) {
    const share = (corners.getY(i) - min.y) / Math.max(max.y - min.y, 5);
    color.lerpColors(PALETTE.ground, PALETTE.stone, 0.28 + share * 0.4);
    (furniture[i] ? PALETTE.furniture : color).toArray(colors, i * 3);
  }
  return new BufferAttribute(colors, 3);
}
