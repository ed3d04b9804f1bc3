// Maps, on the game's page and on the operator's.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { countsOf, inPage, joinGame, launchBrowser, openMap, shows, until } from "./harness.js";
import { BLUE, GREEN, GREY, RED, WHITE, YELLOW } from "./studio.js";
import { colourAt, drawn, isAbout, png, startMod, strip, tiledMap, tileset } from "./studio.js";

const browser = await launchBrowser();
after(() => browser.close());

const [FLOOR, CORNER, BLINKING, SNOW, TOWER] = [1, 2, 3, 5, 6];
const [HORIZONTAL, VERTICAL, DIAGONAL] = [0x80000000, 0x40000000, 0x20000000];
const frames = [2, 3].map((tileid) => ({ tileid, duration: 330 }));
const TILESETS = [
  tileset("tiles.png", 5, { tiles: [{ id: 2, animation: frames }] }),
  {
    ...{ firstgid: TOWER, name: "large", columns: 0, tilecount: 1, tilewidth: 16, tileheight: 24 },
    tiles: [{ id: 0, image: "tower.png", imagewidth: 16, imageheight: 24 }],
  },
];
const depth = (value) => [{ name: "depth", type: "string", value }];
const start = (x, y) => ({ id: 1, type: "start", x, y, point: true });

/** Four chunks meet at 32, 32, where the player stands. */
const FILES = {
  "tiles.png": strip(8, [GREY, (x, y) => (x >= 4 && y < 4 ? RED : BLUE), GREEN, YELLOW, WHITE]),
  "tower.png": png(16, 24, () => YELLOW),
  "hero.png": png(8, 8, () => RED),
  "yard.tmj": tiledMap(32, TILESETS, [
    { name: "Ground", tiles: FLOOR },
    {
      name: "Things",
      tiles: {
        ...{ "11,13": CORNER, "12,13": CORNER + HORIZONTAL, "13,13": CORNER + VERTICAL, "14,13": CORNER + DIAGONAL },
        ...{ "11,15": BLINKING, "15,17": TOWER },
      },
    },
    { name: "Faint", tiles: { "19,13": SNOW }, opacity: 0.5 },
    { name: "Dyed", tiles: { "20,13": SNOW }, tintcolor: "#00ff00", offsetx: 4 },
    { name: "Sign", type: "imagelayer", image: "hero.png", offsetx: 168, offsety: 128 },
    {
      name: "Objects",
      type: "objectgroup",
      objects: [start(148, 132), { id: 2, gid: SNOW, x: 88, y: 152, width: 16, height: 16 }],
    },
    { name: "Posts", tiles: { "19,18": SNOW }, properties: depth("between") },
    { name: "Roofs", tiles: { "21,18": SNOW }, properties: depth("over") },
  ]),
  "cellar.tmj": tiledMap(8, TILESETS, [{ name: "Ground", tiles: SNOW }]),
  "world.toml": `
    worlds.stage = { map = "yard.tmj", label = "The yard", mechanics = [], characters = ["hero"] }
    worlds.cellar = { map = "cellar.tmj", label = "The cellar", light = 0.2 }
    prefabs.hero = { player = true, speed = 6, look = { picture = "hero.png", height = 2 } }`,
};

