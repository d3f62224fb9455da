// Decides where a session is connected: when it gives up on a silent server, which node it tries
// next, and when it follows a hand-off. Time is counted in turns of the session's timer, since a
// page in the background may be frozen for minutes.
import { exposesToken, isSecure } from '../arguments.ts';
import { Connection } from './connection.ts';
import { KnownNodes } from './known-nodes.ts';
import { PROTO_CLOSE_MOVING } from '../schema.ts';
import { WendError } from '../types.ts';
import type { Options } from '../types.ts';
import type { Received } from '../wire.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
/**
 * In a cluster, these are how long the current node may be silent, and how long each other node has
 * to answer.
 */
const CLUSTER_SILENCE_MS = 3000;
const CLUSTER_TRY_MS = 1500;
/** The pause after a try that has failed. */
const RETRY_MS = 1000;
const CLUSTER_RETRY_MS = 250;
/** This matches the default time for which a server keeps a dropped session. */
const OUTAGE_LIMIT_MS = 30_000;
const ANSWER_WAIT_MS = 1000;
/** Requests are deferred during each try, so a node that failed is left alone for this long. */
const FAILED_NODE_BACKOFF_MS = 10_000;

type Handoff = Received<'handoff'>;

/**
 * How far a hand-off has got. The client awaits in turn the answers to its requests, the new node's
 * `welcome` (or the previous node's, if the new one has failed), and the rest of the fresh view.
 */
type HandoffState = 'none' | 'draining' | 'connecting' | 'returning' | 'merging';

export interface ReconnectorEvents {
  firstMessages(ticket: string | undefined): Uint8Array[];
  receive(packet: Uint8Array): void;
  /** The connection has ended, so the requests that were sent will get no answer. */
  disconnected(): void;
  /** The connection broke in a way that the game must be told of. */
  dropped(error: WendError): void;
  close(error: WendError): void;
}

export class Reconnector {
  handoffState: HandoffState = 'none';
  welcomed = false;
  /**
   * The last message, if it was an error that answered no request. That is how a server says why it closes.
   */
  closeReason: WendError | undefined;
  private readonly options: Options;
  private readonly events: ReconnectorEvents;
  private readonly nodes = new KnownNodes();
  private connection: Connection | undefined;
  /** The node that last welcomed the client, and the one that the connection leads to. */
  private lastGoodUrl: string;
  private url: string;
  /** The ticket names the session to the server, if the server can resume sessions. */
  private ticket: string | undefined;
  private handoff: Handoff | undefined;
  private failedNode = { url: '', untilMs: 0 };
  private nowMs = 0;
  /**
   * When the connection was opened or last received a packet, and when it last did so while
   * welcomed.
   */
  private lastActivityMs = 0;
  private lastWelcomedMs = 0;
  private handoffDueMs = Infinity;
  private retryDueMs = Infinity;

  constructor(options: Options, events: ReconnectorEvents) {
    this.options = options;
    this.events = events;
    this.lastGoodUrl = this.url = options.url;
    this.connect(options.url, undefined);
  }

  /** Before the first `welcome` there is no session to lose, so nothing need wait. */
  get takesRequests(): boolean {
    return this.handoffState !== 'draining' && (this.welcomed || this.ticket === undefined);
  }

  send(packed: Uint8Array): void {
    this.connection?.send(packed);
  }

  /** Closes the connection and ends the session. */
  end(): void {
    this.connection?.close();
    this.welcomed = false;
    this.handoffState = 'none';
  }

  update(stepMs: number): void {
    this.nowMs += stepMs;
    if (this.nowMs >= this.retryDueMs) {
      this.tryConnect(this.nodes.next(), this.ticket);
    } else if (this.nowMs >= this.handoffDueMs) {
      this.followHandoff();
    } else if (this.connection && this.nowMs - this.lastActivityMs > this.silenceLimitMs()) {
      this.onLoss(new WendError('the server does not answer'));
    }
  }

  addNode(url: string): void {
    if (this.mayGoTo(url)) {
      this.nodes.add(url);
    }
  }

  handleHandoff(handoff: Handoff): void {
    const failedRecently =
      handoff.url === this.failedNode.url && this.nowMs < this.failedNode.untilMs;
    if (this.welcomed && this.ticket && this.mayGoTo(handoff.url) && !failedRecently) {
      this.handoffState = 'draining';
      this.handoff = handoff;
      this.handoffDueMs = Math.min(this.handoffDueMs, this.nowMs + ANSWER_WAIT_MS);
    }
  }

