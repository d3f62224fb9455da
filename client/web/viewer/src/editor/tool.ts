// What all of the editor's tools have in common.
import { Line3, Vector3 } from 'three';
import type { Point } from '../level.ts';
import type { Drag } from '../scene/gestures.ts';
import type { Lines } from '../scene/lines.ts';
import { reachPx } from '../scene/viewport.ts';
import type { Target } from '../scene/world-scene.ts';
import { snapped } from './drags.ts';
import type { Subject } from './selection.ts';
import type { Workspace } from './workspace.ts';

export interface Tool {
  /** A line on how to use it. */
  readonly hint: string;
  /** The tool holds work that is not yet in the draft. */
  readonly isUnfinished?: boolean;
  click(pointer: PointerEvent): void;
  hover?(pointer: PointerEvent): void;
  grab?(pointer: PointerEvent): Drag | undefined;
  draw?(lines: Lines): void;
  /** Puts unfinished work into the draft. */
  finish?(): void;
  /** Drops unfinished work, and returns true if there was any. */
  cancel?(): boolean;
}

/** Returns the snapped point of the floor under the pointer. */
export function floorAt({ floors }: Workspace, pointer: PointerEvent): Point | undefined {
  const seen = floors.under(pointer).at(0);
  const point = seen && snapped(seen, pointer);
  return point && (floors.beneath(point) ?? point);
}

/** Returns where a character would stand. On a walkway, that is within the bypass of its edge. */
export function standAt(workspace: Workspace, pointer: PointerEvent): Point | undefined {
  const { world } = workspace;
  return world.pick(pointer)?.link ? world.pickStand(pointer) : floorAt(workspace, pointer);
}

/** Picks as the scene does, and also by the line of an edge, since a jump has no walkway there. */
export function targetAt(workspace: Workspace, pointer: PointerEvent): Target | undefined {
  const { viewport, walkways } = workspace.world;
  const target = workspace.world.pick(pointer);
  if (target?.object !== undefined) {
    return target;
  }
  const spot = new Vector3(pointer.clientX, pointer.clientY);
  const link = walkways.links.find(({ edge, from, to, object }) => {
    if (edge.kind === 'walk') {
      return false;
    }
    const ends = [from, to].map((end) => viewport.project(end));
    const line = new Line3(...ends.map(({ x, y }) => new Vector3(x, y)));
    const awayPx = line.closestPointToPoint(spot, true, new Vector3()).distanceTo(spot);
    return awayPx < reachPx(pointer) / 2 && subjectOf(workspace, object) !== undefined;
  });
  return link ? { point: link.from, object: link.object, link } : target;
}

/** Returns nothing for an object that a level file brings. */
export function subjectOf({ level }: Workspace, id: string | undefined): Subject | undefined {
  const index = level.file.objects.findIndex((object) => object.id === id);
  return index < 0 ? undefined : { kind: 'object', index };
}

/** The radius of a mark that keeps its size on screen. */
export function markSize({ world }: Workspace): number {
  return world.viewport.range / 200;
}
