// The client's copy of the world: messages in, events and poses out, with no socket and no timer.
import { Clock } from './clock.ts';
import { emptyPose, Smoothing } from './smoothing.ts';
import type { RenderTime } from './smoothing.ts';
import { describeCharacter, describeObject, describePath } from './describe.ts';
import { yawOf, yawOnPath } from './facing.ts';
import { newCollision } from './contact-prediction.ts';
import { isSame, Merge } from './merge.ts';
import { Solid } from '../geometry/solid.ts';
import { Motion } from '../motion.ts';
import { DrawingClock } from '../prediction/drawing-clock.ts';
import { Prediction } from '../prediction/prediction.ts';
import { indexAt, kindAt, stretchAt } from './state.ts';
import type { ViewCharacter, ViewObject, QueuedPath } from './state.ts';
import { PATH_FLAG_TELEPORT, READ, RECEIVED } from '../schema.ts';
import type { Events, LegKind, Path, Pose, Recording, Sample } from '../types.ts';
import type { Fields, Received } from '../wire.ts';

/** Two clients' clocks may differ by this much. */
const CLOCK_SKEW_MS = 150;
/** Replaced paths are kept this long after they were last drawn. */
const HISTORY_MS = 1000;
/** By the `solidity` of a `character`, whether a host has made it solid. */
const SOLIDITIES = [undefined, true, false];

export type Emit = <Type extends keyof Events>(type: Type, event: Events[Type]) => void;

function endsInArrival({ reason, points }: Path, wasPending: boolean): boolean {
  const seeksGoal = ['move', 'collision', 'blocked', 'resumed', 'follow'].includes(reason);
  return points.length > 1 || seeksGoal || (wasPending && ['pushed', 'speed'].includes(reason));
}

export class Replica {
  readonly clock = new Clock();
  readonly characters = new Map<number, ViewCharacter>();
  readonly objects = new Map<number, ViewObject>();
  /** The characters that this client owns. The set outlasts a reset of the view. */
  readonly owned = new Set<number>();
  readonly prediction: Prediction = new Prediction(this);
  headroomMm = 0;
  recording: Recording | undefined;
  merge = new Merge();
  /**
   * From a new `welcome` until `ready`, these are the characters that were owned before, and those
   * among them that had an arrival ahead.
   */
  private readonly unconfirmed = new Set<number>();
  private readonly pendingArrivals = new Set<number>();
  /** Each pose is worked out in this, so that sampling allocates nothing. */
  private readonly drawnTime: RenderTime = { serverMs: 0, localMs: 0 };
  private revisions = 0;
  private readonly emit: Emit;
  private readonly delayMs: number;

  constructor(emit: Emit, delayMs: number) {
    this.emit = emit;
    this.delayMs = delayMs;
  }

  /** Applies a message about the world, and skips a message of any other type. */
  apply(type: number, fields: Fields): void {
    switch (type) {
      case RECEIVED.clock:
        return this.announceClock(READ.clock(fields));
      case RECEIVED.tile:
        return this.prediction.takeTile(READ.tile(fields));
      case RECEIVED.prediction:
        return this.prediction.takeTerms(READ.prediction(fields));
      case RECEIVED.reset:
        return this.reset();
      case RECEIVED.character:
        return this.addCharacter(READ.character(fields));
      case RECEIVED.characterGone: {
        const { character, outOfView = false } = READ.characterGone(fields);
        return this.removeCharacter(character, outOfView);
      }
      case RECEIVED.path:
        return this.addPath(READ.path(fields));
      case RECEIVED.object:
        return this.putObject(READ.object(fields));
      case RECEIVED.objectGone: {
        const { object, outOfView = false } = READ.objectGone(fields);
        return this.removeObject(this.merge.releaseId(object), outOfView);
      }
      case RECEIVED.edge:
        this.prediction.noteEdge();
        return this.setEdge(READ.edge(fields));
      case RECEIVED.cells:
        return this.paint(READ.cells(fields));
      case RECEIVED.entered:
        return this.announceCrossing('entered', READ.entered(fields));
      case RECEIVED.exited:
        return this.announceCrossing('exited', READ.exited(fields));
      case RECEIVED.message: {
        const { data, character, identity } = READ.message(fields);
        return this.emit('message', { data, character: character || undefined, identity });
      }
      case RECEIVED.timeline: {
        const { start, end } = READ.timeline(fields);
        this.recording = { startMs: start, endMs: end, marksMs: [] };
        return;
      }
      case RECEIVED.mark:
        this.recording?.marksMs.push(READ.mark(fields).time);
    }
  }

