//! Worlds and commands as bytes that every later release can read. `docs/storage.md` describes the format.

pub(crate) mod encoding;

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::Position;
use coldflame_protocol::limits::COORDINATE_MAX;

pub(crate) use self::encoding::{Decoder, Encoder, Saved, saved};
use crate::content::{FileError, Source};
use crate::world::State;
use crate::{Callbacks, Changes, Command, Content, Entity, World};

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
}

impl From<minicbor::decode::Error> for LoadError {
    fn from(error: minicbor::decode::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// A world between two ticks, frozen. Taking one is quick; encoding it can be left to another thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    state: State,
    content: Arc<Source>,
    /// In any order until encoded.
    entities: Vec<Arc<Entity>>,
}

saved!(Snapshot { 1: state, 2: content, 3: entities });

impl Snapshot {
    /// The number of the first tick that the world has not yet run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The bytes that [`World::load`] reads. Equal worlds give equal bytes.
    pub fn encode(mut self) -> Vec<u8> {
        self.entities.sort_by_cached_key(|entity| entity.id);
        encode(|out| self.save(out))
    }

    /// The hash of a snapshot's bytes, which stands for the whole world.
    pub fn hash_of(bytes: &[u8]) -> u64 {
        xxhash_rust::xxh3::xxh3_64(bytes)
    }

    /// Checks what the rules take for granted, so that no file can make them panic or loop.
    fn check(&self, callbacks: &Callbacks) -> Result<(), LoadError> {
        let state = &self.state;
        let counters = [state.tick, state.time, state.last_id, state.next_order];
        let in_range = |at: Position| at.offset(0, 0, state.terrain.edge) == at;
        let is_sound = |entity: &Arc<Entity>| {
            entity.id.0 <= state.last_id
                && usize::from(entity.prefab.0) < state.prefab_names.all().len()
                && entity.tags.iter().all(|tag| usize::from(tag.0) < state.tag_names.all().len())
                && in_range(entity.position)
                && [&entity.id].into_iter().chain(&entity.children).is_sorted_by(|earlier, later| earlier < later)
        };
        if counters.iter().any(|counter| *counter > COUNTER_MAX) || state.terrain.edge > COORDINATE_MAX as u32 {
            return Err(LoadError::Damaged("a counter or the world's edge is out of range".into()));
        }
        if !self.entities.is_sorted_by(|earlier, later| earlier.id < later.id) {
            return Err(LoadError::Damaged("the entities are out of order".into()));
        }
        let everyone = || self.entities.iter().chain(state.absent.values());
        if let Some(entity) = everyone().find(|entity| !is_sound(entity)) {
            return Err(LoadError::Damaged(format!("entity {} is impossible", entity.id)));
        }
        let mut absent_ids = BTreeSet::new();
        for (name, entity) in &state.absent {
            let is_present = self.entities.binary_search_by_key(&entity.id, |entity| entity.id).is_ok();
            let account = entity.parts.player.as_ref().and_then(|player| player.account.as_ref());
            if is_present || !absent_ids.insert(entity.id) || account != Some(name) {
                return Err(LoadError::Damaged(format!("the absent player {} is impossible", entity.id)));
            }
        }
        let rules =
            state.corpse_manager.sources.values().filter(|rule| !callbacks.persist_rules.contains_key(&rule.key));
        let hooks = everyone().filter_map(|entity| entity.parts.vanish.as_ref()?.hook.as_ref());
        match rules.chain(hooks.filter(|hook| !callbacks.vanish_hooks.contains_key(&hook.key))).next() {
            Some(callback) => Err(LoadError::UnknownCallback(crate::text::printable(&callback.key))),
            None => Ok(()),
        }
    }
}

impl World {
    /// Freezes the world. Call it between [`World::advance`] and the next command.
    pub fn snapshot(&self) -> Snapshot {
        let (all, mut entities) = (Vec::from_iter(self.entities.values()), Vec::with_capacity(self.entities.len()));
        for batch in all.chunks(64) {
            // Raising a count is a memory barrier, so the processor would fetch them one by one. Reading them is not.
            std::hint::black_box(batch.iter().copied().map(Arc::strong_count).sum::<usize>());
            entities.extend(batch.iter().copied().cloned());
        }
        Snapshot { state: self.state.clone(), content: Arc::clone(self.content.source()), entities }
    }

    /// Freezes the world, and gives a function that makes a copy of it. The slow half can so run on another thread.
    pub fn fork(&self) -> impl FnOnce() -> Self + Send + use<> {
        let (Snapshot { state, entities, .. }, content) = (self.snapshot(), Arc::clone(&self.content));
        let callbacks = self.callbacks.clone();
        move || Self::assemble(state, entities, content, callbacks)
    }

    /// A hash of the whole world, the same on every machine.
    pub fn hash(&self) -> u64 {
        Snapshot::hash_of(&self.snapshot().encode())
    }

    /// The world that a snapshot's bytes describe, under the content that it had. It goes on exactly as that one would.
    pub fn load(bytes: &[u8], callbacks: Callbacks) -> Result<Self, LoadError> {
        let snapshot: Snapshot = decode(bytes)?;
        snapshot.check(&callbacks)?;
        let built_in = Some(Content::built_in()).filter(|built_in| *built_in.source() == snapshot.content);
        let content = built_in.map_or_else(|| Content::from_source(snapshot.content), Ok)?;
        if let Some(key) = content.vanish_hooks().find(|key| !callbacks.vanish_hooks.contains_key(*key)) {
            return Err(LoadError::UnknownCallback(crate::text::printable(key)));
        }
        Ok(Self::assemble(snapshot.state, snapshot.entities, content, callbacks))
    }

    /// Becomes an earlier world, but keeps what never goes back: tick, ids, names, content and a pause.
    pub(crate) fn rewind(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        let past: Snapshot = decode(bytes)?;
        past.check(&self.callbacks)?;
        let (now, then) = (&self.state, &past.state);
        if !(self.prefab_names().starts_with(then.prefab_names.all())
            && self.tag_names().starts_with(then.tag_names.all())
            && then.time <= now.tick)
        {
            return Err(LoadError::Damaged("it is not from this world's past".into()));
        }
        let other_content = (past.content != *self.content.source()).then(|| Content::from_source(past.content));
        let other_content = other_content.transpose()?;
        let state = State {
            tick: now.tick,
            paused: now.paused,
            last_id: now.last_id.max(then.last_id),
            prefab_names: now.prefab_names.clone(),
            tag_names: now.tag_names.clone(),
            ..past.state
        };
        // What was said earlier in this tick was still said.
        let notices = std::mem::take(&mut self.changes.notices);
        *self = Self::assemble(state, past.entities, Arc::clone(&self.content), self.callbacks.clone());
        other_content.into_iter().for_each(|earlier| self.update_sources_from(&earlier));
        self.changes = Changes { rewound: true, notices, ..Changes::default() };
        Ok(())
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

fn encode(save: impl FnOnce(&mut Encoder)) -> Vec<u8> {
    let mut out = Encoder::new(Vec::new());
    SAVE_FORMAT.save(&mut out);
    save(&mut out);
    out.into_writer()
}

fn decode<T: Saved>(bytes: &[u8]) -> Result<T, LoadError> {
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
