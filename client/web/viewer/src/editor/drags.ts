// Turns a drag of the selection, or of one of its handles, into an edit for each place of the pointer.
import { pointOf, toModel, toWorld } from '../geometry.ts';
import type { Pair, Point, Triple } from '../level.ts';
import * as edits from './edits.ts';
import type { Edit } from './edits.ts';
import { moveNode } from './graph-edits.ts';
import type { Handle } from './handles.ts';
import { insertWaypoint, moveWaypoint } from './patrol-edits.ts';
import { boundsOf } from './rings.ts';
import { nearestInHeight } from './storeys.ts';
import type { SelectedObject, Workspace } from './workspace.ts';

const SNAPS_PER_METRE = 10;

export type DragEdit = (pointer: PointerEvent) => Edit;
type Mover = (pointer: PointerEvent) => Point;

export function tripleOf({ x, y, z }: Point): Triple {
  return [x, y, z];
}

function snap(value: number, { altKey }: PointerEvent): number {
  return altKey ? value : Math.round(value * SNAPS_PER_METRE) / SNAPS_PER_METRE;
}

/** Snaps a point to the grid in plan, unless Alt is held. */
export function snapped({ x, y, z }: Point, pointer: PointerEvent): Point {
  return { x: snap(x, pointer), y, z: snap(z, pointer) };
}

/** Moves a point straight up and down. */
function lifter({ world: { viewport } }: Workspace, at: Point, start: PointerEvent): Mover {
  const pixelsPerMetre = Math.max(
    viewport.project(at).y - viewport.project({ ...at, y: at.y + 1 }).y,
    2,
  );
  return (pointer) => ({
    ...at,
    y: at.y + snap((start.clientY - pointer.clientY) / pixelsPerMetre, pointer),
  });
}

/**
 * Slides a point so that it keeps its place beside the pointer: over the floors that the camera
 * sees if `isGrounded`, and otherwise at its own height. Over a gap it keeps its last height.
 */
function slider(workspace: Workspace, at: Point, start: PointerEvent, isGrounded: boolean): Mover {
  const { world, floors, selected } = workspace;
  const spot = world.viewport.project(at);
  let last = at;
  // A point that begins behind another floor stays on its own until it comes into view.
  let isHidden = true;
  const move: Mover = ({ clientX, clientY }) => {
    const aim = {
      clientX: spot.x + clientX - start.clientX,
      clientY: spot.y + clientY - start.clientY,
    };
    const seen = isGrounded ? floors.under(aim, selected?.object.id) : [];
    const own = nearestInHeight(seen, last.y);
    isHidden &&= own !== seen.at(0);
    last = (isHidden ? own : seen.at(0)) ?? world.viewport.pickAtHeight(aim, last.y) ?? last;
    return last;
  };
  move(start);
  return move;
}

/** Moves a point by the rules of snapping, of Shift, and of standing on the ground. */
function mover(workspace: Workspace, at: Point, start: PointerEvent, isGrounded = true): Mover {
  if (start.shiftKey) {
    return lifter(workspace, at, start);
  }
  const ground = isGrounded && workspace.followsGround;
  const floorOf = (point: Point) => workspace.floors.beneath(point, workspace.selected?.object.id);
  const slide = slider(workspace, at, start, ground);
  return (pointer) => {
    const to = snapped(slide(pointer), pointer);
    return (ground && floorOf(to)) || to;
  };
}

/** The point by which an object stands: its graph's node that is nearest to a floor, or the middle of its base. */
export function footOf({ floors }: Workspace, { model, pose }: SelectedObject): Point {
  const gap = (point: Point) =>
    Math.abs((floors.storeys.nearest(point)?.y ?? Number.MAX_VALUE) - point.y);
  const nodes = model.nodes.map((node) => toWorld(pose, node));
  if (!model.shape || nodes.length > 0) {
    const gaps = nodes.map(gap);
    return nodes[gaps.indexOf(gaps.reduce((a, b) => Math.min(a, b)))];
  }
  const [minX, minZ, maxX, maxZ] = boundsOf(model.shape.outline);
  return toWorld(pose, [(minX + maxX) / 2, 0, (minZ + maxZ) / 2]);
}

