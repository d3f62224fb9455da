// Coloured lines of one width on screen, redrawn as often as needed. What is hidden shows faintly.
import * as THREE from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import { between, circle, distance, ringInWorld } from '../geometry.ts';
import type { Point } from '../level.ts';

/** Lines float this far above what they lie on. */
const LIFT = 0.1;
const DASH_LIMIT = 200;
const UNIT_CIRCLE = circle(1);

export class Lines extends THREE.Group {
  private readonly passes: LineSegments2[];
  private geometry = new LineSegmentsGeometry();
  private ends = new Float32Array();
  private colors = new Float32Array();
  private used = 0;

  constructor(linewidth: number, hiddenOpacity = 0.2) {
    super();
    const style = { linewidth, vertexColors: true, transparent: true, depthWrite: false };
    const hidden = { ...style, opacity: hiddenOpacity, depthFunc: THREE.GreaterDepth };
    this.passes = (hiddenOpacity > 0 ? [style, hidden] : [style]).map((parameters) => {
      const pass = new LineSegments2(this.geometry, new LineMaterial(parameters));
      pass.frustumCulled = false;
      this.add(pass);
      return pass;
    });
    this.position.y = LIFT;
    this.enlarge();
    this.empty();
  }

  empty(): void {
    this.used = 0;
    this.geometry.instanceCount = 0;
  }

  segment(a: Point, b: Point, { r, g, b: blue }: THREE.Color): void {
    if (this.used * 6 === this.ends.length) {
      this.enlarge();
    }
    this.ends.set([a.x, a.y, a.z, b.x, b.y, b.z], this.used * 6);
    this.colors.set([r, g, blue, r, g, blue], this.used * 6);
    this.geometry.instanceCount = ++this.used;
    this.geometry.attributes.instanceStart.needsUpdate = true;
    this.geometry.attributes.instanceColorStart.needsUpdate = true;
  }

  line(points: readonly Point[], color: THREE.Color): void {
    for (let i = 1; i < points.length; i++) {
      this.segment(points[i - 1], points[i], color);
    }
  }

  loop(points: readonly Point[], color: THREE.Color): void {
    this.line([...points, ...points.slice(0, 1)], color);
  }

  dashed(points: readonly Point[], color: THREE.Color): void {
    for (let i = 1; i < points.length; i++) {
      const [a, b] = [points[i - 1], points[i]];
      const dashes = Math.min(Math.ceil(distance(a, b)), DASH_LIMIT);
      for (let dash = 0; dash < dashes; dash++) {
        this.segment(between(a, b, dash / dashes), between(a, b, (dash + 0.5) / dashes), color);
      }
    }
  }

  ring(at: Point, radius: number, color: THREE.Color): void {
    const ring = UNIT_CIRCLE.map(([x, z]): [number, number] => [x * radius, z * radius]);
    this.loop(ringInWorld({ at, yaw: 0 }, ring), color);
  }

  cross({ x, y, z }: Point, reach: number, color: THREE.Color): void {
    this.segment({ x: x - reach, y, z: z - reach }, { x: x + reach, y, z: z + reach }, color);
    this.segment({ x: x - reach, y, z: z + reach }, { x: x + reach, y, z: z - reach }, color);
  }

  private enlarge(): void {
    const doubled = (old: Float32Array) => {
      const larger = new Float32Array(Math.max(old.length * 2, 6 * 64));
      larger.set(old);
      return larger;
    };
    this.ends = doubled(this.ends);
    this.colors = doubled(this.colors);
    this.geometry.dispose();
    this.geometry = new LineSegmentsGeometry().setPositions(this.ends).setColors(this.colors);
    for (const pass of this.passes) {
      pass.geometry = this.geometry;
    }
  }
}
