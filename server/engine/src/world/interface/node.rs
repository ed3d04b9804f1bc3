//! The kinds of node, their properties, and a tree that has been checked against those.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::interface::{DEPTH_MAX, properties};
use coldflame_protocol::{EntityId, Fields, Kind, Value};

use self::Type::*;
use crate::limits::{INPUTS_MAX, NAME_BYTES_MAX, NEEDS_MAX, NODES_MAX, PARAGRAPH_CHARS_MAX, REACH_MAX};
use crate::text::{is_plain, quoted, suggestion};

/// What a property holds.
#[derive(Clone, Copy)]
enum Type {
    /// Texts, numbers, entities and bindings, one after another.
    Text,
    Word,
    Words,
    OneOf(&'static [&'static str]),
    Key,
    Boolean,
    Number,
    Entity,
    Colour,
    Scalar,
    /// A handler's name, and values for it.
    Handler,
    Needs,
    Binding,
    /// That, or a binding.
    Bound(&'static Type),
}

type Properties = &'static [(&'static str, Type)];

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
        Ok(nodes)
    }
}

fn check_as_a_whole(kind: &str, properties: &Fields) -> Result<(), String> {
    let has = |name: &str| properties.contains_key(name);
    let range = properties.get("range").and_then(Value::as_number).filter(|_| kind == "window");
    let mistake = match kind {
        "input" if !has("key") => "an input needs a `key`, by which handlers find its value",
        "meter" if !(has("value") && has("max")) => "a meter needs a `value` and a `max`",
        "picture" if !has("picture") => "a picture needs `picture`, the name of a prefab or a look",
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

/// The value as it is kept, or the rest of a sentence that says why it does not fit.
fn admit(wanted: Type, value: Value) -> Result<Value, String> {
    let list_of = |items: &[Value], each| items.iter().map(|item| admit(each, item.clone())).collect::<Result<_, _>>();
    Ok(match (wanted, value) {
        (_, Value::Number(number)) if !number.is_finite() => return Err(format!("cannot be {number}")),
        (Binding | Bound(_) | Text, Value::Map(binding)) => admit_binding(&binding, &[])?,
        (Bound(plain), value) => admit(*plain, value)?,
        (Text, Value::List(parts)) if parts.len() == 1 => admit(Text, parts[0].clone())?,
        (Text, Value::List(parts)) => Vec::into(list_of(&parts, Bound(&Scalar))?),
        (Text | Word | Scalar, Value::Text(text)) => paragraph(&text)?.into(),
        (Text | Scalar, value @ (Value::Number(_) | Value::Boolean(_) | Value::Entity(_))) => value,
        (Boolean, value @ Value::Boolean(_)) | (Number, value @ Value::Number(_)) => value,
        (Entity, value @ Value::Entity(_)) => value,
        (Words, Value::List(words)) => Vec::into(list_of(&words, Word)?),
        (OneOf(words), Value::Text(word)) if words.contains(&&*word) => Value::Text(word),
        (OneOf(words), _) => return Err(format!("is one of {}", words.join(", "))),
        (Key, Value::Number(number)) => number.to_string().into(),
        (Key, Value::Entity(id)) => id.to_string().into(),
        (Key, Value::Text(key)) if (1..=NAME_BYTES_MAX).contains(&key.len()) => {
            // Those are for the keys that are made up for nodes with none.
            key.replace('%', "%25").replace('~', "%7E").replace('/', "%2F").into()
        }
        (Colour, Value::Text(colour)) if is_colour(&colour) => Value::Text(colour),
        (Handler, name @ Value::Text(_)) => vec![name].into(),
        (Handler, Value::List(call)) if call.first().is_some_and(|name| name.kind() == Kind::Text) => Value::List(call),
        (Needs, Value::List(needs)) => admit_needs(&needs)?.into(),
        (Needs, need @ Value::Map(_)) => admit_needs(&[need])?.into(),
        (wanted, _) => return Err(format!("has to be {}", expected(wanted))),
    })
}

fn expected(wanted: Type) -> &'static str {
    match wanted {
        Text | Scalar => "text, a number, a boolean or an entity",
        Word | OneOf(_) | Bound(_) => "text",
        Words => "a list of texts",
        Key => "a number, an entity or a short text",
        Boolean => "true or false",
        Number => "a number",
        Entity => "an entity",
        Colour => "a colour such as \"#ffcc66\"",
        Handler => "a handler's name, or a list of that and values for it",
        Needs => "a list of needs",
        Binding => "a binding, such as `ui.bind` gives",
    }
}

pub(super) fn is_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    matches!(digits.len(), 3 | 4 | 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Text that shows as itself, in lines.
pub(super) fn paragraph(text: &str) -> Result<String, String> {
    if text.chars().count() > PARAGRAPH_CHARS_MAX {
        return Err(format!("has at most {PARAGRAPH_CHARS_MAX} characters"));
    }
    Ok(text.chars().map(|character| if is_plain(character) || character == '\n' { character } else { ' ' }).collect())
}

pub(super) fn admit_needs(needs: &[Value]) -> Result<Vec<Value>, String> {
    const TESTS: Properties = &[
        ("is", Scalar),
        ("is_not", Scalar),
        ("at_least", Number),
        ("at_most", Number),
        ("is_player", Boolean),
        ("why", Word),
    ];
    if needs.len() > NEEDS_MAX {
        return Err(format!("lists at most {NEEDS_MAX}"));
    }
    needs.iter().map(|need| admit_binding(properties(need), TESTS)).collect()
}

fn admit_binding(binding: &Fields, further: Properties) -> Result<Value, String> {
    const OWN: Properties = &[
        ("field", Word),
        ("holds", Word),
        ("time", Number),
        ("of", OneOf(&["player", "world"])),
        ("countdown", Boolean),
    ];
    let mut admitted = Fields::new();
    for (name, value) in binding {
        let all = || OWN.iter().chain(further);
        let value = match (all().find(|(known, _)| known == name), value) {
            (Some(("of", _)), Value::Entity(EntityId::WORLD)) => "world".into(),
            (Some(("of", _)), Value::Entity(_)) => value.clone(),
            (Some((_, wanted)), _) => {
                admit(*wanted, value.clone()).map_err(|why| format!("has `{name}`, which {why}"))?
            }
            (None, _) => {
                return Err(format!(
                    "cannot have {}{}",
                    quoted(name),
                    suggestion(name, all().map(|(known, _)| *known))
                ));
            }
        };
        admitted.insert(name.clone(), value);
    }
    if ["field", "holds", "time"].iter().filter(|name| admitted.contains_key(**name)).count() != 1 {
        return Err("has to name either a `field`, as in \"purse.coins\", or a prefab that the player `holds`".into());
    }
    Ok(admitted.into())
}
