//! A server's address as people type it.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};

use coldflame_protocol::DEFAULT_PORT;
use coldflame_protocol::message::Destination;

use crate::Error;

/// A host and a port, spelt one way however they were typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Numeric(SocketAddr),
    Named(String, u16),
    /// To be played over WebSocket.
    Page(Box<Page>),
}

/// The address of a server's page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Page {
    pub(crate) is_secure: bool,
    /// Its host and port.
    pub(crate) server: Address,
    /// From its first slash to its last.
    path: String,
}

impl Page {
    /// Takes a link to the page, or the address of its WebSocket.
    fn parse(scheme: &str, rest: &str) -> Option<Self> {
        let (is_secure, file) = match &*scheme.to_ascii_lowercase() {
            "http" => (false, "/index.html"),
            "https" => (true, "/index.html"),
            "ws" => (false, "/ws"),
            "wss" => (true, "/ws"),
            _ => return None,
        };
        let rest = rest.split(['?', '#']).next()?;
        let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let server = Address::host_and_port(server, if is_secure { 443 } else { 80 })?;
        let path = format!("{}/", path.strip_suffix(file).unwrap_or(path).trim_end_matches('/'));
        path.bytes().all(|byte| byte.is_ascii_graphic()).then_some(Self { is_secure, server, path })
    }

    pub(crate) fn socket_url(&self) -> String {
        format!("{}ws", self.url("ws"))
    }

    fn url(&self, scheme: &str) -> String {
        let (secure, usual_port) = if self.is_secure { ("s", 443) } else { ("", 80) };
        let server = if self.server.port() == usual_port { self.server.host() } else { self.server.to_string() };
        format!("{scheme}{secure}://{server}{}", self.path)
    }

    pub(crate) fn unreachable(&self, problem: impl ToString) -> Error {
        Error::Unreachable { address: self.url("http"), problem: problem.to_string() }
    }
}

impl Address {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let address = match text.split_once("://") {
            Some((scheme, rest)) => Page::parse(scheme, rest).map(|page| Self::Page(Box::new(page))),
            None => Self::host_and_port(text, DEFAULT_PORT),
        };
        let advice = "write HOST, HOST:PORT, [IPV6]:PORT or the link to the game's page";
        address.ok_or_else(|| Error::Invalid(format!("{text:?} is not an address; {advice}")))
    }

    fn host_and_port(text: &str, usual_port: u16) -> Option<Self> {
        let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let address = if let Ok(address) = text.parse() {
            Self::Numeric(address)
        } else if let Ok(ip) = bare.parse() {
            Self::Numeric(SocketAddr::new(ip, usual_port))
        } else {
            let (host, port) = match text.split_once(':') {
                Some((host, port)) => (host, port.parse().ok()?),
                None => (text, usual_port),
            };
            if host.is_empty() || !host.chars().all(|letter| letter.is_alphanumeric() || "-._".contains(letter)) {
                return None;
            }
            Self::Named(host.to_lowercase(), port)
        };
        match address {
            _ if address.port() == 0 => None,
            // A server's `ready` line names the wildcard that it listens on, and people paste that. `[::]` takes IPv4
            // too, and some containers have no IPv6 loopback.
            Self::Numeric(address) if address.ip().is_unspecified() => {
                Some(Self::Numeric((Ipv4Addr::LOCALHOST, address.port()).into()))
            }
            address => Some(address),
        }
    }

    /// An IPv6 address is in brackets.
    pub(crate) fn host(&self) -> String {
        match self {
            Self::Numeric(SocketAddr::V4(address)) => address.ip().to_string(),
            Self::Numeric(SocketAddr::V6(address)) => format!("[{}]", address.ip()),
            Self::Named(host, _) => host.clone(),
            Self::Page(page) => page.server.host(),
        }
    }

    pub(crate) fn port(&self) -> u16 {
        match self {
            Self::Numeric(address) => address.port(),
            Self::Named(_, port) => *port,
            Self::Page(page) => page.server.port(),
        }
    }

    /// Where a server at this one sends the client. It stays on WebSocket if it can without giving up encryption.
    pub(crate) fn follow(&self, to: &Destination) -> Result<Self, Error> {
        if let Self::Page(from) = self {
            let on_this_host = to.page.starts_with(':').then(|| format!("http://{}{}/", self.host(), to.page));
            if let Ok(Self::Page(page)) = Self::parse(on_this_host.as_ref().unwrap_or(&to.page))
                && (page.is_secure || !from.is_secure)
            {
                return Ok(Self::Page(page));
            }
        }
        self.join(&to.address)
    }

    /// An address that a server at this one has given. One with only a port is on the same host.
    fn join(&self, text: &str) -> Result<Self, Error> {
        let port = text.strip_prefix(':').and_then(|port| port.parse().ok()).filter(|port| *port != 0);
        match (port, self.clone()) {
            (Some(port), Self::Named(host, _)) => Ok(Self::Named(host, port)),
            (Some(port), Self::Numeric(mut address)) => {
                address.set_port(port);
                Ok(Self::Numeric(address))
            }
            (Some(_), Self::Page(page)) => page.server.join(text),
            (None, _) => Self::parse(text),
        }
    }

    pub(crate) async fn resolve(&self) -> Result<Vec<SocketAddr>, Error> {
        match self {
            Self::Numeric(address) => Ok(vec![*address]),
            _ => match tokio::net::lookup_host((self.host(), self.port())).await {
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
            Self::Page(page) => formatter.write_str(&page.url("http")),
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
            ("HTTP://Host:80", "http://host/"),
            ("https://host/game?name=ann#x", "https://host/game/"),
            ("wss://[::1]:7/game/ws", "https://[::1]:7/game/"),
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
    fn a_traveller_stays_on_websocket_unless_that_would_drop_encryption() {
        for (from, page, to) in [
            ("http://host:7/", ":8", "http://host:8/"),
            ("https://host/a/", "https://host/b/", "https://host/b/"),
            ("https://host/", ":8", "host:9"),
            ("http://host/", "", "host:9"),
            ("host:7", ":8", "host:9"),
        ] {
            let mut destination = Destination::new(String::new(), ":9".into(), [0; 32], [0; 32]);
            destination.page = page.into();
            assert_eq!(Address::parse(from).unwrap().follow(&destination).unwrap().to_string(), to);
        }
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for typed in ["", ":7", "host:", "host:0", "127.0.0.1:0", "host:99999", "ftp://host", "two words", "[::1"] {
            assert!(matches!(Address::parse(typed), Err(Error::Invalid(_))), "{typed}");
        }
    }
}
