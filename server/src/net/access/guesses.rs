//! Slows down the guessing of a secret without ever locking anyone out.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::limits::{GUESS_DELAY_FIRST, GUESS_DELAY_MAX, GUESS_MEMORY, GUESSERS_MAX};
use crate::net::occupancy::network;

/// Each network's wrong guesses, and when the last one was. A guesser can have any number of addresses in one.
#[derive(Default)]
pub(crate) struct Guesses(Mutex<HashMap<IpAddr, (u32, Instant)>>);

impl Guesses {
    /// Notes a guess, and says how long to hold back the answer.
    ///
    /// After a wrong one, right ones wait as long, or a guesser would not need to wait for any answer.
    pub(crate) fn delay(&self, address: IpAddr, is_right: bool, now: Instant) -> Duration {
        let (mut guessers, address) = (self.0.lock(), network(address));
        let is_recent = |last: Instant| now - last < GUESS_MEMORY;
        if guessers.len() >= GUESSERS_MAX {
            guessers.retain(|_, (_, last)| is_recent(*last));
            if guessers.len() >= GUESSERS_MAX {
                return GUESS_DELAY_MAX;
            }
        }
        let earlier = guessers.get(&address).filter(|(_, last)| is_recent(*last)).map_or(0, |(count, _)| *count);
        let wrong = earlier.saturating_add((!is_right).into());
        if !is_right {
            guessers.insert(address, (wrong, now));
        }
        wrong
            .checked_sub(1)
            .map_or(Duration::ZERO, |doublings| (GUESS_DELAY_FIRST * (1 << doublings.min(16))).min(GUESS_DELAY_MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_guesses_slow_their_own_network_for_a_while() {
        let (guesses, now) = (Guesses::default(), Instant::now());
        let [guesser, again, other] =
            ["2001:db8::1", "2001:db8:0:1::1", "2001:db8:1::1"].map(|address| address.parse().unwrap());
        let delays: Vec<_> = (0..6).map(|_| guesses.delay(guesser, false, now).as_millis()).collect();
        assert_eq!(delays, [250, 500, 1000, 2000, 2000, 2000]);
        assert_eq!(guesses.delay(again, true, now), GUESS_DELAY_MAX);
        assert_eq!(guesses.delay(other, true, now), Duration::ZERO);
        assert_eq!(guesses.delay(guesser, true, now + GUESS_MEMORY), Duration::ZERO);
    }
}
