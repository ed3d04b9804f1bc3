//! Rust code that the rules call: persist sources' rules, vanish hooks, and whole mechanics.
//!
//! A callback keeps no state and sees only the world that it is handed. The world holds just its key and parameters,
//! which is what lets it be saved and replayed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use coldflame_protocol::EntityId;

use crate::door::{Mechanic, ModLoader};
use crate::mechanics::{corpses, spawner};
use crate::save::saved;
use crate::{Entity, World};

pub(crate) type PersistRule = Arc<dyn Fn(&World, &Entity, &[String]) -> bool + Send + Sync>;
pub(crate) type VanishHook = Arc<dyn Fn(&mut World, EntityId, &[String]) + Send + Sync>;

/// Names a registered callback, and what to pass it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Callback {
    pub(crate) key: String,
    pub(crate) parameters: Vec<String>,
}

saved!(Callback { 1: key, 2: parameters });

impl Callback {
    /// The callback that is registered under `key`.
    pub fn new(key: impl Into<String>, parameters: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { key: key.into(), parameters: parameters.into_iter().map(Into::into).collect() }
    }

    /// The persist rule that wants these creatures and their corpses.
    pub fn kinds(kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(KINDS, kinds)
    }

    /// The persist rule that wants these creatures, and their corpses until they are `ticks` old.
    pub fn fresh_kinds(ticks: u64, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(FRESH_KINDS, [ticks.to_string()].into_iter().chain(kinds.into_iter().map(Into::into)))
    }

    /// How long it keeps a corpse, if it is the rule `fresh-kinds`.
    pub(crate) fn fresh_ticks(&self) -> Option<u32> {
        self.parameters.first().filter(|_| self.key == FRESH_KINDS)?.parse().ok()
    }

    /// The prefabs that it names, if it is one of the two rules that name any.
    pub(crate) fn named_kinds(&self) -> &[String] {
        match self.key.as_str() {
            KINDS => &self.parameters,
            FRESH_KINDS => self.parameters.get(1..).unwrap_or_default(),
            _ => &[],
        }
    }
}

pub(crate) const KINDS: &str = "kinds";
const FRESH_KINDS: &str = "fresh-kinds";

/// The callbacks that a world can use. The default set has the persist rules `kinds` and `fresh-kinds`, and the
/// vanish hook `take-crew`.
#[derive(Clone)]
pub struct Callbacks {
    pub(crate) persist_rules: BTreeMap<String, PersistRule>,
    pub(crate) vanish_hooks: BTreeMap<String, VanishHook>,
    pub(crate) mechanics: Vec<Mechanic>,
    pub(crate) mod_loader: Option<Arc<dyn ModLoader>>,
}

impl Default for Callbacks {
    fn default() -> Self {
        Self { persist_rules: BTreeMap::new(), vanish_hooks: BTreeMap::new(), mechanics: Vec::new(), mod_loader: None }
            .with_persist_rule(KINDS, corpses::is_of_kinds)
            .with_persist_rule(FRESH_KINDS, corpses::is_fresh_and_of_kinds)
            .with_vanish_hook("take-crew", spawner::take_members)
    }
}

impl Callbacks {
    /// Adds a mechanic's rules. A journal replays only with the mechanics that it was written with.
    #[must_use]
    pub fn with_mechanic(mut self, mechanic: Mechanic) -> Self {
        self.mechanics.push(mechanic);
        self
    }

    /// Lets the world run the mods of its content.
    #[must_use]
    pub fn with_mod_loader(self, loader: impl ModLoader + 'static) -> Self {
        Self { mod_loader: Some(Arc::new(loader)), ..self }
    }

    /// Registers a rule that says of a creature, or of a corpse, whether it is wanted.
    #[must_use]
    pub fn with_persist_rule(
        mut self,
        key: &str,
        rule: impl Fn(&World, &Entity, &[String]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.persist_rules.insert(key.to_owned(), Arc::new(rule));
        self
    }

    /// Registers a hook that runs as an entity vanishes, while it is still there. It may [`World::apply`] commands.
    #[must_use]
    pub fn with_vanish_hook(
        mut self,
        key: &str,
        hook: impl Fn(&mut World, EntityId, &[String]) + Send + Sync + 'static,
    ) -> Self {
        self.vanish_hooks.insert(key.to_owned(), Arc::new(hook));
        self
    }
}

impl fmt::Debug for Callbacks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.persist_rules.keys()).entries(self.vanish_hooks.keys()).finish()
    }
}
