//! The bytes of a list of components as a tree, so that two lists can be compared part by part.

use crate::codec::Reader;
use crate::interface::TREE;
use crate::named::{FIELDS, HELD, PRIVATE_FIELDS};
use crate::value::{LIST, MAP};
use crate::{DecodeError, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    List,
    Component,
    Field,
    /// A key of a map, with its value.
    Entry,
    Value,
    /// What comes before a part's own parts, such as its kind and length.
    Head,
}

pub(super) struct Part<'a> {
    pub(super) shape: Shape,
    /// Where it is in the whole list.
    pub(super) start: usize,
    pub(super) bytes: &'a [u8],
    /// What tells it from the parts beside it. Two that are wrongly paired cost bytes, and do no other harm.
    pub(super) key: &'a [u8],
}

impl<'a> Part<'a> {
    pub(super) fn list(bytes: &'a [u8], start: usize) -> Self {
        Self { shape: Shape::List, start, bytes, key: &[] }
    }

    /// Its head and the parts that follow that, if it has parts.
    pub(super) fn split(&self) -> Option<(Self, Vec<Self>)> {
        let mut rest = Reader(self.bytes);
        let shape = take_head(self.shape, &mut rest).ok()??;
        let head = Self { shape: Shape::Head, bytes: taken(self.bytes, &rest), ..*self };
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let before = rest.0;
            let key = take_part(shape, &mut rest).ok()?;
            let start = self.start + self.bytes.len() - before.len();
            parts.push(Self { shape, start, bytes: taken(before, &rest), key });
        }
        Some((head, parts))
    }
}

/// Gives the shape of the parts that follow it, if any do.
fn take_head(shape: Shape, bytes: &mut Reader<'_>) -> Result<Option<Shape>, DecodeError> {
    Ok(match shape {
        Shape::List => Some(Shape::Component),
        Shape::Component => {
            let (kind, _length): (u8, u64) = bytes.take()?;
            take_identity(kind, bytes)?;
            match kind {
                FIELDS | PRIVATE_FIELDS => Some(Shape::Field),
                TREE => Some(Shape::Value),
                _ => None,
            }
        }
        Shape::Field => bytes.take::<(u64, u64)>().map(|_| Some(Shape::Value))?,
        Shape::Entry => bytes.take::<&[u8]>().map(|_| Some(Shape::Value))?,
        Shape::Value => match bytes.take::<(u8, u64)>()? {
            (LIST, _) => Some(Shape::Value),
            (MAP, _) => Some(Shape::Entry),
            _ => None,
        },
        Shape::Head => None,
    })
}

/// Gives its key.
fn take_part<'a>(shape: Shape, bytes: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let start = bytes.0;
    match shape {
        Shape::Component => {
            let (kind, body): (u8, &[u8]) = bytes.take()?;
            let mut rest = Reader(body);
            take_identity(kind, &mut rest)?;
            Ok(if rest.0.len() < body.len() { taken(body, &rest) } else { &start[..1] })
        }
        Shape::Field => bytes.take::<(u64, &[u8])>().map(|_| &start[..1]),
        Shape::Entry => {
            let key = bytes.take()?;
            Value::skip(bytes).map(|()| key)
        }
        _ => Value::skip(bytes).map(|()| taken(start, bytes)),
    }
}

/// Takes the numbers that tell a component from others of its kind.
fn take_identity(kind: u8, body: &mut Reader<'_>) -> Result<(), DecodeError> {
    match kind {
        FIELDS | HELD => body.take::<u64>().map(drop),
        PRIVATE_FIELDS => body.take::<(u64, u64)>().map(drop),
        TREE => body.take::<(u64, &[u8])>().map(drop),
        _ => Ok(()),
    }
}

/// What has been taken of `whole` once `rest` is left.
fn taken<'a>(whole: &'a [u8], rest: &Reader<'_>) -> &'a [u8] {
    &whole[..whole.len() - rest.0.len()]
}
