//! The `[storage]` table of the settings.

use coldflame_sim::content::Count;
use serde::{Deserialize, Serialize};

/// How often the world is saved whole, and how much of its past is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StorageSettings {
    /// The time between snapshots, which is the most that a recovery has to replay.
    pub snapshot_seconds: Count<1, 3600>,
    /// The time between hashes of the world, which is how closely `replay --verify` can place a difference.
    pub hash_seconds: Count<1, 3600>,
    /// How far back history is kept.
    pub keep_hours: Count<1, 1_000_000>,
    /// The size above which old snapshots are thinned, and then the oldest history goes early. The newest two snapshots always stay.
    pub keep_megabytes: Count<1, 10_000_000>,
}

impl Default for StorageSettings {
    fn default() -> Self {
        Self {
            snapshot_seconds: Count(120),
            hash_seconds: Count(10),
            keep_hours: Count(72),
            keep_megabytes: Count(2000),
        }
    }
}
