// The Path tool, which plans between two clicks, and again after each edit.
import { lengthOf, pointOf } from '../geometry.ts';
import type { Explanation, Point } from '../level.ts';
import type { Lines } from '../scene/lines.ts';
import { reasonColor } from '../scene/palette.ts';
import { byId, report, setText } from '../ui/dom.ts';
import { markSize, standAt } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

function describeResult({ status, points }: Explanation): string {
  const length = `${lengthOf(points.map(pointOf)).toFixed(2)} m`;
  if (status === 'no_start') {
    return 'There is nowhere to stand at the start.';
  }
  return status === 'reached'
    ? `Reached in ${length}.`
    : `Cut off: the path stops short after ${length}.`;
}

export class PathTool implements Tool {
  readonly hint = 'Click a start and a goal. The path follows your edits.';
  radius: number;
  private readonly workspace: Workspace;
  private ends: Point[] = [];
  private path: Explanation | undefined;
  /** What the last plan was for. */
  private asked: { text: string; ends: Point[]; radius: number } | undefined;
  private isPlanning = false;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.radius = workspace.level.radius;
  }

  click(pointer: PointerEvent): void {
    const floor = standAt(this.workspace, pointer);
    if (floor) {
      this.ends = this.ends.length === 1 ? [...this.ends, floor] : [floor];
      this.show(undefined);
      this.replan();
    }
  }

  draw(lines: Lines): void {
    const color = reasonColor(this.path?.status === 'partial' ? 'blocked' : 'move');
    lines.line(this.path?.points.map(pointOf) ?? [], color);
    for (const end of this.ends) {
      lines.ring(end, markSize(this.workspace), color);
    }
  }

  /** Plans if anything has changed. A plan may need a bake, so only one is asked for at a time. */
  replan(): void {
    const { asked, ends, radius } = this;
    const isCurrent =
      asked?.text === this.workspace.draft.text && asked.ends === ends && asked.radius === radius;
    if (ends.length === 2 && !isCurrent && !this.isPlanning) {
      this.isPlanning = true;
      void this.plan(ends, radius)
        .catch(report)
        .finally(() => {
          this.isPlanning = false;
          this.replan();
        });
    }
  }

  private async plan(ends: Point[], radius: number): Promise<void> {
    const { draft } = this.workspace;
    const text = await draft.checkedText();
    this.asked = { text, ends, radius };
    const path = await draft.server.path(text, ends, radius);
    if (ends === this.ends) {
      this.show(path);
    }
  }

  private show(path: Explanation | undefined): void {
    this.path = path;
    setText(byId('verdict'), path ? describeResult(path) : '');
    byId('verdict').classList.toggle('reached', path?.status === 'reached');
  }
}
