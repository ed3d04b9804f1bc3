//! The building blocks of the save format, on CBOR.
//!
//! A record is a map from *field numbers* to values, and leaves out fields that are zero. The numbers are the format:
//! names and order in Rust may change, but a number is never changed or reused. A new field takes a new number, and
//! reads as zero from older saves.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::component::Light;
use coldflame_protocol::tiles::{Square, Tile};
use coldflame_protocol::{EntityId, Heading, Position, PrefabId, TagId};
use imbl::OrdMap;
use minicbor::data::Type;

use super::{LoadError, Readers};

/// What values are written to.
pub type Encoder = minicbor::Encoder<Vec<u8>>;

/// What they are read from.
#[derive(Debug)]
pub struct Decoder<'a> {
    pub(crate) cbor: minicbor::Decoder<'a>,
    pub(crate) readers: &'a Readers,
}

/// A value with a place in the save format.
pub trait Saved: PartialEq + Sized {
    /// What a record that leaves it out means.
    fn zero() -> Self;
    /// Writes it.
    fn save(&self, out: &mut Encoder);
    /// Reads what that wrote.
    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError>;
}

/// Gives each field of a struct, or each variant of an enum and its fields, its number in the save format.
#[macro_export]
macro_rules! saved {
    (enum $type:ident { $first_number:literal: $first:ident, $($number:literal: $variant:ident $({
        $($field_number:literal: $field:ident),*
    })?),* $(,)? } $(else $otherwise:ident)?) => {
        impl $crate::save::Saved for $type {
            fn zero() -> Self {
                Self::$first
            }

            fn save(&self, out: &mut $crate::save::Encoder) {
                match self {
                    Self::$first => $crate::save::Saved::save(&($first_number as u32), out),
                    $(Self::$variant $({ $($field),* })? => {
                        $($crate::save::open_pair(out, &[$($field_number),*]);)?
                        $crate::save::Saved::save(&($number as u32), out);
                        $($crate::saved!(@save out, $($field_number: $field),*);)?
                    })*
                    $(other => other.$otherwise(out),)?
                }
            }

            fn load(input: &mut $crate::save::Decoder<'_>) -> Result<Self, $crate::save::LoadError> {
                Ok(match $crate::save::variant_number(input)? {
                    $first_number => Self::$first,
                    $($number => {
                        $($crate::saved!(@load input, $type, $($field_number: $field),*);)?
                        Self::$variant $({ $($field),* })?
                    })*
                    number => return Err($crate::save::unknown(stringify!($type), number)),
                })
            }
        }
    };
    ($type:ident { $($number:literal: $field:ident),* $(,)? }) => {
        impl $crate::save::Saved for $type {
            fn zero() -> Self {
                Self { $($field: $crate::save::Saved::zero()),* }
            }

            fn save(&self, out: &mut $crate::save::Encoder) {
                let Self { $($field),* } = self;
                $crate::saved!(@save out, $($number: $field),*);
            }

            fn load(input: &mut $crate::save::Decoder<'_>) -> Result<Self, $crate::save::LoadError> {
                $crate::saved!(@load input, $type, $($number: $field),*);
                Ok(Self { $($field),* })
            }
        }
    };
    (@save $out:ident, $($number:literal: $field:ident),*) => {
        $crate::save::save_record($out, |_out| {
            $crate::saved!(@fields _out, $($number: $field),*);
        });
    };
    (@fields $out:ident, $($number:literal: $field:ident),*) => {
        $($crate::save::save_field($out, $number, $field);)*
    };
    (@load $input:ident, $type:ident, $($number:literal: $field:ident),*) => {
        $(let mut $field = $crate::save::Saved::zero();)*
        $crate::save::load_fields($input, |number, _input| {
            match number {
                $($number => Ok($field = $crate::save::Saved::load(_input)?),)*
                _ => Err($crate::save::unknown(stringify!($type), number)),
            }
        })?;
    };
}

pub(crate) fn written<T, E: std::fmt::Debug>(result: Result<T, E>) {
    result.expect("writing to a vector cannot fail");
}

#[doc(hidden)]
#[inline]
pub fn save_record(out: &mut Encoder, save_fields: impl FnOnce(&mut Encoder)) {
    written(out.begin_map());
    save_fields(out);
    written(out.end());
}

/// A variant that has fields is the pair of its number and their record.
#[doc(hidden)]
pub fn open_pair(out: &mut Encoder, _field_numbers: &[u32]) {
    written(out.array(2));
}

#[doc(hidden)]
pub fn variant_number(input: &mut Decoder<'_>) -> Result<u32, LoadError> {
    if input.cbor.datatype()? == Type::Array {
        input.cbor.array()?;
    }
    Ok(input.cbor.u32()?)
}

#[inline]
#[doc(hidden)]
pub fn save_field<T: Saved>(out: &mut Encoder, number: u32, value: &T) {
    if *value != T::zero() {
        written(out.u32(number));
        value.save(out);
    }
}

