//! What can go wrong, in words that say what to do about it.

use std::path::{Path, PathBuf};

use coldflame_protocol::limits::CHAT_CHARS_MAX;
use coldflame_protocol::message::Destination;
use coldflame_protocol::{CloseReason, DecodeError};
use quinn_proto::{ConnectionError, TransportErrorCode};

use crate::Fingerprint;
use crate::limits::ANSWER_TIMEOUT;

/// Why a connection could not be made, or has ended. Its text has no control characters from the server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Error {
    /// Something in the [`Options`](crate::Options) cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A file of keys or of known servers cannot be read or written.
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    /// The host's name has no address, or this machine gives no socket to reach it by.
    #[error("cannot reach {address}: {problem}")]
    Unreachable { address: String, problem: String },
    /// Nothing at the address answered.
    #[error(
        "no answer from {address} within {} s; check that the server runs there and that no firewall blocks UDP",
        ANSWER_TIMEOUT.as_secs()
    )]
    NoAnswer { address: String },
    /// The server's key is not the pinned one. `known_at` is the file and line of a pin made on first use.
    #[error(
        "THE SERVER AT {address} IS NOT THE ONE THAT WAS PINNED. Someone may be posing as it, so nothing was sent.\n  \
         pinned: {pinned}\n  found:  {found}\n\
         Ask its operator for the fingerprint in the server's `ready` line. If that is the one found, {}.",
        repinning(known_at)
    )]
    WrongServer { address: String, pinned: Fingerprint, found: Fingerprint, known_at: Option<(PathBuf, usize)> },
    /// The two ends speak different versions of the protocol.
    #[error(
        "the server speaks protocol version {server} and this client version {client}; upgrade the {}",
        if server > client { "client" } else { "server" }
    )]
    WrongVersion { client: u16, server: u16 },
    /// The server refused the join or ended the session, and said why.
    #[error("the server closed the connection ({reason}): {}", explanation(*reason, text))]
    Closed { reason: CloseReason, text: String },
    /// The server has sent the client on to another world. A client follows by itself, so a first join ends in this only
    /// if it is sent on again and again.
    #[error("the character is in the world {}, at {}", .0.world, .0.address)]
    Moved(Box<Destination>),
    /// The connection ended with no reason given.
    #[error("the connection was lost: {0}")]
    Lost(String),
    /// The other end does not keep to the protocol.
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
}

impl Error {
    /// Whether trying again later may work.
    pub fn is_temporary(&self) -> bool {
        match self {
            // The word of where to go was lost, and joining again brings it anew.
            Self::Closed { reason: CloseReason::Moved, .. } => true,
            Self::Closed { reason, .. } => reason.is_temporary(),
            Self::Unreachable { .. } | Self::NoAnswer { .. } | Self::Lost(_) | Self::Moved(_) => true,
            _ => false,
        }
    }

    /// The reason that the server gave, if it gave one.
    pub fn close_reason(&self) -> Option<CloseReason> {
        match self {
            Self::Closed { reason, .. } => Some(*reason),
            Self::Moved(_) => Some(CloseReason::Moved),
            Self::WrongVersion { .. } => Some(CloseReason::WrongVersion),
            _ => None,
        }
    }

    pub(crate) fn closed(reason: CloseReason, text: &str) -> Self {
        Self::Closed { reason, text: plain(text) }
    }

    pub(crate) fn moved(mut destination: Box<Destination>) -> Self {
        (destination.world, destination.address) = (plain(&destination.world), plain(&destination.address));
        Self::Moved(destination)
    }

    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }

    pub(crate) fn malformed(error: DecodeError) -> Self {
        Self::Protocol(error.to_string())
    }

    pub(crate) fn from_quic(error: ConnectionError) -> Self {
        const NO_APPLICATION_PROTOCOL: u8 = 120;
        match error {
            // This is what a connection that was merely dropped looks like.
            ConnectionError::ApplicationClosed(close) if close.error_code == 0u8.into() && close.reason.is_empty() => {
                Self::Lost("the server closed it".into())
            }
            ConnectionError::ApplicationClosed(close) => {
                let code = u8::try_from(close.error_code.into_inner()).unwrap_or(u8::MAX);
                Self::closed(code.into(), &String::from_utf8_lossy(&close.reason))
            }
            ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::CONNECTION_REFUSED => {
                Self::closed(CloseReason::Busy, "")
            }
            ConnectionError::ConnectionClosed(close)
                if close.error_code == TransportErrorCode::crypto(NO_APPLICATION_PROTOCOL) =>
            {
                Self::Protocol("it speaks QUIC but is not a Coldflame server".into())
            }
            ConnectionError::Reset => Self::Lost("the server has restarted".into()),
            ConnectionError::TimedOut => Self::Lost("the server stopped answering".into()),
            other => Self::Lost(plain(&other.to_string())),
        }
    }
}

/// Why an action was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActError {
    /// There is no connection just now.
    #[error("not connected")]
    NotConnected,
    /// Too many earlier actions are waiting for their answers.
    #[error("too many actions are waiting for answers")]
    Backlog,
    /// The action does not fit in a message.
    #[error("the text is too long; a line of chat has at most {CHAT_CHARS_MAX} characters")]
    TooLong,
}

/// Why an asset cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The server has none with that id, as after a reload that has replaced it.
    #[error("the server has no such asset")]
    Unknown,
    /// It is over the client's limit.
    #[error("the asset is larger than {} MiB", crate::limits::ASSET_BYTES_MAX >> 20)]
    TooLarge,
    /// What the server sent does not have that id as its hash.
    #[error("the server sent other bytes than the asset's")]
    Corrupt,
    /// The client ended first.
    #[error("the client has ended")]
    Ended,
}

fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn repinning(known_at: &Option<(PathBuf, usize)>) -> String {
    match known_at {
        Some((path, line)) => format!("delete line {line} of {} and connect again", path.display()),
        None => "connect with that fingerprint".into(),
    }
}

fn explanation(reason: CloseReason, text: &str) -> &str {
    match reason {
        _ if !text.is_empty() => text,
        CloseReason::Full | CloseReason::Busy | CloseReason::Shutdown => "try again later",
        CloseReason::WrongPassword => "ask its operator for the password",
        CloseReason::NameTaken => "choose another name, or use the identity folder that first joined with this one",
        _ => "ask its operator why",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_words_carry_no_control_characters() {
        let error = Error::closed(CloseReason::Kicked, "bye\x1b[2J\n");
        assert_eq!(error.to_string(), "the server closed the connection (kicked): bye\u{fffd}[2J\u{fffd}");
    }
}
