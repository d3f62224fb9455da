// Predicts the character of a player that owns just one. docs/prediction.md explains the method, and
// this matches client/src/replica/prediction.c. Nothing here feeds back into the view.
import { Correction, LAG_LIMIT_MS } from './correction.ts';
import { DrawingClock } from './drawing-clock.ts';
import { guessReachMm } from './guess.ts';
import { NearGround } from './near-ground.ts';
import { PendingCommands } from './pending-commands.ts';
import { TileCache } from './tiles.ts';
import { clamp } from '../geometry/fixed.ts';
import { around, grown, meet, minus, planDistance } from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';
import { regularRing } from '../geometry/solid.ts';
import { yawOf } from '../replica/facing.ts';
import { emptyPose, Smoothing } from '../replica/smoothing.ts';
import type { RenderTime } from '../replica/smoothing.ts';
import { blocks, kindAt, stretchAt } from '../replica/state.ts';
import type { Stretch, ViewCharacter, ViewObject } from '../replica/state.ts';
import { GROUND_TILE_MM, MOTION_DEFAULT_SPEED_MM_S, SENT } from '../schema.ts';
import type { LegKind, Pose } from '../types.ts';
import type { Received } from '../wire.ts';

/** A server that has not answered in this long is asked for only one tile now and then. */
const PATIENCE_US = 1_500_000;
/** Guesses cover this long from the drawn time. */
const GUESS_MS = 400;
/** Tiles are asked for a little short of the range, since the server's position is older. */
const RANGE_SLACK_MM = 1000;
/** Objects are left out once they have given this many walls. */
const BODY_WALL_LIMIT = 8192;
/** Among more objects than this, only those within half the reach are heeded. */
const DENSE_OBJECT_COUNT = 48;
/** The planner grows an object by a character's radius plus this. */
const SKIN_MM = 1;
/** Only a character that stands this near can be met before the server has answered. */
const NEIGHBOUR_RANGE_MM = 4000;
const NEIGHBOUR_SIDES = 16;
/** For each command that prediction heeds, where among its fields the stamp goes, if anywhere. */
const STAMP_INDICES = new Map<number, number | undefined>([
  [SENT.move, 5],
  [SENT.steer, 2],
  [SENT.stop, 1],
  [SENT.speed, 2],
  [SENT.face, undefined],
  [SENT.follow, undefined],
  [SENT.teleport, undefined],
]);

interface View {
  characters: Map<number, ViewCharacter>;
  objects: Map<number, ViewObject>;
  headroomMm: number;
  /** The pose that the character's own smoothing gives it. */
  smoothedPose(character: ViewCharacter, time: RenderTime): Pose;
}

/** The ground's first bodies are the objects. The revision changes whenever those or the tiles do. */
interface Surroundings {
  ground: NearGround;
  objectBodyCount: number;
  revision: number;
}

export class Prediction {
  clock = new DrawingClock();
  private readonly view: View;
  /** The character, or 0, and the local time at which it became that. */
  private character = 0;
  private beganUs = 0;
  /** A server that cannot predict never sends these. */
  private terms: Received<'prediction'> | undefined;
  /** The highest speed that the server has given the character. */
  private topSpeed = 0;
  private tiles = new TileCache();
  /** The keys for which the tiles were asked. */
  private keys: number[] = [];
  /** True while the character is drawn ahead, and its commands are stamped. */
  private isActive = false;
  private pending = new PendingCommands();
  private lastStampMs = 0;
  /** The guessed paths hold before this drawn time. Any news sets it to 0. */
  private guessedUntilMs = 0;
  private guessed: Stretch[] = [];
  private surroundings: Surroundings | undefined;
  private readonly correction = new Correction();
  /** The clock at the last draw, and the `seq` of the last teleport that was drawn. */
  private readonly lastDraw = { serverUs: 0, localUs: 0, steppedUs: 0 };
  private teleportSeq = 0;

  constructor(view: View) {
    this.view = view;
  }

  get drawnMs(): number {
    return Math.floor(this.clock.serverUs / 1000);
  }

