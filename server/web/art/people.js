// Those who walk on two legs. All face right.

import { INK, colourOf } from "./pen.js";

/** @import { Look, Pose } from "./looks.js" */
/** @import { Pen } from "./pen.js" */

const SKIN = "#f2c9a0";

/**
 * Legs that walk and arms that swing, strike and cheer, around a body that bobs.
 * @param {Pen} pen
 * @param {Pose} pose
 * @param {{hips: number, shoulders: number, girth: number, sleeve: string, hand: string, leg: string}} build
 * @param {() => void} drawBody
 * @param {() => void} [drawHeld] From the near hand.
 */
export function biped(pen, pose, { hips, shoulders, girth, sleeve, hand, leg }, drawBody, drawHeld) {
  const swing = Math.sin(pose.gait) * pose.pace;
  /** @param {number} side */
  const arm = (side) => {
    const angle = side * (0.3 - 0.6 * swing) + side * 2.3 * pose.cheer - (side > 0 ? 2.3 * pose.strike : 0);
    pen.at({ x: -side * shoulders, y: -13, angle }, () => {
      pen.limb("M0 0V4.2", sleeve, girth);
      pen.at({ y: 5.3 }, () => {
        if (side > 0) drawHeld?.();
        pen.oval(0, 0, girth * 0.62, girth * 0.62, hand);
      });
    });
  };
  for (const side of [-1, 1]) {
    pen.at({ x: side * hips, y: -6, angle: side * swing * 0.65 }, () => {
      pen.limb("M0 0V4.6", leg, 2);
      pen.shape("M-1.4 4.2H1Q2.8 4.6 2.6 6.1H-1.4Z", "#4a3a34");
    });
  }
  const bob = -Math.abs(Math.cos(pose.gait)) * pose.pace * 0.9 + Math.sin(pose.seconds * 2.2) * 0.18;
  pen.at({ y: bob, angle: 0.06 * pose.pace + 0.14 * pose.strike }, () => {
    arm(-1);
    drawBody();
    arm(1);
  });
}

/**
 * @param {Pen} pen
 * @param {Pose} pose
 * @param {number} x
 * @param {number} y
 */
function eyes(pen, pose, x, y) {
  const isShut = pose.isDead || pose.seconds % 4 < 0.12;
  for (const apart of [-1.5, 1.5]) pen.spot(x + apart, y, isShut ? 0.8 : 0.55, isShut ? 0.2 : 0.8, INK);
}

/** @type {Look} A hooded traveller with a staff. */
export const traveller = {
  width: 7,
  height: 26,
  body(pen, pose) {
    const coat = colourOf(pose.entity.components.name ?? pose.entity.prefab);
    const build = { hips: 1.9, shoulders: 3.2, girth: 2.1, sleeve: coat, hand: SKIN, leg: "#3b4660" };
    const body = () => {
      pen.at({ x: -2.5, y: -14.5, angle: pose.pace * (0.9 + 0.2 * Math.sin(pose.gait * 2)) + 0.35 }, () =>
        pen.shape("M-1.2 0H1.2L1.6 7.5 0 6.6-1.4 7.5Z", "#f3ead2"),
      );
      pen.shape("M-3.4-15H3.4Q5-10 5.2-4.8Q0-3.2-5.2-4.8Q-5-10-3.4-15Z", coat);
      pen.patch("M-4.7-9.4Q0-8.2 4.7-9.4L4.9-8Q0-6.8-4.9-8Z", "#4a3a34");
      pen.spot(1.4, -8.1, 0.8, 0.8, "#f2d56b");
      pen.shape("M-5-17Q-6-21.5-7.6-24.6Q-4-26 .6-25.4Q6-24.6 6-19Q6-14.4.5-14.4Q-4.4-14.4-5-17Z", coat);
      pen.patch("M-5-17Q-6-21.5-7.2-24.4Q-3-22-2.6-15Q-4.6-15.4-5-17Z", "#1b223028");
      pen.oval(1.7, -19.1, 3.7, 3.6, SKIN);
      pen.patch(
        "M-1.9-19.8Q-1.2-23 2-22.8Q4.8-22.6 5.3-20.2Q3.6-21.6 2.6-21.4Q1-20.2.6-21.2Q-.6-20-1.9-19.8Z",
        "#6b4632",
      );
      eyes(pen, pose, 2.3, -18.8);
      pen.limb("M-3.2-14.6Q.5-13 4-14.6", "#f3ead2", 1.6);
    };
    biped(pen, pose, build, body, () => pen.limb("M-3 2.4 7-5.4", "#a9794a", 0.9));
  },
};

