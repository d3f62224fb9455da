// What is drawn over the world to show the planner at work.
import * as THREE from 'three';
import type { Client, Path } from 'wend-client';
import { distanceToBounds, grow, pointOf, ringInWorld } from '../geometry.ts';
import { fetchCells } from '../level.ts';
import type { GridGround, Level, Point, Triple } from '../level.ts';
import { drawLink } from '../scene/walkways.ts';
import { Lines } from '../scene/lines.ts';
import { PALETTE, reasonColor } from '../scene/palette.ts';
import { report } from '../ui/dom.ts';
import { Explainer } from './explainer.ts';
import { NearMisses } from './near-misses.ts';
import { OverlayPanel } from './overlay-panel.ts';
import type { SceneSync } from './scene-sync.ts';

/** With more characters than this, only the page's own has a bold path. */
const BOLD_PATH_LIMIT = 30;
const MARKER_MS = 4000;
const MARKER_LIMIT = 300;
const REPLANS = ['collision', 'blocked', 'pushed'];
/** The server replans just before a contact, so the object is then within this many metres. */
const CONTACT_REACH = 1;
/** Each level of zones is this many times wider than the one below. */
const ZONE_GROWTH = 4;
const ZONE_LINE_LIMIT = 600;

export class Overlays {
  /** The newest paths that an object has caused. */
  markers: Path[] = [];
  private readonly sync: SceneSync;
  private readonly panel: OverlayPanel;
  private readonly nearMisses: NearMisses;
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
  private cellsRadius: number | undefined;
  private graphsKey = '';

  constructor(sync: SceneSync) {
    this.sync = sync;
    this.panel = new OverlayPanel(sync.world);
    this.nearMisses = new NearMisses(sync.world);
    this.cells.position.y = 0.06;
    this.bold.renderOrder = 1;
    sync.world.viewport.scene.add(this.bold, this.fine, this.staticGraphs, this.zones, this.cells);
  }

  attach(client: Client): void {
    client.on('reset', () => (this.markers = []));
    client.on('path', (path) => {
      if (REPLANS.includes(path.reason)) {
        this.explainer.notice(path.character);
        if (path.reason === 'collision' || this.startsAtObject(path, client)) {
          this.markers = [...this.markers.slice(1 - MARKER_LIMIT), path];
        }
      }
    });
  }

  show(level: Level): void {
    const grid = level.ground.find((piece) => piece.kind === 'grid');
    this.panel.show(level);
    this.nearMisses.show(undefined);
    this.cellsRadius = undefined;
    this.graphsKey = '';
    this.zones.empty();
    if (grid && level.zone > 0) {
      this.drawZones(grid, level.zone);
    }
  }

  /** Graphs, cells and near misses are those for the size of the `chosen` character. */
  update(client: Client, level: Level, chosen: number | undefined): void {
    const radius = client.radius(chosen ?? 0) ?? level.radius;
    this.bold.empty();
    this.fine.empty();
    this.staticGraphs.visible = this.panel.shows('graphs');
    this.sync.crowd.arrows.visible = this.panel.shows('facing');
    this.zones.visible = this.panel.shows('zones');
    this.cells.visible = this.panel.shows('cells');
    this.nearMisses.show(this.panel.shows('misses') ? radius : undefined);
    if (this.panel.shows('paths')) {
      this.drawPaths(client);
    }
    if (this.panel.shows('markers')) {
      this.drawMarkers(client);
    }
    if (this.panel.shows('graphs')) {
      this.drawGraphs(radius);
    }
    if (this.panel.shows('merged') || this.panel.shows('impassable')) {
      this.explainer.update(client, this.sync.revision, chosen);
      this.drawExplanations(client, chosen);
    }
    if (this.panel.shows('cells') && this.cellsRadius !== radius) {
      this.cellsRadius = radius;
      this.loadCells(radius).catch(report);
    }
  }

  /** The lines that others may add to for this frame, after `update`. */
  get lines(): Lines {
    return this.bold;
  }

  /** One who only makes way for another character is `blocked` or `pushed` too, and has hit nothing. */
  private startsAtObject({ character, points: [start] }: Path, client: Client): boolean {
    const reach = (client.radius(character) ?? 0) + CONTACT_REACH;
    for (const object of this.sync.objects.values()) {
      const solid = object.dynamic && !object.sensor && this.sync.world.solids.all.get(object.name);
      // An object that has just been moved is still drawn at its old place.
      if (
        solid &&
        distanceToBounds(object.patrol ? solid : object, solid.shape.outline, start) < reach
      ) {
        return true;
      }
    }
    return false;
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
      const standsOut = positions.size <= BOLD_PATH_LIMIT || client.owns(id);
      (standsOut ? this.bold : this.fine).line([at, ...ahead], color);
      if (standsOut && path.reason !== 'steer') {
        this.fine.ring(ahead[ahead.length - 1], ringRadius, color);
      }
    }
  }

  private drawMarkers(client: Client): void {
    const size = this.sync.world.viewport.range / 200;
    for (const { character, startMs, points } of this.markers) {
      const age = Math.max(client.timeMs - startMs, 0) / MARKER_MS;
      if (age < 1 && this.sync.shows(client.character(character)?.layer)) {
        const color = reasonColor('collision')
          .clone()
          .lerp(PALETTE.ground, age ** 2);
        this.bold.cross(points[0], size / 2, color);
        this.fine.ring(points[0], size * (2.2 - 1.5 * (1 - age) ** 6), color);
      }
    }
  }

  private drawGraphs(radius: number): void {
    const { solids, walkways } = this.sync.world;
    const key = `${radius} ${this.sync.objects.size} ${this.sync.layer}`;
    const redrawsStatic = key !== this.graphsKey;
    this.graphsKey = key;
    if (redrawsStatic) {
      this.staticGraphs.empty();
    }
    for (const { name, dynamic, patrol } of this.sync.objects.values()) {
      const solid = solids.all.get(name);
      if (solid && !solid.sensor && (dynamic || redrawsStatic)) {
        const ring = ringInWorld(solid, grow(solid.shape.outline, radius));
        (dynamic ? this.fine : this.staticGraphs).loop(ring, PALETTE.graph);
      }
      if (solid && patrol) {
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
      if (!this.sync.crowd.positions.has(id)) {
        continue;
      }
      if (this.panel.shows('merged')) {
        drawEdges(this.fine, answer.merged, PALETTE.merged);
      }
      if (
        this.panel.shows('merged') &&
        id === chosen &&
        answer.merged.length > 0 &&
        client.path(id)
      ) {
        this.fine.dashed(answer.route.map(pointOf), PALETTE.route);
      }
      if (this.panel.shows('impassable')) {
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