#[doc(hidden)]
pub fn load_fields<'a>(
    input: &mut Decoder<'a>,
    mut load_field: impl FnMut(u32, &mut Decoder<'a>) -> Result<(), LoadError>,
) -> Result<(), LoadError> {
    if input.cbor.map()?.is_some() {
        return Err(LoadError::Damaged("a record has a fixed length".into()));
    }
    while input.cbor.datatype()? != Type::Break {
        load_field(input.cbor.u32()?, input)?;
    }
    input.cbor.set_position(input.cbor.position() + 1);
    Ok(())
}

#[doc(hidden)]
pub fn unknown(record: &str, number: u32) -> LoadError {
    LoadError::Damaged(format!("{record} has no field or variant {number}"))
}

pub(crate) fn length(claimed: Option<u64>) -> Result<u64, LoadError> {
    claimed.ok_or_else(|| LoadError::Damaged("a list has no length".into()))
}

/// Types that are stored as one CBOR item.
macro_rules! saved_as {
    ($($type:ty: $item:ident, $to_item:expr, $from_item:expr;)*) => {$(
        impl Saved for $type {
            fn zero() -> Self {
                $from_item(Default::default())
            }

            fn save(&self, out: &mut Encoder) {
                written(out.$item($to_item(self)));
            }

            fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
                Ok($from_item(input.cbor.$item()?))
            }
        }
    )*};
}

saved_as! {
    bool: bool, bool::clone, <bool as From<bool>>::from;
    u8: u8, u8::clone, <u8 as From<u8>>::from;
    u32: u32, u32::clone, <u32 as From<u32>>::from;
    u64: u64, u64::clone, <u64 as From<u64>>::from;
    i32: i32, i32::clone, <i32 as From<i32>>::from;
    String: str, String::as_str, <String as From<&str>>::from;
    Arc<str>: str, Arc::as_ref, <Arc<str> as From<&str>>::from;
    Arc<[u8]>: bytes, Arc::as_ref, <Arc<[u8]> as From<&[u8]>>::from;
    EntityId: u64, |id: &EntityId| id.0, EntityId;
    PrefabId: u16, |id: &PrefabId| id.0, PrefabId;
    TagId: u16, |id: &TagId| id.0, TagId;
    Tile: u32, |tile: &Tile| tile.0, Tile;
    Heading: u8, |heading: &Heading| heading.0, Heading;
}

crate::saved!(Square { 1: column, 2: row });
crate::saved!(Position { 1: x, 2: z });
crate::saved!(Light { 1: radius, 2: intensity, 3: falloff, 4: colour });

/// A value of one of the protocol's vocabularies, which is saved as its code on the wire.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Coded<T>(pub T);

impl<T: Copy + PartialEq + From<u8> + Into<u8>> Saved for Coded<T> {
    fn zero() -> Self {
        Self(0.into())
    }

    fn save(&self, out: &mut Encoder) {
        self.0.into().save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        u8::load(input).map(|code| Self(code.into()))
    }
}

/// Only ever a field of a record, where `None` is left out.
impl<T: Saved> Saved for Option<T> {
    fn zero() -> Self {
        None
    }

    fn save(&self, out: &mut Encoder) {
        self.iter().for_each(|value| value.save(out));
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        T::load(input).map(Some)
    }
}

macro_rules! saved_through {
    ($($pointer:ident),*) => {$(
        impl<T: Saved> Saved for $pointer<T> {
            fn zero() -> Self {
                Self::new(T::zero())
            }

            fn save(&self, out: &mut Encoder) {
                T::save(self, out);
            }

            fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
                T::load(input).map(Self::new)
            }
        }
    )*};
}

saved_through!(Box, Arc);

pub(crate) fn save_list<T: Saved>(out: &mut Encoder, items: &[T]) {
    written(out.array(items.len() as u64));
    items.iter().for_each(|item| item.save(out));
}

impl<T: Saved> Saved for Vec<T> {
    fn zero() -> Self {
        Self::new()
    }

    fn save(&self, out: &mut Encoder) {
        save_list(out, self);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        // Collecting through `Result` reserves nothing for a length that lies.
        (0..length(input.cbor.array()?)?).map(|_| T::load(input)).collect()
    }
}

impl<T: Saved, const N: usize> Saved for [T; N] {
    fn zero() -> Self {
        std::array::from_fn(|_| T::zero())
    }

    fn save(&self, out: &mut Encoder) {
        save_list(out, self);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        Vec::load(input)?.try_into().map_err(|_| LoadError::Damaged(format!("a list does not have {N} items")))
    }
}

macro_rules! saved_maps {
    ($($map:ident),*) => {$(
        impl<T: Saved + Clone> Saved for $map<String, T> {
            fn zero() -> Self {
                Self::new()
            }

            fn save(&self, out: &mut Encoder) {
                written(out.map(self.len() as u64));
                for (key, value) in self {
                    key.save(out);
                    value.save(out);
                }
            }

            fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
                (0..length(input.cbor.map()?)?).map(|_| Ok((String::load(input)?, T::load(input)?))).collect()
            }
        }
    )*};
}

saved_maps!(BTreeMap, OrdMap);
