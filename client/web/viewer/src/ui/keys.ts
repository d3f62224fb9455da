// Decides which key presses are the page's shortcuts.
import { isModalOpen, isTyping } from './dom.ts';

/** True if the focus was last moved by Tab, and not by the pointer. */
let isTabbing = false;
addEventListener('keydown', ({ key }) => (isTabbing ||= key === 'Tab'));
addEventListener('pointerdown', () => (isTabbing = false), { capture: true });

/** True if the key is meant for a control that Space presses, since Tab led to it. */
export function operatesControl({ target }: KeyboardEvent): boolean {
  return (
    isTabbing && target instanceof Element && target.matches('button, summary, [type=checkbox]')
  );
}

/** Calls `press` for a plain key, unless a field has the focus or a message covers the page. */
export function onShortcut(press: (event: KeyboardEvent) => void): void {
  addEventListener('keydown', (event) => {
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (!isChord && !isTyping(event) && !isModalOpen()) {
      press(event);
    }
  });
}
