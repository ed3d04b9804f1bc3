//! What the client library tells, as events of one shape.

use coldflame_stub::protocol::tiles::{CHUNK_SIDE, Square};
use coldflame_stub::protocol::{self, Change, EntityId, NoticeKind};
use coldflame_stub::{Client, Error, FrameUpdate};

use crate::lent::Text;
use crate::types::{Event, EventKind};

pub struct OwnedEvent {
    kind: EventKind,
    entity: EntityId,
    target: EntityId,
    action: u64,
    damage: f64,
    name: Text,
    text: Text,
    place: [f64; 2],
    square: Square,
    side: u64,
}

impl OwnedEvent {
    pub fn new(kind: EventKind, entity: Option<EntityId>, name: &str, text: &str) -> Self {
        let (entity, name, text) = (entity.unwrap_or_default(), name.into(), text.into());
        let (target, action, damage, place, square, side) = Default::default();
        Self { kind, entity, target, action, damage, name, text, place, square, side }
    }

    pub fn of_error(kind: EventKind, error: &Error) -> Self {
        let reason = match (error.close_reason(), error) {
            (Some(reason), _) => reason.name(),
            (_, Error::Invalid(_)) => "bad-options",
            (_, Error::File { .. }) => "bad-file",
            (_, Error::Unreachable { .. } | Error::NoAnswer { .. }) => "unreachable",
            (_, Error::WrongServer { .. }) => "wrong-server",
            (_, Error::Protocol(_)) => "protocol-error",
            _ => "lost",
        };
        Self::new(kind, None, reason, &error.to_string())
    }

    /// `client` has just applied `frame`.
    pub fn of_change(change: &Change, frame: &FrameUpdate, client: &Client) -> Option<Self> {
        let replica = client.replica();
        let about = |kind, entity: &protocol::Entity, text| {
            Self::new(kind, Some(entity.id), replica.prefab_name(entity.prefab), text)
        };
        let tiles =
            |square, side: usize| Self { square, side: side as u64, ..Self::new(EventKind::Tiles, None, "", "") };
        Some(match change {
            Change::Entered(id) => about(EventKind::Entered, replica.entity(*id)?, ""),
            Change::Left(entity) => Self::new(EventKind::Left, Some(entity.id), "", ""),
            Change::Removed(entity, cause) => about(EventKind::Removed, entity, cause.name()),
            Change::Updated { id, .. } => Self::new(EventKind::Changed, Some(*id), "", ""),
            Change::Private { .. } => Self::new(EventKind::Changed, Some(replica.player()?.id), "", ""),
            Change::Event { id, event } => Self::of_happening(*id, event)?,
            Change::Answer { number, outcome } => {
                let (refusal, text) = match outcome {
                    Ok(status) => ("", status.as_deref()),
                    Err(refusal) => (refusal.name(), client.reason(*number)),
                };
                Self { action: *number, ..Self::new(EventKind::Answer, None, refusal, text.unwrap_or_default()) }
            }
            Change::Notice { kind: NoticeKind::Chat, from, text } => {
                Self::new(EventKind::Chat, frame.speaker(from), from, text)
            }
            Change::Notice { text, .. } => Self::new(EventKind::Announcement, None, "", text),
            Change::Chunk(id) => tiles(id.square(0), CHUNK_SIDE),
            Change::Square(square) => tiles(*square, 1),
            Change::Schema => Self::new(EventKind::Schema, None, "", ""),
            _ => return None,
        })
    }

    fn of_happening(id: EntityId, event: &protocol::Event) -> Option<Self> {
        let new = |kind, name, text| Self::new(kind, Some(id), name, text);
        Some(match event {
            protocol::Event::Animation(name) => new(EventKind::Animation, &**name, ""),
            protocol::Event::Sound(name) => new(EventKind::Sound, name, ""),
            protocol::Event::Speech(key) => new(EventKind::Speech, "", key),
            protocol::Event::Effect { name, at } => Self { place: at.to_units(), ..new(EventKind::Effect, name, "") },
            protocol::Event::Float { text, colour } => new(EventKind::Float, colour, text),
            protocol::Event::Cheer => new(EventKind::Cheer, "", ""),
            protocol::Event::Coach => new(EventKind::Coach, "", ""),
            protocol::Event::Blow { target, damage } => {
                Self { target: *target, damage: f64::from(*damage) / 1000.0, ..new(EventKind::Blow, "", "") }
            }
            _ => return None,
        })
    }

    pub fn lend(&self) -> Event {
        let Self { kind, entity: EntityId(entity), target: EntityId(target), action, damage, .. } = *self;
        let (name, text) = (self.name.as_ptr(), self.text.as_ptr());
        let Self { place: [x, z], square: Square { column, row }, side, .. } = *self;
        Event { size: size_of::<Event>(), kind, entity, target, action, damage, name, text, x, z, column, row, side }
    }
}
