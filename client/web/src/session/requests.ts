// The requests that have no answer yet: those that were sent, and those that wait for a connection.
import { pack } from './connection.ts';
import type { WendError } from '../types.ts';
import type { Fields } from '../wire.ts';

export interface Request {
  answer(fields: Fields): void;
  reject(error: WendError): void;
}

interface Deferred {
  number: number;
  type: number;
  values: unknown[];
  packed: Uint8Array;
  request: Request;
}

export class Requests {
  private readonly sent = new Map<number, Request>();
  private readonly deferred: Deferred[] = [];
  private last = 0;

  get awaitsAnswers(): boolean {
    return this.sent.size > 0;
  }

  add(type: number, values: unknown[], request: Request): void {
    this.last = (this.last % 0xffffffff) + 1;
    const packed = pack([type, this.last, ...values]);
    this.deferred.push({ number: this.last, type, values, packed, request });
  }

  /** `stamp` may give other values to send. */
  release(
    stamp: (number: number, type: number, values: unknown[]) => unknown[] | undefined,
    send: (packed: Uint8Array) => void,
  ): void {
    for (const { number, type, values, packed, request } of this.deferred.splice(0)) {
      const stamped = stamp(number, type, values);
      this.sent.set(number, request);
      send(stamped ? pack([type, number, ...stamped]) : packed);
    }
  }

  /** An answer that cannot be read throws, and its request is rejected when the client closes. */
  answer(number: number, fields: Fields): void {
    this.sent.get(number)?.answer(fields);
    this.sent.delete(number);
  }

  refuse(number: number, error: WendError): void {
    this.sent.get(number)?.reject(error);
    this.sent.delete(number);
  }

  rejectSent(error: WendError): void {
    this.sent.forEach((request) => request.reject(error));
    this.sent.clear();
  }

  rejectAll(error: WendError): void {
    this.rejectSent(error);
    this.deferred.splice(0).forEach(({ request }) => request.reject(error));
  }
}
