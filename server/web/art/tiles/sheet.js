// What is needed to draw a map's tiles: its layers, and the picture of each tile. Lengths are the map's own pixels.

import { blankCanvas, keyedOut, multiplied, rasterise } from "../images.js";
import { channels, contextOf } from "../pen.js";

/** @import { Assets, Raster } from "../images.js" */

/**
 * @typedef {{asset: string, width: number, height: number, transparent?: string}} Picture
 * @typedef {{picture?: Picture, rect?: number[], animation?: [id: number, ms: number][], label?: string}} TileData
 * @typedef {{first: number, tile_width: number, tile_height: number, offset: number[], fit?: string, picture?: Picture,
 *   columns: number, margin: number, spacing: number, tiles: Record<number, TileData | undefined>}} Tileset
 * @typedef {{tile: number, x: number, y: number, width: number, height: number, rotation: number,
 *   anchor: number[]}} TileObject
 * @typedef {{name: string, depth: "under" | "between" | "over", opacity: number, offset: number[], parallax: number[],
 *   tint?: string}} LayerBase
 * @typedef {LayerBase & {kind: "tiles", index: number}} TileLayer
 * @typedef {LayerBase & {kind: "image", picture: Picture, repeat: boolean[]}} ImageLayer
 * @typedef {LayerBase & {kind: "objects", objects: TileObject[]}} ObjectLayer
 * @typedef {TileLayer | ImageLayer | ObjectLayer} Layer
 * @typedef {{tile_width: number, tile_height: number, background?: string, render_order: string, smooth?: boolean,
 *   tilesets: Tileset[], layers: Layer[]}} SheetData
 *
 * @typedef {object} Stamp A tile's picture, flipped and tinted, and its place from its square's bottom left corner.
 * @property {HTMLCanvasElement} canvas
 * @property {number} left
 * @property {number} bottom
 * @property {number} width
 * @property {number} height
 */

const [HORIZONTAL, VERTICAL, DIAGONAL, ID] = [0x80000000, 0x40000000, 0x20000000, 0x0fffffff];
/** An SVG is painted with this many pixels to a square, which is enough for the closest zoom. */
const VECTOR_PIXELS = 128;
/** Tiles of at most this many pixels are taken for pixel art. */
const PIXEL_ART_MAX = 64;

export class Sheet {
  /** It rises whenever a picture has come, and what was painted without it is stale. */
  version = 0;
  /** How far a tile's picture can stick out of its square on each side. */
  overhang = { left: 0, right: 0, top: 0, bottom: 0 };
  #assets;
  #onLoad;
  /** @type {Map<string, Raster | null>} Null while it is on its way. */
  #rasters = new Map();
  /** @type {Map<string, Map<number, Stamp | null>>} By tint, and then by tile. */
  #stamps = new Map();
  /** @type {Map<number, {frames: [tile: number, ms: number][], totalMs: number}>} */
  #animations = new Map();
  /** @type {WeakMap<ImageLayer, Stamp>} */
  #images = new WeakMap();
  #waiting = 0;

  /**
   * @param {SheetData} data
   * @param {Assets} assets
   * @param {() => void} [onLoad] Called whenever a picture has come.
   */
  constructor(data, assets, onLoad = () => {}) {
    this.data = data;
    this.#assets = assets;
    this.#onLoad = onLoad;
    this.isSharp = !data.smooth && data.tile_width <= PIXEL_ART_MAX;
    for (const tileset of data.tilesets) this.#survey(tileset);
  }

  /** Whether every picture that has been asked for has come, or cannot. */
  get isLoaded() {
    return this.#waiting === 0;
  }

