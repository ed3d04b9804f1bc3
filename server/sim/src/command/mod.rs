//! The one way to change a world. Whatever can be done can be typed, journalled and replayed.

mod apply;
mod text;
mod words;

use std::sync::Arc;

use coldflame_protocol::{Action, EntityId, Heading, Position, Refusal, TorchMode, Value};

pub use self::text::USAGE;
pub use self::words::{ParseError, Words};
use crate::content::Source;
use crate::save::{Decoder, Encoder, LoadError, Saved, saved};
use crate::{Callback, Crossing};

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
        match input.datatype()? {
            minicbor::data::Type::String => String::load(input).map(Self::Name),
            _ => EntityId::load(input).map(Self::Id),
        }
    }
}

/// What the world does to a torch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum TorchOrder {
    /// Turns it the other way, with the visible part late.
    Toggle,
    /// Turns it on or off.
    Turn { on: bool },
    /// Changes its mode.
    Mode { mode: TorchMode },
}

saved!(enum TorchOrder { 1: Toggle, 2: Turn { 1: on }, 3: Mode { 1: mode } });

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
    /// Makes an entity.
    Spawn { label: Option<String>, prefab: String, position: Position },
    /// Moves an entity and its children, or the character of a player who is away.
    Teleport { target: Target, position: Position },
    /// Removes an entity. A player who joined by name leaves instead, and keeps the character.
    Remove { target: Target },
    /// Makes a creature or player die.
    Kill { target: Target },
    /// Adds or removes a tag.
    Tag { target: Target, tag: String, on: bool },
    /// Turns or toggles a torch, or changes its mode.
    Torch { target: Target, order: TorchOrder },
    /// Enables or disables a coach.
    Coach { player: Target, on: bool },
    /// Gives a creature its leader, from any distance and beyond the limit.
    Follow { follower: Target, player: Target },
    /// Sets a player's sanity, in thousandths of a point.
    Sanity { player: Target, thousandths: u32 },
    /// Adds or removes vanish-on-sleep. A hook, if given, replaces the one that it has.
    Vanish { target: Target, on: bool, hook: Option<Callback> },
    /// Adds a persist source, or replaces its rule.
    AddSource { key: String, rule: Callback },
    /// Removes a persist source.
    RemoveSource { key: String },
    /// Tells all players.
    Announce { text: String },
    /// Brings a player's character into the world, or makes one. An empty `character` is the world's default.
    Join { name: String, character: String },
    /// Takes a player's character out of the world, and keeps it.
    Leave { name: String },
    /// Ends a player's character for good, in the world or away, and its followers with it.
    Forget { name: String },
    /// A player walks, or stops.
    Walk { player: Target, heading: Option<Heading> },
    /// A player uses a torch or a portal.
    Use { player: Target, target: Target },
    /// A player asks for something's status.
    Inspect { player: Target, target: Target },
    /// A player blows the whistle.
    Whistle { player: Target },
    /// A player strikes a blow.
    Attack { player: Target, target: Target },
    /// A player recruits a follower.
    Recruit { player: Target, target: Target },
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
    /// Runs a mechanic's console command, with the rest of its line.
    Run { name: String, rest: String },
    /// Switches a mechanic or mod on or off. Its state stays.
    Switch { mechanic: String, on: bool },
    /// Has the call of this number in this tick fail, or be put off, as it did when the tick was first run.
    Stop { call: u32, put_off: bool },
    /// A player strikes a blow at a target that was at `seen_at` on the player's screen. That place is in reach too,
    /// if the target can have walked from there within [`World::rewind_ticks`](crate::World::rewind_ticks).
    AttackAsSeen { player: Target, target: Target, seen_at: Position },
    /// Moves an entity to where another is. Either may be a player who is away.
    TeleportTo { target: Target, other: Target },
    /// Moves the time of day on to the next start of `day`, `dusk` or `night`. No timer runs sooner for it.
    SetTime { phase: String },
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
    4: Spawn { 1: label, 2: prefab, 3: position },
    5: Teleport { 1: target, 2: position },
    6: Remove { 1: target },
    7: Kill { 1: target },
    8: Tag { 1: target, 2: tag, 3: on },
    9: Torch { 1: target, 2: order },
    10: Coach { 1: player, 2: on },
    11: Follow { 1: follower, 2: player },
    12: Sanity { 1: player, 2: thousandths },
    13: Vanish { 1: target, 2: on, 3: hook },
    14: AddSource { 1: key, 2: rule },
    15: RemoveSource { 1: key },
    16: Announce { 1: text },
    17: Join { 1: name, 2: character },
    18: Leave { 1: name },
    19: Walk { 1: player, 2: heading },
    20: Use { 1: player, 2: target },
    21: Inspect { 1: player, 2: target },
    22: Whistle { 1: player },
    23: Attack { 1: player, 2: target },
    24: Recruit { 1: player, 2: target },
    25: Chat { 1: player, 2: text },
    26: Reload { 1: content },
    27: Rollback { 1: snapshot },
    28: Skip { 1: tick, 2: last_id },
    29: Forget { 1: name },
    30: Do { 1: player, 2: action, 3: arguments },
    31: Run { 1: name, 2: rest },
    32: Switch { 1: mechanic, 2: on },
    33: Stop { 1: call, 2: put_off },
    34: AttackAsSeen { 1: player, 2: target, 3: seen_at },
    35: TeleportTo { 1: target, 2: other },
    36: SetTime { 1: phase },
    37: Restore { 1: scope, 2: tick, 3: changes },
    38: Link { 1: world, 2: run },
    39: Cross { 1: crossing, 2: again },
});

