//! Following the game's pointers, and keeping panics from it.
//!
//! Every function here needs what the header asks of the game: a pointer is null, or valid for its type.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use coldflame_stub::protocol::limits::MESSAGE_BYTES_MAX;
use coldflame_stub::protocol::{self, Action, EntityId, Fields};

use crate::client::Client;
use crate::types::{Code, Options, Value, ValueKind};

pub fn guarded(call: impl FnOnce() -> Result<(), Code>) -> Code {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(Code::Internal)).err().unwrap_or(Code::Ok)
}

pub unsafe fn with_client(client: *mut Client, call: impl FnOnce(&mut Client) -> Result<(), Code>) -> Code {
    guarded(|| call(unsafe { client.as_mut() }.ok_or(Code::NullPointer)?))
}

pub unsafe fn optional_text<'a>(text: *const c_char) -> Result<Option<&'a str>, Code> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Code::BadText)).transpose()
}

pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str, Code> {
    unsafe { optional_text(text) }?.ok_or(Code::NullPointer)
}

/// Checks where a result goes before it is made, so that a call that fails has done nothing.
pub unsafe fn put<T>(out: *mut T, make: impl FnOnce() -> Result<T, Code>) -> Result<(), Code> {
    let out = NonNull::new(out).ok_or(Code::NullPointer)?;
    unsafe { out.write(make()?) };
    Ok(())
}

pub unsafe fn put_list<T>(list: &[T], first: *mut *const T, count: *mut usize) -> Result<(), Code> {
    unsafe { put(first, || put(count, || Ok(list.len())).map(|()| list.as_ptr())) }
}

/// Unless `number` is null, it gets the one that the action's answer will have.
pub unsafe fn send(
    client: *mut Client,
    number: *mut u64,
    action: impl FnOnce(&Client) -> Result<Action, Code>,
) -> Code {
    unsafe {
        with_client(client, |client| {
            let sent = client.act(action(client)?)?;
            if number.is_null() { Ok(()) } else { put(number, || Ok(sent)) }
        })
    }
}

/// As [`put`], for a struct that begins with its size. A game with an older header gets the fields that it knows.
pub unsafe fn put_sized<T>(out: *mut T, make: impl FnOnce() -> Result<T, Code>) -> Result<(), Code> {
    const START: usize = size_of::<usize>();
    let (size, made) = (unsafe { shared_size(out) }?, make()?);
    unsafe { out.cast::<u8>().add(START).copy_from((&raw const made).cast::<u8>().add(START), size - START) };
    Ok(())
}

/// How much of a struct both the game and the library know.
unsafe fn shared_size<T>(sized: *const T) -> Result<usize, Code> {
    let size = *unsafe { sized.cast::<usize>().as_ref() }.ok_or(Code::NullPointer)?;
    let is_set = size > size_of::<usize>() && size.is_multiple_of(align_of::<T>());
    if is_set { Ok(size.min(size_of::<T>())) } else { Err(Code::BadArgument) }
}

/// Fields that the game's header does not have are null.
pub unsafe fn options(given: *const Options) -> Result<Options, Code> {
    let mut options = MaybeUninit::<Options>::zeroed();
    unsafe {
        options.as_mut_ptr().cast::<u8>().copy_from(given.cast(), shared_size(given)?);
        Ok(options.assume_init())
    }
}

pub unsafe fn arguments(first: *const Value, count: usize) -> Result<Vec<protocol::Value>, Code> {
    if count > 0 && first.is_null() {
        return Err(Code::NullPointer);
    } else if count > MESSAGE_BYTES_MAX {
        return Err(Code::TooLong);
    }
    (0..count).map(|index| unsafe { argument(first.add(index)) }).collect()
}

pub unsafe fn inputs(first: *const Value, count: usize) -> Result<Fields, Code> {
    let values = unsafe { arguments(first, count) }?.into_iter().enumerate();
    values.map(|(index, value)| Ok((unsafe { text((*first.add(index)).key) }?.to_owned(), value))).collect()
}

unsafe fn argument(value: *const Value) -> Result<protocol::Value, Code> {
    unsafe {
        if kind(value) != ValueKind::List as i32 {
            return scalar(value);
        } else if (*value).count != 2 {
            return Err(Code::BadArgument);
        }
        let items = NonNull::new((*value).items.cast_mut()).ok_or(Code::NullPointer)?;
        let along = |index| scalar(items.add(index).as_ptr())?.as_number().ok_or(Code::BadArgument);
        Ok(vec![protocol::Value::from(along(0)?), along(1)?.into()].into())
    }
}

/// As a number, since C lets an enum hold any.
unsafe fn kind(value: *const Value) -> i32 {
    unsafe { (&raw const (*value).kind).cast::<i32>().read() }
}

/// It reads only the field that the kind names.
unsafe fn scalar(value: *const Value) -> Result<protocol::Value, Code> {
    unsafe {
        let kind = kind(value);
        let kinds = [ValueKind::Nothing, ValueKind::Boolean, ValueKind::Number, ValueKind::Text, ValueKind::Entity];
        match kinds.into_iter().find(|known| *known as i32 == kind) {
            Some(ValueKind::Nothing) => Ok(().into()),
            Some(ValueKind::Boolean) => Ok(((*value).number != 0.0).into()),
            Some(ValueKind::Number) if (*value).number.is_finite() => Ok((*value).number.into()),
            Some(ValueKind::Text) => Ok(text((*value).text)?.into()),
            Some(ValueKind::Entity) => Ok(EntityId((*value).entity).into()),
            _ => Err(Code::BadArgument),
        }
    }
}
