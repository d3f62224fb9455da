// Steers a character along links by a heading alone. It matches shared/motion/link_steering.c,
// which explains the rules.
import { footOnLink, isUpright, LINK_EPSILON_MM } from './near-ground.ts';
import type { Hit, NearGround, Spot } from './near-ground.ts';
import type { Link, LinkNode } from './tiles.ts';
import { root, share } from '../geometry/fixed.ts';
import {
  atHeight,
  between,
  dot,
  footOnSegment,
  isSamePoint,
  minus,
  planDistance,
  planSquared,
  plus,
  spaceDistance,
  spaceSquared,
} from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';
import { isAirborne } from '../replica/state.ts';

/** Alignment is the cosine of the angle to the heading, scaled so that this value is 1. */
const ALIGNED = 2 ** 14;
const ALIGNED_TO_ENTER = Math.floor((ALIGNED * 7) / 10);
const ALIGNED_TO_GO_ON = Math.floor(ALIGNED / 12);
const ALIGNED_TO_CLIMB_ON = Math.floor((ALIGNED * 94) / 100);
const ENTRANCE_REACH_MM = 500;
const AIMED_REACH_MM = 250;
const LADDER_SLOPE = 2;
const LEAST_STEP_MM = 10;

/** A link in one of its two directions. */
interface Way {
  link: Link;
  from: LinkNode;
  to: LinkNode;
  isWrongWay: boolean;
}

interface Fit {
  alignment: number;
  /** The way, or the one beyond a step across a margin, is a ladder, a jump or a drop. */
  needsAim: boolean;
}

export interface Step {
  to: Millimetres;
  link?: Link;
}

/** Where to leave a leg, and the place near it from which a link leads on. */
export interface Entry {
  turnOff: Millimetres;
  entrance: Millimetres;
}

const waysOf = (links: Link[]) =>
  links.flatMap((link): Way[] => [
    { link, from: link.ends[0], to: link.ends[1], isWrongWay: false },
    { link, from: link.ends[1], to: link.ends[0], isWrongWay: link.isOneWay },
  ]);

const pointsMeet = (a: Millimetres, b: Millimetres) => spaceSquared(a, b) <= LINK_EPSILON_MM ** 2;
const isAtNode = ({ at, ground }: LinkNode, point: Millimetres) =>
  pointsMeet(at, point) || pointsMeet(ground, point);

function mayTake({ at, link: own }: Spot, { link, from, to, isWrongWay }: Way): boolean {
  if (isAtNode(to, at) || isWrongWay) {
    return false;
  }
  if (isAtNode(from, at)) {
    return link.isOpen;
  }
  return (
    (link === own && !link.isStep) ||
    (link.isOpen && !isAirborne(link.kind) && pointsMeet(footOnLink(link, at), at))
  );
}

export class LinkSteering {
  private readonly ground: NearGround;
  private readonly heading: Millimetres;

  /** The heading is 1 m to 1 km long. */
  constructor(ground: NearGround, heading: Millimetres) {
    this.ground = ground;
    this.heading = heading;
  }

  /** The next straight leg along a link, or down from its end. On open ground there may be none. */
  next(from: Millimetres, lengthMm: number): Step | 'stuck' | undefined {
    const spot = this.ground.hasLinks ? this.ground.locate(from) : undefined;
    if (!spot) {
      return undefined;
    }
    const { at, link } = spot;
    const ends = this.ground.linksNear(at).flatMap(({ ends }) => ends);
    const entrance = ends.find((node) => node.isEntrance && isAtNode(node, at));
    const isFlying =
      link && isAirborne(link.kind) && !link.ends.some((end) => pointsMeet(at, end.at));
    const leastOnLink = isFlying ? -Infinity : ALIGNED_TO_GO_ON;
    const ride = this.findRide(spot, !link || entrance ? ALIGNED_TO_ENTER : leastOnLink, lengthMm);
    if (ride || !link) {
      return ride;
    }
    return entrance && !this.ground.isInObject(entrance.ground) ? { to: entrance.ground } : 'stuck';
  }

  /** The first entry from a clear leg on the ground that ends at a hit. */
  findEntry(start: Millimetres, hit: Hit): Entry | undefined {
    const spot = this.ground.hasLinks ? this.ground.locate(start) : undefined;
    if (!spot || spot.link) {
      return undefined;
    }
    const from = spot.at;
    const ways = waysOf(this.ground.linksNear(from, hit.at, this.reachMm + 1));
    const firstEntry = (places: Millimetres[]) => {
      for (const place of places.sort((a, b) => planSquared(from, a) - planSquared(from, b))) {
        const entry = this.tryPlace(from, hit.at, place);
        if (entry) {
          return entry;
        }
      }
      return undefined;
    };
    const isAhead = ({ at, isEntrance }: LinkNode) =>
      isEntrance &&
      (dot(minus(at, from), this.heading) >= 0 || dot(minus(at, from), minus(hit.at, from)) > 0);
    const entry = firstEntry(ways.filter((way) => isAhead(way.from)).map((way) => way.from.ground));
    return (
      entry ?? firstEntry(hit.isWall ? ways.flatMap((way) => this.sidePlaces(way, hit.at)) : [])
    );
  }

