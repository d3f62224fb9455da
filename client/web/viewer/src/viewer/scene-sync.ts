// Keeps the scene in step with the server's level, objects, edges and characters.
import type { Client, Events, Shape, WorldObject } from 'wend-client';
import { circle, rectangle } from '../geometry.ts';
import { fetchGroundData, fetchLevel } from '../level.ts';
import type { LevelShape, Level, Pair } from '../level.ts';
import { repainted } from '../scene/grid.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import type { WorldScene } from '../scene/world-scene.ts';
import { Crowd } from './crowd.ts';

function levelShapeOf(shape: Shape): LevelShape {
  if (shape.kind === 'box') {
    const { x, y, z } = shape.size;
    return { kind: 'box', size: [x, y, z], outline: rectangle(-x / 2, -z / 2, x / 2, z / 2) };
  }
  if (shape.kind === 'cylinder') {
    const { radius, height } = shape;
    return { kind: 'cylinder', size: [radius, height, radius], outline: circle(radius) };
  }
  const outline = shape.outline.map(({ x, z }): Pair => [x, z]);
  return { kind: 'outline', size: [0, shape.height, 0], outline };
}

export class SceneSync {
  readonly world: WorldScene;
  readonly crowd = new Crowd();
  /** The objects in view, by name. */
  readonly objects = new Map<string, WorldObject>();
  client: Client | undefined;
  level: Level | undefined;
  /** This count goes up whenever an object or an edge changes. */
  revision = 0;
  /** What the server has said of edges, by their object's name and their index. */
  private readonly edges = new Map<string, Map<number, boolean>>();
  private paints: Events['cells'][] = [];
  /** Redrawing waits for the next frame, since a view may bring thousands of changes. */
  private readonly stale = { ground: false, edges: false };

  constructor(world: WorldScene) {
    this.world = world;
    world.viewport.scene.add(this.crowd);
  }

  attach(client: Client): void {
    this.client = client;
    client.on('connected', () => this.forget());
    client.on('reset', () => this.forget());
    client.on('object', (object) => this.putObject(object));
    client.on('objectGone', ({ object: { name } }) => {
      this.forgetEdges(name);
      this.objects.delete(name);
      this.world.solids.drop(name);
      this.revision++;
    });
    client.on('edge', ({ name, index, passable }) => {
      this.edges.set(
        name,
        (this.edges.get(name) ?? new Map<number, boolean>()).set(index, passable),
      );
      this.stale.edges = true;
    });
    client.on('cells', (paint) => {
      this.paints.push(paint);
      this.stale.ground = true;
    });
  }

  /** A server that has restarted may have another world. */
  async loadLevel(): Promise<Level> {
    const level = await fetchLevel();
    await fetchGroundData(level);
    this.level = level;
    this.showGround(level);
    this.world.walkways.show(level);
    this.showEdges();
    return level;
  }

  update(): void {
    const { client, level, world } = this;
    if (!client || !level) {
      return;
    }
    client.poll();
    if (this.stale.ground) {
      this.showGround(level);
    }
    if (this.stale.edges) {
      this.showEdges();
    }
    this.crowd.update(client, level, world.viewport.range);
    for (const { id, name, dynamic } of this.objects.values()) {
      const pose = dynamic && client.sampleObject(id);
      if (pose) {
        world.solids.move(name, { at: pose.position, yaw: pose.yaw });
      }
    }
  }

  private forget(): void {
    this.objects.clear();
    this.edges.clear();
    this.world.solids.empty();
    this.stale.edges = true;
    this.stale.ground ||= this.paints.length > 0;
    this.paints = [];
  }

  private forgetEdges(name: string): void {
    if (this.edges.delete(name)) {
      this.stale.edges = true;
    }
  }

  private showGround({ ground }: Level): void {
    this.stale.ground = false;
    this.world.showGround(
      ground.map((piece) => (piece.kind === 'grid' ? repainted(piece, this.paints) : piece)),
    );
  }

  private putObject(object: WorldObject): void {
    const { name, shape, at, yaw, dynamic, patrol } = object;
    this.objects.set(name, object);
    this.revision++;
    if (shape) {
      const moving = patrol ? PALETTE.patrol : PALETTE.dynamic;
      const color = dynamic ? moving : staticColor(name);
      this.world.solids.put(name, { shape: levelShapeOf(shape), at, yaw, color });
    } else {
      // An obstacle may have become a sensor, which has no shape to draw as a solid.
      this.world.solids.drop(name);
    }
  }

  private showEdges(): void {
    for (const link of this.world.walkways.links) {
      link.passable = this.edges.get(link.object)?.get(link.index) ?? link.edge.passable;
    }
    this.world.walkways.redraw();
    this.stale.edges = false;
    this.revision++;
  }
}
