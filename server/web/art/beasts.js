// Hounds, the giants, and creatures that the page has never heard of. All face right.

import { INK, colourOf, rgba } from "./pen.js";
import { biped } from "./people.js";

/** @import { Look, Pose } from "./looks.js" */
/** @import { Pen } from "./pen.js" */

const EMBER = [255, 120, 70];

/**
 * @param {Pen} pen
 * @param {Pose} pose
 * @param {{reach: number, girth: number, near: string, far: string}} build
 * @param {() => void} drawBody
 */
function quadruped(pen, pose, { reach, girth, near, far }, drawBody) {
  const swing = Math.sin(pose.gait) * pose.pace * 0.7;
  for (const [x, angle, colour] of /** @type {const} */ ([
    [1.6 - reach, -swing, far],
    [reach + 1.6, swing, far],
    [-reach, swing, near],
    [reach, -swing, near],
  ])) {
    pen.at({ x, y: -6.5, angle }, () => pen.limb("M0 0-.5 3 0 5.4H.9", colour, girth));
  }
  const bob = Math.cos(pose.gait * 2) * pose.pace * 0.4 + Math.sin(pose.seconds * 3) * 0.15;
  pen.at({ y: bob, angle: -0.2 * pose.strike }, drawBody);
}

/** @type {Look} */
export const hound = {
  width: 11,
  height: 17,
  liesOnBack: true,
  body(pen, pose) {
    quadruped(pen, pose, { reach: 4.6, girth: 1.6, near: "#565a73", far: "#3b3e54" }, () => {
      pen.at({ x: -6.5, y: -9, angle: Math.sin(pose.seconds * 6) * 0.2 }, () =>
        pen.shape("M1-1Q-3-1-5.4-5.4Q-6.4 1 1 1.8Z", "#3b3e54"),
      );
      pen.shape(
        "M-7.4-8Q-7-11-3-11L-2-13-.4-11.4 1.2-14 2.4-12 4.2-14.4 7.6-10Q8-4.6 3-4.6Q-1-6.4-4-5.4Q-7.6-5-7.4-8Z",
        "#565a73",
      );
      pen.patch("M3-5.2Q7.2-5.2 7.2-9L4.4-8.6Z", "#9a9db3");
      pen.at({ x: 8, y: -9.4, angle: 0.12 + 0.5 * pose.strike }, () =>
        pen.shape("M-1-.6H5.4Q4.6 1.6-1 1.6Z", "#9a9db3"),
      );
      pen.shape("M4.6-12.6 5-17.4 7.6-14Q10-14 10.8-12.2L14.6-11.2Q14.8-9.4 13-9.4L6.4-8.4Q4-9.6 4.6-12.6Z", "#565a73");
      pen.patch("M10.4-9.2 11-7.8 11.6-9.3 12.2-8 12.8-9.4Z", "#ffffff");
      pen.spot(14.3, -11, 0.8, 0.7, INK);
      if (pose.isDead) pen.line("M8.2-12.6 9.6-11.4M9.6-12.6 8.2-11.4", INK, 0.5);
      else pen.spot(9, -12, 0.85, 0.6, "#ffb45e");
    });
  },
  glow: (pen, pose) => burningEye(pen, pose, 9, -12),
};

/**
 * @param {Pen} pen
 * @param {Pose} pose
 * @param {number} x
 * @param {number} y
 */
function burningEye(pen, { darkness }, x, y) {
  pen.halo(x, y, 3.2, EMBER, 0.7 * darkness);
  pen.spot(x, y, 0.85, 0.6, rgba([255, 217, 160], darkness));
}

