// The pictures and sprite sheets that mods bring.

import { blankCanvas, multiplied, rasterise, silhouette } from "./images.js";
import { channels, contextOf } from "./pen.js";

/** @import { AnimationSchema, LookSchema } from "../coldflame/protocol/looks.js" */
/** @import { Assets, Raster } from "./images.js" */
/** @import { Look, Pose } from "./looks.js" */
/** @import { Pen } from "./pen.js" */

/** In units. */
const [HEIGHT_DEFAULT, HEIGHT_MIN, SIDE_MAX] = [1.5, 0.2, 32];
/** Enough for the closest zoom, and for a small thing's icon. */
const [PIXELS_PER_UNIT, PIXELS_MIN, PIXELS_MAX] = [128, 128, 768];
/** A frame that is at most this many pixels high is taken for pixel art. */
const PIXEL_ART_MAX = 64;
const FPS_DEFAULT = 8;
/** A mod that fades a tint makes a new colour each tick. */
const [CELLS_KEPT, PIXELS_KEPT] = [512, 4096 * 4096];
const LOOKS_KEPT = 1024;

/** @type {WeakMap<LookSchema, Look>} */
const looks = new WeakMap();
/** @type {Map<string, Look>} By their JSON. Each zone brings the schema anew, and nothing should blink then. */
const known = new Map();
/** @type {Assets | undefined} */
let assets;

/** @param {Assets} source Where pictures are fetched from. */
export function useAssets(source) {
  assets = source;
}

/** @param {LookSchema | undefined} schema */
export function hasPicture(schema) {
  return Boolean(schema?.picture || schema?.asset);
}

/**
 * @param {LookSchema} schema
 * @param {Look} fallback Shown if the picture cannot be.
 */
export function pictured(schema, fallback) {
  let look = looks.get(schema) ?? known.get(JSON.stringify(schema));
  if (!look) {
    const made = (look = { width: fallback.width, height: fallback.height, body() {} });
    if (known.size >= LOOKS_KEPT) known.clear();
    known.set(JSON.stringify(schema), made);
    load(schema).then(
      (raster) => Object.assign(made, lookFrom(schema, raster)),
      (error) => {
        Object.assign(made, fallback);
        console.warn("A mod's picture cannot be shown:", error);
      },
    );
  }
  looks.set(schema, look);
  return look;
}

/**
 * Its picture, or the first idle cell of its sheet, if it has one that can be shown.
 * @param {LookSchema} schema
 */
export async function portraitOf(schema) {
  const raster = hasPicture(schema) ? await load(schema).catch(() => undefined) : undefined;
  const idle = schema.animations?.idle;
  const cell = idle ? runOf(idle, "down", 1).run[0] : 0;
  return raster && new Cells(raster, schema.frame ?? [raster.width, raster.height]).get(cell, null);
}

/** @param {LookSchema} schema */
async function load({ picture, asset = "", height, frame }) {
  const file = picture || (await assets?.bytes(asset));
  if (!file) throw new Error("there is nowhere to fetch it from");
  return rasterise(file, (...size) => {
    const [wide, tall] = frame ?? size;
    const side = Math.max(wide, tall);
    const wanted = (side / tall) * (height ?? HEIGHT_DEFAULT) * PIXELS_PER_UNIT;
    const density = Math.max(PIXELS_MIN, Math.min(PIXELS_MAX, wanted)) / side;
    return frame ? Math.ceil(density) : density;
  });
}

/**
 * @param {LookSchema} schema
 * @param {Raster} raster
 * @returns {Look}
 */