  /** Returns whether the session continues, and the hand-off that this completes. */
  handleWelcome(ticket: string | undefined): { resumed: boolean; followed?: Handoff } {
    const resumed = ticket !== undefined && ticket === this.ticket;
    const { handoffState } = this;
    if (handoffState === 'connecting' && !resumed) {
      throw new WendError("the node does not know the hand-off's ticket");
    }
    this.handoffState = resumed && handoffState !== 'none' ? 'merging' : 'none';
    this.ticket = ticket;
    this.welcomed = true;
    this.lastGoodUrl = this.url;
    this.lastWelcomedMs = this.nowMs;
    this.nodes.forgetTries();
    if (handoffState === 'returning' && !resumed) {
      this.events.dropped(new WendError('the session was lost between two nodes'));
    }
    return { resumed, followed: handoffState === 'connecting' ? this.handoff : undefined };
  }

  /** Ends a hand-off, once the fresh view is complete. */
  finishHandoff(): void {
    this.handoffState = this.handoffState === 'merging' ? 'none' : this.handoffState;
  }

  /** Follows the hand-off that waits, if there is one. */
  followHandoff(): void {
    if (this.handoffState === 'draining' && this.handoff) {
      this.disconnect();
      this.handoffState = 'connecting';
      this.tryConnect(this.handoff.url, this.handoff.ticket);
    }
  }

  /** The server has refused the connection, or sent what makes no sense. */
  fail(error: WendError): void {
    if (this.handoffState !== 'connecting' && !this.mayTryElsewhere(error)) {
      return this.events.close(error);
    }
    // An ordinary close ends any session that the node has begun, which nobody wants.
    this.connection?.close();
    this.connectElsewhere(error);
  }

  /** The token and the ticket must not leave TLS, and the token must not leave this machine without it. */
  private mayGoTo(url: string): boolean {
    const leavesTls = isSecure(this.options.url) && !isSecure(url);
    return !this.options.stay && !leavesTls && !exposesToken(this.options, url);
  }

  private mayTryElsewhere({ refusal }: WendError): boolean {
    return !!this.ticket && (refusal === 'unavailable' || (refusal === 'limit' && !this.welcomed));
  }

  private silenceLimitMs(): number {
    const clusterMs = this.welcomed ? CLUSTER_SILENCE_MS : CLUSTER_TRY_MS;
    const timeoutMs = this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    return this.nodes.count > 1 ? Math.min(timeoutMs, clusterMs) : timeoutMs;
  }

  private connect(url: string, ticket: string | undefined): void {
    this.url = url;
    this.nodes.noteTry(url);
    this.lastActivityMs = this.nowMs;
    this.retryDueMs = Infinity;
    this.connection = new Connection(url, this.options, {
      receive: (packet) => {
        this.lastActivityMs = this.nowMs;
        this.lastWelcomedMs = this.welcomed ? this.nowMs : this.lastWelcomedMs;
        this.events.receive(packet);
      },
      onLoss: (error) => this.onLoss(error),
    });
    this.events.firstMessages(ticket).forEach((packed) => this.send(packed));
  }

  /** A WebSocket throws at an address that it will not take. */
  private tryConnect(url: string, ticket: string | undefined): void {
    try {
      this.connect(url, ticket);
    } catch {
      this.connectElsewhere(new WendError(`cannot connect to ${url}`));
    }
  }

  private disconnect(): void {
    this.connection?.close(PROTO_CLOSE_MOVING);
    this.connection = undefined;
    this.welcomed = false;
    this.closeReason = undefined;
    this.handoffDueMs = Infinity;
    this.events.disconnected();
  }

  private onLoss(error: WendError): void {
    const { closeReason } = this;
    if (this.handoffState === 'draining') {
      this.followHandoff();
    } else if (!this.ticket || (closeReason && !this.mayTryElsewhere(closeReason))) {
      this.events.close(closeReason ?? error);
    } else {
      this.connectElsewhere(closeReason ?? error);
    }
  }

  /** Connects to the node where the session is likeliest to continue. */
  private connectElsewhere(error: WendError): void {
    const wasWelcomed = this.welcomed;
    this.disconnect();
    if (this.handoffState === 'connecting') {
      this.handoffState = 'returning';
      this.failedNode = { url: this.url, untilMs: this.nowMs + FAILED_NODE_BACKOFF_MS };
      return this.tryConnect(this.lastGoodUrl, this.ticket);
    }
    if (!wasWelcomed && this.nowMs - this.lastWelcomedMs > OUTAGE_LIMIT_MS) {
      return this.events.close(error);
    }
    const retryMs = this.nodes.count > 1 ? CLUSTER_RETRY_MS : RETRY_MS;
    this.handoffState = 'none';
    this.lastWelcomedMs = wasWelcomed ? this.nowMs : this.lastWelcomedMs;
    this.nodes.noteTry(this.url);
    this.retryDueMs = this.nowMs + (wasWelcomed ? 0 : retryMs);
    this.events.dropped(error);
  }
}
