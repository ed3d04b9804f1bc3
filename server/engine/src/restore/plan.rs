//! A restore while it is being worked out: from the world at its moment, through every step since, to its command.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;

use super::draft::Present;
use super::trace::{Bounds, Trace};
use super::{RestoreScope, Restored, tiles, undo, watch_steps};
use crate::command::Command;
use crate::limits::{RESTORED_ENTITIES_MAX, TRACED_STEPS_MAX};
use crate::save;
use crate::state::{Entity, Installed, Location, Zone, ZoneId};
use crate::text::quoted;
use crate::world::World;
use crate::world::steps::{Entry, Step, Version};

/// A restore that is being worked out.
#[derive(Debug)]
pub struct RestorePlan {
    scope: RestoreScope,
    /// An area's zone as it was at the moment, its centre and its radius.
    area: Option<(Zone, Location, u32)>,
    tick: u64,
    sweeps: u64,
    /// What the world knew of its mechanics at the moment.
    mechanics: OrdMap<String, Installed>,
    remake: bool,
    /// The trace at the moment, and as far as it has come.
    start: Trace,
    trace: Trace,
    /// The steps that have led from the one to the other, or why none can.
    path: Path,
    /// The path as each rollback found it, with that one's tick, as a later rollback can return to there.
    abandoned: Vec<(u64, Path)>,
    /// The players who may be away with something that the trace knows.
    leavers: BTreeSet<String>,
}

type Path = Result<Vec<Arc<Step>>, String>;

impl RestorePlan {
    /// Starts from the world as it was, which from now on notes its steps.
    pub fn new(past: &mut World, scope: RestoreScope) -> Result<Self, String> {
        let (mut members, mut leavers, mut area) = (BTreeMap::new(), BTreeSet::new(), None);
        let (bounds, mut wanted): (_, Vec<_>) = match &scope {
            RestoreScope::Area(centre, radius, zone) => {
                let zone = zone.as_ref().map_or(Ok(ZoneId::MAIN), |name| past.find_zone(name));
                let centre = &zone.map_err(|why| format!("at tick {}, {why}", past.tick()))?.at(*centre);
                area = past.zone(centre.zone).map(|zone| (zone.clone(), *centre, *radius));
                let scenery =
                    past.entities_within(*radius, *centre).filter(|it| past.leader_of(it).is_none() && !it.is_player());
                (Bounds::Area(*centre, *radius), scenery.map(Entity::id).collect())
            }
            RestoreScope::Character(name) => {
                let absent = past.state().absent.get(name);
                let away = Vec::from_iter(past.state().belongings(name));
                for entity in &away {
                    let version = Version::new(past, entity, |id| away.iter().find(|it| it.id == id).map(|it| &***it));
                    // The timers of what is away count from zero.
                    members.insert(entity.id, Version { time: 0, ..version });
                }
                let present = || past.players().find(|player| player.player_name() == Some(name));
                let player = absent.map(Arc::as_ref).or_else(present);
                let player =
                    player.ok_or_else(|| format!("{} had no character at tick {}", quoted(name), past.tick()))?;
                leavers.insert(name.clone());
                (Bounds::Character(player.id), past.companions_of(player).into_iter().chain([player.id]).collect())
            }
        };
        while let Some(id) = wanted.pop() {
            if let Some(entity) = past.table().get(id).filter(|_| !members.contains_key(&id)) {
                members.insert(id, Version::new(past, entity, |id| past.entity(id)));
                wanted.extend(entity.parent.iter().chain(&entity.children).chain(entity.held()));
            }
        }
        watch_steps(past, true);
        let (tick, sweeps, mechanics) = (past.tick(), past.state().sweeps, past.state().mechanics.clone());
        let start = Trace::new(bounds, scope.to_string(), tick, members.into_values().collect());
        let (trace, path) = (start.clone(), Ok(Vec::new()));
        Ok(Self {
            scope,
            area,
            tick,
            sweeps,
            mechanics,
            remake: false,
            start,
            trace,
            path,
            abandoned: Vec::new(),
            leavers,
        })
    }

