// A player's presence on a server: it keeps the replica, numbers actions, and connects again when it should.

import { encodeMessage } from "../protocol/messages.js";
import { Divergence, Replica } from "../protocol/replica.js";
import { MESSAGE_BYTES_MAX, TEMPORARY_CLOSE_REASONS } from "../protocol/vocabulary.js";
import { HOPS_MAX, UNANSWERED_MAX, backoffMs } from "./limits.js";
import { Session, fetchInvitation } from "./session.js";

/** @import { Action } from "../protocol/messages.js" */
/** @import { Answer, Notice } from "../protocol/records.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Credentials, Door, Ending } from "./session.js" */

/**
 * @typedef {object} Listener
 * @property {(frame: Frame, isFirst: boolean) => void} onFrame After the frame has been applied.
 * @property {(notice: Notice) => void} [onNotice] For each line of chat and each announcement.
 * @property {(action: Action, answer: Answer) => void} onAnswer Once for each action that was sent. An answer that was
 *   lost with the connection is `outcome-unknown`, and comes with the next view.
 * @property {(ending: Ending) => void} onInterrupted The client will try again.
 * @property {(world: string) => void} [onMoved] The character is in another world, and the client follows it.
 */

const WORTH_RETRYING = new Set(["unreachable", "lost", "moved", ...TEMPORARY_CLOSE_REASONS]);

export class Client {
  replica = new Replica();
  /** Whether the replica is following the server. */
  isLive = false;
  counts = { views: 0, checksumsVerified: 0, divergences: 0 };
  /** @type {Session | undefined} */
  session;
  #listener;
  /** @type {number | null} */
  #epoch = null;
  #lastNumber = 0;
  /** @type {(ending: Ending) => void} */
  #giveUp = () => {};
  #readsDatagrams = true;
  /** @type {Map<number, Action>} */
  #unanswered = new Map();

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * Stays in the world until the server says not to come back, or the player leaves.
   * @param {Credentials} credentials
   * @returns {Promise<Ending>}
   */
  async play(credentials) {
    const ending = await this.#stay(credentials);
    this.#giveUpOnAnswers();
    return ending;
  }

  /** @param {Credentials} credentials */
  async #stay(credentials) {
    /** @type {Promise<Ending>} */
    const left = new Promise((resolve) => (this.#giveUp = resolve));
    /** @type {Door | undefined} Good for one try: a certificate changes at each start, so others ask the way anew. */
    let door;
    for (let lostAtMs = performance.now(), hops = 0; ;) {
      const ending = await this.#visit(credentials, left, door);
      if (this.#epoch !== null) [lostAtMs, hops] = [performance.now(), 0];
      [this.#epoch, this.isLive] = [null, false];
      door = ending.door;
      if (door && ++hops <= HOPS_MAX) {
        this.#listener.onMoved?.(ending.text);
        continue;
      }
      if (!WORTH_RETRYING.has(String(ending.reason))) return ending;
      this.#listener.onInterrupted(ending);
      const waitMs = backoffMs(performance.now() - lostAtMs, Math.random());
      if (await Promise.race([left, new Promise((resolve) => setTimeout(resolve, waitMs))])) return left;
    }
  }

  /** Ends `play`, whether it is connected or waiting. */
  leave() {
    this.#giveUp({ reason: "left", text: "" });
    this.session?.leave();
  }

  /**
   * Sends an action and gives its number, or null if it cannot be sent now.
   * @param {Action} action
   */
  act(action) {
    if (!this.isLive || this.#epoch === null || this.#unanswered.size >= UNANSWERED_MAX) return null;
    const number = ++this.#lastNumber;
    this.#unanswered.set(number, action);
    const message = /** @type {const} */ ({ kind: "act", epoch: this.#epoch, number, action });
    // The server would end the connection over it.
    if (encodeMessage(message).length > MESSAGE_BYTES_MAX)
      this.#settle({ kind: "answer", number, refusal: "too-long" });
    else this.session?.send(message);
    return number;
  }

  /**
   * @param {Credentials} credentials
   * @param {Promise<Ending>} left
   * @param {Door} [door] Without one, it goes to the page's own world.
   * @returns {Promise<Ending>}
   */
  async #visit(credentials, left, door) {
    const unreachable = { reason: "unreachable", text: location.host };
    const invitation = await Promise.race([left, door ?? fetchInvitation().catch(() => unreachable)]);
    if ("reason" in invitation) return invitation;
    this.session = new Session(invitation, credentials, {
      onFrame: (frame, epoch) => this.#apply(frame, epoch),
      readsDatagrams: this.#readsDatagrams,
    });
    const ending = await this.session.ended;
    // Some browsers are said to drop a session whose datagrams are read. The stream has every frame too.
    if (this.session.brokeAfterDatagrams) this.#readsDatagrams = false;
    return ending;
  }

  /**
   * @param {Frame} frame
   * @param {number} epoch
   */
  #apply(frame, epoch) {
    const isFirst = epoch !== this.#epoch;
    if (isFirst) {
      if (this.#epoch === null || !this.session?.hasLateAnswers) this.#giveUpOnAnswers();
      [this.#epoch, this.replica, this.isLive] = [epoch, new Replica(), true];
      this.counts.views++;
    }
    try {
      if (this.isLive && this.replica.apply(frame)) this.counts.checksumsVerified++;
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      this.counts.divergences++;
      this.isLive = false;
      this.session?.send({ kind: "resync", epoch });
    }
    // These need no replica, and a fresh view will not repeat them.
    /** @type {Map<number, string>} */
    const reasons = new Map();
    for (const record of frame.records) {
      if (record.kind === "reason") reasons.set(record.number, record.text);
      if (record.kind === "answer") this.#settle({ ...record, reason: reasons.get(record.number) });
      if (record.kind === "notice") this.#listener.onNotice?.(record);
    }
    if (this.isLive) this.#listener.onFrame(frame, isFirst);
  }

  #giveUpOnAnswers() {
    for (const number of this.#unanswered.keys()) this.#settle({ kind: "answer", number, refusal: "outcome-unknown" });
  }

  /** @param {Answer} answer */
  #settle(answer) {
    const action = this.#unanswered.get(answer.number);
    this.#unanswered.delete(answer.number);
    if (action) this.#listener.onAnswer(action, answer);
  }
}
