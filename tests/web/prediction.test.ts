// Holds smoothing and prediction to the C client's. Each game that the C client played against a
// real gateway is played again: the same packets and commands at the same times must give the same
// stamps, the same orders for tiles and the same poses.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import type { TestContext } from 'node:test';
import { Session } from '../../client/web/src/session/session.ts';
import { SENT } from '../../client/web/src/schema.ts';
import type { SentFields } from '../../client/web/src/schema.ts';
import { WendError } from '../../client/web/src/types.ts';
import { unpackBatch } from '../../client/web/src/wire.ts';
import { given } from './programs.ts';

const TOLERANCE_METRES = 0.001;
const TOLERANCE_DEGREES = 0.1;
/** The timer of each client decides when it sends these. */
const TIMED: number[] = [SENT.hello, SENT.ping, SENT.collision];

interface Line {
  game?: string;
  us?: number;
  received?: string;
  sent?: string;
  command?: string;
  polls?: boolean;
  character?: number;
  pose?: [x: number, y: number, z: number, yaw: number];
  kind?: string;
}

type Message = [type: keyof SentFields, ...fields: unknown[]];

const messagesOf = (packet: Uint8Array) =>
  unpackBatch(packet).map((fields) => fields['values'] as Message);
const fromHex = (hex: string) => Uint8Array.from(Buffer.from(hex, 'hex'));

/** A session whose socket and clock are the test's, and whose timer never fires. */
function connect(context: TestContext, clock: { us: number }) {
  const sent: Message[] = [];
  const listeners = new Map<string, (event: { data: unknown }) => void>();
  class MockSocket {
    binaryType = '';
    send = (packet: Uint8Array) => void sent.push(...messagesOf(packet));
    close = () => undefined;
    addEventListener = (type: string, listener: (event: { data: unknown }) => void) =>
      void listeners.set(type, listener);
  }
  // A mock would record each of the many calls.
  performance.now = () => clock.us / 1000;
  context.after(() => Reflect.deleteProperty(performance, 'now'));
  const session = new Session(
    { url: 'ws://127.0.0.1:1/ws', WebSocket: MockSocket },
    () => undefined,
  );
  listeners.get('open')?.({ data: undefined });
  const receive = (packet: Uint8Array) => listeners.get('message')?.({ data: packet.buffer });
  return { session, sent, receive };
}

function assertDraws(session: Session, { character = 0, pose, kind }: Line, us: number): void {
  const drawn = session.replica.characterPose(character);
  assert.ok(drawn && pose);
  const { x, y, z } = drawn.position;
  const turn = Math.abs(drawn.yaw - pose[3]);
  if (
    Math.hypot(x - pose[0], y - pose[1], z - pose[2]) > TOLERANCE_METRES ||
    Math.min(turn, 360 - turn) > TOLERANCE_DEGREES
  ) {
    assert.fail(`at ${us}, ${character} is at ${[x, y, z, drawn.yaw].join()}, not ${pose.join()}`);
  }
  assert.equal(session.replica.drawnKind(character), kind);
}

function replay(context: TestContext, lines: Line[]): void {
  const clock = { us: 0 };
  const { session, sent, receive } = connect(context, clock);
  const expected: Message[] = [];
  try {
    for (const line of lines) {
      clock.us = line.us ?? clock.us;
      if (line.received) {
        receive(fromHex(line.received));
      } else if (line.polls) {
        session.poll();
      } else if (line.sent) {
        expected.push(...messagesOf(fromHex(line.sent)));
      } else if (line.command) {
        const [[type, , ...values]] = messagesOf(fromHex(line.command));
        const fields = values.map((value) => value ?? undefined) as SentFields[typeof type];
        session.request(type, fields, () => undefined).catch(() => undefined);
      } else {
        assertDraws(session, line, clock.us);
      }
    }
  } finally {
    session.close(new WendError('the game is over'));
  }
  const comparable = (messages: Message[]) => messages.filter(([type]) => !TIMED.includes(type));
  assert.ok(comparable(expected).length > 20);
  // A command in the last frame would have gone out with the next.
  assert.deepEqual(comparable(sent).slice(0, comparable(expected).length), comparable(expected));
}

const output = execFileSync(given('WEND_TRACES'), { encoding: 'utf8', maxBuffer: 1 << 30 });
const games = output.split(/^(?=\{"game")/m);
assert.ok(games.length >= 10);
for (const game of games) {
  const [first, ...lines] = game
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Line);
  test(`it draws what the C client drew: ${first.game}`, (context) => replay(context, lines));
}
