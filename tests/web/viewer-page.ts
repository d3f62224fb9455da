// What the tests of the viewer's page share.
import { execFileSync } from 'node:child_process';
import type { TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import { Client } from 'wend-client';
import { WebSocket } from 'ws';
import { given } from './programs.ts';

export const ROOM = {
  ground: [{ rect: [0, 0, 40, 20] }],
  models: { crate: { box: [2, 1, 2] } },
  spawns: [[2, 0, 10]],
};

/** A host that sets the scene, and sees what the page does. */
export function connectHost(context: TestContext, url: string): Client {
  const host = new Client({ url, role: 'host', WebSocket });
  context.after(() => host.close());
  return host;
}

/** Writes a key beside a world file. `issue` takes the options of `wend token`. */
export function keyFor(world: string) {
  const key = `${world}.key`;
  execFileSync(given('WEND'), ['key', key], { stdio: 'ignore' });
  const issue = (...words: string[]) =>
    execFileSync(given('WEND'), ['token', '--key', key, ...words], { encoding: 'utf8' }).trim();
  return { key, issue };
}

/** The newest path of the first character that a tab knows, once it has that reason. */
export async function pathIn(page: Page, reason: string): Promise<number[][]> {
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

export function movesOffered(page: Page): Promise<string[]> {
  return page
    .locator('#controls dd:not([hidden])', { hasText: /steer|teleport/ })
    .allTextContents();
}

/** Waits until a dropdown shows a value. */
export async function chosen(page: Page, label: string, value: string): Promise<void> {
  await page.waitForFunction(
    ([name, wanted]) =>
      document.querySelector<HTMLSelectElement>(`select[aria-label="${name}"]`)?.value === wanted,
    [label, value],
  );
}

/** Chooses from a dropdown, and leaves the focus on it as a click does. */
export async function choose(page: Page, label: string, value: string): Promise<void> {
  const select = page.getByRole('combobox', { name: label });
  await select.focus();
  await select.selectOption(value);
}

/** Names the panels that cover one another, or reach out of the window or their own box. */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const parts = [...document.querySelectorAll('header, aside, #controls, footer > *')]
      .filter((part) => part.clientHeight > 0)
      .map((part) => ({ part, name: part.id || part.tagName, box: part.getBoundingClientRect() }));
    return parts.flatMap(({ part, name, box: a }, i) => {
      const isOut = a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight;
      const covered = parts
        .slice(0, i)
        .filter(
          ({ box: b }) =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
        );
      return [
        ...(isOut || part.scrollWidth > part.clientWidth ? [`${name} overflows`] : []),
        ...covered.map((other) => `${name} covers ${other.name}`),
      ];
    });
  });
}
