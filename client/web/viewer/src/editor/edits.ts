// What the editor can do to a world file. Each edit takes the file's text and returns the next.
import { rectangle } from '../geometry.ts';
import type { Edge, LevelShape, Pair, Triple } from '../level.ts';
import { valueAt, withoutValue, withValue } from './json-text.ts';
import type { Path } from './json-text.ts';

export type Edit = (text: string) => string;

interface Graph {
  nodes: Triple[];
  edges: Partial<Edge>[];
}

interface Entry {
  id: string;
  model?: string;
  patrol?: { points: number[][] };
}

const SHAPE_KEYS = ['box', 'cylinder', 'outline', 'height', 'mesh', 'scale', 'up'];
const EDGE_DEFAULTS: Partial<Edge> = {
  passable: true,
  bypass: 'none',
  bypass_width: 2,
  max_radius: null,
};

export function rounded<Numbers extends number[]>(numbers: Numbers): Numbers {
  return numbers.map((value) => Math.round(value * 1000) / 1000) as Numbers;
}

function entries(text: string): Entry[] {
  return (valueAt(text, ['objects']) ?? []) as Entry[];
}

/** Returns false for an object that comes from a level file. */
export function isInFile(text: string, id: string): boolean {
  return entries(text).some((entry) => entry.id === id);
}

function objectPath(text: string, id: string): Path {
  const index = entries(text).findIndex((entry) => entry.id === id);
  if (index < 0) {
    throw new Error(`${id} is not an object of this file.`);
  }
  return ['objects', index];
}

/** Where an object's shape and graph are written: in its model, or else in place. */
function modelPath(text: string, id: string): Path {
  const path = objectPath(text, id);
  const { model } = valueAt(text, path) as Entry;
  return model === undefined ? path : ['models', model];
}

export function freeName(stem: string, taken: (string | null)[]): string {
  const names = new Set(taken);
  let number = 1;
  while (names.has(`${stem}-${number}`)) {
    number++;
  }
  return `${stem}-${number}`;
}

export function addModel(name: string, model: object): Edit {
  return (text) => withValue(text, ['models', name], model);
}

export function addObject(id: string, model: string, at: Triple): Edit {
  return (text) => withValue(text, ['objects', -1], { id, model, at: rounded(at) });
}

export function removeObject(id: string): Edit {
  return (text) => withoutValue(text, objectPath(text, id));
}

/** `undefined` takes the key out. */
export function setObjectKey(id: string, key: 'id' | 'yaw' | 'dynamic', value: unknown): Edit {
  return (text) => {
    const path = [...objectPath(text, id), key];
    return value === undefined ? withoutValue(text, path) : withValue(text, path, value);
  };
}

/** A patrol moves with its object. */
export function moveObject(id: string, from: Triple, to: Triple): Edit {
  return (text) => {
    const path = objectPath(text, id);
    const shift = to.map((value, axis) => value - from[axis]);
    const points = (valueAt(text, path) as Entry).patrol?.points.map((point) => {
      const offsets = point.length === 2 ? [shift[0], shift[2]] : shift;
      return rounded(point.map((value, axis) => value + offsets[axis]));
    });
    const moved = withValue(text, [...path, 'at'], rounded(to));
    return points ? withValue(moved, [...path, 'patrol', 'points'], points) : moved;
  };
}

export function setShapeKey(id: string, key: Path, value: number | number[]): Edit {
  return (text) => withValue(text, [...modelPath(text, id), ...key], value);
}

export function setOutline(id: string, outline: Pair[], height: number): Edit {
  return (text) => {
    const path = modelPath(text, id);
    const others = SHAPE_KEYS.filter((key) => key !== 'outline' && key !== 'height');
    text = withValue(text, [...path, 'outline'], outline.map(rounded));
    text = withValue(text, [...path, 'height'], height);
    return others.reduce((rest, key) => withoutValue(rest, [...path, key]), text);
  };
}

