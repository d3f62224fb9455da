// A WebSocket that carries batches. Messages sent in one turn of the event loop share a batch.
import { WendError } from './types.ts';
import type { Options, Socket } from './types.ts';
import { BATCH_LIMIT, packBatch, packMessage } from './wire.ts';

/** Leaves room for the batch's own header. */
const CONTENT_LIMIT = BATCH_LIMIT - 3;

export interface LinkEvents {
  receive(packet: Uint8Array): void;
  lose(error: WendError): void;
}

export class Link {
  private readonly socket: Socket;
  private waiting: Uint8Array[] = [];
  private state: 'opening' | 'open' | 'closed' = 'opening';

  constructor(options: Options, events: LinkEvents) {
    const Transport: Options['WebSocket'] = options.WebSocket ?? globalThis.WebSocket;
    if (!Transport) {
      throw new WendError('there is no global WebSocket here, so pass one in the options');
    }
    this.socket = new Transport(options.url);
    this.socket.binaryType = 'arraybuffer';
    this.socket.addEventListener('open', () => {
      this.state = 'open';
      this.flush();
    });
    this.socket.addEventListener('message', ({ data }) => {
      if (this.state === 'open' && data instanceof ArrayBuffer) {
        events.receive(new Uint8Array(data));
      }
    });
    const lose = () => {
      // A browser does not say why, so a refused Origin looks like a server that is down.
      const cause =
        this.state === 'open' ? 'the connection was lost' : `cannot connect to ${options.url}`;
      if (this.state !== 'closed') {
        this.close();
        events.lose(new WendError(cause));
      }
    };
    this.socket.addEventListener('error', lose);
    this.socket.addEventListener('close', lose);
  }

  send(message: unknown[]): void {
    const packed = packMessage(message);
    if (packed.length > CONTENT_LIMIT) {
      throw new WendError('a message may have 64 KiB');
    }
    if (this.waiting.push(packed) === 1) {
      queueMicrotask(() => this.flush());
    }
  }

  close(): void {
    this.flush();
    this.state = 'closed';
    this.socket.close();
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
