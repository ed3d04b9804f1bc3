// The page's own panels, as trees like any mod's. A mod can hide each by its name, or show another in its place.

import { stacksOf } from "../coldflame/protocol/bindings.js";
import { timeOfDay } from "../coldflame/protocol/components.js";
import { onScreen } from "../coldflame/protocol/interface.js";
import { TICKS_PER_SECOND, UNIT, WORLD } from "../coldflame/protocol/vocabulary.js";
import { element } from "../dom.js";
import { choicesFor } from "./choices.js";
import { readingsOf } from "./fields.js";
import { placeOf } from "./menu.js";
import { vaultHint } from "./vault.js";
import { prefabTitle, spelledOut, titleOf } from "./wording.js";

/** @import { Gauge } from "../coldflame/protocol/components.js" */
/** @import { Node } from "../coldflame/protocol/interface.js" */
/** @import { Entity, Replica } from "../coldflame/protocol/replica.js" */
/** @import { Menu } from "./menu.js" */

const UNGROUPED = "Actions";
const dial = element("div");

/**
 * @param {string} kind
 * @param {Record<string, unknown>} properties
 * @param {(Node | false | undefined | "")[]} children
 * @returns {Node}
 */
export function node(kind, properties, ...children) {
  return { kind, key: "", ...properties, children: children.flatMap((child) => child || []) };
}

/**
 * @param {Replica} replica
 * @param {Entity} me
 * @param {Menu} menu
 * @param {(name: string) => boolean} isWanted
 */
export function builtInPanels(replica, me, menu, isWanted) {
  const properties = onScreen(replica).flatMap(({ nodes }) => nodes.flatMap(Object.entries));
  const shown = new Set(properties.flatMap(([name, value]) => (name === "needs" ? [] : value)).map((it) => it?.field));
  /** @type {(id: number, domId: string) => Node | false} A field that a mod shows itself is not shown twice. */
  const fields = (id, domId) => {
    const readings = isWanted("fields") ? readingsOf(replica, id) : [];
    const left = readings.filter(({ field }) => !shown.has(field));
    return left.length > 0 && node("column", { id: domId }, ...left.map(readingNode));
  };
  const [own, worlds] = [fields(me.id, "own-fields"), fields(WORLD, "world-fields")];
  return [
    node(
      "panel",
      { key: "(vitals)", id: "vitals", at: "top-left" },
      ...(isWanted("vitals") ? vitals(replica, me) : []),
      own,
    ),
    node("panel", { key: "(day)", id: "day", at: "top-right" }, isWanted("day") && timeOfDayNode(replica), worlds),
    isWanted("hint") && hint(replica, me),
    isWanted("bag") && bag(replica, menu),
    isWanted("actions") && actions(replica, menu),
  ].flatMap((panel) => panel || []);
}

/** @param {import("./fields.js").Reading} reading */
function readingNode({ label, text, value, max }) {
  if (max) return node("meter", { text: label, value, max });
  return node(
    "row",
    { style: "reading" },
    node("text", { text: label, style: "small" }),
    node("text", { text, grow: true }),
  );
}

/**
 * @param {Replica} replica
 * @param {Entity} me
 */
function vitals(replica, me) {
  const count = [...replica.entities.values()].filter(({ components }) => components.leader === me.id).length;
  /** @type {(id: string, colour: string, gauge?: Gauge) => Node | undefined} */
  const meter = (id, colour, gauge) =>
    gauge && node("meter", { id, text: spelledOut(id), colour, value: gauge.current / UNIT, max: gauge.max / UNIT });
  const name = node("text", { id: "player-name", text: titleOf(replica, me), style: "strong", grow: true });
  const followers = count > 0 && node("text", { text: `${count} follower${count === 1 ? "" : "s"}`, style: "small" });
  return [
    node("row", {}, name, followers),
    meter("health", "#f0705f", me.components.health),
    meter("sanity", "#b79cf5", replica.private.sanity),
  ];
}

/** @param {Replica} replica */
function timeOfDayNode({ private: { clock }, tick }) {
  const length = clock ? clock.daylight + clock.dusk + clock.night : 0;
  if (!clock || length === 0) return false;
  const { phase, elapsed } = timeOfDay(clock, tick);
  const ends = { day: clock.daylight, dusk: clock.daylight + clock.dusk, night: length };
  for (const [name, ticks] of Object.entries({ dusk: ends.day, night: ends.dusk, now: elapsed })) {
    dial.style.setProperty(`--${name}`, `${Math.round((360 * ticks) / length)}deg`);
  }
  const seconds = Math.ceil((ends[phase] - elapsed) / TICKS_PER_SECOND);
  const left = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  const words = [
    node("text", { id: "phase", text: spelledOut(phase), style: "strong" }),
    node("text", { text: left, style: "small" }),
  ];
  return node("row", { id: "time" }, node("column", {}, ...words), node("piece", { id: "dial", element: dial }));
}

/**
 * @param {Replica} replica
 * @param {Entity} me
 */
function hint(replica, me) {
  const text = me.tags.includes("dead") ? "You have fallen." : vaultHint(replica, me);
  return node(
    "panel",
    { key: "hint", id: "hint", at: "top", isNews: true },
    text && node("text", { text, colour: "#8fe3ff" }),
  );
}

/**
 * The server knows these keys, so an item can be dragged from here into a mod's window.
 * @param {Replica} replica
 * @param {Menu} menu
 */
function bag(replica, menu) {
  const items = stacksOf(replica, "").map(({ id, prefab, count }) => {
    /** @param {HTMLElement} opener */
    const run = (opener) => {
      const held = replica.held.get(id);
      if (held) menu.open(held, placeOf(opener));
    };
    return node("item", { key: `items/${id}`, picture: prefab, text: prefabTitle(replica, prefab), count, run });
  });
  return node(
    "panel",
    { key: "bag", id: "bag", at: "bar" },
    items.length > 0 && node("grid", { key: "items" }, ...items),
  );
}

/**
 * The actions that have no target, such as recipes. Those that have a key or are aimed have buttons of their own.
 * @param {Replica} replica
 */
export function listedChoices(replica) {
  return choicesFor(replica).filter(
    ({ schema }) => !schema?.keys.length && !schema?.arguments.some(({ kind }) => kind === "point"),
  );
}

/**
 * @param {Replica} replica
 * @param {Menu} menu
 */
function actions(replica, menu) {
  const choices = listedChoices(replica);
  const groups = choices.map(({ schema }) => schema?.group || UNGROUPED);
  const headings = [...new Set(groups)];
  // It is named for the first group that has a name, as a newcomer looks for a word like "Craft".
  const name = headings.find((heading) => heading !== UNGROUPED) ?? UNGROUPED;
  const children = headings.flatMap((heading) => [
    headings.length > 1 && node("text", { text: heading, style: "heading" }),
    ...choices.filter((_, at) => groups[at] === heading).map((choice) => menu.buttonFor(choice)),
  ]);
  const title = headings.length > 1 ? UNGROUPED : name;
  const hotkey = replica.private.staging?.controls?.keys === false ? "" : "C";
  const properties = { key: "actions", id: "actions", at: "right", title, button: name, hotkey, isHint: true };
  return choices.length > 0 && node("window", properties, ...children);
}