/** @type {Look} A broad trainer with a headband and a whistle. */
export const coach = {
  width: 9,
  height: 26,
  body(pen, pose) {
    const jersey = colourOf(pose.entity.components.name ?? pose.entity.prefab);
    biped(
      pen,
      pose,
      { hips: 2.4, shoulders: 5.8, girth: 3.1, sleeve: "#dba67c", hand: "#dba67c", leg: "#2f3850" },
      () => {
        pen.shape("M-5.6-16.2Q0-18 5.6-16.2Q7.4-12 4.4-5Q0-3.8-4.4-5Q-7.4-12-5.6-16.2Z", jersey);
        pen.patch("M-5.4-8.6H5.4L4.8-6.8H-4.8Z", "#f3ead2");
        pen.line("M-1.6-16 1.4-11.8 3.8-16", "#f3ead2", 0.5);
        pen.shape("M.4-12H4.2V-10.9H2.8A1.4 1.4 0 1 1 .4-12Z", "#f7d154");
        pen.oval(0.9, -20.4, 4.2, 4.3, "#dba67c");
        pen.shape("M-3.2-19.8Q-1.6-18 1.6-18.4Q4-18.2 5-19.4Q5.4-15 1.4-14.6Q-3-15-3.2-19.8Z", "#b5562f");
        pen.spot(1.9, -17.2, 1, 0.35 + 0.6 * pose.cheer, INK);
        pen.limb("M-3-22.4Q1-23.2 4.7-22.4M-3.2-22.4-5.8-21M-3.2-22.4-5.8-23.4", "#f3ead2", 1.1);
        eyes(pen, pose, 1.9, -20.2);
      },
    );
  },
};

/** @type {Look} */
export const pigman = {
  width: 8,
  height: 24,
  body(pen, pose) {
    const hide = "#eeaaa4";
    biped(pen, pose, { hips: 2.5, shoulders: 5, girth: 2.3, sleeve: hide, hand: "#b9716f", leg: hide }, () => {
      pen.line("M-6-7Q-9-6.4-8.6-8.6Q-7.4-9.6-7.6-7.8Q-8.4-6.4-9.8-7.6", "#d98a88", 0.8);
      pen.oval(0, -10, 6.3, 6.2, hide);
      pen.shape("M-6.2-9.4H-2.6V-12H3.8V-9.4H6.2Q6-3.8 0-3.8T-6.2-9.4Z", "#5b7fa6");
      pen.line("M-2-12-3-15M3.2-12 3.8-14.8", "#5b7fa6", 1);
      pen.line("M-.8-9.4V-7.4H2.2V-9.4Z", "#bcd2e8", 0.4);
      pen.shape("M2-21.6Q5-25 7-22.6Q6.4-20.4 4.6-19.6Z", "#d98a88");
      pen.oval(1, -17.8, 5, 4.4, hide);
      pen.shape("M-.6-21.6Q-3.6-25.2-6-22Q-5-19.4-2.8-19Z", "#d98a88");
      pen.oval(4.3, -16.4, 2.4, 1.8, "#f7c6bd");
      pen.line("M3.7-16.8V-16M5.1-16.8V-16", "#8d4c50", 0.6);
      eyes(pen, pose, 2.2, -19.2);
    });
  },
};

/** @type {Look} */
export const pirate = {
  width: 7,
  height: 25,
  body(pen, pose) {
    const build = { hips: 1.8, shoulders: 3.6, girth: 2, sleeve: "#f3ead2", hand: "#c8966c", leg: "#5a4636" };
    const body = () => {
      pen.shape("M-3.8-15H3.8L4.4-5H-4.4Z", "#f3ead2");
      pen.line("M-3.4-13H3.4M-3.6-10.6H3.6", "#33507a", 1.1);
      pen.shape("M-4.3-8H4.3L4.4-5.8H-4.4Z", "#c2413b");
      pen.oval(0.7, -18.2, 4, 3.9, "#c8966c");
      eyes(pen, pose, 1.7, -18);
      pen.spot(0.2, -18, 1.2, 1.2, INK);
      pen.line("M-3-17 3-20.6", INK, 0.4);
      pen.shape("M-6.4-20Q-4-21.4-3-24Q.8-26.4 4.4-24Q5.4-21.4 7.8-20Q.8-21.4-6.4-20Z", "#2c3348");
      pen.spot(0.8, -23, 0.9, 0.9, "#f2d56b");
    };
    biped(pen, pose, build, body, () => pen.shape("M0-.7Q5-1.4 8.4-4.6Q7 .6 0 .7Z", "#d5dde6"));
  },
};
