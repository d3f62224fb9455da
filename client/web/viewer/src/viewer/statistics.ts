// Shows live statistics: the server's own, from /metrics, and this page's.
import type { Client } from 'wend-client';
import { request } from '../level.ts';
import { byId, element } from '../ui/dom.ts';

const INTERVAL_MS = 1000;
/** Rates are means over this many readings. */
const WINDOW = 5;

/** Each metric summed over its labels. */
type Reading = { atMs: number; totals: Map<string, number> };

async function read(): Promise<Reading> {
  const totals = new Map<string, number>();
  const text = await (await request('metrics')).text();
  for (const [, name, value] of text.matchAll(/^(\w+)(?:\{.*\})? (\S+)$/gm)) {
    totals.set(name, (totals.get(name) ?? 0) + Number(value));
  }
  return { atMs: performance.now(), totals };
}

function amount(value: number, ...units: string[]): string {
  if (!Number.isFinite(value) || value < 0) {
    return '–';
  }
  if (value >= 1000 && units.length > 1) {
    return amount(value / 1000, ...units.slice(1));
  }
  return `${value < 10 ? value.toFixed(1) : Math.round(value)} ${units.at(0) ?? ''}`.trim();
}

function statisticsOf(readings: Reading[], client: Client): [string, string][] {
  const [first, last] = [readings.at(0), readings.at(-1)];
  const total = (name: string, reading = last) => reading?.totals.get(name) ?? NaN;
  const growth = (name: string) => total(name) - total(name, first);
  const seconds = ((last?.atMs ?? 0) - (first?.atMs ?? 0)) / 1000;
  const plans = growth('wend_plan_seconds_count');
  return [
    ['Peers', last ? String(total('wend_peers')) : '–'],
    ['Characters', String(client.characters().length)],
    ['Plans a second', amount(plans / seconds)],
    ['Plan time', amount((growth('wend_plan_seconds_sum') / plans) * 1e6, 'µs', 'ms', 's')],
    ['Traffic out', amount(growth('wend_sent_bytes_total') / seconds, 'B/s', 'kB/s', 'MB/s')],
    ['Round trip', amount(client.roundTripMs, 'ms')],
  ];
}

export async function showStatistics(currentClient: () => Client | undefined): Promise<never> {
  let readings: Reading[] = [];
  for (;;) {
    const client = currentClient();
    if (client?.state === 'ready' && !document.hidden) {
      // A proxy may block /metrics. The page's own statistics still show.
      const reading = await read().catch(() => undefined);
      readings = reading ? [...readings.slice(-WINDOW), reading] : [];
      const cells = statisticsOf(readings, client).map(([label, value]) =>
        element('div', {}, element('dt', {}, label), element('dd', {}, value)),
      );
      byId('figures').replaceChildren(...cells);
    }
    await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
  }
}
