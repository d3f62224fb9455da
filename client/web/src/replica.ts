// The client's copy of the world: messages in, events and poses out, with no socket and no timer.
import { Clock } from './clock.ts';
import { firstContact } from './contact.ts';
import { Drawing } from './drawing.ts';
import { Motion } from './motion.ts';
import type { Events, Path, Pose, Recording, WorldObject } from './types.ts';
import { REASONS, RECEIVED, STATUSES, toPoint } from './wire.ts';
import type { Fields } from './wire.ts';

const LOOK_AHEAD_MS = 300;
/** A stall inflates the round trip for a while. Looking farther would only replan too early. */
const LOOK_ROUND_TRIP_LIMIT_MS = 1000;
/** How far two clients' clocks may differ. */
const CLOCK_DOUBT_MS = 150;
const FLAGS = { status: 7, jumps: 8, stepsOut: 16, interim: 32 };

export type Emit = <Type extends keyof Events>(type: Type, event: Events[Type]) => void;

interface Walk {
  path: Path;
  motion: Motion;
  jumps: boolean;
  stepsOut: boolean;
}

interface Character {
  radiusMm: number;
  data: Uint8Array;
  /** By start time: the one that is being drawn, and any after it. */
  walks: Walk[];
  drawing: Drawing;
  /** Its newest path will end in an arrival. */
  travelling: boolean;
  reported?: { walk: Walk; thing: Thing };
}

interface Thing {
  object: WorldObject;
  track: Motion;
  drawing: Drawing;
}

