// A mod that the page has never heard of is played from its schema alone.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { joined } from "../../server/web/coldflame/protocol/codec.js";
import {
  PHONE,
  Server,
  assertRoomy,
  clickOn,
  countsOf,
  joinGame,
  ofPrefab,
  sees,
  inPage,
  launchBrowser,
  newPage,
  pixelOf,
  shows,
  until,
} from "./harness.js";
import { testNearAndFar } from "./links.js";
import { ME, ScriptedSession, enter, fields, held, sized } from "./scripted.js";

const browser = await launchBrowser();
after(() => browser.close());

const PREFABS = ["wilson", "hive", "crate", "honey", "wax", "beacon"];
const [HIVE, CRATE, HONEY, WAX, BEACON] = [2, 3, 4, 5, 6];
const [COMB, STACK, STORE, BELLY, SEASON] = [0, 1, 2, 3, 4];
const svg = (shapes) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">${shapes}</svg>`;
const near = (component) => ({ component, reach: 3000 });

const SCHEMA = {
  components: [
    { name: "comb", fields: [{ name: "full", label: "Cells filled" }, { name: "seed" }] },
    { name: "stack", fields: [{ name: "count" }] },
    { name: "store", fields: [{ name: "goods" }] },
    { name: "belly", fields: [{ name: "food", max: 200 }, { name: "mood" }] },
    { name: "season", fields: [{ name: "season" }] },
  ],
  actions: [
    { name: "harvest", target: near("comb") },
    { name: "harvest", label: "Shadowed", target: near("comb") },
    { name: "put", target: near("store"), arguments: [{ name: "item", kind: "entity", held: true }] },
    {
      name: "take",
      target: near("store"),
      arguments: [
        { name: "what", kind: "text", keys_of: "goods" },
        { name: "how_many", kind: "number", optional: true },
      ],
    },
    { name: "eat", label: "<b>Eat</b>", target: { component: "stack", held: true } },
    { name: "make_candle", label: "Candle", group: "Craft", description: "2 wax" },
    {
      name: "sign",
      group: "Build",
      arguments: [
        { name: "words", kind: "text" },
        { name: "colour", kind: "text", choices: ["red", "blue"] },
        { name: "lit", kind: "boolean" },
      ],
    },
  ],
  looks: {
    hive: {
      label: "Wild hive",
      height: 2,
      picture: svg("<script>alert(1)</script><path d='M0 0H20V10H0Z' fill='#f0f'/>"),
    },
    honey: { label: "Jar of honey", picture: svg("<circle cx='10' cy='5' r='5' fill='gold'/>") },
    crate: { picture: "<svg, but broken" },
  },
};

const schemaGroup = (schema) => sized(14, (group) => group.text(JSON.stringify(schema)));

async function play(t, device) {
  const [server, page] = [await Server.start(t), await newPage(t, browser, device)];
  const own = [
    fields(STACK, [3], HONEY),
    sized(64, (body) => body.uint(ME)),
    fields(BELLY, [50, "calm"], ME),
    fields(SEASON, ["spring"], 0),
    held(HONEY, 3),
    held(WAX, 4),
  ];
  const session = await ScriptedSession.attach(
    page,
    sized(1, (group) => [...PREFABS.map((name) => group.u8(0).text(name)), group.u8(1).text("player")]),
    schemaGroup(SCHEMA),
    sized(2, (group) => group.bytes(joined(own))),
    enter(
      ME,
      0,
      [0, 0],
      sized(1, (body) => body.uint(0)),
      sized(3, (body) => body.text("ann")),
    ),
    enter(HIVE, 1, [-6, 0], fields(COMB, [7, 12345])),
    enter(
      CRATE,
      2,
      [2, -1],
      fields(STORE, [
        new Map([
          ["wax", 1],
          ["honey", 4],
        ]),
      ]),
    ),
    enter(
      BEACON,
      5,
      [0, -6],
      sized(6, (body) => body.uint(4000).raw([50, 50, 255, 180, 90])),
    ),
  );
  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#help", /Harvest.*Put, Take.*Candle/);
  await page.getByRole("button", { name: "Close" }).click();
  return { page, session };
}

const press = (page, name) => page.getByRole("button", { name }).click();

test("one action needs no menu, the player walks into reach, and a refusal is in the mod's words", async (t) => {
  const { page, session } = await play(t);
  session.refuse = () => "the bees are angry";
  await clickOn(page, HIVE);
  assert.deepEqual(await session.nextDone(), ["harvest", HIVE]);
  assert.equal(session.headings[0], 128);
  await shows(page, "#toast", "The bees are angry.");
});

