// Drives the pages in headless Chromium, as a person would: by pointer and keyboard.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'node:test';
import { chromium } from 'playwright-core';
import type { Browser, Page } from 'playwright-core';
import type { Client } from 'wend-client';
import type { Triple } from '../../client/web/viewer/src/level.ts';
import type { Viewport } from '../../client/web/viewer/src/scene/viewport.ts';
import { PATIENCE_MS } from './programs.ts';

declare global {
  /** What the pages leave on `window`. */
  const wend: { client: Client; viewport: Viewport };
}

/** meson's status for a test that did not run. */
const SKIPPED = 77;
const SWITCHES = [
  '--enable-unsafe-swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-quic',
  // A page under this name is not local to the browser, though it comes over loopback.
  '--host-resolver-rules=MAP game.test 127.0.0.1',
  '--no-proxy-server',
];

const executablePath =
  process.env.WEND_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
if (!executablePath) {
  console.log('skipped: there is no chromium on PATH, and WEND_CHROMIUM is not set');
  process.exit(SKIPPED);
}

let browser: Promise<Browser> | undefined;

export async function closeBrowser(): Promise<void> {
  await (await browser)?.close();
}

/** The test fails if the page throws, or asks anything of another host. */
export async function openTab(context: TestContext, address: string): Promise<Page> {
  browser ??= chromium.launch({ executablePath, args: SWITCHES });
  const page = await (
    await browser
  ).newPage({ viewport: { width: 900, height: 600 }, deviceScaleFactor: 0.5 });
  const faults: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on(
    'console',
    (message) => /THREE\.|Content Security/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      new URL(request.url()).host !== new URL(address).host && faults.push(request.url()),
  );
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** Opens a tab, and waits until it has drawn its world. */
export async function openWorld(context: TestContext, address: string): Promise<Page> {
  const page = await openTab(context, address);
  await page.locator('#status[data-state=ready]').waitFor();
  await drawn(page);
  return page;
}

export async function drawn(page: Page): Promise<void> {
  await page.evaluate(() =>
    new Promise((resolve) => (wend.viewport.scene.onAfterRender = resolve)).then(() => undefined),
  );
}

export async function pointAt(page: Page, [x, y, z]: Triple): Promise<void> {
  const spot = await page.evaluate((point) => wend.viewport.project(point), { x, y, z });
  await page.mouse.move(spot.x, spot.y);
}

export async function clickAt(page: Page, point: Triple): Promise<void> {
  await pointAt(page, point);
  await page.mouse.down();
  await page.mouse.up();
}

export async function drag(page: Page, from: Triple, to: Triple): Promise<void> {
  await pointAt(page, from);
  await page.mouse.down();
  await pointAt(page, to);
  await page.mouse.up();
}

export function assertNear(actual: number[] | undefined, expected: number[]): void {
  const off = Math.hypot(...expected.map((value, axis) => value - (actual?.[axis] ?? NaN)));
  assert.ok(off < 0.3, `${String(actual)} is not near ${String(expected)}`);
}
