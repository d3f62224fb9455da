// The Draw tool, which adds an edge of a graph with each click.
import { distance, nearestOnSegment, toModel } from '../geometry.ts';
import type { Point } from '../level.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { reachPx } from '../scene/viewport.ts';
import { toast } from '../ui/dom.ts';
import { snapped, tripleOf } from './drags.ts';
import { addModel, rounded } from './edits.ts';
import { addEdge, JOIN_DISTANCE } from './graph-edits.ts';
import type { Handles } from './handles.ts';
import { floorAt, markSize, subjectOf } from './tool.ts';
import type { Tool } from './tool.ts';
import type { SelectedObject, Workspace } from './workspace.ts';

/** A click this near to an edge, in metres, is on it. */
const EDGE_REACH = 0.65;

export class DrawTool implements Tool {
  readonly hint =
    'Click from node to node, and end with Esc or a second click. With nothing selected, it draws a new bridge.';
  private readonly workspace: Workspace;
  private readonly handles: Handles;
  /** Where the edge being drawn begins. */
  private pen: Point | undefined;
  private cursor: Point | undefined;

  constructor(workspace: Workspace, handles: Handles) {
    this.workspace = workspace;
    this.handles = handles;
  }

  /** The selected object, if it can have a graph. */
  private get owner(): SelectedObject | undefined {
    const { selected } = this.workspace;
    return selected?.object.dynamic ? undefined : selected;
  }

  hover(pointer: PointerEvent): void {
    this.cursor = this.pen && this.pointAt(pointer);
  }

  click(pointer: PointerEvent): void {
    const { workspace, pen } = this;
    const target = workspace.world.pick(pointer);
    if (!pen && !this.owner && target?.link) {
      workspace.select(subjectOf(workspace, target.object));
    }
    const next = this.pointAt(pointer);
    const { owner } = this;
    this.pen = this.cursor = next;
    if (!pen || !next) {
      return;
    }
    if (distance(pen, next) < JOIN_DISTANCE) {
      this.pen = undefined;
    } else if (!owner) {
      const nodes = [[0, 0, 0], rounded(toModel({ at: pen, yaw: 0 }, next))];
      const graph = { nodes, edges: [{ from: 0, to: 1 }] };
      workspace.add('object', addModel('bridge', { graph }, tripleOf(pen)));
    } else if (
      !workspace.apply(addEdge(owner.index, toModel(owner.pose, pen), toModel(owner.pose, next)))
    ) {
      toast('An edge is there already.');
    }
  }

  draw(lines: Lines): void {
    if (this.pen) {
      lines.ring(this.pen, markSize(this.workspace), PALETTE.own);
      lines.dashed([this.pen, this.cursor ?? this.pen], PALETTE.own);
    }
  }

  cancel(): boolean {
    const wasDrawing = this.pen !== undefined;
    this.pen = undefined;
    return wasDrawing;
  }

  /** A node or an edge draws the point to it. Over a gap, the point stays at the pen's height. */
  private pointAt(pointer: PointerEvent): Point | undefined {
    const { world } = this.workspace;
    const handle = this.handles.at(pointer);
    if (handle?.kind === 'node') {
      return handle.at;
    }
    const { link, point } = world.pick(pointer) ?? {};
    if (point && link && link.object === this.owner?.object.id) {
      const onEdge = nearestOnSegment(link.from, link.to, point);
      if (
        distance(onEdge, point) < EDGE_REACH ||
        world.viewport.pixelsFrom(pointer, onEdge) < reachPx(pointer)
      ) {
        return onEdge;
      }
    }
    const inAir = this.pen && world.viewport.pickAtHeight(pointer, this.pen.y);
    return floorAt(this.workspace, pointer) ?? (inAir && snapped(inAir, pointer));
  }
}
