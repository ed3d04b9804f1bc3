//! What a player's client knows, so that the server reads bindings as that does.

use std::cell::OnceCell;

use coldflame_protocol::interface::{Offer, Source, Stack, offer};
use coldflame_protocol::{BUILT_IN_COMPONENTS, Components, EntityId, Refusal, Value};

use crate::command::CommandError;
use crate::state::Entity;
use crate::world::mechanic::{Visibility, perform};
use crate::world::sight::team_fields;
use crate::world::{World, holding};

pub(super) struct Knowledge<'a> {
    world: &'a World,
    player: &'a Entity,
    /// These are worked out once, as every node of a tree may ask for them.
    stacks: OnceCell<Vec<Stack>>,
    own_components: OnceCell<Components>,
}

impl<'a> Knowledge<'a> {
    pub(super) fn of(world: &'a World, player: &'a Entity) -> Self {
        Self { world, player, stacks: OnceCell::new(), own_components: OnceCell::new() }
    }

    fn held(&self) -> &[Stack] {
        let world = self.world;
        let count = |held: &Entity| {
            let mut components = world.instances(held);
            components.find_map(|(definition, _)| self.field(held.id, &definition.name, "count")?.as_number())
        };
        let stack =
            |it: &Entity| Stack { id: it.id, prefab: world.prefab_name(it).into(), count: count(it).unwrap_or(1.0) };
        self.stacks.get_or_init(|| holding::with_contents(world, self.player).skip(1).map(stack).collect())
    }

    fn own_components(&self) -> &Components {
        self.own_components.get_or_init(|| {
            let mut own = Components::default();
            self.world.own_components(self.player, &mut own);
            own
        })
    }

    fn owns(&self, id: EntityId) -> bool {
        self.world.carrier(id).is_some_and(|carrier| carrier.id == self.player.id)
    }

    fn sees(&self, id: EntityId) -> bool {
        let is_in_view = |entity| perform::is_seen(self.world, self.player.id, entity);
        [EntityId::WORLD, self.player.zone.0].contains(&id)
            || self.owns(id)
            || self.world.entity(id).is_some_and(is_in_view)
    }
}

impl Source for Knowledge<'_> {
    fn player(&self) -> EntityId {
        self.player.id
    }

    fn field(&self, id: EntityId, component: &str, field: &str) -> Option<Value> {
        let world = self.world;
        if !self.sees(id) {
            return None;
        }
        if BUILT_IN_COMPONENTS.contains(&component) {
            let mut sent = Components::default();
            world.public_components(world.entity(id)?, &mut sent);
            let own = || (id == self.player.id).then(|| self.own_components().built_in(component))?;
            return sent.built_in(component).or_else(own)?.remove(field);
        }
        let field = world.registry.find_component(component)?.field(field).ok()?;
        let is_a_mate = |entity| team_fields::is_told(world, self.player, entity);
        let is_sent = match field.visibility {
            Visibility::Public => true,
            Visibility::Owner => self.owns(id),
            Visibility::Team => self.owns(id) || world.entity(id).is_some_and(is_a_mate),
            Visibility::Server => false,
        };
        is_sent.then_some(world.instance(world.subject(id).ok()?, component)?.read(field).clone())
    }

    fn stacks(&self) -> Vec<Stack> {
        self.held().to_vec()
    }

    fn count(&self, prefab: &str) -> f64 {
        Stack::total(self.held(), prefab)
    }

    fn is_near(&self, id: EntityId, range: u32) -> bool {
        let entity = self.world.entity(id).filter(|entity| entity.holder().is_none() && self.sees(id));
        entity.is_some_and(|entity| self.player.location().is_within(range, entity.location()))
    }

    fn name(&self, id: EntityId) -> Option<String> {
        let entity = self.world.entity(id).filter(|_| self.sees(id))?;
        Some(entity.player_name().map_or_else(|| self.label(self.world.prefab_name(entity)), str::to_owned))
    }

    fn label(&self, prefab: &str) -> String {
        self.world.registry.labels.get(prefab).filter(|label| !label.is_empty()).map_or(prefab, |it| it).to_owned()
    }

    fn time(&self) -> u64 {
        self.world.time()
    }
}

/// Refuses an action that the player's client would have hidden or greyed out.
pub(crate) fn check_needs(
    world: &World,
    needs: &[Value],
    player: EntityId,
    target: Option<EntityId>,
) -> Result<(), CommandError> {
    if needs.is_empty() {
        return Ok(());
    }
    let knowledge = Knowledge::of(world, world.entity(player).ok_or(Refusal::Gone)?);
    match offer(needs, target.unwrap_or(player), &knowledge) {
        Offer::Offered => Ok(()),
        Offer::Greyed(why) => Err(CommandError::Declined(why)),
        Offer::Hidden => Err(CommandError::Declined("that cannot be done now".into())),
    }
}
