// Draws one sprite: what it casts on the ground, its body, and what shines of it.

import { PEN_LENGTH } from "../art/looks.js";
import { chance, clamp, deepened, rgba } from "../art/pen.js";

/** @import { Pose } from "../art/looks.js" */
/** @import { Pen } from "../art/pen.js" */
/** @import { Sprite } from "./sprite.js" */

const GOLD = [255, 214, 107];
const ERODE_SECONDS = 2;

/**
 * Whether something tall stands in front of the player.
 * @param {Sprite} sprite
 * @param {Sprite | undefined} me
 * @param {number} slant
 */
export function hides({ at, look, layer, style }, me, slant) {
  if (!me || look.height < 40 || layer < 0 || style.flat) return false;
  const ahead = (at.z - me.at.z) * slant * PEN_LENGTH;
  return ahead > 0 && ahead < look.height - 8 && Math.abs(at.x - me.at.x) * PEN_LENGTH < look.width + 2;
}

/**
 * The flames that somebody stands in front of. Drawn over all, as other flames are, they would set that one alight.
 * @param {Sprite[]} sprites
 * @param {number} slant
 */
export function coveredFlames(sprites, slant) {
  const people = sprites.filter((sprite) => sprite.has("player") || sprite.has("creature"));
  /** @type {(flame: Sprite, person: Sprite) => boolean} */
  const isBehind = (flame, { at, look }) => {
    const ahead = (at.z - flame.at.z) * slant * PEN_LENGTH;
    return ahead > 0 && ahead < look.height && Math.abs(at.x - flame.at.x) * PEN_LENGTH < 2 * look.width;
  };
  const flames = sprites.filter(({ entity, look }) => entity.components.light && look.glow);
  return new Set(flames.filter((flame) => people.some((person) => isBehind(flame, person))));
}

/**
 * A shadow, and a ring for the player's team and for what the pointer is on.
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 * @param {Sprite | undefined} me
 * @param {boolean} isPointedAt
 */
export function drawFootprint(pen, sprite, pose, me, isPointedAt) {
  const { look, entity, style } = sprite;
  const { light, leader } = entity.components;
  if (light) {
    // By night the ground takes the flame's colour rather than showing its own.
    const [radius, strength] = [light.radius * PEN_LENGTH * (1.3 + 1.4 * pose.darkness), 0.4 + 0.15 * pose.darkness];
    pen.at({ tall: pen.slant }, () =>
      pen.halo(0, 0, radius, deepened(light.colour, 1 + 1.5 * pose.darkness), strength),
    );
  }
  if (!look.body) return;
  // A sheet's frame has room around the figure.
  const width = look.animations?.size ? 0.7 * look.width : look.width;
  const shade = 0.26 * (style.opacity ?? 1) * clamp(1 - pose.fading / ERODE_SECONDS);
  if (sprite.castsShadow) pen.spot(1, 0.6, width, width * 0.42, rgba([16, 34, 36], shade));
  const beat = (pose.seconds * 0.8) % 1;
  if (sprite.has("coaching")) pen.ring(10 + 14 * beat, rgba(GOLD, 1 - beat), 1.2);
  if (isPointedAt) pen.ring(look.width + 3, "#ffffff", 0.8);
  else if (sprite === me && !look.animations) pen.ring(look.width + 1, "#ffffff90", 0.6);
  else if (me && leader === me.entity.id) pen.ring(look.width + 1, "#9df0b0", 0.7);
}

/**
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 * @param {number} hurt
 * @param {boolean} isInTheWay
 */
export function drawBody(pen, sprite, pose, hurt, isInTheWay) {
  const { look, style } = sprite;
  const draw = () => look.body?.(pen, pose);
  pen.dye = style.tint ?? null;
  if (pose.isDead && pose.animation !== "dead") {
    const left = clamp(1 - pose.fading / ERODE_SECONDS);
    pen.tint = { colour: "#8a8794", share: 1 - 0.5 * left };
    const lying = look.liesOnBack
      ? { y: -look.height * 0.6, tall: -0.8 }
      : { x: look.height * 0.45, y: -look.width * 0.4, angle: -Math.PI / 2, wide: 0.85, tall: 1 };
    pen.at({ tall: 0.3 + 0.7 * left, alpha: 1.5 * left }, () =>
      pen.at(lying, () => pen.at({ wide: style.scale, alpha: style.opacity }, draw)),
    );
  } else {
    pen.tint = hurt > 0 ? { colour: "#ff5a4a", share: 0.7 * hurt } : null;
    const stand = () => pen.at({ ...stance(sprite, pose), alpha: (style.opacity ?? 1) * (isInTheWay ? 0.5 : 1) }, draw);
    if (style.flat) pen.at({ tall: pen.slant }, stand);
    else stand();
  }
  pen.tint = pen.dye = null;
}

/**
 * How the whole body is moved, turned and mirrored.
 * @param {Sprite} sprite
 * @param {Pose} pose
 */
function stance({ look, angle, style: { scale = 1, rotation = 0, flat } }, { strike, cheer, seconds, facing }) {
  const isMirrored = facing < 0 && !(flat || look.turns || look.animations?.size);
  return {
    x: 4 * strike * facing,
    y: -5 * cheer * Math.abs(Math.sin(seconds * 9)),
    angle: (rotation * Math.PI) / 180 + (look.turns ? angle : 0),
    wide: isMirrored ? -scale : scale,
  };
}

/**
 * @param {Pen} pen
 * @param {Sprite} sprite
 * @param {Pose} pose
 */
export function drawGlow(pen, sprite, pose) {
  const { look, entity } = sprite;
  if (!pose.isDead && look.glow) pen.at(stance(sprite, pose), () => look.glow?.(pen, pose));
  if (entity.components.buff) {
    pen.halo(0, -look.height / 2, look.height * 0.8, GOLD, 0.3);
    for (let index = 0; index < 3; index++) {
      const life = (pose.seconds * 0.9 + index / 3) % 1;
      pen.at(
        { x: (index - 1) * 0.7 * look.width, y: -look.height - 9 * life, alpha: 2 * Math.sin(life * Math.PI) },
        () => pen.limb("M-1.6 1.2 0-.6 1.6 1.2", rgba(GOLD), 0.8),
      );
    }
  }
  for (let flake = 0; sprite.has("eroding") && flake < 18; flake++) {
    const life = clamp(pose.fading - chance(flake, 1));
    const x = (chance(flake) - 0.5) * 2.4 * look.width + life * 7;
    pen.spot(x, -3 - life * (10 + 12 * chance(flake, 2)), 0.8, 0.8, rgba([205, 200, 215], Math.sin(life * Math.PI)));
  }
}

/**
 * @param {Pen} pen
 * @param {number} range
 * @param {number} nowMs
 */
export function drawCoachRing(pen, range, nowMs) {
  pen.context.setLineDash([5, 7]);
  pen.context.lineDashOffset = (nowMs / 150) % 12;
  pen.ring(range * PEN_LENGTH, rgba(GOLD, 0.65), 0.9);
}
