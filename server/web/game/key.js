// Lets a player copy out the key that owns their name.

import { button, element, setText } from "../dom.js";

const ADVICE =
  "Your name belongs to a key in this browser. Keep a copy, to play elsewhere or if the browser forgets it.";
const WARNING = "Keep it secret: whoever has it can play as you. To use it, paste it under “Your key” when you join.";

/**
 * @param {HTMLElement} place
 * @param {() => Promise<string>} secretOf
 */
export function offerKey(place, secretOf) {
  const advice = element("small", "", ADVICE);
  const field = Object.assign(element("input"), { readOnly: true, hidden: true, ariaLabel: "Your key" });
  const copy = button("Copy key", async () => {
    // Shown too, as a browser may refuse the clipboard.
    Object.assign(field, { value: await secretOf(), hidden: false });
    field.focus();
    field.select();
    const isCopied = await navigator.clipboard?.writeText(field.value).then(
      () => true,
      () => false,
    );
    setText(advice, `${isCopied ? "Copied." : "Copy it from here."} ${WARNING}`);
  });
  // A secret should not stay on a screen that others may see.
  field.addEventListener("blur", () => (field.value = ""));
  place.append(advice, copy, field);
}
