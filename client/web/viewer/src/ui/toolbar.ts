// A row of tools, of which one is active. The digit keys also choose a tool.
import { button, byId, setText } from './dom.ts';
import { onShortcut } from './keys.ts';

export class Toolbar<Name extends string> {
  current: Name;
  onChange: () => void = () => undefined;
  private readonly hints: Record<Name, string>;
  private readonly buttons = new Map<Name, HTMLButtonElement>();

  /** Each tool's name, with a line on how to use it. */
  constructor(hints: Record<Name, string>) {
    const names = Object.keys(hints) as Name[];
    this.hints = hints;
    this.current = names[0];
    for (const [index, name] of names.entries()) {
      this.buttons.set(
        name,
        button(name, () => this.choose(name), String(index + 1)),
      );
    }
    byId('tools').prepend(...this.buttons.values());
    onShortcut(({ key }) => this.buttons.get(names[Number(key) - 1])?.click());
    this.choose(this.current);
  }

  choose(name: Name): void {
    this.current = name;
    for (const [other, control] of this.buttons) {
      control.ariaPressed = String(other === name);
    }
    setText(byId('hint'), this.hints[name]);
    this.onChange();
  }

  setHint(name: Name, hint: string): void {
    this.hints[name] = hint;
    setText(byId('hint'), this.hints[this.current]);
  }

  allow(name: Name, allowed: boolean): void {
    const control = this.buttons.get(name);
    if (control) {
      control.disabled = !allowed;
    }
    if (!allowed && name === this.current) {
      this.choose([...this.buttons.keys()][0]);
    }
  }
}
