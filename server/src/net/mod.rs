//! Players' connections. `connection` is the logic of one, `quic` and `websocket` carry it, `visit` joins it to the
//! gate and the tick, and `access` decides who gets in.

pub(crate) mod access;
mod certificates;
mod chat;
pub(crate) mod community;
mod connection;
mod guests;
mod idle;
mod info;
mod joining;
mod meter;
mod occupancy;
mod quic;
mod reception;
mod refusals;
mod visit;
pub(crate) mod websocket;

pub(crate) use self::certificates::{Certificates, certify, provider};
pub(crate) use self::chat::{ChatCommand, ChatCommands};
pub use self::connection::{Backend, Proofs, Request, Traffic};
pub(crate) use self::guests::forget_guests;
pub(crate) use self::idle::dismiss_idle;
pub(crate) use self::info::ServerInfo;
pub(crate) use self::occupancy::Occupancy;
pub use self::quic::{Datagram, Door, Outlet, QuicSettings, Switchboard};
pub(crate) use self::quic::{Loops, bind, cannot_listen};
pub(crate) use self::reception::Reception;

/// How much less of a contended core the network's threads get than the tick's.
const NICENESS: i32 = 5;

/// For each of the network's threads, as it starts.
pub(crate) fn yield_to_the_tick() {
    // Elsewhere, niceness belongs to the whole process.
    if cfg!(target_os = "linux") {
        rustix::process::nice(NICENESS).ok();
    }
}
