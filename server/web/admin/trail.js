// The selected player's way around the moment that is shown. Each takes the server a replay, so it is kept a while.

import { TICKS_PER_SECOND } from "../coldflame/protocol/vocabulary.js";
import { fetchTrail } from "./api.js";

/** @import { Trail } from "./api.js" */

/** Each way from the moment. */
const REACH_TICKS = 60 * TICKS_PER_SECOND;

export class Trails {
  /** @type {{player: string, tick: number, until: number, trail: Trail} | undefined} */
  #kept;

  /**
   * @param {string} player
   * @param {number} tick
   * @param {number} lastTick Where history ends.
   */
  async around(player, tick, lastTick) {
    const kept = this.#kept;
    if (kept?.player === player && Math.abs(tick - kept.tick) < REACH_TICKS / 2 && tick <= kept.until)
      return kept.trail;
    const until = Math.max(tick, Math.min(lastTick, tick + REACH_TICKS));
    const trail = await fetchTrail(player, Math.max(0, tick - REACH_TICKS), until);
    this.#kept = { player, tick, until, trail };
    return trail;
  }
}
