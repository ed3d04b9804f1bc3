//! HTTP: the game's page, health and metrics for anyone who can reach it, and the console for the operator.

mod api;
mod clients;
mod feed;
mod front;
mod guard;
mod history;
pub(crate) mod https;
mod join;
mod listener;
mod map;
mod own_page;
mod pages;
mod people;
mod probes;
mod socket;
mod tiles;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use serde::Serialize;
use serde_json::json;

pub(crate) use self::api::{CTL_AGENT, Commands, Results};
pub(crate) use self::front::Front;
use self::listener::Peer;
pub(crate) use self::listener::{Audience, spawn};
pub(crate) use self::probes::probe_routes;
use super::console::Console;
use crate::limits::HTTP_BODY_BYTES_MAX;
use crate::net::access::Gate;
use crate::settings::LiveSettings;
use crate::settings::secret::Secret;
use crate::storage::Store;
use crate::tick::TickHandle;

/// The console and the map, for whoever has the token.
pub(crate) fn operator_routes(
    console: Arc<Console>,
    tick: TickHandle,
    store: Store,
    gate: Arc<Gate>,
    token: &Secret,
    settings: LiveSettings,
) -> Router {
    api::routes(console)
        .merge(map::routes(tick.clone()))
        .merge(tiles::routes(tick.clone(), store.clone()))
        .merge(people::routes(tick, Arc::clone(&gate)))
        .merge(history::routes(store, gate))
        .route_layer(middleware::from_fn_with_state(token.clone(), guard::require_token))
        .merge(pages::admin_routes(token))
        .route_layer(middleware::from_fn_with_state(settings.clone(), guard::require_own_site))
        .route_layer(middleware::from_fn_with_state(settings, guard::refuse_stray_proxies))
        .layer(DefaultBodyLimit::max(HTTP_BODY_BYTES_MAX))
}

fn json_bytes(json: impl Into<Bytes>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json.into()).into_response()
}

fn answer(found: Result<impl Serialize, impl ToString>) -> Response {
    found.map_or_else(|error| problem(StatusCode::SERVICE_UNAVAILABLE, error), |found| Json(found).into_response())
}

fn problem(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(json!({ "error": error.to_string() }))).into_response()
}
