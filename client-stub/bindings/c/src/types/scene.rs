//! The plain data of what is drawn, other than entities.

use std::ffi::c_char;

/// The part of the world that the player is in. With no map, its `sheet` is empty and its grid is all 0.
#[repr(C)]
pub struct Zone {
    /// Set it to `sizeof(ColdflameZone)`.
    pub size: usize,
    /// What commands and mods call it.
    pub name: *const c_char,
    /// What to call it on the screen; it may be empty.
    pub label: *const c_char,
    /// The id of the asset whose JSON says how to draw its tiles.
    pub sheet: *const c_char,
    /// How light it always is, from 0 to 1; or -1 if it follows the day.
    pub light: f64,
    /// The grid's top left corner, in units.
    pub x: f64,
    /// As `x`.
    pub z: f64,
    /// The side of a square, in units.
    pub tile_size: f64,
    /// The grid's width, in squares.
    pub columns: u32,
    /// Its height.
    pub rows: u32,
}

/// A block of 16 by 16 squares. Chunks come in arrays, so this struct has no `size` and will never grow.
#[repr(C)]
pub struct Chunk {
    /// Of its top left square.
    pub column: i32,
    /// As `column`.
    pub row: i32,
    /// How many layers it takes to hold all of its tiles.
    pub layers: u32,
}

/// What a square means to bodies and to sight.
#[repr(C)]
pub struct Footing {
    /// Set it to `sizeof(ColdflameFooting)`.
    pub size: usize,
    /// 1 if it stops bodies.
    pub solid: u32,
    /// 1 if it stops sight.
    pub opaque: u32,
    /// How fast a walker is on it, as a factor on its own speed.
    pub speed: f64,
}

/// A projectile of the player's that is only predicted so far.
#[repr(C)]
pub struct Launch {
    /// Set it to `sizeof(ColdflameLaunch)`.
    pub size: usize,
    /// The number of the action that launched it.
    pub action: u64,
    /// What to draw it as.
    pub prefab: *const c_char,
    /// Where to draw it now, in units.
    pub x: f64,
    /// As `x`.
    pub z: f64,
    /// The way that it flies, of length 1.
    pub facing_x: f64,
    /// As `facing_x`.
    pub facing_z: f64,
}
