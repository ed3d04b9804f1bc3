//! The path to the server: what has crossed it, and how much worse a test wants it to be.

use std::net::SocketAddr;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// How much longer a reordered packet takes: enough for the next tick's to overtake it.
const REORDER_DELAY: Duration = Duration::from_millis(40);

/// The most that a delay or a jitter can be. No connection survives it, and sums of it cannot overflow.
const DELAY_MAX: Duration = Duration::from_secs(60);

/// A bad link of the client's own making, under QUIC. Everything applies to each direction on its own.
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
    pub(crate) down: Traffic,
    pub(crate) up: Traffic,
    pub(crate) local_address: Option<SocketAddr>,
}

impl Link {
    pub(crate) fn new(impairment: Impairment) -> Self {
        let dice = SmallRng::seed_from_u64(impairment.seed);
        Self { impairment, dice, down: Traffic::default(), up: Traffic::default(), local_address: None }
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
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fates(impairment: Impairment) -> Vec<u128> {
        let mut link = Link::new(impairment);
        (0..10_000).filter_map(|_| link.fate()).map(|delay| delay.as_millis()).collect()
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
