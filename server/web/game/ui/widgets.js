// The markup of each kind of node. Mods' and players' words only ever become text.

import { button, element, setText } from "../../dom.js";
import { nameOfKey } from "../bindings.js";
import { Icon } from "./icon.js";
import { input } from "./input.js";

/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Part, Widget } from "./view.js" */

const SLOTS_MAX = 256;
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
/** A meter this long shows whole numbers. */
const WHOLE_METER_MIN = 100;

/** @type {Map<string, (part: Part) => Widget>} */
const WIDGETS = new Map(
  Object.entries({
    window: box,
    panel: box,
    list: () => container("ul", "li"),
    table,
    tableRow: () => container("tr", "td"),
    grid,
    item,
    slot,
    minimap,
    text,
    picture,
    meter,
    button: pressable,
    input,
    /** The page's own trees can hold a piece of the document. */
    piece: (/** @type {Part} */ { node }) => ({ element: node.element }),
  }),
);

/** @param {Part} part */
export function widgetFor(part) {
  return WIDGETS.get(part.node.kind)?.(part) ?? container("div");
}

/** @param {string} hotkey As a mod wrote it. */
export const codeOf = (hotkey) =>
  hotkey.replace(/^[a-z]$/i, (it) => `Key${it.toUpperCase()}`).replace(/^\d$/, "Digit$&");

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} [wrapper]
 * @returns {Widget}
 */
function container(tag, wrapper) {
  const made = element(tag);
  return { element: made, content: made, wrapper };
}

/** @type {(part: Part) => Widget} */
function box({ node: { kind }, view }) {
  const [title, content] = [element("h2"), element("div", "ui-content")];
  const close = Object.assign(
    button("×", () => view.host.close(view)),
    { className: "ui-close", ariaLabel: "Close" },
  );
  const header = element("header", "", title, ...(kind === "window" ? [close] : []));
  const made = element("section", "panel", header, content);
  if (kind === "window") Object.assign(made, { role: "dialog", tabIndex: -1 });
  return {
    element: made,
    content,
    update(node) {
      setText(title, node.title ?? "");
      made.ariaLabel = node.title || node.button || node.key.replace(/[()]/g, "");
      made.ariaLive = node.isNews ? "polite" : null;
      close.hidden = node.closable === false && !node.button;
      header.hidden = !node.title && (kind !== "window" || close.hidden);
      made.style.setProperty("--width", node.width > 0 ? `${node.width}px` : null);
    },
  };
}

/** @type {() => Widget} */
function table() {
  const [headings, content] = [element("tr"), element("tbody")];
  return {
    element: element("div", "", element("table", "", element("thead", "", headings), content)),
    content,
    children: ({ children }) =>
      children.map((child) =>
        child.kind === "row" ? { ...child, kind: "tableRow" } : { kind: "tableRow", key: "", children: [child] },
      ),
    update({ headings: words = [] }) {
      while (headings.childElementCount > words.length) headings.lastElementChild?.remove();
      while (headings.childElementCount < words.length) headings.append(Object.assign(element("th"), { scope: "col" }));
      for (const [at, cell] of [...headings.querySelectorAll("th")].entries()) setText(cell, words[at]);
    },
  };
}

/** @type {() => Widget} */
function grid() {
  const [caption, content] = [element("small"), element("div", "ui-cells")];
  const made = Object.assign(element("div", "", caption, content), { role: "group" });
  return {
    element: made,
    content,
    children({ children, slots = 0, on_drop: takesDrops }) {
      const empty = Math.max(takesDrops && !slots ? 1 : 0, Math.min(slots, SLOTS_MAX) - children.length);
      const slotAt = (/** @type {number} */ at) => ({
        kind: "slot",
        key: "",
        isStop: takesDrops && at === 0,
        children: [],
      });
      return [...children, ...Array.from({ length: empty }, (_, at) => slotAt(at))];
    },
    update(node) {
      setText(caption, node.text ?? "");
      made.ariaLabel = node.text || null;
      made.classList.toggle("takes-drops", Boolean(node.on_drop));
      content.style.maxWidth = node.columns > 0 ? `calc(${node.columns} * (var(--cell) + 4px))` : "";
    },
  };
}

