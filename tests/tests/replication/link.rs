//! A link on virtual time. Like QUIC, it delivers streams whole and in order, and datagrams as it pleases.

use std::collections::VecDeque;
use std::time::Duration;

use coldflame_host::{Delivery, LinkState, Packet};
use coldflame_protocol::TICKS_PER_SECOND;
use rand::Rng;
use rand::rngs::StdRng;

/// What the sender may have under way before it has to wait, as QUIC's windows allow.
const WINDOW_BYTES: usize = 64 * 1024;
const THIN_WINDOW_BYTES: usize = 8 * 1024;

/// What a thin link counts for each packet, and how often the sender learns what it has delivered.
const HEADER_BYTES: usize = 60;
const READING_TICKS: u64 = 7;

#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    pub loss: f64,
    pub repeat: f64,
    pub delay_ticks: u64,
    pub jitter_ticks: u64,
    /// The chance, for each segment, that the stream stalls for up to two seconds.
    pub stall: f64,
    /// What gets through to the client, or 0 for no limit.
    pub bytes_per_second: u64,
}

pub enum Arrival {
    Stream { epoch: u64, bytes: Vec<u8> },
    Datagram(Vec<u8>),
}

pub struct Link {
    pub faults: Faults,
    /// While set, the client reads nothing from its stream.
    pub stream_blocked: bool,
    /// The connection's task gets to run on only one tick in so many.
    pub write_every_ticks: u64,
    /// What the server has measured.
    pub round_trip_ticks: u64,
    pub silent_ticks: u64,
    random: StdRng,
    /// The packet that waits, and what is left of the one that is being written.
    mailbox: Option<Packet>,
    writing: Option<Packet>,
    epoch: u64,
    pub bytes_taken: u64,
    segments: VecDeque<(u64, u64, Vec<u8>)>,
    datagrams: Vec<(u64, Vec<u8>)>,
    /// The tick at which a thin link's queue will be empty.
    drained_at: f64,
    /// For each packet on it: when it is acknowledged, its bytes, and the ticks that it waits in the queue.
    unacknowledged: VecDeque<(u64, usize, f64)>,
}

impl Link {
    pub fn new(faults: Faults, random: StdRng) -> Self {
        let (mailbox, writing, epoch, bytes_taken, segments, datagrams, drained_at, unacknowledged) =
            Default::default();
        let (stream_blocked, write_every_ticks) = (false, 1);
        Self {
            faults,
            stream_blocked,
            write_every_ticks,
            round_trip_ticks: 2 * faults.delay_ticks,
            silent_ticks: 0,
            random,
            mailbox,
            writing,
            epoch,
            bytes_taken,
            segments,
            datagrams,
            drained_at,
            unacknowledged,
        }
    }

    pub fn state(&mut self, now: u64) -> LinkState {
        let mut state = LinkState::default();
        state.delivery = now.is_multiple_of(READING_TICKS).then(|| self.delivery(now)).flatten();
        state.full_at_bytes = self.mailbox.is_some().then_some(self.bytes_taken);
        state.repeat_bytes_per_second = if self.faults.loss > 0.0 { 18_000 } else { 0 };
        state.round_trip = Some(Duration::from_secs(self.round_trip_ticks) / TICKS_PER_SECOND);
        state.silent_for = Duration::from_secs(self.silent_ticks) / TICKS_PER_SECOND;
        state
    }

    fn delivery(&mut self, now: u64) -> Option<Delivery> {
        let acknowledged =
            Vec::from_iter(std::iter::from_fn(|| self.unacknowledged.pop_front_if(|(at, ..)| *at <= now)));
        let least_wait = acknowledged.iter().map(|(.., wait)| *wait).reduce(f64::min)?;
        let bytes = acknowledged.iter().map(|(_, bytes, _)| *bytes as u32).sum::<u32>();
        let queue_delay = Duration::from_secs_f64(least_wait) / TICKS_PER_SECOND;
        Some(Delivery::new(bytes * TICKS_PER_SECOND / READING_TICKS as u32, queue_delay))
    }

