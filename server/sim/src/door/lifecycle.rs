//! A mechanic's life in a world: starting, migrating, and being switched off when it keeps failing.

use std::sync::Arc;
use std::time::Duration;

use coldflame_protocol::{EntityId, TICKS_PER_SECOND, Value};

use super::{Occasion, Registry};
use crate::limits::FAULTS_MAX;
use crate::save::saved;
use crate::text::{quoted, suggestion};
use crate::{Entity, World};

/// What a world keeps of a mechanic that has a version or has failed, even once that is taken away.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Installed {
    version: String,
    is_off: bool,
    /// Each fault is forgiven a second after the one before it. This is the tick by which all are.
    forgiven_at: u64,
}

saved!(Installed { 1: version, 2: is_off, 3: forgiven_at });

/// How a mechanic or mod is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MechanicStatus {
    /// Its name.
    pub name: String,
    /// Its version, or empty.
    pub version: String,
    /// Whether it is being called.
    pub is_on: bool,
    /// How often it has been called since this world was loaded.
    pub calls: u64,
    /// How many of those failed.
    pub faults: u64,
    /// How long they took, as far as it [says](super::Game::report_time).
    pub time: Duration,
}

impl World {
    /// The mechanics and mods, in the order that they were registered.
    pub fn mechanics(&self) -> impl Iterator<Item = MechanicStatus> {
        let listed = self.registry.mechanics.iter().enumerate().filter(|(_, mechanic)| !mechanic.is_unlisted);
        listed.map(|(place, mechanic)| {
            let usage = self.calls.usage.get(place).copied().unwrap_or_default();
            let (name, version) = (mechanic.name.clone(), mechanic.version.clone());
            let (calls, faults, time) = (usage.calls, usage.faults, usage.time);
            MechanicStatus { name, version, is_on: self.is_on(place), calls, faults, time }
        })
    }

    #[inline]
    pub(super) fn is_on(&self, mechanic: usize) -> bool {
        !self.state.mechanics.get(&self.registry.mechanics[mechanic].name).is_some_and(|installed| installed.is_off)
    }

    pub(crate) fn switch(&mut self, name: &str, on: bool) -> Result<(), String> {
        let names = || self.registry.mechanics.iter().filter(|each| !each.is_unlisted).map(|each| each.name.as_str());
        if !names().any(|known| known == name) {
            return Err(format!("there is no mod {}{}", quoted(name), suggestion(name, names())));
        }
        let installed = self.state.mechanics.entry(name.to_owned()).or_default();
        (installed.is_off, installed.forgiven_at) = (!on, 0);
        self.wake_dormant_timers();
        Ok(())
    }

    /// New content may have mended them.
    pub(crate) fn switch_all_on(&mut self) {
        self.state.mechanics.values_mut().for_each(|installed| (installed.is_off, installed.forgiven_at) = (false, 0));
        self.wake_dormant_timers();
    }

    /// Says whether that switched it off.
    pub(super) fn count_fault(&mut self, name: &str) -> bool {
        let Some(place) = self.registry.mechanics.iter().position(|each| each.name == name && !each.is_unlisted) else {
            return false;
        };
        self.calls.usage_mut(place).faults += 1;
        let (now, second) = (self.state.tick, u64::from(TICKS_PER_SECOND));
        let installed = self.state.mechanics.entry(name.to_owned()).or_default();
        installed.forgiven_at = installed.forgiven_at.max(now).saturating_add(second);
        installed.forgiven_at - now > FAULTS_MAX * second && !std::mem::replace(&mut installed.is_off, true)
    }

    /// Tells each mechanic that is new to the world, or has another version than it last had. One that is new, or that
    /// `earlier` lacked, also hears of the players who are here already. Gives the first fault.
    pub(crate) fn start_mechanics(&mut self, earlier: Option<&Registry>) -> Option<String> {
        let (registry, earlier_stops) = (Arc::clone(&self.registry), self.calls.stops.len());
        for (place, mechanic) in registry.mechanics.iter().enumerate().filter(|(_, each)| !each.version.is_empty()) {
            let tell = |world: &mut Self, event, id, arguments: &[Value]| {
                for hook in registry.listeners.get(event).into_iter().flatten().filter(|hook| hook.mechanic == place) {
                    if world.applies(hook, id) {
                        world.call(hook, Occasion::Bulk, id, arguments).ok();
                    }
                }
            };
            let installed = self.state.mechanics.entry(mechanic.name.clone()).or_default();
            let version = std::mem::replace(&mut installed.version, mechanic.version.clone());
            match &*version {
                "" => tell(self, "start", EntityId::WORLD, &[]),
                other if other != mechanic.version => tell(self, "migrate", EntityId::WORLD, &[other.into()]),
                _ => {}
            }
            let is_back =
                earlier.is_some_and(|earlier| earlier.mechanics.iter().all(|each| each.name != mechanic.name));
            if version.is_empty() || is_back {
                Vec::from_iter(self.players().map(Entity::id)).into_iter().for_each(|id| tell(self, "join", id, &[]));
            }
        }
        self.deliver_queued();
        self.calls.stops[earlier_stops..].iter().find_map(|stop| stop.fault.as_ref()).map(ToString::to_string)
    }
}
