// Draws a scene, layer by layer.

import { Ground } from "../art/ground.js";
import { PEN_LENGTH } from "../art/looks.js";
import { Pen, SLANT, chance, clamp, contextOf, deepened, rgba } from "../art/pen.js";
import { Lighting, darknessOf } from "../art/sky.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { Camera } from "./camera.js";
import { drawCaptions, drawFigure } from "./captions.js";
import { likelyChoicesFor } from "./choices.js";
import { EFFECT_MS } from "./scene.js";
import { vaultState } from "./vault.js";

/** @import { Pose } from "../art/looks.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Effect, Scene } from "./scene.js" */
/** @import { Sprite } from "./sprite.js" */

const GOLD = [255, 214, 107];
const ERODE_SECONDS = 2;
/** In the pen's lengths: however small a thing is, a finger can hit it. */
const TARGET_MIN = 6;

export class Renderer {
  camera = new Camera();
  #pen;
  #ground = new Ground();
  #lighting = new Lighting();
  /** @type {Sprite[]} From back to front. */
  #visible = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = new Pen(contextOf(canvas));
  }

  /**
   * @param {Scene} scene
   * @param {number} nowMs
   * @param {Sprite} [pointedAt]
   */
  draw(scene, nowMs, pointedAt) {
    const [pen, { camera }, { me }] = [this.#pen, this, scene];
    camera.aim(pen.context.canvas, me?.at ?? { x: 0, z: 0 });
    this.#visible = [...scene.sprites.values()].filter((sprite) => this.#isVisible(sprite));
    this.#visible.sort((a, b) => a.at.z - b.at.z || a.entity.id - b.entity.id);
    const darkness = darknessOf(scene.sky);
    const posed = this.#visible.map((sprite) => {
      const parent = scene.replica.entities.get(sprite.entity.components.parent ?? -1);
      const isAlight = sprite.has("solved") && vaultState(scene.replica, sprite.entity).isAlight;
      return { sprite, pose: sprite.pose(nowMs, { darkness, parent, isAlight }) };
    });
    /** @param {(sprite: Sprite, pose: Pose) => void} draw */
    const layer = (draw) => posed.forEach(({ sprite, pose }) => this.#from(sprite.at, () => draw(sprite, pose)));

    this.#ground.draw(pen.context, camera.origin, camera.scale);
    this.#drawBeyondEdge(scene.replica.edge);
    layer((sprite, pose) => sprite.look.floor?.(pen, pose));
    layer((sprite, pose) => drawFootprint(pen, sprite, pose, me, sprite === pointedAt));
    const covered = coveredFlames(this.#visible);
    layer((sprite, pose) => {
      drawBody(pen, sprite, pose, sprite.strength("hurt", nowMs), hides(sprite, me));
      if (covered.has(sprite)) drawGlow(pen, sprite, pose);
    });
    this.#lighting.apply(pen.context, scene.sky, this.#pools(me, nowMs));
    for (const sprite of scene.sprites.values()) {
      if (!sprite.has("coaching")) continue;
      this.#from(sprite.at, () => drawCoachRing(pen, scene.replica.private.ranges?.coach ?? 0, nowMs));
    }
    layer((sprite, pose) => covered.has(sprite) || drawGlow(pen, sprite, pose));
    for (const effect of scene.effects) this.#from(effect.at, () => drawEffect(pen, effect, nowMs));
    drawCaptions(pen.context, camera, this.#visible, nowMs);
  }

  /**
   * What is drawn at a pixel. Things that can be acted on come before the trees and followers that hide them.
   * @param {{x: number, y: number}} pixel
   * @param {Scene} scene
   */
  spriteAt(pixel, { me, replica }) {
    const hits = this.#visible.filter((sprite) => {
      const [feet, { width, height, body }] = [this.camera.toPixel(sprite.at), sprite.look];
      const [x, y] = [pixel.x - feet.x, feet.y - pixel.y].map((pixels) => (pixels * 10) / this.camera.scale);
      const [half, top] = [width, sprite.isDead ? width : height].map((side) => Math.max(side, TARGET_MIN) + 2);
      return body && sprite !== me && Math.abs(x) < half && y > -5 && y < top;
    });
    return hits.findLast((sprite) => likelyChoicesFor(replica, sprite.entity).length > 0) ?? hits.at(-1);
  }

  /**
   * Draws in the pen's lengths, from a point on the ground.
   * @param {Point} point
   * @param {() => void} draw
   */
  #from(point, draw) {
    this.#pen.at({ ...this.camera.toPixel(point), wide: this.camera.scale / 10 }, draw);
  }

  /** @param {Sprite} sprite */
  #isVisible({ at, look, entity }) {
    const [{ x, y }, { width, height }] = [this.camera.toPixel(at), this.#pen.context.canvas];
    const light = 2 * (entity.components.light?.radius ?? 0) * PEN_LENGTH;
    const margin = ((Math.max(look.extent ?? 0, look.height, look.width, light) + 20) * this.camera.scale) / 10;
    return x > -margin && x < width + margin && y > -margin && y < height + margin;
  }

  /** @param {number} edge */
  #drawBeyondEdge(edge) {
    const { context } = this.#pen;
    const { width, height } = context.canvas;
    const [low, high] = [-1, 1].map((side) =>
      this.camera.toPixel({ x: side * (edge + UNIT), z: side * (edge + UNIT) }),
    );
    const far = 2 * this.camera.scale;
    const [left, top] = [Math.max(low.x, -far), Math.max(low.y, -far)];
    const [right, bottom] = [Math.min(high.x, width + far), Math.min(high.y, height + far)];
    if (left === -far && top === -far && right === width + far && bottom === height + far) return;
    const sea = new Path2D(`M${left} ${top}H${right}V${bottom}H${left}Z`);
    const shore = new Path2D(sea);
    sea.rect(0, 0, width, height);
    context.fillStyle = "#3f86a3";
    context.fill(sea, "evenodd");
    for (const [colour, units] of /** @type {const} */ ([
      ["#d8f1ee66", 1.5],
      ["#d9cb96", 1],
    ])) {
      Object.assign(context, { strokeStyle: colour, lineWidth: units * this.camera.scale, lineJoin: "round" });
      context.stroke(shore);
    }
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

