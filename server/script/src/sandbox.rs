//! Luau's standard library, without what varies from run to run or escapes the meter.

use std::sync::Arc;

use mlua::chunk::Compiler;
use mlua::{LightUserData, Lua, LuaOptions, StdLib, Table, Value};

use crate::meter::Meter;
use crate::{errors, order, unfused};

/// What tracebacks call `prelude.luau`.
pub(crate) const PRELUDE: &str = "[prelude]";

type Unary = fn(f64) -> f64;

/// The system's own differ between processors in their last bit.
const PORTABLE: [(&str, Unary); 11] = [
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("exp", libm::exp),
    ("log10", libm::log10),
];

/// No environment is marked as safe, so Luau takes none of its short cuts past the functions that are replaced here.
pub(crate) fn new(meter: &Arc<Meter>) -> mlua::Result<Lua> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    // The second level of debugging keeps the names of upvalues.
    lua.set_compiler(Compiler::new().set_optimization_level(1).set_debug_level(2));

    let math: Table = lua.globals().get("math")?;
    for (name, function) in PORTABLE {
        math.set(name, lua.create_function(move |_, x: f64| Ok(function(x)))?)?;
    }
    math.set("atan2", lua.create_function(|_, (y, x)| Ok(libm::atan2(y, x)))?)?;
    math.set("pow", lua.create_function(|_, (x, y)| Ok(libm::pow(x, y)))?)?;
    let log = |_: &Lua, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    };
    math.set("log", lua.create_function(log)?)?;

    unfused::install(&lua, meter)?;
    errors::install(&lua)?;

    let pass_on = lua.create_function({
        let meter = Arc::clone(meter);
        move |_, value: Value| meter.checkpoint().map(|()| value)
    })?;
    lua.globals().set("__coldflame_checkpoint", pass_on)?;

    let (next, meter) = (order::next(&lua, meter)?, Arc::clone(meter));
    let charge = lua.create_function(move |_, steps: f64| meter.charge(steps as u64))?;
    let is_older = lua.create_function(|_, (one, other): (LightUserData, LightUserData)| Ok(one.0 < other.0))?;
    let draw = lua.create_function(|_, ()| crate::api::with_game(|game| game.random()))?;
    lua.load(include_str!("prelude.luau"))
        .set_name(format!("={PRELUDE}"))
        .call::<()>((charge, is_older, draw, next))?;
    Ok(lua)
}