  /** @param {Tileset} tileset */
  #survey({ first, tile_width, tile_height, offset: [x, y], fit, tiles }) {
    let side = Math.max(tile_width, tile_height);
    for (const [id, { picture, animation = [] } = {}] of Object.entries(tiles)) {
      side = Math.max(side, picture?.width ?? 0, picture?.height ?? 0);
      const totalMs = animation.reduce((sum, [, ms]) => sum + ms, 0);
      if (totalMs === 0) continue;
      this.#animations.set(first + Number(id), { frames: animation.map(([to, ms]) => [first + to, ms]), totalMs });
    }
    const { overhang, data } = this;
    // A tile that is turned has its sides swapped.
    const size = fit ? Math.max(data.tile_width, data.tile_height) : side;
    overhang.left = Math.max(overhang.left, -x);
    overhang.right = Math.max(overhang.right, x + size - data.tile_width);
    overhang.top = Math.max(overhang.top, size - data.tile_height - y);
    overhang.bottom = Math.max(overhang.bottom, y);
  }

  /**
   * The tile that stands for an animated one at a time, with the same flips, and how long it will.
   * @param {number} tile
   * @param {number} nowMs
   */
  frameOf(tile, nowMs) {
    const animation = this.#animations.get(tile & ID);
    if (!animation) return null;
    let left = nowMs % animation.totalMs;
    for (const [id, ms] of animation.frames) {
      if (left < ms) return { tile: ((tile & ~ID) | id) >>> 0, untilMs: nowMs + ms - left };
      left -= ms;
    }
    return null;
  }

  /**
   * Null if there is no such tile, or its picture has not come yet.
   * @param {number} tile A global id, with its flips.
   * @param {string} [tint]
   */
  stamp(tile, tint = "") {
    let stamps = this.#stamps.get(tint);
    if (!stamps) this.#stamps.set(tint, (stamps = new Map()));
    let stamp = stamps.get(tile);
    if (stamp === undefined) stamps.set(tile, (stamp = this.#cut(tile, tint)));
    return stamp;
  }

  /**
   * The name of the biome that a generated tile is of.
   * @param {number} tile
   */
  labelOf(tile) {
    const tileset = this.#tilesetOf(tile);
    return tileset?.tiles[(tile & ID) - tileset.first]?.label ?? "";
  }

  /** @param {number} tile */
  #tilesetOf(tile) {
    return this.data.tilesets.findLast(({ first }) => first <= (tile & ID));
  }

  /** @param {ImageLayer} layer */
  image(layer) {
    const raster = this.#raster(layer.picture);
    if (raster && !this.#images.has(layer)) {
      const canvas = layer.tint ? multiplied(raster.canvas, channels(layer.tint)) : raster.canvas;
      this.#images.set(layer, { canvas, left: 0, bottom: 0, width: raster.width, height: raster.height });
    }
    return this.#images.get(layer);
  }

  /**
   * @param {number} tile
   * @param {string} tint
   * @returns {Stamp | null}
   */
  #cut(tile, tint) {
    const tileset = this.#tilesetOf(tile);
    if (!tileset) return null;
    const id = (tile & ID) - tileset.first;
    const { picture = tileset.picture, rect } = tileset.tiles[id] ?? {};
    const raster = picture && this.#raster(picture);
    if (!raster) return null;
    const whole = [0, 0, raster.width, raster.height];
    const part = picture === tileset.picture ? cellOf(tileset, id, raster) : (rect ?? whole);
    const density = raster.canvas.width / raster.width;
    const [x, y, wide, tall] = part.map((pixels) => pixels * density);
    const isTurned = (tile & DIAGONAL) !== 0;
    const context = contextOf(isTurned ? blankCanvas(tall, wide) : blankCanvas(wide, tall));
    const { canvas } = context;
    if (tile & HORIZONTAL) context.transform(-1, 0, 0, 1, canvas.width, 0);
    if (tile & VERTICAL) context.transform(1, 0, 0, -1, 0, canvas.height);
    if (isTurned) context.transform(0, 1, 1, 0, 0, 0);
    context.drawImage(raster.canvas, -x, -y);
    const [width, height] = isTurned ? [part[3], part[2]] : [part[2], part[3]];
    const place = this.#fitted(tileset, width, height);
    return { canvas: tint ? multiplied(canvas, channels(tint)) : canvas, ...place };
  }

  /**
   * @param {Tileset} tileset
   * @param {number} width
   * @param {number} height
   */
  #fitted({ fit, offset: [left, bottom] }, width, height) {
    if (!fit) return { left, bottom, width, height };
    const { tile_width: wide, tile_height: tall } = this.data;
    const least = Math.min(wide / width, tall / height);
    const [across, down] = fit === "stretch" ? [wide / width, tall / height] : [least, least];
    return {
      left: left * across + (wide - width * across) / 2,
      bottom: bottom * down - (tall - height * down) / 2,
      width: width * across,
      height: height * down,
    };
  }

  /**
   * A picture is fetched when it is first needed, as a map may list many that it does not use.
   * @param {Picture} picture
   */
  #raster(picture) {
    const key = picture.asset + (picture.transparent ?? "");
    if (!this.#rasters.has(key)) {
      this.#rasters.set(key, null);
      this.#load(key, picture);
    }
    return this.#rasters.get(key);
  }

  /**
   * @param {string} key
   * @param {Picture} picture
   */
  async #load(key, { asset, transparent }) {
    this.#waiting++;
    try {
      const density = Math.ceil(VECTOR_PIXELS / this.data.tile_width);
      const raster = await rasterise(await this.#assets.bytes(asset), () => density);
      if (transparent) raster.canvas = keyedOut(raster.canvas, channels(transparent));
      this.#rasters.set(key, raster);
      for (const stamps of this.#stamps.values()) stamps.forEach((stamp, tile) => stamp || stamps.delete(tile));
      this.version++;
      this.#onLoad();
    } catch (error) {
      console.warn("A map's picture cannot be shown:", error);
    } finally {
      this.#waiting--;
    }
  }
}

/**
 * Where a tile is in its tileset's picture.
 * @param {Tileset} tileset
 * @param {number} id
 * @param {Raster} raster
 */
function cellOf({ tile_width: wide, tile_height: tall, margin, spacing }, id, raster) {
  // Tiled too goes by the picture as it is now, which may have grown since the tileset was saved.
  const columns = Math.max(1, Math.floor((raster.width - margin + spacing) / (wide + spacing)));
  return [margin + (id % columns) * (wide + spacing), margin + Math.floor(id / columns) * (tall + spacing), wide, tall];
}
