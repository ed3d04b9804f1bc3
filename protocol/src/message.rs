//! The control stream, which the client opens: the handshake, then actions.
//!
//! ```text
//! client                                      server
//!   preamble ──────────────────────────────────▶
//!            ◀────────────────── preamble, Challenge
//!   Join ──────────────────────────────────────▶
//!            ◀─── Introduction and Welcome, or Goodbye
//!   Act, Ping, Resync, Away ... ───────────────▶
//!            ◀──────────────────── Pong ..., Goodbye
//! ```
//!
//! A message is its length, a kind and fields. Unknown kinds are skipped and so are bytes after the known fields.

use std::fmt;

use crate::codec::{Reader, once_whole, put, put_sized};
use crate::limits::{JOIN_BYTES_MAX, MESSAGE_BYTES_MAX};
use crate::{CloseReason, DecodeError, EntityId, Heading, Value};

const MAGIC: &[u8; 9] = b"coldflame";

/// The first bytes from each end, which no release will change: the magic and a version.
pub fn preamble(version: u16) -> Vec<u8> {
    [&MAGIC[..], &version.to_le_bytes()].concat()
}

/// What a client signs to prove that it holds its key.
///
/// `binding` is the hash by which it pinned the certificate, so a server cannot use the signature on another.
pub fn join_statement(binding: &[u8; 32], nonce: &[u8; 32], name: &str) -> Vec<u8> {
    [&b"coldflame join\0"[..], binding, nonce, name.as_bytes()].concat()
}

/// What a player means to do. The server decides what comes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Walk this way until told otherwise.
    Walk(Heading),
    /// Stand still.
    Stop,
    /// Turn a torch the other way.
    Use(EntityId),
    /// Ask for an entity's status.
    Inspect(EntityId),
    /// Start or stop coaching.
    Whistle,
    /// Strike one blow.
    Attack(EntityId),
    /// Make a creature one's follower.
    Recruit(EntityId),
    /// Say something to all players.
    Chat(String),
    /// Do an action of the server's [schema](crate::schema::ActionSchema).
    Do {
        /// The action's name.
        name: String,
        /// What to do it to, if it has a target.
        target: Option<EntityId>,
        /// Its arguments, in order.
        arguments: Vec<Value>,
    },
    /// An action of this kind from a later release.
    Unknown(u8),
    /// Strike one blow, at the target as it was on the player's screen. The first release takes it as a plain attack.
    AttackAsSeen {
        /// What to strike.
        target: EntityId,
        /// The tick that the client was showing.
        tick: u64,
    },
}

impl Action {
    fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Walk(heading) => put(out, (1u8, heading)),
            Self::Stop => put(out, 2u8),
            Self::Use(target) => put(out, (3u8, target)),
            Self::Inspect(target) => put(out, (4u8, target)),
            Self::Whistle => put(out, 5u8),
            Self::Attack(target) => put(out, (6u8, target)),
            Self::AttackAsSeen { target, tick } => put(out, (6u8, target, tick)),
            Self::Recruit(target) => put(out, (7u8, target)),
            Self::Chat(text) => put(out, (8u8, text)),
            Self::Do { name, target, arguments } => {
                put(out, (9u8, name, target, arguments.len()));
                arguments.iter().for_each(|argument| argument.encode(out));
            }
            Self::Unknown(kind) => put(out, kind),
        }
    }

    fn decode(body: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(match body.take()? {
            1u8 => Self::Walk(body.take()?),
            2 => Self::Stop,
            3 => Self::Use(body.take()?),
            4 => Self::Inspect(body.take()?),
            5 => Self::Whistle,
            6 => {
                let target = body.take()?;
                body.take().map_or(Self::Attack(target), |tick| Self::AttackAsSeen { target, tick })
            }
            7 => Self::Recruit(body.take()?),
            8 => Self::Chat(body.take_text()?),
            9 => Self::Do {
                name: body.take_text()?,
                target: body.take()?,
                arguments: (0..body.take::<u64>()?).map(|_| Value::decode(body)).collect::<Result<_, _>>()?,
            },
            kind => Self::Unknown(kind),
        })
    }
}

/// What a client can read beyond the first release's records. A server uses only what it is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u64);

impl Features {
    /// The schema, patches in place of whole lists of components, and the reasons of refusals.
    pub const SCHEMA: Self = Self(1);

    /// Turns whose ids are differences, which take a byte where ids take three or more.
    pub const DENSE_TURNS: Self = Self(2);

    /// Not an offer but a request: if the name is new, forget it and its character once they have been away a while.
    pub const GUEST: Self = Self(4);

    /// Answers that outlast a fresh view, so that each action on a connection gets its true one. The server says in an
    /// [introduction](ServerMessage::Introduction) that it gives them.
    pub const LATE_ANSWERS: Self = Self(8);

