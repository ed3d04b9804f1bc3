//! The prefab key `body`, and what follows from it.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::collision::{Body, Contact};
use coldflame_protocol::schema::Schema;
use coldflame_protocol::{EntityId, Kind, PrefabId, TICKS_PER_SECOND};
use serde::Deserialize;

use super::parts::{Area, Flying};
use crate::content::{Catalog, Checking, Decimal, Key, Mistake, Name};
use crate::state::Entity;
use crate::text::{check_name, quoted, suggestion};
use crate::world::World;

/// How long a projectile lasts unless its prefab says.
const LIFE: Decimal<60> = Decimal::whole(5);

/// As TOML writes it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BodyKey {
    radius: Option<Decimal<8>>,
    width: Option<Decimal<256>>,
    height: Option<Decimal<256>>,
    contact: Option<Contact>,
    layers: Option<Vec<Name>>,
    hits: Option<Vec<Name>>,
    blocks: bool,
    pushes: bool,
    life: Option<Decimal<60>>,
}

impl BodyKey {
    pub(crate) fn is_area(&self) -> bool {
        self.contact == Some(Contact::Pass)
    }
}

impl Key for BodyKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        let (prefab, layers) = (checking.prefab, Layers::of(checking.catalog));
        checking.require(prefab.radius.is_none(), "cannot be both an obstacle, with a `radius`, and have a `body`")?;
        let slides = self.contact.is_none_or(|contact| contact == Contact::Slide);
        checking.require(slides || !prefab.player, "is a player, whose `contact` can only be \"slide\"")?;
        let is_rectangle = self.width.is_some() && self.height.is_some() && self.radius.is_none();
        checking.require(
            self.width.or(self.height).is_none() || is_rectangle && self.is_area(),
            "can be a rectangle only as an area: with a `width`, a `height`, contact = \"pass\" and no `radius`",
        )?;
        for name in self.layers.iter().chain(&self.hits).flatten() {
            let mistake = |why| (name.clone(), why);
            check_name(name.get_ref()).map_err(mistake)?;
            layers.bit(name.get_ref()).map_err(mistake)?;
        }
        Ok(())
    }
}

/// The names of the layers, by their bits.
#[derive(Debug, Default)]
pub(super) struct Layers(Vec<String>);

impl Layers {
    fn of(catalog: &Catalog) -> Self {
        let named = keys(catalog).flat_map(|(_, key)| key.layers.iter().flatten());
        let named = BTreeSet::from_iter(named.map(|name| name.get_ref().as_str()));
        let built_in = ["wall", "body"];
        let own = named.into_iter().filter(|name| !built_in.contains(name));
        Self(built_in.into_iter().chain(own).map(str::to_owned).collect())
    }

    pub(super) fn bit(&self, name: &str) -> Result<u32, String> {
        let place = self.0.iter().position(|known| known == name).ok_or_else(|| {
            format!("no body is in the layer {}{}", quoted(name), suggestion(name, self.0.iter().map(String::as_str)))
        })?;
        1u32.checked_shl(place as u32).ok_or_else(|| format!("bodies can be in at most {} layers in all", u32::BITS))
    }

    fn mask(&self, names: Option<&Vec<Name>>) -> Option<u32> {
        Some(names?.iter().fold(0, |mask, name| mask | self.bit(name.get_ref()).unwrap_or(0)))
    }
}

fn keys(catalog: &Catalog) -> impl Iterator<Item = (&str, &BodyKey)> {
    catalog.prefab_names().filter_map(|name| Some((name, catalog.prefab(name)?.get()?)))
}

/// A prefab's body, with every default filled in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Build {
    pub(super) body: Body,
    /// Once it is launched, it stops at what it meets and is met by nothing, unless its prefab says otherwise.
    pub(super) in_flight: Body,
    pub(super) life_ticks: u16,
    /// Half of the width and of the height of an area that is a rectangle.
    pub(super) half_sides: Option<(i32, i32)>,
}

impl Build {
    fn new(key: &BodyKey, names: &Layers) -> Self {
        let (mut body, layers) = (Body::default(), names.mask(key.layers.as_ref()));
        body.radius = key.radius.map_or(body.radius, |radius| radius.get() as u16);
        body.contact = key.contact.unwrap_or_default();
        body.layers = layers.unwrap_or(if body.contact == Contact::Pass { 0 } else { Body::BODY });
        body.hits = names.mask(key.hits.as_ref()).unwrap_or(body.hits);
        (body.blocks, body.pushes) = (key.blocks, key.pushes);
        let mut in_flight = body;
        (in_flight.contact, in_flight.layers) = (key.contact.unwrap_or(Contact::Stop), layers.unwrap_or(0));
        let half = |side: Decimal<256>| side.get() as i32 / 2;
        Self {
            body,
            in_flight,
            life_ticks: (key.life.unwrap_or(LIFE).get() * TICKS_PER_SECOND).div_ceil(1000).max(1) as u16,
            half_sides: key.width.map(half).zip(key.height.map(half)),
        }
    }

    fn all(catalog: &Catalog, layers: &Layers) -> BTreeMap<String, Self> {
        keys(catalog).map(|(name, key)| (name.to_owned(), Self::new(key, layers))).collect()
    }
}

impl Default for Build {
    fn default() -> Self {
        Self::new(&BodyKey::default(), &Layers::default())
    }
}

