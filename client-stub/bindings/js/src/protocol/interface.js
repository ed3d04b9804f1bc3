// A game's windows, panels and labels, as trees with their bindings read. `protocol/src/interface/` does the same.

import { inWords, isTrue, labelOf, offerOf, read, stacksOf } from "./bindings.js";
import { distance } from "./motion.js";
import { UNIT } from "./vocabulary.js";

/** @import { Tree } from "./components.js" */
/** @import { Action } from "./messages.js" */
/** @import { Entity, Replica } from "./replica.js" */

/**
 * @typedef {{kind: string, key: string, children: Node[]} & Record<string, any>} Node
 *   docs/interface.md lists each kind's properties. An entity is its id. With `disabled`, a text, it is greyed out.
 * @typedef {Record<string, string | number | boolean | null>} Inputs By their keys.
 */

export const [PRESS, DRAG, CLOSE] = ["(press)", "(drag)", "(close)"];
const [DEPTH_MAX, ROWS_MAX, CELLS_MAX] = [24, 256, 8];
const TEXTS = ["text", "title", "tip"];
const NOT_SHOWN = ["kind", "key", "depth", "needs", "items", "rows"];

/**
 * The windows and panels that the player is shown now, in the order in which to lay them out.
 * @param {Replica} replica
 */
export function windowsOf(replica) {
  const trees = onScreen(replica).filter(({ nodes }) => !nodes[0]?.over);
  return trees.flatMap((tree) => resolve(replica, tree, replica.private.you ?? -1) ?? []);
}

/**
 * The labels over these entities, each with the id that it is `over`.
 * @param {Replica} replica
 * @param {Iterable<Entity>} [entities] All that are in view, unless given.
 * @returns {Node[]}
 */
export function labelsOf(replica, entities = replica.entities.values()) {
  const standing = replica.schema.interface.windows.filter(({ component }) => component);
  const forOne = onScreen(replica).filter(({ nodes }) => nodes[0]?.over);
  return [...entities].flatMap(({ id, components }) => {
    const has = standing.length > 0 ? replica.componentsOf(id) : undefined;
    const forAll = latest([
      ...standing.filter(({ component }) => has?.has(component ?? "")),
      ...(components.trees ?? []),
    ]);
    const trees = [...forAll, ...forOne.filter(({ nodes }) => nodes[0].over.entity === id)];
    return trees.flatMap((tree) => resolve(replica, tree, id) ?? []).map((label) => ({ ...label, over: id }));
  });
}

/**
 * The trees on the player's screen, as they came.
 * @param {Replica} replica
 */
export function onScreen({ schema, private: state }) {
  return latest([...schema.interface.windows.filter(({ component }) => !component), ...(state.trees ?? [])]);
}

/** @param {Tree[]} trees Of namesakes, the last counts. */
const latest = (trees) => trees.filter((tree) => tree === trees.findLast(({ name }) => name === tree.name));

/**
 * A node and all that are in it, parents first.
 * @param {Node} node
 * @returns {Node[]}
 */
export const nodesOf = (node) => [node, ...node.children.flatMap(nodesOf)];

/**
 * @param {Node} window
 * @param {Node} node
 * @param {Inputs} [inputs] One that is left out has the value that it was shown with.
 */
export const pressing = (window, node, inputs = {}) => answer(PRESS, address(window, node), inputs);

/**
 * @param {Node} source The window that has the item.
 * @param {Node} item
 * @param {Node} window
 * @param {Node} onto
 * @param {Inputs} [inputs]
 */
export const dragging = (source, item, window, onto, inputs = {}) =>
  answer(DRAG, [...address(source, item), ...address(window, onto)], inputs);

/** @param {Node} window */
export const closing = (window) => answer(CLOSE, [window.key], {});

/** @type {(window: Node, node: Node) => (string | number | null)[]} */
const address = (window, node) => [window.key, node.key, node.stamp ?? null];

/** @type {(name: string, first: (string | number | null)[], inputs: Inputs) => Action} */
function answer(name, first, inputs) {
  // The server would take a number that is not finite for a broken client, and close.
  const values = Object.entries(inputs).flatMap(([key, it]) => [
    key,
    typeof it === "number" && !isFinite(it) ? null : it,
  ]);
  return { kind: "do", name, target: null, arguments: [...first, ...values] };
}

/**
 * @param {Replica} replica
 * @param {Tree} tree
 * @param {number} subject Whose fields its bindings mean unless they say.
 */
