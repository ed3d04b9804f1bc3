// What the fields of mechanics' components, and the arguments of their actions, hold.

import { ProtocolError } from "./codec.js";
import { UNIT, VALUE_DEPTH_MAX } from "./vocabulary.js";

/** @import { Reader, Writer } from "./codec.js" */

/**
 * @typedef {null | boolean | number | string | {entity: number}} Scalar
 * @typedef {Scalar | {x: number, z: number}} Argument A point is in thousandths, as all lengths are.
 * @typedef {Scalar | unknown[] | Map<string, unknown>} Value The items are values too, which JSDoc cannot say.
 * @typedef {Map<string, Value>} ValueMap
 */

/**
 * @param {Reader} reader
 * @returns {Value}
 */
export function readValue(reader, depth = VALUE_DEPTH_MAX) {
  const type = reader.u8();
  switch (type) {
    case 0:
      return null;
    case 1:
    case 2:
      return type === 2;
    case 3: {
      // Folded, a whole number that a float holds may be one that it does not.
      const folded = reader.wideUint();
      return Number((folded >> 1n) ^ -(folded & 1n));
    }
    case 4: {
      const number = new DataView(Uint8Array.from(reader.take(8)).buffer).getFloat64(0, true);
      if (!Number.isFinite(number)) throw new ProtocolError("a number is not finite");
      return number;
    }
    case 5:
      return reader.text();
    case 6:
      return { entity: reader.uint() };
    case 7:
    case 8:
      if (depth === 0) throw new ProtocolError("a value is nested too deeply");
      if (type === 7) return reader.list(() => readValue(reader, depth - 1));
      return new Map(reader.list(() => /** @type {const} */ ([reader.text(), readValue(reader, depth - 1)])));
    default:
      throw new ProtocolError("a value is of no known type");
  }
}

/**
 * @param {Writer} writer
 * @param {Scalar} value
 */
export function writeScalar(writer, value) {
  if (value === null) return writer.u8(0);
  if (typeof value === "boolean") return writer.u8(value ? 2 : 1);
  if (typeof value === "string") return writer.u8(5).text(value);
  if (typeof value === "object") return writer.u8(6).uint(value.entity);
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 52) return writer.u8(3).int(value);
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setFloat64(0, value, true);
  return writer.u8(4).raw(bytes);
}

/**
 * @param {Writer} writer
 * @param {Argument} value
 */
export function writeArgument(writer, value) {
  if (value === null || typeof value !== "object" || "entity" in value) return writeScalar(writer, value);
  writer.u8(7).uint(2);
  for (const length of [value.x, value.z]) writeScalar(writer, Math.round(length) / UNIT);
  return writer;
}
