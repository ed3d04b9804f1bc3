// The only ways in which the pages put anything into the document. None of them reads markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {Node | string} label
 * @param {(event: MouseEvent) => void} onclick
 */
export function button(label, onclick) {
  return Object.assign(element("button", "", label), { type: "button", onclick });
}

/**
 * Leaves unchanged text alone, so that it stays selected and screen readers do not repeat it.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Adds to a log, drops its oldest lines, and scrolls to its end.
 * @param {HTMLElement} log
 * @param {HTMLElement} line
 * @param {number} linesMax
 */
export function appendLine(log, line, linesMax) {
  log.append(line);
  while (log.childElementCount > linesMax) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}
