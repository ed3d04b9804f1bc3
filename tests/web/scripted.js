// A session whose frames a test writes, for schemas and states that no mod at hand would give.

import { Reader, Writer, joined } from "../../server/web/coldflame/protocol/codec.js";
import { PREAMBLE } from "../../server/web/coldflame/protocol/messages.js";
import { readValue, writeScalar } from "../../server/web/coldflame/protocol/values.js";
import { until } from "./harness.js";

export const ME = 1;

/** A component, a group or a message: its kind, and then what `write` writes, sized. */
export function sized(kind, write) {
  const body = new Writer();
  write(body);
  return new Writer().u8(kind).bytes(body.finish()).finish();
}

function writeValue(writer, value) {
  if (!(value instanceof Map)) return writeScalar(writer, value);
  writer.u8(8).uint(value.size);
  for (const [key, item] of value) writeValue(writer.text(key), item);
  return writer;
}

/** A component of the schema. With `of`, it is for the private list. */
export function fields(component, values, of) {
  return sized(of === undefined ? 128 : 129, (body) => {
    if (of !== undefined) body.uint(of);
    body.uint(component);
    values.forEach((value, field) => body.uint(field).bytes(writeValue(new Writer(), value).finish()));
  });
}

export const held = (id, prefab) => sized(130, (body) => body.uint(id).uint(prefab).uint(ME).uint(0));

export function enter(id, prefab, [x, z], ...components) {
  const placement = { x: x * 1000, z: z * 1000, speed: id === ME ? 200 : 0, heading: null };
  return sized(5, (group) => group.uint(id).uint(prefab).placement(placement).bytes(joined(components)));
}

/** Runs in the page, in place of the browser's own. */
function replaceWebTransport() {
  const stream = (first) => new ReadableStream({ start: (controller) => first && controller.enqueue(first) });
  // Or a busy machine would make the page fall back to the real server.
  globalThis.WebSocket = undefined;
  globalThis.WebTransport = class {
    closed = new Promise(() => {});
    close = () => {};
    datagrams = { readable: stream() };
    incomingUnidirectionalStreams = stream(
      new ReadableStream({ pull: async (view) => view.enqueue(Uint8Array.from(await globalThis.nextViewBytes())) }),
    );
    createBidirectionalStream = async () => ({
      readable: stream(Uint8Array.from(await globalThis.greeting())),
      writable: new WritableStream({ write: (bytes) => globalThis.hear([...bytes]) }),
    });
  };
}

export class ScriptedSession {
  /** The schema's actions that the page has sent, each as its name, its target and its arguments. */
  done = [];
  headings = [];
  /** Gives the words with which to refuse one of those, if any. */
  refuse = () => undefined;
  #groups = [];

  /** `groups` are the first frame's. */
  static async attach(page, ...groups) {
    const session = new ScriptedSession();
    session.send(...groups);
    const challenge = new Writer().bytes(Uint8Array.of(1, ...new Uint8Array(32))).finish();
    await page.exposeFunction("greeting", () => [...PREAMBLE, ...challenge]);
    await page.exposeFunction("hear", (bytes) => session.#hear(Uint8Array.from(bytes)));
    const frames = session.#frames();
    await page.exposeFunction("nextViewBytes", async () => [...(await frames.next()).value]);
    await page.addInitScript(replaceWebTransport);
    return session;
  }

  send(...groups) {
    this.#groups.push(...groups);
  }

  nextDone() {
    return until("the page has sent an action", () => this.done.shift());
  }

  async *#frames() {
    await until("the page has offered to read schemas", () => this.features & 1);
    yield new Writer().bytes(Uint8Array.of(1, 0, 0, 0)).finish();
    for (;;) {
      const frame = joined([Uint8Array.of(3, 100), ...this.#groups.splice(0)]);
      yield new Writer()
        .uint(2 * frame.length)
        .raw(frame)
        .finish();
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  #hear(bytes) {
    if (PREAMBLE.every((byte, index) => byte === bytes[index])) return;
    const body = new Reader(new Reader(bytes).bytes());
    const kind = body.u8();
    if (kind === 1) this.features = bytes.at(-1);
    if (kind !== 2) return;
    const [, number, action] = [body.uint(), body.uint(), body.u8()];
    if (action === 1) this.headings.push(body.u8());
    const done = action === 9 && [body.text(), body.bool() ? body.uint() : null, ...body.list(() => readValue(body))];
    if (done) this.done.push(done);
    const reason = done && this.refuse(done);
    if (reason) this.send(sized(17, (group) => group.uint(number).text(reason)));
    this.send(sized(11, (group) => (reason ? group.uint(number).u8(1).u8(16) : group.uint(number).u8(0).text(""))));
  }
}
