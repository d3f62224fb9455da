// Finds the collisions that an owned character is about to have.
import type { Clock } from './clock.ts';
import { firstContact } from './contact.ts';
import { indexAt } from './replica-state.ts';
import type { Character, Thing, Walk } from './replica-state.ts';
import type { Events } from './types.ts';

const LOOK_AHEAD_MS = 300;
/** A stall inflates the round trip for a while. Looking farther would only replan too early. */
const LOOK_ROUND_TRIP_LIMIT_MS = 1000;

interface Surroundings {
  clock: Clock;
  things: Map<number, Thing>;
  headroomMm: number;
}

interface Contact {
  walk: Walk;
  thing: Thing;
  timeMs: number;
}

function nextContact(
  { clock, things, headroomMm }: Surroundings,
  { walks, radiusMm }: Character,
): Contact | undefined {
  const { serverMs: nowMs, roundTripMs, rate } = clock;
  const untilMs = nowMs + (Math.min(roundTripMs, LOOK_ROUND_TRIP_LIMIT_MS) + LOOK_AHEAD_MS) * rate;
  for (let i = indexAt(walks, nowMs); i < walks.length; i++) {
    const walk = walks[i];
    const fromMs = Math.max(nowMs, walk.motion.startMs);
    const toMs = Math.min(untilMs, walk.motion.endMs, walks.at(i + 1)?.motion.startMs ?? Infinity);
    const walker = { path: walk.motion, radiusMm, headroomMm };
    let first: Contact | undefined;
    for (const thing of fromMs < toMs ? things.values() : []) {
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

/** Returns each coming collision once, and marks it as reported. */
export function newCollision(
  surroundings: Surroundings,
  character: Character,
): Events['collision'] | undefined {
  const contact = nextContact(surroundings, character);
  // For a contact that has begun, the server's answer is already on its way.
  if (!contact || contact.timeMs <= surroundings.clock.serverMs) {
    return undefined;
  }
  const { walk, thing, timeMs } = contact;
  if (character.reported?.walk === walk && character.reported.thing === thing) {
    return undefined;
  }
  character.reported = { walk, thing };
  const { path } = walk;
  return {
    character: path.character,
    seq: path.seq,
    object: thing.object.id,
    timeMs: Math.floor(timeMs),
  };
}
