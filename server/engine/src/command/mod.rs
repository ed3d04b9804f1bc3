//! The one way to change a world. Whatever can be done can be typed, journalled and replayed.

mod grammar;
mod text;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Heading, Position, Refusal, Value};

pub(crate) use self::grammar::Line;
pub use self::grammar::{Grammar, Usage};
use crate::content::Source;
use crate::save::{Decoder, Encoder, Erased, LoadError, Saved, open_pair};
use crate::saved;
use crate::state::Crossing;

/// How a command names an entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// By its id.
    Id(EntityId),
    /// By a label, else a player's name, else an id in digits.
    Name(String),
}

impl From<EntityId> for Target {
    fn from(id: EntityId) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for Target {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl Saved for Target {
    fn zero() -> Self {
        Self::Id(EntityId(0))
    }

    fn save(&self, out: &mut Encoder) {
        match self {
            Self::Id(id) => id.save(out),
            Self::Name(name) => name.save(out),
        }
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        match input.cbor.datatype()? {
            minicbor::data::Type::String => String::load(input).map(Self::Name),
            _ => EntityId::load(input).map(Self::Id),
        }
    }
}

/// A command of a mechanic in Rust. It displays as the line that gives it.
pub trait TypedCommand: Erased + fmt::Display {
    /// The entities that it names, first the one that it is about.
    fn targets(&self) -> Vec<&Target> {
        Vec::new()
    }

    /// The player who is refused if it cannot be done.
    fn actor(&self) -> Option<&Target> {
        None
    }
}

impl PartialEq for dyn TypedCommand {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other as &dyn Any)
    }
}

impl Eq for dyn TypedCommand {}

impl<T: TypedCommand> From<T> for Command {
    fn from(command: T) -> Self {
        Self::Typed(Arc::new(command))
    }
}

/// An action that has a short form: a line of the console, a number in the journal, and perhaps a message on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verb {
    /// What the console, the wire and listeners of `action` call it. A mod's action can have the same.
    pub name: &'static str,
    /// What journals know it by.
    pub number: u32,
    /// Whether it is done to an entity in the player's view.
    pub has_target: bool,
    /// Set if its rule says how far back the player may have seen its target, to what journals know it by when that was
    /// elsewhere. Any other verb's [reach](crate::players::check_reach) goes back as far as a mod's action does.
    pub number_as_seen: Option<u32>,
}

impl Verb {
    /// Going through a portal, or whatever a mechanic [makes of it](crate::Rule::use_on).
    pub const USE: Self = Self::on_target("use", 20);
    /// Asking for something's status, which even a player who cannot act may do.
    pub const INSPECT: Self = Self::on_target("inspect", 21);

    /// One with no target.
    pub const fn new(name: &'static str, number: u32) -> Self {
        Self { name, number, has_target: false, number_as_seen: None }
    }

    /// One with a target.
    pub const fn on_target(name: &'static str, number: u32) -> Self {
        Self { has_target: true, ..Self::new(name, number) }
    }
}

/// What a client was showing when its player acted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// How far it was behind the last tick that had ended.
    pub lag_ticks: u32,
    /// Where it had the action's target, if that has moved since.
    pub target_at: Option<Position>,
}

saved!(Screen { 1: lag_ticks, 2: target_at });

/// A change to the world. It parses from, and displays as, a line of a scenario without the tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Command {
    /// Stops the world's time. Ticks and commands go on.
    Pause,
    /// Starts it again.
    Resume,
    /// Makes every random draw give this many billionths, or be random again.
    Random { billionths: Option<u32> },
    /// Makes an entity, in the main zone unless it names another.
    Spawn { label: Option<String>, prefab: String, position: Position, zone: Option<String> },
    /// Moves an entity and its children, or the character of a player who is away, within its zone unless it names
    /// another.
    Teleport { target: Target, position: Position, zone: Option<String> },
    /// Removes an entity. A player who joined by name leaves instead, and keeps the character.
    Remove { target: Target },
    /// Adds or removes a tag.
    Tag { target: Target, tag: String, on: bool },
    /// Tells all players.
    Announce { text: String },
    /// Brings a player's character into the world, or makes one. An empty `character` is the world's default.
    Join { name: String, character: String },
    /// Takes a player's character out of the world, and keeps it.
    Leave { name: String },
    /// Ends a player's character for good, in the world or away.
    Forget { name: String },
    /// A player walks, or stops.
    Walk { player: Target, heading: Option<Heading> },
    /// A player does an action in its short form. `seen_at` is where the target was on the player's screen.
    Act { verb: Verb, player: Target, target: Option<Target>, seen_at: Option<Position> },
    /// A command of a mechanic in Rust.
    Typed(Arc<dyn TypedCommand>),
    /// A player says something to all.
    Chat { player: Target, text: String },
    /// Puts other content in force.
    Reload { content: Arc<Source> },
    /// Replaces the world with an encoded [`Snapshot`](crate::Snapshot) from its own past.
    Rollback { snapshot: Arc<[u8]> },
    /// Raises the tick number and the last entity id to at least these, so that none that a crash lost is used again.
    Skip { tick: u64, last_id: u64 },
    /// A player does a mechanic's action. Its target, if it has one, is the first argument. If the player is given by
    /// name, arguments can be words as they were typed.
    Do { player: Target, action: String, arguments: Vec<Value> },
    /// The same from a client, to be judged by what that showed.
    DoAsSeen { player: Target, action: String, arguments: Vec<Value>, screen: Screen },
    /// Runs a mechanic's console command, with the rest of its line.
    Run { name: String, rest: String },
    /// Switches a mechanic or mod on or off. Its state stays.
    Switch { mechanic: String, on: bool },
    /// Has the call of this number in this tick fail, or be put off, as it did when the tick was first run.
    Stop { call: u32, put_off: bool },
    /// Moves an entity to where another is. Either may be a player who is away.
    TeleportTo { target: Target, other: Target },
    /// Makes a zone that lasts.
    CreateZone { preset: String, name: Option<String> },
    /// Removes one, with all that is in it but players and their companions.
    RemoveZone { name: String },
    /// Puts a tile, given by its id, its class or `none`, on the square at that place. Without one it is the map's again.
    SetTile { layer: String, position: Position, tile: Option<String>, zone: Option<String> },
    /// Puts an area or a character back as it was at `tick`. The server works out the `changes` from the journal.
    Restore { scope: String, tick: u64, changes: Arc<[u8]> },
    /// The world is linked to others under this name, or is not if that is empty. `run` stands for the process.
    Link { world: String, run: u64 },
    /// A character or a message leaves or arrives: for the first time, or `again` in a world that has gone back.
    #[doc(hidden)]
    Cross { crossing: Arc<Crossing>, again: bool },
}