/** @type {(part: Part) => Widget} */
function item(part) {
  const [icon, name, count] = [new Icon(), element("small"), element("b")];
  const made = button(icon.element, () => part.view.host.press(part));
  made.append(name, count);
  return {
    element: made,
    update(node) {
      const amount = typeof node.count === "number" && node.count !== 1 ? NUMBERS.format(node.count) : "";
      icon.show(node, part.view.host.replica().schema);
      setText(name, node.text ?? "");
      setText(count, amount);
      made.ariaLabel = `${node.text ?? ""}${amount && ` ×${amount}`}`;
      made.ariaDisabled = node.disabled === undefined ? null : "true";
      made.classList.toggle("takes-drops", Boolean(node.on_drop));
    },
  };
}

/**
 * A keyboard stops at one empty slot of a grid, to put something down there.
 * @type {(part: Part) => Widget}
 */
function slot(part) {
  const made = Object.assign(
    button("", () => part.view.host.press(part)),
    { ariaLabel: "Empty slot" },
  );
  return {
    element: made,
    update: ({ isStop }) => Object.assign(made, { tabIndex: isStop ? 0 : -1, ariaHidden: isStop ? null : "true" }),
  };
}

/** @type {(part: Part) => Widget} */
function minimap({ view }) {
  const made = Object.assign(element("canvas"), { role: "img" });
  return {
    element: made,
    update(node) {
      made.style.setProperty("--size", node.size > 0 ? `${node.size}px` : null);
      made.ariaLabel = ["Map", ...node.children.map(({ text }) => text).filter(Boolean)].join(", ");
      view.host.drawMap(made, node);
    },
  };
}

/** @type {() => Widget} */
function text() {
  const made = element("p");
  return {
    element: made,
    update(node) {
      setText(made, node.text ?? "");
      made.role = node.style === "heading" ? "heading" : null;
      made.ariaLevel = node.style === "heading" ? "3" : null;
    },
  };
}

/** @type {(part: Part) => Widget} */
function picture({ view }) {
  const icon = new Icon();
  return {
    element: icon.element,
    update(node) {
      icon.show(node, view.host.replica().schema);
      icon.element.style.setProperty("--size", node.size > 0 ? `${node.size}px` : null);
      Object.assign(icon.element, { role: "img", ariaLabel: node.text ?? "", ariaHidden: node.text ? null : "true" });
    },
  };
}

/** @type {() => Widget} */
function meter() {
  const [name, bar, amount] = [element("bdi"), element("progress"), element("span")];
  return {
    element: element("label", "", name, bar, amount),
    update({ text = "", value, max }) {
      const [now, full] = [Number(value) || 0, Number(max) || 1];
      setText(name, text);
      bar.value = now / full;
      bar.ariaValueText = `${NUMBERS.format(now)} of ${NUMBERS.format(full)}`;
      setText(amount, NUMBERS.format(full >= WHOLE_METER_MIN ? Math.ceil(now) : now));
    },
  };
}

/**
 * One that is greyed out can still be focused and pressed, so that everyone can learn why.
 * @type {(part: Part) => Widget}
 */
function pressable(part) {
  const [icon, words, key, tip, why] = [
    new Icon(),
    element("bdi"),
    element("kbd"),
    element("small"),
    element("small", "why"),
  ];
  const made = button(icon.element, () => part.view.host.press(part));
  made.append(element("span", "", words, " ", key, tip, " ", why));
  return {
    element: made,
    update(node) {
      icon.show(node, part.view.host.replica().schema);
      setText(words, node.text ?? "");
      setText(key, node.hotkey ? nameOfKey(codeOf(node.hotkey)) : "");
      setText(tip, node.tip ?? "");
      setText(why, node.disabled ?? "");
      made.ariaDisabled = node.disabled === undefined ? null : "true";
      made.ariaExpanded = node.isExpanded === undefined ? null : String(node.isExpanded);
    },
  };
}
