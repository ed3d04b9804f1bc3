//! The life of one connection.

use std::convert::Infallible;
use std::sync::Arc;

use coldflame_host::{Goodbye, SessionId};
use coldflame_protocol::limits::ACTIONS_PER_SECOND_MAX;
use coldflame_protocol::message::{ClientMessage, Features, ServerMessage};
use coldflame_protocol::{Action, CloseReason, Refusal};
use coldflame_sim::text::printable;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tracing::{debug, info};
use web_transport_quinn::Session;

use super::control::Control;
use super::frames::FrameTask;
use super::handshake::{self, Admitted};
use super::occupancy::Place;
use super::{Handshake, Reception, endpoint, gone};
use crate::limits::{ACTION_BURST_SECONDS, CLOSE_PATIENCE, GOODBYE_GRACE, HANDSHAKE_TIMEOUT, RESYNC_GAP};
use crate::rate::Allowance;
use crate::tick::{Link, Readings};

pub(super) async fn serve(
    incoming: quinn::Incoming,
    reception: Arc<Reception>,
    handshake: Handshake,
    _places: [Place; 2],
) {
    let (address, deadline) = (incoming.remote_address(), Instant::now() + HANDSHAKE_TIMEOUT);
    let too_slow =
        |_| Goodbye::new(CloseReason::TimedOut, format!("joining took over {} s", HANDSHAKE_TIMEOUT.as_secs()));
    let readings = Arc::new(Readings::new());
    let config = endpoint::gauged(&reception.quic, Arc::clone(&readings));
    // Boxed, so that a session does not carry the handshake's memory for all its life.
    let session = match timeout_at(deadline, Box::pin(handshake::open_session(incoming, config))).await {
        Ok(Ok(session)) => session,
        Ok(Err(error)) => return debug!(%address, error = printable(&error.to_string()), "a QUIC handshake failed"),
        Err(_) => {
            reception.refusals.note(address, CloseReason::TimedOut);
            return reception.tick.metrics().count_close(CloseReason::TimedOut);
        }
    };
    let mut control = None;
    let admission = Box::pin(async {
        let streams = timeout_at(deadline, session.accept_bi()).await.map_err(too_slow)?.map_err(gone)?;
        let control = control.insert(Control::new(streams));
        let join = timeout_at(deadline, handshake::identify(control, &reception)).await.map_err(too_slow)??;
        let features = join.features;
        let admitted = handshake::admit(join, &session, readings, &reception).await?;
        if features.contains(Features::LATE_ANSWERS) {
            let (mut bytes, world_name) = (Vec::new(), reception.info.settings.get().cluster.world.clone());
            ServerMessage::Introduction { features: Features::ALL, world_name }.encode(&mut bytes);
            control.queue(&bytes);
        }
        Ok::<_, Goodbye>(admitted)
    });
    let goodbye = match (admission.await, &mut control) {
        (Ok(admitted), Some(control)) => {
            drop(handshake);
            play(&session, control, admitted, &reception).await
        }
        (refused, _) => {
            let goodbye = refused.map_or_else(|goodbye| goodbye, gone);
            if goodbye.reason != CloseReason::Moved {
                reception.refusals.note(address, goodbye.reason);
            }
            goodbye
        }
    };
    close(&session, control.as_mut(), goodbye, &reception).await;
}

async fn play(session: &Session, control: &mut Control, admitted: Admitted, reception: &Reception) -> Goodbye {
    let Admitted { id, link, preset } = admitted;
    info!(name = link.name, address = %link.address(), "joined");
    let frames = FrameTask::start(session.clone(), Arc::clone(&link), Arc::clone(reception.tick.metrics()));
    let welcome = ServerMessage::Welcome {
        server_name: reception.info.settings.get().server.name.clone(),
        player_name: link.name.clone(),
        world: preset,
    };
    let exchange = async {
        control.write(&welcome).await?;
        listen(control, id, &link, reception).await
    };
    let goodbye = tokio::select! {
        biased;
        goodbye = link.dismissed() => goodbye,
        Err(goodbye) = exchange => goodbye,
    };
    frames.abandon().await;
    // The connection that takes this one's place goes on, here or in another world, and a stop has noted everyone's leaving.
    if ![CloseReason::Replaced, CloseReason::Moved, CloseReason::Shutdown].contains(&goodbye.reason) {
        reception.gate.identities.note_leaving(&link.name, link.address().ip());
    }
    reception.tick.leave(id).await;
    info!(name = link.name, reason = goodbye.reason.name(), "left");
    goodbye
}

async fn listen(
    control: &mut Control,
    session: SessionId,
    link: &Link,
    reception: &Reception,
) -> Result<Infallible, Goodbye> {
    let Reception { tick, gate, commands, .. } = reception;
    let mut actions = Allowance::new(ACTIONS_PER_SECOND_MAX, ACTION_BURST_SECONDS, Instant::now().into_std());
    let mut next_resync = Instant::now();
    loop {
        match control.read().await? {
            ClientMessage::Act { epoch, number, action, shown_tick } => {
                let action = if actions.spend(Instant::now().into_std()) { Ok(action) } else { Err(Refusal::TooFast) };
                link.note_action();
                if let Ok(Action::Chat(text)) = &action
                    && let Some(outcome) = commands.intercept(text, link, gate)
                {
                    tick.answer(session, epoch, number, outcome).await?;
                } else {
                    tick.act(session, epoch, number, action, shown_tick).await?;
                }
            }
            ClientMessage::Resync { epoch } => {
                sleep_until(next_resync).await;
                next_resync = Instant::now() + RESYNC_GAP;
                tick.resync(session, epoch).await?;
            }
            ClientMessage::Away { milliseconds } => link.note_away(milliseconds),
            ClientMessage::Ping { token } => {
                let clock_us = tick.metrics().uptime().as_micros() as u64;
                control.write(&ServerMessage::Pong { token, clock_us }).await?;
            }
            _ => return Err(Goodbye::new(CloseReason::ProtocolError, "your client joined twice")),
        }
    }
}

/// Gives the reason twice: QUIC does not send a close frame again, and a full link can lose it.
async fn close(session: &Session, control: Option<&mut Control>, goodbye: Goodbye, reception: &Reception) {
    if goodbye.reason != CloseReason::Left {
        if goodbye.reason != CloseReason::Moved {
            reception.tick.metrics().count_close(goodbye.reason);
        }
        if let Some(control) = control {
            timeout(GOODBYE_GRACE, control.finish(goodbye.clone())).await.ok();
            timeout(CLOSE_PATIENCE, session.closed()).await.ok();
        }
    }
    session.close(u8::from(goodbye.reason).into(), goodbye.text.as_bytes());
}
