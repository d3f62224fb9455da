// What the editor can do to an object's patrol.
import { nearestOnSegment, pointOf } from '../geometry.ts';
import type { Triple } from '../level.ts';
import { rounded, setDynamicKey, withPoint } from './edits.ts';
import type { Edit } from './edits.ts';
import { valueAt, withItem, withoutValue, withValue } from './json-text.ts';
import type { Path } from './json-text.ts';

const PATROL_SPEED = 1.5;
/** The way back to a patrol's start is looked for among this many of its last points. */
const RETURN_BEND_LIMIT = 64;

/** Returns the points that a leg needs between its ends. */
type Bends = (from: Triple, to: Triple) => Triple[];

/** Heights do not count, and the point may have been rounded. */
function isOnLeg(point: Triple, from: Triple, to: Triple): boolean {
  const { x, z } = nearestOnSegment(pointOf(from), pointOf(to), pointOf(point));
  return Math.hypot(x - point[0], z - point[2]) < 0.01;
}

/** Counts the points at the end of a round that are only the bends of its way back to the start. */
function countReturnBends(points: Triple[], bends: Bends): number {
  for (let count = Math.min(points.length - 2, RETURN_BEND_LIMIT); count > 0; count--) {
    const [stop, ...rest] = points.slice(-count - 1);
    if (
      rest.every((point) => isOnLeg(point, stop, points[0])) &&
      String(bends(stop, points[0]).map((point) => rounded(point))) === String(rest)
    ) {
      return count;
    }
  }
  return 0;
}

/**
 * Adds a last stop to a round, with the bends of the legs to it and back from it. A new patrol leads
 * from where the object stands.
 */
export function extendPatrol(object: number, stop: Triple, bends: Bends): Edit {
  return (text, level) => {
    const { patrol, at } = level.objects[object];
    const old = patrol?.points ?? [at];
    const kept = old.length - countReturnBends(old, bends);
    const end = rounded(stop);
    const added = [...bends(old[kept - 1], end), end, ...bends(end, old[0])].map((point) =>
      rounded(point),
    );
    if (!patrol) {
      const fresh = { points: [at, ...added], speed: PATROL_SPEED };
      return setDynamicKey(object, 'patrol', fresh)(text, level);
    }
    const points = ['objects', object, 'patrol', 'points'];
    text = old.slice(kept).reduce((rest) => withoutValue(rest, [...points, kept]), text);
    return added.reduce((rest, point) => withValue(rest, [...points, -1], point), text);
  };
}

export function insertWaypoint(object: number, index: number, at: Triple): Edit {
  return (text) => withItem(text, ['objects', object, 'patrol', 'points'], index, rounded(at));
}

/** An object that stands at its patrol's first point stays at the first point. */
function keepingStart(object: number, change: (text: string, points: Path) => string): Edit {
  return (text, level) => {
    const { at, patrol } = level.objects[object];
    const path = ['objects', object];
    const points = [...path, 'patrol', 'points'];
    const changed = change(text, points);
    const [before, after] = [text, changed].map((each) => valueAt(each, [...points, 0]));
    const follows = level.file.objects[object].at && String(patrol?.points[0]) === String(at);
    return follows && String(before) !== String(after)
      ? withValue(changed, [...path, 'at'], after)
      : changed;
  };
}

export function moveWaypoint(object: number, index: number, to: Triple): Edit {
  return keepingStart(object, (text, points) => withPoint(text, [...points, index], to));
}

/** A patrol that would have one point left goes. */
export function removeWaypoint(object: number, index: number): Edit {
  return (text, level) =>
    (level.objects[object].patrol?.points.length === 2
      ? setDynamicKey(object, 'patrol', null)
      : keepingStart(object, (rest, points) => withoutValue(rest, [...points, index])))(
      text,
      level,
    );
}
