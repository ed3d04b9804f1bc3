// The picture of a prefab, a look or a file, on a small canvas.

import { itemLookOf } from "../../art/looks.js";
import { Pen, contextOf } from "../../art/pen.js";
import { pictured } from "../../art/pictures.js";
import { NO_LOOK } from "../../coldflame/protocol/looks.js";
import { element } from "../../dom.js";
import { prop } from "../sprite.js";

/** @import { Look } from "../../art/looks.js" */
/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Schema } from "../../coldflame/protocol/schema.js" */

const SIDE_MAX_PX = 1024;
/** In units. An SVG file is painted as finely as a look of this height. */
const FILE_HEIGHT = 4;

export class Icon {
  element = Object.assign(element("canvas", "ui-icon"), { hidden: true, width: 0, height: 0 });
  /** @type {{name?: string, schema?: Schema, look?: Look}} */
  #wanted = {};
  /** @type {Look["body"]} It changes when a picture has loaded. */
  #drawn;

  /**
   * @param {Node} node
   * @param {Schema} schema
   */
  show({ picture, asset, size = 48 }, schema) {
    const name = asset ?? picture;
    this.element.hidden = !name;
    if (!name || typeof name !== "string") return;
    if (name !== this.#wanted.name || schema !== this.#wanted.schema) {
      const look = asset
        ? pictured({ ...NO_LOOK, asset, height: FILE_HEIGHT }, { width: 1, height: 1 })
        : itemLookOf(name, schema);
      [this.#wanted, this.#drawn] = [{ name, schema, look }, undefined];
    }
    const [{ look }, side] = [this.#wanted, Math.max(1, Math.min(SIDE_MAX_PX, Math.round(2 * size)))];
    if (!look || (look.body === this.#drawn && side === this.element.width)) return;
    this.#drawn = look.body;
    Object.assign(this.element, { width: side, height: side });
    const { width, height, depth = 0 } = look;
    const [pen, wide] = [new Pen(contextOf(this.element)), (0.94 * side) / Math.max(2 * width, height + depth)];
    const feet = { x: side / 2, y: (side + (height - depth) * wide) / 2, wide };
    pen.at(feet, () => look.body?.(pen, prop(0, name, [0, 0], [], {}, schema).pose(0, {})));
  }
}
