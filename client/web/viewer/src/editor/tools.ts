// What the pointer does in the editor, tool by tool.
import { lengthOf, pointOf, toModel, toWorld } from '../geometry.ts';
import type { Explanation, Pair, Point, Triple } from '../level.ts';
import type { Drag, Gestures } from '../scene/gestures.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE, reasonColor } from '../scene/palette.ts';
import { byId, report, setText, tooltip } from '../ui/dom.ts';
import { Toolbar } from '../ui/toolbar.ts';
import type { Workspace, Handle, Selected } from './workspace.ts';
import * as edits from './edits.ts';

const SNAPS_PER_METRE = 10;
const NEW_BOX = { box: [2, 2, 2] };

/** Snaps a point to the grid, unless Alt is held. */
function snapped({ x, y, z }: Point, pointer: PointerEvent): Point {
  const snap = (value: number) =>
    pointer.altKey ? value : Math.round(value * SNAPS_PER_METRE) / SNAPS_PER_METRE;
  return { x: snap(x), y, z: snap(z) };
}

function describeResult({ status, points }: Explanation): string {
  const length = `${lengthOf(points.map(pointOf)).toFixed(2)} m`;
  if (status === 'no_start') {
    return 'There is nowhere to stand at the start.';
  }
  return status === 'reached'
    ? `Reached in ${length}.`
    : `Cut off: the path stops short after ${length}.`;
}

