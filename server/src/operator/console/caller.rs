//! Who gave a command.

use std::fmt;
use std::net::SocketAddr;

use coldflame_sim::HistoryEvent;

#[derive(Clone, Debug)]
pub(crate) enum Caller {
    Terminal,
    StandardInput,
    Ctl(SocketAddr),
    Http(SocketAddr),
    /// An admin or a moderator, in chat.
    Player(String),
}

impl Caller {
    /// The event that says so in history.
    pub(super) fn event(&self, line: &str) -> HistoryEvent {
        let who = if let Self::Ctl(_) = self { "ctl".to_owned() } else { self.to_string() };
        HistoryEvent::new("command", format!("{who}: {}", line.trim()))
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Terminal => formatter.write_str("terminal"),
            Self::StandardInput => formatter.write_str("standard input"),
            Self::Ctl(address) | Self::Http(address) => write!(formatter, "http {address}"),
            Self::Player(name) => write!(formatter, "player {name}"),
        }
    }
}
