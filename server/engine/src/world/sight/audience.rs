//! Showing an entity only to some, or through walls.

use coldflame_protocol::EntityId;

use crate::limits::AUDIENCE_MAX;
use crate::state::Audience;
use crate::text::check_name;
use crate::world::World;
use crate::world::mechanic::{Failure, Game};

impl Game<'_> {
    /// Shows the entity and its children only to these players and teams. A player always sees itself.
    pub fn show_to(&mut self, id: EntityId, players: &[EntityId], teams: &[String]) -> Result<(), Failure> {
        if players.len() + teams.len() > AUDIENCE_MAX {
            return Err(
                format!("an entity can be shown to at most {AUDIENCE_MAX} players and teams; use a team").into()
            );
        }
        teams.iter().try_for_each(|team| check_name(team))?;
        let name = |id: &EntityId| {
            let entity = self.world().entity(*id).ok_or_else(|| format!("entity {id} has gone"))?;
            let no_player = || format!("a {} is not a player", self.world().prefab_name(entity));
            entity.is_player().then(|| entity.player_name().unwrap_or_default().to_owned()).ok_or_else(no_player)
        };
        let players = players.iter().map(name).collect::<Result<_, String>>()?;
        self.edit_audience(id, |audience| {
            *audience = Audience { is_limited: true, players, teams: teams.to_vec(), ..*audience };
        })
    }

    /// Undoes [`show_to`](Self::show_to).
    pub fn show_to_all(&mut self, id: EntityId) -> Result<(), Failure> {
        self.edit_audience(id, |audience| {
            *audience = Audience { through_walls: audience.through_walls, ..Audience::default() }
        })
    }

    /// Says whether those who may see the entity do so even where a wall is in the way.
    pub fn show_through_walls(&mut self, id: EntityId, is_shown: bool) -> Result<(), Failure> {
        self.edit_audience(id, |audience| audience.through_walls = is_shown)
    }

    fn edit_audience(&mut self, id: EntityId, change: impl FnOnce(&mut Audience)) -> Result<(), Failure> {
        self.change(|world| {
            let entity = world.entity(id).ok_or_else(|| format!("entity {id} has gone"))?;
            let mut audience = entity.get::<Audience>().cloned().unwrap_or_default();
            change(&mut audience);
            world.set(id, (audience != Audience::default()).then_some(audience));
            touch_family(world, id);
            Ok(())
        })
    }
}

/// Says that who sees the entity, and so its children, may have changed.
pub(crate) fn touch_family(world: &mut World, id: EntityId) {
    let mut family = vec![id];
    while let Some(id) = family.pop() {
        world.touch(id);
        let children = world.entity(id).into_iter().flat_map(|entity| &entity.children);
        family.extend(children.filter(|child| world.entity(**child).is_some_and(|child| child.parent == Some(id))));
    }
}
