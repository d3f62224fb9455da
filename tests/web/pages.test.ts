// The viewer in a real browser, against real servers and ENet clients.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';
import { Client } from 'wend-client';
import type { Events } from 'wend-client';
import { WebSocket } from 'ws';
import {
  assertNear,
  clickAt,
  closeBrowser,
  drag,
  drawn,
  openTab,
  openWorld,
  pointAt,
} from './browser.ts';
import { given, listen, Program, worldFile } from './programs.ts';

const MARKUP = '<img src=x onerror=document.title=1>';
const ROOM = {
  ground: [{ rect: [0, 0, 40, 20] }],
  models: { crate: { box: [2, 1, 2] }, [MARKUP]: { box: [3, 1, 3] } },
  objects: [{ id: MARKUP, model: MARKUP, at: [12, 0, 16], dynamic: true }],
  spawns: [[2, 0, 10]],
};
const RIVER = `{
  "radii":  [0.40],
  "ground": [{"rect": [0, 0, 16, 20]},   {"rect": [24, 0, 40, 20]}],
  "models": {"hut": {"cylinder": {"radius": 2, "height": 1}}},
  "objects": [
    {"id": "${MARKUP}", "model": "hut", "at": [6, 0, 15]},
    {"id": "twin", "model": "hut", "at": [4, 0, 3]}
  ]
}
`;

after(closeBrowser);

/** The newest path of the first character that a tab knows, once it has that reason. */
async function pathIn(page: Page, reason: string): Promise<number[][]> {
  const found = await page.waitForFunction(
    (wanted) => {
      const path = wend.client.path(wend.client.characters()[0]);
      return path?.reason === wanted && path.points.map(({ x, y, z }) => [x, y, z]);
    },
    reason,
    { polling: 50 },
  );
  return (await found.jsonValue()) as number[][];
}

function movesOffered(page: Page): Promise<string[]> {
  return page
    .locator('#controls dd:not([hidden])', { hasText: /steer|teleport/ })
    .allTextContents();
}

async function assertNoMarkup(page: Page): Promise<void> {
  assert.equal(await page.locator('img[src=x]').count(), 0);
  assert.match(await page.title(), /Wend/);
}

