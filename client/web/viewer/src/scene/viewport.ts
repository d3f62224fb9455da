// The viewport: the canvas with its renderer, camera and lights, and picking by pointer.
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { RADIANS } from '../geometry.ts';
import type { Point } from '../level.ts';
import { byId } from '../ui/dom.ts';
import { PALETTE } from './palette.ts';

const SUN_DIRECTION = new THREE.Vector3(-0.55, 0.9, 0.35).normalize();
const FIRST_VIEW = new THREE.Vector3(0.22, 0.9, 1).normalize();
const PLAIN_FRAME_MS = 100;
const NO_CUT = 1e7;
const LEAST_STAGE_PX = 120;

export interface ScreenPoint {
  clientX: number;
  clientY: number;
}

/** How far from a small thing a pointer may be and still pick it. A finger is less exact. */
export function reachPx({ pointerType }: PointerEvent): number {
  return pointerType === 'touch' ? 22 : 12;
}

/** With no graphics card, shadows and smoothing would take the whole processor. */
function drawsInSoftware(): boolean {
  const gl = document.createElement('canvas').getContext('webgl2');
  if (!gl) {
    throw new Error('This browser has no WebGL 2, which the page needs.');
  }
  const info = gl.getExtension('WEBGL_debug_renderer_info');
  const name = String(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  gl.getExtension('WEBGL_lose_context')?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

export class Viewport {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(35);
  readonly canvas: HTMLCanvasElement;
  readonly controls: OrbitControls;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly sun = new THREE.DirectionalLight('#fff1dc', 2.1);
  private readonly cut = new THREE.Plane(new THREE.Vector3(0, -1, 0), NO_CUT);
  private readonly plain: boolean;
  private bounds = new THREE.Box3();
  /** Where `frame` last put the camera. */
  private framedFrom: THREE.Vector3 | undefined;

  constructor(canvas: HTMLCanvasElement, quality: string | null) {
    this.canvas = canvas;
    this.plain = drawsInSoftware() ? quality !== 'high' : quality === 'low';
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: !this.plain });
    this.renderer.shadowMap.enabled = !this.plain;
    this.renderer.clippingPlanes = [this.cut];
    this.scene.background = PALETTE.sky;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(4096, 4096);
    this.sun.shadow.radius = 2;
    this.scene.add(new THREE.HemisphereLight('#cfe0ff', '#3a3f4d', 1.5), this.sun, this.sun.target);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.enableDamping = !this.plain;
    this.controls.dampingFactor = 0.15;
    this.controls.screenSpacePanning = false;
    this.controls.zoomToCursor = true;
    this.controls.maxPolarAngle = Math.PI / 2 - 0.03;
    this.controls.minDistance = 1;
    this.resize();
    addEventListener('resize', () => this.resize());
  }

  /** The camera's distance from its target. Markers scale by it to keep their size on screen. */
  get range(): number {
    return this.controls.getDistance();
  }

  /** Nothing above this height is drawn or picked. */
  cutAt(height: number | undefined): void {
    this.cut.constant = height ?? NO_CUT;
  }

  /** False for a point that is cut away. */
  shows(point: Point): boolean {
    return point.y <= this.cut.constant;
  }

  /** Fits `bounds`, or else what it was given last, between the panels. */
  frame(bounds = this.bounds): void {
    this.bounds = bounds;
    const centre = bounds.getCenter(new THREE.Vector3());
    let range = Math.max(bounds.getSize(new THREE.Vector3()).length(), 5) * 1.5;
    const towardsCamera = FIRST_VIEW.clone().setY(0).normalize();
    const right = new THREE.Vector3(towardsCamera.z, 0, -towardsCamera.x);
    const stage = byId('stage').getBoundingClientRect();
    // Perspective makes the fit non-linear, and a few rounds settle it.
    for (let round = 0; round < 24; round++) {
      this.controls.target.copy(centre);
      this.camera.position.copy(centre).addScaledVector(FIRST_VIEW, range);
      this.camera.lookAt(centre);
      this.camera.updateMatrixWorld();
      const { min, max } = this.extentOnScreen(bounds);
      const step = (range * Math.tan((this.camera.fov / 2) * RADIANS)) / this.canvas.clientHeight;
      centre.addScaledVector(right, ((min.x + max.x - stage.left - stage.right) / 2) * step);
      centre.addScaledVector(
        towardsCamera,
        ((min.y + max.y - stage.top - stage.bottom) / 2) * step,
      );
      const excess = Math.max(
        (max.x - min.x) / Math.max(stage.width, LEAST_STAGE_PX),
        (max.y - min.y) / Math.max(stage.height, LEAST_STAGE_PX),
      );
      range *= Math.sqrt(THREE.MathUtils.clamp(excess, 0.1, 10));
    }
    this.controls.maxDistance = range * 6;
    this.framedFrom = this.camera.position.clone();
  }

  /** Moves the camera a share of the way to looking at a point, from the same angle. */
  easeTowards(point: Point, share: number, range = this.range): void {
    const { target } = this.controls;
    const offset = this.camera.position.clone().sub(target);
    offset.setLength(THREE.MathUtils.lerp(this.range, range, share));
    this.camera.position.copy(target.lerp(point, share)).add(offset);
  }

  /** All that the pointer is over among `targets`, nearest first. */
  pickAll(pointer: ScreenPoint, targets: THREE.Object3D[]): THREE.Intersection[] {
    const hits = this.caster(pointer).intersectObjects(targets);
    return hits.filter((hit) => this.shows(hit.point));
  }

  pick(pointer: ScreenPoint, targets: THREE.Object3D[]): THREE.Intersection | undefined {
    return this.pickAll(pointer, targets).at(0);
  }

  /** Where the pointer meets the level plane at a height. */
  pickAtHeight(pointer: ScreenPoint, y: number): Point | undefined {
    const plane = new THREE.Plane(new THREE.Vector3(0, 1, 0), -y);
    return this.caster(pointer).ray.intersectPlane(plane, new THREE.Vector3()) ?? undefined;
  }

  /** In the window's pixels. A point behind the camera is infinitely far off. */
  project(point: Point): { x: number; y: number } {
    const projected = new THREE.Vector3().copy(point).project(this.camera);
    const { x, y } = this.toPixels(projected);
    return { x: projected.z > 1 ? Infinity : x, y };
  }

  pixelsFrom(pointer: ScreenPoint, point: Point): number {
    const { x, y } = this.project(point);
    return Math.hypot(x - pointer.clientX, y - pointer.clientY);
  }

  /** Calls `update` before each frame, with the seconds since the last. */
  run(update: (seconds: number) => void): void {
    let lastMs = 0;
    this.renderer.setAnimationLoop((nowMs) => {
      if (!this.plain || nowMs - lastMs >= PLAIN_FRAME_MS) {
        update((nowMs - lastMs) / 1000);
        lastMs = nowMs;
        this.controls.update();
        this.fitToRange();
        this.renderer.render(this.scene, this.camera);
      }
    });
  }

  private toPixels({ x, y }: THREE.Vector3): THREE.Vector2 {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return new THREE.Vector2(left + ((x + 1) * width) / 2, top + ((1 - y) * height) / 2);
  }

  private caster({ clientX, clientY }: ScreenPoint): THREE.Raycaster {
    const box = this.canvas.getBoundingClientRect();
    const x = ((clientX - box.left) / box.width) * 2 - 1;
    const y = 1 - ((clientY - box.top) / box.height) * 2;
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2(x, y), this.camera);
    return caster;
  }

  /** In the window's pixels. */
  private extentOnScreen({ min, max }: THREE.Box3): THREE.Box2 {
    const extent = new THREE.Box2();
    for (let i = 0; i < 8; i++) {
      const corner = new THREE.Vector3(
        i & 1 ? max.x : min.x,
        i & 2 ? max.y : min.y,
        i & 4 ? max.z : min.z,
      );
      extent.expandByPoint(this.toPixels(corner.project(this.camera)));
    }
    return extent;
  }

  /** A view of the whole world stays one. A camera that has been moved stays where it is. */
  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, this.plain ? 1 : 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.camera.updateProjectionMatrix();
    if (this.framedFrom && this.framedFrom.distanceTo(this.camera.position) < this.range / 1000) {
      this.frame();
    }
  }

  /** Fits the depth range and the shadow map to what is in view, be that a room or a city. */
  private fitToRange(): void {
    this.camera.near = this.range / 25;
    this.camera.far = this.range * 200;
    this.camera.updateProjectionMatrix();
    const reach = 2 ** Math.ceil(Math.log2(this.range * 0.75));
    const snap = reach / 8;
    const centre = this.sun.target.position.copy(this.controls.target);
    centre.divideScalar(snap).round().multiplyScalar(snap);
    this.sun.position.copy(centre).addScaledVector(SUN_DIRECTION, reach * 2);
    const { shadow } = this.sun;
    Object.assign(shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach });
    shadow.camera.far = reach * 4;
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = reach / 1000;
  }
}
