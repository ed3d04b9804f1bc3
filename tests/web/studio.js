// Mods, maps and pictures that tests make for themselves, and a way to look at what the page has drawn of them.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";

import { Server, inPage, until } from "./harness.js";

export const [RED, GREEN, BLUE, YELLOW, WHITE, GREY] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
  [255, 255, 255],
  [100, 100, 100],
];

/** `colourAt(x, y)` gives red, green and blue, or nothing for a transparent pixel. */
export function png(width, height, colourAt) {
  const rows = [];
  for (let y = 0; y < height; y++) {
    rows.push(0);
    for (let x = 0; x < width; x++) rows.push(...(colourAt(x, y)?.concat(255) ?? [0, 0, 0, 0]));
  }
  const word = (number) => Buffer.from(new Uint32Array([number]).buffer).reverse();
  const chunk = (kind, bytes) => {
    const body = Buffer.concat([Buffer.from(kind), bytes]);
    return [word(bytes.length), body, word(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 6, 0, 0, 0])])),
    ...chunk("IDAT", deflateSync(Buffer.from(rows))),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A row of square cells. Each is a colour, or a function of the pixel within it. */
export function strip(side, cells) {
  return png(side * cells.length, side, (x, y) => {
    const cell = cells[Math.floor(x / side)];
    return typeof cell === "function" ? cell(x % side, y) : cell;
  });
}

/** A square map of 8-pixel tiles, as Tiled's JSON. A layer's `tiles` is one tile for all, or some by `"column,row"`. */
export function tiledMap(side, tilesets, layers) {
  const full = ({ tiles, ...layer }) => {
    if (tiles === undefined) return layer;
    const tileAt = (_, at) =>
      typeof tiles === "number" ? tiles : (tiles[`${at % side},${Math.floor(at / side)}`] ?? 0);
    return {
      type: "tilelayer",
      width: side,
      height: side,
      data: Array.from({ length: side * side }, tileAt),
      ...layer,
    };
  };
  const shape = { type: "map", orientation: "orthogonal", width: side, height: side, tilewidth: 8, tileheight: 8 };
  return JSON.stringify({
    ...shape,
    tilesets,
    layers: layers.map((each, id) => ({ id, opacity: 1, visible: true, ...full(each) })),
  });
}

/** The tileset of a `strip` of 8-pixel cells. */
export function tileset(image, count, more = {}) {
  const size = { imagewidth: 8 * count, imageheight: 8, tilewidth: 8, tileheight: 8, tilecount: count, columns: count };
  return { firstgid: 1, name: image, image, ...size, ...more };
}

/** Starts a server whose only mod has these files, and a preset named `stage`. */
export function startMod(t, files, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), "coldflame-studio-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const all = { "mod.toml": 'name = "studio"\nversion = "1"\napi = 1', ...files };
  for (const [name, bytes] of Object.entries(all)) writeFileSync(join(folder, name), bytes);
  return Server.start(t, { "world.preset": "stage", "content.survival": false, "content.mods": folder, ...settings });
}

/** Where on the page a point of the ground is. Lengths are in units. */
export function placeOf(page, x, z) {
  return inPage(page, ({ renderer }, at) => renderer.camera.toPixel(at), { x: 1000 * x, z: 1000 * z });
}

/** The colour that is drawn at a point of the ground. */
export function colourAt(page, x, z) {
  const read = ({ renderer }, at) => {
    const { x, y } = renderer.camera.toPixel(at);
    return [...document.querySelector("#world").getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);
  };
  return inPage(page, read, { x: 1000 * x, z: 1000 * z });
}

export const isAbout = (colour, wanted) => colour.every((channel, at) => Math.abs(channel - wanted[at]) <= 3);

export function drawn(page, what, [x, z], wanted) {
  return until(`${what} is drawn as ${wanted}`, async () => isAbout(await colourAt(page, x, z), wanted));
}
