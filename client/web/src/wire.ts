// Encodes and decodes the protocol's batches and values (docs/protocol.md). The generated schema.ts
// says which fields each message has.
import { decode, encode } from '@msgpack/msgpack';
import type { Millimetres } from './geometry/points.ts';
import type { MotionSpec } from './motion.ts';
import { SHAPE_KINDS } from './schema.ts';
import type { READ } from './schema.ts';
import { WendError } from './types.ts';
import type { Point, Shape } from './types.ts';

const VARINT_LIMIT = 8;

/** The fields of a message from the server, in the protocol's units. */
export type Received<Name extends keyof typeof READ> = ReturnType<(typeof READ)[Name]>;

export function toPoint([x, y, z]: Millimetres): Point {
  return { x: x / 1000, y: y / 1000, z: z / 1000 };
}

export function packMessage(message: unknown[]): Uint8Array {
  let count = message.length;
  while (message[count - 1] === undefined) {
    count--;
  }
  return encode(message.slice(0, count));
}

/** Joins up to 65,535 packed messages. */
export function packBatch(messages: Uint8Array[]): Uint8Array {
  const count = messages.length;
  const header = count < 16 ? [0x90 | count] : [0xdc, count >> 8, count & 0xff];
  const batch = new Uint8Array(messages.reduce((size, { length }) => size + length, header.length));
  let offset = 0;
  for (const part of [header, ...messages]) {
    batch.set(part, offset);
    offset += part.length;
  }
  return batch;
}

function malformed(cause: string): never {
  throw new WendError(`the server sent ${cause}`);
}

export class Varints {
  private readonly bytes: Uint8Array;
  private offset = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  next(): number {
    let value = 0;
    for (let i = 0; i < VARINT_LIMIT && this.offset < this.bytes.length; i++) {
      const byte = this.bytes[this.offset++];
      value += (byte & 0x7f) * 128 ** i;
      if (byte < 0x80) {
        return value;
      }
    }
    return malformed('numbers that are cut short');
  }

  signed(zigzag = this.next()): number {
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  waypoints(): Millimetres[] {
    const points: Millimetres[] = [];
    if (this.offset < this.bytes.length) {
      points.push([this.signed(), this.signed(), this.signed()]);
    }
    while (this.offset < this.bytes.length) {
      const [x, y, z] = points[points.length - 1];
      const head = this.next();
      const dx = this.signed(Math.floor(head / 2));
      const dy = head % 2 === 1 ? this.signed() : 0;
      points.push([x + dx, y + dy, z + this.signed()]);
    }
    return points;
  }
}

/** Reads an array's values in turn, and throws at one of the wrong kind. */
export class Fields {
  private readonly values: unknown[];
  private index = 0;

  constructor(values: unknown) {
    this.values = Array.isArray(values) ? values : malformed('a value that should be an array');
  }

  /** Skips a field that is nil or left out, and then returns false. */
  present(): boolean {
    const there = (this.values[this.index] ?? undefined) !== undefined;
    this.index += there ? 0 : 1;
    return there;
  }

  integer(): number {
    const value = this.values[this.index++];
    return Number.isInteger(value) ? (value as number) : malformed('a number that is not whole');
  }

  /** The next integer, which stays to be read. */
  peek(): number {
    const value = this.integer();
    this.index--;
    return value;
  }

  /** Reads metres from millimetres, or degrees from their thousandths. */
  milli(): number {
    return this.integer() / 1000;
  }

  flag(): boolean {
    const value = this.values[this.index++];
    return typeof value === 'boolean' ? value : malformed('a value that should be true or false');
  }

  bytes(): Uint8Array {
    const value = this.values[this.index++];
    return value instanceof Uint8Array ? value : malformed('a value that should be bytes');
  }

  /** A game's own bytes. They are copied, so that they do not keep the whole packet alive. */
  data(): Uint8Array {
    return this.bytes().slice();
  }

  text(): string {
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(this.bytes());
  }

  array(): Fields {
    return new Fields(this.values[this.index++]);
  }

  /** Reads the remaining values, each of which must be an array. */
  arrays(): Fields[] {
    return this.values.slice(this.index).map((value) => new Fields(value));
  }

  millimetres(): Millimetres {
    const point = this.array();
    return [point.integer(), point.integer(), point.integer()];
  }

  direction(): [x: number, z: number] {
    const direction = this.array();
    return [direction.integer(), direction.integer()];
  }

  waypoints(): Millimetres[] {
    return new Varints(this.bytes()).waypoints();
  }

  motion(): MotionSpec {
    const varints = new Varints(this.bytes());
    const [startMs, speed, points] = [varints.next(), varints.next(), varints.waypoints()];
    if (points.length === 0 || (points.length > 1 && speed === 0)) {
      malformed('a motion with no point or no speed');
    }
    return { startMs, speed, points };
  }

  /** A kind that a later server brings counts as no shape. */
  shape(): Shape | undefined {
    const shape = this.array();
    switch (shape.integer()) {
      case SHAPE_KINDS.box:
        return { kind: 'box', size: { x: shape.milli(), y: shape.milli(), z: shape.milli() } };
      case SHAPE_KINDS.cylinder:
        return { kind: 'cylinder', radius: shape.milli(), height: shape.milli() };
      case SHAPE_KINDS.outline: {
        const corners = shape.array().arrays();
        const outline = corners.map((corner) => ({ x: corner.milli(), z: corner.milli() }));
        return { kind: 'outline', outline, height: shape.milli() };
      }
      default:
        return undefined;
    }
  }
}

export function unpackBatch(packet: Uint8Array): Fields[] {
  let batch: unknown;
  try {
    // No valid count exceeds the packet's size. Text and bytes may stand for each other.
    batch = decode(packet, { maxArrayLength: packet.length, rawStrings: true });
  } catch {
    malformed('a packet that is not MessagePack');
  }
  return new Fields(batch).arrays();
}