    /// Gives the tick at which so many more bytes are through a thin link's queue.
    fn enqueue(&mut self, now: u64, bytes: usize) -> u64 {
        if self.faults.bytes_per_second == 0 {
            return now;
        }
        let wait = (self.drained_at - now as f64).max(0.0);
        let ticks = (bytes as u64 * u64::from(TICKS_PER_SECOND)) as f64 / self.faults.bytes_per_second as f64;
        self.drained_at = now as f64 + wait + ticks;
        self.unacknowledged.push_back((self.drained_at as u64 + self.round_trip_ticks, bytes, wait));
        self.drained_at as u64
    }

    pub fn delay(&mut self) -> u64 {
        self.faults.delay_ticks + self.random.random_range(0..=self.faults.jitter_ticks)
    }

    pub fn put(&mut self, packet: Packet) {
        assert!(self.mailbox.replace(packet).is_none(), "the host sent to a full link");
    }

    /// Writes as much as the window allows. A new stream waits until all of the last has arrived.
    fn write(&mut self, now: u64) {
        while let Some(mut packet) = self.writing.take().or_else(|| self.mailbox.take()) {
            if packet.epoch != self.epoch && !self.segments.is_empty() {
                self.writing = Some(packet);
                return;
            }
            self.epoch = packet.epoch;
            packet.datagram.take().into_iter().for_each(|datagram| self.send_datagram(now, &datagram));
            let window = if self.faults.bytes_per_second > 0 { THIN_WINDOW_BYTES } else { WINDOW_BYTES };
            let room = window - self.segments.iter().map(|(.., bytes)| bytes.len()).sum::<usize>();
            let rest = packet.stream.split_off(room.min(packet.stream.len()));
            self.send_stream(now, &std::mem::replace(&mut packet.stream, rest));
            if !packet.stream.is_empty() {
                self.writing = Some(packet);
                return;
            }
        }
    }

    fn send_stream(&mut self, now: u64, mut stream: &[u8]) {
        self.bytes_taken += stream.len() as u64;
        let mut header_bytes = HEADER_BYTES;
        while !stream.is_empty() {
            let length = self.random.random_range(1..=1200).min(stream.len());
            let mut due = self.enqueue(now, length + std::mem::take(&mut header_bytes)) + self.delay();
            while self.random.random_bool(self.faults.loss) {
                due += 2 * self.faults.delay_ticks + 1;
            }
            if self.random.random_bool(self.faults.stall) {
                due += self.random.random_range(0..60);
            }
            self.segments.push_back((due, self.epoch, stream.split_off(..length).unwrap().to_vec()));
        }
    }

    fn send_datagram(&mut self, now: u64, datagram: &[u8]) {
        let is_queue_full = self.drained_at - now as f64 > f64::from(TICKS_PER_SECOND) / 4.0;
        if is_queue_full || self.random.random_bool(self.faults.loss) {
            return;
        }
        let through = self.enqueue(now, datagram.len());
        for _ in 0..=u8::from(self.random.random_bool(self.faults.repeat)) {
            let due = through + self.delay();
            self.datagrams.push((due, datagram.to_vec()));
        }
    }

    pub fn receive(&mut self, now: u64) -> Vec<Arrival> {
        if now.is_multiple_of(self.write_every_ticks) {
            self.write(now);
        }
        let datagrams = self.datagrams.extract_if(.., |(due, _)| *due <= now);
        let mut arrivals: Vec<Arrival> = datagrams.map(|(_, bytes)| Arrival::Datagram(bytes)).collect();
        let datagram_count = arrivals.len();
        while let Some((_, epoch, bytes)) = self.segments.pop_front_if(|(due, ..)| *due <= now && !self.stream_blocked)
        {
            arrivals.push(Arrival::Stream { epoch, bytes });
        }
        arrivals.rotate_left(self.random.random_range(0..=datagram_count));
        arrivals
    }
}
