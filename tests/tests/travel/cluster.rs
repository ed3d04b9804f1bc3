//! Worlds, their store, and clients that go where they are sent.

use std::collections::BTreeMap;
use std::time::Duration;

use coldflame_host::{Applicant, ClusterInput, Event, Goodbye, Input, Request, SessionId, Verdict};
use coldflame_protocol::CloseReason;
use coldflame_sim::World;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::goods;
use crate::machine::{Disk, Machine};
use crate::rivals::Claimant;
use crate::store::Store;

/// Longer than a tick, so that heartbeats go stale within few of them.
const STEP: Duration = Duration::from_millis(200);

pub const WORLDS: [&str; 3] = ["a", "b", "c"];

fn place_of(world: &str) -> usize {
    WORLDS.iter().position(|each| *each == world).unwrap()
}

/// A part of the protocol that a test can take out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Safeguard {
    Sync,
    Claim,
    Correction,
    Identity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Client {
    pub world: usize,
    session: SessionId,
    pub is_admitted: bool,
}

/// A request on its way to the store.
struct Call {
    world: usize,
    epoch: u64,
    request: Request,
    /// Its world has been told that it failed.
    is_abandoned: bool,
}

pub struct Cluster {
    pub machines: Vec<Machine>,
    pub store: Store,
    pub clients: BTreeMap<String, Client>,
    /// The worlds that cannot reach the store.
    pub is_cut_off: [bool; WORLDS.len()],
    /// The worlds whose password no client has.
    pub is_locked: [bool; WORLDS.len()],
    pub claimants: Vec<Claimant>,
    /// Each with whether it was about a disk other than the world's own.
    pub verdicts: Vec<(Verdict, bool)>,
    /// Of each world, those that were refused or replaced, and that a supervisor may start again.
    pub spare_disks: [Vec<Disk>; WORLDS.len()],
    /// The worlds that another disk has become, until someone takes note.
    pub replaced: Vec<usize>,
    /// Whether disks are slow, and requests and replies are late and get lost.
    pub is_unreliable: bool,
    pub without: Option<Safeguard>,
    pub dice: StdRng,
    pub events: Vec<Event>,
    pub goodbyes: Vec<Goodbye>,
    /// What went wrong with operators' commands.
    pub errors: Vec<String>,
    calls: Vec<Call>,
    last_session: u64,
    pub now: Duration,
}

impl Cluster {
    pub fn new(seed: u64, without: Option<Safeguard>) -> Self {
        Self::of([0, 1, 2].map(|place| goods::new_world(seed * 3 + place)), seed, without)
    }

    pub fn of(worlds: [World; WORLDS.len()], seed: u64, without: Option<Safeguard>) -> Self {
        let mut cluster = Self {
            machines: WORLDS.into_iter().zip(&worlds).map(|(name, world)| Machine::new(name, world)).collect(),
            store: Store { skips_claims: without == Some(Safeguard::Claim), ..Store::default() },
            clients: BTreeMap::new(),
            is_cut_off: Default::default(),
            is_locked: Default::default(),
            claimants: Vec::new(),
            verdicts: Vec::new(),
            spare_disks: Default::default(),
            replaced: Vec::new(),
            is_unreliable: false,
            without,
            dice: StdRng::seed_from_u64(seed),
            events: Vec::new(),
            goodbyes: Vec::new(),
            errors: Vec::new(),
            calls: Vec::new(),
            last_session: 0,
            now: Duration::ZERO,
        };
        cluster.machines.iter_mut().for_each(Machine::start);
        cluster.run(2);
        cluster
    }

    pub fn world(&self, place: usize) -> &World {
        self.machines[place].world()
    }

    pub fn census(&self) -> BTreeMap<String, u64> {
        goods::census(self.machines.iter().map(Machine::world))
    }

    /// Gives lines between semicolons to a world, for its next tick.
    pub fn command(&mut self, world: usize, lines: &str) {
        let grammar = coldflame_sim::mechanics().grammar();
        self.machines[world]
            .inputs
            .extend(lines.split(';').map(|line| Input::Command(grammar.parse(line.trim()).unwrap())));
    }

