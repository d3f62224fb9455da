// Joins the paths that a character has yet to walk into one list of waypoints with times.
import { indexAt } from './state.ts';
import type { QueuedPath } from './state.ts';
import type { Point, Waypoint } from '../types.ts';
import { toPoint } from '../wire.ts';

export function wayAhead(paths: QueuedPath[], nowMs: number): Waypoint[] {
  const way: Waypoint[] = [];
  const add = (position: Point, timeMs: number): void => {
    const last = way.at(-1);
    const { x, y, z } = last?.position ?? {};
    if (last?.timeMs !== timeMs || x !== position.x || y !== position.y || z !== position.z) {
      way.push({ position, timeMs });
    }
  };
  const ahead = paths.slice(indexAt(paths, nowMs));
  for (const [index, { motion, path }] of ahead.entries()) {
    const fromMs = Math.max(motion.startMs, nowMs);
    const untilMs = ahead.at(index + 1)?.motion.startMs ?? Infinity;
    add(toPoint(motion.position(fromMs)), index === 0 ? nowMs : fromMs);
    add(toPoint(motion.position(fromMs)), fromMs);
    for (let point = 1; point < path.points.length; point++) {
      const timeMs = motion.reachedMs(point);
      if (timeMs > untilMs) {
        add(toPoint(motion.position(untilMs)), untilMs);
        break;
      }
      if (timeMs > fromMs) {
        add(path.points[point], timeMs);
      }
    }
  }
  return way;
}
