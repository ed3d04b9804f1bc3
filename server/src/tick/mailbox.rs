//! The place where the tick leaves a client's next packet.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use atomic_waker::AtomicWaker;
use parking_lot::Mutex;

/// A queue of one, for one writer and one reader. A channel would do, but it spreads over several cache lines, all cold
/// by the next tick. While this is full, frames gather in the host and then leave in one packet.
pub(super) struct Mailbox<T> {
    /// The writer locks it only while it is empty and the reader only while it is full, so neither ever waits.
    item: Mutex<Option<T>>,
    is_full: AtomicBool,
    reader: AtomicWaker,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self { item: Mutex::new(None), is_full: AtomicBool::new(false), reader: AtomicWaker::new() }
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
        self.reader.wake();
    }

    pub(super) async fn take(&self) -> T {
        poll_fn(|context| {
            if !self.is_full() {
                self.reader.register(context.waker());
            }
            let Some(item) = self.is_full().then(|| self.item.lock().take()).flatten() else { return Poll::Pending };
            self.is_full.store(false, Ordering::Release);
            Poll::Ready(item)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[tokio::test]
    async fn a_waiting_reader_is_woken_and_makes_room() {
        let mailbox = Arc::new(Mailbox::default());
        let reader = tokio::spawn({
            let mailbox = Arc::clone(&mailbox);
            async move { [mailbox.take().await, mailbox.take().await] }
        });
        for item in [1, 2] {
            tokio::task::yield_now().await;
            assert!(!mailbox.is_full());
            mailbox.put(item);
            assert!(mailbox.is_full());
        }
        assert_eq!(reader.await.unwrap(), [1, 2]);
    }
}
