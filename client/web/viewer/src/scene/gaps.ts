// The gaps in a floor: places with ground on both sides, along X or along Z. That takes in a pond
// and a river between two banks, and leaves out the notch of an L.
import type { Pair } from '../level.ts';

/** A floor with more corners than this gets gaps that only roughly follow its edges. */
const STRIP_LIMIT = 512;

type Edge = { from: Pair; to: Pair; piece: number };

function edgesOf(pieces: Pair[][][]): Edge[] {
  return pieces.flatMap((rings, piece) =>
    rings.flatMap((ring) =>
      ring.map((from, i) => ({ from, to: ring[(i + 1) % ring.length], piece })),
    ),
  );
}

function pointAt({ from, to }: Edge, x: number): Pair {
  const share = Math.min(Math.max((x - from[0]) / (to[0] - from[0]), 0), 1);
  return [x, from[1] + (to[1] - from[1]) * share];
}

function gapsInStrip(edges: Edge[], left: number, right: number): Pair[][] {
  const middle = (left + right) / 2;
  const crossings = edges
    .filter(({ from, to }) => from[0] < middle !== to[0] < middle)
    .map((edge) => ({ edge, z: pointAt(edge, middle)[1] }))
    .sort((a, b) => a.z - b.z);
  const inside = new Set<number>();
  return crossings.slice(0, -1).flatMap(({ edge, z }, i) => {
    if (!inside.delete(edge.piece)) {
      inside.add(edge.piece);
    }
    const far = crossings[i + 1];
    const corners = [
      pointAt(edge, left),
      pointAt(far.edge, left),
      pointAt(far.edge, right),
      pointAt(edge, right),
    ];
    return inside.size === 0 && far.z > z ? [corners] : [];
  });
}

function gapsAlongZ(pieces: Pair[][][]): Pair[][] {
  const edges = edgesOf(pieces);
  const all = [...new Set(edges.map(({ from }) => from[0]))].sort((a, b) => a - b);
  const step = Math.ceil(all.length / STRIP_LIMIT);
  const stops = all.filter((_, i) => i % step === 0 || i === all.length - 1);
  return stops.slice(1).flatMap((right, i) => gapsInStrip(edges, stops[i], right));
}

/** Each piece is its boundary and then its holes. Returns quadrilaterals, which may overlap. */
export function findGaps(pieces: Pair[][][]): Pair[][] {
  const mirror = (ring: Pair[]) => ring.map(([x, z]): Pair => [z, x]);
  const alongX = gapsAlongZ(pieces.map((rings) => rings.map(mirror)));
  return [...gapsAlongZ(pieces), ...alongX.map((gap) => mirror(gap).reverse())];
}
