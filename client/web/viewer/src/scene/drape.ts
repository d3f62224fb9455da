// Cuts out the parts of the ground that lie within areas, so that an area follows hills and keeps
// to its storey.
import { Box2, ShapeUtils, Vector2 } from 'three';
import type { Area, Triple } from '../level.ts';

/** The areas' triangles are indexed by a grid with at most this many squares along a side. */
const INDEX_SIDE_LIMIT = 128;
const TRIANGLE_LIMIT = 1_000_000;
/** Heights are whole millimetres that have passed through 32-bit floats. */
const HEIGHT_SLACK = 0.0005;

/** This is positive on the side that is kept. */
type Side = (point: Triple) => number;

interface Prism {
  area: number;
  plan: Box2;
  sides: Side[];
}

function prismsOf({ ring, y }: Area, area: number): Prism[] {
  const points = ring.map(([x, z]) => new Vector2(x, z));
  const caps: Side[] = y
    ? [(at) => at[1] - y[0] + HEIGHT_SLACK, (at) => y[1] - at[1] + HEIGHT_SLACK]
    : [];
  return ShapeUtils.triangulateShape(points, []).map((indices) => {
    const corners = indices.map((index) => points[index]);
    const winding = Math.sign(ShapeUtils.area(corners));
    const walls = corners.map((a, i): Side => {
      const b = corners[(i + 1) % 3];
      return ([x, , z]) => winding * ((b.x - a.x) * (z - a.y) - (b.y - a.y) * (x - a.x));
    });
    return { area, plan: new Box2().setFromPoints(corners), sides: [...walls, ...caps] };
  });
}

/** Returns a function that lists the prisms whose plans meet a box. */
function indexPrisms(prisms: Prism[]): (box: Box2) => Prism[] {
  const whole = prisms.reduce((box, { plan }) => box.union(plan), new Box2());
  const size = whole.getSize(new Vector2());
  const side = Math.min(Math.ceil(Math.sqrt(prisms.length)), INDEX_SIDE_LIMIT);
  const squares = Array.from({ length: side * side }, (): Prism[] => []);
  const place = (at: Vector2, axis: 'x' | 'y') =>
    Math.min(Math.max(Math.floor(((at[axis] - whole.min[axis]) / size[axis]) * side), 0), side - 1);
  const squaresUnder = ({ min, max }: Box2) => {
    const found: Prism[][] = [];
    for (let row = place(min, 'y'); row <= place(max, 'y'); row++) {
      found.push(...squares.slice(row * side + place(min, 'x'), row * side + place(max, 'x') + 1));
    }
    return found;
  };
  for (const prism of prisms) {
    squaresUnder(prism.plan).forEach((square) => square.push(prism));
  }
  return (box) =>
    whole.intersectsBox(box)
      ? [...new Set(squaresUnder(box).flat())].filter(({ plan }) => plan.intersectsBox(box))
      : [];
}

function clip(polygon: Triple[], side: Side): Triple[] {
  return polygon.flatMap((a, i) => {
    const b = polygon[(i + 1) % polygon.length];
    const [here, there] = [side(a), side(b)];
    const kept = here >= 0 ? [a] : [];
    if (here * there < 0) {
      kept.push(
        a.map((value, axis) => value + ((b[axis] - value) * here) / (here - there)) as Triple,
      );
    }
    return kept;
  });
}

/** Each surface has nine numbers a triangle, and so has the result for each area. */
export function drapeAreas(areas: Area[], surfaces: ArrayLike<number>[]): number[][] {
  const draped = areas.map((): number[] => []);
  const prismsNear = indexPrisms(areas.flatMap(prismsOf));
  let count = 0;
  for (const numbers of areas.length > 0 ? surfaces : []) {
    for (let at = 0; at < numbers.length && count < TRIANGLE_LIMIT; at += 9) {
      const triangle = [at, at + 3, at + 6].map((i): Triple => [
        numbers[i],
        numbers[i + 1],
        numbers[i + 2],
      ]);
      const plan = triangle.map(([x, , z]) => new Vector2(x, z));
      const facesUp = ShapeUtils.area(plan) < 0;
      for (const { area, sides } of facesUp ? prismsNear(new Box2().setFromPoints(plan)) : []) {
        const part = sides.reduce(clip, triangle);
        for (let i = 2; i < part.length; i++, count++) {
          draped[area].push(...part[0], ...part[i - 1], ...part[i]);
        }
      }
    }
  }
  return draped;
}
