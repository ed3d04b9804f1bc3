//! What the host is told.

use std::time::Duration;

use coldflame_engine::{Command, HistoryEvent, Prepared};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, NoticeKind, Refusal, TICKS_PER_SECOND};

use crate::{ClusterInput, Goodbye, Membership};

/// One visit of one player. The caller numbers them, and uses no number twice, so that a late input cannot reach
/// another's session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionId(pub u64);

/// Something that has happened since the last step. One for a session that has ended is ignored.
#[derive(Debug)]
#[non_exhaustive]
pub enum Input {
    /// A client wants to play. The step's outputs have the session as admitted, or as closed. In a cluster, it may be
    /// those of a later step.
    Join(SessionId, Applicant),
    /// A client has acted.
    Act {
        /// Whose action it is.
        session: SessionId,
        /// The epoch of the view that the client acted on. Of an earlier one, only chat is done.
        epoch: u64,
        /// The client's number for it, which the answer repeats.
        number: u64,
        /// One that the connection has already refused is answered in its turn all the same.
        action: Result<Action, Refusal>,
        /// The tick that the client was showing, if it said. Otherwise its round trip stands for how late it sees.
        shown_tick: Option<u64>,
    },
    /// A client's action that is not for the world, such as a command typed in chat, is answered in its turn.
    Answer {
        /// Whose action it was.
        session: SessionId,
        /// As in [`Self::Act`].
        epoch: u64,
        /// As in [`Self::Act`].
        number: u64,
        /// If it was declined, the reason for the player.
        outcome: Result<(), String>,
    },
    /// A line for one connected player alone. It changes nothing, so it is not in the journal.
    Tell {
        /// As the server spells it.
        name: String,
        /// Plain text.
        text: String,
    },
    /// Chat or an announcement from another world, for all players. It is not in the journal either.
    Relay {
        /// Which of the two.
        kind: NoticeKind,
        /// The player who said it; empty for an operator.
        from: String,
        /// Plain text.
        text: String,
    },
    /// For a world that is linked to others.
    Cluster(Box<ClusterInput>),
    /// A client has found its replica wrong, and asks for a fresh view.
    Resync {
        /// Who asks.
        session: SessionId,
        /// The epoch that went wrong.
        epoch: u64,
    },
    /// How a client's link is doing in this step. Without this, it is as [`LinkState::default`] says.
    Link(SessionId, LinkState),
    /// A client's connection has ended.
    Left(SessionId),
    /// An operator's command. Each has its outcome in the step's outputs.
    Command(Command),
    /// One whose slow half has been done elsewhere. It has an outcome too, and comes back as spent.
    Prepared(Box<Prepared>),
    /// Something that an operator has done, for history. With a command or a prepared one, it is recorded only if
    /// that succeeds, and ahead of what comes of it.
    Note(Box<HistoryEvent>, Option<Box<Input>>),
    /// Other settings, from now on.
    Configure(Config),
    /// The server is stopping: every session ends, and the world is left fit to be saved.
    Stop,
}

/// A client that has passed every check but those that need the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applicant {
    /// The player's name, as the server spells it.
    pub name: String,
    /// The prefab of a new player's character; empty for the world's default.
    pub character: String,
    /// It may take one of the reserved places.
    pub is_privileged: bool,
    /// What its client offers to read.
    pub features: Features,
    /// Why it may not join. A linked world can still send it on, or send back a character that has only just come.
    pub refusal: Option<Goodbye>,
}

impl Applicant {
    /// One with no privilege, whose client offers no features.
    pub fn new(name: impl Into<String>, character: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            character: character.into(),
            is_privileged: false,
            features: Features::default(),
            refusal: None,
        }
    }
}

/// How a link is doing. The default has room for a packet, and loses none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkState {
    /// Set while it has no room for another packet: the bytes that it has taken since it was opened. A link that is
    /// slow has taken more each time, and one whose client has stopped reading has not.
    pub full_at_bytes: Option<u64>,
    /// What it can spare for repeating frames in datagrams: nothing unless it is lossy.
    pub repeat_bytes_per_second: u64,
    /// How long it is since anything came from the client, acknowledgements included, or since its game stopped reading.
    pub silent_for: Duration,
    /// Its round trip, if that has been measured anew. The last one holds until then.
    pub round_trip: Option<Duration>,
    /// Likewise, about four times a second.
    pub delivery: Option<Delivery>,
}

/// What a link has done since the last such reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// What the client has acknowledged, with all headers.
    pub bytes_per_second: u32,
    /// The least that any of those packets waited in a queue.
    pub queue_delay: Duration,
}

impl Delivery {
    /// From its two fields.
    pub fn new(bytes_per_second: u32, queue_delay: Duration) -> Self {
        Self { bytes_per_second, queue_delay }
    }
}

/// The settings that the host goes by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The most sessions at once.
    pub max_players: u32,
    /// Of those, how many are kept for privileged applicants.
    pub reserved_slots: u32,
    /// Whether the world is paused while there is no session.
    pub pause_when_empty: bool,
    /// Packets a second to each client, from 1 to the tick rate.
    pub send_rate: u32,
    /// The most bytes a second to each client, headers included; 0 is whatever its link carries.
    pub bytes_per_client: u32,
    /// Lines of chat a second, from all players together; 0 is no limit.
    pub chat_lines_per_second: u32,
    /// The number of each session's first frame. Tests raise it, to cross the bounds of 16 and 32 bits.
    pub first_frame: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_players: u32::MAX,
            reserved_slots: 0,
            pause_when_empty: false,
            send_rate: TICKS_PER_SECOND,
            bytes_per_client: 0,
            chat_lines_per_second: 0,
            first_frame: 0,
        }
    }
}

/// How a world that was saved goes on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Start {
    /// Applied in the first tick, before anyone can join.
    pub first_commands: Vec<Command>,
    /// The world's pause is for want of players, not an operator's, so the first to join ends it.
    pub is_paused_while_empty: bool,
    /// Set if the world is linked to others.
    pub cluster: Option<Membership>,
}
