// Starts the real programs for a test, on loopback, and ends them with it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

/** Far more than anything takes, since no test here is about speed. */
export const PATIENCE_MS = 60_000;

/** The paths that tests/web/meson.build passes. */
export function given(
  name: 'WEND' | 'WEND_CLIENT' | 'WEND_TRACES' | 'WEND_VECTORS' | 'WEND_PROTOCOL' | 'WEND_SOURCE',
): string {
  const path = process.env[name];
  assert.ok(path, `${name} is not set; run this through meson test`);
  return path;
}

export interface Line {
  event: string;
  port: number;
  http_port: number;
  character: number;
  seq: number;
  reason: string;
  points: number[][];
}

/** Waits until `find` returns something, and returns that. */
export async function eventually<Found>(find: () => Found | false | undefined): Promise<Found> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const found = find();
    if (found !== undefined && found !== false) {
      return found;
    }
  }
  assert.fail(`never came true: ${String(find)}`);
}

export class Program {
  /** What it has printed under --json. */
  readonly lines: Line[] = [];
  hasCrashed = false;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly exit: Promise<unknown[]>;

  constructor(context: TestContext, program: 'WEND' | 'WEND_CLIENT', ...words: string[]) {
    this.child = spawn(given(program), [...words, '--json'], { timeout: 5 * PATIENCE_MS });
    this.exit = once(this.child, 'exit');
    this.child.stderr.pipe(process.stderr);
    createInterface(this.child.stdout).on('line', (line) =>
      this.lines.push(JSON.parse(line) as Line),
    );
    context.after(() => this.stop());
  }

  line(wanted: (line: Line) => boolean = () => true): Promise<Line> {
    return eventually(() => this.lines.find(wanted));
  }

  crash(): void {
    this.hasCrashed = true;
    this.child.kill('SIGKILL');
  }

  /** Returns its exit status. */
  async stop(): Promise<unknown> {
    this.child.kill();
    return (await this.exit)[0];
  }
}

/** Writes a world file in a folder of its own. */
export function worldFile(context: TestContext, world: object | string): string {
  const folder = mkdtempSync(join(tmpdir(), 'wend-'));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'world.json');
  writeFileSync(path, typeof world === 'string' ? world : JSON.stringify(world));
  return path;
}

/** Runs `wend` until it listens. Under the sanitizers, its exit status tells of any leak. */
export async function listen(context: TestContext, ...words: string[]) {
  const ports = words[0] === 'edit' ? [] : ['--port', '0'];
  const httpPort = words.includes('--http-port') ? [] : ['--http-port', '0'];
  const program = new Program(context, 'WEND', ...words, ...ports, ...httpPort);
  context.after(async () => assert.equal(await program.stop(), program.hasCrashed ? null : 0));
  const { port, http_port } = await program.line();
  const host = `127.0.0.1:${http_port}`;
  return {
    program,
    httpPort: http_port,
    udp: `127.0.0.1:${port}`,
    page: `http://${host}/`,
    url: `ws://${host}/ws`,
  };
}
