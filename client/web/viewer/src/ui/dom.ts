// Builds the panels. Strings only ever become text nodes, so nothing in a world can be markup.
import type { Color } from 'three';

type Child = Node | string | false | undefined;

const TOAST_MS = 6000;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`The page has no #${id}.`);
  }
  return found;
}

/** Leaves the node alone if nothing changes, since this is called every frame. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) {
    node.textContent = text;
  }
}

export function button(label: string, onclick: () => void, key?: string): HTMLButtonElement {
  const hint = key !== undefined && element('kbd', { ariaHidden: 'true' }, key);
  return element('button', { type: 'button', onclick }, label, hint);
}

export function swatch(color: Color): HTMLElement {
  const dot = element('i', { className: 'swatch' });
  dot.style.background = color.getStyle();
  return dot;
}

export function row(label: string, ...controls: Child[]): HTMLElement {
  return element('label', { className: 'row' }, element('span', {}, label), ...controls);
}

export function checkbox(checked: boolean, change: (checked: boolean) => void): HTMLInputElement {
  const input = element('input', { type: 'checkbox', checked });
  input.onchange = () => change(input.checked);
  return input;
}

/** A dropdown takes only the arrows and Enter. Letters, digits and Space stay the page's keys. */
export function choice(options: string[], value: string, change: (value: string) => void) {
  const select = element('select', {});
  setChoice(select, options, value);
  select.onchange = () => change(select.value);
  select.onkeydown = (event) => {
    if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      select.blur();
    }
  };
  return select;
}

/** Leaves alone what does not change, so it may be called every frame, even while the list is open. */
export function setChoice(select: HTMLSelectElement, options: string[], value: string): void {
  const isSame = (text: string, i: number) => select.options[i].value === text;
  if (select.options.length !== options.length || !options.every(isSame)) {
    select.replaceChildren(...options.map((text) => new Option(text, text)));
  }
  if (select.value !== value) {
    select.value = value;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toast(text: string, kind: 'note' | 'error' = 'note'): void {
  const note = element('div', { className: `toast ${kind}` }, text);
  byId('toasts').replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export function report(error: unknown): void {
  toast(messageOf(error), 'error');
}

/** Covers the scene with a message, which takes the focus, or with no title uncovers it. */
export function showModal(title?: string, text = '', action?: HTMLElement): void {
  const curtain = byId('curtain');
  curtain.hidden = title === undefined;
  for (const part of document.querySelectorAll<HTMLElement>('body > :not(#curtain)')) {
    part.inert = !curtain.hidden;
  }
  const card = element(
    'div',
    { className: 'panel', role: 'dialog', ariaLabel: title, tabIndex: -1 },
    element('h2', {}, title),
    element('p', {}, text),
    action,
  );
  curtain.replaceChildren(card);
  (card.querySelector('input') ?? card).focus();
}

export function isModalOpen(): boolean {
  return !byId('curtain').hidden;
}

/** Shows an object's id beside the pointer, or with none hides it. */
export function tooltip(pointer: MouseEvent, text: string | undefined): void {
  const tip = byId('tooltip');
  tip.hidden = text === undefined;
  setText(tip, text ?? '');
  const left = Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth);
  tip.style.translate = `${left}px ${pointer.clientY + 16}px`;
}

export function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement && ['text', 'number'].includes(target.type);
}

/** The page's settings follow the # of its address, which no server or log sees. */
export function setting(name: string): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}
