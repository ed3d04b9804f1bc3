// A client's copy of its view, for one epoch.

import { hash } from "./checksum.js";
import { ProtocolError, Writer } from "./codec.js";
import { decodeComponents, patched, spliced } from "./components.js";
import { positionAt, turned } from "./motion.js";
import { readSchema } from "./schema.js";
import { Tiles } from "./tiles.js";

/** @import { Placement } from "./codec.js" */
/** @import { Components, Zone } from "./components.js" */
/** @import { Motion } from "./motion.js" */
/** @import { FrameRecord } from "./records.js" */
/** @import { ValueMap } from "./values.js" */
/** @import { Frame } from "./view-stream.js" */

/**
 * @typedef {object} Entity
 * @property {number} id
 * @property {number} prefabId
 * @property {string} prefab
 * @property {Motion} motion Replaced, never changed.
 * @property {Uint8Array} bytes The components as they came, known or not, for the checksum.
 * @property {Components} components
 * @property {string[]} tags
 *
 * @typedef {{id: number, prefab: string, holder: number, tags: string[]}} Held It is nowhere on the ground.
 * @typedef {Entity | Held} Thing
 */

/** @type {Zone} */
const MAIN_ZONE = { name: "main", label: "", light: null, grid: null, sheet: null };

/** The replica is not what the server has. */
export class Divergence extends Error {
  /** @param {"checksum" | "missing" | "double" | "tiles"} kind */
  constructor(kind) {
    super(`the replica has diverged (${kind})`);
    this.kind = kind;
  }
}

export class Replica {
  tick = 0;
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** @type {Components} */
  private = {};
  /** @type {Uint8Array} */
  privateBytes = new Uint8Array();
  /** @type {Map<number, Held>} What the player holds, in the order that it was taken. */
  held = new Map();
  /** @type {Tiles | null} Those around the player, if the zone has any. */
  tiles = null;
  schema = readSchema("{}");
  /** @type {number | null} Set while the link is too thin for the whole view: about how far nothing is left out. */
  horizon = null;
  /** @type {{prefabs: string[], tags: string[]}} */
  #names = { prefabs: [], tags: [] };

  get edge() {
    return this.private.edge ?? Infinity;
  }

  get zone() {
    return this.private.zone ?? MAIN_ZONE;
  }

  /** The client's own player. */
  get me() {
    return this.entities.get(this.private.you ?? -1);
  }

  /**
   * @param {number} id
   * @returns {Thing | undefined}
   */
  thing(id) {
    return this.entities.get(id) ?? this.held.get(id);
  }

  /**
   * The schema's components on a thing or on the world, each with its fields by name.
   * @param {number} id
   */
  componentsOf(id) {
    /** @type {Map<string, ValueMap>} */
    const components = new Map();
    const [shared = [], own = []] = [this.entities.get(id)?.components.fields, this.private.fields];
    for (const { component, values } of [...shared, ...own.filter(({ of }) => of === id)]) {
      const schema = this.schema.components.at(component);
      if (!schema) continue;
      const fields = components.get(schema.name) ?? new Map();
      components.set(schema.name, fields);
      for (const [number, value] of values) if (schema.fields[number]) fields.set(schema.fields[number].name, value);
    }
    return components;
  }

  /**
   * Where an entity is as of the last frame.
   * @param {Entity} entity
   * @returns {Placement}
   */
  placement({ motion }) {
    return { ...positionAt(motion, this.tick, this.edge), speed: motion.speed, heading: motion.heading };
  }

  /**
   * Applies a frame, and says whether it had a checksum. Throws a `Divergence` unless all is well.
   * @param {Frame} frame
   */
  apply({ tick, records }) {
    this.tick = tick;
    let expected = null;
    for (const record of records) {
      if (record.kind === "checksum") expected = record.checksum;
      else this.#applyRecord(record);
    }
    if (expected !== null && expected !== this.checksum()) throw new Divergence("checksum");
    return expected !== null;
  }

  checksum() {
    let sum = hash(new Writer().bytes(this.privateBytes).finish());
    for (const entity of this.entities.values()) {
      const record = new Writer().uint(entity.id).uint(entity.prefabId).placement(this.placement(entity));
      sum = (sum + hash(record.bytes(entity.bytes).finish())) >>> 0;
    }
    return sum;
  }

  /** @param {FrameRecord} record */
  #applyRecord(record) {
    switch (record.kind) {
      case "name":
        this.#names[record.table].push(record.name);
        break;
      case "schema":
        this.schema = readSchema(record.json);
        break;
      case "horizon":
        this.horizon = record.distance;
        break;
      case "private":
        this.#setPrivate(record.components.slice());
        break;
      case "private-patch":
        this.#setPrivate(patched(this.privateBytes, record.patch));
        break;
      case "private-splice":
        this.#setPrivate(spliced(this.privateBytes, record.splice));
        break;
      case "chunk":
      case "square":
        try {
          if (!this.tiles) throw new ProtocolError("the zone has no tiles");
          if (record.kind === "chunk") this.tiles.setChunk(record);
          else this.tiles.edit(record);
        } catch (error) {
          throw error instanceof ProtocolError ? new Divergence("tiles") : error;
        }
        break;
      case "tile-checksum":
        if (record.checksum !== (this.tiles?.checksum() ?? 0)) throw new Divergence("tiles");
        break;
      case "remove":
      case "leave":
        this.entities.delete(this.#entity(record.entity).id);
        break;
      case "enter":
        if (this.entities.has(record.entity)) throw new Divergence("double");
        this.entities.set(record.entity, {
          id: record.entity,
          prefabId: record.prefab,
          prefab: this.#names.prefabs[record.prefab] ?? "",
          motion: { ...record.placement, tick: this.tick },
          ...this.#described(record.components),
        });
        break;
      case "update":
        Object.assign(this.#entity(record.entity), this.#described(record.components));
        break;
      case "patch": {
        const entity = this.#entity(record.entity);
        Object.assign(entity, this.#described(patched(entity.bytes, record.patch)));
        break;
      }
      case "splice": {
        const entity = this.#entity(record.entity);
        Object.assign(entity, this.#described(spliced(entity.bytes, record.splice)));
        break;
      }
      case "place":
        this.#entity(record.entity).motion = { ...record.placement, tick: this.tick };
        break;
      case "turn":
      case "halt": {
        const entity = this.#entity(record.entity);
        entity.motion = turned(entity.motion, record.kind === "turn" ? record.heading : null, this.tick, this.edge);
      }
    }
  }

  /** @param {Uint8Array} bytes */
  #setPrivate(bytes) {
    [this.privateBytes, this.private] = [bytes, decodeComponents(bytes)];
    const { grid } = this.zone;
    if (JSON.stringify(grid) !== JSON.stringify(this.tiles?.grid ?? null)) this.tiles = grid && new Tiles(grid);
    this.held.clear();
    for (const { id, prefab, holder, tags } of this.private.held ?? []) {
      this.held.set(id, { id, prefab: this.#names.prefabs[prefab] ?? "", holder, tags: this.#tagNames(tags) });
    }
  }

  /** @param {number[]} ids */
  #tagNames(ids = []) {
    return ids.map((id) => this.#names.tags[id] ?? "");
  }

  /** @param {number} id */
  #entity(id) {
    const entity = this.entities.get(id);
    if (!entity) throw new Divergence("missing");
    return entity;
  }

  /** @param {Uint8Array} bytes */
  #described(bytes) {
    const components = decodeComponents(bytes);
    // A copy, so that an entity does not keep its whole frame alive.
    return { bytes: bytes.slice(), components, tags: this.#tagNames(components.tags) };
  }
}
