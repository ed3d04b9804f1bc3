// The ground around the player from above, with those in view and a mod's marks.

import { contextOf } from "../../art/pen.js";
import { UNIT } from "../../coldflame/protocol/vocabulary.js";

/** @import { Node } from "../../coldflame/protocol/interface.js" */
/** @import { Point } from "../../coldflame/protocol/motion.js" */
/** @import { Replica } from "../../coldflame/protocol/replica.js" */
/** @import { Renderer } from "../renderer.js" */

const SIDE_PX = 256;
const [RANGE_DEFAULT, RANGE_MIN, RANGE_MAX] = [48, 4, 256];
const MARK_PX = 9;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Node} node
 * @param {Replica} replica
 * @param {Renderer} renderer
 */
export function drawMinimap(canvas, { range = RANGE_DEFAULT, children }, replica, renderer) {
  if (!replica.me || canvas.offsetParent === null) return;
  if (canvas.width !== SIDE_PX) Object.assign(canvas, { width: SIDE_PX, height: SIDE_PX });
  const [context, centre] = [contextOf(canvas), replica.placement(replica.me)];
  const across = 2 * Math.max(RANGE_MIN, Math.min(RANGE_MAX, range));
  context.reset();
  renderer.drawMinimap(context, centre, across);

  /** @type {(at: Point, radius: number, colour: string, isPinned?: boolean) => void} */
  const dot = (at, radius, colour, isPinned) => {
    const [x, y] = [at.x - centre.x, at.z - centre.z].map((length) => (length / UNIT / across) * SIDE_PX);
    // A mark that is beyond the map stays at its rim, and so shows the way.
    const shrink = isPinned ? Math.max(1, Math.max(Math.abs(x), Math.abs(y)) / (SIDE_PX / 2 - radius - 2)) : 1;
    context.beginPath();
    context.arc(SIDE_PX / 2 + x / shrink, SIDE_PX / 2 + y / shrink, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: colour, strokeStyle: "#000", lineWidth: 2 }).fill();
    if (isPinned) context.stroke();
  };
  for (const entity of replica.entities.values()) {
    if (entity.tags.includes("player")) dot(replica.placement(entity), 5, "#8fe3ff");
    else if (entity.components.radius) dot(replica.placement(entity), 2, "#0007");
  }
  for (const { over, x, z, colour = "#ffd66b" } of children) {
    const entity = replica.entities.get(over);
    if (entity || over === undefined)
      dot(entity ? replica.placement(entity) : { x: x * UNIT, z: z * UNIT }, MARK_PX, colour, true);
  }
  dot(centre, 6, "#fff", true);
}
