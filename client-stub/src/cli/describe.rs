//! An entity in JSON and in words. Lengths are in units, and health and sanity in points.

use coldflame_stub::protocol::component::{Buff, Health, Leader, Light, Name, Parent, Radius, Torch};
use coldflame_stub::protocol::{Components, Entity, EntityId, Heading, Replica};
use serde_json::{Map, Value, json};

use crate::added;

pub type Fields = Map<String, Value>;

/// From the wire's thousandths.
pub fn whole(thousandths: impl Into<f64>) -> f64 {
    thousandths.into() / 1000.0
}

pub fn degrees(heading: Heading) -> f64 {
    f64::from(heading.0) * 360.0 / 256.0
}

pub fn object(value: Value) -> Fields {
    if let Value::Object(fields) = value { fields } else { Fields::new() }
}

/// The fields of `new` that `old` does not have just so, and null for each that has gone.
pub fn differences(old: &Fields, new: &Fields) -> Fields {
    let differing = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key));
    differing.map(|key| (key.clone(), new.get(key).cloned().unwrap_or_default())).collect()
}

/// The built-in components, but for the tags.
pub fn traits(all: &Components) -> Fields {
    let parts = [
        all.get().map(|Name(name)| json!({ "name": name })),
        all.get().map(|Radius(radius)| json!({ "radius": whole(radius) })),
        all.get().map(|Parent(parent)| json!({ "parent": parent })),
        all.get().map(|Leader(leader)| json!({ "leader": leader })),
        all.get().map(|Health { current, max }| json!({ "health": whole(current), "max_health": whole(max) })),
        all.get().map(|Torch { on, mode, pose, flame }| json!({ "on": on, "mode": mode.name(), "pose": pose.name(), "flame": flame })),
        all.get().map(|Buff { name, damage_multiplier }| json!({ "buff": name, "damage_multiplier": whole(damage_multiplier) })),
        all.get().map(|Light { radius, intensity, falloff, colour }| {
            let [intensity, falloff] = [intensity, falloff].map(|hundredths| f64::from(hundredths) / 100.0);
            json!({ "light": { "radius": whole(radius), "intensity": intensity, "falloff": falloff, "colour": colour } })
        }),
    ];
    parts.into_iter().flatten().flat_map(object).collect()
}

pub fn fields(replica: &Replica, entity: &Entity) -> Fields {
    let placement = entity.motion.at(replica.tick());
    let ([x, z], tags) = (replica.position(entity).to_units(), Vec::from_iter(replica.tags(entity)));
    let mut fields = object(
        json!({ "id": entity.id, "prefab": replica.prefab_name(entity.prefab), "zone": replica.zone().name, "x": x, "z": z, "tags": tags }),
    );
    fields.extend(placement.heading.map(|heading| ("heading".into(), degrees(heading).into())));
    fields.extend(traits(&entity.components));
    fields.extend(added::fields(replica, entity.id));
    fields
}

/// Such as `pigman 12` or `ann (wolfgang 3)`.
pub fn label(replica: &Replica, entity: &Entity) -> String {
    let label = format!("{} {}", replica.prefab_name(entity.prefab), entity.id);
    entity.components.get().map_or_else(|| label.clone(), |Name(name)| format!("{name} ({label})"))
}

pub fn label_of(replica: &Replica, id: EntityId) -> String {
    replica.entity(id).map_or_else(|| format!("entity {id}"), |entity| label(replica, entity))
}

pub fn place(replica: &Replica, entity: &Entity) -> String {
    let [x, z] = replica.position(entity).to_units();
    format!("({x:.1}, {z:.1})")
}

/// Such as `on=true`. A light is given by its radius.
pub fn setting(key: &str, value: &Value) -> String {
    match if key == "light" { &value["radius"] } else { value } {
        Value::Null => format!("{key}=none"),
        Value::String(text) => format!("{key}={text}"),
        other => format!("{key}={}", other.to_string().trim_end_matches(".0")),
    }
}

/// Its place, tags and traits, but for the name, which is in its label.
pub fn state(replica: &Replica, entity: &Entity) -> String {
    let tags = Vec::from_iter(replica.tags(entity));
    let mut words = vec![format!("at {}", place(replica, entity))];
    words.extend((!tags.is_empty()).then(|| format!("[{}]", tags.join(" "))));
    words.extend(
        traits(&entity.components).iter().filter(|(key, _)| *key != "name").map(|(key, value)| setting(key, value)),
    );
    words.extend(added::words(&Fields::new(), &added::fields(replica, entity.id)));
    words.join(" ")
}
