//! The functions that read a game's windows, panels and labels, and answer them.

use std::ffi::c_char;

use crate::border::{self, put, with_client};
use crate::client::Client;
use crate::types::{Code, Value};

/// Reads the windows and panels that the player is shown, as a list of trees whose bindings have been read.
///
/// A node is a map of its `kind`, its `key`, its properties and its `children`. A root's key is the tree's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_windows(client: *mut Client, windows: *mut Value) -> Code {
    unsafe { with_client(client, |client| put(windows, || Ok(client.interface.windows.lend()))) }
}

/// Reads the labels in view, in the same way. Each has the entity that it is `over`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_labels(client: *mut Client, labels: *mut Value) -> Code {
    unsafe { with_client(client, |client| put(labels, || Ok(client.interface.labels.lend()))) }
}

/// Presses a node of a window, each named by its key. One that is not shown gives `COLDFLAME_NOT_FOUND`.
///
/// Each of the `count` `inputs` has an input's `key`. Those that are left out have the value that they were shown with.
/// Unless `action` is null, it gets the number that the answer will have. So it does in the next two functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_press(
    client: *mut Client,
    window: *const c_char,
    node: *const c_char,
    inputs: *const Value,
    count: usize,
    action: *mut u64,
) -> Code {
    unsafe {
        border::send(client, action, |client| {
            client.interface.press([border::text(window)?, border::text(node)?], &border::inputs(inputs, count)?)
        })
    }
}

/// Drags an item of a window onto a grid or an item of `onto_window`, which can be the same.
///
/// Whatever the player holds is also the item `items/ID` of the window `bag`, for a game that draws a bag of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_drag(
    client: *mut Client,
    window: *const c_char,
    item: *const c_char,
    onto_window: *const c_char,
    onto: *const c_char,
    inputs: *const Value,
    count: usize,
    action: *mut u64,
) -> Code {
    unsafe {
        border::send(client, action, |client| {
            let item = [border::text(window)?, border::text(item)?];
            let onto = [border::text(onto_window)?, border::text(onto)?];
            client.interface.drag(item, onto, &border::inputs(inputs, count)?)
        })
    }
}

/// Closes a window.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_close_window(client: *mut Client, window: *const c_char, action: *mut u64) -> Code {
    unsafe { border::send(client, action, |client| client.interface.close(border::text(window)?)) }
}
