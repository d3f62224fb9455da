// Draws all the characters in two draw calls.
import * as THREE from 'three';
import type { Client } from 'wend-client';
import type { Level, Point, Triple } from '../level.ts';
import { PALETTE } from '../scene/palette.ts';
import { InstancePool } from '../scene/instance-pool.ts';
import type { ScreenPoint, Viewport } from '../scene/viewport.ts';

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
const PICK_PX = 12;

export class Crowd extends THREE.Group {
  /** Where each character was last drawn. */
  readonly positions = new Map<number, Point>();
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
    this.add(this.bodies, this.visors);
  }

  update(client: Client, level: Level, cameraRange: number): void {
    this.positions.clear();
    this.bodies.empty();
    this.visors.empty();
    this.height = level.height;
    for (const id of client.characters()) {
      const pose = client.sample(id);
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
      this.positions.set(id, pose.position);
    }
  }

  pick(viewport: Viewport, pointer: ScreenPoint): number | undefined {
    const hit = viewport.pick(pointer, [this.bodies]);
    const near = ([, at]: [number, Point]) =>
      viewport.pixelsFrom(pointer, { ...at, y: at.y + this.height / 2 }) < PICK_PX;
    return hit ? this.bodies.keyOf(hit) : [...this.positions].find(near)?.[0];
  }
}
