//! The real host, codec and replicas in one thread, joined by links on virtual time.

use std::time::Duration;

use coldflame_host::{Applicant, Config, Event, Host, Input, Outputs, SessionId, Start};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, Change, CloseReason, EntityId, Refusal, TICKS_PER_SECOND};
use coldflame_sim::{Callbacks, Command, CommandError, Content, Done, World};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::client::Client;
use crate::link::{Faults, Link};
use crate::oracle::Picture;

pub struct Arena {
    pub host: Host,
    pub config: Config,
    pub clients: Vec<Client>,
    /// Clients that the host refused or sent away, and why.
    pub closed: Vec<(String, CloseReason)>,
    /// Of the last tick's commands.
    pub outcomes: Vec<Result<Done, CommandError>>,
    /// Compared, on the clients that have gone.
    pub frames_of_the_gone: u64,
    /// Without the oracle, only the checksums are checked, which is far quicker.
    pub has_oracle: bool,
    /// If set, a second world that is given nothing but the journal.
    pub replayed: Option<World>,
    /// For the next tick.
    inputs: Vec<Input>,
    last_session: u64,
    now: u64,
}

impl Arena {
    pub fn new(world: World) -> Self {
        let (config, clients, closed, outcomes, replayed, inputs) = Default::default();
        Self {
            host: Host::new(world, config, Start::default()),
            config,
            clients,
            closed,
            outcomes,
            frames_of_the_gone: 0,
            has_oracle: true,
            replayed,
            inputs,
            last_session: 0,
            now: 0,
        }
    }

    pub fn of_preset(preset: &str) -> Self {
        Self::new(World::new(Content::built_in(), Callbacks::default(), preset, 1).unwrap())
    }

    pub fn world(&self) -> &World {
        self.host.world()
    }

    /// Hands it to the host in the next tick.
    pub fn input(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// Today's clients, those that offer no features and those that read patches take turns.
    pub fn join(&mut self, name: &str, character: &str, faults: Faults) {
        let with_patches = Features::SCHEMA.with(Features::DENSE_TURNS).with(Features::LATE_ANSWERS);
        let turns = [Features::ALL, Features::default(), with_patches, Features::default()];
        self.join_offering(name, character, faults, turns[self.last_session as usize % turns.len()]);
    }

    pub fn join_offering(&mut self, name: &str, character: &str, faults: Faults, features: Features) {
        self.last_session += 1;
        let (session, mut applicant) = (SessionId(self.last_session), Applicant::new(name, character));
        applicant.features = features;
        let link = Link::new(faults, StdRng::seed_from_u64(self.now << 20 | session.0));
        self.clients.push(Client::new(name, session, applicant.features, link));
        self.input(Input::Join(session, applicant));
    }

    pub fn leave(&mut self, index: usize) {
        let client = self.clients.remove(index);
        self.frames_of_the_gone += client.frames;
        self.input(Input::Left(client.session));
    }

    /// Gives a command for the next tick.
    pub fn command(&mut self, line: &str) {
        self.input(Input::Command(self.world().parse(line).unwrap()));
    }

    /// Runs a tick in which the command makes an entity.
    pub fn spawn(&mut self, line: &str) -> EntityId {
        self.command(line);
        self.tick();
        self.outcomes.pop().unwrap().unwrap().entity.unwrap()
    }

    pub fn roll_back(&mut self, snapshot: &[u8]) {
        self.prepare(Command::Rollback { snapshot: snapshot.into() });
    }

    /// Gives a command for the next tick in the way that the server does a reload or a rollback.
    pub fn prepare(&mut self, command: Command) {
        self.input(Input::Prepared(Box::new(self.world().preparer().prepare(command).unwrap())));
    }

    /// Sends an action up the client's link, and gives its number.
    pub fn act(&mut self, index: usize, action: Action) -> u64 {
        self.act_showing(index, action, None)
    }

    pub fn act_showing(&mut self, index: usize, action: Action, shown_tick: Option<u64>) -> u64 {
        self.clients[index].act(self.now, action, shown_tick)
    }

    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.tick());
    }

    /// Does what the server's tick loop and its connections do.
    pub fn tick(&mut self) {
        let mut inputs = vec![Input::Configure(self.config)];
        inputs.append(&mut self.inputs);
        self.clients.iter_mut().for_each(|client| client.report(self.now, &mut inputs));
        let outputs = self.host.step(Duration::from_secs(self.now) / TICKS_PER_SECOND, inputs);
        self.carry_out(outputs);
        let (world, mut players) = (self.host.world(), self.host.sessions());
        for client in &mut self.clients {
            let (session, player) = players.next().expect("a client has no session");
            assert_eq!(session, client.session);
            if self.has_oracle {
                let picture = Picture::of_world(world, player, client.features, &mut client.sightings);
                client.expect(world.tick() - 1, picture);
            }
            client.receive(self.now);
        }
        assert_eq!(players.next(), None, "a session has no client");
        self.now += 1;
    }

    fn carry_out(&mut self, outputs: Outputs) {
        let Outputs { journal, closed, packets, outcomes, events, .. } = outputs;
        if let Some(world) = &mut self.replayed {
            assert_eq!(world.tick(), journal.tick);
            journal.commands.iter().for_each(|command| drop(world.apply(command).unwrap()));
            world.advance();
        }
        for (session, goodbye) in closed {
            for client in self.clients.extract_if(.., |client| client.session == session) {
                self.frames_of_the_gone += client.frames;
                self.closed.push((client.name, goodbye.reason));
            }
        }
        packets.into_iter().for_each(|(session, packet)| self.link(session).put(packet));
        assert!(!events.iter().any(|event| matches!(event, Event::CommandFailed { .. })), "{events:?}");
        self.outcomes = outcomes;
    }

    fn link(&mut self, session: SessionId) -> &mut Link {
        &mut self.clients.iter_mut().find(|client| client.session == session).unwrap().link
    }

    /// Runs on until every client has applied a frame of this tick or a later one.
    pub fn catch_up(&mut self) {
        let tick = self.world().tick();
        for _ in 0..2000 {
            if self.clients.iter().all(|client| client.replica.tick() >= tick && client.frames > 0) {
                return;
            }
            self.tick();
        }
        panic!("a client never reached tick {tick}");
    }

    pub fn answer(&mut self, index: usize, action: u64) -> Result<Option<String>, Refusal> {
        let mut ticks = (0..2000).flat_map(|_| {
            self.tick();
            self.clients[index].changes.clone()
        });
        let answer = ticks.find_map(|change| match change {
            Change::Answer { number, outcome } if number == action => Some(outcome),
            _ => None,
        });
        answer.expect("the action was never answered")
    }
}
