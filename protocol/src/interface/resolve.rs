//! From a flat list of nodes with bindings to the tree that is drawn.

use super::binding::{Offer, Source, in_words, is_true, offer, read};
use super::{CELLS_MAX, DEPTH_MAX, Node, ROWS_MAX, properties};
use crate::{EntityId, Fields, UNIT, Value};

/// What an item takes from its grid, unless it has its own.
const FROM_THE_GRID: [&str; 2] = ["on_press", "on_drop"];

fn depth(node: &Value) -> usize {
    properties(node).get("depth").and_then(Value::as_number).map_or(0, |depth| depth as usize)
}

/// Each node's key: its own, or else its parent's and its place among its siblings, as in `offers~2`.
pub fn keys(nodes: &[Value]) -> Vec<String> {
    let mut keys = Vec::<String>::with_capacity(nodes.len());
    // For each ancestor, its place in the list and how many children it has had.
    let mut path = Vec::<(usize, usize)>::new();
    for node in nodes {
        path.truncate(depth(node).min(DEPTH_MAX));
        let key = path.last_mut().map_or_else(String::new, |(parent, children)| {
            *children += 1;
            let own = properties(node).get("key").and_then(Value::as_text);
            own.map_or_else(|| format!("{}~{children}", keys[*parent]), str::to_owned)
        });
        path.push((keys.len(), 0));
        keys.push(key);
    }
    keys
}

/// The tree as a player sees it now, unless it is left out. `subject` is whose fields its bindings mean by default.
pub fn resolve(name: &str, nodes: &[Value], subject: EntityId, source: &dyn Source) -> Option<Node> {
    let resolver = Resolver { nodes, keys: keys(nodes), subject, source };
    let root = (!nodes.is_empty()).then(|| resolver.node(0, 0, None)).flatten()?;
    let is_near = || {
        let range = root.get("range").as_number()? * f64::from(UNIT);
        Some(source.is_near(root.get("near").as_entity()?, range as u32))
    };
    let is_there = !is_true(root.get("while_near")) || is_near()?;
    is_there.then(|| Node { key: name.to_owned(), ..root })
}

struct Resolver<'a> {
    nodes: &'a [Value],
    keys: Vec<String>,
    subject: EntityId,
    source: &'a dyn Source,
}

