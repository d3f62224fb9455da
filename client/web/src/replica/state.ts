// What the replica keeps of each character and object.
import type { Smoothing } from './smoothing.ts';
import type { Motion } from '../motion.ts';
import type { Path, WorldObject } from '../types.ts';

export interface QueuedPath {
  path: Path;
  motion: Motion;
  jumps: boolean;
}

export interface Character {
  radiusMm: number;
  data: Uint8Array;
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

export function indexAt(paths: QueuedPath[], timeMs: number): number {
  let index = Math.max(paths.length - 1, 0);
  while (index > 0 && paths[index].motion.startMs > timeMs) {
    index--;
  }
  return index;
}
