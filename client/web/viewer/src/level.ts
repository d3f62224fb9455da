// The level as the server describes it over HTTP, in metres, and the requests that fetch it.
import { pageToken } from './token.ts';

export type Triple = [x: number, y: number, z: number];
export type Pair = [x: number, z: number];

export interface Point {
  x: number;
  y: number;
  z: number;
}

export interface PolygonGround {
  kind: 'polygon';
  y: number;
  /** The boundary, and then the holes. */
  rings: Pair[][];
}

export interface GridGround {
  kind: 'grid';
  origin: Triple;
  columns: number;
  rows: number;
  cell: number;
  /** `data` has one cell in this many along each axis. */
  stride: number;
  /** By kind, from kind 1 on. */
  costs: number[];
  /** Each cell's kind, where 0 is blocked. */
  data: ArrayBuffer;
}

export interface MeshGround {
  kind: 'mesh';
  /** See `readTriangles`. */
  data: ArrayBuffer;
}

export type Ground = PolygonGround | GridGround | MeshGround;

export interface LevelShape {
  kind: 'box' | 'cylinder' | 'outline';
  /** A cylinder has its radius in x and z. For every kind, y is the height. */
  size: Triple;
  outline: Pair[];
}

export interface Edge {
  from: number;
  to: number;
  passable: boolean;
  one_way: boolean;
  bypass: 'none' | 'left' | 'right' | 'both';
  bypass_width: number;
  max_radius: number | null;
  kind: 'walk' | 'jump' | 'drop' | 'climb';
  lock: number | null;
  speed: number | null;
  cost: number;
}

export interface Model {
  name: string | null;
  shape: LevelShape | null;
  nodes: Triple[];
  edges: Edge[];
}

export interface Placement {
  id: string;
  model: number;
  at: Triple;
  yaw: number;
  dynamic: boolean;
  sensor: boolean;
  lock: number | null;
  layer: number | null;
  patrol: { points: Triple[]; speed: number } | null;
}

export interface Area {
  ring: Pair[];
  /** The heights between which it prices the ground, or null for all. */
  y: [low: number, high: number] | null;
  cost: number;
}

export interface Level {
  name: string | null;
  radius: number;
  radii: number[];
  /** The side of the smallest zones in cells, or 0 if the zone planner does not serve it. */
  zone: number;
  height: number;
  ground: Ground[];
  models: Model[];
  objects: Placement[];
  areas: Area[];
  spawns: Triple[];
}

/** A place where two islands nearly join, as `wend check` reports it. */
export interface NearMiss {
  kind: string;
  at: Triple;
  text: string;
  /** The square metres that it cuts off. */
  area: number;
}

export interface Explanation {
  status: 'reached' | 'partial' | 'no_start';
  points: Triple[];
  /** The route as it would be with no dynamic objects. */
  route: Triple[];
  /** Both ends of each edge. */
  merged: Triple[];
  impassable: Triple[];
}

/** An HTTP request that the server refused. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, cause: string) {
    super(cause);
    this.status = status;
  }
}

/** Addresses are relative, so that a proxy may serve the pages under any path. */
export async function request(address: string, options?: RequestInit): Promise<Response> {
  const token = pageToken();
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (!response.ok) {
    throw new HttpError(response.status, (await response.text()).trim());
  }
  return response;
}

/** Grids and meshes come without their `data`, which `fetchGroundData` adds. */
export async function fetchLevel(): Promise<Level> {
  return (await (await request('view/level')).json()) as Level;
}

export async function fetchGroundData(level: Level): Promise<void> {
  for (const [index, piece] of level.ground.entries()) {
    if (piece.kind !== 'polygon') {
      piece.data = await (await request(`view/ground?piece=${index}`)).arrayBuffer();
    }
  }
}

/** Turns three corners a triangle, in little-endian millimetres, into metres. */
export function readTriangles(data: ArrayBuffer): Float32Array {
  const view = new DataView(data);
  return Float32Array.from({ length: data.byteLength / 4 }, (_, i) => {
    return view.getInt32(i * 4, true) / 1000;
  });
}

export async function fetchCells(radius: number): Promise<Float32Array> {
  return readTriangles(await (await request(`view/cells?radius=${radius}`)).arrayBuffer());
}

/** Those that cut off the most come first. */
export async function fetchNearMisses(radius: number): Promise<NearMiss[]> {
  return (await (await request(`view/misses?radius=${radius}`)).json()) as NearMiss[];
}

export async function fetchExplanation(from: Point, to: Point, radius: number) {
  const text = (point: Point) => [point.x, point.y, point.z].map((n) => n.toFixed(3)).join();
  const address = `view/explain?from=${text(from)}&to=${text(to)}&radius=${radius}`;
  return (await (await request(address)).json()) as Explanation;
}
