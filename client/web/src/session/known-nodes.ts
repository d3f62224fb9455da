// The nodes of a cluster that a client knows of, and which of them to try next.

/** Beyond this count, the node that was named longest ago is forgotten. */
const NODE_LIMIT = 32;

export class KnownNodes {
  /**
   * Each node's URL with the number of its last try, in the order in which they were last named.
   */
  private readonly tries = new Map<string, number>();
  private turn = 0;

  get count(): number {
    return this.tries.size;
  }

  add(url: string): void {
    const tried = this.tries.get(url) ?? 0;
    this.tries.delete(url);
    this.tries.set(url, tried);
    if (this.tries.size > NODE_LIMIT) {
      this.tries.delete([...this.tries.keys()][0]);
    }
  }

  /** Moves a node to the end of the round robin. */
  noteTry(url: string): void {
    this.add(url);
    this.tries.set(url, ++this.turn);
  }

  /**
   * Returns the node that has waited longest for a try. Among untried ones, the last named wins.
   */
  next(): string {
    return [...this.tries].reduce((best, node) => (node[1] <= best[1] ? node : best))[0];
  }

  forgetTries(): void {
    this.tries.forEach((_, url) => this.tries.set(url, 0));
  }
}
