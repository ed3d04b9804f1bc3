//! HTTP: the game's page, health and metrics for anyone who can reach it, and the console for the operator.

mod api;
mod guard;
mod join;
mod listener;
mod map;
mod pages;
mod probes;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use serde_json::json;

pub(crate) use self::api::{Commands, Results};
use self::listener::Peer;
pub(crate) use self::listener::spawn;
pub(crate) use self::probes::probe_routes;
use super::console::Console;
use crate::limits::HTTP_BODY_BYTES_MAX;
use crate::net::ServerInfo;
use crate::settings::LiveSettings;
use crate::settings::secret::Secret;
use crate::tick::TickHandle;

/// All that the public listener has, so that a proxy in front of it cannot expose anything of the operator's by mistake.
pub(crate) fn game_routes(tick: TickHandle, info: ServerInfo) -> Router {
    pages::game_routes().merge(join::routes(tick, info))
}

/// The console and the map, for whoever has the token.
pub(crate) fn operator_routes(
    console: Arc<Console>,
    tick: TickHandle,
    token: &Secret,
    settings: LiveSettings,
) -> Router {
    api::routes(console)
        .merge(map::routes(tick))
        .route_layer(middleware::from_fn_with_state(token.clone(), guard::require_token))
        .merge(pages::admin_routes(token))
        .route_layer(middleware::from_fn_with_state(settings, guard::require_own_site))
        .layer(DefaultBodyLimit::max(HTTP_BODY_BYTES_MAX))
}

fn problem(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(json!({ "error": error.to_string() }))).into_response()
}
