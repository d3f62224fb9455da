// What a host does in the viewer, in a real browser against a real server.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import type { Client } from 'wend-client';
import type { Point } from '../../client/web/viewer/src/level.ts';
import {
  assertNear,
  clickAt,
  closeBrowser,
  DESKTOP,
  drag,
  drawn,
  openWorld,
  PHONE,
  pointAt,
  spotOf,
  swipe,
} from './browser.ts';
import { eventually, listen, Program, worldFile } from './programs.ts';
import { relayTo } from './relay.ts';
import { choose, connectHost, layoutFaults, pathIn, ROOM } from './viewer-page.ts';

const MARKUP = '<img src=x onerror=document.title=1>';
const RIVER = {
  ground: [{ rect: [0, 0, 14, 20] }, { rect: [26, 0, 40, 20] }],
  models: {
    crate: { box: [1, 1, 1] },
    drum: { cylinder: { radius: 0.5, height: 1 } },
    bridge: {
      graph: {
        nodes: [
          [-7, 0, 0],
          [7, 0, 0],
        ],
        edges: [{ from: 0, to: 1, bypass: 'both', bypass_width: 2.5 }],
      },
    },
  },
  objects: [{ id: 'bridge', model: 'bridge', at: [20, 0, 10] }],
  spawns: [[2, 0, 10]],
};

after(closeBrowser);

const flat = (point: Point | undefined) => point && [point.x, point.z];
const endOf = (host: Client, id: number) => host.path(id)?.points.at(-1);

test('a click walks, and a dropped crate bends the path for every peer', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const watcher = new Program(context, 'WEND_CLIENT', 'watch', server.udp);
  await watcher.line();
  const [first, second] = [
    await openWorld(context, server.page),
    await openWorld(context, server.page),
  ];
  await clickAt(first, [28, 0, 10]);
  assertNear((await watcher.line(({ reason }) => reason === 'move')).points.at(-1), [28, 0, 10]);

  // It starts again slowly, so that the crate lands ahead of it however busy the machine is.
  await first.getByRole('button', { name: 'Drop' }).click();
  await first.evaluate(async () => {
    const [id] = wend.client.characters();
    await wend.client.setSpeed(id, 1);
    await wend.client.teleport(id, { x: 2, z: 10 });
    await wend.client.move(id, { x: 30, z: 10 });
  });
  await clickAt(first, [12, 0, 10]);
  const replan = await watcher.line(({ reason }) => reason === 'collision' || reason === 'blocked');
  assert.deepEqual(await pathIn(second, replan.reason), replan.points);
  assert.ok(replan.points.some(([, , z]) => Math.abs(z - 10) > 1));
  await second.locator('#figures div', { hasText: /^Peers3$/ }).waitFor();
});

test('making way for a character leaves no collision mark, and an object does', async (context) => {
  const objects = [{ id: 'crate', model: 'crate', at: [30, 0, 17], dynamic: true }];
  const server = await listen(context, 'serve', worldFile(context, { ...ROOM, objects }));
  const page = await openWorld(context, server.page);
  const marked = await page.evaluate(async () => {
    const { client, overlays } = wend;
    const replanned = () =>
      new Promise((resolve) =>
        client.on('path', ({ reason }) => ['blocked', 'pushed'].includes(reason) && resolve(0)),
      );
    const walker = await client.join({ at: { x: 2, z: 10 }, speed: 1 });
    const other = await client.join({ at: { x: 30, z: 2 }, yields: false });
    await client.move(walker, { x: 38, z: 10 });
    await Promise.all([replanned(), client.teleport(other, { x: 9, z: 10 })]);
    const before = overlays.markers.length;
    await Promise.all([replanned(), client.put({ name: 'crate', at: { x: 9, z: 10 } })]);
    return [before, overlays.markers.length > 0];
  });
  assert.deepEqual(marked, [0, true]);
});

