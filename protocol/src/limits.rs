//! Every limit that both ends of a connection rely on, with its reason.

use std::time::Duration;

/// The longest control message, other than a join or a piece of an asset.
pub const MESSAGE_BYTES_MAX: usize = 2048;

/// The longest join, which has room for the longest name, password and ticket.
pub const JOIN_BYTES_MAX: usize = MESSAGE_BYTES_MAX + TICKET_BYTES_MAX;

/// The piece of an asset that answers one fetch, and so the most that a pong or a goodbye waits behind.
pub const ASSET_PIECE_BYTES: usize = 16 * 1024;

/// Fetches that a client may have unanswered. At a round trip of 100 ms they carry 1.3 MB a second.
pub const FETCHES_MAX: usize = 8;

/// The longest WebSocket message from a client, which has room for a preamble and the longest join.
pub const WEBSOCKET_MESSAGE_BYTES_MAX: usize = 16 * 1024;

/// The longest part of a frame, so that no single length on the wire claims much.
pub const PART_BYTES_MAX: usize = 32 * 1024;

/// The longest frame, all parts together: a million entities in one view, which is as many as a world holds.
pub const FRAME_BYTES_MAX: usize = 64 * 1024 * 1024;

/// The longest datagram. QUIC only promises room for about 1,100 bytes.
pub const DATAGRAM_BYTES_MAX: usize = 1000;

/// The most names in the table of prefabs, and in that of tags.
pub const NAMES_MAX: usize = 4096;

/// The longest player's name, in characters: it has to fit above a head.
pub const NAME_CHARS_MAX: usize = 32;

/// The longest password, in bytes, which keeps a join within [`JOIN_BYTES_MAX`].
pub const PASSWORD_BYTES_MAX: usize = 256;

/// The longest ticket, in bytes. Login services keep their tokens within an HTTP header, which is commonly this long.
pub const TICKET_BYTES_MAX: usize = 8192;

/// The longest line of chat, in characters. Everyone gets a copy.
pub const CHAT_CHARS_MAX: usize = 200;

/// Actions a second that are served; more are refused `too-fast`. A client that steers on every tick needs 30.
pub const ACTIONS_PER_SECOND_MAX: u32 = 60;

/// The farthest that a coordinate can be from zero, in thousandths of a unit. Differences then fit in 32 bits.
pub const COORDINATE_MAX: i32 = 1_000_000_000;

/// The longest step of a tick, in thousandths of a unit: 240 units a second. A view is then 8 ticks deep.
pub const STEP_MAX: u32 = 8000;

/// A server with nothing to say still sends a frame after this many ticks, which is under 250 ms.
pub const HEARTBEAT_TICKS: u64 = 7;

/// A frame carries a checksum this often: once a second.
pub const CHECKSUM_TICKS: u64 = 30;

/// Silence after which a connection is dead. It outlasts an outage of 5 s and the backed-off probes that follow one.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

/// How deep lists and maps nest in a value, so that reading one cannot exhaust the stack.
pub const VALUE_DEPTH_MAX: usize = 4;

/// The most layers of tiles in a map. A changed square names its layer in one byte.
pub const LAYERS_MAX: usize = 256;

/// The most chunks in one view, which bounds a client's memory however small a map's tiles are.
pub const CHUNKS_IN_VIEW_MAX: usize = 1024;