/**
 * Whether something tall stands in front of the player.
 * @param {Sprite} sprite
 * @param {Sprite | undefined} me
 */
function hides({ at, look }, me) {
  if (!me || look.height < 40) return false;
  const ahead = (at.z - me.at.z) * SLANT * PEN_LENGTH;
  return ahead > 0 && ahead < look.height - 8 && Math.abs(at.x - me.at.x) * PEN_LENGTH < look.width + 2;
}

/**
 * The flames that somebody stands in front of. Drawn over all, as other flames are, they would set that one alight.
 * @param {Sprite[]} sprites
 */
function coveredFlames(sprites) {
  const people = sprites.filter((sprite) => sprite.has("player") || sprite.has("creature"));
  /** @type {(flame: Sprite, person: Sprite) => boolean} */
  const isBehind = (flame, { at, look }) => {
    const ahead = (at.z - flame.at.z) * SLANT * PEN_LENGTH;
    return ahead > 0 && ahead < look.height && Math.abs(at.x - flame.at.x) * PEN_LENGTH < 2 * look.width;
  };
  const flames = sprites.filter(({ entity, look }) => entity.components.light && look.glow);
  return new Set(flames.filter((flame) => people.some((person) => isBehind(flame, person))));
}

/**
 * A shadow, and a ring for the player's team and for what the pointer is on.
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 * @param {Sprite | undefined} me
 * @param {boolean} isPointedAt
 */
function drawFootprint(pen, sprite, pose, me, isPointedAt) {
  const { look, entity } = sprite;
  const { light, leader } = entity.components;
  if (light) {
    // By night the ground takes the flame's colour rather than showing its own.
    const [radius, strength] = [light.radius * PEN_LENGTH * (1.3 + 1.4 * pose.darkness), 0.4 + 0.15 * pose.darkness];
    pen.at({ tall: SLANT }, () => pen.halo(0, 0, radius, deepened(light.colour, 1 + 1.5 * pose.darkness), strength));
  }
  if (!look.body) return;
  pen.spot(1, 0.6, look.width, look.width * 0.42, rgba([16, 34, 36], 0.26 * clamp(1 - pose.fading / ERODE_SECONDS)));
  const beat = (pose.seconds * 0.8) % 1;
  if (sprite.has("coaching")) pen.ring(10 + 14 * beat, rgba(GOLD, 1 - beat), 1.2);
  if (isPointedAt) pen.ring(look.width + 3, "#ffffff", 0.8);
  else if (sprite === me) pen.ring(look.width + 1, "#ffffff90", 0.6);
  else if (me && leader === me.entity.id) pen.ring(look.width + 1, "#9df0b0", 0.7);
}

