// The client's copy of the world: messages in, events and poses out, with no socket and no timer.
import { Clock } from './clock.ts';
import { emptyPose, Smoothing } from './smoothing.ts';
import type { RenderTime } from './smoothing.ts';
import { describeCharacter, describeObject, describePath } from './describe.ts';
import { yawOf, yawOnPath } from './facing.ts';
import { newCollision } from './contact-prediction.ts';
import { isSame, Merge } from './merge.ts';
import { Motion } from '../motion.ts';
import { indexAt, kindAt } from './state.ts';
import type { ViewCharacter, ViewObject, QueuedPath } from './state.ts';
import { PATH_FLAG_INTERIM, PATH_FLAG_TELEPORT, READ, RECEIVED } from '../schema.ts';
import type { Events, LegKind, Path, Pose, Recording, Sample } from '../types.ts';
import type { Fields, Received } from '../wire.ts';

/** Two clients' clocks may differ by this much. */
const CLOCK_SKEW_MS = 150;

export type Emit = <Type extends keyof Events>(type: Type, event: Events[Type]) => void;

function endsInArrival({ reason, points }: Path, wasPending: boolean): boolean {
  const seeksGoal = ['move', 'collision', 'blocked', 'resumed'].includes(reason);
  return points.length > 1 || seeksGoal || (wasPending && ['pushed', 'speed'].includes(reason));
}

export class Replica {
  readonly clock = new Clock();
  readonly characters = new Map<number, ViewCharacter>();
  readonly objects = new Map<number, ViewObject>();
  /** The characters that this client owns. The set outlasts a reset of the view. */
  readonly owned = new Set<number>();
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
        return this.setClock(READ.clock(fields));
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

  characterPose(id: number, into?: Pose): Pose | undefined {
    const time = this.drawnTime;
    time.serverMs = this.drawnMs(id);
    time.localMs = this.clock.localMs;
    const queued = this.pathAt(id, time.serverMs);
    const yaw = this.yawAt(id, time.serverMs);
    return (
      queued &&
      this.characters.get(id)?.smoothing.pose(queued.motion, time, queued.jumps, yaw, into)
    );
  }

  drawnKind(id: number): LegKind | undefined {
    const queued = this.pathAt(id, this.drawnMs(id));
    return queued && kindAt(queued, this.drawnMs(id));
  }

  sampleAll(samples: Sample[]): Sample[] {
    let count = 0;
    for (const id of this.characters.keys()) {
      const kind = this.drawnKind(id);
      if (kind) {
        const sample = (samples[count++] ??= { character: id, kind, ...emptyPose() });
        sample.character = id;
        sample.kind = kind;
        this.characterPose(id, sample);
      }
    }
    samples.length = count;
    return samples;
  }

  objectPose(id: number): Pose | undefined {
    const viewObject = this.objects.get(id);
    const { serverMs, localMs } = this.clock;
    return viewObject?.smoothing.pose(
      viewObject.track,
      { serverMs, localMs },
      false,
      viewObject.object.yaw,
    );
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

  private paint({ minX, minZ, maxX, maxZ, cost }: Received<'cells'>): void {
    const corner = (x: number, z: number) => ({ x: x / 1000, z: z / 1000 });
    const paint = { min: corner(minX, minZ), max: corner(maxX, maxZ), cost: cost / 1000 };
    if (this.merge.isNewPaint(paint)) {
      this.emit('cells', paint);
    }
  }

  private announceCrossing(type: 'entered' | 'exited', crossing: Received<'entered'>): void {
    const { character, name, time: timeMs } = crossing;
    const object = this.merge.idOf(crossing.object, this.objects);
    this.emit(type, { character, object, name, timeMs });
  }

  private drawnMs(id: number): number {
    const delayMs = this.owned.has(id) ? 0 : this.delayMs;
    return Math.max(this.clock.serverMs - delayMs, 0);
  }

  private setClock({ time, rate }: Received<'clock'>): void {
    this.clock.set(time, rate / 1000);
    for (const { smoothing } of [...this.characters.values(), ...this.objects.values()]) {
      smoothing.snap();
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
    // The character may get a new path before it is drawn at the end of the last one, and that
    // arrival still counts. The end of a wait does not.
    if (newest && newest.motion.points.length > 1 && motion.startMs <= this.clock.serverMs) {
      this.arriveBy(character, motion.startMs);
    }
    const path = describePath(message);
    const earlier = this.pathAt(id, startMs);
    const earlierYawMdeg = earlier ? yawOnPath(earlier, startMs) : 0;
    const live = character.paths.slice(indexAt(character.paths, this.drawnMs(id)));
    const unseenJump = live.some(
      (queued) => queued.jumps && queued.motion.startMs >= Math.max(startMs, this.drawnMs(id)),
    );
    const jumps = (flags & PATH_FLAG_TELEPORT) !== 0 || unseenJump;
    character.paths = live.filter((queued) => queued.motion.startMs < startMs);
    character.paths.push({ path, motion, jumps, yawMdeg: message.yaw, earlierYawMdeg });
    // The character's owner still gets an arrival that happened during an outage.
    const endedBeforeSeen =
      !newest && !this.pendingArrivals.has(id) && motion.endMs <= this.clock.serverMs;
    const isInterim = (flags & PATH_FLAG_INTERIM) !== 0;
    character.arrivalPending =
      endsInArrival(path, character.arrivalPending) && !endedBeforeSeen && !isInterim;
    this.emit('path', path);
  }

  private putObject(message: Received<'object'>): void {
    const { name, at, patrol: spec } = message;
    const isStale = this.merge.staleObjects.has(name);
    const id = this.merge.assignId(message.object, name, this.objects);
    const loop = spec && new Motion(spec.startMs, spec.speed, spec.points, true);
    const object = describeObject(message, id);
    const known = this.objects.get(id);
    this.objects.set(id, {
      object,
      track: loop ?? new Motion(0, 0, [at]),
      smoothing: known?.smoothing ?? new Smoothing(),
    });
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
