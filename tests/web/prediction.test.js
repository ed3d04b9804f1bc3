// Prediction and smoothing, on a clock of the test's own.

import assert from "node:assert/strict";
import { test } from "node:test";

import { backoffMs } from "../../server/web/coldflame/client/limits.js";
import { Prediction } from "../../server/web/coldflame/client/prediction.js";
import { Glide, TickClock } from "../../server/web/coldflame/client/smoothing.js";
import { Writer } from "../../server/web/coldflame/protocol/codec.js";
import { Replica } from "../../server/web/coldflame/protocol/replica.js";

const component = (kind, value) => new Writer().u8(kind).bytes(new Writer().uint(value).finish()).finish();

const ms = (tick) => (tick * 1000) / 30;
const rounded = ({ x, z }) => ({ x: Math.round(x), z: Math.round(z) });

/** A player at the centre, and a rock of radius 1 that stands 5 units along +x. */
function start() {
  const [replica, prediction] = [new Replica(), new Prediction()];
  const enter = (entity, x, speed, components) => {
    return { kind: "enter", entity, prefab: 0, placement: { x, z: 0, speed, heading: null }, components };
  };
  const hear = (tick, answered, ...records) => {
    const frame = { tick, records: answered ? [...records, { kind: "answer", number: answered }] : records };
    replica.apply(frame);
    prediction.follow(replica, frame, ms(tick), 0);
  };
  const you = { kind: "private", components: component(64, 1) };
  hear(100, 0, you, enter(1, 0, 200, new Uint8Array()), enter(2, 5000, 0, component(2, 1000)));
  return { prediction, hear };
}

test("a walk is predicted up to an obstacle, and taken back if it is refused", () => {
  const { prediction, hear } = start();
  prediction.expect(1, { kind: "walk", heading: 0 }, ms(100));
  assert.deepEqual(rounded(prediction.position(ms(102.5))), { x: 500, z: 0 });
  assert.deepEqual(rounded(prediction.position(ms(125))), { x: 3500, z: 0 });
  hear(102, 1);
  assert.deepEqual(rounded(prediction.position(ms(110))), { x: 0, z: 0 });
});

test("on a slow link, prediction learns to agree with the server", () => {
  const { prediction, hear } = start();
  const errors = [];
  for (let number = 1, tick = 100; number <= 20; number++, tick += 20) {
    const heading = number % 2 ? 64 : 192;
    hear(tick, 0);
    prediction.expect(number, { kind: "walk", heading }, ms(tick));
    const believed = prediction.position(ms(tick + 6));
    hear(tick + 6, number, { kind: "turn", entity: 1, heading });
    errors.push(Math.abs(prediction.position(ms(tick + 6)).z - believed.z));
  }
  assert.ok(errors[0] > 500 && errors.at(-1) < 10, String(errors));
});

test("a silent server stops the player after a second", () => {
  const { prediction } = start();
  prediction.expect(1, { kind: "walk", heading: 64 }, ms(100));
  assert.deepEqual(rounded(prediction.position(ms(1000))), { x: 0, z: 5800 });
});

test("an attack names the tick on the screen", () => {
  assert.equal(start().prediction.stamped({ kind: "attack", entity: 2 }, ms(103.5)).tick, 102);
});

test("a correction fades, and a teleport does not", () => {
  const [glide, origin] = [new Glide(), { x: 0, z: 0 }];
  glide.absorb({ x: 1000, z: 0 }, origin, 0);
  assert.equal(glide.shown(origin, 0).x, 1000);
  assert.ok(glide.shown(origin, 500).x < 20);
  glide.absorb({ x: 50000, z: 0 }, origin, 0);
  assert.deepEqual(glide.shown(origin, 0), origin);
  glide.absorb({ x: 16000, z: 0 }, origin, 0, 8000);
  assert.equal(glide.shown(origin, 0).x, 16000, "two steps of a fast walker are no teleport");
});

test("a late frame hardly moves the clock", () => {
  const clock = new TickClock();
  clock.observe(300, 0, true);
  clock.observe(330, 1200, false);
  assert.ok(Math.abs(clock.tickAt(2000) - 360) < 0.2);
});

test("attempts to connect are under a second apart at first, and never far apart", () => {
  const waits = [backoffMs(0, 0), backoffMs(29999, 1), backoffMs(60000, 1), backoffMs(86400000, 1)];
  assert.deepEqual(waits, [100, 900, 3000, 10000]);
});
