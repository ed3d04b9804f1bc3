//! The pages that are compiled in.

use axum::Router;

pub(super) fn game_routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
}

pub(super) fn admin_routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
}
