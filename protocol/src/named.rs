//! Components that are read by name: those of the [`Schema`](crate::schema::Schema), and the built-in ones.

use std::collections::BTreeMap;

use crate::codec::{Reader, put, put_sized};
use crate::component::{Buff, Health, Leader, Light, Name, Parent, Radius, Sanity, Torch};
use crate::{Components, EntityId, PrefabId, Replica, TagId, Value};

pub(crate) const FIELDS: u8 = 128;
pub(crate) const PRIVATE_FIELDS: u8 = 129;
pub(crate) const HELD: u8 = 130;

/// The names by which [`Replica::component`] knows the built-in components. No other can have one of them.
pub const BUILT_IN_COMPONENTS: &[&str] =
    &["buff", "health", "leader", "light", "name", "parent", "radius", "sanity", "torch"];

/// A component's fields, by name.
pub type Fields = BTreeMap<String, Value>;

/// An entity that the player holds, which is nowhere on the ground.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// Which one.
    pub id: EntityId,
    /// What kind.
    pub prefab: PrefabId,
    /// The player, or something else that the player holds.
    pub holder: EntityId,
    /// Its tags.
    pub tags: Vec<TagId>,
}

impl Components {
    /// Appends a component of the schema, with the number and the value of each field.
    ///
    /// In a private list, `of` says whose it is: the player's, a held entity's, or the [world's](EntityId::WORLD).
    pub fn push_fields<'a>(
        &mut self,
        of: Option<EntityId>,
        component: usize,
        fields: impl IntoIterator<Item = (usize, &'a Value)>,
    ) {
        self.0.push(if of.is_some() { PRIVATE_FIELDS } else { FIELDS });
        put_sized(&mut self.0, |out| {
            of.iter().for_each(|id| put(out, id));
            put(out, component);
            for (number, value) in fields {
                put(out, number);
                put_sized(out, |out| value.encode(out));
            }
        });
    }

    /// Appends an entity that the player holds, to a private list.
    pub fn push_held(&mut self, id: EntityId, prefab: PrefabId, holder: EntityId, tags: &[TagId]) {
        self.0.push(HELD);
        put_sized(&mut self.0, |out| put(out, (id, prefab, holder, tags)));
    }
}

impl Replica {
    /// What the player holds, in the order that it was taken.
    pub fn held(&self) -> impl Iterator<Item = Held> {
        self.private().all_of(HELD).filter_map(|mut body| {
            let (id, prefab, holder, tag_count): (_, _, _, u64) = body.take().ok()?;
            let tags = (0..tag_count).map(|_| body.take().ok()).collect::<Option<_>>()?;
            Some(Held { id, prefab, holder, tags })
        })
    }

    /// The schema's components on an entity in view, on one that the player holds, or on the [world](EntityId::WORLD).
    pub fn components(&self, id: EntityId) -> BTreeMap<&str, Fields> {
        let public = self.entity(id).into_iter().flat_map(|entity| entity.components.all_of(FIELDS));
        let private = self.private().all_of(PRIVATE_FIELDS);
        let private = private.filter_map(|mut body| (body.take() == Ok(id)).then_some(body));
        let mut components = BTreeMap::<_, Fields>::new();
        for mut body in public.chain(private) {
            let Some(schema) = body.take().ok().and_then(|number: usize| self.schema().components.get(number)) else {
                continue;
            };
            let fields = std::iter::from_fn(|| body.take::<(usize, &[u8])>().ok()).filter_map(|(number, value)| {
                Some((schema.fields.get(number)?.name.clone(), Value::decode(&mut Reader(value)).ok()?))
            });
            components.entry(schema.name.as_str()).or_default().extend(fields);
        }
        components
    }

    /// Any component by name, [built in](BUILT_IN_COMPONENTS) or not. Lengths are in units, health and sanity in points.
    pub fn component(&self, id: EntityId, name: &str) -> Option<Fields> {
        if !BUILT_IN_COMPONENTS.contains(&name) {
            return self.components(id).remove(name);
        }
        let is_own = self.player().is_some_and(|player| player.id == id);
        self.entity(id)?.components.built_in(name).or_else(|| self.private().built_in(name).filter(|_| is_own))
    }
}

impl Components {
    /// One of the [built-in components](BUILT_IN_COMPONENTS) of this list, by name.
    pub fn built_in(&self, name: &str) -> Option<Fields> {
        let whole = |thousandths: u32| Value::Number(f64::from(thousandths) / 1000.0);
        let share = |hundredths: u8| Value::Number(f64::from(hundredths) / 100.0);
        let meter = |current, max| vec![("current", whole(current)), ("max", whole(max))];
        let fields = match name {
            "buff" => self.get().map(|Buff { name, damage_multiplier }| {
                vec![("name", name.into()), ("damage_multiplier", whole(damage_multiplier))]
            }),
            "health" => self.get().map(|Health { current, max }| meter(current, max)),
            "leader" => self.get().map(|Leader(leader)| vec![("leader", leader.into())]),
            "light" => self.get().map(|Light { radius, intensity, falloff, colour }| {
                let colour = Vec::from(colour.map(|channel| Value::from(i32::from(channel))));
                let shares = [("intensity", share(intensity)), ("falloff", share(falloff))];
                [[("radius", whole(radius)), ("colour", colour.into())], shares].concat()
            }),
            "name" => self.get().map(|Name(name)| vec![("name", name.into())]),
            "parent" => self.get().map(|Parent(parent)| vec![("parent", parent.into())]),
            "radius" => self.get().map(|Radius(radius)| vec![("radius", whole(radius.into()))]),
            "torch" => self.get().map(|Torch { on, mode, pose, flame }| {
                let names = [("mode", mode.name().into()), ("pose", pose.name().into())];
                [[("on", on.into()), ("flame", i32::from(flame).into())], names].concat()
            }),
            "sanity" => self.get().map(|Sanity { current, max }| meter(current, max)),
            _ => None,
        };
        Some(fields?.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }
}
