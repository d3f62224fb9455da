// Keeps the scene in step with the server's level, objects, edges and characters.
import type { Client, Events, Shape, WorldObject } from 'wend-client';
import { circle, pointOf, rectangle } from '../geometry.ts';
import type { LevelShape, Level, Pair, Placement } from '../level.ts';
import { repainted } from '../scene/grid.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import type { Solid } from '../scene/solids.ts';
import type { Link } from '../scene/walkways.ts';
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
  /** The only layer that is drawn, or undefined for all of them. */
  layer: number | undefined;
  /** This count goes up whenever an object or an edge changes. */
  revision = 0;
  /** What the server has said of edges, by their object's name and their index. */
  private readonly edges = new Map<string, Map<number, boolean>>();
  /** The level's static objects, by name. They are drawn whether or not they are in view. */
  private statics = new Map<string, Placement>();
  /** The characters inside each sensor, by its name. */
  private readonly occupants = new Map<string, Set<number>>();
  private paints: Events['cells'][] = [];
  /** Redrawing waits for the next frame, since a view may bring thousands of changes. */
  private readonly stale = { ground: false, edges: false };

  constructor(world: WorldScene) {
    this.world = world;
    world.viewport.scene.add(this.crowd);
  }

  /** True if the connection may have a character. */
  get plays(): boolean {
    return this.client?.role !== 'spectator' && !this.client?.recording;
  }

  /** True if the connection may change the world, and command any character. */
  get edits(): boolean {
    return this.client?.role === 'host' && !this.client.recording;
  }

  attach(client: Client): void {
    this.client = client;
    client.on('connected', () => this.forget());
    client.on('reset', () => this.forget());
    client.on('object', (object) => {
      this.objects.set(object.name, object);
      this.drawObject(object.name);
    });
    client.on('objectGone', ({ object: { name } }) => {
      this.forgetEdges(name);
      this.objects.delete(name);
      this.drawObject(name);
    });
    client.on('entered', ({ name, character }) => {
      this.occupants.set(name, (this.occupants.get(name) ?? new Set<number>()).add(character));
    });
    client.on('exited', ({ name, character }) => {
      const inside = this.occupants.get(name);
      if (inside?.delete(character) && inside.size === 0) {
        this.occupants.delete(name);
      }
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

  show(level: Level): void {
    this.level = level;
    this.statics = new Map(level.objects.map((object) => [object.id, object]));
    this.showGround(level);
    this.world.showLevel(level);
    this.showEdges();
    this.drawObjects();
  }

  showLayer(layer: number | undefined): void {
    this.layer = layer;
    this.drawObjects();
  }

  /** An object with no layer is in all of them. */
  shows(layer: number | undefined): boolean {
    return this.layer === undefined || (layer ?? this.layer) === this.layer;
  }

  /** The layers that there are to choose from: those in use, and the one that is shown. */
  layers(): Set<number> {
    const { client } = this;
    const layers = new Set([this.layer, client?.role === 'host' ? 0 : undefined]);
    client?.characters().forEach((id) => layers.add(client.character(id)?.layer));
    this.objects.forEach(({ layer }) => layers.add(layer));
    return new Set([...layers].filter((layer) => layer !== undefined));
  }

  isOpen({ object, index, edge }: Link): boolean {
    return this.edges.get(object)?.get(index) ?? edge.passable;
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
    this.crowd.update(client, level, world.viewport.range, (layer) => this.shows(layer));
    for (const { id, name, dynamic, sensor } of this.objects.values()) {
      const pose = dynamic && client.sampleObject(id);
      if (pose) {
        world.solids.move(name, { at: pose.position, yaw: pose.yaw });
      }
      if (sensor) {
        const inside = [...(this.occupants.get(name) ?? [])];
        world.solids.setOccupied(
          name,
          inside.some((id) => this.crowd.positions.has(id)),
        );
      }
    }
  }

  private forget(): void {
    const names = [...this.objects.keys()];
    this.objects.clear();
    this.edges.clear();
    this.occupants.clear();
    names.forEach((name) => this.drawObject(name));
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

  private drawObjects(): void {
    this.world.solids.empty();
    for (const name of new Set([...this.statics.keys(), ...this.objects.keys()])) {
      this.drawObject(name);
    }
  }

  private drawObject(name: string): void {
    const object = this.objects.get(name);
    const solid = object ? this.solidInView(object) : this.solidInLevel(name);
    this.revision++;
    if (solid) {
      this.world.solids.put(name, solid);
    } else {
      this.world.solids.drop(name);
    }
  }

  private solidInView(object: WorldObject): Solid | undefined {
    const { name, at, yaw, dynamic, patrol, sensor, lock, layer } = object;
    const shape = object.shape ?? object.sensorShape;
    const moving = patrol ? PALETTE.patrol : PALETTE.dynamic;
    const color = dynamic ? moving : staticColor(name);
    return shape && this.shows(layer)
      ? { shape: levelShapeOf(shape), at, yaw, color, sensor, lock }
      : undefined;
  }

  private solidInLevel(name: string): Solid | undefined {
    const object = this.statics.get(name);
    const shape = object && this.level?.models[object.model].shape;
    return shape
      ? { shape, at: pointOf(object.at), yaw: object.yaw, color: staticColor(name) }
      : undefined;
  }

  private showEdges(): void {
    for (const link of this.world.walkways.links) {
      link.passable = this.isOpen(link);
    }
    this.world.walkways.redraw();
    this.stale.edges = false;
    this.revision++;
  }
}
