// The slider that takes the top off a level with several floors.
import type { WorldScene } from '../scene/world-scene.ts';
import { element, row } from './dom.ts';

export function cutawayRow({ viewport, terrain }: WorldScene): HTMLElement | false {
  const { min, max } = terrain.bounds;
  const slider = element('input', { type: 'range', min: '0', max: '1', step: '0.005', value: '1' });
  slider.oninput = () => {
    const share = slider.valueAsNumber;
    viewport.cutAt(share < 1 ? min.y + 2 + share * (max.y - min.y) : undefined);
  };
  viewport.cutAt(undefined);
  return terrain.hasStoreys && row('Cut away', slider);
}