  draws(character: number): boolean {
    return this.isActive && this.character === character;
  }

  /** `character` is the one to predict, or 0. `now` is the time at which it would be drawn otherwise. */
  update(character: number, now: RenderTime): void {
    const localUs = Math.round(now.localMs * 1000);
    this.clock.advance(localUs);
    this.surroundings = undefined;
    const goesOn = character === this.character && this.speed > 0 && this.clock.isRunning;
    if (this.isActive && !goesOn) {
      this.deactivate(now);
    }
    if (character !== this.character) {
      this.tiles = new TileCache();
      this.terms = undefined;
      this.topSpeed = 0;
      this.character = character;
      this.beganUs = localUs;
    }
    const own = this.findOwn();
    if (own && goesOn && !this.isActive) {
      this.activate(own, now);
    }
    if (own && this.pending.passLimit(own.limit, this.drawnMs)) {
      this.guessedUntilMs = 0;
    }
  }

  /** The fields of each `find_tile` to send. Call it after the update, if the server is listening. */
  takeTileOrders(): number[][] {
    const own = this.findOwn();
    if (!own || !this.clock.isRunning) {
      return [];
    }
    if (own.about.keys !== this.keys && own.about.keys.join() !== this.keys.join()) {
      this.noteEdge();
    }
    this.keys = own.about.keys;
    const centre = this.knownPosition(own);
    this.tiles.move(centre, this.tileReachMm());
    const orders = this.tiles.takeOrders(centre, this.clock.localUs);
    return orders.map(({ column, row }) => [this.character, column, row]);
  }

  /** Any message from the server may change what was guessed. */
  noteNews(): void {
    this.guessedUntilMs = 0;
    this.surroundings = undefined;
  }

  noteWelcome(): void {
    this.tiles.askAnew();
  }

  noteEdge(): void {
    this.tiles.refresh((_, contents) => !!contents?.links.length);
  }

  /** The walls lie a radius from the cells, and a tile reaches a little beyond its square. */
  notePaint(cells: Received<'cells'>): void {
    const area = grown(cells, (this.findOwn()?.radiusMm ?? 0) + GROUND_TILE_MM / 8);
    this.tiles.refresh((square) => meet(area, square));
  }

  noteAnswer(request: number, isRefused: boolean): void {
    if (request !== 0) {
      this.pending.answer(request, isRefused);
    }
  }

  /** Gives up the commands that were sent on a connection which has ended. */
  noteDisconnect(): void {
    this.pending.clear();
  }

  /** A node that does not hold the character gives no speed. */
  takeTerms(terms: Received<'prediction'>): void {
    if (terms.character === this.character) {
      this.terms = { ...terms, speed: terms.speed || this.speed };
      this.topSpeed = Math.max(this.topSpeed, terms.speed);
    }
  }

  takeTile(tile: Received<'tile'>): void {
    if (tile.character === this.character) {
      this.tiles.receive(tile);
    }
  }

  /** Sees each request as it is sent. Returns its fields with a stamp, if it takes one. */
  stamp(request: number, type: number, values: unknown[]): unknown[] | undefined {
    if (!STAMP_INDICES.has(type) || !this.draws(values[0] as number)) {
      return undefined;
    }
    const index = STAMP_INDICES.get(type);
    this.lastStampMs = this.nextStampMs();
    this.guessedUntilMs = 0;
    this.pending.add(request, type, values, this.lastStampMs);
    return index === undefined
      ? undefined
      : [...Array.from({ length: index }, (_, i) => values[i]), this.lastStampMs];
  }

  private paths(own: ViewCharacter): Stretch[] {
    if (this.pending.isEmpty) {
      return own.paths;
    }
    if (this.drawnMs >= this.guessedUntilMs) {
      const { ground, revision } = this.survey(own);
      ground.heededCount = Infinity;
      this.guessedUntilMs = this.drawnMs + GUESS_MS;
      this.guessed = this.pending.guess({
        character: own,
        speed: this.speed,
        topSpeed: this.topSpeed,
        ground,
        groundRevision: revision,
        fromMs: this.lastFrameUs() / 1000 - LAG_LIMIT_MS,
        untilMs: this.guessedUntilMs,
      });
    }
    return this.guessed;
  }

