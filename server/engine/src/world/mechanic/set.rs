//! The mechanics that a program brings to its worlds.

use std::fmt;
use std::sync::Arc;

use super::{Journey, Listing, Mechanic, Typed, perform};
use crate::command::{Command, Grammar, Verb};
use crate::content::{AssetStore, Assets, Catalog, FileError, Mod, Number, Source, Table};
use crate::save::{self, Decoder, LoadError, Saved};
use crate::saved;
use crate::state::{Audience, Player, Sight, Spectator};
use crate::world::motion::{self, route};
use crate::world::zones::doors::{self, Door, DoorKey};
use crate::world::{EVENTS, EventType, history, zones};

/// Turns the content's mods into mechanics.
pub trait ModLoader: Send + Sync {
    /// Loads the mods of this content in this order, for a world with these events. An error names the file and the line.
    fn load(&self, mods: &[Mod], events: &[EventType], source: &Source) -> Result<Vec<Mechanic>, String>;
}

/// A program's mechanics, and what runs its mods. A journal replays only with those that it was written with.
#[derive(Clone)]
#[must_use]
pub struct Mechanics {
    pub(super) list: Vec<Arc<Mechanic>>,
    pub(super) loader: Option<Arc<dyn ModLoader>>,
    assets: AssetStore,
}

impl fmt::Debug for Mechanics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.list.iter().map(|mechanic| &mechanic.name)).finish()
    }
}

/// The engine alone.
impl Default for Mechanics {
    fn default() -> Self {
        let mut engine = motion::parts::register(Mechanic::new("(engine)"))
            .unlisted()
            .typed::<Player>("player", Journey::Kept)
            .typed::<Sight>("sight", Journey::Renewed)
            .typed::<Audience>("audience", Journey::Kept)
            .typed::<Spectator>("spectator", Journey::Dropped)
            .typed_timer(motion::ARRIVE)
            .typed_timer(crate::world::interface::LOOK_AROUND)
            .typed_timer(route::TURN)
            .key::<DoorKey>(Table::Prefab, doors::KEY)
            .typed::<Door>("door", Journey::Dropped)
            .typed_timer(zones::EXPIRE)
            .records(history::KINDS);
        engine.typed.verbs = vec![(Verb::USE, perform::use_target), (Verb::INSPECT, perform::inspect)];
        engine.typed.events = EVENTS.to_vec();
        engine.typed.events.extend(zones::EVENTS);
        Self { list: vec![Arc::new(engine)], loader: None, assets: AssetStore::default() }
    }
}

impl Mechanics {
    /// Adds one. Rules and listeners are called in the order that their mechanics were added.
    pub fn with_mechanic(mut self, mechanic: Mechanic) -> Self {
        self.list.push(Arc::new(mechanic));
        self
    }

    /// Lets a world run the mods of its content.
    pub fn with_mod_loader(self, loader: impl ModLoader + 'static) -> Self {
        Self { loader: Some(Arc::new(loader)), ..self }
    }

    /// Lets it load saves that name these assets.
    pub fn with_assets(self, assets: &Assets) -> Self {
        self.assets.extend(assets);
        self
    }

    /// Where it finds the assets that saves name. It has those of all content that it or a copy of it has read.
    pub fn assets(&self) -> &AssetStore {
        &self.assets
    }

    pub(crate) fn typed(&self) -> Typed {
        Typed::merged(self.list.iter().map(|mechanic| &mechanic.typed))
    }

    /// The numbers that `[rules]` can set.
    pub fn numbers(&self) -> Vec<Number> {
        self.typed().schema.all_numbers()
    }

    /// The events that they and the engine raise.
    pub fn events(&self) -> Vec<EventType> {
        self.typed().events
    }

    /// The commands that can be typed in a world that has them all, and no mods.
    pub fn grammar(&self) -> Grammar {
        Grammar(self.typed().lines.into())
    }

    /// Reads and checks content's tables. It runs no mod.
    pub fn read(&self, source: &Source) -> Result<Catalog, FileError> {
        let optional = self.list.iter().filter(|mechanic| mechanic.listing == Listing::Optional);
        let rules = Vec::from_iter(optional.map(|mechanic| mechanic.name.clone()));
        Catalog::read(source, &self.typed().schema, &rules, &self.assets)
    }

    /// Reads what [`encode_commands`] wrote, in this release or any before.
    pub fn decode_commands(&self, bytes: &[u8]) -> Result<Vec<Command>, LoadError> {
        save::decode_with(bytes, &Default::default(), |input| {
            (0..save::length(input.cbor.array()?)?).map(|_| self.decode_command(input)).collect()
        })
    }

    fn decode_command(&self, input: &mut Decoder<'_>) -> Result<Command, LoadError> {
        let start = input.cbor.position();
        let number = save::variant_number(input)?;
        if number == crate::command::ACT_AS_SEEN {
            saved!(@load input, Act, 1: player, 2: target, 3: seen_at, 4: verb_number);
            let verb_number: u32 = verb_number;
            let mut verbs = self.list.iter().flat_map(|mechanic| &mechanic.typed.verbs);
            if let Some(&(verb, _)) = verbs.find(|(verb, _)| verb.number == verb_number) {
                let (target, seen_at) =
                    (Option::or(target, Some(Saved::zero())), Option::or(seen_at, Some(Saved::zero())));
                return Ok(Command::Act { verb, player, target, seen_at });
            }
        }
        for typed in self.list.iter().map(|mechanic| &mechanic.typed) {
            if let Some(command) = typed.commands.iter().find(|command| command.number == number) {
                return (command.read)(input);
            }
            let is_meant = |verb: &Verb| verb.number == number || verb.number_as_seen == Some(number);
            if let Some(&(verb, _)) = typed.verbs.iter().find(|(verb, _)| is_meant(verb)) {
                saved!(@load input, Act, 1: player, 2: target, 3: seen_at);
                let seen_at = if number == verb.number { None } else { Option::or(seen_at, Some(Saved::zero())) };
                let target = verb.has_target.then(|| Option::unwrap_or_else(target, Saved::zero));
                return Ok(Command::Act { verb, player, target, seen_at });
            }
        }
        input.cbor.set_position(start);
        Command::load(input)
    }
}

/// Commands as a journal stores them.
pub fn encode_commands(commands: &[Command]) -> Vec<u8> {
    save::encode_with(|out| save::save_list(out, commands))
}
