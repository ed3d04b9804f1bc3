// Which drawing an entity gets. Operators add prefabs of their own, so tags and components are enough to choose one.

import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { bearger, deerclops, hound, stranger } from "./beasts.js";
import { clamp } from "./pen.js";
import { coach, pigman, pirate, traveller } from "./people.js";
import { hasPicture, pictured } from "./pictures.js";
import { boat, bundle, cove, den, hearth, lair, landmark, rock, sinkhole, stairs, tree, village } from "./scenery.js";
import { flame, torch, vault } from "./torches.js";

/** @import { AnimationSchema } from "../coldflame/protocol/looks.js" */
/** @import { Entity } from "../coldflame/protocol/replica.js" */
/** @import { Schema } from "../coldflame/protocol/schema.js" */
/** @import { Pen } from "./pen.js" */

/**
 * What a drawing may depend on. Shares run from 0 to 1.
 * @typedef {object} Pose
 * @property {Entity} entity
 * @property {Entity | undefined} parent
 * @property {number} seconds A clock, offset so that neighbours are out of step.
 * @property {number} age Seconds in view.
 * @property {number} fading Seconds spent smoking or eroding.
 * @property {number} gait The angle of its walking cycle.
 * @property {number} pace The share of a full walk.
 * @property {number} strike
 * @property {number} cheer
 * @property {number} shake
 * @property {number} lever How far a torch's lever is towards on.
 * @property {number} darkness
 * @property {number} facing 1 for right, −1 for left.
 * @property {"up" | "down" | "left" | "right"} direction
 * @property {string} animation Which of a sprite sheet's it is in.
 * @property {number} animationSeconds For how long.
 * @property {boolean} isDead
 * @property {boolean} isAlight Of a vault: solved, with all its torches still on.
 */

/**
 * @typedef {object} Look
 * @property {number} width Half of it, for shadows and clicks.
 * @property {number} height
 * @property {number} [depth] How far it reaches below its feet.
 * @property {Map<string, AnimationSchema>} [animations]
 * @property {number} [extent] How far its floor reaches.
 * @property {boolean} [turns] It points east, and is rotated to the way that it faces.
 * @property {boolean} [liesOnBack] When dead.
 * @property {(pen: Pen, pose: Pose) => void} [floor] Under all bodies.
 * @property {(pen: Pen, pose: Pose) => void} [body]
 * @property {(pen: Pen, pose: Pose) => void} [glow] Over all bodies, and not darkened by night.
 */

/** The pen's lengths in one of the protocol's. */
export const PEN_LENGTH = 10 / UNIT;

/** @type {Look} A projectile that has no picture. */
const bolt = {
  width: 3,
  height: 2,
  turns: true,
  body(pen) {
    pen.line("M-9 0H0", "#fff3c460", 1.4);
    pen.oval(0, 0, 3, 1.4, "#fff3c4");
  },
};

/**
 * A door with no picture only marks its place, as the map usually draws it.
 * @type {Look}
 */
const threshold = {
  width: 8,
  height: 4,
  depth: 4,
  floor(pen) {
    pen.oval(0, 0, 8, 4, "#fff3c440");
  },
};

const BY_PREFAB = new Map(
  Object.entries({
    pigman,
    pirate,
    hound,
    deerclops,
    bearger,
    tree,
    rock,
    pig_village: village,
    hound_den: den,
    pirate_cove: cove,
    deerclops_lair: lair("#dfeaf2"),
    bearger_lair: lair("#7d6548"),
  }),
);

/**
 * @param {Entity} entity
 * @param {Schema} [schema]
 * @returns {Look}
 */
export function lookOf(entity, schema) {
  const { prefab, tags, components } = entity;
  const kind = tags.includes("corpse") ? prefab.replace(/corpse$/, "") : prefab;
  const isStack = components.fields?.some(({ component }) =>
    schema?.components[component]?.fields.some(({ name }) => name === "count"),
  );
  const drawn = isStack && !components.radius && !components.health ? bundle(kind) : drawingOf(kind, entity, schema);
  const brought = [components.restyle?.like ?? prefab, prefab, kind]
    .map((name) => schema?.looks.get(name))
    .find(hasPicture);
  const look = brought ? pictured(brought, drawn) : drawn;
  // A view of the look rather than a copy, as its picture may not have loaded yet.
  return brought && tags.includes("burning") ? Object.create(look, { glow: { value: flame.glow } }) : look;
}

/**
 * The same look with its measures multiplied. It is still drawn at its own size.
 * @param {Look} look
 * @param {number} scale
 * @returns {Look}
 */
export function scaled(look, scale) {
  if (scale === 1) return look;
  const measure = (/** @type {"width" | "height" | "depth"} */ key) => ({ get: () => (look[key] ?? 0) * scale });
  return Object.create(look, { width: measure("width"), height: measure("height"), depth: measure("depth") });
}

/**
 * How something looks in a bag.
 * @param {string} prefab
 * @param {Schema} schema
 */
export function itemLookOf(prefab, schema) {
  const brought = schema.looks.get(prefab);
  return brought && hasPicture(brought) ? pictured(brought, bundle(prefab)) : bundle(prefab);
}

/**
 * @param {string} kind
 * @param {Entity} entity
 * @param {Schema} [schema]
 * @returns {Look}
 */
function drawingOf(kind, { tags, components, motion }, schema) {
  if (tags.includes("player")) return tags.includes("coach") ? coach : traveller;
  if (components.torch) return torch;
  if (tags.includes("FX")) return flame;
  if (tags.includes("vault")) return vault;
  if (tags.includes("portal")) return kind === "stairs" ? stairs : sinkhole;
  if (tags.includes("door")) return threshold;
  const known = BY_PREFAB.get(kind) ?? (tags.includes("boat") ? boat : undefined);
  if (known) return known;
  const contact = schema?.bodies.get(kind)?.contact;
  if (components.flight || (motion.speed > 0 && (contact === "stop" || contact === "bounce"))) return bolt;
  if (components.health || tags.includes("corpse") || motion.speed > 0) {
    const might = clamp(Math.log10((components.health?.max ?? 1) / (100 * UNIT)) / 2);
    return stranger(kind, {
      size: tags.includes("epic") ? 2.6 : 0.9 + 1.5 * might,
      isHostile: tags.includes("hostile"),
    });
  }
  if (components.light) return { ...hearth, glow: flame.glow };
  return landmark(kind, components.radius && components.radius * PEN_LENGTH);
}
