//! The routes that supervisors and Prometheus ask.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};

use super::guard;
use crate::operator::shutdown::Shutdown;
use crate::settings::LiveSettings;
use crate::storage::Store;
use crate::tick::TickHandle;

pub(crate) fn probe_routes(tick: &TickHandle, shutdown: Shutdown, store: Store, settings: LiveSettings) -> Router {
    Router::new()
        .route("/metrics", get(metrics).with_state((tick.clone(), store)))
        .route_layer(middleware::from_fn_with_state(settings, guard::refuse_stray_proxies))
        .route("/healthz", get(health).with_state(tick.clone()))
        .route("/readyz", get(readiness).with_state((tick.clone(), shutdown)))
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
