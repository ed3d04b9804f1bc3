//! A game's windows, panels and labels as lines, and the orders that answer them.

use std::collections::BTreeMap;

use coldflame_stub::protocol::interface::Node;
use coldflame_stub::protocol::{Action, Fields, Kind, Replica};
use serde_json::json;

use crate::deed::Words;
use crate::describe::label_of;
use crate::narrate::Line;

/// What was last said of each tree, by what people call it.
#[derive(Default)]
pub struct Shown(BTreeMap<String, Node>);

impl Shown {
    /// What has changed. People get only a tree's new lines, and JSON has all of it.
    pub fn news(&mut self, replica: &Replica) -> Vec<Line> {
        let now = trees(replica);
        let mut lines = Vec::new();
        for (name, tree) in self.0.iter().filter(|(name, _)| !now.contains_key(*name)) {
            let fields = json!({ "name": tree.key, "over": tree.get("over") });
            lines.push(Line::new("hidden", fields, format!("{name} is gone")));
        }
        for (name, tree) in now.iter().filter(|(name, tree)| self.0.get(*name) != Some(tree)) {
            let before = self.0.get(name).map(Node::outline).unwrap_or_default();
            let mut outline = tree.outline();
            outline.retain(|line| !before.contains(line));
            lines.push(shown(name, tree, &outline).detail_if(outline.is_empty()));
        }
        self.0 = now;
        lines
    }
}

/// All that is shown now.
pub fn all(replica: &Replica) -> Vec<Line> {
    trees(replica).iter().map(|(name, tree)| shown(name, tree, &tree.outline())).collect()
}

fn trees(replica: &Replica) -> BTreeMap<String, Node> {
    let name = |tree: &Node| match tree.get("over").as_entity() {
        Some(id) => format!("label {} over {}", tree.key, label_of(replica, id)),
        None => format!("{} {}", tree.kind, tree.key),
    };
    let trees = replica.windows().into_iter().chain(replica.labels());
    trees.filter(|tree| !tree.outline().is_empty()).map(|tree| (name(&tree), tree)).collect()
}

fn shown(name: &str, tree: &Node, outline: &[String]) -> Line {
    Line::new("shown", json!({ "name": tree.key, "tree": tree }), format!("{name}: {}", outline.join("; ")))
}

/// Reads what follows `press`, `drag` or `close`. `None` if words are missing.
pub fn parse(verb: &str, text: &str, replica: &Replica) -> Result<Option<Action>, String> {
    let (mut rest, windows) = (Words(text), replica.windows());
    let words = std::iter::from_fn(|| rest.next().transpose()).collect::<Result<Vec<_>, _>>()?;
    let window = |name: &str| {
        let found = windows.iter().find(|window| window.key == name);
        found.ok_or_else(|| format!("no window {name:?} is open; `windows` lists them"))
    };
    Ok(Some(match (verb, &words[..]) {
        ("close", [name]) => window(name)?.close(),
        ("press", [name, pressed, given @ ..]) if given.len() % 2 == 0 => {
            let window = window(name)?;
            window.press(node(window, pressed)?, &inputs(window, given)?)
        }
        ("drag", [from, item, to, onto, given @ ..]) if given.len() % 2 == 0 => {
            let (from, to) = (window(from)?, window(to)?);
            from.drag(node(from, item)?, to, node(to, onto)?, &inputs(to, given)?)
        }
        _ => return Ok(None),
    }))
}

fn node<'a>(window: &'a Node, word: &str) -> Result<&'a Node, String> {
    window.find_named(word).ok_or_else(|| format!("{} shows no {word:?}", window.key))
}

fn inputs(window: &Node, given: &[String]) -> Result<Fields, String> {
    let mut inputs = Fields::new();
    for [name, word] in given.as_chunks().0 {
        let input = window.find_named(name).filter(|node| node.kind == "input");
        let input = input.ok_or_else(|| format!("{} has no input {name:?}", window.key))?;
        let kind = match input.get("type").as_text() {
            Some("number") => Kind::Number,
            Some("boolean") => Kind::Boolean,
            _ => Kind::Text,
        };
        let value = kind.parse(word).ok_or_else(|| format!("{name} is a {}, which {word:?} is not", kind.name()))?;
        inputs.insert(input.key.clone(), value);
    }
    Ok(inputs)
}
