//! The path to the server: what has crossed it, and how much worse a test wants it to be.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// How much longer a reordered packet takes: enough for the next tick's to overtake it.
const REORDER_DELAY: Duration = Duration::from_millis(40);

/// The most that a delay or a jitter can be. No connection survives it, and sums of it cannot overflow.
const DELAY_MAX: Duration = Duration::from_secs(60);

/// A thin link's queue, and what it counts for each packet beside QUIC's bytes: the headers of IPv4 and UDP.
const QUEUE: Duration = Duration::from_millis(250);
const HEADER_BYTES: usize = 28;

/// A bad link of the client's own making, under QUIC. All but the bandwidth applies to each direction on its own.
///
/// ```
/// # use std::time::Duration;
/// let mobile = coldflame_stub::Impairment::default().loss(0.05).round_trip(Duration::from_millis(100));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Impairment {
    loss: f64,
    delay: Duration,
    jitter: Duration,
    reorder: f64,
    bits_per_second: u32,
    seed: u64,
}

impl Impairment {
    /// A link that carries nothing.
    pub fn outage() -> Self {
        Self::default().loss(1.0)
    }

    /// Loses this share of packets, from 0 to 1.
    pub fn loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Delays every packet by half of this.
    pub fn round_trip(self, round_trip: Duration) -> Self {
        Self { delay: (round_trip / 2).min(DELAY_MAX), ..self }
    }

    /// Delays each packet by up to this much more, evenly spread, so packets that are close together may swap.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter: jitter.min(DELAY_MAX), ..self }
    }

    /// Holds this share of packets back by 40 ms, so that later ones overtake them.
    pub fn reorder(self, reorder: f64) -> Self {
        Self { reorder, ..self }
    }

    /// Lets so many bits a second through to the client, behind a queue of 250 ms that drops what does not fit. 0 is no
    /// limit.
    pub fn bandwidth(self, bits_per_second: u32) -> Self {
        Self { bits_per_second, ..self }
    }

    /// Seeds the choice of packets.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// Packets that crossed in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    pub(crate) packets: u64,
    pub(crate) bytes: u64,
}

impl Traffic {
    pub(crate) fn count(&mut self, bytes: usize) {
        self.packets += 1;
        self.bytes += bytes as u64;
    }
}

/// Shared by a client and every socket that it has in its life.
#[derive(Debug)]
pub(crate) struct Link {
    impairment: Impairment,
    dice: SmallRng,
    /// When the queue of a thin link will be empty.
    drained_at: Instant,
    pub(crate) down: Traffic,
    pub(crate) up: Traffic,
    pub(crate) local_address: Option<SocketAddr>,
    /// When the game last took anything from its inbox.
    pub(crate) read_at: Instant,
}

impl Link {
    pub(crate) fn new(impairment: Impairment) -> Self {
        let dice = SmallRng::seed_from_u64(impairment.seed);
        let (down, up, local_address) = Default::default();
        Self { impairment, dice, drained_at: Instant::now(), down, up, local_address, read_at: Instant::now() }
    }

    pub(crate) fn impair(&mut self, impairment: Impairment) {
        (self.impairment, self.dice) = (impairment, SmallRng::seed_from_u64(impairment.seed));
    }

    /// How long the next packet is held, or `None` if it is lost.
    pub(crate) fn fate(&mut self) -> Option<Duration> {
        let Impairment { loss, delay, jitter, reorder, .. } = self.impairment;
        let [lost, jittered, reordered]: [f64; 3] = self.dice.random();
        let overtaken = if reordered < reorder { REORDER_DELAY } else { Duration::ZERO };
        (lost >= loss).then(|| delay + jitter.mul_f64(jittered) + overtaken)
    }

    /// The same for a packet of this length that is on its way to the client.
    pub(crate) fn fate_of_arriving(&mut self, bytes: usize, now: impl FnOnce() -> Instant) -> Option<Duration> {
        let (delay, bits_per_second) = (self.fate()?, self.impairment.bits_per_second);
        if bits_per_second == 0 {
            return Some(delay);
        }
        let now = now();
        let wait = Some(self.drained_at.saturating_duration_since(now)).filter(|wait| *wait <= QUEUE)?;
        self.drained_at = now + wait + Duration::from_secs(8 * (bytes + HEADER_BYTES) as u64) / bits_per_second;
        Some(delay + (self.drained_at - now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fates(impairment: Impairment) -> Vec<u128> {
        let mut link = Link::new(impairment);
        (0..10_000).filter_map(|_| link.fate()).map(|delay| delay.as_millis()).collect()
    }

    #[test]
    fn a_thin_link_queues_for_a_quarter_of_a_second_and_drops_the_rest() {
        let (mut link, now) = (Link::new(Impairment::default().bandwidth(80_000)), Instant::now());
        let mut arrive = |at| link.fate_of_arriving(972, || at).map(|delay| delay.as_millis());
        assert_eq!([now; 4].map(&mut arrive), [Some(100), Some(200), Some(300), None]);
        assert_eq!(arrive(now + Duration::from_millis(250)), Some(150));
    }

    #[test]
    fn packets_meet_the_fates_that_were_asked_for() {
        assert_eq!(fates(Impairment::default()), [0; 10_000]);
        assert_eq!(fates(Impairment::outage()), [0; 0]);

        let milliseconds = Duration::from_millis;
        let delays =
            fates(Impairment::default().loss(0.2).round_trip(milliseconds(100)).jitter(milliseconds(10)).reorder(0.5));
        assert!((7800..8200).contains(&delays.len()));
        assert!((3800..4200).contains(&delays.iter().filter(|&&delay| delay >= 90).count()));
        assert_eq!((delays.iter().min(), delays.iter().max()), (Some(&50), Some(&99)));
    }
}
