//! A world that keeps its own journal, so that it can be restored with no server.

use coldflame_protocol::{EntityId, Position, Value};
use coldflame_sim::encode_commands;
use coldflame_sim::{Command, Entity, HistoryEvent, RestorePlan, RestoreScope, Restored, World, restore};
use coldflame_tests::{survival_world, with_luau};

pub struct Timeline {
    pub world: World,
    pub events: Vec<HistoryEvent>,
    first: Vec<u8>,
    /// One list for each tick that has ended.
    journal: Vec<Vec<Command>>,
}

pub fn area(x: i32, z: i32, radius: u32) -> RestoreScope {
    RestoreScope::Area(Position { x: x * 1000, z: z * 1000 }, radius * 1000, None)
}

pub fn character(name: &str) -> RestoreScope {
    RestoreScope::Character(name.into())
}

impl Timeline {
    /// A world of that preset, with the survival mod.
    pub fn new(preset: &str, seed: u64) -> Self {
        let world = survival_world(preset, seed);
        Self { first: world.snapshot().encode(), world, events: Vec::new(), journal: Vec::new() }
    }

    /// Runs a tick with the command, and says whether that succeeded.
    pub fn tick(&mut self, command: Option<Command>) -> bool {
        let done = command.filter(|command| self.world.apply(command).is_ok());
        self.journal.push(coldflame_sim::mechanics().decode_commands(&encode_commands(done.as_slice())).unwrap());
        let changes = self.world.advance();
        assert_eq!(changes.faults, []);
        self.events.extend(changes.history);
        done.is_some()
    }

    pub fn attempt(&mut self, line: &str) -> bool {
        self.tick(Some(self.world.parse(line).unwrap()))
    }

    /// Runs a tick for each line, which has to succeed, and gives the tick after the last.
    #[track_caller]
    pub fn run(&mut self, lines: &str) -> u64 {
        for line in lines.split(';') {
            assert!(self.attempt(line.trim()), "{line}: {:?}", self.world.apply(&self.world.parse(line).unwrap()));
        }
        self.world.tick()
    }

    pub fn wait(&mut self, ticks: u64) -> u64 {
        (0..ticks).for_each(|_| _ = self.tick(None));
        self.world.tick()
    }

    fn replay(&self, world: &mut World, until: u64) {
        for commands in &self.journal[world.tick() as usize..until as usize] {
            commands.iter().for_each(|command| _ = world.apply(command).unwrap());
            world.advance();
        }
    }

    pub fn world_at(&self, tick: u64) -> World {
        let mut world = World::load(&self.first, with_luau()).unwrap();
        self.replay(&mut world, tick);
        world
    }

    pub fn roll_back(&mut self, tick: u64) {
        assert!(self.tick(Some(Command::Rollback { snapshot: self.world_at(tick).snapshot().encode().into() })));
    }

    pub fn plan(&self, scope: RestoreScope, tick: u64) -> Result<RestorePlan, String> {
        let mut past = self.world_at(tick);
        let mut plan = RestorePlan::new(&mut past, scope)?;
        self.replay(&mut past, self.world.tick());
        assert_eq!(past.hash(), self.world.hash(), "the journal does not lead to the present");
        plan.follow(&mut past);
        Ok(plan)
    }

    /// Restores as a server does, where `meanwhile` is the play that goes on while the plan is made.
    pub fn restore_during(
        &mut self,
        scope: RestoreScope,
        tick: u64,
        meanwhile: impl FnOnce(&mut Self),
    ) -> Result<Restored, String> {
        let plan = self.plan(scope, tick)?;
        restore::watch_steps(&mut self.world, true);
        meanwhile(self);
        let (command, restored) = plan.finish(&mut self.world)?;
        assert!(self.tick(Some(command)));
        Ok(restored)
    }

    /// Gives the tick that undoes it, and what it says.
    #[track_caller]
    pub fn restore(&mut self, scope: RestoreScope, tick: u64) -> (u64, String) {
        (self.world.tick(), self.restore_during(scope, tick, |_| {}).unwrap().to_string())
    }

    #[track_caller]
    pub fn get(&self, name: &str) -> &Entity {
        self.world.find(&name.into()).unwrap()
    }

    pub fn all(&self, prefab: &str) -> Vec<EntityId> {
        self.world.entities().filter(|entity| self.world.prefab_name(entity) == prefab).map(Entity::id).collect()
    }

    /// Makes a stack at a place, and gives its id.
    pub fn scatter(&mut self, prefab: &str, count: u32, x: i32, z: i32) -> u64 {
        self.run(&format!("eval game.component_named('item'):of(game.spawn('{prefab}', {x}, {z})).count = {count}"));
        self.world.last_id()
    }

    /// The stacks that a player or a chest holds, as words.
    #[track_caller]
    pub fn bag(&self, name: &str) -> String {
        let stack = |id: &EntityId| {
            let prefab = self.world.prefab_name(self.world.entity(*id).unwrap());
            format!("{} {prefab}", count_of(&self.world, *id).unwrap())
        };
        let mut stacks = Vec::from_iter(self.get(name).held().iter().map(stack));
        stacks.sort();
        stacks.join(", ")
    }
}

pub fn field(world: &World, id: EntityId, component: &str, name: &str) -> Option<Value> {
    world.components(id).find(|(each, _)| *each == component).map(|(_, fields)| fields[name].clone())
}

pub fn count_of(world: &World, id: EntityId) -> Option<u64> {
    Some(field(world, id, "item", "count")?.as_number()? as u64)
}
