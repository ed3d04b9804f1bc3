// Moving an item onto a grid or another item: by dragging it, or by picking it up and then choosing a place.

import { byId, element, setText } from "../../dom.js";
import { partAround } from "./view.js";

/** @import { Part } from "./view.js" */

/** A pointer that moves less is only clicking. */
const SLOP_PX = 8;

export class Dragging {
  #onDrop;
  /** @type {Part | undefined} */
  #lifted;
  /** @type {{part: Part, x: number, y: number} | undefined} */
  #pressed;
  #ghost = Object.assign(element("p", "panel"), { id: "dragged", role: "status" });
  #hasJustDropped = false;

  /** @param {(item: Part, onto: Part) => void} onDrop */
  constructor(onDrop) {
    this.#onDrop = onDrop;
    byId("hud").append(this.#ghost);
    addEventListener("pointerdown", (event) => {
      const part = event.isPrimary && event.button === 0 ? itemAround(event.target) : undefined;
      [this.#pressed, this.#hasJustDropped] = [part && { part, x: event.clientX, y: event.clientY }, false];
    });
    addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", ({ clientX, clientY }) => {
      const wasDragged = this.#pressed && this.#ghost.style.translate;
      this.#pressed = undefined;
      if (!wasDragged) return;
      this.#hasJustDropped = true;
      setTimeout(() => (this.#hasJustDropped = false));
      this.putDown(document.elementFromPoint(clientX, clientY));
    });
    addEventListener("pointercancel", () => this.cancel());
    // A drag that ends where it began is no click.
    addEventListener("click", (event) => this.#hasJustDropped && event.stopPropagation(), { capture: true });
  }

  get isCarrying() {
    return this.#lifted !== undefined;
  }

  /** Says whether there is anywhere to drop an item, and lets go of one that has gone. */
  refresh() {
    byId("hud").classList.toggle("can-drag", canDrop());
    if (this.#lifted && !(this.#lifted.outer.isConnected && canDrop())) this.cancel();
  }

  /**
   * Picks up the item around an element, or puts down there the one that is carried. Says whether it did either.
   * @param {EventTarget | null} target
   */
  toggle(target) {
    if (this.#lifted) {
      this.putDown(target);
      return true;
    }
    const item = itemAround(target);
    if (item) this.#lift(item, "choose where it goes");
    return item !== undefined;
  }

  /** @param {EventTarget | null} target */
  putDown(target) {
    const [item, onto] = [this.#lifted, partAround(target, (node) => node.on_drop)];
    this.cancel();
    if (item && onto && onto !== item) this.#onDrop(item, onto);
  }

  cancel() {
    this.#lifted?.widget.element.classList.remove("lifted");
    [this.#lifted, this.#pressed, this.#ghost.style.translate] = [undefined, undefined, ""];
    setText(this.#ghost, "");
    byId("hud").classList.remove("carrying");
  }

  /**
   * @param {Part} item
   * @param {string} [advice]
   */
  #lift(item, advice) {
    this.#lifted?.widget.element.classList.remove("lifted");
    this.#lifted = item;
    item.widget.element.classList.add("lifted");
    setText(this.#ghost, [item.widget.element.ariaLabel, advice].filter(Boolean).join(": "));
    byId("hud").classList.add("carrying");
  }

  /** @param {PointerEvent} event */
  #move({ clientX, clientY, isPrimary }) {
    if (!this.#pressed || !isPrimary) return;
    const { part, x, y } = this.#pressed;
    if (!this.#ghost.style.translate && Math.hypot(clientX - x, clientY - y) < SLOP_PX) return;
    this.#lift(part);
    this.#ghost.style.translate = `calc(${clientX}px - 50vw - 50%) calc(${clientY}px - 150%)`;
  }
}

const canDrop = () => document.querySelector("#hud .panel:not([hidden]) .takes-drops") !== null;

/** @param {EventTarget | null} target */
function itemAround(target) {
  return canDrop() ? partAround(target, ({ kind, disabled }) => kind === "item" && disabled === undefined) : undefined;
}