  /** The next two need `draws` to be true of a character that has a path. */
  kind(own: ViewCharacter): LegKind {
    // The lag is found as the frame is drawn.
    if (this.lastDraw.localUs !== this.clock.localUs) {
      this.pose(own);
    }
    const timeMs = Math.floor((this.clock.serverUs - this.correction.lagUs) / 1000);
    return kindAt(stretchAt(this.paths(own), timeMs), timeMs);
  }

  pose(own: ViewCharacter, into?: Pose): Pose {
    const { serverUs, localUs, steppedUs } = this.clock;
    const paths = this.paths(own);
    const facing = this.pending.facing(own.facing);
    this.correction.smoothing.time.serverMs = this.lastFrameUs() / 1000;
    Object.assign(this.lastDraw, { serverUs, localUs, steppedUs });
    const frame = {
      paths,
      time: { serverMs: serverUs / 1000, localMs: localUs / 1000 },
      yaw: yawOf({ paths, facing }, this.view.characters, this.drawnMs) / 1000,
      speed: this.speed,
      jumps: this.takeTeleport(own),
      // Others are drawn in the past, so a correction pays them no heed.
      ground: () => {
        const { ground, objectBodyCount } = this.survey(own);
        ground.heededCount = objectBodyCount;
        return ground;
      },
    };
    return this.correction.draw(frame, into);
  }

  private get speed(): number {
    return this.terms?.speed ?? 0;
  }

  private findOwn(): ViewCharacter | undefined {
    const own = this.view.characters.get(this.character);
    return own?.paths.length ? own : undefined;
  }

  private knownPosition({ paths }: ViewCharacter): Millimetres {
    return stretchAt(paths, this.drawnMs).motion.position(this.drawnMs);
  }

  /** Takes over the drawing from the character's own smoothing. */
  private activate(own: ViewCharacter, now: RenderTime): void {
    const { smoothing } = own;
    if (smoothing.started) {
      Object.assign(this.correction.position, this.view.smoothedPose(own, smoothing.time).position);
    }
    Object.assign(this.lastDraw, {
      serverUs: Math.round((smoothing.time.serverMs - now.serverMs) * 1000) + this.clock.serverUs,
      localUs: Math.round(smoothing.time.localMs * 1000),
      steppedUs: this.clock.steppedUs,
    });
    this.correction.smoothing = smoothing;
    this.correction.lagUs = 0;
    this.correction.passedUs = 0;
    own.smoothing = new Smoothing();
    this.teleportSeq = stretchAt(own.paths, now.serverMs).path.seq;
    this.isActive = true;
  }

  /** Hands the drawing back, if the character is still there. */
  private deactivate(now: RenderTime): void {
    const own = this.findOwn();
    const { smoothing, position } = this.correction;
    if (own && smoothing.started) {
      own.smoothing = smoothing;
      Object.assign(smoothing.time, now);
      smoothing.snap();
      const after = this.view.smoothedPose(own, now);
      smoothing.absorb({ ...emptyPose(), position }, after);
    }
    this.pending = new PendingCommands();
    this.isActive = false;
  }

  private tileReachMm(): number {
    if (!this.terms) {
      const hasWaited = this.clock.localUs - this.beganUs > PATIENCE_US;
      return hasWaited ? 0 : guessReachMm(MOTION_DEFAULT_SPEED_MM_S);
    }
    return clamp(this.terms.range - RANGE_SLACK_MM, 0, guessReachMm(this.speed));
  }

  /** A player acts on the frame that was last drawn, so that gives the stamp unless it is old. */
  private nextStampMs(): number {
    const { clock, lastDraw, lastStampMs } = this;
    const isRecent =
      this.correction.smoothing.started &&
      lastDraw.steppedUs === clock.steppedUs &&
      clock.localUs - lastDraw.localUs <= clock.frameUs;
    const timeMs = Math.ceil((isRecent ? lastDraw : clock).serverUs / 1000);
    // A stamp never goes back, unless the clock has stepped back far.
    return timeMs < lastStampMs && lastStampMs <= this.drawnMs + 1 ? lastStampMs : timeMs;
  }

