//! The place where the tick leaves a client's next packet.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

/// A queue of one, for one writer and one reader. A channel would do, but it spreads over several cache lines, all cold
/// by the next tick. While this is full, frames gather in the host and then leave in one packet.
pub(super) struct Mailbox<T> {
    /// The writer locks it only while it is empty and the reader only while it is full, so neither ever waits.
    item: Mutex<Option<T>>,
    is_full: AtomicBool,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self { item: Mutex::new(None), is_full: AtomicBool::new(false) }
    }
}

impl<T> Mailbox<T> {
    /// If it is not, it stays so until the writer puts something in.
    pub(super) fn is_full(&self) -> bool {
        self.is_full.load(Ordering::Acquire)
    }

    /// The writer must have seen that it is not full.
    pub(super) fn put(&self, item: T) {
        *self.item.lock() = Some(item);
        self.is_full.store(true, Ordering::Release);
    }

    pub(super) fn take(&self) -> Option<T> {
        let item = self.is_full().then(|| self.item.lock().take())??;
        self.is_full.store(false, Ordering::Release);
        Some(item)
    }
}
