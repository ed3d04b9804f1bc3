//! The ids by which QUIC packets find their connection.

use quinn_proto::{ConnectionId, ConnectionIdGenerator, InvalidCid};
use ring::hmac;

use crate::settings::secret::random_bytes;

const RANDOM_BYTES: usize = 6;
const MARK_BYTES: usize = 2;

/// Makes ids with a mark that a restarted server recognises, so that it answers old clients and not stray packets.
///
/// quinn's own marked ids have only 3 random bytes, and it does not check the one that it puts in a Retry. With a
/// thousand players, one such newcomer in a few thousand would be routed to somebody else's connection, and time out.
#[derive(Clone)]
pub(super) struct MarkedIds(hmac::Key);

impl MarkedIds {
    pub(super) fn new(restart_key: &hmac::Key) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, hmac::sign(restart_key, b"connection ids").as_ref()))
    }

    fn drawn_from(&self, random: [u8; 32]) -> ConnectionId {
        self.marked(&random[..RANDOM_BYTES])
    }

    fn marked(&self, random: &[u8]) -> ConnectionId {
        ConnectionId::new(&[random, &hmac::sign(&self.0, random).as_ref()[..MARK_BYTES]].concat())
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
        MarkedIds::new(&hmac::Key::new(hmac::HMAC_SHA256, key))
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
