// Guesses the way to a goal from the corners near by, until the server's path comes. It is A* over
// the corners that can see each other, and matches client/src/prediction/near_route.c.
import type { NearGround } from './near-ground.ts';
import type { Wall } from './tiles.ts';
import {
  around,
  atHeight,
  between,
  cross,
  isSamePoint,
  minus,
  planDistance,
  scaled,
  spaceDistance,
  stepped,
} from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';

/** As the y of a goal: any floor will do. */
export const TOPMOST = 2 ** 31 - 1;
const CORNER_LIMIT = 30;
/** A way keeps this far from a corner, so that rounding does not cut it. */
const CORNER_GAP_MM = 2;
/** The gap and rounding change the length of a way by a corner by less than this. */
const PLACING_SLACK_MM = 10;
const UNIT_MM = 2 ** 14;
/** A way that ends short of the goal counts what is left this many times. */
const SHORTFALL_WEIGHT = 3;

export interface RouteRequest {
  /** The start must be on the ground. */
  from: Millimetres;
  to: Millimetres;
  /** The search heeds the corners within this distance, and makes at most this many casts. */
  reachMm: number;
  castLimit: number;
}

interface Node {
  at: Millimetres;
  /** The wall that ends at the corner. */
  wall?: Wall;
  fromStartMm: number;
  toGoalMm: number;
  parent?: Node;
  /** The nodes from which this one has proved to be out of sight. */
  tried: Node[];
  isReached: boolean;
}

const nodeAt = (at: Millimetres, toGoalMm: number, wall?: Wall): Node => ({
  at,
  wall,
  fromStartMm: Infinity,
  toGoalMm,
  tried: [],
  isReached: false,
});

/** A distant goal is replaced by a point on the way there, and any other gets its floor's height. */
function nearGoal(ground: NearGround, { from, to, reachMm }: RouteRequest): Millimetres {
  const awayMm = planDistance(from, to);
  return awayMm > 2 * reachMm
    ? atHeight(between(from, to, 2 * reachMm, awayMm), TOPMOST)
    : atHeight(to, ground.floorAt(to) ?? TOPMOST);
}

/** The corners that lie least out of the way, of those that stairs of 45 degrees could reach. */
function cornersFor(
  ground: NearGround,
  { from, reachMm }: RouteRequest,
  goal: Millimetres,
): Node[] {
  const detourMm = (node: Node) => planDistance(from, node.at) + node.toGoalMm;
  const corners: Node[] = [];
  const detours: number[] = [];
  let worstMm = 0;
  for (const wall of ground.wallsIn(around(from, reachMm))) {
    const awayMm = planDistance(from, wall.to);
    // Most corners are ruled out here, before the costly work of placing them.
    const leastMm = awayMm + planDistance(wall.to, goal) - PLACING_SLACK_MM;
    if (corners.length === CORNER_LIMIT && leastMm >= worstMm) {
      continue;
    }
    const run = minus(wall.to, wall.from);
    const isNear = wall.heights || Math.abs(wall.to[1] - from[1]) <= awayMm + ground.headroomMm / 2;
    if (awayMm > reachMm || !isNear || cross(run, wall.onward) >= 0) {
      continue;
    }
    const outward = minus(scaled(run, UNIT_MM), scaled(wall.onward, UNIT_MM));
    const at = stepped(wall.to, outward, CORNER_GAP_MM);
    const node = nodeAt(at, planDistance(at, goal), wall);
    const isWorse = corners.length === CORNER_LIMIT && detourMm(node) >= worstMm;
    if (isWorse || corners.some((corner) => isSamePoint(corner.at, at))) {
      continue;
    }
    const index = corners.length < CORNER_LIMIT ? corners.length : detours.indexOf(worstMm);
    corners[index] = node;
    detours[index] = detourMm(node);
    worstMm = Math.max(...detours);
  }
  return corners;
}

function offerParent(node: Node, parent: Node): void {
  const { wall } = node;
  const heading = minus(node.at, parent.at);
  // A shortest way only bends round a corner that it grazes.
  const grazes =
    !wall || cross(minus(wall.to, wall.from), heading) >= 0 || cross(wall.onward, heading) >= 0;
  const lengthMm = parent.fromStartMm + planDistance(parent.at, node.at);
  const isOpen = !node.isReached && parent.isReached && !node.tried.includes(parent);
  if (isOpen && grazes && lengthMm < node.fromStartMm) {
    node.fromStartMm = lengthMm;
    node.parent = parent;
  }
}

class Search {
  readonly nodes: Node[];
  readonly goal: Node;
  /** The end of the best way so far that falls short. Its `toGoalMm` is weighted. */
  short = nodeAt([0, 0, 0], 0);
  private readonly ground: NearGround;

  constructor(ground: NearGround, request: RouteRequest) {
    const start = { ...nodeAt(request.from, 0), fromStartMm: 0, isReached: true };
    this.ground = ground;
    this.goal = nodeAt(nearGoal(ground, request), 0);
    this.nodes = [start, this.goal];
    offerParent(this.goal, start);
  }

  /** Casts the line to the most promising node from its parent. Returns false if none is left. */
  step(): boolean {
    const estimate = (node: Node) => (node.isReached ? Infinity : node.fromStartMm + node.toGoalMm);
    const node = this.nodes.reduce((best, other) =>
      estimate(other) < estimate(best) ? other : best,
    );
    const { parent } = node;
    if (!parent) {
      return false;
    }
    const hit = this.ground.cast(parent.at, node.at);
    const isAnyHeight = node.wall?.heights || node.at[1] === TOPMOST;
    if (
      !hit.along &&
      (isAnyHeight || 2 * Math.abs(hit.at[1] - node.at[1]) <= this.ground.headroomMm)
    ) {
      node.isReached = true;
      node.at = hit.at;
      this.nodes.forEach((other) => offerParent(other, node));
      return true;
    }
    if (node === this.goal) {
      this.noteShortfall(parent, hit.at);
    }
    node.tried.push(parent);
    node.fromStartMm = Infinity;
    this.nodes.forEach((other) => offerParent(node, other));
    return true;
  }

  private noteShortfall(parent: Node, end: Millimetres): void {
    const goal = this.goal.at[1] === TOPMOST ? atHeight(this.goal.at, end[1]) : this.goal.at;
    const fromStartMm = parent.fromStartMm + planDistance(parent.at, end);
    const toGoalMm = SHORTFALL_WEIGHT * spaceDistance(end, goal);
    if (fromStartMm + toGoalMm < this.short.fromStartMm + this.short.toGoalMm) {
      this.short = { ...nodeAt(end, toGoalMm), fromStartMm, parent };
    }
  }
}

/** The corners of the shortest way that was found, without its start. It may only end near the goal. */
export function findNearRoute(ground: NearGround, request: RouteRequest) {
  const search = new Search(ground, request);
  const { goal, nodes } = search;
  search.step();
  for (const corner of goal.isReached ? [] : cornersFor(ground, request, goal.at)) {
    offerParent(corner, nodes[0]);
    nodes.push(corner);
  }
  let casts = 1;
  while (casts < request.castLimit && !goal.isReached && search.step()) {
    casts++;
  }
  const bends: Millimetres[] = [];
  for (let node = goal.isReached ? goal : search.short; node.parent; node = node.parent) {
    bends.unshift(node.at);
  }
  return { bends, arrives: goal.isReached };
}
