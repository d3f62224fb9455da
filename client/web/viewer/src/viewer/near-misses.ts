// Marks and lists the places where islands nearly join. They are fetched only while they are shown.
import { pointOf } from '../geometry.ts';
import { fetchNearMisses } from '../level.ts';
import type { NearMiss } from '../level.ts';
import type { WorldScene } from '../scene/world-scene.ts';
import { button, byId, element, messageOf } from '../ui/dom.ts';

const LOOK_RANGE = 20;

export class NearMisses {
  private readonly world: WorldScene;
  private wanted: { radius: number } | undefined;

  constructor(world: WorldScene) {
    this.world = world;
  }

  /** Shows those for a radius, or with none hides them. */
  show(radius: number | undefined): void {
    if (radius === this.wanted?.radius) {
      return;
    }
    const wanted = (this.wanted = radius === undefined ? undefined : { radius });
    this.list([], wanted ? 'Looking for near misses…' : '');
    if (wanted) {
      const none = `No islands nearly join for a radius of ${radius} m.`;
      fetchNearMisses(wanted.radius).then(
        (misses) => this.wanted === wanted && this.list(misses, misses.length > 0 ? '' : none),
        (error) => this.wanted === wanted && this.list([], `Near misses: ${messageOf(error)}`),
      );
    }
  }

  private list(misses: NearMiss[], note: string): void {
    const look = ({ at }: NearMiss) => this.world.viewport.easeTowards(pointOf(at), 1, LOOK_RANGE);
    this.world.showNearMisses(misses);
    byId('misses').replaceChildren(
      ...(note ? [element('p', {}, note)] : []),
      ...misses.map((miss, i) => button(`${i + 1}. ${miss.text}`, () => look(miss))),
    );
  }
}