  /** The time of the last frame, as the clock counts it after any steps since. */
  private lastFrameUs(): number {
    return Math.max(this.lastDraw.serverUs + this.clock.steppedUs - this.lastDraw.steppedUs, 0);
  }

  /** It is true once for each teleport that has begun by the drawn time. */
  private takeTeleport(own: ViewCharacter): boolean {
    const before = this.teleportSeq;
    for (const { jumps, path, motion } of own.paths) {
      if (jumps && motion.startMs <= this.drawnMs) {
        this.teleportSeq = Math.max(this.teleportSeq, path.seq);
      }
    }
    return this.teleportSeq > before;
  }

  private survey(own: ViewCharacter): Surroundings {
    if (!this.surroundings) {
      const centre = this.knownPosition(own);
      const area = around(centre, guessReachMm(this.speed));
      const ground = new NearGround(this.tiles, own.radiusMm, this.view.headroomMm, area);
      const revision = this.tiles.revision + 2 ** 20 * this.addObjects(ground, own, centre);
      this.surroundings = { ground, objectBodyCount: ground.bodies.length, revision };
      this.addNeighbours(ground, own, centre);
    }
    return this.surroundings;
  }

  /** How far away objects are heeded. Each costs time in the frame of a command. */
  private objectReachMm(centre: Millimetres): number {
    const reachMm = guessReachMm(this.speed);
    let count = 0;
    for (const { solid, track } of this.view.objects.values()) {
      const at = track.points[0];
      const awayMm = Math.max(Math.abs(at[0] - centre[0]), Math.abs(at[2] - centre[2]));
      if (solid && awayMm <= reachMm && ++count > DENSE_OBJECT_COUNT) {
        return Math.floor(reachMm / 2);
      }
    }
    return reachMm;
  }

  /** Adds the objects that the server steers round, and returns the sum of their revisions. */
  private addObjects(ground: NearGround, own: ViewCharacter, centre: Millimetres): number {
    const reachMm = this.objectReachMm(centre);
    let [revisions, wallCount] = [0, 0];
    for (const { object, solid, track, yawMdeg, revision } of this.view.objects.values()) {
      const at = track.points[0];
      const awayMm = Math.max(Math.abs(at[0] - centre[0]), Math.abs(at[2] - centre[2]));
      if (
        !solid ||
        awayMm > reachMm + 2 * own.radiusMm + solid.reachMm ||
        object.patrol ||
        !(object.dynamic || this.terms?.statics) ||
        !blocks(object, own.about) ||
        wallCount >= BODY_WALL_LIMIT
      ) {
        continue;
      }
      const area = around(minus(centre, at), reachMm);
      revisions += revision;
      for (const { ring, bounds } of solid.pieces(yawMdeg, own.radiusMm + SKIN_MM)) {
        if (ring.length >= 3 && meet(area, bounds)) {
          ground.addBody(ring, at, solid.heightMm);
          wallCount += ring.length;
        }
      }
    }
    return revisions;
  }

  /** How the server passes those who move cannot be guessed, so only those who stand are added. */
  private addNeighbours(ground: NearGround, own: ViewCharacter, centre: Millimetres): void {
    const isSolid = (character: ViewCharacter) => character.isSolid ?? this.terms?.solid;
    for (const other of isSolid(own) ? this.view.characters.values() : []) {
      const motion = other.paths.at(-1)?.motion;
      if (other === own || !motion || motion.endMs > this.drawnMs || !isSolid(other)) {
        continue;
      }
      const at = motion.points[motion.points.length - 1];
      const isNear = planDistance(at, centre) <= NEIGHBOUR_RANGE_MM + other.radiusMm;
      if (isNear && other.about.layer === own.about.layer) {
        const ring = regularRing(own.radiusMm + other.radiusMm, NEIGHBOUR_SIDES);
        ground.addBody(ring, at, this.view.headroomMm);
      }
    }
  }
}
