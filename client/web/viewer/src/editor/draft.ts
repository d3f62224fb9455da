// The text being edited, with its undo history. The server's loader must accept each step first.
import { fetchExplanation, fetchGroundData, fetchLevel, request } from '../level.ts';
import type { Explanation, Level, Point } from '../level.ts';
import type { Edit } from './edits.ts';

const HISTORY_LIMIT = 200;

interface SavedFile {
  text: string;
  revision: string;
}

export class Draft {
  text: string;
  /** What `text` describes. A drag may change it in place, until the next step. */
  level: Level;
  onChange: () => void = () => undefined;
  private saved: SavedFile;
  private untouched: Level;
  private past: string[] = [];
  private future: string[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  static async open(): Promise<Draft> {
    const saved = (await (await request('edit/file')).json()) as SavedFile;
    const level = await fetchLevel();
    await fetchGroundData(level);
    return new Draft(saved, level);
  }

  private constructor(saved: SavedFile, level: Level) {
    this.saved = saved;
    this.text = saved.text;
    this.untouched = level;
    this.level = structuredClone(level);
  }

  get isSaved(): boolean {
    return this.text === this.saved.text;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** The edits are one step of the history. If the result is invalid, nothing changes. */
  apply(...edits: Edit[]): Promise<void> {
    return this.enqueueStep(async () => {
      const before = this.text;
      await this.setText(edits.reduce((text, edit) => edit(text), before));
      if (this.text !== before) {
        this.past = [...this.past.slice(1 - HISTORY_LIMIT), before];
        this.future = [];
      }
    });
  }

  undo(): Promise<void> {
    return this.enqueueStep(() => this.moveInHistory(this.past, this.future));
  }

  redo(): Promise<void> {
    return this.enqueueStep(() => this.moveInHistory(this.future, this.past));
  }

  /** Without `overwrite`, it fails with status 409 if another program has written the file. */
  save(overwrite: boolean): Promise<void> {
    return this.enqueueStep(async () => {
      const { text } = this;
      const query = overwrite ? 'overwrite=1' : `revision=${this.saved.revision}`;
      const response = await request(`edit/save?${query}`, { method: 'POST', body: text });
      this.saved = { text, revision: ((await response.json()) as SavedFile).revision };
    });
  }

  tryPath(from: Point, to: Point, radius: number): Promise<Explanation> {
    return this.enqueue(async () => {
      // Another tab may have shown the server another text since.
      await request('edit/try', { method: 'POST', body: this.text });
      return fetchExplanation(from, to, radius);
    });
  }

  private async setText(text: string): Promise<void> {
    await request('edit/try', { method: 'POST', body: text });
    this.untouched = await fetchLevel();
    this.text = text;
  }

  private async moveInHistory(from: string[], to: string[]): Promise<void> {
    const [before, text] = [this.text, from.at(-1)];
    if (text !== undefined) {
      await this.setText(text);
      from.pop();
      to.push(before);
    }
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  /**
   * Queues a step and then reports a change. It does so after a failure too, since the page may be
   * showing a drag that was refused.
   */
  private enqueueStep(work: () => Promise<void>): Promise<void> {
    return this.enqueue(() =>
      work().finally(() => {
        this.level = structuredClone(this.untouched);
        this.onChange();
      }),
    );
  }
}
