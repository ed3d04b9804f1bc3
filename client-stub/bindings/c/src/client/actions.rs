//! What there is to know of mods' actions: the schema, whether each is offered, and what is predicted of it.

use coldflame_stub::protocol::interface::Offer;
use coldflame_stub::protocol::{self, EntityId, TICKS_PER_SECOND};
use serde_json::{Value as Json, json};

use super::{Client, units};
use crate::lent::{Text, Tree};
use crate::types::{Launch, Value};

impl Client {
    pub(crate) fn schema(&mut self) -> Value {
        let schema = || self.connection.client.as_ref().map(|client| client.replica().schema().clone());
        let describe = || Tree::from(&in_units_and_seconds(json!(schema().unwrap_or_default())));
        self.lent.schema.get_or_insert_with(describe).lend()
    }

    pub(crate) fn offer(&mut self, action: usize, target: Option<EntityId>) -> Option<Value> {
        let replica = self.connection.client.as_ref()?.replica();
        let offer = match replica.offer(replica.schema().actions.get(action)?, target) {
            Offer::Greyed(why) => return Some(Value { text: self.lent.text(why), ..Tree::text("").lend() }),
            offer => offer,
        };
        Some(Tree::from(&protocol::Value::Boolean(offer == Offer::Offered)).lend())
    }

    pub(crate) fn cooldown(&self, action: &str) -> f64 {
        self.connection.client.as_ref().map_or(0.0, |client| client.cooldown(action).as_secs_f64())
    }

    pub(crate) fn launch(&mut self, index: usize) -> Option<Launch> {
        let launch = self.connection.client.as_ref()?.launches().into_iter().nth(index)?;
        let ([x, z], (facing_z, facing_x)) = (launch.position, launch.angle.sin_cos());
        let prefab = self.lent.text(launch.prefab);
        Some(Launch { size: size_of::<Launch>(), action: launch.action, prefab, x, z, facing_x, facing_z })
    }
}

impl super::Lent {
    fn text(&mut self, text: String) -> *const std::ffi::c_char {
        self.texts.entry(text).or_insert_with_key(|text| Text::from(text.as_str())).as_ptr()
    }
}

/// The server counts in thousandths of a unit, and in ticks.
fn in_units_and_seconds(mut schema: Json) -> Json {
    let convert = |within: &mut Json, path: &str, change: fn(f64) -> f64| {
        if let Some(number) = within.pointer_mut(path) {
            *number = number.as_f64().map(change).into();
        }
    };
    let seconds = |ticks| ticks / f64::from(TICKS_PER_SECOND);
    for action in schema["actions"].as_array_mut().into_iter().flatten() {
        convert(action, "/target/reach", units);
        convert(action, "/launch/body/radius", units);
        convert(action, "/cooldown", seconds);
        for key in ["dash", "launch"] {
            let Some(motion) = action.get_mut(key) else { continue };
            convert(motion, "/speed", |step| units(step * f64::from(TICKS_PER_SECOND)));
            let ticks = motion.as_object_mut().and_then(|motion| motion.remove("ticks")?.as_f64());
            motion["seconds"] = ticks.map(seconds).into();
        }
    }
    for body in schema.get_mut("bodies").and_then(Json::as_object_mut).into_iter().flat_map(|all| all.values_mut()) {
        convert(body, "/radius", units);
    }
    schema
}
