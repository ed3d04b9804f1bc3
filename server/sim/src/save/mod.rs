//! Worlds and commands as bytes that every later release can read. `docs/storage.md` describes the format.

pub(crate) mod encoding;
mod values;

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;

pub(crate) use self::encoding::{Decoder, Encoder, Saved, saved};
use crate::content::{FileError, Source};
use crate::door::Registry;
use crate::entities::Entities;
use crate::world::State;
use crate::{Callbacks, Command, Content, World};

/// The version of the bytes of snapshots and commands.
pub const SAVE_FORMAT: u32 = 1;

/// The version of the rules. It rises whenever the same commands would lead to another world, as a journal can only be
/// replayed under its own.
pub const RULES_VERSION: u32 = 1;

/// No real counter gets here, and below it no sum of the rules overflows.
const COUNTER_MAX: u64 = 1 << 62;

/// Why a save cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are not a save; the text says where they go wrong.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// A later release wrote it, in this format.
    #[error("the save has format {0} and this release reads up to {SAVE_FORMAT}; use the release that wrote it")]
    Newer(u32),
    /// It names a persist rule or vanish hook that nobody has registered.
    #[error("the save uses the callback `{0}`, which is not registered")]
    UnknownCallback(String),
    /// The content stored with it cannot be read.
    #[error("the save's content cannot be read: {0}")]
    Content(#[from] FileError),
    /// Its mods cannot be loaded, or its content needs a mechanic that this program lacks.
    #[error("the save's rules cannot be loaded: {0}")]
    Mechanics(String),
}

impl From<minicbor::decode::Error> for LoadError {
    fn from(error: minicbor::decode::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// A world between two ticks, frozen. Taking one is quick; encoding it can be left to another thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub(crate) state: State,
    pub(crate) content: Arc<Source>,
    pub(crate) entities: Entities,
}

saved!(Snapshot { 1: state, 2: content, 3: entities });

impl Snapshot {
    /// The number of the first tick that the world has not yet run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The bytes that [`World::load`] reads. Equal worlds give equal bytes.
    pub fn encode(self) -> Vec<u8> {
        encode(|out| self.save(out))
    }

    /// The hash of a snapshot's bytes, which stands for the whole world.
    pub fn hash_of(bytes: &[u8]) -> u64 {
        xxhash_rust::xxh3::xxh3_64(bytes)
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        decode(bytes)
    }

