// Marks the selection in the scene, and gives it the handles by which its parts are dragged.
import * as THREE from 'three';
import { between, pointOf, ringInWorld, toWorld } from '../geometry.ts';
import type { Point } from '../level.ts';
import { InstancePool } from '../scene/instance-pool.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { reachPx } from '../scene/viewport.ts';
import { drawLink } from '../scene/walkways.ts';
import { areaOf } from './level-reader.ts';
import { isSame } from './selection.ts';
import type { Part } from './selection.ts';
import type { Workspace } from './workspace.ts';

export const SPAWN_RADIUS = 0.7;
const COLORS = {
  node: PALETTE.graph,
  edge: PALETTE.graph,
  corner: PALETTE.selection,
  waypoint: PALETTE.patrol,
};

export interface Handle extends Part {
  at: Point;
  /** The handle lies between two parts, and dragging it adds one with its index. */
  isNew?: boolean;
}

function loopHandles(kind: Part['kind'], points: Point[]): Handle[] {
  return points.flatMap((at, index) => [
    { kind, index, at },
    {
      kind,
      index: index + 1,
      at: between(at, points[(index + 1) % points.length], 0.5),
      isNew: true,
    },
  ]);
}

export class Handles {
  private readonly workspace: Workspace;
  private readonly meshes = new InstancePool<Handle>(
    new THREE.SphereGeometry(1, 12, 8),
    new THREE.MeshBasicMaterial({ depthTest: false, transparent: true }),
  );
  private all: Handle[] = [];

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.meshes.renderOrder = 2;
    workspace.world.viewport.scene.add(this.meshes);
  }

  /** Call it when the level or the selection has changed. */
  refresh(): void {
    const { subject, selected } = this.workspace;
    this.all =
      subject?.kind === 'area' ? loopHandles('corner', this.areaCorners(subject.index)) : [];
    if (selected) {
      const { object, model, pose } = selected;
      const { shape } = model;
      this.all = [
        ...model.nodes.map((node, index): Handle => ({
          kind: 'node',
          index,
          at: toWorld(pose, node),
        })),
        ...loopHandles(
          'corner',
          shape?.kind === 'outline' ? ringInWorld(pose, shape.outline, shape.size[1]) : [],
        ),
        ...loopHandles('waypoint', object.patrol?.points.map(pointOf) ?? []),
      ];
    }
  }

  at(pointer: PointerEvent): Handle | undefined {
    const away = ({ at }: Handle) => this.workspace.world.viewport.pixelsFrom(pointer, at);
    return this.all
      .filter((handle) => away(handle) < reachPx(pointer))
      .sort((a, b) => away(a) - away(b))
      .at(0);
  }

  draw(lines: Lines): void {
    const { world, level, selected, part } = this.workspace;
    for (const link of world.walkways.links) {
      const isChosen =
        link.object === selected?.object.id && isSame(part, { kind: 'edge', index: link.index });
      drawLink(lines, link, isChosen ? PALETTE.own : undefined);
    }
    for (const { patrol } of level.objects) {
      const points = patrol?.points.map(pointOf) ?? [];
      lines.dashed(points.length > 2 ? [...points, points[0]] : points, PALETTE.patrol);
    }
    this.outlineSubject(lines);
    this.meshes.empty();
    for (const handle of this.all) {
      const size = world.viewport.range / (handle.isNew ? 380 : 230);
      const color = !handle.isNew && isSame(part, handle) ? PALETTE.own : COLORS[handle.kind];
      this.meshes.put(handle, { at: handle.at, yaw: 0, scale: [size, size, size], color });
    }
  }

  private outlineSubject(lines: Lines): void {
    const { level, subject, selected } = this.workspace;
    const shape = selected?.model.shape;
    if (shape) {
      for (const height of [-0.05, shape.size[1] - 0.08]) {
        lines.loop(ringInWorld(selected.pose, shape.outline, height), PALETTE.own);
      }
    } else if (subject?.kind === 'spawn') {
      lines.ring(pointOf(level.spawns[subject.index]), SPAWN_RADIUS * 1.3, PALETTE.selection);
    } else if (subject?.kind === 'area') {
      lines.loop(
        this.all.filter(({ isNew }) => !isNew).map(({ at }) => at),
        PALETTE.own,
      );
    }
  }

  /** Each corner lies on a floor that the area covers. */
  private areaCorners(index: number): Point[] {
    const { level, floors, world } = this.workspace;
    const { ring, y } = areaOf(level.file.areas[index]);
    const [low, high] = y ?? [-Infinity, Infinity];
    const heights = ring.map(
      ([x, z]) =>
        floors.storeys
          .at({ x, y: 0, z })
          .filter((floor) => floor.y >= low && floor.y <= high)
          .at(0)?.y,
    );
    const usual =
      heights.find((height) => height !== undefined) ??
      (y ? (low + high) / 2 : world.terrain.bounds.max.y);
    return ring.map(([x, z], corner) => ({ x, y: heights[corner] ?? usual, z }));
  }
}
