// The help, which says only what holds in this game.

import { byId } from "../dom.js";
import { listedChoices, node } from "./panels.js";
import { COACHING, spelledOut } from "./wording.js";

/** @import { Entity, Replica } from "../coldflame/protocol/replica.js" */

/** The volume, the keys and the state of the link. It is in the document from the start, for others to fill. */
const settings = byId("settings");
const fingers = matchMedia("(pointer: coarse)");

/**
 * @param {Replica} replica
 * @param {Entity} me
 * @param {boolean} explains Otherwise it has only the settings, which a player can always get at.
 * @param {() => void} onClose
 */
export function helpWindow(replica, me, explains, onClose) {
  const rows = (explains ? lines(replica, me) : []).map(([what, how]) =>
    node("row", {}, node("text", { text: what, style: "small" }), node("text", { text: how })),
  );
  const [title, button] = explains ? ["How to play", "Help"] : ["Options", "Options"];
  const properties = {
    key: "(help)",
    id: "help",
    at: "right",
    title,
    button,
    hotkey: "H",
    isHint: true,
    rank: 1,
    onClose,
  };
  return node("window", properties, explains && node("table", {}, ...rows), node("piece", { element: settings }));
}

/**
 * @param {Replica} replica
 * @param {Entity} me
 */
function lines(replica, me) {
  const {
    keys = true,
    walk_keys: walks = true,
    click_to_walk: clicks = true,
  } = replica.private.staging?.controls ?? {};
  const isTouch = fingers.matches;
  const ways = isTouch
    ? [clicks ? "tap the ground, or drag" : walks && "the stick"]
    : [clicks && "click the ground", walks && "W A S D"];
  const onIt = (/** @type {string} */ key) => (isTouch ? "tap it" : keys ? `click it, or ${key}` : "click it");
  /** @param {boolean} held */
  const verbs = (held) => {
    const fitting = replica.schema.actions.filter(({ target }) => target?.held === held);
    return [...new Set(fitting.map(({ label, name }) => label || spelledOut(name)))].join(", ");
  };
  const all = [
    ["Walk", ways.filter(Boolean).join(", or ")],
    ["Use a thing", clicks && onIt("E")],
    ["Attack", clicks && replica.private.ranges?.attack && onIt("F")],
    ["Inspect, more", clicks && (isTouch ? "press and hold it" : "right-click it")],
    ["Whistle", me.tags.includes("coach") && `starts or stops coaching: ${COACHING}`],
    ["Zoom", !replica.private.staging?.camera?.fixed && (isTouch ? "pinch" : "the wheel")],
    ["Chat", !isTouch && !byId("chat-form").hidden && "Enter"],
    ["Things around you", verbs(false)],
    ["Things in your bag", verbs(true)],
    [
      "At any time",
      listedChoices(replica)
        .map(({ label }) => label)
        .join(", "),
    ],
  ];
  return all.filter(([, how]) => how);
}
