// What is drawn over the world to show the planner at work.
import * as THREE from 'three';
import type { Client, Path } from 'wend-client';
import { grow, pointOf, ringInWorld } from '../geometry.ts';
import { fetchCells } from '../level.ts';
import type { GridGround, Level, Point, Triple } from '../level.ts';
import { drawLink } from '../scene/walkways.ts';
import { Lines } from '../scene/lines.ts';
import { PALETTE, reasonColor } from '../scene/palette.ts';
import { checkbox, element, report, row, swatch } from '../ui/dom.ts';
import { Explainer } from './explainer.ts';
import type { SceneSync } from './scene-sync.ts';

const MARKER_MS = 4000;
const MARKER_LIMIT = 300;
const REPLANS = ['collision', 'blocked', 'pushed'];
/** Each level of zones is this many times wider than the one below. */
const ZONE_GROWTH = 4;
const ZONE_LINE_LIMIT = 600;

const LAYERS = {
  paths: { label: 'Paths', color: reasonColor('move'), shown: true },
  markers: { label: 'Collision marks', color: reasonColor('collision'), shown: true },
  graphs: { label: 'Object graphs', color: PALETTE.graph, shown: false },
  merged: { label: 'Merged graphs', color: PALETTE.merged, shown: true },
  impassable: { label: 'Impassable edges', color: PALETTE.closed, shown: true },
  cells: { label: 'Cell mesh', color: PALETTE.cells, shown: false },
  zones: { label: 'Zones', color: PALETTE.zones, shown: false },
  costs: { label: 'Terrain costs', color: PALETTE.costly, shown: true },
};
type Layer = keyof typeof LAYERS;

export class Overlays {
  private readonly sync: SceneSync;
  private readonly bold = new Lines(2.6);
  private readonly fine = new Lines(1.4, 0);
  /** These change only with the level or the radius. */
  private readonly staticGraphs = new Lines(1.4, 0);
  private readonly zones = new Lines(1.2, 0.6);
  private readonly cells = new THREE.Mesh(
    new THREE.BufferGeometry(),
    new THREE.MeshBasicMaterial({
      color: PALETTE.cells,
      wireframe: true,
      transparent: true,
      opacity: 0.55,
    }),
  );
  private readonly explainer = new Explainer();
  private markers: Path[] = [];
  private cellsRadius: number | undefined;
  private graphsKey = '';

  constructor(sync: SceneSync) {
    this.sync = sync;
    this.cells.position.y = 0.06;
    this.bold.renderOrder = 1;
    sync.world.viewport.scene.add(this.bold, this.fine, this.staticGraphs, this.zones, this.cells);
  }

  attach(client: Client): void {
    client.on('reset', () => (this.markers = []));
    client.on('path', (path) => {
      if (REPLANS.includes(path.reason)) {
        this.markers = [...this.markers.slice(1 - MARKER_LIMIT), path];
        this.explainer.notice(path.character);
      }
    });
  }

  /**
   * Prepares the overlays for a level, and returns a checkbox for each layer that the level has.
   */
  show(level: Level): HTMLElement[] {
    const grids = level.ground.filter((piece) => piece.kind === 'grid');
    const lacks: Partial<Record<Layer, boolean>> = {
      cells: level.zone > 0,
      zones: level.zone === 0,
      costs: level.zone === 0 && !grids.some(({ costs }) => costs.some((cost) => cost !== 1)),
    };
    this.cellsRadius = undefined;
    this.graphsKey = '';
    this.zones.empty();
    if (level.zone > 0) {
      this.drawZones(grids[0], level.zone);
    }
    return (Object.keys(LAYERS) as Layer[])
      .filter((name) => !lacks[name])
      .map((name) => {
        const layer = LAYERS[name];
        const control = checkbox(layer.shown, (shown) => {
          layer.shown = shown;
          if (name === 'costs') {
            this.sync.world.show('costs', shown);
          }
        });
        return element(
          'div',
          { className: 'layer' },
          swatch(layer.color),
          row(layer.label, control),
        );
      });
  }

  /** Graphs and cells are those for the size of the `chosen` character. */
  update(client: Client, level: Level, chosen: number | undefined): void {
    const radius = client.radius(chosen ?? 0) ?? level.radius;
    this.bold.empty();
    this.fine.empty();
    this.staticGraphs.visible = LAYERS.graphs.shown;
    this.zones.visible = LAYERS.zones.shown;
    this.cells.visible = LAYERS.cells.shown;
    if (LAYERS.paths.shown) {
      this.drawPaths(client);
    }
    if (LAYERS.markers.shown) {
      this.drawMarkers(client.timeMs);
    }
    if (LAYERS.graphs.shown) {
      this.drawGraphs(radius);
    }
    if (LAYERS.merged.shown || LAYERS.impassable.shown) {
      this.explainer.update(client, this.sync.revision, chosen);
      this.drawExplanations(client, chosen);
    }
    if (LAYERS.cells.shown && this.cellsRadius !== radius) {
      this.cellsRadius = radius;
      this.loadCells(radius).catch(report);
    }
  }

