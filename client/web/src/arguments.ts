// What a game passes in, checked against the protocol's limits and turned into its units. `name` is
// always what the caller knows the value as.
import { WendError } from './types.ts';
import type { Options, Place, Shape } from './types.ts';
import { ROLES } from './wire.ts';

interface Range {
  min: number;
  max: number;
  unit: string;
}

const COORDINATE: Range = { min: -500_000, max: 500_000, unit: ' m' };
const SIZE: Range = { min: 0.001, max: 5000, unit: ' m' };
const CORNER: Range = { ...SIZE, min: -SIZE.max };
const OUTLINE_LIMIT = 1024;
const PATROL_LIMIT = 2048;

export const DISTANCE: Range = { ...COORDINATE, min: 0 };
export const RADIUS: Range = { min: 0, max: 100, unit: ' m' };
export const SPEED: Range = { min: 0.001, max: 1000, unit: ' m/s' };
export const SPEED_OR_DEFAULT: Range = { ...SPEED, min: 0 };
export const COST: Range = { min: 0, max: 1000, unit: '' };
export const RATE: Range = { min: 0, max: 1000, unit: '' };

function refuse(name: string, wanted: string, value: unknown): never {
  const shown = typeof value === 'string' ? JSON.stringify(value) : String(value);
  throw new WendError(
    `${name} must be ${wanted}, not ${Array.isArray(value) ? 'an array' : shown}`,
  );
}

export function finite(value: number, name: string): number {
  return Number.isFinite(value) ? value : refuse(name, 'a finite number', value);
}

function checkRange(milli: number, value: number, name: string, { min, max, unit }: Range): number {
  const fits = milli >= min * 1000 && milli <= max * 1000;
  return fits ? milli : refuse(name, `from ${min} to ${max}${unit}`, value);
}

export function toMilli(value: number, name: string, range: Range): number {
  return checkRange(Math.round(finite(value, name) * 1000), value, name, range);
}

/** Where 0 has a meaning of its own (the default, blocked, paused), nothing else is rounded to it. */
export function toMilliNotZeroed(value: number, name: string, range: Range): number {
  return checkRange(toMilli(value, name, range) || Math.sign(value), value, name, range);
}

export function packYaw(yaw: number): number {
  return Math.round((finite(yaw, 'yaw') % 360) * 1000);
}

/** Leaves out the height. */
export function packFlat(place: Place, name: string, range = COORDINATE): number[] {
  if (typeof place !== 'object' || place === null || Array.isArray(place)) {
    refuse(name, 'an object such as { x: 5, z: 5 }', place);
  }
  return [toMilli(place.x, `${name}.x`, range), toMilli(place.z, `${name}.z`, range)];
}

export function packPlace(place: Place, name: string): number[] {
  const [x, z] = packFlat(place, name);
  return place.y === undefined ? [x, z] : [x, toMilli(place.y, `${name}.y`, COORDINATE), z];
}

export function packPatrol(points: Place[]): number[][] {
  if (points.length > PATROL_LIMIT) {
    refuse('patrol.points.length', `at most ${PATROL_LIMIT}`, points.length);
  }
  return points.map((point, i) => packPlace(point, `patrol.points[${i}]`));
}

function packOutline(outline: Place[]): number[][] {
  if (outline.length < 3 || outline.length > OUTLINE_LIMIT) {
    refuse('shape.outline.length', `from 3 to ${OUTLINE_LIMIT}`, outline.length);
  }
  return outline.map((corner, i) => packFlat(corner, `shape.outline[${i}]`, CORNER));
}

export function packShape(shape: Shape): unknown[] {
  const size = (value: number, name: string) => toMilli(value, `shape.${name}`, SIZE);
  switch (shape.kind) {
    case 'box': {
      const [x, z] = packFlat(shape.size, 'shape.size', SIZE);
      return [1, x, size(shape.size.y, 'size.y'), z];
    }
    case 'cylinder':
      return [2, size(shape.radius, 'radius'), size(shape.height, 'height')];
    case 'outline':
      return [3, packOutline(shape.outline), size(shape.height, 'height')];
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

/** Would the token cross a network unencrypted on its way to that address, without leave? */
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
