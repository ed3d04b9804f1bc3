// The light of the day, and the pools that flames make in the dark.

import { timeOfDay } from "../protocol/components.js";
import { SLANT, blend, clamp, contextOf, rgba } from "./pen.js";

/** @import { Clock } from "../protocol/components.js" */
/** @typedef {{x: number, y: number, radius: number, colour: readonly number[], strength: number}} Pool In pixels. */

const [NOON, SUNSET, TWILIGHT] = [
  [255, 255, 255],
  [250, 186, 150],
  [142, 116, 168],
];
export const NIGHT = [40, 48, 92];
/** Light is soft, so it is worked out at a fraction of the canvas's size. */
const COARSENESS = 4;

/**
 * The colour that the sky gives to white.
 * @param {Clock | undefined} clock
 * @param {number} tick
 */
export function skyColour(clock, tick) {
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
   */
  apply(target, sky, pools) {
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
      light.setTransform(size, 0, 0, size * SLANT, x / COARSENESS, y / COARSENESS);
      // Bright as far as the light counts in the rules, and then a short tail.
      const gradient = light.createRadialGradient(0, 0, 0, 0, 0, 1.7);
      for (const [stop, share] of [
        [0, 1],
        [0.35, 0.85],
        [0.57, 0.55],
        [0.66, 0.24],
        [0.82, 0.07],
        [1, 0],
      ]) {
        gradient.addColorStop(stop, rgba(colour, share * strength));
      }
      light.fillStyle = gradient;
      light.fillRect(-1.7, -1.7, 3.4, 3.4);
    }
    target.save();
    target.globalCompositeOperation = "multiply";
    target.drawImage(light.canvas, 0, 0, width * COARSENESS, height * COARSENESS);
    target.restore();
  }
}
