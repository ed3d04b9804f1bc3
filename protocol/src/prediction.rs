//! What a client works out ahead of the server: its player's steps, dashes, launches and cooldowns.
//!
//! Start a [`Walker`] from the last frame. For each later tick, have it [obey](Walker::obey) the unanswered actions that
//! are expected in that tick, and then [step](Walker::step). A refused action is answered too, and so drops out.

use crate::collision::{Body, Step, Surroundings};
use crate::component::{Attachment, Clock, Cooldowns, Dash, Facing, Flight};
use crate::schema::{ActionSchema, DashSchema, LaunchSchema, Schema};
use crate::{Action, Entity, Heading, Kind, Obstacle, Position, Replica, Value};

/// What an action does to its player's motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// It walks this way, or stops.
    Steer(Option<Heading>),
    /// It dashes, at a point if one is given.
    Dash(DashSchema, Option<Position>),
}

impl Intent {
    /// That of an action, if it has any.
    pub fn of(action: &Action, schema: &Schema) -> Option<Self> {
        match action {
            Action::Walk(heading) => Some(Self::Steer(Some(*heading))),
            Action::Stop => Some(Self::Steer(None)),
            Action::Do { name, arguments, .. } => {
                let action = schema.actions.iter().find(|action| action.name == *name)?;
                Some(Self::Dash(action.dash?, action.aim(arguments)))
            }
            _ => None,
        }
    }
}

impl ActionSchema {
    /// The point that its dash and its launch are aimed at: the first that it takes, if that was given.
    pub fn aim(&self, arguments: &[Value]) -> Option<Position> {
        arguments.get(self.arguments.iter().position(|argument| argument.kind == Kind::Point)?)?.as_point()
    }
}

/// All that decides an entity's next steps, at the end of some tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Walker {
    /// Where it is.
    pub position: Position,
    /// How far it walks in a tick on plain ground.
    pub speed: u16,
    /// The way that it is walking.
    pub heading: Option<Heading>,
    /// The way that it has been turned.
    pub facing: Option<Step>,
    /// The dash that it is in.
    pub dash: Option<Dash>,
    /// Its size, and whether walls stop it.
    pub body: Body,
}

impl Walker {
    /// The entity as it is in the last frame.
    pub fn of(replica: &Replica, entity: &Entity) -> Self {
        let placement = entity.motion.at(replica.tick());
        let is_carried = entity.components.get::<Attachment>().is_some();
        Self {
            position: placement.position,
            speed: if is_carried { 0 } else { placement.speed },
            heading: placement.heading,
            facing: entity.components.get().map(|Facing(facing)| facing),
            dash: entity.components.get(),
            body: replica.body(entity),
        }
    }

    /// A move of that length towards a point. With none, or its own place: the way that it faces, or walks, or else east.
    pub fn aim(&self, at: Option<Position>, length: u16) -> Step {
        let towards = at.map(|at| Step::between(self.position, at)).filter(|step| *step != Step::NONE);
        match towards.or(self.facing) {
            Some(direction) => direction.with_length(length.into()),
            None => Step::along(self.heading.unwrap_or_default(), length),
        }
    }

    /// Takes an action of the coming tick.
    pub fn obey(&mut self, intent: Intent) {
        match intent {
            Intent::Steer(heading) => self.heading = heading,
            Intent::Dash(DashSchema { speed, ticks }, at) => {
                self.dash = Some(Dash { step: self.aim(at, speed), ticks })
            }
        }
    }

    /// The flight of what it launches in the coming tick, whose number is `tick`.
    pub fn launch(&self, at: Option<Position>, launch: &LaunchSchema, tick: u64) -> Flight {
        Flight { origin: self.position, step: self.aim(at, launch.speed), since: tick.saturating_sub(1) }
    }

    /// Goes on by one tick.
    pub fn step(&mut self, around: &Surroundings<'_>) {
        let around = Surroundings { tiles: around.tiles.filter(|_| self.body.meets(Body::WALL)), ..*around };
        if let Some(Dash { step, ticks }) = self.dash {
            self.position = around.slide(self.position, step, self.body.radius);
            self.dash = (ticks > 1).then(|| Dash { step, ticks: ticks - 1 });
        } else if let Some(heading) = self.heading {
            self.position = around.walk(self.position, heading, self.speed, self.body.radius);
        }
    }
}

impl Entity {
    /// Where it is at the end of a tick, by its [`Flight`] if it has one.
    pub fn position_at(&self, tick: u64) -> Position {
        self.components.get().map_or_else(|| self.motion.at(tick).position, |flight: Flight| flight.at(tick))
    }
}

impl Replica {
    /// The entity's body, or else that of an ordinary walker.
    pub fn body(&self, entity: &Entity) -> Body {
        self.schema().bodies.get(self.prefab_name(entity.prefab)).copied().unwrap_or_default()
    }

    /// What the entity has to walk round: obstacles, and bodies that block, where the last frame has them.
    pub fn obstacles_for(&self, walker: &Entity) -> Vec<Obstacle> {
        let own = self.body(walker);
        let mut all = if own.meets(Body::WALL) { self.obstacles().collect() } else { Vec::new() };
        if self.schema().bodies.values().any(|body| body.blocks) {
            for other in self.entities().filter(|other| other.id != walker.id) {
                let body = self.body(other);
                let gives_way = own.pushes && other.motion.at(self.tick()).speed > 0;
                let is_carried = other.components.get().is_some_and(|Attachment { to, .. }| to == walker.id);
                if body.blocks && own.meets(body.layers) && !gives_way && !is_carried && !self.has_tag(other, "dead") {
                    all.push(Obstacle { position: self.position(other), radius: body.radius });
                }
            }
        }
        all
    }

    /// The first tick in which the player can do the action again, as far as the server has said.
    pub fn ready_tick(&self, action: &str) -> u64 {
        let Some((Cooldowns(all), clock)) = self.private().get().zip(self.private().get::<Clock>()) else { return 0 };
        let ready = all.iter().find(|(name, _)| name == action);
        ready.map_or(0, |(_, time)| time.saturating_add(self.tick()).saturating_sub(clock.time(self.tick())))
    }
}
