//! The control stream, which the client opens: the handshake, then actions.
//!
//! ```text
//! client                                      server
//!   preamble ──────────────────────────────────▶
//!            ◀────────────────── preamble, Challenge
//!   Join ──────────────────────────────────────▶
//!            ◀─── Introduction and Welcome, or Goodbye
//!   Act, Ping, Resync, Away, Fetch ... ────────▶
//!            ◀───────────── Pong, Asset ..., Goodbye
//! ```
//!
//! A message is its length, a kind and fields. Unknown kinds are skipped and so are bytes after the known fields.

mod action;
mod buffer;
mod join;
pub mod websocket;

pub use self::action::Action;
pub use self::buffer::MessageBuffer;
pub use self::join::{Features, Join, join_statement};
use crate::codec::{Reader, put, put_bytes, put_sized};
use crate::{AssetId, CloseReason, DecodeError};

const MAGIC: &[u8; 9] = b"coldflame";

/// The first bytes from each end, which no release will change: the magic and a version.
pub fn preamble(version: u16) -> Vec<u8> {
    [&MAGIC[..], &version.to_le_bytes()].concat()
}

/// Another world of the server's cluster, and how to get there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Destination {
    /// The world's name.
    pub world: String,
    /// A host and a UDP port. With no host, as in `:12000`, it is the one that the client has dialled.
    pub address: String,
    /// The hash by which a native client pins its key.
    pub fingerprint: [u8; 32],
    /// The hash by which a browser pins its certificate.
    pub certificate_hash: [u8; 32],
    /// The address of its page, for WebSocket: a URL, or `:PORT` for plain HTTP on the host that the client has
    /// dialled. It is empty if the world has none.
    pub page: String,
}

impl Destination {
    /// One with no page.
    pub fn new(world: String, address: String, fingerprint: [u8; 32], certificate_hash: [u8; 32]) -> Self {
        Self { world, address, fingerprint, certificate_hash, page: String::new() }
    }
}

/// From a client to the server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientMessage {
    /// The answer to a challenge.
    Join(Box<Join>),
    /// An action, which a frame will answer.
    Act {
        /// The epoch of the view that it was chosen in. Of any other, the server does only chat.
        epoch: u64,
        /// The client's number for it, which the answer repeats.
        number: u64,
        /// What to do.
        action: Action,
        /// The tick that the client was showing. It travels only with a [lag-compensated](Action::is_lag_compensated) action.
        shown_tick: Option<u64>,
    },
    /// The replica has diverged, and needs a fresh view.
    Resync {
        /// The epoch in which it did.
        epoch: u64,
    },
    /// Asks for the server's clock.
    Ping {
        /// Any number, to be repeated.
        token: u64,
    },
    /// The game has stopped reading its frames, though the connection lives. Its player halts as on a dead link.
    Away {
        /// For how long so far; 0 when it is back.
        milliseconds: u64,
    },
    /// Asks for a piece of an asset. At most [`FETCHES_MAX`](crate::limits::FETCHES_MAX) may be unanswered.
    Fetch {
        /// Which asset.
        id: AssetId,
        /// The first byte that is wanted.
        offset: u64,
    },
}

/// From the server to a client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerMessage {
    /// Asks the client to prove who it is.
    Challenge {
        /// Random bytes to sign.
        nonce: [u8; 32],
    },
    /// The client is in; its first view follows on a stream of its own.
    Welcome {
        /// What the operator calls the server.
        server_name: String,
        /// The player's name as the server spells it.
        player_name: String,
        /// The preset that the world was made from.
        world: String,
    },
    /// The connection is about to close.
    Goodbye {
        /// Why, for programs.
        reason: CloseReason,
        /// Why, for people.
        text: String,
    },
    /// The answer to a ping.
    Pong {
        /// The ping's token.
        token: u64,
        /// The clock that frames are stamped with, in microseconds.
        clock_us: u64,
    },
    /// The player's character is in this world. A goodbye with [`CloseReason::Moved`] follows.
    Move(Box<Destination>),
    /// Comes just before the welcome, for a client that offers [`Features::LATE_ANSWERS`].
    Introduction {
        /// All that the server can use.
        features: Features,
        /// The world's name in its cluster; empty if it is not linked.
        world_name: String,
    },
    /// The answer to a fetch. They come in the order that they were asked for.
    Asset {
        /// The fetch's id.
        id: AssetId,
        /// The fetch's offset.
        offset: u64,
        /// The length of the whole asset; 0 if the server has none with that id.
        total: u64,
        /// [`ASSET_PIECE_BYTES`](crate::limits::ASSET_PIECE_BYTES) from the offset, or all that are left.
        bytes: Vec<u8>,
    },
}

