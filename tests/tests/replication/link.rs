//! A link on virtual time. Like QUIC, it delivers streams whole and in order, and datagrams as it pleases.

use std::collections::VecDeque;
use std::time::Duration;

use coldflame_host::{LinkState, Packet};
use coldflame_protocol::TICKS_PER_SECOND;
use rand::Rng;
use rand::rngs::StdRng;

/// What the sender may have under way before it has to wait, as QUIC's windows allow.
const WINDOW_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    pub loss: f64,
    pub repeat: f64,
    pub delay_ticks: u64,
    pub jitter_ticks: u64,
    /// The chance, for each segment, that the stream stalls for up to two seconds.
    pub stall: f64,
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
}

impl Link {
    pub fn new(faults: Faults, random: StdRng) -> Self {
        let (mailbox, writing, epoch, bytes_taken, segments, datagrams) = Default::default();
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
        }
    }

    pub fn state(&self) -> LinkState {
        let mut state = LinkState::default();
        state.full_at_bytes = self.mailbox.is_some().then_some(self.bytes_taken);
        state.repeat_bytes_per_second = if self.faults.loss > 0.0 { 18_000 } else { 0 };
        state.round_trip = Some(Duration::from_secs(self.round_trip_ticks) / TICKS_PER_SECOND);
        state.silent_for = Duration::from_secs(self.silent_ticks) / TICKS_PER_SECOND;
        state
    }

    pub fn delay(&mut self) -> u64 {
        self.faults.delay_ticks + self.random.random_range(0..=self.faults.jitter_ticks)
    }

    pub fn put(&mut self, packet: Packet) {
        assert!(self.mailbox.replace(packet).is_none(), "the host sent to a full link");
    }

    /// Writes as much as the window allows.
    fn write(&mut self, now: u64) {
        while let Some(mut packet) = self.writing.take().or_else(|| self.mailbox.take()) {
            if packet.epoch < self.epoch {
                continue;
            }
            packet.datagram.take().into_iter().for_each(|datagram| self.send_datagram(now, &datagram));
            let room = WINDOW_BYTES - self.segments.iter().map(|(.., bytes)| bytes.len()).sum::<usize>();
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
        while !stream.is_empty() {
            let length = self.random.random_range(1..=1200).min(stream.len());
            let mut due = now + self.delay();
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
        if self.random.random_bool(self.faults.loss) {
            return;
        }
        for _ in 0..=u8::from(self.random.random_bool(self.faults.repeat)) {
            let due = now + self.delay();
            self.datagrams.push((due, datagram.to_vec()));
        }
    }

    /// Resets the streams of earlier epochs, which frees the window.
    pub fn start_epoch(&mut self, epoch: u64) {
        self.epoch = epoch;
        self.segments.clear();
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
