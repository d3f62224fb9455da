// A WebSocket that carries batches. Messages sent in one turn of the event loop share a batch.
import { PROTO_CLIENT_BATCH_LIMIT } from '../schema.ts';
import { WendError } from '../types.ts';
import type { Options, Socket } from '../types.ts';
import { packBatch, packMessage } from '../wire.ts';

/** This leaves room for the batch's own header. */
const CONTENT_LIMIT = PROTO_CLIENT_BATCH_LIMIT - 3;

/** Packs a message for `Connection.send`. */
export function pack(message: unknown[]): Uint8Array {
  const packed = packMessage(message);
  if (packed.length > CONTENT_LIMIT) {
    throw new WendError('a message may have 64 KiB');
  }
  return packed;
}

export interface ConnectionEvents {
  receive(packet: Uint8Array): void;
  onLoss(error: WendError): void;
}

export class Connection {
  private readonly socket: Socket;
  private waiting: Uint8Array[] = [];
  private state: 'opening' | 'open' | 'closed' = 'opening';

  constructor(url: string, options: Options, events: ConnectionEvents) {
    const Transport: Options['WebSocket'] = options.WebSocket ?? globalThis.WebSocket;
    if (!Transport) {
      throw new WendError('there is no global WebSocket here, so pass one in the options');
    }
    this.socket = new Transport(url);
    this.socket.binaryType = 'arraybuffer';
    this.socket.addEventListener('open', () => {
      if (this.state === 'opening') {
        this.state = 'open';
        this.flush();
      }
    });
    this.socket.addEventListener('message', ({ data }) => {
      if (this.state === 'open' && data instanceof ArrayBuffer) {
        events.receive(new Uint8Array(data));
      }
    });
    const onLoss = () => {
      // A browser does not say why, so a refused Origin looks like a server that is down.
      const cause = this.state === 'open' ? 'the connection was lost' : `cannot connect to ${url}`;
      if (this.state !== 'closed') {
        this.close();
        events.onLoss(new WendError(cause));
      }
    };
    this.socket.addEventListener('error', onLoss);
    this.socket.addEventListener('close', onLoss);
  }

  send(packed: Uint8Array): void {
    if (this.waiting.push(packed) === 1) {
      queueMicrotask(() => this.flush());
    }
  }

  close(code?: number): void {
    if (this.state === 'closed') {
      return;
    }
    this.flush();
    this.state = 'closed';
    this.socket.close(code);
  }

  private flush(): void {
    if (this.state !== 'open') {
      return;
    }
    let batch: Uint8Array[] = [];
    let size = 0;
    for (const message of this.waiting.splice(0)) {
      if (size + message.length > CONTENT_LIMIT) {
        this.socket.send(packBatch(batch));
        [batch, size] = [[], 0];
      }
      batch.push(message);
      size += message.length;
    }
    if (batch.length > 0) {
      this.socket.send(packBatch(batch));
    }
  }
}