  reset(): void {
    this.characters.clear();
    this.objects.clear();
    this.merge = new Merge();
    this.emit('reset', undefined);
  }

  own(id: number): void {
    this.owned.add(id);
    this.unconfirmed.delete(id);
  }

  /**
   * Empties the view after a drop. The server then says which characters are still this client's.
   */
  startOver(resumed: boolean): void {
    for (const id of this.owned) {
      this.unconfirmed.add(id);
      if (this.characters.get(id)?.arrivalPending) {
        this.pendingArrivals.add(id);
      }
    }
    this.owned.clear();
    if (!resumed) {
      this.disownUnconfirmed();
    }
    this.reset();
  }

  /** Starts to merge the new node's view after a hand-off. */
  beginMerge(): void {
    this.owned.forEach((id) => this.unconfirmed.add(id));
    // The previous node may not have acted on the last report, so it must be made again.
    this.characters.forEach((character) => (character.reported = undefined));
    this.merge.begin(
      this.characters.keys(),
      Array.from(this.objects.values(), ({ object }) => object),
    );
  }

  /** Handles `ready`: whatever the fresh view has not brought is gone. */
  complete(): void {
    const { merge } = this;
    this.disownUnconfirmed();
    merge.staleCharacters.forEach((id) => this.removeCharacter(id, true));
    merge.staleObjects.forEach((id) => this.removeObject(id, true));
    merge.restoredEdges().forEach((edge) => this.setEdge(edge));
    merge.end();
  }

  pathAt(id: number, timeMs: number): QueuedPath | undefined {
    const paths = this.characters.get(id)?.paths ?? [];
    return paths.at(indexAt(paths, timeMs));
  }

  /** How the server has a character facing at a time, in degrees. It is 0 for one with no path. */
  yawAt(id: number, timeMs: number): number {
    const character = this.characters.get(id);
    return character?.paths.length
      ? yawOf(character, this.characters, Math.floor(timeMs)) / 1000
      : 0;
  }

  setClock(timeMs: number, rate: number): void {
    this.clock.set(timeMs, rate);
    this.prediction.clock = new DrawingClock();
  }

  /** Several characters must be drawn at one time, so a player's is predicted only if it is alone. */
  updatePrediction(isPlayer: boolean): void {
    const predicts = isPlayer && this.owned.size === 1 && this.clock.rate === 1;
    const { serverMs, localMs } = this.clock;
    this.prediction.update(predicts ? [...this.owned][0] : 0, { serverMs, localMs });
  }

  /** The character must have a path. */
  smoothedPose(character: ViewCharacter, time: RenderTime, into?: Pose): Pose {
    const yaw = yawOf(character, this.characters, Math.floor(time.serverMs)) / 1000;
    return character.smoothing.characterPose(character.paths, yaw, time, into);
  }

  characterPose(id: number, into?: Pose): Pose | undefined {
    const character = this.characters.get(id);
    if (!character?.paths.length) {
      return undefined;
    }
    return this.prediction.draws(id)
      ? this.prediction.pose(character, into)
      : this.smoothedPose(character, this.renderTime(id), into);
  }

  drawnKind(id: number): LegKind | undefined {
    const character = this.characters.get(id);
    if (!character?.paths.length) {
      return undefined;
    }
    if (this.prediction.draws(id)) {
      return this.prediction.kind(character);
    }
    const timeMs = this.drawnMs(id);
    return kindAt(stretchAt(character.paths, timeMs), timeMs);
  }

  sampleAll(samples: Sample[]): Sample[] {
    let count = 0;
    for (const id of this.characters.keys()) {
      if (this.characters.get(id)?.paths.length) {
        const sample = (samples[count++] ??= { character: id, kind: 'walk', ...emptyPose() });
        sample.character = id;
        this.characterPose(id, sample);
        sample.kind = this.drawnKind(id) ?? 'walk';
      }
    }
    samples.length = count;
    return samples;
  }

