//! What a server's mechanics and mods have added to the game: enough to read their state and to offer their actions.
//!
//! It travels as JSON. A key that is missing has its default, and one that is unknown is skipped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::collision::Body;
use crate::interface::InterfaceSchema;
pub use crate::look::Look;
use crate::look::{Effect, Sound};

/// The components, actions and looks that a world has beyond the built-in ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Schema {
    /// On the wire, a component is its position in this list.
    pub components: Vec<ComponentSchema>,
    /// Several can share a name. Then the first whose target fits is the one that is done.
    pub actions: Vec<ActionSchema>,
    /// How to show entities, by the name of their prefab or by one that a mod gives them.
    pub looks: BTreeMap<String, Look>,
    /// The bodies of the prefabs that declare one, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bodies: BTreeMap<String, Body>,
    /// By the name that events and music give.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sounds: BTreeMap<String, Sound>,
    /// By the name that events give.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub effects: BTreeMap<String, Effect>,
    /// The title, the colours, and the windows and labels that are always there.
    #[serde(skip_serializing_if = "InterfaceSchema::is_empty")]
    pub interface: InterfaceSchema,
}

/// A component, without its server-only fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ComponentSchema {
    /// Its name.
    pub name: String,
    /// On the wire, a field is its position in this list.
    pub fields: Vec<FieldSchema>,
}

/// A field of a component. By convention, one named `count` is the size of a stack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FieldSchema {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// Whether only the player who is or holds the entity gets it.
    pub owner_only: bool,
    /// What players should know it as. Once some field of a component has one, those without are not meant for their eyes.
    pub label: String,
    /// If given, the number is best shown as a meter from 0 to this.
    pub max: Option<f64>,
    /// Players are shown fields by rising rank, which is the order that the mod wrote them in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
}

/// Something that a player can do with [`Action::Do`](crate::Action::Do).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ActionSchema {
    /// Its name.
    pub name: String,
    /// What a menu should call it; if empty, the name.
    pub label: String,
    /// A line of help, such as what a recipe needs.
    pub description: String,
    /// The heading of the menu that it belongs in, such as `Craft`.
    pub group: String,
    /// What it is done to, if anything.
    pub target: Option<TargetSchema>,
    /// What else it takes, in order.
    pub arguments: Vec<ArgumentSchema>,
    /// What has to hold for it to be offered. [`Replica::offer`](crate::Replica::offer) tests that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<crate::Value>,
    /// Whether doing it by a slip would do harm, so that it is only ever chosen from a menu, and comes last there.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub careful: bool,
    /// Whether a player who cannot otherwise act may do it: one who is dead, or a spectator.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub when_dead: bool,
    /// The keys and buttons that do it, unless the player has chosen others: `Space`, `KeyR`, `Mouse1`, `PadA`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// Whether it is done again and again while one of those is held.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats: bool,
    /// The ticks from one time that it is done to the next, at least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cooldown: Option<u32>,
    /// The dash that it starts, towards its [aim](Self::aim).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dash: Option<DashSchema>,
    /// What it launches there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<LaunchSchema>,
}

/// A quick move that takes the place of the player's walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DashSchema {
    /// How far it goes in a tick, in thousandths of a unit.
    pub speed: u16,
    /// How long it lasts.
    pub ticks: u16,
}

/// A projectile that starts at the player.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LaunchSchema {
    /// The name of its prefab.
    pub prefab: String,
    /// How far it flies in a tick, in thousandths of a unit.
    pub speed: u16,
    /// How long it lasts.
    pub ticks: u16,
    /// Its body in flight.
    pub body: Body,
}

/// The entities that an action can be done to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TargetSchema {
    /// They have this component, if one is named.
    pub component: Option<String>,
    /// They have this tag, if one is named.
    pub tag: Option<String>,
    /// The player holds them. Otherwise they are on the ground.
    pub held: bool,
    /// How far away one on the ground can be, in thousandths of a unit, centre to centre.
    pub reach: u32,
}

/// An argument of an action.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ArgumentSchema {
    /// Its name.
    pub name: String,
    /// Its type: a boolean, a number, text, an entity or a point.
    pub kind: Kind,
    /// Whether it can be left out, or be nothing.
    pub optional: bool,
    /// For an entity: the player holds it. Otherwise it is in view.
    pub held: bool,
    /// For text: it has to be one of these, if there are any.
    pub choices: Vec<String>,
    /// For text: a menu should offer the keys of this map field of the target's component.
    pub keys_of: Option<String>,
}
