//! A game's interface: windows, panels and labels, as trees that a client draws.
//!
//! A tree travels as a flat list of nodes, each a map with its `kind` and `depth`, so that a splice sends only the
//! property that changed. [`Replica::windows`](crate::Replica::windows) gives the trees with their bindings read.

mod binding;
mod json;
mod outline;
mod replica;
mod resolve;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::binding::{Offer, Source, Stack, offer};
pub use self::resolve::{keys, resolve};
use crate::codec::{put, put_sized};
use crate::{Action, Components, EntityId, Fields, Value};

/// The kind of a component that holds one tree.
pub(crate) const TREE: u8 = 140;

/// How deep a tree's nodes nest, so that reading one cannot exhaust the stack.
pub const DEPTH_MAX: usize = 24;

/// The most characters of a text, which is a page of a book. One that bindings make longer is cut.
pub const TEXT_CHARS_MAX: usize = 4000;

/// The most rows or items that a binding gives, and the most cells in such a row. A field may hold far more than could
/// be drawn ten times a second.
pub const ROWS_MAX: usize = 256;
const CELLS_MAX: usize = 8;

/// The action that presses a node: its window, key and stamp, and then each input's key and value.
pub const PRESS: &str = "(press)";
/// The action that drops an item on a node: the window, key and stamp of each, and then the inputs.
pub const DRAG: &str = "(drag)";
/// The action that closes the window of a name.
pub const CLOSE: &str = "(close)";

/// The name of the built-in panel of what the player holds. An item can be dragged from it by the key `items/ID`.
pub const BAG: &str = "bag";

/// What a world's mods have said of its interface as they loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InterfaceSchema {
    /// The game's name, or empty.
    pub title: String,
    /// Words for the join screen, or empty.
    pub welcome: String,
    /// The colours `panel`, `text` and `accent`, as `#rrggbb` or the like.
    pub colours: BTreeMap<String, String>,
    /// The built-in panels that are not to be shown.
    pub hide: Vec<String>,
    /// The trees that are always shown.
    pub windows: Vec<Standing>,
}

impl InterfaceSchema {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A tree that is part of the content: a window or panel for all, or a label over all that have a component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// One of the same name that is shown in play takes its place.
    pub name: String,
    /// For a label, the component.
    pub component: Option<String>,
    /// Its nodes, parents first.
    pub nodes: Vec<Value>,
}

/// A node as it is to be drawn now. As JSON, its properties stand beside `kind`, `key` and `children`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Such as `window`, `text` or `button`. Draw one that you do not know as a column.
    pub kind: String,
    /// What tells it from all others in its tree, from one moment to the next. A root's is the tree's name.
    pub key: String,
    /// Its properties, none of which is a binding.
    #[serde(flatten)]
    pub properties: Fields,
    /// The nodes in it.
    pub children: Vec<Node>,
}

impl Node {
    /// One of its properties, or [`Value::Nothing`].
    pub fn get(&self, property: &str) -> &Value {
        self.properties.get(property).unwrap_or(&Value::Nothing)
    }

    /// Its text, which may be empty.
    pub fn text(&self) -> &str {
        self.get("text").as_text().unwrap_or_default()
    }

    /// If it is greyed out, why, which may be empty.
    pub fn disabled(&self) -> Option<&str> {
        self.get("disabled").as_text()
    }

    /// Whether pressing it would do something.
    pub fn is_pressable(&self) -> bool {
        self.kind != "grid" && ["on_press", "action", "closes"].iter().any(|name| binding::is_true(self.get(name)))
    }

    /// The node and all that are in it, parents first.
    pub fn all(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|node| waiting.extend(node.children.iter().rev())))
    }

    /// The node within it that has this key.
    pub fn find(&self, key: &str) -> Option<&Node> {
        self.all().skip(1).find(|node| node.key == key)
    }

    /// The node within it that a person means by a key, by its text, or by `GRID/PREFAB`.
    pub fn find_named(&self, word: &str) -> Option<&Node> {
        let is_meant = |node: &&Node| node.text().eq_ignore_ascii_case(word);
        let in_a_grid = || {
            let (grid, prefab) = word.split_once('/')?;
            self.find(grid)?.children.iter().find(|item| item.get("picture").as_text() == Some(prefab))
        };
        let pressable = || self.all().filter(is_meant).find(|node| node.is_pressable());
        self.find(word).or_else(pressable).or_else(in_a_grid).or_else(|| self.all().skip(1).find(is_meant))
    }

    /// The action that presses a node of this window. An input that is left out has the value that it was shown with.
    pub fn press(&self, node: &Node, inputs: &Fields) -> Action {
        action(PRESS, self.address(node).into(), inputs)
    }

    /// The action that drags an item of this window onto a node of that one, which can be the same.
    pub fn drag(&self, item: &Node, window: &Node, onto: &Node, inputs: &Fields) -> Action {
        action(DRAG, [self.address(item), window.address(onto)].concat(), inputs)
    }

    /// The action that closes this window.
    pub fn close(&self) -> Action {
        action(CLOSE, vec![self.key.as_str().into()], &Fields::new())
    }

    fn address(&self, node: &Node) -> [Value; 3] {
        [self.key.as_str().into(), node.key.as_str().into(), node.get("stamp").clone()]
    }
}

fn action(name: &str, mut arguments: Vec<Value>, inputs: &Fields) -> Action {
    for (key, value) in inputs {
        arguments.extend([key.as_str().into(), value.clone()]);
    }
    Action::Do { name: name.to_owned(), target: None, arguments }
}

/// The properties of a node as it travels.
pub fn properties(node: &Value) -> &Fields {
    static NONE: Fields = Fields::new();
    if let Value::Map(properties) = node { properties } else { &NONE }
}

impl Components {
    /// Appends a tree. `of` is whose it is: an entity's, or the [world's](EntityId::WORLD).
    pub fn push_tree(&mut self, of: EntityId, name: &str, nodes: impl IntoIterator<Item = Value>) {
        self.0.push(TREE);
        put_sized(&mut self.0, |out| {
            put(out, (of, name));
            for node in nodes {
                node.encode(out);
            }
        });
    }
}
