//! The console, as JSON.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};

use super::{Peer, problem};
use crate::limits::{COMMANDS_PER_REQUEST_MAX, HTTP_BODY_BYTES_MAX};
use crate::operator::console::{Caller, Console, Reply};

/// The `User-Agent` by which `ctl` is told from other programs in history.
pub(crate) const CTL_AGENT: &str = "coldflame-ctl";

#[derive(Serialize, Deserialize)]
pub(crate) struct Commands {
    pub(crate) commands: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    /// One for each command, in order.
    pub(crate) results: Vec<Reply>,
}

pub(super) fn routes(console: Arc<Console>) -> Router {
    Router::new().route("/api/commands", post(commands)).route("/api/status", get(status)).with_state(console)
}

async fn commands(
    State(console): State<Arc<Console>>,
    Extension(Peer { address, .. }): Extension<Peer>,
    headers: HeaderMap,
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
    let is_ctl = address.ip().is_loopback() && headers.get(header::USER_AGENT).is_some_and(|agent| agent == CTL_AGENT);
    let caller = if is_ctl { Caller::Ctl(address) } else { Caller::Http(address) };
    // A task of its own, so that a caller who hangs up does not leave a command half done.
    let work = tokio::spawn(async move { console.execute(&commands, &caller).await });
    match work.await {
        Ok(results) => Json(Results { results }).into_response(),
        Err(error) => problem(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

async fn status(State(console): State<Arc<Console>>) -> Response {
    match console.status().await {
        Ok(reply) => Json(reply.data).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}
