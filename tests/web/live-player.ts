// Lends the TypeScript client to tests/prediction/live_player.c, which plays and keeps the score.
//
// Usage: node run-test.js live-player.ts URL LIVE_PLAYER LEVEL STYLE POINTS
import { spawn } from 'node:child_process';
import { argv } from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { READ, SENT } from '../../client/web/src/schema.ts';
import type { SentFields } from '../../client/web/src/schema.ts';
import { Session } from '../../client/web/src/session/session.ts';
import { WendError } from '../../client/web/src/types.ts';
import type { Path } from '../../client/web/src/types.ts';

const FRAME_MS = 1000 / 60;

async function play(url: string, program: string, ...words: string[]): Promise<void> {
  const player = spawn(program, ['pipe', ...words], { stdio: ['pipe', 'pipe', 'inherit'] });
  // The player ends by itself, and may miss the last frames.
  player.stdin.on('error', () => undefined);
  const tell = (...fields: (string | number)[]) => player.stdin.write(`${fields.join(' ')}\n`);
  const session = new Session({ url, WebSocket }, (type, event) => {
    if (type === 'path') {
      const { seq, startMs, speed, points } = event as Path;
      const numbers = [speed, ...points.flatMap(({ x, y, z }) => [x, y, z])];
      tell('p', seq, startMs, ...numbers.map((number) => Math.round(number * 1000)));
    }
  });
  const me = await session.request(SENT.join, [], (fields) => READ.joined(fields).character);
  createInterface(player.stdout).on('line', (line) => {
    if (line.startsWith('{')) {
      return console.log(line);
    }
    const [type, ...values] = JSON.parse(line) as [typeof SENT.steer, number[]];
    const fields: SentFields[typeof type] = [me, ...values];
    session.request(type, fields, () => undefined).catch(() => undefined);
  });
  const { replica } = session;
  while (player.exitCode === null && session.state !== 'closed') {
    session.poll();
    const { localUs, serverUs } = replica.prediction.clock;
    const at = replica.characterPose(me)?.position;
    if (at && replica.prediction.draws(me)) {
      tell('f', localUs, serverUs, at.x, at.y, at.z);
    }
    await sleep(Math.ceil(FRAME_MS - (performance.now() % FRAME_MS)));
  }
  player.stdin.end();
  session.close(new WendError('the game is over'));
}

const [url, program, ...words] = argv.slice(3);
void play(url, program, ...words);
