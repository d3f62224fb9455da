// Generated from proto/schema.c by `ninja -C build remake-typescript`. Do not edit.
import type { Hit, LegKind, Reason, Refusal, Role, Status } from './types.ts';
import type { Fields } from './wire.ts';

export const PROTO_VERSION = 1;
export const PROTO_CLIENT_BATCH_LIMIT = 65536;
export const PROTO_CLOSE_MOVING = 4002;
export const PROTO_PATROL_LIMIT = 2048;
export const PROTO_RATE_LIMIT = 1000000;
export const PROTO_DURATION_LIMIT_MS = 2073600000;
export const PROTO_NAME_LIMIT = 255;
export const PROTO_DATA_LIMIT = 1024;
export const PROTO_NONE = -1;
export const KEY_COUNT = 32;
export const LAYER_LIMIT = 2147483647;
export const COORDINATE_LIMIT_MM = 500000000;
export const RADIUS_LIMIT_MM = 100000;
export const MOTION_SPEED_LIMIT_MM_S = 1000000;
export const MOTION_DEFAULT_SPEED_MM_S = 4000;
export const GROUND_TILE_MM = 8000;
export const COST_LIMIT = 1000000;
export const SHAPE_EXTENT_LIMIT_MM = 5000000;
export const SHAPE_POINT_LIMIT = 1024;
export const PATH_FLAGS_STATUS = 7;
export const PATH_FLAG_TELEPORT = 8;
export const PATH_FLAG_INTERIM = 32;
export const PATH_FLAG_KEEPS_YAW = 64;
export const PATH_FLAGS_KIND_SHIFT = 7;
export const PATH_FLAGS_KIND_MASK = 7;
export const SHAPE_KINDS = { box: 1, cylinder: 2, outline: 3 };

// prettier-ignore
export const ROLES: Role[] = ['player', 'spectator', 'host'];
// prettier-ignore
export const REASONS: Reason[] = ['spawn', 'move', 'steer', 'collision', 'blocked', 'pushed', 'resumed', 'speed', 'follow', 'stop', 'teleport'];
// prettier-ignore
export const STATUSES: Status[] = ['reached', 'partial', 'no_start'];
// prettier-ignore
export const LEG_KINDS: LegKind[] = ['walk', 'jump', 'drop', 'climb'];
// prettier-ignore
export const HIT_KINDS: Hit['kind'][] = ['nothing', 'wall', 'object', 'no_start'];
// prettier-ignore
export const REFUSALS: Refusal[] = ['unknown', 'invalid', 'version', 'forbidden', 'not_found', 'no_start', 'limit', 'unauthenticated', 'not_stored', 'unavailable'];

// prettier-ignore
export const SENT = {
  hello: 1,
  ping: 2,
  join: 3,
  leave: 4,
  move: 5,
  steer: 6,
  stop: 7,
  speed: 8,
  teleport: 9,
  follow: 10,
  collision: 11,
  bump: 12,
  put: 13,
  remove: 14,
  setEdge: 15,
  findNearest: 16,
  cast: 17,
  findRandom: 18,
  findRoute: 19,
  paint: 20,
  view: 21,
  setData: 22,
  set: 23,
  face: 24,
  limit: 25,
  push: 26,
  send: 27,
  findTile: 28,
  play: 32,
  seek: 33,
  skip: 34,
} as const;

// prettier-ignore
export interface SentFields {
  1: [version: number, role?: number, token?: string, ticket?: string]; // hello
  2: [stamp: number]; // ping
  3: [start?: number[], radius?: number, speed?: number, data?: Uint8Array, solid?: boolean, yields?: boolean, keys?: number, layer?: number]; // join
  4: [character: number]; // leave
  5: [character: number, to: number[], yaw?: number, via?: number[][], loop?: boolean, time?: number]; // move
  6: [character: number, direction: number[], time?: number]; // steer
  7: [character: number, time?: number]; // stop
  8: [character: number, speed: number, time?: number]; // speed
  9: [character: number, to: number[]]; // teleport
  10: [character: number, target: number, distance: number]; // follow
  11: [character: number, seq: number, time: number, object: number]; // collision
  12: [character: number, seq: number, time: number, at: number[]]; // bump
  13: [name: string, model?: string, form?: unknown[], at?: number[], yaw?: number, patrol?: number[][], speed?: number, data?: Uint8Array, sensor?: boolean, lock?: number, layer?: number]; // put
  14: [name: string]; // remove
  15: [name: string, index: number, passable: boolean]; // set_edge
  16: [radius: number, from: number[], range: number]; // find_nearest
  17: [radius: number, from: number[], to: number[]]; // cast
  18: [radius: number, from: number[], range: number, seed: number]; // find_random
  19: [radius: number, from: number[], to: number[], exact?: boolean]; // find_route
  20: [minX: number, minZ: number, maxX: number, maxZ: number, cost: number]; // paint
  21: [range?: number, at?: number[], everything?: boolean]; // view
  22: [character: number, data: Uint8Array]; // set_data
  23: [character: number, solid?: boolean, yields?: boolean, keys?: number, layer?: number, data?: Uint8Array]; // set
  24: [character: number, yaw?: number, target?: number]; // face
  25: [character: number, speed: number, duration: number]; // limit
  26: [character: number, by: number[], duration: number]; // push
  27: [data: Uint8Array, character?: number, near?: boolean]; // send
  28: [character: number, column: number, row: number]; // find_tile
  32: [rate: number]; // play
  33: [time: number]; // seek
  34: [back?: boolean]; // skip
}

