// The dialog that asks before a command is given.

import { byId, inputById, setText } from "../dom.js";

/** @typedef {"length" | "reason" | "remake"} Field */
/** @typedef {{text: string, fields?: Field[]}} Details */

const FIELDS = /** @type {const} */ (["length", "reason", "remake"]);
const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
/** Details that come late must not fill in a later question. */
let questionsAsked = 0;

/**
 * Nothing can be confirmed until the details are there. If they fail to come, it closes and throws their error.
 * @param {string} verb
 * @param {string} title
 * @param {Details | Promise<Details>} details
 * @returns {Promise<boolean>}
 */
export function ask(verb, title, details) {
  const number = ++questionsAsked;
  dialog.querySelector("form")?.reset();
  setText(byId("question-title"), title);
  setText(byId("confirm"), verb);
  fillIn(details instanceof Promise ? null : details);
  dialog.returnValue = "";
  dialog.showModal();
  byId("cancel").onclick = () => dialog.close();
  return new Promise((answer, fail) => {
    dialog.onclose = () => answer(dialog.returnValue === "yes");
    const isAsked = () => dialog.open && number === questionsAsked;
    Promise.resolve(details).then(
      (ready) => isAsked() && fillIn(ready),
      (error) => {
        if (!isAsked()) return;
        fail(error);
        dialog.close();
      },
    );
  });
}

/** @param {Details | null} details */
function fillIn(details) {
  setText(byId("question-text"), details?.text ?? "Working out what this would do…");
  for (const field of FIELDS) byId(`${field}-field`).hidden = !details?.fields?.includes(field);
  inputById("confirm").disabled = !details;
}
