// The client's copy of the world: messages in, events and poses out, with no socket and no timer.
import { Clock } from './clock.ts';
import { Drawing } from './drawing.ts';
import { newCollision } from './lookout.ts';
import { isSame, Merge } from './merge.ts';
import { Motion } from './motion.ts';
import { indexAt } from './replica-state.ts';
import type { Character, Thing, Walk } from './replica-state.ts';
import {
  PATH_FLAG_INTERIM,
  PATH_FLAG_TELEPORT,
  PATH_FLAGS_STATUS,
  READ,
  REASONS,
  RECEIVED,
  STATUSES,
} from './schema.ts';
import type { Events, Path, Pose, Recording } from './types.ts';
import { toPoint } from './wire.ts';
import type { Fields, Received } from './wire.ts';

/** How far two clients' clocks may differ. */
const CLOCK_DOUBT_MS = 150;

export type Emit = <Type extends keyof Events>(type: Type, event: Events[Type]) => void;

function endsInArrival({ reason, points }: Path, wasTravelling: boolean): boolean {
  const seeksGoal = ['move', 'collision', 'blocked', 'resumed'].includes(reason);
  return points.length > 1 || seeksGoal || (wasTravelling && ['pushed', 'speed'].includes(reason));
}

export class Replica {
  readonly clock = new Clock();
  readonly characters = new Map<number, Character>();
  readonly things = new Map<number, Thing>();
  /** It outlasts a reset of the view. */
  readonly owned = new Set<number>();
  headroomMm = 0;
  recording: Recording | undefined;
  merge = new Merge();
  /** From a new `welcome` to `ready`: those that were owned, and those of them that were on their way. */
  private readonly unconfirmed = new Set<number>();
  private readonly travellers = new Set<number>();
  private readonly emit: Emit;
  private readonly delayMs: number;

  constructor(emit: Emit, delayMs: number) {
    this.emit = emit;
    this.delayMs = delayMs;
  }

