// All that the viewer and the editor both show of a world, and what a pointer finds among it.
import { nearestOnSegment } from '../geometry.ts';
import type { Ground, Point } from '../level.ts';
import { Decks } from './decks.ts';
import type { Link } from './decks.ts';
import { Solids } from './solids.ts';
import type { ScreenPoint, Stage } from './stage.ts';
import { Terrain } from './terrain.ts';

export interface Target {
  point: Point;
  /** The id of the object whose body or deck was hit. */
  object?: string;
  link?: Link;
}

export class Scenery {
  readonly stage: Stage;
  readonly solids = new Solids();
  readonly decks = new Decks();
  terrain = new Terrain([]);
  private costsShown = true;

  constructor(stage: Stage) {
    this.stage = stage;
    stage.scene.add(this.solids, this.decks);
  }

  showGround(ground: Ground[]): void {
    const oldBounds = this.terrain.bounds;
    this.terrain.release();
    this.terrain = new Terrain(ground);
    this.terrain.showCosts(this.costsShown);
    this.stage.scene.add(this.terrain);
    if (!this.terrain.bounds.equals(oldBounds)) {
      this.stage.frame(this.terrain.bounds);
    }
  }

  showCosts(shown: boolean): void {
    this.costsShown = shown;
    this.terrain.showCosts(shown);
  }

  pick(pointer: ScreenPoint): Target | undefined {
    const hit = this.stage.pick(pointer, [this.solids, this.decks, ...this.terrain.surfaces]);
    const link = hit && this.decks.linkOf(hit);
    return hit && { point: hit.point, object: link?.object ?? this.solids.idOf(hit), link };
  }

  /** Looks through objects' bodies. On a deck, the point lies on the edge itself. */
  pickFloor(pointer: ScreenPoint): Point | undefined {
    const hit = this.stage.pick(pointer, [this.decks, ...this.terrain.surfaces]);
    const link = hit && this.decks.linkOf(hit);
    if (link) {
      return nearestOnSegment(link.from, link.to, hit.point);
    }
    return hit && { x: hit.point.x, y: hit.point.y, z: hit.point.z };
  }
}
