// The protocol's numbers, and its one-byte sets in the order of their codes.

export const VERSION = 1;
export const TICKS_PER_SECOND = 30;
/** Lengths, health, sanity and damage count thousandths. */
export const UNIT = 1000;

/** The feature bit of answers that outlast a fresh view. */
export const LATE_ANSWERS = 0b1000;
/** All that this client reads: those, the schema with patches and reasons, dense turns, splices and tiles. */
export const FEATURES = LATE_ANSWERS | 0b110011;
/** The feature bit of a Join that holds the key's secret, and no signature. */
export const SHOWS_SECRET = 0b1000000;
/** The entity that stands for the world itself. */
export const WORLD = 0;

export const CHUNK_SIDE = 16;
export const CHUNK_SQUARES = CHUNK_SIDE * CHUNK_SIDE;

export const LAYERS_MAX = 256;
export const CHUNKS_IN_VIEW_MAX = 1024;
export const VALUE_DEPTH_MAX = 4;
export const NAME_CHARS_MAX = 32;
export const PASSWORD_BYTES_MAX = 256;
export const CHAT_CHARS_MAX = 200;
export const MESSAGE_BYTES_MAX = 2048;
export const ASSET_PIECE_BYTES = 16384;
export const FETCHES_MAX = 8;
export const PART_BYTES_MAX = 32768;
export const FRAME_BYTES_MAX = 64 * 1024 * 1024;

export const REFUSALS = [
  "too-far",
  "broken",
  "cooldown",
  "not-a-coach",
  "gone",
  "unseen",
  "wrong-kind",
  "too-fast",
  "dead",
  "too-many-followers",
  "taken",
  "too-long",
  "bad-text",
  "paused",
  "stale",
  "unsupported",
  "declined",
  "bad-arguments",
  "fault",
  "blocked",
  "outcome-unknown",
];

export const CLOSE_REASONS = [
  "left",
  "shutdown",
  "wrong-version",
  "full",
  "wrong-password",
  "name-taken",
  "bad-name",
  "unknown-character",
  "banned",
  "not-allowed",
  "kicked",
  "replaced",
  "too-slow",
  "flooding",
  "protocol-error",
  "timed-out",
  "busy",
  "bad-ticket",
  "idle",
  "moved",
];

/** After these a client connects again. */
export const TEMPORARY_CLOSE_REASONS = ["shutdown", "full", "too-slow", "timed-out", "busy"];

export const REMOVAL_CAUSES = ["removed", "vanished", "died", "eroded"];
export const TORCH_MODES = ["normal", "stuck-on", "stuck-off", "broken"];
export const POSES = ["idle_off", "idle_on", "stuck_idle_on", "stuck_idle_off", "broken_idle"];
export const NOTICE_KINDS = ["chat", "announcement"];
