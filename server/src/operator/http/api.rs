//! The routes that answer with JSON or plain text.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Peer;
use crate::limits::{COMMANDS_PER_REQUEST_MAX, HTTP_BODY_BYTES_MAX};
use crate::operator::console::{self, Reply};
use crate::server::{Life, Server};

#[derive(Serialize, Deserialize)]
pub(crate) struct Commands {
    pub(crate) commands: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    /// One for each command, in order.
    pub(crate) results: Vec<Reply>,
}

pub(super) fn problem(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(json!({ "error": error.to_string() }))).into_response()
}

pub(super) async fn commands(
    State(server): State<Arc<Server>>,
    Extension(Peer { address, .. }): Extension<Peer>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(refused) => {
            let limit = format!("a body has at most {} MiB", HTTP_BODY_BYTES_MAX >> 20);
            return problem(refused.status(), format!("{limit}: {}", refused.body_text()));
        }
    };
    let commands = match serde_json::from_slice::<Commands>(&body) {
        Ok(Commands { commands }) if commands.len() <= COMMANDS_PER_REQUEST_MAX => commands,
        Ok(_) => {
            return problem(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("send at most {COMMANDS_PER_REQUEST_MAX} commands at once"),
            );
        }
        Err(error) => {
            return problem(StatusCode::BAD_REQUEST, format!(r#"expected {{"commands": ["status"]}}: {error}"#));
        }
    };
    // A task of its own, so that a caller who hangs up does not leave a command half done.
    let work = tokio::spawn(async move { console::execute(&server, &commands, &format!("http {address}")).await });
    match work.await {
        Ok(results) => Json(Results { results }).into_response(),
        Err(error) => problem(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

pub(super) async fn status(State(server): State<Arc<Server>>) -> Response {
    match console::status(&server).await {
        Ok(reply) => Json(reply.data).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

pub(super) async fn how_to_join(State(server): State<Arc<Server>>) -> Response {
    let answer = async {
        let characters = server
            .tick
            .between_ticks(|tick| tick.world.content().characters().map(str::to_owned).collect::<Vec<_>>())
            .await?;
        let settings = server.settings();
        let (host, port) = (&settings.network.public_host, settings.network.public_port.0);
        anyhow::Ok(json!({
            "name": settings.server.name,
            "host": (!host.is_empty()).then_some(host),
            "port": if port == 0 { server.game_address.port().into() } else { port },
            "certificate_hash": hex::encode(server.certificates.browser_hash(time::OffsetDateTime::now_utc())?),
            "characters": characters,
            "password": settings.server.password.is_set(),
        }))
    };
    match answer.await {
        Ok(answer) => ([(header::CACHE_CONTROL, "no-store")], Json(answer)).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

pub(super) async fn health(State(server): State<Arc<Server>>) -> (StatusCode, &'static str) {
    if server.metrics.is_ticking() || server.is_stopping() {
        return (StatusCode::OK, "ok\n");
    }
    (StatusCode::SERVICE_UNAVAILABLE, "the tick has stalled\n")
}

pub(super) async fn readiness(State(server): State<Arc<Server>>) -> (StatusCode, &'static str) {
    if *server.life.borrow() != Life::Running {
        return (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n");
    }
    health(State(server)).await
}

pub(super) async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, format)], server.metrics.render(&server.store.status()))
}
