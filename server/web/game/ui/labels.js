// The labels that stand over entities. They are markup too, moved with each drawn frame.

import { labelsOf } from "../../coldflame/protocol/interface.js";
import { byId } from "../../dom.js";
import { View, arrange } from "./view.js";

/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Camera } from "../camera.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Host } from "./view.js" */

/** More could not be read, and would cost frames. The nearest are kept. */
const LABELS_MAX = 120;
const MARGIN_PX = 100;
/** What a player's name takes, which the canvas draws. */
const NAME_PX = 20;
/** And the bar of one who is hurt. */
const BAR_PX = 9;

export class Labels {
  #host;
  /** @type {Map<number, View>} By entity. */
  #views = new Map();

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  refresh({ sprites, replica }, camera) {
    const far = (/** @type {number} */ id) => {
      const at = sprites.get(id)?.at;
      const { x, y } = at ? camera.toPixel(at) : { x: Infinity, y: Infinity };
      const [across, down] = [x / camera.density - innerWidth / 2, y / camera.density - innerHeight / 2].map(Math.abs);
      return Math.max(across / (innerWidth / 2 + MARGIN_PX), down / (innerHeight / 2 + MARGIN_PX));
    };
    /** @type {Map<number, Node[]>} */
    const byEntity = new Map();
    for (const label of labelsOf(
      replica,
      [...replica.entities.values()].filter(({ id }) => far(id) < 1),
    )) {
      if (label.children.length > 0) byEntity.set(label.over, [...(byEntity.get(label.over) ?? []), label]);
    }
    const kept = [...byEntity]
      .sort(([a], [b]) => far(a) - far(b))
      .slice(0, LABELS_MAX)
      .sort(([a], [b]) => a - b);
    this.#views = new Map(
      kept.map(([id, labels]) => {
        const node = { kind: "column", key: "", children: labels.map(unkeyed) };
        const view = this.#views.get(id);
        view?.update(node);
        return [id, view ?? new View(node, this.#host)];
      }),
    );
    arrange(
      byId("labels"),
      [...this.#views.values()].map(({ element }) => element),
    );
  }

  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  place({ sprites }, camera) {
    for (const [id, { element }] of this.#views) {
      const sprite = sprites.get(id);
      element.hidden = !sprite;
      if (!sprite) continue;
      const { x, y } = camera.toPixel(sprite.at);
      const top = (y - (sprite.look.height * camera.scale) / 10) / camera.density;
      const { name, health } = sprite.entity.components;
      const lift = (name ? NAME_PX : 4) + (health && health.current < health.max && !sprite.isDead ? BAR_PX : 0);
      element.style.translate = `calc(${x / camera.density}px - 50%) calc(${top - lift}px - 100%)`;
    }
  }
}

/**
 * An entity's labels share a view, and their keys could clash. Nothing in them has a state to keep.
 * @param {Node} node
 * @returns {Node}
 */
function unkeyed(node) {
  return { ...node, key: "", children: node.children.map(unkeyed) };
}
