// The viewer's page.
import type { Client } from 'wend-client';
import { fetchGroundData, fetchLevel } from '../level.ts';
import type { Level } from '../level.ts';
import { WorldScene } from '../scene/world-scene.ts';
import { Viewport } from '../scene/viewport.ts';
import { byId, messageOf, setting, setText, showModal } from '../ui/dom.ts';
import { foldPanelsToFit } from '../ui/panels.ts';
import { showLevelFailure, showReady, stayConnected } from './connection.ts';
import { Goals } from './goals.ts';
import { ViewerInput } from './input.ts';
import { ObjectEdits } from './object-edits.ts';
import { Overlays } from './overlays.ts';
import { PlaybackControls } from './playback.ts';
import { Player } from './player.ts';
import { SceneSync } from './scene-sync.ts';
import { Selection } from './selection.ts';
import { Settings } from './settings.ts';
import { Sight } from './sight.ts';
import { showStatistics } from './statistics.ts';

class Viewer {
  private readonly viewport = new Viewport(
    byId('viewport') as HTMLCanvasElement,
    setting('quality'),
  );
  readonly sync = new SceneSync(new WorldScene(this.viewport));
  readonly goals = new Goals();
  readonly edits = new ObjectEdits(this.sync);
  readonly player = new Player(this.sync, this.goals);
  readonly selection = new Selection(this.sync, this.player, this.edits);
  private readonly input = new ViewerInput(this);
  private readonly settings = new Settings(this.sync, this.player, this.edits, () =>
    this.input.seeAll(),
  );
  private readonly overlays = new Overlays(this.sync);
  private readonly playback = new PlaybackControls();
  private sight: Sight | undefined;
  /** Connections are counted, so that a slow load of the level can tell that it is out of date. */
  private connections = 0;
  /** True once the level of the current session is shown. */
  private hasLevel = false;

  start(): void {
    foldPanelsToFit();
    // A browser does not load a page again when only the settings after the # change.
    addEventListener('hashchange', () => location.reload());
    stayConnected((client) => this.attach(client));
    void showStatistics(() => this.sync.client);
    this.viewport.run((seconds) => {
      const { client, level } = this.sync;
      if (client && level) {
        this.update(client, level, seconds);
      }
    });
  }

  private update(client: Client, level: Level, seconds: number): void {
    const { sync, overlays, selection } = this;
    sync.update();
    overlays.update(client, level, selection.subject);
    selection.update(client, overlays.lines, seconds);
    this.goals.update(overlays.lines, sync.crowd.positions, this.viewport.range / 80);
    this.playback.update(client);
    if (client.state === 'ready') {
      this.settings.update(level);
      setText(byId('sight'), this.sight?.explain(this.player.character !== undefined) ?? '');
    }
  }

  private attach(client: Client): void {
    this.sync.attach(client);
    this.overlays.attach(client);
    this.goals.attach(client);
    this.sight = new Sight(client, this.viewport.controls.target);
    // These are for the browser's console, and for the tests.
    const { viewport, overlays } = this;
    Object.assign(window, { wend: { client, viewport, overlays, world: this.sync.world } });
    client.on('connected', ({ resumed }) => {
      const connection = ++this.connections;
      const isCurrent = () =>
        connection === this.connections && ['connecting', 'ready'].includes(client.state);
      // A server that has restarted may have another world. A session that resumes has the same one,
      // and its token may have expired, so that the level could not be fetched again.
      this.hasLevel &&= resumed;
      this.enter(client, isCurrent).catch((error) => isCurrent() && showLevelFailure(error));
    });
  }

  /** Uncovers the page once it has the level and the view. */
  private async enter(client: Client, isCurrent: () => boolean): Promise<void> {
    const viewed = new Promise<void>((resolve) => {
      const stop = client.on('ready', () => {
        stop();
        resolve();
      });
    });
    const level = this.hasLevel ? undefined : await fetchLevel();
    await (level && fetchGroundData(level));
    await viewed;
    if (isCurrent()) {
      if (level) {
        this.show(level);
      }
      showReady(client);
    }
  }

  private show(level: Level): void {
    this.hasLevel = true;
    document.title = level.name ? `${level.name} · Wend` : 'Wend';
    setText(byId('world'), level.name ?? '');
    this.sync.show(level);
    this.overlays.show(level);
    this.input.show(level);
    this.settings.show(level);
  }
}

try {
  showModal('Connecting…');
  new Viewer().start();
} catch (error) {
  showModal('The viewer cannot start', messageOf(error));
}
