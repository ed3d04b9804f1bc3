//! HTTP: the game's page, health and metrics for anyone who can reach it, and the console for the operator.

mod api;
mod guard;
mod listener;
mod map;
mod pages;

use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};

pub(crate) use self::api::{Commands, Results};
use self::listener::{Peer, spawn};
use crate::limits::HTTP_BODY_BYTES_MAX;
use crate::server::Server;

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