/** Moves an object, and keeps its patrol on the ground if the workspace follows it. */
export function objectMove({ floors, followsGround }: Workspace, index: number, to: Triple): Edit {
  return edits.moveObject(
    index,
    to,
    followsGround ? (from, end) => floors.carry(from, end) : undefined,
  );
}

export function dragObject(
  workspace: Workspace,
  selected: SelectedObject,
  start: PointerEvent,
): DragEdit {
  const { floors, followsGround } = workspace;
  const { index, object, pose } = selected;
  if (start.shiftKey) {
    const lift = lifter(workspace, pose.at, start);
    return (pointer) => edits.moveObject(index, tripleOf(lift(pointer)));
  }
  const foot = footOf(workspace, selected);
  const [dx, dy, dz] = [foot.x - pose.at.x, foot.y - pose.at.y, foot.z - pose.at.z];
  const floor = followsGround ? floors.settle(foot, object.id) : foot;
  const slide = slider(workspace, floor, start, followsGround);
  return (pointer) => {
    const end = slide(pointer);
    const { x, z } = snapped({ x: end.x - dx, y: 0, z: end.z - dz }, pointer);
    const exact = followsGround && floors.beneath({ x: x + dx, y: end.y, z: z + dz }, object.id);
    return objectMove(workspace, index, [x, (exact || end).y - dy, z]);
  };
}

export function dragSpawn(workspace: Workspace, index: number, start: PointerEvent): DragEdit {
  const move = mover(workspace, pointOf(workspace.level.spawns[index]), start);
  return (pointer) => edits.moveSpawn(index, tripleOf(move(pointer)));
}

export function dragArea(
  workspace: Workspace,
  index: number,
  grip: Point,
  start: PointerEvent,
): DragEdit {
  const slide = slider(workspace, grip, start, workspace.followsGround);
  return (pointer) => {
    const { x, y, z } = slide(pointer);
    const shift = snapped({ x: x - grip.x, y: y - grip.y, z: z - grip.z }, pointer);
    return edits.moveArea(index, tripleOf(shift));
  };
}

export function dragAreaCorner(
  workspace: Workspace,
  area: number,
  handle: Handle,
  start: PointerEvent,
): DragEdit {
  const move = mover(workspace, handle.at, start);
  return (pointer) => {
    const { x, z } = move(pointer);
    return handle.isNew
      ? edits.changeArea(area, edits.addCorner(handle.index, [x, z]))
      : edits.moveAreaCorner(area, handle.index, [x, z]);
  };
}

export function dragObjectPart(
  workspace: Workspace,
  { index: object, object: { id }, pose }: SelectedObject,
  { kind, index, at, isNew }: Handle,
  start: PointerEvent,
): DragEdit {
  if (kind === 'corner') {
    const slide = slider(workspace, at, start, false);
    return (pointer) => {
      const { x, z } = snapped(pointOf(toModel(pose, slide(pointer))), pointer);
      const to: Pair = [x, z];
      return edits.changeOutline(object, (isNew ? edits.addCorner : edits.moveCorner)(index, to));
    };
  }
  if (kind === 'waypoint') {
    const move = mover(workspace, at, start);
    return (pointer) => {
      const to = tripleOf(move(pointer));
      return isNew ? insertWaypoint(object, index, to) : moveWaypoint(object, index, to);
    };
  }
  // A node in the air, as in the middle of an arch, stays at its height.
  const move = mover(workspace, at, start, workspace.floors.beneath(at, id) !== undefined);
  return (pointer) => moveNode(object, index, toModel(pose, move(pointer)));
}
