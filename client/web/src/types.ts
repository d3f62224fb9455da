// What a game sees. Lengths are metres with Y up, and angles are degrees about +Y.

export interface Point {
  x: number;
  y: number;
  z: number;
}

/** With no `y`, the topmost floor there. */
export interface Place {
  x: number;
  y?: number;
  z: number;
}

export type Role = 'player' | 'spectator' | 'host';
export type State = 'connecting' | 'ready' | 'reconnecting' | 'closed';
export type Status = 'reached' | 'partial' | 'no_start' | 'unknown';
export type Reason =
  | 'spawn'
  | 'move'
  | 'steer'
  | 'collision'
  | 'blocked'
  | 'pushed'
  | 'resumed'
  | 'speed'
  | 'follow'
  | 'stop'
  | 'teleport'
  | 'unknown';
/** How a character gets along a stretch of its way, for animation. */
export type LegKind = 'walk' | 'jump' | 'drop' | 'climb' | 'unknown';
export type Refusal =
  | 'invalid'
  | 'version'
  | 'forbidden'
  | 'not_found'
  | 'no_start'
  | 'limit'
  | 'unauthenticated'
  | 'not_stored'
  /** A node of a cluster cannot do it safely just now. Try again a little later. */
  | 'unavailable'
  /** The connection dropped before the answer came. The request may have been carried out. */
  | 'lost'
  | 'unknown';

/** Up to 1,024 bytes of the game's own. Text is sent as UTF-8. */
export type Data = Uint8Array | string;

export interface Character {
  character: number;
  radius: number;
  data: Uint8Array;
  /** A host wrote the data, so no player can have made it up. */
  trusted: boolean;
  keys: number[];
  layer: number;
  /** The `sub` of its owner's token. Only hosts are told it. */
  identity?: string;
}

export interface Path {
  character: number;
  /** From its start time on, a path replaces those with a lower `seq`. */
  seq: number;
  reason: Reason;
  status: Status;
  startMs: number;
  speed: number;
  points: Point[];
  /** All of a path is of one kind, so a way with a jump in it comes as several paths. */
  kind: LegKind;
  /** The character faces this once the path is over, and with `keepsYaw` all along it. */
  yaw?: number;
  keepsYaw: boolean;
  /** The character will go on by itself, so this path's end and status say nothing of its goal. */
  interim: boolean;
}

export interface Waypoint {
  position: Point;
  timeMs: number;
}

/** What is left out keeps its value. All but `data` are for hosts. */
export interface Settings {
  /** Other solid characters never overlap a solid one. */
  solid?: boolean;
  /** While it is idle, it steps aside for others and then goes back. */
  yields?: boolean;
  data?: Data;
  /** Each is from 0 to 31, and passes every lock of that number. */
  keys?: number[];
  /** Characters in different layers neither see nor touch each other. */
  layer?: number;
}

export interface JoinOptions extends Settings {
  /** Where to start, in place of a spawn. */
  at?: Place;
  /** Another name for `at`. */
  start?: Place;
  radius?: number;
  speed?: number;
}

export interface MoveOptions {
  /** Up to 2,048 places to walk through first. */
  via?: Place[];
  /** After the goal, start again from the first of `via`, for ever. */
  loop?: boolean;
  /** How to face at the end. */
  yaw?: number;
}

/** Its origin is at its base: in the middle, for a box or a cylinder. */
export type Shape =
  | { kind: 'box'; size: Point }
  | { kind: 'cylinder'; radius: number; height: number }
  | { kind: 'outline'; outline: { x: number; z: number }[]; height: number };

export interface WorldObject {
  id: number;
  /** Its "id" in the world file or the edit. */
  name: string;
  dynamic: boolean;
  /** A sensor has none, and nor has an object that is only a graph. */
  shape?: Shape;
  /** Where it was put. `sampleObject` tells where a patrol has taken it. */
  at: Point;
  yaw: number;
  patrol?: { points: Point[]; speed: number };
  /** Up to 1,024 bytes of the game's own. */
  data: Uint8Array;
  /** A sensor blocks nobody, so its shape is kept apart from those of obstacles. */
  sensor: boolean;
  sensorShape?: Shape;
  /** Those who hold this key pass through the object. */
  lock?: number;
  /** The object exists only for those in this layer. With none, it is in all of them. */
  layer?: number;
}

