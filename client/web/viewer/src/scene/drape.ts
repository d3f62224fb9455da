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
  const place = (offset: number, length: number) =>
    Math.min(Math.max(Math.floor((offset / length) * side), 0), side - 1);
  const visitSquares = ({ min, max }: Box2, visit: (square: Prism[]) => void) => {
    const [left, right] = [place(min.x - whole.min.x, size.x), place(max.x - whole.min.x, size.x)];
    const last = place(max.y - whole.min.y, size.y);
    for (let row = place(min.y - whole.min.y, size.y); row <= last; row++) {
      for (let column = left; column <= right; column++) {
        visit(squares[row * side + column]);
      }
    }
  };
  for (const prism of prisms) {
    visitSquares(prism.plan, (square) => square.push(prism));
  }
  return (box) => {
    const found: Prism[] = [];
    visitSquares(box, (square) => {
      for (const prism of square) {
        if (prism.plan.intersectsBox(box)) {
          found.push(prism);
        }
      }
    });
    return found.length > 1 ? [...new Set(found)] : found;
  };
}

function clip(polygon: Triple[], side: Side): Triple[] {
  const kept: Triple[] = [];
  for (const [i, a] of polygon.entries()) {
    const b = polygon[(i + 1) % polygon.length];
    const [here, there] = [side(a), side(b)];
    if (here >= 0) {
      kept.push(a);
    }
    if (here * there < 0) {
      const share = here / (here - there);
      kept.push(a.map((value, axis) => value + (b[axis] - value) * share) as Triple);
    }
  }
  return kept;
}

/** Each surface has nine numbers a triangle, and so has the result for each area. */
export function drapeAreas(areas: Area[], surfaces: ArrayLike<number>[]): number[][] {
  const draped = areas.map((): number[] => []);
  const prisms = areas.flatMap(prismsOf);
  const prismsNear = indexPrisms(prisms);
  let count = 0;
  for (const numbers of prisms.length > 0 ? surfaces : []) {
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
