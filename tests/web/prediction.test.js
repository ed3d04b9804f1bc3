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
  return { prediction, replica, hear };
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

const ARCHERY = {
  kind: "schema",
  json: JSON.stringify({
    actions: [
      { name: "dash", cooldown: 60, dash: { speed: 800, ticks: 4 }, arguments: [{ kind: "point" }] },
      {
        name: "shoot",
        launch: { prefab: "arrow", speed: 2000, ticks: 60, body: { radius: 100 } },
        arguments: [{ kind: "point" }],
      },
    ],
  }),
};
const aimAt = (name, x, z) => ({ kind: "do", name, target: null, arguments: [{ x, z }] });

test("a dash and its cooldown show at once, and a refusal takes them back without a jump", () => {
  const { prediction, replica, hear } = start();
  hear(100, 0, ARCHERY);
  prediction.expect(1, aimAt("dash", 0, -9000), ms(100.5));
  assert.ok(prediction.shown(replica.me, ms(100.6)).z < 0 && prediction.isDashing(ms(100.6)));
  assert.ok(prediction.cooldown("dash", ms(100.6)).share > 0.95);
  prediction.expect(2, aimAt("dash", 0, 9000), ms(101));
  assert.deepEqual(prediction.position(ms(110)), { x: 0, z: -3200 }, "the second was too soon");
  const before = prediction.shown(replica.me, ms(104));
  hear(104, 0, { kind: "answer", number: 1, refusal: "declined" });
  assert.deepEqual(rounded(prediction.shown(replica.me, ms(104))), rounded(before));
  assert.ok(before.z < -2000 && prediction.shown(replica.me, ms(125)).z > -20);
  assert.equal(prediction.cooldown("dash", ms(104)).seconds, 0);
});

test("a shot flies at once, stops at a rock, and is taken back if it is refused", () => {
  const { prediction, hear } = start();
  hear(100, 0, ARCHERY);
  prediction.expect(1, aimAt("shoot", 9000, 0), ms(100.5));
  const shown = (tick) => prediction.launches(ms(tick)).map((shot) => [shot.prefab, Math.round(shot.x)]);
  assert.deepEqual([100.5, 101.5, 104].map(shown), [[["arrow", 1000]], [["arrow", 3000]], [["arrow", 3900]]]);
  hear(105, 0, { kind: "answer", number: 1, refusal: "declined" });
  assert.deepEqual(shown(105), []);
});

test("a shot stands in for the server's projectile, without falling back to it", () => {
  const { prediction, replica, hear } = start();
  hear(100, 0, ARCHERY);
  prediction.expect(1, aimAt("shoot", 0, 9000), ms(100));
  const flight = new Writer().int(0).int(0).int(0).int(2000).uint(104).finish();
  const placement = { x: 0, z: 2000, speed: 2000, heading: 64 };
  const arrow = {
    kind: "enter",
    entity: 3,
    prefab: 0,
    placement,
    components: new Writer().u8(20).bytes(flight).finish(),
  };
  hear(105, 1, { kind: "private", components: Uint8Array.of(...component(64, 1), ...component(81, 3)) }, arrow);
  assert.ok(prediction.isHidden(replica.entities.get(3)));
  assert.deepEqual(prediction.launches(ms(106)).map(rounded), [{ x: 0, z: 12000 }]);
  hear(107, 0, { kind: "remove", entity: 3, cause: "removed" });
  assert.deepEqual(prediction.launches(ms(107)), []);
});

test("another who is deflected in every tick is shown on the path that the server took", () => {
  const { prediction, replica, hear } = start();
  const other = replica.entities.get(2);
  prediction.shown(other, ms(100));
  for (const tick of [101, 102, 103]) {
    hear(tick, 0, { kind: "place", entity: 2, placement: { x: 5000, z: 100 * (tick - 100), speed: 200, heading: 20 } });
  }
  assert.deepEqual(rounded(prediction.shown(other, ms(103.5))), { x: 5000, z: 250 });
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
