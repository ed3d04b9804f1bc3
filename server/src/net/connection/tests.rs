//! A connection between a scripted client and a scripted server, on virtual time.

use std::collections::VecDeque;

use coldflame_protocol::limits::{ASSET_PIECE_BYTES, FETCHES_MAX};
use coldflame_protocol::message::{Features, MessageBuffer};

use super::*;
use crate::limits::{DOWNLOAD_RATE_FIRST, UNSENT_MESSAGE_BYTES_MAX};

const PICTURE: AssetId = AssetId([1; 32]);

#[derive(Default)]
struct Wire {
    from_client: VecDeque<u8>,
    /// How many more bytes it takes.
    room: usize,
    control: MessageBuffer,
    bulk_bytes: usize,
    view: Vec<u8>,
}

impl Wire {
    fn take<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let taken = &bytes[..bytes.len().min(self.room)];
        self.room -= taken.len();
        taken
    }
}

impl Transport for Wire {
    fn read_control(&mut self, buffer: &mut [u8]) -> Result<usize, Gone> {
        std::io::Read::read(&mut self.from_client, buffer).map_err(|_| Gone)
    }

    fn write_control(&mut self, bytes: &[u8], is_bulk: bool) -> Result<usize, Gone> {
        let taken = self.take(bytes);
        self.control.receive(taken);
        self.bulk_bytes += if is_bulk { taken.len() } else { 0 };
        Ok(taken.len())
    }

    fn write_view(&mut self, _: u64, bytes: &[u8]) -> Result<usize, Gone> {
        let taken = self.take(bytes);
        self.view.extend(taken);
        Ok(taken.len())
    }

    fn send_datagram(&mut self, _: Vec<u8>) {}

    fn abandon(&mut self) {}

    fn finish_control(&mut self) -> Result<bool, Gone> {
        Ok(true)
    }
}

#[derive(Default)]
struct Server {
    is_full: bool,
    requests: Vec<Request>,
    packet: Option<Packet>,
    delivery: Option<Delivery>,
    dismissal: Option<Goodbye>,
    endings: Vec<CloseReason>,
}

fn picture() -> Arc<[u8]> {
    (0..100_000u32).map(|index| (index % 251) as u8).collect()
}

impl Backend for Server {
    fn nonce(&mut self) -> [u8; 32] {
        [0; 32]
    }

    fn proofs(&self) -> Proofs {
        Proofs::Addressed(Vec::new())
    }

    fn apply(&mut self, _: Join) {}

    fn verdict(&mut self) -> Poll<Result<Vec<ServerMessage>, Goodbye>> {
        Poll::Ready(Ok(Vec::new()))
    }

    fn dismissal(&mut self) -> Option<Goodbye> {
        self.dismissal.clone()
    }

    fn has_room(&mut self) -> bool {
        !self.is_full
    }

    fn request(&mut self, request: Request, _: Instant) {
        self.requests.push(request);
    }

    fn next_packet(&mut self) -> Option<Packet> {
        self.packet.take()
    }

    fn count_taken(&mut self, _: usize) {}

    fn delivery(&mut self) -> Option<Delivery> {
        self.delivery.take()
    }

    fn bytes_per_second_max(&self) -> Option<u32> {
        None
    }

    fn asset(&mut self, id: AssetId) -> Poll<Option<Arc<[u8]>>> {
        Poll::Ready((id == PICTURE).then(picture))
    }

    fn clock(&self) -> Duration {
        Duration::ZERO
    }

    fn wants_sample(&self, _: Instant) -> bool {
        false
    }

    fn sample(&mut self, _: SocketAddr, _: Duration, _: Traffic, _: Instant) {}

    fn end(&mut self, goodbye: &Goodbye) {
        self.endings.push(goodbye.reason);
    }
}

struct Pair {
    connection: Connection<Server>,
    wire: Wire,
    now: Instant,
}

impl Pair {
    fn greeted() -> Self {
        let (now, wire) =
            (Instant::now(), Wire { from_client: preamble(VERSION).into(), room: usize::MAX, ..Wire::default() });
        let mut pair = Self { connection: Connection::new(Server::default(), now), wire, now };
        assert_eq!(pair.drive(), Next::Wait(Some(now + HANDSHAKE_TIMEOUT)));
        assert_eq!(pair.wire.control.preamble(), Ok(Some(VERSION)));
        assert_eq!(pair.heard(), [ServerMessage::Challenge { nonce: [0; 32] }]);
        pair
    }

    fn playing() -> Self {
        let (mut pair, mut join) = (Self::greeted(), Join::new("ann".into(), [7; 32], [0; 64]));
        join.features = Features::SECRET;
        assert_eq!(pair.say([ClientMessage::Join(Box::new(join))]), Next::Wait(None), "play needs no timer");
        pair
    }

    fn drive(&mut self) -> Next {
        self.connection.drive(&mut self.wire, self.now)
    }

    fn say(&mut self, messages: impl IntoIterator<Item = ClientMessage>) -> Next {
        let mut bytes = Vec::new();
        messages.into_iter().for_each(|message| message.encode(&mut bytes));
        self.wire.from_client.extend(bytes);
        self.drive()
    }

