// The drag that draws a box on the screen, to select the characters in it.
import type { Drag } from '../scene/gestures.ts';
import { byId } from '../ui/dom.ts';

/** Calls `select` at the end, with the box in the window's pixels. */
export function dragBox(start: PointerEvent, select: (box: DOMRect) => void): Drag {
  const outline = byId('box');
  let box = new DOMRect();
  return {
    move: ({ clientX, clientY }) => {
      box = new DOMRect(
        start.clientX,
        start.clientY,
        clientX - start.clientX,
        clientY - start.clientY,
      );
      outline.hidden = false;
      outline.style.inset = `${box.top}px auto auto ${box.left}px`;
      outline.style.width = `${Math.abs(box.width)}px`;
      outline.style.height = `${Math.abs(box.height)}px`;
    },
    end: () => {
      outline.hidden = true;
      select(box);
    },
    cancel: () => (outline.hidden = true),
  };
}
