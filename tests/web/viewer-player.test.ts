// The viewer for a player with a token, in a real browser against a real server.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';
import {
  assertNear,
  clickAt,
  closeBrowser,
  DESKTOP,
  drawn,
  openTab,
  openWorld,
} from './browser.ts';
import { listen, worldFile } from './programs.ts';
import { relayTo } from './relay.ts';
import { choose, chosen, keyFor, movesOffered, pathIn, ROOM } from './viewer-page.ts';

/** The largest size has nowhere to stand. */
const TOWN = {
  ...ROOM,
  radii: [0.4, 0.8, 15],
  objects: [{ id: 'hut', box: [3, 2, 3], at: [20, 0, 3] }],
};

after(closeBrowser);

function expiredToken(key: string): string {
  const parts = [{ alg: 'HS256' }, { exp: 1000 }];
  const text = parts
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const hash = createHmac('sha256', readFileSync(key, 'utf8').trim()).update(text);
  return `${text}.${hash.digest('base64url')}`;
}

async function ownRadiusIs(page: Page, radius: number): Promise<void> {
  await page.waitForFunction(
    (wanted) =>
      wend.client
        .characters()
        .some((id) => wend.client.owns(id) && wend.client.radius(id) === wanted),
    radius,
  );
  await chosen(page, 'Your radius', `${radius} m`);
}

test('a page from elsewhere sends no token over http://, unless it is told to', async (context) => {
  const world = worldFile(context, TOWN);
  const { key, issue } = keyFor(world);
  const server = await listen(context, 'serve', world, '--key', key, '--allow-host', 'game.test');
  const address = `http://game.test:${server.httpPort}/#token=${issue()}`;
  const page = await openTab(context, address);
  await page.getByText('The token would travel unencrypted').waitFor();
  assert.match(await (await fetch(`${server.page}metrics`)).text(), /^wend_connections_total 0$/m);
  await page.goto(`${address}&cleartext=allow`);
  await page.getByText('Connected as player').waitFor();
});

test('a page that is given a token shows the buildings, and the only radius allowed', async (context) => {
  const world = worldFile(context, TOWN);
  const { key, issue } = keyFor(world);
  const server = await listen(context, 'serve', world, '--key', key);
  const page = await openTab(context, server.page, DESKTOP);
  await page.getByText('this server needs a token').waitFor();
  assert.equal(await page.locator('#settings select:visible').count(), 0);
  await page.getByLabel('Token').fill(issue('--radius', '0.7'));
  await page.keyboard.press('Enter');
  await page.getByText('Connected as player').waitFor();
  assert.ok(await page.getByRole('button', { name: 'Drop' }).isDisabled());
  assert.equal(await page.locator('#hint').textContent(), 'Click the ground to walk there.');
  assert.deepEqual(await movesOffered(page), ['steer']);
  await page.getByText('You see others only near your character').waitFor();
  assert.deepEqual(await page.evaluate(() => [...wend.world.solids.all.keys()]), ['hut']);
  assert.deepEqual(await page.getByLabel('Your radius').locator('option').allTextContents(), [
    '0.8 m',
  ]);
  await clickAt(page, [28, 0, 10]);
  assertNear((await pathIn(page, 'move')).at(-1), [28, 0, 10]);
  await ownRadiusIs(page, 0.8);
  await page.locator('#sight').waitFor({ state: 'hidden' });
});

test('a refused size leaves a character, and a session resumes after its token', async (context) => {
  const world = worldFile(context, TOWN);
  const { key, issue } = keyFor(world);
  const server = await listen(context, 'serve', world, '--key', key);
  const relay = await relayTo(context, server.httpPort);
  const page = await openWorld(context, `${relay.page}#token=${issue()}`, DESKTOP);
  await clickAt(page, [10, 0, 10]);
  await ownRadiusIs(page, 0.4);
  await choose(page, 'Your radius', '0.8 m');
  await ownRadiusIs(page, 0.8);
  await choose(page, 'Your radius', '15 m');
  await page.locator('.toast.error', { hasText: 'nowhere to stand' }).waitFor();
  await ownRadiusIs(page, 0.8);

  // The page reads its token anew for each HTTP request, so this is as if time had run out.
  await page.evaluate(
    (token) => history.replaceState(null, '', `#token=${token}`),
    expiredToken(key),
  );
  await relay.stalled(async () => {
    relay.cut();
    await page.getByText('Reconnecting…').waitFor();
  });
  await page.getByText('Connected as player').waitFor();
  await page.locator('#curtain').waitFor({ state: 'hidden' });
  await drawn(page);
  await ownRadiusIs(page, 0.8);
  await clickAt(page, [28, 0, 10]);
  assertNear((await pathIn(page, 'move')).at(-1), [28, 0, 10]);
});
