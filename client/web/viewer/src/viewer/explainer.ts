// Asks the server how the planner got round obstacles, for the most recently replanned characters.
import type { Client } from 'wend-client';
import { fetchExplanation, HttpError } from '../level.ts';
import type { Explanation } from '../level.ts';

/** Each question costs the server a query, so there are few at a time, and not often. */
const SUBJECT_LIMIT = 6;
const INTERVAL_MS = 150;

export class Explainer {
  /** The explanations, by character. */
  readonly answers = new Map<number, Explanation>();
  private subjects: number[] = [];
  private readonly askedAbout = new Map<number, string>();
  private nextMs = 0;

  notice(character: number): void {
    const others = this.subjects.filter((id) => id !== character);
    this.subjects = [character, ...others].slice(0, SUBJECT_LIMIT);
  }

  /** `revision` changes with the objects. `chosen` is always explained. */
  update(client: Client, revision: number, chosen: number | undefined): void {
    const wanted = chosen === undefined ? this.subjects : [chosen, ...this.subjects];
    for (const id of this.askedAbout.keys()) {
      if (!wanted.includes(id) || !client.path(id)) {
        this.askedAbout.delete(id);
        this.answers.delete(id);
      }
    }
    for (const id of wanted) {
      const question = `${client.path(id)?.seq} ${revision}`;
      if (performance.now() >= this.nextMs && this.askedAbout.get(id) !== question) {
        this.askedAbout.set(id, question);
        void this.ask(client, id);
      }
    }
  }

  private async ask(client: Client, id: number): Promise<void> {
    const [from, to] = [client.position(id), client.path(id)?.points.at(-1)];
    const { layer, keys = [] } = client.character(id) ?? {};
    // The server explains with the objects that it has now, in layer 0, and with no keys.
    if (!from || !to || client.recording || layer !== 0 || keys.length > 0) {
      this.answers.delete(id);
      return;
    }
    this.nextMs = Infinity;
    try {
      this.answers.set(id, await fetchExplanation(from, to, client.radius(id) ?? 0));
    } catch (error) {
      this.answers.delete(id);
      if (error instanceof HttpError && [401, 403].includes(error.status)) {
        // The token has expired, or this caller may not ask, so there is no use in asking again.
        return;
      }
    }
    this.nextMs = performance.now() + INTERVAL_MS;
  }
}