  objectPose(id: number): Pose | undefined {
    const viewObject = this.objects.get(id);
    const { serverMs, localMs } = this.clock;
    return viewObject?.smoothing.trackPose(viewObject.track, viewObject.object.yaw, {
      serverMs,
      localMs,
    });
  }

  announceArrivals(): void {
    for (const [id, character] of this.characters) {
      this.arriveBy(character, this.drawnMs(id));
    }
  }

  /** Returns the coming collisions that have not been reported yet. */
  predictContacts(): Events['collision'][] {
    return [...this.owned].flatMap((id) => {
      const character = this.characters.get(id);
      return (character && newCollision(this, character)) ?? [];
    });
  }

  private disownUnconfirmed(): void {
    for (const id of this.unconfirmed) {
      this.owned.delete(id);
      if (this.merge.staleCharacters.delete(id)) {
        this.characters.delete(id);
      }
      this.emit('characterGone', { character: id, outOfView: false });
    }
    this.unconfirmed.clear();
    this.pendingArrivals.clear();
  }

  private setEdge(edge: Events['edge']): void {
    if (this.merge.isNewEdge(edge)) {
      this.emit('edge', edge);
    }
  }

  private paint(cells: Received<'cells'>): void {
    const { minX, minZ, maxX, maxZ, cost } = cells;
    this.prediction.notePaint(cells);
    const corner = (x: number, z: number) => ({ x: x / 1000, z: z / 1000 });
    const paint = { min: corner(minX, minZ), max: corner(maxX, maxZ), cost: cost / 1000 };
    if (this.merge.isNewPaint(paint)) {
      this.emit('cells', paint);
    }
  }

  private announceCrossing(type: 'entered' | 'exited', crossing: Received<'entered'>): void {
    const { character, name, time: timeMs } = crossing;
    if (this.merge.isNewCrossing(type, character, name)) {
      const object = this.merge.idOf(crossing.object, this.objects);
      this.emit(type, { character, object, name, timeMs });
    }
  }

  private drawnMs(id: number): number {
    const delayMs = this.owned.has(id) ? 0 : this.delayMs;
    return Math.max(this.clock.serverMs - delayMs, 0);
  }

  private renderTime(id: number): RenderTime {
    this.drawnTime.serverMs = this.drawnMs(id);
    this.drawnTime.localMs = this.clock.localMs;
    return this.drawnTime;
  }

  private announceClock({ time, rate }: Received<'clock'>): void {
    this.setClock(time, rate / 1000);
    for (const drawn of [...this.characters.values(), ...this.objects.values()]) {
      drawn.smoothing = new Smoothing();
    }
    this.emit('clock', { timeMs: time, rate: rate / 1000 });
  }

  private addCharacter(message: Received<'character'>): void {
    const { character: id, yaw, target = 0, limit = 0, limitUntil = 0 } = message;
    const known = this.characters.get(id);
    const state = {
      about: describeCharacter(message),
      radiusMm: message.radius,
      facing: yaw === undefined ? undefined : { yawMdeg: yaw, target },
      limit: { speedMmS: limit, untilMs: limitUntil },
      isSolid: SOLIDITIES[message.solidity ?? 0],
    };
    const isRepeat = this.merge.staleCharacters.delete(id) && isSame(known?.about, state.about);
    const fresh = {
      paths: [],
      smoothing: new Smoothing(),
      arrivalPending: this.pendingArrivals.has(id),
    };
    this.characters.set(id, { ...(known ?? fresh), ...state });
    if (!isRepeat) {
      this.emit('character', state.about);
    }
  }

  private removeCharacter(id: number, outOfView: boolean): void {
    const character = this.characters.get(id);
    if (character) {
      // A character that leaves as it arrives may be removed before this client's clock reaches the
      // arrival.
      this.arriveBy(character, this.clock.serverMs + CLOCK_SKEW_MS);
    }
    this.characters.delete(id);
    this.owned.delete(id);
    this.unconfirmed.delete(id);
    this.merge.staleCharacters.delete(id);
    this.emit('characterGone', { character: id, outOfView });
  }

