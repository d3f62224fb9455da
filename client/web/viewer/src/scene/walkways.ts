// Draws the links of authored graphs: each as a walkway, or as steps if it is steep, and as a line.
import * as THREE from 'three';
import { between, distance, nearestOnSegment, pointOf, RADIANS, toWorld } from '../geometry.ts';
import type { Edge, Level, Point } from '../level.ts';
import type { Lines } from './lines.ts';
import { unwalkedBoxes } from './link-shapes.ts';
import { PALETTE } from './palette.ts';
import { InstancePool, UNIT_BOX } from './instance-pool.ts';

const THICKNESS = 0.2;
const STEP_RISE = 0.25;
const STEP_LIMIT = 64;
const STAIR_SLOPE = 0.4;
/** This keeps a walkway that lies on the ground from flickering through it. */
const CLEARANCE = 0.03;
/** A place this far inside a link's strip is still in it once it is rounded. */
const STRIP_INSET = 0.005;

export interface Link {
  object: string;
  index: number;
  edge: Edge;
  from: Point;
  to: Point;
  passable: boolean;
}

function linksOf(level: Level): Link[] {
  return level.objects.flatMap((object) => {
    const { nodes, edges } = level.models[object.model];
    const pose = { at: pointOf(object.at), yaw: object.yaw };
    return edges.map((edge, index) => {
      const [from, to] = [toWorld(pose, nodes[edge.from]), toWorld(pose, nodes[edge.to])];
      return { object: object.id, index, edge, from, to, passable: edge.passable };
    });
  });
}

/** The point moved to the left of someone who walks the link. */
function aside({ from, to }: Link, point: Point, left: number): Point {
  const scale = left / (Math.hypot(to.x - from.x, to.z - from.z) || 1);
  return { ...point, x: point.x + (to.z - from.z) * scale, z: point.z - (to.x - from.x) * scale };
}

function stripWidth(edge: Edge, side: 'left' | 'right'): number {
  return edge.bypass === side || edge.bypass === 'both' ? edge.bypass_width : 0;
}

/** The place nearest to a point, seen from above, at which a character may stand on a link. */
export function nearestOnLink(link: Link, point: Point): Point {
  const foot = nearestOnSegment(link.from, link.to, point);
  const unit = aside(link, foot, 1);
  const left = (point.x - foot.x) * (unit.x - foot.x) + (point.z - foot.z) * (unit.z - foot.z);
  const room = Math.max(stripWidth(link.edge, left > 0 ? 'left' : 'right') - STRIP_INSET, 0);
  return aside(link, foot, Math.sign(left) * Math.min(Math.abs(left), room));
}

export function drawLink(lines: Lines, link: Link, color = PALETTE.graph): void {
  const lineColor = link.passable || color !== PALETTE.graph ? color : PALETTE.closed;
  lines.segment(link.from, link.to, lineColor);
  lines.ring(link.from, 0.2, lineColor);
  lines.ring(link.to, 0.2, lineColor);
  if (link.edge.one_way) {
    const tip = between(link.from, link.to, 0.5 + 0.6 / distance(link.from, link.to));
    const middle = between(link.from, link.to, 0.5);
    lines.line([aside(link, middle, 0.4), tip, aside(link, middle, -0.4)], lineColor);
  }
}

export class Walkways extends THREE.Group {
  links: Link[] = [];
  private readonly boxes = new InstancePool<{ link: Link }>(UNIT_BOX);
  private widest = 1;

  constructor() {
    super();
    this.add(this.boxes);
  }

  show(level: Level): void {
    this.links = linksOf(level);
    this.widest = Math.max(...level.radii, 0.4);
    this.redraw();
  }

  /** Call it after changing a link. */
  redraw(): void {
    this.boxes.empty();
    for (const link of this.links) {
      this.build(link);
    }
  }

  linkOf(hit: THREE.Intersection): Link | undefined {
    return this.boxes.keyOf(hit)?.link;
  }

  /** A walkway is as wide as the ground that the largest character on it may cover. */
  private build(link: Link): void {
    if (link.edge.kind !== 'walk') {
      return unwalkedBoxes(link).forEach((box) => this.boxes.put({ link }, box));
    }
    const { from, to, edge } = link;
    const margin = Math.min(edge.max_radius ?? Infinity, this.widest) + 0.25;
    const [left, right] = [margin + stripWidth(edge, 'left'), margin + stripWidth(edge, 'right')];
    const [run, rise] = [Math.hypot(to.x - from.x, to.z - from.z), to.y - from.y];
    const yaw = Math.atan2(to.x - from.x, to.z - from.z) / RADIANS;
    const pitch = -Math.atan2(rise, run);
    const color = link.passable ? PALETTE.walkway : PALETTE.closed;
    const place = (share: number, offset: number, drop: number) => {
      const at = aside(link, between(from, to, share), offset);
      return { ...at, y: at.y - drop + CLEARANCE };
    };
    const length = distance(from, to);
    if (Math.abs(rise) > run * STAIR_SLOPE) {
      const steps = Math.min(Math.ceil(Math.abs(rise) / STEP_RISE), STEP_LIMIT);
      for (let step = 0; step < steps; step++) {
        const at = place((step + 0.5) / steps, (left - right) / 2, STEP_RISE);
        const depth = Math.max(run / steps, 0.1);
        this.boxes.put({ link }, { at, yaw, scale: [left + right, STEP_RISE, depth], color });
      }
    } else {
      const at = place(0.5, (left - right) / 2, THICKNESS);
      this.boxes.put({ link }, { at, yaw, pitch, scale: [left + right, THICKNESS, length], color });
    }
    for (const offset of [left, -right]) {
      const at = place(0.5, offset, 0.3);
      this.boxes.put(
        { link },
        { at, yaw, pitch, scale: [0.16, 0.55, length], color: PALETTE.rail },
      );
    }
  }
}
