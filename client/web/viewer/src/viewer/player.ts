// The page's own character, which joins when it is first told to go somewhere.
import type { Client } from 'wend-client';
import type { Point } from '../level.ts';
import { report } from '../ui/dom.ts';
import { onShortcut } from '../ui/keys.ts';
import type { Goals } from './goals.ts';
import { Queue } from './queue.ts';
import type { SceneSync } from './scene-sync.ts';

/** Right and forward, by where a key lies on the keyboard. */
const STEERING: Record<string, [number, number] | undefined> = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
};

export class Player {
  /** The radius to join with. With none, the server chooses. */
  private chosenRadius: number | undefined;
  /** The radius that was last asked for, until the server has answered. */
  private awaitedRadius: number | undefined;
  private readonly sync: SceneSync;
  private readonly goals: Goals;
  /** A command waits here for any join or change of size that came before it. */
  private readonly queue = new Queue();
  private readonly keysDown = new Set<string>();

  constructor(sync: SceneSync, goals: Goals) {
    this.sync = sync;
    this.goals = goals;
    onShortcut(({ code, repeat }) => {
      if (STEERING[code] && !repeat) {
        this.keysDown.add(code);
        this.steer();
      }
    });
    addEventListener('keyup', ({ code }) => this.keysDown.delete(code) && this.steer());
    addEventListener('blur', () => {
      if (this.keysDown.size > 0) {
        this.keysDown.clear();
        this.steer();
      }
    });
  }

  get character(): number | undefined {
    const { client } = this.sync;
    return client?.characters().find((id) => client.owns(id));
  }

  /** The radius that the character has, or is about to have. */
  get radius(): number | undefined {
    return this.awaitedRadius ?? this.sync.client?.radius(this.character ?? 0) ?? this.chosenRadius;
  }

  /** Forgets a chosen radius that a new level does not have. */
  keepRadiusAmong(radii: number[]): void {
    this.chosenRadius = radii.find((radius) => radius === this.chosenRadius);
  }

  walkTo(goal: Point): void {
    this.command((_, id) => this.goals.send([id], goal));
  }

  jumpTo(point: Point): void {
    this.command((client, id) => client.teleport(id, point));
  }

  follow(target: number): void {
    this.command((client, id) => client.follow(id, target, 2 + (client.radius(target) ?? 0)));
  }

  /** A character cannot change its size, so another takes its place. */
  resize(radius: number): void {
    this.awaitedRadius = radius;
    this.queue.add(async () => {
      const { client } = this.sync;
      const { character } = this;
      try {
        if (client && character !== undefined) {
          await (client.role === 'host' ? replace : rejoin)(client, character, radius);
        }
        this.chosenRadius = radius;
      } finally {
        this.awaitedRadius = this.awaitedRadius === radius ? undefined : this.awaitedRadius;
      }
    });
  }

  private steer(): void {
    const keys = [...this.keysDown].map((code) => STEERING[code] ?? [0, 0]);
    const [right, forward] = [0, 1].map((axis) => keys.reduce((sum, key) => sum + key[axis], 0));
    const angle = this.sync.world.viewport.controls.getAzimuthalAngle();
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    this.command((client, id) =>
      client.steer(id, right * cos - forward * sin, -right * sin - forward * cos),
    );
  }

  /** A host's character first goes to the layer that is shown. The next command waits for no answer. */
  private command(act: (client: Client, character: number) => Promise<void> | void): void {
    const { client, plays, edits } = this.sync;
    const layer = edits ? this.sync.layer : undefined;
    if (client && plays) {
      this.queue.add(async () => {
        const id = this.character ?? (await client.join({ radius: this.chosenRadius, layer }));
        if (layer !== undefined && client.character(id)?.layer !== layer) {
          await client.set(id, { layer });
        }
        act(client, id)?.catch(report);
      });
    }
  }
}

/** The new character joins before the old one leaves, so a refusal changes nothing. */
async function replace(client: Client, old: number, radius: number): Promise<void> {
  const at = client.position(old);
  const { layer, keys } = client.character(old) ?? {};
  // A host without the right `edit` may set neither, so the defaults are left out.
  const settings = { layer: layer || undefined, keys: keys?.length ? keys : undefined };
  const id = await client.join({ at, radius, ...settings });
  await client.leave(old);
  // The old character was in the way of the new one's start.
  await (at && client.teleport(id, at));
}

/** A player may own only one character. If the new size is refused, it joins again in the old one. */
async function rejoin(client: Client, old: number, radius: number): Promise<void> {
  const oldRadius = client.radius(old);
  await client.leave(old);
  try {
    await client.join({ radius });
  } catch (error) {
    await client.join({ radius: oldRadius });
    throw error;
  }
}