/** @type {Look} A shaggy, antlered giant. */
export const deerclops = {
  width: 22,
  height: 82,
  body(pen, pose) {
    const build = { hips: 2.4, shoulders: 5.2, girth: 2.2, sleeve: "#9fb4c9", hand: "#56627d", leg: "#56627d" };
    pen.at({ wide: 2.7 }, () =>
      biped(pen, { ...pose, gait: pose.gait / 2 }, build, () => {
        for (const wide of [-1, 1]) {
          pen.at({ x: 1, wide }, () => pen.limb("M2-22Q7-23 7.6-29.4M5-23.2Q3.4-26 4-28M7-26 10-27.2", "#bfeaf5", 0.8));
        }
        pen.shape("M-6-4.4-6.8-12Q-6.6-23.4 1-23.4Q7.4-23 6.8-12L6-4.4 4-6 2.4-3.6.4-5.8-1.8-3.6-3.6-6Z", "#dfe9f2");
        pen.patch("M-5.7-5.2-6.4-12Q-6.4-20-2.4-22.4Q-4.6-14-3.6-6.4Z", "#b6c7d9");
        pen.line("M-1-11 0-9 1-11M2.6-10 3.4-8.4 4.2-10", "#9fb4c9", 0.4);
        pen.shape("M-1.8-19Q-1.6-21.8 2-21.8T5.8-19Q5.6-13.4 2.4-13T-1.8-19Z", "#56627d");
        pen.patch("M.6-15.4 1.3-14 2-15.2 2.8-14 3.4-15.2 4-14.2 4.3-15.6Z", "#ffffff");
        pen.oval(2.2, -18.5, 1.9, pose.isDead ? 0.2 : 1.6, "#e9fbff");
      }),
    );
  },
  glow(pen) {
    pen.halo(6.5, -50, 11, [120, 220, 255], 0.55);
    pen.spot(6.8, -50, 1.5, 2.6, "#1d7fb8");
  },
};

/** @type {Look} A hill of fur. */
export const bearger = {
  width: 30,
  height: 54,
  liesOnBack: true,
  body(pen, pose) {
    pen.at({ wide: 2.7 }, () =>
      quadruped(
        pen,
        { ...pose, gait: pose.gait / 2 },
        { reach: 4.6, girth: 3.2, near: "#6b4a38", far: "#4b342b" },
        () => {
          pen.oval(-9.4, -10, 1.7, 1.5, "#e8dcc4");
          pen.shape(
            "M-9.4-8Q-10-16-3-17.4Q2-20.6 6-16.4Q9-13 8-7Q6-3.6 3-4.4L1.4-3.4 0-4.4-2-3.4-3.4-4.4Q-9-3.4-9.4-8Z",
            "#6b4a38",
          );
          pen.patch(
            "M-8.4-12.6Q-7-16.4-2.8-17Q2-20 5.4-16.4L3-15.4 1.6-16.2 0-14.6-1.8-15.2-3.4-13.6-5-14.2Z",
            "#e8dcc4",
          );
          pen.oval(6, -15.4, 1.4, 1.4, "#4b342b");
          pen.shape("M4.4-11Q4.6-15.2 8.4-15Q11-14.8 11.8-12L14-10.6Q14.2-7.6 9-7.2Q4.6-7.2 4.4-11Z", "#e8dcc4");
          pen.patch("M5.4-13.6Q9-14.2 12.4-11.2L11.6-10.2Q8-11.4 4.7-11Z", "#3a2b28");
          pen.spot(9.3, -12, 0.45, pose.isDead ? 0.1 : 0.35, "#ffb45e");
          pen.spot(13.7, -10.4, 0.9, 0.8, INK);
          pen.line("M13-8.8Q11-8.4 9.6-9", INK, 0.35);
        },
      ),
    );
  },
  glow: (pen, pose) => burningEye(pen, pose, 25, -32.5),
};

/**
 * An operator's own creature: coloured by its name, and horned if it is hostile.
 * @param {string} kind
 * @param {{size: number, isHostile: boolean}} traits
 * @returns {Look}
 */
export function stranger(kind, { size, isHostile }) {
  const fur = colourOf(kind);
  return {
    width: 9 * size,
    height: 19 * size,
    liesOnBack: true,
    body(pen, pose) {
      pen.at({ wide: size }, () =>
        quadruped(pen, pose, { reach: 3, girth: 1.8, near: "#565a73", far: "#3b3e54" }, () => {
          if (isHostile) pen.shape("M0-14Q-2-17-1-20Q1-17 3-15ZM4-14.6Q5-18 8-19Q7-16 6.6-13Z", "#f3ead2");
          else for (const x of [0.6, 4.8]) pen.oval(x, -16, 1.4, 2.8, fur);
          pen.oval(0.6, -9.6, 7.6, 5.8, fur);
          pen.spot(3.4, -7, 3.8, 2.4, "#ffffff50");
          for (const x of [3, 6]) pen.oval(x, -11, 1.2, pose.isDead ? 0.1 : 1.4, "#ffffff");
          if (!pose.isDead) for (const x of [3.3, 6.3]) pen.spot(x, -11, 0.55, 0.7, INK);
          if (isHostile) pen.shape("M2.4-8H7L6.2-6.4 5.4-7.6 4.4-6.2 3.6-7.6Z", "#ffffff");
        }),
      );
    },
  };
}