// prettier-ignore
export const RECEIVED = {
  welcome: 64,
  pong: 65,
  clock: 66,
  reset: 67,
  ready: 68,
  character: 69,
  characterGone: 70,
  path: 71,
  object: 72,
  objectGone: 73,
  edge: 74,
  done: 75,
  error: 76,
  joined: 77,
  point: 78,
  hit: 79,
  route: 80,
  cells: 81,
  handoff: 82,
  node: 83,
  entered: 84,
  exited: 85,
  message: 86,
  tile: 87,
  prediction: 88,
  timeline: 92,
  mark: 93,
} as const;

// prettier-ignore
export const READ = {
  welcome: (f: Fields) => ({ version: f.integer(), role: f.integer(), time: f.integer(), headroom: f.integer(), ticket: f.present() ? f.text() : undefined }),
  pong: (f: Fields) => ({ stamp: f.integer(), time: f.integer() }),
  clock: (f: Fields) => ({ time: f.integer(), rate: f.integer() }),
  reset: () => ({}),
  ready: () => ({}),
  character: (f: Fields) => ({ character: f.integer(), radius: f.integer(), data: f.present() ? f.data() : undefined, solidity: f.present() ? f.integer() : undefined, firm: f.present() ? f.flag() : undefined, trusted: f.present() ? f.flag() : undefined, yaw: f.present() ? f.integer() : undefined, target: f.present() ? f.integer() : undefined, limit: f.present() ? f.integer() : undefined, limitUntil: f.present() ? f.integer() : undefined, keys: f.present() ? f.integer() : undefined, layer: f.present() ? f.integer() : undefined, identity: f.present() ? f.text() : undefined }),
  characterGone: (f: Fields) => ({ character: f.integer(), outOfView: f.present() ? f.flag() : undefined, time: f.present() ? f.integer() : undefined }),
  path: (f: Fields) => ({ character: f.integer(), seq: f.integer(), reason: f.integer(), flags: f.integer(), motion: f.motion(), yaw: f.present() ? f.integer() : undefined }),
  object: (f: Fields) => ({ object: f.integer(), name: f.text(), dynamic: f.flag(), form: f.present() ? f.shape() : undefined, at: f.millimetres(), yaw: f.integer(), patrol: f.present() ? f.motion() : undefined, data: f.present() ? f.data() : undefined, sensor: f.present() ? f.shape() : undefined, lock: f.present() ? f.integer() : undefined, layer: f.present() ? f.integer() : undefined }),
  objectGone: (f: Fields) => ({ object: f.integer(), outOfView: f.present() ? f.flag() : undefined }),
  edge: (f: Fields) => ({ name: f.text(), index: f.integer(), passable: f.flag() }),
  done: () => ({}),
  error: (f: Fields) => ({ code: f.integer(), text: f.text() }),
  joined: (f: Fields) => ({ character: f.integer() }),
  point: (f: Fields) => ({ at: f.present() ? f.millimetres() : undefined }),
  hit: (f: Fields) => ({ kind: f.integer(), at: f.millimetres(), along: f.direction(), object: f.integer() }),
  route: (f: Fields) => ({ status: f.integer(), waypoints: f.waypoints() }),
  cells: (f: Fields) => ({ minX: f.integer(), minZ: f.integer(), maxX: f.integer(), maxZ: f.integer(), cost: f.integer() }),
  handoff: (f: Fields) => ({ host: f.text(), port: f.integer(), url: f.text(), ticket: f.text(), character: f.present() ? f.integer() : undefined }),
  node: (f: Fields) => ({ host: f.text(), port: f.integer(), url: f.text() }),
  entered: (f: Fields) => ({ character: f.integer(), object: f.integer(), name: f.text(), time: f.integer() }),
  exited: (f: Fields) => ({ character: f.integer(), object: f.integer(), name: f.text(), time: f.integer() }),
  message: (f: Fields) => ({ data: f.data(), character: f.present() ? f.integer() : undefined, identity: f.present() ? f.text() : undefined }),
  tile: (f: Fields) => ({ character: f.integer(), column: f.integer(), row: f.integer(), contents: f.data() }),
  prediction: (f: Fields) => ({ character: f.integer(), speed: f.integer(), range: f.integer(), solid: f.flag(), statics: f.flag() }),
  timeline: (f: Fields) => ({ start: f.integer(), end: f.integer() }),
  mark: (f: Fields) => ({ time: f.integer() }),
};
