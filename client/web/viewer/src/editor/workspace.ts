// Shows the draft in the scene, and keeps the selection and its handles.
import * as THREE from 'three';
import { between, pointOf, ringInWorld, toWorld } from '../geometry.ts';
import type { Pose } from '../geometry.ts';
import type { Model, Placement, Point } from '../level.ts';
import { drawLink } from '../scene/walkways.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import { InstancePool } from '../scene/instance-pool.ts';
import type { WorldScene } from '../scene/world-scene.ts';
import type { ScreenPoint } from '../scene/viewport.ts';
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

export class Workspace {
  readonly world: WorldScene;
  readonly draft: Draft;
  onSelect: () => void = () => undefined;
  private id: string | undefined;
  private part: Part | undefined;
  private readonly handleMeshes = new InstancePool<Handle>(
    new THREE.SphereGeometry(1, 12, 8),
    new THREE.MeshBasicMaterial({ depthTest: false, transparent: true }),
  );

  constructor(world: WorldScene, draft: Draft) {
    this.world = world;
    this.draft = draft;
    this.handleMeshes.renderOrder = 1;
    world.viewport.scene.add(this.handleMeshes);
    world.showGround(draft.level.ground);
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
    // An undo may have removed the selected part.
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

  /** Resolves to whether the edits were accepted. If not, the cause has been shown. */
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
    const { solids, walkways } = this.world;
    const ids = new Set(
      level.objects.filter(({ model }) => level.models[model].shape).map(({ id }) => id),
    );
    for (const id of solids.all.keys()) {
      if (!ids.has(id)) {
        solids.drop(id);
      }
    }
    for (const { id, model, at, yaw, dynamic } of level.objects) {
      const shape = level.models[model].shape;
      if (shape) {
        solids.put(id, {
          shape,
          at: pointOf(at),
          yaw,
          color: dynamic ? PALETTE.dynamic : staticColor(id),
        });
      }
    }
    walkways.show(level);
  }

  handleAt(pointer: ScreenPoint): Handle | undefined {
    const away = ({ at }: Handle) => this.world.viewport.pixelsFrom(pointer, at);
    return this.handles()
      .filter((handle) => away(handle) < HANDLE_PX)
      .sort((a, b) => away(a) - away(b))
      .at(0);
  }

  drawMarkers(lines: Lines): void {
    const { selected } = this;
    const isChosen = ({ kind, index }: Part) =>
      selected?.part?.kind === kind && selected.part.index === index;
    for (const link of this.world.walkways.links) {
      const chosen = link.object === this.id && isChosen({ kind: 'edge', index: link.index });
      drawLink(lines, link, chosen ? PALETTE.own : undefined);
    }
    const shape = selected?.model.shape;
    if (shape) {
      for (const height of [-0.05, shape.size[1] - 0.08]) {
        lines.loop(ringInWorld(selected.pose, shape.outline, height), PALETTE.own);
      }
    }
    this.handleMeshes.empty();
    for (const handle of this.handles()) {
      const size = this.world.viewport.range / (handle.kind === 'side' ? 380 : 230);
      const plain = handle.kind === 'node' ? PALETTE.graph : PALETTE.selection;
      this.handleMeshes.put(handle, {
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
