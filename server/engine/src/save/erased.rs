//! Values whose types only their mechanics know.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;

use super::{Decoder, Encoder, LoadError, Saved};

/// A component or a command of a mechanic in Rust. [`numbered!`](crate::numbered) implements it.
pub trait Numbered: Saved + Clone + Debug + Send + Sync + 'static {
    /// What saves know it by. Never change or reuse one.
    const NUMBER: u32;
}

/// Gives a struct its number in the save format, and each of its fields theirs. A tuple of one is saved as that one.
#[macro_export]
macro_rules! numbered {
    ($type:ident = $number:literal) => {
        impl $crate::save::Saved for $type {
            fn zero() -> Self {
                Self($crate::save::Saved::zero())
            }

            fn save(&self, out: &mut $crate::save::Encoder) {
                $crate::save::Saved::save(&self.0, out);
            }

            fn load(input: &mut $crate::save::Decoder<'_>) -> Result<Self, $crate::save::LoadError> {
                $crate::save::Saved::load(input).map(Self)
            }
        }

        impl $crate::save::Numbered for $type {
            const NUMBER: u32 = $number;
        }
    };
    ($type:ident = $number:literal $fields:tt) => {
        $crate::saved!($type $fields);

        impl $crate::save::Numbered for $type {
            const NUMBER: u32 = $number;
        }
    };
}

/// What the engine can do with any [`Numbered`] value.
#[doc(hidden)]
pub trait Erased: Any + Debug + Send + Sync {
    fn number(&self) -> u32;
    fn is_zero(&self) -> bool;
    fn write(&self, out: &mut Encoder);
    fn equals(&self, other: &dyn Any) -> bool;
    fn duplicate(&self) -> Box<dyn Erased>;
}

impl<T: Numbered> Erased for T {
    fn number(&self) -> u32 {
        T::NUMBER
    }

    fn is_zero(&self) -> bool {
        *self == T::zero()
    }

    fn write(&self, out: &mut Encoder) {
        self.save(out);
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn duplicate(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Erased> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

impl PartialEq for dyn Erased {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

pub(crate) type Reader = fn(&mut Decoder<'_>) -> Result<Box<dyn Erased>, LoadError>;

pub(crate) fn read_erased<T: Numbered>(input: &mut Decoder<'_>) -> Result<Box<dyn Erased>, LoadError> {
    Ok(Box::new(T::load(input)?))
}

/// How to read each typed component, by its number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Readers {
    pub(crate) of_entities: BTreeMap<u32, Reader>,
    pub(crate) of_the_world: BTreeMap<u32, Reader>,
}