function resolve(replica, { name, nodes }, subject) {
  /** @param {any} given */
  const valueOf = (given) => (isBinding(given) ? read(replica, given, subject) : given);

  /**
   * A node is left out if a need hides it, or if the player does not know what it is bound to.
   * @param {number} place
   * @param {number} level
   * @param {string} key
   * @param {string} [greyed]
   * @returns {Node | undefined}
   */
  function nodeAt(place, level, key, greyed) {
    const given = nodes[place];
    /** @type {Node} */
    const node = { kind: given.kind, key, children: [] };
    for (const [property, value] of Object.entries(given).filter(([property]) => !NOT_SHOWN.includes(property))) {
      const parts = TEXTS.includes(property) ? [value].flat().map(valueOf) : [valueOf(value)];
      if (parts.includes(undefined)) return undefined;
      node[property] = TEXTS.includes(property) ? inWords(replica, parts) : plain(parts[0]);
    }
    const { hidden, why } = offerOf(replica, given.needs, subject);
    const own = isTrue(node.disabled) ? (typeof node.disabled === "string" ? node.disabled : "") : undefined;
    const disabled = why ?? own ?? greyed;
    const bound = given.rows ?? given.items;
    const contents = bound && (bound.holds === undefined ? valueOf(bound) : stacksOf(replica, bound.holds));
    if (hidden || (bound && contents === undefined)) return undefined;
    if (bound)
      node.children = given.rows ? rowsOf(replica, node, contents) : itemsOf(key, contents, bound).slice(0, ROWS_MAX);
    delete node.disabled;
    if (disabled !== undefined) for (const each of [node, ...node.children]) each.disabled = disabled;
    for (let at = place + 1, count = 0; nodes[at]?.depth > level && level < DEPTH_MAX; at++) {
      if (nodes[at].depth !== level + 1) continue;
      count++;
      const child = nodeAt(at, level + 1, nodes[at].key ?? `${key}~${count}`, disabled);
      if (child) node.children.push(child);
    }
    if (node.kind === "grid") for (const item of node.children) inherit(replica, item, node);
    return node;
  }

  const root = nodes.length > 0 ? nodeAt(0, 0, "") : undefined;
  return root && (!root.while_near || isNear(replica, root)) ? { ...root, key: name } : undefined;
}

/**
 * @param {Replica} replica
 * @param {Node} window
 */
function isNear(replica, { near, range }) {
  const [{ me }, entity] = [replica, replica.entities.get(near)];
  return Boolean(me && entity && distance(replica.placement(me), replica.placement(entity)) <= range * UNIT);
}

/** @param {any} value */
const isBinding = (value) => value instanceof Object && !Array.isArray(value) && !("entity" in value);

/** @param {any} value */
const plain = (value) => value?.entity ?? value;

/**
 * @param {Replica} replica
 * @param {Node} item
 * @param {Node} grid
 */
function inherit(replica, item, grid) {
  for (const name of ["on_press", "on_drop"]) if (name in grid) item[name] ??= grid[name];
  if ("stamp" in grid) item.stamp = Math.max(item.stamp ?? 0, grid.stamp);
  if (typeof item.picture === "string") item.text ||= labelOf(replica, item.picture);
}

/**
 * @param {string} grid
 * @param {any} contents What the player holds, or a map of prefabs to counts.
 * @param {{holds?: string}} binding
 * @returns {Node[]}
 */
function itemsOf(grid, contents, { holds }) {
  /** @type {(value: string | number, picture: string, count: unknown) => Node} */
  const item = (value, picture, count) => ({
    kind: "item",
    key: `${grid}/${value}`,
    picture,
    count,
    value,
    children: [],
  });
  if (holds !== undefined) return contents.map((/** @type {any} */ { id, prefab, count }) => item(id, prefab, count));
  const counts = contents instanceof Map ? [...contents] : [];
  return counts.filter(([, count]) => isTrue(count)).map(([prefab, count]) => item(prefab, prefab, count));
}

/**
 * A row for each item of a list, or for each key of a map. A value that is a list gives several cells.
 * @param {Replica} replica
 * @param {Node} list
 * @param {unknown} value
 * @returns {Node[]}
 */
function rowsOf(replica, { key, sort, limit = ROWS_MAX }, value) {
  const rows = Array.isArray(value)
    ? value.map((item, at) => ({ name: at + 1, cells: [item].flat() }))
    : Array.from(value instanceof Map ? value : [], ([name, item]) => ({ name, cells: [name, item].flat() }));
  const score = (/** @type {unknown[]} */ cells) => cells.find((cell) => typeof cell === "number") ?? -Number.MAX_VALUE;
  if (sort === "value") rows.sort((a, b) => score(b.cells) - score(a.cells));
  return rows.slice(0, Math.max(0, Math.min(ROWS_MAX, limit))).map(({ name, cells }) => ({
    kind: "row",
    key: `${key}/${name}`,
    children: cells.slice(0, CELLS_MAX).map((cell, at) => ({
      kind: "text",
      key: `${key}/${name}~${at + 1}`,
      text: inWords(replica, [cell]),
      children: [],
    })),
  }));
}
