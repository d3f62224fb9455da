// A connection to a server, made to sit in a game loop: `poll` once a frame, and then `sample`.
import { readHit, readPoint } from './answers.ts';
import {
  checkNames,
  checkOptions,
  COST,
  DISTANCE,
  DURATION,
  finite,
  NONZERO_DURATION,
  packData,
  packFlag,
  packFlat,
  packId,
  packLayer,
  packLock,
  packName,
  packOptionalData,
  packPlace,
  packPlaces,
  packSettings,
  packShape,
  packYaw,
  RADIUS,
  RATE,
  SPEED,
  SPEED_OR_DEFAULT,
  toMilli,
  toMilliNotZeroed,
} from './arguments.ts';
import { READ, SENT, STATUSES } from './schema.ts';
import type { SentFields } from './schema.ts';
import { wayAhead } from './replica/way-ahead.ts';
import { Session } from './session/session.ts';
import { WendError } from './types.ts';
import type {
  Character,
  Data,
  Events,
  Hit,
  JoinOptions,
  LegKind,
  MoveOptions,
  Options,
  Path,
  Place,
  Point,
  Pose,
  Put,
  Recording,
  Role,
  Sample,
  Settings,
  State,
  Status,
  Waypoint,
  WorldObject,
} from './types.ts';
import { toPoint } from './wire.ts';

/** A direction travels as whole numbers, at about this length. */
const DIRECTION_SCALE = 1e6;

/**
 * Each command resolves after the events that show its effect, or rejects with a `WendError`. A
 * `radius` is rounded up to a size that the server has prepared, and 0 is its default.
 */
export class Client {
  readonly #session: Session;
  readonly #events = new EventTarget();

