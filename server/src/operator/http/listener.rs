//! Accepts HTTP connections. `axum::serve` limits neither how many there are nor how long one may hold its place.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::{Extension, Router};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::clients::is_among;
use crate::limits::{
    HTTP_CONNECTION_AGE_MAX, HTTP_CONNECTIONS_MAX, HTTP_CONNECTIONS_PER_ADDRESS_MAX, HTTP_HEAD_TIMEOUT,
    PUBLIC_CONNECTIONS_MAX, PUBLIC_CONNECTIONS_PER_ADDRESS_MAX,
};
use crate::net::Occupancy;
use crate::settings::{LiveSettings, Proxy};

const BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 10\r\n\
                    content-type: application/json\r\n\r\n{\"error\":\"too many connections\"}";

/// Long enough for a request that is already on its way.
const LINGER: Duration = Duration::from_millis(250);

/// The other end of a connection.
#[derive(Clone)]
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    /// Where it arrived.
    pub(super) local: SocketAddr,
    pub(super) has_shown_token: Arc<AtomicBool>,
}

pub(crate) enum Audience {
    Operator,
    /// With the means to speak HTTPS, if it is to.
    Players(Option<TlsAcceptor>, LiveSettings),
}

impl Audience {
    fn connections_from(&self, address: IpAddr) -> usize {
        match self {
            Self::Operator => HTTP_CONNECTIONS_PER_ADDRESS_MAX,
            Self::Players(_, settings) => players_connections_from(address, &settings.get().http.proxies),
        }
    }
}

/// A named proxy speaks for any number of players.
fn players_connections_from(address: IpAddr, proxies: &[Proxy]) -> usize {
    if is_among(address, proxies) { PUBLIC_CONNECTIONS_MAX } else { PUBLIC_CONNECTIONS_PER_ADDRESS_MAX }
}

pub(crate) fn spawn(listener: std::net::TcpListener, routes: Router, audience: Audience) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::spawn(accept(TcpListener::from_std(listener)?, routes, audience));
    Ok(())
}

async fn accept(listener: TcpListener, routes: Router, audience: Audience) {
    let (limit, tls) = match &audience {
        Audience::Operator => (HTTP_CONNECTIONS_MAX, None),
        Audience::Players(tls, _) => (PUBLIC_CONNECTIONS_MAX, tls.clone()),
    };
    let [local, remote, refusals] = [(); 3].map(|()| Arc::new(Semaphore::new(limit)));
    let occupancy = Occupancy::default();
    loop {
        let Ok((stream, address)) = listener.accept().await else {
            // Out of file descriptors, most likely, which takes a moment to mend.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(here) = stream.local_addr() else { continue };
        let places = if address.ip().to_canonical().is_loopback() { &local } else { &remote };
        let place = Arc::clone(places).try_acquire_owned().ok();
        if let Some(place) = place.zip(occupancy.enter(address.ip(), audience.connections_from(address.ip()))) {
            let peer = Peer { address, local: here, has_shown_token: Arc::default() };
            let serving = open(stream, tls.clone(), peer, routes.clone());
            tokio::spawn(async move { (serving.await, place) });
        } else if let Ok(place) = Arc::clone(&refusals).try_acquire_owned() {
            tokio::spawn(async move { (timeout(LINGER, refuse(stream)).await, place) });
        }
    }
}

async fn open(stream: TcpStream, tls: Option<TlsAcceptor>, peer: Peer, routes: Router) {
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else { return serve(stream, peer, routes).await };
    if let Ok(Ok(stream)) = timeout(HTTP_HEAD_TIMEOUT, tls.accept(stream)).await {
        serve(stream, peer, routes).await;
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, peer: Peer, routes: Router) {
    let service = TowerToHyperService::new(Router::new().fallback_service(routes).layer(Extension(peer.clone())));
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HTTP_HEAD_TIMEOUT);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if timeout(HTTP_CONNECTION_AGE_MAX, &mut connection).await.is_ok() {
        return;
    }
    connection.as_mut().graceful_shutdown();
    // An operator's backup or rollback takes as long as it takes.
    if timeout(HTTP_CONNECTION_AGE_MAX, &mut connection).await.is_err() && peer.has_shown_token.load(Ordering::Relaxed)
    {
        connection.await.ok();
    }
}

/// Reads the request too, as closing on unread bytes resets the connection and can lose the answer.
async fn refuse(mut stream: TcpStream) -> std::io::Result<u64> {
    stream.write_all(BUSY.as_bytes()).await?;
    stream.shutdown().await?;
    copy(&mut stream, &mut sink()).await
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[test]
    fn a_named_proxy_is_not_held_to_one_addresss_connections() {
        let named = [Proxy::try_from("10.0.0.1".to_owned()).unwrap()];
        let allowed =
            ["::ffff:10.0.0.1", "10.0.0.2"].map(|from| players_connections_from(from.parse().unwrap(), &named));
        assert_eq!(allowed, [PUBLIC_CONNECTIONS_MAX, PUBLIC_CONNECTIONS_PER_ADDRESS_MAX]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_that_never_ends_is_cut_unless_it_is_an_operators() {
        for is_operator in [false, true] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
            client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
            let (stream, address) = listener.accept().await.unwrap();
            stream.readable().await.unwrap();
            let routes = Router::new().fallback(async || sleep(10 * HTTP_CONNECTION_AGE_MAX).await);
            serve(stream, Peer { address, local: address, has_shown_token: Arc::new(is_operator.into()) }, routes)
                .await;
            let mut answer = String::new();
            client.read_to_string(&mut answer).await.unwrap();
            assert_eq!(answer.starts_with("HTTP/1.1 200"), is_operator);
        }
    }
}
