//! Says what a restore changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use coldflame_protocol::EntityId;

use super::Patch;
use super::draft::{Draft, carrier};
use super::trace::Trace;
use crate::state::Entity;
use crate::world::World;
use crate::world::stacks::count_of;
use crate::world::steps::owner;

/// How many units there are of each prefab.
pub type Things = BTreeMap<String, u64>;

/// What a restore changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// What is put back as it was. A character goes by its name.
    pub changed: Things,
    /// What had gone, and comes back.
    pub returned: Things,
    /// What goes from where it is now.
    pub removed: Things,
    /// The other players who give something back or get something back.
    pub players: BTreeSet<String>,
    /// The units that each player loses: of what they carry or lead, and of what they have built or put away.
    pub losses: BTreeMap<String, Things>,
    /// Those that each gets.
    pub gains: BTreeMap<String, Things>,
    /// The units that cannot be taken back, and so are not put back.
    pub left_out: Things,
    /// Those that cannot be taken back, and are made anew.
    pub remade: Things,
}

impl Restored {
    pub(super) fn of(patch: &Patch, draft: &Draft<'_>, trace: &Trace) -> Self {
        let (mut restored, present, mut balances) = (Self::default(), draft.present, Balances::default());
        for (id, then) in &draft.changed {
            let (now, then, keeper) = (present.entity(*id), then.as_ref(), trace.keepers.get(id).copied());
            let Some(entity) = now.or(then).filter(|it| !it.is_player() || Some(*id) == trace.character()) else {
                continue;
            };
            if count_of(present.world, entity).is_none() {
                let things = match (now, then) {
                    (None, _) => &mut restored.returned,
                    (_, None) => &mut restored.removed,
                    _ => &mut restored.changed,
                };
                let noun = entity.player_name().unwrap_or(present.world.prefab_name(entity));
                *things.entry(noun.to_owned()).or_default() += 1;
            }
            if let Some(now) = now {
                balances.add(present.world, trace, now, carrier(now, |id| present.entity(id)), keeper, -1);
            }
            if let Some(then) = then {
                let stays = now.is_some_and(|now| (now.holder(), now.location()) == (then.holder(), then.location()));
                let (carrier, keeper) = (carrier(then, |id| draft.entity(id)), keeper.filter(|_| stays));
                balances.add(present.world, trace, then, carrier, keeper, 1);
            }
        }
        if !patch.tiles.is_empty() {
            *restored.changed.entry("tile".into()).or_default() += patch.tiles.len() as u64;
        }
        for ((is_in_scope, prefab), balance) in balances.of_stacks {
            let things = match balance {
                ..0 => &mut restored.removed,
                _ if !is_in_scope => continue,
                0 => &mut restored.changed,
                1.. => &mut restored.returned,
            };
            *things.entry(prefab.to_owned()).or_default() += balance.unsigned_abs().max(1) as u64;
        }

        let name = |id: EntityId| Some(present.entity(id)?.player_name()?.to_owned());
        for ((player, prefab), balance) in balances.of_players.into_iter().filter(|(_, balance)| *balance != 0) {
            let Some(player) = name(player) else { continue };
            let side = if balance < 0 { &mut restored.losses } else { &mut restored.gains };
            side.entry(player).or_default().insert(prefab.to_owned(), balance.unsigned_abs() as u64);
        }
        let (traders, character) =
            (restored.losses.keys().chain(restored.gains.keys()), trace.character().and_then(name));
        let others = traders.cloned().chain(patch.components.iter().filter_map(|component| name(component.player)));
        restored.players = others.filter(|player| Some(player) != character.as_ref()).collect();
        restored
    }
}

/// How many more units of each prefab there will be.
#[derive(Default)]
struct Balances<'a> {
    of_players: BTreeMap<(EntityId, &'a str), i128>,
    /// Outside the scope, and inside it.
    of_stacks: BTreeMap<(bool, &'a str), i128>,
}

impl<'a> Balances<'a> {
    fn add(
        &mut self,
        world: &'a World,
        trace: &Trace,
        entity: &Entity,
        carrier: Option<&Entity>,
        keeper: Option<EntityId>,
        sign: i128,
    ) {
        let (prefab, count) = (world.prefab_names()[usize::from(entity.prefab.0)].as_str(), count_of(world, entity));
        let (carrier, units) = (carrier.unwrap_or(entity), sign * i128::from(count.map_or(1, |count| count as u64)));
        if let Some(player) = owner(world, carrier).or(keeper).filter(|_| !entity.is_player()) {
            *self.of_players.entry((trace.present_id(player), prefab)).or_default() += units;
        }
        if count.is_some() {
            *self
                .of_stacks
                .entry((trace.covers_place(owner(world, carrier), carrier.location()), prefab))
                .or_default() += units;
        }
    }
}

/// A line for each kind of change.
impl fmt::Display for Restored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        let mut list = |what: &str, things: &Things| {
            let item = |(noun, count): (&String, &u64)| match count {
                1 => noun.clone(),
                count => format!("{count} × {noun}"),
            };
            if !things.is_empty() {
                lines.push(format!("{what}: {}", Vec::from_iter(things.iter().map(item)).join(", ")));
            }
        };
        list("put back", &self.changed);
        list("brought back", &self.returned);
        list("removed", &self.removed);
        self.losses.iter().for_each(|(player, things)| list(&format!("{player} loses"), things));
        self.gains.iter().for_each(|(player, things)| list(&format!("{player} gets"), things));
        list("left out, as it cannot be taken back (--remake makes it anew)", &self.left_out);
        list("made anew", &self.remade);
        if !self.players.is_empty() {
            lines.push(format!("players affected: {}", Vec::from_iter(self.players.iter().cloned()).join(", ")));
        }
        if lines.is_empty() {
            formatter.write_str("nothing had changed")
        } else {
            formatter.write_str(&lines.join("\n"))
        }
    }
}
