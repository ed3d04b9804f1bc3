//! What the operator's map reads.

use std::sync::Arc;

use axum::Router;

use crate::server::Server;

pub(super) fn routes() -> Router<Arc<Server>> {
    Router::new()
}
