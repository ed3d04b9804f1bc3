// What is written over the scene: names, health and speech. Its lengths are CSS pixels, whatever the zoom.

import { INK } from "../art/pen.js";
import { directionOf, unstacked } from "../text.js";

/** @import { Camera } from "./camera.js" */
/** @import { Sprite } from "./sprite.js" */

const FAMILY = "system-ui, sans-serif";
const BUBBLE_WIDTH_MAX = 220;
const LINE_HEIGHT = 17;
/** These know scripts that put no spaces between words, and letters that are made of several characters. */
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const LETTERS = new Intl.Segmenter(undefined, { granularity: "grapheme" });

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Sprite[]} sprites
 * @param {number} nowMs
 */
export function drawCaptions(context, camera, sprites, nowMs) {
  for (const { at, look, isDead, speech, entity } of sprites) {
    const { name, health } = entity.components;
    if (!name && !health && !speech) continue;
    const { x, y } = camera.toPixel(at);
    const top = y - ((isDead ? look.width : look.height) * camera.scale) / 10;
    context.save();
    context.setTransform(camera.density, 0, 0, camera.density, x, top);
    context.translate(0, -7);
    if (health && health.current < health.max && !isDead) {
      drawBar(context, health.current / health.max, Math.min(80, Math.max(34, 3 * look.width)));
      context.translate(0, -9);
    }
    if (name) {
      drawOutlined(context, name, "#ffffff", `600 12px ${FAMILY}`);
      context.translate(0, -15);
    }
    if (speech && nowMs < speech.untilMs) {
      context.globalAlpha = Math.min(1, (speech.untilMs - nowMs) / 250);
      drawBubble(context, speech.text);
    }
    context.restore();
  }
}

/**
 * A number that floats up from a blow.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {string} colour
 */
export function drawFigure(context, text, colour) {
  drawOutlined(context, text, colour, `800 15px ${FAMILY}`);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {string} colour
 * @param {string} font
 */
function drawOutlined(context, text, colour, font) {
  Object.assign(context, { font, textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: INK });
  context.direction = directionOf(text);
  context.strokeText(unstacked(text), 0, 0);
  context.fillStyle = colour;
  context.fillText(unstacked(text), 0, 0);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} share
 * @param {number} width
 */
function drawBar(context, share, width) {
  context.fillStyle = INK;
  context.fillRect(-width / 2 - 1, -4, width + 2, 6);
  context.fillStyle = share > 0.35 ? "#8fdc7a" : "#ff6b5c";
  context.fillRect(-width / 2, -3, width * share, 4);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 */
function drawBubble(context, text) {
  Object.assign(context, { font: `13px ${FAMILY}`, textAlign: "center", direction: directionOf(text) });
  const lines = wrapped(context, unstacked(text));
  const width = Math.max(...lines.map((line) => context.measureText(line).width)) + 18;
  const height = lines.length * LINE_HEIGHT + 10;
  context.beginPath();
  context.roundRect(-width / 2, -height - 6, width, height, 9);
  context.moveTo(-6, -7);
  context.lineTo(6, -7);
  context.lineTo(0, 0);
  context.fillStyle = "#f8f4e8";
  context.fill();
  context.fillStyle = INK;
  lines.forEach((line, index) => context.fillText(line, 0, -height + 12 + index * LINE_HEIGHT));
}

/**
 * Breaks between words, and inside those that are too long to fit.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 */
function wrapped(context, text) {
  /** @param {string} line */
  const fits = (line) => context.measureText(line).width <= BUBBLE_WIDTH_MAX;
  const pieces = [...WORDS.segment(text)].flatMap(({ segment: word }) =>
    fits(word) ? word : Array.from(LETTERS.segment(word), ({ segment }) => segment),
  );
  const lines = [""];
  for (const piece of pieces) {
    const longer = lines[lines.length - 1] + piece;
    // Spaces and punctuation stay with what they follow.
    if (longer !== piece && !/^[\s.,;:!?]$/.test(piece) && !fits(longer)) lines.push(piece);
    else lines[lines.length - 1] = longer;
  }
  return lines.map((line) => line.trimEnd());
}
