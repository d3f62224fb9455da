// The rules of a small dungeon game, which docs/game.md explains. Usage: node host.js URL TOKEN
import { argv, exit } from 'node:process';
import { Client, type Point } from 'wend-client';
import WebSocket from 'ws';

const host = new Client({ url: argv[2], token: argv[3], role: 'host', delayMs: 0, WebSocket });
host.on('closed', ({ message }) => {
  console.error(message);
  exit(1);
});

const layerOf = (id: number) => host.character(id)?.layer;
const everyoneIn = (layer: number) => host.characters().filter((id) => layerOf(id) === layer);
const monstersIn = (layer: number) => everyoneIn(layer).filter((id) => host.owns(id));
const playersIn = (layer: number) => everyoneIn(layer).filter((id) => !host.owns(id));
const objectNamed = (name: string) => host.objects().find((object) => object.name === name);

/** The sensor in which each player stands. */
const places = new Map<number, string>();
const playersAt = (layer: number, place: string) =>
  playersIn(layer).filter((id) => places.get(id) === place);

const rules: ((layer: number) => Promise<void>)[] = [];
let queue = Promise.resolve();

/** Applies each rule to a player's layer, once those that are under way have finished. */
function update(player: number): void {
  const layer = layerOf(player);
  if (layer !== undefined && host.state === 'ready' && !host.owns(player)) {
    for (const rule of rules) {
      queue = queue.then(() => (host.state === 'ready' ? rule(layer) : undefined)).catch(report);
    }
  }
}

function report(error: unknown): void {
  console.error(String(error));
}

host.on('character', ({ character }) => update(character));
host.on('entered', ({ character, name }) => {
  places.set(character, name);
  update(character);
});
host.on('exited', ({ character }) => {
  places.delete(character);
  update(character);
});

const MONSTER_COUNT = 3;
const ROUTE = [
  { x: 10, z: 8 },
  { x: 18, z: 8 },
  { x: 18, z: 16 },
  { x: 10, z: 16 },
];

rules.push(async function spawnMonsters(layer) {
  while (playersIn(layer).length > 0 && monstersIn(layer).length < MONSTER_COUNT) {
    await host.join({ at: ROUTE[monstersIn(layer).length], speed: 2.5, layer, data: 'orc' });
  }
});

/** The player that each monster was last told to chase, or 0 for its patrol. */
const orders = new Map<number, number>();
host.on('characterGone', ({ character }) => orders.delete(character));

rules.push(async function hunt(layer) {
  const [prey = 0] = playersAt(layer, 'hall');
  for (const monster of monstersIn(layer).filter((id) => orders.get(id) !== prey)) {
    const post = monstersIn(layer).indexOf(monster);
    const via = [...ROUTE.slice(post + 1), ...ROUTE.slice(0, post)];
    if (prey) {
      await host.follow(monster, prey, 1.2);
    } else {
      await host.move(monster, ROUTE[post], { via, loop: true });
    }
    orders.set(monster, prey);
  }
});

host.on('arrived', ({ character, status }) => {
  const prey = orders.get(character);
  if (prey && status === 'reached') {
    host.limit(prey, 1.5, 1).catch(report);
    host.send('An orc grabs you.', { to: prey }).catch(report);
  }
});

rules.push(async function workGate(layer) {
  const name = `gate-${layer}`;
  const isShut = playersIn(layer).length > 0 && playersAt(layer, 'plate').length === 0;
  if (isShut && !objectNamed(name)) {
    const shape = { kind: 'box', size: { x: 2, y: 2, z: 0.5 } } as const;
    await host.put({ name, shape, at: { x: 3, z: 5 }, layer });
  } else if (!isShut && objectNamed(name)) {
    await host.remove(name);
  }
});

rules.push(async function giveKey(layer) {
  for (const player of playersAt(layer, 'key')) {
    if (!host.character(player)?.keys.includes(0)) {
      await host.set(player, { keys: [0] });
    }
  }
});

async function shove(from: Point, monster: number): Promise<void> {
  const at = host.position(monster) ?? from;
  const [x, z] = [at.x - from.x, at.z - from.z];
  const distance = Math.hypot(x, z);
  if (distance > 0 && distance < 2) {
    await host.push(monster, { x: (3 * x) / distance, z: (3 * z) / distance }, 0.3);
    await host.limit(monster, 0, 2);
  }
}

host.on('message', ({ data, character = 0 }) => {
  const [from, layer] = [host.position(character), layerOf(character)];
  if (from && layer !== undefined && new TextDecoder().decode(data) === 'shove') {
    monstersIn(layer).forEach((monster) => void shove(from, monster).catch(report));
  }
});

rules.push(async function win(layer) {
  const [winner] = playersAt(layer, 'treasure');
  if (winner) {
    await host.send(`${host.character(winner)?.identity} has the treasure!`, { near: winner });
    await Promise.all(everyoneIn(layer).map((id) => host.leave(id)));
  }
});

host.on('reset', () => {
  places.clear();
  orders.clear();
});
host.on('ready', () => {
  host.characters().forEach(update);
  console.log('The dungeon is open.');
});
