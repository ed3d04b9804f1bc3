//! What a client knows of an entity beyond its place, and of its own player and world.
//!
//! Components travel as kind, length and bytes. A client keeps the bytes, so those it does not know still count in
//! its checksum, and those that have grown a field still read.

mod moving;
mod rules;
mod zone;

use serde::{Deserialize, Serialize};

pub use self::moving::{Attachment, Cooldowns, Dash, Facing, Flight, Launched};
pub use self::rules::{Buff, Health, InTeam, Leader, Phase, Sanity, Torch};
pub use self::zone::{Spectator, Zone};
use crate::codec::{Reader, put, put_sized};
use crate::{EntityId, TagId};

/// A typed view of one component. The set belongs to the protocol, so it cannot be implemented elsewhere.
pub trait Component<'a>: Serialize + Deserialize<'a> + sealed::Sealed {
    /// Its kind on the wire.
    const KIND: u8;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! components {
    ($($kind:literal => $type:ty,)*) => {$(
        impl<'a> $crate::component::sealed::Sealed for $type {}
        impl<'a> $crate::component::Component<'a> for $type {
            const KIND: u8 = $kind;
        }
    )*};
}
use components;

/// Tags are a list, which is read lazily rather than as a [`Component`].
const TAGS_KIND: u8 = 1;

components! {
    2 => Radius,
    3 => Name<'a>,
    4 => Parent,
    6 => Light,
    30 => Restyle<'a>,
    64 => You,
    66 => Edge,
    67 => Clock,
    68 => Ranges,
    90 => Staged<'a>,
}

/// The entity is an obstacle of this radius, in thousandths of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Radius(pub u16);

/// A player's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name<'a>(pub &'a str);

/// What the entity belongs to: a flame's torch, a torch's vault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parent(pub EntityId);

/// The light that a burning flame gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Light {
    /// In thousandths of a unit.
    pub radius: u32,
    /// In hundredths.
    pub intensity: u8,
    /// In hundredths.
    pub falloff: u8,
    /// Red, green and blue.
    pub colour: [u8; 3],
}

/// What a mod has changed of the entity's look, as JSON. [`Replica::look`](crate::Replica::look) applies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restyle<'a>(pub &'a str);

/// Private: the player's [`Staging`](crate::look::Staging), as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged<'a>(pub &'a str);

/// Private: the client's own player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct You(pub EntityId);

/// Private: how far the world reaches from its centre on each axis, in thousandths of a unit. Fixed within an epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge(pub u32);

/// Private: the time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Whether the world's time stands still.
    pub paused: bool,
    /// While paused, the world's time; otherwise how far it is behind the tick number.
    pub reference_ticks: u64,
    /// The lengths of daylight, dusk and night. All are 0 where it is always day.
    pub phase_ticks: [u32; 3],
}

impl Clock {
    /// The length of a whole day, or 0 in a world that has none.
    pub fn day_ticks(&self) -> u64 {
        self.phase_ticks.into_iter().map(u64::from).sum()
    }

    /// The world's time at `tick`, in ticks.
    pub fn time(&self, tick: u64) -> u64 {
        if self.paused { self.reference_ticks } else { tick.saturating_sub(self.reference_ticks) }
    }
}

/// Private: how far the player's actions reach, in thousandths of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ranges {
    /// Using and recruiting.
    pub interact: u32,
    /// Attacking.
    pub attack: u32,
    /// Any coach's attempts.
    pub coach: u32,
}

/// A list of components, as it travels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Components(pub(crate) Vec<u8>);

impl Components {
    /// The component of that type, if the list has a readable one.
    pub fn get<'a, C: Component<'a>>(&'a self) -> Option<C> {
        self.find(C::KIND)?.take().ok()
    }

    /// The tags in the list.
    pub fn tags(&self) -> impl Iterator<Item = TagId> + '_ {
        let mut tags = self.find(TAGS_KIND).unwrap_or(Reader(&[]));
        std::iter::from_fn(move || tags.take().ok())
    }

    /// Appends a component.
    pub fn push<'a, C: Component<'a>>(&mut self, component: C) {
        self.0.push(C::KIND);
        put_sized(&mut self.0, |out| put(out, component));
    }

    /// Appends the tags, unless there are none.
    pub fn push_tags(&mut self, tags: &[TagId]) {
        if !tags.is_empty() {
            self.0.push(TAGS_KIND);
            put_sized(&mut self.0, |out| tags.iter().for_each(|tag| put(out, tag)));
        }
    }

    /// Appends all of another list.
    pub fn append(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// Empties the list and keeps its memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The list's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    fn find(&self, wanted: u8) -> Option<Reader<'_>> {
        self.all_of(wanted).next()
    }

    pub(crate) fn all_of(&self, wanted: u8) -> impl Iterator<Item = Reader<'_>> {
        let mut list = Reader(&self.0);
        std::iter::from_fn(move || list.take::<(u8, &[u8])>().ok())
            .filter_map(move |(kind, bytes)| (kind == wanted).then_some(Reader(bytes)))
    }
}

impl From<&[u8]> for Components {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}
