//! A connection's deadline.

use std::pin::Pin;
use std::task::Context;
use std::time::Instant;

use tokio::time::{Sleep, sleep_until};

#[derive(Default)]
pub(super) struct Alarm(Option<Pin<Box<Sleep>>>);

impl Alarm {
    /// Has the task woken by the deadline. An earlier alarm is left to ring, which costs less than moving it each time.
    pub(super) fn ring_by(&mut self, deadline: Option<Instant>, context: &mut Context<'_>) {
        self.0.take_if(|alarm| alarm.is_elapsed());
        let Some(deadline) = deadline.map(Into::into) else { return };
        if self.0.as_ref().is_none_or(|alarm| deadline < alarm.deadline())
            && self.0.insert(Box::pin(sleep_until(deadline))).as_mut().poll(context).is_ready()
        {
            self.0 = None;
            context.waker().wake_by_ref();
        }
    }
}
