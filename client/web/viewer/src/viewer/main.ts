// The viewer's page.
import type { Client } from 'wend-client';
import type { Level } from '../level.ts';
import { REASON_GROUPS } from '../scene/palette.ts';
import { WorldScene } from '../scene/world-scene.ts';
import { Viewport } from '../scene/viewport.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import {
  button,
  byId,
  choice,
  showModal,
  element,
  messageOf,
  row,
  setting,
  setText,
  swatch,
} from '../ui/dom.ts';
import { showStatus, stayConnected } from './connection.ts';
import { showStatistics } from './statistics.ts';
import { ViewerInput } from './input.ts';
import { SceneSync } from './scene-sync.ts';
import { Overlays } from './overlays.ts';
import { Player } from './player.ts';
import { PlaybackControls } from './playback.ts';

const PLAIN_BOX = 'a plain box';
const LOOK_INTERVAL_MS = 500;

class Viewer {
  private readonly viewport = new Viewport(
    byId('viewport') as HTMLCanvasElement,
    setting('quality'),
  );
  private readonly sync = new SceneSync(new WorldScene(this.viewport));
  private readonly overlays = new Overlays(this.sync);
  private readonly player = new Player(this.viewport);
  private readonly input = new ViewerInput(this.sync, this.player);
  private readonly playback = new PlaybackControls();

  start(): void {
    byId('reasons').append(
      ...REASON_GROUPS.map(({ label, color }) => element('span', {}, swatch(color), label)),
    );
    stayConnected((client) => this.attach(client));
    void showStatistics(() => this.sync.client);
    this.viewport.run((seconds) => {
      const { client, level } = this.sync;
      if (client && level) {
        this.sync.update();
        this.overlays.update(client, level, this.input.subject);
        this.input.update(this.overlays.lines, seconds);
        this.playback.update(client);
      }
    });
  }

  private attach(client: Client): void {
    this.sync.attach(client);
    this.overlays.attach(client);
    this.player.attach(client);
    // These are for the browser's console, and for the tests.
    Object.assign(window, { wend: { client, viewport: this.viewport } });
    client.on('connected', ({ role }) => {
      const viewed = new Promise((resolve) => client.on('ready', resolve));
      if (role === 'spectator') {
        client.viewEverything().catch(() => this.lookWithCamera(client));
      }
      Promise.all([this.sync.loadLevel(), viewed]).then(
        ([level]) => {
          this.show(level);
          if (client.state === 'ready' || client.state === 'connecting') {
            showStatus('ready', client.recording ? 'Watching a replay' : `Connected as ${role}`);
            showModal();
          }
        },
        (error) =>
          showModal(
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
      await client.view({ at: this.viewport.controls.target }).catch(() => undefined);
      await new Promise((resolve) => setTimeout(resolve, LOOK_INTERVAL_MS));
    }
  }

  private show(level: Level): void {
    document.title = level.name ? `${level.name} · Wend` : 'Wend';
    setText(byId('world'), level.name ?? '');
    byId('layers').replaceChildren(...this.overlays.show(level));
    this.input.show(level);

    const models = level.models.flatMap(({ name, shape, nodes }) =>
      name && shape && nodes.length === 0 ? [name] : [],
    );
    const chooseModel = (name: string) =>
      (this.input.model = name === PLAIN_BOX ? undefined : name);
    const model = models.includes('crate') ? 'crate' : PLAIN_BOX;
    chooseModel(model);
    const { role, recording } = this.sync.client ?? {};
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
      cutawayRow(this.sync.world),
    ];
    byId('settings').replaceChildren(...rows.filter((made) => made !== false));
  }
}

try {
  showModal('Connecting…');
  new Viewer().start();
} catch (error) {
  showModal('The viewer cannot start', messageOf(error));
}
