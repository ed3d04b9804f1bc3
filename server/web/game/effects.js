// What shows for a moment and leaves nothing behind: numbers, waves, particles and shakes. Each is a function of its age.

import { PEN_LENGTH } from "../art/looks.js";
import { TAU, chance, clamp } from "../art/pen.js";
import { distance } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { drawFigure } from "./captions.js";

/** @import { Pen } from "../art/pen.js" */
/** @import { Particles } from "../coldflame/protocol/looks.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Sprite } from "./sprite.js" */

/**
 * @typedef {{kind: "number", text: string, colour: string, height: number}
 *   | {kind: "wave", radius: number, colour: string}
 *   | {kind: "puff"}
 *   | {kind: "particles", particles: Particles, model?: Sprite}
 *   | {kind: "shake", units: number}} Flourish
 * @typedef {Flourish & {at: Point, bornAtMs: number, seed: number}} Effect
 */

const PARTICLES = {
  count: 12,
  colours: ["#ffffff"],
  size: 0.25,
  speed: 4,
  rise: 4,
  gravity: 10,
  height: 0.8,
  seconds: 0.6,
};
const [EFFECT_MS, SHAKE_MS] = [1000, 400];
/** A shake is not felt from farther than this. */
const SHAKE_RANGE = 24 * UNIT;

/**
 * The share of its life that has passed.
 * @param {Effect} effect
 * @param {number} nowMs
 */
export function ageOf(effect, nowMs) {
  let lifeMs = effect.kind === "shake" ? SHAKE_MS : EFFECT_MS;
  if (effect.kind === "particles") lifeMs = 1000 * (effect.particles.seconds ?? PARTICLES.seconds);
  return lifeMs > 0 ? clamp((nowMs - effect.bornAtMs) / lifeMs) : 1;
}

/**
 * How far the strongest shake moves a camera that looks at `focus`.
 * @param {Effect[]} effects
 * @param {Point} focus
 * @param {number} nowMs
 */
export function shakeOf(effects, focus, nowMs) {
  let reach = 0;
  for (const effect of effects) {
    if (effect.kind !== "shake") continue;
    const nearness = clamp(1 - distance(effect.at, focus) / SHAKE_RANGE);
    reach = Math.max(reach, effect.units * UNIT * nearness * (1 - ageOf(effect, nowMs)));
  }
  return { x: reach * Math.sin(nowMs / 11), z: reach * Math.cos(nowMs / 14) };
}

/**
 * @param {Pen} pen
 * @param {Effect} effect
 * @param {number} nowMs
 */
export function drawEffect(pen, effect, nowMs) {
  const life = ageOf(effect, nowMs);
  const spread = 1 - (1 - life) ** 3;
  pen.context.globalAlpha = 1 - life * life;
  if (effect.kind === "wave") {
    pen.ring(effect.radius * PEN_LENGTH * spread, effect.colour, 1.6 * (1 - life) + 0.4);
  } else if (effect.kind === "number") {
    pen.at({ x: 6 * spread, y: -effect.height - 4 - 10 * spread, wide: 0.4 }, () =>
      drawFigure(pen.context, effect.text, effect.colour),
    );
  } else if (effect.kind === "particles") {
    drawParticles(pen, effect, nowMs);
  } else if (effect.kind === "puff") {
    for (let cloud = 0; cloud < 7; cloud++) {
      const size = 4 * (1 - life);
      pen.spot(Math.cos(cloud * 0.9) * 10 * spread, Math.sin(cloud * 0.9) * 6 * spread - 7, size, size, "#dfe3ea99");
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Effect & {kind: "particles"}} effect
 * @param {number} nowMs
 */
function drawParticles(pen, { particles, model, seed, bornAtMs }, nowMs) {
  const { count, colours, size, speed, rise, gravity, height } = { ...PARTICLES, ...particles };
  const seconds = Math.max(0, nowMs - bornAtMs) / 1000;
  const pose = model?.pose(nowMs, {});
  for (let index = 0; index < count; index++) {
    const [angle, far] = [TAU * chance(seed, index, 1), speed * seconds * (0.3 + 0.7 * chance(seed, index, 2))];
    const climb = rise * seconds * (0.3 + 0.7 * chance(seed, index, 3)) - (gravity * seconds ** 2) / 2;
    const [x, y] = [10 * far * Math.cos(angle), 10 * (far * Math.sin(angle) * pen.slant - Math.max(0, height + climb))];
    if (model && pose) {
      const wide = particles.size === undefined ? 1 : (5 * size) / model.look.width;
      pen.at({ x, y, wide }, () => model.look.body?.(pen, pose));
    } else {
      pen.spot(x, y, 5 * size, 5 * size, colours[index % colours.length] ?? PARTICLES.colours[0]);
    }
  }
}
