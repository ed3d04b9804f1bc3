//! A bot at play: one activity after another, each a few lines of "find it, go there, do it".

use std::collections::BTreeMap;

use coldflame_protocol::component::Torch;
use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{Action, Entity, EntityId, Heading, Position};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::improvise::{self, Plan};
use super::legs::Legs;
use super::mix::{Activity, Mix};
use super::sight::Sight;
use super::vault;

/// A blow takes 12 ticks; one more keeps a packet that is early from being refused.
const BLOW_TICKS: u64 = 13;

/// The wait after using or recruiting: longer than a torch's cooldown, and than a slow link takes to show the result.
const HANDLING_TICKS: u64 = 20;

/// The whistle toggles, so a second blow before the first has shown would undo it.
const WHISTLE_TICKS: u64 = 90;

/// How often a bot that is busy looks round for danger.
const LOOKOUT_TICKS: u64 = 18;

/// A hostile creature this near is fought, whatever else was planned.
const DANGER_DISTANCE: u32 = 6000;

/// A place this near has been reached.
const ARRIVAL_DISTANCE: u32 = 4000;

/// How often a bot tries one of the mix's actions on whatever is at hand, in the midst of any activity.
const WHIM_TICKS: u64 = 90;

/// A bot gives up walking to an action's target after this long.
const APPROACH_TICKS: u64 = 300;

/// A recruiter wants this many followers, and with them will take on anything.
const BAND: usize = 3;

const REMARKS: [&str; 8] = [
    "Has anyone seen a vault near here?",
    "Hounds to the north, I think.",
    "I could use another pig.",
    "Who left these torches out?",
    "Back at the spawn point in a minute.",
    "It gets dark early here.",
    "That was close.",
    "Follow me!",
];

#[derive(Clone, Debug)]
pub(super) struct Play {
    mix: Mix,
    activity: Activity,
    /// `None` until the bout has begun.
    bout_ends: Option<u64>,
    legs: Legs,
    target: Option<EntityId>,
    attacker: Option<EntityId>,
    waypoint: Option<Position>,
    /// For each activity, where there last was something to do.
    haunts: BTreeMap<Activity, Position>,
    plan: Option<Plan>,
    /// When it next makes one, whether or not the last is done.
    plan_at: u64,
    hands_free_at: u64,
    whistle_free_at: u64,
    lookout_at: u64,
    whim_at: u64,
}

/// One thought's view of the world, and what comes of it.
struct Turn<'a> {
    sight: &'a Sight<'a>,
    dice: &'a mut SmallRng,
    actions: &'a mut Vec<Action>,
}

impl Turn<'_> {
    fn after(&self, ticks: u64) -> u64 {
        self.sight.tick.saturating_add(ticks)
    }
}

/// The place unless it is a wall, as all is beyond a small map. Then it is any open one that the bot knows of.
fn open_ground(tiles: &Tiles, here: Position, place: Position, dice: &mut SmallRng) -> Position {
    const TRIES: usize = 24;
    const REACH: i64 = 60_000;
    let anywhere = || here.offset(dice.random_range(-REACH..=REACH), dice.random_range(-REACH..=REACH), u32::MAX);
    let mut places = std::iter::once(place).chain(std::iter::repeat_with(anywhere).take(TRIES));
    places.find(|place| !tiles.footing_at(*place).solid).unwrap_or(here)
}

impl Play {
    pub(super) fn new(mix: Mix, activity: Activity) -> Self {
        Self {
            mix,
            activity,
            bout_ends: None,
            legs: Legs::default(),
            target: None,
            attacker: None,
            waypoint: None,
            haunts: BTreeMap::new(),
            plan: None,
            plan_at: 0,
            hands_free_at: 0,
            whistle_free_at: 0,
            lookout_at: 0,
            whim_at: 0,
        }
    }

    pub(super) fn forget(&mut self) {
        *self = Self::new(self.mix.clone(), self.activity.clone());
    }

