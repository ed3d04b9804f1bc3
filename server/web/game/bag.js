// What the player holds, as a row of buttons.

import { itemLookOf } from "../art/looks.js";
import { Pen, contextOf } from "../art/pen.js";
import { button, byId, element, setText } from "../dom.js";
import { countOf, stackTitle } from "./fields.js";
import { placeOf } from "./menu.js";
import { prop } from "./sprite.js";
import { prefabTitle } from "./wording.js";

/** @import { Look } from "../art/looks.js" */
/** @import { Held, Replica } from "../coldflame/protocol/replica.js" */
/** @import { Menu } from "./menu.js" */

const ICON_PIXELS = 64;

export class Bag {
  #menu;
  #onGain;
  /** @type {Map<number, Slot>} Kept, so that a refresh does not swallow a click. */
  #slots = new Map();
  /** @type {{replica?: Replica, totals: Map<string, number>}} By prefab. */
  #before = { totals: new Map() };

  /**
   * @param {Menu} menu
   * @param {(text: string) => void} onGain
   */
  constructor(menu, onGain) {
    this.#menu = menu;
    this.#onGain = onGain;
  }

  /** @param {Replica} replica */
  refresh(replica) {
    for (const [id, slot] of this.#slots) {
      if (replica.held.has(id)) continue;
      slot.button.remove();
      this.#slots.delete(id);
    }
    /** @type {Map<string, number>} */
    const totals = new Map();
    for (const held of replica.held.values()) {
      const slot = this.#slots.get(held.id) ?? new Slot(this.#menu);
      this.#slots.set(held.id, slot);
      slot.show(replica, held);
      totals.set(held.prefab, (totals.get(held.prefab) ?? 0) + countOf(replica, held.id));
    }
    const gains = [...totals].flatMap(([prefab, total]) => {
      const gain = total - (this.#before.totals.get(prefab) ?? 0);
      return gain > 0 ? `+${gain} ${prefabTitle(replica, prefab)}` : [];
    });
    if (gains.length > 0 && replica === this.#before.replica) this.#onGain(gains.join(", "));
    this.#before = { replica, totals };
  }
}

class Slot {
  #icon = Object.assign(element("canvas"), { width: ICON_PIXELS, height: ICON_PIXELS });
  #name = element("small");
  #count = element("b");
  /** @type {Look["body"]} It changes when a picture has loaded. */
  #drawn;
  /** @type {Held | undefined} */
  #held;

  /** @param {Menu} menu */
  constructor(menu) {
    this.button = button(this.#icon, () => this.#held && menu.open(this.#held, placeOf(this.button)));
    this.button.append(this.#name, this.#count);
    byId("bag").append(this.button);
  }

  /**
   * @param {Replica} replica
   * @param {Held} held
   */
  show(replica, held) {
    const [count, look] = [countOf(replica, held.id), itemLookOf(held.prefab, replica.schema)];
    this.#held = held;
    this.button.title = this.button.ariaLabel = stackTitle(replica, held);
    setText(this.#name, prefabTitle(replica, held.prefab));
    setText(this.#count, count === 1 ? "" : String(count));
    if (look.body === this.#drawn) return;
    this.#drawn = look.body;
    const [pen, wide] = [new Pen(contextOf(this.#icon)), (0.9 * ICON_PIXELS) / Math.max(2 * look.width, look.height)];
    pen.context.reset();
    const feet = { x: ICON_PIXELS / 2, y: (ICON_PIXELS + look.height * wide) / 2, wide };
    pen.at(feet, () => look.body?.(pen, prop(held.id, held.prefab, [0, 0]).pose(0, {})));
  }
}
