// Torches, their flames, and the vault's floor. A mode shows in both shape and colour.

import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { INK, TAU, blend, chance, clamp, deepened, rgba } from "./pen.js";

/** @import { Look, Pose } from "./looks.js" */
/** @import { Pen } from "./pen.js" */

const [STONE, SHADE, BRASS, RUST] = ["#9aa5b5", "#717d92", "#e3b54e", "#a5563a"];
const COLD = [120, 215, 255];
/** The bowl's rim, on a whole torch and on a broken one. */
const [RIM, BROKEN_RIM] = [-19, -9.5];

/** @type {Look} */
export const torch = {
  width: 6,
  height: 24,
  body(pen, pose) {
    const { mode, on } = pose.entity.components.torch ?? {};
    pen.shape("M-5.2 0V-2L-3.4-3.4H3.4L5.2-2V0Q0 2.2-5.2 0Z", SHADE);
    pen.at({ angle: Math.sin(pose.seconds * 55) * 0.09 * pose.shake }, () => {
      if (mode === "broken") return stump(pen);
      pen.shape("M-2.8-2.4-2-15H2L2.8-2.4Q0-1.4-2.8-2.4Z", STONE);
      pen.patch("M.9-2.2.7-14.7H1.7L2.5-2.6Z", SHADE);
      const lever = mode === "normal" ? pose.lever : Number(on) + (on ? -0.6 : 0.6) * pose.shake;
      pen.at({ x: 2.4, y: -8, angle: 0.7 - 1.4 * lever }, () => {
        pen.limb("M0 0H4", SHADE, 0.6);
        pen.oval(4.4, 0, 1.1, 1.1, on ? "#b4f0ff" : "#4a5368");
      });
      pen.shape("M-5.2-19Q-4.6-14.2 0-14T5.2-19Z", mode === "stuck-on" ? BRASS : mode === "stuck-off" ? RUST : STONE);
      pen.oval(0, RIM, 5.2, 1.5, "#2c3348");
      if (mode === "stuck-on") {
        pen.limb("M-5-19Q-7.4-22-6-26M5-19Q7.4-22 6-26M-2.4-5H2.4M-2-12H2", BRASS, 0.9);
      } else if (mode === "stuck-off") {
        pen.shape("M-5.8-19Q-4-23.4 0-23.6T5.8-19Q0-17-5.8-19Z", RUST);
        pen.oval(0, -24.2, 1.1, 1, RUST);
        pen.limb("M-2.6-13 2.8-9.6-2.8-7 3-4", RUST, 0.7);
      } else {
        pen.shape("M0-11.4 1.1-9.2 0-7-1.1-9.2Z", on ? "#b4f0ff" : "#4a5368");
      }
      return undefined;
    });
  },
};

/** @param {Pen} pen */
function stump(pen) {
  pen.shape("M-2.8-2.4-2.4-11.6-1-9.4.2-10.8 1.2-8.4 2.4-9.6 2.8-2.4Q0-1.4-2.8-2.4Z", STONE);
  pen.line("M.2-8.4-.8-6.4.6-5-.2-3", INK, 0.45);
  pen.at({ x: 8, y: 0.6, angle: 0.9 }, () =>
    pen.shape("M-4.4-3.4-2-2.4-.6-3.8 1-2.6 4.4-3.4Q3.8.8 0 1T-4.4-3.4Z", STONE),
  );
  pen.shape("M-8.6 1.4-7.6-.8-5.6-.2-5.4 1.8Z", STONE);
}

/** @type {Look} Anything that gives light or smokes. */
export const flame = {
  width: 0,
  height: 0,
  glow(pen, pose) {
    const { light } = pose.entity.components;
    const holder = pose.parent?.components.torch;
    pen.at({ y: holder ? (holder.mode === "broken" ? BROKEN_RIM : RIM) : 0 }, () => {
      if (light) burn(pen, pose, Math.min(light.radius / UNIT, 6) * 0.3 * clamp(pose.age * 5), light.colour);
      else if (pose.entity.tags.includes("smoking")) smoke(pen, pose.fading);
    });
  },
};

/**
 * @param {Pen} pen
 * @param {Pose} pose
 * @param {number} size
 * @param {number[]} colour
 */
