//! Values to bytes and back. This is the only module that knows bincode.
//!
//! Strings and byte strings are only ever decoded as borrows of the input, so a length that lies allocates nothing.

use std::fmt;

use bincode::config::standard;
use serde::{Deserialize, Serialize};

/// Why some bytes are not what the protocol allows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end in the middle of a value.
    Truncated,
    /// A value is impossible; the text says which.
    Invalid(&'static str),
    /// A length is over its limit.
    TooLong {
        /// The length that was claimed, in bytes.
        length: u64,
        /// The most that is allowed.
        limit: usize,
    },
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => formatter.write_str("the bytes end in the middle of a value"),
            Self::Invalid(what) => formatter.write_str(what),
            Self::TooLong { length, limit } => write!(formatter, "{length} bytes are over the limit of {limit}"),
        }
    }
}

impl std::error::Error for DecodeError {}

/// Appends `value`.
#[inline]
pub(crate) fn put(out: &mut Vec<u8>, value: impl Serialize) {
    bincode::serde::encode_into_std_write(value, out, standard()).expect("a vector takes any value of the protocol");
}

/// Appends a length and then `bytes`.
#[inline]
pub(crate) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// Appends a length and then whatever `write` appends.
#[inline]
pub(crate) fn put_sized(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    write(out);
    let length = out.len() - start;
    put(out, length);
    let length_bytes = out.len() - start - length;
    out[start..].rotate_right(length_bytes);
}

/// Takes values from the front of a slice.
#[derive(Clone, Debug)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn take<T: Deserialize<'a>>(&mut self) -> Result<T, DecodeError> {
        use bincode::error::DecodeError as Bincode;
        let (value, used) =
            bincode::serde::borrow_decode_from_slice(self.0, standard()).map_err(|error| match error {
                Bincode::UnexpectedEnd { .. } => DecodeError::Truncated,
                Bincode::Utf8 { .. } => DecodeError::Invalid("a text is not UTF-8"),
                _ => DecodeError::Invalid("a number is out of range"),
            })?;
        self.0 = &self.0[used..];
        Ok(value)
    }

    pub(crate) fn take_text(&mut self) -> Result<String, DecodeError> {
        self.take::<&str>().map(str::to_owned)
    }

    /// serde has no arrays of over 32.
    pub(crate) fn take_array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) = self.0.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    /// Takes `length` bytes, refusing a length over `limit` before waiting for any of them.
    pub(crate) fn take_up_to(&mut self, length: u64, limit: usize) -> Result<&'a [u8], DecodeError> {
        if length > limit as u64 {
            return Err(DecodeError::TooLong { length, limit });
        }
        self.0.split_off(..length as usize).ok_or(DecodeError::Truncated)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// For streams, where a value that is cut short has merely not arrived yet.
pub(crate) fn once_whole<T>(result: Result<T, DecodeError>) -> Result<Option<T>, DecodeError> {
    match result {
        Err(DecodeError::Truncated) => Ok(None),
        other => other.map(Some),
    }
}
