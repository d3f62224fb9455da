// Every colour in the scene. The panels' own are in pages/style.css.
import { Color } from 'three';

export const PALETTE = {
  sky: new Color('#111722'),
  gap: new Color('#1b5e86'),
  ground: new Color('#4b5b6b'),
  upperGround: new Color('#6f8297'),
  wall: new Color('#b9c3cf'),
  stone: new Color('#c4bdb0'),
  furniture: new Color('#a86f3f'),
  blocked: new Color('#8494a8'),
  plant: new Color('#5fae7c'),
  water: new Color('#62b4dc'),
  dynamic: new Color('#e8a551'),
  patrol: new Color('#e07856'),
  walkway: new Color('#c9ab82'),
  rail: new Color('#8a7355'),
  closed: new Color('#ff5468'),
  character: new Color('#f2f5f9'),
  largeCharacter: new Color('#a99bff'),
  own: new Color('#41e8b2'),
  facing: new Color('#ffe9a8'),
  visor: new Color('#1a2230'),
  selection: new Color('#ffffff'),
  graph: new Color('#ffe08a'),
  merged: new Color('#7dff8a'),
  route: new Color('#aab6c5'),
  cells: new Color('#7fd4ff'),
  zones: new Color('#d9a8ff'),
  cheap: new Color('#4fb89a'),
  costly: new Color('#c9703a'),
  sensor: new Color('#4fd8e8'),
  occupied: new Color('#f4ff9a'),
  lock: new Color('#ffd24a'),
  spawn: new Color('#7fe0a8'),
  miss: new Color('#ff7ad9'),
  leap: new Color('#8fd0ff'),
};

/** Reasons that mean much the same share a colour. A crowd is mostly `blocked`, so that one is calm. */
export const REASON_GROUPS = [
  { label: 'move', reasons: ['move', 'steer', 'speed'], color: new Color('#58c4ff') },
  { label: 'collision', reasons: ['collision'], color: new Color('#ff9d3c') },
  { label: 'blocked', reasons: ['blocked', 'pushed'], color: new Color('#7d8fd6') },
  { label: 'resumed', reasons: ['resumed'], color: new Color('#9be564') },
  { label: 'follow', reasons: ['follow'], color: new Color('#c39bff') },
];

export function reasonColor(reason: string): Color {
  return REASON_GROUPS.find((group) => group.reasons.includes(reason))?.color ?? PALETTE.route;
}

export function costColor(cost: number): Color {
  const share = cost === 1 ? 0 : Math.min(0.15 + Math.abs(Math.log2(cost)) / 9, 1);
  return PALETTE.ground.clone().lerp(cost < 1 ? PALETTE.cheap : PALETTE.costly, share);
}

/** A world file has no colours, so a few words in a static object's id stand in for them. */
export function staticColor(id: string): Color {
  if (/\b(tree|hedge|bush)/i.test(id)) {
    return PALETTE.plant;
  }
  return /\b(fountain|pool|water)/i.test(id) ? PALETTE.water : PALETTE.wall;
}
