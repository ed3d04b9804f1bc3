// The buttons of the mods' actions, which show their keys and cooldowns, and the stick that phones walk with.

import { byId, element, setText } from "../dom.js";
import { isOfGamepad, nameOfKey } from "./bindings.js";
import { isOffered } from "./choices.js";

/** @import { Prediction } from "../coldflame/client/prediction.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Replica } from "../coldflame/protocol/replica.js" */
/** @import { ActionSchema } from "../coldflame/protocol/schema.js" */
/** @import { Command } from "./bindings.js" */
/** @import { Triggers } from "./triggers.js" */

/** In CSS pixels: how far a finger goes to push a stick all the way, and how far before it counts. */
const [THROW, SLACK] = [44, 12];

export class Pad {
  /** @type {Point | null} How far the stick is pushed, up to 1. */
  stick = null;
  #triggers;
  #stick = element("div", "stick", element("span"));
  #row = element("div", "buttons");
  #root = Object.assign(element("div", "", this.#stick, this.#row), { id: "pad", hidden: true });
  /** @type {Command[]} */
  #commands = [];
  /** @type {{button: HTMLElement, left: HTMLElement, action: ActionSchema}[]} */
  #buttons = [];

  /** @param {Triggers} triggers */
  constructor(triggers) {
    this.#triggers = triggers;
    byId("hud").append(this.#root);
    const middle = () => {
      const { x, y, width, height } = this.#stick.getBoundingClientRect();
      return { clientX: x + width / 2, clientY: y + height / 2 };
    };
    const push = (/** @type {Point | null} */ way) => (this.stick = way);
    makeStick(this.#stick, middle, { onPress: push, onMove: push, onRelease: () => push(null) });
  }

  /**
   * @param {Command[]} commands
   * @param {boolean} needsStick Whether fingers have no other way to walk.
   */
  show(commands, needsStick) {
    if (commands !== this.#commands) this.#lay((this.#commands = commands));
    const hasStick = commands.some(({ id }) => id === "up") && (needsStick || this.#buttons.length > 0);
    const isEmpty = !hasStick && this.#buttons.length === 0;
    if (this.#stick.hidden === hasStick) this.#stick.hidden = !hasStick;
    if (this.#root.hidden !== isEmpty) this.#root.hidden = isEmpty;
  }

  /**
   * Shows which actions are on offer, and their cooldowns.
   * @param {Replica} replica
   * @param {Prediction} prediction
   * @param {number} nowMs
   */
  refresh(replica, prediction, nowMs) {
    for (const { button, left, action } of this.#buttons) {
      if (button.hidden === isOffered(replica, action)) button.hidden = !button.hidden;
      const { seconds, share } = prediction.cooldown(action.name, nowMs);
      button.style.setProperty("--cooling", share.toFixed(2));
      setText(left, seconds >= 1 ? String(Math.ceil(seconds)) : "");
    }
  }

  /** @param {Command[]} commands */
  #lay(commands) {
    this.#buttons = commands.flatMap(({ action, label, keys }) => {
      if (!action) return [];
      const [key, left] = [keys.find((each) => !isOfGamepad(each)), element("b")];
      const button = element(
        "button",
        "",
        element("bdi", "", label),
        element("kbd", "", key ? nameOfKey(key) : ""),
        left,
      );
      Object.assign(button, { type: "button", title: action.description, ariaLabel: label });
      this.#arm(button, action);
      return { button, left, action };
    });
    this.#row.replaceChildren(...this.#buttons.map(({ button }) => button));
  }

  /**
   * The button of an action that takes a point is a stick too. Dragged, it aims, and tapped, it aims straight ahead.
   * @param {HTMLElement} button
   * @param {ActionSchema} action
   */
  #arm(button, action) {
    const [triggers, key] = [this.#triggers, `Button:${action.name}`];
    const isAimed = action.arguments.some(({ kind }) => kind === "point");
    /** @type {Point | null} */
    let way = null;
    let isPressed = false;
    const press = () => {
      isPressed = true;
      triggers.press(key, [action], () => way && triggers.pointOf(way));
    };
    const release = () => {
      triggers.release(key);
      isPressed = false;
    };
    makeStick(button, (start) => start, {
      onPress() {
        way = null;
        if (!isAimed) press();
      },
      onMove(to) {
        way = to;
        if (way && action.repeats && !isPressed) press();
      },
      onRelease(isCancelled) {
        if (!isPressed && !isCancelled) press();
        release();
      },
    });
    // A click that no pointer made is a keyboard's, or a screen reader's.
    button.addEventListener("click", ({ detail }) => {
      if (detail > 0) return;
      way = null;
      press();
      release();
    });
  }
}

/**
 * Follows one finger from an element, and shows how far it is pushed in `--x` and `--z`.
 * @param {HTMLElement} target
 * @param {(start: PointerEvent) => {clientX: number, clientY: number}} middleOf
 * @param {{onPress(way: Point | null): void, onMove(way: Point | null): void, onRelease(isCancelled: boolean): void}} listener
 */
function makeStick(target, middleOf, listener) {
  /** @type {{id: number, clientX: number, clientY: number} | null} */
  let finger = null;
  /** @param {{clientX: number, clientY: number} | null} at */
  const wayTo = (at) => {
    const [x, z] = finger && at ? [at.clientX - finger.clientX, at.clientY - finger.clientY] : [0, 0];
    const length = Math.hypot(x, z);
    const way = { x: x / Math.max(length, THROW), z: z / Math.max(length, THROW) };
    target.style.setProperty("--x", String(way.x));
    target.style.setProperty("--z", String(way.z));
    return length > SLACK ? way : null;
  };
  target.addEventListener("pointerdown", (event) => {
    if (finger || event.button !== 0) return;
    const { clientX, clientY } = middleOf(event);
    finger = { id: event.pointerId, clientX, clientY };
    target.setPointerCapture(event.pointerId);
    listener.onPress(wayTo(event));
  });
  target.addEventListener("pointermove", (event) => event.pointerId === finger?.id && listener.onMove(wayTo(event)));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "lostpointercapture"])) {
    target.addEventListener(type, (event) => {
      if (event.pointerId !== finger?.id) return;
      finger = null;
      wayTo(null);
      listener.onRelease(type !== "pointerup");
    });
  }
  target.addEventListener("contextmenu", (event) => event.preventDefault());
}