/**
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 * @param {number} hurt
 * @param {boolean} isInTheWay
 */
function drawBody(pen, { look, facing }, pose, hurt, isInTheWay) {
  const draw = () => look.body?.(pen, pose);
  if (pose.isDead) {
    const left = clamp(1 - pose.fading / ERODE_SECONDS);
    pen.tint = { colour: "#8a8794", share: 1 - 0.5 * left };
    const lying = look.liesOnBack
      ? { y: -look.height * 0.6, tall: -0.8 }
      : { x: look.height * 0.45, y: -look.width * 0.4, angle: -Math.PI / 2, wide: 0.85, tall: 1 };
    pen.at({ tall: 0.3 + 0.7 * left, alpha: 1.5 * left }, () => pen.at(lying, draw));
  } else {
    pen.tint = hurt > 0 ? { colour: "#ff5a4a", share: 0.7 * hurt } : null;
    pen.at({ ...stance(pose, facing), alpha: isInTheWay ? 0.5 : 1 }, draw);
  }
  pen.tint = null;
}

/**
 * Lunges and jumps move the whole body.
 * @param {Pose} pose
 * @param {number} facing
 */
function stance({ strike, cheer, seconds }, facing) {
  return { x: 4 * strike * facing, y: -5 * cheer * Math.abs(Math.sin(seconds * 9)), wide: facing };
}

/**
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 */
function drawGlow(pen, sprite, pose) {
  const { look, entity } = sprite;
  if (!pose.isDead && look.glow) pen.at(stance(pose, sprite.facing), () => look.glow?.(pen, pose));
  if (entity.components.buff) {
    pen.halo(0, -look.height / 2, look.height * 0.8, GOLD, 0.3);
    for (let index = 0; index < 3; index++) {
      const life = (pose.seconds * 0.9 + index / 3) % 1;
      pen.at(
        { x: (index - 1) * 0.7 * look.width, y: -look.height - 9 * life, alpha: 2 * Math.sin(life * Math.PI) },
        () => pen.limb("M-1.6 1.2 0-.6 1.6 1.2", rgba(GOLD), 0.8),
      );
    }
  }
  for (let flake = 0; sprite.has("eroding") && flake < 18; flake++) {
    const life = clamp(pose.fading - chance(flake, 1));
    const x = (chance(flake) - 0.5) * 2.4 * look.width + life * 7;
    pen.spot(x, -3 - life * (10 + 12 * chance(flake, 2)), 0.8, 0.8, rgba([205, 200, 215], Math.sin(life * Math.PI)));
  }
}

/**
 * @param {Pen} pen
 * @param {number} range
 * @param {number} nowMs
 */
function drawCoachRing(pen, range, nowMs) {
  pen.context.setLineDash([5, 7]);
  pen.context.lineDashOffset = (nowMs / 150) % 12;
  pen.ring(range * PEN_LENGTH, rgba(GOLD, 0.65), 0.9);
}

/**
 * @param {Pen} pen
 * @param {Effect} effect
 * @param {number} nowMs
 */
function drawEffect(pen, effect, nowMs) {
  const life = clamp((nowMs - effect.bornAtMs) / EFFECT_MS);
  const spread = 1 - (1 - life) ** 3;
  pen.context.globalAlpha = 1 - life * life;
  if (effect.kind === "wave") {
    pen.ring(effect.radius * PEN_LENGTH * spread, effect.colour, 1.6 * (1 - life) + 0.4);
  } else if (effect.kind === "number") {
    pen.at({ x: 6 * spread, y: -effect.height - 4 - 10 * spread, wide: 0.4 }, () =>
      drawFigure(pen.context, effect.text, effect.colour),
    );
  } else {
    for (let cloud = 0; cloud < 7; cloud++) {
      const size = 4 * (1 - life);
      pen.spot(Math.cos(cloud * 0.9) * 10 * spread, Math.sin(cloud * 0.9) * 6 * spread - 7, size, size, "#dfe3ea99");
    }
  }
}
