// The commands for a predicted character that have no answer yet, and the paths that it will have
// once they have: the server's, and then a guess for each command. It matches
// client/src/replica/pending_commands.c.
import { guessWay } from './guess.ts';
import type { Aim, GuessedWay, GuessRequest } from './guess.ts';
import type { NearGround } from './near-ground.ts';
import { TOPMOST } from './near-route.ts';
import { spaceDistance } from '../geometry/points.ts';
import type { Millimetres } from '../geometry/points.ts';
import { Motion } from '../motion.ts';
import { yawOnPath } from '../replica/facing.ts';
import { indexAt, isAirborne, stretchAt } from '../replica/state.ts';
import type { Facing, Limit, Stretch, ViewCharacter } from '../replica/state.ts';
import { SENT } from '../schema.ts';
import type { SentFields } from '../schema.ts';
import type { LegKind } from '../types.ts';

/** The character stops once a command has had no answer for this long. */
const PATIENCE_MS = 2000;
/** A guess is kept if the server puts its start within this distance. */
const AGREEMENT_MM = 3;
/** The searches for routes share this many casts, but each gets a few. */
const CAST_LIMIT = 128;
const LEAST_CASTS = 16;
/** As on the server, jumps and drops that are no farther apart than this are one flight. */
const FLIGHT_PAUSE_MS = 2;

type Goal = Aim | { type: 'stop' };

interface Command {
  /** A request of 0 stands for the end of the host's limit, at which the server plans again. */
  request: number;
  stampMs: number;
  goal?: Goal;
  speed?: number;
  /** It is null if the command leaves the facing to the paths. */
  facing?: Facing | null;
  /** The way that was last guessed, and what for. It is kept while the server agrees. */
  guess?: { way: GuessedWay; request: GuessRequest; groundRevision: number };
}

export interface GuessContext {
  character: ViewCharacter;
  speed: number;
  /** The server may refuse a speed above this, so a command for one is not believed. */
  topSpeed: number;
  ground: NearGround;
  /** A number that changes whenever the ground or an object on it does. */
  groundRevision: number;
  /** The paths must cover this span of time. */
  fromMs: number;
  untilMs: number;
}

const placeOf = (place: number[]): Millimetres =>
  place.length === 2 ? [place[0], TOPMOST, place[1]] : [place[0], place[1], place[2]];

function goalOf(type: number, values: unknown[]): Goal | undefined {
  if (type === SENT.move) {
    const [, to, , via] = values as SentFields[typeof SENT.move];
    return { type: 'move', to: placeOf(via?.[0] ?? to) };
  }
  if (type === SENT.steer) {
    const [, [x, z]] = values as SentFields[typeof SENT.steer];
    return { type: 'steer', heading: [x, 0, z] };
  }
  return type === SENT.stop ? { type: 'stop' } : undefined;
}

/** A flight or a knockback is finished first. Returns when a command for a time takes effect. */
function freeMs(paths: Stretch[], timeMs: number): number {
  for (let i = indexAt(paths, timeMs); i < paths.length; i++) {
    const { motion, kind, keepsYaw } = paths[i];
    const fliesOn =
      i > 0 &&
      isAirborne(paths[i - 1].kind) &&
      motion.startMs <= paths[i - 1].motion.endMs + FLIGHT_PAUSE_MS;
    const isFlying = isAirborne(kind) && (motion.startMs < timeMs || fliesOn);
    if (keepsYaw ? motion.startMs > timeMs : !isFlying) {
      break;
    }
    timeMs = Math.max(timeMs, Math.min(motion.endMs, paths.at(i + 1)?.motion.startMs ?? Infinity));
  }
  return timeMs;
}

function addPath(paths: Stretch[], motion: Motion, kind: LegKind): void {
  const earlierYawMdeg = yawOnPath(stretchAt(paths, motion.startMs), motion.startMs);
  while (paths.length > 0 && paths[paths.length - 1].motion.startMs >= motion.startMs) {
    paths.pop();
  }
  paths.push({ motion, kind, keepsYaw: false, yawMdeg: undefined, earlierYawMdeg });
}

function addStand(paths: Stretch[], startMs: number): void {
  const { motion, kind } = stretchAt(paths, startMs);
  addPath(
    paths,
    new Motion(startMs, 0, [motion.position(startMs)]),
    kind === 'climb' ? kind : 'walk',
  );
}

/** As on the wire, each run of legs of one speed and kind is a path. */
function addWay(paths: Stretch[], { from, legs }: GuessedWay, startMs: number): void {
  if (legs.length === 0) {
    addStand(paths, startMs);
  }
  let points = [from];
  for (const [i, { to, speed, kind }] of legs.entries()) {
    const next = legs.at(i + 1);
    points.push(to);
    if (next?.speed !== speed || next.kind !== kind || isAirborne(kind)) {
      const motion = new Motion(startMs, speed, points);
      addPath(paths, motion, kind);
      [startMs, points] = [motion.endMs, [to]];
    }
  }
}

