// Keeps the scene level with what the server says: its level, objects, edges and characters.
import type { Client, Events, Shape, WorldObject } from 'wend-client';
import { circle, rectangle } from '../geometry.ts';
import { fetchGroundData, fetchLevel } from '../level.ts';
import type { Form, Level, Pair } from '../level.ts';
import { repainted } from '../scene/grid.ts';
import { PALETTE, staticColor } from '../scene/palette.ts';
import type { Scenery } from '../scene/scenery.ts';
import { Crowd } from './crowd.ts';

function formOf(shape: Shape): Form {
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

export class Mirror {
  readonly scenery: Scenery;
  readonly crowd = new Crowd();
  /** By name. */
  readonly objects = new Map<string, WorldObject>();
  client: Client | undefined;
  level: Level | undefined;
  /** Goes up whenever an object or an edge changes. */
  revision = 0;
  /** What the server has said of edges, by their object's name and their index. */
  private readonly edges = new Map<string, Map<number, boolean>>();
  private paints: Events['cells'][] = [];
  /** Redrawing waits for the next frame, since a view may bring thousands of changes. */
  private readonly stale = { ground: false, edges: false };

  constructor(scenery: Scenery) {
    this.scenery = scenery;
    scenery.stage.scene.add(this.crowd);
  }

  adopt(client: Client): void {
    this.client = client;
    client.on('connected', () => this.forget());
    client.on('reset', () => this.forget());
    client.on('object', (object) => this.putObject(object));
    client.on('objectGone', ({ object: { name } }) => {
      this.forgetEdges(name);
      this.objects.delete(name);
      this.scenery.solids.drop(name);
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
    this.scenery.decks.show(level);
    this.showEdges();
    return level;
  }

  update(): void {
    const { client, level, scenery } = this;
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
    this.crowd.update(client, level, scenery.stage.range);
    for (const { id, name, dynamic } of this.objects.values()) {
      const pose = dynamic && client.sampleObject(id);
      if (pose) {
        scenery.solids.move(name, { at: pose.position, yaw: pose.yaw });
      }
    }
  }

  private forget(): void {
    this.objects.clear();
    this.edges.clear();
    this.scenery.solids.empty();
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
    this.scenery.showGround(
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
      this.scenery.solids.put(name, { form: formOf(shape), at, yaw, color });
    }
  }

  private showEdges(): void {
    for (const link of this.scenery.decks.links) {
      link.passable = this.edges.get(link.object)?.get(link.index) ?? link.edge.passable;
    }
    this.scenery.decks.redraw();
    this.stale.edges = false;
    this.revision++;
  }
}