    /// Checks what the rules take for granted, so that no file can make them panic or loop.
    pub(crate) fn check(&self, callbacks: &Callbacks, registry: &Registry) -> Result<(), LoadError> {
        let state = &self.state;
        let counters = [state.tick, state.time, state.last_id, state.next_order, state.sweeps, state.day_skipped];
        if counters.iter().any(|counter| *counter > COUNTER_MAX) || state.terrain.edge > COORDINATE_MAX as u32 {
            return Err(LoadError::Damaged("a counter or the world's edge is out of range".into()));
        }
        let everyone = || self.entities.iter().chain(state.away());
        if let Some(entity) = everyone().find(|entity| !state.is_sound(entity, state.last_id)) {
            return Err(LoadError::Damaged(format!("entity {} is impossible", entity.id)));
        }
        let mut away = BTreeSet::new();
        let double = state.away().find(|entity| self.entities.get(entity.id).is_some() || !away.insert(entity.id));
        let misnamed = state.absent.iter().find_map(|(name, entity)| {
            (entity.parts.player.as_ref().and_then(|player| player.account.as_ref()) != Some(name)).then_some(entity)
        });
        if let Some(entity) = double.or(misnamed) {
            return Err(LoadError::Damaged(format!("the absent player {} is impossible", entity.id)));
        }
        let rules =
            state.corpse_manager.sources.values().filter(|rule| !callbacks.persist_rules.contains_key(&rule.key));
        // The hook of a mod that has been taken away is kept, as its state is.
        let hooks = everyone().filter_map(|entity| entity.parts.vanish.as_ref()?.hook.as_ref());
        let hooks =
            hooks.filter(|hook| state.mechanics.is_empty() && !registry.knows_vanish_hook(&hook.key, callbacks));
        match rules.chain(hooks).next() {
            Some(callback) => Err(LoadError::UnknownCallback(crate::text::printable(&callback.key))),
            None => Ok(()),
        }
    }
}

impl World {
    /// Freezes the world. Call it between [`World::advance`] and the next command.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            state: self.state.clone(),
            content: Arc::clone(self.content.source()),
            entities: self.entities.clone(),
        }
    }

    /// Freezes the world, and gives a function that makes a copy of it. The slow half can so run on another thread.
    pub fn fork(&self) -> impl FnOnce() -> Self + Send + use<> {
        let (snapshot, content) = (self.snapshot(), Arc::clone(&self.content));
        let (registry, callbacks) = (Arc::clone(&self.registry), self.callbacks.clone());
        move || Self::assemble(snapshot, content, registry, callbacks)
    }

    /// As [`Self::fork`], for any number of copies.
    #[doc(hidden)]
    pub fn forks(&self) -> impl Fn() -> Self + Send + use<> {
        let (snapshot, content) = (self.snapshot(), Arc::clone(&self.content));
        let (registry, callbacks) = (Arc::clone(&self.registry), self.callbacks.clone());
        move || Self::assemble(snapshot.clone(), Arc::clone(&content), Arc::clone(&registry), callbacks.clone())
    }

    /// A hash of the whole world, the same on every machine.
    pub fn hash(&self) -> u64 {
        Snapshot::hash_of(&self.snapshot().encode())
    }

    /// The world that a snapshot's bytes describe, under the content that it had. It goes on exactly as that one would.
    pub fn load(bytes: &[u8], callbacks: Callbacks) -> Result<Self, LoadError> {
        let snapshot = Snapshot::decode(bytes)?;
        let built_in = Some(Content::built_in()).filter(|built_in| *built_in.source() == snapshot.content);
        let content = built_in.map_or_else(|| Content::from_source(Arc::clone(&snapshot.content)), Ok)?;
        let registry = Registry::unchecked(&callbacks, &content).map_err(LoadError::Mechanics)?;
        snapshot.check(&callbacks, &registry)?;
        if let Some(key) = content.vanish_hooks().find(|key| !registry.knows_vanish_hook(key, &callbacks)) {
            return Err(LoadError::UnknownCallback(crate::text::printable(key)));
        }
        content.check_against(&registry, &callbacks).map_err(|error| LoadError::Mechanics(error.to_string()))?;
        Ok(Self::assemble(snapshot, content, registry, callbacks))
    }

    /// Moves the tick number on to `tick`, if that is later, without running anything.
    pub(crate) fn skip_to(&mut self, tick: u64, last_id: u64) {
        self.state.tick = self.state.tick.max(tick.min(COUNTER_MAX / 2));
        self.state.last_id = self.state.last_id.max(last_id.min(COUNTER_MAX / 2));
        self.changes.rewound = true;
    }

    /// The highest entity id that has been given out.
    pub fn last_id(&self) -> u64 {
        self.state.last_id
    }
}

/// Commands as a journal stores them.
pub fn encode_commands(commands: &[Command]) -> Vec<u8> {
    encode(|out| encoding::save_list(out, commands))
}

/// Reads what [`encode_commands`] wrote, in this release or any before.
pub fn decode_commands(bytes: &[u8]) -> Result<Vec<Command>, LoadError> {
    decode(bytes)
}

pub(crate) fn encode_one(value: &impl Saved) -> Vec<u8> {
    encode(|out| value.save(out))
}

fn encode(save: impl FnOnce(&mut Encoder)) -> Vec<u8> {
    let mut out = Encoder::new(Vec::new());
    SAVE_FORMAT.save(&mut out);
    save(&mut out);
    out.into_writer()
}

pub(crate) fn decode<T: Saved>(bytes: &[u8]) -> Result<T, LoadError> {
    let mut input = Decoder::new(bytes);
    let value = match input.u32()? {
        0 => return Err(LoadError::Damaged("it has no format".into())),
        1..=SAVE_FORMAT => T::load(&mut input)?,
        newer => return Err(LoadError::Newer(newer)),
    };
    if input.position() < bytes.len() {
        return Err(LoadError::Damaged("bytes follow its end".into()));
    }
    Ok(value)
}
