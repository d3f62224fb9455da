// A panel of fields that is described anew after each change. It keeps the elements that it has, so
// the focus stays where it is, and a value that is being typed is never overwritten.
import { button, checkbox, choice, element, row } from '../ui/dom.ts';
import type { Edit } from './edits.ts';

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

export type Action = [label: string, run: () => void, key?: string];

function parseNumber(label: string, typed: string): number {
  const text = typed.trim().replace('\u2212', '-');
  if (!NUMBER.test(text) || !Number.isFinite(Number(text))) {
    throw new Error(`${label} must be a number such as 1.5, not "${typed}".`);
  }
  return Number(text);
}

function isTyped(input: HTMLInputElement): boolean {
  return input.type === 'text' && input.value !== input.defaultValue;
}

export class Form {
  private readonly panel: HTMLElement;
  private readonly apply: (edit: Edit, field: string) => void;
  private kept = new Map<string, HTMLElement>();
  private shown = new Map<string, HTMLElement>();

  constructor(panel: HTMLElement, apply: (edit: Edit, field: string) => void) {
    this.panel = panel;
    this.apply = apply;
    // The value must be entered before a press elsewhere can change the selection.
    const leave = ({ target }: Event) => target !== document.activeElement && this.leaveField();
    addEventListener('pointerdown', leave, { capture: true });
  }

  /** A field holds a value that has not been entered yet. */
  get hasTypedValue(): boolean {
    return [...this.panel.querySelectorAll('input')].some(isTyped);
  }

  /** Enters the value that is being typed, if any. */
  leaveField(): void {
    this.panel.querySelector<HTMLElement>('input:focus')?.blur();
  }

  /** `describe` calls the methods below, once for each line. Labels must differ. */
  show(describe: () => void): void {
    this.shown = new Map();
    describe();
    for (const [key, line] of this.kept) {
      if (!this.shown.has(key)) {
        line.querySelectorAll('input').forEach((input) => (input.onblur = null));
        line.remove();
      }
    }
    for (const [index, line] of [...this.shown.values()].entries()) {
      if (this.panel.children[index] !== line) {
        this.panel.insertBefore(line, this.panel.children.item(index));
      }
    }
    this.kept = this.shown;
    this.panel.hidden = this.shown.size === 0;
  }

  heading(text: string): void {
    this.keep(`heading ${text}`, () => element('h4', {}, text));
  }

  note(text: string): void {
    this.keep(`note ${text}`, () => element('p', {}, text));
  }

  text(label: string, value: string, edit: (value: string) => Edit): void {
    this.fill(this.inputs(label, [label], 'name')[0], value, edit);
  }

  number(label: string, value: number, edit: (value: number) => Edit): void {
    this.numbers(label, [''], [value], (_, next) => edit(next));
  }

  /** The field may be empty, which means `meaning`. */
  optional(
    label: string,
    value: number | null,
    meaning: string,
    edit: (value: number | null) => Edit,
  ): void {
    const [input] = this.inputs(label, [label], 'number');
    input.placeholder = meaning;
    this.fill(input, String(value ?? ''), (typed) =>
      edit(typed.trim() === '' ? null : parseNumber(label, typed)),
    );
  }

  /** A line with a field for each name. An edit changes one of them. */
  numbers(
    label: string,
    names: string[],
    values: number[],
    edit: (index: number, value: number) => Edit,
  ): void {
    const labels = names.map((name) => `${label} ${name}`.trim());
    for (const [index, input] of this.inputs(label, labels, 'number').entries()) {
      this.fill(input, String(values[index]), (typed) =>
        edit(index, parseNumber(labels[index], typed)),
      );
    }
  }

  checkbox(
    label: string,
    checked: boolean,
    edit: (checked: boolean) => Edit,
    disabled = false,
  ): void {
    const line = this.keep(`checkbox ${label}`, () =>
      row(
        label,
        checkbox(checked, () => undefined),
      ),
    );
    const input = line.querySelector('input') as HTMLInputElement;
    Object.assign(input, { checked, disabled });
    input.oninput = () => this.apply(edit(input.checked), label);
  }

  choice<Option extends string>(
    label: string,
    options: Option[],
    value: Option,
    edit: (value: Option) => Edit,
  ): void {
    const line = this.keep(`choice ${label}`, () =>
      row(
        label,
        choice(options, value, () => undefined),
      ),
    );
    const select = line.querySelector('select') as HTMLSelectElement;
    select.value = value;
    select.oninput = () => this.apply(edit(select.value as Option), label);
  }

  actions(...actions: Action[]): void {
    const make = () => actions.map(([label, run, key]) => button(label, run, key));
    const line = this.keep(`actions ${actions.map(([label]) => label).join()}`, () =>
      element('div', { className: 'actions' }, ...make()),
    );
    line
      .querySelectorAll('button')
      .forEach((control, index) => (control.onclick = actions[index][1]));
  }

  private keep(key: string, make: () => HTMLElement): HTMLElement {
    const line = this.kept.get(key) ?? make();
    this.shown.set(key, line);
    return line;
  }

  private inputs(label: string, labels: string[], className: string): HTMLInputElement[] {
    const make = (ariaLabel: string) =>
      element('input', {
        type: 'text',
        className,
        ariaLabel,
        autocomplete: 'off',
        spellcheck: false,
      });
    const line = this.keep(`inputs ${labels.join()}`, () => row(label, ...labels.map(make)));
    line.classList.toggle('several', labels.length > 1);
    return [...line.querySelectorAll('input')];
  }

  /** `defaultValue` holds what the draft has, so any other value has been typed. */
  private fill(input: HTMLInputElement, value: string, edit: (typed: string) => Edit): void {
    if (!isTyped(input) && input.value !== value) {
      input.value = value;
      if (input === document.activeElement) {
        input.select();
      }
    }
    input.defaultValue = value;
    input.onblur = () => {
      if (isTyped(input)) {
        const typed = (input.defaultValue = input.value);
        this.apply((text, level) => edit(typed)(text, level), input.ariaLabel ?? '');
      }
    };
    input.onkeydown = ({ key }) => {
      if (key === 'Escape') {
        input.value = input.defaultValue;
      }
      // Leaving the field enters its value, and gives the keys back to the page.
      if (key === 'Escape' || key === 'Enter') {
        input.blur();
      }
    };
  }
}