test("every kind of tile and layer is drawn where Tiled has it, with no seams", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await drawn(page, "a tile's red corner", [23.5, 26.5], RED);
  await drawn(page, "the corner, flipped across", [24.5, 26.5], RED);
  await drawn(page, "the corner, flipped down", [27.5, 27.5], RED);
  await drawn(page, "the corner, flipped along the diagonal", [28.5, 27.5], RED);
  await drawn(page, "the rest of that tile", [29.5, 26.5], BLUE);
  for (const frame of [GREEN, YELLOW, GREEN]) await drawn(page, "an animated tile", [23, 31], frame);
  await drawn(page, "a large tile, in a chunk that is not its own", [33.5, 30.5], YELLOW);
  await drawn(page, "a faint layer", [39, 27], [178, 178, 178]);
  await drawn(page, "a tinted layer with an offset", [42.5, 27], GREEN);
  await drawn(page, "the square that it has left", [40.5, 27], GREY);
  await drawn(page, "an image layer", [43, 33], RED);
  await drawn(page, "a tile object of twice the size", [25.5, 34.5], WHITE);

  const coloursInARow = ({ renderer }) => {
    const canvas = document.querySelector("#world");
    const { y } = renderer.camera.toPixel({ x: 0, z: 39000 });
    return new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, y, canvas.width, 1).data.buffer)).size;
  };
  assert.equal(await inPage(page, coloursInARow), 1);

  await server.command("teleport ann 39 37.9");
  await drawn(page, "the player's head", [39, 35.95], RED);
  await drawn(page, "a post in front of the player", [39, 37], WHITE);
  await server.command("teleport ann 39 38.1");
  await drawn(page, "the player in front of the post", [39, 37], RED);
  await server.command("teleport ann 43 38.5");
  await drawn(page, "the player's feet", [43, 38.3], RED);
  await drawn(page, "a roof over the player", [43, 37], WHITE);
  assert.equal((await countsOf(page)).divergences, 0);
});

test("a changed tile shows, and another zone has its own map, light and name", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await shows(page, "#place", "The yard");
  await drawn(page, "the floor", [35, 29], GREY);
  await server.command(`eval game.zone("main"):set_tile("Things", 35, 29, ${SNOW})`);
  await drawn(page, "the new tile", [35, 29], WHITE);
  const onMinimap = ({ renderer }) => {
    const context = Object.assign(document.createElement("canvas"), { width: 64, height: 64 }).getContext("2d");
    renderer.drawMinimap(context, { x: 32000, z: 32000 }, 64);
    return [35, 37].map((x) => [...context.getImageData(x, 29, 1, 1).data].slice(0, 3));
  };
  assert.deepEqual(await inPage(page, onMinimap), [WHITE, GREY]);

  await server.command('eval game.players()[1]:teleport(3, 3, game.create_zone("cellar"))');
  await shows(page, "#place", "The cellar");
  await drawn(page, "white floor in the gloom", [15, 13], [62, 64, 75]);
  assert.ok(!isAbout(await colourAt(page, 17, 13), [62, 64, 75]));
});

test("the operator's map draws the tiles of any zone, also as they were", async (t) => {
  const server = await startMod(t, FILES);
  const page = await openMap(t, browser, server);
  const tileAt = (column, row, layer) =>
    inPage(page, ({ map }, [column, row, layer]) => map.ground.chunk(0, 0)?.layers[layer]?.[16 * row + column], [
      column,
      row,
      layer,
    ]);
  const greyAt = (x, z) =>
    inPage(
      page,
      ({ map }, at) => {
        const { x, y } = map.viewport.toPixel(at);
        const [red, , , alpha] = document.querySelector("#map").getContext("2d").getImageData(x, y, 1, 1).data;
        return alpha > 0 && red;
      },
      { x, z },
    );
  const isGrey = async (x, z, grey) => Math.abs((await greyAt(x, z)) - grey) <= 3;
  await until("the floor is drawn", () => isGrey(5, 5, GREY[0]));
  await until("some history is kept", () => inPage(page, ({ playhead }) => playhead.range.last_tick > 0));
  const before = await inPage(page, ({ playhead }) => playhead.range.last_tick);
  await server.command(`eval game.zone("main"):set_tile("Ground", 5, 5, ${SNOW})`, 'eval game.create_zone("cellar")');
  await until("the new tile is drawn", () => isGrey(5, 5, WHITE[0]));

  await page.getByLabel("Zone").selectOption({ index: 1 });
  await until("the cellar is shown", async () => (await tileAt(0, 0, 0)) === SNOW);
  await inPage(page, ({ playhead }, tick) => playhead.seek(tick), before);
  await until("the yard is as it was, when there was no cellar", () => isGrey(5, 5, GREY[0]));
});
