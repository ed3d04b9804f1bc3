// The pictures that mods bring. They are only ever shown as images, in which no script runs and nothing is fetched.

import { contextOf } from "./pen.js";

/** @import { LookSchema } from "../coldflame/protocol/schema.js" */
/** @import { Look } from "./looks.js" */

/** In units. */
const [HEIGHT_DEFAULT, HEIGHT_MIN, SIDE_MAX] = [1.5, 0.2, 16];
/** Enough for the closest zoom, and for a small thing's icon. */
const [PIXELS_PER_UNIT, PIXELS_MIN, PIXELS_MAX] = [128, 128, 768];

/** @type {WeakMap<LookSchema, Look>} */
const looks = new WeakMap();

/**
 * @param {LookSchema} schema
 * @param {Look} fallback Shown until the picture has loaded, and for good if it cannot be.
 */
export function pictured(schema, fallback) {
  let look = looks.get(schema);
  if (!look) {
    const made = (look = { ...fallback });
    looks.set(schema, made);
    load(schema).then(
      (loaded) => Object.assign(made, loaded),
      (error) => console.warn("A mod's picture cannot be shown:", error),
    );
  }
  return look;
}

/**
 * Paints the SVG once, as browsers would otherwise do so for every entity in every frame.
 * @param {LookSchema} schema
 * @returns {Promise<Look>}
 */
async function load({ picture, height }) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(picture)}` });
  await image.decode();
  const tall = Math.max(HEIGHT_MIN, Math.min(SIDE_MAX, height ?? HEIGHT_DEFAULT));
  const wide = Math.min(SIDE_MAX, tall * (image.naturalWidth / image.naturalHeight || 1));
  const side = Math.max(wide, tall);
  const scale = Math.max(PIXELS_MIN, Math.min(PIXELS_MAX, side * PIXELS_PER_UNIT)) / side;
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(wide * scale), Math.ceil(tall * scale)];
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  return {
    width: 5 * wide,
    height: 10 * tall,
    glow: undefined,
    body(pen, { seconds, shake, gait, pace }) {
      const angle = 0.06 * (shake * Math.sin(seconds * 55) + pace * Math.sin(gait));
      pen.at({ angle }, () => pen.context.drawImage(canvas, -5 * wide, -10 * tall, 10 * wide, 10 * tall));
    },
  };
}
