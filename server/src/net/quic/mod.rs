//! QUIC and WebTransport on one UDP port, with no task, channel or timer for each connection.
//!
//! ```text
//! socket ─▶ reader ─by connection id─▶ loop: Switchboard ─▶ Peer ─▶ Streams ◀─▶ Connection
//!    ▲                                                       │
//!    └───────────────────────────────────────────────────────┘
//! ```
//!
//! A [`Switchboard`] and all to its right do no I/O and are told the time, so the simulator runs them as they are.

mod acknowledgements;
mod connection_ids;
mod gauge;
mod loops;
mod peer;
mod reader;
mod settings;
mod socket;
mod streams;
mod switchboard;
mod webtransport;

pub(crate) use self::loops::Loops;
pub use self::settings::QuicSettings;
pub(crate) use self::socket::{bind, cannot_listen};
pub use self::switchboard::{Datagram, Door, Outlet, Switchboard};
