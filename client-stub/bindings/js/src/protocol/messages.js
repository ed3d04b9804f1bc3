// The control stream: the preamble, and the messages that follow it.

import { Backlog, ProtocolError, Reader, Writer, joined, utf8 } from "./codec.js";
import { writeArgument } from "./values.js";
import { ASSET_PIECE_BYTES, CLOSE_REASONS, MESSAGE_BYTES_MAX, VERSION } from "./vocabulary.js";

/** @import { Argument } from "./values.js" */

/**
 * @typedef {{kind: "walk", heading: number}
 *   | {kind: "stop" | "whistle"}
 *   | {kind: "inspect", entity: number}
 *   | {kind: "use" | "attack" | "recruit", entity: number, tick?: number}
 *   | {kind: "chat", text: string}
 *   | {kind: "do", name: string, target: number | null, arguments: Argument[], tick?: number}} Action
 *
 * @typedef {{kind: "join", name: string, character: string, password: string, publicKey: Uint8Array,
 *     signature: Uint8Array, features?: number, ticket?: string}
 *   | {kind: "act", epoch: number, number: number, action: Action}
 *   | {kind: "resync", epoch: number}
 *   | {kind: "ping", token: number}
 *   | {kind: "away", milliseconds: number}
 *   | {kind: "fetch", id: Uint8Array, offset: number}} ClientMessage
 *
 * @typedef {{kind: "asset", id: Uint8Array, offset: number, total: number, bytes: Uint8Array}} AssetPiece
 *
 * @typedef {{kind: "preamble", version: number}
 *   | {kind: "challenge", nonce: Uint8Array}
 *   | {kind: "introduction", features: number, worldName: string}
 *   | {kind: "welcome", serverName: string, playerName: string, world: string}
 *   | {kind: "goodbye", reason: string | number, text: string}
 *   | {kind: "pong", token: number, clockUs: number}
 *   | {kind: "move", world: string, address: string, fingerprint: Uint8Array, certificateHash: Uint8Array,
 *     page?: string}
 *   | AssetPiece} ServerMessage
 */

const MAGIC = utf8("coldflame");
const ACTION_CODES = { walk: 1, stop: 2, use: 3, inspect: 4, whistle: 5, attack: 6, recruit: 7, chat: 8, do: 9 };

export const PREAMBLE = joined([MAGIC, Uint8Array.of(VERSION & 255, VERSION >> 8)]);

/**
 * What a client signs to join.
 * @param {Uint8Array} certificateHash
 * @param {Uint8Array} nonce
 * @param {string} name
 */
export function joinStatement(certificateHash, nonce, name) {
  return joined([utf8("coldflame join\0"), certificateHash, nonce, utf8(name)]);
}

/** @param {ClientMessage} message */
export function encodeMessage(message) {
  const body = new Writer();
  switch (message.kind) {
    case "join":
      body.u8(1).text(message.name).text(message.character).text(message.password);
      body.raw(message.publicKey).raw(message.signature);
      if (message.features || message.ticket) body.uint(message.features ?? 0);
      if (message.ticket) body.text(message.ticket);
      break;
    case "act": {
      const { action } = message;
      body.u8(2).uint(message.epoch).uint(message.number).u8(ACTION_CODES[action.kind]);
      if ("heading" in action) body.u8(action.heading);
      if ("entity" in action) body.uint(action.entity);
      if ("text" in action) body.text(action.text);
      if (action.kind === "do") {
        body.text(action.name).u8(Number(action.target !== null));
        if (action.target !== null) body.uint(action.target);
        body.uint(action.arguments.length);
        for (const argument of action.arguments) writeArgument(body, argument);
      }
      if ("tick" in action && action.tick !== undefined) body.uint(action.tick);
      break;
    }
    case "resync":
      body.u8(3).uint(message.epoch);
      break;
    case "ping":
      body.u8(4).uint(message.token);
      break;
    case "away":
      body.u8(5).uint(message.milliseconds);
      break;
    case "fetch":
      body.u8(6).raw(message.id).uint(message.offset);
  }
  return new Writer().bytes(body.finish()).finish();
}

/** Turns the server's side of the control stream into messages. */
export class ControlStream {
  #backlog = new Backlog();
  #hasPreamble = false;

  /**
   * @param {Uint8Array} chunk
   * @returns {Generator<ServerMessage>}
   */
  *feed(chunk) {
    this.#backlog.push(chunk);
    if (!this.#hasPreamble) {
      const version = this.#backlog.next(readPreamble);
      if (version === null) return;
      this.#hasPreamble = true;
      yield { kind: "preamble", version };
    }
    for (let body; (body = this.#backlog.next(readBody));) {
      const message = readMessage(new Reader(body));
      if (message) yield message;
    }
  }
}

/** @param {Reader} reader */
function readPreamble(reader) {
  if (!MAGIC.every((byte) => byte === reader.u8())) throw new ProtocolError("this is not a Coldflame server");
  return reader.u8() | (reader.u8() << 8);
}

/** @param {Reader} reader */
function readBody(reader) {
  const length = reader.uint();
  if (length > MESSAGE_BYTES_MAX + ASSET_PIECE_BYTES) throw new ProtocolError(`a message claims ${length} bytes`);
  return reader.take(length);
}

/**
 * @param {Reader} body
 * @returns {ServerMessage | undefined}
 */
function readMessage(body) {
  switch (body.u8()) {
    case 1:
      return { kind: "challenge", nonce: body.take(32) };
    case 2:
      return { kind: "welcome", serverName: body.text(), playerName: body.text(), world: body.text() };
    case 3:
      return { kind: "goodbye", reason: body.member(CLOSE_REASONS), text: body.text() };
    case 4:
      return { kind: "pong", token: body.uint(), clockUs: body.uint() };
    case 5:
      return {
        kind: "move",
        world: body.text(),
        address: body.text(),
        fingerprint: body.take(32),
        certificateHash: body.take(32),
        ...(!body.isDone && { page: body.text() }),
      };
    case 6:
      return { kind: "introduction", features: body.uint(), worldName: body.text() };
    case 7:
      return { kind: "asset", id: body.take(32), offset: body.uint(), total: body.uint(), bytes: body.bytes() };
    default:
      return undefined;
  }
}
