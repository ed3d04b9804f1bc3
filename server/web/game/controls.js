// What the keyboard, the pointer, gamepads and the stick on the screen do.

import { byId } from "../dom.js";
import { distance, headingTowards } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { Bindings, isOfGamepad } from "./bindings.js";
import { choicesFor, isAttack, likelyChoicesFor } from "./choices.js";
import { stackTitle } from "./fields.js";
import { Gamepads } from "./gamepad.js";
import { Gestures } from "./gestures.js";
import { Options, keyOfButton } from "./options.js";
import { Pad } from "./pad.js";
import { Triggers } from "./triggers.js";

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
/** @import { Speakers } from "./speakers.js" */

const DIRECTIONS = new Map(Object.entries({ up: [0, -1], left: [-1, 0], down: [0, 1], right: [1, 0] }));
/** A stick steers in this many directions, so that a trembling thumb sends no turns. */
const STICK_DIRECTIONS = 32;
/** How far a key looks for something to act on. */
const SEARCH_DISTANCE = 8 * UNIT;
/** What is this near is pointed out. A newcomer would not guess what can be used, and a finger cannot hover. */
const PROMPT_DISTANCE = 5 * UNIT;

export class Controls {
  #game;
  #gestures;
  #bindings = new Bindings();
  #gamepads = new Gamepads();
  #triggers;
  #pad;
  #options;
  /** @type {number | null} The way that keys and sticks are held. */
  #heading = null;
  /** @type {Set<string>} The keys that went down for the game, and are not up yet. */
  #keys = new Set();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{client: Client, scene: Scene, pilot: Pilot, renderer: Renderer, hud: Hud, chat: Chat, menu: Menu,
   *   speakers: Speakers}} game
   */
  constructor(canvas, game) {
    this.#game = game;
    this.#triggers = new Triggers(game);
    this.#pad = new Pad(this.#triggers);
    this.#options = new Options(this.#bindings, game.speakers);
    this.#gestures = new Gestures(canvas, {
      onButton: (pointer) => !game.menu.isOpen && this.#down(keyOfButton(pointer)),
      onTap: (pointer) => this.#tap(pointer),
      onAsk: (pointer) => this.#ask(pointer),
      onPinch: () => game.pilot.abandonErrand(),
      onZoom: (steps) => game.renderer.camera.zoom(steps),
    });
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code }) => this.#up(code));
    // Or the mouse's back button would leave the game.
    addEventListener("mouseup", (event) => this.#up(keyOfButton(event)) && event.preventDefault());
    game.client.on("frame", () => this.#follow());
    // Keys that are let go elsewhere are never heard of, and a hidden page steers no more.
    addEventListener("blur", () => this.#letGo());
    document.addEventListener("visibilitychange", () => this.#letGo());
    // A click must not take the focus, or Enter would press the button again instead of starting a chat.
    byId("hud").addEventListener("mousedown", (event) => {
      if (event.target instanceof Element && event.target.closest("button[type=button]")) event.preventDefault();
    });
    byId("whistle").addEventListener("click", () => game.client.act({ kind: "whistle" }));
  }

  get #walksToClicks() {
    return this.#game.scene.replica.private.staging?.controls?.click_to_walk ?? true;
  }

  #follow() {
    const { schema, private: state } = this.#game.client.replica;
    this.#bindings.follow(
      schema.actions,
      state.staging?.controls ?? {},
      Boolean(state.ranges?.attack || state.ranges?.coach),
    );
  }

  /**
   * Does what is held down. It comes before the scene moves on, so that a shot or a dash shows in this very frame.
   * @param {number} nowMs
   */
  advance(nowMs) {
    const { client, scene } = this.#game;
    const { down, up } = this.#gamepads.poll();
    for (const button of up) this.#up(button);
    for (const button of down) {
      if (!this.#options.offer(button) && !this.#game.hud.screen.takesButton(button)) this.#down(button);
    }
    if (!scene.me) return;
    this.#steer();
    this.#triggers.advance(nowMs);
    this.#pad.show(this.#bindings.commands, !this.#walksToClicks);
    this.#pad.refresh(scene.replica, client.prediction, nowMs);
    this.#options.show(scene.replica.schema.sounds.size > 0);
  }

  /** A gamepad works the window that has the focus, and not the player. */
  #isInWindow() {
    return this.#game.menu.isOpen || Boolean(document.activeElement?.closest("#hud"));
  }

  /** Follows a pointer that is held down, and gives what a click would act on. */
  point() {
    const { scene, pilot, hud, menu } = this.#game;
    const { pointer, isDragging } = this.#gestures;
    const isActive = pointer && scene.me && !menu.isOpen;
    if (isActive && isDragging && this.#walksToClicks) pilot.send({ to: this.#groundAt(pointer) });
    const isAiming = this.#bindings.commandsFor("Mouse1").length > 0;
    const sprite = isActive && !isDragging && !isAiming ? this.#spriteAt(pointer) : undefined;
    const canUse = this.#bindings.commands.some(({ id }) => id === "use");
    const near =
      sprite || menu.isOpen || isDragging || !canUse ? undefined : this.#nearest(PROMPT_DISTANCE, this.#uses);
    const subject = sprite ?? near;
    const choices = subject ? likelyChoicesFor(scene.replica, subject.entity) : [];
    const words = subject
      ? [stackTitle(scene.replica, subject.entity), choices.map(({ label }) => label).join(", ")]
      : [];
    hud.showTip(words.filter(Boolean).join(": "), near ? this.#placeOf(near) : (pointer ?? undefined));
    byId("world").classList.toggle("aims", isAiming);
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
    const { scene, chat, menu } = this.#game;
    // A key that is still held must not type into a field that has got the focus since, nor send its form.
    if (event.repeat && (this.#keys.has(event.code) || event.key === "Enter")) event.preventDefault();
    if (!scene.me || event.repeat || event.defaultPrevented || isTyping(event)) return;
    // A shortcut is the browser's, unless its modifier is itself a key of the game.
    const isModified =
      (event.ctrlKey || event.altKey) && ![...this.#keys, event.code].some((key) => /^(Control|Alt)/.test(key));
    if (event.metaKey || isModified) return;
    const isOnButton = event.target instanceof HTMLElement && event.target.matches("button, summary");
    if (isOnButton && (event.key === "Enter" || (event.key === " " && this.#isInWindow()))) return;
    if (event.key === "Enter") chat.start();
    else if (event.key === "Escape" && menu.isOpen) menu.close();
    else if (!this.#down(event.code)) return;
    event.preventDefault();
  }

  /**
   * Says whether the key or the button does anything.
   * @param {string} key
   */
  #down(key) {
    const { client, scene, hud } = this.#game;
    const commands = this.#bindings.commandsFor(key);
    if (!scene.me || commands.length === 0) return false;
    if (key.startsWith("Mouse") && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.#keys.add(key);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const builtIn = {
      use: () => this.#actOnNearest("use", this.#uses),
      attack: () => this.#actOnNearest("attack", this.#attacks),
      actions: () => hud.toggleSheet("actions"),
      whistle: () => client.act({ kind: "whistle" }),
      help: () => hud.toggleSheet("help"),
    };
    const actions = commands.flatMap(({ action }) => action ?? []);
    if (actions.length > 0) this.#triggers.press(key, actions, () => this.#aimOf(key));
    else builtIn[commands[0].id]?.();
    this.#steer();
    return true;
  }

  /**
   * Says whether it had gone down for the game.
   * @param {string} key
   */
  #up(key) {
    if (!this.#keys.delete(key)) return false;
    this.#triggers.release(key);
    this.#steer();
    return true;
  }

  /**
   * The right stick aims a gamepad's buttons, and the mouse all else.
   * @param {string} key
   */
  #aimOf(key) {
    const [{ right }, { pointer }] = [this.#gamepads, this.#gestures];
    if (isOfGamepad(key)) return right && this.#triggers.pointOf(right);
    return pointer && this.#groundAt(pointer);
  }

  #steer() {
    const way = { x: 0, z: 0 };
    const held = this.#bindings.commands.filter(({ keys }) => keys.some((key) => this.#keys.has(key)));
    for (const [x, z] of held.map(({ id }) => DIRECTIONS.get(id) ?? [0, 0])) {
      way.x += x;
      way.z += z;
    }
    const walks = this.#bindings.commands.some(({ id }) => DIRECTIONS.has(id));
    const stick = walks && (this.#pad.stick ?? (!this.#isInWindow() && this.#gamepads.left));
    const step = 256 / STICK_DIRECTIONS;
    let heading = way.x || way.z ? headingTowards({ x: 0, z: 0 }, way) : null;
    if (heading === null && stick) heading = (step * Math.round(headingTowards({ x: 0, z: 0 }, stick) / step)) % 256;
    if (heading !== this.#heading) this.#game.pilot.hold((this.#heading = heading));
  }

  #letGo() {
    this.#keys.clear();
    this.#gestures.letGo();
    this.#triggers.releaseAll();
    this.#pad.stick = this.#gamepads.left = this.#heading = null;
    this.#game.pilot.hold(null);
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
    if (others.length > 0 || choice.why !== undefined) menu.open(entity, at);
    else if (choice.schema?.arguments.some(({ optional }) => !optional)) menu.choose(choice, at);
    else pilot.send(choice);
  }

  /** @param {MouseEvent} pointer */
  #tap(pointer) {
    const { scene, pilot, menu } = this.#game;
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const wasOpen = menu.isOpen;
    menu.close();
    if (!scene.me) return false;
    const entity = this.#spriteAt(pointer)?.entity;
    const attacks = entity && pointer.shiftKey && choicesFor(scene.replica, entity).filter(isAttack);
    const choices = attacks || (entity ? likelyChoicesFor(scene.replica, entity) : []);
    if (entity && choices.length > 0) this.#offer(entity, choices, pointer);
    if (wasOpen || choices.length > 0) return false;
    const to = this.#groundAt(pointer);
    if (!this.#walksToClicks) {
      // A finger has no other use for the ground, so it does what a click would.
      const actions = this.#bindings.commandsFor("Mouse1").flatMap(({ action }) => action ?? []);
      if (actions.length > 0) this.#triggers.press("Tap", actions, () => to);
      this.#triggers.release("Tap");
      return false;
    }
    pilot.send({ to });
    scene.addEffect({ kind: "wave", radius: 0.7 * UNIT, colour: "#ffffff" }, to, performance.now());
    return true;
  }

  /** @param {MouseEvent} pointer */
  #ask(pointer) {
    const { scene, menu } = this.#game;
    const entity = scene.me && this.#game.renderer.spriteAt(this.#pixelOf(pointer), scene, true)?.entity;
    if (entity) menu.open(entity, pointer);
    else menu.close();
    return Boolean(entity);
  }

  /** @param {MouseEvent} pointer */
  #spriteAt(pointer) {
    return this.#game.renderer.spriteAt(this.#pixelOf(pointer), this.#game.scene);
  }

  /** @param {MouseEvent} pointer */
  #groundAt(pointer) {
    return this.#game.renderer.camera.toGround(this.#pixelOf(pointer));
  }

  /** @param {{at: Point}} sprite */
  #placeOf({ at }) {
    const { camera } = this.#game.renderer;
    const { x, y } = camera.toPixel(at);
    return { clientX: x / camera.density, clientY: y / camera.density };
  }

  /** @param {MouseEvent} pointer */
  #pixelOf({ clientX, clientY }) {
    const { density } = this.#game.renderer.camera;
    return { x: clientX * density, y: clientY * density };
  }
}

/** @param {KeyboardEvent} event */
function isTyping({ target }) {
  return target instanceof Element && target.matches("input, select, textarea");
}
