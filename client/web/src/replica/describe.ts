// Turns the fields of the server's messages into what a game sees, in metres and degrees.
import {
  KEY_COUNT,
  LEG_KINDS,
  PATH_FLAG_INTERIM,
  PATH_FLAG_KEEPS_YAW,
  PATH_FLAGS_KIND_MASK,
  PATH_FLAGS_KIND_SHIFT,
  PATH_FLAGS_STATUS,
  REASONS,
  STATUSES,
} from '../schema.ts';
import type { Character, Path, WorldObject } from '../types.ts';
import { toPoint } from '../wire.ts';
import type { Received } from '../wire.ts';

const ALL_KEYS = Array.from({ length: KEY_COUNT }, (_, key) => key);

export function describeCharacter(message: Received<'character'>): Character {
  const { keys = 0 } = message;
  return {
    character: message.character,
    radius: message.radius / 1000,
    data: message.data ?? new Uint8Array(),
    trusted: message.trusted ?? false,
    keys: ALL_KEYS.filter((key) => (keys >>> key) & 1),
    layer: message.layer ?? 0,
    identity: message.identity,
  };
}

export function describePath({
  character,
  seq,
  reason,
  flags,
  motion,
  yaw,
}: Received<'path'>): Path {
  return {
    character,
    seq,
    reason: REASONS[reason] ?? 'unknown',
    status: STATUSES[flags & PATH_FLAGS_STATUS] ?? 'unknown',
    startMs: motion.startMs,
    speed: motion.speed / 1000,
    points: motion.points.map(toPoint),
    kind: LEG_KINDS[(flags >> PATH_FLAGS_KIND_SHIFT) & PATH_FLAGS_KIND_MASK] ?? 'unknown',
    yaw: yaw && yaw / 1000,
    keepsYaw: (flags & PATH_FLAG_KEEPS_YAW) !== 0,
    interim: (flags & PATH_FLAG_INTERIM) !== 0,
  };
}

/** `id` is the game's id for the object. */
export function describeObject(message: Received<'object'>, id: number): WorldObject {
  const { patrol } = message;
  const sensor = message.sensor !== undefined;
  return {
    id,
    name: message.name,
    dynamic: message.dynamic || sensor,
    shape: message.form,
    at: toPoint(message.at),
    yaw: message.yaw / 1000,
    patrol: patrol && { points: patrol.points.map(toPoint), speed: patrol.speed / 1000 },
    data: message.data ?? new Uint8Array(),
    sensor,
    sensorShape: message.sensor,
    lock: message.lock,
    layer: message.layer,
  };
}
