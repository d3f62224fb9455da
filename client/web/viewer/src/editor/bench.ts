// The draft as it stands in the scene, and what is selected of it.
import * as THREE from 'three';
import { between, pointOf, ringInWorld, toWorld } from '../geometry.ts';
import type { Pose } from '../geometry.ts';
import type { Model, Placement, Point } from '../level.ts';
import { drawLink } from '../scene/decks.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import { Pool } from '../scene/pool.ts';
import type { Scenery } from '../scene/scenery.ts';
import type { ScreenPoint } from '../scene/stage.ts';
import { report } from '../ui/dom.ts';
import type { Draft } from './draft.ts';
import { isInFile } from './edits.ts';
import type { Edit } from './edits.ts';

const HANDLE_PX = 11;

/** A `side` is the middle of an outline's side, where a corner can be added. */
export interface Part {
  kind: 'node' | 'edge' | 'corner' | 'side';
  index: number;
}

export interface Selected {
  object: Placement;
  model: Model;
  pose: Pose;
  part: Part | undefined;
}

export interface Handle extends Part {
  at: Point;
}

export class Bench {
  readonly scenery: Scenery;
  readonly draft: Draft;
  onSelect: () => void = () => undefined;
  private id: string | undefined;
  private part: Part | undefined;
  private readonly knobs = new Pool<Handle>(
    new THREE.SphereGeometry(1, 12, 8),
    new THREE.MeshBasicMaterial({ depthTest: false, transparent: true }),
  );

  constructor(scenery: Scenery, draft: Draft) {
    this.scenery = scenery;
    this.draft = draft;
    this.knobs.renderOrder = 1;
    scenery.stage.scene.add(this.knobs);
    scenery.showGround(draft.level.ground);
  }

  get selected(): Selected | undefined {
    const { objects, models } = this.draft.level;
    const object = objects.find(({ id }) => id === this.id);
    if (!object) {
      return undefined;
    }
    const model = models[object.model];
    const corners = model.shape?.kind === 'outline' ? model.shape.outline : [];
    const lists = { node: model.nodes, edge: model.edges, corner: corners, side: [] };
    // An undo may have taken it away.
    const part =
      this.part && this.part.index < lists[this.part.kind].length ? this.part : undefined;
    return { object, model, pose: { at: pointOf(object.at), yaw: object.yaw }, part };
  }

  select(id: string | undefined, part?: Part): void {
    const editable = id === undefined || id === this.id || isInFile(this.draft.text, id);
    if (!editable) {
      report(`${id} belongs to a level file, which the editor does not change.`);
    }
    this.id = editable ? id : undefined;
    this.part = part;
    this.onSelect();
  }

  /** Resolves to whether the edits counted. If not, the cause has been shown. */
  apply(...edits: Edit[]): Promise<boolean> {
    return this.draft.apply(...edits).then(
      () => true,
      (error) => {
        report(error);
        return false;
      },
    );
  }

  /** Shows `draft.level`, which a drag changes in place until it is let go. */
  redraw(): void {
    const { level } = this.draft;
    const { solids, decks } = this.scenery;
    const ids = new Set(
      level.objects.filter(({ model }) => level.models[model].shape).map(({ id }) => id),
    );
    for (const id of solids.all.keys()) {
      if (!ids.has(id)) {
        solids.drop(id);
      }
    }
    for (const { id, model, at, yaw, dynamic } of level.objects) {
      const form = level.models[model].shape;
      if (form) {
        solids.put(id, {
          form,
          at: pointOf(at),
          yaw,
          color: dynamic ? PALETTE.dynamic : staticColor(id),
        });
      }
    }
    decks.show(level);
  }

  handleAt(pointer: ScreenPoint): Handle | undefined {
    const away = ({ at }: Handle) => this.scenery.stage.pixelsFrom(pointer, at);
    return this.handles()
      .filter((handle) => away(handle) < HANDLE_PX)
      .sort((a, b) => away(a) - away(b))
      .at(0);
  }

  drawMarks(lines: Lines): void {
    const { selected } = this;
    const isChosen = ({ kind, index }: Part) =>
      selected?.part?.kind === kind && selected.part.index === index;
    for (const link of this.scenery.decks.links) {
      const chosen = link.object === this.id && isChosen({ kind: 'edge', index: link.index });
      drawLink(lines, link, chosen ? PALETTE.own : undefined);
    }
    const form = selected?.model.shape;
    if (form) {
      for (const height of [-0.05, form.size[1] - 0.08]) {
        lines.loop(ringInWorld(selected.pose, form.outline, height), PALETTE.own);
      }
    }
    this.knobs.empty();
    for (const handle of this.handles()) {
      const size = this.scenery.stage.range / (handle.kind === 'side' ? 380 : 230);
      const plain = handle.kind === 'node' ? PALETTE.graph : PALETTE.selection;
      this.knobs.put(handle, {
        at: handle.at,
        yaw: 0,
        scale: [size, size, size],
        color: isChosen(handle) ? PALETTE.own : plain,
      });
    }
  }

  private handles(): Handle[] {
    const { selected } = this;
    if (!selected) {
      return [];
    }
    const { model, pose } = selected;
    const corners =
      model.shape?.kind === 'outline'
        ? ringInWorld(pose, model.shape.outline, model.shape.size[1])
        : [];
    return [
      ...model.nodes.map((node, index): Handle => ({
        kind: 'node',
        index,
        at: toWorld(pose, node),
      })),
      ...corners.flatMap((at, index): Handle[] => [
        { kind: 'corner', index, at },
        { kind: 'side', index, at: between(at, corners[(index + 1) % corners.length], 0.5) },
      ]),
    ];
  }
}
