// The page's own character, which joins when it is first told to go somewhere.
import type { Client } from 'wend-client';
import type { Point } from '../level.ts';
import type { Viewport } from '../scene/viewport.ts';
import { isTyping, report } from '../ui/dom.ts';

/** Right and forward, by where a key lies on the keyboard. */
const STEERING: Record<string, [number, number] | undefined> = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
};

export class Player {
  /** A radius of 0 is the world's default. */
  private radius = 0;
  private client: Client | undefined;
  private joining: Promise<number> | undefined;
  private readonly keysDown = new Set<string>();

  constructor(viewport: Viewport) {
    const steer = () => {
      const keys = [...this.keysDown].map((code) => STEERING[code] ?? [0, 0]);
      const [right, forward] = [0, 1].map((axis) => keys.reduce((sum, key) => sum + key[axis], 0));
      const angle = viewport.controls.getAzimuthalAngle();
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
      this.command((client, id) =>
        client.steer(id, right * cos - forward * sin, -right * sin - forward * cos),
      );
    };
    addEventListener('keydown', (event) => {
      if (
        STEERING[event.code] &&
        !event.repeat &&
        !event.ctrlKey &&
        !event.metaKey &&
        !isTyping(event)
      ) {
        this.keysDown.add(event.code);
        steer();
      }
    });
    addEventListener('keyup', ({ code }) => this.keysDown.delete(code) && steer());
    addEventListener('blur', () => {
      if (this.keysDown.size > 0) {
        this.keysDown.clear();
        steer();
      }
    });
  }

  get character(): number | undefined {
    return this.client?.characters().find((id) => this.client?.owns(id));
  }

  attach(client: Client): void {
    this.client = client;
  }

  walkTo(point: Point): void {
    this.command((client, id) => client.move(id, point));
  }

  jumpTo(point: Point): void {
    this.command((client, id) => client.teleport(id, point));
  }

  follow(target: number): void {
    this.command((client, id) => client.follow(id, target, 2 + (client.radius(target) ?? 0)));
  }

  /** A character cannot change its size, so another takes its place. */
  resize(radius: number): void {
    this.radius = radius;
    const { client, character } = this;
    if (client && character !== undefined) {
      const start = client.role === 'host' ? client.position(character) : undefined;
      client
        .leave(character)
        .then(() => this.join(client, start))
        .catch(report);
    }
  }

  private join(client: Client, start?: Point): Promise<number> {
    this.joining ??= client
      .join({ start, radius: this.radius })
      .finally(() => (this.joining = undefined));
    return this.joining;
  }

  private command(act: (client: Client, character: number) => Promise<void>): void {
    const { client, character } = this;
    if (client && !client.recording) {
      Promise.resolve(character ?? this.join(client))
        .then((id) => act(client, id))
        .catch(report);
    }
  }
}
