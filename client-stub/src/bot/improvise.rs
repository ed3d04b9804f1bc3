//! Doing any action of the schema, with no idea of what it means.

use coldflame_protocol::schema::{ActionSchema, ArgumentSchema, TargetSchema};
use coldflame_protocol::{Action, Entity, EntityId, Kind, Position, Value};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::sight::Sight;

/// Reading a mod's components is slow, so a bot looks at no more of the nearest entities than this.
const CANDIDATES_MAX: usize = 48;

/// It takes one of so many that fit, or it would keep to a tree that has nothing left.
const TARGETS_MAX: usize = 3;

/// How far off its aim can be on each axis, in thousandths.
const SHAKE: i64 = 1500;

const WORDS: [&str; 6] = ["a", "hello", "north", "red", "Two words", "é👋"];

/// An action, and the entity that the bot has to be within so many thousandths of first.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) action: Action,
    pub(super) approach: Option<(EntityId, u32)>,
}

/// The `wanted` action, or any, with a target and arguments that fit. Unless the bot `may_walk`, the target is in reach.
pub(super) fn plan(sight: &Sight<'_>, wanted: Option<&str>, may_walk: bool, dice: &mut SmallRng) -> Option<Plan> {
    let mut actions = Vec::from_iter(&sight.replica.schema().actions);
    actions.retain(|action| wanted.is_none_or(|name| name == action.name));
    actions.shuffle(dice);
    let mut near = Vec::from_iter(sight.replica.entities().filter(|entity| entity.id != sight.me.id));
    near.sort_by_cached_key(|entity| sight.here.distance_squared(sight.position(entity)));
    near.truncate(CANDIDATES_MAX);
    let stage = Stage { sight, near, may_walk };
    actions.into_iter().find_map(|action| stage.plan(action, dice))
}

/// Where a hand that aims at the place ends up.
pub(super) fn near(place: Position, sight: &Sight<'_>, dice: &mut SmallRng) -> Position {
    place.offset(dice.random_range(-SHAKE..=SHAKE), dice.random_range(-SHAKE..=SHAKE), sight.replica.edge())
}

/// What there is to act on.
struct Stage<'a> {
    sight: &'a Sight<'a>,
    /// The nearest first.
    near: Vec<&'a Entity>,
    may_walk: bool,
}

impl Stage<'_> {
    fn plan(&self, action: &ActionSchema, dice: &mut SmallRng) -> Option<Plan> {
        let (target, approach) = match &action.target {
            None => (None, None),
            Some(wanted) => {
                let id = self.target(wanted, dice)?;
                (Some(id), (!wanted.held).then_some((id, wanted.reach)))
            }
        };
        self.sight.can_do(action, target).then_some(())?;
        let mut arguments = Vec::new();
        for argument in &action.arguments {
            let value = self.argument(argument, target, dice);
            arguments.push(match value {
                _ if argument.optional && dice.random() => Value::Nothing,
                None if argument.optional => Value::Nothing,
                value => value?,
            });
        }
        Some(Plan { action: Action::Do { name: action.name.clone(), target, arguments }, approach })
    }

    fn target(&self, wanted: &TargetSchema, dice: &mut SmallRng) -> Option<EntityId> {
        let Sight { replica, here, .. } = *self.sight;
        let has_component =
            |id: &EntityId| wanted.component.as_ref().is_none_or(|name| replica.component(*id, name).is_some());
        let tag = wanted.tag.as_deref();
        if wanted.held {
            let tagged = replica
                .held()
                .filter(|held| tag.is_none_or(|tag| held.tags.iter().any(|id| replica.tag_name(*id) == tag)));
            return tagged.map(|held| held.id).filter(has_component).choose(dice);
        }
        let reachable = self
            .near
            .iter()
            .take_while(|entity| self.may_walk || here.is_within(wanted.reach, self.sight.position(entity)));
        let tagged = reachable.filter(|entity| tag.is_none_or(|tag| replica.has_tag(entity, tag)));
        tagged.map(|entity| entity.id).filter(has_component).take(TARGETS_MAX).choose(dice)
    }

    fn argument(&self, wanted: &ArgumentSchema, target: Option<EntityId>, dice: &mut SmallRng) -> Option<Value> {
        let replica = self.sight.replica;
        Some(match wanted.kind {
            Kind::Boolean => dice.random::<bool>().into(),
            // Most are counts or offsets, and a few should be what a mod does not expect.
            Kind::Number if dice.random_ratio(3, 4) => dice.random_range(1..=5_i32).into(),
            Kind::Number => (f64::from(dice.random_range(-40..=200_i32)) / 2.0).into(),
            Kind::Point => {
                let mark = self.sight.mark().map_or(self.sight.here, |mark| self.sight.position(mark));
                near(mark, self.sight, dice).into()
            }
            Kind::Entity if wanted.held => replica.held().choose(dice)?.id.into(),
            Kind::Entity => self.near.iter().take(TARGETS_MAX).choose(dice).unwrap_or(&self.sight.me).id.into(),
            Kind::Text if !wanted.choices.is_empty() => wanted.choices.choose(dice)?.as_str().into(),
            Kind::Text => match &wanted.keys_of {
                None => (*WORDS.choose(dice)?).into(),
                Some(field) => {
                    let components = replica.components(target?);
                    let Value::Map(entries) = components.values().find_map(|fields| fields.get(field))? else {
                        return None;
                    };
                    entries.keys().choose(dice)?.as_str().into()
                }
            },
            _ => return None,
        })
    }
}
