//! Searches for a way that take more than a tick, and so are part of the state.

use std::sync::Arc;

use coldflame_protocol::Position;
use coldflame_protocol::way::FlowField;
use imbl::OrdMap;

use super::ZoneId;
use crate::save::{Decoder, Encoder, LoadError, Saved};
use crate::saved;

/// Walkers share a search if all of this is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Destination {
    pub(crate) zone: ZoneId,
    /// The centre of the goal's square.
    pub(crate) square: Position,
    pub(crate) radius: u32,
}

saved!(Destination { 1: zone, 2: square, 3: radius });

/// Its times are the world's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Search {
    pub(crate) destination: Destination,
    pub(crate) field: Arc<FlowField>,
    pub(crate) started_at: u64,
    /// When a walker last had to wait for it.
    pub(crate) awaited_at: u64,
    /// It has led a walker into something.
    pub(crate) is_stale: bool,
}

saved!(Search { 1: destination, 2: field, 3: started_at, 4: awaited_at, 5: is_stale });

pub(crate) type Searches = OrdMap<Destination, Search>;

impl Saved for Searches {
    fn zero() -> Self {
        Self::new()
    }

    fn save(&self, out: &mut Encoder) {
        Vec::from_iter(self.values().cloned()).save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        Ok(Vec::<Search>::load(input)?.into_iter().map(|search| (search.destination, search)).collect())
    }
}

impl Saved for FlowField {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        Arc::<[u8]>::from(self.encode()).save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        Self::decode(&Arc::<[u8]>::load(input)?).map_err(|error| LoadError::Damaged(format!("a search: {error}")))
    }
}
