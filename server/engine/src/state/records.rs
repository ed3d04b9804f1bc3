//! What a store of a mechanic's holds: values by key, for any number of keys. A copy costs a few pointers.

use std::ops::Bound;

use coldflame_protocol::Value;
use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use smol_str::SmolStr;

use super::ranking::Ranking;
use crate::save::{Decoder, Encoder, LoadError, Saved, length, written};

/// The records of one store, in the order of their keys' bytes. Those that are numbers are also ranked: the highest is
/// first, and equal ones go by their keys.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// A short key lies in the tree's own node, which saves a search most of its cache misses.
    values: OrdMap<SmolStr, Value>,
    ranking: Ranking,
}

impl Records {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// The value under that key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    /// Those whose keys start with `prefix` and come after `after`, by key.
    pub fn list<'a>(&'a self, prefix: &'a str, after: Option<&'a str>) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let start = after.filter(|after| *after >= prefix).map_or(Bound::Included(prefix), Bound::Excluded);
        let rest = self.values.range::<_, str>((start, Bound::Unbounded));
        rest.map(|(key, value)| (key.as_str(), value)).take_while(move |(key, _)| key.starts_with(prefix))
    }

    /// The numbers by rank, but for the `skipped` highest.
    pub fn top(&self, skipped: usize) -> impl Iterator<Item = (&str, f64)> {
        self.ranking.starting_at(skipped)
    }

    /// The place of that key's number, from 1.
    pub fn rank(&self, key: &str) -> Option<usize> {
        Some(1 + self.ranking.count_above(key, self.get(key)?.as_number()?))
    }

    /// Gives what was there. [`Value::Nothing`] stands for no record.
    pub(crate) fn replace(&mut self, key: &SmolStr, value: Value) -> Value {
        let number = value.as_number();
        let before = match value {
            Value::Nothing => self.values.remove(key),
            value => self.values.insert(key.clone(), value),
        };
        let before = before.unwrap_or_default();
        if before.as_number() != number {
            if let Some(number) = before.as_number() {
                self.ranking.remove(key, number);
            }
            if let Some(number) = number {
                self.ranking.insert(key, number);
            }
        }
        before
    }

    /// Each key that differs from an earlier copy, with its value here. It skips all that the two still share.
    pub(crate) fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (&'a str, Value)> {
        earlier.values.diff(&self.values).map(|change| match change {
            DiffItem::Add(key, value) | DiffItem::Update { new: (key, value), .. } => (key.as_str(), value.clone()),
            DiffItem::Remove(key, _) => (key.as_str(), Value::Nothing),
        })
    }
}

/// The ranking follows from the values.
impl PartialEq for Records {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Saved for Records {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        written(out.map(self.values.len() as u64));
        for (key, value) in &self.values {
            written(out.str(key));
            value.save(out);
        }
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let mut records = Self::default();
        for _ in 0..length(input.cbor.map()?)? {
            let key = input.cbor.str()?.into();
            records.replace(&key, Value::load(input)?);
        }
        Ok(records)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::random::Random;

    #[test]
    fn ranks_are_those_of_a_sorted_list_as_a_store_grows_shifts_and_empties() {
        let (mut random, mut records, mut model) = (Random::new(1), Records::default(), BTreeMap::new());
        for (lowest, removals_in_ten) in [(-50.0, 0), (-50.0, 2), (1000.0, 0), (-2000.0, 5), (0.0, 10), (0.0, 1)] {
            for _ in 0..20_000 {
                let (key, number) = (random.below(6000).to_string(), lowest + random.below(400) as f64 / 4.0);
                if random.below(10) < removals_in_ten {
                    records.replace(&key.as_str().into(), Value::Nothing);
                    model.remove(&key);
                } else {
                    records.replace(&key.as_str().into(), number.into());
                    model.insert(key, number);
                }
            }
            let mut sorted = Vec::from_iter(model.iter().map(|(key, number)| (key.as_str(), *number)));
            sorted.sort_by(|one, other| other.1.total_cmp(&one.1));
            assert_eq!(Vec::from_iter(records.top(0)), sorted);
            assert_eq!(records.top(sorted.len()).next(), None);
            for (place, entry) in sorted.iter().enumerate().step_by(7) {
                assert_eq!((records.rank(entry.0), records.top(place).next()), (Some(place + 1), Some(*entry)));
            }
        }
    }
}
