// Draws a map: what is under the entities, what stands among them, and what is over them.

import { Overview } from "./overview.js";
import { Patches, drawTile, forEachTile, reaching } from "./patches.js";
import { Sheet } from "./sheet.js";

/** @import { Assets } from "../images.js" */
/** @import { Placing, Tiles } from "./patches.js" */
/** @import { ImageLayer, Layer, ObjectLayer, TileObject } from "./sheet.js" */

/** @typedef {{rows: number, draw(): void}} Standing Its foot is this many squares below the grid's top. */

export class MapPainter {
  /** @type {Record<Layer["depth"], (Patches | ImageLayer | ObjectLayer)[]>} */
  #passes = { under: [], between: [], over: [] };

  /**
   * @param {string} id The sheet's.
   * @param {Assets} assets
   * @param {() => void} [onLoad] Called whenever one of its pictures has come.
   */
  static async load(id, assets, onLoad) {
    return new MapPainter(new Sheet(JSON.parse(new TextDecoder().decode(await assets.bytes(id))), assets, onLoad));
  }

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.overview = new Overview(sheet);
    for (const layer of sheet.data.layers) {
      // A picture has no foot by which to sort it.
      const passes = this.#passes[layer.kind === "image" && layer.depth === "between" ? "under" : layer.depth];
      const last = passes.at(-1);
      if (layer.kind !== "tiles") passes.push(layer);
      else if (last instanceof Patches && `${last.layers[0].parallax}` === `${layer.parallax}`) last.layers.push(layer);
      else passes.push(new Patches(sheet, [layer]));
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {"under" | "over"} depth
   * @param {Tiles} tiles
   * @param {Placing} placing In whole pixels.
   * @param {number} nowMs
   */
  draw(context, depth, tiles, placing, nowMs) {
    context.save();
    this.#smooth(context, placing);
    for (const pass of this.#passes[depth]) {
      const shifted = withParallax(context, placing, pass instanceof Patches ? pass.layers[0] : pass);
      context.globalAlpha = pass instanceof Patches ? 1 : pass.opacity;
      if (pass instanceof Patches) pass.draw(context, tiles, shifted, nowMs);
      else if (pass.kind === "image") this.#drawImage(context, pass, shifted);
      else
        for (const object of this.#inSight(context, pass, shifted))
          this.#drawObject(context, pass, shifted, object, nowMs);
    }
    context.restore();
  }

  /**
   * The tiles and objects that are sorted with the entities, for the caller to draw.
   * @param {CanvasRenderingContext2D} context
   * @param {Tiles} tiles
   * @param {Placing} placing
   * @param {number} nowMs
   */
  standing(context, tiles, placing, nowMs) {
    const { sheet } = this;
    /** @type {Standing[]} */
    const all = [];
    /** @type {(layer: Layer, rows: number, draw: () => void) => void} */
    const add = (layer, rows, draw) => {
      const drawAlone = () => {
        context.save();
        context.globalAlpha = layer.opacity;
        this.#smooth(context, placing);
        draw();
        context.restore();
      };
      all.push({ rows: rows + layer.offset[1] / sheet.data.tile_height, draw: drawAlone });
    };
    for (const layer of sheet.data.layers.filter(({ depth }) => depth === "between")) {
      const shifted = withParallax(context, placing, layer);
      if (layer.kind === "tiles") {
        forEachTile(
          sheet,
          tiles,
          layer,
          reaching(sheet, [layer], tiles, shown(context, shifted)),
          (tile, column, row) => {
            const stamp = sheet.stamp(sheet.frameOf(tile, nowMs)?.tile ?? tile, layer.tint);
            if (stamp) add(layer, row + 1, () => drawTile(context, sheet, layer, shifted, stamp, column, row));
          },
        );
      } else if (layer.kind === "objects") {
        for (const object of this.#inSight(context, layer, shifted)) {
          const foot = object.y + (1 - object.anchor[1]) * object.height;
          add(layer, foot / sheet.data.tile_height, () => this.#drawObject(context, layer, shifted, object, nowMs));
        }
      }
    }
    return all;
  }

  /**
   * Draws all of it, where no entity has to be sorted in.
   * @param {CanvasRenderingContext2D} context
   * @param {Tiles} tiles
   * @param {Placing} placing
   * @param {number} nowMs
   */
  drawAll(context, tiles, placing, nowMs) {
    this.draw(context, "under", tiles, placing, nowMs);
    for (const each of this.standing(context, tiles, placing, nowMs).sort((a, b) => a.rows - b.rows)) each.draw();
    this.draw(context, "over", tiles, placing, nowMs);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placing} placing
   */
  #smooth(context, { square }) {
    context.imageSmoothingEnabled = !this.sheet.isSharp || square < this.sheet.data.tile_width;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {ImageLayer} layer
   * @param {Placing} placing
   */
  #drawImage(context, layer, { x, y, square }) {
    const [image, { tile_width, tile_height }] = [this.sheet.image(layer), this.sheet.data];
    if (!image) return;
    const [across, down] = [square / tile_width, square / tile_height];
    const size = [image.width * across, image.height * down].map((pixels) => Math.max(1, Math.round(pixels)));
    const corner = [Math.round(x + layer.offset[0] * across), Math.round(y + layer.offset[1] * down)];
    const { width, height } = context.canvas;
    if (!layer.repeat.includes(true)) return context.drawImage(image.canvas, corner[0], corner[1], size[0], size[1]);
    const pattern = /** @type {CanvasPattern} */ (context.createPattern(image.canvas, "repeat"));
    const stretch = [size[0] / image.canvas.width, 0, 0, size[1] / image.canvas.height];
    pattern.setTransform(new DOMMatrix([...stretch, ...corner]));
    context.fillStyle = pattern;
    const [left, wide] = layer.repeat[0] ? [0, width] : [corner[0], size[0]];
    const [top, tall] = layer.repeat[1] ? [0, height] : [corner[1], size[1]];
    context.fillRect(left, top, wide, tall);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {ObjectLayer} layer
   * @param {Placing} placing
   */
  #inSight(context, { objects, offset }, placing) {
    const { west, east, north, south } = shown(context, placing);
    const { data, overhang } = this.sheet;
    const slack = Math.max(...Object.values(overhang));
    return objects.filter(({ x, y, width, height }) => {
      const [left, top, reach] = [x + offset[0], y + offset[1], width + height + slack];
      const isAcross = left + reach > west * data.tile_width && left - reach < (east + 1) * data.tile_width;
      return isAcross && top + reach > north * data.tile_height && top - reach < (south + 1) * data.tile_height;
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {ObjectLayer} layer
   * @param {Placing} placing
   * @param {TileObject} object
   * @param {number} nowMs
   */
  #drawObject(context, { offset, tint }, { x, y, square }, object, nowMs) {
    const { sheet } = this;
    const stamp = sheet.stamp(sheet.frameOf(object.tile, nowMs)?.tile ?? object.tile, tint);
    if (!stamp) return;
    const [across, down] = [square / sheet.data.tile_width, square / sheet.data.tile_height];
    const [width, height] = [object.width || stamp.width, object.height || stamp.height];
    context.save();
    context.translate(Math.round(x + (object.x + offset[0]) * across), Math.round(y + (object.y + offset[1]) * down));
    context.scale(across, down);
    context.rotate((object.rotation * Math.PI) / 180);
    const left = (stamp.left / stamp.width - object.anchor[0]) * width;
    context.drawImage(stamp.canvas, left, (stamp.bottom / stamp.height - object.anchor[1]) * height, width, height);
    context.restore();
  }
}

/**
 * The squares that the canvas covers.
 * @param {CanvasRenderingContext2D} context
 * @param {Placing} placing
 */
export function shown({ canvas }, { x, y, square }) {
  const [west, east] = [-x, canvas.width - x].map((pixels) => Math.floor(pixels / square));
  const [north, south] = [-y, canvas.height - y].map((pixels) => Math.floor(pixels / square));
  return { west, east, north, south };
}

/**
 * As in Tiled, all layers are in their places when the grid's corner is in the middle of the view.
 * @param {CanvasRenderingContext2D} context
 * @param {Placing} placing
 * @param {Layer} layer
 */
function withParallax({ canvas }, { x, y, square }, { parallax: [across, down] }) {
  return {
    x: Math.round(x + (canvas.width / 2 - x) * (1 - across)),
    y: Math.round(y + (canvas.height / 2 - y) * (1 - down)),
    square,
  };
}
