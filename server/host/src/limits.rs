//! The host's limits, each with its reason.

/// Frames that may wait for a client, beyond its largest one. Past this, a fresh view is cheaper than catching up.
pub(crate) const BACKLOG_BYTES_MAX: usize = 128 * 1024;

/// A client that has taken nothing for this long is dropped: 30 s.
pub(crate) const STALL_TICKS_MAX: u64 = 900;
