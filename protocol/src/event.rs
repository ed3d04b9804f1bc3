//! Things that happen to an entity and leave no state behind. Only those who are watching learn of them.

use std::borrow::Cow;

use crate::codec::{Reader, put, put_sized};
use crate::{DecodeError, EntityId, Position};

/// A passing event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The entity plays the animation of this name.
    Animation(Cow<'static, str>),
    /// The entity makes the sound of this name.
    Sound(Cow<'static, str>),
    /// The entity says the line with this key.
    Speech(Cow<'static, str>),
    /// A follower cheers its coach.
    Cheer,
    /// A coach's attempt reached someone.
    Coach,
    /// The entity strikes another.
    Blow {
        /// Who is struck.
        target: EntityId,
        /// How hard, in thousandths of a point.
        damage: u32,
    },
    /// One of the schema's [effects](crate::look::Effect). If it is of no entity, its id is [`EntityId::WORLD`].
    Effect {
        /// Which.
        name: String,
        /// Where.
        at: Position,
    },
    /// A number or a few words float up from the entity.
    Float {
        /// What is written.
        text: String,
        /// `#rgb` or `#rrggbb`, or empty for the client's own.
        colour: String,
    },
}

impl Event {
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Animation(name) => put_kind(out, 1, name),
            Self::Sound(name) => put_kind(out, 2, name),
            Self::Speech(key) => put_kind(out, 3, key),
            Self::Cheer => put_kind(out, 4, ()),
            Self::Coach => put_kind(out, 5, ()),
            Self::Blow { target, damage } => put_kind(out, 6, (target, damage)),
            Self::Effect { name, at } => put_kind(out, 7, (name, at.x, at.z)),
            Self::Float { text, colour } => put_kind(out, 8, (text, colour)),
        }
    }

    /// Gives `None` for a kind from a later release.
    pub(crate) fn decode(reader: &mut Reader<'_>) -> Result<Option<Self>, DecodeError> {
        let (kind, body): (u8, &[u8]) = reader.take()?;
        let mut body = Reader(body);
        Ok(Some(match kind {
            1 => Self::Animation(body.take_text()?.into()),
            2 => Self::Sound(body.take_text()?.into()),
            3 => Self::Speech(body.take_text()?.into()),
            4 => Self::Cheer,
            5 => Self::Coach,
            6 => Self::Blow { target: body.take()?, damage: body.take()? },
            7 => Self::Effect { name: body.take_text()?, at: Position { x: body.take()?, z: body.take()? } },
            8 => Self::Float { text: body.take_text()?, colour: body.take_text()? },
            _ => return Ok(None),
        }))
    }
}

fn put_kind(out: &mut Vec<u8>, kind: u8, body: impl serde::Serialize) {
    out.push(kind);
    put_sized(out, |out| put(out, body));
}
