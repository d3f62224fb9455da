// Runs requests one after another, so that each is worked out from the state that the last one left.
import { report } from '../ui/dom.ts';

export class Queue {
  private last: Promise<unknown> = Promise.resolve();
  private length = 0;

  get isIdle(): boolean {
    return this.length === 0;
  }

  /** A task that fails is reported, and the next one still runs. */
  add(task: () => unknown): void {
    this.length++;
    this.last = this.last
      .then(task)
      .catch(report)
      .finally(() => this.length--);
  }
}
