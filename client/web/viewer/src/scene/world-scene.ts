// The parts of a world that both the viewer and the editor draw, and picking among them.
import { nearestOnSegment } from '../geometry.ts';
import type { Ground, Point } from '../level.ts';
import { Walkways } from './walkways.ts';
import type { Link } from './walkways.ts';
import { Solids } from './solids.ts';
import type { ScreenPoint, Viewport } from './viewport.ts';
import { Terrain } from './terrain.ts';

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
  private costsShown = true;

  constructor(viewport: Viewport) {
    this.viewport = viewport;
    viewport.scene.add(this.solids, this.walkways);
  }

  showGround(ground: Ground[]): void {
    const oldBounds = this.terrain.bounds;
    this.terrain.release();
    this.terrain = new Terrain(ground);
    this.terrain.showCosts(this.costsShown);
    this.viewport.scene.add(this.terrain);
    if (!this.terrain.bounds.equals(oldBounds)) {
      this.viewport.frame(this.terrain.bounds);
    }
  }

  showCosts(shown: boolean): void {
    this.costsShown = shown;
    this.terrain.showCosts(shown);
  }

  pick(pointer: ScreenPoint): Target | undefined {
    const hit = this.viewport.pick(pointer, [this.solids, this.walkways, ...this.terrain.surfaces]);
    const link = hit && this.walkways.linkOf(hit);
    return hit && { point: hit.point, object: link?.object ?? this.solids.idOf(hit), link };
  }

  /** Picks a floor, ignoring objects' bodies. On a walkway, the point lies on the link itself. */
  pickFloor(pointer: ScreenPoint): Point | undefined {
    const hit = this.viewport.pick(pointer, [this.walkways, ...this.terrain.surfaces]);
    const link = hit && this.walkways.linkOf(hit);
    if (link) {
      return nearestOnSegment(link.from, link.to, hit.point);
    }
    return hit && { x: hit.point.x, y: hit.point.y, z: hit.point.z };
  }
}
