//! The routes that supervisors and Prometheus ask.

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;

use crate::operator::shutdown::Shutdown;
use crate::storage::Store;
use crate::tick::TickHandle;

pub(crate) fn probe_routes(tick: &TickHandle, shutdown: Shutdown, store: Store) -> Router {
    Router::new()
        .route("/healthz", get(health).with_state(tick.clone()))
        .route("/readyz", get(readiness).with_state((tick.clone(), shutdown)))
        .route("/metrics", get(metrics).with_state((tick.clone(), store)))
}

async fn health(State(tick): State<TickHandle>) -> (StatusCode, &'static str) {
    if tick.is_healthy() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "the tick has stalled\n")
    }
}

async fn readiness(State((tick, shutdown)): State<(TickHandle, Shutdown)>) -> (StatusCode, &'static str) {
    if shutdown.is_scheduled() || tick.is_stopping() {
        return (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n");
    }
    health(State(tick)).await
}

async fn metrics(State((tick, store)): State<(TickHandle, Store)>) -> impl IntoResponse {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, format)], tick.metrics().render(&store.status()))
}
