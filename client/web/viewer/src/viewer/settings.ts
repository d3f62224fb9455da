// The panel of settings. Each frame it shows what is in force, whatever was last chosen.
import type { Level } from '../level.ts';
import { tokenRadius } from '../token.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import { button, byId, choice, element, row, setChoice } from '../ui/dom.ts';
import type { ObjectEdits } from './object-edits.ts';
import type { Player } from './player.ts';
import type { SceneSync } from './scene-sync.ts';

const PLAIN_BOX = 'a plain box';
const ALL_LAYERS = 'all';

const ascending = (numbers: Iterable<number>) => [...new Set(numbers)].sort((a, b) => a - b);

class ChoiceRow {
  readonly select: HTMLSelectElement;
  readonly row: HTMLElement;

  constructor(label: string, change: (value: string) => void) {
    this.select = choice([], '', change);
    this.select.ariaLabel = label;
    this.row = row(label, this.select);
    this.row.hidden = true;
  }

  show(isOffered: boolean, options: string[], value: string): void {
    this.row.hidden = !isOffered;
    this.select.disabled = options.length < 2;
    setChoice(this.select, options, value);
  }
}

export class Settings {
  private readonly sync: SceneSync;
  private readonly player: Player;
  private readonly edits: ObjectEdits;
  private readonly layer = new ChoiceRow('Layer', (text) =>
    this.sync.showLayer(text === ALL_LAYERS ? undefined : Number(text)),
  );
  private readonly radius = new ChoiceRow('Your radius', (text) =>
    this.player.resize(parseFloat(text)),
  );
  private readonly model = new ChoiceRow(
    'Drop',
    (name) => (this.edits.model = name === PLAIN_BOX ? undefined : name),
  );
  private readonly cutaway = element('div', {});
  private readonly fixedRadius = tokenRadius();
  private models: string[] = [];
  private boundsKey = '';

  constructor(sync: SceneSync, player: Player, edits: ObjectEdits, seeAll: () => void) {
    this.sync = sync;
    this.player = player;
    this.edits = edits;
    const actions = element('div', { className: 'actions' }, button('See all', seeAll, 'H'));
    byId('settings').append(this.layer.row, this.radius.row, this.model.row, this.cutaway, actions);
  }

  /** What was chosen stays, as far as the level allows, since a reconnect mostly brings the same one. */
  show(level: Level): void {
    const { world } = this.sync;
    const models = level.models.flatMap(({ name, shape, nodes }) =>
      name && shape && nodes.length === 0 ? [name] : [],
    );
    if (JSON.stringify(models) !== JSON.stringify(this.models)) {
      this.models = models;
      this.edits.model = models.find((name) => name === 'crate');
    }
    const boundsKey = JSON.stringify([world.terrain.bounds, world.terrain.hasStoreys]);
    if (boundsKey !== this.boundsKey) {
      this.boundsKey = boundsKey;
      this.cutaway.replaceChildren(cutawayRow(world) || '');
    }
    this.player.keepRadiusAmong(this.radiiOf(level));
  }

  update(level: Level): void {
    const { sync, models } = this;
    const radii = this.radiiOf(level);
    const radius = this.player.radius ?? (radii.length > 1 ? level.radius : radii[0]);
    const sizes = ascending([...radii, radius]).map((size) => `${size} m`);
    this.radius.show(sync.plays && level.radii.length > 1, sizes, `${radius} m`);
    this.model.show(
      sync.edits && models.length > 0,
      [PLAIN_BOX, ...models],
      this.edits.model ?? PLAIN_BOX,
    );
    const layers = ascending(sync.layers());
    const options = [ALL_LAYERS, ...layers.map(String)];
    this.layer.show(
      layers.length > 1 || sync.layer !== undefined,
      options,
      String(sync.layer ?? ALL_LAYERS),
    );
  }

  /** The sizes that this connection may have. The server rounds a token's up to one of the level's. */
  private radiiOf({ radii, radius: usual }: Level): number[] {
    const { fixedRadius } = this;
    if (fixedRadius) {
      return [radii.find((radius) => radius >= fixedRadius) ?? fixedRadius];
    }
    return radii.filter((radius) => this.sync.client?.role === 'host' || radius >= usual);
  }
}
