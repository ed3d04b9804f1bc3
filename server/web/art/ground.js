// The meadow. It is decoration, made from the coordinates alone, and painted once into tiles.

import { Pen, SLANT, blend, chance, clamp, contextOf } from "./pen.js";

const TILE_PX = 256;
/** The colour is worked out once for this many pixels, and smoothed in between. */
const TEXEL_PX = 8;
const TEXELS = TILE_PX / TEXEL_PX + 2;
const [MOSS, GRASS, STRAW] = [
  [74, 122, 92],
  [112, 156, 98],
  [166, 170, 108],
];
const PETALS = ["#f4f0dc", "#f2d56b", "#c9b6f0", "#f0a8b8"];

export class Ground {
  /** @type {Map<string, HTMLCanvasElement>} */
  #tiles = new Map();
  #scale = 0;

  /**
   * Covers the canvas.
   * @param {CanvasRenderingContext2D} context
   * @param {{x: number, y: number}} origin The whole pixel at which the world's centre lies.
   * @param {number} scale Pixels to a unit.
   */
  draw(context, origin, scale) {
    const { width, height } = context.canvas;
    if (scale !== this.#scale) this.#tiles.clear();
    this.#scale = scale;
    let shown = 0;
    for (let row = Math.floor(-origin.y / TILE_PX); row * TILE_PX + origin.y < height; row++) {
      for (let column = Math.floor(-origin.x / TILE_PX); column * TILE_PX + origin.x < width; column++, shown++) {
        const key = `${column},${row}`;
        const tile = this.#tiles.get(key) ?? paintTile(column * TILE_PX, row * TILE_PX, scale);
        // A map keeps its order, so those longest unseen come first.
        this.#tiles.delete(key);
        this.#tiles.set(key, tile);
        context.drawImage(tile, column * TILE_PX + origin.x, row * TILE_PX + origin.y);
      }
    }
    for (const key of this.#tiles.keys()) if (this.#tiles.size > 2 * shown) this.#tiles.delete(key);
  }
}

/**
 * Smooth noise from 0 to 1, with features about `size` units across.
 * @param {number} x
 * @param {number} z
 * @param {number} size
 */
function noise(x, z, size) {
  const [column, row] = [Math.floor(x / size), Math.floor(z / size)];
  const [across, down] = [x / size - column, z / size - row].map((share) => share * share * (3 - 2 * share));
  /** @param {number} at */
  const along = (at) => chance(column, at, size) * (1 - across) + chance(column + 1, at, size) * across;
  return along(row) * (1 - down) + along(row + 1) * down;
}

/**
 * @param {number} x
 * @param {number} z
 */
function dryness(x, z) {
  return 0.55 * noise(x + z / 2, z - x / 2, 23) + 0.3 * noise(x - z, z + x, 9) + 0.15 * noise(x, z, 2);
}

/**
 * @param {number} left In pixels from the world's centre.
 * @param {number} top
 * @param {number} scale
 */
function paintTile(left, top, scale) {
  const tile = Object.assign(document.createElement("canvas"), { width: TILE_PX, height: TILE_PX });
  const context = contextOf(tile);
  context.drawImage(wash(left, top, scale), -TEXEL_PX, -TEXEL_PX, TEXELS * TEXEL_PX, TEXELS * TEXEL_PX);
  context.setTransform(scale / 10, 0, 0, scale / 10, -left, -top);
  const pen = new Pen(context);
  for (let z = Math.floor(top / scale / SLANT) - 2; z < (top + TILE_PX) / scale / SLANT + 2; z++) {
    for (let x = Math.floor(left / scale) - 2; x < (left + TILE_PX) / scale + 1; x++) decorate(pen, x, z);
  }
  return tile;
}

/**
 * A tile's colours, with a texel of margin so that neighbours meet without a seam.
 * @param {number} left
 * @param {number} top
 * @param {number} scale
 */
function wash(left, top, scale) {
  const image = new ImageData(TEXELS, TEXELS);
  for (let index = 0; index < TEXELS * TEXELS; index++) {
    const x = (left + ((index % TEXELS) - 0.5) * TEXEL_PX) / scale;
    const dry = dryness(x, (top + (Math.floor(index / TEXELS) - 0.5) * TEXEL_PX) / scale / SLANT);
    image.data.set([...blend(blend(MOSS, GRASS, clamp(dry * 3.2 - 0.7)), STRAW, clamp(dry * 4 - 2.3)), 255], 4 * index);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: TEXELS, height: TEXELS });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * Whatever grows on one square unit.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} z
 */
function decorate(pen, x, z) {
  const pick = chance(x, z, 101);
  if (pick > 0.36) return;
  const size = 0.7 + 0.6 * chance(x, z, 104);
  const place = { x: (x + chance(x, z, 102)) * 10, y: (z + chance(x, z, 103)) * 10 * SLANT, wide: size };
  pen.at(place, () => {
    if (pick < 0.1 && noise(x, z, 6) > 0.7) {
      pen.line("M0 0Q.4-1.4 0-2.8", "#3f6b4c", 0.4);
      pen.spot(0, -3.1, 1, 0.85, PETALS[Math.floor(noise(x, z, 17) * PETALS.length)]);
      pen.spot(0, -3.1, 0.35, 0.3, "#c98a2e");
    } else if (pick < 0.012) {
      pen.spot(0.3, 0.4, 1.8, 0.8, "#23402f40");
      pen.patch("M-1.6.4Q-1.5-1.3 0-1.3T1.6.4Q0 1-1.6.4", "#a3aca0");
    } else if (pick < 0.16) {
      pen.patch(
        "M-1.6 0Q-1.7-1.6-2.7-2.7Q-1-2-.6-.7Q-.6-2.6.2-4Q.7-2.2.6-.7Q1.2-2 2.6-2.5Q1.6-1.4 1.5 0Z",
        "#2c584044",
      );
    } else if (pick < 0.27) {
      pen.line("M-.8 0-1.2-1.6M.5 0 .9-2", "#dcecae50", 0.45);
    } else {
      pen.spot(0, 0, 3.4, 1.2, "#2c584014");
    }
  });
}
