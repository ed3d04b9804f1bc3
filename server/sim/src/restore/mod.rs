//! Puts one area or one character back as it was, while the rest of the world stays as it is.
//!
//! Copying old entities into the present would double whatever has left them since: a chest would be full again, and
//! the thief would still have the loot, perhaps merged into other stacks or built into a wall. But things only ever
//! change hands within one *step*: one command, one timer or one call of a mechanic. So a restore undoes each step that
//! changed what it puts back, then each later step that changed what those did, and so on. No step is undone in part,
//! and so nothing is doubled or lost, whatever a mod's fields mean.
//!
//! The [`steps`] are found by replaying the journal, a [`RestorePlan`] follows them, and the one command that comes of
//! it is carried out by [`apply`].

mod apply;
mod plan;
mod steps;
mod summary;

use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position};

pub use self::plan::RestorePlan;
pub(crate) use self::steps::Watch;
pub use self::summary::Restored;
use crate::door::Attached;
use crate::save::saved;
use crate::text::Thousandths;
use crate::travel::Lot;
use crate::{Entity, Words};

/// What is to be put back. It displays as the words that `restore` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RestoreScope {
    /// A player's character, with what it held and its followers.
    Character(String),
    /// All that was within so many thousandths of a unit of a place, but for players and their followers.
    Area(Position, u32),
}

impl fmt::Display for RestoreScope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character(name) => formatter.write_str(&Words::escape(name)),
            Self::Area(centre, radius) => {
                let [x, z, radius] = [centre.x.into(), centre.z.into(), i64::from(*radius)].map(Thousandths);
                write!(formatter, "{x} {z} {radius}")
            }
        }
    }
}

/// What [`Command::Restore`](crate::Command::Restore) changes.
#[derive(Debug, Default, PartialEq)]
struct Patch {
    /// Absent players whose characters or things it changes.
    absent: Vec<String>,
    /// As they are to be.
    entities: Vec<Arc<Entity>>,
    removed: Vec<EntityId>,
    /// Of players who are otherwise left as they are.
    components: Vec<ComponentPatch>,
    /// What is in another world now, and must not come back.
    gone: Vec<Lot>,
}

saved!(Patch { 1: absent, 2: entities, 3: removed, 4: components, 5: gone });

#[derive(Debug, PartialEq)]
struct ComponentPatch {
    player: EntityId,
    name: Arc<str>,
    state: Option<Attached>,
}

saved!(ComponentPatch { 1: player, 2: name, 3: state });

fn is_player(entity: &Entity) -> bool {
    entity.parts.player.is_some()
}
