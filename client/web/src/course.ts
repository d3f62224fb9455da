// Decides where a session is connected: when it gives up on a silent server, which node it tries
// next, and when it follows a hand-off. Time is counted in turns of the session's timer, since a
// page in the background may be frozen for minutes.
import { exposesToken, isSecure } from './arguments.ts';
import { Link } from './link.ts';
import { Nodes } from './nodes.ts';
import { PROTO_CLOSE_MOVING } from './schema.ts';
import { WendError } from './types.ts';
import type { Options } from './types.ts';
import type { Received } from './wire.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
/** With other nodes to go to: how long its own may be silent, and how long each of them has. */
const CLUSTER_SILENCE_MS = 3000;
const CLUSTER_TRY_MS = 1500;
/** The pause after a try that has failed. */
const RETRY_MS = 1000;
const CLUSTER_RETRY_MS = 250;
/** As long as a server keeps a dropped session. */
const OUTAGE_LIMIT_MS = 30_000;
const ANSWER_WAIT_MS = 1000;
/** Requests are held during each try, so a node that cannot be reached must not be tried on end. */
const SHUN_MS = 10_000;

type Order = Received<'handoff'>;

/**
 * How far a hand-off has got. It awaits in turn the answers that are due, the new node's `welcome`
 * (or the last one's, after the new one has failed), and the rest of the fresh view.
 */
type Stage = 'settled' | 'leaving' | 'dialling' | 'returning' | 'arriving';

export interface CourseEvents {
  greeting(ticket: string | undefined): Uint8Array[];
  receive(packet: Uint8Array): void;
  /** What was sent will get no answer. */
  hungUp(): void;
  /** The game must hear that the connection broke. */
  dropped(error: WendError): void;
  close(error: WendError): void;
}

export class Course {
  stage: Stage = 'settled';
  welcomed = false;
  /** An error that answered no request, if nothing has come since: the cause of a close. */
  lastWords: WendError | undefined;
  private readonly options: Options;
  private readonly events: CourseEvents;
  private readonly nodes = new Nodes();
  private link: Link | undefined;
  /** The node that last welcomed the client, and the one that the link leads to. */
  private home: string;
  private url: string;
  /** Names the session to the server, if that can resume one. */
  private ticket: string | undefined;
  private order: Order | undefined;
  private shunned = { url: '', untilMs: 0 };
  private nowMs = 0;
  /** When the link was dialled or last heard from, and when it was last heard from while welcomed. */
  private stirredMs = 0;
  private aliveMs = 0;
  private leaveMs = Infinity;
  private redialMs = Infinity;

  constructor(options: Options, events: CourseEvents) {
    this.options = options;
    this.events = events;
    this.home = this.url = options.url;
    this.dial(options.url, undefined);
  }

  /** Before the first `welcome` there is no session to lose, so nothing need wait. */
  get takesRequests(): boolean {
    return this.stage !== 'leaving' && (this.welcomed || this.ticket === undefined);
  }

  send(packed: Uint8Array): void {
    this.link?.send(packed);
  }

  /** Says farewell, for good. */
  end(): void {
    this.link?.close();
    this.welcomed = false;
    this.stage = 'settled';
  }

  keepUp(stepMs: number): void {
    this.nowMs += stepMs;
    if (this.nowMs >= this.redialMs) {
      this.redial(this.nodes.next(), this.ticket);
    } else if (this.nowMs >= this.leaveMs) {
      this.followOrder();
    } else if (this.link && this.nowMs - this.stirredMs > this.patienceMs()) {
      this.lose(new WendError('the server does not answer'));
    }
  }

  hearNode(url: string): void {
    if (this.mayGoTo(url)) {
      this.nodes.hear(url);
    }
  }

  hearOrder(order: Order): void {
    const isShunned = order.url === this.shunned.url && this.nowMs < this.shunned.untilMs;
    if (this.welcomed && this.ticket && this.mayGoTo(order.url) && !isShunned) {
      this.stage = 'leaving';
      this.order = order;
      this.leaveMs = Math.min(this.leaveMs, this.nowMs + ANSWER_WAIT_MS);
    }
  }

