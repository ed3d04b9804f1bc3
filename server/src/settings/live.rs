//! The settings in force, which a reload replaces.

use std::sync::Arc;

use tokio::sync::watch;

use super::Settings;

/// A handle that can only read them.
#[derive(Clone)]
pub(crate) struct LiveSettings(watch::Receiver<Arc<Settings>>);

impl LiveSettings {
    /// Follows what is sent to `in_force`.
    pub(crate) fn of(in_force: &watch::Sender<Arc<Settings>>) -> Self {
        Self(in_force.subscribe())
    }

    pub(crate) fn get(&self) -> Arc<Settings> {
        Arc::clone(&self.0.borrow())
    }
}
