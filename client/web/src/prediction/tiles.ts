// The tiles of ground round a client's own character: which it has, and which it must ask for. It
// matches proto/tiles.c and client/src/prediction/tile_cache.c.
import { root } from '../geometry/fixed.ts';
import { boundsOf, meet, plus, squaredFrom } from '../geometry/points.ts';
import type { Bounds, Millimetres } from '../geometry/points.ts';
import type { Triangle } from '../geometry/profile.ts';
import { COORDINATE_LIMIT_MM, GROUND_TILE_MM, LEG_KINDS } from '../schema.ts';
import type { LegKind } from '../types.ts';
import { Varints } from '../wire.ts';
import type { Received } from '../wire.ts';

const RETRY_US = 2e6;
const LINK_OPEN = 1;
const LINK_ONE_WAY = 2;
const LINK_STEP = 4;
/** The next bit says the same of the link's second end. */
const LINK_FIRST_ENTRANCE = 8;
const LINK_KIND_SHIFT = 5;
const LINK_KIND_MASK = 7;

/** A straight piece of the ground's boundary, with the ground on its left. */
export interface Wall {
  from: Millimetres;
  to: Millimetres;
  /** The direction in which the boundary goes on from `to`. */
  onward: Millimetres;
  bounds: Bounds;
  /** An object's wall is in the way of a character whose feet are strictly between these. */
  heights?: [low: number, high: number];
}

export interface Facet {
  corners: Triangle;
  bounds: Bounds;
}

export interface LinkNode {
  at: Millimetres;
  isEntrance: boolean;
  /** Where the ground is, under or over an entrance. */
  ground: Millimetres;
}

/** An edge of an authored graph. */
export interface Link {
  ends: [LinkNode, LinkNode];
  bounds: Bounds;
  /** The heading that leads up an upright link. */
  ascent: Millimetres;
  isOpen: boolean;
  isOneWay: boolean;
  /** The link only leads from a node in a wall's margin to the ground. */
  isStep: boolean;
  kind: LegKind;
  speed: number;
}

export interface Contents {
  walls: Wall[];
  facets: Facet[];
  links: Link[];
}

interface Tile {
  column: number;
  row: number;
  square: Bounds;
  /** These may be out of date while the tile is wanted. */
  contents?: Contents;
  isWanted: boolean;
  /** The local time from which the tile may be asked for again. */
  retryUs: number;
}

const indexOf = (coordinate: number) => Math.floor(coordinate / GROUND_TILE_MM);

function squareOf(column: number, row: number): Bounds {
  const [minX, minZ] = [column * GROUND_TILE_MM, row * GROUND_TILE_MM];
  return { minX, minZ, maxX: minX + GROUND_TILE_MM, maxZ: minZ + GROUND_TILE_MM };
}

function forEachWithin(
  centre: Millimetres,
  reachMm: number,
  visit: (column: number, row: number) => void,
) {
  const first = (axis: number) => indexOf(Math.max(centre[axis] - reachMm, -COORDINATE_LIMIT_MM));
  const last = (axis: number) => indexOf(Math.min(centre[axis] + reachMm, COORDINATE_LIMIT_MM));
  for (let row = first(2); row <= last(2); row++) {
    for (let column = first(0); column <= last(0); column++) {
      visit(column, row);
    }
  }
}

