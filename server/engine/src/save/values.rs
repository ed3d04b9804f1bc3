//! Mechanics' values in the save format: the CBOR item of the same type, and an entity as a tagged id.

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::{EntityId, Fields, Value};
use minicbor::data::{Tag, Type};

use super::{Decoder, Encoder, LoadError, Saved, length, save_list, written};

/// The tag that is registered for an identifier.
const ENTITY: Tag = Tag::new(39);

impl Saved for Value {
    fn zero() -> Self {
        Self::Nothing
    }

    fn save(&self, out: &mut Encoder) {
        match (self, self.as_integer()) {
            (_, Some(integer)) => written(out.i64(integer)),
            (Self::Boolean(value), _) => value.save(out),
            (Self::Number(number), _) => written(out.f64(*number)),
            (Self::Text(text), _) => text.save(out),
            (Self::Entity(id), _) => written(out.tag(ENTITY).and_then(|out| out.u64(id.0))),
            (Self::List(items), _) => save_list(out, items),
            (Self::Map(entries), _) => entries.save(out),
            _ => written(out.null()),
        }
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        load_within(input, VALUE_DEPTH_MAX)
    }
}

fn load_within(input: &mut Decoder<'_>, depth: usize) -> Result<Value, LoadError> {
    let impossible = || LoadError::Damaged("a value is impossible".into());
    let inner = |input: &mut Decoder<'_>| load_within(input, depth.checked_sub(1).ok_or_else(impossible)?);
    Ok(match input.cbor.datatype()? {
        Type::Null => input.cbor.null()?.into(),
        Type::Bool => input.cbor.bool()?.into(),
        Type::F64 => Some(input.cbor.f64()?).filter(|number| number.is_finite()).ok_or_else(impossible)?.into(),
        Type::String => input.cbor.str()?.into(),
        Type::Tag => input.cbor.tag().and_then(|_| input.cbor.u64()).map(EntityId)?.into(),
        Type::Array => (0..length(input.cbor.array()?)?).map(|_| inner(input)).collect::<Result<Vec<_>, _>>()?.into(),
        Type::Map => {
            let entries = (0..length(input.cbor.map()?)?).map(|_| Ok((String::load(input)?, inner(input)?)));
            entries.collect::<Result<Fields, LoadError>>()?.into()
        }
        _ => Value::Number(input.cbor.i64()? as f64),
    })
}
