// A session with the server: `hello`, the clock's pings, requests and their answers, and closing.
import { Reconnector } from './reconnect.ts';
import { pack } from './connection.ts';
import { Replica } from '../replica/replica.ts';
import type { Emit } from '../replica/replica.ts';
import { Requests } from './requests.ts';
import { PROTO_VERSION, READ, RECEIVED, REFUSALS, ROLES, SENT } from '../schema.ts';
import type { SentFields } from '../schema.ts';
import { WendError } from '../types.ts';
import type { Options, Role, State } from '../types.ts';
import { unpackBatch } from '../wire.ts';
import type { Fields } from '../wire.ts';

const UPDATE_INTERVAL_MS = 25;
const EARLY_PINGS = 5;
const EARLY_PING_INTERVAL_MS = 100;
const PING_INTERVAL_MS = 1000;
const DEFAULT_DELAY_MS = 100;
/** Prediction keeps in step with the game's frames, unless none has come for this long. */
const FRAME_PATIENCE_MS = 50;

export class Session {
  readonly replica: Replica;
  state: State = 'connecting';
  role: Role | undefined;
  error: WendError | undefined;
  bytesReceived = 0;
  private readonly options: Options;
  private readonly emit: Emit;
  private readonly reconnector: Reconnector;
  private readonly timer: ReturnType<typeof setInterval>;
  private readonly requests = new Requests();
  /** The fields of the last `view` that was granted. */
  private view: unknown[] | undefined;
  private pings = 0;
  private nextPingMs = 0;
  private polledMs = -Infinity;

  constructor(options: Options, emit: Emit) {
    this.options = options;
    this.emit = emit;
    this.replica = new Replica(emit, Math.max(options.delayMs ?? DEFAULT_DELAY_MS, 0));
    this.reconnector = new Reconnector(options, {
      firstMessages: (ticket) => this.firstMessages(ticket),
      receive: (packet) => this.receive(packet),
      disconnected: () => {
        this.replica.prediction.noteDisconnect();
        this.requests.rejectSent(
          new WendError('the connection dropped before the answer came', 'lost'),
        );
      },
      dropped: (error) => this.noteDrop(error),
      close: (error) => this.close(error),
    });
    this.timer = setInterval(() => this.update(), UPDATE_INTERVAL_MS);
  }

  get inHandoff(): boolean {
    return this.state !== 'closed' && this.reconnector.handoffState !== 'none';
  }

  poll(): void {
    this.advance();
    this.polledMs = this.replica.clock.localMs;
    this.updatePrediction();
  }

  /** `read` makes the result from the answer's fields. */
  request<Type extends keyof SentFields, Result>(
    type: Type,
    values: SentFields[Type],
    read: (fields: Fields) => Result,
  ) {
    return new Promise<Result>((resolve, reject) => {
      if (this.error) {
        throw this.error;
      }
      const answer = (fields: Fields) => {
        this.view = type === SENT.view ? values : this.view;
        resolve(read(fields));
      };
      this.requests.add(type, values, { answer, reject });
      this.sendRequests();
    });
  }

  close(error: WendError): void {
    if (this.state === 'closed') {
      return;
    }
    this.state = 'closed';
    this.error = error;
    clearInterval(this.timer);
    this.reconnector.end();
    this.requests.rejectAll(error);
    this.emit('closed', error);
  }

  private advance(): void {
    this.replica.clock.advance(performance.now());
  }

  private updatePrediction(): void {
    if (this.options.predict === false) {
      return;
    }
    this.replica.updatePrediction(this.role === 'player');
    for (const order of this.reconnector.welcomed ? this.replica.prediction.takeTileOrders() : []) {
      this.reconnector.send(pack([SENT.findTile, ...order]));
    }
  }

  private firstMessages(ticket: string | undefined): Uint8Array[] {
    const { role = 'player', token } = this.options;
    const hello = pack([SENT.hello, PROTO_VERSION, ROLES.indexOf(role), token, ticket]);
    return this.view ? [hello, pack([SENT.view, 0, ...this.view])] : [hello];
  }

  private sendRequests(): void {
    if (this.reconnector.takesRequests) {
      this.requests.release(
        (number, type, values) => this.replica.prediction.stamp(number, type, values),
        (packed) => this.reconnector.send(packed),
      );
    }
  }

  private noteDrop(error: WendError): void {
    if (this.state !== 'reconnecting') {
      this.state = 'reconnecting';
      this.emit('reconnecting', error);
    }
  }

