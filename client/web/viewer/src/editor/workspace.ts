// Shows the draft in the scene, and keeps the selection, to which edits apply.
import { pointOf } from '../geometry.ts';
import type { Pose } from '../geometry.ts';
import type { Model, Placement } from '../level.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import type { WorldScene } from '../scene/world-scene.ts';
import type { Draft } from './draft.ts';
import { turnObject } from './edits.ts';
import type { Edit } from './edits.ts';
import { Floors } from './floors.ts';
import type { DraftLevel } from './level-reader.ts';
import { countsOf, countSubjects, removal } from './selection.ts';
import type { Counts, Part, Subject } from './selection.ts';

const TURN_DEGREES = 15;

export interface SelectedObject {
  index: number;
  object: Placement;
  model: Model;
  pose: Pose;
}

export class Workspace {
  readonly world: WorldScene;
  readonly draft: Draft;
  readonly floors: Floors;
  /** What the scene shows: the draft's level, or what a drag would make of it. */
  level: DraftLevel;
  subject: Subject | undefined;
  part: Part | undefined;
  /** What is moved comes to stand on the ground. */
  followsGround = true;
  /** Called when the level or the selection has changed. */
  onChange: () => void = () => undefined;
  private counts: Counts | undefined;
  /** The selected part has gone, and nobody has chosen the subject itself since. */
  private hasLostPart = false;
  private dragged: Edit | undefined;

  constructor(world: WorldScene, draft: Draft) {
    this.world = world;
    this.draft = draft;
    this.level = draft.level;
    this.floors = new Floors(world, draft.level.height);
    world.showGround(draft.level.ground);
  }

  get selected(): SelectedObject | undefined {
    if (this.subject?.kind !== 'object') {
      return undefined;
    }
    const { index } = this.subject;
    const object = this.level.objects[index];
    const pose = { at: pointOf(object.at), yaw: object.yaw };
    return { index, object, model: this.level.models[object.model], pose };
  }

  get isDragging(): boolean {
    return this.dragged !== undefined;
  }

  select(subject: Subject | undefined, part?: Part): void {
    this.subject = subject;
    this.part = part && { kind: part.kind, index: part.index };
    this.hasLostPart = false;
    this.counts = subject && countsOf(this.draft.level, subject);
    this.onChange();
  }

  /** Applies an edit of the selection. Returns false if it failed or changed nothing. */
  apply(edit: Edit, field = ''): boolean {
    const { subject, part, counts } = this;
    // The edit is applied again if one before it is refused, and must then find the same thing.
    const guarded: Edit = (text, level) => {
      const now = subject && countsOf(level, subject);
      if (now?.subjects !== counts?.subjects || (part && now?.parts !== counts?.parts)) {
        throw new Error('An edit was dropped, since it built on one that was refused.');
      }
      return edit(text, level);
    };
    this.dragged = undefined;
    return this.draft.apply(guarded, JSON.stringify([subject, part, field]));
  }

  /** Applies an edit that appends to one of the file's lists, and selects what it added. */
  add(kind: Subject['kind'], edit: Edit): void {
    if (this.draft.apply(edit, kind)) {
      this.select({ kind, index: countSubjects(this.draft.level, kind) - 1 });
    }
  }

  turn(steps: number): void {
    const { selected } = this;
    if (selected) {
      this.apply(turnObject(selected.index, steps * TURN_DEGREES), 'Yaw');
    }
  }

  /** Removes the selected part, or with none, the whole subject. */
  remove(): void {
    if (this.subject) {
      this.apply(removal(this.subject, this.part));
    }
  }

  /** A second press of Delete must not take the object that the removed part belonged to. */
  removeByKey(): void {
    if (!this.hasLostPart) {
      this.remove();
    }
  }

  /** Shows what an edit of the selection would do, or with none, the draft as it is. */
  preview(edit: Edit | undefined): void {
    this.dragged = edit;
    this.refresh();
  }

  /** Applies the edit that is being previewed. */
  applyPreview(): boolean {
    return this.dragged !== undefined && this.apply(this.dragged);
  }

  /** Call it when the draft has changed. */
  refresh(): void {
    this.checkSelection();
    const level = this.dragged ? this.draft.preview(this.dragged) : this.draft.level;
    this.level = level;
    this.showSolids();
    this.world.showLevel(level);
    this.onChange();
  }

  /** Lets go of whatever an index may no longer mean, as after a removal or an undo. */
  private checkSelection(): void {
    const now = this.subject && countsOf(this.draft.level, this.subject);
    if (now?.subjects !== this.counts?.subjects) {
      this.subject = this.part = this.counts = this.dragged = undefined;
    } else if (now?.parts !== this.counts?.parts) {
      this.hasLostPart ||= this.part !== undefined;
      this.part = this.dragged = undefined;
      this.counts = now;
    }
  }

  private showSolids(): void {
    const { objects, models } = this.level;
    const { solids } = this.world;
    const stale = new Set(solids.all.keys());
    for (const { id, model, at, yaw, dynamic, patrol, sensor, lock } of objects) {
      const { shape } = models[model];
      if (shape) {
        const color = patrol ? PALETTE.patrol : dynamic ? PALETTE.dynamic : staticColor(id);
        solids.put(id, { shape, at: pointOf(at), yaw, color, sensor, lock });
        stale.delete(id);
      }
    }
    for (const id of stale) {
      solids.drop(id);
    }
  }
}