saved!(enum Command {
    1: Pause,
    2: Resume,
    3: Random { 1: billionths },
    4: Spawn { 1: label, 2: prefab, 3: position, 4: zone },
    5: Teleport { 1: target, 2: position, 3: zone },
    6: Remove { 1: target },
    8: Tag { 1: target, 2: tag, 3: on },
    16: Announce { 1: text },
    17: Join { 1: name, 2: character },
    18: Leave { 1: name },
    19: Walk { 1: player, 2: heading },
    25: Chat { 1: player, 2: text },
    26: Reload { 1: content },
    27: Rollback { 1: snapshot },
    28: Skip { 1: tick, 2: last_id },
    29: Forget { 1: name },
    30: Do { 1: player, 2: action, 3: arguments },
    31: Run { 1: name, 2: rest },
    32: Switch { 1: mechanic, 2: on },
    33: Stop { 1: call, 2: put_off },
    35: TeleportTo { 1: target, 2: other },
    37: Restore { 1: scope, 2: tick, 3: changes },
    38: Link { 1: world, 2: run },
    39: Cross { 1: crossing, 2: again },
    40: CreateZone { 1: preset, 2: name },
    41: RemoveZone { 1: name },
    42: SetTile { 1: layer, 2: position, 3: tile, 4: zone },
    50: DoAsSeen { 1: player, 2: action, 3: arguments, 4: screen },
} else save_registered);

/// What journals know a verb by whose target was seen elsewhere, unless it has a number of its own for that.
pub(crate) const ACT_AS_SEEN: u32 = 51;

/// The numbers of the commands above, which no mechanic can take.
pub(crate) fn is_the_engines(number: u32) -> bool {
    matches!(number, 1..=6 | 8 | 16..=19 | 25..=33 | 35 | 37..=63)
}

impl Command {
    /// Only [`Mechanics`](crate::Mechanics) can read these again.
    fn save_registered(&self, out: &mut Encoder) {
        open_pair(out, &[]);
        if let Self::Act { verb, player, target, seen_at } = self {
            if seen_at.is_some() && verb.number_as_seen.is_none() {
                ACT_AS_SEEN.save(out);
                let verb_number = &verb.number;
                saved!(@save out, 1: player, 2: target, 3: seen_at, 4: verb_number);
                return;
            }
            seen_at.and(verb.number_as_seen).unwrap_or(verb.number).save(out);
            saved!(@save out, 1: player, 2: target, 3: seen_at);
        } else if let Self::Typed(command) = self {
            command.number().save(out);
            command.write(out);
        }
    }

    /// The entities that it names, first the one that it is about.
    pub fn targets(&self) -> Vec<&Target> {
        match self {
            Self::Teleport { target, .. } | Self::Remove { target } | Self::Tag { target, .. } => vec![target],
            Self::TeleportTo { target, other } => vec![target, other],
            Self::Act { player, target, .. } => [player].into_iter().chain(target).collect(),
            Self::Typed(command) => command.targets(),
            _ => self.actor().into_iter().collect(),
        }
    }

    /// The player whose action it is, if it is one.
    pub fn actor(&self) -> Option<&Target> {
        match self {
            Self::Walk { player, .. }
            | Self::Act { player, .. }
            | Self::Do { player, .. }
            | Self::DoAsSeen { player, .. }
            | Self::Chat { player, .. } => Some(player),
            Self::Typed(command) => command.actor(),
            _ => None,
        }
    }
}

/// What came of a command that was carried out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Done {
    /// The entity that it made or brought in: such as a spawn or a player.
    pub entity: Option<EntityId>,
    /// What a mechanic answered or an inspection found, or why there was nothing to do. With a refusal: the reason for the player if that is
    /// [`Refusal::Declined`], and the fault for the operator if it is [`Refusal::Fault`].
    pub text: Option<String>,
    /// Set if it was refused after all. A mechanic was at fault on the way, so it goes into the journal even so.
    pub refusal: Option<Refusal>,
}

/// Why a command was not carried out. The world is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The rules do not let the player do that now.
    #[error("refused: {0}")]
    Refused(Refusal),
    /// A mechanic does not let the player do that; the text, for the player, says why.
    #[error("refused: {0}")]
    Declined(String),
    /// It makes no sense in this world; the text says why.
    #[error("{0}")]
    Invalid(String),
}

impl From<Refusal> for CommandError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<String> for CommandError {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}
