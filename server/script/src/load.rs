//! Loading mods: running their files, collecting what they register, and freezing the rest.

use std::sync::Arc;

use coldflame_engine::content::{Mod, Source};
use coldflame_engine::text::quoted;
use coldflame_engine::{EventType, Mechanic, ModLoader};
use mlua::{Error, Function, LightUserData, Lua, LuaString, Table, Value};

use crate::convert::to_lua;
use crate::foreign::LOADING;
use crate::freeze::Freezer;
use crate::meter::Clocks;
use crate::syntax::{self, Dialect};
use crate::vm::Vm;
use crate::{errors, eval, integers};

/// The endings of files of code, the preferred first.
const ENDINGS: [&str; 2] = [".luau", ".lua"];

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
    fn load(&self, mods: &[Mod], events: &[EventType], source: &Source) -> Result<Vec<Mechanic>, String> {
        let dialect = Dialect::new(source.is_first_revision());
        let loaded = (!mods.is_empty()).then(|| load(self.clocks, dialect, mods, events)).transpose()?;
        let (vm, mut mechanics) = loaded.map_or((None, Vec::new()), |(vm, mechanics)| (Some(vm), mechanics));
        mechanics.push(eval::mechanic(self.clocks, dialect, vm));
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
    dialect: Dialect,
    ranks: u32,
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

    /// As [`register`](Self::register), for something that has no handler and can be wrong.
    pub(crate) fn try_register(add: impl FnOnce(Mechanic) -> Result<Mechanic, String>) -> mlua::Result<()> {
        with_loading(|loading| {
            // A copy, as the mod may catch the error and go on.
            let mechanic = add(loading.mechanics.last().cloned().unwrap_or_default()).map_err(Error::runtime)?;
            loading.mechanics.pop();
            loading.mechanics.push(mechanic);
            Ok(())
        })?
    }

    /// A number that is higher at each call.
    pub(crate) fn next_rank() -> Option<u32> {
        let next = |loading: &mut Loading| {
            loading.ranks += 1;
            loading.ranks
        };
        with_loading(next).ok()
    }
}

pub(crate) fn with_loading<T>(work: impl FnOnce(&mut Loading) -> T) -> mlua::Result<T> {
    let late = || Error::runtime("this can only be done while the mod loads, so move it to the top level of its file");
    LOADING.is_set().then(|| LOADING.with(work)).ok_or_else(late)
}

/// Gives a frozen VM, and each mod's mechanic.
pub(crate) fn load(
    clocks: Clocks,
    dialect: Dialect,
    mods: &[Mod],
    events: &[EventType],
) -> Result<(Arc<Vm>, Vec<Mechanic>), String> {
    let vm = Vm::new(clocks, mods.len()).map_err(|error| error.to_string())?;
    let (lua, (mechanics, roots, running, freezer)) = (&vm.lua, Default::default());
    let mut loading =
        Loading { vm: Arc::clone(&vm), events: events.to_vec(), mechanics, roots, running, freezer, dialect, ranks: 0 };
    vm.set_up(|| {
        if !dialect.is_first_revision {
            integers::install(lua)?;
        }
        let shared = [Some(lua.globals()), lua.type_metatable::<LuaString>(), lua.type_metatable::<LightUserData>()];
        shared.into_iter().flatten().try_for_each(|table| loading.freezer.trust(Value::Table(table)))?;
        for each in mods {
            loading.mechanics.push(Mechanic::new(each.name()).version(each.version()));
            let exports = match find_file(each, "init") {
                Some(entry) => {
                    LOADING.set(&mut loading, || run_file(lua, &vm.modules, &Arc::new(each.clone()), &entry))?
                }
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
    let dialect = with_loading(|loading| loading.dialect)?;
    let rewritten = syntax::rewrite(&file, owner.file(path).unwrap_or_default(), dialect).map_err(Error::runtime)?;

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

    let chunk = lua.load(rewritten.source).set_name(format!("={file}")).set_environment(globals).into_function()?;
    let exports = match errors::call(lua, &chunk, ())? {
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
    let path = match (wanted.strip_prefix("@self/"), wanted.strip_prefix('@')) {
        (Some(path), _) => {
            // To Luau's own tools, and so to libraries, `@self` in an `init` file is that file's folder.
            let is_init = ENDINGS.iter().any(|ending| from.ends_with(&format!("/init{ending}")));
            match resolve(owner, from, path) {
                Ok(beside) if is_init && !with_loading(|loading| loading.dialect.is_first_revision)? => beside,
                _ => resolve(owner, "", path)?,
            }
        }
        (None, Some(name)) if owner.needs().any(|need| need == name) => return modules.raw_get(wanted),
        (None, Some(name)) => {
            return Err(Error::runtime(format!("to require {}, list it under `needs` in mod.toml", quoted(name))));
        }
        (None, None) => resolve(owner, from, wanted)?,
    };
    run_file(lua, modules, owner, &path)
}

/// The module at a path from the folder of the file `from`.
fn resolve(owner: &Mod, from: &str, relative: &str) -> mlua::Result<String> {
    let mut parts = Vec::from_iter(from.split('/'));
    parts.pop();
    for part in relative.trim_end_matches(".luau").split('/') {
        match part {
            "." | "" => {}
            ".." => _ = parts.pop().ok_or_else(|| Error::runtime("a mod can only require files in its own folder"))?,
            name => parts.push(name),
        }
    }
    let stem = parts.join("/");
    if stem.ends_with(".lua") && owner.file(&stem).is_some() {
        return Ok(stem);
    }
    let missing = || Error::runtime(format!("the mod has no file {}", quoted(&format!("{stem}.luau"))));
    find_file(owner, &stem).or_else(|| find_file(owner, &format!("{stem}/init"))).ok_or_else(missing)
}

fn find_file(owner: &Mod, stem: &str) -> Option<String> {
    ENDINGS.iter().map(|ending| format!("{stem}{ending}")).find(|path| owner.file(path).is_some())
}
