// The client as a game's own front end uses it: lengths in units, and state in plain objects.

import { resolveLook } from "../protocol/looks.js";
import { offerOf } from "../protocol/bindings.js";
import { closing, dragging, labelsOf, pressing, windowsOf } from "../protocol/interface.js";
import { CHUNK_SIDE, UNIT } from "../protocol/vocabulary.js";
import { describeComponents, describeEntity, describeEvent } from "./describe.js";
import { WireClient } from "./wire-client.js";

/** @import { Inputs, Node } from "../protocol/interface.js" */
/** @import { Action } from "../protocol/messages.js" */
/** @import { Point } from "../protocol/motion.js" */
/** @import { ArgumentSchema } from "../protocol/schema.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { EntityState, EventState } from "./describe.js" */
/** @import { JoinOptions, WireEvents } from "./wire-client.js" */

/**
 * @typedef {object} GameEvents
 * @property {[]} view A fresh view has replaced all entities and tiles: on joining, in another zone, after an outage.
 * @property {[entity: EntityState]} enter
 * @property {[entity: EntityState]} update Its components have changed.
 * @property {[id: number]} leave It is out of view.
 * @property {[id: number, cause: string | number]} remove It is gone from the world.
 * @property {[event: EventState]} event An animation, a sound, a blow and the like.
 * @property {[line: {from: string, text: string}]} chat
 * @property {[text: string]} announcement
 * @property {[chunks: {column: number, row: number}[]]} tiles Those chunks have come, changed or gone.
 *
 * @typedef {{[Type in keyof (WireEvents & GameEvents)]: (WireEvents & GameEvents)[Type]}} ClientEvents
 *
 * @typedef {object} Outcome
 * @property {boolean | null} done Null if the answer was lost with the connection.
 * @property {string | number} [refusal]
 * @property {string} [reason] A mod's words for the refusal.
 * @property {string} [status] What an inspection or a mod tells.
 *
 * @typedef {number | {id: number}} Target An entity, or its id.
 * @typedef {null | undefined | boolean | number | string | Target | Point} Argument
 */

/** @extends {WireClient<ClientEvents>} */
export class Client extends WireClient {
  /**
   * Joins a game, and resolves after the first view.
   * @param {string | URL} url The address of the game's page.
   * @param {JoinOptions} options
   */
  static async connect(url, options) {
    const client = new this(url);
    client.holdsFirstView = true;
    await client.join(options ?? {});
    return client;
  }

