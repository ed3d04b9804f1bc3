//! The ids by which QUIC packets find their loop and their connection.

use quinn_proto::{ConnectionId, ConnectionIdGenerator, InvalidCid};
use ring::hmac;

use crate::settings::secret::random_bytes;

const RANDOM_BYTES: usize = 6;
const MARK_BYTES: usize = 2;

/// Which loop a packet is for: the first two bytes of its id, modulo their count. A newcomer's id is its own choice, and
/// the loop that this leads to then gives it only ids that lead there too.
pub(super) fn loop_of(packet: &[u8], loops: usize) -> usize {
    // A long header has the version and the id's length before the id.
    let start = if packet.first().is_some_and(|first| first & 0x80 != 0) { 6 } else { 1 };
    let number = packet.get(start..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u16::from_be_bytes(*bytes));
    usize::from(number) % loops
}

/// Makes ids with a mark that a restarted server recognises, so that it answers old clients and not stray packets.
///
/// quinn's own marked ids have only 3 random bytes, and it does not check the one that it puts in a Retry. With a
/// thousand players, one such newcomer in a few thousand would be routed to somebody else's connection, and time out.
#[derive(Clone)]
pub(super) struct MarkedIds {
    key: hmac::Key,
    index: usize,
    loops: usize,
}

impl MarkedIds {
    pub(super) fn new(restart_key: &hmac::Key, index: usize, loops: usize) -> Self {
        let key = hmac::Key::new(hmac::HMAC_SHA256, hmac::sign(restart_key, b"connection ids").as_ref());
        Self { key, index, loops }
    }

    fn drawn_from(&self, mut random: [u8; 32]) -> ConnectionId {
        let multiple = usize::from(u16::from_be_bytes([random[0], random[1]])) % ((1 << u16::BITS) / self.loops);
        random[..2].copy_from_slice(&((multiple * self.loops + self.index) as u16).to_be_bytes());
        self.marked(&random[..RANDOM_BYTES])
    }

    fn marked(&self, random: &[u8]) -> ConnectionId {
        ConnectionId::new(&[random, &hmac::sign(&self.key, random).as_ref()[..MARK_BYTES]].concat())
    }
}

impl ConnectionIdGenerator for MarkedIds {
    fn generate_cid(&mut self) -> ConnectionId {
        self.drawn_from(random_bytes())
    }

    fn validate(&self, id: &ConnectionId) -> Result<(), InvalidCid> {
        id.get(..RANDOM_BYTES).filter(|random| self.marked(random) == *id).map(drop).ok_or(InvalidCid)
    }

    fn cid_len(&self) -> usize {
        RANDOM_BYTES + MARK_BYTES
    }

    fn cid_lifetime(&self) -> Option<std::time::Duration> {
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn ids(key: &[u8]) -> MarkedIds {
        MarkedIds::new(&hmac::Key::new(hmac::HMAC_SHA256, key), 0, 1)
    }

    #[test]
    fn every_id_leads_to_the_loop_that_made_it() {
        for (index, loops) in [(0, 1), (1, 2), (2, 3), (95, 96), (255, 256)] {
            for random in [[0; 32], [77; 32], [255; 32]] {
                let id = MarkedIds { index, loops, ..ids(b"key") }.drawn_from(random);
                for header in [&[0x40][..], &[0xc0, 0, 0, 0, 1, 8]] {
                    assert_eq!(loop_of(&[header, &id].concat(), loops), index);
                }
            }
        }
        assert_eq!([loop_of(&[], 3), loop_of(&[0xc0, 1], 3)], [0, 0]);
    }

    /// With 3 random bytes, a dozen of these would be doubles.
    #[test]
    fn the_ids_of_a_crowded_server_do_not_collide() {
        let (ids, mut random) = (ids(b"key"), StdRng::seed_from_u64(1));
        assert_eq!((0..20_000).map(|_| ids.drawn_from(random.random())).collect::<HashSet<_>>().len(), 20_000);
    }

    #[test]
    fn only_a_server_with_the_same_key_recognises_an_id() {
        let id = ids(b"key").marked(b"random");
        assert!(ids(b"key").validate(&id).is_ok());
        assert!(ids(b"other").validate(&id).is_err());
        assert!(ids(b"key").validate(&ConnectionId::new(&id[..3])).is_err());
    }
}
