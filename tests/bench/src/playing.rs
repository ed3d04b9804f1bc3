//! Bots that play in a host, with no sockets.

use std::time::{Duration, Instant};

use coldflame_host::{Config, Host, Input, Outputs, SessionId, Start};
use coldflame_protocol::{FrameQueue, Replica};
use coldflame_sim::{Command, World};
use coldflame_stub::bot::{Bot, Mix};

use crate::replication::join;

pub struct Playing {
    pub host: Host,
    /// By session.
    clients: Vec<Client>,
    /// Those of the last tick.
    pub outputs: Outputs,
}

struct Client {
    bot: Bot,
    /// That of the stream which `queue` reads. A change of zone begins another.
    epoch: u64,
    queue: FrameQueue,
    replica: Replica,
}

impl Client {
    fn new(seed: u64) -> Self {
        Self {
            bot: Bot::new(seed, Mix::default()),
            epoch: 0,
            queue: FrameQueue::default(),
            replica: Replica::default(),
        }
    }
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
        let mut config = Config::default();
        config.max_players = u32::MAX;
        let mut host = Host::new(world, config, Start::default());
        let outputs = host.step(Duration::ZERO, (0..bots).map(|seed| join(seed, format!("bot-{seed}"))));
        Self { host, clients: (0..bots).map(Client::new).collect(), outputs }
    }

    /// Gives the time that the host took, without the bots' own.
    pub fn tick(&mut self) -> anyhow::Result<Duration> {
        self.tick_with_newcomers(0)
    }

    /// The same, for a tick in which so many more connect.
    pub fn tick_with_newcomers(&mut self, newcomers: u64) -> anyhow::Result<Duration> {
        for (session, packet) in &self.outputs.packets {
            let Client { epoch, queue, replica, .. } = &mut self.clients[session.0 as usize];
            if std::mem::replace(epoch, packet.epoch) != packet.epoch {
                *queue = FrameQueue::default();
            }
            queue.receive_stream(&packet.stream)?;
            std::iter::from_fn(|| queue.pop()).try_for_each(|frame| replica.apply(&frame, &mut Vec::new()))?;
        }
        let mut inputs = Vec::new();
        for (session, Client { bot, epoch, replica, .. }) in (0..).map(SessionId).zip(&mut self.clients) {
            for action in bot.think(replica, self.host.world().tick()) {
                inputs.push(Input::Act { session, epoch: *epoch, number: 0, action: Ok(action), shown_tick: None });
            }
        }
        for seed in (self.clients.len() as u64..).take(newcomers as usize) {
            inputs.push(join(seed, format!("bot-{seed}")));
            self.clients.push(Client::new(seed));
        }
        let started = Instant::now();
        self.outputs = self.host.step(Duration::ZERO, inputs);
        Ok(started.elapsed())
    }
}
