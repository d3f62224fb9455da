// Tells clicks, and drags of objects, from the drags that turn the camera.
import { tooltip } from '../ui/dom.ts';
import type { Viewport } from './viewport.ts';

const CLICK_SLACK_PX = 4;

export interface Drag {
  move(pointer: PointerEvent): void;
  end(): void;
}

export interface Gestures {
  /** Returns a drag to take the pointer from the camera. */
  grab(pointer: PointerEvent): Drag | undefined;
  click(pointer: PointerEvent): void;
  hover(pointer: PointerEvent): void;
}

export function listenForGestures({ canvas, controls }: Viewport, gestures: Gestures): void {
  let press: { start: PointerEvent; drag?: Drag; moved: boolean } | undefined;
  const release = (event: PointerEvent) => {
    if (press?.moved) {
      press.drag?.end();
    } else if (press && event.type === 'pointerup') {
      gestures.click(event);
    }
    press = undefined;
    controls.enabled = true;
  };
  const begin = (event: PointerEvent) => {
    if (press) {
      // A second finger makes it a pinch.
      press.moved = true;
    } else if (event.button === 0) {
      press = { start: event, drag: gestures.grab(event), moved: false };
      controls.enabled = !press.drag;
      canvas.setPointerCapture(event.pointerId);
    }
  };
  // The listener captures, so that it runs before the camera's own.
  canvas.addEventListener('pointerdown', begin, { capture: true });
  for (const type of ['pointerdown', 'pointerleave', 'wheel'] as const) {
    canvas.addEventListener(type, (event) => tooltip(event, undefined), { passive: true });
  }
  canvas.addEventListener('pointerup', release);
  canvas.addEventListener('pointercancel', release);
  canvas.addEventListener('pointermove', (event) => {
    if (press) {
      const { clientX, clientY } = press.start;
      press.moved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > CLICK_SLACK_PX;
      if (press.moved) {
        press.drag?.move(event);
      }
    } else if (event.buttons === 0) {
      gestures.hover(event);
    }
  });
}
