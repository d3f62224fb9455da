// Folds another node's fresh view into the one that a client has, so that the game hears only of
// what differs. Everything is marked stale, the fresh view clears the marks, and what keeps its
// mark is gone. An object is known again by its name, and keeps the id that the game saw first.
import type { Events, WorldObject } from './types.ts';

/** No node has this many objects. */
const FIRST_SPARE_ID = 2 ** 30;
/** Later repaints are not remembered, so the game hears of them again, which does no harm. */
const PAINT_LIMIT = 4096;

type Edge = Events['edge'];

/** For the plain data of events. */
export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export class Merge {
  active = false;
  staleCharacters = new Set<number>();
  /** Their ids, by name. */
  staleObjects = new Map<string, number>();
  private readonly staleEdges = new Set<Edge>();
  /** The game's ids for objects, by the node's numbers. */
  private readonly ids = new Map<number, number>();
  private spareId = FIRST_SPARE_ID;
  /** What the game has been told of: edges that are not as the world file has them, and repaints. */
  private readonly edges = new Map<string, Edge>();
  private readonly paints: string[] = [];
  private paintsPassed = 0;

  begin(characters: Iterable<number>, objects: WorldObject[]): void {
    this.active = true;
    this.staleCharacters = new Set(characters);
    this.staleObjects = new Map(objects.map(({ name, id }) => [name, id]));
    this.edges.forEach((edge) => this.staleEdges.add(edge));
    this.ids.clear();
    this.paintsPassed = 0;
  }

  /** The game's id for an object of the node's, or one that stands for nothing in view. */
  idOf(number: number, inView: Map<number, unknown>): number {
    return this.ids.get(number) ?? (inView.has(number) ? this.spareId++ : number);
  }

  numberOf(id: number): number {
    return [...this.ids].find(([, known]) => known === id)?.[0] ?? id;
  }

  /** Gives an object that comes into view, or has changed, its id. */
  admit(number: number, name: string, inView: Map<number, unknown>): number {
    const id = this.ids.get(number) ?? this.staleObjects.get(name) ?? this.idOf(number, inView);
    this.ids.set(number, id);
    this.staleObjects.delete(name);
    return id;
  }

  /** Returns the id that the object had. */
  dismiss(number: number): number | undefined {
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

  /** An edge is only ever told of when it changes, or differs from the world file. */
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

  /** A fresh view has the repaints in their order, less those that a later one covers. */
  isNewPaint(paint: Events['cells']): boolean {
    const text = JSON.stringify(paint);
    const index = this.active ? this.paints.indexOf(text, this.paintsPassed) : -1;
    if (index < 0 && this.paints.length < PAINT_LIMIT) {
      this.paints.push(text);
    }
    this.paintsPassed = index < 0 ? this.paints.length : index + 1;
    return index < 0;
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
