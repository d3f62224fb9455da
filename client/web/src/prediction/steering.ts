// Steering: a straight way along a heading, which slides along whatever it meets. It matches
// shared/motion/steering.c, which the server runs and which explains the rules.
import { LinkSteering } from './link-steering.ts';
import { TOUCH_MM } from './near-ground.ts';
import type { Hit, NearGround } from './near-ground.ts';
import type { Link } from './tiles.ts';
import { clamp } from '../geometry/fixed.ts';
import {
  between,
  dot,
  isSamePoint,
  minus,
  planDistance,
  scaled,
  spaceDistance,
  stepped,
} from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';

/** This is a share of 1. */
export const WHOLE = 2 ** 14;
/** No point of a way depends on ground that lies more than this much farther on. */
export const LOOK_AHEAD_MM = 4000;
const STRETCH_SECONDS = 4;
const SHORTEST_STRETCH_MM = 1000;
const LONGEST_STRETCH_MM = 64_000;
const TURN_LIMIT = 32;
const STALL_LIMIT = 3;
const SLIDE_STEP_MM = 200;
const SLIDE_PRECISION_MM = 4;
const SHORTEST_SLIDE_MM = 2 * TOUCH_MM;
const SLIDE_GAP_MM = 3;
const SETTLING_MM = 1000;
const LEAST_SHARE = Math.floor(WHOLE / 100);

/** A leg by its end, with the link that it is on and the share of the character's speed. */
export interface SteeredLeg {
  to: Millimetres;
  link?: Link;
  share: number;
}

interface Slide {
  forward: Millimetres;
  outward: Millimetres;
  /** A cast of this length along the heading gets well past the wall's line. */
  probeMm: number;
}

export class Steering {
  private readonly legs: SteeredLeg[] = [];
  private readonly ground: NearGround;
  private readonly heading: Millimetres;
  private readonly unit: Millimetres;
  private at: Millimetres;
  /** How far the character could walk at full speed in the time that is left. */
  private leftMm = 0;
  /** How much longer the way may get. */
  private roomMm = 0;

  constructor(ground: NearGround, from: Millimetres, heading: Millimetres) {
    this.ground = ground;
    this.at = from;
    this.heading = heading;
    this.unit = scaled(heading, WHOLE);
  }

  /** The way lasts a few seconds at the speed, unless it gets to the limit first. Call it once. */
  findWay(speed: number, limitMm: number): SteeredLeg[] {
    const links = new LinkSteering(this.ground, this.unit);
    this.leftMm = clamp(speed * STRETCH_SECONDS, SHORTEST_STRETCH_MM, LONGEST_STRETCH_MM);
    this.roomMm = limitMm;
    let wall: Millimetres | undefined;
    for (let turns = 0, stalls = 0; turns < TURN_LIMIT && stalls < STALL_LIMIT; turns++) {
      const lengthMm = this.reachMm(WHOLE);
      const step = lengthMm < TOUCH_MM ? 'stuck' : links.next(this.at, lengthMm);
      const share: number = wall ? Math.abs(this.shareAlong(wall)) : WHOLE;
      if (step === 'stuck' || (!step && share < LEAST_SHARE)) {
        break;
      }
      if (step) {
        if (!isSamePoint(this.at, step.to)) {
          this.add([step.to], WHOLE, step.link);
        }
        wall = undefined;
        continue;
      }
      const hit: Hit = wall ? this.slideAlong(wall) : this.castAhead(this.at, lengthMm);
      const entry = links.findEntry(this.at, hit);
      wall = entry ? undefined : hit.along;
      if (entry) {
        this.walkTo(entry.turnOff, share, TOUCH_MM);
        this.walkTo(entry.entrance, WHOLE, 1);
      } else {
        stalls = this.walkTo(hit.at, share, TOUCH_MM) ? 0 : stalls + 1;
      }
    }
    return this.legs;
  }

  private reachMm(share: number): number {
    return Math.min(Math.trunc((this.leftMm * share) / WHOLE), this.roomMm);
  }

