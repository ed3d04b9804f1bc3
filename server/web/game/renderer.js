// Draws a scene, layer by layer.

import { PEN_LENGTH } from "../art/looks.js";
import { Pen, clamp, contextOf } from "../art/pen.js";
import { Lighting, darknessOf } from "../art/sky.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { Camera } from "./camera.js";
import { drawCaptions } from "./captions.js";
import { likelyChoicesFor } from "./choices.js";
import { drawEffect, shakeOf } from "./effects.js";
import { coveredFlames, drawBody, drawCoachRing, drawFootprint, drawGlow, hides } from "./figures.js";
import { Terrain } from "./terrain.js";
import { vaultState } from "./vault.js";

/** @import { Assets } from "../art/images.js" */
/** @import { Pose } from "../art/looks.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Sprite } from "./sprite.js" */
/** @typedef {{sprite: Sprite, pose: Pose}} Posed */

/** In the pen's lengths: however small a thing is, a finger can hit it. */
const TARGET_MIN = 6;
/** A look of this layer or a higher one is over the map's roofs and treetops too. */
const SKY_LAYER = 100;
const PREFERS_STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");

export class Renderer {
  camera = new Camera();
  #pen;
  #lighting = new Lighting();
  /** @type {Sprite[]} From back to front. */
  #visible = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Assets} [assets]
   */
  constructor(canvas, assets) {
    this.#pen = new Pen(contextOf(canvas));
    this.terrain = new Terrain(this.camera, assets);
  }

  /**
   * @param {Scene} scene
   * @param {number} nowMs
   * @param {Sprite} [pointedAt]
   */
  draw(scene, nowMs, pointedAt) {
    const [pen, { camera, terrain }, { me, focus }] = [this.#pen, this, scene];
    this.#aim(scene, nowMs);
    const posed = this.#pose(scene, nowMs);
    const covered = coveredFlames(this.#visible, camera.slant);
    /** @type {(some: Posed[], draw: (sprite: Sprite, pose: Pose) => void) => void} */
    const each = (some, draw) => some.forEach(({ sprite, pose }) => this.#from(sprite.at, () => draw(sprite, pose)));
    /** @type {(low: number, high: number) => Posed[]} */
    const layers = (low, high) => posed.filter(({ sprite }) => sprite.layer >= low && sprite.layer < high);
    /** @type {(sprite: Sprite, pose: Pose) => void} */
    const body = (sprite, pose) => {
      drawBody(pen, sprite, pose, sprite.strength("hurt", nowMs), hides(sprite, focus, camera.slant));
      if (covered.has(sprite)) drawGlow(pen, sprite, pose);
    };

    terrain.drawUnder(pen.context, nowMs);
    each(
      posed.filter(({ sprite }) => sprite.look.floor),
      (sprite, pose) => sprite.look.floor?.(pen, pose),
    );
    each(layers(-Infinity, 0), body);
    each(posed, (sprite, pose) => drawFootprint(pen, sprite, pose, me, sprite === pointedAt));
    const standing = layers(0, 1).map((one) => ({ z: one.sprite.at.z, draw: () => each([one], body) }));
    for (const { draw } of [...terrain.standing(pen.context, nowMs), ...standing].sort((a, b) => a.z - b.z)) draw();
    each(layers(1, SKY_LAYER), body);
    terrain.drawOver(pen.context, nowMs);
    each(layers(SKY_LAYER, Infinity), body);
    this.#lighting.apply(pen.context, scene.sky, this.#pools(focus, nowMs), camera.slant);
    for (const sprite of scene.sprites.values()) {
      if (!sprite.has("coaching")) continue;
      this.#from(sprite.at, () => drawCoachRing(pen, scene.replica.private.ranges?.coach ?? 0, nowMs));
    }
    each(posed, (sprite, pose) => covered.has(sprite) || drawGlow(pen, sprite, pose));
    for (const effect of scene.effects) this.#from(effect.at, () => drawEffect(pen, effect, nowMs));
    drawCaptions(pen.context, camera, this.#visible, nowMs);
  }

  /**
   * Covers a canvas with the tiles around a point, north up. A zone with no map leaves it as it is.
   * @param {CanvasRenderingContext2D} context
   * @param {Point} centre
   * @param {number} unitsAcross
   */
  drawMinimap(context, centre, unitsAcross) {
    this.terrain.drawOverview(context, centre, unitsAcross);
  }

  /**
   * What is drawn at a pixel. For a plain click, things that can be acted on come before the trees and followers that
   * hide them. One who asks about a pixel where another player stands means that player, whatever else is there.
   * @param {{x: number, y: number}} pixel
   * @param {Scene} scene
   * @param {boolean} [isAsking]
   */
  spriteAt(pixel, { me, replica }, isAsking = false) {
    const hits = this.#visible.filter((sprite) => {
      const [feet, { width, height, depth = 0, body }] = [this.camera.toPixel(sprite.at), sprite.look];
      const [x, y] = [pixel.x - feet.x, feet.y - pixel.y].map((pixels) => (pixels * 10) / this.camera.scale);
      const [half, top] = [width, sprite.isDead ? width : height].map((side) => Math.max(side, TARGET_MIN) + 2);
      const isThing = body && sprite !== me && !sprite.entity.components.flight;
      return isThing && Math.abs(x) < half && y > -Math.max(5, depth) && y < top;
    });
    const player = isAsking ? hits.findLast((sprite) => sprite.has("player")) : undefined;
    return player ?? hits.findLast((sprite) => likelyChoicesFor(replica, sprite.entity).length > 0) ?? hits.at(-1);
  }

  /**
   * @param {Scene} scene
   * @param {number} nowMs
   */
  #aim({ replica, focus, effects }, nowMs) {
    const { camera, terrain } = this;
    terrain.follow(replica);
    const [centre, sheet] = [focus?.at ?? { x: 0, z: 0 }, terrain.painter?.sheet];
    camera.aim(this.#pen.context.canvas, centre, {
      ...replica.private.staging?.camera,
      grid: terrain.tiles?.grid,
      tilePixels: sheet?.isSharp ? sheet.data.tile_width : undefined,
      shake: PREFERS_STILLNESS.matches ? undefined : shakeOf(effects, centre, nowMs),
    });
    this.#pen.slant = camera.slant;
  }

