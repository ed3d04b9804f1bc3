// What stands still: trees, rocks, dwellings, and things that the page has never heard of.

import { INK, TAU, chance, colourOf } from "./pen.js";

/** @import { Look } from "./looks.js" */
/** @import { Pen } from "./pen.js" */

const BONE = "#e8e2cf";
const CROWNS = [
  ["#3f7d4f", "#5c9c5a", "#2f6347"],
  ["#5d8a3f", "#82ab4c", "#456f3d"],
  ["#c4823a", "#e0a74a", "#9c5f35"],
];

/** @type {Look} */
export const tree = {
  width: 14,
  height: 56,
  body(pen, { entity: { id }, seconds }) {
    const sway = Math.sin(seconds * 0.9) * 0.018;
    pen.at({ wide: (0.85 + 0.35 * chance(id, 1)) * (chance(id, 2) < 0.5 ? -1 : 1) }, () => {
      pen.shape("M-4.4.6Q-2-2-2-8V-22H2V-8Q2-2 4.6.6Q2 .2 1 1.4Q-1.6.2-4.4.6Z", "#7a5640");
      pen.patch("M.6-20H1.7V-8Q1.8-2.4 3.6.2L1 .8Z", "#5c4034");
      pen.at({ angle: sway }, () => (chance(id, 3) < 0.55 ? fir(pen) : crown(pen, chance(id, 4))));
    });
  },
};

/** @param {Pen} pen */
function fir(pen) {
  for (let tier = 0; tier < 4; tier++) {
    pen.at({ y: -9 - tier * 10.5, wide: 1 - tier * 0.19, tall: 1 - tier * 0.09 }, () => {
      pen.shape("M0-22Q6-9 16-1Q12 1.4 9-.4Q5 3 1 .6Q-4 3-8-.2Q-12 1.6-16-1Q-6-9 0-22Z", "#2f6b58");
      pen.patch("M0-21Q-6-8.6-15-1.2Q-11.6.6-8-1.2Q-2.4-9 0-21Z", "#47896a");
      pen.patch("M.6-20Q6-8.6 15-1.2Q12 .6 9-1.2Q4-9 .6-20Z", "#25564d");
    });
  }
}

/**
 * @param {Pen} pen
 * @param {number} season
 */
function crown(pen, season) {
  const [leaf, lit, shade] = CROWNS[Math.floor(season ** 1.4 * CROWNS.length)];
  pen.shape(
    "M-11-18C-20-18-21-30-15-33C-18-43-9-48-4-46C0-53 12-50 12-43C20-42 21-33 17-30C21-22 14-16 8-18C3-14-7-14-11-18Z",
    leaf,
  );
  pen.patch(
    "M-10.8-18.4C-14-18.4-16-20-17-22Q-9-19-5-23Q3-19 8-25Q14-24 16.6-29.6C20.4-22 13.6-16.6 8-18.5C3-14.5-7-14.5-10.8-18.4Z",
    shade,
  );
  pen.patch("M-13.6-35C-15.4-42-8.6-46.4-3.6-44.4C0-50 7-49 9-45Q3-45 1-40Q-4-42-6-36Q-10-38-13.6-35Z", lit);
  pen.line("M5-34Q7-32 10-34M-10-29Q-8-27-5-29", shade, 0.8);
}

/** @type {Look} */
export const rock = {
  width: 12,
  height: 15,
  body(pen, { entity: { id } }) {
    pen.at({ y: 2, wide: chance(id, 1) < 0.5 ? -1 : 1, tall: 0.85 + 0.4 * chance(id, 2) }, () => {
      pen.shape("M-11 0-9.4-9-3-15 5-13.4 10-6.6 11 .4 3 3.4-6 2.8Z", "#8d96a3");
      pen.patch("M-9-8.8-2.9-14.6 4.8-13 2.4-8-4-6.4Z", "#b5bcc4");
      pen.patch("M4.9-13 9.7-6.5 10.6.2 3.1 3 2.4-8Z", "#6c7588");
      pen.line("M-4-6.4-5.4-2.4-4 0", "#6c7588", 0.6);
      if (chance(id, 3) < 0.5) pen.patch("M-9-8.8-5-12.6Q-2-11-3.6-9Q-6-9.4-6.4-7Q-8-6.4-9.4-6.6Z", "#79a462");
      pen.shape("M7 3.6 8.4.4 12 0 14 3.2 11 4.6Z", "#9ea6b0");
    });
  },
};

/** @type {Look} */
export const sinkhole = {
  width: 16,
  height: 12,
  extent: 22,
  floor(pen) {
    clearing(pen, 21, "#8a7355");
    pen.oval(0, 0, 15, 15 * pen.slant, "#4a3b33");
    pen.spot(0, 2.2, 12.6, 11.6 * pen.slant, "#12151f");
  },
  body(pen) {
    pen.limb("M-3.6 5-4.4-12M3.6 5 4.4-12", "#b08a55", 1.2);
    pen.line("M-3.7 2H3.7M-3.9-2.4H3.9M-4.1-6.8H4.1", "#b08a55", 1.1);
  },
};

