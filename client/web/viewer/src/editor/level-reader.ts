// Turns a draft's text into a level at once, so that no edit waits for the server to be shown.
// What only the server's loader can know is taken from the last level that it sent.
import { circle, rectangle } from '../geometry.ts';
import type { Area, Edge, Level, LevelShape, Model, Pair, Placement, Triple } from '../level.ts';
import { parse } from './json-text.ts';

export interface FileModel {
  box?: Triple;
  cylinder?: { radius: number; height: number };
  outline?: Pair[];
  height?: number;
  mesh?: string;
  scale?: number;
  up?: string;
  graph?: { nodes: Triple[]; edges: FileEdge[] };
}

export type FileEdge = Partial<Edge> & Pick<Edge, 'from' | 'to'>;

export interface FileObject extends FileModel {
  id: string;
  model?: string;
  at?: Pair | Triple;
  yaw?: number;
  dynamic?: boolean;
  sensor?: boolean;
  lock?: number;
  layer?: number;
  patrol?: { points: (Pair | Triple)[]; speed: number };
}

export type Rect = [minX: number, minZ: number, maxX: number, maxZ: number];

export interface FileArea {
  rect?: Rect;
  polygon?: Pair[];
  y?: [low: number, high: number];
  cost: number;
}

interface WorldFile {
  models: Record<string, FileModel>;
  objects: FileObject[];
  areas: FileArea[];
  spawns?: (Pair | Triple)[];
}

/** The file's objects come first, in its order, and then those that its level files bring. */
export interface DraftLevel extends Level {
  file: WorldFile;
}

/** The values of the keys that an edge leaves out. */
export function edgeDefaults(kind: Edge['kind'] = 'walk'): Omit<Edge, 'from' | 'to'> {
  return {
    kind: 'walk',
    passable: true,
    one_way: kind === 'drop',
    bypass: 'none',
    bypass_width: 2,
    max_radius: null,
    lock: null,
    speed: null,
    cost: 1,
  };
}

export function areaOf({ rect, polygon = [], y, cost }: FileArea): Area {
  return { ring: rect ? rectangle(...rect) : polygon, y: y ?? null, cost };
}

function parseFile(text: string): WorldFile {
  return { models: {}, objects: [], areas: [], ...(parse(text) as Partial<WorldFile>) };
}

function meshKey({ mesh, scale, up }: FileModel): string {
  return JSON.stringify([mesh, scale, up]);
}

export class LevelReader {
  /** The heights of the points that are written as [x, z]. */
  private readonly heights = new Map<string, number>();
  private readonly meshShapes = new Map<string, LevelShape | null>();
  /** This has only what the level files bring. */
  private base: Level;

  /** `level` is what the server made of `text`. */
  constructor(text: string, level: Level) {
    this.base = { ...level, spawns: [] };
    this.learn(text, level);
  }

  learn(text: string, level: Level): void {
    const file = parseFile(text);
    const loaded = new Map(level.objects.map((object) => [object.id, object]));
    const named = new Map(level.models.map((model) => [model.name, model]));
    for (const [name, model] of Object.entries(file.models)) {
      this.learnShape(model, named.get(name));
    }
    for (const entry of file.objects) {
      const { at, model, patrol } = loaded.get(entry.id) as Placement;
      loaded.delete(entry.id);
      this.learnShape(entry, level.models[model]);
      this.learnHeights(entry.at && [entry.at], [at]);
      this.learnHeights(entry.patrol?.points, patrol?.points ?? []);
    }
    this.learnHeights(file.spawns, level.spawns);
    this.base = {
      ...this.base,
      models: level.models,
      objects: [...loaded.values()],
      areas: level.areas.slice(0, level.areas.length - file.areas.length),
      spawns: file.spawns ? this.base.spawns : level.spawns,
    };
  }

  read(text: string): DraftLevel {
    const { base } = this;
    const file = parseFile(text);
    const models = Object.entries(file.models).map(([name, model]) => this.model(name, model));
    const named = new Map(models.map(({ name }, index) => [name, index]));
    const add = (model: Model) => models.push(model) - 1;
    const objects = [
      ...file.objects.map((entry) =>
        this.placement(entry, named.get(entry.model ?? null) ?? add(this.model(null, entry))),
      ),
      ...base.objects.map((object) => ({ ...object, model: add(base.models[object.model]) })),
    ];
    const areas = [...base.areas, ...file.areas.map(areaOf)];
    const spawns = file.spawns?.map((point) => this.triple(point)) ?? base.spawns;
    return { ...base, file, models, objects, areas, spawns };
  }

  private learnShape(written: FileModel, loaded: Model | undefined): void {
    if (written.mesh !== undefined && loaded) {
      this.meshShapes.set(meshKey(written), loaded.shape);
    }
  }

  private learnHeights(written: (Pair | Triple)[] | undefined, loaded: Triple[]): void {
    for (const [index, point] of written?.entries() ?? []) {
      if (point.length === 2) {
        this.heights.set(point.join(), loaded[index][1]);
      }
    }
  }

  private triple(point: Pair | Triple): Triple {
    return point.length === 3 ? point : [point[0], this.heights.get(point.join()) ?? 0, point[1]];
  }

  private shape(model: FileModel): LevelShape | null {
    const { box, cylinder, outline, height = 0 } = model;
    if (box) {
      const [x, z] = [box[0] / 2, box[2] / 2];
      return { kind: 'box', size: box, outline: rectangle(-x, -z, x, z) };
    }
    if (cylinder) {
      const { radius } = cylinder;
      return { kind: 'cylinder', size: [radius, cylinder.height, radius], outline: circle(radius) };
    }
    return outline
      ? { kind: 'outline', size: [0, height, 0], outline }
      : (this.meshShapes.get(meshKey(model)) ?? null);
  }

  private model(name: string | null, model: FileModel): Model {
    const { nodes = [], edges = [] } = model.graph ?? {};
    return {
      name,
      shape: this.shape(model),
      nodes,
      edges: edges.map((edge) => ({ ...edgeDefaults(edge.kind), ...edge })),
    };
  }

  private placement(entry: FileObject, model: number): Placement {
    const { id, yaw = 0, sensor = false, lock = null, layer = null } = entry;
    const points = entry.patrol?.points.map((point) => this.triple(point)) ?? [];
    const patrol = entry.patrol ? { points, speed: entry.patrol.speed } : null;
    const at = entry.at ? this.triple(entry.at) : points[0];
    const object = { id, model, at, yaw, sensor, lock, layer, patrol, dynamic: false };
    return { ...object, dynamic: entry.dynamic === true || mustBeDynamic(object) };
  }
}

export function mustBeDynamic({ sensor, lock, layer, patrol }: Placement): boolean {
  return sensor || lock !== null || layer !== null || patrol !== null;
}