  /** Returns whether the session goes on, and the hand-off that this completes. */
  hearWelcome(ticket: string | undefined): { resumed: boolean; followed?: Order } {
    const resumed = ticket !== undefined && ticket === this.ticket;
    const { stage } = this;
    if (stage === 'dialling' && !resumed) {
      throw new WendError("the node does not know the hand-off's ticket");
    }
    this.stage = resumed && stage !== 'settled' ? 'arriving' : 'settled';
    this.ticket = ticket;
    this.welcomed = true;
    this.home = this.url;
    this.aliveMs = this.nowMs;
    this.nodes.forgetTries();
    if (stage === 'returning' && !resumed) {
      this.events.dropped(new WendError('the session was lost between two nodes'));
    }
    return { resumed, followed: stage === 'dialling' ? this.order : undefined };
  }

  /** The view is whole. */
  settle(): void {
    this.stage = this.stage === 'arriving' ? 'settled' : this.stage;
  }

  /** Follows the hand-off that waits, if there is one. */
  followOrder(): void {
    if (this.stage === 'leaving' && this.order) {
      this.hangUp();
      this.stage = 'dialling';
      this.redial(this.order.url, this.order.ticket);
    }
  }

  /** The server has refused the connection, or sent what makes no sense. */
  fail(error: WendError): void {
    if (this.stage !== 'dialling' && !this.mayTryElsewhere(error)) {
      return this.events.close(error);
    }
    // A plain farewell, since the node may have begun a session that nobody wants.
    this.link?.close();
    this.moveOn(error);
  }

  /** The token and the ticket must not leave TLS, and the token must not leave this machine without it. */
  private mayGoTo(url: string): boolean {
    const leavesTls = isSecure(this.options.url) && !isSecure(url);
    return !this.options.stay && !leavesTls && !exposesToken(this.options, url);
  }

  private mayTryElsewhere({ refusal }: WendError): boolean {
    return !!this.ticket && (refusal === 'unavailable' || (refusal === 'limit' && !this.welcomed));
  }

  private patienceMs(): number {
    const clusterMs = this.welcomed ? CLUSTER_SILENCE_MS : CLUSTER_TRY_MS;
    const timeoutMs = this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    return this.nodes.count > 1 ? Math.min(timeoutMs, clusterMs) : timeoutMs;
  }

  private dial(url: string, ticket: string | undefined): void {
    this.url = url;
    this.nodes.noteTry(url);
    this.stirredMs = this.nowMs;
    this.redialMs = Infinity;
    this.link = new Link(url, this.options, {
      receive: (packet) => {
        this.stirredMs = this.nowMs;
        this.aliveMs = this.welcomed ? this.nowMs : this.aliveMs;
        this.events.receive(packet);
      },
      lose: (error) => this.lose(error),
    });
    this.events.greeting(ticket).forEach((packed) => this.send(packed));
  }

  /** A WebSocket throws at an address that it will not take. */
  private redial(url: string, ticket: string | undefined): void {
    try {
      this.dial(url, ticket);
    } catch {
      this.moveOn(new WendError(`cannot connect to ${url}`));
    }
  }

  private hangUp(): void {
    this.link?.close(PROTO_CLOSE_MOVING);
    this.link = undefined;
    this.welcomed = false;
    this.lastWords = undefined;
    this.leaveMs = Infinity;
    this.events.hungUp();
  }

  private lose(error: WendError): void {
    const { lastWords } = this;
    if (this.stage === 'leaving') {
      this.followOrder();
    } else if (!this.ticket || (lastWords && !this.mayTryElsewhere(lastWords))) {
      this.events.close(lastWords ?? error);
    } else {
      this.moveOn(lastWords ?? error);
    }
  }

  /** Goes wherever the session is likeliest to go on. */
  private moveOn(error: WendError): void {
    const wasWelcomed = this.welcomed;
    this.hangUp();
    if (this.stage === 'dialling') {
      this.stage = 'returning';
      this.shunned = { url: this.url, untilMs: this.nowMs + SHUN_MS };
      return this.redial(this.home, this.ticket);
    }
    if (!wasWelcomed && this.nowMs - this.aliveMs > OUTAGE_LIMIT_MS) {
      return this.events.close(error);
    }
    const retryMs = this.nodes.count > 1 ? CLUSTER_RETRY_MS : RETRY_MS;
    this.stage = 'settled';
    this.aliveMs = wasWelcomed ? this.nowMs : this.aliveMs;
    this.nodes.noteTry(this.url);
    this.redialMs = this.nowMs + (wasWelcomed ? 0 : retryMs);
    this.events.dropped(error);
  }
}
