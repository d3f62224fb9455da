// Drives the pages in headless Chromium, as a person would: by pointer and keyboard.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'node:test';
import { chromium } from 'playwright-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { Client } from 'wend-client';
import type { Triple } from '../../client/web/viewer/src/level.ts';
import type { Viewport } from '../../client/web/viewer/src/scene/viewport.ts';
import type { WorldScene } from '../../client/web/viewer/src/scene/world-scene.ts';
import type { Overlays } from '../../client/web/viewer/src/viewer/overlays.ts';
import { PATIENCE_MS } from './programs.ts';

declare global {
  /** What the pages leave on `window`. */
  const wend: { client: Client; viewport: Viewport; overlays: Overlays; world: WorldScene };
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

/** Few pixels keep the drawing quick. Only on the desktop are the panels unfolded. */
const SMALL_WINDOW = { viewport: { width: 900, height: 600 }, deviceScaleFactor: 0.5 };
export const DESKTOP = { viewport: { width: 1100, height: 600 }, deviceScaleFactor: 0.4 };
export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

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
export async function openTab(
  context: TestContext,
  address: string,
  device: BrowserContextOptions = SMALL_WINDOW,
): Promise<Page> {
  browser ??= chromium.launch({ executablePath, args: SWITCHES });
  const page = await (await browser).newPage(device);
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
export async function openWorld(
  context: TestContext,
  address: string,
  device?: BrowserContextOptions,
): Promise<Page> {
  const page = await openTab(context, address, device);
  await page.locator('#status[data-state=ready]').waitFor();
  await drawn(page);
  return page;
}

export async function drawn(page: Page): Promise<void> {
  await page.evaluate(() =>
    new Promise((resolve) => (wend.viewport.scene.onAfterRender = resolve)).then(() => undefined),
  );
}

/** Where a point of the world is in the window. */
export function spotOf(page: Page, [x, y, z]: Triple): Promise<{ x: number; y: number }> {
  return page.evaluate((point) => wend.viewport.project(point), { x, y, z });
}

export async function pointAt(page: Page, point: Triple): Promise<void> {
  const { x, y } = await spotOf(page, point);
  await page.mouse.move(x, y);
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

/** Puts fingers down, and moves each through its points of the window. */
export async function swipe(page: Page, ...fingers: { x: number; y: number }[][]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  for (const step of fingers[0].keys()) {
    await session.send('Input.dispatchTouchEvent', {
      type: step === 0 ? 'touchStart' : 'touchMove',
      touchPoints: fingers.map((points, id) => ({ ...points[step], id })),
    });
  }
  // A finger that lifts while it moves starts a fling, and Chromium then swallows the next tap.
  await page.waitForTimeout(150);
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

export function assertNear(actual: number[] | undefined, expected: number[]): void {
  const off = Math.hypot(...expected.map((value, axis) => value - (actual?.[axis] ?? NaN)));
  assert.ok(off < 0.3, `${String(actual)} is not near ${String(expected)}`);
}