    pub(super) fn think(&mut self, sight: &Sight<'_>, dice: &mut SmallRng, actions: &mut Vec<Action>) {
        let turn = &mut Turn { sight, dice, actions };
        if self.bout_ends.is_none_or(|end| sight.tick >= end) {
            self.begin_bout(turn);
        }
        if sight.tick >= self.whim_at {
            self.whim_at = turn.after(WHIM_TICKS);
            let whim = self.make_plan(turn, false);
            turn.actions.extend(whim.map(|plan| plan.action));
        }
        let is_busy = self.defend(turn).is_some()
            || match self.activity {
                Activity::Explore | Activity::Chat => None,
                Activity::Torch => self.use_torch(turn).or_else(|| self.solve_vault(turn)),
                Activity::Recruit => self.recruit(turn, BAND).or_else(|| self.hunt(turn)),
                Activity::Coach => self.coach(turn),
                Activity::Hunt => self.hunt(turn),
                Activity::Vault => self.solve_vault(turn),
                Activity::Do(_) => self.improvise(turn),
            }
            .is_some();
        if !is_busy {
            self.roam(turn);
        }
    }

    fn begin_bout(&mut self, turn: &mut Turn<'_>) {
        // The first was chosen before the bot had seen any schema.
        let schema = turn.sight.replica.schema();
        if self.bout_ends.is_some() || !schema.actions.is_empty() {
            self.activity = self.mix.choose(schema, turn.dice);
        }
        self.bout_ends = Some(turn.sight.tick.saturating_add(self.activity.bout_ticks(turn.dice)));
        (self.target, self.plan, self.waypoint) = (None, None, self.haunts.get(&self.activity).copied());
        if self.activity != Activity::Coach {
            self.set_coaching(turn, false);
        }
        if self.activity == Activity::Chat {
            turn.actions.extend(REMARKS.choose(turn.dice).map(|&remark| Action::Chat(remark.into())));
        }
    }

    /// The mix's weights count for each action, not each bout, so that a short run has them all.
    fn make_plan(&self, turn: &mut Turn<'_>, may_walk: bool) -> Option<Plan> {
        let schema = turn.sight.replica.schema();
        let is_action = |activity: &Activity| matches!(activity, Activity::Do(_)) && activity.suits(schema);
        let activity = self.mix.choose_among(turn.dice, is_action)?;
        improvise::plan(turn.sight, activity.action(), may_walk, turn.dice)
    }

    // Each activity gives `None` if there is nothing in view to do it with.

    fn defend(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        let sight = turn.sight;
        let is_threat = |entity: &Entity| {
            sight.here.is_within(DANGER_DISTANCE, sight.position(entity)) && sight.is_prey(entity, false)
        };
        if sight.tick >= self.lookout_at {
            (self.attacker, self.lookout_at) =
                (sight.nearest(is_threat).map(|entity| entity.id), turn.after(LOOKOUT_TICKS));
        }
        self.strike(turn, sight.replica.entity(self.attacker?).filter(|entity| is_threat(entity))?);
        Some(())
    }

    fn hunt(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        let has_band = turn.sight.followers() >= BAND;
        let prey = self.aim(turn.sight, |entity| turn.sight.is_prey(entity, has_band))?;
        self.strike(turn, prey);
        Some(())
    }

    fn recruit(&mut self, turn: &mut Turn<'_>, wanted: usize) -> Option<()> {
        (turn.sight.followers() < wanted).then_some(())?;
        let recruit = self.aim(turn.sight, |entity| turn.sight.is_recruit(entity))?;
        self.handle(turn, recruit, Action::Recruit(recruit.id));
        Some(())
    }

    fn coach(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        if !turn.sight.replica.has_tag(turn.sight.me, "coach") {
            return self.hunt(turn);
        }
        self.set_coaching(turn, true);
        if turn.sight.followers() == 0 {
            return self.recruit(turn, 1);
        }
        self.hunt(turn)
    }

    fn use_torch(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        let torch = self.aim(turn.sight, |entity| turn.sight.is_loose_torch(entity))?;
        let is_on = torch.components.get().is_some_and(|torch: Torch| torch.on);
        // One that was on is turned off and on again, so that bots leave the world lit.
        if self.handle(turn, torch, Action::Use(torch.id)) && !is_on {
            self.bout_ends = Some(turn.after(HANDLING_TICKS));
        }
        Some(())
    }

