//! A server's address as people type it.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};

use coldflame_protocol::DEFAULT_PORT;

use crate::Error;

/// A host and a port, spelt one way however they were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Numeric(SocketAddr),
    Named(String, u16),
}

impl Address {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let invalid = || Error::Invalid(format!("{text:?} is not an address; write HOST, HOST:PORT or [IPV6]:PORT"));
        let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let address = if let Ok(address) = text.parse() {
            Self::Numeric(address)
        } else if let Ok(ip) = bare.parse() {
            Self::Numeric(SocketAddr::new(ip, DEFAULT_PORT))
        } else {
            let (host, port) = match text.split_once(':') {
                Some((host, port)) => (host, port.parse().map_err(|_| invalid())?),
                None => (text, DEFAULT_PORT),
            };
            if host.is_empty() || !host.chars().all(|letter| letter.is_alphanumeric() || "-._".contains(letter)) {
                return Err(invalid());
            }
            Self::Named(host.to_lowercase(), port)
        };
        match address {
            Self::Named(_, 0) => Err(invalid()),
            Self::Numeric(address) if address.port() == 0 => Err(invalid()),
            // A server's `ready` line names the wildcard that it listens on, and people paste that. `[::]` takes IPv4
            // too, and some containers have no IPv6 loopback.
            Self::Numeric(address) if address.ip().is_unspecified() => {
                Ok(Self::Numeric((Ipv4Addr::LOCALHOST, address.port()).into()))
            }
            address => Ok(address),
        }
    }

    /// An address that a server at this one has given. One with only a port is on the same host.
    pub(crate) fn join(&self, text: &str) -> Result<Self, Error> {
        let port = text.strip_prefix(':').and_then(|port| port.parse().ok()).filter(|port| *port != 0);
        match (port, self.clone()) {
            (Some(port), Self::Named(host, _)) => Ok(Self::Named(host, port)),
            (Some(port), Self::Numeric(mut address)) => {
                address.set_port(port);
                Ok(Self::Numeric(address))
            }
            (None, _) => Self::parse(text),
        }
    }

    pub(crate) async fn resolve(&self) -> Result<Vec<SocketAddr>, Error> {
        match self {
            Self::Numeric(address) => Ok(vec![*address]),
            Self::Named(host, port) => match tokio::net::lookup_host((host.as_str(), *port)).await {
                Ok(addresses) => Ok(addresses.collect()),
                Err(error) => Err(self.unreachable(error)),
            },
        }
    }

    pub(crate) fn unreachable(&self, problem: impl ToString) -> Error {
        Error::Unreachable { address: self.to_string(), problem: problem.to_string() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numeric(address) => address.fmt(formatter),
            Self::Named(host, port) => write!(formatter, "{host}:{port}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_get_one_spelling_and_the_default_port() {
        for (typed, spelt) in [
            (" Play.Example.org ", "play.example.org:11999"),
            ("localhost:7", "localhost:7"),
            ("127.0.0.1", "127.0.0.1:11999"),
            ("::1", "[::1]:11999"),
            ("[::1]", "[::1]:11999"),
            ("[0:0::1]:7", "[::1]:7"),
            ("0.0.0.0:7", "127.0.0.1:7"),
            ("[::]:7", "127.0.0.1:7"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), spelt);
        }
    }

    #[test]
    fn a_port_alone_is_on_the_host_that_gave_it() {
        let join = |base, given| Address::parse(base).unwrap().join(given).map(|address| address.to_string());
        assert_eq!(join("host:7", ":8").unwrap(), "host:8");
        assert_eq!(join("[::1]:7", ":8").unwrap(), "[::1]:8");
        assert_eq!(join("host:7", "other:8").unwrap(), "other:8");
        assert!(join("host:7", ":0").is_err());
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for typed in ["", ":7", "host:", "host:0", "127.0.0.1:0", "host:99999", "http://host", "two words", "[::1"] {
            assert!(matches!(Address::parse(typed), Err(Error::Invalid(_))), "{typed}");
        }
    }
}