  private shareAlong(direction: Millimetres): number {
    return clamp(Math.trunc(dot(scaled(direction, WHOLE), this.unit) / WHOLE), -WHOLE, WHOLE);
  }

  private castAhead(from: Millimetres, lengthMm: number): Hit {
    return this.ground.cast(from, stepped(from, this.heading, lengthMm));
  }

  private add(points: Millimetres[], share: number, link?: Link): void {
    const end = points[points.length - 1];
    const lengthMm = spaceDistance(this.at, end);
    this.leftMm -= Math.trunc((lengthMm * WHOLE) / share);
    this.roomMm -= lengthMm;
    this.at = end;
    this.legs.push(...points.map((to) => ({ to, link, share })));
  }

  /** The ground is followed a piece at a time, and level pieces are joined again. */
  private walkTo(to: Millimetres, share: number, leastMm: number): boolean {
    const from = this.at;
    const lengthMm = planDistance(from, to);
    if (lengthMm < leastMm) {
      return false;
    }
    const floor = this.legs.length === 0 ? this.ground.locate(from)?.at : undefined;
    const settles = floor && Math.abs(floor[1] - from[1]) > TOUCH_MM;
    const points = [from];
    for (let doneMm = settles ? SETTLING_MM - LOOK_AHEAD_MM : 0; doneMm < lengthMm;) {
      doneMm += LOOK_AHEAD_MM;
      const joint = points.length - 1;
      const end = doneMm < lengthMm ? between(from, to, doneMm, lengthMm) : to;
      points.push(...this.ground.follow(points[joint], end));
      const y = points[joint][1];
      if (joint > 0 && points[joint - 1][1] === y && points[joint + 1][1] === y) {
        points.splice(joint, 1);
      }
    }
    this.add(points.slice(1), share);
    return true;
  }

  /** `isPast` says that the way was clear, and that the heading no longer leads into the wall there. */
  private slideBy({ forward, outward, probeMm }: Slide, lengthMm: number) {
    const beside = stepped(this.at, outward, SLIDE_GAP_MM);
    const hit = this.ground.cast(this.at, stepped(beside, forward, lengthMm));
    if (hit.along) {
      return { hit, isPast: false };
    }
    const probe = this.castAhead(hit.at, probeMm);
    const gained = -dot(minus(probe.at, hit.at), outward);
    return { hit, isPast: !probe.along || gained >= TOUCH_MM * WHOLE };
  }

  /** Bisects the last step of a slide, which `end` has taken past the wall. */
  private findWallEnd(slide: Slide, pastMm: number, end: Hit): Hit {
    let shortMm = Math.max(pastMm - SLIDE_STEP_MM, SHORTEST_SLIDE_MM);
    while (pastMm - shortMm > SLIDE_PRECISION_MM) {
      const middleMm = Math.floor((shortMm + pastMm) / 2);
      const { hit, isPast } = this.slideBy(slide, middleMm);
      if (isPast) {
        [pastMm, end] = [middleMm, hit];
      } else {
        shortMm = middleMm;
      }
    }
    return end;
  }

  /** Slides until the wall ends or something else is met. */
  private slideAlong(wall: Millimetres): Hit {
    const share = this.shareAlong(wall);
    const outward = scaled([wall[2], 0, -wall[0]], WHOLE);
    const inward = Math.max(-this.shareAlong(outward), 1);
    const slide: Slide = {
      forward: share > 0 ? wall : minus([0, 0, 0], wall),
      outward,
      probeMm: clamp(Math.floor((2 * TOUCH_MM * WHOLE) / inward), SLIDE_STEP_MM, LOOK_AHEAD_MM),
    };
    for (let lengthMm = SLIDE_STEP_MM; ; lengthMm += SLIDE_STEP_MM) {
      const { hit, isPast } = this.slideBy(slide, lengthMm);
      if (isPast) {
        return this.findWallEnd(slide, lengthMm, hit);
      }
      if (hit.along || lengthMm >= this.reachMm(Math.abs(share))) {
        return hit;
      }
    }
  }
}
