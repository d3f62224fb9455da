// Checks a game's arguments against the protocol's limits, and converts them to its units. Each
// `name` is what the caller knows the value as, for the error.
import * as schema from './schema.ts';
import { PROTO_PATROL_LIMIT, ROLES, SHAPE_KINDS, SHAPE_POINT_LIMIT } from './schema.ts';
import { WendError } from './types.ts';
import type { Data, Options, Place, Settings, Shape } from './types.ts';

/** `min` and `max` are in thousandths of `unit`. */
interface Range {
  min: number;
  max: number;
  unit: string;
}

export const DISTANCE: Range = { min: 0, max: schema.COORDINATE_LIMIT_MM, unit: ' m' };
export const RADIUS: Range = { min: 0, max: schema.RADIUS_LIMIT_MM, unit: ' m' };
export const SPEED: Range = { min: 1, max: schema.MOTION_SPEED_LIMIT_MM_S, unit: ' m/s' };
export const SPEED_OR_DEFAULT: Range = { ...SPEED, min: 0 };
export const COST: Range = { min: 0, max: schema.COST_LIMIT, unit: '' };
export const RATE: Range = { min: 0, max: schema.PROTO_RATE_LIMIT, unit: '' };
export const DURATION: Range = { min: 0, max: schema.PROTO_DURATION_LIMIT_MS, unit: '' };
export const NONZERO_DURATION: Range = { ...DURATION, min: 1 };
const COORDINATE: Range = { ...DISTANCE, min: -DISTANCE.max };
const SIZE: Range = { min: 1, max: schema.SHAPE_EXTENT_LIMIT_MM, unit: ' m' };
const CORNER: Range = { ...SIZE, min: -SIZE.max };

function refuse(name: string, wanted: string, value: unknown): never {
  const shown = typeof value === 'string' ? JSON.stringify(value) : String(value);
  const kind = Array.isArray(value) ? 'an array' : 'an object';
  throw new WendError(
    `${name} must be ${wanted}, not ${typeof value === 'object' && value ? kind : shown}`,
  );
}

/** True if the names differ only in case, by an ending, or in one letter or the order of two. */
function isNear(given: string, known: string): boolean {
  const word = given.toLowerCase();
  const shortened = (text: string) => [
    text,
    ...Array.from(text, (_, i) => text.slice(0, i) + text.slice(i + 1)),
  ];
  return word.startsWith(known) || shortened(word).some((text) => shortened(known).includes(text));
}

/** Refuses an option that is not among `known`, which plain JavaScript would let pass. */
export function checkNames<T extends object>(options: T, known: (keyof T & string)[]): T {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    refuse('the options', `an object such as { ${known[0]} }`, options);
  }
  const unknown = Object.keys(options).find((name) => !(known as string[]).includes(name));
  if (unknown !== undefined) {
    const near = known.find((name) => isNear(unknown, name));
    const hint = near ? `did you mean "${near}"?` : `expected one of: ${known.join(', ')}`;
    throw new WendError(`unknown option "${unknown}"; ${hint}`);
  }
  return options;
}

export function finite(value: number, name: string): number {
  return Number.isFinite(value) ? value : refuse(name, 'a finite number', value);
}

function checkRange(milli: number, value: number, name: string, { min, max, unit }: Range): number {
  const fits = milli >= min && milli <= max;
  return fits ? milli : refuse(name, `from ${min / 1000} to ${max / 1000}${unit}`, value);
}

export function toMilli(value: number, name: string, range: Range): number {
  return checkRange(Math.round(finite(value, name) * 1000), value, name, range);
}

/**
 * Converts like `toMilli`, but rounds no other value to 0. It is for fields where 0 means the
 * default, blocked or paused.
 */
export function toMilliNotZeroed(value: number, name: string, range: Range): number {
  return checkRange(toMilli(value, name, range) || Math.sign(value), value, name, range);
}

export function packYaw(yaw: number | undefined): number | undefined {
  return yaw === undefined ? undefined : Math.round((finite(yaw, 'yaw') % 360) * 1000);
}

function whole(value: number, name: string, max: number): number {
  const fits = Number.isInteger(value) && value >= 0 && value <= max;
  return fits ? value : refuse(name, `a whole number from 0 to ${max}`, value);
}

function optional(value: number | undefined, name: string, max: number): number | undefined {
  return value === undefined ? undefined : whole(value, name, max);
}

export function packId(id: number, name = 'character'): number {
  const fits = Number.isInteger(id) && id >= 1 && id < 2 ** 32;
  return fits ? id : refuse(name, "a character's number", id);
}

export function packFlag<Flag extends boolean | undefined>(flag: Flag, name: string): Flag {
  return typeof (flag ?? false) === 'boolean' ? flag : refuse(name, 'true or false', flag);
}

export function packName(text: string, name: string): string {
  const size = typeof text === 'string' ? new TextEncoder().encode(text).length : 0;
  const fits = size >= 1 && size <= schema.PROTO_NAME_LIMIT;
  return fits ? text : refuse(name, `text of 1 to ${schema.PROTO_NAME_LIMIT} bytes`, text);
}