/// What the content in force says of bodies, and the areas that need looking at. None of it is saved.
#[derive(Debug, Default)]
pub(crate) struct Bodies {
    /// By prefab, and empty if none has a body.
    builds: Vec<Option<Build>>,
    pub(super) layers: Layers,
    /// Set if any body blocks or pushes, to the greatest radius of all.
    pub(super) jostling_radius: Option<u16>,
    /// How many of its earlier places a moving body remembers.
    pub(super) trail_ticks: usize,
    /// All that are awake or have something in them, and perhaps more.
    pub(super) areas: BTreeSet<EntityId>,
    /// Whether clients were last told that nothing flies.
    pub(super) was_paused: bool,
}

impl Bodies {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.builds.is_empty()
    }

    pub(crate) fn keeps_trails(&self) -> bool {
        self.trail_ticks > 0
    }

    #[inline]
    pub(super) fn build(&self, prefab: PrefabId) -> Option<&Build> {
        self.builds.get(usize::from(prefab.0))?.as_ref()
    }

    pub(super) fn is_area(&self, prefab: PrefabId) -> bool {
        self.build(prefab).is_some_and(|build| build.body.contact == Contact::Pass)
    }

    /// The entity is new to the index, or has woken.
    #[inline]
    pub(crate) fn note(&mut self, entity: &Entity) {
        if self.is_area(entity.prefab) && !entity.asleep || entity.has::<Area>() {
            self.areas.insert(entity.id);
        }
    }

    /// The body by which the entity moves.
    #[inline]
    pub(super) fn own(&self, entity: &Entity) -> Body {
        if entity.is_spectator() {
            let mut none = Body::default();
            (none.layers, none.hits) = (0, 0);
            return none;
        }
        match (self.build(entity.prefab), entity.has::<Flying>()) {
            (Some(build), true) => build.in_flight,
            (Some(build), false) => build.body,
            (None, true) => Build::default().in_flight,
            (None, false) => Body::default(),
        }
    }
}

/// Works it all out again for other content.
pub(crate) fn take_content(world: &mut World) {
    let layers = Layers::of(world.catalog());
    let by_name = Build::all(world.catalog(), &layers);
    let builds = world.prefab_names().iter().filter(|_| !by_name.is_empty()).map(|name| by_name.get(name).copied());
    let all = || by_name.values().map(|build| build.body);
    let widest = all().map(|body| body.radius).fold(Body::default().radius, u16::max);
    let is_aimed =
        world.registry.actions.values().flatten().map(|(action, _)| action.schema()).any(|action| {
            action.launch.is_some() || action.arguments.iter().any(|argument| argument.kind == Kind::Point)
        });
    let mut bodies = Bodies {
        builds: builds.collect(),
        layers,
        jostling_radius: all().any(|body| body.blocks || body.pushes).then_some(widest),
        trail_ticks: if is_aimed { 1 + super::rewind_ticks(world) as usize } else { usize::from(!by_name.is_empty()) },
        areas: std::mem::take(&mut world.index.bodies.areas),
        was_paused: world.index.bodies.was_paused,
    };
    for (prefab, ids) in (0..).map(PrefabId).zip(&world.index.by_prefab) {
        if bodies.is_area(prefab) && !world.index.bodies.is_area(prefab) {
            bodies.areas.extend(ids);
        }
    }
    world.index.bodies = bodies;
}

/// The body that others meet, if the entity has one. An obstacle is a wall, and one who cannot act is out of play.
#[inline]
pub(super) fn as_met(world: &World, entity: &Entity) -> Option<Body> {
    let mut body = world.index.bodies.own(entity);
    if body.layers == 0 {
        return None;
    }
    if let Some(obstacle) = world.obstacle(entity) {
        (body.radius, body.layers) = (obstacle.radius, Body::WALL);
        return (!world.is_still()).then_some(body);
    }
    let has_one = world.index.bodies.build(entity.prefab).is_some() || entity.is_player() || world.step(entity) > 0;
    (has_one && world.hindrance(entity.id).is_none()).then_some(body)
}

/// The tick's flight of a prefab, if it can be launched.
pub(super) fn launch_speed(catalog: &Catalog, name: &str) -> Result<u16, String> {
    let prefab = catalog.prefab(name).ok_or_else(|| catalog.no_such_prefab(name))?;
    if prefab.player || prefab.step() == 0 {
        return Err(format!(
            "{} cannot be launched: that takes a prefab with a `speed` that is no player",
            quoted(name)
        ));
    }
    Ok(prefab.step())
}

/// Adds the bodies to the schema, and to each launch all that a client needs to show it.
pub(crate) fn describe(catalog: &Catalog, schema: &mut Schema) -> Result<(), String> {
    let builds = Build::all(catalog, &Layers::of(catalog));
    for action in &mut schema.actions {
        let Some(launch) = &mut action.launch else { continue };
        let build = builds.get(&launch.prefab).copied().unwrap_or_default();
        let speed = launch_speed(catalog, &launch.prefab);
        launch.speed = speed.map_err(|why| format!("in the `launch` of the action {}: {why}", quoted(&action.name)))?;
        (launch.ticks, launch.body) = (build.life_ticks, build.in_flight);
    }
    schema.bodies = builds.into_iter().map(|(name, build)| (name, build.body)).collect();
    Ok(())
}
