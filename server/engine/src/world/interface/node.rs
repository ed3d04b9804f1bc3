//! The kinds of node, their properties, and a tree that has been checked against those.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::interface::{DEPTH_MAX, properties};
use coldflame_protocol::{Fields, Value};

use super::property::Type::{self, *};
use super::property::{Properties, admit};
use crate::content::looks::is_picture;
use crate::limits::{COSTLY_NODES_MAX, INPUTS_MAX, NODES_MAX, PLAIN_PICTURE_PIXELS, PLAIN_SLOTS, REACH_MAX};
use crate::text::{quoted, suggestion};

const PLACES: Type =
    OneOf(&["top-left", "top", "top-right", "left", "centre", "right", "bottom-left", "bottom", "bottom-right"]);
const TEXT: (&str, Type) = ("text", Text);
const PICTURE: (&str, Type) = ("picture", Bound(&Word));
const ON_PRESS: (&str, Type) = ("on_press", Handler);
const ON_DROP: (&str, Type) = ("on_drop", Handler);
const ROWS: [(&str, Type); 3] = [("rows", Binding), ("sort", OneOf(&["key", "value"])), ("limit", Number)];

const OF_ALL: Properties = &[
    ("key", Key),
    ("needs", Needs),
    ("disabled", Bound(&Scalar)),
    ("colour", Bound(&Colour)),
    ("tip", Text),
    ("grow", Boolean),
    ("align", OneOf(&["start", "centre", "end"])),
];

/// Each kind, whether it has children, and its own properties.
#[rustfmt::skip]
const KINDS: &[(&str, bool, Properties)] = &[
    ("window", true, &[("title", Text), ("at", PLACES), ("width", Number), ("near", Entity), ("range", Number),
        ("closable", Boolean), ("on_close", Handler), ("button", Word), ("hotkey", Word)]),
    ("panel", true, &[("title", Text), ("at", PLACES), ("width", Number)]),
    ("label", true, &[("over", Entity)]),
    ("row", true, &[]),
    ("column", true, &[]),
    ("list", true, &ROWS),
    ("table", true, &[ROWS[0], ROWS[1], ROWS[2], ("headings", Words)]),
    ("grid", true, &[TEXT, ("items", Binding), ("slots", Number), ("columns", Number), ON_PRESS, ON_DROP]),
    ("minimap", true, &[("range", Number), ("size", Number)]),
    ("text", false, &[TEXT, ("style", OneOf(&["heading", "strong", "small"]))]),
    ("picture", false, &[TEXT, PICTURE, ("size", Number)]),
    ("meter", false, &[TEXT, ("value", Bound(&Number)), ("max", Bound(&Number))]),
    ("button", false, &[TEXT, PICTURE, ON_PRESS, ("action", Word), ("closes", Boolean), ("hotkey", Word),
        ("style", OneOf(&["primary", "danger"]))]),
    ("input", false, &[TEXT, ("type", OneOf(&["text", "number", "boolean"])), ("choices", Words), ON_PRESS,
        ("value", Bound(&Scalar)), ("min", Bound(&Number)), ("max", Bound(&Number)), ("step", Number),
        ("placeholder", Word)]),
    ("item", false, &[TEXT, PICTURE, ("count", Bound(&Number)), ("value", Scalar), ON_PRESS, ON_DROP]),
    ("mark", false, &[TEXT, ("over", Entity), ("x", Bound(&Number)), ("z", Bound(&Number))]),
];

const ROOTS: [&str; 3] = ["window", "panel", "label"];

/// A node of an interface, with all that is in it. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Tree {
    kind: &'static str,
    properties: Arc<Fields>,
    children: Arc<[Tree]>,
    size: usize,
    height: usize,
}

impl Tree {
    /// Each kind of node, and whether it has children.
    pub fn kinds() -> impl Iterator<Item = (&'static str, bool)> {
        KINDS.iter().map(|(kind, has_children, _)| (*kind, *has_children))
    }

