//! The two things that cannot be done in safe Rust: reading a closure's upvalues, and lending the game to functions
//! that Luau calls.

#![expect(unsafe_code, reason = "Luau's C interface, and what `scoped_thread_local!` expands to")]

use std::ffi::CStr;

use coldflame_engine::Game;
use mlua::{Function, Lua, Value, ffi};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use crate::load::Loading;

/// The name and the value of a closure's upvalue, counted from 1.
pub(crate) fn upvalue(lua: &Lua, function: &Function, number: i32) -> mlua::Result<Option<(String, Value)>> {
    let mut name = None;
    // SAFETY: mlua calls this in protected mode with the function at index 1 and room on the stack. `lua_getupvalue`
    // gives null, or pushes the value and gives a string that lives as long as the function.
    let (_, value): (Value, Value) = unsafe {
        lua.exec_raw(function, |state| {
            let found = ffi::lua_getupvalue(state, 1, number);
            name = (!found.is_null()).then(|| CStr::from_ptr(found).to_string_lossy().into_owned());
        })?
    };
    Ok(name.map(|name| (name, value)))
}

pub(crate) struct Lent<'a>(pub(crate) Game<'a>);

impl<'a> ReborrowMut<'a> for Lent<'_> {
    type Result = Lent<'a>;

    fn reborrow_mut(&'a mut self) -> Lent<'a> {
        Lent(self.0.reborrow())
    }
}

scoped_thread_local! {
    /// The game of the call that this thread is making.
    pub(crate) static mut GAME: for<'a> Lent<'a>
}

scoped_thread_local! {
    /// The mod that this thread is loading.
    pub(crate) static mut LOADING: Loading
}
