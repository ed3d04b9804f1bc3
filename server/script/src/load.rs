//! Loading mods: running their files, collecting what they register, and freezing the rest.

use std::sync::Arc;

use coldflame_engine::content::Mod;
use coldflame_engine::text::quoted;
use coldflame_engine::{EventType, Mechanic, ModLoader};
use mlua::{Error, Function, LightUserData, Lua, LuaString, Table, Value};

use crate::convert::to_lua;
use crate::foreign::LOADING;
use crate::freeze::Freezer;
use crate::meter::Clocks;
use crate::vm::Vm;
use crate::{eval, syntax};

const ENTRY: &str = "init.luau";

/// Runs the content's mods, and gives the console `eval`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Luau {
    clocks: Clocks,
}

impl Luau {
    /// Times its mods by these clocks. The default has none.
    pub fn with_clocks(clocks: Clocks) -> Self {
        Self { clocks }
    }
}

impl ModLoader for Luau {
    fn load(&self, mods: &[Mod], events: &[EventType]) -> Result<Vec<Mechanic>, String> {
        let loaded = (!mods.is_empty()).then(|| load(self.clocks, mods, events)).transpose()?;
        let (vm, mut mechanics) = loaded.map_or((None, Vec::new()), |(vm, mechanics)| (Some(vm), mechanics));
        mechanics.push(eval::mechanic(self.clocks, vm));
        Ok(mechanics)
    }
}

/// What is being collected while mods load.
pub(crate) struct Loading {
    pub(crate) vm: Arc<Vm>,
    /// Those of the engine and of the program.
    pub(crate) events: Vec<EventType>,
    /// The last is that of the mod which is loading, whoever's code is running.
    mechanics: Vec<Mechanic>,
    /// Whatever a later call could start from, and where it comes from.
    roots: Vec<(Value, String)>,
    /// Files that have started and not finished, outermost first.
    running: Vec<String>,
    freezer: Freezer,
}

impl Loading {
    /// Has `add` register something for the mod that is loading, with its VM and its place.
    pub(crate) fn register(
        handler: Option<&Function>,
        add: impl FnOnce(Mechanic, Arc<Vm>, usize) -> Mechanic,
    ) -> mlua::Result<()> {
        with_loading(|loading| {
            let (mechanic, place) = (loading.mechanics.pop().unwrap_or_default(), loading.running.last().cloned());
            loading.roots.extend(
                handler.map(|run| (Value::Function(run.clone()), format!("{}: a handler", place.unwrap_or_default()))),
            );
            loading.mechanics.push(add(mechanic, Arc::clone(&loading.vm), loading.mechanics.len()));
        })
    }
}

pub(crate) fn with_loading<T>(work: impl FnOnce(&mut Loading) -> T) -> mlua::Result<T> {
    let late = || Error::runtime("this can only be done while the mod loads, so move it to the top level of its file");
    LOADING.is_set().then(|| LOADING.with(work)).ok_or_else(late)
}

/// Gives a frozen VM, and each mod's mechanic.
pub(crate) fn load(clocks: Clocks, mods: &[Mod], events: &[EventType]) -> Result<(Arc<Vm>, Vec<Mechanic>), String> {
    let vm = Vm::new(clocks, mods.len()).map_err(|error| error.to_string())?;
    let (lua, (mechanics, roots, running, freezer)) = (&vm.lua, Default::default());
    let mut loading = Loading { vm: Arc::clone(&vm), events: events.to_vec(), mechanics, roots, running, freezer };
    vm.set_up(|| {
        let shared = [Some(lua.globals()), lua.type_metatable::<LuaString>(), lua.type_metatable::<LightUserData>()];
        shared.into_iter().flatten().try_for_each(|table| loading.freezer.trust(Value::Table(table)))?;
        for each in mods {
            loading.mechanics.push(Mechanic::new(each.name()).version(each.version()));
            let exports = match each.file(ENTRY) {
                Some(_) => LOADING.set(&mut loading, || run_file(lua, &vm.modules, &Arc::new(each.clone()), ENTRY))?,
                None => Value::Boolean(true),
            };
            vm.modules.raw_set(format!("@{}", each.name()), exports)?;
        }
        std::mem::take(&mut loading.roots)
            .into_iter()
            .try_for_each(|(root, place)| loading.freezer.freeze(lua, root, &place))
    })?;
    Ok((vm, loading.mechanics))
}