test('a click walks, and a dropped crate bends the path for every peer', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const watcher = new Program(context, 'WEND_CLIENT', 'watch', server.udp);
  await watcher.line();
  const [first, second] = [
    await openWorld(context, server.page),
    await openWorld(context, server.page),
  ];
  await clickAt(first, [30, 0, 10]);
  assertNear((await watcher.line(({ reason }) => reason === 'move')).points.at(-1), [30, 0, 10]);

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

test('a host drags, turns and removes an object whose id is markup', async (context) => {
  const server = await listen(context, 'serve', worldFile(context, ROOM));
  const page = await openWorld(context, server.page);
  for (const layer of ['Object graphs', 'Cell mesh']) {
    await page.getByLabel(layer).check();
  }
  await pointAt(page, [12, 1, 16]);
  assert.equal(await page.locator('#tooltip').textContent(), MARKUP);
  await drag(page, [12, 1, 16], [20, 1, 16]);
  await page.keyboard.press('r');
  await page.waitForFunction(() => wend.client.objects()[0].yaw === 15);
  const { x, z } = await page.evaluate(() => wend.client.objects()[0].at);
  assertNear([x, z], [20, 16]);
  assert.equal(await page.locator('#inspector h3').textContent(), MARKUP);
  await assertNoMarkup(page);
  await page.keyboard.press('Delete');
  await page.waitForFunction(() => wend.client.objects().length === 0);

  await server.program.stop();
  await page.locator('#status[data-state=reconnecting]').waitFor();
  await listen(context, 'serve', worldFile(context, RIVER), '--http-port', String(server.httpPort));
  await page.locator('#status[data-state=ready]').waitFor();
  assert.equal(await page.evaluate(() => wend.client.objects().length), 2);
});

test('a page from elsewhere sends no token over http://, unless it is told to', async (context) => {
  const world = worldFile(context, ROOM);
  const key = `${world}.key`;
  execFileSync(given('WEND'), ['key', key], { stdio: 'ignore' });
  const token = execFileSync(given('WEND'), ['token', '--key', key], { encoding: 'utf8' }).trim();
  const server = await listen(context, 'serve', world, '--key', key, '--allow-host', 'game.test');
  const address = `http://game.test:${server.httpPort}/#token=${token}`;
  const page = await openTab(context, address);
  await page.getByText('The token would travel unencrypted').waitFor();
  assert.match(await (await fetch(`${server.page}metrics`)).text(), /^wend_connections_total 0$/m);
  const allowed = await openTab(context, `${address}&cleartext=allow`);
  await allowed.getByText('Connected as player').waitFor();
});

test('a server with a key refuses the page until it is given a token', async (context) => {
  const world = worldFile(context, ROOM);
  const key = `${world}.key`;
  execFileSync(given('WEND'), ['key', key], { stdio: 'ignore' });
  const token = execFileSync(given('WEND'), ['token', '--key', key], { encoding: 'utf8' });
  const page = await openTab(context, (await listen(context, 'serve', world, '--key', key)).page);
  await page.getByText('this server needs a token').waitFor();
  await page.getByLabel('Token').fill(token.trim());
  await page.keyboard.press('Enter');
  await page.getByText('Connected as player').waitFor();
  assert.ok(await page.getByRole('button', { name: 'Drop' }).isDisabled());
  assert.equal(await page.locator('#hint').textContent(), 'Click the ground to walk there.');
  assert.deepEqual(await movesOffered(page), ['steer']);
  await drawn(page);
  await clickAt(page, [30, 0, 10]);
  assertNear((await pathIn(page, 'move')).at(-1), [30, 0, 10]);
});

test('scrubbing a replay takes every peer to that moment', async (context) => {
  const world = worldFile(context, ROOM);
  const live = await listen(context, 'serve', world, '--db', `${world}.db`);
  const host = new Client({ url: live.url, role: 'host', WebSocket });
  context.after(() => host.close());
  const arrived = new Promise<Events['arrived']>((resolve) => host.on('arrived', resolve));
  const id = await host.join({ speed: 10 });
  await Promise.all([
    host.move(id, { x: 38, z: 10 }),
    host.put({ name: 'crate', model: 'crate', at: { x: 28, z: 10 } }),
  ]);
  const { timeMs: endMs } = await arrived;
  const replan = host.path(id);
  assert.ok(replan && replan.points.length > 2);
  await host.stop(id);
  await live.program.stop();

  const serve = ['replay', `${world}.db`, '--serve', '--paused'];
  const open = await listen(context, ...serve, '--open', '--allow-spectators');
  const guest = await openTab(context, open.page);
  await guest.getByText('Watching a replay').waitFor();
  await guest.waitForFunction(() => wend.client.role === 'spectator');
  await guest.close();

  const replay = await listen(context, ...serve);
  const watcher = new Program(context, 'WEND_CLIENT', 'watch', replay.udp);
  await watcher.line();
  const page = await openWorld(context, replay.page);
  assert.equal(await page.locator('.track i').count(), 1);
  const scrub = async (timeMs: number) => {
    await page.getByLabel('Time').fill(String(timeMs));
    await page.waitForFunction(
      (wanted) => wend.client.state === 'ready' && wend.client.timeMs === wanted,
      timeMs,
    );
  };
  await scrub(endMs - 100);
  const points = replan.points.map(({ x, y, z }) => [x, y, z]);
  assert.deepEqual(await pathIn(page, replan.reason), points);
  assert.deepEqual((await watcher.line(({ seq }) => seq === replan.seq)).points, points);
  await scrub(replan.startMs - 1000);
  assert.equal((await pathIn(page, 'move')).length, 2);
  await page.getByLabel('Speed').selectOption('4×');
  await page.getByRole('button', { name: 'Play' }).click();
  await page.waitForFunction((end) => wend.client.rate === 0 && wend.client.timeMs >= end, endMs);
  await page.getByLabel('Previous collision').click();
  await page.waitForFunction((start) => wend.client.timeMs < start, replan.startMs);
  await page.keyboard.press('Space');
  await page.waitForFunction((end) => wend.client.timeMs >= end, endMs);
  assert.deepEqual(await movesOffered(page), []);
});
