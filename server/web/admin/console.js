// The server's console, with a history on the arrow keys. Its log lasts as long as the tab, or until signing out.

import { appendLine, byId, element, inputById } from "../dom.js";
import { runCommand } from "./api.js";

/** @import { Reply } from "./api.js" */

const STORAGE_KEY = "coldflame.console";
const LINES_MAX = 200;
/** `entities` can answer with megabytes, which a page is slow to lay out. */
const ANSWER_CHARS_MAX = 20000;
/** Of each line. All of them together must fit a tab's storage. */
const KEPT_CHARS_MAX = 5000;
const PROMPT = "> ";
const NO_ANSWER = "The server gave no answer. The command may or may not have run.";

export function startConsole() {
  const input = inputById("command");
  for (const [style, text] of JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]")) append(style, text);
  let recalled = -1;
  input.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const typed = lines()
      .flatMap(([style, text]) => (style === "typed" ? text.slice(PROMPT.length) : []))
      .reverse();
    recalled = Math.max(-1, Math.min(typed.length - 1, recalled + (event.key === "ArrowUp" ? 1 : -1)));
    input.value = typed[recalled] ?? "";
  });
  byId("console").addEventListener("submit", (event) => {
    event.preventDefault();
    const command = input.value.trim();
    [recalled, input.value] = [-1, ""];
    if (command) run(command);
  });
}

export function clearConsole() {
  byId("console-log").replaceChildren();
  sessionStorage.removeItem(STORAGE_KEY);
}

/**
 * @param {string} command
 * @returns {Promise<Reply>}
 */
export async function run(command) {
  print("typed", PROMPT + command);
  /** @type {Reply} */
  const reply = await runCommand(command).catch(() => ({ ok: false, error: NO_ANSWER }));
  print(reply.ok ? "" : "failed", reply.error || reply.text || "done");
  return reply;
}

/**
 * @param {string} style
 * @param {string} text
 */
function print(style, text) {
  append(style, cut(text, ANSWER_CHARS_MAX));
  sessionStorage.setItem(
    STORAGE_KEY,
    JSON.stringify(lines().map(([style, text]) => [style, cut(text, KEPT_CHARS_MAX)])),
  );
}

/**
 * @param {string} style
 * @param {string} text
 */
function append(style, text) {
  appendLine(byId("console-log"), element("li", style, text), LINES_MAX);
}

function lines() {
  return Array.from(byId("console-log").children, ({ className, textContent }) => [className, textContent ?? ""]);
}

/**
 * @param {string} text
 * @param {number} charsMax
 */
function cut(text, charsMax) {
  return text.length > charsMax ? `${text.slice(0, charsMax)}\n… (coldflame ctl prints it all)` : text;
}