impl ClientMessage {
    /// Appends the message, with its length.
    pub fn encode(&self, out: &mut Vec<u8>) {
        put_sized(out, |out| match self {
            Self::Join(join) => {
                put(out, (1u8, &join.name, &join.character, &join.password, join.public_key));
                out.extend_from_slice(&join.signature);
                if join.features != Features::default() || !join.ticket.is_empty() {
                    put(out, join.features.0);
                }
                if !join.ticket.is_empty() {
                    put(out, &join.ticket);
                }
            }
            Self::Act { epoch, number, action, shown_tick } => {
                put(out, (2u8, epoch, number));
                action.encode(out);
                if let Some(tick) = shown_tick.filter(|_| action.is_lag_compensated()) {
                    put(out, tick);
                }
            }
            Self::Resync { epoch } => put(out, (3u8, epoch)),
            Self::Ping { token } => put(out, (4u8, token)),
            Self::Away { milliseconds } => put(out, (5u8, milliseconds)),
            Self::Fetch { id, offset } => put(out, (6u8, id, offset)),
        });
    }

    fn decode(body: &mut Reader<'_>) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match body.take()? {
            1u8 => Self::Join(Box::new(Join {
                name: body.take_text()?,
                character: body.take_text()?,
                password: body.take_text()?,
                public_key: body.take()?,
                signature: body.take_array()?,
                features: Features(if body.is_empty() { 0 } else { body.take()? }),
                ticket: if body.is_empty() { String::new() } else { body.take_text()? },
            })),
            2 => {
                let (epoch, number, action) = (body.take()?, body.take()?, Action::decode(body)?);
                let shown_tick = if action.is_lag_compensated() { body.take().ok() } else { None };
                Self::Act { epoch, number, action, shown_tick }
            }
            3 => Self::Resync { epoch: body.take()? },
            4 => Self::Ping { token: body.take()? },
            5 => Self::Away { milliseconds: body.take()? },
            6 => Self::Fetch { id: body.take()?, offset: body.take()? },
            _ => return Ok(None),
        }))
    }
}

impl ServerMessage {
    /// Appends the message, with its length.
    pub fn encode(&self, out: &mut Vec<u8>) {
        put_sized(out, |out| match self {
            Self::Challenge { nonce } => put(out, (1u8, nonce)),
            Self::Welcome { server_name, player_name, world } => put(out, (2u8, server_name, player_name, world)),
            Self::Goodbye { reason, text } => put(out, (3u8, reason, text)),
            Self::Pong { token, clock_us } => put(out, (4u8, token, clock_us)),
            Self::Move(to) => {
                put(out, (5u8, &to.world, &to.address, to.fingerprint, to.certificate_hash));
                if !to.page.is_empty() {
                    put(out, &to.page);
                }
            }
            Self::Introduction { features, world_name } => put(out, (6u8, features.0, world_name)),
            Self::Asset { id, offset, total, bytes } => {
                put(out, (7u8, id, offset, total));
                put_bytes(out, bytes);
            }
        });
    }

    fn decode(body: &mut Reader<'_>) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match body.take()? {
            1u8 => Self::Challenge { nonce: body.take()? },
            2 => Self::Welcome {
                server_name: body.take_text()?,
                player_name: body.take_text()?,
                world: body.take_text()?,
            },
            3 => Self::Goodbye { reason: body.take()?, text: body.take_text()? },
            4 => Self::Pong { token: body.take()?, clock_us: body.take()? },
            5 => Self::Move(Box::new(Destination {
                world: body.take_text()?,
                address: body.take_text()?,
                fingerprint: body.take()?,
                certificate_hash: body.take()?,
                page: if body.is_empty() { String::new() } else { body.take_text()? },
            })),
            6 => Self::Introduction { features: Features(body.take()?), world_name: body.take_text()? },
            7 => Self::Asset {
                id: body.take()?,
                offset: body.take()?,
                total: body.take()?,
                bytes: body.take::<&[u8]>()?.to_vec(),
            },
            _ => return Ok(None),
        }))
    }
}
