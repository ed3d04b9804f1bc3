//! Storage's limits, with their reasons.

use std::time::Duration;

use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::limits::ENTITIES_MAX;

/// How long recorded ticks wait for company. It leaves the disk 0.7 s of the 1 s that a crash may cost.
pub(super) const WRITE_INTERVAL: Duration = Duration::from_millis(300);

/// How long ticks wait in which nobody played and nothing was commanded. Each write costs the disk 8 KB or more.
pub(super) const IDLE_WRITE_INTERVAL: Duration = Duration::from_secs(20);

/// How many times further apart snapshots are while nobody plays. Such ticks replay in no time.
pub(super) const IDLE_SNAPSHOT_STRETCH: u64 = 10;

/// How long a disk that has failed is left alone.
pub(super) const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// A write that takes longer counts as a failure until it ends, so that nobody waits for ever on a hung disk.
pub(super) const WRITE_PATIENCE: Duration = Duration::from_secs(10);

/// The most journal that waits in memory for a failing disk: hours of ordinary play. Past it, history gets a gap.
pub(super) const BACKLOG_BYTES_MAX: usize = 64 << 20;

/// The most that one tick counts towards that. A rollback holds a whole world, which is no sign of a failing disk.
pub(super) const BACKLOG_BYTES_PER_TICK_MAX: usize = BACKLOG_BYTES_MAX / 8;

/// How many times further apart old snapshots may be, to make room: half an hour at the default interval.
pub(super) const THINNED_SNAPSHOT_STRETCH: u64 = 15;

/// The most worlds that wait to be encoded: one that came by itself, and a save behind it.
pub(super) const FROZEN_WORLDS_MAX: usize = 2;

/// The most records that wait for the disk, which is tens of thousands of new players.
pub(super) const RECORD_BYTES_MAX: usize = 16 << 20;

/// What an item in the queue is taken to cost beside its bytes.
pub(super) const ITEM_OVERHEAD_BYTES: usize = 128;

/// The most callers who wait for one write: every player and a console's batch together, several times over.
pub(super) const WAITERS_MAX: usize = 65_536;

/// The most rollbacks, backups and listings that read the file at once. A rollback holds a whole world.
pub(super) const READERS_MAX: usize = 3;

/// The most searches that read the file at once. They have places of their own, so that no backup holds them up.
pub(super) const SEARCHES_MAX: usize = 4;

/// A reader of the live feed is handed about this many events at a time, and at most a block more.
pub(super) const FEED_PAGE_EVENTS: usize = 256;

/// The most looks at past worlds that wait for their turn. Each open map asks for one or two at a time.
pub(super) const LOOKS_WAITING_MAX: usize = 32;

/// The time between the past worlds that are kept for the map, and so the most that a step backwards replays.
pub(super) const KEYFRAME_TICKS: u64 = 4 * TICKS_PER_SECOND as u64;

/// The most that are kept from one snapshot on: enough to reach the next, at the default interval.
pub(super) const KEYFRAMES_MAX: usize = 32;

/// The most snapshots that they are kept for. Each takes as much memory as the world does.
pub(super) const STRETCHES_MAX: usize = 3;

/// How long they are kept once nobody looks.
pub(super) const VIEWER_MEMORY: Duration = Duration::from_secs(120);

/// The longest trail, as it takes a replay, and the least time between its points.
pub(super) const TRAIL_TICKS_MAX: u64 = 300 * TICKS_PER_SECOND as u64;
pub(super) const TRAIL_POINT_TICKS: u64 = 6;

/// The most ticks whose times a timeline is given. Three days have some 2,200 snapshots.
pub(super) const CLOCK_POINTS_MAX: usize = 2500;

/// How many pages a backup copies between two reports of its progress.
pub(super) const PAGES_PER_COPY: i32 = 1024;

/// How many rows of the journal are read at a time. A long read would keep the write-ahead log from being reused.
pub(super) const ROWS_PER_READ: u32 = 256;

/// What the write-ahead log is cut back to after a large snapshot has passed through it.
pub(super) const LOG_BYTES_KEPT: u32 = 4 << 20;

/// The most pages handed back to the file system between two writes of the journal.
pub(super) const PAGES_PER_VACUUM: u32 = 2048;

/// How long a connection waits for another's lock, which in WAL mode is only ever held for a moment.
pub(super) const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// How often long work says how far it has come.
pub(super) const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// After a crash, ticks skip the time since the last write and this much more, in case the clock was set back.
pub(super) const SKIPPED_TICKS_MIN: u64 = 2 * TICKS_PER_SECOND as u64;

/// Ten years. A clock that claims more is wrong.
pub(super) const SKIPPED_TICKS_MAX: u64 = 10 * 365 * 86_400 * TICKS_PER_SECOND as u64;

/// After a crash, entity ids skip a whole world's worth, as one lost second may have filled it.
pub(super) const SKIPPED_IDS_MIN: u64 = ENTITIES_MAX as u64;

/// They skip this many more for each skipped tick, for play that went on while the disk was failing.
pub(super) const SKIPPED_IDS_PER_TICK: u64 = 10;
