// Predicts the first dynamic object that an owned character will walk into.
import type { Clock } from './clock.ts';
import { firstContact } from './contact.ts';
import type { Agent, Body } from './contact.ts';
import { blocks, indexAt } from './state.ts';
import type { ViewCharacter, ViewObject, QueuedPath } from './state.ts';
import { planDistance } from '../geometry/points.ts';
import type { Events } from '../types.ts';

const LOOK_AHEAD_MS = 300;
/** A stall inflates the round trip for a while. Looking farther would only replan too early. */
const LOOK_ROUND_TRIP_LIMIT_MS = 1000;

interface Surroundings {
  clock: Clock;
  objects: Map<number, ViewObject>;
  headroomMm: number;
}

interface Contact {
  queued: QueuedPath;
  viewObject: ViewObject;
  timeMs: number;
}

function mayMeet({ path, radiusMm }: Agent, { solid, track }: Body, fromMs: number, toMs: number) {
  const closingMm = ((path.speed + track.speed) * (toMs - fromMs + 1)) / 1000;
  const apartMm = planDistance(path.position(fromMs), track.position(fromMs));
  return apartMm <= closingMm + solid.reachMm + 2 * radiusMm;
}

function nextContact(
  { clock, objects, headroomMm }: Surroundings,
  { paths, radiusMm, about }: ViewCharacter,
): Contact | undefined {
  const nowMs = Math.floor(clock.serverMs);
  const aheadMs = Math.min(clock.roundTripMs, LOOK_ROUND_TRIP_LIMIT_MS) + LOOK_AHEAD_MS;
  const untilMs = nowMs + Math.floor(aheadMs * clock.rate);
  for (let i = indexAt(paths, nowMs); i < paths.length; i++) {
    const queued = paths[i];
    const fromMs = Math.max(nowMs, queued.motion.startMs);
    const toMs = Math.min(
      untilMs,
      queued.motion.endMs,
      paths.at(i + 1)?.motion.startMs ?? Infinity,
    );
    const agent = { path: queued.motion, radiusMm, headroomMm };
    let first: Contact | undefined;
    for (const viewObject of fromMs < toMs ? objects.values() : []) {
      const { object, solid, yawMdeg, track } = viewObject;
      const body = solid && object.dynamic && blocks(object, about) && { solid, yawMdeg, track };
      const isNear = body && mayMeet(agent, body, fromMs, toMs);
      const timeMs = isNear ? firstContact(agent, body, fromMs, toMs) : Infinity;
      first = timeMs < (first?.timeMs ?? Infinity) ? { queued, viewObject, timeMs } : first;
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
  character: ViewCharacter,
): Events['collision'] | undefined {
  const contact = nextContact(surroundings, character);
  // For a contact that has begun, the server's answer is already on its way.
  if (!contact || contact.timeMs <= surroundings.clock.serverMs) {
    return undefined;
  }
  const { queued, viewObject, timeMs } = contact;
  if (character.reported?.queued === queued && character.reported.viewObject === viewObject) {
    return undefined;
  }
  character.reported = { queued, viewObject };
  const { path } = queued;
  return {
    character: path.character,
    seq: path.seq,
    object: viewObject.object.id,
    timeMs,
  };
}
