//! Sanity, and how dusk, darkness and corpses wear it down.

use std::fmt;

use coldflame_engine::content::{Decimal, Prefab, Reach};
use coldflame_engine::text::Thousandths;
use coldflame_engine::{Apply, CommandError, Done, Entity, Journey, Mechanic, Moment, Rule, Seen, Target, Timer};
use coldflame_engine::{TraceLine, TypedCommand, World, Zone, numbered, numbers};
use coldflame_protocol::component::{self, Phase, Ranges};
use coldflame_protocol::{Components, EntityId, TICKS_PER_SECOND, UNIT};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{corpses, fighting, torches};

/// Sanity counts sixtieths of a thousandth of a point, so that a second's share of a rate per minute is exact.
const PER_THOUSANDTH: u32 = 60;

/// A corpse does its worst up to this distance, and less and less from there to the rules' radius.
const NEXT_TO_CORPSE: u64 = UNIT as u64;

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("sanity")
        .numbers::<Numbers>()
        .typed::<Sanity>("sanity", Journey::Kept)
        .typed_timer(DRAIN)
        .typed_command::<SetSanity>()
        .line(("sanity", "PLAYER VALUE", "set a player's sanity"), |words| {
            let (player, points) = (Target::read(words)?, words.number("VALUE", 0.0..=1e6)?);
            Ok(SetSanity { player, thousandths: (points * 1000.0).round() as u32 }.into())
        })
        .rule(&SanityRule)
}

pub(crate) type SanityPoints = Decimal<10_000>;

numbers!(Numbers {
    sanity.max: Decimal<10_000, 1> = Decimal::whole(200),
    sanity.dusk_per_minute: SanityPoints = Decimal::whole(5),
    sanity.lit_night_per_minute: SanityPoints = Decimal::whole(5),
    sanity.dark_per_minute: SanityPoints = Decimal::whole(50),
    sanity.corpse_per_minute: SanityPoints = Decimal::whole(40),
    sanity.corpse_radius: Reach = Decimal::whole(8),
});

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Sanity {
    amount: u32,
}

numbered!(Sanity = 3 { 1: amount });

const DRAIN: Timer = Timer::new(13, "sanity drain", drain);

#[derive(Debug)]
struct SanityRule;

impl Rule for SanityRule {
    fn equip(&self, world: &World, _: &Prefab, entity: &mut Entity) {
        entity.set(entity.is_player().then(|| Sanity { amount: full(world) }));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::Spawned | Moment::Rejoined | Moment::Resumed) && world.get::<Sanity>(id).is_some() {
            start_draining(world, id);
        }
    }

    fn describe_to_player(&self, world: &World, player: &Entity, _: &mut Ranges, out: &mut Components) {
        if let Some(current) = of(player) {
            out.push(component::Sanity { current, max: max(world).max(current) });
        }
    }

    fn summarise(&self, _: &World, entity: &Entity, out: &mut Map<String, Value>) {
        out.insert("sanity".into(), of(entity).map(|sanity| f64::from(sanity) / 1000.0).into());
    }

    fn trace(&self, _: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        if let Seen::Entity(entity) = seen {
            out.extend(of(entity).map(|sanity| TraceLine::state(6, "sanity", 200, Thousandths(sanity.into()))));
        }
    }
}

/// A player's sanity, in thousandths of a point.
pub fn of(entity: &Entity) -> Option<u32> {
    entity.get().map(|Sanity { amount }| amount / PER_THOUSANDTH)
}

/// The most that a player can have, in thousandths of a point.
pub fn max(world: &World) -> u32 {
    world.numbers::<Numbers>().max.get()
}

fn full(world: &World) -> u32 {
    max(world) * PER_THOUSANDTH
}

pub(crate) fn gain(world: &mut World, id: EntityId, thousandths: u32) {
    let full = full(world);
    if let Some(sanity) = world.get_mut::<Sanity>(id) {
        sanity.amount = sanity.amount.saturating_add(thousandths.saturating_mul(PER_THOUSANDTH)).min(full);
    }
}

pub(crate) fn is_under(world: &World, player: &Entity, percent: u32) -> bool {
    let threshold = u64::from(full(world)) * u64::from(percent);
    player.get::<Sanity>().is_some_and(|sanity| u64::from(sanity.amount) * 100 < threshold)
}

fn start_draining(world: &mut World, id: EntityId) {
    if !world.is_still() {
        world.ensure_timer(id, DRAIN, TICKS_PER_SECOND.into());
    }
}

/// Takes one second's loss.
fn drain(world: &mut World, id: EntityId) {
    let player = world.entity(id).filter(|player| !fighting::is_dead(player) && !player.is_spectator());
    let loss = player.map_or(0, |player| loss_to_darkness(world, player) + loss_to_corpses(world, player));
    if loss > 0
        && let Some(sanity) = world.get_mut::<Sanity>(id)
    {
        sanity.amount = sanity.amount.saturating_sub(loss);
    }
    start_draining(world, id);
}

/// A zone that has a light of its own is as dark as the night below this, in hundredths.
const LIGHT_OF_DAY: u8 = 50;

/// In thousandths a minute.
fn loss_to_darkness(world: &World, player: &Entity) -> u32 {
    let rules = world.numbers::<Numbers>();
    let phase = match world.zone(player.zone()).and_then(Zone::light) {
        Some(LIGHT_OF_DAY..) => Phase::Day,
        Some(_) => Phase::Night,
        None => world.clock().phase(world.tick()),
    };
    match phase {
        Phase::Dusk => rules.dusk_per_minute.get(),
        Phase::Night if torches::is_lit(world, player.location()) => rules.lit_night_per_minute.get(),
        Phase::Night => rules.dark_per_minute.get(),
        _ => 0,
    }
}

/// In thousandths a minute. Only the nearest corpse counts.
fn loss_to_corpses(world: &World, player: &Entity) -> u32 {
    let rules = world.numbers::<Numbers>();
    let corpses =
        world.entities_within(rules.corpse_radius.get(), player.location()).filter(|entity| corpses::is_corpse(entity));
    let (worst, radius) = (rules.corpse_per_minute.get(), u64::from(rules.corpse_radius.get()));
    match corpses.map(|corpse| corpse.position().distance_squared(player.position())).min().map(u64::isqrt) {
        None => 0,
        Some(distance) if distance <= NEXT_TO_CORPSE => worst,
        Some(distance) => (u64::from(worst) * (radius - distance) / (radius - NEXT_TO_CORPSE)) as u32,
    }
}

/// Sets a player's sanity.
#[derive(Clone, Debug, PartialEq)]
pub struct SetSanity {
    /// Whose.
    pub player: Target,
    /// In thousandths of a point.
    pub thousandths: u32,
}

numbered!(SetSanity = 12 { 1: player, 2: thousandths });

impl TypedCommand for SetSanity {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.player]
    }
}

impl fmt::Display for SetSanity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sanity {} {}", self.player, Thousandths(self.thousandths.into()))
    }
}

impl Apply for SetSanity {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let id = world.find_player(&self.player)?;
        if self.thousandths > max(world) {
            return Err(format!("sanity goes from 0 to {}", Thousandths(max(world).into())).into());
        }
        world.set(id, Some(Sanity { amount: self.thousandths * PER_THOUSANDTH }));
        Ok(Done::default())
    }
}
