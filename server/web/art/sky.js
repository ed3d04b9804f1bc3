// The light of the day, and the pools that flames make in the dark.

import { timeOfDay } from "../coldflame/protocol/components.js";
import { blend, clamp, contextOf, rgba } from "./pen.js";

/** @import { Clock } from "../coldflame/protocol/components.js" */
/** @typedef {{x: number, y: number, radius: number, colour: readonly number[], strength: number}} Pool In pixels. */

const [NOON, SUNSET, TWILIGHT] = [
  [255, 255, 255],
  [255, 208, 172],
  [150, 132, 196],
];
export const NIGHT = [52, 64, 116];
/** A zone with no light at all. Walls can just be made out. */
const PITCH_DARK = [14, 16, 30];
/** Light is soft, so it is worked out at a fraction of the canvas's size. */
const COARSENESS = 4;
/** A light's strength, out to twice its radius: bright as far as it counts in the rules, and then a tail. */
const FALLOFF = [1, 0.97, 0.88, 0.72, 0.48, 0.25, 0.11, 0.04, 0];

/**
 * The colour that the sky gives to white.
 * @param {{clock?: Clock, zone?: {light: number | null}}} state A zone with a light of its own has no day.
 * @param {number} tick
 */
export function skyColour({ clock, zone }, tick) {
  if (typeof zone?.light === "number") return blend(PITCH_DARK, NOON, zone.light / 100);
  if (!clock) return NOON;
  const { phase, elapsed } = timeOfDay(clock, tick);
  if (phase === "dusk") return blend(SUNSET, TWILIGHT, (elapsed - clock.daylight) / clock.dusk);
  return phase === "day" ? NOON : NIGHT;
}

/** @param {readonly number[]} sky */
export function darknessOf(sky) {
  return clamp((NOON[1] - sky[1]) / (NOON[1] - NIGHT[1]));
}

export class Lighting {
  #context = contextOf(document.createElement("canvas"));

  /**
   * Darkens what has been drawn, except where the pools are.
   * @param {CanvasRenderingContext2D} target
   * @param {readonly number[]} sky
   * @param {Pool[]} pools
   * @param {number} slant
   */
  apply(target, sky, pools, slant) {
    if (darknessOf(sky) < 0.01) return;
    const light = this.#context;
    const [width, height] = [target.canvas.width, target.canvas.height].map((side) => Math.ceil(side / COARSENESS));
    if (light.canvas.width !== width || light.canvas.height !== height) Object.assign(light.canvas, { width, height });
    light.resetTransform();
    light.globalCompositeOperation = "source-over";
    light.fillStyle = rgba(sky);
    light.fillRect(0, 0, width, height);
    light.globalCompositeOperation = "screen";
    for (const { x, y, radius, colour, strength } of pools) {
      const size = radius / COARSENESS;
      light.setTransform(size, 0, 0, size * slant, x / COARSENESS, y / COARSENESS);
      const gradient = light.createRadialGradient(0, 0, 0, 0, 0, 2);
      FALLOFF.forEach((share, stop) =>
        gradient.addColorStop(stop / (FALLOFF.length - 1), rgba(colour, share * strength)),
      );
      light.fillStyle = gradient;
      light.fillRect(-2, -2, 4, 4);
    }
    target.save();
    target.globalCompositeOperation = "multiply";
    target.drawImage(light.canvas, 0, 0, width * COARSENESS, height * COARSENESS);
    target.restore();
  }
}
