// A world whose built-in rules are off.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { joined } from "../../server/web/protocol/codec.js";
import { Server, inPage, launchBrowser, newPage, shows, until } from "./harness.js";
import { ME, ScriptedSession, enter, sized } from "./scripted.js";

const browser = await launchBrowser();
after(() => browser.close());

test("a player with no health, sanity, day or whistle is shown none, and walks", async (t) => {
  const [server, page] = [await Server.start(t), await newPage(t, browser)];
  const session = await ScriptedSession.attach(
    page,
    sized(1, (names) => names.u8(0).text("pawn")),
    sized(2, (group) => group.bytes(joined([sized(64, (you) => you.uint(ME))]))),
    enter(
      ME,
      0,
      [0, 0],
      sized(3, (name) => name.text("ann")),
    ),
  );
  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#player-name", "ann");
  for (const part of ["#vitals progress", "#vitals label", "#day", "#whistle"]) {
    assert.equal(await page.locator(`${part}:visible`).count(), 0, part);
  }
  await page.keyboard.down("d");
  await until("the page has sent a walk", () => session.headings.includes(0));
  assert.deepEqual(await inPage(page, ({ scene }) => scene.sky), [255, 255, 255]);
});
