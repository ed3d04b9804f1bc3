// The example game `valley`, played to a finished quest.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import {
  PHONE,
  ROOT,
  Server,
  countsOf,
  inPage,
  joinGame,
  launchBrowser,
  ofPrefab,
  pixelOf,
  sees,
  shows,
  until,
} from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const VALLEY = {
  "content.mods": JSON.stringify([join(ROOT, "examples/games/valley")]),
  "world.preset": "valley",
  "mods.valley.growth_speed": 10,
};
/** The middles of three squares of the common. */
const BEDS = [27, 31, 35].map((x) => ({ x, z: 39 }));

const hasRested = ({ client }) => client.prediction.cooldown("work", performance.now()).seconds === 0;

const desktop = {
  device: { viewport: { width: 1280, height: 720 } },
  press: (button) => button.click(),
  point: (page, { x, y }) => page.mouse.click(x, y),
  async work(page, bed) {
    const onPage = ({ renderer }, { x, z }) => renderer.camera.toPixel({ x: x * 1000, z: z * 1000 });
    const { x, y } = await inPage(page, onPage, bed);
    await page.mouse.move(x, y);
    await page.keyboard.press("Space");
  },
};

const phone = {
  device: { ...PHONE, viewport: { width: 667, height: 320 } },
  press: (button) => button.tap(),
  point: (page, { x, y }) => page.touchscreen.tap(x, y),
  work: (page) => page.getByRole("button", { name: "Work" }).tap(),
};

for (const [name, hands] of Object.entries({ desktop, phone })) {
  test(`the valley's first quest can be finished on a ${name}`, async (t) => {
    const server = await Server.start(t, VALLEY);
    const page = await joinGame(t, browser, server, { name: "ann" }, hands.device);
    const dialogue = page.getByRole("dialog", { name: "Mira" });
    const answer = (name) => hands.press(dialogue.getByRole("button", { name }));
    const mira = await sees(page, "Mira is there", ofPrefab("mira"));
    const talk = () =>
      // She may stroll off just as she is pointed at.
      until("Mira talks", async () => {
        if (await dialogue.isVisible()) return true;
        await hands.point(page, await pixelOf(page, mira.id));
        return dialogue.waitFor({ timeout: 5000 }).then(
          () => true,
          () => false,
        );
      });

    await shows(page, "#at-top-left", "Talk to Mira");
    await talk();
    await answer("Can I help?");
    await answer("I'll do it");
    await shows(page, "#at-top-left", "0 of 3 turnips");

    for (const [done, bed] of BEDS.entries()) {
      // The button works the square ahead, so the farmer stands north of the bed, and faces it.
      await server.command(`teleport ann ${bed.x} ${bed.z - 2}`, `eval game.entity("ann"):face(${bed.x}, 99)`);
      await sees(page, "ann is there", ({ name, x }) => name === "ann" && x === bed.x);
      const here = `game.zone("main"):find({ component = "crop", x = ${bed.x}, z = ${bed.z}, radius = 0.5 })`;
      const tile = `game.zone("main"):tile_info(game.zone("main"):tile("Beds", ${bed.x}, ${bed.z}))`;
      for (const outcome of [`${tile} ~= nil`, `#${here} == 1`, `${tile}.class == "watered"`]) {
        await until("the farmer has rested", () => inPage(page, hasRested));
        await hands.work(page, bed);
        await until(outcome, async () => (await server.command(`eval ${outcome}`)).text === "true");
      }
      const crop = await sees(page, "it is ripe", ({ x, restyle }) => x === bed.x && restyle?.state === "ripe");
      await hands.point(page, await pixelOf(page, crop.id));
      await shows(page, "#at-top-left", `${done + 1} of 3 turnips`);
    }
    await shows(page, "#at-top-left", "Take them to Mira");

    const { x, z } = await sees(page, "Mira is there", ofPrefab("mira"));
    await server.command(`teleport ann ${x + 2} ${z}`);
    await talk();
    await answer("Here are 3 turnips");
    await answer("You're welcome");
    await shows(page, "#at-top-left", "Talk to Bea");
    await page.getByRole("button", { name: "Coin ×40" }).waitFor();
    assert.equal((await countsOf(page)).divergences, 0);
    assert.doesNotMatch(server.process.log, /failed/);
    await server.verify();
  });
}
