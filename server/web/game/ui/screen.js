// Lays out the page's own panels and the mods' trees, and sends the player's answers.

import { closing, dragging, nodesOf, pressing } from "../../coldflame/protocol/interface.js";
import { byId } from "../../dom.js";
import { sentence } from "../wording.js";
import { Dragging } from "./dragging.js";
import { controlsIn, focused, moveFocus, stepValue } from "./focus.js";
import { View, arrange } from "./view.js";
import { codeOf } from "./widgets.js";

/** @import { Client } from "../../coldflame/client/client.js" */
/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Action } from "../../coldflame/protocol/messages.js" */
/** @import { Host, Part } from "./view.js" */

/** Each is the id of an element, after `at-`. The last two are for the page's own trees. */
const PLACES = "top-left top top-right left centre right bottom-left bottom bottom-right bar tools".split(" ");

export class Screen {
  #client;
  #toast;
  /** @type {Node[]} */
  #trees = [];
  /** @type {Map<string, View>} */
  #views = new Map();
  /** @type {string | null} Of the windows that have a button, one is open at a time. */
  #opened = null;
  /** @type {Map<string, unknown>} The stamp of each window that the player has closed, while the server still shows it. */
  #dismissed = new Map();
  #dragging = new Dragging((item, onto) => {
    this.#send(dragging(item.view.node, item.node, onto.view.node, onto.node, onto.view.inputs()));
  });

  /**
   * @param {Client} client
   * @param {{toast: (text: string) => void, drawMap: Host["drawMap"]}} page
   */
  constructor(client, { toast, drawMap }) {
    this.#client = client;
    this.#toast = toast;
    /** @type {Host} */
    this.host = {
      replica: () => client.replica,
      press: (part) => this.#press(part),
      close: (view) => this.#close(view.node),
      drawMap,
    };
    // On the document, so that it comes before the game's own keys.
    document.addEventListener("keydown", (event) => this.#takesKey(event) && event.preventDefault());
  }

  /** @param {Node[]} trees */
  show(trees = this.#trees) {
    this.#trees = trees;
    for (const [name, stamp] of this.#dismissed) {
      if (!trees.some((tree) => tree.key === name && tree.stamp === stamp)) this.#dismissed.delete(name);
    }
    const [before, newcomers] = [this.#views, /** @type {View[]} */ ([])];
    this.#views = new Map();
    for (const tree of [...trees, this.#tools()]) {
      const [name, isOpen] = [`${tree.kind} ${tree.key}`, this.#isOpen(tree)];
      let view = before.get(name);
      const wasOpen = view && !view.element.hidden;
      if (view) view.update(tree);
      else view = new View(tree, this.host);
      view.element.hidden = !isOpen;
      this.#views.set(name, view);
      if (isOpen && !wasOpen && tree.kind === "window") newcomers.push(view);
    }
    for (const place of PLACES) {
      const views = [...this.#views.values()].filter(({ node }) => placeOf(node) === place);
      arrange(
        byId(`at-${place}`),
        views.map(({ element }) => element),
      );
    }
    // The window takes the focus and none of its buttons, so that a key which was meant for the game presses nothing.
    const newest = newcomers.findLast(({ node }) => node.button || nodesOf(node).some(isAnswerable));
    if (!focused()?.matches("input, select")) newest?.element.focus({ preventScroll: true });
    this.#dragging.refresh();
  }

  /**
   * Opens or shuts a window that has a button.
   * @param {string} name
   */
  toggle(name, isOpen = this.#opened !== name) {
    if (isOpen) this.#opened = name;
    else if (this.#opened === name) this.#opened = null;
    this.show();
  }

  /** Closes the window that has the focus, or else the last that can be closed. Says whether there was one. */
  closeWindow() {
    const open = [...this.#views.values()].filter(({ node }) => isClosable(node) && this.#isOpen(node));
    const view = open.find(({ element }) => element.contains(document.activeElement)) ?? open.at(-1);
    if (view) this.#close(view.node);
    return view !== undefined;
  }

  /** Forgets what the last player closed. */
  clear() {
    this.#dismissed.clear();
    this.#dragging.cancel();
  }

  /**
   * Says whether a gamepad's button was for the interface.
   * @param {string} key
   */
  takesButton(key) {
    const control = focused();
    if (key === "PadSelect" || key === "PadStart") {
      const window = [...byId("hud").querySelectorAll("[role=dialog]")].flatMap(controlsIn).at(-1);
      if (control) control.blur();
      else (window ?? controlsIn(byId("hud")).find((each) => each.matches("button")))?.focus();
      return true;
    }
    if (this.#pressHotkey(key)) return true;
    if (!control) return key === "PadB" && this.closeWindow();
    if (key === "PadA" && control.matches("[role=dialog]")) moveFocus("PadDown");
    else if (key === "PadA") control.click();
    else if (key === "PadX") this.#dragging.toggle(control);
    else if (key === "PadB")
      control.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true, cancelable: true }));
    else if (!((key === "PadLeft" || key === "PadRight") && stepValue(key === "PadLeft" ? -1 : 1))) moveFocus(key);
    return true;
  }

  /** @param {KeyboardEvent} event */
  #takesKey({ key, code, repeat, ctrlKey, altKey, metaKey, defaultPrevented }) {
    const control = focused();
    if (byId("hud").hidden || defaultPrevented || ctrlKey || altKey || metaKey) return false;
    if (key === "Escape") {
      if (this.#dragging.isCarrying) this.#dragging.cancel();
      else if (control?.matches("input") || !byId("menu").hidden || !this.closeWindow()) control?.blur();
      return byId("menu").hidden;
    }
    if (control?.matches("select, input:not([type=checkbox])")) return false;
    if (key === " " && control?.matches(".ui-item, .ui-slot")) return repeat || this.#dragging.toggle(control);
    // A newcomer is greeted by the help, and walks with the arrows while it is open.
    const isEngaged = control && control.id !== "help";
    return (!repeat && this.#pressHotkey(code)) || Boolean(isEngaged && moveFocus(key));
  }

  /** @param {string} code */
  #pressHotkey(code) {
    for (const view of [...this.#views.values()].reverse().filter(({ node }) => this.#isOpen(node))) {
      const part = view.find(
        ({ kind, hotkey, isHint }) => kind === "button" && hotkey && !isHint && codeOf(hotkey) === code,
      );
      if (!part) continue;
      this.#press(part);
      return true;
    }
    return false;
  }

  /** @param {Node} tree */
  #isOpen({ kind, key, button, children, title }) {
    if (kind !== "window") return children.length > 0 || Boolean(title);
    return button ? this.#opened === key : !this.#dismissed.has(key);
  }

  /** @returns {Node} A button for each window that has one. */
  #tools() {
    const windows = this.#trees.filter(({ button }) => button).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
    const children = windows.map(({ key, id, button: text, hotkey, isHint }) => {
      const [isExpanded, run] = [this.#opened === key, () => this.toggle(key)];
      return { kind: "button", key, id: id && `${id}-button`, text, hotkey, isHint, isExpanded, run, children: [] };
    });
    return { kind: "row", key: "tools", at: "tools", children };
  }

  /** @param {Part} part */
  #press(part) {
    const { node, view, widget } = part;
    if (this.#dragging.isCarrying && ["item", "slot"].includes(node.kind))
      return this.#dragging.putDown(widget.element);
    if (node.disabled !== undefined) return node.disabled && this.#toast(sentence(node.disabled));
    if (node.run) return node.run(widget.element);
    if (node.closes && !node.on_press && !node.action && isClosable(view.node)) return this.#close(view.node);
    if (!isAnswerable(node) || (node.kind === "input" && !node.on_press)) return this.#dragging.toggle(widget.element);
    // By the time of the answer, the view may hold the next window of this name.
    const window = view.node;
    return this.#send(pressing(window, node, view.inputs())).then((isDone) => {
      // A line that was sent is cleared, and a box that was not ticked after all is put back.
      if (isDone === (node.type !== "boolean" && !node.choices)) widget.reset?.();
      if (isDone && node.closes) this.#hide(window);
    });
  }

  /** @param {Node} window */
  async #close(window) {
    this.#hide(window);
    if (window.button) return window.onClose?.();
    if (!(await this.#send(closing(window)))) this.#dismissed.delete(window.key);
    return undefined;
  }

  /** @param {Node} window */
  #hide(window) {
    if (!window.button) this.#dismissed.set(window.key, window.stamp);
    this.toggle(window.key, false);
  }

  /** @param {Action} action The page tells the player of a refusal, as of any other. */
  async #send(action) {
    return (await this.#client.request(action)).refusal === undefined;
  }
}

/** @param {Node} node */
const isAnswerable = ({ kind, on_press: press, action, closes }) =>
  Boolean(press || action || closes) || kind === "input";

/** @param {Node} tree Any other is closed only by a press of one of its buttons. */
const isClosable = ({ kind, closable, button }) => kind === "window" && (closable !== false || Boolean(button));

/** @param {Node} tree */
function placeOf({ at, kind }) {
  return PLACES.includes(at) ? at : kind === "window" ? "centre" : "top-left";
}
