// What the replica keeps of each character and object.
import type { Smoothing } from './smoothing.ts';
import type { Motion } from '../motion.ts';
import type { Character, LegKind, Path, WorldObject } from '../types.ts';

export interface QueuedPath {
  path: Path;
  motion: Motion;
  jumps: boolean;
  yawMdeg: number | undefined;
  /** How the paths before this one left the character facing. */
  earlierYawMdeg: number;
}

export interface ViewCharacter {
  about: Character;
  radiusMm: number;
  /** Set while the character has been told to `face`. The yaw serves if the target is not in view. */
  facing: { yawMdeg: number; target: number } | undefined;
  /** A host's cap on its speed, which holds before `untilMs`. */
  limit: { speedMmS: number; untilMs: number };
  /** The path queue, by start time: the path that is being drawn, and any after it. */
  paths: QueuedPath[];
  smoothing: Smoothing;
  /** True if the newest path ends in an arrival that has not been announced. */
  arrivalPending: boolean;
  reported?: { queued: QueuedPath; viewObject: ViewObject };
}

export interface ViewObject {
  object: WorldObject;
  track: Motion;
  smoothing: Smoothing;
}

/** It matches `filter_blocks` in shared/geometry/collision_filter.h. */
export function blocks({ sensor, lock, layer }: WorldObject, character: Character): boolean {
  const hasKey = lock !== undefined && character.keys.includes(lock);
  return !sensor && !hasKey && (layer === undefined || layer === character.layer);
}

/** A jump or a drop is over with its path, but a character may rest on a ladder. */
export function kindAt({ path: { kind }, motion }: QueuedPath, timeMs: number): LegKind {
  return (kind === 'jump' || kind === 'drop') && timeMs >= motion.endMs ? 'walk' : kind;
}

export function indexAt(paths: QueuedPath[], timeMs: number): number {
  let index = Math.max(paths.length - 1, 0);
  while (index > 0 && paths[index].motion.startMs > timeMs) {
    index--;
  }
  return index;
}