impl Resolver<'_> {
    /// A node is left out if a need hides it, or if the player does not know what it is bound to.
    fn node(&self, place: usize, level: usize, greyed: Option<&Value>) -> Option<Node> {
        let given = properties(&self.nodes[place]);
        let kind = given.get("kind")?.as_text()?.to_owned();
        let mut node = Node { kind, key: self.keys[place].clone(), ..Node::default() };
        for (name, value) in given {
            let value = match (name.as_str(), value) {
                ("kind" | "key" | "depth" | "needs" | "items" | "rows", _) => continue,
                ("text" | "title" | "tip", parts) => self.text(parts)?.into(),
                (_, value) => self.value(value)?,
            };
            node.properties.insert(name.clone(), value);
        }
        let own = node.properties.remove("disabled").filter(is_true);
        let mut why = own.map(|why| why.as_text().unwrap_or_default().into()).or(greyed.cloned());
        if let Some(Value::List(needs)) = given.get("needs") {
            match offer(needs, self.subject, self.source) {
                Offer::Hidden => return None,
                Offer::Greyed(reason) => why = Some(reason.into()),
                Offer::Offered => {}
            }
        }
        if let Some(items) = given.get("items") {
            node.children = self.items(&node.key, items)?;
        }
        if let Some(rows) = given.get("rows") {
            node.children = self.rows(&node, &self.value(rows)?);
        }
        for child in &mut node.children {
            child.properties.extend(why.clone().map(|why| ("disabled".to_owned(), why)));
        }
        let within = (place + 1..self.nodes.len()).take_while(|place| depth(&self.nodes[*place]) > level);
        for child in within.filter(|place| depth(&self.nodes[*place]) == level + 1 && level < DEPTH_MAX) {
            node.children.extend(self.node(child, level + 1, why.as_ref()));
        }
        node.properties.extend(why.map(|why| ("disabled".to_owned(), why)));
        self.complete(&mut node);
        Some(node)
    }

    fn complete(&self, node: &mut Node) {
        if node.kind != "grid" {
            return;
        }
        for item in &mut node.children {
            for name in FROM_THE_GRID {
                if let Some(value) = node.properties.get(name) {
                    item.properties.entry(name.to_owned()).or_insert_with(|| value.clone());
                }
            }
            let stamps = [&item.properties, &node.properties].map(|of| of.get("stamp").and_then(Value::as_number));
            if let Some(latest) = stamps.into_iter().flatten().reduce(f64::max) {
                item.properties.insert("stamp".to_owned(), latest.into());
            }
            if let Some(picture) = item.get("picture").as_text().filter(|_| item.text().is_empty()) {
                item.properties.insert("text".to_owned(), self.source.label(picture).into());
            }
        }
    }

    fn value(&self, value: &Value) -> Option<Value> {
        if let Value::Map(binding) = value { read(binding, self.subject, self.source) } else { Some(value.clone()) }
    }

    fn text(&self, parts: &Value) -> Option<String> {
        let parts = if let Value::List(parts) = parts { &parts[..] } else { std::slice::from_ref(parts) };
        let values = parts.iter().map(|part| self.value(part)).collect::<Option<Vec<_>>>()?;
        Some(in_words(&values, self.source))
    }

    /// What the player holds, or a map of prefabs to counts.
    fn items(&self, grid: &str, binding: &Value) -> Option<Vec<Node>> {
        let item = |key: &dyn std::fmt::Display, prefab: &str, count: Value, value: Value| {
            made("item", format!("{grid}/{key}"), [("picture", prefab.into()), ("count", count), ("value", value)])
        };
        if let Some(wanted) = properties(binding).get("holds").and_then(Value::as_text) {
            let stacks = self.source.stacks().into_iter().filter(|stack| wanted.is_empty() || stack.prefab == wanted);
            return Some(
                stacks.take(ROWS_MAX).map(|it| item(&it.id, &it.prefab, it.count.into(), it.id.into())).collect(),
            );
        }
        let counts = self.value(binding)?;
        let counts = properties(&counts).iter().filter(|(_, count)| is_true(count)).take(ROWS_MAX);
        Some(counts.map(|(prefab, count)| item(prefab, prefab, count.clone(), prefab.as_str().into())).collect())
    }

    /// A row for each item of a list, or for each key of a map. A value that is a list gives several cells.
    fn rows(&self, list: &Node, value: &Value) -> Vec<Node> {
        let cells = |value: &Value| if let Value::List(cells) = value { cells.to_vec() } else { vec![value.clone()] };
        let mut rows: Vec<(String, Vec<Value>)> = match value {
            Value::List(items) => items.iter().zip(1..).map(|(item, at)| (format!("{at}"), cells(item))).collect(),
            map => (properties(map).iter())
                .map(|(key, value)| (key.clone(), [vec![key.as_str().into()], cells(value)].concat()))
                .collect(),
        };
        if list.get("sort").as_text() == Some("value") {
            let score = |cells: &[Value]| cells.iter().find_map(Value::as_number).unwrap_or(f64::MIN);
            rows.sort_by(|(_, one), (_, other)| score(other).total_cmp(&score(one)));
        }
        rows.truncate(list.get("limit").as_number().map_or(ROWS_MAX, |limit| ROWS_MAX.min(limit as usize)));
        let row = |(key, cells): (String, Vec<Value>)| {
            let mut row = made("row", format!("{}/{key}", list.key), []);
            for (cell, place) in cells.iter().zip(1..=CELLS_MAX) {
                let text = in_words(std::slice::from_ref(cell), self.source).into();
                row.children.push(made("text", format!("{}~{place}", row.key), [("text", text)]));
            }
            row
        };
        rows.into_iter().map(row).collect()
    }
}

fn made<const N: usize>(kind: &str, key: String, properties: [(&str, Value); N]) -> Node {
    let properties = Fields::from(properties.map(|(name, value)| (name.to_owned(), value)));
    Node { kind: kind.to_owned(), key, properties, children: Vec::new() }
}
