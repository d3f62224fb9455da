// Turns the answers to queries into what a game sees.
import { HIT_KINDS, READ } from './schema.ts';
import type { Hit, Point } from './types.ts';
import { toPoint } from './wire.ts';
import type { Fields } from './wire.ts';

export function readPoint(fields: Fields): Point | undefined {
  const { at } = READ.point(fields);
  return at && toPoint(at);
}

export function readHit(fields: Fields, idOf: (number: number) => number): Hit {
  const hit = READ.hit(fields);
  const [kind, [x, z]] = [HIT_KINDS[hit.kind] ?? 'unknown', hit.along];
  const length = Math.hypot(x, z) || 1;
  const normal = { x: z / length, y: 0, z: (0 - x) / length };
  return {
    kind,
    at: toPoint(hit.at),
    normal,
    object: kind === 'object' ? idOf(hit.object) : undefined,
  };
}
