// Opens the editor's page on a world file, and reads what it saves.
import { readFileSync } from 'node:fs';
import type { TestContext } from 'node:test';
import type { BrowserContextOptions, Page } from 'playwright-core';
import type { DraftLevel } from '../../client/web/viewer/src/editor/level-reader.ts';
import { parse } from '../../client/web/viewer/src/editor/json-text.ts';
import { openWorld } from './browser.ts';
import { listen, worldFile } from './programs.ts';

export async function openEditor(
  context: TestContext,
  world: object | string,
  path = worldFile(context, world),
  device?: BrowserContextOptions,
) {
  const server = await listen(context, 'edit', path);
  return { path, server, page: await openWorld(context, server.page, device) };
}

export function readWorld(path: string) {
  return parse(readFileSync(path, 'utf8')) as DraftLevel['file'];
}

export function status(page: Page, text: string): Promise<void> {
  return page.locator('#status').getByText(text, { exact: true }).waitFor();
}

/** Presses Ctrl-S, and returns what the file then holds. */
export async function save(page: Page, path: string) {
  await page.keyboard.press('Control+s');
  await status(page, 'No unsaved changes');
  return readWorld(path);
}

/** Presses keys in turn, as fast as the page takes them. */
export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) {
    await page.keyboard.press(key);
  }
}

/** Holds back the page's requests, as a slow server does, until the result is called. */
export async function holdRequests(page: Page): Promise<() => void> {
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/edit/*', (route) => released.then(() => route.continue()));
  return release;
}
