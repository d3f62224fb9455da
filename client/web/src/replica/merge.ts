// Merges another node's fresh view into the one that a client has, so that the game gets events
// only for what differs. Everything is first flagged as stale. The fresh view clears the flag of
// each item that it has, and the rest are removed. Objects are matched by name, and keep the id
// that the game saw first.
import type { Events, WorldObject } from '../types.ts';

/** Spare ids start here, since no node has this many objects. */
const FIRST_SPARE_ID = 2 ** 30;
/**
 * Paints beyond this count are not remembered, so their events are raised again after a hand-off,
 * which does no harm.
 */
const PAINT_LIMIT = 4096;

type Edge = Events['edge'];

/** Compares plain data, such as that of events. */
export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export class Merge {
  active = false;
  staleCharacters = new Set<number>();
  /** The ids of the stale objects, by name. */
  staleObjects = new Map<string, number>();
  private readonly staleEdges = new Set<Edge>();
  /** The ids that the game knows, by the ids that the node uses. */
  private readonly ids = new Map<number, number>();
  private spareId = FIRST_SPARE_ID;
  /**
   * The edges that differ from the world file, and the paints, that the game has had events for.
   */
  private readonly edges = new Map<string, Edge>();
  private readonly paints: string[] = [];
  private paintsPassed = 0;
  /** The character and the sensor's name of each `entered` that has had no `exited`. */
  private readonly entries = new Set<string>();

  begin(characters: Iterable<number>, objects: WorldObject[]): void {
    this.active = true;
    this.staleCharacters = new Set(characters);
    this.staleObjects = new Map(objects.map(({ name, id }) => [name, id]));
    this.edges.forEach((edge) => this.staleEdges.add(edge));
    this.ids.clear();
    this.paintsPassed = 0;
  }

  /**
   * Returns the game's id for one of the node's objects. An unknown object gets an id that nothing
   * in view has.
   */
  idOf(number: number, inView: Map<number, unknown>): number {
    return this.ids.get(number) ?? (inView.has(number) ? this.spareId++ : number);
  }

  wireIdOf(id: number): number {
    return [...this.ids].find(([, known]) => known === id)?.[0] ?? id;
  }

  /** Returns the game's id for an object that has come into view or changed. */
  assignId(number: number, name: string, inView: Map<number, unknown>): number {
    const id = this.ids.get(number) ?? this.staleObjects.get(name) ?? this.idOf(number, inView);
    this.ids.set(number, id);
    this.staleObjects.delete(name);
    return id;
  }

  /** Forgets an object, and returns the game's id for it. */
  releaseId(number: number): number | undefined {
    const id = this.ids.get(number);
    this.ids.delete(number);
    return id;
  }

  forgetEdges(name: string): void {
    for (const [key, edge] of this.edges) {
      if (edge.name === name) {
        this.forgetEdge(key, edge);
      }
    }
  }

  /**
   * A node sends an edge only when it changes or differs from the world file, so a second change
   * restores it.
   */
  isNewEdge(edge: Edge): boolean {
    const key = `${edge.index} ${edge.name}`;
    const known = this.edges.get(key);
    if (!known) {
      this.edges.set(key, { ...edge });
    } else if (known.passable === edge.passable) {
      this.staleEdges.delete(known);
    } else {
      this.forgetEdge(key, known);
    }
    return known?.passable !== edge.passable;
  }

  /** A fresh view lists the paints in order, without those that a later one covers. */
  isNewPaint(paint: Events['cells']): boolean {
    const text = JSON.stringify(paint);
    const index = this.active ? this.paints.indexOf(text, this.paintsPassed) : -1;
    if (index < 0 && this.paints.length < PAINT_LIMIT) {
      this.paints.push(text);
    }
    this.paintsPassed = index < 0 ? this.paints.length : index + 1;
    return index < 0;
  }

  /** In a cluster, a fresh view may repeat an entry, or be ahead of an exit that is on its way. */
  isNewCrossing(type: 'entered' | 'exited', character: number, name: string): boolean {
    const key = `${character} ${name}`;
    const oldSize = this.entries.size;
    if (type === 'entered') {
      this.entries.add(key);
    } else {
      this.entries.delete(key);
    }
    return this.entries.size !== oldSize;
  }

  /** The edges that the fresh view lacked, as the world file has them. */
  restoredEdges(): Edge[] {
    return Array.from(this.staleEdges, (edge) => ({ ...edge, passable: !edge.passable }));
  }

  end(): void {
    this.active = false;
    this.staleCharacters.clear();
    this.staleObjects.clear();
  }

  private forgetEdge(key: string, edge: Edge): void {
    this.edges.delete(key);
    this.staleEdges.delete(edge);
  }
}
