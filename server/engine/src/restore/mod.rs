//! Puts one area or one character back as it was, while the rest of the world stays as it is.
//!
//! Copying old entities into the present would double whatever has left them since: a chest would be full again, and
//! the thief would still have the loot, perhaps merged into other stacks or built into a wall. But things only ever
//! change hands or form within one *step*: one command, one timer or one call of a mechanic. So a restore
//!
//! 1. replays the journal, while the world notes its steps;
//! 2. has a trace mark each unit that was in the scope, or passed through it, or was made from such a unit;
//! 3. works out on a draft of the present how to undo just what happened to those;
//! 4. and puts that in one command, which `apply` carries out.
//!
//! Units with no mark are never touched, but to be given back.

mod apply;
mod draft;
mod plan;
mod summary;
mod tiles;
mod trace;
mod transfers;
mod undo;

use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position};

pub use self::plan::RestorePlan;

pub(crate) use self::apply::apply;
pub use self::summary::{Restored, Things};
use crate::saved;
use crate::state::{Attached, Entity, Material, SerialRange, TileEdit};
use crate::text::{Thousandths, Words};
use crate::world::World;
use crate::world::steps::StepId;

/// What is to be put back. It displays as the words that `restore` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RestoreScope {
    /// A player's character, with what it held and its companions.
    Character(String),
    /// All that was within so many thousandths of a unit of a place, but for players and their companions. It is in
    /// the main zone unless it names another.
    Area(Position, u32, Option<String>),
}

impl fmt::Display for RestoreScope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character(name) => formatter.write_str(&Words::escape(name)),
            Self::Area(centre, radius, zone) => {
                if let Some(zone) = zone {
                    write!(formatter, "--zone {} ", Words::escape(zone))?;
                }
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
    /// Only without `accounts`: what is in another world now, and must not come back.
    gone: Vec<SerialRange>,
    /// Journals also have restores that did not count units, which lack these.
    accounts: Option<Accounts>,
    tiles: Vec<TileEdit>,
}

saved!(Patch { 1: absent, 2: entities, 3: removed, 4: components, 5: gone, 6: accounts, 7: tiles });

/// Where a patch's units come from.
#[derive(Debug, Default, PartialEq)]
struct Accounts {
    /// How many entity ids it takes.
    new_ids: u64,
    /// The units of a linked world that had been used up, and come back.
    revived: Vec<Material>,
    /// The steps that it undoes, for a later restore to know. `None` if one of them is itself a restore.
    undone: Option<Vec<StepId>>,
}

saved!(Accounts { 1: new_ids, 2: revived, 3: undone });

#[derive(Debug, PartialEq)]
struct ComponentPatch {
    player: EntityId,
    name: Arc<str>,
    state: Option<Attached>,
}

saved!(ComponentPatch { 1: player, 2: name, 3: state });

/// Has the world start or stop noting the steps that a [`RestorePlan`] follows. Call it between ticks.
pub fn watch_steps(world: &mut World, on: bool) {
    world.store.watch = on.then(Box::default);
}
