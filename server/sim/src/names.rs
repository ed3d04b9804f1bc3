//! The tables that turn names of prefabs and tags into the numbers that entities, saves and frames hold.

use std::collections::BTreeMap;

use crate::limits::NAMES_MAX;
use crate::save::{Decoder, Encoder, LoadError, Saved};

/// A table that only grows, so a number means the same for the life of a world.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names {
    names: Vec<String>,
    numbers: BTreeMap<String, u16>,
}

impl Names {
    pub(crate) fn number(&self, name: &str) -> Option<u16> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn intern(&mut self, name: &str) -> u16 {
        self.number(name).unwrap_or_else(|| {
            let number = self.names.len() as u16;
            self.names.push(name.to_owned());
            self.numbers.insert(name.to_owned(), number);
            number
        })
    }

    /// Whether it could hold all of these different names.
    pub(crate) fn has_room_for<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> bool {
        names.into_iter().filter(|name| self.number(name).is_none()).count()
            <= NAMES_MAX.saturating_sub(self.names.len())
    }

    pub(crate) fn all(&self) -> &[String] {
        &self.names
    }
}

impl Saved for Names {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        self.names.save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let names = Vec::<String>::load(input)?;
        let numbers: BTreeMap<String, u16> = names.iter().cloned().zip(0..=u16::MAX).collect();
        if numbers.len() != names.len() || names.len() > coldflame_protocol::limits::NAMES_MAX {
            return Err(LoadError::Damaged("a table of names is too long, or repeats a name".into()));
        }
        Ok(Self { names, numbers })
    }
}
