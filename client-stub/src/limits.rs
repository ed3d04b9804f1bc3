//! The client's own limits and timings, each with its reason.

use std::time::Duration;

/// How long an address may give no sign of a server. QUIC has tried five times by then.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// The head start that each of a name's addresses has on the next.
pub(crate) const ADDRESS_STAGGER: Duration = Duration::from_millis(250);

/// Longer than the server's 10 s, so that its own explanation comes first.
pub(crate) const JOIN_TIMEOUT: Duration = Duration::from_secs(15);

/// How long leaving waits for the server to be told.
pub(crate) const LEAVE_TIMEOUT: Duration = Duration::from_millis(500);

/// Three heartbeats missed. From then on the client probes, which a restarted server answers with a reset.
pub(crate) const SILENCE: Duration = Duration::from_millis(750);

/// The time between probes of a silent server.
pub(crate) const PROBE_INTERVAL: Duration = Duration::from_millis(400);

/// A game that leaves frames unread for this long is reported as away, so that its player does not walk on blind.
pub(crate) const AWAY_AFTER: Duration = Duration::from_millis(500);

/// How often the client then looks whether it is back.
pub(crate) const AWAY_INTERVAL: Duration = Duration::from_millis(100);

/// A server that keeps the connection alive but sends no frame for this long is as good as gone.
pub(crate) const FRAMELESS_TIMEOUT: Duration = Duration::from_secs(30);

/// Keeps a connection open while the game does not poll, and so nothing else is sent.
pub(crate) const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// The pings that follow a join closely, so that the clock is good at once.
pub(crate) const BURST_PINGS: u32 = 4;

/// The time between those.
pub(crate) const BURST_PING_INTERVAL: Duration = Duration::from_millis(150);

/// The time between later pings. Packets are what costs a server, and clocks drift slowly.
pub(crate) const PING_INTERVAL: Duration = Duration::from_secs(2);

/// The pongs of which the quickest sets the clock: half a minute, in which a clock drifts by a millisecond or two.
pub(crate) const CLOCK_SAMPLES: usize = 16;

/// Messages that wait for the game to poll: four seconds of frames.
pub(crate) const INBOX_MESSAGES: usize = 128;

/// The bytes of those frames. One larger frame waits alone.
pub(crate) const INBOX_BYTES: usize = 1024 * 1024;

/// What QUIC buffers of one stream. A usual first view fits, so it takes no extra round trip.
pub(crate) const STREAM_WINDOW_BYTES: u32 = 256 * 1024;

/// The view streams that may be open: one in use, and a few that were replaced a moment ago.
pub(crate) const VIEW_STREAMS: u32 = 4;

/// What QUIC buffers of datagrams, and of what the client sends.
pub(crate) const SMALL_BUFFER_BYTES: usize = 32 * 1024;

/// Actions without an answer: one on every tick for as long as a connection can be silent.
pub(crate) const UNANSWERED_MAX: usize = 512;

/// Packets held back by an impaired link, each way. More are lost, as they would be at a router.
pub(crate) const DELAYED_PACKETS_MAX: usize = 1024;

/// How far beyond the last frame positions are guessed, in ticks. After that things stand still.
pub(crate) const FORECAST_TICKS_MAX: u32 = 30;

/// How often in a row a client follows at once when it is sent on. One step is usual, and two if a journey is recalled.
pub(crate) const HOPS_MAX: u32 = 4;

/// How long a world of a cluster may be silent before the client also asks those that it came from.
pub(crate) const FALLBACK_AFTER: Duration = Duration::from_secs(2);

/// Messages that wait between a WebSocket and its session, on each stream.
pub(crate) const WEBSOCKET_MESSAGES: usize = 8;

/// What is read of a WebSocket at once. The library clears so much each time, and a usual frame is far smaller.
pub(crate) const WEBSOCKET_READ_BYTES: usize = 2048;

/// The largest asset that is fetched, as all of it is held in memory.
pub(crate) const ASSET_BYTES_MAX: u64 = 256 * 1024 * 1024;

/// How many attachments in a row are followed to find where to draw one.
pub(crate) const ATTACHMENT_DEPTH_MAX: usize = 8;