impl Command {
    /// The command for a client's action, unless this release does not know the action.
    pub fn from_action(player: EntityId, action: Action) -> Option<Self> {
        let player = Target::Id(player);
        Some(match action {
            Action::Walk(heading) => Self::Walk { player, heading: Some(heading) },
            Action::Stop => Self::Walk { player, heading: None },
            Action::Use(target) => Self::Use { player, target: target.into() },
            Action::Inspect(target) => Self::Inspect { player, target: target.into() },
            Action::Whistle => Self::Whistle { player },
            Action::Attack(target) | Action::AttackAsSeen { target, .. } => {
                Self::Attack { player, target: target.into() }
            }
            Action::Recruit(target) => Self::Recruit { player, target: target.into() },
            Action::Chat(text) => Self::Chat { player, text },
            Action::Do { name, target, arguments } => Self::Do {
                player,
                action: name,
                arguments: target.map(Value::from).into_iter().chain(arguments).collect(),
            },
            _ => return None,
        })
    }

    /// The entities that it names.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let (first, second) = match self {
            Self::Teleport { target, .. }
            | Self::Remove { target }
            | Self::Kill { target }
            | Self::Tag { target, .. }
            | Self::Torch { target, .. }
            | Self::Vanish { target, .. }
            | Self::Sanity { player: target, .. }
            | Self::Use { target, .. }
            | Self::Inspect { target, .. }
            | Self::Attack { target, .. }
            | Self::AttackAsSeen { target, .. }
            | Self::Recruit { target, .. } => (self.actor(), Some(target)),
            Self::Follow { follower: target, player: other } | Self::TeleportTo { target, other } => {
                (Some(target), Some(other))
            }
            _ => (self.actor(), None),
        };
        first.into_iter().chain(second)
    }

    /// The player whose action it is, if it is one.
    pub fn actor(&self) -> Option<&Target> {
        match self {
            Self::Walk { player, .. }
            | Self::Use { player, .. }
            | Self::Inspect { player, .. }
            | Self::Whistle { player }
            | Self::Coach { player, .. }
            | Self::Attack { player, .. }
            | Self::AttackAsSeen { player, .. }
            | Self::Recruit { player, .. }
            | Self::Do { player, .. }
            | Self::Chat { player, .. } => Some(player),
            _ => None,
        }
    }
}

/// What came of a command that was carried out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Done {
    /// The entity that it made or brought in: a spawn, a player, or the corpse of a kill.
    pub entity: Option<EntityId>,
    /// What an inspection found.
    pub status: Option<&'static str>,
    /// What a mechanic answered, or why there was nothing to do. With a refusal: the reason for the player if that is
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
