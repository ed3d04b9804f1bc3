//! Makes all that loaded mods can reach read-only, and refuses what cannot be.

use std::collections::{BTreeMap, HashSet};

use mlua::{Function, Lua, Value};

use crate::foreign::upvalue;
use crate::syntax::OuterWrite;

const INSTEAD: &str = "Keep state in a component; game.world can have one";

/// Remembers what it has been through, so that what the host has made is never taken for a mod's.
#[derive(Default)]
pub(crate) struct Freezer {
    seen: HashSet<usize>,
    /// Each file's, by the name that errors call it.
    pub(crate) outer_writes: BTreeMap<String, Vec<OuterWrite>>,
}

/// A value, and the function and the variable that it was reached through.
type Reached = (Value, std::rc::Rc<str>);

impl Freezer {
    /// Freezes the host's own tables, and vouches for its functions.
    pub(crate) fn trust(&mut self, root: Value) -> mlua::Result<()> {
        let mut stack = vec![root];
        while let Some(value) = stack.pop() {
            if self.seen.insert(value.to_pointer() as usize)
                && let Value::Table(table) = value
            {
                table.set_readonly(true);
                stack.extend(table.metatable().map(Value::Table));
                table.for_each(|_: Value, value| {
                    stack.push(value);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Freezes all that `root` leads to. `place` says where it comes from.
    pub(crate) fn freeze(&mut self, lua: &Lua, root: Value, place: &str) -> mlua::Result<()> {
        let mut stack: Vec<Reached> = vec![(root, place.into())];
        while let Some((value, place)) = stack.pop() {
            if !(value.is_table() || value.is_function()) || !self.seen.insert(value.to_pointer() as usize) {
                continue;
            }
            match value {
                Value::Table(table) => {
                    if table
                        .metatable()
                        .is_some_and(|metatable| metatable.raw_get("__mode").is_ok_and(|mode: Value| !mode.is_nil()))
                    {
                        return Err(refusal(&place, "keeps a weak table, whose contents depend on the collector"));
                    }
                    table.set_readonly(true);
                    stack.extend(table.metatable().map(|metatable| (Value::Table(metatable), place.clone())));
                    table.for_each(|key, value| {
                        stack.extend([(key, place.clone()), (value, place.clone())]);
                        Ok(())
                    })?;
                }
                Value::Function(function) => self.open(lua, &function, &place, &mut stack)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn open(&self, lua: &Lua, function: &Function, place: &str, stack: &mut Vec<Reached>) -> mlua::Result<()> {
        let info = function.info();
        let file = info.source.as_deref().and_then(|source| source.strip_prefix('=')).unwrap_or_default();
        let (Some(writes), Some(line)) = (self.outer_writes.get(file), info.line_defined) else {
            return Err(refusal(place, "keeps an iterator, which remembers how far it has come"));
        };
        for number in 1.. {
            let Some((name, value)) = upvalue(lua, function, number)? else { break };
            if let Some(write) =
                writes.iter().find(|write| write.variable == name && write.function_lines.contains(&line))
            {
                let place = format!("{file}:{}: `{name}`", write.line);
                return Err(refusal(
                    &place,
                    "is changed here but declared outside the function, so it would not be saved",
                ));
            }
            stack.push((value, format!("{file}:{line}: `{name}`").into()));
        }
        Ok(())
    }
}

fn refusal(place: &str, what: &str) -> mlua::Error {
    mlua::Error::runtime(format!("{place} {what}. {INSTEAD}"))
}
