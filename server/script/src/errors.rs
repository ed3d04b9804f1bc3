//! Luau's errors, as a modder wants to read them: the file and the line, what went wrong, and what to do instead.

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, Value};
use parking_lot::Mutex;

const TRACEBACK: &str = "\nstack traceback:";
const FRAMES_MAX: usize = 12;

const NO_MEMORY: &str = "not enough memory";
const TOO_MUCH_MEMORY: &str = "it used too much memory in one call";

const READ_ONLY: &str = "attempt to modify a readonly table";
const NO_HIDDEN_STATE: &str = "this global or table cannot change once the mod has loaded, or a restored world would \
    differ. Keep state in a component (game.world can have one). To change a list or map field, table.clone it and \
    assign the copy";

/// mlua's own error handler takes no traceback when memory has run out, so mods are called with this one.
struct Tracer {
    xpcall: Function,
    handler: Function,
    caught: Mutex<Option<Error>>,
}

pub(crate) fn install(lua: &Lua) -> mlua::Result<()> {
    let handler = lua.create_function(|lua, error: Value| {
        let limit = lua.set_memory_limit(0)?;
        let traced = lua.traceback(None, 1).and_then(|traceback| {
            let cause = if let Value::Error(error) = error { *error } else { Error::runtime(error.to_string()?) };
            Ok(Error::CallbackError { traceback: traceback.to_string_lossy(), cause: cause.into() })
        });
        if let Some(tracer) = lua.app_data_ref::<Tracer>() {
            *tracer.caught.lock() = traced.ok();
        }
        lua.set_memory_limit(limit).map(drop)
    })?;
    lua.set_app_data(Tracer { xpcall: lua.globals().get("xpcall")?, handler, caught: Mutex::default() });
    Ok(())
}

/// Calls a mod's function. Any error has a traceback.
#[inline]
pub(crate) fn call<R: FromLuaMulti>(lua: &Lua, function: &Function, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
    let Some(tracer) = lua.app_data_ref::<Tracer>() else { return function.call(arguments) };
    match tracer.xpcall.call((function, &tracer.handler, arguments))? {
        (true, results) => Ok(results),
        // The handler itself fails only if there is no room to call it.
        (false, _) => Err(tracer.caught.lock().take().unwrap_or_else(|| Error::runtime(NO_MEMORY))),
    }
}

pub(crate) fn describe(error: &Error) -> String {
    let (cause, traceback) = split(error);
    let frames = Vec::from_iter(traceback.lines().map(str::trim).filter(|frame| place_in(frame).is_some()));
    let cause = cause
        .strip_prefix(&format!("{}:", crate::sandbox::PRELUDE))
        .and_then(|rest| rest.split_once(": "))
        .map_or(&*cause, |(_, rest)| rest);
    let place = frames.first().and_then(|frame| place_in(frame)).filter(|_| place_in(cause).is_none());
    let mut text =
        place.map(|place| format!("{place}: ")).unwrap_or_default() + &cause.replace(READ_ONLY, NO_HIDDEN_STATE);
    text.extend(frames.iter().take(FRAMES_MAX).map(|frame| format!("\n  at {frame}")));
    text
}

/// The innermost cause, and its traceback.
fn split(error: &Error) -> (String, &str) {
    match error {
        Error::CallbackError { traceback, cause } => match split(cause) {
            (cause, "") => (cause, traceback),
            inner => inner,
        },
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => {
            let (cause, traceback) = text.rsplit_once(TRACEBACK).unwrap_or((text, ""));
            (if cause == NO_MEMORY { TOO_MUCH_MEMORY } else { cause }.to_owned(), traceback)
        }
        Error::MemoryError(_) => (TOO_MUCH_MEMORY.into(), ""),
        other => (other.to_string(), ""),
    }
}

/// The `file.luau:12` or `file.lua:12` that the text starts with.
fn place_in(text: &str) -> Option<&str> {
    let line = text.lines().next()?;
    let number = [".luau:", ".lua:"].iter().filter_map(|ending| Some(line.find(ending)? + ending.len())).min()?;
    let digits = line[number..].bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| &line[..number + digits])
}
