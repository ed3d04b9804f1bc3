//! The rules' numbers, which mechanics declare and `[rules]` tables set. `config/coldflame.toml` explains each one.

use std::any::{Any, TypeId};
use std::fmt;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Table, Value};

use super::{Count, Decimal, Reach, Seconds};
use crate::limits::REWIND_SECONDS_MAX;

/// Declares a struct of numbers, each under its section and key in `[rules]`, and with its default.
///
/// Saves hold every number that their release knew. A later one has a second value, after `=>`, which it takes in a save
/// that lacks it, and under which the world runs as it did in that release.
#[macro_export]
macro_rules! numbers {
    ($visibility:vis $type:ident { $($section:ident.$key:ident: $kind:ty = $default:expr $(=> $before:expr)?,)* }) => {
        #[derive(Clone, Copy, Debug)]
        $visibility struct $type {
            $($visibility $key: $kind,)*
        }

        impl Default for $type {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::content::Numbers for $type {
            fn all() -> Vec<$crate::content::Number> {
                vec![$($crate::content::Number::new(stringify!($section), stringify!($key), Self::default().$key)),*]
            }

            fn read(rules: &$crate::content::Rules) -> Result<Self, String> {
                Ok(Self { $($key: rules.get(stringify!($section), stringify!($key))?$(.or(Some($before)))?.unwrap_or($default),)* })
            }
        }
    };
}

numbers!(pub(crate) EngineNumbers {
    players.reach: Reach = Decimal::whole(4),
    players.silence_seconds: Seconds = Decimal(1500) => Decimal(0),
    players.rewind_seconds: Decimal<REWIND_SECONDS_MAX> = Decimal(400) => Decimal(0),
    paths.steps_per_tick: Count<0, 1_000_000> = Count(4096) => Count(0),
    chat.seconds_per_line: Seconds = Decimal::whole(2),
    chat.burst: Count<1, 100> = Count(3),
    mods.steps_per_call: Count<1000, 2_000_000> = Count(100_000),
    mods.steps_for_all: Count<1000, 20_000_000> = Count(200_000),
});

/// A mechanic's numbers. [`numbers!`](crate::numbers) implements it.
pub trait Numbers: Copy + Default + Send + Sync + 'static {
    /// Each of them.
    fn all() -> Vec<Number>;
    /// Those in force.
    fn read(rules: &Rules) -> Result<Self, String>;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NumbersType {
    pub(super) id: TypeId,
    pub(crate) all: fn() -> Vec<Number>,
    pub(super) read: fn(&Rules) -> Result<AnyNumbers, String>,
}

pub(super) type AnyNumbers = Box<dyn Any + Send + Sync>;

impl NumbersType {
    pub(crate) fn of<T: Numbers>() -> Self {
        Self { id: TypeId::of::<T>(), all: T::all, read: |rules| Ok(Box::new(T::read(rules)?)) }
    }
}

/// One key of `[rules]`.
#[derive(Clone, Debug)]
pub struct Number {
    section: &'static str,
    key: &'static str,
    default: Value,
    /// Gives a value of its type and range as it is stored.
    admit: fn(Value) -> Result<Value, String>,
}

impl Number {
    /// One that takes whatever its default's type does.
    pub fn new<T: Serialize + DeserializeOwned>(section: &'static str, key: &'static str, default: T) -> Self {
        fn stored(number: impl Serialize) -> Value {
            Value::try_from(number).expect("TOML can hold a number")
        }
        let admit = |value| T::deserialize(value).map(stored).map_err(|error: toml::de::Error| error.message().into());
        Self { section, key, default: stored(default), admit }
    }
}

/// The values of some or all numbers.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Rules {
    pub(super) values: Table,
    /// The dotted keys of those that were given, rather than left at their defaults.
    #[serde(skip)]
    pub(super) chosen: Vec<String>,
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Rules {
    /// Each at its default.
    pub fn defaults(numbers: &[Number]) -> Self {
        let mut rules = Self::default();
        for number in numbers {
            rules.set(number.section, number.key, number.default.clone());
        }
        rules
    }

    /// Reads a `[rules]` table over the defaults. Each value is checked as it is read, so that an error has a line.
    pub fn read<'de, D: Deserializer<'de>>(numbers: &[Number], input: D) -> Result<Self, D::Error> {
        let mut rules = Self::defaults(numbers);
        Section { numbers, name: None, rules: &mut rules }.deserialize(input)?;
        rules.chosen.sort();
        Ok(rules)
    }

    /// The number, if it has a value.
    pub fn get<T: DeserializeOwned>(&self, section: &str, key: &str) -> Result<Option<T>, String> {
        let value = self.values.get(section).and_then(|keys| keys.get(key)).cloned();
        value.map(T::deserialize).transpose().map_err(|error| format!("`{section}.{key}`: {}", error.message()))
    }

    fn set(&mut self, section: &str, key: &str, value: Value) {
        if let Value::Table(keys) = self.values.entry(section).or_insert_with(|| Table::new().into()) {
            keys.insert(key.to_owned(), value);
        }
    }

    /// Takes the numbers that a file gives, but for those that were chosen here.
    pub(super) fn fill_from(&mut self, file: &Self) {
        for dotted in &file.chosen {
            if let Some((section, key)) = dotted.split_once('.').filter(|_| !self.chosen.contains(dotted)) {
                self.set(section, key, file.values[section][key].clone());
            }
        }
    }
}

/// Reads the keys of one section, or without a name all the sections.
struct Section<'a> {
    numbers: &'a [Number],
    name: Option<&'static str>,
    rules: &'a mut Rules,
}

impl<'de> DeserializeSeed<'de> for Section<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Section<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        while let Some(number) = table.next_key_seed(&self)? {
            if self.name.is_none() {
                table.next_value_seed(Section { name: Some(number.section), rules: self.rules, ..self })?;
            } else {
                self.rules.set(number.section, number.key, table.next_value_seed(&number)?);
                self.rules.chosen.push(format!("{}.{}", number.section, number.key));
            }
        }
        Ok(())
    }
}

/// Reads a key, and gives a number that it leads to.
impl<'de> DeserializeSeed<'de> for &Section<'_> {
    type Value = Number;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Number, D::Error> {
        let written = String::deserialize(input)?;
        let word = |number: &Number| if self.name.is_none() { number.section } else { number.key };
        let within = || self.numbers.iter().filter(|number| self.name.is_none_or(|name| name == number.section));
        within().find(|number| word(number) == written).cloned().ok_or_else(|| {
            let known = Vec::from_iter(std::collections::BTreeSet::from_iter(within().map(word))).join("`, `");
            Error::custom(format!("unknown field `{written}`, expected one of `{known}`"))
        })
    }
}

impl<'de> DeserializeSeed<'de> for &Number {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        (self.admit)(Value::deserialize(input)?).map_err(Error::custom)
    }
}
