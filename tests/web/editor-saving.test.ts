// The editor loses and misplaces no work, even if its server is slow, stopped or another file's.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';
import { assertNear, clickAt, closeBrowser, drag } from './browser.ts';
import { holdRequests, openEditor, press, readWorld, save, status } from './editor-page.ts';
import { listen, worldFile } from './programs.ts';

const NODES = [0, 6, 12, 18].map((x) => [x, 0, 0]);
const YARD = {
  ground: [{ rect: [0, 0, 40, 20] }],
  objects: [
    { id: 'crate', box: [2, 2, 2], at: [8, 0, 14] },
    {
      id: 'way',
      at: [4, 0, 4],
      graph: { nodes: NODES, edges: [0, 1, 2].map((from) => ({ from, to: from + 1 })) },
    },
  ],
};

after(closeBrowser);

/** Tries to leave the page, and declines when the browser asks. It fails if the page just goes. */
async function assertAsksBeforeClosing(page: Page): Promise<void> {
  const asked = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  const dialog = await asked;
  assert.equal(dialog.type(), 'beforeunload');
  await dialog.dismiss();
}

test('quick edits apply in order while the server is slow, and the tab asks before it closes', async (context) => {
  const { path, page } = await openEditor(context, YARD);
  const release = await holdRequests(page);
  await clickAt(page, [8, 2, 14]);
  await page.getByLabel('Size x').fill('4');
  await status(page, 'Unsaved changes');
  await assertAsksBeforeClosing(page);
  await press(page, 'Tab', '3', 'Tab', '5');
  await drag(page, [8, 0.1, 14], [14, 0.1, 14]);
  await press(page, ...'rrrrrr');
  await clickAt(page, [7, 0, 4]);
  await clickAt(page, [7, 0, 4]);
  await press(page, 'Delete', 'Delete', 'Control+s');
  await status(page, 'Saving…');
  await assertAsksBeforeClosing(page);
  assert.deepEqual(readWorld(path), YARD);
  release();
  await status(page, 'No unsaved changes');
  const [crate, way] = readWorld(path).objects;
  assert.deepEqual([crate.box, crate.yaw], [[4, 3, 5], 90]);
  assertNear(crate.at, [14, 0, 14]);
  assert.deepEqual(way.graph, {
    nodes: NODES.slice(1),
    edges: [
      { from: 0, to: 1 },
      { from: 1, to: 2 },
    ],
  });
});

test('a refused value is taken out alone, and a save says so', async (context) => {
  const { path, page } = await openEditor(context, YARD);
  const release = await holdRequests(page);
  await clickAt(page, [8, 2, 14]);
  await page.getByLabel('Size x').fill('-1');
  await press(page, 'Tab', '3', 'Tab', '1', ',', '5', 'Control+s');
  release();
  const toast = await page.locator('.toast.error', { hasText: 'Saved, but' }).textContent();
  assert.match(toast ?? '', /Size z must be a number.*box/);
  assert.deepEqual(readWorld(path).objects[0].box, [2, 3, 2]);
  assert.equal(await page.getByLabel('Size x').inputValue(), '2');
  await press(page, 'Control+z');
  assert.deepEqual(await save(page, path), YARD);
  await page.getByText('Saved.', { exact: true }).waitFor();
});

test("edits outlast a stopped server, and never go into another server's file", async (context) => {
  const { path, page, server } = await openEditor(context, YARD);
  const port = ['--http-port', String(server.httpPort)];
  await server.program.stop();
  await clickAt(page, [8, 2, 14]);
  await press(page, 'r', 'Control+s', 'r');
  await page.getByText('The server does not answer.').waitFor();
  const downloading = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download a copy' }).click();
  assert.equal(readWorld(await (await downloading).path()).objects[0].yaw, 30);

  // The other file has the same name and the same text.
  const otherPath = worldFile(context, YARD);
  const other = await listen(context, 'edit', otherPath, ...port);
  await page.getByText('now edits another file').waitFor();
  await other.program.stop();
  await listen(context, 'edit', path, ...port);
  await status(page, 'No unsaved changes');
  assert.equal(readWorld(path).objects[0].yaw, 30);
  assert.deepEqual(readWorld(otherPath), YARD);
  await page.locator('#notice').waitFor({ state: 'hidden' });
});

test('a conflict takes the keys, and can keep both versions', async (context) => {
  const { path, page } = await openEditor(context, YARD);
  const theirs = JSON.stringify({ ...YARD, spawns: [[1, 1]] });
  await clickAt(page, [8, 2, 14]);
  await save(page, path);
  await page.getByText('Saved.', { exact: true }).waitFor();
  writeFileSync(path, theirs);
  await press(page, 'r', 'Control+s');
  await page.getByText('The file has changed').waitFor();
  assert.equal(await page.locator('.toast').count(), 0);
  await press(page, 'r', 'Delete', 'Control+z', 'Control+s', '2');
  await page.getByRole('button', { name: 'Keep both' }).click();
  await page.getByText('Yours is in world-copy-1.json').waitFor();
  assert.equal(await page.locator('#tools [aria-pressed=true]').textContent(), 'Select1');
  const [crate, way] = YARD.objects;
  assert.deepEqual(readWorld(join(dirname(path), 'world-copy-1.json')).objects, [
    { ...crate, yaw: 15 },
    way,
  ]);
  assert.equal(readFileSync(path, 'utf8'), theirs);
});
