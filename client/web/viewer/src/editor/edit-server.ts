// The requests to `wend edit`. Each carries the draft, and is repeated until this file's server
// answers it, so the server may be stopped and started again.
import { HttpError, request } from '../level.ts';
import type { Explanation, Level, Point } from '../level.ts';
import { messageOf } from '../ui/dom.ts';

const RETRY_MS = 1000;
const SLOW_MS = 3000;
/** A save fails with this status if the file has changed, and the message is its revision. */
export const CONFLICT = 409;
/** These statuses judge the request. Any other comes from a proxy, or from another server. */
const VERDICTS = [400, CONFLICT, 413, 422, 500];

export interface SavedFile {
  text: string;
  revision: string;
}

export class EditServer {
  onTrouble: () => void = () => undefined;
  private readonly file: string;
  /** For each request that is overdue, the cause. */
  private readonly delays = new Map<object, string>();

  static async open(): Promise<[EditServer, SavedFile]> {
    const opened = (await (await request('edit/file')).json()) as SavedFile & { file: string };
    return [new EditServer(opened.file), opened];
  }

  private constructor(file: string) {
    this.file = file;
  }

  /** Says why the page is waiting, if it has been for long. */
  get trouble(): string | undefined {
    return [...this.delays.values()].at(0);
  }

  /** Fails if the text is no valid world. */
  level(text: string): Promise<Level> {
    return this.post('level', {}, text, (response) => response.json() as Promise<Level>);
  }

  async addGroundData(text: string, { ground }: Level): Promise<void> {
    for (const [index, piece] of ground.entries()) {
      if (piece.kind !== 'polygon') {
        piece.data = await this.post('ground', { piece: String(index) }, text, (response) =>
          response.arrayBuffer(),
        );
      }
    }
  }

  path(text: string, ends: Point[], radius: number): Promise<Explanation> {
    const [from, to] = ends.map(({ x, y, z }) => [x, y, z].map((n) => n.toFixed(3)).join());
    return this.post(
      'path',
      { from, to, radius: String(radius) },
      text,
      (response) => response.json() as Promise<Explanation>,
    );
  }

  /** Writes the file if it still has this revision, and returns the new one. */
  async save(text: string, revision: string): Promise<string> {
    return (await this.post('save', { revision }, text, (response) => response.text())).trim();
  }

  /** Writes a new file beside the open one, and returns its name. */
  async copy(text: string): Promise<string> {
    return (await this.post('copy', {}, text, (response) => response.text())).trim();
  }

  private async post<Result>(
    route: string,
    query: Record<string, string>,
    body: string,
    read: (response: Response) => Promise<Result>,
  ): Promise<Result> {
    const address = `edit/${route}?${new URLSearchParams({ file: this.file, ...query })}`;
    const blame = (cause: string) => {
      this.delays.set(query, cause);
      this.onTrouble();
    };
    const timer = setTimeout(() => blame('The server is slow to answer.'), SLOW_MS);
    try {
      for (;;) {
        try {
          return await read(await request(address, { method: 'POST', body }));
        } catch (error) {
          if (error instanceof HttpError && VERDICTS.includes(error.status)) {
            throw error;
          }
          clearTimeout(timer);
          blame(messageOf(error));
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    } finally {
      clearTimeout(timer);
      if (this.delays.delete(query)) {
        this.onTrouble();
      }
    }
  }
}