function burn(pen, { seconds }, size, colour) {
  const deep = deepened(colour, 4);
  pen.at({ wide: size }, () => {
    pen.halo(0, -5, 20, blend(deep, colour, 0.4), 0.5);
    [deep, colour, [255, 255, 255]].forEach((rgb, layer) => {
      const flicker = Math.sin(seconds * 11 + layer * 2) * 0.08 + Math.sin(seconds * 17.3) * 0.05;
      const wide = 1 - layer * 0.29;
      pen.at({ angle: Math.sin(seconds * 5 + layer) * 0.1, wide, tall: wide * (1 + flicker) }, () =>
        pen.patch(
          "M0 .8C-5 .6-5.6-4-3.4-8Q-2.8-6-1.8-5.8Q-2.4-10.6 1-14.6Q.8-10.6 3-8.2C5.8-4.6 5 .6 0 .8Z",
          rgba(rgb, 0.95),
        ),
      );
    });
    for (let spark = 0; spark < 3; spark++) {
      const life = (seconds * 0.7 + spark / 3) % 1;
      pen.spot(Math.sin(life * 5 + spark * 2.1) * 3.5, -9 - life * 15, 0.55, 0.55, rgba(colour, 1 - life));
    }
  });
}

/**
 * @param {Pen} pen
 * @param {number} seconds Since the flame went out.
 */
function smoke(pen, seconds) {
  for (let puff = 0; puff < 5; puff++) {
    const life = clamp(seconds * 1.4 - puff * 0.1);
    const [radius, alpha] = [1.5 + life * 3.4, Math.sin(life * Math.PI) * 0.6];
    pen.spot(
      Math.sin(puff * 2.4 + life * 3) * life * 3.5,
      -1 - life * 17,
      radius,
      radius,
      rgba([200, 208, 220], alpha),
    );
  }
}

/** The channels that join each torch to those that it toggles. */
const CHANNELS = "M-60-60H60V60H-60ZM0-60V60M-60 0H60";

/** @type {Look} */
export const vault = {
  width: 0,
  height: 0,
  extent: 110,
  floor(pen, pose) {
    pen.at({ tall: pen.slant }, () => {
      pen.shape("M-92-74V80L-74 98H74L92 80V-74Z", "#454f66");
      pen.shape("M-92-74-74-92H74L92-74V74L74 92H-74L-92 74Z", "#646f86");
      for (let slab = 0; slab < 64; slab++) {
        const [column, row, wear] = [(slab % 8) - 4, Math.floor(slab / 8) - 4, chance(slab, pose.entity.id)];
        pen.at({ x: column * 20, y: row * 20 }, () => {
          pen.patch("M2 .7H18L19.3 2V18L18 19.3H2L.7 18V2Z", rgba(blend([116, 127, 148], [138, 148, 165], wear)));
          if (wear < 0.14) pen.line("M4 1 7 7 5 10 9 14", "#566078", 0.6);
          if (wear > 0.88) pen.patch("M0 20V11Q4 12 4.6 15.4Q10 15 12 20Z", "#6f9870");
        });
      }
      pen.line(CHANNELS, "#3d465c", 3);
      for (let place = 0; place < 9; place++) {
        const [x, y] = [((place % 3) - 1) * 60, (Math.floor(place / 3) - 1) * 60];
        pen.spot(x, y, 12, 12, "#3d465c");
        pen.spot(x, y, 9.6, 9.6, "#8b96ab");
      }
      if (!pose.isAlight) return;
      pen.line(CHANNELS, rgba(COLD, 0.35 + 0.15 * Math.sin(pose.seconds * 3)), 6);
      pen.line(CHANNELS, "#d9f7ff", 1.6);
    });
  },
  glow(pen, { isAlight, seconds }) {
    if (!isAlight) return;
    for (let mote = 0; mote < 40; mote++) {
      const [life, angle, far] = [
        (seconds * 0.3 + chance(mote)) % 1,
        chance(mote, 1) * TAU,
        chance(mote, 2) ** 0.5 * 85,
      ];
      const colour = rgba([215, 247, 255], Math.sin(life * Math.PI));
      pen.spot(Math.cos(angle) * far, Math.sin(angle) * far * pen.slant - life * 30, 0.8, 0.8, colour);
    }
  },
};
