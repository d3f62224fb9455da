// An object's shape, and the ground round it that a character's centre may not enter. It gives the
// millimetres of shared/geometry/shape.c and outline.c.
import { bigDivide, bigRoot, cosine, FULL_TURN_MDEG, root, sine, TRIG_ONE } from './fixed.ts';
import { boundsOf, dot, isSameSpot, minus, plus, rotated, turn } from './points.ts';
import type { Bounds, Millimetres } from './points.ts';
import { hullOf, splitConvex } from './polygon.ts';
import type { Shape } from '../types.ts';

/** The length of a spoke's push that moves its point by one margin. */
const PUSH_ONE = 2 ** 24;
/** PUSH_ONE times TRIG_ONE is 2 to this power. */
const PLACED_BITS = 54n;
const CYLINDER_FEWEST_SIDES = 16;
const CYLINDER_MOST_SIDES = 64;
/** A cylinder gets more sides until its polygon's corners stand out no more than this. */
const CYLINDER_SLACK_MM = 10;

/** A corner of a piece, and the way that it moves as the piece grows. */
type Spoke = [at: Millimetres, push: Millimetres];

/** A convex, anticlockwise ring about the object's origin. */
export interface Piece {
  ring: Millimetres[];
  bounds: Bounds;
}

const toMm = (metres: number) => Math.round(metres * 1000);

function cylinderRing(radiusMm: number): Millimetres[] {
  const cornerMm = (sides: number) => {
    const cos = cosine(Math.floor(FULL_TURN_MDEG / 2 / sides) + 1);
    return Number((BigInt(radiusMm) * BigInt(TRIG_ONE)) / BigInt(cos)) + 2;
  };
  let sides = CYLINDER_FEWEST_SIDES;
  while (sides < CYLINDER_MOST_SIDES && cornerMm(sides) - radiusMm > CYLINDER_SLACK_MM) {
    sides += 4;
  }
  return hullOf(regularRing(cornerMm(sides), sides));
}

/** Flat sides face the axes. */
export function regularRing(cornerMm: number, sides: number): Millimetres[] {
  return Array.from({ length: sides }, (_, i) =>
    rotated([cornerMm, 0, 0], Math.floor(((FULL_TURN_MDEG / 2) * (2 * i + 1)) / sides)),
  );
}

function ringOf(shape: Shape): Millimetres[] {
  if (shape.kind === 'cylinder') {
    return cylinderRing(toMm(shape.radius));
  }
  if (shape.kind === 'box') {
    const [x, z] = [Math.ceil(toMm(shape.size.x) / 2), Math.ceil(toMm(shape.size.z) / 2)];
    return [
      [-x, 0, -z],
      [-x, 0, z],
      [x, 0, z],
      [x, 0, -z],
    ];
  }
  const ring = shape.outline.map(({ x, z }): Millimetres => [toMm(x), 0, toMm(z)]);
  const area = ring.reduce((sum, at, i) => sum + turn(ring[0], at, ring[(i + 1) % ring.length]), 0);
  return area < 0 ? ring.reverse() : ring;
}

function unit(vector: Millimetres): Millimetres {
  let [x, z] = [BigInt(vector[0]), BigInt(vector[2])];
  // A short vector is scaled up first, so that its rounded length is still precise.
  while (x * x + z * z < 1n << 56n && (x !== 0n || z !== 0n)) {
    [x, z] = [2n * x, 2n * z];
  }
  const length = bigRoot(x * x + z * z) || 1n;
  return [bigDivide(x * BigInt(PUSH_ONE), length), 0, bigDivide(z * BigInt(PUSH_ONE), length)];
}

function outwardNormal(from: Millimetres, to: Millimetres): Millimetres {
  const [x, , z] = unit(minus(to, from));
  return [-z, 0, x];
}

/** Where two edges meet after each has moved one unit along its normal. */
function mitre(a: Millimetres, b: Millimetres): Millimetres {
  const one = BigInt(PUSH_ONE ** 2);
  const along = (axis: number) =>
    bigDivide(BigInt(a[axis] + b[axis]) * one, one + BigInt(dot(a, b)));
  return [along(0), 0, along(2)];
}

/** A corner that is sharper than a right angle is cut square. */
function mitrePushes(before: Millimetres, at: Millimetres, after: Millimetres): Millimetres[] {
  const [into, out] = [outwardNormal(before, at), outwardNormal(at, after)];
  if (dot(into, out) >= Math.trunc(-(PUSH_ONE ** 2) / 200)) {
    return [mitre(into, out)];
  }
  const tip = unit(plus(unit(minus(at, before)), unit(minus(at, after))));
  return [mitre(into, tip), mitre(tip, out)];
}

/** Where a piece was cut, it also moves out along its own edges, so that neighbours overlap. */
function spokesOf(ring: Millimetres[], piece: number[]): Spoke[] {
  const beside = <Item>(items: Item[], i: number) => [
    items[(i + items.length - 1) % items.length],
    items[(i + 1) % items.length],
  ];
  return piece.flatMap((index, i) => {
    const at = ring[index];
    const [before, after] = beside(ring, index);
    const [ownBefore, ownAfter] = beside(piece, i).map((other) => ring[other]);
    const isConvex = turn(before, at, after) > 0;
    const pushes = isConvex ? mitrePushes(before, at, after) : [];
    if (!isConvex || !isSameSpot(ownBefore, before)) {
      pushes.push(outwardNormal(ownBefore, at));
    }
    if (!isConvex || !isSameSpot(ownAfter, after)) {
      pushes.push(outwardNormal(at, ownAfter));
    }
    return pushes.map((push): Spoke => [at, push]);
  });
}

/** The costly parts are worked out when they are first needed, and then kept. */
export class Solid {
  readonly heightMm: number;
  /** The whole outline lies within this distance of the origin. */
  readonly reachMm: number;
  private readonly ring: Millimetres[];
  private spokes: Spoke[][] | undefined;
  private yawMdeg = 0;
  private readonly piecesByMargin = new Map<number, Piece[]>();

  constructor(shape: Shape) {
    this.heightMm = toMm(shape.kind === 'box' ? shape.size.y : shape.height);
    this.ring = ringOf(shape);
    this.reachMm = Math.max(...this.ring.map((corner) => root(dot(corner, corner)) + 1));
  }

  /** The shape turned and grown, as a union of pieces. */
  pieces(yawMdeg: number, marginMm: number): Piece[] {
    if (yawMdeg !== this.yawMdeg) {
      this.yawMdeg = yawMdeg;
      this.piecesByMargin.clear();
    }
    const pieces = this.piecesByMargin.get(marginMm) ?? this.grow(marginMm);
    this.piecesByMargin.set(marginMm, pieces);
    return pieces;
  }

  /** It grows, turns and only then rounds, so that the errors do not add up. */
  private grow(marginMm: number): Piece[] {
    const [sin, cos] = [BigInt(sine(this.yawMdeg)), BigInt(cosine(this.yawMdeg))];
    const rounded = (value: bigint) => Number((value + (1n << (PLACED_BITS - 1n))) >> PLACED_BITS);
    const place = ([at, push]: Spoke): Millimetres => {
      const [x, z] = [0, 2].map((axis) => BigInt(at[axis] * PUSH_ONE + push[axis] * marginMm));
      return [rounded(x * cos + z * sin), 0, rounded(z * cos - x * sin)];
    };
    this.spokes ??= splitConvex(this.ring).map((piece) => spokesOf(this.ring, piece));
    return this.spokes
      .map((spokes) => hullOf(spokes.map(place)))
      .map((ring) => ({ ring, bounds: boundsOf(...ring) }));
  }
}