test("fields, pictures, lights and words are shown, and follow patches and reloads", async (t) => {
  const { page, session } = await play(t);
  await shows(page, "#own-fields", "Food50Moodcalm");
  assert.equal(await page.locator("#own-fields progress:visible").getAttribute("value"), "0.25");
  await shows(page, "#world-fields", "Seasonspring");
  const { x, y } = await pixelOf(page, HIVE);
  const colour = () =>
    page.evaluate(
      (at) => [
        ...document
          .querySelector("canvas")
          .getContext("2d")
          .getImageData(...at).data,
      ],
      [x, y, 1, 1],
    );
  await until("the picture is drawn", async () => String(await colour()) === "255,0,255,255");

  await clickOn(page, HIVE, { button: "right" });
  await shows(page, "#menu", /^\s*Wild hive\s+Cells filled: 7\s+Harvest\s*$/);
  const replacingFirst = (component) => joined([Uint8Array.of(0, 1, component.length), component]);
  session.send(
    sized(15, (group) => group.bytes(replacingFirst(fields(STACK, [5], HONEY)))),
    sized(16, (group) => group.uint(HIVE).bytes(replacingFirst(fields(COMB, [8.5])))),
    sized(10, (group) => group.uint(HIVE).raw(sized(3, (body) => body.text("Buzz off, Ann")))),
    sized(12, (group) => group.u8(1).text("").text("For your eyes only")),
  );
  await shows(page, "#menu", "Cells filled: 8.5");
  await page.getByRole("button", { name: "Jar of honey ×5" }).waitFor();
  await shows(page, "#chat-log .announcement", "For your eyes only");
  assert.equal(await inPage(page, ({ scene }, id) => scene.sprites.get(id).speech.text, HIVE), "Buzz off, Ann");
  await page.keyboard.press("Escape");
  await clickOn(page, BEACON, { button: "right" });
  await shows(page, "#menu", "Beacon");

  session.send(schemaGroup({ components: SCHEMA.components }));
  await page.locator("#actions-button").waitFor({ state: "hidden" });
  await until("the picture is gone", async () => String(await colour()) !== "255,0,255,255");
});

test("on a phone: the bag, recipes, menus and every kind of argument", async (t) => {
  const { page, session } = await play(t, PHONE);
  const tap = async (id) => page.touchscreen.tap(...Object.values(await pixelOf(page, id)));
  await shows(page, "#tip", "Crate: Put, Take");
  await press(page, "Jar of honey ×3");
  await press(page, "<b>Eat</b>");
  assert.deepEqual(await session.nextDone(), ["eat", HONEY]);

  await tap(CRATE);
  await shows(page, "#menu", "Goods: wax (1), Jar of honey (4)");
  await press(page, "Put");
  await page.getByLabel("Item").selectOption("Wax");
  await press(page, "Put");
  assert.deepEqual(await session.nextDone(), ["put", CRATE, { entity: WAX }]);
  for (const [typed, value] of [
    ["", null],
    ["2.5", 2.5],
  ]) {
    await tap(CRATE);
    await press(page, "Take");
    await page.getByLabel("What").selectOption("Jar of honey (4)");
    await page.getByLabel("How many").fill(typed);
    await press(page, "Take");
    assert.deepEqual(await session.nextDone(), ["take", CRATE, "honey", value]);
  }

  await press(page, "Craft");
  await press(page, "Candle 2 wax");
  assert.deepEqual(await session.nextDone(), ["make_candle", null]);
  for (const words of ["x".repeat(3000), "Keep\tout"]) {
    await press(page, "Sign");
    await page.getByLabel("Words").fill(words);
    await page.getByLabel("Colour").selectOption("Blue");
    await page.locator("#menu .primary").click();
    if (words.length > 2048) await shows(page, "#toast", "too long");
  }
  assert.deepEqual(await session.nextDone(), ["sign", null, "Keep out", "blue", true]);
  await assertRoomy(page);
});

testNearAndFar("the example server's mechanic is played with no code of its own in the page", async (t, start) => {
  const server = await start({}, "orchard");
  await server.command("spawn _ apple_tree -8 0");
  const page = await joinGame(t, browser, server, { name: "ann" });
  const tree = await sees(page, "a tree", ofPrefab("apple_tree"));
  await clickOn(page, tree.id, { button: "right" });
  await shows(page, "#menu", /^\s*Apple tree\s+Apples: 2\s+Pick\s*$/);
  await press(page, "Pick");
  await shows(page, "#chat-log", "You pick an apple.");
  await until("the tree is bare", async () => {
    await page.keyboard.press("e");
    return (await page.textContent("#toast")) === "This tree is bare.";
  });
  const { checksumsVerified } = await countsOf(page);
  await until("the patched view is verified", async () => (await countsOf(page)).checksumsVerified > checksumsVerified);
  assert.equal((await countsOf(page)).divergences, 0);
});