  /** Starts to connect, or throws a `WendError` at a bad option. Commands are accepted at once. */
  constructor(options: Options) {
    // A token that was read from a file may have white space round it.
    options = { ...options, token: options.token?.trim() };
    checkOptions(options);
    this.#session = new Session(options, (type, detail) => {
      this.#events.dispatchEvent(Object.assign(new Event(type), { detail }));
    });
  }

  get state(): State {
    return this.#session.state;
  }

  /** The role that the server granted, once it has. */
  get role(): Role | undefined {
    return this.#session.role;
  }

  /** Why the client is closed. */
  get error(): WendError | undefined {
    return this.#session.error;
  }

  /**
   * True while the client is on its way to another node. If it is closed meanwhile, its characters
   * stay in the world for the server's grace period.
   */
  get inHandoff(): boolean {
    return this.#session.inHandoff;
  }

  /** The estimate of the server's time at the last poll. Only a `clock` event sets it back. */
  get timeMs(): number {
    return this.#session.replica.clock.serverMs;
  }

  /** The pace of the server's clock: 1 is real time and 0 is paused. */
  get rate(): number {
    return this.#session.replica.clock.rate;
  }

  /** Set by the time of `ready`, if the server plays a recording. */
  get recording(): Recording | undefined {
    return this.#session.replica.recording;
  }

  get roundTripMs(): number {
    return this.#session.replica.clock.roundTripMs;
  }

  get bytesReceived(): number {
    return this.#session.bytesReceived;
  }

  /** Returns a function that removes the handler. */
  on<Type extends keyof Events>(type: Type, handler: (event: Events[Type]) => void): () => void {
    const listener = (event: Event) => handler((event as CustomEvent<Events[Type]>).detail);
    this.#events.addEventListener(type, listener);
    return () => this.#events.removeEventListener(type, listener);
  }

  /** Brings the clock up to now, so that a frame's samples are all of this instant. */
  poll(): State {
    this.#session.poll();
    return this.state;
  }

  /** Commands that have had no answer are rejected. */
  close(): void {
    this.#session.close(new WendError('the client was closed'));
  }

  /** The ids of the characters in view. */
  characters(): number[] {
    return [...this.#session.replica.characters.keys()];
  }

  objects(): WorldObject[] {
    return Array.from(this.#session.replica.objects.values(), ({ object }) => object);
  }

  object(id: number): WorldObject | undefined {
    return this.#session.replica.objects.get(id)?.object;
  }

  owns(character: number): boolean {
    return this.#session.replica.owned.has(character);
  }

  character(character: number): Character | undefined {
    return this.#session.replica.characters.get(character)?.about;
  }

  radius(character: number): number | undefined {
    return this.character(character)?.radius;
  }

  data(character: number): Uint8Array | undefined {
    return this.character(character)?.data;
  }

  /** The newest path, or the one in force at a time that is not long past. */
  path(character: number, timeMs = Infinity): Path | undefined {
    return this.#session.replica.pathAt(character, timeMs)?.path;
  }

  /**
   * All of a character's way ahead, which among others is often several paths: where it is now, and
   * then each place at which it turns, stops or sets off. It is empty if the character is not in view.
   */
  wayAhead(character: number): Waypoint[] {
    const paths = this.#session.replica.characters.get(character)?.paths ?? [];
    return wayAhead(paths, Math.floor(this.timeMs));
  }

  /** Where the server has the character at a time that is not long past, to the millimetre. */
  position(character: number, timeMs = this.timeMs): Point | undefined {
    const queued = this.#session.replica.pathAt(character, timeMs);
    return queued && toPoint(queued.motion.position(Math.floor(timeMs)));
  }

  /**
   * For a game's rules: where the server has the character at `timeMs`, and how it faces, with no
   * delay and no smoothing.
   */
  where(character: number): { at: Point; yaw: number } | undefined {
    const at = this.position(character);
    return at && { at, yaw: this.#session.replica.yawAt(character, this.timeMs) };
  }

  /** Where to draw a character, with corrections and turns smoothed. */
  sample(character: number): Pose | undefined {
    return this.#session.replica.characterPose(character);
  }

  /** The kind of the stretch on which a character is drawn. */
  sampleKind(character: number): LegKind | undefined {
    return this.#session.replica.drawnKind(character);
  }

  /**
   * Samples every character in view into `samples`, and returns that. It writes over the objects
   * that the array holds, so pass the same one each frame, and it makes new ones only to grow.
   */
  sampleAll(samples: Sample[] = []): Sample[] {
    return this.#session.replica.sampleAll(samples);
  }

  sampleObject(id: number): Pose | undefined {
    return this.#session.replica.objectPose(id);
  }

  /** Creates a character that this client owns, and returns its id. */
  async join(options: JoinOptions = {}): Promise<number> {
    const { start, at, radius = 0, speed = 0, data } = options;
    const values: SentFields[typeof SENT.join] = [
      start ? packPlace(start, 'start') : at && packPlace(at, 'at'),
      toMilliNotZeroed(radius, 'radius', RADIUS),
      toMilliNotZeroed(speed, 'speed', SPEED_OR_DEFAULT),
      packOptionalData(data),
      ...packSettings(options),
    ];
    return this.#session.request(SENT.join, values, (fields) => READ.joined(fields).character);
  }

  async leave(character: number): Promise<void> {
    return this.#command(SENT.leave, packId(character));
  }

  async setData(character: number, data: Data): Promise<void> {
    return this.#command(SENT.setData, packId(character), packData(data));
  }

  /** A host may set any character, and a player only the data of its own. */
  async set(character: number, settings: Settings): Promise<void> {
    checkNames(settings, ['data', 'keys', 'layer', 'solid', 'yields']);
    return this.#command(
      SENT.set,
      packId(character),
      ...packSettings(settings),
      packOptionalData(settings.data),
    );
  }

  /**
   * Sets the view to `range` round the client's characters and round `at`. A player may only
   * shorten the range.
   */
  async view({ at, range = 0 }: { at?: Place; range?: number } = {}): Promise<void> {
    return this.#command(
      SENT.view,
      toMilliNotZeroed(range, 'range', DISTANCE),
      at && packPlace(at, 'at'),
    );
  }

  /** Sets the view to the whole world, which is a host's first view. */
  async viewEverything(): Promise<void> {
    return this.#command(SENT.view, undefined, undefined, true);
  }

  async move(character: number, to: Place, options: MoveOptions = {}): Promise<void> {
    const { via, loop, yaw } = checkNames(options, ['via', 'loop', 'yaw']);
    const places = via && packPlaces(via, 'via');
    return this.#command(
      SENT.move,
      packId(character),
      packPlace(to, 'to'),
      packYaw(yaw),
      places,
      packFlag(loop, 'loop'),
    );
  }

  /** Walks in a direction, sliding along what it meets, until the next command. (0, 0) stops. */
  async steer(character: number, x: number, z: number): Promise<void> {
    const length = Math.hypot(finite(x, 'x'), finite(z, 'z'));
    if (length === 0) {
      return this.stop(character);
    }
    const direction = [x, z].map((part) => Math.round((part / length) * DIRECTION_SCALE));
    return this.#command(SENT.steer, packId(character), direction);
  }

  async stop(character: number): Promise<void> {
    return this.#command(SENT.stop, packId(character));
  }

  async setSpeed(character: number, speed: number): Promise<void> {
    return this.#command(SENT.speed, packId(character), toMilli(speed, 'speed', SPEED));
  }

  async teleport(character: number, to: Place): Promise<void> {
    return this.#command(SENT.teleport, packId(character), packPlace(to, 'to'));
  }

  /** Closes to `distance` from another character's centre and keeps pace, until the next command. */
  async follow(character: number, target: number, distance = 0): Promise<void> {
    return this.#command(
      SENT.follow,
      packId(character),
      packId(target, 'target'),
      toMilli(distance, 'distance', DISTANCE),
    );
  }

  /** Faces `yaw`, or keeps facing `target`, until the next move, steer or follow. */
  async face(character: number, options: { yaw?: number; target?: number }): Promise<void> {
    const { yaw, target } = checkNames(options, ['yaw', 'target']);
    if ((yaw === undefined) === (target === undefined)) {
      throw new WendError('give either yaw or target');
    }
    return this.#command(
      SENT.face,
      packId(character),
      packYaw(yaw),
      target === undefined ? undefined : packId(target, 'target'),
    );
  }

  /** For hosts: caps the character's speed for a time, where 0 roots it. It keeps its goal. */
  async limit(character: number, speed: number, seconds: number): Promise<void> {
    return this.#command(
      SENT.limit,
      packId(character),
      toMilliNotZeroed(speed, 'speed', SPEED_OR_DEFAULT),
      toMilliNotZeroed(seconds, 'seconds', DURATION),
    );
  }

  /**
   * For hosts: knocks the character back over a time. It keeps its facing, stops at anything solid,
   * and then goes on to its goal.
   */
  async push(character: number, by: { x: number; z: number }, seconds: number): Promise<void> {
    const duration = toMilliNotZeroed(seconds, 'seconds', NONZERO_DURATION);
    return this.#command(SENT.push, packId(character), packFlat(by, 'by'), duration);
  }

  /**
   * Sends a game's own message. A player's goes to the hosts. A host's goes to the owner of the
   * character `to`, or to all who see the character `near`.
   */
  async send(data: Data, options: { to?: number; near?: number } = {}): Promise<void> {
    const { to, near } = checkNames(options, ['to', 'near']);
    if (to !== undefined && near !== undefined) {
      throw new WendError('give either to or near, not both');
    }
    const character = near ?? to;
    return this.#command(
      SENT.send,
      packData(data),
      character === undefined ? undefined : packId(character, near === undefined ? 'to' : 'near'),
      near === undefined ? undefined : true,
    );
  }

  /** Reports that the character has just touched something that only this client knows of. */
  async bump(character: number, at: Point): Promise<void> {
    // The game's physics met the character where it is drawn.
    const { prediction } = this.#session.replica;
    const timeMs = Math.max(
      Math.floor(this.timeMs),
      prediction.draws(character) ? prediction.drawnMs : 0,
    );
    const seq = this.path(character, timeMs)?.seq ?? 0;
    return this.#command(SENT.bump, packId(character), seq, timeMs, packPlace(at, 'at'));
  }

  /** Creates or changes a dynamic object. */
  async put(put: Put): Promise<void> {
    const { name, model, shape, at, yaw, patrol, data, sensor, lock, layer } = put;
    return this.#command(
      SENT.put,
      packName(name, 'name'),
      model,
      shape && packShape(shape),
      at && packPlace(at, 'at'),
      packYaw(yaw),
      patrol === null ? [] : patrol && packPlaces(patrol.points, 'patrol.points'),
      patrol ? toMilliNotZeroed(patrol.speed, 'patrol.speed', SPEED_OR_DEFAULT) : undefined,
      packOptionalData(data),
      packFlag(sensor, 'sensor'),
      packLock(lock),
      packLayer(layer),
    );
  }

  async remove(name: string): Promise<void> {
    return this.#command(SENT.remove, packName(name, 'name'));
  }

  /** Opens or closes an edge of a static object's graph. */
  async setEdge(name: string, index: number, passable: boolean): Promise<void> {
    return this.#command(
      SENT.setEdge,
      packName(name, 'name'),
      index,
      packFlag(passable, 'passable'),
    );
  }

  /** Gives a cost, from 0 (blocked) to 1000, to each cell that the rectangle covers some of. */
  async paint(min: Place, max: Place, cost: number): Promise<void> {
    const corners = [...packFlat(min, 'min'), ...packFlat(max, 'max')] as const;
    return this.#command(SENT.paint, ...corners, toMilliNotZeroed(cost, 'cost', COST));
  }

  /** Sets the pace of a replay, for everyone: 1 is real time, and 0 pauses. */
  async play(rate: number): Promise<void> {
    return this.#command(SENT.play, toMilliNotZeroed(rate, 'rate', RATE));
  }

  async seek(timeMs: number): Promise<void> {
    return this.#command(SENT.seek, Math.round(finite(timeMs, 'timeMs')));
  }

  /** Takes a replay to just before the next collision, or the one before. */
  async skip(back = false): Promise<void> {
    return this.#command(SENT.skip, back);
  }

  /** The nearest walkable point within `range`, if there is one. */
  async findNearest(from: Place, range: number, radius = 0): Promise<Point | undefined> {
    const values: SentFields[typeof SENT.findNearest] = [
      toMilliNotZeroed(radius, 'radius', RADIUS),
      packPlace(from, 'from'),
      toMilli(range, 'range', DISTANCE),
    ];
    return this.#session.request(SENT.findNearest, values, readPoint);
  }

  /** A reachable point within `range`, the same for the same seed and world. */
  async findRandom(
    from: Place,
    range: number,
    seed: number,
    radius = 0,
  ): Promise<Point | undefined> {
    const values: SentFields[typeof SENT.findRandom] = [
      toMilliNotZeroed(radius, 'radius', RADIUS),
      packPlace(from, 'from'),
      toMilli(range, 'range', DISTANCE),
      seed,
    ];
    return this.#session.request(SENT.findRandom, values, readPoint);
  }

  /** Whether one can walk in a straight line, and what is hit first. */
  async cast(from: Place, to: Place, radius = 0): Promise<Hit> {
    const values: SentFields[typeof SENT.cast] = [
      toMilliNotZeroed(radius, 'radius', RADIUS),
      packPlace(from, 'from'),
      packPlace(to, 'to'),
    ];
    const { replica } = this.#session;
    const idOf = (number: number) => replica.merge.idOf(number, replica.objects);
    return this.#session.request(SENT.cast, values, (fields) => readHit(fields, idOf));
  }

  /** A path that nobody walks. `exact` asks for the optimum, whatever it costs. */
  async findRoute(
    from: Place,
    to: Place,
    radius = 0,
    exact = false,
  ): Promise<{ status: Status; points: Point[] }> {
    const values: SentFields[typeof SENT.findRoute] = [
      toMilliNotZeroed(radius, 'radius', RADIUS),
      packPlace(from, 'from'),
      packPlace(to, 'to'),
      exact,
    ];
    return this.#session.request(SENT.findRoute, values, (fields) => {
      const { status, waypoints } = READ.route(fields);
      return { status: STATUSES[status] ?? 'unknown', points: waypoints.map(toPoint) };
    });
  }

  #command<Type extends keyof SentFields>(type: Type, ...values: SentFields[Type]): Promise<void> {
    return this.#session.request(type, values, () => undefined);
  }
}
