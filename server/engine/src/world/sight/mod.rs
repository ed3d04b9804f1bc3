//! Who sees what. One rule decides what a client is sent, which events reach it, and what its player can aim at.
//!
//! A client shows its own player ahead of the server, and sight is not worked out anew in every tick. So both the one
//! who looks and what is looked at count as being a few steps to either side, and nobody pops in late round a corner.

mod audience;
pub(crate) mod team_fields;

use coldflame_protocol::collision::{self, Step};
use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{EntityId, Position, WALKER_RADIUS};

pub(super) use self::audience::touch_family;
pub use self::team_fields::TeamFields;
use super::{World, motion, teams};
use crate::limits::{ATTACHMENT_DEPTH_MAX, FAMILY_DEPTH_MAX};
use crate::state::{Audience, Cell, Entity, Location, Spectator, ZoneId};

/// For so many ticks an answer holds, for those that do not [outrun](Figure::pace) it.
pub const REVIEW_TICKS: u64 = 4;

/// How far a client's own player may be ahead of what it has been sent: a round trip of 170 ms.
const LEAD_TICKS: u32 = 5;

/// The longest step that margins allow for, which is 12 units a second. Wider ones would give too much away.
const PACE_MAX: u32 = 400;

/// What a player sees from.
#[derive(Clone, Copy, Debug)]
pub struct Eye<'a> {
    player: &'a Entity,
    /// The player, or what it follows as a spectator.
    subject: &'a Entity,
    team: Option<&'a str>,
    margin: u32,
    /// Where a dash will have taken it by the time that its client hears.
    ahead: Option<Position>,
    walls: Option<&'a Tiles>,
}

/// An entity that not everyone who is near may see.
#[derive(Clone, Copy, Debug)]
pub struct Figure<'a> {
    id: EntityId,
    /// It, or what it belongs to, if that is shown only to some.
    limited_by: Option<(EntityId, &'a Audience)>,
    team: Option<&'a str>,
    position: Position,
    /// `None` for what flies too fast for anyone to notice when it appears.
    margin: Option<u32>,
    pace: u32,
    is_behind_walls: bool,
}

/// A spectator's.
static NOBODY: Audience = Audience { is_limited: true, players: Vec::new(), teams: Vec::new(), through_walls: false };

impl<'a> Figure<'a> {
    /// `None` if nothing can hide the entity.
    #[inline]
    pub fn of(world: &'a World, entity: &'a Entity) -> Option<Self> {
        Self::at(world, entity, entity.location())
    }

    /// The same, if it were somewhere else.
    #[inline]
    pub fn at(world: &'a World, entity: &'a Entity, location: Location) -> Option<Self> {
        let through_walls = || entity.get::<Audience>().is_some_and(|audience| audience.through_walls);
        let is_behind_walls = walls(world, location.zone).is_some() && !through_walls();
        let limited_by = limit(world, entity);
        if !is_behind_walls && limited_by.is_none() {
            return None;
        }
        let step = u32::from(world.placement(entity).speed);
        let pace = step.min(PACE_MAX);
        let radius = world.obstacle(entity).map_or(WALKER_RADIUS, |obstacle| obstacle.radius);
        let margin = (step == pace || entity.is_player()).then(|| u32::from(radius) + pace * REVIEW_TICKS as u32);
        let (id, team, position) = (entity.id, teams::of(world, entity), location.position);
        Some(Self { id, limited_by, team, position, margin, pace, is_behind_walls })
    }

    /// Whether it is shown only to some, wherever it is.
    pub fn is_limited(&self) -> bool {
        self.limited_by.is_some()
    }

    /// How far it can go in each tick without outrunning the answers about it.
    pub fn pace(&self) -> u32 {
        // A step is rounded on each axis.
        self.pace + 1
    }
}

