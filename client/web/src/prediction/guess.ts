// Guesses the way that the server will give a character for a `steer` or a `move`. It matches
// client/src/prediction/guess.c.
import { TOUCH_MM } from './near-ground.ts';
import type { NearGround } from './near-ground.ts';
import { findNearRoute, TOPMOST } from './near-route.ts';
import type { RouteRequest } from './near-route.ts';
import { LOOK_AHEAD_MM, Steering, WHOLE } from './steering.ts';
import type { SteeredLeg } from './steering.ts';
import {
  atHeight,
  between,
  isSameSpot,
  minus,
  planDistance,
  spaceDistance,
} from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';
import { isAirborne } from '../replica/state.ts';
import type { LegKind } from '../types.ts';

/** The ground is wanted for this long a walk beyond what steering looks ahead, up to a limit. */
const REACH_SECONDS = 2;
const REACH_LIMIT_MM = 32_000;
/** A slide may run this far beyond the length that it was given. */
const OVERRUN_MM = 250;
/** A `move` steers onto a link whose entrance is this near. */
const ENTRANCE_NEAR_MM = 1000;
/** A route that ends short of its goal counts what is left this many times. */
const SHORTFALL_WEIGHT = 3;

export type Aim = { type: 'steer'; heading: Millimetres } | { type: 'move'; to: Millimetres };

export interface GuessRequest {
  aim: Aim;
  from: Millimetres;
  /** The speed on the ground, and the limit on any link that is not a jump or a drop. */
  speed: number;
  limit: number;
  /** The way must last this long, if the ground is known that far. */
  durationMs: number;
  castLimit: number;
}

export interface GuessedWay {
  from: Millimetres;
  legs: { to: Millimetres; speed: number; kind: LegKind }[];
}

/** How far round a character of that speed the ground must be known. */
export const guessReachMm = (speed: number) =>
  Math.min(LOOK_AHEAD_MM + speed * REACH_SECONDS, REACH_LIMIT_MM);

/** A link that only runs along the ground leads nowhere new. */
function runsAlongGround(ground: NearGround, entrance: Millimetres, onward: Millimetres): boolean {
  const hit = ground.cast(entrance, onward);
  return !hit.along && hit.at[1] === onward[1];
}

/** The link that promises the shortest way, if that beats the route through `bends`. */
function findShortcut(ground: NearGround, { from, to }: RouteRequest, bends: Millimetres[]) {
  const goal = atHeight(to, ground.floorAt(to) ?? TOPMOST);
  // A place whose height is unknown is as far away as it is in plan.
  const distance = goal[1] === TOPMOST ? planDistance : spaceDistance;
  let bestMm = bends.reduce(
    (sum, bend, i) => sum + spaceDistance(i > 0 ? bends[i - 1] : from, bend),
    SHORTFALL_WEIGHT * distance(bends[bends.length - 1], goal),
  );
  let shortcut: { entrance: Millimetres; onward: Millimetres } | undefined;
  for (const { ends, isOpen, isOneWay } of ground.links) {
    for (let end = 0; isOpen && end < (isOneWay ? 1 : 2); end++) {
      if (!ends[end].isEntrance) {
        continue;
      }
      const [entrance, onward] = [ends[end].ground, ends[1 - end].at];
      const lengthMm =
        spaceDistance(from, entrance) + spaceDistance(entrance, onward) + distance(onward, goal);
      const leadsNearer = distance(onward, goal) <= distance(entrance, goal);
      if (leadsNearer && lengthMm < bestMm && !runsAlongGround(ground, entrance, onward)) {
        bestMm = lengthMm;
        shortcut = { entrance, onward };
      }
    }
  }
  return shortcut;
}

/**
 * The bends on the ground to the goal, or to a link that leads there sooner. If that link is at
 * hand, it gives a heading in their place.
 */
function findRoute(
  ground: NearGround,
  request: RouteRequest,
): { bends: Millimetres[] } | { heading: Millimetres } {
  const { from } = request;
  const route = findNearRoute(ground, request);
  const isStraight = route.arrives && route.bends.length === 1;
  const shortcut = !isStraight && findShortcut(ground, request, route.bends);
  if (!shortcut) {
    return route;
  }
  const { entrance, onward } = shortcut;
  const toLink = findNearRoute(ground, { ...request, to: entrance });
  if (!toLink.arrives) {
    return route;
  }
  const isAtHand = spaceDistance(from, entrance) <= ENTRANCE_NEAR_MM && !isSameSpot(from, onward);
  return isAtHand ? { heading: minus(onward, from) } : toLink;
}

function walkRoute(ground: NearGround, from: Millimetres, bends: Millimetres[], roomMm: number) {
  const points = [from];
  for (const bend of bends) {
    const at = points[points.length - 1];
    const lengthMm = planDistance(at, bend);
    if (lengthMm > 0 && roomMm > 0) {
      points.push(...ground.follow(at, between(at, bend, Math.min(roomMm, lengthMm), lengthMm)));
    }
    roomMm -= lengthMm;
  }
  return points.slice(1).map((to): SteeredLeg => ({ to, share: WHOLE }));
}

function timed(from: Millimetres, legs: SteeredLeg[], { speed, limit }: GuessRequest): GuessedWay {
  return {
    from,
    legs: legs.map(({ to, link, share }) => {
      const whole = link?.speed
        ? Math.min(link.speed, isAirborne(link.kind) ? Infinity : limit)
        : speed;
      return {
        to,
        speed: Math.max(Math.floor((whole * share) / WHOLE), 1),
        kind: link?.kind ?? 'walk',
      };
    }),
  };
}

/** It is undefined if too little is known to make a guess. */
export function guessWay(ground: NearGround, request: GuessRequest): GuessedWay | undefined {
  const { aim, speed, castLimit } = request;
  const reachMm = guessReachMm(speed);
  const steeredMm = Math.floor((request.durationMs * speed) / 1000) + LOOK_AHEAD_MM;
  const wantedMm = aim.type === 'steer' ? Math.min(reachMm, steeredMm) : reachMm;
  const roomMm = ground.tiles.knownMm(request.from, wantedMm + OVERRUN_MM) - OVERRUN_MM;
  const spot = ground.locate(request.from);
  if (roomMm < TOUCH_MM || !spot) {
    return undefined;
  }
  if (aim.type === 'steer') {
    // Steering begins at the height of the path that it replaces, and the planner on the ground.
    const from = atHeight(spot.at, request.from[1]);
    return timed(from, new Steering(ground, from, aim.heading).findWay(speed, roomMm), request);
  }
  const from = spot.at;
  // On a link, a `move` is taken to go whichever way leads towards its goal.
  const route = spot.link
    ? { heading: minus(aim.to, from) }
    : findRoute(ground, { from, to: aim.to, reachMm, castLimit });
  const limitMm = Math.min(roomMm, planDistance(from, aim.to));
  const legs =
    'heading' in route
      ? new Steering(ground, from, route.heading).findWay(speed, limitMm)
      : walkRoute(ground, from, route.bends, roomMm);
  return timed(from, legs, request);
}