    /// A node of that kind, or what is wrong with it. `docs/interface.md` lists the kinds and their properties.
    pub fn new(kind: &str, given: Fields, children: Vec<Self>) -> Result<Self, String> {
        let known = KINDS.iter().find(|(known, ..)| *known == kind);
        let &(kind, has_children, own) = known.ok_or_else(|| format!("there is no kind of node {}", quoted(kind)))?;
        let mut properties = Fields::new();
        for (name, value) in given {
            let all = || own.iter().chain(OF_ALL);
            let Some((_, wanted)) = all().find(|(known, _)| *known == name) else {
                let hint = suggestion(&name, all().map(|(known, _)| *known));
                return Err(format!("a {kind} has no {}{hint}", quoted(&name)));
            };
            let value = admit(*wanted, value).map_err(|why| format!("a {kind}'s `{name}` {why}"))?;
            properties.insert(name, value);
        }
        for child in &children {
            let only = [("grid", "item"), ("minimap", "mark")];
            let is_misplaced = only.iter().any(|(parent, own)| (*parent == kind) != (*own == child.kind));
            if !has_children || is_misplaced || ROOTS.contains(&child.kind) {
                return Err(format!("a {} cannot be in a {kind}", child.kind));
            }
        }
        let size = 1 + children.iter().map(|child| child.size).sum::<usize>();
        let height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        if size > NODES_MAX || height >= DEPTH_MAX {
            return Err(format!(
                "a tree has at most {NODES_MAX} nodes, nested {DEPTH_MAX} deep; show a page at a time"
            ));
        }
        check_as_a_whole(kind, &properties)?;
        if properties.get("picture").and_then(Value::as_text).is_some_and(is_picture) {
            let path = properties.remove("picture").unwrap_or_default();
            properties.insert("file".to_owned(), path);
        }
        Ok(Self { kind, properties: Arc::new(properties), children: children.into(), size, height })
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Its nodes as they are stored and sent, if it can be shown by itself.
    pub(super) fn flattened(&self) -> Result<Vec<Fields>, String> {
        if !ROOTS.contains(&self.kind) {
            return Err(format!("a {} has to be in a window, a panel or a label", self.kind));
        }
        let (mut nodes, mut keys, mut inputs) = (Vec::with_capacity(self.size), BTreeSet::new(), 0);
        let (mut waiting, mut buttons) = (vec![(self, 0)], BTreeMap::new());
        while let Some((tree, depth)) = waiting.pop() {
            waiting.extend(tree.children.iter().rev().map(|child| (child, depth + 1)));
            if let Some(key) = tree.properties.get("key").and_then(Value::as_text).filter(|key| !keys.insert(*key)) {
                return Err(format!("two nodes have the key {}", quoted(key)));
            }
            if self.kind == "label" && matches!(tree.kind, "button" | "input" | "grid" | "minimap") {
                return Err(format!("a label cannot have a {}; give its entity an action", tree.kind));
            }
            inputs += usize::from(tree.kind == "input");
            let mut node = Fields::clone(&tree.properties);
            if tree.kind == "button" && !node.contains_key("key") {
                // Named for what it does, a button keeps its stamp and the focus while lines above it come and go.
                let call = node
                    .get("on_press")
                    .and_then(|call| if let Value::List(call) = call { call.first() } else { None });
                let does = call.or(node.get("action")).and_then(Value::as_text).unwrap_or_default().to_owned();
                let count = buttons.entry(does.clone()).and_modify(|count| *count += 1).or_insert(1);
                node.insert("key".to_owned(), format!("{does}%%{count}").into());
            }
            node.extend([("kind".to_owned(), tree.kind.into()), ("depth".to_owned(), Value::from(depth))]);
            nodes.push(node);
        }
        if inputs > INPUTS_MAX {
            return Err(format!("a window has at most {INPUTS_MAX} inputs"));
        }
        if nodes.iter().filter(|node| is_costly(node)).count() > COSTLY_NODES_MAX {
            return Err(format!(
                "a tree has at most {COSTLY_NODES_MAX} in all of minimaps, nodes with `rows` or `items`, grids of over \
                 {PLAIN_SLOTS} slots, and pictures of over {PLAIN_PICTURE_PIXELS} pixels"
            ));
        }
        Ok(nodes)
    }
}

/// Whether a client may have to do hundreds of nodes' work for it.
fn is_costly(node: &Fields) -> bool {
    let is_over = |name, plain: u32| node.get(name).and_then(Value::as_number) > Some(plain.into());
    node["kind"] == "minimap".into()
        || node.contains_key("rows")
        || node.contains_key("items")
        || is_over("slots", PLAIN_SLOTS)
        || is_over("size", PLAIN_PICTURE_PIXELS)
}

fn check_as_a_whole(kind: &str, properties: &Fields) -> Result<(), String> {
    let has = |name: &str| properties.contains_key(name);
    let range = properties.get("range").and_then(Value::as_number).filter(|_| kind == "window");
    let mistake = match kind {
        "input" if !has("key") => "an input needs a `key`, by which handlers find its value",
        "input" if has("choices") && properties.get("type").is_some_and(|kind| *kind != "text".into()) => {
            "an input's `choices` are texts, so it has no other `type`"
        }
        _ if properties.get("rows").is_some_and(|rows| !self::properties(rows).contains_key("field")) => {
            "`rows` come from a field, such as `ui.bind` gives; what the player holds is a grid's `items`"
        }
        "meter" if !(has("value") && has("max")) => "a meter needs a `value` and a `max`",
        "picture" if !has("picture") => "a picture needs `picture`, the name of a prefab, a look or a file",
        "mark" if !(has("over") || has("x") && has("z")) => "a mark needs `over`, or `x` and `z`",
        "button" if has("on_press") && has("action") => "a button has `on_press` or `action`, but not both",
        "window" if has("button") && (has("near") || has("on_close")) => {
            "a window with a `button` opens and shuts on the player's screen alone, so it has no `near` or `on_close`"
        }
        _ if range.is_some_and(|range| !(0.0..=f64::from(REACH_MAX / 1000)).contains(&range)) => {
            return Err(format!("a window's `range` is from 0 to {} units", REACH_MAX / 1000));
        }
        _ => return Ok(()),
    };
    Err(mistake.to_owned())
}
