//! The place where the tick leaves a client's next packet.

use std::future::poll_fn;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

/// A queue of one, for one reader. A channel would do, but it spreads over several cache lines, all cold by the next
/// tick. While this is full, frames gather in the outbox and then leave in one packet.
pub(crate) struct Mailbox<T>(Mutex<Slot<T>>);

struct Slot<T> {
    item: Option<T>,
    reader: Option<Waker>,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self(Mutex::new(Slot { item: None, reader: None }))
    }
}

impl<T> Mailbox<T> {
    /// Leaves what `make` gives, if there is room, and says whether there was. It never waits, even for the reader.
    pub(crate) fn offer(&self, make: impl FnOnce() -> Option<T>) -> bool {
        let Some(mut slot) = self.0.try_lock().filter(|slot| slot.item.is_none()) else { return false };
        slot.item = make();
        let reader = if slot.item.is_some() { slot.reader.take() } else { None };
        drop(slot);
        reader.into_iter().for_each(Waker::wake);
        true
    }

    pub(super) async fn take(&self) -> T {
        poll_fn(|context| {
            let mut slot = self.0.lock();
            if slot.item.is_none() {
                slot.reader = Some(context.waker().clone());
            }
            slot.item.take().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[tokio::test]
    async fn a_waiting_reader_is_woken_and_nothing_is_made_for_a_full_mailbox() {
        let mailbox = Arc::new(Mailbox::default());
        let reader = tokio::spawn({
            let mailbox = Arc::clone(&mailbox);
            async move { [mailbox.take().await, mailbox.take().await] }
        });
        tokio::task::yield_now().await;
        assert!(mailbox.offer(|| None));
        assert!(mailbox.offer(|| Some(1)));
        assert!(!mailbox.offer(|| unreachable!("it would be lost")));
        tokio::task::yield_now().await;
        assert!(mailbox.offer(|| Some(2)));
        assert_eq!(reader.await.unwrap(), [1, 2]);
    }
}
