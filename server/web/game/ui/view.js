// Keeps one tree's elements in step with its nodes. An element lasts as long as its node does, and with it the focus,
// the scroll and whatever is being typed.

import { widgetFor } from "./widgets.js";

/** @import { Inputs, Node } from "../../coldflame/protocol/interface.js" */
/** @import { Replica } from "../../coldflame/protocol/replica.js" */

/**
 * @typedef {object} Host What a view needs of the page.
 * @property {() => Replica} replica
 * @property {(part: Part) => void} press
 * @property {(view: View) => void} close
 * @property {(canvas: HTMLCanvasElement, node: Node) => void} drawMap
 *
 * @typedef {object} Widget
 * @property {HTMLElement} element
 * @property {(node: Node) => void} [update]
 * @property {HTMLElement} [content] Where its children go.
 * @property {(node: Node) => Node[]} [children] If they are not just the node's.
 * @property {string} [wrapper] The tag that goes round each child.
 * @property {() => Inputs[string]} [read] An input's value.
 * @property {() => void} [reset] Drops what has been typed.
 *
 * @typedef {{node: Node, view: View, widget: Widget, outer: HTMLElement}} Part
 */

const COLOUR = /^#[\da-f]{3,8}$/i;

/** @type {WeakMap<Element, Part>} */
const partsByElement = new WeakMap();

/**
 * The innermost part around an element, of those whose node fits.
 * @param {EventTarget | null} target
 * @param {(node: Node) => unknown} fits
 */
export function partAround(target, fits) {
  for (let at = target instanceof Element ? target : null; at; at = at.parentElement) {
    const part = partsByElement.get(at);
    if (part && fits(part.node)) return part;
  }
  return undefined;
}

export class View {
  /** @type {Map<string, Part>} */
  #parts = new Map();
  #root;

  /**
   * @param {Node} node
   * @param {Host} host
   */
  constructor(node, host) {
    this.host = host;
    this.#root = this.#draw(node, "", undefined, new Map());
  }

  get node() {
    return this.#root.node;
  }

  get element() {
    return this.#root.outer;
  }

  /** @param {Node} node Of the same kind as before. */
  update(node) {
    const [before, focused] = [this.#parts, document.activeElement];
    this.#parts = new Map();
    this.#root = this.#draw(node, "", undefined, before);
    // An element that had to move to another parent has lost the focus, and one that has gone leaves it to the window.
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
      (focused.isConnected ? focused : this.element).focus({ preventScroll: true });
    }
  }

  /** @returns {Inputs} */
  inputs() {
    const parts = [...this.#parts.values()];
    return Object.fromEntries(parts.flatMap(({ node, widget }) => (widget.read ? [[node.key, widget.read()]] : [])));
  }

  /** @param {(node: Node) => unknown} fits */
  find(fits) {
    return [...this.#parts.values()].find(({ node }) => fits(node));
  }

  /**
   * @param {Node} node
   * @param {string} path What tells it from the others.
   * @param {string | undefined} wrapper
   * @param {Map<string, Part>} before
   */
  #draw(node, path, wrapper, before) {
    const identity = [path, node.kind, node.type, Boolean(node.choices), wrapper].join(" ");
    const part = before.get(identity) ?? this.#make(node, wrapper);
    const { widget } = part;
    this.#parts.set(identity, Object.assign(part, { node }));
    dress(widget.element, node);
    widget.update?.(node);
    if (!widget.content) return part;
    /** @type {Map<string, number>} */
    const counts = new Map();
    const elements = (widget.children?.(node) ?? node.children).map((child) => {
      // One with no key goes by a key within it, or else by its place among those of its kind. So the lines that come
      // and go above it do not matter.
      const within = keyWithin(child);
      if (within === undefined) counts.set(child.kind, (counts.get(child.kind) ?? 0) + 1);
      return this.#draw(child, within ?? `${path}~${child.kind}${counts.get(child.kind)}`, widget.wrapper, before)
        .outer;
    });
    arrange(widget.content, elements);
    return part;
  }

  /**
   * @param {Node} node
   * @param {string | undefined} wrapper
   */
  #make(node, wrapper) {
    const part = /** @type {Part} */ ({ node, view: /** @type {View} */ (this) });
    part.widget = widgetFor(part);
    part.outer = wrapper ? document.createElement(wrapper) : part.widget.element;
    if (wrapper) part.outer.append(part.widget.element);
    part.widget.element.classList.add(`ui-${/^[a-z]+$/i.test(node.kind) ? node.kind : "column"}`);
    partsByElement.set(part.widget.element, part);
    return part;
  }
}

/**
 * The node's own key, or else the first that is in it, after a mark for each level.
 * @param {Node} node
 * @returns {string | undefined}
 */
function keyWithin({ key, kind, children }) {
  if (key !== "" && !key.includes("~")) return key;
  // What a list holds comes and goes, and it should keep its scroll all the same.
  for (const child of ["list", "table", "grid"].includes(kind) ? [] : children) {
    const within = keyWithin(child);
    if (within !== undefined) return `~~${within}`;
  }
  return undefined;
}

/**
 * Makes these the children, and moves as few as it simply can. The one with the focus stays where it is.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} elements
 */
export function arrange(parent, elements) {
  const wanted = new Set(/** @type {Element[]} */ (elements));
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const each of elements) {
    const staysPut = each === next || (each.parentElement === parent && each.contains(document.activeElement));
    if (staysPut) {
      next = each.nextElementSibling;
      continue;
    }
    // A browser forgets how far an element was scrolled when it is moved.
    const all = each.isConnected ? [each, ...each.querySelectorAll(".ui-content, .ui-list, .ui-table")] : [];
    const scrolls = all.map((scroller) => ({ scroller, top: scroller.scrollTop }));
    parent.insertBefore(each, next);
    for (const { scroller, top } of scrolls) if (top > 0) scroller.scrollTop = top;
  }
}

/**
 * Sets the properties that any node can have.
 * @param {HTMLElement} element
 * @param {Node} node
 */
function dress(element, { id, colour, grow, align, style, tip, kind }) {
  if (id && element.id !== id) element.id = id;
  element.style.setProperty("--colour", COLOUR.test(colour) ? colour : null);
  const hints = {
    "data-grow": grow && "yes",
    "data-align": align,
    "data-style": style,
    title: kind !== "button" && tip,
  };
  for (const [name, value] of Object.entries(hints)) {
    if (!value) element.removeAttribute(name);
    else if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}
