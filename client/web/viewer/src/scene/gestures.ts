// Tells clicks, and drags of objects, from the drags that turn the camera.
import { tooltip } from '../ui/dom.ts';
import type { Viewport } from './viewport.ts';

/** How far a press may stray and still be a click. */
const CLICK_SLACK_PX = 4;
const TAP_SLACK_PX = 10;

export interface Drag {
  move(pointer: PointerEvent): void;
  end(): void;
  /** Called in place of `end` if a second finger or the browser takes the gesture over. */
  cancel?(): void;
}

export interface Gestures {
  /** Returns a drag to take the pointer from the camera. */
  grab(pointer: PointerEvent): Drag | undefined;
  click(pointer: PointerEvent): void;
  hover(pointer: PointerEvent): void;
}

interface Press {
  start: PointerEvent;
  drag: Drag | undefined;
  moved: boolean;
}

function hasStrayed(start: PointerEvent, { clientX, clientY }: PointerEvent): boolean {
  const slack = start.pointerType === 'mouse' ? CLICK_SLACK_PX : TAP_SLACK_PX;
  return Math.hypot(clientX - start.clientX, clientY - start.clientY) > slack;
}

export function listenForGestures({ canvas, controls }: Viewport, gestures: Gestures): void {
  let press: Press | undefined;
  const finish = (isCancelled: boolean) => {
    const drag = press?.moved ? press.drag : undefined;
    press = undefined;
    controls.enabled = controls.enableRotate = true;
    return isCancelled && drag?.cancel ? drag.cancel() : drag?.end();
  };
  const begin = (event: PointerEvent) => {
    // A second finger makes it a pinch.
    finish(true);
    if (event.isPrimary && event.button === 0) {
      press = { start: event, drag: gestures.grab(event), moved: false };
      // The camera must still track a finger that drags something, in case a second one joins it.
      controls[event.pointerType === 'touch' ? 'enableRotate' : 'enabled'] = !press.drag;
      canvas.setPointerCapture(event.pointerId);
    }
  };
  // The listener captures, so that it runs before the camera's own.
  canvas.addEventListener('pointerdown', begin, { capture: true });
  for (const type of ['pointerdown', 'pointerleave', 'wheel'] as const) {
    canvas.addEventListener(type, (event) => tooltip(event, undefined), { passive: true });
  }
  canvas.addEventListener('pointerup', (event) => {
    const isClick = press && !press.moved;
    finish(false);
    if (isClick) {
      gestures.click(event);
    }
  });
  canvas.addEventListener('pointercancel', () => finish(true));
  canvas.addEventListener('pointermove', (event) => {
    if (press) {
      press.moved ||= hasStrayed(press.start, event);
      if (press.moved) {
        press.drag?.move(event);
      }
    } else if (event.buttons === 0) {
      gestures.hover(event);
    }
  });
}
