// An input. What the player has typed stays until the server gives another value at a time when nobody is typing.

import { element, setText } from "../../dom.js";
import { tidied } from "../../text.js";

/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Part, Widget } from "./view.js" */

/** As the server allows. */
const CHARS_MAX = 200;

/**
 * @param {Part} part
 * @returns {Widget}
 */
export function input(part) {
  const { type = "text", choices } = part.node;
  const control = /** @type {HTMLInputElement} */ (element(choices ? "select" : "input"));
  const [caption, isTyped] = [element("bdi"), !choices && type !== "boolean"];
  if (!choices)
    Object.assign(control, { type: type === "boolean" ? "checkbox" : type, autocomplete: "off", dir: "auto" });
  /** @type {unknown} The server's value as it was last put in. */
  let taken = Symbol("none");
  let [offered, isDraft] = ["", false];

  const reset = () => {
    [taken, isDraft] = [part.node.value, false];
    if (type === "boolean") control.checked = taken === true;
    else control.value = String(taken ?? part.node.choices?.[0] ?? "");
  };
  control.addEventListener("input", () => (isDraft = isTyped));
  control.addEventListener("change", () => !isTyped && part.node.on_press && part.view.host.press(part));
  control.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !isTyped || event.isComposing) return;
    event.preventDefault();
    const chosen = part.node.on_press ? part : part.view.find(({ style }) => style === "primary");
    if (chosen && !event.repeat) part.view.host.press(chosen);
  });

  /** @param {Node} node */
  function update(node) {
    setText(caption, node.text ?? "");
    control.ariaLabel = node.text ? null : (node.placeholder ?? node.key);
    control.disabled = node.disabled !== undefined;
    if (isTyped) control.placeholder = node.placeholder ?? "";
    if (type === "text" && isTyped) control.maxLength = CHARS_MAX;
    if (type === "number") {
      for (const [name, value] of Object.entries({ min: node.min ?? 0, max: node.max ?? "", step: node.step ?? 1 })) {
        if (control.getAttribute(name) !== String(value)) control.setAttribute(name, String(value));
      }
    }
    if (choices && offered !== JSON.stringify(node.choices)) {
      const chosen = control.value;
      offered = JSON.stringify(node.choices);
      control.replaceChildren(...node.choices.map((/** @type {string} */ choice) => new Option(choice, choice)));
      if (node.choices.includes(chosen)) control.value = chosen;
    }
    if (node.value !== taken && !(isDraft && document.activeElement === control)) reset();
  }

  const read = () => {
    if (type === "boolean") return control.checked;
    if (choices) return control.value;
    return type === "number" ? control.valueAsNumber : tidied(control.value);
  };
  return { element: element("label", "", caption, control), update, read, reset };
}
