// The Area tool, which outlines ground to give it a cost.
import type { Pair, Point } from '../level.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { reachPx } from '../scene/viewport.ts';
import { snapped } from './drags.ts';
import { addArea, boundsOf } from './edits.ts';
import { nearestInHeight } from './floors.ts';
import { floorAt, markSize } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

const NEW_COST = 3;
const SAMPLES_A_SIDE = 9;
/** An area on one storey reaches this far, in metres, above and below its floor. */
const STOREY_MARGIN = 0.5;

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
      this.workspace.add('area', addArea(ring, NEW_COST, this.storeyOf(corners, ring)));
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

  /** Returns the heights of the floor that was clicked, if another lies above or below it. */
  private storeyOf(corners: Point[], ring: Pair[]): [number, number] | undefined {
    const [minX, minZ, maxX, maxZ] = boundsOf(ring);
    const y = corners.reduce((sum, corner) => sum + corner.y, 0) / corners.length;
    const share = (step: number) => (Math.floor(step) + 0.5) / SAMPLES_A_SIDE;
    const stacks = Array.from({ length: SAMPLES_A_SIDE ** 2 }, (_, i) =>
      this.workspace.floors.at({
        x: minX + (maxX - minX) * share(i % SAMPLES_A_SIDE),
        y,
        z: minZ + (maxZ - minZ) * share(i / SAMPLES_A_SIDE),
      }),
    ).filter((floors) => floors.length > 1);
    const heights = [
      ...corners,
      ...stacks.flatMap((floors) => nearestInHeight(floors, y) ?? []),
    ].map((point) => point.y);
    return stacks.length > 0
      ? [Math.min(...heights) - STOREY_MARGIN, Math.max(...heights) + STOREY_MARGIN]
      : undefined;
  }
}
