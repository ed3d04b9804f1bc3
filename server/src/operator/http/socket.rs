//! The route of the game's WebSocket.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};

use super::Peer;
use super::clients::{Clients, is_among, is_forwarded};
use crate::net::{Reception, websocket};

struct Door {
    reception: Arc<Reception>,
    clients: Clients,
}

pub(super) fn routes(reception: Arc<Reception>) -> Router {
    let door = Door { reception, clients: Clients::default() };
    Router::new().route("/ws", get(open)).with_state(Arc::new(door))
}

/// Any site may open one. It carries no cookie, so a page can only join as who it proves to be.
async fn open(State(door): State<Arc<Door>>, Extension(peer): Extension<Peer>, request: Request) -> Response {
    let (settings, proxy) = (door.reception.info.settings.get(), peer.address.ip().to_canonical());
    let client = door.clients.address(peer.address, request.headers(), &settings.http.proxies, Instant::now());
    if is_forwarded(request.headers()) && !is_among(proxy, &settings.http.proxies) {
        door.reception.gate.unnamed_proxies.note(proxy);
    }
    websocket::upgrade(Arc::clone(&door.reception), request, client, peer.local)
}