    pub fn join(&mut self, name: &str, world: usize) {
        self.leave(name);
        if self.machines[world].host.is_some() {
            self.last_session += 1;
            let session = SessionId(self.last_session);
            let mut applicant = Applicant::new(name, "");
            applicant.refusal =
                self.is_locked[world].then(|| Goodbye::new(CloseReason::WrongPassword, "the password is wrong"));
            self.machines[world].inputs.push(Input::Join(session, applicant));
            self.clients.insert(name.into(), Client { world, session, is_admitted: false });
        }
    }

    pub fn leave(&mut self, name: &str) {
        if let Some(client) = self.clients.remove(name) {
            self.machines[client.world].inputs.push(Input::Left(client.session));
        }
    }

    pub fn plays_in(&self, name: &str) -> Option<usize> {
        self.clients.get(name).filter(|client| client.is_admitted).map(|client| client.world)
    }

    pub fn crash(&mut self, world: usize) {
        self.machines[world].crash();
        self.clients.retain(|_, client| client.world != world);
        self.calls.iter_mut().for_each(|call| call.is_abandoned |= call.world == world);
    }

    pub fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            self.now += STEP;
            self.settle_claims();
            (0..WORLDS.len()).for_each(|world| self.step(world));
            std::mem::take(&mut self.calls).into_iter().for_each(|call| self.deliver(call));
        }
    }

    fn goes_wrong(&mut self, one_in: u32) -> bool {
        self.is_unreliable && self.dice.random_ratio(1, one_in)
    }

    fn step(&mut self, world: usize) {
        let (is_disk_slow, machine) = (self.goes_wrong(2), &mut self.machines[world]);
        let Some(outputs) = machine.step(self.now, self.without == Some(Safeguard::Sync)) else { return };
        if !is_disk_slow {
            machine.sync();
        }
        self.calls.extend(outputs.request.map(|request| Call {
            world,
            epoch: machine.epoch,
            request,
            is_abandoned: false,
        }));
        for event in &outputs.events {
            if let Event::TurnedBack { name, to, reason } = event {
                let (name, from, reason) = (name.clone(), WORLDS[world].into(), reason.clone());
                self.machines[place_of(to)].tell(ClusterInput::TurnedBack { name, from, reason });
            }
        }
        self.events.extend(outputs.events);
        self.errors.extend(outputs.outcomes.into_iter().filter_map(|outcome| Some(outcome.err()?.to_string())));
        self.clients.values_mut().for_each(|client| client.is_admitted |= outputs.admitted.contains(&client.session));
        for (session, goodbye) in outputs.closed {
            let Some((name, _)) = self.clients.extract_if(.., |_, client| client.session == session).next() else {
                continue;
            };
            if let Some(to) = &goodbye.destination {
                self.join(&name, place_of(&to.world));
            }
            self.goodbyes.push(goodbye);
        }
    }

    fn deliver(&mut self, mut call: Call) {
        // The database ends the transactions of a process that has gone, long before the next one stops watching.
        if self.claimants.iter().any(|each| each.has_outwaited(call.world, self.now)) {
            return;
        }
        let is_cut_off = self.is_cut_off[call.world];
        let reply = if is_cut_off || self.goes_wrong(20) {
            None
        } else if self.goes_wrong(4) || call.is_abandoned && !self.goes_wrong(5) && self.is_unreliable {
            return self.calls.push(call);
        } else {
            Some(self.store.serve(WORLDS[call.world], call.epoch, &call.request, self.now))
        };
        if !std::mem::replace(&mut call.is_abandoned, true) {
            let reply = reply.filter(|_| !self.goes_wrong(20)).unwrap_or_else(|| Err("the database is away".into()));
            self.machines[call.world].tell(ClusterInput::Reply(reply));
        }
        // It may yet be carried out, or be carried out again.
        if self.goes_wrong(10) {
            self.calls.push(call);
        }
    }
}
