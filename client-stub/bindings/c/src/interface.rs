//! The trees that the player is shown, as of the last frame, and the actions that answer them.

use coldflame_stub::protocol::interface::{BAG, Node};
use coldflame_stub::protocol::{Action, Fields};

use crate::lent::Tree;
use crate::types::{Code, Value};

#[derive(Default)]
pub struct Interface {
    pub windows: Trees,
    pub labels: Trees,
}

#[derive(Default)]
pub struct Trees {
    roots: Vec<Node>,
    lent: Option<Tree>,
}

/// The key of a window, and that of a node in it.
type Address<'a> = [&'a str; 2];

impl Trees {
    /// Says whether they differ from the last.
    pub fn replace(&mut self, roots: Vec<Node>) -> bool {
        let differ = roots != self.roots;
        if differ {
            *self = Self { roots, lent: None };
        }
        differ
    }

    pub fn lend(&mut self) -> Value {
        self.lent.get_or_insert_with(|| Tree::list(self.roots.iter().map(Tree::from))).lend()
    }
}

impl Interface {
    pub fn press(&self, node: Address<'_>, inputs: &Fields) -> Result<Action, Code> {
        let (window, node) = self.find(node)?;
        Ok(window.press(node, inputs))
    }

    pub fn drag(&self, item: Address<'_>, onto: Address<'_>, inputs: &Fields) -> Result<Action, Code> {
        let (onto_window, onto) = self.find(onto)?;
        match self.find(item) {
            Err(_) if item[0] == BAG => Ok(keyed(BAG).drag(&keyed(item[1]), onto_window, onto, inputs)),
            found => found.map(|(window, item)| window.drag(item, onto_window, onto, inputs)),
        }
    }

    pub fn close(&self, window: &str) -> Result<Action, Code> {
        self.window(window).map(Node::close)
    }

    fn window(&self, key: &str) -> Result<&Node, Code> {
        self.windows.roots.iter().find(|window| window.key == key).ok_or(Code::NotFound)
    }

    fn find(&self, [window, node]: Address<'_>) -> Result<(&Node, &Node), Code> {
        let window = self.window(window)?;
        Ok((window, window.find(node).ok_or(Code::NotFound)?))
    }
}

/// Stands for a part of the built-in bag, which is in no tree.
fn keyed(key: &str) -> Node {
    let mut node = Node::default();
    node.key = key.to_owned();
    node
}
