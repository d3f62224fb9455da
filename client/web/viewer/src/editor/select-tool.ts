// The Select tool, which picks things and drags them.
import { distance, pointOf } from '../geometry.ts';
import type { Drag } from '../scene/gestures.ts';
import { reachPx } from '../scene/viewport.ts';
import { report, tooltip } from '../ui/dom.ts';
import * as drags from './drags.ts';
import { SPAWN_RADIUS } from './handles.ts';
import type { Handles } from './handles.ts';
import { areaOf } from './level-reader.ts';
import { encloses } from './rings.ts';
import { isSame } from './selection.ts';
import type { Subject } from './selection.ts';
import { subjectOf, targetAt } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

export class SelectTool implements Tool {
  readonly hint = 'Click something, and then drag it or its handles.';
  private readonly workspace: Workspace;
  private readonly handles: Handles;

  constructor(workspace: Workspace, handles: Handles) {
    this.workspace = workspace;
    this.handles = handles;
  }

  hover(pointer: PointerEvent): void {
    const { world } = this.workspace;
    const handle = this.handles.at(pointer);
    tooltip(pointer, handle ? undefined : (world.describe(pointer) ?? world.pick(pointer)?.object));
    world.viewport.canvas.style.cursor = handle ? 'move' : '';
  }

  click(pointer: PointerEvent): void {
    const { workspace } = this;
    const handle = this.handles.at(pointer);
    if (handle && !handle.isNew) {
      return workspace.select(workspace.subject, handle);
    }
    const target = targetAt(workspace, pointer);
    if (target?.link && target.object === workspace.selected?.object.id) {
      return workspace.select(workspace.subject, { kind: 'edge', index: target.link.index });
    }
    // Each click takes the next of the things that lie over each other.
    const subjects = this.subjectsAt(pointer);
    const current = subjects.findIndex((subject) => isSame(subject, workspace.subject));
    workspace.select(subjects.at((current + 1) % subjects.length));
    const id = target?.object ?? workspace.world.pickSensor(pointer);
    if (!workspace.subject && id !== undefined) {
      report(`${id} belongs to a level file, which the editor does not change.`);
    }
  }

  grab(start: PointerEvent): Drag | undefined {
    const { workspace } = this;
    const handle = this.handles.at(start);
    const edit = this.dragFrom(start);
    let hasMoved = false;
    return (
      edit && {
        move: (pointer) => {
          if (!hasMoved && handle) {
            workspace.select(workspace.subject, handle.isNew ? undefined : handle);
          }
          // Esc ends the preview, and with it the drag.
          if (!hasMoved || workspace.isDragging) {
            workspace.preview(edit(pointer));
          }
          hasMoved = true;
        },
        end: () => {
          if (workspace.applyPreview() && handle?.isNew) {
            workspace.select(workspace.subject, handle);
          }
        },
        cancel: () => this.cancel(),
      }
    );
  }

  cancel(): boolean {
    const { isDragging } = this.workspace;
    if (isDragging) {
      this.workspace.preview(undefined);
    }
    return isDragging;
  }

  private dragFrom(start: PointerEvent): drags.DragEdit | undefined {
    const { workspace } = this;
    const { subject, selected } = workspace;
    const handle = this.handles.at(start);
    if (subject && handle) {
      return selected
        ? drags.dragObjectPart(workspace, selected, handle, start)
        : drags.dragAreaCorner(workspace, subject.index, handle, start);
    }
    // Only what is selected moves, so that turning the camera never shifts a building.
    if (!subject || !this.subjectsAt(start).some((other) => isSame(other, subject))) {
      return undefined;
    }
    if (selected) {
      return drags.dragObject(workspace, selected, start);
    }
    return subject.kind === 'spawn'
      ? drags.dragSpawn(workspace, subject.index, start)
      : drags.dragArea(workspace, subject.index, workspace.floors.under(start)[0], start);
  }

  /** A body hides all else. Without one, there may be spawns, a sensor and areas. */
  private subjectsAt(pointer: PointerEvent): Subject[] {
    const { workspace } = this;
    const { world, level } = workspace;
    const body = targetAt(workspace, pointer)?.object;
    const floor = body === undefined ? workspace.floors.under(pointer).at(0) : undefined;
    const spawns = level.spawns.map(pointOf).flatMap((at, index): Subject[] => {
      const isHit =
        world.viewport.pixelsFrom(pointer, at) < reachPx(pointer) ||
        (floor && distance(at, floor) < SPAWN_RADIUS);
      return isHit ? [{ kind: 'spawn', index }] : [];
    });
    const areas = level.file.areas.map(areaOf).flatMap(({ ring, y }, index): Subject[] => {
      const isHit =
        floor &&
        encloses(ring, floor) &&
        (!y || (floor.y >= y[0] - 0.01 && floor.y <= y[1] + 0.01));
      return isHit ? [{ kind: 'area', index }] : [];
    });
    const object = subjectOf(workspace, body ?? world.pickSensor(pointer));
    const objects = object ? [object] : [];
    return body === undefined
      ? [...spawns, ...objects, ...areas.reverse()]
      : [...objects, ...spawns];
  }
}
