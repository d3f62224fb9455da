// The viewer on a replay, in a real browser against real servers and ENet clients.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import type { TestContext } from 'node:test';
import type { Events } from 'wend-client';
import { closeBrowser, openTab, openWorld, PHONE } from './browser.ts';
import { eventually, listen, Program, worldFile } from './programs.ts';
import { relayTo } from './relay.ts';
import {
  choose,
  chosen,
  connectHost,
  keyFor,
  layoutFaults,
  movesOffered,
  pathIn,
  ROOM,
} from './viewer-page.ts';

after(closeBrowser);

/** Two characters each walk round a crate that lands in their way, the first of them later. */
async function record(context: TestContext) {
  const world = worldFile(context, { ...ROOM, ground: [{ rect: [0, 0, 60, 20] }] });
  const live = await listen(context, 'serve', world, '--db', `${world}.db`);
  const host = connectHost(context, live.url);
  const id = await host.join({ speed: 10 });
  const other = await host.join({ at: { x: 2, z: 16 }, speed: 10 });
  const arrived = new Promise<Events['arrived']>((resolve) =>
    host.on('arrived', (arrival) => arrival.character === id && resolve(arrival)),
  );
  await Promise.all([
    host.move(id, { x: 58, z: 10 }),
    host.move(other, { x: 24, z: 16 }),
    host.put({ name: 'late', model: 'crate', at: { x: 24, z: 10 } }),
    host.put({ name: 'early', model: 'crate', at: { x: 16, z: 16 } }),
  ]);
  const { timeMs: endMs } = await arrived;
  const replan = host.path(id);
  assert.ok(replan && replan.points.length > 2);
  await host.stop(id);
  await live.program.stop();
  return { world, replan, endMs, serve: ['replay', `${world}.db`, '--serve', '--paused'] };
}

test('a recording in the viewer', async (outer) => {
  const { world, replan, endMs, serve } = await record(outer);

  await outer.test('scrubbing takes every peer to that moment', async (context) => {
    const replay = await listen(context, ...serve);
    const watcher = new Program(context, 'WEND_CLIENT', 'watch', replay.udp);
    await watcher.line();
    const page = await openWorld(context, replay.page);
    assert.equal(await page.locator('.track i').count(), 2);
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
    const isReplan = ({ character, seq }: { character: number; seq: number }) =>
      character === replan.character && seq === replan.seq;
    assert.deepEqual((await watcher.line(isReplan)).points, points);
    await scrub(replan.startMs - 1000);
    assert.equal((await pathIn(page, 'move')).length, 2);
    await choose(page, 'Speed', '16×');
    await page.getByRole('button', { name: 'Play' }).click();
    await page.waitForFunction((end) => wend.client.rate === 0 && wend.client.timeMs >= end, endMs);
    await page.getByLabel('Previous collision').click();
    await page.waitForFunction((start) => wend.client.timeMs < start, replan.startMs);
    await page.keyboard.press('Space');
    await page.waitForFunction((end) => wend.client.timeMs >= end, endMs);
    assert.deepEqual(await movesOffered(page), []);
  });

  await outer.test(
    'the speed box shows the speed in force, and leaves Space to pause',
    async (context) => {
      const replay = await listen(context, ...serve);
      const host = connectHost(context, replay.url);
      const rates: number[] = [];
      const relay = await relayTo(context, replay.httpPort);
      const page = await openWorld(context, relay.page, { viewport: { width: 720, height: 400 } });
      await choose(page, 'Speed', '4×');
      await host.play(0.003);
      await chosen(page, 'Speed', '0.003×');
      host.on('clock', ({ rate }) => rates.push(rate));
      await relay.stalled(() => page.keyboard.type('   '));
      await eventually(() => rates.length === 3);
      assert.deepEqual(rates, [0, 0.003, 0]);
      await page.getByText('Controls').click();
      await page.getByText('Right drag').waitFor();
      assert.deepEqual(await layoutFaults(page), []);
      await page.setViewportSize(PHONE.viewport);
      assert.deepEqual(await layoutFaults(page), []);
    },
  );

  await outer.test('a skip back while playing passes the collision just seen', async (context) => {
    const host = connectHost(context, (await listen(context, ...serve)).url);
    const landings: number[] = [];
    host.on('clock', ({ timeMs }) => landings.push(timeMs));
    const skip = (back: boolean) => host.skip(back).then(() => landings[landings.length - 1]);
    const [first, second] = [await skip(false), await skip(false)];
    await host.play(1);
    await eventually(() => host.timeMs > second + 1200);
    assert.equal(await skip(true), first);
  });

  await outer.test('whoever may not watch is told why', async (context) => {
    const { key, issue } = keyFor(world);
    const replay = await listen(context, ...serve, '--key', key, '--guests', '--allow-spectators');
    const page = await openTab(context, `${replay.page}#token=${issue()}`);
    await page.getByText('Watching needs a spectator').waitFor();
    await page.getByLabel('Token').fill(issue('--may', 'edit'));
    await page.keyboard.press('Enter');
    await page.getByText('You see nobody').waitFor();
    await page.close();
    const guest = await openTab(context, replay.page);
    await guest.getByText('Watching a replay').waitFor();
    await guest.waitForFunction(() => wend.client.role === 'spectator');
  });
});