export interface Pose {
  position: Point;
  velocity: Point;
  /** From 0 up to 360. A character at 0 faces +Z, and at 90 faces +X. */
  yaw: number;
}

export interface Sample extends Pose {
  character: number;
  kind: LegKind;
}

/** What is left out keeps its value. A new object needs `at`, and a model or a shape. */
export interface Put {
  name: string;
  model?: string;
  shape?: Shape;
  at?: Place;
  yaw?: number;
  /** `null` ends the object's patrol. */
  patrol?: { points: Place[]; speed: number } | null;
  data?: Data;
  /** A sensor blocks nobody, and reports who enters and exits it. */
  sensor?: boolean;
  /** A lock is from 0 to 31. `null` takes the object's lock or layer away. */
  lock?: number | null;
  layer?: number | null;
}

/** A character's centre has crossed the outline of a sensor. */
export interface Crossing {
  character: number;
  object: number;
  /** The sensor's name. */
  name: string;
  timeMs: number;
}

export interface Hit {
  kind: 'nothing' | 'wall' | 'object' | 'no_start' | 'unknown';
  /** The last point that the character can reach. */
  at: Point;
  /** The normal points towards free ground, and is zero if nothing was hit. */
  normal: Point;
  object?: number;
}

/** What a server that replays is playing. */
export interface Recording {
  startMs: number;
  endMs: number;
  /** When collisions happened, ascending. */
  marksMs: number[];
}

export interface Events {
  /** The server has let the client in. The view follows, and then `ready`. */
  connected: { role: Role; resumed: boolean };
  /** The connection broke, and the client is trying to get its session back. */
  reconnecting: WendError;
  ready: undefined;
  /** The client has followed its character to another node of a cluster. */
  handoff: { character: number; host: string; port: number; url: string };
  /** The last event. */
  closed: WendError;
  /** The server set the clock. A `rate` of 1 is real time, and 0 is paused. */
  clock: { timeMs: number; rate: number };
  /** Everything has left the view. A fresh one follows, and then `ready`. */
  reset: undefined;
  /** A character came into view, or has changed. */
  character: Character;
  /**
   * A character left the view. With `outOfView`, it is still in the world. The event also comes for
   * a character of the client's own that the server did not keep through a drop.
   */
  characterGone: { character: number; outOfView: boolean };
  path: Path;
  arrived: { character: number; seq: number; status: Status; at: Point; timeMs: number };
  /** This client reported a coming collision. */
  collision: { character: number; seq: number; object: number; timeMs: number };
  object: WorldObject;
  objectGone: { object: WorldObject; outOfView: boolean };
  edge: { name: string; index: number; passable: boolean };
  /** The cells of a grid were repainted. A cost of 0 blocks. */
  cells: { min: Place; max: Place; cost: number };
  /** Hosts and the character's owner get these two. */
  entered: Crossing;
  exited: Crossing;
  /** Someone called `send`. Hosts are told the sender's character and identity, where it has them. */
  message: { data: Uint8Array; character?: number; identity?: string };
}

/** As much of a WebSocket as the client uses. */
export interface Socket {
  binaryType: string;
  send(data: Uint8Array): void;
  close(code?: number): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
}

export interface Options {
  /** "ws://HOST:7451/ws" */
  url: string;
  /** The default is 'player'. */
  role?: Role;
  /** For a server that has a key. It is sent only over wss://, or to this machine. */
  token?: string;
  /** Send the token over ws:// to another machine too. That server must have --allow-cleartext. */
  allowCleartext?: boolean;
  /** How long the server may stay silent. The default is 10,000. */
  timeoutMs?: number;
  /** How far in the past others' characters are drawn. The default is 100. */
  delayMs?: number;
  /** With false, a player's own character is drawn as the server reports it, a round trip late. */
  predict?: boolean;
  /** Report no collisions. The server then acts by itself, a little later. */
  silent?: boolean;
  /** In a cluster, keep to this node, which then passes commands on. */
  stay?: boolean;
  /** The WebSocket class to use where there is no global one, as in Node before 22. */
  WebSocket?: new (url: string) => Socket;
}

export class WendError extends Error {
  override name = 'WendError';
  /** Set if the server said no or its answer was lost, and not for a failed connection or a malformed argument. */
  readonly refusal: Refusal | undefined;

  constructor(message: string, refusal?: Refusal) {
    super(message);
    this.refusal = refusal;
  }
}
