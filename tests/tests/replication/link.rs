//! A link on virtual time. Like QUIC, it delivers streams whole and in order, and datagrams as it pleases.

use std::collections::VecDeque;

use coldflame_host::replication::Packet;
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
    random: StdRng,
    segments: VecDeque<(u64, u64, Vec<u8>)>,
    datagrams: Vec<(u64, Vec<u8>)>,
}

impl Link {
    pub fn new(faults: Faults, random: StdRng) -> Self {
        Self { faults, stream_blocked: false, random, segments: VecDeque::new(), datagrams: Vec::new() }
    }

    pub fn has_room(&self) -> bool {
        self.segments.iter().map(|(.., bytes)| bytes.len()).sum::<usize>() < WINDOW_BYTES
    }

    pub fn delay(&mut self) -> u64 {
        self.faults.delay_ticks + self.random.random_range(0..=self.faults.jitter_ticks)
    }

    pub fn send(&mut self, now: u64, packet: Packet) {
        let mut stream = &packet.stream[..];
        while !stream.is_empty() {
            let length = self.random.random_range(1..=1200).min(stream.len());
            let mut due = now + self.delay();
            while self.random.random_bool(self.faults.loss) {
                due += 2 * self.faults.delay_ticks + 1;
            }
            if self.random.random_bool(self.faults.stall) {
                due += self.random.random_range(0..60);
            }
            self.segments.push_back((due, packet.epoch, stream.split_off(..length).unwrap().to_vec()));
        }
        let Some(datagram) = packet.datagram.filter(|_| !self.random.random_bool(self.faults.loss)) else { return };
        for _ in 0..=u8::from(self.random.random_bool(self.faults.repeat)) {
            let due = now + self.delay();
            self.datagrams.push((due, datagram.clone()));
        }
    }

    /// Resets the streams of earlier epochs.
    pub fn start_epoch(&mut self, epoch: u64) {
        self.segments.retain(|(_, of, _)| *of == epoch);
    }

    pub fn receive(&mut self, now: u64) -> Vec<Arrival> {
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
