//! Who gave a command.

use std::fmt;
use std::net::SocketAddr;

use coldflame_sim::HistoryEvent;

/// Who gave a command.
#[derive(Clone, Debug)]
pub(crate) enum Caller {
    /// The server's terminal, or its standard input.
    Console,
    Ctl,
    Http(SocketAddr),
    /// An admin or a moderator, in chat.
    Player(String),
}

impl Caller {
    /// The event that says so in history.
    pub(super) fn event(&self, line: &str) -> HistoryEvent {
        HistoryEvent::new("command", format!("{self}: {}", line.trim()))
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Console => formatter.write_str("console"),
            Self::Ctl => formatter.write_str("ctl"),
            Self::Http(address) => write!(formatter, "http {address}"),
            Self::Player(name) => write!(formatter, "player {name}"),
        }
    }
}