  private arriveBy(character: ViewCharacter, timeMs: number): void {
    const queued = character.paths.at(-1);
    if (queued && character.arrivalPending && queued.motion.endMs <= timeMs) {
      const { character: id, seq, status, points } = queued.path;
      character.arrivalPending = false;
      this.emit('arrived', {
        character: id,
        seq,
        status,
        at: points[points.length - 1],
        timeMs: queued.motion.endMs,
      });
    }
  }

  private addPath(message: Received<'path'>): void {
    const { character: id, seq, flags } = message;
    const { startMs, speed, points } = message.motion;
    const motion = new Motion(startMs, speed, points);
    const character = this.characters.get(id);
    const newest = character?.paths.at(-1);
    if (!character || seq <= (newest?.path.seq ?? -1)) {
      return;
    }
    const path = describePath(message);
    // The character may get a new path before it is drawn at the end of the last one, and that
    // arrival still counts. The end of a wait does not. A follower that catches its target plans on
    // at the very time of its arrival.
    const hasWalked = newest && newest.motion.points.length > 1 && startMs <= this.clock.serverMs;
    if (hasWalked || path.reason === 'follow') {
      this.arriveBy(character, startMs);
    }
    const earlier = this.pathAt(id, startMs);
    this.queuePath(character, {
      path,
      motion,
      kind: path.kind,
      keepsYaw: path.keepsYaw,
      jumps: (flags & PATH_FLAG_TELEPORT) !== 0,
      yawMdeg: message.yaw,
      earlierYawMdeg: earlier ? yawOnPath(earlier, startMs) : 0,
    });
    // The character's owner still gets an arrival that happened during an outage.
    const endedBeforeSeen =
      !newest && !this.pendingArrivals.has(id) && motion.endMs <= this.clock.serverMs;
    character.arrivalPending =
      endsInArrival(path, character.arrivalPending) && !endedBeforeSeen && !path.interim;
    this.emit('path', path);
  }

  /** Adds a path, and blends in the difference that it makes to what is drawn. */
  private queuePath(character: ViewCharacter, added: QueuedPath): void {
    const time = this.renderTime(added.path.character);
    const before = character.smoothing.started && this.smoothedPose(character, time);
    const known = character.paths.slice(indexAt(character.paths, time.serverMs - HISTORY_MS));
    const isKept = ({ motion }: QueuedPath) => motion.startMs < added.motion.startMs;
    // A teleport that is replaced before it has been drawn must still jump.
    added.jumps ||= known.some(
      (old) => old.jumps && !isKept(old) && old.motion.startMs > time.serverMs,
    );
    character.paths = [...known.filter(isKept), added];
    if (before) {
      const after = this.smoothedPose(character, time);
      if (added.jumps && stretchAt(character.paths, time.serverMs) === added) {
        character.smoothing.snap();
      } else {
        character.smoothing.absorb(before, after);
      }
    }
  }

  private putObject(message: Received<'object'>): void {
    const { name, at, patrol: spec } = message;
    const isStale = this.merge.staleObjects.has(name);
    const id = this.merge.assignId(message.object, name, this.objects);
    const loop = spec && new Motion(spec.startMs, spec.speed, spec.points, true);
    const object = describeObject(message, id);
    const known = this.objects.get(id);
    const before = known?.smoothing.started && this.objectPose(id);
    // Objects mostly move and keep their shape, and cutting one into convex pieces is costly.
    const keptSolid = isSame(known?.object.shape, object.shape) ? known?.solid : undefined;
    const smoothing = known?.smoothing ?? new Smoothing();
    this.objects.set(id, {
      object,
      solid: keptSolid ?? (object.shape && new Solid(object.shape)),
      yawMdeg: message.yaw,
      revision: ++this.revisions,
      track: loop ?? new Motion(0, 0, [at]),
      smoothing,
    });
    const after = before && this.objectPose(id);
    if (before && after) {
      smoothing.absorb(before, after);
    }
    if (!isStale || !isSame(known?.object, object)) {
      this.emit('object', object);
    }
  }

  private removeObject(id: number | undefined, outOfView: boolean): void {
    const viewObject = id === undefined ? undefined : this.objects.get(id);
    if (viewObject) {
      this.objects.delete(viewObject.object.id);
      this.merge.forgetEdges(viewObject.object.name);
      this.emit('objectGone', { object: viewObject.object, outOfView });
    }
  }
}