  /** @param {string | URL} url The address of the game's page. */
  constructor(url) {
    super(url);
    this.on("frame", (frame, isFirst) => this.#narrate(frame, isFirst));
    this.on("notice", ({ notice, from, text }) => {
      if (notice === "chat") this.events.emit("chat", { from, text });
      else this.events.emit("announcement", text);
    });
  }

  /** All that is in view, as of the last frame, with the fields that `coldflame-stub dump` prints. */
  entities() {
    const all = [...this.replica.entities.values()].sort((a, b) => a.id - b.id);
    return all.map((entity) => describeEntity(this.replica, entity));
  }

  /** @param {number} id */
  entity(id) {
    const entity = this.replica.entities.get(id);
    return entity && describeEntity(this.replica, entity);
  }

  /** The player. */
  get me() {
    return this.entity(this.replica.private.you ?? -1);
  }

  /** The zone that the player is in. */
  get zone() {
    return this.replica.zone;
  }

  /** Its tiles around the player, or null if it has none. */
  get tiles() {
    return this.replica.tiles;
  }

  /**
   * The fields of a mod's component on an entity, on something that the player holds, or with `WORLD` on the world.
   * @param {Target} owner
   * @param {string} name
   * @returns {Record<string, any> | undefined}
   */
  component(owner, name) {
    const components = describeComponents(this.replica, idOf(owner));
    return Object.hasOwn(components, name) ? components[name] : undefined;
  }

  /**
   * How to show an entity in view: its prefab's look, with what a mod has changed of it.
   * @param {Target} entity
   */
  look(entity) {
    const found = this.replica.entities.get(idOf(entity));
    return found && resolveLook(this.replica.schema, found);
  }

  /**
   * Where to draw an entity now: between frames, without jumps, and for the player ahead of the server.
   * @param {Target} target
   * @returns {Point | undefined} Nothing if it is not to be drawn.
   */
  position(target) {
    const entity = this.replica.entities.get(idOf(target));
    if (!entity || this.prediction.isHidden(entity)) return undefined;
    const { x, z } = this.prediction.shown(entity, performance.now());
    return { x: x / UNIT, z: z / UNIT };
  }

  /** The player's own shots, which show before the server has heard of them. Angles are in radians. */
  launches() {
    return this.prediction.launches(performance.now()).map((shot) => ({ ...shot, x: shot.x / UNIT, z: shot.z / UNIT }));
  }

  /**
   * The seconds until an action can be done again.
   * @param {string} action
   */
  cooldown(action) {
    return this.prediction.cooldown(action, performance.now()).seconds;
  }

  /**
   * Walks until told otherwise.
   * @param {number} degrees 0 is east (+x), and 90 is south (+z).
   */
  walk(degrees) {
    if (!Number.isFinite(degrees)) throw new TypeError(`a heading is a number of degrees, not ${degrees}`);
    return this.outcome({ kind: "walk", heading: Math.round((degrees * 256) / 360) & 255 });
  }

  stop() {
    return this.outcome({ kind: "stop" });
  }

  /** @param {string} text */
  say(text) {
    return this.outcome({ kind: "chat", text });
  }

  /** @param {Target} target */
  use(target) {
    return this.outcome({ kind: "use", entity: idOf(target) });
  }

  /** @param {Target} target */
  inspect(target) {
    return this.outcome({ kind: "inspect", entity: idOf(target) });
  }

  /** @param {Target} target */
  attack(target) {
    return this.outcome({ kind: "attack", entity: idOf(target) });
  }

  /** @param {Target} target */
  recruit(target) {
    return this.outcome({ kind: "recruit", entity: idOf(target) });
  }

  whistle() {
    return this.outcome({ kind: "whistle" });
  }

  /**
   * Does one of `replica.schema.actions`.
   * @param {string} name
   * @param {Argument[]} values Its target if it has one, and then its arguments. A point is `{x, z}`.
   */
  do(name, ...values) {
    const schema = this.replica.schema.actions.find((action) => action.name === name);
    const target = schema?.target ? idOf(/** @type {Target} */ (values.shift())) : null;
    const args = values.map((value, index) => argumentOf(value, schema?.arguments[index]));
    return this.outcome({ kind: "do", name, target, arguments: args });
  }

  /** The windows and panels that the player is shown now, as trees with their bindings read. */
  windows() {
    return windowsOf(this.replica);
  }

  /** The labels in view, each with the id that it is `over`. */
  labels() {
    return labelsOf(this.replica);
  }

  /**
   * Whether one of `replica.schema.actions` is hidden from the player, or else why it is greyed out, if it is.
   * @param {import("../protocol/schema.js").ActionSchema} action
   * @param {Target} [target]
   */
  offer({ needs }, target) {
    return offerOf(this.replica, needs, idOf(target ?? this.replica.private.you ?? 0));
  }

  /**
   * Presses a button, an item or an input of one of `windows()`.
   * @param {Node} window
   * @param {Node} node
   * @param {Inputs} [inputs] What the window's inputs hold, by their keys.
   */
  press(window, node, inputs) {
    return this.outcome(pressing(window, node, inputs));
  }

  /**
   * Drops an item of one window on a grid or an item of another, or of the same.
   * @param {Node} source
   * @param {Node} item
   * @param {Node} window
   * @param {Node} onto
   * @param {Inputs} [inputs]
   */
  drag(source, item, window, onto, inputs) {
    return this.outcome(dragging(source, item, window, onto, inputs));
  }

  /** @param {Node} window */
  closeWindow(window) {
    return this.outcome(closing(window));
  }

  /**
   * @protected
   * @param {Action} action
   * @returns {Promise<Outcome>}
   */
  async outcome(action) {
    const { refusal, reason, status } = await this.request(action);
    if (refusal === undefined) return status ? { done: true, status } : { done: true };
    return { done: refusal === "outcome-unknown" ? null : false, refusal, ...(reason && { reason }) };
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isFirst
   */
  #narrate({ records }, isFirst) {
    const { events, replica } = this;
    /** @type {(type: "enter" | "update", id: number) => void} */
    const describe = (type, id) => {
      const entity = events.isHeard(type) && this.entity(id);
      if (entity) events.emit(type, entity);
    };
    if (isFirst) events.emit("view");
    /** @type {Set<number>} */
    const updated = new Set();
    for (const record of records) {
      if (record.kind === "event") events.emit("event", describeEvent(record.entity, record.event));
      else if (isFirst) continue;
      else if (record.kind === "enter") describe("enter", record.entity);
      else if (record.kind === "leave") events.emit("leave", record.entity);
      else if (record.kind === "remove") events.emit("remove", record.entity, record.cause);
      else if (record.kind === "update" || record.kind === "patch" || record.kind === "splice")
        updated.add(record.entity);
      else if (record.kind.startsWith("private")) updated.add(replica.private.you ?? -1);
    }
    for (const id of updated) describe("update", id);
    const chunks = chunksIn(records);
    if (chunks.length > 0) events.emit("tiles", chunks);
  }
}

/** @param {Frame["records"]} records */
function chunksIn(records) {
  const chunks = new Map();
  for (const record of records) {
    if (record.kind !== "chunk" && record.kind !== "square") continue;
    const side = record.kind === "chunk" ? 1 : CHUNK_SIDE;
    const [column, row] = [Math.floor(record.column / side), Math.floor(record.row / side)];
    chunks.set(`${column},${row}`, { column, row });
  }
  return [...chunks.values()];
}

/** @param {Target} target */
function idOf(target) {
  const id = typeof target === "number" ? target : target?.id;
  if (!Number.isSafeInteger(id) || id < 0) throw new TypeError(`${JSON.stringify(target)} is not an entity or an id`);
  return id;
}

/**
 * @param {Argument} value
 * @param {ArgumentSchema} [schema]
 */
function argumentOf(value, schema) {
  if (value === null || value === undefined) return null;
  if (schema?.kind === "entity") return { entity: idOf(/** @type {Target} */ (value)) };
  // The server would take anything else for a broken client, and close.
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${value} cannot be an argument`);
  if (typeof value !== "object") return value;
  if (!("x" in value)) return { entity: idOf(value) };
  if (!Number.isFinite(value.x + value.z)) throw new TypeError("a point is {x, z}, in units");
  return { x: Math.round(value.x * UNIT), z: Math.round(value.z * UNIT) };
}
