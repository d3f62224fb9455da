// The parts of a world that both the viewer and the editor draw, and picking among them.
import * as THREE from 'three';
import { between, nearestOnSegment, pointOf } from '../geometry.ts';
import type { Ground, Level, NearMiss, Point } from '../level.ts';
import { Areas } from './areas.ts';
import { BADGE_PX, Badges, DISC, PADLOCK } from './badges.ts';
import { InstancePool } from './instance-pool.ts';
import { PALETTE } from './palette.ts';
import { nearestOnLink, Walkways } from './walkways.ts';
import type { Link } from './walkways.ts';
import { Solids } from './solids.ts';
import type { ScreenPoint, Viewport } from './viewport.ts';
import { Terrain } from './terrain.ts';

/** What a page may hide. */
export const FEATURES = {
  sensors: { label: 'Sensors', color: PALETTE.sensor },
  locks: { label: 'Locks', color: PALETTE.lock },
  costs: { label: 'Costs', color: PALETTE.costly },
  spawns: { label: 'Spawns', color: PALETTE.spawn },
  misses: { label: 'Near misses', color: PALETTE.miss },
};
export type Feature = keyof typeof FEATURES;

const SPAWN_RING = new THREE.RingGeometry(0.45, 0.7, 24)
  .rotateX(-Math.PI / 2)
  .translate(0, 0.04, 0);
const KIND_TEXTS = { walk: undefined, jump: 'A jump', drop: 'A drop', climb: 'A climb' };

/** A walkway that is less than this above the ground lies on it. */
const ON_GROUND = 0.25;

export interface Target {
  point: Point;
  /** The id of the object whose body or walkway was hit. */
  object?: string;
  link?: Link;
}

export class WorldScene {
  readonly viewport: Viewport;
  readonly solids = new Solids();
  readonly walkways = new Walkways();
  terrain = new Terrain([]);
  private readonly areas = new Areas();
  private readonly linkLocks = new Badges<Link>(PADLOCK);
  private readonly misses = new Badges<NearMiss>(DISC);
  private readonly spawns = new InstancePool<number>(SPAWN_RING, new THREE.MeshBasicMaterial());
  private spawnPoints: Point[] = [];

  constructor(viewport: Viewport) {
    this.viewport = viewport;
    viewport.scene.add(
      this.solids,
      this.walkways,
      this.areas,
      this.linkLocks,
      this.misses,
      this.spawns,
    );
  }

  showGround(ground: Ground[]): void {
    const oldBounds = this.terrain.bounds;
    this.terrain.release();
    this.terrain = new Terrain(ground);
    this.terrain.showCosts(this.areas.visible);
    this.areas.show(this.terrain);
    this.viewport.scene.add(this.terrain);
    if (!this.terrain.bounds.equals(oldBounds)) {
      this.viewport.frame(this.terrain.bounds);
    }
  }

  /** Draws a level's edges, areas and spawns. Its ground and its objects' bodies are given apart. */
  showLevel(level: Level): void {
    this.walkways.show(level);
    this.areas.show(this.terrain, level.areas);
    this.linkLocks.empty();
    for (const link of this.walkways.links) {
      const { lock } = link.edge;
      if (lock !== null) {
        const text = `An edge of ${link.object}, which needs key ${lock}`;
        this.linkLocks.put(link, { at: between(link.from, link.to, 0.5), number: lock, text });
      }
    }
    this.spawns.empty();
    this.spawnPoints = level.spawns.map(pointOf);
    for (const [index, at] of this.spawnPoints.entries()) {
      this.spawns.put(index, { at, yaw: 0, scale: [1, 1, 1], color: PALETTE.spawn });
    }
  }

  showNearMisses(misses: NearMiss[]): void {
    this.misses.empty();
    for (const [index, miss] of misses.entries()) {
      const text = `Near miss: ${miss.text} (cuts off ${miss.area.toFixed(1)} m²)`;
      this.misses.put(miss, { at: pointOf(miss.at), number: index + 1, text });
    }
  }

  show(feature: Feature, shown: boolean): void {
    const parts = {
      sensors: [this.solids.sensors],
      locks: [this.solids.locks, this.linkLocks],
      costs: [this.areas],
      spawns: [this.spawns],
      misses: [this.misses],
    };
    for (const part of parts[feature]) {
      part.visible = shown;
    }
    if (feature === 'costs') {
      this.terrain.showCosts(shown);
    }
  }

  /** Says what the mark, the edge, the sensor or the area under the pointer means. */
  describe(pointer: ScreenPoint): string | undefined {
    const badges = [...this.misses.shown, ...this.solids.locks.shown, ...this.linkLocks.shown];
    const spawns = this.spawns.visible
      ? this.spawnPoints.map((at) => ({ at, text: 'A spawn' }))
      : [];
    const mark = [...badges, ...spawns].find(
      ({ at }) => this.viewport.pixelsFrom(pointer, at) < BADGE_PX / 2,
    );
    if (mark) {
      return mark.text;
    }
    const target = this.pick(pointer);
    if (target?.object !== undefined) {
      const kind = target.link && KIND_TEXTS[target.link.edge.kind];
      return kind && `${kind} of ${target.object}`;
    }
    const sensor = this.pickSensor(pointer);
    if (sensor !== undefined) {
      return `${sensor}, a sensor`;
    }
    const area = target && this.areas.visible ? this.areas.at(target.point) : undefined;
    return area && `An area of cost ${area.cost}`;
  }

  /** Returns the id of a sensor under the pointer, unless sensors are hidden. */
  pickSensor(pointer: ScreenPoint): string | undefined {
    const { sensors } = this.solids;
    const hit = sensors.visible ? this.viewport.pick(pointer, [sensors]) : undefined;
    return hit && this.solids.idOf(hit);
  }

  /** The pointer passes through sensors. */
  pick(pointer: ScreenPoint): Target | undefined {
    const hit = this.viewport.pick(pointer, [
      this.solids.bodies,
      this.walkways,
      ...this.terrain.surfaces,
    ]);
    const link = hit && this.walkways.linkOf(hit);
    return hit && { point: hit.point, object: link?.object ?? this.solids.idOf(hit), link };
  }

  /** Picks the floor under the pointer, be it ground or a walkway, and ignores objects' bodies. */
  pickFloor(pointer: ScreenPoint): Point | undefined {
    const hit = this.viewport.pick(pointer, [this.walkways, ...this.terrain.surfaces]);
    const link = hit && this.walkways.linkOf(hit);
    const y = link && nearestOnSegment(link.from, link.to, hit.point).y;
    return hit && { x: hit.point.x, y: y ?? hit.point.y, z: hit.point.z };
  }

  /**
   * Picks a place for a character. That is the floor under the pointer, except on a walkway that is
   * clear of the ground, where a character keeps within the link's bypass.
   */
  pickStand(pointer: ScreenPoint): Point | undefined {
    const hit = this.viewport.pick(pointer, [this.walkways, ...this.terrain.surfaces]);
    const link = hit && this.walkways.linkOf(hit);
    const ground = link ? this.viewport.pick(pointer, this.terrain.surfaces)?.point : hit?.point;
    if (link && !(ground && hit.point.y - ground.y < ON_GROUND)) {
      return nearestOnLink(link, hit.point);
    }
    return ground && { x: ground.x, y: ground.y, z: ground.z };
  }
}