    /// Drives it at each deadline, for so long or until there is none.
    fn run(&mut self, length: Duration) -> Next {
        let end = self.now + length;
        loop {
            match self.drive() {
                Next::Wait(Some(deadline)) if deadline <= end => self.now = deadline,
                next => return next,
            }
        }
    }

    fn heard(&mut self) -> Vec<ServerMessage> {
        std::iter::from_fn(|| self.wire.control.server_message().unwrap()).collect()
    }

    fn fetch_the_picture(&mut self) {
        self.say((0..7).map(|piece| ClientMessage::Fetch { id: PICTURE, offset: piece * ASSET_PIECE_BYTES as u64 }));
    }
}

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn a_handshake_that_stalls_is_told_why_and_ends_once() {
    let mut pair = Pair::greeted();
    assert_eq!(pair.run(MINUTE), Next::Close(too_slow()));
    assert!(matches!(pair.heard()[..], [ServerMessage::Goodbye { reason: CloseReason::TimedOut, .. }]));
    assert_eq!(pair.connection.backend.endings, [CloseReason::TimedOut]);
}

#[test]
fn a_resync_waits_for_its_turn_and_holds_up_no_action() {
    let mut pair = Pair::playing();
    let act = ClientMessage::Act { epoch: 2, number: 1, action: Action::Stop, shown_tick: None };
    let next = pair.say([ClientMessage::Resync { epoch: 1 }, ClientMessage::Resync { epoch: 2 }, act]);
    assert_eq!(next, Next::Wait(Some(pair.now + RESYNC_GAP)));
    pair.run(MINUTE);
    let requests = &pair.connection.backend.requests[..];
    assert!(matches!(requests, [Request::Resync { epoch: 1 }, Request::Act { .. }, Request::Resync { epoch: 2 }]));
}

#[test]
fn a_client_is_not_read_while_the_tick_or_its_own_link_is_full() {
    let mut pair = Pair::playing();
    pair.connection.backend.is_full = true;
    assert!(matches!(pair.say([ClientMessage::Away { milliseconds: 1 }]), Next::Wait(Some(_))));
    assert_eq!(pair.connection.backend.requests, []);
    (pair.connection.backend.is_full, pair.wire.room) = (false, 0);
    let pings = UNSENT_MESSAGE_BYTES_MAX / 4;
    pair.say(vec![ClientMessage::Ping { token: u64::MAX }; pings]);
    assert!(pair.connection.backend.requests.len() == 1 && !pair.wire.from_client.is_empty());
    pair.wire.room = usize::MAX;
    pair.run(MINUTE);
    assert_eq!(pair.heard().len(), pings);
}

#[test]
fn fetches_are_answered_in_order_whatever_they_ask_for() {
    let mut pair = Pair::playing();
    let asked = [(PICTURE, 0), (AssetId::default(), 0), (PICTURE, 99_990), (PICTURE, u64::MAX)];
    pair.say(asked.map(|(id, offset)| ClientMessage::Fetch { id, offset }));
    assert_eq!(pair.run(MINUTE), Next::Wait(None));
    let picture = picture();
    let answers = [(100_000, &picture[..ASSET_PIECE_BYTES]), (0, &[]), (100_000, &picture[99_990..]), (100_000, &[])];
    let answer = |((id, offset), (total, bytes)): (_, (_, &[u8]))| ServerMessage::Asset {
        id,
        offset,
        total,
        bytes: bytes.into(),
    };
    assert_eq!(pair.heard(), Vec::from_iter(asked.into_iter().zip(answers).map(answer)));

    pair.say(vec![ClientMessage::Fetch { id: PICTURE, offset: 0 }; FETCHES_MAX + 1]);
    assert_eq!(pair.connection.backend.endings, [CloseReason::Flooding]);
}

#[test]
fn an_asset_gives_way_to_frames_and_to_a_queue() {
    let mut pair = Pair::playing();
    pair.fetch_the_picture();
    pair.run(Duration::from_millis(500));
    let at_first = std::mem::take(&mut pair.wire.bulk_bytes) as u32;
    assert!(at_first.abs_diff(DOWNLOAD_RATE_FIRST / 2) < 4000, "{at_first}");

    pair.now += Duration::from_millis(50);
    (pair.connection.backend.packet, pair.wire.room) = (Some(Packet::new(1, vec![9; 300])), 200);
    pair.drive();
    pair.wire.room = 100;
    pair.drive();
    assert_eq!((pair.wire.view.len(), pair.wire.bulk_bytes), (300, 0));

    pair.wire.room = usize::MAX;
    pair.connection.backend.delivery = Some(Delivery::new(10_000, Duration::from_millis(80)));
    pair.run(Duration::from_secs(1));
    assert!((4000..6000).contains(&pair.wire.bulk_bytes), "{}", pair.wire.bulk_bytes);
}

#[test]
fn a_goodbye_in_the_middle_of_a_piece_can_be_read_and_is_not_waited_for_for_ever() {
    for (room, messages) in [(usize::MAX, 2), (0, 0)] {
        let (mut pair, goodbye) = (Pair::playing(), Goodbye::new(CloseReason::Kicked, "bye"));
        pair.fetch_the_picture();
        (pair.connection.backend.dismissal, pair.wire.room) = (Some(goodbye.clone()), room);
        assert_eq!(pair.run(GOODBYE_GRACE), Next::Close(goodbye));
        assert_eq!(pair.heard().len(), messages);
    }
}
