// What the keyboard and the pointer do.

import { byId } from "../dom.js";
import { distance, headingTowards } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { choicesFor, isAttack, likelyChoicesFor } from "./choices.js";
import { stackTitle } from "./fields.js";
import { Gestures } from "./gestures.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Entity } from "../coldflame/protocol/replica.js" */
/** @import { Chat } from "./chat.js" */
/** @import { Choice } from "./choices.js" */
/** @import { Hud } from "./hud.js" */
/** @import { Menu, Place } from "./menu.js" */
/** @import { Pilot } from "./pilot.js" */
/** @import { Renderer } from "./renderer.js" */
/** @import { Scene } from "./scene.js" */

/** By their place on the keyboard, whatever its layout. */
const DIRECTIONS = new Map(
  Object.entries({
    KeyW: [0, -1],
    KeyA: [-1, 0],
    KeyS: [0, 1],
    KeyD: [1, 0],
    ArrowUp: [0, -1],
    ArrowLeft: [-1, 0],
    ArrowDown: [0, 1],
    ArrowRight: [1, 0],
  }),
);
/** How far a key looks for something to act on. */
const SEARCH_DISTANCE = 8 * UNIT;
/** What is this near is pointed out. A newcomer would not guess what can be used, and a finger cannot hover. */
const PROMPT_DISTANCE = 5 * UNIT;

