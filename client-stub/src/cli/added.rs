//! What a server's mechanics and mods have added to an entity, in JSON and in words.

use std::collections::BTreeMap;

use coldflame_stub::protocol::{EntityId, Held, Replica};
use serde_json::{Value, json};

use crate::describe::{Fields, differences, object, setting};

/// Its `components`; for the player, also what is `held` and the `world`'s components. What is empty is left out.
pub fn fields(replica: &Replica, id: EntityId) -> Fields {
    let mut fields = object(json!({ "components": replica.components(id) }));
    if replica.player().is_some_and(|player| player.id == id) {
        fields.insert("held".into(), replica.held().map(|held| item(replica, &held)).collect());
        fields.insert("world".into(), json!(replica.components(EntityId::WORLD)));
    }
    fields.retain(|_, value| *value != json!({}) && *value != json!([]));
    fields
}

fn item(replica: &Replica, Held { id, prefab, holder, tags, .. }: &Held) -> Value {
    let (prefab, tags) = (replica.prefab_name(*prefab), Vec::from_iter(tags.iter().map(|tag| replica.tag_name(*tag))));
    json!({ "id": id, "prefab": prefab, "holder": holder, "tags": tags, "components": replica.components(*id) })
}

/// What differs between two of [`fields`], such as `bush.berries=1`, `world.season.day=3`, `+axe#9` or `-burning`.
pub fn words(before: &Fields, now: &Fields) -> Vec<String> {
    let (before, now) = (parts(before), parts(now));
    let mut words =
        Vec::from_iter(before.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("-{name}")));
    for (name, fields) in &now {
        let old = before.get(name);
        words.extend((old.is_none() && fields.is_empty()).then(|| format!("+{name}")));
        let changed = differences(old.unwrap_or(&Fields::new()), fields);
        words.extend(changed.iter().map(|(field, value)| setting(&format!("{name}.{field}"), value)));
    }
    words
}

/// Each component with its fields, and each held entity with none, by a name that says whose it is.
fn parts(added: &Fields) -> BTreeMap<String, Fields> {
    let mut parts = BTreeMap::new();
    let mut owners = vec![(String::new(), added.get("components")), ("world.".into(), added.get("world"))];
    for item in added.get("held").and_then(Value::as_array).into_iter().flatten() {
        let name = format!("{}#{}", item["prefab"].as_str().unwrap_or_default(), item["id"]);
        owners.push((format!("{name}."), item.get("components")));
        parts.insert(name, Fields::new());
    }
    for (owner, components) in owners {
        let components = components.and_then(Value::as_object).into_iter().flatten();
        parts.extend(components.map(|(name, fields)| (format!("{owner}{name}"), object(fields.clone()))));
    }
    parts
}
