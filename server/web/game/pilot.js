// Turns what the player wants (that way, over there, that torch) into actions.

import { findWay } from "../coldflame/client/way.js";
import { distance, headingTowards } from "../coldflame/protocol/motion.js";
import { TICKS_PER_SECOND } from "../coldflame/protocol/vocabulary.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Action } from "../coldflame/protocol/messages.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Choice } from "./choices.js" */
/** @import { Scene } from "./scene.js" */

/** @typedef {{to: Point} | Choice} Errand */

/** Near enough to a place that was clicked. */
const ARRIVAL = 350;
/** The share of a range to close to, as the target may move before the action arrives. */
const RANGE_SHARE = 0.8;
/** An errand changes course this often at most, which keeps it far below the server's limit on actions. */
const STEER_INTERVAL_MS = 100;
/** Just over the 0.4 s between a player's blows. */
const BLOW_INTERVAL_MS = 440;
/** An errand that is held up for this long is given up. */
const BLOCKED_MS = 1200;
/** A way is searched for this often at most: when its goal has moved this far, or the player is held up this long. */
const SEARCH_INTERVAL_MS = 400;
const GOAL_SLACK = 1000;
/** The wait before asking again for a walk that was refused. */
const RETRY_MS = 400;
/** How often an errand is taken up again after the server has found the player short of its target. */
const RESUMES_MAX = 2;

export class Pilot {
  #client;
  #scene;
  /** @type {number | null} The way that keys are held. */
  #held = null;
  /** @type {Errand | null} */
  #errand = null;
  /** @type {{errand: Errand, resumes: number} | null} The player's last order, if that was an errand. */
  #last = null;
  /** @type {number | null | undefined} What the server was last told, if it is known to have heeded it. */
  #heading = null;
  #steeredAtMs = -Infinity;
  #struckAtMs = -Infinity;
  #progress = { at: { x: 0, z: 0 }, atMs: 0 };
  /** @type {{corners: Point[], goal: Point, atMs: number} | null} */
  #way = null;

  /**
   * @param {Client} client
   * @param {Scene} scene
   */
  constructor(client, scene) {
    this.#client = client;
    this.#scene = scene;
  }

  /** @param {number | null} heading */
  hold(heading) {
    [this.#held, this.#errand, this.#last] = [heading, null, null];
    this.#steer(heading, performance.now());
  }

  /** @param {Errand} errand */
  send(errand) {
    // The dead cannot walk up to anything, and the server says whether they may do it from where they lie.
    if ("action" in errand && (!errand.reach || this.#scene.replica.me?.tags.includes("dead"))) {
      this.#client.act(errand.action);
      return;
    }
    [this.#errand, this.#last] = [errand, { errand, resumes: 0 }];
    this.#progress.atMs = performance.now();
    this.advance(performance.now(), 0);
  }

  /**
   * A lost packet shortens a walk, so the player may not be where they were shown. Says whether they walk on.
   * @param {Action} action It was refused as too far.
   */
  resume(action) {
    const last = this.#last;
    if (!last || !("action" in last.errand) || last.errand.action !== action) return false;
    if (last.resumes++ >= RESUMES_MAX) return false;
    [this.#errand, this.#progress.atMs] = [last.errand, performance.now()];
    return true;
  }

  /** The server has refused a walk or begun a new view, so it must be told again. */
  forgetHeading() {
    this.#heading = undefined;
  }

  abandonErrand() {
    this.#errand = this.#last = null;
  }

  /**
   * @param {number} nowMs
   * @param {number} elapsedMs
   */
  advance(nowMs, elapsedMs) {
    const { me, private: state } = this.#scene.replica;
    if (!me || me.tags.includes("dead") || state.clock?.paused) {
      [this.#errand, this.#heading] = [null, undefined];
      return;
    }
    if (this.#heading === undefined && nowMs - this.#steeredAtMs < RETRY_MS) return;
    if (this.#errand) this.#pursue(this.#errand, nowMs, (me.motion.speed * TICKS_PER_SECOND * elapsedMs) / 1000);
    if (this.#errand) return;
    this.#way = null;
    this.#steer(this.#held, nowMs);
  }

  /**
   * @param {Errand} errand
   * @param {number} nowMs
   * @param {number} stride How far the player goes between one call and the next.
   */
  #pursue(errand, nowMs, stride) {
    const { replica, prediction } = this.#scene;
    const here = prediction.position(nowMs);
    const [action, reach] = "action" in errand ? [errand.action, errand.reach] : [];
    const target = reach && replica.entities.get(reach.entity);
    const there = "to" in errand ? errand.to : target && replica.placement(target);
    if (distance(here, this.#progress.at) > ARRIVAL) this.#progress = { at: here, atMs: nowMs };
    const isBlocked = nowMs - this.#progress.atMs > BLOCKED_MS;
    if (!there || isBlocked) {
      this.#errand = null;
      // It may be the target's own bulk that is in the way. If not, the server says that it is too far.
      if (there && action) this.#client.act(action);
      return;
    }
    if (distance(here, there) > (reach ? reach.range * RANGE_SHARE : Math.max(ARRIVAL, stride))) {
      const heading = headingTowards(here, this.#nextCorner(here, there, nowMs, stride));
      const isOnCourse = typeof this.#heading === "number" && ((heading - this.#heading + 2) & 255) <= 4;
      if (!isOnCourse && nowMs - this.#steeredAtMs > STEER_INTERVAL_MS) this.#steer(heading, nowMs);
      return;
    }
    this.#steer(this.#held, nowMs);
    this.#progress.atMs = nowMs;
    if (action?.kind === "attack") {
      if (nowMs - this.#struckAtMs < BLOW_INTERVAL_MS) return;
      this.#struckAtMs = nowMs;
    } else {
      this.#errand = null;
    }
    if (action) this.#client.act(action);
  }

  /**
   * Where to head for on the way round whatever is between the player and the goal.
   * @param {Point} here
   * @param {Point} goal
   * @param {number} nowMs
   * @param {number} stride
   */
  #nextCorner(here, goal, nowMs, stride) {
    const { replica } = this.#scene;
    const isHeldUp = nowMs - this.#progress.atMs > SEARCH_INTERVAL_MS;
    const isDue = nowMs - (this.#way?.atMs ?? 0) > SEARCH_INTERVAL_MS;
    if (!this.#way || (isDue && (isHeldUp || distance(goal, this.#way.goal) > GOAL_SLACK))) {
      const obstacles = [...replica.entities.values()].flatMap((entity) => {
        const { radius } = entity.components;
        return radius === undefined ? [] : [{ ...replica.placement(entity), radius }];
      });
      // A spectator walks through everything.
      const solid = replica.private.spectator ? { obstacles: [], tiles: null } : { obstacles, tiles: replica.tiles };
      this.#way = { corners: findWay(here, goal, { ...solid, edge: replica.edge }), goal, atMs: nowMs };
    }
    const { corners } = this.#way;
    if (corners.length > 0 && distance(here, corners[0]) <= Math.max(ARRIVAL, stride)) corners.shift();
    return corners[0] ?? goal;
  }

  /**
   * @param {number | null} heading
   * @param {number} nowMs
   */
  #steer(heading, nowMs) {
    if (heading === this.#heading) return;
    const number = this.#client.act(heading === null ? { kind: "stop" } : { kind: "walk", heading });
    if (number === null) return;
    [this.#heading, this.#steeredAtMs] = [heading, nowMs];
  }
}
