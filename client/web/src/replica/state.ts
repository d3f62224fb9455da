// What the replica keeps of each character and object.
import type { Smoothing } from './smoothing.ts';
import type { Solid } from '../geometry/solid.ts';
import type { Motion } from '../motion.ts';
import type { Character, LegKind, Path, WorldObject } from '../types.ts';

/** What drawing needs of a path, whether it is the server's or a guess. */
export interface Stretch {
  motion: Motion;
  kind: LegKind;
  keepsYaw: boolean;
  yawMdeg: number | undefined;
  /** How the paths before this one left the character facing. */
  earlierYawMdeg: number;
}

export interface QueuedPath extends Stretch {
  path: Path;
  jumps: boolean;
}

/** How a character has been told to `face`. The yaw serves if the target is not in view. */
export interface Facing {
  yawMdeg: number;
  target: number;
}

/** A host's cap on a character's speed, which holds before `untilMs`. */
export interface Limit {
  speedMmS: number;
  untilMs: number;
}

export interface ViewCharacter {
  about: Character;
  radiusMm: number;
  facing: Facing | undefined;
  limit: Limit;
  /** It is undefined unless a host has set it. */
  isSolid: boolean | undefined;
  /** The path queue, by start time: a little of the past, the path in force, and any after it. */
  paths: QueuedPath[];
  smoothing: Smoothing;
  /** True if the newest path ends in an arrival that has not been announced. */
  arrivalPending: boolean;
  reported?: { queued: QueuedPath; viewObject: ViewObject };
}

export interface ViewObject {
  object: WorldObject;
  /** It is undefined for an object with no shape. */
  solid: Solid | undefined;
  yawMdeg: number;
  /** A number that differs for each object and each change to one. */
  revision: number;
  track: Motion;
  smoothing: Smoothing;
}

/** It matches `filter_blocks` in shared/geometry/collision_filter.h. */
export function blocks({ sensor, lock, layer }: WorldObject, character: Character): boolean {
  const hasKey = lock !== undefined && character.keys.includes(lock);
  return !sensor && !hasKey && (layer === undefined || layer === character.layer);
}

export const isAirborne = (kind: LegKind) => kind === 'jump' || kind === 'drop';

/** A jump or a drop is over with its path, but a character may rest on a ladder. */
export function kindAt({ kind, motion }: Stretch, timeMs: number): LegKind {
  return isAirborne(kind) && timeMs >= motion.endMs ? 'walk' : kind;
}

/** The path in force at a time. There must be one. */
export const stretchAt = <Item extends Stretch>(paths: Item[], timeMs: number) =>
  paths[indexAt(paths, timeMs)];

export function indexAt(paths: Stretch[], timeMs: number): number {
  let index = Math.max(paths.length - 1, 0);
  while (index > 0 && paths[index].motion.startMs > timeMs) {
    index--;
  }
  return index;
}
