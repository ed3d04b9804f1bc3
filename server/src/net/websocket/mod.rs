//! WebSocket, on the listeners that serve the page: the upgrade, and a task that drives each connection.

mod alarm;
mod channels;
mod counted;
mod window;

use std::future::poll_fn;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use axum::extract::Request;
use axum::http::{Response, StatusCode};
use axum::response::IntoResponse;
use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::limits::WEBSOCKET_MESSAGE_BYTES_MAX;
use coldflame_protocol::message::websocket::CLOSE_CODE_BASE;
use futures_util::StreamExt;
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};

use self::alarm::Alarm;
use self::channels::Channels;
use self::counted::Counted;
use super::connection::{Backend, Connection, Next};
use super::reception::{Places, Reception};
use super::visit::Visit;
use crate::limits::{CLOSE_PATIENCE, HANDSHAKE_TIMEOUT, HANDSHAKES_MAX, SEND_WINDOW_BYTES};
use crate::tick::Readings;

type Socket = WebSocketStream<Counted<TokioIo<Upgraded>>>;

/// The library clears so much for every read, and a client's usual message has a few bytes.
const READ_BYTES: usize = 512;

/// What a close frame has room for.
const CLOSE_TEXT_BYTES_MAX: usize = 123;

/// For the sockets that are being told that there is no room, as those hold no other place.
static REFUSALS: Semaphore = Semaphore::const_new(HANDSHAKES_MAX);

/// Answers a request for a WebSocket. `client` is whom it counts as from, and `local` is where it arrived.
pub(crate) fn upgrade(
    reception: Arc<Reception>,
    mut request: Request,
    client: SocketAddr,
    local: SocketAddr,
) -> axum::response::Response {
    let response: Response<_> = match create_response_with_body(&request, axum::body::Body::empty) {
        Ok(response) => response,
        Err(error) => {
            let advice = "a proxy has to pass on the headers Upgrade and Connection, over HTTP/1.1";
            return (StatusCode::BAD_REQUEST, format!("this is the game's WebSocket; {advice} ({error})\n"))
                .into_response();
        }
    };
    let (upgrade, runtime) = (hyper::upgrade::on(&mut request), reception.runtime.clone());
    match reception.enter(client) {
        Some(places) => runtime.spawn(serve(upgrade, reception, places, client, local)),
        // A page cannot see the status of a refused upgrade, but it can see a close code.
        None => {
            let Ok(place) = REFUSALS.try_acquire() else { return StatusCode::SERVICE_UNAVAILABLE.into_response() };
            runtime.spawn(async move {
                if let Some(socket) = open(upgrade).await {
                    close(socket, &Goodbye::new(CloseReason::Busy, "there are too many connections; try again later"))
                        .await;
                }
                drop(place);
            })
        }
    };
    response
}

async fn open(upgrade: OnUpgrade) -> Option<Socket> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(SEND_WINDOW_BYTES as usize)
        .max_write_buffer_size(2 * SEND_WINDOW_BYTES as usize)
        .max_message_size(Some(WEBSOCKET_MESSAGE_BYTES_MAX))
        .max_frame_size(Some(WEBSOCKET_MESSAGE_BYTES_MAX));
    let stream = TokioIo::new(timeout(HANDSHAKE_TIMEOUT, upgrade).await.ok()?.ok()?);
    Some(WebSocketStream::from_raw_socket(Counted::new(stream), Role::Server, Some(config)).await)
}

async fn serve(upgrade: OnUpgrade, reception: Arc<Reception>, places: Places, client: SocketAddr, local: SocketAddr) {
    let (began, readings) = (Instant::now(), Arc::new(Readings::new(Instant::now())));
    let Some(socket) = open(upgrade).await else { return };
    let waker = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let addresses = reception.info.page_bindings(local);
    let visit = Visit::new(reception, places, client, Arc::clone(&readings), waker.clone()).dialled_at(addresses);
    let mut connection = Connection::new(visit, began);
    let (mut channels, mut alarm) = (Channels::new(socket, readings, waker, began), Alarm::default());
    let goodbye = poll_fn(|context| {
        let now = Instant::now();
        channels.begin_turn(now);
        if let Some(fault) = channels.take_fault() {
            connection.close(fault, &mut channels, now);
        }
        let deadline = match connection.drive(&mut channels, now) {
            Next::Wait(deadline) => deadline,
            Next::Close(goodbye) => return Poll::Ready(goodbye),
        };
        channels.end_turn();
        if connection.backend.wants_sample(now) {
            connection.backend.sample(client, channels.round_trip(), channels.traffic(), now);
        }
        alarm.ring_by([deadline, channels.dead_at()].into_iter().flatten().min(), context);
        Poll::Pending
    })
    .await;
    connection.backend.sample(client, channels.round_trip(), channels.traffic(), Instant::now());
    close(channels.into_socket(), &goodbye).await;
}

/// Reads on for a moment, as closing on unread bytes resets the connection and can lose the reason.
async fn close(mut socket: Socket, goodbye: &Goodbye) {
    let text = &goodbye.text[..goodbye.text.floor_char_boundary(CLOSE_TEXT_BYTES_MAX)];
    let code = CLOSE_CODE_BASE + u16::from(u8::from(goodbye.reason));
    let closing = async {
        socket.close(Some(CloseFrame { code: code.into(), reason: text.into() })).await.ok();
        while let Some(Ok(_)) = socket.next().await {}
    };
    timeout(CLOSE_PATIENCE, closing).await.ok();
}
