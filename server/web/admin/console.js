// The server's console, with a history on the arrow keys.

import { appendLine, byId, element, inputById } from "../dom.js";
import { runCommand } from "./api.js";

const LINES_MAX = 200;
/** `entities` can answer with megabytes, which a page is slow to lay out. */
const ANSWER_CHARS_MAX = 20000;

export function startConsole() {
  const input = inputById("command");
  /** @type {string[]} Newest first. */
  let typed = [];
  let recalled = -1;
  input.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    recalled = Math.max(-1, Math.min(typed.length - 1, recalled + (event.key === "ArrowUp" ? 1 : -1)));
    input.value = typed[recalled] ?? "";
  });
  byId("console").addEventListener("submit", async (event) => {
    event.preventDefault();
    const command = input.value.trim();
    if (!command) return;
    [typed, recalled, input.value] = [[command, ...typed].slice(0, LINES_MAX), -1, ""];
    print("typed", `> ${command}`);
    try {
      const { ok, text, error } = await runCommand(command);
      print(ok ? "" : "failed", (ok ? text : error) || "done");
    } catch {
      print("failed", "The server gave no answer. The command may or may not have run.");
    }
  });
}

/**
 * @param {string} style
 * @param {string} text
 */
function print(style, text) {
  const shown =
    text.length > ANSWER_CHARS_MAX ? `${text.slice(0, ANSWER_CHARS_MAX)}\n… (coldflame ctl prints it all)` : text;
  appendLine(byId("console-log"), element("li", style, shown), LINES_MAX);
}
