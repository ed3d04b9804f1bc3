// The form for choosing a name and a character, and the still life behind it.

import { Pen, contextOf } from "../art/pen.js";
import { loadKey } from "../coldflame/client/browser.js";
import { parseKey } from "../coldflame/client/identity.js";
import { fetchServerInfo, isEncrypted } from "../coldflame/index.js";
import { byId, element, inputById, setText } from "../dom.js";
import { utf8 } from "../coldflame/protocol/codec.js";
import { NAME_CHARS_MAX, PASSWORD_BYTES_MAX } from "../coldflame/protocol/vocabulary.js";
import { isolated, lengthOf, tidied } from "../text.js";
import { offerKey } from "./key.js";
import { Scene } from "./scene.js";
import { prop } from "./sprite.js";
import { spelledOut } from "./wording.js";

/** @import { ServerInfo } from "../coldflame/index.js" */
/** @import { Components } from "../coldflame/protocol/components.js" */
/** @typedef {{name: string, character: string, password: string, key?: string}} Application */

const LAST_NAME_KEY = "coldflame.name";
/** Followed by a name: the character that the server gave it. */
const CHARACTER_KEY = "coldflame.character.";
const RECOUNT_MS = 5000;
/** Until a client has joined it knows the characters by name alone. */
const KNOWN_CHARACTERS = new Map([
  ["wilson", { tags: ["player"], blurb: "Travels light." }],
  ["wolfgang", { tags: ["player", "coach"], blurb: "Coaches his followers." }],
]);

export class Lobby {
  #form = /** @type {HTMLFormElement} */ (byId("lobby"));
  #name = inputById("name");
  #password = inputById("password");
  #broughtKey = inputById("brought-key");

  #page;

  /** @param {URL} page */
  constructor(page) {
    this.#page = page;
    this.#form.addEventListener("input", () => this.#check());
    this.#name.addEventListener("input", () => this.#pick(this.#characterOfName()));
    // A browser cannot point at a mistake in a field that is folded away.
    this.#broughtKey.addEventListener("invalid", () => byId("keys").setAttribute("open", ""));
    offerKey(byId("lobby-key"), () => loadKey(page, tidied(this.#name.value)));
  }

  /**
   * Fills the form in.
   * @param {ServerInfo} server
   * @param {URLSearchParams} query
   */
  offer(server, query) {
    const { characters, password } = server;
    this.#describe(server);
    setInterval(() => this.#recount(), RECOUNT_MS);
    this.#name.value = tidied(query.get("name") ?? localStorage.getItem(LAST_NAME_KEY) ?? "");
    byId("characters").replaceChildren(...characters.map((each, index) => characterCard(each, index === 0)));
    byId("character-choice").hidden = characters.length < 2;
    this.#pick(this.#characterOfName() ?? query.get("character")?.toLowerCase());
    this.askForPassword(password);
    this.#check();
  }

  /** @param {boolean} isNeeded */
  askForPassword(isNeeded) {
    byId("password-field").hidden = !isNeeded;
    byId("unencrypted").hidden = !isNeeded || isEncrypted(this.#page);
  }

  /** @param {ServerInfo} server */
  #describe({ name, title = name, words, players, max_players }) {
    document.title = title;
    setText(byId("server-name"), title);
    setText(byId("server-words"), words ?? "");
    setText(
      byId("server-players"),
      `${title === name ? "" : `${isolated(name)} · `}${players} of ${max_players} playing`,
    );
  }

  async #recount() {
    if (this.#form.hidden || document.hidden) return;
    const server = await fetchServerInfo(this.#page).catch(() => null);
    if (server) this.#describe(server);
  }

  /** Whether the form could be sent as it is. */
  get isComplete() {
    return this.#form.checkValidity() && byId("password-field").hidden;
  }

  /**
   * Shows the form until it is sent.
   * @param {string} problem
   * @param {{mayTakeKeys: boolean}} options Not from a player who may be in the middle of walking or typing.
   * @returns {Promise<Application>}
   */
  async ask(problem, { mayTakeKeys }) {
    this.tell(problem);
    [byId("choices").hidden, byId("cancel").hidden] = [false, true];
    const field = this.#name.value && !byId("password-field").hidden ? this.#password : this.#name;
    (mayTakeKeys ? field : this.#form).focus();
    await new Promise((resolve) => {
      this.#form.onsubmit = (event) => resolve(event.preventDefault());
    });
    const name = tidied(this.#name.value);
    localStorage.setItem(LAST_NAME_KEY, name);
    const character = String(new FormData(this.#form).get("character") ?? "");
    return { name, character, password: this.#password.value, key: parseKey(this.#broughtKey.value) ?? undefined };
  }

  showJoining() {
    this.tell("Joining…");
    [byId("choices").hidden, byId("cancel").hidden] = [true, false];
  }

  /** @param {string} character What the name has joined as, which need not be what it asked for. */
  remember(character) {
    localStorage.setItem(LAST_NAME_KEY, tidied(this.#name.value));
    localStorage.setItem(this.#characterKey, character);
    this.#pick(character);
    this.#broughtKey.value = "";
  }

  /** @param {string} text */
  tell(text) {
    setText(byId("lobby-message"), text);
  }

  get #characterKey() {
    return CHARACTER_KEY + tidied(this.#name.value).toLowerCase();
  }

  #characterOfName() {
    return localStorage.getItem(this.#characterKey);
  }

  /** @param {string | null | undefined} character */
  #pick(character) {
    for (const radio of byId("characters").querySelectorAll("input")) radio.checked ||= radio.value === character;
  }

  /** `maxlength` would count UTF-16 units, and cut a paste without a word. */
  #check() {
    const length = lengthOf(tidied(this.#name.value).replace(/\s+/g, " ").normalize());
    const tooLong = `A name has at most ${NAME_CHARS_MAX} characters, and this one has ${length}.`;
    this.#name.setCustomValidity(length === 0 ? "Choose a name." : length > NAME_CHARS_MAX ? tooLong : "");
    const fits = utf8(this.#password.value).length <= PASSWORD_BYTES_MAX;
    this.#password.setCustomValidity(fits ? "" : `A password has at most ${PASSWORD_BYTES_MAX} bytes.`);
    const isKey = !this.#broughtKey.value.trim() || parseKey(this.#broughtKey.value);
    this.#broughtKey.setCustomValidity(isKey ? "" : "A key has 64 characters, from 0 to 9 and a to f.");
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.#form.hidden = !isOpen;
    byId("hud").hidden = isOpen;
  }
}

/**
 * @param {string} character
 * @param {boolean} checked
 */
function characterCard(character, checked) {
  const { tags, blurb = "" } = KNOWN_CHARACTERS.get(character) ?? {};
  // A mod's own character may look like anything, and its picture cannot be fetched before joining.
  const portrait = Object.assign(element("canvas"), { width: 192, height: 192, hidden: !tags });
  const [pen, sprite] = [new Pen(contextOf(portrait)), prop(1, character, [0, 0], tags)];
  pen.at({ x: 96, y: 182, wide: 6.4 }, () => sprite.look.body?.(pen, { ...sprite.pose(0, {}), seconds: 1 }));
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

/**
 * Whether it is played with the built-in characters, so that the page's own art shows what to expect.
 * @param {ServerInfo} server
 */
export const isBuiltInGame = ({ characters }) => characters.some((each) => KNOWN_CHARACTERS.has(each));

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
