// Moving the focus among the page's controls by direction, for arrow keys and gamepads.

import { byId } from "../../dom.js";

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { Up: [0, -1], Down: [0, 1], Left: [-1, 0], Right: [1, 0] };
const SCROLL_PX = 60;

/** The element of the game's own markup that has the focus, if any. */
export function focused() {
  const active = document.activeElement;
  return active instanceof HTMLElement && byId("hud").contains(active) ? active : undefined;
}

/** @param {Element} within */
export function controlsIn(within) {
  const all = /** @type {HTMLElement[]} */ ([...within.querySelectorAll("button, input, select, summary")]);
  return all.filter((each) => each.tabIndex >= 0 && !each.matches(":disabled, #pad *") && each.checkVisibility());
}

/**
 * Focuses the nearest control that way. Where there is none, it scrolls, so that long text can be read.
 * @param {string} key Such as `ArrowUp` or `PadUp`. Says whether it was one of those.
 */
export function moveFocus(key) {
  const [from, way] = [focused(), DIRECTIONS[key.replace(/^(Arrow|Pad)/, "")]];
  if (!from || !way) return false;
  const window = from.closest("[role=dialog]");
  const isFirst = from === window;
  const inside = window && controlsIn(window).filter((each) => !isFirst || !each.matches(".ui-close"));
  // Left and right step a field's value, so up and down go to the controls in their order, and miss none.
  const inOrder = way[1] !== 0 && from.matches("input, select") ? inside?.[inside.indexOf(from) + way[1]] : undefined;
  const next = isFirst
    ? inside?.[0]
    : (inOrder ??
      nearest(from, way, inside ?? []) ??
      (window?.id === "menu" ? undefined : nearest(from, way, controlsIn(byId("hud")))));
  if (!(next && window?.contains(next))) {
    for (const each of window?.querySelectorAll(".ui-content, .ui-list, .ui-table") ?? []) {
      const before = each.scrollTop;
      each.scrollBy(0, way[1] * SCROLL_PX);
      if (each.scrollTop !== before) return true;
    }
  }
  next?.focus();
  return true;
}

/**
 * @param {HTMLElement} from
 * @param {[number, number]} way
 * @param {HTMLElement[]} candidates
 */
function nearest(from, [x, y], candidates) {
  const here = from.getBoundingClientRect();
  const scored = candidates.flatMap((control) => {
    const there = control.getBoundingClientRect();
    const gaps = [
      Math.max(0, there.left - here.right, here.left - there.right),
      Math.max(0, there.top - here.bottom, here.top - there.bottom),
    ];
    const ahead = x
      ? x * (x > 0 ? there.left - here.right : there.right - here.left)
      : y * (y > 0 ? there.top - here.bottom : there.bottom - here.top);
    // What is straight ahead wins over what is nearer but off to one side.
    return control !== from && ahead > -2 ? { control, score: ahead + 3 * gaps[x ? 1 : 0] } : [];
  });
  return scored.sort((a, b) => a.score - b.score)[0]?.control;
}

/**
 * Steps the number, the slider or the choice that has the focus, as a gamepad cannot type. Says whether it was one.
 * @param {number} steps
 */
export function stepValue(steps) {
  const control = focused();
  if (control instanceof HTMLSelectElement) {
    control.selectedIndex = Math.max(0, Math.min(control.length - 1, control.selectedIndex + steps));
  } else if (control instanceof HTMLInputElement && ["number", "range"].includes(control.type)) {
    if (control.step === "any") control.valueAsNumber = (control.valueAsNumber || 0) + steps;
    else control.stepUp(steps);
  } else {
    return false;
  }
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}
