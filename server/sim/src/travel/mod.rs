//! The world's half of travel between linked worlds: what leaves and arrives, and who wants to go.
//!
//! Each [`Crossing`] is one command, and the world knows the last that it has had. So one that has gone back in time is
//! put right by the very same commands, given again. The host keeps them, and decides when a journey may begin.

mod arrival;
mod crossing;
mod departure;
mod letters;
mod materials;
mod party;
mod serials;
mod stacks;

use std::sync::Arc;

use coldflame_protocol::{EntityId, Position};

pub use self::crossing::{Crossing, Head, Way};
use self::letters::Letter;
pub(crate) use self::materials::{Batch, Material};
pub(crate) use self::serials::{SerialRange, SerialSet, total};
pub(crate) use self::stacks::{COUNT, Counted, settle_restored, stack_limit};
use crate::limits::WISHES_PER_TICK_MAX;
use crate::mechanics::players;
use crate::restore::Cause;
use crate::save::saved;
use crate::text::{check_name, quoted};
use crate::{CommandError, Done, HistoryEvent, Snapshot, World};

/// A world's place in a cluster. Only `crossed` and `outbox` go back in a rollback.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Link {
    /// Empty unless it is linked.
    world: String,
    eras: Vec<Era>,
    /// How many units of stacks have been numbered.
    units: u64,
    crossed: Head,
    pub(crate) outbox: Vec<Arc<Letter>>,
}

saved!(Link { 1: world, 2: eras, 3: units, 4: crossed, 5: outbox });

/// The entity ids that one run of the server gave out. A restored backup gives ids out again, but in another era.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Era {
    first_id: u64,
    name: u64,
}

saved!(Era { 1: first_id, 2: name });

impl Link {
    /// For a new world that is to take this one's place.
    pub(crate) fn of_successor(&self) -> Self {
        Self { crossed: self.crossed, ..Self::default() }
    }

    /// For an earlier world that is taking the place of `now`.
    pub(crate) fn keep_up_with(&mut self, now: &Self) {
        (self.world, self.eras, self.units) = (now.world.clone(), now.eras.clone(), now.units);
    }

    /// Serials that nothing has had.
    fn new_serials(&mut self, count: u64) -> SerialRange {
        let first = self.units;
        self.units = first.saturating_add(count);
        SerialRange { era: !self.eras.last().map_or(0, |era| era.name), first, end: self.units }
    }

    /// What stands for an id of this world's in every world.
    pub(crate) fn passport(&self, id: EntityId) -> SerialRange {
        let earlier = &self.eras[..self.eras.partition_point(|era| era.first_id <= id.0)];
        SerialRange { era: earlier.last().map_or(0, |era| era.name), first: id.0, end: id.0.saturating_add(1) }
    }
}

/// A player who is to travel, if the cluster allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wish {
    /// The player.
    pub name: String,
    /// The world.
    pub to: String,
    /// The place there, if not its spawn point.
    pub at: Option<Position>,
}

impl World {
    /// Its name in its cluster, if it is linked to other worlds.
    #[inline]
    pub fn linked_as(&self) -> Option<&str> {
        Some(self.state.link.world.as_str()).filter(|name| !name.is_empty())
    }

    /// The last crossing that it has had.
    #[doc(hidden)]
    pub fn crossed(&self) -> Head {
        self.state.link.crossed
    }

    pub(crate) fn link(&mut self, world: &str, run: u64) {
        let link = &mut self.state.link;
        world.clone_into(&mut link.world);
        if !world.is_empty() {
            // The same whichever backup from before the first link is restored.
            let first = Era { first_id: 0, name: Snapshot::hash_of(world.as_bytes()) };
            link.eras.extend(link.eras.is_empty().then_some(first));
            link.eras.push(Era { first_id: self.state.last_id + 1, name: run });
        }
        self.place_ways_out();
    }

    /// Places what the preset has for a linked world, unless that is there already.
    pub(crate) fn place_ways_out(&mut self) {
        let content = Arc::clone(&self.content);
        let Some(preset) = content.presets.get(self.preset()).filter(|_| self.linked_as().is_some()) else { return };
        let is_missing = |name: &str| {
            self.prefab_named(name).is_some_and(|prefab| self.index.by_prefab[usize::from(prefab.0)].is_empty())
        };
        for place in Vec::from_iter(preset.linked.iter().filter(|place| is_missing(place.prefab.get_ref()))) {
            crate::mechanics::terrain::put(self, place);
        }
        self.deliver_queued();
    }

    /// It cannot fail, as the ledger has it already. The text says if its payload could not be used.
    pub(crate) fn cross(&mut self, crossing: &Crossing, again: bool) -> Done {
        let Crossing { way, world, name, payload, .. } = crossing;
        self.state.link.crossed = crossing.into();
        let outcome = match way {
            Way::Left | Way::Came => self.cross_with_character(crossing, again),
            Way::Sent => self.strike_letter(payload),
            Way::Heard => self.deliver_letter(world, payload, again),
        };
        let what = if name.is_empty() { "a message".into() } else { quoted(name) };
        Done {
            text: outcome.err().map(|why| format!("what crossed with {what} cannot be used: {why}")),
            ..Done::default()
        }
    }

    fn cross_with_character(&mut self, crossing: &Crossing, again: bool) -> Result<(), String> {
        let (Crossing { world, name, payload, .. }, has_left) = (crossing, crossing.way == Way::Left);
        let party = party::Party::decode(payload)?;
        if let Some(watch) = &mut self.calls.watch {
            watch.note_cause(if has_left { Cause::Departure } else { Cause::Arrival { last_id: self.state.last_id } });
        }
        let outcome = if has_left { Ok(self.depart(name, &party)) } else { self.arrive(name, party) };
        let (position, text) = (outcome?, format!("{} {world}", if has_left { "to" } else { "from" }));
        if !again && self.playback() == crate::door::Playback::Live {
            let event = HistoryEvent { player: Some(name.clone()), position, ..HistoryEvent::new("travel", text) };
            self.changes.history.push(event);
        }
        Ok(())
    }

    /// Has the player travel, if the entity is a portal. Says whether it is.
    pub(crate) fn use_portal(&mut self, player: EntityId, id: EntityId) -> Result<bool, CommandError> {
        let Some(portal) = self.entity(id).and_then(|entity| self.prefab(entity).portal.clone()) else {
            return Ok(false);
        };
        players::check_reach(self, player, id, self.rules().players.reach.get())?;
        self.check_can_travel(player).map_err(CommandError::Declined)?;
        self.ask("use", id, &mut [player.into()])?;
        self.wish(player, portal.to.get_ref(), portal.place())?;
        Ok(true)
    }

    /// Gives the player's name.
    pub(crate) fn check_can_travel(&self, player: EntityId) -> Result<String, String> {
        self.linked_as().ok_or("this world is not linked to any other")?;
        let account = self.entity(player).and_then(|entity| entity.parts.player.as_ref()?.account.clone());
        account.ok_or_else(|| "only a player who has joined can travel".into())
    }

    pub(crate) fn wish(&mut self, player: EntityId, to: &str, at: Option<Position>) -> Result<(), String> {
        let name = check_name(to).and_then(|()| self.check_can_travel(player))?;
        if self.changes.wishes.len() < WISHES_PER_TICK_MAX {
            self.changes.wishes.push(Wish { name, to: to.to_owned(), at });
        }
        Ok(())
    }
}
