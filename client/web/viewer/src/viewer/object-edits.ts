// A host's edits of objects and edges. Each waits for the answer to the one before.
import type { Client, Put, WorldObject } from 'wend-client';
import type { Point } from '../level.ts';
import type { Link } from '../scene/walkways.ts';
import { Queue } from './queue.ts';
import type { SceneSync } from './scene-sync.ts';

const TURN_DEGREES = 15;
const DRAG_INTERVAL_MS = 50;

export class ObjectEdits {
  /** What `drop` puts down: a model's name, or undefined for a plain box. */
  model: string | undefined;
  private readonly sync: SceneSync;
  private readonly queue = new Queue();
  /** The last edit in the queue, if it is a move that has not been sent. */
  private unsentMove: { name: string; at: Point } | undefined;

  constructor(sync: SceneSync) {
    this.sync = sync;
  }

  get areAnswered(): boolean {
    return this.queue.isIdle;
  }

  /** Returns the new object's name. */
  drop(at: Point): string {
    const { model } = this;
    const { level, layer } = this.sync;
    // Two tabs must not choose one name, or the second drop would move the first object.
    const name = `${model?.slice(0, 40) ?? 'box'}-${Math.random().toString(36).slice(2, 8)}`;
    const side = 5 * Math.max(level?.radius ?? 0, 0.1);
    const size = { x: side, y: side * 0.6, z: side };
    const form: Partial<Put> = model ? { model } : { shape: { kind: 'box', size } };
    this.edit((client) => client.put({ ...form, name, at, layer }));
    return name;
  }

  /** Of the moves that wait in a row, only the newest is sent. */
  move(name: string, at: Point): void {
    if (this.unsentMove?.name === name) {
      this.unsentMove.at = at;
      return;
    }
    const move = { name, at };
    this.edit(async (client) => {
      await new Promise((resolve) => setTimeout(resolve, DRAG_INTERVAL_MS));
      this.unsentMove = this.unsentMove === move ? undefined : this.unsentMove;
      return this.sync.objects.has(name) && client.put({ ...move, patrol: null });
    });
    this.unsentMove = move;
  }

  turn(name: string, steps: number): void {
    this.change(name, (client, { yaw }) => client.put({ name, yaw: yaw + steps * TURN_DEGREES }));
  }

  remove(name: string): void {
    this.change(name, (client) => client.remove(name));
  }

  toggleEdge(link: Link): void {
    this.edit((client) => client.setEdge(link.object, link.index, !this.sync.isOpen(link)));
  }

  /** An object that has gone meanwhile is left alone. */
  private change(name: string, send: (client: Client, object: WorldObject) => unknown): void {
    this.edit((client) => {
      const object = this.sync.objects.get(name);
      return object && send(client, object);
    });
  }

  private edit(send: (client: Client) => unknown): void {
    const { client } = this.sync;
    this.unsentMove = undefined;
    this.queue.add(() => client && send(client));
  }
}
