// The few strokes that all the art is made of. Its lengths are tenths of a unit, from an entity's feet, with y down.

export const INK = "#1b2230";
export const TAU = 2 * Math.PI;
/** Ground with no map is seen at a slant, so z is drawn shorter than x. */
export const SLANT = 0.72;

/** @type {Map<string, Path2D>} */
const paths = new Map();

/** @param {string} outline An SVG path. It must be a constant, as it is kept for good. */
function path(outline) {
  let made = paths.get(outline);
  if (!made) paths.set(outline, (made = new Path2D(outline)));
  return made;
}

export class Pen {
  /** @type {{colour: string, share: number} | null} Mixed into every fill. */
  tint = null;
  /** @type {string | null} Every fill is multiplied by it. */
  dye = null;
  /** How much shorter z is drawn than x. */
  slant = SLANT;

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /**
   * A filled shape with an inked edge.
   * @param {string} outline
   * @param {string} colour
   */
  shape(outline, colour) {
    this.patch(outline, colour);
    this.line(outline, INK, 0.6);
  }

  /**
   * A filled shape with no edge.
   * @param {string} outline
   * @param {string} colour
   */
  patch(outline, colour) {
    this.context.fillStyle = this.#tinted(colour);
    this.context.fill(path(outline));
  }

  /**
   * @param {string} outline
   * @param {string} colour
   * @param {number} width
   */
  line(outline, colour, width) {
    this.#nib(colour === INK ? INK : this.#tinted(colour), width);
    this.context.stroke(path(outline));
  }

  /**
   * A thick line with an inked edge.
   * @param {string} outline
   * @param {string} colour
   * @param {number} width
   */
  limb(outline, colour, width) {
    this.line(outline, INK, width + 1.2);
    this.line(outline, colour, width);
  }

  /**
   * An ellipse with no edge.
   * @param {number} x
   * @param {number} y
   * @param {number} width Half of it.
   * @param {number} height Half of it.
   * @param {string} colour
   */
  spot(x, y, width, height, colour) {
    this.context.beginPath();
    this.context.ellipse(x, y, width, height, 0, 0, TAU);
    this.context.fillStyle = this.#tinted(colour);
    this.context.fill();
  }

  /**
   * An ellipse with an inked edge.
   * @param {Parameters<Pen["spot"]>} ellipse
   */
  oval(...ellipse) {
    this.spot(...ellipse);
    this.#nib(INK, 0.6);
    this.context.stroke();
  }

  /**
   * A circle that lies on the ground.
   * @param {number} radius
   * @param {string} colour
   * @param {number} width
   */
  ring(radius, colour, width) {
    this.context.beginPath();
    this.context.ellipse(0, 0, radius, radius * this.slant, 0, 0, TAU);
    this.#nib(colour, width);
    this.context.stroke();
  }

  /**
   * Light that fades out from a point.
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   * @param {readonly number[]} rgb
   * @param {number} strength
   */
  halo(x, y, radius, rgb, strength) {
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, rgba(rgb, strength));
    gradient.addColorStop(0.4, rgba(rgb, strength * 0.35));
    gradient.addColorStop(1, rgba(rgb, 0));
    this.context.fillStyle = gradient;
    this.context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  }

  /**
   * Draws with the origin moved, and then turned, stretched or faded.
   * @param {{x?: number, y?: number, angle?: number, wide?: number, tall?: number, alpha?: number}} change
   * @param {() => void} draw
   */
  at({ x = 0, y = 0, angle = 0, wide = 1, tall = Math.abs(wide), alpha = 1 }, draw) {
    const { context } = this;
    context.save();
    context.translate(x, y);
    context.rotate(angle);
    context.scale(wide, tall);
    context.globalAlpha *= clamp(alpha);
    draw();
    context.restore();
  }

  /**
   * @param {string} colour
   * @param {number} width
   */
  #nib(colour, width) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.lineCap = this.context.lineJoin = "round";
  }

  /** @param {string} colour */
  #tinted(colour) {
    if (!(this.tint || this.dye) || colour.length !== "#rrggbb".length) return colour;
    const dye = channels(this.dye ?? "#fff");
    const dyed = channels(colour).map((channel, index) => (channel * dye[index]) / 255);
    return rgba(this.tint ? blend(dyed, channels(this.tint.colour), this.tint.share) : dyed);
  }
}

/** @param {string} colour `#rgb`, `#rrggbb` or `#rrggbbaa`. */
export function channels(colour) {
  const digits = colour.length === "#rgb".length ? colour.replace(/\w/g, "$&$&") : colour;
  return (digits.match(/\w\w/g) ?? []).map((pair) => parseInt(pair, 16));
}

/**
 * @param {readonly number[]} rgb
 * @param {number} [alpha]
 */
export function rgba(rgb, alpha = 1) {
  return `rgba(${rgb.map(Math.round).join()},${alpha.toFixed(3)})`;
}

/**
 * @param {readonly number[]} from
 * @param {readonly number[]} to
 * @param {number} share
 */
export function blend(from, to, share) {
  return from.map((channel, index) => channel + (to[index] - channel) * share);
}

/**
 * A pale colour made richer.
 * @param {readonly number[]} rgb
 * @param {number} power 1 leaves it as it is.
 */
export function deepened(rgb, power) {
  return rgb.map((channel) => 255 * (channel / 255) ** power);
}

/** @param {number} share */
export function clamp(share) {
  return Math.max(0, Math.min(1, share));
}

/**
 * A number from 0 to 1 that looks random, and is always the same for the same whole numbers.
 * @param {number} a
 * @param {number} [b]
 * @param {number} [c]
 */
export function chance(a, b = 0, c = 0) {
  let h = Math.imul(a, 0x27d4eb2d) ^ Math.imul(b, 0x165667b1) ^ Math.imul(c + 1, 0x9e3779b1);
  h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
}

const COATS = ["#d9594c", "#4f8fd9", "#e0a63c", "#9a6fd0", "#3fb5a3", "#e07fa8", "#8fb83f", "#e07b39", "#6672d6"];

/**
 * The colour that goes with a player's or a prefab's name.
 * @param {string} name
 */
export function colourOf(name) {
  const seed = [...name].reduce((sum, letter) => Math.imul(sum, 31) + (letter.codePointAt(0) ?? 0), 0);
  return COATS[Math.floor(chance(seed, 2) * COATS.length)];
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
