//! Gathering, eating and crafting, in any mod whose actions have the usual names.

use coldflame_protocol::component::Health;
use coldflame_protocol::schema::ActionSchema;
use coldflame_protocol::{Action, Entity, EntityId};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;

use super::sight::Sight;

/// Reading a mod's components is slow, so a bot looks no farther than this for something to gather.
const GATHERING_DISTANCE: u32 = 20_000;

/// With this many stacks, a bot drops one.
const STACKS_MAX: usize = 10;

/// A bot eats once its health, or any meter that a mod gives it, is under this share.
const APPETITE: f64 = 0.7;

pub(super) fn can_gather(sight: &Sight<'_>) -> bool {
    sight.replica.schema().actions.iter().any(|action| action.name == "gather")
}

/// What would get something from this entity.
pub(super) fn harvest(sight: &Sight<'_>, entity: &Entity) -> Option<Action> {
    let is_near = sight.here.is_within(GATHERING_DISTANCE, sight.position(entity));
    is_near.then(|| action_on(sight, entity.id, &["gather", "pick_up", "butcher"]))?
}

pub(super) fn meal(sight: &Sight<'_>) -> Option<Action> {
    let meal = sight.replica.held().find_map(|held| action_on(sight, held.id, &["eat"]))?;
    let is_hurt = |health: Health| f64::from(health.current) < APPETITE * f64::from(health.max);
    (sight.me.components.get().is_some_and(is_hurt) || is_hungry(sight)).then_some(meal)
}

/// Drops something from a bag that is nearly full, or now and then tries a recipe. Only the server knows what one needs.
pub(super) fn tidy_bag(sight: &Sight<'_>, dice: &mut SmallRng) -> Option<Action> {
    if sight.replica.held().count() >= STACKS_MAX {
        return action_on(sight, sight.replica.held().choose(dice)?.id, &["drop"]);
    }
    let is_recipe = |action: &&ActionSchema| action.group == "Craft" && action.target.is_none();
    let recipe = sight.replica.schema().actions.iter().filter(is_recipe).choose(dice)?;
    dice.random_ratio(1, 4).then(|| order(recipe, None))
}

fn is_hungry(sight: &Sight<'_>) -> bool {
    let own = sight.replica.components(sight.me.id);
    sight.replica.schema().components.iter().any(|component| {
        component.fields.iter().any(|field| {
            let level = own.get(&*component.name).and_then(|fields| fields.get(&field.name)?.as_number());
            level.zip(field.max).is_some_and(|(level, max)| level < APPETITE * max)
        })
    })
}

/// The first action of one of these names that is aimed at a component which the entity has.
fn action_on(sight: &Sight<'_>, id: EntityId, names: &[&str]) -> Option<Action> {
    let components = sight.replica.components(id);
    let fits = |action: &&ActionSchema| {
        let wanted = action.target.as_ref().and_then(|target| target.component.as_deref());
        names.contains(&&*action.name) && wanted.is_some_and(|name| components.contains_key(name))
    };
    Some(order(sight.replica.schema().actions.iter().find(fits)?, Some(id)))
}

fn order(action: &ActionSchema, target: Option<EntityId>) -> Action {
    Action::Do { name: action.name.clone(), target, arguments: Vec::new() }
}
