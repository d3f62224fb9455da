// Draws all the characters in three draw calls, each with an arrow on the ground for its facing.
import * as THREE from 'three';
import type { Client } from 'wend-client';
import type { Level, Point, Triple } from '../level.ts';
import { PALETTE } from '../scene/palette.ts';
import { InstancePool } from '../scene/instance-pool.ts';
import { reachPx } from '../scene/viewport.ts';
import type { Viewport } from '../scene/viewport.ts';

/** A figure of radius 1 and height 1, as pairs of radius and height. */
const PROFILE = [
  [0.8, 0],
  [1, 0.06],
  [0.92, 0.4],
  [0.7, 0.58],
  [0.35, 0.66],
  [0.62, 0.73],
  [0.68, 0.83],
  [0.48, 0.95],
  [0, 1],
];
const SMALLEST_DRAWN_RADIUS = 0.1;
/** An arrowhead in front of a figure of radius 1, as pairs of X and Z. */
const ARROW = [
  [0, 2.5],
  [0.8, 1.1],
  [0, 1.45],
  [-0.8, 1.1],
];

function arrowGeometry(): THREE.BufferGeometry {
  const shape = new THREE.Shape(ARROW.map(([x, z]) => new THREE.Vector2(x, -z)));
  return new THREE.ShapeGeometry(shape).rotateX(-Math.PI / 2).translate(0, 0.08, 0);
}

export class Crowd extends THREE.Group {
  /** Where each character was last drawn. */
  readonly positions = new Map<number, Point>();
  readonly arrows = new InstancePool<number>(arrowGeometry(), new THREE.MeshBasicMaterial());
  private readonly bodies = new InstancePool<number>(
    new THREE.LatheGeometry(
      PROFILE.map(([radius, y]) => new THREE.Vector2(radius, y)),
      12,
    ),
  );
  private readonly visors = new InstancePool<number>(
    new THREE.BoxGeometry(0.8, 0.08, 0.4).translate(0, 0.83, 0.5),
  );
  private height = 0;

  constructor() {
    super();
    this.add(this.bodies, this.visors, this.arrows);
  }

  update(
    client: Client,
    level: Level,
    cameraRange: number,
    shows: (layer?: number) => boolean,
  ): void {
    this.positions.clear();
    this.bodies.empty();
    this.visors.empty();
    this.arrows.empty();
    this.height = level.height;
    for (const id of client.characters()) {
      const pose = shows(client.character(id)?.layer) && client.sample(id);
      if (!pose) {
        continue;
      }
      const radius = Math.max(client.radius(id) ?? 0, SMALLEST_DRAWN_RADIUS);
      // From far off they are drawn larger than life, so that a city's crowd can be seen at all.
      const boost = Math.max(cameraRange / 450 / Math.max(level.radius, SMALLEST_DRAWN_RADIUS), 1);
      const height = THREE.MathUtils.clamp(level.height, radius * 2.6, radius * 6);
      const scale: Triple = [radius * boost, height * boost, radius * boost];
      const size =
        radius > level.radii[0] + SMALLEST_DRAWN_RADIUS
          ? PALETTE.largeCharacter
          : PALETTE.character;
      const { position: at, yaw } = pose;
      this.bodies.put(id, { at, yaw, scale, color: client.owns(id) ? PALETTE.own : size });
      this.visors.put(id, { at, yaw, scale, color: PALETTE.visor });
      this.arrows.put(id, { at, yaw, scale, color: PALETTE.facing });
      this.positions.set(id, pose.position);
    }
  }

  /** The character under the pointer, or else the nearest one within its reach. */
  pick(viewport: Viewport, pointer: PointerEvent): number | undefined {
    const hit = viewport.pick(pointer, [this.bodies]);
    const [nearest] = this.onScreen(viewport)
      .map(({ id, x, y }) => ({ id, away: Math.hypot(x - pointer.clientX, y - pointer.clientY) }))
      .filter(({ away }) => away < reachPx(pointer))
      .sort((a, b) => a.away - b.away)
      .map(({ id }) => id);
    return hit ? this.bodies.keyOf(hit) : nearest;
  }

  /** The characters whose middles are in a box of the window. */
  within(viewport: Viewport, { left, right, top, bottom }: DOMRect): number[] {
    return this.onScreen(viewport)
      .filter(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom)
      .map(({ id }) => id);
  }

  /** Where the middle of each character is in the window, but for those that are cut away. */
  private onScreen(viewport: Viewport): { id: number; x: number; y: number }[] {
    return [...this.positions]
      .filter(([, at]) => viewport.shows(at))
      .map(([id, at]) => ({ id, ...viewport.project({ ...at, y: at.y + this.height / 2 }) }));
  }
}
