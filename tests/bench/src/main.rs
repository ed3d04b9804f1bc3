//! Runs Coldflame and its peers back to back, and prints each figure beside its target. `docs/performance.md` has the
//! method. It needs Linux and two cores, and nothing else should be running.

mod action;
mod arena;
mod bare_quinn;
mod cluster;
mod face;
mod history;
mod large_world;
mod machine;
mod mods;
mod network;
mod one_loop;
mod paths;
mod places;
mod plain_udp;
mod playing;
mod released;
mod replication;
mod replicon;
mod report;
mod sight;
mod stalls;
mod store;
mod thin;
mod village;
mod websocket;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use clap::{Parser, Subcommand, ValueEnum};

use crate::report::Report;

/// The peers get the product's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// End with one line of JSON
    #[arg(long)]
    json: bool,
    /// Run only these groups
    #[arg(long, value_delimiter = ',')]
    only: Vec<Group>,
    #[command(subcommand)]
    child: Option<Child>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// Against bevy_replicon, with no sockets
    Replicon,
    /// Ten times the entities
    Scaling,
    /// Sleeping entities, saving, loading and replay
    LargeWorld,
    /// Reloads and rollbacks of that world
    Stalls,
    /// A mod's call against bare mlua, and what the survival mod costs
    Mods,
    /// Thousands of projectiles in flight
    Action,
    /// 2,000 bots in 250 matches of the example game
    Arena,
    /// The bytes of tiles, and what line of sight costs
    Sight,
    /// A mod's store of a million keys
    Store,
    /// The bytes of a changed label in a mod's window
    Face,
    /// Walls, 250 zones, and making an instance
    Places,
    /// Walkers in a maze that changes
    Paths,
    /// Against bare quinn, the QUIC loop with no game, and plain UDP
    Cpu,
    /// 500 clients on WebSocket against 500 on QUIC
    Websocket,
    /// 1,000 real clients
    Thousand,
    /// Crowds, playing bots, restarts, an idle server and 5 % loss
    Play,
    /// Five minutes of 20 % loss, beside `play`
    BadLink,
    /// Only if named: searches in three days of events
    History,
    /// Only if named: links that carry less than the scene needs
    Thin,
    /// Only if named: 2,000 and 3,000 real clients
    Capacity,
    /// Only if named: against the release's binaries
    Released,
    /// Only if named: a tick and an entity's memory, against the release's
    ReleasedWorld,
    /// Only if named: journeys between 2 and between 32 linked worlds, on PostgreSQL
    Cluster,
}

/// These would take a run past ten minutes.
const ONLY_IF_NAMED: [Group; 6] =
    [Group::History, Group::Thin, Group::Capacity, Group::Released, Group::ReleasedWorld, Group::Cluster];

/// What needs a process of its own.
#[derive(Subcommand)]
enum Child {
    #[command(hide = true)]
    Replicate { others: u32 },
    #[command(hide = true)]
    Instances,
    #[command(hide = true)]
    BareServer(bare_quinn::Traffic),
    #[command(hide = true)]
    BareClients(bare_quinn::Clients),
    #[command(hide = true)]
    LoopServer(bare_quinn::Traffic),
    #[command(hide = true)]
    LoopClients(bare_quinn::Clients),
    #[command(hide = true)]
    PlainServer(bare_quinn::Traffic),
    #[command(hide = true)]
    PlainClients(bare_quinn::Clients),
}

type Measure = fn(&mut Report) -> anyhow::Result<()>;

fn main() -> anyhow::Result<()> {
    let Arguments { json, only, child } = Arguments::parse();
    match child {
        Some(Child::Replicate { others }) => return replication::measure_alone(others),
        Some(Child::Instances) => return places::measure_instances(),
        Some(Child::BareServer(traffic)) => return bare_quinn::serve(traffic),
        Some(Child::BareClients(clients)) => return bare_quinn::connect(clients),
        Some(Child::LoopServer(traffic)) => return one_loop::serve(traffic),
        Some(Child::LoopClients(clients)) => return one_loop::connect(clients),
        Some(Child::PlainServer(traffic)) => return plain_udp::serve(traffic),
        Some(Child::PlainClients(clients)) => return plain_udp::connect(clients),
        None if std::env::var_os("TEST_BIN_DIR").is_none() => return build_and_start_again(),
        None => {}
    }
    let wants = |group| only.contains(&group) || only.is_empty() && !ONLY_IF_NAMED.contains(&group);
    let mut report = Report::default();
    let groups: [(Group, Measure); _] = [
        (Group::Replicon, replication::against_replicon),
        (Group::Scaling, replication::scaling),
        (Group::LargeWorld, large_world::measure),
        (Group::Stalls, stalls::measure),
        (Group::History, history::measure),
        (Group::Mods, mods::measure),
        (Group::Action, action::measure),
        (Group::Arena, arena::measure),
        (Group::Sight, sight::measure),
        (Group::Store, store::measure),
        (Group::Face, face::measure),
        (Group::Places, places::measure),
        (Group::Paths, paths::measure),
        (Group::Cpu, network::against_bare_quinn),
        (Group::Websocket, websocket::measure),
        (Group::Thousand, network::a_thousand_clients),
        (Group::Thin, thin::measure),
        (Group::Capacity, network::capacity),
        (Group::Released, released::measure),
        (Group::ReleasedWorld, released::measure_the_world),
        (Group::Cluster, cluster::measure),
    ];
    groups.into_iter().filter(|(group, _)| wants(*group)).try_for_each(|(_, measure)| measure(&mut report))?;
    // No ratio is measured from here on, so the long run can share the machine.
    let bad_link = wants(Group::BadLink).then(network::start_bad_link).transpose()?;
    if wants(Group::Play) {
        network::play(&mut report)?;
    }
    bad_link.map(|finish| finish(&mut report)).transpose()?;
    println!("{}\n\n{report}", machine::describe());
    if json {
        println!("{}", report.json());
    }
    Ok(())
}

/// The network's benchmarks run the product's own release binaries.
fn build_and_start_again() -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--locked", "--target-dir", "target"]).current_dir(&root);
    ensure!(build.status()?.success(), "the product does not build");
    let mut again = Command::new(std::env::current_exe()?);
    Err(again.args(std::env::args_os().skip(1)).env("TEST_BIN_DIR", root.join("target/release")).exec().into())
}
