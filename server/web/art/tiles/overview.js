// A map from far off, with one pixel for each square.

import { blankCanvas } from "../images.js";
import { contextOf } from "../pen.js";
import { CHUNK_SIDE } from "./patches.js";

/** @import { Chunk, Placing, Tiles } from "./patches.js" */
/** @import { Sheet, Stamp } from "./sheet.js" */

/** A tile's colour is the mean of this many pixels each way. */
const SAMPLES = 8;

export class Overview {
  #sheet;
  /** @type {WeakMap<Chunk, {canvas: HTMLCanvasElement, version: number}>} */
  #painted = new WeakMap();
  /** @type {WeakMap<Stamp, number[]>} */
  #colours = new WeakMap();
  #sampler = /** @type {CanvasRenderingContext2D} */ (
    blankCanvas(SAMPLES, SAMPLES).getContext("2d", { willReadFrequently: true })
  );

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.#sheet = sheet;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Tiles} tiles
   * @param {Placing} placing A square need not be a whole number of pixels.
   */
  draw(context, tiles, { x, y, square }) {
    const [side, { grid }, { width, height }] = [square * CHUNK_SIDE, tiles, context.canvas];
    const [columns, rows] = [
      Math.min(grid.width / CHUNK_SIDE, (width - x) / side),
      Math.min(grid.height / CHUNK_SIDE, (height - y) / side),
    ];
    context.save();
    context.imageSmoothingEnabled = square < 1;
    for (let row = Math.max(0, Math.floor(-y / side)); row < rows; row++) {
      for (let column = Math.max(0, Math.floor(-x / side)); column < columns; column++) {
        const chunk = tiles.chunk(column, row);
        if (!chunk) continue;
        const [left, right] = [column, column + 1].map((at) => Math.round(x + at * side));
        const [top, bottom] = [row, row + 1].map((at) => Math.round(y + at * side));
        context.drawImage(this.#canvasOf(chunk), left, top, right - left, bottom - top);
      }
    }
    context.restore();
  }

  /** @param {Chunk} chunk */
  #canvasOf(chunk) {
    const [sheet, known] = [this.#sheet, this.#painted.get(chunk)];
    if (known?.version === sheet.version) return known.canvas;
    const image = new ImageData(CHUNK_SIDE, CHUNK_SIDE);
    for (const layer of sheet.data.layers) {
      if (layer.kind !== "tiles") continue;
      chunk.layers[layer.index]?.forEach((tile, square) => {
        const stamp = tile && sheet.stamp(tile, layer.tint);
        if (stamp) cover(image.data, 4 * square, this.#colourOf(stamp), layer.opacity);
      });
    }
    const canvas = blankCanvas(CHUNK_SIDE, CHUNK_SIDE);
    contextOf(canvas).putImageData(image, 0, 0);
    this.#painted.set(chunk, { canvas, version: sheet.version });
    return canvas;
  }

  /**
   * Red, green and blue, and the share of the tile that is not transparent.
   * @param {Stamp} stamp
   */
  #colourOf(stamp) {
    let colour = this.#colours.get(stamp);
    if (!colour) {
      this.#sampler.clearRect(0, 0, SAMPLES, SAMPLES);
      this.#sampler.drawImage(stamp.canvas, 0, 0, SAMPLES, SAMPLES);
      const { data } = this.#sampler.getImageData(0, 0, SAMPLES, SAMPLES);
      const sums = [0, 0, 0, 0];
      for (let at = 0; at < data.length; at += 4) {
        for (let channel = 0; channel < 3; channel++) sums[channel] += data[at + channel] * data[at + 3];
        sums[3] += data[at + 3];
      }
      colour = [...sums.slice(0, 3).map((sum) => sum / (sums[3] || 1)), sums[3] / (255 * SAMPLES * SAMPLES)];
      this.#colours.set(stamp, colour);
    }
    return colour;
  }
}

/**
 * Paints a colour over one pixel.
 * @param {Uint8ClampedArray} pixels
 * @param {number} at
 * @param {number[]} colour
 * @param {number} opacity
 */
function cover(pixels, at, colour, opacity) {
  const over = colour[3] * opacity;
  const under = (pixels[at + 3] / 255) * (1 - over);
  if (over === 0) return;
  for (let channel = 0; channel < 3; channel++) {
    pixels[at + channel] = (colour[channel] * over + pixels[at + channel] * under) / (over + under);
  }
  pixels[at + 3] = 255 * (over + under);
}