  /**
   * Finds the sprites that are on the canvas, and what each is doing.
   * @param {Scene} scene
   * @param {number} nowMs
   * @returns {Posed[]}
   */
  #pose({ sprites, launches, replica, sky }, nowMs) {
    this.#visible = [...sprites.values(), ...launches.values()].filter((sprite) => this.#isVisible(sprite));
    this.#visible.sort((a, b) => a.layer - b.layer || a.at.z - b.at.z || a.entity.id - b.entity.id);
    const darkness = darknessOf(sky);
    return this.#visible.map((sprite) => {
      const parent = replica.entities.get(sprite.entity.components.parent ?? -1);
      const isAlight = sprite.has("solved") && vaultState(replica, sprite.entity).isAlight;
      return { sprite, pose: sprite.pose(nowMs, { darkness, parent, isAlight }) };
    });
  }

  /**
   * Draws in the pen's lengths, from the whole pixel at a point on the ground, so that pixel art does not shimmer.
   * @param {Point} point
   * @param {() => void} draw
   */
  #from(point, draw) {
    const { x, y } = this.camera.toPixel(point);
    this.#pen.at({ x: Math.round(x), y: Math.round(y), wide: this.camera.scale / 10 }, draw);
  }

  /** @param {Sprite} sprite */
  #isVisible({ at, look, entity, isHidden, style }) {
    // What cannot be seen may still give light.
    if (isHidden || (style.opacity === 0 && !entity.components.light)) return false;
    const [{ x, y }, { width, height }] = [this.camera.toPixel(at), this.#pen.context.canvas];
    const light = 2 * (entity.components.light?.radius ?? 0) * PEN_LENGTH;
    const reach = Math.max(look.extent ?? 0, look.height, look.width, look.depth ?? 0, light);
    const margin = ((reach + 20) * this.camera.scale) / 10;
    return x > -margin && x < width + margin && y > -margin && y < height + margin;
  }

  /**
   * @param {Sprite | undefined} me
   * @param {number} nowMs
   */
  #pools(me, nowMs) {
    const { camera } = this;
    const pools = this.#visible.flatMap(
      ({
        at,
        entity: {
          id,
          components: { light },
        },
      }) => {
        if (!light) return [];
        const radius = (light.radius / UNIT) * camera.scale * (1 + 0.015 * Math.sin(nowMs / 90 + id));
        return { ...camera.toPixel(at), radius, colour: light.colour, strength: clamp(0.7 + light.intensity / 100) };
      },
    );
    // Eyes that have got used to the dark. It is too dim to be taken for a torch's light.
    if (me) pools.push({ ...camera.toPixel(me.at), radius: 6 * camera.scale, colour: [150, 150, 200], strength: 0.25 });
    return pools;
  }
}