impl<'a> Eye<'a> {
    /// A spectator who follows someone sees what that one does. One who moves freely sees through walls.
    pub fn of(world: &'a World, player: &'a Entity) -> Self {
        let following = player.get::<Spectator>().map(|spectator| spectator.following);
        let followed = following.flatten().and_then(|id| world.carrier(id));
        let subject = followed.filter(|followed| followed.zone == player.zone).unwrap_or(player);
        let walls = walls(world, subject.zone).filter(|_| following != Some(None));
        Self {
            player,
            subject,
            team: teams::of(world, if subject.is_player() { subject } else { player }),
            margin: u32::from(world.step(subject)).min(PACE_MAX) * (REVIEW_TICKS as u32 + LEAD_TICKS),
            ahead: walls.and_then(|walls| {
                let dash = motion::dash_ahead(subject, REVIEW_TICKS as u32 + LEAD_TICKS)?;
                Some(up_to_wall(walls, subject.position, dash))
            }),
            walls,
        }
    }

    /// Whether the player may see it, if it is in view at all.
    pub fn sees(&self, figure: &Figure<'_>) -> bool {
        let is_own = |id| id == self.player.id || id == self.subject.id;
        if is_own(figure.id) {
            return true;
        }
        let is_listed = |audience: &Audience| {
            [self.player, self.subject].into_iter().any(|each| audience.has(each.player_name(), self.team))
        };
        if figure.limited_by.is_some_and(|(owner, audience)| !is_own(owner) && !is_listed(audience)) {
            return false;
        }
        let is_team_mate = self.team.is_some() && self.team == figure.team;
        !figure.is_behind_walls || is_team_mate || self.has_line_to(figure.position, figure.margin)
    }

    /// Whether it is that entity's, or that of one of the team.
    pub(crate) fn is_of(&self, id: EntityId, team: Option<&str>) -> bool {
        id == self.subject.id || team.is_some() && team == self.team
    }

    /// Whether it may see what happens there.
    pub fn sees_place(&self, position: Position) -> bool {
        self.has_line_to(position, Some(WALKER_RADIUS.into()))
    }

    /// Looks straight on, and then along each side of the two margins, which is the way that opens first at a corner.
    fn has_line_to(&self, target: Position, margin: Option<u32>) -> bool {
        let (Some(walls), from) = (self.walls, self.subject.position) else { return true };
        let is_clear = |from, to| collision::can_see(walls, from, to);
        if is_clear(from, target) || self.ahead.is_some_and(|ahead| is_clear(ahead, target)) {
            return true;
        }
        let Some(margin) = margin else { return false };
        let Step { x, z } = Step::between(from, target);
        let length = i64::from(Step { x, z }.length()).max(1);
        let [own, other] = [self.margin, margin].map(|by| {
            let part = |along: i32| (i64::from(along) * i64::from(by) / length) as i32;
            Step { x: -part(z), z: part(x) }
        });
        [1, -1].into_iter().any(|side| {
            let aside = |position, Step { x, z }| up_to_wall(walls, position, Step { x: side * x, z: side * z });
            is_clear(aside(from, own), aside(target, other))
        })
    }
}

fn up_to_wall(walls: &Tiles, from: Position, step: Step) -> Position {
    collision::sweep(walls, from, step, 0, |footing| footing.opaque).map_or(from + step, |impact| impact.at)
}

/// The tiles of a zone in which they hide entities.
#[inline]
pub fn walls(world: &World, zone: ZoneId) -> Option<&Tiles> {
    world.zone(zone).filter(|zone| zone.layout.line_of_sight)?.tiles()
}

/// The nearest of the entity and what it belongs to that is shown only to some.
#[inline]
fn limit<'a>(world: &'a World, entity: &'a Entity) -> Option<(EntityId, &'a Audience)> {
    let owner = |member: &&Entity| world.entity(member.parent.or_else(|| motion::attached_to(member))?);
    // Counted, as a parent can be attached to its own child.
    std::iter::successors(Some(entity), owner).take(FAMILY_DEPTH_MAX + ATTACHMENT_DEPTH_MAX + 1).find_map(|member| {
        let audience = if member.is_spectator() { Some(&NOBODY) } else { member.get::<Audience>() };
        Some((member.id, audience.filter(|audience| audience.is_limited)?))
    })
}

/// Whether the entity is on the ground in the player's view, and not hidden from the player.
pub fn sees(world: &World, player: &Entity, entity: &Entity) -> bool {
    entity.holder().is_none()
        && player.view().is_some_and(|view| view.contains(Cell::of(entity.location())))
        && Figure::of(world, entity).is_none_or(|figure| Eye::of(world, player).sees(&figure))
}
