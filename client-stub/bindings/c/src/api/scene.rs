//! The functions that say what to draw and play: the zone, its tiles, assets and looks.

use std::ffi::c_char;

use coldflame_stub::protocol::EntityId;
use coldflame_stub::protocol::tiles::Square;

use crate::border::{self, put, put_list, put_sized, with_client};
use crate::client::Client;
use crate::types::{Chunk, Code, Footing, Value, Zone};

/// Reads the zone that the player is in. Before the first join it gives `COLDFLAME_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_zone(client: *mut Client, zone: *mut Zone) -> Code {
    unsafe { with_client(client, |client| put_sized(zone, || client.zone().ok_or(Code::NotFound))) }
}

/// Lists the chunks of the zone's map that the client has, which are those around the player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_chunks(client: *mut Client, chunks: *mut *const Chunk, count: *mut usize) -> Code {
    unsafe { with_client(client, |client| put_list(client.chunks(), chunks, count)) }
}

/// Reads a square's tile in a layer: a global id as Tiled counts them, with its top four bits for flips.
///
/// It is 0 where there is none, and where the client has no chunk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_tile(
    client: *mut Client,
    layer: u32,
    column: i32,
    row: i32,
    tile: *mut u32,
) -> Code {
    unsafe { with_client(client, |client| put(tile, || Ok(client.tile(layer as usize, Square { column, row })))) }
}

/// Reads what a square means to bodies and sight. Where a map has no chunk it is a wall, and with no map it is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_footing(client: *mut Client, column: i32, row: i32, footing: *mut Footing) -> Code {
    unsafe { with_client(client, |client| put_sized(footing, || Ok(client.footing(Square { column, row })))) }
}

/// Gives the bytes of a picture, a sound or a sheet, by the 64 hex digits of its id.
///
/// The first call sends for them and gives `COLDFLAME_PENDING`, and `COLDFLAME_EVENT_ASSET` says when to call again.
/// One that cannot be had gives `COLDFLAME_NOT_FOUND`. Each is fetched once, and then kept on disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_asset(
    client: *mut Client,
    id: *const c_char,
    bytes: *mut *const u8,
    count: *mut usize,
) -> Code {
    unsafe {
        with_client(client, |client| {
            let id = border::text(id)?.parse().map_err(|_| Code::BadArgument)?;
            if bytes.is_null() || count.is_null() {
                return Err(Code::NullPointer);
            }
            put_list(client.asset(id)?, bytes, count)
        })
    }
}

/// Reads the look of an entity that is in view or held, as a map: its prefab's, with what a mod has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_look(client: *mut Client, id: u64, look: *mut Value) -> Code {
    unsafe { with_client(client, |client| put(look, || client.look(EntityId(id)).ok_or(Code::NotFound))) }
}

/// Reads the `music`, `camera` and `controls` that the player should have now, as a map of those that are set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_staging(client: *mut Client, staging: *mut Value) -> Code {
    unsafe { with_client(client, |client| put(staging, || Ok(client.staging()))) }
}