  /** The lines that others may add to for this frame, after `update`. */
  get lines(): Lines {
    return this.bold;
  }

  private drawPaths(client: Client): void {
    const ringRadius = this.sync.world.viewport.range / 400;
    const { positions } = this.sync.crowd;
    for (const [id, at] of positions) {
      const path = client.path(id);
      const ahead = client
        .wayAhead(id)
        .slice(1)
        .map((waypoint) => waypoint.position);
      if (!path || ahead.length === 0) {
        continue;
      }
      const color = reasonColor(path.reason);
      const standsOut = positions.size < 100 || client.owns(id);
      (standsOut ? this.bold : this.fine).line([at, ...ahead], color);
      if (standsOut && path.reason !== 'steer') {
        this.fine.ring(ahead[ahead.length - 1], ringRadius, color);
      }
    }
  }

  private drawMarkers(nowMs: number): void {
    const size = this.sync.world.viewport.range / 200;
    for (const { startMs, points, reason } of this.markers) {
      const age = Math.max(nowMs - startMs, 0) / MARKER_MS;
      if (age < 1) {
        const color = reasonColor(reason)
          .clone()
          .lerp(PALETTE.ground, age ** 2);
        this.bold.cross(points[0], size / 2, color);
        this.fine.ring(points[0], size * (2.2 - 1.5 * (1 - age) ** 6), color);
      }
    }
  }

  private drawGraphs(radius: number): void {
    const { solids, walkways } = this.sync.world;
    const key = `${radius} ${this.sync.objects.size}`;
    const redrawsStatic = key !== this.graphsKey;
    this.graphsKey = key;
    if (redrawsStatic) {
      this.staticGraphs.empty();
    }
    for (const { name, dynamic, patrol } of this.sync.objects.values()) {
      const solid = solids.all.get(name);
      if (solid && (dynamic || redrawsStatic)) {
        const ring = ringInWorld(solid, grow(solid.shape.outline, radius));
        (dynamic ? this.fine : this.staticGraphs).loop(ring, PALETTE.graph);
      }
      if (patrol) {
        this.fine.dashed(
          [...patrol.points, ...(patrol.points.length > 2 ? [patrol.points[0]] : [])],
          PALETTE.patrol,
        );
      }
    }
    for (const link of walkways.links) {
      drawLink(this.fine, link);
    }
  }

  private drawExplanations(client: Client, chosen: number | undefined): void {
    const drawEdges = (lines: Lines, ends: Triple[], color: THREE.Color) => {
      for (let i = 0; i + 1 < ends.length; i += 2) {
        lines.segment(pointOf(ends[i]), pointOf(ends[i + 1]), color);
      }
    };
    for (const [id, answer] of this.explainer.answers) {
      if (LAYERS.merged.shown) {
        drawEdges(this.fine, answer.merged, PALETTE.merged);
      }
      if (LAYERS.merged.shown && id === chosen && answer.merged.length > 0 && client.path(id)) {
        this.fine.dashed(answer.route.map(pointOf), PALETTE.route);
      }
      if (LAYERS.impassable.shown) {
        drawEdges(this.bold, answer.impassable, PALETTE.closed);
      }
    }
  }

  private drawZones({ origin, columns, rows, cell }: GridGround, side: number): void {
    const at = (column: number, line: number): Point => ({
      x: origin[0] + column * cell,
      y: origin[1],
      z: origin[2] + line * cell,
    });
    const faint = PALETTE.zones.clone().lerp(PALETTE.ground, 0.75);
    while ((columns + rows) / side > ZONE_LINE_LIMIT) {
      side *= ZONE_GROWTH;
    }
    const colorAt = (cells: number) => (cells % (side * ZONE_GROWTH) === 0 ? PALETTE.zones : faint);
    for (let column = 0; column <= columns; column += side) {
      this.zones.segment(at(column, 0), at(column, rows), colorAt(column));
    }
    for (let line = 0; line <= rows; line += side) {
      this.zones.segment(at(0, line), at(columns, line), colorAt(line));
    }
  }

  private async loadCells(radius: number): Promise<void> {
    const corners = new THREE.BufferAttribute(await fetchCells(radius), 3);
    this.cells.geometry.dispose();
    this.cells.geometry = new THREE.BufferGeometry().setAttribute('position', corners);
  }
}