/// A file's own globals, behind which are the shared ones.
pub(crate) fn environment(lua: &Lua) -> mlua::Result<Table> {
    let (environment, metatable) = (lua.create_table()?, lua.create_table_from([("__index", lua.globals())])?);
    environment.set_metatable(Some(metatable))?;
    Ok(environment)
}

/// Runs a file once, and gives what it returned.
fn run_file(lua: &Lua, modules: &Table, owner: &Arc<Mod>, path: &str) -> mlua::Result<Value> {
    let file = owner.file_name(path);
    if let Some(exports) = modules.raw_get(&*file)? {
        return Ok(exports);
    }
    if with_loading(|loading| loading.running.contains(&file))? {
        return Err(Error::runtime(format!("{file} requires itself, perhaps by way of other files")));
    }
    let rewritten = syntax::rewrite(&file, owner.file(path).unwrap_or_default()).map_err(Error::runtime)?;

    let game = lua.create_table_from(lua.globals().get::<Table>("game")?.pairs::<Value, Value>().flatten())?;
    game.set("settings", to_lua(lua, &owner.settings().into())?)?;
    let require = lua.create_function({
        let (modules, owner, path) = (modules.clone(), Arc::clone(owner), path.to_owned());
        move |lua, wanted: String| require(lua, &modules, &owner, &path, &wanted)
    })?;
    let (own, globals) = ([("game", Value::Table(game)), ("require", Value::Function(require))], environment(lua)?);
    with_loading(|loading| {
        loading.running.push(file.clone());
        loading.freezer.outer_writes.insert(file.clone(), rewritten.outer_writes);
        loading.roots.push((Value::Table(globals.clone()), format!("{file}: a global")));
        own.into_iter()
            .try_for_each(|(name, value)| globals.set(name, &value).and_then(|()| loading.freezer.trust(value)))
    })??;

    let exports = match lua.load(rewritten.source).set_name(format!("={file}")).set_environment(globals).call(())? {
        Value::Nil => Value::Boolean(true),
        exports => exports,
    };
    modules.raw_set(&*file, &exports)?;
    with_loading(|loading| {
        loading.running.pop();
        loading.roots.push((exports.clone(), format!("{file}: what it returns")));
    })?;
    Ok(exports)
}

/// `wanted` is `@` and the name of a mod that this one needs, or a path from the file at `from`.
fn require(lua: &Lua, modules: &Table, owner: &Arc<Mod>, from: &str, wanted: &str) -> mlua::Result<Value> {
    let (relative, start) = wanted.strip_prefix("@self/").map_or((wanted, from), |path| (path, ENTRY));
    if let Some(name) = relative.strip_prefix('@') {
        if !owner.needs().any(|need| need == name) {
            return Err(Error::runtime(format!("to require {}, list it under `needs` in mod.toml", quoted(name))));
        }
        return modules.raw_get(wanted);
    }
    let mut parts = Vec::from_iter(start.split('/'));
    parts.pop();
    for part in relative.trim_end_matches(".luau").split('/') {
        match part {
            "." | "" => {}
            ".." => _ = parts.pop().ok_or_else(|| Error::runtime("a mod can only require files in its own folder"))?,
            name => parts.push(name),
        }
    }
    let stem = parts.join("/");
    let path = [format!("{stem}.luau"), format!("{stem}/{ENTRY}")].into_iter().find(|path| owner.file(path).is_some());
    let missing = || Error::runtime(format!("the mod has no file {}", quoted(&format!("{stem}.luau"))));
    run_file(lua, modules, owner, &path.ok_or_else(missing)?)
}
