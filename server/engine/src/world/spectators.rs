//! Players who only watch. Nobody sees, finds or touches them, and they go along with another entity or through walls.

use coldflame_protocol::{Components, EntityId, component};

use super::mechanic::{Failure, Game};
use super::{World, motion, sight, zones};
use crate::save::Numbered;
use crate::state::{Entity, Spectator};

impl Entity {
    /// Whether it is a player who has no body.
    #[inline]
    pub fn is_spectator(&self) -> bool {
        self.has::<Spectator>()
    }

    /// What a spectator goes along with.
    #[inline]
    pub fn watching(&self) -> Option<EntityId> {
        self.get::<Spectator>()?.following
    }
}

impl Game<'_> {
    /// Makes the player a spectator who follows that entity, or with `None` moves freely.
    pub fn spectate(&mut self, player: EntityId, following: Option<EntityId>) -> Result<(), Failure> {
        if let Some(id) = following {
            let followed = self.world().carrier(id).ok_or_else(|| format!("entity {id} has gone"))?;
            if followed.id == player || followed.is_spectator() {
                return Err("a spectator cannot be followed; check `is_spectator` first".to_owned().into());
            }
        }
        self.set_spectator(player, Some(Spectator { following }))
    }

    /// Gives the player its body back, where it is or on the nearest free tile.
    pub fn stop_spectating(&mut self, player: EntityId) -> Result<(), Failure> {
        self.set_spectator(player, None)
    }

    fn set_spectator(&mut self, player: EntityId, spectator: Option<Spectator>) -> Result<(), Failure> {
        let has_body = spectator.is_none();
        self.change_a("a player", (player, |_, entity| entity.is_player()), |world| {
            world.set(player, spectator);
            sight::touch_family(world, player);
            catch_up(world, player);
            if has_body {
                zones::moving::free_from_walls(world, player);
            }
        })
    }
}

/// Puts every spectator where what it follows now is.
pub(crate) fn follow(world: &mut World) {
    let Some(spectators) = world.index.by_number.get(&Spectator::NUMBER) else { return };
    for id in Vec::from_iter(spectators.iter().copied()) {
        catch_up(world, id);
    }
}

fn catch_up(world: &mut World, id: EntityId) {
    let Some(spectator) = world.entity(id) else { return };
    let Some(followed) = spectator.watching().and_then(|followed| world.carrier(followed)) else { return };
    if followed.location() != spectator.location() {
        motion::teleport(world, id, followed.location());
    }
}

pub(crate) fn describe_to_player(player: &Entity, out: &mut Components) {
    if let Some(&Spectator { following }) = player.get() {
        out.push(component::Spectator { following });
    }
}
