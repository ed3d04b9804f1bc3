//! One world's process and disk.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use coldflame_host::{ClusterInput, Config, Host, Input, JournalEntry, Membership, Outputs, Start};
use coldflame_sim::door::Playback;
use coldflame_sim::{Command, Crossing, RestorePlan, RestoreScope, World};

/// A snapshot, and how many ticks of the journal came before it.
#[derive(Clone)]
pub struct Moment(pub Rc<dyn Fn() -> World>, usize);

/// What outlasts a crash. A copy of it is a backup.
#[derive(Clone)]
pub struct Disk {
    pub snapshots: Vec<Moment>,
    pub journal: Vec<Rc<[Command]>>,
    pub ledger: Vec<Crossing>,
    pub newcomers: BTreeSet<String>,
    /// Empty for a folder that had no world.
    pub save: String,
    pub is_set_aside: bool,
}

impl Disk {
    pub fn replay(&self, Moment(_, from): &Moment, world: &mut World, mut after_tick: impl FnMut(&mut World)) {
        world.set_playback(Playback::Replay);
        for commands in &self.journal[*from..] {
            commands.iter().for_each(|command| drop(world.apply(command).expect("the journal replays")));
            world.advance();
            after_tick(world);
        }
    }

    pub fn world_from(&self, moment: &Moment) -> World {
        let mut world = moment.0();
        self.replay(moment, &mut world, |_| {});
        world
    }
}

pub struct Machine {
    pub name: &'static str,
    pub host: Option<Host>,
    pub disk: Disk,
    /// Counts its starts.
    pub epoch: u64,
    /// For the next tick.
    pub inputs: Vec<Input>,
    unsynced: Vec<JournalEntry>,
}

impl Machine {
    pub fn new(name: &'static str, world: &World) -> Self {
        let disk = Disk {
            snapshots: vec![Moment(Rc::new(world.fork()), 0)],
            journal: Vec::new(),
            ledger: Vec::new(),
            newcomers: BTreeSet::new(),
            save: name.into(),
            is_set_aside: false,
        };
        Self { name, host: None, disk, epoch: 0, inputs: Vec::new(), unsynced: Vec::new() }
    }

    pub fn world(&self) -> &World {
        self.host.as_ref().expect("it runs").world()
    }

    /// No ids are skipped, so those that a crash or a backup has lost are given out again.
    pub fn start(&mut self) {
        self.epoch += 1;
        let (mut start, run) = (Start::default(), self.epoch << 8 | u64::from(self.name.as_bytes()[0]));
        let (ledger, newcomers) = (self.disk.ledger.clone(), self.disk.newcomers.iter().cloned().collect());
        start.cluster = Some(Membership { world: self.name.into(), run, ledger, newcomers });
        let world = self.disk.world_from(self.disk.snapshots.last().unwrap());
        (self.host, self.inputs) = (Some(Host::new(world, Config::default(), start)), Vec::new());
    }

    pub fn crash(&mut self) {
        (self.host, self.unsynced) = (None, Vec::new());
    }

    pub fn tell(&mut self, input: ClusterInput) {
        self.inputs.push(Input::Cluster(Box::new(input)));
    }

    pub fn step(&mut self, now: Duration, skips_syncs: bool) -> Option<Outputs> {
        let mut outputs = self.host.as_mut()?.step(now, std::mem::take(&mut self.inputs));
        if let Some(last) = outputs.journal.ledger.last().filter(|_| skips_syncs) {
            self.tell(ClusterInput::Synced(last.number));
        }
        self.unsynced.push(std::mem::take(&mut outputs.journal));
        Some(outputs)
    }

    pub fn sync(&mut self) {
        let before = self.disk.ledger.len();
        for entry in std::mem::take(&mut self.unsynced) {
            self.disk.journal.push(entry.commands.into());
            self.disk.ledger.extend(entry.ledger);
            for (name, is_one) in entry.newcomers {
                _ = if is_one { self.disk.newcomers.insert(name) } else { self.disk.newcomers.remove(&name) };
            }
        }
        if let Some(last) = self.disk.ledger[before..].last() {
            self.tell(ClusterInput::Synced(last.number));
        }
    }

    /// Call it after a step, as the start has commands of its own.
    pub fn save(&mut self) -> Moment {
        self.sync();
        let moment = Moment(Rc::new(self.world().fork()), self.disk.journal.len());
        self.disk.snapshots.push(moment.clone());
        moment
    }

    pub fn roll_back(&mut self, past: &World) {
        let command = Command::Rollback { snapshot: past.snapshot().encode().into() };
        self.inputs.push(Input::Prepared(Box::new(self.world().preparer().prepare(command).unwrap())));
    }

    /// As the console does it.
    pub fn restore(&mut self, moment: &Moment, scope: RestoreScope) -> Result<(), String> {
        self.sync();
        let mut past = moment.0();
        let mut plan = RestorePlan::new(&mut past, scope)?;
        self.disk.replay(moment, &mut past, |world| plan.follow(world));
        let (command, _) = self.host.as_mut().unwrap().finish_restore(plan)?;
        self.inputs.insert(0, Input::Command(command));
        Ok(())
    }
}
