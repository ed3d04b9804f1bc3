// The keyboard and the pointer.

import { byId } from "../dom.js";
import { distance, headingTowards } from "../protocol/motion.js";
import { UNIT } from "../protocol/vocabulary.js";
import { verbFor } from "./pilot.js";

/** @import { Client } from "../client/client.js" */
/** @import { Hud } from "./hud.js" */
/** @import { Pilot, Verb } from "./pilot.js" */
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
/** A trackpad sends many small turns of the wheel. */
const ZOOM_INTERVAL_MS = 200;

export class Controls {
  #game;
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {PointerEvent | null} */
  #pointer = null;
  #isDragging = false;
  #zoomedAtMs = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{client: Client, scene: Scene, pilot: Pilot, renderer: Renderer, hud: Hud}} game
   */
  constructor(canvas, game) {
    this.#game = game;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#keys.delete(event.code) && this.#holdKeys());
    // Keys that are let go elsewhere are never heard of, and a hidden page steers no more.
    addEventListener("blur", () => this.#letGo());
    document.addEventListener("visibilitychange", () => this.#letGo());
    canvas.addEventListener("pointerdown", (event) => this.#click(event));
    canvas.addEventListener("pointermove", (event) => (this.#pointer = event));
    canvas.addEventListener("pointerleave", () => (this.#pointer = null));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.#isDragging = false));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#zoom(event), { passive: true });
    // A click must not take the focus, or Enter would whistle instead of starting a chat.
    byId("whistle").addEventListener("mousedown", (event) => event.preventDefault());
    byId("whistle").addEventListener("click", () => game.client.act({ kind: "whistle" }));
  }

  /** Follows a pointer that is held down, and gives what it is on. */
  advance() {
    const { renderer, scene, pilot, hud } = this.#game;
    const pixel = this.#pointer && scene.me && this.#pixelOf(this.#pointer);
    if (pixel && this.#isDragging) pilot.send({ verb: "walk", to: renderer.camera.toGround(pixel) });
    const sprite = pixel && !this.#isDragging ? renderer.spriteAt(pixel, scene.me) : undefined;
    const verb = sprite && verbFor(sprite.entity);
    hud.point(sprite?.entity, verb, this.#pointer);
    return verb ? sprite : undefined;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { client, scene, hud } = this.#game;
    if (!scene.me || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof HTMLButtonElement && event.key === "Enter") return;
    /** @type {Record<string, (() => unknown) | undefined>} */
    const commands = {
      KeyE: () => this.#actOnNearest(["use", "recruit"]),
      KeyF: () => this.#actOnNearest(["attack"]),
      KeyQ: () => client.act({ kind: "whistle" }),
      KeyH: () => hud.toggleHelp(),
      Enter: () => hud.startChat(),
    };
    const command = commands[event.key] ?? commands[event.code];
    if (!command && !DIRECTIONS.has(event.code)) return;
    event.preventDefault();
    if (event.repeat) return;
    if (command) {
      command();
    } else {
      this.#keys.add(event.code);
      this.#holdKeys();
    }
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
    this.#isDragging = false;
    this.#holdKeys();
  }

  /** @param {Verb[]} verbs */
  #actOnNearest(verbs) {
    const { scene, pilot, hud } = this.#game;
    const here = scene.me?.at ?? { x: 0, z: 0 };
    const [nearest] = [...scene.sprites.values()]
      .flatMap(({ entity, at }) => {
        const [verb, far] = [verbFor(entity), distance(at, here)];
        return verb && verbs.includes(verb) && far < SEARCH_DISTANCE ? { verb, entity: entity.id, far } : [];
      })
      .sort((a, b) => a.far - b.far);
    if (nearest) pilot.send(nearest);
    else hud.toast(`There is nothing near to ${verbs.join(" or ")}.`);
  }

  /** @param {PointerEvent} event */
  #click(event) {
    const { client, renderer, scene, pilot } = this.#game;
    if (!scene.me) return;
    this.#pointer = event;
    const pixel = this.#pixelOf(event);
    const entity = renderer.spriteAt(pixel, scene.me)?.entity;
    const verb = entity && (event.shiftKey ? "attack" : verbFor(entity));
    if (event.button !== 0) {
      if (entity) client.act({ kind: "inspect", entity: entity.id });
    } else if (verb) {
      pilot.send({ verb, entity: entity.id });
    } else {
      const to = renderer.camera.toGround(pixel);
      pilot.send({ verb: "walk", to });
      scene.addEffect({ kind: "wave", radius: 0.7 * UNIT, colour: "#ffffff" }, to, performance.now());
      this.#isDragging = true;
    }
  }

  /** @param {WheelEvent} event */
  #zoom({ deltaY, timeStamp }) {
    if (timeStamp - this.#zoomedAtMs < ZOOM_INTERVAL_MS) return;
    this.#zoomedAtMs = timeStamp;
    this.#game.renderer.camera.zoom(Math.sign(deltaY));
  }

  /** @param {PointerEvent} event */
  #pixelOf({ clientX, clientY }) {
    const { density } = this.#game.renderer.camera;
    return { x: clientX * density, y: clientY * density };
  }
}
