//! The console's `eval`, which runs a line of Luau as one call. It is journalled as any command is.

use std::sync::{Arc, OnceLock};

use coldflame_engine::{Failure, Mechanic};
use mlua::{Error, Function, Lua, MultiValue, Table, Value};

use crate::convert::from_lua;
use crate::limits::COMMAND;
use crate::load::{environment, load};
use crate::meter::Clocks;
use crate::syntax::{Dialect, rewrite};
use crate::vm::Vm;

const FILE: &str = "eval.luau";

/// A world without mods makes its VM only if someone uses `eval`.
pub(crate) fn mechanic(clocks: Clocks, dialect: Dialect, vm: Option<Arc<Vm>>) -> Mechanic {
    let vm = vm.map_or_else(OnceLock::new, |vm| OnceLock::from(Ok(vm)));
    Mechanic::new("(console)").unlisted().command("eval", "run a line of Luau", move |game, code| {
        let vm =
            vm.get_or_init(|| load(clocks, dialect, &[], &[]).map(|(vm, _)| vm)).as_ref().map_err(String::clone)?;
        // A typing mistake is no fault worth a place in the journal.
        let line = rewrite(FILE, &format!("return {code}"), dialect)
            .or_else(|_| rewrite(FILE, code, dialect))
            .map_err(Failure::Refusal)?;
        vm.call(game, 0, COMMAND, |lua| run(lua, &vm.modules, &line.source))
    })
}

/// Gives what the line printed and returned.
fn run(lua: &Lua, modules: &Table, source: &str) -> mlua::Result<String> {
    let (globals, printed) = (environment(lua)?, lua.create_table()?);
    let print = lua.create_function({
        let printed = printed.clone();
        move |lua, values| printed.push(shown(lua, values)?)
    })?;
    let modules = modules.clone();
    let require = lua.create_function(move |_, name: String| {
        let exports = modules.raw_get::<Option<Value>>(&*name)?.filter(|_| name.starts_with('@'));
        exports.ok_or_else(|| Error::runtime("eval can require only a mod that is loaded, as `@name`"))
    })?;
    globals.set("print", print).and_then(|()| globals.set("require", require))?;
    let line = lua.load(source).set_name(format!("={FILE}")).set_environment(globals).into_function()?;
    let returned: MultiValue = crate::errors::call(lua, &line, ())?;
    if !returned.is_empty() {
        printed.push(shown(lua, returned)?)?;
    }
    Ok(printed.sequence_values().collect::<mlua::Result<Vec<String>>>()?.join("\n"))
}

/// Tables of plain values are shown as JSON.
pub(crate) fn shown(lua: &Lua, values: MultiValue) -> mlua::Result<String> {
    let to_text: Function = lua.globals().get("tostring")?;
    let words = values.into_iter().map(|value| match value.is_table().then(|| from_lua(&value)) {
        Some(Ok(plain)) => Ok(serde_json::json!(plain).to_string()),
        _ => to_text.call(value).map(|text: mlua::LuaString| text.to_string_lossy()),
    });
    Ok(words.collect::<mlua::Result<Vec<_>>>()?.join(" "))
}