    fn solve_vault(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        let sight = turn.sight;
        let vault = self.aim(sight, |entity| sight.is_open_vault(entity))?;
        let Some(torches) = vault::torches_to_use(sight, vault) else {
            return (!self.reach(turn, vault, ARRIVAL_DISTANCE)).then_some(());
        };
        let torch = torches.into_iter().min_by_key(|torch| sight.here.distance_squared(sight.position(torch)))?;
        self.handle(turn, torch, Action::Use(torch.id));
        Some(())
    }

    fn improvise(&mut self, turn: &mut Turn<'_>) -> Option<()> {
        let sight = turn.sight;
        if sight.tick >= self.plan_at {
            self.plan = self.make_plan(turn, true);
            self.plan_at = turn.after(if self.plan.is_some() { APPROACH_TICKS } else { HANDLING_TICKS });
        }
        let Plan { action, approach } = self.plan.take()?;
        let target = approach.and_then(|(id, reach)| Some((sight.replica.entity(id)?, reach)));
        if target.is_some_and(|(target, reach)| !self.reach(turn, target, reach)) {
            self.plan = Some(Plan { action, approach });
            return Some(());
        }
        self.plan_at = turn.after(HANDLING_TICKS);
        // Its target may have gone on the way.
        if target.is_some() == approach.is_some() {
            turn.actions.push(action);
        }
        Some(())
    }

    /// Walks from one place to the next, and now and then back towards the origin, where the others are.
    fn roam(&mut self, turn: &mut Turn<'_>) {
        let Sight { here, replica, .. } = *turn.sight;
        let waypoint =
            self.waypoint.filter(|&waypoint| !here.is_within(ARRIVAL_DISTANCE, waypoint)).unwrap_or_else(|| {
                let homewards = turn.dice.random_ratio(1, 5);
                let heading =
                    if homewards { Heading::towards(here, Position::default()) } else { Heading(turn.dice.random()) };
                let (x, z) = heading.step(turn.dice.random_range(20_000..80_000));
                let place = here.offset(x, z, replica.edge());
                replica.tiles().map_or(place, |tiles| open_ground(tiles, here, place, turn.dice))
            });
        self.waypoint = Some(waypoint);
        self.legs.go(waypoint, turn.sight, turn.dice, turn.actions);
    }

    /// Keeps to the target while it is still wanted, and otherwise takes the nearest that is.
    fn aim<'a>(&mut self, sight: &Sight<'a>, wanted: impl Fn(&Entity) -> bool) -> Option<&'a Entity> {
        let kept = self.target.and_then(|id| sight.replica.entity(id)).filter(|entity| wanted(entity));
        let target = kept.or_else(|| sight.nearest(wanted))?;
        self.target = Some(target.id);
        self.haunts.insert(self.activity.clone(), sight.position(target));
        Some(target)
    }

    /// Walks up to `entity`, and says whether it is there. The margin is for a server that sees the two a bit apart.
    fn reach(&mut self, turn: &mut Turn<'_>, entity: &Entity, range: u32) -> bool {
        let goal = turn.sight.position(entity);
        let is_there = turn.sight.here.is_within(range - range / 16, goal);
        if is_there {
            self.legs.stop(turn.actions);
        } else {
            self.legs.go(goal, turn.sight, turn.dice, turn.actions);
        }
        is_there
    }

    fn strike(&mut self, turn: &mut Turn<'_>, prey: &Entity) {
        if self.reach(turn, prey, turn.sight.ranges().attack) && turn.sight.tick >= self.hands_free_at {
            turn.actions.push(Action::Attack(prey.id));
            self.hands_free_at = turn.after(BLOW_TICKS);
        }
    }

    /// Goes to `entity`, and says whether it has now done `action`.
    fn handle(&mut self, turn: &mut Turn<'_>, entity: &Entity, action: Action) -> bool {
        let can = self.reach(turn, entity, turn.sight.ranges().interact)
            && turn.sight.tick >= self.hands_free_at
            && !turn.sight.replica.has_tag(entity, "cooldown");
        if can {
            turn.actions.push(action);
            self.hands_free_at = turn.after(HANDLING_TICKS);
        }
        can
    }

    fn set_coaching(&mut self, turn: &mut Turn<'_>, wanted: bool) {
        if turn.sight.replica.has_tag(turn.sight.me, "coaching") != wanted && turn.sight.tick >= self.whistle_free_at {
            turn.actions.push(Action::Whistle);
            self.whistle_free_at = turn.after(WHISTLE_TICKS);
        }
    }
}
