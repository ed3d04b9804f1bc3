//! What a player can do.

use crate::codec::{Reader, put};
use crate::{DecodeError, EntityId, Heading, Value};

/// What a player means to do. The server decides what comes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Walk this way until told otherwise.
    Walk(Heading),
    /// Stand still.
    Stop,
    /// Turn a torch the other way.
    Use(EntityId),
    /// Ask for an entity's status.
    Inspect(EntityId),
    /// Start or stop coaching.
    Whistle,
    /// Strike one blow.
    Attack(EntityId),
    /// Make a creature one's follower.
    Recruit(EntityId),
    /// Say something to all players.
    Chat(String),
    /// Do an action of the server's [schema](crate::schema::ActionSchema).
    Do {
        /// The action's name.
        name: String,
        /// What to do it to, if it has a target.
        target: Option<EntityId>,
        /// Its arguments, in order.
        arguments: Vec<Value>,
    },
    /// An action of this kind from a later release.
    Unknown(u8),
}

impl Action {
    /// Whether the server judges it by what was on the player's screen, and so is sent that tick with it.
    pub fn is_lag_compensated(&self) -> bool {
        matches!(self, Self::Use(_) | Self::Attack(_) | Self::Recruit(_) | Self::Do { .. })
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Walk(heading) => put(out, (1u8, heading)),
            Self::Stop => put(out, 2u8),
            Self::Use(target) => put(out, (3u8, target)),
            Self::Inspect(target) => put(out, (4u8, target)),
            Self::Whistle => put(out, 5u8),
            Self::Attack(target) => put(out, (6u8, target)),
            Self::Recruit(target) => put(out, (7u8, target)),
            Self::Chat(text) => put(out, (8u8, text)),
            Self::Do { name, target, arguments } => {
                put(out, (9u8, name, target, arguments.len()));
                arguments.iter().for_each(|argument| argument.encode(out));
            }
            Self::Unknown(kind) => put(out, kind),
        }
    }

    pub(super) fn decode(body: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(match body.take()? {
            1u8 => Self::Walk(body.take()?),
            2 => Self::Stop,
            3 => Self::Use(body.take()?),
            4 => Self::Inspect(body.take()?),
            5 => Self::Whistle,
            6 => Self::Attack(body.take()?),
            7 => Self::Recruit(body.take()?),
            8 => Self::Chat(body.take_text()?),
            9 => Self::Do {
                name: body.take_text()?,
                target: body.take()?,
                arguments: (0..body.take::<u64>()?).map(|_| Value::decode(body)).collect::<Result<_, _>>()?,
            },
            kind => Self::Unknown(kind),
        })
    }
}
