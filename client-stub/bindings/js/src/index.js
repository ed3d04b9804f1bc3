// The package `coldflame`: a client for Coldflame's game servers. docs/javascript.md is its manual.

export { fetchServerInfo, isEncrypted } from "./client/address.js";
export { Client } from "./client/client.js";
export { ConnectionError } from "./client/connection.js";
export { nodesOf } from "./protocol/interface.js";
export { TICKS_PER_SECOND, UNIT, WORLD } from "./protocol/vocabulary.js";

/**
 * @typedef {import("./client/address.js").ServerInfo} ServerInfo
 * @typedef {import("./client/client.js").ClientEvents} ClientEvents
 * @typedef {import("./client/client.js").Outcome} Outcome
 * @typedef {import("./client/describe.js").EntityState} EntityState
 * @typedef {import("./protocol/interface.js").Node} InterfaceNode
 * @typedef {import("./client/session.js").Ending} Ending
 * @typedef {import("./client/wire-client.js").JoinOptions} JoinOptions
 */