export function outlineFromBounds(id: string, { outline, size }: LevelShape): Edit {
  const [xs, zs] = [outline.map(([x]) => x), outline.map(([, z]) => z)];
  const bounds = rectangle(Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs));
  return setOutline(id, bounds, size[1]);
}

/** Returns true if the shape is written with this key, and is not made from a mesh. */
export function hasShapeKey(text: string, id: string, key: string): boolean {
  return valueAt(text, [...modelPath(text, id), key]) !== undefined;
}

export function moveNode(id: string, node: number, to: Triple): Edit {
  return (text) => withValue(text, [...modelPath(text, id), 'graph', 'nodes', node], rounded(to));
}

export function setEdgeKey<Key extends keyof Edge>(
  id: string,
  edge: number,
  key: Key,
  value: Edge[Key],
): Edit {
  return (text) => {
    const owner = [...modelPath(text, id), 'graph', 'edges', edge];
    const path = [...owner, key];
    const isDrop = valueAt(text, [...owner, 'kind']) === 'drop';
    const defaults: Partial<Edge> = { ...EDGE_DEFAULTS, one_way: isDrop };
    return value === defaults[key] ? withoutValue(text, path) : withValue(text, path, value);
  };
}

/** Drops nodes that are left with no edge. A graph with no edge goes, as does an empty model. */
function changeGraph(id: string, change: (graph: Graph) => void): Edit {
  return (text) => {
    const owner = modelPath(text, id);
    const graph = (valueAt(text, [...owner, 'graph']) ?? { nodes: [], edges: [] }) as Graph;
    const usedNodes = () => new Set(graph.edges.flatMap(({ from, to }) => [from, to]));
    const usedBefore = usedNodes();
    change(graph);
    if (graph.edges.length === 0) {
      if (!SHAPE_KEYS.some((key) => valueAt(text, [...owner, key]) !== undefined)) {
        throw new Error('This edge is all that the model has. Remove the object instead.');
      }
      return withoutValue(text, [...owner, 'graph']);
    }
    const used = usedNodes();
    const kept = [...graph.nodes.keys()].filter((node) => used.has(node) || !usedBefore.has(node));
    const renumber = (node = 0) => kept.indexOf(node);
    return withValue(text, [...owner, 'graph'], {
      nodes: kept.map((node) => graph.nodes[node]),
      edges: graph.edges.map((edge) => ({
        ...edge,
        from: renumber(edge.from),
        to: renumber(edge.to),
      })),
    });
  };
}

/** Each end is a node's index, or the place of a new node. */
export function addEdge(id: string, start: number | Triple, end: number | Triple): Edit {
  return changeGraph(id, ({ nodes, edges }) => {
    const [from, to] = [start, end].map((node) =>
      typeof node === 'number' ? node : nodes.push(rounded(node)) - 1,
    );
    if (!edges.some((edge) => edge.from === from && edge.to === to)) {
      edges.push({ from, to });
    }
  });
}

export function splitEdge(id: string, index: number): Edit {
  return changeGraph(id, ({ nodes, edges }) => {
    const { from = 0, to = 0 } = edges[index];
    const middle =
      nodes.push(
        rounded(nodes[from].map((value, axis) => (value + nodes[to][axis]) / 2) as Triple),
      ) - 1;
    // The new half goes last, since hosts open and close edges by their indices.
    edges.push({ ...edges[index], from: middle });
    edges[index].to = middle;
  });
}

export function reverseEdge(id: string, index: number): Edit {
  return changeGraph(id, ({ edges }) => {
    const edge = edges[index];
    [edge.from, edge.to] = [edge.to, edge.from];
    if (edge.bypass === 'left' || edge.bypass === 'right') {
      edge.bypass = edge.bypass === 'left' ? 'right' : 'left';
    }
  });
}

export function removeEdge(id: string, index: number): Edit {
  return changeGraph(id, ({ edges }) => edges.splice(index, 1));
}

export function removeNode(id: string, node: number): Edit {
  return changeGraph(id, (graph) => {
    graph.edges = graph.edges.filter(({ from, to }) => from !== node && to !== node);
  });
}