  private update(): void {
    this.advance();
    const { localMs } = this.replica.clock;
    this.reconnector.update(UPDATE_INTERVAL_MS);
    if (this.reconnector.welcomed && localMs >= this.nextPingMs) {
      this.nextPingMs =
        localMs + (++this.pings < EARLY_PINGS ? EARLY_PING_INTERVAL_MS : PING_INTERVAL_MS);
      this.reconnector.send(pack([SENT.ping, Math.floor(localMs * 1000)]));
    }
    if (localMs - this.polledMs > FRAME_PATIENCE_MS) {
      this.updatePrediction();
    }
    if (this.state === 'ready') {
      this.reportCollisions();
      this.replica.announceArrivals();
    }
  }

  private reportCollisions(): void {
    const { merge } = this.replica;
    if (this.options.silent || !this.reconnector.welcomed || merge.active) {
      return;
    }
    for (const report of this.replica.predictContacts()) {
      const { character, seq, timeMs, object } = report;
      this.reconnector.send(
        pack([SENT.collision, 0, character, seq, timeMs, merge.wireIdOf(object)]),
      );
      this.emit('collision', report);
    }
  }

  private receive(packet: Uint8Array): void {
    this.advance();
    this.bytesReceived += packet.length;
    try {
      for (const fields of unpackBatch(packet)) {
        if (this.state !== 'closed') {
          this.reconnector.closeReason = undefined;
          this.apply(fields.integer(), fields);
        }
      }
    } catch (error) {
      if (!(error instanceof WendError)) {
        throw error;
      }
      return this.reconnector.fail(error);
    }
    // Deferred requests wait for the end of the packet, since a `handoff` may follow `welcome` at
    // once.
    this.sendRequests();
    if (!this.requests.awaitsAnswers) {
      this.reconnector.followHandoff();
    }
  }

  private apply(type: number, fields: Fields): void {
    this.replica.prediction.noteNews();
    switch (type) {
      case RECEIVED.welcome:
        return this.welcome(fields);
      case RECEIVED.pong: {
        const { stamp, time } = READ.pong(fields);
        this.replica.prediction.clock.addPong(stamp, time);
        return this.replica.clock.addPong(stamp / 1000, time);
      }
      case RECEIVED.ready:
        return this.becomeReady();
      case RECEIVED.reset:
        return this.reset();
      case RECEIVED.handoff:
        return this.reconnector.handleHandoff(READ.handoff(fields));
      case RECEIVED.node:
        return this.reconnector.addNode(READ.node(fields).url);
      case RECEIVED.error:
        return this.refuse(fields);
      case RECEIVED.done:
      case RECEIVED.joined:
      case RECEIVED.point:
      case RECEIVED.hit:
      case RECEIVED.route:
        return this.answer(type, fields);
      default:
        return this.replica.apply(type, fields);
    }
  }

  private welcome(fields: Fields): void {
    // Another version may have other fields, so the version is checked before they are read.
    const version = fields.peek();
    if (version !== PROTO_VERSION) {
      throw new WendError(`the server speaks version ${version} of the protocol`, 'version');
    }
    const welcome = READ.welcome(fields);
    const role = ROLES[welcome.role] ?? 'spectator';
    const { resumed, followed } = this.reconnector.handleWelcome(welcome.ticket);
    this.role = role;
    this.replica.headroomMm = welcome.headroom;
    this.replica.prediction.noteWelcome();
    if (this.reconnector.handoffState === 'merging') {
      this.replica.beginMerge();
      if (followed?.character) {
        const { character, host, port, url } = followed;
        this.emit('handoff', { character, host, port, url });
      }
    } else if (this.state !== 'closed') {
      this.replica.setClock(welcome.time, 1);
      if (this.state === 'reconnecting') {
        this.state = 'connecting';
        this.replica.startOver(resumed);
      }
      this.emit('connected', { role, resumed });
    }
  }

  private becomeReady(): void {
    const isNew = this.state !== 'ready';
    this.state = 'ready';
    this.reconnector.finishHandoff();
    this.replica.complete();
    if (isNew) {
      this.emit('ready', undefined);
    }
  }

  private reset(): void {
    if (this.replica.merge.active) {
      return this.replica.beginMerge();
    }
    this.state = 'connecting';
    this.replica.reset();
  }

  private answer(type: number, fields: Fields): void {
    const number = fields.integer();
    if (type === RECEIVED.joined) {
      this.replica.own(fields.peek());
    }
    this.replica.prediction.noteAnswer(number, false);
    this.requests.answer(number, fields);
  }

  private refuse(fields: Fields): void {
    const [number, { code, text }] = [fields.integer(), READ.error(fields)];
    const error = new WendError(text, REFUSALS[code] ?? 'unknown');
    if (number === 0 && !this.reconnector.welcomed) {
      throw error;
    }
    this.reconnector.closeReason = number === 0 ? error : undefined;
    this.replica.prediction.noteAnswer(number, true);
    this.requests.refuse(number, error);
  }
}
