//! The API that mods see. `coldflame.d.luau` documents each function, and a test holds the two together.

mod bodies;
mod component;
mod entity;
mod interface;
mod looks;
mod register;
mod rules;
mod sight;
mod store;
mod terrain;
mod world;
mod zone;

use std::sync::Arc;

use coldflame_engine::Command;
use coldflame_engine::{Failure, Game};
use mlua::{Error, FromLuaMulti, IntoLuaMulti, Lua, Table};

use crate::foreign::GAME;
use crate::limits::CHANGE_STEPS;
use crate::meter::Meter;

pub(crate) fn install(lua: &Lua, meter: &Arc<Meter>) -> mlua::Result<()> {
    lua.set_app_data(Arc::clone(meter));
    let game = Library { lua, table: lua.create_table()? };
    register::install(&game)?;
    world::install(&game)?;
    zone::install(&game)?;
    store::install(&game)?;
    interface::install(&game)?;
    rules::install(&game)?;
    entity::install(lua)?;
    lua.globals().set("print", game.table.get::<mlua::Function>("log")?)?;
    lua.globals().set("game", game.table)
}

/// Has `work` use the game of the call that is under way.
#[inline]
pub(crate) fn with_game<T>(work: impl FnOnce(&mut Game<'_>) -> Result<T, Failure>) -> mlua::Result<T> {
    if !GAME.is_set() {
        return Err(Error::runtime("there is no world while a mod loads; do this in game.on(\"start\", …)"));
    }
    GAME.with(|mut lent| work(&mut lent.0)).map_err(Error::runtime)
}

fn charge(lua: &Lua, steps: u64) -> mlua::Result<()> {
    lua.app_data_ref::<Arc<Meter>>().map_or(Ok(()), |meter| meter.charge(steps))
}

/// What can go wrong in a function of the API.
struct Mistake(Failure);

impl From<Failure> for Mistake {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl From<String> for Mistake {
    fn from(message: String) -> Self {
        Self(message.into())
    }
}

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        crate::errors::describe(&error).into()
    }
}

/// Carries out a command, which the rules must not refuse.
fn obey(game: &mut Game<'_>, command: &Command) -> Result<(), Mistake> {
    Ok(game.apply(command)?.map(drop).map_err(|refusal| format!("that is refused: {refusal}"))?)
}

/// A table of functions that is being filled.
struct Library<'a> {
    lua: &'a Lua,
    table: Table,
}

impl Library<'_> {
    /// Adds a function that uses the game, and is charged as a change.
    fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &mut Game<'_>, A) -> Result<R, Mistake> + Send + 'static,
    ) -> mlua::Result<()> {
        let function = move |lua: &Lua, arguments| {
            charge(lua, CHANGE_STEPS)?;
            with_game(|game| function(lua, game, arguments).map_err(|Mistake(failure)| failure))
        };
        self.add_plain(name, function)
    }

    fn add_plain<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, A) -> mlua::Result<R> + Send + 'static,
    ) -> mlua::Result<()> {
        self.table.set(name, self.lua.create_function(function)?)
    }
}
