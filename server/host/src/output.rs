//! What the host asks its caller to do.

use coldflame_engine::{Command, CommandError, Crossing, Done, HistoryEvent, Prepared};
use coldflame_engine::{Fault, LogLine};
use coldflame_protocol::message::Destination;
use coldflame_protocol::{CloseReason, DecodeError, Refusal};

use crate::limits::GOODBYE_BYTES_MAX;
use crate::{Packet, Request, SessionId};

/// All that came of one step. Carry the lists out in the order of their fields.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outputs {
    /// The tick, for the journal.
    pub journal: JournalEntry,
    /// Applicants who got in.
    pub admitted: Vec<SessionId>,
    /// Applicants who did not, and sessions that the host has ended.
    pub closed: Vec<(SessionId, Goodbye)>,
    /// At most one for each session whose link has room, by rising id.
    pub packets: Vec<(SessionId, Packet)>,
    /// One for each of the operator's commands, in order.
    pub outcomes: Vec<Result<Done, CommandError>>,
    /// For the cluster's store. There is no other until this one has been answered.
    pub request: Option<Request>,
    /// For the log and the metrics.
    pub events: Vec<Event>,
    /// Prepared commands. They hold what they replaced, which may be a whole world: drop them on another thread.
    pub spent: Vec<Prepared>,
}

/// What it takes to replay one tick.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct JournalEntry {
    /// The world's tick before the commands.
    pub tick: u64,
    /// What a replay has to know of mechanics' calls that failed, and then those that were carried out, in order.
    pub commands: Vec<Command>,
    /// Who did what in it. A replay has no need of this.
    pub history: Vec<HistoryEvent>,
    /// What the ledger gains. It has to reach the disk no later than the commands, and the host is then told so.
    pub ledger: Vec<Crossing>,
    /// Players who have become newcomers (`true`), or are no longer. One has come from another world, and not joined since.
    pub newcomers: Vec<(String, bool)>,
}

/// Something worth logging or counting.
#[derive(Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Event {
    /// A player's action was done, or refused.
    Acted { refusal: Option<Refusal> },
    /// This player's client found its replica wrong.
    Diverged { name: String },
    /// This player's view has been reduced, as the link carries or is allowed only so much.
    ViewReduced { name: String, bytes_per_second: u32 },
    /// A command of the host's own, which has nobody to answer to, failed.
    CommandFailed { line: String, error: CommandError },
    /// A mechanic's call failed, and was undone.
    Fault(Fault),
    /// A mechanic wrote a line for the log.
    Logged(LogLine),
    /// A character has left for another world and the store knows it, or it stays for this reason.
    Sent { name: String, to: String, outcome: Result<(), String> },
    /// A character has come from another world.
    Arrived { name: String, from: String },
    /// A traveller who could not join here is on the way back to where it came from.
    TurnedBack { name: String, to: String, reason: String },
    /// So many crossings were made again, as the world had gone back to before them.
    Corrected { crossings: u64 },
    /// The store disagrees with the ledger, so travel has stopped.
    Halted { reason: String },
}

/// How a client whose view is reduced is served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reduction {
    /// Its budget, headers included.
    pub bytes_per_second: u32,
    /// About how far around its player nothing is left out, in thousandths of a unit.
    pub horizon: u32,
}

/// Why the server is closing a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Goodbye {
    /// For the client's program.
    pub reason: CloseReason,
    /// For the player.
    pub text: String,
    /// With [`CloseReason::Moved`], where to. The client is told that first.
    pub destination: Option<Box<Destination>>,
}

impl Goodbye {
    /// The text is cut to what fits a packet.
    pub fn new(reason: CloseReason, text: impl Into<String>) -> Self {
        let mut text = text.into();
        text.truncate(text.floor_char_boundary(GOODBYE_BYTES_MAX));
        Self { reason, text, destination: None }
    }
}

impl From<DecodeError> for Goodbye {
    fn from(error: DecodeError) -> Self {
        Self::new(CloseReason::ProtocolError, error.to_string())
    }
}
