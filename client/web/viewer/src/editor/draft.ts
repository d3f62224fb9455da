// The text being edited, with its undo history.
//
// An edit applies at once, to the newest text. The server's loader then checks the steps in order.
// One that it refuses is taken out of the history, and the edits after it are applied again.
import type { Level } from '../level.ts';
import { messageOf } from '../ui/dom.ts';
import type { EditServer, SavedFile } from './edit-server.ts';
import type { Edit } from './edits.ts';
import { LevelReader } from './level-reader.ts';
import type { DraftLevel } from './level-reader.ts';

const HISTORY_LIMIT = 200;

interface Change {
  edit: Edit;
  /** Names what is changed. A refusal is forgotten once the same thing has been changed again. */
  topic: string;
}

interface Step {
  text: string;
  /** The change that led here, until the server has accepted the text. */
  unchecked?: Change;
}

export class Draft {
  readonly server: EditServer;
  level: DraftLevel;
  /** Called when the level or `isSaved` may have changed. */
  onChange: () => void = () => undefined;
  onRefusal: (cause: string) => void = () => undefined;
  private readonly reader: LevelReader;
  private steps: Step[];
  private position = 0;
  private saved: SavedFile;
  /** The text that the server loaded last. */
  private checked: string;
  private checking: Promise<void> | undefined;
  private lastSave: Promise<unknown> = Promise.resolve();
  private saveCount = 0;
  /** The causes of the refusals since the last save, by topic. */
  private readonly refusals = new Map<string, string>();

  /** `level` is what the server made of the saved text. */
  constructor(server: EditServer, saved: SavedFile, level: Level) {
    this.server = server;
    this.saved = saved;
    this.checked = saved.text;
    this.steps = [{ text: saved.text }];
    this.reader = new LevelReader(saved.text, level);
    this.level = this.reader.read(saved.text);
  }

  get text(): string {
    return this.steps[this.position].text;
  }

  get isSaving(): boolean {
    return this.saveCount > 0;
  }

  get isSaved(): boolean {
    return !this.isSaving && this.text === this.saved.text;
  }

  get canUndo(): boolean {
    return this.position > 0;
  }

  get canRedo(): boolean {
    return this.position + 1 < this.steps.length;
  }

  /** Returns the level that an edit would give, and changes nothing. */
  preview(edit: Edit): DraftLevel {
    return this.reader.read(edit(this.text, this.level));
  }

  /** Makes an edit one step of the history. Returns false if it failed or changed nothing. */
  apply(edit: Edit, topic: string): boolean {
    const step = this.attempt({ edit, topic }, this.text, this.level);
    if (step) {
      this.steps.splice(++this.position, Infinity, step);
    }
    while (this.position > HISTORY_LIMIT && !this.steps[1].unchecked) {
      this.steps.shift();
      this.position--;
    }
    this.refresh();
    return step !== undefined;
  }

  undo(): void {
    this.position -= Number(this.canUndo);
    this.refresh();
  }

  redo(): void {
    this.position += Number(this.canRedo);
    this.refresh();
  }

  /** Resolves to the newest text, once the server has checked it. */
  async checkedText(): Promise<string> {
    while (this.checking) {
      await this.checking;
    }
    return this.text;
  }

  /**
   * Writes the file, if it has the revision that this page knows or else the one that is given.
   * Resolves to the causes of the edits that were refused, and so are missing from it.
   */
  save(revision?: string): Promise<string[]> {
    const write = async () => {
      const text = await this.checkedText();
      this.saved = {
        text,
        revision: await this.server.save(text, revision ?? this.saved.revision),
      };
      const causes = [...this.refusals.values()];
      this.refusals.clear();
      return causes;
    };
    const result = this.lastSave.then(write).finally(() => {
      this.saveCount--;
      this.onChange();
    });
    this.lastSave = result.catch(() => undefined);
    this.saveCount++;
    this.onChange();
    return result;
  }

  /** Writes the draft to a new file, and resolves to its name. The draft then counts as saved. */
  async saveCopy(): Promise<string> {
    const text = await this.checkedText();
    const name = await this.server.copy(text);
    this.saved = { ...this.saved, text };
    this.onChange();
    return name;
  }

  private attempt(change: Change, before: string, level: DraftLevel): Step | undefined {
    try {
      const text = change.edit(before, level);
      this.refusals.delete(change.topic);
      return text === before ? undefined : { text, unchecked: change };
    } catch (error) {
      this.refuse(change, error);
      return undefined;
    }
  }

  private refuse({ topic }: Change, error: unknown): void {
    this.refusals.set(topic, messageOf(error));
    this.onRefusal(messageOf(error));
  }

  private refresh(): void {
    this.level = this.reader.read(this.text);
    const step = this.nextToCheck();
    if (step && !this.checking) {
      this.checking = this.check(step).finally(() => {
        this.checking = undefined;
        this.refresh();
      });
    }
    this.onChange();
  }

  /** An undo is loaded again too, since the ground's drops depend on the objects. */
  private nextToCheck(): Step | undefined {
    const unchecked = this.steps.find((step, index) => step.unchecked && index <= this.position);
    return unchecked ?? (this.text === this.checked ? undefined : this.steps[this.position]);
  }

  private async check(step: Step): Promise<void> {
    try {
      this.reader.learn(step.text, await this.server.level(step.text));
      step.unchecked = undefined;
    } catch (error) {
      if (!step.unchecked) {
        this.onRefusal(messageOf(error));
      } else if (this.steps.includes(step)) {
        this.refuse(step.unchecked, error);
        this.withdraw(this.steps.indexOf(step));
      }
    }
    this.checked = step.text;
  }

  private withdraw(index: number): void {
    const later = this.steps.splice(index).slice(1);
    const position = this.position;
    this.position = Math.min(position, index - 1);
    for (const [offset, { unchecked }] of later.entries()) {
      const { text } = this.steps[this.steps.length - 1];
      const step = unchecked && this.attempt(unchecked, text, this.reader.read(text));
      if (step) {
        this.steps.push(step);
        this.position += Number(index + offset < position);
      }
    }
  }
}