export class Tools implements Gestures {
  /** What the Place tool puts down: a model's name, or undefined for a new one. */
  model: string | undefined;
  radius: number;
  readonly bar = new Toolbar({
    Select:
      'Click an object. Drag it, its corners or its nodes; with Shift, a node goes up and down.',
    Place: 'Click the ground to place a copy of the model that is chosen on the right.',
    Draw: 'Click from node to node, and press Esc to end. With nothing selected, it draws a new bridge.',
    Path: 'Click a start and a goal. The path follows your edits.',
  });
  private readonly workspace: Workspace;
  /** Where the edge being drawn begins: a node of the selected object, or a place for a new one. */
  private pen: number | Point | undefined;
  private cursor: Point | undefined;
  private ends: Point[] = [];
  private path: Explanation | undefined;
  /** Each click of the pen builds on what the last one made. */
  private drawing = Promise.resolve();

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.radius = workspace.draft.level.radius;
    this.bar.onChange = () => (this.pen = undefined);
  }

  /** Stops drawing edges, or else clears the selection. */
  cancel(): void {
    if (this.pen === undefined) {
      this.workspace.select(undefined);
    }
    this.stopDrawing();
  }

  stopDrawing(): void {
    this.drawing = this.drawing.then(() => (this.pen = undefined));
  }

  async replan(): Promise<void> {
    const { ends } = this;
    const path =
      ends.length === 2
        ? await this.workspace.draft.tryPath(ends[0], ends[1], this.radius)
        : undefined;
    if (ends === this.ends) {
      this.path = path;
      setText(byId('verdict'), path ? describeResult(path) : '');
      byId('verdict').classList.toggle('reached', path?.status === 'reached');
    }
  }

  drawMarkers(lines: Lines): void {
    const size = this.workspace.world.viewport.range / 200;
    const color = reasonColor(this.path?.status === 'partial' ? 'blocked' : 'move');
    lines.line(this.path?.points.map(pointOf) ?? [], color);
    for (const end of this.ends) {
      lines.ring(end, size, color);
    }
    const start = this.penPoint();
    if (start) {
      lines.ring(start, size, PALETTE.own);
      lines.dashed([start, this.cursor ?? start], PALETTE.own);
    }
  }

  hover(pointer: PointerEvent): void {
    const { world } = this.workspace;
    const handle = this.workspace.handleAt(pointer);
    this.cursor = handle?.at ?? this.floorAt(pointer);
    tooltip(
      pointer,
      this.bar.current === 'Select' && !handle ? world.pick(pointer)?.object : undefined,
    );
    world.viewport.canvas.style.cursor =
      this.bar.current === 'Select' ? (handle ? 'move' : '') : 'crosshair';
  }

  click(pointer: PointerEvent): void {
    const floor = this.floorAt(pointer);
    if (this.bar.current === 'Select') {
      this.pick(pointer);
    } else if (this.bar.current === 'Draw') {
      this.drawing = this.drawing.then(() => this.draw(pointer)).catch(report);
    } else if (this.bar.current === 'Place' && floor) {
      void this.create(this.model, 'box', NEW_BOX, floor);
    } else if (floor) {
      this.ends = this.ends.length === 1 ? [...this.ends, floor] : [floor];
      this.replan().catch(report);
    }
  }

  grab(pointer: PointerEvent): Drag | undefined {
    const { selected } = this.workspace;
    if (!selected || this.bar.current !== 'Select') {
      return undefined;
    }
    const handle = this.workspace.handleAt(pointer);
    if (handle) {
      return handle.kind === 'node'
        ? this.dragNode(selected, handle, pointer)
        : this.dragCorner(selected, handle);
    }
    // Only what is selected moves, so that turning the camera never shifts a building.
    const target = this.workspace.world.pick(pointer);
    return target?.object === selected.object.id
      ? this.dragObject(selected, target.point)
      : undefined;
  }

  /** Returns the floor under the pointer. Over a gap, the point stays at the pen's height. */
  private floorAt(pointer: PointerEvent): Point | undefined {
    const { world } = this.workspace;
    const start = this.penPoint();
    const point =
      world.pickFloor(pointer) ?? (start && world.viewport.pickAtHeight(pointer, start.y));
    return point && snapped(point, pointer);
  }

  private penPoint(): Point | undefined {
    const { selected } = this.workspace;
    if (typeof this.pen !== 'number') {
      return this.pen;
    }
    const node = selected?.model.nodes.at(this.pen);
    return selected && node && toWorld(selected.pose, node);
  }

  private pick(pointer: PointerEvent): void {
    const handle = this.workspace.handleAt(pointer);
    const target = this.workspace.world.pick(pointer);
    if (handle) {
      this.workspace.select(this.workspace.selected?.object.id, handle);
    } else {
      const isOwnEdge = target?.link && target.object === this.workspace.selected?.object.id;
      this.workspace.select(
        target?.object,
        isOwnEdge && target.link ? { kind: 'edge', index: target.link.index } : undefined,
      );
    }
  }

  /** Places a copy of `model`, or with none, of a new model that is named after `stem`. */
  private async create(model: string | undefined, stem: string, fresh: object, { x, y, z }: Point) {
    const { models, objects } = this.workspace.draft.level;
    const ids = objects.map(({ id }) => id);
    const name = model ?? edits.freeName(stem, [...models.map((other) => other.name), ...ids]);
    const id = model ? edits.freeName(model, ids) : name;
    const steps = [
      ...(model ? [] : [edits.addModel(name, fresh)]),
      edits.addObject(id, name, [x, y, z]),
    ];
    const made = await this.workspace.apply(...steps);
    if (made) {
      this.workspace.select(id);
    }
    return made;
  }

  private async draw(pointer: PointerEvent): Promise<void> {
    const { workspace, pen } = this;
    const { selected } = workspace;
    const handle = workspace.handleAt(pointer);
    const next = handle?.kind === 'node' ? handle.index : this.floorAt(pointer);
    if (pen === undefined || next === undefined || next === pen) {
      this.pen = next === pen ? undefined : next;
    } else if (selected) {
      const [from, to] = [pen, next].map((end) =>
        typeof end === 'number' ? end : toModel(selected.pose, end),
      );
      if (await workspace.apply(edits.addEdge(selected.object.id, from, to))) {
        this.pen =
          typeof next === 'number' ? next : (workspace.selected?.model.nodes.length ?? 0) - 1;
      }
    } else if (typeof pen !== 'number' && typeof next !== 'number') {
      const far = edits.rounded(toModel({ at: pen, yaw: 0 }, next));
      const graph = { nodes: [[0, 0, 0], far], edges: [{ from: 0, to: 1 }] };
      this.pen = (await this.create(undefined, 'bridge', { graph }, pen)) ? 1 : pen;
    }
  }

  /** `show` changes the level in place, and `commit` makes the edit that does the same. */
  private drag(show: (pointer: PointerEvent) => void, commit: () => edits.Edit): Drag {
    return {
      move: (pointer) => {
        show(pointer);
        this.workspace.redraw();
      },
      end: () => void this.workspace.apply(commit()),
    };
  }

  private dragObject({ object }: Selected, grip: Point): Drag {
    const from = object.at;
    const show = (pointer: PointerEvent) => {
      const { x, z } = this.workspace.world.viewport.pickAtHeight(pointer, grip.y) ?? grip;
      const to = snapped({ x: from[0] + x - grip.x, y: from[1], z: from[2] + z - grip.z }, pointer);
      object.at = [to.x, to.y, to.z];
    };
    return this.drag(show, () => edits.moveObject(object.id, from, object.at));
  }

  private dragNode({ object, model, pose }: Selected, handle: Handle, start: PointerEvent): Drag {
    const { viewport } = this.workspace.world;
    const { at, index } = handle;
    const pixelsPerMetre = Math.max(
      viewport.project(at).y - viewport.project({ ...at, y: at.y + 1 }).y,
      2,
    );
    const show = (pointer: PointerEvent) => {
      const rise =
        Math.round(((start.clientY - pointer.clientY) / pixelsPerMetre) * SNAPS_PER_METRE) /
        SNAPS_PER_METRE;
      const to = start.shiftKey
        ? { ...at, y: at.y + rise }
        : snapped(viewport.pickAtHeight(pointer, at.y) ?? at, pointer);
      model.nodes[index] = toModel(pose, to);
    };
    this.workspace.select(object.id, handle);
    return this.drag(show, () => edits.moveNode(object.id, index, model.nodes[index]));
  }

  private dragCorner(
    { object, model, pose }: Selected,
    { kind, index, at }: Handle,
  ): Drag | undefined {
    const shape = model.shape;
    if (!shape) {
      return undefined;
    }
    const [before, after] = [
      shape.outline.slice(0, kind === 'side' ? index + 1 : index),
      shape.outline.slice(index + 1),
    ];
    const show = (pointer: PointerEvent) => {
      const local: Triple = toModel(
        pose,
        this.workspace.world.viewport.pickAtHeight(pointer, at.y) ?? at,
      );
      const { x, z } = snapped(pointOf(local), pointer);
      shape.outline = [...before, [x, z] as Pair, ...after];
    };
    this.workspace.select(object.id);
    return this.drag(show, () => edits.setOutline(object.id, shape.outline, shape.size[1]));
  }
}
