// The checkboxes that show and hide the overlays and the scene's features, and the legend.
import type { Color } from 'three';
import type { Level } from '../level.ts';
import { PALETTE, REASON_GROUPS, reasonColor } from '../scene/palette.ts';
import { FEATURES } from '../scene/world-scene.ts';
import type { Feature, WorldScene } from '../scene/world-scene.ts';
import { byId, checkbox, element, row, swatch } from '../ui/dom.ts';

const OVERLAYS = {
  paths: { label: 'Paths', color: reasonColor('move') },
  facing: { label: 'Facing', color: PALETTE.facing },
  markers: { label: 'Collision marks', color: reasonColor('collision') },
  graphs: { label: 'Object graphs', color: PALETTE.graph },
  merged: { label: 'Merged graphs', color: PALETTE.merged },
  impassable: { label: 'Impassable edges', color: PALETTE.closed },
  cells: { label: 'Cell mesh', color: PALETTE.cells },
  zones: { label: 'Zones', color: PALETTE.zones },
  ...FEATURES,
};
type Overlay = keyof typeof OVERLAYS;

const THINGS = [
  { label: 'you', color: PALETTE.own },
  { label: 'large', color: PALETTE.largeCharacter },
  { label: 'movable', color: PALETTE.dynamic },
  { label: 'patrol', color: PALETTE.patrol },
  { label: 'jump, drop', color: PALETTE.leap },
  { label: 'closed', color: PALETTE.closed },
];

function legend(className: string, entries: { label: string; color: Color }[]): HTMLElement {
  const items = entries.map(({ label, color }) => element('span', {}, swatch(color), label));
  return element('div', { className: `legend ${className}` }, ...items);
}

function overlaysOf({ ground, zone, areas, spawns }: Level): Overlay[] {
  const hasCostlyCells = ground.some(
    (piece) => piece.kind === 'grid' && piece.costs.some((cost) => cost !== 1),
  );
  const lacks: Partial<Record<Overlay, boolean>> = {
    cells: zone > 0,
    zones: zone === 0,
    costs: zone === 0 && !hasCostlyCells && areas.length === 0,
    spawns: spawns.length === 0,
  };
  return (Object.keys(OVERLAYS) as Overlay[]).filter((name) => !lacks[name]);
}

export class OverlayPanel {
  private readonly world: WorldScene;
  private readonly hidden = new Set<Overlay>(['graphs', 'cells', 'zones', 'misses']);
  private offered: Overlay[] = [];

  constructor(world: WorldScene) {
    this.world = world;
    byId('legend').append(legend('paths', REASON_GROUPS), legend('things', THINGS));
  }

  shows(name: Overlay): boolean {
    return !this.hidden.has(name) && this.offered.includes(name);
  }

  /** Offers a checkbox for each overlay that the level has. */
  show(level: Level): void {
    this.offered = overlaysOf(level);
    const rows = this.offered.map((name) => {
      const { label, color } = OVERLAYS[name];
      const control = checkbox(this.shows(name), (shown) => this.toggle(name, shown));
      return element('div', { className: 'overlay' }, swatch(color), row(label, control));
    });
    byId('overlays').replaceChildren(...rows);
  }

  private toggle(name: Overlay, shown: boolean): void {
    this.hidden[shown ? 'delete' : 'add'](name);
    if (name in FEATURES) {
      this.world.show(name as Feature, shown);
    }
  }
}