/** @type {Look} */
export const stairs = {
  width: 14,
  height: 26,
  body(pen) {
    for (let step = 0; step < 5; step++) {
      pen.at({ y: 3 - step * 5, wide: 1 - step * 0.1, tall: 1 }, () => {
        pen.shape("M-14 0V-3L-12.6-5H12.6L14-3V0Z", "#6c7588");
        pen.patch("M-13.4-3-12.4-4.6H12.4L13.4-3Z", "#b5bcc4");
      });
    }
  },
  glow: (pen) => pen.halo(0, -24, 20, [255, 244, 200], 0.5),
};

/**
 * Bare ground with a ragged rim.
 * @param {Pen} pen
 * @param {number} radius
 * @param {string} colour
 */
function clearing(pen, radius, colour) {
  pen.at({ wide: radius / 10, tall: (radius / 10) * pen.slant }, () =>
    pen.patch(
      "M10 0C10 3 9 4 7.4 6.4S3 9.6 0 9.6-4.4 9.4-6.8 7.2-10.4 3-10 0-9-4.4-7-6.4-3.4-10 0-9.6 5-9.4 7-7.4 10-3 10 0Z",
      colour,
    ),
  );
}

/**
 * @param {Pen} pen
 * @param {number} count
 * @param {number} radius
 * @param {() => void} draw
 */
function strew(pen, count, radius, draw) {
  for (let index = 0; index < count; index++) {
    const [angle, far] = [((index + chance(index, count)) / count) * TAU, radius * (0.6 + 0.4 * chance(index, radius))];
    pen.at({ x: Math.cos(angle) * far, y: Math.sin(angle) * far * pen.slant, angle: chance(index, 5) - 0.5 }, draw);
  }
}

/** @type {Look} */
export const village = {
  width: 21,
  height: 48,
  extent: 70,
  floor(pen) {
    clearing(pen, 66, "#b9a57244");
    clearing(pen, 54, "#b9a572aa");
    strew(pen, 16, 50, () => pen.spot(0, 0, 2, 1.1, "#9c8a60"));
  },
  body(pen) {
    pen.shape("M7-28V-39H12V-24Z", "#8d96a3");
    pen.shape("M-15-20V3Q0 11 15 3V-20Z", "#e9d9b4");
    pen.patch("M-14.7-19H14.7V2.8L10 4.8V-12Q0-10-14.7-14Z", "#c9b48c");
    pen.shape("M-8 5.9V-5Q-3.5-12 1-5V7Q-4 7-8 5.9Z", "#7a5640");
    pen.spot(-0.8, 0, 0.6, 0.6, "#f2d56b");
    pen.oval(7.5, -4.5, 3, 3, "#f7d98a");
    pen.shape(
      "M0-46Q8-30 21-18Q17-14 13-15Q9-11.6 4-13.4Q0-11-4-13.4Q-9-11.6-13-15Q-17-14-21-18Q-8-30 0-46Z",
      "#d1a04e",
    );
    pen.patch("M.4-44.6Q8-29.6 20.4-18Q17-14.5 13-15.5Q6-27 .4-44.6Z", "#b07f3c");
    pen.line("M-11-25Q0-20 11-25M-6-33Q0-30 6-33M-12-17-10-21M-4-16-3.4-20M4-16 3.6-20", "#8f6533", 0.6);
  },
  glow(pen, { darkness }) {
    pen.halo(7.5, -4.5, 13, [255, 190, 90], 0.6 * darkness);
    pen.spot(7.5, -4.5, 2.7, 2.7, "#ffdf8f");
    pen.line("M7.5-7.4V-1.6M4.6-4.5H10.4", "#7a5640", 0.6);
  },
};

/**
 * The trodden, bone-strewn ground where something fierce lives.
 * @param {string} colour
 * @returns {Look}
 */
export function lair(colour) {
  return {
    width: 0,
    height: 0,
    extent: 55,
    floor(pen) {
      clearing(pen, 52, `${colour}44`);
      clearing(pen, 41, `${colour}99`);
      strew(pen, 7, 38, () => {
        pen.line("M-2.4 0H2.4", BONE, 1);
        pen.line("M-2.8-.5V.5M2.8-.5V.5", BONE, 1.2);
      });
    },
  };
}