  /** Takes news of the world, and skips a message of any other type. */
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
        return this.removeObject(this.merge.dismiss(object), outOfView);
      }
      case RECEIVED.edge:
        return this.setEdge(READ.edge(fields));
      case RECEIVED.cells:
        return this.paint(READ.cells(fields));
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
    this.things.clear();
    this.merge = new Merge();
    this.emit('reset', undefined);
  }

  own(id: number): void {
    this.owned.add(id);
    this.unconfirmed.delete(id);
  }

  /** After a drop. The server goes on to say which characters are still this client's. */
  startOver(resumed: boolean): void {
    for (const id of this.owned) {
      this.unconfirmed.add(id);
      if (this.characters.get(id)?.travelling) {
        this.travellers.add(id);
      }
    }
    this.owned.clear();
    if (!resumed) {
      this.disownUnconfirmed();
    }
    this.reset();
  }

  /** After a hand-off. */
  beginMerge(): void {
    this.owned.forEach((id) => this.unconfirmed.add(id));
    // A report that the last node has not acted on must be made again.
    this.characters.forEach((character) => (character.reported = undefined));
    this.merge.begin(
      this.characters.keys(),
      Array.from(this.things.values(), ({ object }) => object),
    );
  }

  /** The view is whole, so what it has not brought is gone. */
  complete(): void {
    const { merge } = this;
    this.disownUnconfirmed();
    merge.staleCharacters.forEach((id) => this.removeCharacter(id, true));
    merge.staleObjects.forEach((id) => this.removeObject(id, true));
    merge.restoredEdges().forEach((edge) => this.setEdge(edge));
    merge.end();
  }

  walkAt(id: number, timeMs: number): Walk | undefined {
    const walks = this.characters.get(id)?.walks ?? [];
    return walks.at(indexAt(walks, timeMs));
  }

  characterPose(id: number): Pose | undefined {
    const frame = { serverMs: this.drawnMs(id), localMs: this.clock.localMs };
    const walk = this.walkAt(id, frame.serverMs);
    return walk && this.characters.get(id)?.drawing.pose(walk.motion, frame, walk.jumps);
  }

  objectPose(id: number): Pose | undefined {
    const thing = this.things.get(id);
    const { serverMs, localMs } = this.clock;
    return thing?.drawing.pose(thing.track, { serverMs, localMs }, false, thing.object.yaw);
  }

  noticeArrivals(): void {
    for (const [id, character] of this.characters) {
      this.arriveBy(character, this.drawnMs(id));
    }
  }

  /** Returns the coming collisions that have not been reported yet. */
  lookAhead(): Events['collision'][] {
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
    this.travellers.clear();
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

  private drawnMs(id: number): number {
    const delayMs = this.owned.has(id) ? 0 : this.delayMs;
    return Math.max(this.clock.serverMs - delayMs, 0);
  }

  private setClock({ time, rate }: Received<'clock'>): void {
    this.clock.set(time, rate / 1000);
    for (const { drawing } of [...this.characters.values(), ...this.things.values()]) {
      drawing.snap();
    }
    this.emit('clock', { timeMs: time, rate: rate / 1000 });
  }

  private addCharacter(message: Received<'character'>): void {
    const { character: id, radius: radiusMm, data = new Uint8Array() } = message;
    const known = this.characters.get(id);
    if (
      this.merge.staleCharacters.delete(id) &&
      isSame([known?.radiusMm, known?.data], [radiusMm, data])
    ) {
      return;
    }
    const fresh = { walks: [], drawing: new Drawing(), travelling: this.travellers.has(id) };
    this.characters.set(id, { ...(known ?? fresh), radiusMm, data });
    this.emit('character', { character: id, radius: radiusMm / 1000, data });
  }

  private removeCharacter(id: number, outOfView: boolean): void {
    const character = this.characters.get(id);
    if (character) {
      // One who leaves on arriving is gone before this client's clock has got that far.
      this.arriveBy(character, this.clock.serverMs + CLOCK_DOUBT_MS);
    }
    this.characters.delete(id);
    this.owned.delete(id);
    this.unconfirmed.delete(id);
    this.merge.staleCharacters.delete(id);
    this.emit('characterGone', { character: id, outOfView });
  }

  private arriveBy(character: Character, timeMs: number): void {
    const walk = character.walks.at(-1);
    if (walk && character.travelling && walk.motion.endMs <= timeMs) {
      const { character: id, seq, status, points } = walk.path;
      character.travelling = false;
      this.emit('arrived', {
        character: id,
        seq,
        status,
        at: points[points.length - 1],
        timeMs: walk.motion.endMs,
      });
    }
  }

  private addPath(message: Received<'path'>): void {
    const { character: id, seq, flags } = message;
    const { startMs, speed, points } = message.motion;
    const motion = new Motion(startMs, speed, points);
    const character = this.characters.get(id);
    const newest = character?.walks.at(-1);
    if (!character || seq <= (newest?.path.seq ?? -1)) {
      return;
    }
    // It may have set off again before it was drawn arriving. A mere wait is no arrival.
    if (newest && newest.motion.points.length > 1 && motion.startMs <= this.clock.serverMs) {
      this.arriveBy(character, motion.startMs);
    }
    const status = STATUSES[flags & PATH_FLAGS_STATUS] ?? 'unknown';
    const path: Path = {
      character: id,
      seq,
      reason: REASONS[message.reason] ?? 'unknown',
      status,
      startMs,
      speed: speed / 1000,
      points: points.map(toPoint),
    };
    const live = character.walks.slice(indexAt(character.walks, this.drawnMs(id)));
    const unseenJump = live.some(
      (walk) => walk.jumps && walk.motion.startMs >= Math.max(startMs, this.drawnMs(id)),
    );
    const jumps = (flags & PATH_FLAG_TELEPORT) !== 0 || unseenJump;
    character.walks = live.filter((walk) => walk.motion.startMs < startMs);
    character.walks.push({ path, motion, jumps });
    // An arrival during an outage is still owed to the character's owner.
    const overOnSight = !newest && !this.travellers.has(id) && motion.endMs <= this.clock.serverMs;
    const isInterim = (flags & PATH_FLAG_INTERIM) !== 0;
    character.travelling = endsInArrival(path, character.travelling) && !overOnSight && !isInterim;
    this.emit('path', path);
  }

  private putObject(message: Received<'object'>): void {
    const { name, dynamic, form: shape, at, patrol: spec, data = new Uint8Array() } = message;
    const isStale = this.merge.staleObjects.has(name);
    const id = this.merge.admit(message.object, name, this.things);
    const loop = spec && new Motion(spec.startMs, spec.speed, spec.points, true);
    const patrol = loop && { points: loop.points.map(toPoint), speed: loop.speed / 1000 };
    const yaw = message.yaw / 1000;
    const object = { id, name, dynamic, shape, at: toPoint(at), yaw, patrol, data };
    const known = this.things.get(id);
    this.things.set(id, {
      object,
      track: loop ?? new Motion(0, 0, [at]),
      drawing: known?.drawing ?? new Drawing(),
    });
    if (!isStale || !isSame(known?.object, object)) {
      this.emit('object', object);
    }
  }

  private removeObject(id: number | undefined, outOfView: boolean): void {
    const thing = id === undefined ? undefined : this.things.get(id);
    if (thing) {
      this.things.delete(thing.object.id);
      this.merge.forgetEdges(thing.object.name);
      this.emit('objectGone', { object: thing.object, outOfView });
    }
  }
}
