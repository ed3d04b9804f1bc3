//! Players' connections. `connection` is the logic of one, `quic` and `websocket` carry it, `visit` joins it to the
//! gate and the tick, and `access` decides who gets in.

pub(crate) mod access;
mod alarm;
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
pub(crate) use self::guests::forget_guests;
pub(crate) use self::idle::dismiss_idle;
pub(crate) use self::info::ServerInfo;
pub(crate) use self::occupancy::Occupancy;
pub use self::quic::transport_config;
pub(crate) use self::quic::{accept, bind, cannot_listen, open_endpoint};
pub(crate) use self::reception::Reception;
