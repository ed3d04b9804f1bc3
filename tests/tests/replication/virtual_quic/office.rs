//! What the daemon's gate and tick are to a connection, round a real host and with no threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use coldflame_host::{Applicant, Delivery, Goodbye, Host, Input, Packet, SessionId};
use coldflame_protocol::AssetId;
use coldflame_protocol::message::{Join, ServerMessage};
use coldflame_server::quic::{Backend, Door, Proofs, Readings, Request, Traffic};

/// What joins are signed for.
pub const BINDING: [u8; 32] = [1; 32];

#[derive(Clone, Default)]
pub struct Office(pub Rc<RefCell<Books>>);

#[derive(Default)]
pub struct Books {
    pub is_pressed: bool,
    /// For the next tick.
    pub inputs: Vec<Input>,
    pub seats: BTreeMap<SessionId, Seat>,
    last_session: u64,
}

pub struct Seat {
    pub name: String,
    pub dismissal: Option<Goodbye>,
    pub key: usize,
    is_admitted: bool,
    packet: Option<Packet>,
    bytes_taken: u64,
    readings: Arc<Readings>,
}

impl Books {
    /// Runs a tick, and gives the keys of the connections that have news.
    pub fn tick(&mut self, host: &mut Host, clock: Duration, now: Instant) -> Vec<usize> {
        for (id, seat) in self.seats.iter().filter(|(_, seat)| seat.is_admitted) {
            let mut state = seat.readings.take(now, false);
            state.full_at_bytes = seat.packet.is_some().then_some(seat.bytes_taken);
            self.inputs.push(Input::Link(*id, state));
        }
        let (outputs, mut keys) = (host.step(clock, std::mem::take(&mut self.inputs)), Vec::new());
        let mut tell = |id, change: &mut dyn FnMut(&mut Seat)| {
            if let Some(seat) = self.seats.get_mut(&id) {
                change(seat);
                keys.push(seat.key);
            }
        };
        for id in outputs.admitted {
            tell(id, &mut |seat| seat.is_admitted = true);
        }
        for (id, goodbye) in outputs.closed {
            tell(id, &mut |seat| seat.dismissal = Some(goodbye.clone()));
        }
        for (id, packet) in outputs.packets {
            let mut packet = Some(packet);
            tell(id, &mut |seat| assert!(std::mem::replace(&mut seat.packet, packet.take()).is_none()));
        }
        keys
    }
}

impl Door for Office {
    type Places = ();
    type Backend = Visit;

    fn is_pressed(&self, _: IpAddr) -> bool {
        self.0.borrow().is_pressed
    }

    fn enter(&mut self, _: SocketAddr) -> Option<()> {
        Some(())
    }

    fn open(&mut self, (): (), _: SocketAddr, readings: Arc<Readings>, key: usize) -> Visit {
        let mut books = self.0.borrow_mut();
        books.last_session += 1;
        let (id, (name, dismissal, is_admitted, packet, bytes_taken)) =
            (SessionId(books.last_session), Default::default());
        books.seats.insert(id, Seat { name, dismissal, key, is_admitted, packet, bytes_taken, readings });
        Visit { office: self.clone(), id }
    }
}

pub struct Visit {
    office: Office,
    id: SessionId,
}

impl Visit {
    fn seat<T>(&self, look: impl FnOnce(&mut Seat) -> T) -> T {
        look(self.office.0.borrow_mut().seats.get_mut(&self.id).unwrap())
    }

    fn input(&self, input: Input) {
        self.office.0.borrow_mut().inputs.push(input);
    }
}

impl Backend for Visit {
    fn nonce(&mut self) -> [u8; 32] {
        [self.id.0 as u8; 32]
    }

    fn proofs(&self) -> Proofs {
        Proofs::Pinned(vec![BINDING])
    }

    fn apply(&mut self, join: Join) {
        let mut applicant = Applicant::new(&join.name, &join.character);
        applicant.features = join.features;
        self.seat(|seat| seat.name = join.name);
        self.input(Input::Join(self.id, applicant));
    }

    fn verdict(&mut self) -> Poll<Result<Vec<ServerMessage>, Goodbye>> {
        let (server_name, world) = Default::default();
        self.seat(|seat| match &seat.dismissal {
            Some(goodbye) => Poll::Ready(Err(goodbye.clone())),
            None if seat.is_admitted => {
                Poll::Ready(Ok(vec![ServerMessage::Welcome { server_name, player_name: seat.name.clone(), world }]))
            }
            None => Poll::Pending,
        })
    }

    fn dismissal(&mut self) -> Option<Goodbye> {
        self.seat(|seat| seat.dismissal.clone())
    }

    fn has_room(&mut self) -> bool {
        true
    }

    fn request(&mut self, request: Request, _: Instant) {
        let session = self.id;
        match request {
            Request::Act { epoch, number, action, shown_tick } => {
                self.input(Input::Act { session, epoch, number, action, shown_tick });
            }
            Request::Resync { epoch } => self.input(Input::Resync { session, epoch }),
            Request::Away { .. } => {}
        }
    }

    fn next_packet(&mut self) -> Option<Packet> {
        self.seat(|seat| seat.packet.take())
    }

    fn count_taken(&mut self, bytes: usize) {
        self.seat(|seat| seat.bytes_taken += bytes as u64);
    }

    fn delivery(&mut self) -> Option<Delivery> {
        None
    }

    fn bytes_per_second_max(&self) -> Option<u32> {
        None
    }

    fn asset(&mut self, _: AssetId) -> Poll<Option<Arc<[u8]>>> {
        Poll::Ready(None)
    }

    fn clock(&self) -> Duration {
        Duration::ZERO
    }

    fn wants_sample(&self, _: Instant) -> bool {
        true
    }

    fn sample(&mut self, _: SocketAddr, _: Duration, _: Traffic, _: Instant) {}

    fn end(&mut self, _: &Goodbye) {
        self.input(Input::Left(self.id));
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.office.0.borrow_mut().seats.remove(&self.id);
    }
}
