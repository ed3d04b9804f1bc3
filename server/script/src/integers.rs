//! Luau's library casts numbers to C's integers, and each processor does that in its own way with one that does not fit.
//! So every argument that is cast is brought into range first.
//!
//! The wrappers are in Rust, where they add no steps to a call.

use mlua::{Error, Function, Lua, MultiValue, Table, Value};

/// Beyond any length or count, and small enough that Luau can add two.
const FAR: f64 = ((1 << 30) - 1) as f64;

/// What an argument means, and so what becomes of one that is out of range.
#[derive(Clone, Copy)]
enum Argument {
    /// It is not cast.
    Other,
    /// A position, a count or the like: as far as it goes, in that direction. NaN is 0.
    Amount,
    /// A table's key, which no other can stand in for.
    Key,
    /// Taken modulo 2³². What is not finite is 0.
    Bits,
}

use Argument::{Amount, Bits, Key, Other};

/// Libraries, their functions, and those functions' arguments, of which the last repeats.
const CASTS: &[(&str, &[&str], &[Argument])] = &[
    ("", &["select"], &[Amount, Other]),
    ("", &["tonumber"], &[Other, Amount]),
    ("", &["unpack"], &[Other, Key]),
    ("bit32", &["band", "bnot", "bor", "btest", "bxor", "byteswap", "countlz", "countrz"], &[Bits]),
    ("bit32", &["arshift", "extract", "lshift", "rshift"], &[Bits, Amount]),
    ("bit32", &["replace"], &[Bits, Bits, Amount]),
    ("math", &["ldexp"], &[Other, Amount]),
    ("string", &["byte", "rep", "sub"], &[Other, Amount]),
    ("string", &["char"], &[Amount]),
    ("string", &["find", "match"], &[Other, Other, Amount, Other]),
    ("string", &["gsub"], &[Other, Other, Other, Amount]),
    ("table", &["concat"], &[Other, Other, Key]),
    ("table", &["create"], &[Amount, Other]),
    ("table", &["find"], &[Other, Other, Amount]),
    ("table", &["move"], &[Other, Key]),
    ("table", &["remove"], &[Other, Amount]),
    ("table", &["unpack"], &[Other, Key]),
    ("utf8", &["char"], &[Amount]),
    ("utf8", &["codepoint", "len", "offset"], &[Other, Amount]),
];

pub(crate) fn install(lua: &Lua) -> mlua::Result<()> {
    for (library, names, kinds) in CASTS {
        for name in *names {
            wrap(lua, library, name, move |lua, arguments| {
                for (place, argument) in arguments.iter_mut().enumerate() {
                    bring_into_range(lua, kinds[place.min(kinds.len() - 1)], argument)?;
                }
                Ok(())
            })?;
        }
    }
    for name in ["lrotate", "rrotate"] {
        wrap(lua, "bit32", name, |lua, arguments| {
            if let Some(places) = arguments.get_mut(1)
                && let Some(number) = number_in(lua, places)?
            {
                *places = Value::Number(f64::from(bits(number) % 32));
            }
            arguments.front_mut().map_or(Ok(()), |word| bring_into_range(lua, Bits, word))
        })?;
    }
    wrap(lua, "table", "insert", |lua, arguments| match arguments.len() {
        3 => bring_into_range(lua, Key, &mut arguments[1]),
        _ => Ok(()),
    })?;
    wrap(lua, "string", "format", mend_format)
}

fn wrap(
    lua: &Lua,
    library: &str,
    name: &str,
    mend: impl Fn(&Lua, &mut MultiValue) -> mlua::Result<()> + Send + 'static,
) -> mlua::Result<()> {
    let library: Table = if library.is_empty() { lua.globals() } else { lua.globals().get(library)? };
    let original: Function = library.get(name)?;
    let wrapper = lua.create_function(move |lua, mut arguments: MultiValue| {
        mend(lua, &mut arguments)?;
        original.call::<MultiValue>(arguments)
    })?;
    library.set(name, wrapper)
}

/// Luau takes text that spells a number for that number.
pub(crate) fn number_in(lua: &Lua, value: &Value) -> mlua::Result<Option<f64>> {
    match value {
        Value::Integer(number) => Ok(Some(*number as f64)),
        Value::Number(number) => Ok(Some(*number)),
        Value::String(_) => lua.coerce_number(value.clone()),
        _ => Ok(None),
    }
}

fn bits(number: f64) -> u32 {
    number.trunc().rem_euclid(4_294_967_296.0) as u32
}

fn bring_into_range(lua: &Lua, kind: Argument, argument: &mut Value) -> mlua::Result<()> {
    if matches!(kind, Other) {
        return Ok(());
    }
    let Some(number) = number_in(lua, argument)? else { return Ok(()) };
    *argument = Value::Number(match kind {
        Amount if number.is_nan() => 0.0,
        Amount => number.clamp(-FAR, FAR),
        Bits => bits(number).into(),
        _ if number.abs() <= f64::from(i32::MAX) => number,
        _ => return Err(Error::runtime(format!("{number} is out of range for a position in a list"))),
    });
    Ok(())
}

/// Has `%d` write a number beyond 64 bits in full, and refuses one that `%x` or `%c` cannot write.
fn mend_format(lua: &Lua, arguments: &mut MultiValue) -> mlua::Result<()> {
    const SIGNED_END: f64 = 9_223_372_036_854_775_808.0;
    let Some(Value::String(pattern)) = arguments.front() else { return Ok(()) };
    let pattern = pattern.as_bytes().to_vec();
    let (mut mended, mut rest, mut values) = (Vec::new(), &pattern[..], arguments.iter().skip(1));
    while let Some(start) = rest.iter().position(|byte| *byte == b'%') {
        let Some(length) = rest[start + 1..].iter().position(|byte| !b"-+ #.0123456789".contains(byte)) else { break };
        let (options, letter) = (&rest[start + 1..][..length], rest[start + 1 + length]);
        mended.extend(&rest[..=start]);
        rest = &rest[start + length + 2..];
        let value = if letter == b'%' { None } else { values.next() };
        let range = match letter {
            b'd' | b'i' => Some(-SIGNED_END..SIGNED_END),
            b'o' | b'u' | b'x' | b'X' => Some(-SIGNED_END..2.0 * SIGNED_END),
            b'c' => Some(-FAR..FAR),
            _ => None,
        };
        if let Some((value, range)) = value.zip(range)
            && let Some(number) = number_in(lua, value)?.filter(|number| !range.contains(number))
        {
            if !matches!(letter, b'd' | b'i') {
                return Err(Error::runtime(format!("{number} is out of range for `%{}`", char::from(letter))));
            }
            mended.extend(options.iter().take_while(|byte| **byte != b'.'));
            mended.extend(b".0f");
        } else {
            mended.extend(options);
            mended.push(letter);
        }
    }
    mended.extend(rest);
    if mended != pattern {
        arguments[0] = Value::String(lua.create_string(mended)?);
    }
    Ok(())
}