test('edits of an object whose id is markup add up while the server stalls', async (context) => {
  const objects = [{ id: MARKUP, box: [3, 1, 3], at: [12, 0, 16], dynamic: true }];
  const server = await listen(context, 'serve', worldFile(context, { ...ROOM, objects }));
  const relay = await relayTo(context, server.httpPort);
  const page = await openWorld(context, relay.page, DESKTOP);
  for (const overlay of ['Object graphs', 'Cell mesh']) {
    await page.getByLabel(overlay).check();
  }
  await pointAt(page, [12, 1, 16]);
  assert.equal(await page.locator('#tooltip').textContent(), MARKUP);
  await relay.stalled(async () => {
    await drag(page, [12, 1, 16], [20, 1, 16]);
    await page.keyboard.type('rrrrrr');
  });
  await page.waitForFunction(() => wend.client.objects()[0].yaw === 90);
  assertNear(flat(await page.evaluate(() => wend.client.objects()[0].at)), [20, 16]);
  assert.equal(await page.locator('#inspector h3').textContent(), MARKUP);
  assert.equal(await page.locator('img[src=x]').count(), 0);

  // The second Delete has nothing left to remove, and R is for the crate that is not there yet.
  await relay.stalled(async () => {
    await page.keyboard.press('Delete');
    await page.keyboard.press('Delete');
    await page.keyboard.press('2');
    await clickAt(page, [12, 0, 8]);
    await page.keyboard.press('r');
  });
  await page.waitForFunction(() => String(wend.client.objects().map(({ yaw }) => yaw)) === '15');
  assert.equal(await page.locator('.toast').count(), 0);

  await server.program.stop();
  await page.locator('#status[data-state=reconnecting]').waitFor();
  await listen(context, 'serve', worldFile(context, RIVER), '--http-port', String(server.httpPort));
  await page.locator('#status[data-state=ready]').waitFor();
  assert.equal(await page.evaluate(() => wend.world.walkways.links.length), 1);
});

test('a wide bridge takes a drop and a goal under the pointer, and a closed one leaves no way', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, RIVER));
  const host = connectHost(context, server.url);
  const edges: boolean[] = [];
  host.on('edge', ({ passable }) => edges.push(passable));
  const relay = await relayTo(context, server.httpPort);
  const page = await openWorld(context, relay.page, DESKTOP);
  await choose(page, 'Drop', 'crate');
  await page.keyboard.press('d');
  await eventually(() => host.path(host.characters()[0])?.reason === 'stop');
  await page.keyboard.press('2');
  await clickAt(page, [17, 0, 12.5]);
  const crate = await eventually(() => host.objects().find(({ dynamic }) => dynamic));
  assert.match(crate.name, /^crate-/);
  assertNear(flat(crate.at), [17, 12.5]);

  await page.keyboard.press('1');
  await clickAt(page, [22, 0, 12.5]);
  const pathEnd = () => host.path(host.characters()[0])?.points.at(-1);
  await eventually(() => (pathEnd()?.x ?? 0) > 21);
  assertNear(flat(pathEnd()), [22, 12.5]);
  assert.equal(host.path(host.characters()[0])?.status, 'reached');
  await page.evaluate(() => wend.client.teleport(wend.client.characters()[0], { x: 2, z: 10 }));
  await page.keyboard.press('3');
  await relay.stalled(async () => {
    for (let click = 0; click < 3; click++) {
      await clickAt(page, [22, 0, 10]);
    }
  });
  await eventually(() => edges.length === 3);
  assert.deepEqual(edges, [false, true, false]);
  await page.keyboard.press('1');
  await clickAt(page, [28, 0, 16]);
  await page.getByText(/^There is no way there. The path ends 14.\d m short.$/).waitFor();
  await host.setEdge('bridge', 0, true);
  await page.locator('#outcome').waitFor({ state: 'hidden' });
});