export function packLock(lock: number | null | undefined): number | undefined {
  return lock === null ? schema.PROTO_NONE : optional(lock, 'lock', schema.KEY_COUNT - 1);
}

export function packLayer(layer: number | null | undefined): number | undefined {
  return layer === null ? schema.PROTO_NONE : optional(layer, 'layer', schema.LAYER_LIMIT);
}

function packKeys(keys: number[]): number {
  if (!Array.isArray(keys)) {
    refuse('keys', 'an array such as [0, 3]', keys);
  }
  const bits = keys.map((key, i) => 1 << whole(key, `keys[${i}]`, schema.KEY_COUNT - 1));
  return bits.reduce((mask, bit) => mask | bit, 0) >>> 0;
}

export function packSettings({ solid, yields, keys, layer }: Settings) {
  return [
    packFlag(solid, 'solid'),
    packFlag(yields, 'yields'),
    keys === undefined ? undefined : packKeys(keys),
    optional(layer, 'layer', schema.LAYER_LIMIT),
  ] as const;
}

export function packData(data: Data): Uint8Array {
  const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : data;
  if (!ArrayBuffer.isView(bytes)) {
    refuse('data', 'a string or a Uint8Array', data);
  }
  const fits = bytes.byteLength <= schema.PROTO_DATA_LIMIT;
  return fits
    ? bytes
    : refuse('data', `at most ${schema.PROTO_DATA_LIMIT} bytes`, bytes.byteLength);
}

export function packOptionalData(data: Data | null | undefined): Uint8Array | undefined {
  return data === undefined || data === null ? undefined : packData(data);
}

/** Packs a place without its height. */
export function packFlat(place: Place, name: string, range = COORDINATE): [x: number, z: number] {
  if (typeof place !== 'object' || place === null || Array.isArray(place)) {
    refuse(name, 'an object such as { x: 5, z: 5 }', place);
  }
  return [toMilli(place.x, `${name}.x`, range), toMilli(place.z, `${name}.z`, range)];
}

export function packPlace(place: Place, name: string): number[] {
  const [x, z] = packFlat(place, name);
  return place.y === undefined ? [x, z] : [x, toMilli(place.y, `${name}.y`, COORDINATE), z];
}

export function packPlaces(places: Place[], name: string): number[][] {
  if (!Array.isArray(places)) {
    refuse(name, 'an array of places', places);
  }
  if (places.length > PROTO_PATROL_LIMIT) {
    refuse(`${name}.length`, `at most ${PROTO_PATROL_LIMIT}`, places.length);
  }
  return places.map((place, i) => packPlace(place, `${name}[${i}]`));
}

function packOutline(outline: Place[]): number[][] {
  if (outline.length < 3 || outline.length > SHAPE_POINT_LIMIT) {
    refuse('shape.outline.length', `from 3 to ${SHAPE_POINT_LIMIT}`, outline.length);
  }
  return outline.map((corner, i) => packFlat(corner, `shape.outline[${i}]`, CORNER));
}

export function packShape(shape: Shape): unknown[] {
  const size = (value: number, name: string) => toMilli(value, `shape.${name}`, SIZE);
  switch (shape.kind) {
    case 'box': {
      const [x, z] = packFlat(shape.size, 'shape.size', SIZE);
      return [SHAPE_KINDS.box, x, size(shape.size.y, 'size.y'), z];
    }
    case 'cylinder':
      return [SHAPE_KINDS.cylinder, size(shape.radius, 'radius'), size(shape.height, 'height')];
    case 'outline':
      return [SHAPE_KINDS.outline, packOutline(shape.outline), size(shape.height, 'height')];
    default:
      throw new WendError("shape.kind must be 'box', 'cylinder' or 'outline'");
  }
}

export function isSecure(url: string): boolean {
  return /^(wss|https):/i.test(url);
}

/** The URL is parsed as a WebSocket would parse it, so a user name cannot pose as the host. */
function isLoopback(url: string): boolean {
  try {
    return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(new URL(url).hostname);
  } catch {
    return false;
  }
}

/**
 * Returns true if the token would cross a network unencrypted to that address, without permission.
 */
export function exposesToken({ token, allowCleartext }: Options, url: string): boolean {
  return !!token && !allowCleartext && !isSecure(url) && !isLoopback(url);
}

export function checkOptions(options: Options): void {
  const { url, role, timeoutMs, delayMs } = options;
  // A proxy may give the server another path.
  if (!/^wss?:\/\/[^/]+\/./i.test(url)) {
    refuse('url', 'such as "ws://HOST:7451/ws"', url);
  }
  if (exposesToken(options, url)) {
    throw new WendError(
      `the token would travel unencrypted to ${url}; use wss://, or allow cleartext at both ends`,
    );
  }
  if (role !== undefined && !ROLES.includes(role)) {
    refuse('role', "'player', 'spectator' or 'host'", role);
  }
  if (timeoutMs !== undefined && !(timeoutMs > 0)) {
    refuse('timeoutMs', 'above 0', timeoutMs);
  }
  finite(delayMs ?? 0, 'delayMs');
}
