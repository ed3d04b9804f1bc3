//! Things that happen to an entity and leave no state behind. Only those who are watching learn of them.

use std::borrow::Cow;

use crate::codec::{Reader, put, put_sized};
use crate::{DecodeError, EntityId};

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
            _ => return Ok(None),
        }))
    }
}

fn put_kind(out: &mut Vec<u8>, kind: u8, body: impl serde::Serialize) {
    out.push(kind);
    put_sized(out, |out| put(out, body));
}