/** @type {Look} */
export const den = {
  ...lair("#6e5f52"),
  width: 17,
  height: 22,
  body(pen) {
    pen.shape("M-16 3-13-9-6-18 4-19.6 12-11 16 3Q0 9-16 3Z", "#6b6470");
    pen.patch("M-12.6-8.8-5.8-17.6 3.8-19.2 2-14-7-11Z", "#8b8490");
    pen.patch("M4-19 11.7-10.8 15.6 2.8 10 4.6 8-9Z", "#524d5c");
    pen.shape("M-7.6 5.4Q-8-9 0-9.4T7.6 5.4Q0 6.6-7.6 5.4Z", "#14161f");
    pen.shape("M-9 5.6Q-14-4-8-12Q-10-3-6.6 5.8ZM9 5.6Q14-4 8-12Q10-3 6.6 5.8Z", BONE);
  },
};

/** @type {Look} A lagoon, shallow enough to wade. */
export const cove = {
  width: 0,
  height: 0,
  extent: 80,
  floor(pen, { seconds }) {
    clearing(pen, 76, "#d9cb96");
    clearing(pen, 66 + Math.sin(seconds), "#d8f1ee");
    clearing(pen, 63, "#6fb9c4");
    clearing(pen, 46, "#559fb8");
    pen.at({ x: Math.sin(seconds * 0.7) * 2 }, () =>
      strew(pen, 9, 52, () => pen.line("M-4 0Q-2-1.4 0 0T4 0", "#d8f1eeaa", 0.6)),
    );
  },
};

/** @type {Look} */
export const boat = {
  width: 24,
  height: 54,
  body(pen, { seconds }) {
    pen.at({ angle: Math.sin(seconds * 1.3) * 0.025 }, () => {
      pen.shape("M-24-12Q0-19 27-14Q0-2-24-12Z", "#b98b5a");
      pen.limb("M0-10V-52", "#7a5640", 1.4);
      pen.shape("M-12-46H13Q18-33 14-20Q1-24-12-20Q-8-33-12-46Z", "#f3ead2");
      pen.patch("M-9.9-37H15.4Q16-33 15.8-30H-9.9Z", "#c2413b");
      pen.limb("M-13.5-46H14.5", "#7a5640", 0.9);
      pen.at({ y: -53, tall: 1 + Math.sin(seconds * 5) * 0.15 }, () => pen.shape("M0-1.6 10 .6 0 3.4Z", "#2c3348"));
      pen.shape("M-25-15Q-12-7 2-7.6T29-17Q25 3 10 4H-14Q-23 1-25-15Z", "#7a5640");
      pen.line("M-22-7Q0 2 24.6-7.6", "#5c4034", 0.7);
      for (const x of [-11, 0, 11]) pen.oval(x, -4 - Math.abs(x) * 0.08, 1.5, 1.5, "#e3b54e");
    });
  },
};

/**
 * An operator's own thing: a standing stone as wide as it is solid, or a marker that can be walked through.
 * @param {string} kind
 * @param {number | undefined} radius In the pen's lengths.
 * @returns {Look}
 */
export function landmark(kind, radius) {
  const size = Math.max(0.5, (radius ?? 0) / 10);
  return {
    width: radius ? 11 * size : 4,
    height: radius ? 22 * Math.sqrt(size) : 14,
    body(pen) {
      if (!radius) {
        pen.limb("M0 0V-13", "#7a5640", 1);
        pen.shape("M.6-13.4 7-11 .6-8.4Z", colourOf(kind));
        return;
      }
      pen.at({ wide: size, tall: Math.sqrt(size) }, () => {
        pen.shape("M-10 1-7.6-17 0-22 7.6-17 10 1Q0 7-10 1Z", "#8d96a3");
        pen.patch("M0-21.6 7.3-16.8 9.6.8 4 3.2Z", "#6c7588");
        pen.shape("M-2-14 1.6-8.6-2-3.2-5.6-8.6Z", colourOf(kind));
        pen.spot(-2, -8.6, 0.8, 0.8, INK);
      });
    },
  };
}

/**
 * An item that has no picture.
 * @param {string} kind
 * @returns {Look}
 */
export function bundle(kind) {
  return {
    width: 4.5,
    height: 9,
    body(pen) {
      pen.shape("M-1.4-6.2-2.8-8.8-.8-8 .2-9 1-8 2.8-8.6 1.4-6.2C6-3 5.4.6 0 .6S-6-3-1.4-6.2Z", colourOf(kind));
      pen.limb("M-1.6-6.2H1.6", "#f3ead2", 0.5);
    },
  };
}

/** @type {Look} What gives light and has no picture. */
export const hearth = {
  width: 8,
  height: 12,
  body(pen) {
    pen.oval(0, -0.6, 6.4, 3.2, "#3a3340");
    pen.limb("M-4 .4 3.4-2.6M4 .4-3.4-2.6", "#7a5640", 1.5);
    for (const x of [-6.6, 6.6, -4, 4, 0]) pen.oval(x, 2.8 - x * x * 0.07, 1.9, 1.4, "#8d96a3");
  },
};
