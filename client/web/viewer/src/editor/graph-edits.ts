// What the editor can do to an object's graph. Each edit rewrites only the numbers that it must.
import { between, distance, pointOf } from '../geometry.ts';
import type { Edge, Point, Triple } from '../level.ts';
import { modelPath, rounded, SHAPE_KEYS, withOptional, withPoint } from './edits.ts';
import type { Edit } from './edits.ts';
import { valueAt, withoutValue, withValue } from './json-text.ts';
import type { Path } from './json-text.ts';
import { edgeDefaults } from './level-reader.ts';
import type { FileEdge } from './level-reader.ts';

/** A point this near to a node or an edge, in metres, is on it. */
export const JOIN_DISTANCE = 0.05;

/** A graph within a text. Each method changes `text`. */
class GraphText {
  text: string;
  private readonly model: Path;

  constructor(text: string, model: Path) {
    this.text = text;
    this.model = model;
  }

  get nodes(): Triple[] {
    return (valueAt(this.text, this.path('nodes')) ?? []) as Triple[];
  }

  get edges(): FileEdge[] {
    return (valueAt(this.text, this.path('edges')) ?? []) as FileEdge[];
  }

  path(...keys: Path): Path {
    return [...this.model, 'graph', ...keys];
  }

  set(keys: Path, value: unknown): void {
    this.text = withValue(this.text, this.path(...keys), value);
  }

  remove(...keys: Path): void {
    this.text = withoutValue(this.text, this.path(...keys));
  }

  addNode({ x, y, z }: Point): number {
    const { length } = this.nodes;
    this.set(['nodes', -1], rounded([x, y, z]));
    return length;
  }

  /** The new half goes last, since hosts open and close edges by their indices. */
  split(index: number, at: Point): number {
    const edge = this.edges[index];
    const middle = this.addNode(at);
    this.set(['edges', index, 'to'], middle);
    this.set(['edges', -1], { ...edge, from: middle });
    return middle;
  }

  /** Returns the node at a point. It adds one if there is none, and splits any walk there. */
  nodeAt(point: Point): number {
    const nodes = this.nodes.map(pointOf);
    const node = nodes.findIndex((other) => distance(other, point) < JOIN_DISTANCE);
    if (node >= 0) {
      return node;
    }
    const edge = this.edges.findIndex(
      ({ from, to, kind = 'walk' }) => kind === 'walk' && liesOn(nodes[from], nodes[to], point),
    );
    return edge >= 0 ? this.split(edge, point) : this.addNode(point);
  }

  /** Nodes that are left with no edge go too. So does a graph with no edge. */
  removeEdges(doomed: (edge: FileEdge, index: number) => boolean, node?: number): void {
    const { nodes, edges } = this;
    const kept = edges.filter((edge, index) => !doomed(edge, index));
    if (kept.length === 0) {
      if (SHAPE_KEYS.every((key) => valueAt(this.text, [...this.model, key]) === undefined)) {
        throw new Error('This edge is all that the model has. Remove the object instead.');
      }
      return this.remove();
    }
    const ends = (list: FileEdge[]) => new Set(list.flatMap(({ from, to }) => [from, to]));
    const [usedBefore, used] = [ends(edges), ends(kept)];
    const gone = [...nodes.keys()].filter((i) => i === node || (usedBefore.has(i) && !used.has(i)));
    for (const index of [...edges.keys()].filter((i) => doomed(edges[i], i)).reverse()) {
      this.remove('edges', index);
    }
    for (const index of [...gone].reverse()) {
      this.remove('nodes', index);
    }
    const renumber = (index: number) => index - gone.filter((other) => other < index).length;
    this.set(
      ['edges'],
      kept.map((edge) => ({ ...edge, from: renumber(edge.from), to: renumber(edge.to) })),
    );
  }
}

function liesOn(a: Point, b: Point, point: Point): boolean {
  const [length, fromA, fromB] = [distance(a, b), distance(a, point), distance(b, point)];
  const share = (length ** 2 + fromA ** 2 - fromB ** 2) / (2 * length ** 2);
  return distance(between(a, b, Math.min(Math.max(share, 0), 1)), point) < JOIN_DISTANCE;
}

function changeGraph(object: number, change: (graph: GraphText) => void): Edit {
  return (text, level) => {
    const graph = new GraphText(text, modelPath(level, object));
    change(graph);
    return graph.text;
  };
}

export function moveNode(object: number, node: number, to: Triple): Edit {
  return changeGraph(object, (graph) => {
    graph.text = withPoint(graph.text, graph.path('nodes', node), to);
  });
}

/** An edge that becomes a jump or a drop loses its bypass, since nobody can step off one. */
export function setEdgeKey<Key extends Exclude<keyof Edge, 'from' | 'to'>>(
  object: number,
  index: number,
  key: Key,
  value: Edge[Key],
): Edit {
  return changeGraph(object, (graph) => {
    const usual = edgeDefaults(graph.edges[index].kind)[key];
    graph.text = withOptional(graph.text, graph.path('edges', index, key), value, usual);
    if (key === 'kind' && (value === 'jump' || value === 'drop')) {
      graph.remove('edges', index, 'bypass');
      graph.remove('edges', index, 'bypass_width');
    }
  });
}

/** Joins two points by way of each node that lies between them, and adds no edge that exists. */
export function addEdge(object: number, start: Triple, end: Triple): Edit {
  return changeGraph(object, (graph) => {
    const original = graph.text;
    const [first, last] = [start, end].map((point) => graph.nodeAt(pointOf(point)));
    const [nodes, edges] = [graph.nodes.map(pointOf), graph.edges];
    const isJoined = (a: number, b: number) =>
      distance(nodes[a], nodes[b]) < JOIN_DISTANCE ||
      edges.some(({ from, to }) => (from === a && to === b) || (from === b && to === a));
    const stops = [...nodes.keys()]
      .filter((node) => liesOn(nodes[first], nodes[last], nodes[node]))
      .sort((a, b) => distance(nodes[first], nodes[a]) - distance(nodes[first], nodes[b]));
    const missing = stops
      .slice(1)
      .map((to, index) => ({ from: stops[index], to }))
      .filter(({ from, to }) => !isJoined(from, to));
    if (missing.length === 0 || isJoined(first, last)) {
      graph.text = original;
      return;
    }
    for (const edge of missing) {
      graph.set(['edges', -1], edge);
    }
  });
}

export function splitEdge(object: number, index: number): Edit {
  return changeGraph(object, (graph) => {
    const { nodes, edges } = graph;
    const { from, to } = edges[index];
    graph.split(index, between(pointOf(nodes[from]), pointOf(nodes[to]), 0.5));
  });
}

export function reverseEdge(object: number, index: number): Edit {
  return changeGraph(object, (graph) => {
    const edge = graph.edges[index];
    const sides = edge.bypass === 'left' || edge.bypass === 'right';
    graph.set(['edges', index], {
      ...edge,
      from: edge.to,
      to: edge.from,
      ...(sides && { bypass: edge.bypass === 'left' ? 'right' : 'left' }),
    });
  });
}

export function removeEdge(object: number, index: number): Edit {
  return changeGraph(object, (graph) => graph.removeEdges((_, other) => other === index));
}

export function removeNode(object: number, node: number): Edit {
  return changeGraph(object, (graph) =>
    graph.removeEdges(({ from, to }) => from === node || to === node, node),
  );
}
