// The Area tool, which outlines ground to give it a cost.
import { rectangle } from '../geometry.ts';
import type { Pair, Point } from '../level.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { reachPx } from '../scene/viewport.ts';
import { snapped } from './drags.ts';
import { addArea } from './edits.ts';
import { boundsOf } from './rings.ts';
import { floorAt, markSize } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

const NEW_COST = 3;

export class AreaTool implements Tool {
  readonly hint =
    'Click each corner, and end with Enter or a click on a corner. Two corners make a rectangle.';
  private readonly workspace: Workspace;
  private corners: Point[] = [];
  private cursor: Point | undefined;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  get isUnfinished(): boolean {
    return this.corners.length > 1;
  }

  hover(pointer: PointerEvent): void {
    this.cursor = this.corners.length > 0 ? this.pointAt(pointer) : undefined;
  }

  click(pointer: PointerEvent): void {
    const { viewport } = this.workspace.world;
    const point = this.pointAt(pointer);
    if (this.corners.some((corner) => viewport.pixelsFrom(pointer, corner) < reachPx(pointer))) {
      this.finish();
    } else if (point) {
      this.corners.push(point);
    }
  }

  draw(lines: Lines): void {
    const { corners, cursor } = this;
    lines.line(corners, PALETTE.own);
    for (const corner of corners) {
      lines.ring(corner, markSize(this.workspace), PALETTE.own);
    }
    if (cursor && corners.length > 0) {
      lines.dashed([corners[corners.length - 1], cursor, corners[0]], PALETTE.own);
    }
  }

  finish(): void {
    const { corners } = this;
    this.corners = [];
    if (corners.length > 1) {
      const ring = corners.map(({ x, z }): Pair => [x, z]);
      const outline = ring.length === 2 ? rectangle(...boundsOf(ring)) : ring;
      const heights = this.workspace.floors.storeys.heightsOfArea(outline, corners);
      this.workspace.add('area', addArea(ring, NEW_COST, heights));
    }
  }

  cancel(): boolean {
    return this.corners.splice(0).length > 0;
  }

  /** A corner may lie beside the ground, at the height of the last one. */
  private pointAt(pointer: PointerEvent): Point | undefined {
    const { viewport, terrain } = this.workspace.world;
    const inAir = viewport.pickAtHeight(pointer, this.corners.at(-1)?.y ?? terrain.bounds.max.y);
    return floorAt(this.workspace, pointer) ?? (inAir && snapped(inAir, pointer));
  }
}
