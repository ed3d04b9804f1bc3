//! HTTP: the game's page, health and metrics for anyone who can reach it, and the console for the operator.

mod api;
mod guard;
mod map;
mod pages;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Extension, Router, middleware};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;

pub(crate) use self::api::{Commands, Results};
use crate::limits::{HTTP_BODY_BYTES_MAX, HTTP_CONNECTIONS_MAX, HTTP_HEAD_TIMEOUT};
use crate::server::Server;

/// The other end of an HTTP connection.
#[derive(Clone, Copy)]
struct Peer(SocketAddr);

/// The public listener has nothing of the operator's, so that a proxy in front of it cannot expose any by mistake.
pub(crate) fn serve(server: &Arc<Server>, operator: TcpListener, public: Option<TcpListener>) -> std::io::Result<()> {
    let game = pages::game_routes().route("/join.json", get(api::how_to_join));
    let console = Router::new()
        .route("/api/commands", post(api::commands))
        .route("/api/status", get(api::status))
        .merge(map::routes())
        .route_layer(middleware::from_fn_with_state(Arc::clone(server), guard::require_token))
        .merge(pages::admin_routes(server))
        .route_layer(middleware::from_fn_with_state(Arc::clone(server), guard::require_own_site))
        .layer(DefaultBodyLimit::max(HTTP_BODY_BYTES_MAX));
    let probes = Router::new()
        .route("/healthz", get(api::health))
        .route("/readyz", get(api::readiness))
        .route("/metrics", get(api::metrics));
    spawn(operator, game.clone().merge(console).merge(probes).with_state(Arc::clone(server)))?;
    public.map_or(Ok(()), |public| spawn(public, game.with_state(Arc::clone(server))))
}

fn spawn(listener: TcpListener, routes: Router) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::spawn(accept(tokio::net::TcpListener::from_std(listener)?, routes));
    Ok(())
}

/// `axum::serve` limits neither the connections nor how long one may say nothing.
async fn accept(listener: tokio::net::TcpListener, routes: Router) {
    let places = Arc::new(Semaphore::new(HTTP_CONNECTIONS_MAX));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of file descriptors, most likely, which takes a moment to mend.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let service = TowerToHyperService::new(routes.clone().layer(Extension(Peer(peer))));
        tokio::spawn(async move {
            let mut http = hyper::server::conn::http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(HTTP_HEAD_TIMEOUT);
            http.serve_connection(TokioIo::new(stream), service).await.ok();
            drop(place);
        });
    }
}
