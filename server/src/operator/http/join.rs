//! What the game's page needs to know to join.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::problem;
use crate::net::ServerInfo;
use crate::tick::TickHandle;

pub(super) fn routes(tick: TickHandle, info: ServerInfo) -> Router {
    Router::new().route("/join.json", get(how_to_join)).with_state((tick, info))
}

async fn how_to_join(State((tick, info)): State<(TickHandle, ServerInfo)>) -> Response {
    let answer = async {
        let characters = tick
            .read(|world| world.catalog().characters(world.preset()).into_iter().map(str::to_owned).collect::<Vec<_>>())
            .await?;
        let (settings, (host, port)) = (info.settings.get(), info.public_address());
        anyhow::Ok(json!({
            "name": settings.server.name,
            "host": host,
            "port": port,
            "certificate_hash": hex::encode(info.certificates.browser_hash(time::OffsetDateTime::now_utc())?),
            "characters": characters,
            "password": settings.server.password.is_set(),
            "ticket": settings.access.asks_for_tickets(),
        }))
    };
    match answer.await {
        Ok(answer) => ([(header::CACHE_CONTROL, "no-store")], Json(answer)).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}
