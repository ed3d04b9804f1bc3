// Named events and their listeners.

/** @template {Record<string, unknown[]>} Events The arguments of each kind of event. */
export class Emitter {
  /** @type {Map<keyof Events, Set<(...details: any) => void>>} */
  #listeners = new Map();
  /** @type {(() => void)[] | null} */
  #held = null;

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(...details: Events[Type]) => void} listener
   */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {Events[Type]} details
   */
  emit(type, ...details) {
    if (this.#held) this.#held.push(() => this.emit(type, ...details));
    else for (const listener of [...(this.#listeners.get(type) ?? [])]) callAside(() => listener(...details));
  }

  /** @param {keyof Events} type */
  isHeard(type) {
    return this.#held !== null || Boolean(this.#listeners.get(type)?.size);
  }

  /** Keeps events back until the next task, so that code which awaits a promise of this one can listen first. */
  holdBriefly() {
    if (this.#held) return;
    const held = (this.#held = /** @type {(() => void)[]} */ ([]));
    setTimeout(() => {
      this.#held = null;
      for (const emit of held) emit();
    });
  }
}

/**
 * A listener's mistake is reported as any uncaught error is, and does not pass for a fault of the connection.
 * @param {() => void} call
 */
function callAside(call) {
  try {
    call();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