export class Controls {
  #game;
  #gestures;
  /** @type {Set<string>} The keys that went down for the game, and are not up yet. */
  #keys = new Set();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{client: Client, scene: Scene, pilot: Pilot, renderer: Renderer, hud: Hud, chat: Chat, menu: Menu}} game
   */
  constructor(canvas, game) {
    this.#game = game;
    this.#gestures = new Gestures(canvas, {
      onTap: (pointer) => this.#tap(pointer),
      onAsk: (pointer) => this.#ask(pointer),
      onPinch: () => game.pilot.abandonErrand(),
      onZoom: (steps) => game.renderer.camera.zoom(steps),
    });
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code }) => this.#keys.delete(code) && DIRECTIONS.has(code) && this.#holdKeys());
    // Keys that are let go elsewhere are never heard of, and a hidden page steers no more.
    addEventListener("blur", () => this.#letGo());
    document.addEventListener("visibilitychange", () => this.#letGo());
    // A click must not take the focus, or Enter would press the button again instead of starting a chat.
    byId("hud").addEventListener("mousedown", (event) => {
      if (event.target instanceof Element && event.target.closest("button[type=button]")) event.preventDefault();
    });
    byId("whistle").addEventListener("click", () => game.client.act({ kind: "whistle" }));
  }

  /** Follows a pointer that is held down, and gives what a click would act on. */
  advance() {
    const { renderer, scene, pilot, hud, menu } = this.#game;
    const { pointer, isDragging } = this.#gestures;
    const isActive = pointer && scene.me && !menu.isOpen;
    if (isActive && isDragging) pilot.send({ to: renderer.camera.toGround(this.#pixelOf(pointer)) });
    const sprite = isActive && !isDragging ? this.#spriteAt(pointer) : undefined;
    const near = sprite || menu.isOpen || isDragging ? undefined : this.#nearest(PROMPT_DISTANCE, this.#uses);
    const subject = sprite ?? near;
    const choices = subject ? likelyChoicesFor(scene.replica, subject.entity) : [];
    const words = subject
      ? [stackTitle(scene.replica, subject.entity), choices.map(({ label }) => label).join(", ")]
      : [];
    hud.showTip(words.filter(Boolean).join(": "), near ? this.#placeOf(near) : (pointer ?? undefined));
    byId("world").classList.toggle("can-act", Boolean(sprite) && choices.length > 0);
    return choices.length > 0 ? subject : undefined;
  }

  /** @param {Entity} entity A broken torch can be clicked, but is not suggested, as it always refuses. */
  #uses = (entity) =>
    likelyChoicesFor(this.#game.scene.replica, entity).filter(
      (choice) => !isAttack(choice) && !(choice.action.kind === "use" && entity.components.torch?.mode === "broken"),
    );

  /** @param {Entity} entity */
  #attacks = (entity) => likelyChoicesFor(this.#game.scene.replica, entity).filter(isAttack);

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { client, scene, hud, chat, menu } = this.#game;
    // A key that is still held must not type into a field that has got the focus since, nor send its form.
    if (event.repeat && (this.#keys.has(event.code) || event.key === "Enter")) event.preventDefault();
    if (!scene.me || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof HTMLButtonElement && event.key === "Enter") return;
    /** @type {Record<string, (() => unknown) | undefined>} */
    const commands = {
      KeyE: () => this.#actOnNearest("use", this.#uses),
      KeyF: () => this.#actOnNearest("attack", this.#attacks),
      KeyC: () => hud.toggleSheet("actions"),
      KeyQ: () => client.act({ kind: "whistle" }),
      KeyH: () => hud.toggleSheet("help"),
      Enter: () => chat.start(),
      Escape: () => (menu.isOpen ? menu.close() : hud.closeSheet()),
    };
    const command = commands[event.key] ?? commands[event.code];
    if (!command && !DIRECTIONS.has(event.code)) return;
    event.preventDefault();
    if (event.repeat) return;
    this.#keys.add(event.code);
    if (command) command();
    else this.#holdKeys();
  }

  #holdKeys() {
    const way = { x: 0, z: 0 };
    for (const [x, z] of [...this.#keys].map((key) => DIRECTIONS.get(key) ?? [0, 0])) {
      way.x += x;
      way.z += z;
    }
    this.#game.pilot.hold(way.x || way.z ? headingTowards({ x: 0, z: 0 }, way) : null);
  }

  #letGo() {
    this.#keys.clear();
    this.#gestures.letGo();
    this.#holdKeys();
  }

  /**
   * @param {string} verb
   * @param {(entity: Entity) => Choice[]} choicesOf
   */
  #actOnNearest(verb, choicesOf) {
    const nearest = this.#nearest(SEARCH_DISTANCE, choicesOf);
    if (nearest) this.#offer(nearest.entity, choicesOf(nearest.entity), this.#placeOf(nearest));
    else this.#game.hud.toast(`There is nothing near to ${verb}.`);
  }

  /**
   * @param {number} within
   * @param {(entity: Entity) => Choice[]} choicesOf
   */
  #nearest(within, choicesOf) {
    const { me, sprites } = this.#game.scene;
    if (!me) return undefined;
    return [...sprites.values()]
      .filter(({ at, look }) => look.body && distance(at, me.at) < within)
      .sort((a, b) => distance(a.at, me.at) - distance(b.at, me.at))
      .find(({ entity }) => choicesOf(entity).length > 0);
  }

  /**
   * One choice needs no menu, and no form for arguments that it can do without.
   * @param {Entity} entity
   * @param {Choice[]} choices
   * @param {Place} at
   */
  #offer(entity, [choice, ...others], at) {
    const { pilot, menu } = this.#game;
    if (others.length > 0) menu.open(entity, at);
    else if (choice.schema?.arguments.some(({ optional }) => !optional)) menu.choose(choice, at);
    else pilot.send(choice);
  }

  /** @param {PointerEvent} pointer */
  #tap(pointer) {
    const { renderer, scene, pilot, menu } = this.#game;
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const wasOpen = menu.isOpen;
    menu.close();
    if (!scene.me) return false;
    const entity = this.#spriteAt(pointer)?.entity;
    const attacks = entity && pointer.shiftKey && choicesFor(scene.replica, entity).filter(isAttack);
    const choices = attacks || (entity ? likelyChoicesFor(scene.replica, entity) : []);
    if (entity && choices.length > 0) this.#offer(entity, choices, pointer);
    if (wasOpen || choices.length > 0) return false;
    const to = renderer.camera.toGround(this.#pixelOf(pointer));
    pilot.send({ to });
    scene.addEffect({ kind: "wave", radius: 0.7 * UNIT, colour: "#ffffff" }, to, performance.now());
    return true;
  }

  /** @param {PointerEvent} pointer */
  #ask(pointer) {
    const { scene, menu } = this.#game;
    const entity = scene.me && this.#spriteAt(pointer)?.entity;
    if (entity) menu.open(entity, pointer);
    else menu.close();
    return Boolean(entity);
  }

  /** @param {PointerEvent} pointer */
  #spriteAt(pointer) {
    return this.#game.renderer.spriteAt(this.#pixelOf(pointer), this.#game.scene);
  }

  /** @param {{at: Point}} sprite */
  #placeOf({ at }) {
    const { camera } = this.#game.renderer;
    const { x, y } = camera.toPixel(at);
    return { clientX: x / camera.density, clientY: y / camera.density };
  }

  /** @param {PointerEvent} pointer */
  #pixelOf({ clientX, clientY }) {
    const { density } = this.#game.renderer.camera;
    return { x: clientX * density, y: clientY * density };
  }
}

/** @param {KeyboardEvent} event */
function isTyping({ target }) {
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}