function indexAt(walks: Walk[], timeMs: number): number {
  let index = Math.max(walks.length - 1, 0);
  while (index > 0 && walks[index].motion.startMs > timeMs) {
    index--;
  }
  return index;
}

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
        return this.setClock(fields.integer(), fields.milli());
      case RECEIVED.reset:
        return this.reset();
      case RECEIVED.character:
        return this.addCharacter(fields.integer(), fields.integer(), fields.data());
      case RECEIVED.characterGone:
        return this.removeCharacter(fields.integer(), fields.present() && fields.flag());
      case RECEIVED.path:
        return this.addPath(fields);
      case RECEIVED.object:
        return this.putObject(fields);
      case RECEIVED.objectGone:
        return this.removeObject(fields.integer(), fields.present() && fields.flag());
      case RECEIVED.edge:
        return this.emit('edge', {
          name: fields.text(),
          index: fields.integer(),
          passable: fields.flag(),
        });
      case RECEIVED.cells: {
        const [min, max] = [0, 1].map(() => ({ x: fields.milli(), z: fields.milli() }));
        return this.emit('cells', { min, max, cost: fields.milli() });
      }
      case RECEIVED.timeline:
        this.recording = { startMs: fields.integer(), endMs: fields.integer(), marksMs: [] };
        return;
      case RECEIVED.mark:
        this.recording?.marksMs.push(fields.integer());
    }
  }

  reset(): void {
    this.characters.clear();
    this.things.clear();
    this.emit('reset', undefined);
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
    const { serverMs, roundTripMs, rate } = this.clock;
    const untilMs =
      serverMs + (Math.min(roundTripMs, LOOK_ROUND_TRIP_LIMIT_MS) + LOOK_AHEAD_MS) * rate;
    return [...this.owned].flatMap((id) => {
      const character = this.characters.get(id);
      const contact = character && this.firstContactOf(character, untilMs);
      // For a contact that has begun, the server's answer is already on its way.
      if (!contact || contact.timeMs <= serverMs) {
        return [];
      }
      const { walk, thing, timeMs } = contact;
      if (character.reported?.walk === walk && character.reported.thing === thing) {
        return [];
      }
      character.reported = { walk, thing };
      return [
        { character: id, seq: walk.path.seq, object: thing.object.id, timeMs: Math.floor(timeMs) },
      ];
    });
  }

  private drawnMs(id: number): number {
    const delayMs = this.owned.has(id) ? 0 : this.delayMs;
    return Math.max(this.clock.serverMs - delayMs, 0);
  }

  private firstContactOf({ walks, radiusMm }: Character, untilMs: number) {
    const nowMs = this.clock.serverMs;
    for (let i = indexAt(walks, nowMs); i < walks.length; i++) {
      const walk = walks[i];
      const fromMs = Math.max(nowMs, walk.motion.startMs);
      const toMs = Math.min(
        untilMs,
        walk.motion.endMs,
        walks.at(i + 1)?.motion.startMs ?? Infinity,
      );
      const walker = {
        path: walk.motion,
        stepsOut: walk.stepsOut,
        radiusMm,
        headroomMm: this.headroomMm,
      };
      let first: { walk: Walk; thing: Thing; timeMs: number } | undefined;
      for (const thing of fromMs < toMs ? this.things.values() : []) {
        const { dynamic, shape, yaw } = thing.object;
        const timeMs =
          dynamic && shape
            ? firstContact(walker, { shape, yaw, track: thing.track }, fromMs, toMs)
            : Infinity;
        first = timeMs < (first?.timeMs ?? Infinity) ? { walk, thing, timeMs } : first;
      }
      if (first) {
        return first;
      }
    }
    return undefined;
  }

  private setClock(timeMs: number, rate: number): void {
    this.clock.set(timeMs, rate);
    for (const { drawing } of [...this.characters.values(), ...this.things.values()]) {
      drawing.snap();
    }
    this.emit('clock', { timeMs, rate });
  }

  private addCharacter(id: number, radiusMm: number, data: Uint8Array): void {
    const fresh = { walks: [], drawing: new Drawing(), travelling: false };
    this.characters.set(id, { ...(this.characters.get(id) ?? fresh), radiusMm, data });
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

  private addPath(fields: Fields): void {
    const [id, seq, reason, flags] = [
      fields.integer(),
      fields.integer(),
      fields.name(REASONS),
      fields.integer(),
    ];
    const motion = fields.motion(false);
    const character = this.characters.get(id);
    const newest = character?.walks.at(-1);
    if (!character || seq <= (newest?.path.seq ?? -1)) {
      return;
    }
    // It may have set off again before it was drawn arriving. A mere wait is no arrival.
    if (newest && newest.motion.points.length > 1 && motion.startMs <= this.clock.serverMs) {
      this.arriveBy(character, motion.startMs);
    }
    const { startMs, speed, points } = motion;
    const status = STATUSES[flags & FLAGS.status] ?? 'unknown';
    const path: Path = {
      character: id,
      seq,
      reason,
      status,
      startMs,
      speed: speed / 1000,
      points: points.map(toPoint),
    };
    const live = character.walks.slice(indexAt(character.walks, this.drawnMs(id)));
    const unseenJump = live.some(
      (walk) => walk.jumps && walk.motion.startMs >= Math.max(startMs, this.drawnMs(id)),
    );
    const jumps = (flags & FLAGS.jumps) !== 0 || unseenJump;
    character.walks = live.filter((walk) => walk.motion.startMs < startMs);
    character.walks.push({ path, motion, jumps, stepsOut: (flags & FLAGS.stepsOut) !== 0 });
    const overOnSight = !newest && motion.endMs <= this.clock.serverMs;
    const isInterim = (flags & FLAGS.interim) !== 0;
    character.travelling = endsInArrival(path, character.travelling) && !overOnSight && !isInterim;
    this.emit('path', path);
  }

  private putObject(fields: Fields): void {
    const [id, name, dynamic] = [fields.integer(), fields.text(), fields.flag()];
    const shape = fields.present() ? fields.shape() : undefined;
    const [at, yaw] = [fields.millimetres(), fields.milli()];
    const loop = fields.present() ? fields.motion(true) : undefined;
    const patrol = loop && { points: loop.points.map(toPoint), speed: loop.speed / 1000 };
    const object = { id, name, dynamic, shape, at: toPoint(at), yaw, patrol, data: fields.data() };
    const drawing = this.things.get(id)?.drawing ?? new Drawing();
    this.things.set(id, { object, track: loop ?? new Motion(0, 0, [at]), drawing });
    this.emit('object', object);
  }

  private removeObject(id: number, outOfView: boolean): void {
    const thing = this.things.get(id);
    this.things.delete(id);
    if (thing) {
      this.emit('objectGone', { object: thing.object, outOfView });
    }
  }
}
