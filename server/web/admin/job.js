// Work that asks the server for something, and is never under way twice at once.

/** A job that is only polled takes at most about this share of the server's time. */
const DUTY = 0.2;

export class Job {
  #work;
  #onError;
  /** @type {Promise<void> | null} */
  #running = null;
  #isWanted = false;
  #restUntilMs = 0;

  /**
   * @param {() => Promise<void>} work
   * @param {(error: unknown) => void} onError
   */
  constructor(work, onError) {
    this.#work = work;
    this.#onError = onError;
  }

  /** However often this is called during a run, one more run follows. */
  run() {
    this.#isWanted = true;
    return (this.#running ??= this.#catchUp());
  }

  /** Runs it unless it is under way, or resting from a long run. */
  poll() {
    if (!this.#running && performance.now() >= this.#restUntilMs) this.run();
  }

  async #catchUp() {
    while (this.#isWanted) {
      this.#isWanted = false;
      const startMs = performance.now();
      await this.#work().catch(this.#onError);
      this.#restUntilMs = startMs + (performance.now() - startMs) / DUTY;
    }
    this.#running = null;
  }
}