function unpack(bytes: Uint8Array, { minX, minZ }: Bounds): Contents {
  const varints = new Varints(bytes);
  let last: Millimetres = [minX, 0, minZ];
  const point = () => (last = plus(last, [varints.signed(), varints.signed(), varints.signed()]));
  const direction = (): Millimetres => [varints.signed(), 0, varints.signed()];
  const list = <Item>(take: () => Item) => {
    const items: Item[] = [];
    for (let left = varints.signed(); left > 0; left--) {
      items.push(take());
    }
    return items;
  };
  const walls = list((): Wall => {
    const [from, to] = [point(), point()];
    return { from, to, onward: direction(), bounds: boundsOf(from, to) };
  });
  const facets = list((): Facet => {
    const corners: Triangle = [point(), point(), point()];
    return { corners, bounds: boundsOf(...corners) };
  });
  const links = list((): Link => {
    const flags = varints.signed();
    const node = (entranceBit: number): LinkNode => {
      const at = point();
      return {
        at,
        isEntrance: (flags & entranceBit) !== 0,
        ground: plus(at, [0, varints.signed(), 0]),
      };
    };
    const ends: Link['ends'] = [node(LINK_FIRST_ENTRANCE), node(2 * LINK_FIRST_ENTRANCE)];
    return {
      ends,
      bounds: boundsOf(ends[0].at, ends[1].at),
      ascent: direction(),
      speed: varints.signed(),
      isOpen: (flags & LINK_OPEN) !== 0,
      isOneWay: (flags & LINK_ONE_WAY) !== 0,
      isStep: (flags & LINK_STEP) !== 0,
      kind: LEG_KINDS[(flags >> LINK_KIND_SHIFT) & LINK_KIND_MASK] ?? 'unknown',
    };
  });
  return { walls, facets, links };
}

export class TileCache {
  /** This changes whenever any contents do. */
  revision = 0;
  private tiles: Tile[] = [];

  /** Wants the tiles within reach of a point, and forgets those that are well beyond. */
  move(centre: Millimetres, reachMm: number): void {
    this.tiles = this.tiles.filter(({ square, isWanted, contents }) => {
      const keptMm = reachMm + (isWanted && !contents ? 0 : GROUND_TILE_MM);
      return squaredFrom(square, centre) <= keptMm ** 2;
    });
    forEachWithin(centre, reachMm, (column, row) => {
      const square = squareOf(column, row);
      if (squaredFrom(square, centre) <= reachMm ** 2 && !this.find(column, row)) {
        this.tiles.push({ column, row, square, isWanted: true, retryUs: -Infinity });
      }
    });
  }

  /** The tiles to ask for now, nearest first. One that is not sent is named again later. */
  takeOrders(centre: Millimetres, localUs: number): { column: number; row: number }[] {
    const due = this.tiles.filter(({ isWanted, retryUs }) => isWanted && retryUs <= localUs);
    due.forEach((tile) => (tile.retryUs = localUs + RETRY_US));
    return due.sort((a, b) => squaredFrom(a.square, centre) - squaredFrom(b.square, centre));
  }

  receive({ column, row, contents }: Received<'tile'>): void {
    const tile = this.find(column, row);
    if (tile) {
      this.revision++;
      tile.isWanted = false;
      tile.contents = contents.length > 0 ? unpack(contents, tile.square) : undefined;
    }
  }

  /** Wants some of the tiles afresh. */
  refresh(isStale: (square: Bounds, contents: Contents | undefined) => boolean): void {
    for (const tile of this.tiles) {
      if (!tile.isWanted && isStale(tile.square, tile.contents)) {
        Object.assign(tile, { isWanted: true, retryUs: -Infinity });
      }
    }
  }

  /** Wants every tile afresh, as from a new connection. */
  askAnew(): void {
    this.tiles.forEach((tile) => Object.assign(tile, { isWanted: true, retryUs: -Infinity }));
  }

  at(point: Millimetres): Contents | undefined {
    return this.find(indexOf(point[0]), indexOf(point[2]))?.contents;
  }

  /** The items of one kind that meet an area. One that lies on several tiles is listed for each. */
  gather<Item extends { bounds: Bounds }>(
    area: Bounds,
    itemsOf: (contents: Contents) => Item[],
  ): Item[] {
    const found: Item[] = [];
    for (const { square, contents } of this.tiles) {
      for (const item of contents && meet(area, square) ? itemsOf(contents) : []) {
        if (meet(area, item.bounds)) {
          found.push(item);
        }
      }
    }
    return found;
  }

  /** How far the ground is known in every direction from a point, up to a limit. */
  knownMm(point: Millimetres, limitMm: number): number {
    let squared = limitMm ** 2;
    forEachWithin(point, limitMm, (column, row) => {
      if (!this.find(column, row)?.contents) {
        squared = Math.min(squared, squaredFrom(squareOf(column, row), point));
      }
    });
    return root(squared);
  }

  private find(column: number, row: number): Tile | undefined {
    return this.tiles.find((tile) => tile.column === column && tile.row === row);
  }
}