    /// Says whether what cannot be taken back is made anew, rather than left out.
    #[must_use]
    pub fn remake(self, remake: bool) -> Self {
        Self { remake, ..self }
    }

    /// The tick that it goes back to.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Follows the steps that the world has noted. They have to come straight after those that it followed before.
    pub fn follow(&mut self, world: &mut World) {
        let Some(watch) = &mut world.store.watch else { return };
        for entry in watch.log.drain(..) {
            match entry {
                Entry::Step(step) => self.follow_step(step),
                Entry::Left(name) => _ = self.leavers.insert(name),
                Entry::Rollback { tick, to } => self.follow_rollback(tick, to),
            }
        }
        if watch.has_overflowed {
            self.path = Err("the world changes too quickly to follow; `pause` it, and try again".into());
        }
    }

    fn follow_step(&mut self, step: Step) {
        let Ok(path) = &mut self.path else { return };
        if self.trace.follow(&step) {
            path.push(Arc::new(step));
        }
        if path.len() > TRACED_STEPS_MAX {
            self.path =
                Err("too much has happened there since; give a smaller area or a later moment, or `rollback`".into());
        }
    }

    fn follow_rollback(&mut self, tick: u64, to: u64) {
        let unrelated = format!(
            "at tick {tick} the world was rolled back to before then, so the present does not follow from tick {}; \
             give a moment up to tick {to} or after tick {tick}",
            self.tick
        );
        self.abandoned.push((tick, std::mem::replace(&mut self.path, Err(unrelated))));
        if let Some((_, path)) = self.abandoned.iter().find(|(at, _)| *at >= to).filter(|_| to >= self.tick) {
            (self.path, self.trace) = (path.clone(), self.start.clone());
        }
        if let Ok(path) = &mut self.path {
            path.retain(|step| step.id.tick < to);
            path.iter().for_each(|step| _ = self.trace.follow(step));
        }
    }

    /// Follows the last steps, and gives the command to apply next, with what it will change. It changes nothing itself.
    pub fn finish(mut self, world: &mut World) -> Result<(Command, Restored), String> {
        self.follow(world);
        watch_steps(world, false);
        self.path?;
        if world.state().sweeps != self.sweeps {
            return Err("prefabs and tags have been numbered anew since then, so only `rollback` can go back".into());
        }
        for mechanic in world.registry.mechanics.iter().filter(|mechanic| mechanic.migrates()) {
            let earlier = self.mechanics.get(&mechanic.name).map_or("", |known| &known.version);
            if !earlier.is_empty() && earlier != mechanic.version {
                return Err(format!(
                    "{} has migrated from version {earlier} since then; give a later moment, or `rollback`",
                    quoted(&mechanic.name)
                ));
            }
        }
        let (present, character) = (Present::of(world, &self.leavers), self.trace.character());
        if character.is_some_and(|id| present.entity(id).is_none()) {
            return Err("that character has been ended for good since then, or is in another world".into());
        }
        let mut undone = undo::undo(&self.trace, &present, self.remake);
        if let Some((then, centre, radius)) = &self.area {
            world.zone(centre.zone).ok_or("that zone has been removed since then, so only `rollback` can go back")?;
            tiles::put_back(&mut undone, then, *centre, *radius, self.remake);
        }
        let mut patch = undone.draft.to_patch(character);
        if patch.entities.len() + patch.removed.len() > RESTORED_ENTITIES_MAX {
            return Err(format!(
                "that would change over {RESTORED_ENTITIES_MAX} entities; give a smaller area or a later moment, or `rollback`"
            ));
        }
        let mut restored = Restored::of(&patch, &undone.draft, &self.trace);
        *(if self.remake { &mut restored.remade } else { &mut restored.left_out }) = undone.missing;
        patch.accounts = Some(undone.accounts);
        let changes = save::encode(&patch).into();
        Ok((Command::Restore { scope: self.scope.to_string(), tick: self.tick, changes }, restored))
    }
}
