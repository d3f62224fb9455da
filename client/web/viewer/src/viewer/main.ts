// The viewer's page.
import type { Client } from 'wend-client';
import type { Level } from '../level.ts';
import { REASON_GROUPS } from '../scene/palette.ts';
import { Scenery } from '../scene/scenery.ts';
import { Stage } from '../scene/stage.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import {
  button,
  byId,
  choice,
  curtain,
  element,
  messageOf,
  row,
  setting,
  setText,
  swatch,
} from '../ui/dom.ts';
import { showStatus, stayConnected } from './connection.ts';
import { showFigures } from './figures.ts';
import { Hands } from './hands.ts';
import { Mirror } from './mirror.ts';
import { Overlays } from './overlays.ts';
import { Player } from './player.ts';
import { Timeline } from './timeline.ts';

const PLAIN_BOX = 'a plain box';
const LOOK_INTERVAL_MS = 500;

class Viewer {
  private readonly stage = new Stage(byId('stage') as HTMLCanvasElement, setting('quality'));
  private readonly mirror = new Mirror(new Scenery(this.stage));
  private readonly overlays = new Overlays(this.mirror);
  private readonly player = new Player(this.stage);
  private readonly hands = new Hands(this.mirror, this.player);
  private readonly timeline = new Timeline();

  start(): void {
    byId('reasons').append(
      ...REASON_GROUPS.map(({ label, color }) => element('span', {}, swatch(color), label)),
    );
    stayConnected((client) => this.adopt(client));
    void showFigures(() => this.mirror.client);
    this.stage.run((seconds) => {
      const { client, level } = this.mirror;
      if (client && level) {
        this.mirror.update();
        this.overlays.update(client, level, this.hands.subject);
        this.hands.update(this.overlays.lines, seconds);
        this.timeline.update(client);
      }
    });
  }

  private adopt(client: Client): void {
    this.mirror.adopt(client);
    this.overlays.adopt(client);
    this.player.adopt(client);
    // For the browser's console, and for the tests.
    Object.assign(window, { wend: { client, stage: this.stage } });
    client.on('connected', ({ role }) => {
      const viewed = new Promise((resolve) => client.on('ready', resolve));
      if (role === 'spectator') {
        client.viewEverything().catch(() => this.lookWithCamera(client));
      }
      Promise.all([this.mirror.loadLevel(), viewed]).then(
        ([level]) => {
          this.show(level);
          if (client.state === 'ready' || client.state === 'connecting') {
            showStatus('ready', client.recording ? 'Watching a replay' : `Connected as ${role}`);
            curtain();
          }
        },
        (error) =>
          curtain(
            'The level did not load',
            messageOf(error),
            button('Try again', () => location.reload()),
          ),
      );
    });
  }

  /** A spectator who may not see everything sees what lies round the camera's target. */
  private async lookWithCamera(client: Client): Promise<void> {
    while (client.state === 'ready' || client.state === 'connecting') {
      await client.view({ at: this.stage.controls.target }).catch(() => undefined);
      await new Promise((resolve) => setTimeout(resolve, LOOK_INTERVAL_MS));
    }
  }

  private show(level: Level): void {
    document.title = level.name ? `${level.name} · Wend` : 'Wend';
    setText(byId('world'), level.name ?? '');
    byId('layers').replaceChildren(...this.overlays.show(level));
    this.hands.show(level);

    const models = level.models.flatMap(({ name, shape, nodes }) =>
      name && shape && nodes.length === 0 ? [name] : [],
    );
    const chooseModel = (name: string) =>
      (this.hands.model = name === PLAIN_BOX ? undefined : name);
    const model = models.includes('crate') ? 'crate' : PLAIN_BOX;
    chooseModel(model);
    const { role, recording } = this.mirror.client ?? {};
    const sizes = level.radii
      .filter((radius) => role === 'host' || radius >= level.radius)
      .map((radius) => `${radius} m`);
    const resize = (size: string) => this.player.resize(parseFloat(size));
    const plays = !recording && role !== 'spectator';
    const rows = [
      plays && sizes.length > 1 && row('Your radius', choice(sizes, `${level.radius} m`, resize)),
      plays &&
        role === 'host' &&
        models.length > 0 &&
        row('Drop', choice([PLAIN_BOX, ...models], model, chooseModel)),
      cutawayRow(this.mirror.scenery),
    ];
    byId('settings').replaceChildren(...rows.filter((made) => made !== false));
  }
}

try {
  curtain('Connecting…');
  new Viewer().start();
} catch (error) {
  curtain('The viewer cannot start', messageOf(error));
}
