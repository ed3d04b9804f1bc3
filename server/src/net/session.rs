//! The life of one connection.

use std::convert::Infallible;
use std::sync::Arc;

use coldflame_protocol::limits::ACTIONS_PER_SECOND_MAX;
use coldflame_protocol::message::{ClientMessage, ServerMessage};
use coldflame_protocol::{CloseReason, Refusal};
use coldflame_sim::text::printable;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tracing::{debug, info};
use web_transport_quinn::Session;

use super::control::Control;
use super::frames::FrameTask;
use super::handshake::{self, Admitted};
use super::occupancy::Place;
use super::rate::Allowance;
use super::{Goodbye, Handshake};
use crate::limits::{ACTION_BURST_SECONDS, GOODBYE_GRACE, HANDSHAKE_TIMEOUT, RESYNC_GAP};
use crate::server::Server;
use crate::tick::{Request, SessionId};

pub(super) async fn serve(incoming: quinn::Incoming, server: Arc<Server>, handshake: Handshake, _place: Place) {
    let (address, deadline) = (incoming.remote_address(), Instant::now() + HANDSHAKE_TIMEOUT);
    let too_slow =
        |_| Goodbye::new(CloseReason::TimedOut, format!("joining took over {} s", HANDSHAKE_TIMEOUT.as_secs()));
    // Boxed, so that a session does not carry the handshake's memory for all its life.
    let session = match timeout_at(deadline, Box::pin(handshake::open_session(incoming))).await {
        Ok(Ok(session)) => session,
        Ok(Err(error)) => return debug!(%address, error = printable(&error.to_string()), "a QUIC handshake failed"),
        Err(_) => {
            info!(%address, reason = CloseReason::TimedOut.name(), "a client did not get in");
            return server.metrics.count_close(CloseReason::TimedOut);
        }
    };
    let mut control = None;
    let admission = Box::pin(async {
        let streams = timeout_at(deadline, session.accept_bi()).await.map_err(too_slow)?.map_err(Goodbye::gone)?;
        let control = control.insert(Control::new(streams));
        let join = timeout_at(deadline, handshake::identify(control, &server)).await.map_err(too_slow)??;
        handshake::admit(join, &session, &server).await
    });
    let goodbye = match (admission.await, &mut control) {
        (Ok(admitted), Some(control)) => {
            drop(handshake);
            play(&session, control, admitted, &server).await
        }
        (refused, _) => {
            let goodbye = refused.map_or_else(|goodbye| goodbye, Goodbye::gone);
            info!(%address, reason = goodbye.reason.name(), "a client did not get in");
            goodbye
        }
    };
    close(&session, control.as_mut(), goodbye, &server).await;
}

async fn play(session: &Session, control: &mut Control, admitted: Admitted, server: &Server) -> Goodbye {
    let Admitted { id, link } = admitted;
    info!(name = link.name, address = %link.address(), "joined");
    let frames = FrameTask::start(session.clone(), Arc::clone(&link), Arc::clone(&server.metrics));
    let welcome = ServerMessage::Welcome {
        server_name: server.settings().server.name.clone(),
        player_name: link.name.clone(),
        world: server.preset.clone(),
    };
    let exchange = async {
        control.write(&welcome).await?;
        listen(control, id, server).await
    };
    let goodbye = tokio::select! {
        biased;
        goodbye = link.dismissed() => goodbye,
        Err(goodbye) = exchange => goodbye,
    };
    frames.abandon().await;
    server.tick.send(Request::Left(id)).await.ok();
    info!(name = link.name, reason = goodbye.reason.name(), "left");
    goodbye
}

async fn listen(control: &mut Control, session: SessionId, server: &Server) -> Result<Infallible, Goodbye> {
    let mut actions = Allowance::new(ACTIONS_PER_SECOND_MAX, ACTION_BURST_SECONDS, Instant::now().into_std());
    let mut next_resync = Instant::now();
    loop {
        match control.read().await? {
            ClientMessage::Act { epoch, number, action } => {
                let action = if actions.spend(Instant::now().into_std()) { Ok(action) } else { Err(Refusal::TooFast) };
                server.tick.send(Request::Act { session, epoch, number, action }).await?;
            }
            ClientMessage::Resync { epoch } => {
                sleep_until(next_resync).await;
                next_resync = Instant::now() + RESYNC_GAP;
                server.tick.send(Request::Resync { session, epoch }).await?;
            }
            ClientMessage::Ping { token } => {
                let clock_us = server.metrics.uptime().as_micros() as u64;
                control.write(&ServerMessage::Pong { token, clock_us }).await?;
            }
            _ => return Err(Goodbye::new(CloseReason::ProtocolError, "your client joined twice")),
        }
    }
}

/// Gives the reason twice: QUIC does not send a close frame again, and a full link can lose it.
async fn close(session: &Session, control: Option<&mut Control>, goodbye: Goodbye, server: &Server) {
    if goodbye.reason != CloseReason::Left {
        server.metrics.count_close(goodbye.reason);
        if let Some(control) = control {
            timeout(GOODBYE_GRACE, control.finish(goodbye.clone())).await.ok();
        }
    }
    session.close(u8::from(goodbye.reason).into(), goodbye.text.as_bytes());
}
