// The player's own steps, worked out ahead of the server so that they answer the keys at once.

import { distance, lengthOf, mixed } from "../protocol/motion.js";
import { obeying, stepped, surroundingsOf, walkerOf } from "../protocol/walker.js";
import { FORECAST_TICKS_MAX } from "./limits.js";

/** @import { Entity, Replica } from "../protocol/replica.js" */
/** @import { Intent, Walker } from "../protocol/walker.js" */

/** From one frame on. Ticks may have fractions. */
export class PlayerForecast {
  #tick;
  #around;
  #intents;
  /** @type {Walker[]} At the end of the frame's tick, and of those after it that have been asked about. */
  #path;

  /**
   * @param {Replica} replica
   * @param {Entity} player
   * @param {{dueAt: number, intent?: Intent}[]} unanswered Each with the tick that is expected to apply it.
   */
  constructor(replica, player, unanswered) {
    const walker = walkerOf(replica, player);
    this.#tick = replica.tick;
    this.#path = [walker];
    this.#intents = unanswered.flatMap(({ dueAt, intent }) =>
      intent ? [{ dueAt: Math.max(dueAt, replica.tick + 1), intent }] : [],
    );
    const dashes = this.#intents.map(({ intent }) => ("dash" in intent ? intent.dash.speed : 0));
    // The ground can make a walker up to 2.55 times as fast.
    const fastest = Math.max(walker.speed * 3, walker.dash ? lengthOf(walker.dash.step) : 0, ...dashes);
    const reach = (FORECAST_TICKS_MAX + 1) * fastest + 2 * walker.radius;
    const around = surroundingsOf(replica, player);
    const obstacles = around.obstacles.filter((each) => distance(each, walker.at) < reach + each.radius);
    this.#around = { ...around, obstacles };
  }

  /** @param {number} tick A whole one. */
  walkerAt(tick) {
    const ahead = Math.max(0, Math.min(FORECAST_TICKS_MAX, tick - this.#tick));
    while (this.#path.length <= ahead) {
      this.#path.push(stepped(this.walkerBefore(this.#tick + this.#path.length), this.#around));
    }
    return this.#path[ahead];
  }

  /**
   * Once it has taken a tick's actions, and before its step.
   * @param {number} tick
   * @returns {Walker}
   */
  walkerBefore(tick) {
    let walker = this.walkerAt(tick - 1);
    for (const { dueAt, intent } of this.#intents) if (dueAt === tick) walker = obeying(walker, intent);
    return walker;
  }

  /** @param {number} tick */
  position(tick) {
    const whole = Math.floor(tick);
    return mixed(this.walkerAt(whole).at, this.walkerAt(whole + 1).at, tick - whole);
  }
}
