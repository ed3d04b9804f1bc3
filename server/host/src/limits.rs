//! The host's limits, each with its reason.

use std::time::Duration;

/// Frames that may wait for a client, beyond its largest one. Past this, a fresh view is cheaper than catching up.
pub(crate) const BACKLOG_BYTES_MAX: usize = 128 * 1024;

/// Notices and answers that may wait for such a view: some 5,000 of the longest lines. None is ever thrown away, so past
/// this the client is dropped.
pub(crate) const HELD_BYTES_MAX: usize = 1024 * 1024;

/// A client whose link has taken nothing for this long is dropped. It is twice the longest outage that QUIC survives.
pub(crate) const STALL_MAX: Duration = Duration::from_secs(30);

/// The text of a goodbye, as a close frame has to fit one packet.
pub(crate) const GOODBYE_BYTES_MAX: usize = 900;

/// How much older than its round trip a client's picture may be: it is drawn a tick late, and links jitter.
pub(crate) const VIEW_LAG_SLACK_TICKS: u64 = 4;

/// Seconds' worth of the server's budget for chat that may be said at once.
pub(crate) const CHAT_BURST_SECONDS: u64 = 4;

/// Half of that is kept for those who have been quiet this long, so that a few who never stop cannot silence the rest.
pub(crate) const CHAT_QUIET_SECONDS: u64 = 10;

/// A link in whose queue every packet waits longer than this is being given too much. It is well above the noise in a
/// round trip, and well below what a player notices.
pub const QUEUE_DELAY_MAX: Duration = Duration::from_millis(50);

/// A link with this many bytes of frames waiting for it gets no news of other entities until it has taken them. The
/// first counts once it has been full for a second, which a large view on a good link does not cause.
pub(crate) const BEHIND_BYTES: usize = 4 * 1024;
pub(crate) const FAR_BEHIND_BYTES: usize = BACKLOG_BYTES_MAX / 4;

/// The least that any link is taken to carry in a second, headers included: 24 kbit.
pub(crate) const BUDGET_BYTES_MIN: u32 = 3000;

/// What IP, UDP and QUIC add to a packet.
pub(crate) const PACKET_OVERHEAD_BYTES: u32 = 60;

/// The most crossings, names, travellers or messages in one request to the store or one reply, of each.
pub const BATCH_MAX: usize = 128;

/// How much of the ledger is kept, which is some 50,000 crossings. A rollback cannot go back beyond it.
pub const LEDGER_BYTES_MAX: usize = 64 * 1024 * 1024;

/// A request takes no further crossing once their payloads come to this, so that it is answered in time.
pub(crate) const BATCH_BYTES_MAX: usize = 1024 * 1024;

/// What a crossing costs beside its payload.
pub(crate) const CROSSING_OVERHEAD_BYTES: usize = 128;

/// The most crossings that wait for the disk or the store. Further travellers and messages wait where they are.
pub(crate) const UNPUBLISHED_MAX: u64 = 512;

/// The longest that a character stays in the world after its player has quit, whatever the game asks: ten seconds.
pub(crate) const LINGER_TICKS_MAX: u64 = 10 * coldflame_protocol::TICKS_PER_SECOND as u64;

/// How often an idle world asks the store, which is also its sign of life.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);

/// The wait after a request has failed.
pub(crate) const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// How long a join or a journey waits for the store. A client waits three times as long for its welcome.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

/// A disk that has taken no crossing for this long is failing, and whoever set out would be stuck on the way.
pub(crate) const SYNC_LAG_MAX: Duration = Duration::from_secs(3);

/// The most bytes of new chunks in one frame. A view of 64 units on a busy map fits; with smaller tiles, the farthest
/// chunks follow in the next frames.
pub(crate) const CHUNK_BYTES_PER_FRAME: usize = 9900;
