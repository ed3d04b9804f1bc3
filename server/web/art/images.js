// Pictures' files as canvases. An SVG file is only ever read as an image, in which no script runs and nothing is fetched.

import { contextOf } from "./pen.js";

/** @typedef {{bytes(id: string): Promise<Uint8Array>}} Assets */

/**
 * @typedef {object} Raster
 * @property {HTMLCanvasElement} canvas
 * @property {number} width In the picture's own pixels, of which an SVG's canvas can have several to each.
 * @property {number} height
 * @property {boolean} isVector
 */

/** No browser refuses a canvas of this size. */
const SIDE_MAX = 4096;

/**
 * @param {number} width
 * @param {number} height
 */
export function blankCanvas(width, height) {
  const [wide, tall] = [width, height].map((side) => Math.max(1, Math.round(side)));
  return Object.assign(document.createElement("canvas"), { width: wide, height: tall });
}

/**
 * Paints an SVG once, as browsers would otherwise do so each time that it is drawn.
 * @param {Uint8Array | string} file Its bytes, or an SVG's text.
 * @param {(width: number, height: number) => number} densityOf How finely to paint an SVG of that size.
 * @returns {Promise<Raster>}
 */
export async function rasterise(file, densityOf) {
  const svg = typeof file === "string" ? file : svgIn(file);
  if (svg === null) {
    const blob = new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (file)]);
    // Tiled and most paint programs show the file's own numbers.
    const bitmap = await createImageBitmap(blob, { colorSpaceConversion: "none" });
    const canvas = blankCanvas(bitmap.width, bitmap.height);
    contextOf(canvas).drawImage(bitmap, 0, 0);
    bitmap.close();
    return { canvas, width: canvas.width, height: canvas.height, isVector: false };
  }
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const [width, height] = sizeOfSvg(svg) ?? [image.naturalWidth || 150, image.naturalHeight || 150];
  const fitting = SIDE_MAX / Math.max(width, height);
  // A whole number keeps a sheet's cells on whole pixels.
  const density = Math.min(densityOf(width, height), Math.floor(fitting) || fitting);
  const canvas = blankCanvas(width * density, height * density);
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  return { canvas, width, height, isVector: true };
}

/** @param {Uint8Array} bytes */
function svgIn(bytes) {
  const decoder = new TextDecoder();
  return /^\s*</.test(decoder.decode(bytes.subarray(0, 256))) ? decoder.decode(bytes) : null;
}

/**
 * Browsers make up a size for an SVG that has only a `viewBox`, so a sheet's cells could not be found by it.
 * @param {string} svg
 */
function sizeOfSvg(svg) {
  const tag = svg.match(/<svg\b[^>]*>/)?.[0] ?? "";
  if (/\swidth\s*=\s*["'][^%"']+["']/.test(tag)) return null;
  const size = (tag.match(/\sviewBox\s*=\s*["']\s*([^"']+)/)?.[1] ?? "").split(/[\s,]+/).map(Number);
  return size[2] > 0 && size[3] > 0 ? size.slice(2, 4) : null;
}

/**
 * A copy in which each pixel is multiplied by a colour, and is as transparent as it was.
 * @param {HTMLCanvasElement} source
 * @param {readonly number[]} rgba Each up to 255. Alpha can be left out.
 */
export function multiplied(source, [red, green, blue, alpha = 255]) {
  return recoloured(source, (pixels, at) => {
    pixels[at] *= red / 255;
    pixels[at + 1] *= green / 255;
    pixels[at + 2] *= blue / 255;
    pixels[at + 3] *= alpha / 255;
  });
}

/**
 * A copy in which one colour is transparent.
 * @param {HTMLCanvasElement} source
 * @param {readonly number[]} rgb
 */
export function keyedOut(source, [red, green, blue]) {
  return recoloured(source, (pixels, at) => {
    if (pixels[at] === red && pixels[at + 1] === green && pixels[at + 2] === blue) pixels[at + 3] = 0;
  });
}

/**
 * A copy that is all of one colour.
 * @param {HTMLCanvasElement} source
 * @param {string} colour
 */
export function silhouette(source, colour) {
  const context = contextOf(blankCanvas(source.width, source.height));
  context.drawImage(source, 0, 0);
  Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colour });
  context.fillRect(0, 0, source.width, source.height);
  return context.canvas;
}

/**
 * @param {HTMLCanvasElement} source
 * @param {(pixels: Uint8ClampedArray, at: number) => void} change
 */
function recoloured(source, change) {
  const context = contextOf(blankCanvas(source.width, source.height));
  context.drawImage(source, 0, 0);
  const image = context.getImageData(0, 0, source.width, source.height);
  for (let at = 0; at < image.data.length; at += 4) change(image.data, at);
  context.putImageData(image, 0, 0);
  return context.canvas;
}
