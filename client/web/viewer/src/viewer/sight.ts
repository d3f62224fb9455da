// Asks for the widest view that the connection may have, and explains a narrower one.
import { WendError } from 'wend-client';
import type { Client } from 'wend-client';
import type { Point } from '../level.ts';

const LOOK_INTERVAL_MS = 500;

export class Sight {
  /** What the server shows: all, what is near the camera's target, or what is near own characters. */
  private extent: 'world' | 'camera' | 'characters' = 'world';
  private readonly client: Client;

  /** `target` is the camera's, and moves with it. */
  constructor(client: Client, target: Point) {
    this.client = client;
    // The client asks for its last view again by itself after a drop.
    const stop = client.on('connected', ({ role }) => {
      stop();
      this.extent = role === 'player' ? 'characters' : 'world';
      void this.look(target);
    });
  }

  /** Says why characters and dynamic objects may be missing, if they may. */
  explain(hasCharacter: boolean): string {
    const { recording, role } = this.client;
    if (this.extent !== 'characters') {
      return this.extent === 'camera' ? 'You see only those near the middle of the view.' : '';
    }
    if (recording || role === 'spectator') {
      return 'You see nobody, because your token lacks the right “spectate”.';
    }
    return hasCharacter ? '' : 'You see others only near your character. Click the ground to join.';
  }

  private async look(target: Point): Promise<void> {
    while (this.client.state !== 'closed' && this.extent !== 'characters') {
      try {
        if (this.extent === 'world') {
          return await this.client.viewEverything();
        }
        await this.client.view({ at: target });
      } catch (error) {
        if (error instanceof WendError && error.refusal === 'forbidden') {
          this.extent = this.extent === 'world' ? 'camera' : 'characters';
          continue;
        }
      }
      await new Promise((resolve) => setTimeout(resolve, LOOK_INTERVAL_MS));
    }
  }
}
