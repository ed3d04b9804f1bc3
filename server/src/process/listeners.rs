//! The TCP listeners.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tracing::warn;

use crate::net::cannot_listen;
use crate::settings::Http;

pub(super) fn for_the_operator(settings: &Http) -> anyhow::Result<TcpListener> {
    bind(settings.listen).map_err(|error| cannot_listen("TCP", settings.listen, "--http-listen", &error))
}

/// An address that the operator has named must be had. Without the one that HTTPS implies, the game still goes on.
pub(super) fn for_players(settings: &Http) -> anyhow::Result<Option<TcpListener>> {
    // Each WebSocket is an open file, and the usual limit of 1,024 would leave none for the save.
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).ok();

    let explain = |address, error: &io::Error| cannot_listen("TCP", address, "http.public_listen", error);
    if let Some(address) = settings.public_listen.0 {
        return bind(address).map(Some).map_err(|error| explain(address, &error));
    }
    if !settings.has_tls() {
        return Ok(None);
    }
    let address = (Ipv6Addr::UNSPECIFIED, 443).into();
    let bound = bind(address).inspect_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => warn!(
            "there is no HTTPS, as this user may not listen on port 443; allow that with `sudo setcap \
             cap_net_bind_service=ep` on this program, or forward that port to an address in http.public_listen"
        ),
        _ => warn!("there is no HTTPS: {}", explain(address, error)),
    });
    Ok(bound.ok())
}

/// `[::]` means only IPv4 on a machine without IPv6.
fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    match TcpListener::bind(address) {
        Err(error) if address.ip() == Ipv6Addr::UNSPECIFIED && error.kind() != ErrorKind::AddrInUse => {
            TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port()))
        }
        bound => bound,
    }
}
