/** Runs the work for one key one after the other. */
export class Turns {
  readonly #last = new Map<string, Promise<void>>();

  isBusy(key: string): boolean {
    return this.#last.has(key);
  }

  /** With nobody ahead, `work` begins before this returns. */
  async take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const ahead = this.#last.get(key);
    const { promise: mine, resolve: end } = Promise.withResolvers<void>();
    this.#last.set(key, mine);
    try {
      if (ahead) await ahead;
      return await work();
    } finally {
      if (this.#last.get(key) === mine) this.#last.delete(key);
      end();
    }
  }
}
