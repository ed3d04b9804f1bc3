// A newcomer's first minutes in a new world, going only by what the page says.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { PHONE, Server, assertRoomy, countsOf, entitiesOf, joinGame, launchBrowser } from "./harness.js";
import { inPage, named, sees, shows, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

/** The pixel of the first of these entities that is on the screen, and that no tree or panel hides. */
function firstInView(page, entities) {
  const find = ({ scene, renderer }, ids) => {
    for (const id of ids.filter((id) => scene.sprites.has(id))) {
      const feet = renderer.camera.toPixel(scene.sprites.get(id).at);
      const pixel = { x: feet.x, y: feet.y - renderer.camera.scale / 2 };
      const isBare = document.elementFromPoint(pixel.x, pixel.y)?.tagName === "CANVAS";
      if (isBare && renderer.spriteAt(pixel, scene)?.entity.id === id) return pixel;
    }
    return null;
  };
  const ids = entities.map(({ id }) => id);
  return inPage(page, find, ids);
}

for (const [where, device] of [
  ["on a desktop", {}],
  ["on a phone", PHONE],
]) {
  test(`${where}, a newcomer gathers, crafts a spear and a fire, and is safe by it at night`, async (t) => {
    const server = await Server.start(t, { "world.preset": "default" });
    const page = await joinGame(t, browser, server, { name: "ann" }, device);
    const press = (name) => page.getByRole("button", { name }).first()[device.hasTouch ? "tap" : "click"]();
    const craft = async (recipe) => {
      if (!(await page.locator("#actions").isVisible())) await press("Craft");
      await page.locator("#actions button", { hasText: recipe }).click();
    };
    const showsWhatWasMade = () => page.locator("#actions").waitFor({ state: device.hasTouch ? "hidden" : "visible" });
    const gather = async (prefab, times) => {
      for (let done = 0; done < times; done++) {
        const [all, bag] = [await entitiesOf(page), await page.textContent("#bag")];
        const far = ({ x, z }, ann = all.find(named("ann"))) => Math.hypot(x - ann.x, z - ann.z);
        const nearest = all.filter((each) => each.prefab === prefab).sort((a, b) => far(a) - far(b));
        const { x, y } = await until(`a ${prefab} is in view`, () => firstInView(page, nearest));
        await (device.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
        await until(`the ${prefab} has yielded`, async () => (await page.textContent("#bag")) !== bag);
      }
    };

    await shows(page, "#hud", "a tree to gather logs");
    await gather("tree", 5);
    await shows(page, "#hud", "a stone from a rock");
    await gather("rock", 1);
    await craft("Spear");
    await shows(page, "#bag", "Spear");
    await showsWhatWasMade();
    await craft("Campfire");
    const fire = await sees(page, "a fire burns", ({ tags }) => tags.includes("burning"));
    assert.ok(fire.light);
    await showsWhatWasMade();
    await craft("Campfire");
    await shows(page, "#toast", "First gather 3 logs");

    // The first pulse in the dark warns, and the second bites. Bob has no light, so he shows that both have come.
    await server.command("join bob", "teleport bob -60 0", "time night");
    await shows(page, "#phase", "Night");
    await until("the dark has bitten bob", async () => (await server.command("inspect bob")).health < 150);
    await server.command("time day");
    await shows(page, "#phase", "Day");
    assert.equal(await page.textContent("#health span"), "150");
    assert.doesNotMatch(await page.textContent("#chat-log"), /stirs in the dark/);
    assert.match(await page.textContent("#own-fields"), /Food\d+(?![\d.])/);
    assert.equal((await countsOf(page)).divergences, 0);
    if (device.hasTouch) await assertRoomy(page);
  });
}
