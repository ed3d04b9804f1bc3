// The form for choosing a name and a character, and the still life behind it.

import { Pen, contextOf } from "../art/pen.js";
import { byId, element, inputById, setText } from "../dom.js";
import { Scene } from "./scene.js";
import { Sprite } from "./sprite.js";
import { spelledOut } from "./wording.js";

/** @import { Invitation } from "../client/session.js" */
/** @import { Components } from "../protocol/components.js" */
/** @typedef {{name: string, character: string, password: string}} Choice */

const LAST_NAME_KEY = "coldflame.name";
/** Until a client has joined it knows the characters by name alone. */
const KNOWN_CHARACTERS = new Map([
  ["wilson", { tags: ["player"], blurb: "Travels light." }],
  ["wolfgang", { tags: ["player", "coach"], blurb: "Coaches his followers." }],
]);

export class Lobby {
  #form = /** @type {HTMLFormElement} */ (byId("lobby"));
  #name = inputById("name");

  /**
   * Fills the form in.
   * @param {Invitation} invitation
   * @param {URLSearchParams} query
   */
  offer({ name, characters, password }, query) {
    document.title = name;
    setText(byId("server-name"), name);
    this.#name.value = query.get("name") ?? localStorage.getItem(LAST_NAME_KEY) ?? "";
    const chosen = characters.find((each) => each === query.get("character")?.toLowerCase()) ?? characters[0];
    byId("characters").replaceChildren(...characters.map((each) => characterCard(each, each === chosen)));
    byId("password-field").hidden = !password;
  }

  /**
   * Shows the form until it is sent.
   * @param {string} problem
   * @returns {Promise<Choice>}
   */
  async ask(problem) {
    this.tell(problem);
    byId("choices").hidden = false;
    (this.#name.value && !byId("password-field").hidden ? byId("password") : this.#name).focus();
    await new Promise((resolve) => {
      this.#form.onsubmit = (event) => resolve(event.preventDefault());
    });
    byId("choices").hidden = true;
    const name = this.#name.value.trim();
    localStorage.setItem(LAST_NAME_KEY, name);
    const character = String(new FormData(this.#form).get("character") ?? "");
    return { name, character, password: inputById("password").value };
  }

  /** @param {string} text */
  tell(text) {
    setText(byId("lobby-message"), text);
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.#form.hidden = !isOpen;
    byId("hud").hidden = isOpen;
  }
}

/**
 * A sprite that no server knows of.
 * @param {number} id
 * @param {string} prefab
 * @param {number[]} place In units.
 * @param {string[]} tags
 * @param {Components} components
 */
function prop(id, prefab, [x, z], tags = [], components = {}) {
  const motion = { x: x * 1000, z: z * 1000, speed: 0, heading: null, tick: 0 };
  return new Sprite({ id, prefab, prefabId: 0, motion, tags, components, bytes: new Uint8Array() }, 0);
}

/**
 * @param {string} character
 * @param {boolean} checked
 */
function characterCard(character, checked) {
  const { tags, blurb } = KNOWN_CHARACTERS.get(character) ?? { tags: ["player"], blurb: "" };
  const portrait = Object.assign(element("canvas"), { width: 192, height: 192 });
  const [pen, sprite] = [new Pen(contextOf(portrait)), prop(1, character, [0, 0], tags)];
  pen.at({ x: 96, y: 182, wide: 6.4 }, () => sprite.look.body?.(pen, { ...sprite.pose(0, 0), seconds: 1 }));
  const radio = Object.assign(element("input"), { type: "radio", name: "character", value: character, checked });
  return element(
    "label",
    "character",
    radio,
    portrait,
    element("b", "", spelledOut(character)),
    element("small", "", blurb),
  );
}

/** A clearing at night. */
export function backdrop() {
  const scene = new Scene();
  /** @type {(prefab: string, place: number[], tags?: string[], components?: Components) => number} */
  const add = (...traits) => {
    const sprite = prop(scene.sprites.size + 1, ...traits);
    scene.sprites.set(sprite.entity.id, sprite);
    scene.replica.entities.set(sprite.entity.id, sprite.entity);
    return sprite.entity.id;
  };
  for (const place of [
    [-12, -7],
    [12, -7],
    [-15, 4],
    [15, 4],
    [-10.5, 12],
    [10.5, 12],
  ]) {
    const parent = add("torch", place, [], { torch: { on: true, mode: "normal", pose: "idle_on", flame: 3 } });
    add("flame", place, ["FX"], {
      parent,
      light: { radius: 4000, intensity: 25, falloff: 50, colour: [180, 240, 255] },
    });
  }
  for (const place of [
    [-17, -8],
    [-20, 1],
    [-9, -12],
    [-20, 16],
    [16, -10],
    [20, -2],
    [19, 11],
    [8, -13],
    [-22, -11],
  ]) {
    add("tree", place);
  }
  add("rock", [-14, 13]);
  add("rock", [14.5, -5]);
  add("pigman", [-13, 5]);
  add("hound", [-20.5, 5]);
  return scene;
}
