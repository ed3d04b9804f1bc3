// The page around the canvas: the game's trees, the page's own, and its messages.

import { stacksOf } from "../coldflame/protocol/bindings.js";
import { windowsOf } from "../coldflame/protocol/interface.js";
import { byId, setText } from "../dom.js";
import { helpWindow } from "./help.js";
import { builtInPanels } from "./panels.js";
import { applyColours } from "./theme.js";
import { Labels } from "./ui/labels.js";
import { drawMinimap } from "./ui/minimap.js";
import { Screen } from "./ui/screen.js";
import { prefabTitle } from "./wording.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Replica } from "../coldflame/protocol/replica.js" */
/** @import { Menu } from "./menu.js" */
/** @import { Renderer } from "./renderer.js" */
/** @import { Scene } from "./scene.js" */

const HELP = "(help)";
const HELP_SEEN_KEY = "coldflame.help-seen";
const TOAST_MS = 3000;

export class Hud {
  #game;
  #labels;
  #interruption = "";
  #toastTimer = 0;
  #hasGreeted = false;
  /** @type {{replica?: Replica, totals: Map<string, number>}} What the player held, by prefab. */
  #held = { totals: new Map() };

  /** @param {{client: Client, scene: Scene, renderer: Renderer, menu: Menu}} game */
  constructor(game) {
    const { client, renderer, menu } = (this.#game = game);
    this.screen = new Screen(client, {
      toast: (text) => this.toast(text),
      drawMap: (canvas, node) => drawMinimap(canvas, node, client.replica, renderer),
    });
    this.#labels = new Labels(this.screen.host);
    menu.host = this.screen.host;
  }

  /** Shows the state of the game and of the connection. */
  refresh() {
    const { client, scene, renderer, menu } = this.#game;
    const { replica } = client;
    const { me } = replica;
    if (!me) return;
    const [{ hide, colours }, windows] = [replica.schema.interface, windowsOf(replica)];
    const isWanted = (/** @type {string} */ name) => !hide.includes(name) && !windows.some(({ key }) => key === name);
    applyColours(colours);
    byId("chat-form").hidden = byId("chat-log").hidden = !isWanted("chat");
    byId("whistle").hidden = !me.tags.includes("coach");
    byId("whistle").ariaPressed = String(me.tags.includes("coaching"));
    const help = helpWindow(replica, me, isWanted("help"), () => localStorage.setItem(HELP_SEEN_KEY, "yes"));
    this.screen.show([...builtInPanels(replica, me, menu, isWanted), help, ...windows]);
    if (!this.#hasGreeted && isWanted("help") && !localStorage.getItem(HELP_SEEN_KEY)) this.screen.toggle(HELP, true);
    this.#hasGreeted = true;
    this.#labels.refresh(scene, renderer.camera);
    this.#showLink();
    this.#showGains(replica);
  }

  /** Moves the labels with their entities. It comes after each drawn frame. */
  placeLabels() {
    this.#labels.place(this.#game.scene, this.#game.renderer.camera);
  }

  /** @param {string} text Shown until the next view begins. */
  interrupt(text) {
    this.#interruption = text;
  }

  /** @param {string} text */
  toast(text) {
    setText(byId("toast"), text);
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
  }

  /** @param {"help" | "actions"} sheet */
  toggleSheet(sheet) {
    localStorage.setItem(HELP_SEEN_KEY, "yes");
    this.screen.toggle(sheet === "help" ? HELP : sheet);
  }

  /** Shuts the list of actions if it hides the player, as it does on a phone. */
  revealPlayer() {
    const isHidden = document.elementFromPoint(innerWidth / 2, innerHeight / 2)?.closest("#actions");
    if (isHidden) this.screen.toggle("actions", false);
  }

  /**
   * Says what something is and what can be done with it, beside the pointer or under the thing.
   * @param {string} text
   * @param {{clientX: number, clientY: number}} [at]
   */
  showTip(text, at) {
    const tip = byId("tip");
    setText(tip, text);
    if (at) tip.style.translate = `calc(${at.clientX}px - 50%) ${at.clientY + 20}px`;
  }

  #showLink() {
    const { replica, counts, roundTripMs, transport, isSilent, isLive } = this.#game.client;
    const diverged = counts.divergences > 0 ? ` · ${counts.divergences} diverged` : "";
    const reduced = replica.horizon === null ? "" : " · slow link: far things are left out";
    const verified = `${counts.checksumsVerified} checksums verified`;
    setText(byId("link"), `${transport} · ${Math.round(roundTripMs ?? 0)} ms · ${verified}${diverged}${reduced}`);
    if (isLive) this.#interruption = "";
    const banners = [
      this.#interruption,
      (!isLive || isSilent) && "Waiting for the server…",
      replica.private.clock?.paused && "The world is paused.",
    ];
    setText(byId("banner"), banners.find(Boolean) || "");
    byId("leave").hidden = !this.#interruption;
  }

  /** @param {Replica} replica */
  #showGains(replica) {
    const { scene } = this.#game;
    /** @type {Map<string, number>} */
    const totals = new Map();
    for (const { prefab, count } of stacksOf(replica, "")) totals.set(prefab, (totals.get(prefab) ?? 0) + count);
    const gains = [...totals].flatMap(([prefab, total]) => {
      const gain = total - (this.#held.totals.get(prefab) ?? 0);
      return gain > 0 ? `+${gain} ${prefabTitle(replica, prefab)}` : [];
    });
    if (gains.length > 0 && replica === this.#held.replica && scene.me) {
      const [text, height] = [gains.join(", "), scene.me.look.height + 6];
      scene.addEffect({ kind: "number", text, colour: "#9df0b0", height }, scene.me.at, performance.now());
    }
    this.#held = { replica, totals };
  }
}
