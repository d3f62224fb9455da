// What is selected, which is an object or some characters, with its marks and its panel.
import type { Color } from 'three';
import type { Client } from 'wend-client';
import { ringInWorld } from '../geometry.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { button, byId, element, report, setText } from '../ui/dom.ts';
import type { ObjectEdits } from './object-edits.ts';
import type { Player } from './player.ts';
import type { SceneSync } from './scene-sync.ts';

const FOLLOW_RANGE = 60;

function describeCharacter(client: Client, id: number): string {
  const { radius, layer, keys = [], identity } = client.character(id) ?? {};
  const { seq, reason, status, interim } = client.path(id) ?? {};
  const facts = [
    identity,
    `Radius ${radius} m, facing ${Math.round(client.where(id)?.yaw ?? 0) % 360}°`,
    layer && `Layer ${layer}`,
    keys.length > 0 && `Keys ${keys.join(', ')}`,
    `Path ${seq}: ${reason}, ${interim ? 'interim' : status}`,
  ];
  return facts.filter(Boolean).join('\n');
}

export class Selection {
  /** The selected object's name. */
  object: string | undefined;
  characters: number[] = [];
  /** True while the camera follows the subject. */
  isFollowed = false;
  private readonly sync: SceneSync;
  private readonly player: Player;
  private readonly edits: ObjectEdits;
  private readonly title = element('h3', {});
  private readonly detail = element('p', { className: 'facts' });
  private readonly actions = element('div', { className: 'actions' });

  constructor(sync: SceneSync, player: Player, edits: ObjectEdits) {
    this.sync = sync;
    this.player = player;
    this.edits = edits;
    byId('inspector').append(this.title, this.detail, this.actions);
  }

  /** The first character that is selected, or else the page's own. */
  get subject(): number | undefined {
    return this.characters.at(0) ?? this.player.character;
  }

  /** Takes an object's name or characters' ids. */
  set(selected: string | number[]): void {
    this.object = typeof selected === 'string' ? selected : undefined;
    this.characters = typeof selected === 'string' ? [] : [...new Set(selected)];
    byId('inspector').hidden = selected.length === 0;
    setText(this.detail, '');
    this.showTitle();
    this.actions.replaceChildren(
      ...(this.object === undefined ? this.characterActions() : this.objectActions()),
      button('Deselect', () => this.set([]), 'Esc'),
    );
  }

  turn(steps: number): void {
    if (this.object !== undefined && this.sync.edits) {
      this.edits.turn(this.object, steps);
    }
  }

  remove(): void {
    if (this.object !== undefined && this.sync.edits) {
      this.edits.remove(this.object);
    }
  }

  update(client: Client, lines: Lines, seconds: number): void {
    const { crowd, world } = this.sync;
    const { viewport } = world;
    if (client.state === 'ready') {
      this.dropWhatHasGone();
    }
    const mark = (id: number, color: Color) => {
      const at = crowd.positions.get(id);
      if (at) {
        lines.ring(at, Math.max((client.radius(id) ?? 0) * 1.8, viewport.range / 200), color);
      }
    };
    mark(this.player.character ?? 0, PALETTE.own);
    this.characters.forEach((id) => mark(id, PALETTE.selection));
    const followed = this.isFollowed && crowd.positions.get(this.subject ?? 0);
    if (followed) {
      const range = Math.min(viewport.range, FOLLOW_RANGE);
      viewport.easeTowards(followed, 1 - Math.exp(-4 * seconds), range);
    }
    if (this.object !== undefined) {
      this.showObject(this.object, lines);
    } else if (this.characters.length === 1 && client.state === 'ready') {
      setText(this.detail, describeCharacter(client, this.characters[0]));
    }
  }

  /** An object that has just been dropped stays selected while its edit is on the way. */
  private dropWhatHasGone(): void {
    const { crowd, world } = this.sync;
    const left = this.characters.filter((id) => crowd.positions.has(id));
    const hasObjectGone =
      this.object !== undefined && !world.solids.all.has(this.object) && this.edits.areAnswered;
    if (hasObjectGone || (left.length < this.characters.length && left.length < 2)) {
      this.set(left);
    } else if (left.length < this.characters.length) {
      this.characters = left;
      this.showTitle();
    }
  }

  private showTitle(): void {
    const { length } = this.characters;
    const who = length === 1 ? `Character ${this.characters[0]}` : `${length} characters`;
    setText(this.title, this.object ?? who);
  }

  private showObject(name: string, lines: Lines): void {
    const solid = this.sync.world.solids.all.get(name);
    const { lock, layer } = this.sync.objects.get(name) ?? {};
    if (solid) {
      const { at, yaw, shape } = solid;
      lines.loop(ringInWorld(solid, shape.outline, shape.size[1] - 0.08), PALETTE.selection);
      const facts = [
        `At ${at.x.toFixed(1)}, ${at.z.toFixed(1)}, turned ${Math.round(yaw)}°`,
        lock !== undefined && `Lock ${lock}`,
        layer !== undefined && `Layer ${layer}`,
      ];
      setText(this.detail, facts.filter(Boolean).join('\n'));
    }
  }

  private objectActions(): HTMLElement[] {
    return this.sync.edits
      ? [button('Turn', () => this.turn(1), 'R'), button('Remove', () => this.remove(), 'Del')]
      : [];
  }

  private characterActions(): HTMLElement[] {
    const { client, plays, edits } = this.sync;
    const [first] = this.characters;
    const stop = () => this.characters.forEach((id) => void client?.stop(id).catch(report));
    const isOther = this.characters.length === 1 && !client?.owns(first);
    return [
      button('Watch', () => (this.isFollowed = !this.isFollowed), 'F'),
      plays && isOther && button('Walk after', () => this.player.follow(first)),
      edits && button('Stop', stop),
    ].filter((action) => action !== false);
  }
}
