// The editor's row of tools, which passes the pointer to the one that is chosen.
import type { Triple } from '../level.ts';
import type { Drag, Gestures } from '../scene/gestures.ts';
import type { Lines } from '../scene/lines.ts';
import { Toolbar } from '../ui/toolbar.ts';
import { AreaTool } from './area-tool.ts';
import { tripleOf } from './drags.ts';
import { DrawTool } from './draw-tool.ts';
import * as edits from './edits.ts';
import type { Handles } from './handles.ts';
import { PathTool } from './path-tool.ts';
import { PatrolTool } from './patrol-tool.ts';
import { SelectTool } from './select-tool.ts';
import { floorAt, standAt } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

const NEW_BOX = { box: [2, 2, 2] };
const NEW_SENSOR = { box: [4, 2, 4], sensor: true };

/** A tool that puts something down with each click on a floor. */
function placer(
  workspace: Workspace,
  hint: string,
  place: (at: Triple) => void,
  find = floorAt,
): Tool {
  return {
    hint,
    click(pointer) {
      const floor = find(workspace, pointer);
      if (floor) {
        place(tripleOf(floor));
      }
    },
  };
}

export class Tools implements Gestures {
  /** What the Place tool puts down: a model's name, or undefined for a new one. */
  model: string | undefined;
  readonly path: PathTool;
  /** Called when `current.isUnfinished` may have changed. */
  onUse: () => void = () => undefined;
  current: Tool;
  private readonly workspace: Workspace;

  constructor(workspace: Workspace, handles: Handles) {
    this.workspace = workspace;
    this.path = new PathTool(workspace);
    const tools: Record<string, Tool> = {
      Select: new SelectTool(workspace, handles),
      Place: placer(
        workspace,
        'Click the ground to place a copy of the model that is chosen under Options.',
        (at) => {
          const { model } = this;
          workspace.add(
            'object',
            model === undefined
              ? edits.addModel('box', NEW_BOX, at)
              : edits.addObject(model, { model }, at),
          );
        },
      ),
      Draw: new DrawTool(workspace, handles),
      Path: this.path,
      Spawn: placer(
        workspace,
        'Click the ground where characters should appear.',
        (at) => workspace.add('spawn', edits.addSpawn(at)),
        standAt,
      ),
      Sensor: placer(
        workspace,
        'Click the ground to place a box that reports who enters it.',
        (at) => workspace.add('object', edits.addObject('sensor', NEW_SENSOR, at)),
      ),
      Area: new AreaTool(workspace),
      Patrol: new PatrolTool(workspace),
    };
    const bar = new Toolbar(
      Object.fromEntries(Object.entries(tools).map(([name, { hint }]) => [name, hint])),
    );
    this.current = tools[bar.current];
    bar.onChange = () => {
      this.current.finish?.();
      this.current.cancel?.();
      this.current = tools[bar.current];
    };
  }

  draw(lines: Lines): void {
    for (const tool of new Set([this.path, this.current])) {
      tool.draw?.(lines);
    }
  }

  hover(pointer: PointerEvent): void {
    this.workspace.world.viewport.canvas.style.cursor = 'crosshair';
    this.current.hover?.(pointer);
  }

  click(pointer: PointerEvent): void {
    this.current.click(pointer);
    this.onUse();
  }

  grab(pointer: PointerEvent): Drag | undefined {
    return this.current.grab?.(pointer);
  }
}
