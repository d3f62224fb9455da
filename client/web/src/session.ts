// A connection's life: the greeting, the clock's pings, requests and their answers, and the end.
import { Link } from './link.ts';
import { Replica } from './replica.ts';
import type { Emit } from './replica.ts';
import { WendError } from './types.ts';
import type { Options, Role, State } from './types.ts';
import { RECEIVED, REFUSALS, ROLES, SENT, unpackBatch, VERSION } from './wire.ts';
import type { Fields } from './wire.ts';

const UPKEEP_MS = 25;
const EARLY_PINGS = 5;
const EARLY_PING_INTERVAL_MS = 100;
const PING_INTERVAL_MS = 1000;
const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_DELAY_MS = 100;
const REDIAL_INTERVAL_MS = 1000;
/** As long as a server keeps a dropped session. */
const REDIAL_LIMIT_MS = 30_000;

interface Request {
  answer(fields: Fields): void;
  reject(error: WendError): void;
}

export class Session {
  readonly replica: Replica;
  state: State = 'connecting';
  role: Role | undefined;
  error: WendError | undefined;
  bytesReceived = 0;
  private readonly options: Options;
  private readonly emit: Emit;
  private link: Link;
  private readonly timer: ReturnType<typeof setInterval>;
  private readonly requests = new Map<number, Request>();
  /** Names the session to the server, if that can resume one. */
  private ticket: string | undefined;
  private greeted = false;
  private droppedMs = 0;
  private redialMs = Infinity;
  private lastRequest = 0;
  private pings = 0;
  private nextPingMs = 0;
  /** Counted in turns of the timer, since a page in the background may be frozen for minutes. */
  private silentMs = 0;
  /** An error that answered no request, if nothing has come since: the cause of a close. */
  private lastWords: WendError | undefined;

  constructor(options: Options, emit: Emit) {
    this.options = options;
    this.emit = emit;
    this.replica = new Replica(emit, Math.max(options.delayMs ?? DEFAULT_DELAY_MS, 0));
    this.link = this.dial();
    this.timer = setInterval(() => this.keepUp(), UPKEEP_MS);
  }

  advance(): void {
    this.replica.clock.advance(performance.now());
  }

  /** `read` makes the result from the answer's fields. */
  request<Result>(type: number, values: unknown[], read: (fields: Fields) => Result) {
    return new Promise<Result>((resolve, reject) => {
      if (this.error ?? this.state === 'reconnecting') {
        throw this.error ?? new WendError('the client is reconnecting');
      }
      this.lastRequest = (this.lastRequest % 0xffffffff) + 1;
      this.link.send([type, this.lastRequest, ...values]);
      this.requests.set(this.lastRequest, { answer: (fields) => resolve(read(fields)), reject });
    });
  }

  close(error: WendError): void {
    if (this.state === 'closed') {
      return;
    }
    this.state = 'closed';
    this.error = error;
    clearInterval(this.timer);
    this.hangUp(error);
    this.emit('closed', error);
  }

  private dial(): Link {
    const { role = 'player', token } = this.options;
    const link = new Link(this.options, {
      receive: (packet) => this.receive(packet),
      lose: (error) => this.lose(error),
    });
    link.send([SENT.hello, VERSION, ROLES.indexOf(role), token, this.ticket]);
    this.redialMs = Infinity;
    this.silentMs = 0;
    return link;
  }

  private hangUp(error: WendError): void {
    this.link.close();
    this.greeted = false;
    for (const request of this.requests.values()) {
      request.reject(error);
    }
    this.requests.clear();
  }

  private lose(error: WendError): void {
    const nowMs = performance.now();
    const isNews = this.state !== 'reconnecting';
    this.droppedMs = isNews ? nowMs : this.droppedMs;
    if (this.lastWords || !this.ticket || nowMs - this.droppedMs > REDIAL_LIMIT_MS) {
      return this.close(this.lastWords ?? error);
    }
    this.state = 'reconnecting';
    this.redialMs = nowMs + (isNews ? 0 : REDIAL_INTERVAL_MS);
    this.silentMs = 0;
    this.hangUp(error);
    if (isNews) {
      this.emit('reconnecting', error);
    }
  }

  private keepUp(): void {
    this.advance();
    const { localMs } = this.replica.clock;
    this.silentMs += UPKEEP_MS;
    if (this.silentMs > (this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS)) {
      return this.lose(new WendError('the server does not answer'));
    }
    if (localMs >= this.redialMs) {
      this.link = this.dial();
    }
    if (this.greeted && localMs >= this.nextPingMs) {
      this.nextPingMs =
        localMs + (++this.pings < EARLY_PINGS ? EARLY_PING_INTERVAL_MS : PING_INTERVAL_MS);
      this.link.send([SENT.ping, Math.floor(localMs * 1000)]);
    }
    if (this.state === 'ready') {
      for (const report of this.options.silent ? [] : this.replica.lookAhead()) {
        this.link.send([
          SENT.collision,
          0,
          report.character,
          report.seq,
          report.timeMs,
          report.object,
        ]);
        this.emit('collision', report);
      }
      this.replica.noticeArrivals();
    }
  }

  private receive(packet: Uint8Array): void {
    this.advance();
    this.silentMs = 0;
    this.bytesReceived += packet.length;
    try {
      for (const fields of unpackBatch(packet)) {
        if (this.state !== 'closed') {
          this.lastWords = undefined;
          this.apply(fields.integer(), fields);
        }
      }
    } catch (error) {
      if (!(error instanceof WendError)) {
        throw error;
      }
      this.close(error);
    }
  }

  private apply(type: number, fields: Fields): void {
    switch (type) {
      case RECEIVED.welcome:
        return this.welcome(fields);
      case RECEIVED.pong:
        return this.replica.clock.hearPong(fields.milli(), fields.integer());
      case RECEIVED.ready:
        this.state = 'ready';
        return this.emit('ready', undefined);
      case RECEIVED.reset:
        this.state = 'connecting';
        return this.replica.apply(type, fields);
      case RECEIVED.error:
        return this.refuse(fields);
      case RECEIVED.done:
      case RECEIVED.joined:
      case RECEIVED.point:
      case RECEIVED.hit:
      case RECEIVED.route: {
        const number = fields.integer();
        if (type === RECEIVED.joined) {
          this.replica.owned.add(fields.peek());
        }
        this.requests.get(number)?.answer(fields);
        this.requests.delete(number);
        return;
      }
      default:
        return this.replica.apply(type, fields);
    }
  }

  private welcome(fields: Fields): void {
    const version = fields.integer();
    if (version !== VERSION) {
      throw new WendError(`the server speaks version ${version} of the protocol`, 'version');
    }
    this.role = ROLES[fields.integer()] ?? 'spectator';
    this.replica.clock.set(fields.integer(), 1);
    this.replica.headroomMm = fields.integer();
    const ticket = fields.present() ? fields.text() : undefined;
    const resumed = ticket !== undefined && ticket === this.ticket;
    this.ticket = ticket;
    this.greeted = true;
    if (this.state === 'reconnecting') {
      // The server goes on to say which characters are still this client's.
      this.state = 'connecting';
      this.replica.owned.clear();
      this.replica.reset();
    }
    this.emit('connected', { role: this.role, resumed });
  }

  private refuse(fields: Fields): void {
    const [number, refusal] = [fields.integer(), fields.name(REFUSALS)];
    const error = new WendError(fields.text(), refusal);
    if (number === 0 && !this.greeted) {
      throw error;
    }
    this.lastWords = number === 0 ? error : undefined;
    this.requests.get(number)?.reject(error);
    this.requests.delete(number);
  }
}
