// People's text: making what they type fit to send, and laying it out in its own direction.

/** What the server refuses because it does not show, or changes how its neighbours do. */
const UNSEEN = /[\p{Cc}\u202a-\u202e\u2060-\u206f\ufeff]/gu;
/** Scripts such as Khmer and Hebrew need these, so the server takes them in chat, though nowhere else. */
const HARMLESS_MARKS = /[\u061c\u200b\u200e\u200f]/g;
const BREAKS = /[\t-\r\x85\u2028\u2029]+/g;
/** The first letter is of a script that runs from right to left. */
const RIGHT_TO_LEFT =
  /^\P{L}*(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/**
 * Text as it was typed or pasted, with tabs and line breaks made spaces, and without the marks that nobody can see.
 * @param {string} typed
 */
export function tidied(typed) {
  return typed.replace(HARMLESS_MARKS, "").replace(BREAKS, " ").replace(UNSEEN, "").trim();
}

/**
 * The same for a line of chat, which keeps its harmless marks unless it has nothing else.
 * @param {string} typed
 */
export function tidiedLine(typed) {
  return tidied(typed) && typed.replace(BREAKS, " ").replace(UNSEEN, "").trim();
}

/**
 * Text with no more marks on a letter than any script puts there. Dozens would be drawn far outside their line.
 * @param {string} text
 */
export function unstacked(text) {
  return text.replace(/([\p{Mn}\p{Me}]{4})[\p{Mn}\p{Me}\p{Cf}]*[\p{Mn}\p{Me}]/gu, "$1");
}

/**
 * Counts characters as the server does, where `length` would count an emoji twice.
 * @param {string} text
 */
export function lengthOf(text) {
  return [...text].length;
}

/**
 * For a canvas, which has no `dir="auto"`.
 * @param {string} text
 */
export function directionOf(text) {
  return RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr";
}

/**
 * Text that keeps its own direction inside a sentence of ours, and leaves the sentence's alone.
 * @param {string} text
 */
export function isolated(text) {
  return directionOf(text) === "rtl" ? `\u2067${text}\u2069` : text;
}
