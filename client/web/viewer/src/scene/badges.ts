// Small signs that face the camera and keep their size on screen. Equal signs share a draw call.
import * as THREE from 'three';
import type { Point } from '../level.ts';
import { PALETTE } from './palette.ts';

export const BADGE_PX = 26;
const TEXTURE_PX = 64;

export interface Badge {
  at: Point;
  /** A padlock shows its key, and a near miss its rank. */
  number: number;
  /** What a tooltip says of it. */
  text: string;
}

/** Draws the shape behind a number, and returns the height of the number's middle. */
type Backdrop = (pen: CanvasRenderingContext2D) => number;

export const PADLOCK: Backdrop = (pen) => {
  pen.fillStyle = pen.strokeStyle = PALETTE.lock.getStyle();
  pen.lineWidth = 7;
  pen.arc(32, 20, 14, Math.PI * 0.85, Math.PI * 0.15);
  pen.stroke();
  pen.fillRect(9, 25, 46, 37);
  return 45;
};

export const DISC: Backdrop = (pen) => {
  pen.fillStyle = PALETTE.miss.getStyle();
  pen.arc(32, 32, 28, 0, 2 * Math.PI);
  pen.fill();
  return 34;
};

function signMaterial(backdrop: Backdrop, number: number): THREE.PointsMaterial {
  const canvas = document.createElement('canvas');
  canvas.width = canvas.height = TEXTURE_PX;
  const pen = canvas.getContext('2d');
  if (pen) {
    const middle = backdrop(pen);
    Object.assign(pen, {
      font: 'bold 34px sans-serif',
      textAlign: 'center',
      textBaseline: 'middle',
    });
    pen.fillStyle = PALETTE.sky.getStyle();
    pen.fillText(String(number), TEXTURE_PX / 2, middle);
  }
  const map = new THREE.CanvasTexture(canvas);
  map.colorSpace = THREE.SRGBColorSpace;
  return new THREE.PointsMaterial({
    map,
    size: BADGE_PX,
    sizeAttenuation: false,
    transparent: true,
    depthTest: false,
  });
}

export class Badges<Key> extends THREE.Group {
  private readonly backdrop: Backdrop;
  private readonly badges = new Map<Key, Badge>();
  private readonly signs = new Map<number, THREE.Points>();
  private isStale = false;

  constructor(backdrop: Backdrop) {
    super();
    this.backdrop = backdrop;
    this.renderOrder = 2;
  }

  /** The badges, unless they are hidden. */
  get shown(): Badge[] {
    return this.visible ? [...this.badges.values()] : [];
  }

  put(key: Key, badge: Badge): void {
    this.badges.set(key, badge);
    this.isStale = true;
  }

  drop(key: Key): void {
    this.isStale = this.badges.delete(key) || this.isStale;
  }

  empty(): void {
    this.badges.clear();
    this.isStale = true;
  }

  /** The renderer calls this before each frame, so many changes cost one rebuild. */
  override updateMatrixWorld(force?: boolean): void {
    if (this.isStale) {
      this.rebuild();
    }
    super.updateMatrixWorld(force);
  }

  private rebuild(): void {
    const places = new Map<number, number[]>([...this.signs.keys()].map((number) => [number, []]));
    for (const { at, number } of this.badges.values()) {
      const list = places.get(number) ?? [];
      list.push(at.x, at.y, at.z);
      places.set(number, list);
    }
    for (const [number, list] of places) {
      const sign = this.signs.get(number) ?? this.addSign(number);
      sign.geometry.dispose();
      sign.geometry = new THREE.BufferGeometry();
      sign.geometry.setAttribute('position', new THREE.Float32BufferAttribute(list, 3));
    }
    this.isStale = false;
  }

  private addSign(number: number): THREE.Points {
    const sign = new THREE.Points(new THREE.BufferGeometry(), signMaterial(this.backdrop, number));
    sign.frustumCulled = false;
    this.signs.set(number, sign);
    this.add(sign);
    return sign;
  }
}