function wayFor(command: Command, request: GuessRequest, { ground, groundRevision }: GuessContext) {
  const old = command.guess;
  if (
    old?.groundRevision !== groundRevision ||
    old.request.speed !== request.speed ||
    old.request.durationMs < request.durationMs ||
    spaceDistance(old.request.from, request.from) > AGREEMENT_MM
  ) {
    const way = guessWay(ground, request);
    command.guess = way && { way, request, groundRevision };
  }
  return command.guess?.way;
}

export class PendingCommands {
  private commands: Command[] = [];
  private lastGoal: Goal | undefined;
  /** The end of the last limit that has been added as a command. */
  private limitEndMs = 0;

  get isEmpty(): boolean {
    return this.commands.length === 0;
  }

  /** `values` are the request's fields after its number. */
  add(request: number, type: number, values: unknown[], stampMs: number): void {
    const goal = goalOf(type, values);
    const number = values[1] as number | undefined;
    if (goal) {
      this.lastGoal = goal;
      this.commands.push({
        request,
        stampMs,
        goal,
        facing: goal.type === 'stop' ? undefined : null,
      });
    } else if (type === SENT.speed) {
      this.commands.push({ request, stampMs, goal: this.lastGoal, speed: number });
    } else if (type === SENT.face) {
      const facing = number === undefined ? undefined : { yawMdeg: number, target: 0 };
      this.commands.push({ request, stampMs, facing });
    } else if (type === SENT.follow || type === SENT.teleport) {
      this.lastGoal = undefined;
    }
  }

  /** Goes on steering if a limit has ended by the drawn time. Returns true if that adds a command. */
  passLimit({ untilMs }: Limit, drawnMs: number): boolean {
    const stale = this.commands.findIndex(
      ({ request, stampMs }) => request === 0 && stampMs !== untilMs,
    );
    if (stale >= 0) {
      this.commands.splice(stale, 1);
    }
    if (untilMs === 0 || untilMs === this.limitEndMs || drawnMs < untilMs) {
      return false;
    }
    this.limitEndMs = untilMs;
    if (this.lastGoal?.type !== 'steer' || (this.commands.at(-1)?.stampMs ?? 0) > untilMs) {
      return false;
    }
    this.commands.push({ request: 0, stampMs: untilMs, goal: this.lastGoal });
    return true;
  }

  /** Drops a command that was refused, or one that was carried out and all before it. */
  answer(request: number, isRefused: boolean): void {
    const index = this.commands.findIndex((command) => command.request === request);
    if (index >= 0) {
      this.commands.splice(isRefused ? index : 0, isRefused ? 1 : index + 1);
    }
  }

  clear(): void {
    this.commands = [];
  }

  /** How the character will have been told to face, if it has been told `now` so far. */
  facing(now: Facing | undefined): Facing | undefined {
    for (const { facing } of this.commands) {
      now = facing === undefined ? now : (facing ?? undefined);
    }
    return now;
  }

  /** There must be a command. */
  guess(context: GuessContext): Stretch[] {
    const oldestMs = this.commands[0].stampMs;
    const all = context.character.paths;
    const known = all.slice(indexAt(all, Math.min(context.fromMs, oldestMs)));
    // The server had carried out no pending command when it last put the character somewhere.
    const placedMs =
      known.filter(({ jumps, keepsYaw }) => jumps || keepsYaw).at(-1)?.motion.startMs ?? 0;
    const paths: Stretch[] = known;
    let { speed } = context;
    let hasGuess = false;
    for (const [index, command] of this.commands.entries()) {
      const startMs = freeMs(paths, Math.max(command.stampMs, placedMs));
      // A new speed does not set off a character that has come to rest.
      const stays = command.speed !== undefined && paths[paths.length - 1].motion.endMs <= startMs;
      if (command.speed !== undefined && command.speed <= context.topSpeed) {
        speed = command.speed;
      }
      if (command.goal && !stays && command.stampMs < oldestMs + PATIENCE_MS) {
        hasGuess = true;
        if (command.goal.type === 'stop') {
          addStand(paths, startMs);
        } else {
          this.addGuess(paths, index, { aim: command.goal, speed, startMs }, context);
        }
      }
    }
    if (hasGuess && oldestMs + PATIENCE_MS <= context.untilMs) {
      addStand(paths, freeMs(paths, oldestMs + PATIENCE_MS));
    }
    return paths;
  }

  private addGuess(
    paths: Stretch[],
    index: number,
    { aim, speed, startMs }: { aim: Aim; speed: number; startMs: number },
    context: GuessContext,
  ): void {
    const { speedMmS, untilMs } = context.character.limit;
    startMs = speedMmS === 0 ? Math.max(startMs, untilMs) : startMs;
    const limit = startMs < untilMs ? speedMmS : Infinity;
    const next = this.commands.find(({ goal }, i) => i > index && goal);
    const request = {
      aim,
      from: stretchAt(paths, startMs).motion.position(startMs),
      speed: Math.min(speed, limit),
      limit,
      durationMs: Math.max((next?.stampMs ?? context.untilMs) - startMs, 0),
      castLimit: Math.max(Math.floor(CAST_LIMIT / this.commands.length), LEAST_CASTS),
    };
    const way = startMs <= context.untilMs && wayFor(this.commands[index], request, context);
    if (way) {
      addWay(paths, way, startMs);
    }
  }
}
