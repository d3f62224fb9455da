// The nodes of a cluster that a client has heard of or been at, and which of them to try next.

/** Beyond this, the one that was heard of longest ago is forgotten. */
const NODE_LIMIT = 32;

export class Nodes {
  /** In the order in which they were last heard of, each with the turn of its last try. */
  private readonly tries = new Map<string, number>();
  private turn = 0;

  get count(): number {
    return this.tries.size;
  }

  hear(url: string): void {
    const tried = this.tries.get(url) ?? 0;
    this.tries.delete(url);
    this.tries.set(url, tried);
    if (this.tries.size > NODE_LIMIT) {
      this.tries.delete([...this.tries.keys()][0]);
    }
  }

  /** Puts a node at the end of the round. */
  noteTry(url: string): void {
    this.hear(url);
    this.tries.set(url, ++this.turn);
  }

  /** The one that has waited longest for a try. Of those that have had none, the last heard of. */
  next(): string {
    return [...this.tries].reduce((best, node) => (node[1] <= best[1] ? node : best))[0];
  }

  forgetTries(): void {
    this.tries.forEach((_, url) => this.tries.set(url, 0));
  }
}