test('a layer shows its own characters, locks and sensors, and near misses are listed', async (context) => {
  const ground = [{ rect: [0, 0, 26, 20] }, { rect: [26, 0, 40, 20], y: 0.15 }];
  const objects = [
    { id: 'plate', box: [3, 1, 3], at: [10, 0, 14], sensor: true },
    { id: 'door', box: [1, 2, 3], at: [20, 0, 14], lock: 3, layer: 7 },
  ];
  const server = await listen(context, 'serve', worldFile(context, { ...ROOM, ground, objects }));
  const host = connectHost(context, server.url);
  const guard = await host.join({ at: { x: 10, z: 14 }, layer: 7 });
  await host.face(guard, { yaw: 90 });
  const page = await openWorld(context, server.page, DESKTOP);
  const scene = async () => {
    await drawn(page);
    return page.evaluate(() =>
      Array.from(
        wend.world.solids.all,
        ([id, { occupied, lock }]) => `${id} ${lock ?? occupied}`,
      ).sort(),
    );
  };
  assert.deepEqual(await scene(), ['door 3', 'plate true']);
  await clickAt(page, [10, 1, 14]);
  await page.getByText(/facing 90°\s+Layer 7/).waitFor();
  await choose(page, 'Layer', '0');
  assert.deepEqual(await scene(), ['plate false']);
  await page.locator('#inspector').waitFor({ state: 'hidden' });

  await choose(page, 'Layer', '7');
  await clickAt(page, [14, 0, 8]);
  await page.keyboard.press('2');
  await clickAt(page, [20, 0, 6]);
  await eventually(() => host.objects().length === 3 && host.characters().length === 2);
  assert.equal(host.objects()[2].layer, 7);
  assert.deepEqual(
    host.characters().map((id) => host.character(id)?.layer),
    [7, 7],
  );

  await page.getByLabel('Sensors').uncheck();
  assert.equal(await page.evaluate(() => wend.world.solids.sensors.visible), false);
  await page.getByLabel('Near misses').check();
  await page.locator('#misses button').first().click();
  assert.ok(Math.abs((await page.evaluate(() => wend.viewport.controls.target.x)) - 26) < 1);
});

test('on a phone, a finger boxes characters and sends them, and two fingers zoom', async (context) => {
  const ground = [{ rect: [0, 0, 12, 14] }, { rect: [0, 16, 12, 20] }];
  const server = await listen(context, 'serve', worldFile(context, { ground }));
  const host = connectHost(context, server.url);
  const starts = [
    [2, 8],
    [2, 10],
    [2, 12],
    [2, 18],
    [10, 2],
  ];
  const ids = await Promise.all(starts.map(([x, z]) => host.join({ at: { x, z }, speed: 20 })));
  const arrived = new Set<number>();
  host.on('arrived', ({ character }) => arrived.add(character));
  const page = await openWorld(context, server.page, PHONE);
  await page.getByRole('button', { name: 'Send' }).tap();
  const [far, near] = [await spotOf(page, [4, 0, 5]), await spotOf(page, [1, 0, 21])];
  await swipe(page, [far, { x: near.x, y: far.y }, { x: 1, y: near.y }]);
  await page.getByRole('heading', { name: '4 characters' }).waitFor();

  // A finger that slips a little still taps. Only one of the three that can get there ends on the goal.
  const goal = await spotOf(page, [9, 0, 9]);
  await swipe(page, [{ x: goal.x - 7, y: goal.y }, goal]);
  await eventually(() => arrived.size === 4);
  const misses = ids
    .map((id) => endOf(host, id))
    .map((end) => end && Math.hypot(end.x - 9, end.z - 9) > 2.5);
  assert.deepEqual(misses, [false, false, false, true, true]);
  await page.getByText('There is no way there for 1 of the 4 characters.').waitFor();

  const range = await page.evaluate(() => wend.viewport.range);
  const across = (...xs: number[]) => xs.map((x) => ({ x, y: 200 }));
  await swipe(page, across(160, 130, 100), across(200, 230, 260));
  await page.waitForFunction((before) => wend.viewport.range < before / 2, range);
  assert.equal(await page.locator('#inspector h3').textContent(), '4 characters');
  await page.getByText('Controls').tap();
  await page.getByText('Two fingers').waitFor();
  await page.getByText('Overlays').tap();
  assert.deepEqual(await layoutFaults(page), []);
  await page.setViewportSize({ width: 640, height: 360 });
  assert.deepEqual(await layoutFaults(page), []);
});
