// What the replica keeps of each character and object.
import type { Drawing } from './drawing.ts';
import type { Motion } from './motion.ts';
import type { Path, WorldObject } from './types.ts';

export interface Walk {
  path: Path;
  motion: Motion;
  jumps: boolean;
}

export interface Character {
  radiusMm: number;
  data: Uint8Array;
  /** By start time: the one that is being drawn, and any after it. */
  walks: Walk[];
  drawing: Drawing;
  /** Its newest path will end in an arrival. */
  travelling: boolean;
  reported?: { walk: Walk; thing: Thing };
}

export interface Thing {
  object: WorldObject;
  track: Motion;
  drawing: Drawing;
}

export function indexAt(walks: Walk[], timeMs: number): number {
  let index = Math.max(walks.length - 1, 0);
  while (index > 0 && walks[index].motion.startMs > timeMs) {
    index--;
  }
  return index;
}
