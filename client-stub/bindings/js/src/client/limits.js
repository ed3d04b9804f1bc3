// The client's own limits and timings, each with its reason.

/** How long the server may give no sign of itself. QUIC has tried several times by then. */
export const ANSWER_TIMEOUT_MS = 5000;

/** WebTransport's head start over WebSocket: time for a lost packet to be sent again, and still a join within 2 s. */
export const FALLBACK_MS = 1200;

/** Longer than the server's 10 s for a handshake, so that its own explanation comes first. */
export const FRAMELESS_TIMEOUT_MS = 15000;

/** A session that breaks this soon after its datagrams were read may have broken because they were. */
export const DATAGRAM_BLAME_MS = 1000;

/** Three heartbeats missed. From then on the client probes, which a restarted server answers with a reset. */
export const SILENCE_MS = 750;

/** The time between probes of a silent server. */
export const PROBE_INTERVAL_MS = 400;

/** The time between pings otherwise. Packets are what costs a server. */
export const PING_INTERVAL_MS = 2000;

/** Actions without an answer: one on every tick for as long as a connection can be silent. */
export const UNANSWERED_MAX = 512;

/** How far beyond the last frame positions are guessed. After that things stand still. */
export const FORECAST_TICKS_MAX = 30;

/** A correction larger than this is a teleport, and is not smoothed. */
export const GLIDE_DISTANCE_MAX = 6000;

/** For a fast walker it has to be more steps than this too, as a turn that is heard of late is that far off. */
export const GLIDE_STEPS_MAX = 8;

/** A correction fades to a third in this time: too slow to see as a jump, too quick to mislead. */
export const GLIDE_MS = 110;

/**
 * The wait before the next attempt to connect: under a second for half a minute, then up to 10 s.
 * @param {number} lostMs How long ago the connection was lost.
 * @param {number} chance From 0 to 1. It spreads out the clients that a server lost all at once.
 */
export function backoffMs(lostMs, chance) {
  const longest = lostMs < 30000 ? Math.max(200, Math.min(900, lostMs)) : Math.min(10000, lostMs / 20);
  return (longest * (1 + chance)) / 2;
}

/** How often in a row the client follows at once when it is sent on to another world. */
export const HOPS_MAX = 4;

/** More than a server serves, so that a wrong one cannot make the client set aside gigabytes. */
export const ASSET_BYTES_MAX = 64 * 1024 * 1024;

/** What a browser keeps of assets: room for a few large games, and far less than a phone allows a site. */
export const CACHE_BYTES_MAX = 256 * 1024 * 1024;

/** Some browsers never answer a request to open IndexedDB. Assets then come from the server. */
export const CACHE_OPEN_TIMEOUT_MS = 3000;

/** The server takes an action this much before its cooldown is over, as a link's delay varies. */
export const COOLDOWN_SLACK_TICKS = 4;