function lookFrom(schema, raster) {
  const { frame = [raster.width, raster.height], flat, turns } = schema;
  const animations = new Map(Object.entries(schema.animations ?? {}));
  const tall = 10 * Math.max(HEIGHT_MIN, Math.min(SIDE_MAX, schema.height ?? HEIGHT_DEFAULT));
  const wide = Math.min(10 * SIDE_MAX, (tall * frame[0]) / frame[1]);
  const [across, down] = schema.anchor ?? [0.5, flat || turns ? 0.5 : 1];
  const isSharp = schema.sharp ?? (!raster.isVector && frame[1] <= PIXEL_ART_MAX);
  const cells = new Cells(raster, frame);
  const isStill = flat || turns || animations.size > 0;
  return {
    width: wide * Math.max(across, 1 - across),
    height: tall * down,
    depth: tall * (1 - down),
    animations,
    turns,
    body(pen, pose) {
      const { context, dye, tint } = pen;
      const { cell, isMirrored } = cellOf(animations, pose);
      const { seconds, shake, gait, pace } = pose;
      const angle = 0.06 * (shake * Math.sin(seconds * 55) + (isStill ? 0 : pace * Math.sin(gait)));
      pen.at({ angle, wide: isMirrored ? -1 : 1 }, () => {
        context.imageSmoothingEnabled = !isSharp;
        context.drawImage(cells.get(cell, dye), -across * wide, -down * tall, wide, tall);
        if (!tint) return;
        context.globalAlpha *= tint.share;
        context.drawImage(cells.get(cell, tint.colour, true), -across * wide, -down * tall, wide, tall);
      });
    },
  };
}

/**
 * The cell of a sheet that shows a pose.
 * @param {Map<string, AnimationSchema>} animations
 * @param {Pick<Pose, "animation" | "animationSeconds" | "direction" | "facing">} pose
 */
export function cellOf(animations, { animation: name, animationSeconds, direction, facing }) {
  const animation = animations.get(name);
  if (!animation) return { cell: 0, isMirrored: false };
  const { run, isMirrored } = runOf(animation, direction, facing);
  const step = Math.floor(animationSeconds * (animation.fps ?? FPS_DEFAULT));
  return { cell: run[animation.once ? Math.min(step, run.length - 1) : step % run.length], isMirrored };
}

/**
 * How many seconds it takes to play once.
 * @param {AnimationSchema} animation
 * @param {Pick<Pose, "direction" | "facing">} pose
 */
export function lengthOf(animation, { direction, facing }) {
  return runOf(animation, direction, facing).run.length / (animation.fps || FPS_DEFAULT);
}

/**
 * @param {AnimationSchema} animation
 * @param {Pose["direction"]} direction
 * @param {number} facing
 */
function runOf(animation, direction, facing) {
  const { frames, left, right, up, down } = animation;
  const own = animation[direction];
  if (own) return { run: own, isMirrored: false };
  const isUpright = direction === "up" || direction === "down";
  if (frames && (isUpright || !(left || right))) return { run: frames, isMirrored: facing < 0 };
  const [side, opposite] = facing < 0 ? [left, right] : [right, left];
  return { run: side ?? opposite ?? down ?? up ?? [0], isMirrored: !side && Boolean(opposite) };
}

/** Each cell has a canvas of its own, so that smoothing never reaches into its neighbours. */
class Cells {
  #raster;
  #frame;
  /** @type {Map<string | number, HTMLCanvasElement>} */
  #made = new Map();
  #pixels = 0;

  /**
   * @param {Raster} raster
   * @param {number[]} frame
   */
  constructor(raster, frame) {
    this.#raster = raster;
    this.#frame = frame;
  }

  /**
   * @param {number} cell
   * @param {string | null} colour What it is multiplied by.
   * @param {boolean} [isFilled] It is all of that colour instead.
   * @returns {HTMLCanvasElement}
   */
  get(cell, colour, isFilled = false) {
    const key = colour ? `${cell}${colour}${isFilled}` : cell;
    let made = this.#made.get(key);
    if (!made) {
      if (!colour) made = this.#cut(cell);
      else if (isFilled) made = silhouette(this.get(cell, null), colour);
      else made = multiplied(this.get(cell, null), channels(colour));
      if (this.#made.size >= CELLS_KEPT || this.#pixels > PIXELS_KEPT) [this.#made, this.#pixels] = [new Map(), 0];
      this.#pixels += made.width * made.height;
      this.#made.set(key, made);
    }
    return made;
  }

  /** @param {number} cell */
  #cut(cell) {
    const { canvas, width } = this.#raster;
    const columns = Math.max(1, Math.floor(width / this.#frame[0]));
    const [wide, tall] = this.#frame.map((side) => (side * canvas.width) / width);
    const context = contextOf(blankCanvas(wide, tall));
    context.drawImage(canvas, -(cell % columns) * wide, -Math.floor(cell / columns) * tall);
    return context.canvas;
  }
}