  private get reachMm(): number {
    return ENTRANCE_REACH_MM + this.ground.radiusMm;
  }

  private alignmentOf({ link, from, to }: Way): number {
    const { heading } = this;
    const course = isUpright(link) ? link.ascent : minus(to.at, from.at);
    const lengths = root(dot(course, course)) * root(dot(heading, heading));
    const alignment = lengths && share(dot(course, heading), ALIGNED, lengths);
    if (lengths === 0 || !isUpright(link)) {
      return alignment;
    }
    const upwards = to.at[1] > from.at[1] ? alignment : -alignment;
    return upwards > ALIGNED_TO_CLIMB_ON ? ALIGNED + upwards : upwards - 1;
  }

  private fitOf(way: Way): Fit {
    const { link, from, to } = way;
    const isSteep = Math.abs(to.at[1] - from.at[1]) > LADDER_SLOPE * planDistance(from.at, to.at);
    return { alignment: this.alignmentOf(way), needsAim: isSteep || link.kind !== 'walk' };
  }

  /** The step across a margin is square to the rim, so it is the link beyond that must be aligned. */
  private fitBeyond(node: Millimetres): Fit {
    return waysOf(this.ground.linksNear(node))
      .filter(
        ({ link, from, isWrongWay }) => isSamePoint(from.at, node) && link.isOpen && !isWrongWay,
      )
      .map((way) => this.fitOf(way))
      .reduce((best, fit) => (fit.alignment > best.alignment ? fit : best), {
        alignment: 0,
        needsAim: false,
      });
  }

  /** A jump or a drop is taken whole or not at all. */
  private rideAlong(from: Millimetres, { link, to: { at: end } }: Way, wantedMm: number) {
    const [lengthMm, mostMm] = [planDistance(from, end), Math.max(wantedMm, 2 * LINK_EPSILON_MM)];
    const to =
      lengthMm > mostMm && !isAirborne(link.kind) ? between(from, end, mostMm, lengthMm) : end;
    const hit = this.ground.castThroughAir(from, to);
    return isAirborne(link.kind) && hit.along ? from : hit.at;
  }

  /** The way from a spot that is best aligned, if any is better than `least`. */
  private findRide(spot: Spot, least: number, lengthMm: number): (Fit & Step) | undefined {
    let best: (Fit & Step) | undefined;
    for (const way of waysOf(this.ground.linksNear(spot.at)).filter((way) => mayTake(spot, way))) {
      let fit = this.fitOf(way);
      if (least === ALIGNED_TO_ENTER && way.link.isStep && fit.alignment > ALIGNED_TO_GO_ON) {
        fit = this.fitBeyond(way.to.at);
      }
      if (fit.alignment > (best?.alignment ?? least)) {
        const to = this.rideAlong(spot.at, way, lengthMm);
        best = spaceDistance(spot.at, to) >= LEAST_STEP_MM ? { ...fit, to, link: way.link } : best;
      }
    }
    return best;
  }

  private isAimedAt(entrance: Millimetres, asideMm: number): boolean {
    const { heading, ground } = this;
    const ahead = between(
      entrance,
      plus(entrance, heading),
      this.reachMm,
      root(dot(heading, heading)),
    );
    return (
      asideMm <= Math.max(AIMED_REACH_MM, ground.radiusMm) || !!ground.cast(entrance, ahead).isWall
    );
  }

  private tryPlace(from: Millimetres, end: Millimetres, place: Millimetres): Entry | undefined {
    const sideways = footOnSegment(from, atHeight(end, from[1]), place);
    const [asideMm, aheadMm] = [planDistance(sideways, place), planDistance(from, sideways)];
    if (asideMm > this.reachMm) {
      return undefined;
    }
    // Turning off the leg early makes the bend gentle.
    const bends = asideMm > LINK_EPSILON_MM && aheadMm > 2 * asideMm;
    const first = this.ground.cast(
      from,
      bends ? between(sideways, from, 2 * asideMm, aheadMm) : from,
    );
    const { at: entrance, along } = this.ground.cast(first.at, place);
    if (first.along || along || Math.abs(entrance[1] - place[1]) > LINK_EPSILON_MM) {
      return undefined;
    }
    const ride = this.findRide({ at: entrance }, ALIGNED_TO_ENTER, 0);
    const isMeant = ride && (!ride.needsAim || this.isAimedAt(entrance, asideMm));
    return isMeant ? { turnOff: first.at, entrance } : undefined;
  }

  /** A link that lies on the floor, such as a bridge, can be joined a little back from the bank. */
  private sidePlaces(way: Way, end: Millimetres): Millimetres[] {
    const foot = footOnLink(way.link, end);
    const behindMm = planDistance(way.from.at, foot);
    const backMm = Math.floor(planDistance(foot, end) / 2);
    const suits = !isAirborne(way.link.kind) && this.alignmentOf(way) > ALIGNED_TO_ENTER;
    return suits && behindMm > backMm ? [between(foot, way.from.at, backMm, behindMm)] : [];
  }
}
