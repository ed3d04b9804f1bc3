//! The daemon's side of one connection: its way to the gate and the tick.

use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, Goodbye, Input, Packet};
use coldflame_protocol::message::{Features, Join, ServerMessage};
use coldflame_protocol::{Action, AssetId};
use coldflame_sim::content::Assets;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tracing::info;

use super::connection::{Backend, Proofs, Request, Traffic};
use super::joining::{self, Caller, Seat};
use super::reception::{Places, Reception};
use crate::settings::secret::random_bytes;
use crate::tick::{Readings, Stopped};

/// The time between looks at a transport's figures.
const SAMPLE_GAP: Duration = Duration::from_millis(500);

/// It may be used on any thread, as all that waits is done on the reception's runtime.
pub(super) struct Visit {
    reception: Arc<Reception>,
    places: Places,
    caller: Caller,
    /// The hashes of the addresses that a WebSocket's client may have dialled. QUIC's client has pinned a certificate.
    addresses: Option<Vec<[u8; 32]>>,
    application: Option<(Features, oneshot::Receiver<Result<Seat, Goodbye>>)>,
    seat: Option<Seat>,
    /// The world's as they were last asked for, and the question while it is open.
    assets: Option<Assets>,
    asking: Option<JoinHandle<Result<Assets, Stopped>>>,
    sampled: (Instant, Traffic),
}

impl Visit {
    /// `waker` has the connection driven, and is woken from any thread.
    pub(super) fn new(
        reception: Arc<Reception>,
        places: Places,
        address: SocketAddr,
        readings: Arc<Readings>,
        waker: Waker,
    ) -> Self {
        let (caller, sampled) = (Caller { address, readings, waker }, (Instant::now(), Traffic::default()));
        Self {
            reception,
            places,
            caller,
            addresses: None,
            application: None,
            seat: None,
            assets: None,
            asking: None,
            sampled,
        }
    }

    pub(super) fn dialled_at(self, addresses: Vec<[u8; 32]>) -> Self {
        Self { addresses: Some(addresses), ..self }
    }
}

impl Backend for Visit {
    fn nonce(&mut self) -> [u8; 32] {
        random_bytes()
    }

    fn proofs(&self) -> Proofs {
        match &self.addresses {
            Some(addresses) => Proofs::Addressed(addresses.clone()),
            None => Proofs::Pinned(self.reception.info.certificates.bindings()),
        }
    }

    fn apply(&mut self, join: Join) {
        let (decided, verdict) = oneshot::channel();
        self.application = Some((join.features, verdict));
        let (reception, caller) = (Arc::clone(&self.reception), self.caller.clone());
        self.reception.runtime.spawn(async move { decided.send(joining::admit(join, caller, &reception).await).ok() });
    }

    fn verdict(&mut self) -> Poll<Result<Vec<ServerMessage>, Goodbye>> {
        let Some((features, verdict)) = &mut self.application else { return Poll::Pending };
        let verdict = ready!(Pin::new(verdict).poll(&mut Context::from_waker(&self.caller.waker)));
        let features = *features;
        self.application = None;
        let seat = self.seat.insert(verdict.map_err(|_| Stopped)??);
        self.places.end_handshake();
        info!(name = seat.link.name, address = %seat.link.address(), "joined");
        let (settings, mut messages) = (self.reception.info.settings.get(), Vec::new());
        if features.contains(Features::LATE_ANSWERS) {
            let world_name = settings.cluster.world.clone();
            messages.push(ServerMessage::Introduction { features: Features::ALL, world_name });
        }
        messages.push(ServerMessage::Welcome {
            server_name: settings.server.name.clone(),
            player_name: seat.link.name.clone(),
            world: seat.preset.clone(),
        });
        Poll::Ready(Ok(messages))
    }

    fn dismissal(&mut self) -> Option<Goodbye> {
        self.seat.as_ref()?.link.dismissal()
    }

    fn has_room(&mut self) -> bool {
        self.seat.as_mut().is_some_and(Seat::flush)
    }

    fn request(&mut self, request: Request, now: Instant) {
        let Some(seat) = &mut self.seat else { return };
        let (session, Reception { commands, gate, .. }) = (seat.id, &*self.reception);
        let input = match request {
            Request::Act { epoch, number, action, shown_tick } => {
                seat.link.note_action(now);
                if let Ok(Action::Chat(text)) = &action
                    && let Some(outcome) = commands.intercept(text, &seat.link, gate)
                {
                    Input::Answer { session, epoch, number, outcome }
                } else {
                    Input::Act { session, epoch, number, action, shown_tick }
                }
            }
            Request::Resync { epoch } => Input::Resync { session, epoch },
            Request::Away { milliseconds } => return seat.link.note_away(milliseconds, now),
        };
        seat.send(input);
    }

    fn next_packet(&mut self) -> Option<Packet> {
        self.seat.as_ref()?.link.next_packet()
    }

    fn count_taken(&mut self, bytes: usize) {
        if let Some(seat) = &self.seat {
            seat.link.count_taken(bytes);
        }
    }

    fn delivery(&mut self) -> Option<Delivery> {
        self.caller.readings.take_for_downloads()
    }

    fn bytes_per_second_max(&self) -> Option<u32> {
        Some(self.reception.info.settings.get().network.bytes_per_client.0).filter(|limit| *limit != 0)
    }

    /// The tick is asked only for an id that is new, as after a reload.
    fn asset(&mut self, id: AssetId) -> Poll<Option<Arc<[u8]>>> {
        let find = |assets: &Option<Assets>| assets.as_ref()?.served(id).cloned();
        if find(&self.assets).is_none() {
            let asking = self.asking.get_or_insert_with(|| {
                let tick = self.reception.tick.clone();
                self.reception.runtime.spawn(async move { tick.read(|world| world.catalog().assets().clone()).await })
            });
            let answer = ready!(Pin::new(asking).poll(&mut Context::from_waker(&self.caller.waker)));
            self.asking = None;
            // The server is stopping, and a goodbye is on its way. To say "unknown" would be false.
            let Ok(Ok(assets)) = answer else { return Poll::Pending };
            self.assets = Some(assets);
        }
        Poll::Ready(find(&self.assets))
    }

    fn clock(&self) -> Duration {
        self.reception.tick.metrics().uptime()
    }

    fn wants_sample(&self, now: Instant) -> bool {
        self.seat.is_some() && now >= self.sampled.0
    }

    fn sample(&mut self, address: SocketAddr, round_trip: Duration, traffic: Traffic, now: Instant) {
        let (_, before) = std::mem::replace(&mut self.sampled, (now + SAMPLE_GAP, traffic));
        let metrics = self.reception.tick.metrics();
        metrics.bytes_sent.inc_by(traffic.bytes_sent.saturating_sub(before.bytes_sent));
        metrics.bytes_received.inc_by(traffic.bytes_received.saturating_sub(before.bytes_received));
        metrics.packets_sent.inc_by(traffic.packets_sent.saturating_sub(before.packets_sent));
        metrics.packets_lost.inc_by(traffic.packets_lost.saturating_sub(before.packets_lost));
        if let Some(seat) = &self.seat {
            metrics.round_trip_seconds.observe(round_trip.as_secs_f64());
            seat.link.note_path(address, round_trip);
        }
    }

    fn end(&mut self, goodbye: &Goodbye) {
        self.application = None;
        match self.seat.take() {
            Some(mut seat) => {
                seat.reason = goodbye.reason;
                self.reception.count_close(goodbye.reason);
            }
            None => self.reception.note_refusal(self.caller.address, goodbye.reason),
        }
    }
}
