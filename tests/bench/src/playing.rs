//! Bots that play in a host, with no sockets.

use std::time::{Duration, Instant};

use coldflame_host::{Config, Host, Input, Outputs, Start};
use coldflame_protocol::{FrameQueue, Replica};
use coldflame_sim::{Command, World};
use coldflame_stub::bot::{Bot, Mix};

use crate::replication::join;

pub struct Playing {
    pub host: Host,
    bots: Vec<(Bot, FrameQueue, Replica)>,
    /// That of every view, as none starts afresh here.
    epoch: u64,
    /// Those of the last tick.
    pub outputs: Outputs,
}

impl Playing {
    /// Brings the bots' characters into the world, for them to connect to.
    pub fn add_characters(world: &mut World, bots: u64) -> anyhow::Result<()> {
        for seed in 0..bots {
            let character = Bot::new(seed, Mix::default()).character().into();
            world.apply(&Command::Join { name: format!("bot-{seed}"), character })?;
        }
        world.advance();
        Ok(())
    }

    /// Runs the tick in which they connect.
    pub fn new(world: World, bots: u64) -> Self {
        let mut host = Host::new(world, Config::default(), Start::default());
        let outputs = host.step(Duration::ZERO, (0..bots).map(|seed| join(seed, format!("bot-{seed}"))));
        let bots = (0..bots).map(|seed| (Bot::new(seed, Mix::default()), FrameQueue::default(), Replica::default()));
        Self { host, bots: bots.collect(), epoch: 0, outputs }
    }

    /// Gives the time that the host took, without the bots' own.
    pub fn tick(&mut self) -> anyhow::Result<Duration> {
        for (session, packet) in &self.outputs.packets {
            let (_, queue, replica) = &mut self.bots[session.0 as usize];
            self.epoch = packet.epoch;
            queue.receive_stream(&packet.stream)?;
            std::iter::from_fn(|| queue.pop()).try_for_each(|frame| replica.apply(&frame, &mut Vec::new()))?;
        }
        let mut inputs = Vec::new();
        for ((bot, _, replica), (session, _)) in self.bots.iter_mut().zip(self.host.sessions()) {
            let actions = bot.think(replica, self.host.world().tick());
            inputs.extend(actions.into_iter().map(|action| Input::Act {
                session,
                epoch: self.epoch,
                number: 0,
                action: Ok(action),
                shown_tick: None,
            }));
        }
        let started = Instant::now();
        self.outputs = self.host.step(Duration::ZERO, inputs);
        Ok(started.elapsed())
    }
}