    /// All that this release's clients read.
    pub const ALL: Self = Self(Self::SCHEMA.0 | Self::DENSE_TURNS.0 | Self::LATE_ANSWERS.0);

    /// All that either has.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A client's request to play.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Join {
    /// The player's name.
    pub name: String,
    /// The prefab to play as on a first visit; empty for the world's default.
    pub character: String,
    /// The server's password; empty for none.
    pub password: String,
    /// The Ed25519 key that owns the name.
    pub public_key: [u8; 32],
    /// That key's signature of [`join_statement`].
    pub signature: [u8; 64],
    /// What the client offers to read.
    pub features: Features,
    /// A token from the game's own login, for a server that asks for one; empty for none.
    pub ticket: String,
}

impl Join {
    /// A request with the default character, no password, no features and no ticket.
    pub fn new(name: String, public_key: [u8; 32], signature: [u8; 64]) -> Self {
        let (character, password, features, ticket) = Default::default();
        Self { name, character, password, public_key, signature, features, ticket }
    }
}

/// Leaves out the password and the ticket, so that they cannot reach a log.
impl fmt::Debug for Join {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Join").field("name", &self.name).finish_non_exhaustive()
    }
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
}

impl Destination {
    /// One with all of its fields.
    pub fn new(world: String, address: String, fingerprint: [u8; 32], certificate_hash: [u8; 32]) -> Self {
        Self { world, address, fingerprint, certificate_hash }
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
            Self::Act { epoch, number, action } => {
                put(out, (2u8, epoch, number));
                action.encode(out);
            }
            Self::Resync { epoch } => put(out, (3u8, epoch)),
            Self::Ping { token } => put(out, (4u8, token)),
            Self::Away { milliseconds } => put(out, (5u8, milliseconds)),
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
            2 => Self::Act { epoch: body.take()?, number: body.take()?, action: Action::decode(body)? },
            3 => Self::Resync { epoch: body.take()? },
            4 => Self::Ping { token: body.take()? },
            5 => Self::Away { milliseconds: body.take()? },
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
            Self::Move(to) => put(out, (5u8, &to.world, &to.address, to.fingerprint, to.certificate_hash)),
            Self::Introduction { features, world_name } => put(out, (6u8, features.0, world_name)),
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
            5 => {
                Self::Move(Box::new(Destination::new(body.take_text()?, body.take_text()?, body.take()?, body.take()?)))
            }
            6 => Self::Introduction { features: Features(body.take()?), world_name: body.take_text()? },
            _ => return Ok(None),
        }))
    }
}

/// Cuts the bytes of a control stream into messages. Each getter gives `None` until enough has arrived.
#[derive(Debug, Default)]
pub struct MessageBuffer {
    bytes: Vec<u8>,
    consumed: usize,
    has_given_a_message: bool,
}

impl MessageBuffer {
    /// Adds bytes from the stream. Take every message before adding more, and the buffer stays small.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.consumed));
        self.bytes.extend_from_slice(bytes);
    }

    /// Takes the [`preamble`], and gives the version in it.
    pub fn preamble(&mut self) -> Result<Option<u16>, DecodeError> {
        let unread = &self.bytes[self.consumed..];
        if !unread.iter().zip(MAGIC).all(|(byte, wanted)| byte == wanted) {
            return Err(DecodeError::Invalid("the other end does not speak Coldflame's protocol"));
        }
        let version = unread.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).copied().map(u16::from_le_bytes);
        if version.is_some() {
            self.consumed += MAGIC.len() + size_of::<u16>();
        }
        Ok(version)
    }

    /// Takes the next message from a client. The first is its join, which has room for a ticket too.
    pub fn client_message(&mut self) -> Result<Option<ClientMessage>, DecodeError> {
        let bytes_max = if self.has_given_a_message { MESSAGE_BYTES_MAX } else { JOIN_BYTES_MAX };
        self.next_known(bytes_max, ClientMessage::decode)
    }

    /// Takes the next message from a server.
    pub fn server_message(&mut self) -> Result<Option<ServerMessage>, DecodeError> {
        self.next_known(MESSAGE_BYTES_MAX, ServerMessage::decode)
    }

    fn next_known<M>(
        &mut self,
        bytes_max: usize,
        decode: fn(&mut Reader<'_>) -> Result<Option<M>, DecodeError>,
    ) -> Result<Option<M>, DecodeError> {
        loop {
            let mut unread = Reader(&self.bytes[self.consumed..]);
            let body = unread.take().and_then(|length| unread.take_up_to(length, bytes_max));
            let Some(body) = once_whole(body)? else { return Ok(None) };
            self.consumed = self.bytes.len() - unread.0.len();
            if let Some(message) = decode(&mut Reader(body))? {
                self.has_given_a_message = true;
                return Ok(Some(message));
            }
        }
    }
}
