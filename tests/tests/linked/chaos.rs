//! Bots go round three worlds while those and their PostgreSQL, each in a network namespace, are killed and cut off.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use coldflame_stub::Identity;
use coldflame_tests::{DEADLINE, Journeys, Namespace, Player, Postgres, Server, Setup, eventually};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::{census, equip, has_character, rows};

const WORLDS: usize = 3;
const BOTS_MAX: usize = 100;
const KINDS_OF_FAULT: usize = 5;
const REST: Duration = Duration::from_millis(500);

/// Set for the copy of the test that has a namespace of its own, so that the machine's network is left alone.
const IS_APART: &str = "CHAOS_IS_APART";

/// The database's comes after the worlds'.
fn address(machine: usize) -> String {
    format!("10.77.0.{}", 10 + machine)
}

fn number(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

struct Cluster {
    worlds: Vec<Server>,
    database: Postgres,
    machines: Vec<Namespace>,
}

impl Cluster {
    fn start() -> Self {
        let hub = ["link add name hub up type bridge", "address add 10.77.0.1/24 dev hub", "link set dev lo up"];
        hub.iter().for_each(|line| Namespace::default().ip(line));
        let machines =
            Vec::from_iter((0..=WORLDS).map(|index| Namespace::on_hub(&format!("link{index}"), &address(index))));
        let database = Postgres::start(format!("{}:5432", address(WORLDS)).parse().unwrap(), machines[WORLDS].clone());
        let world = |index: usize| {
            let setup = Setup::in_ring(&database.url, index, WORLDS).namespace(machines[index].clone());
            let setup = setup.set("network.connections_per_address", 10_000).set("access.new_names_per_hour", 10_000);
            setup.listen(format!("{}:11999", address(index)).parse().unwrap()).start()
        };
        Self { worlds: (0..WORLDS).map(world).collect(), database, machines }
    }

    /// Every kind has its turn. Some outlast a world's heartbeat, and some do not.
    fn break_and_mend(&mut self, turn: usize, dice: &mut StdRng) {
        let (world, length) = (dice.random_range(0..WORLDS), Duration::from_millis(dice.random_range(200..7000)));
        let unplug = |machine| {
            Namespace::default().ip(&format!("link set dev link{machine} nomaster"));
            sleep(length);
            Namespace::default().ip(&format!("link set dev link{machine} master hub"));
        };
        let fault = match turn % KINDS_OF_FAULT {
            0 => {
                self.worlds[world].kill();
                sleep(length);
                self.worlds[world].restart();
                format!("killed w{world}")
            }
            1 => {
                self.database.kill();
                sleep(length);
                self.database.restart();
                "killed the database".into()
            }
            2 => {
                self.machines[WORLDS].ip(&format!("route add blackhole {}", address(world)));
                sleep(length);
                self.machines[WORLDS].ip(&format!("route del blackhole {}", address(world)));
                format!("lost the database's replies to w{world}")
            }
            3 => {
                unplug(world);
                format!("cut off w{world}")
            }
            _ => {
                unplug(WORLDS);
                "cut off the database".into()
            }
        };
        eprintln!("{fault} for {length:.1?}");
    }
}

#[test]
#[ignore = "it needs root and PostgreSQL; JOURNEYS sets its size, and SEED its faults"]
fn nothing_is_lost_or_doubled_and_nobody_is_stuck() {
    if std::env::var_os(IS_APART).is_none() {
        let mut again = Command::new("unshare");
        again.arg("--net").arg(std::env::current_exe().unwrap()).args(["chaos::", "--ignored", "--nocapture"]);
        return assert!(again.env(IS_APART, "1").status().unwrap().success());
    }
    let (wanted, mut dice) = (number("JOURNEYS", 5000), StdRng::seed_from_u64(number("SEED", 1) as u64));
    let (mut cluster, journeys, started) = (Cluster::start(), Journeys::default(), Instant::now());
    let names = Vec::from_iter((0..wanted.div_ceil(10).min(BOTS_MAX)).map(|index| format!("bot{index:04}")));
    let options =
        |world: &Server, index: usize| world.options(&names[index]).identity(Identity::from_seed([index as u8; 32]));
    let join_all = |world: &Server| Vec::from_iter((0..names.len()).map(|index| Player::join(options(world, index))));
    let newcomers = join_all(&cluster.worlds[0]);
    equip(&cluster.worlds[0], &names);
    newcomers.into_iter().for_each(Player::leave);

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let bot = |index| runtime.spawn(journeys.clone().go_round(options(&cluster.worlds[0], index), REST));
    let (mut bots, mut faults) = (Vec::from_iter((0..names.len()).map(bot)), 0);
    while journeys.all().len() < wanted || faults < KINDS_OF_FAULT {
        // Each fault strikes while bots are on their way.
        let (next, since) = (journeys.all().len() + wanted / (5 + wanted / 150), Instant::now());
        while journeys.all().len() < next {
            assert!(since.elapsed() < DEADLINE * 2, "travel has stopped");
            sleep(Duration::from_millis(20));
        }
        cluster.break_and_mend(faults, &mut dice);
        faults += 1;
    }
    // A bot that had given up, or was waiting for ever, would make no more.
    let generations = || Postgres::sql(&cluster.database.url, "SELECT name, generation FROM travellers");
    let before = generations();
    eventually("every bot to travel again", || {
        if let Some(ended) = bots.iter_mut().find(|bot| bot.is_finished()) {
            panic!("a bot has given up: {:?}", runtime.block_on(ended));
        }
        generations().lines().all(|now| before.lines().all(|then| then.trim() != now.trim())).then_some(())
    });
    drop(runtime);

    let worlds = &mut cluster.worlds;
    let is_quiet = |world: &serde_json::Value| world["up"] == true && world["arriving"] == 0;
    eventually("all to have arrived", || rows(worlds[0].ctl_json("worlds")).iter().all(is_quiet).then_some(()));
    let _players = join_all(&worlds[0]);
    assert_eq!(census(&*worlds), names);
    for name in &names {
        assert_eq!(worlds.iter().filter(|world| has_character(world, name)).count(), 1, "{name}");
    }
    for world in worlds {
        assert!(world.status()["cluster"]["travel_refusal"].is_null());
        world.terminate().success();
        world.setup.run("replay --verify").success();
    }
    eprintln!("{} bots, {} journeys, {faults} faults, {:.0?}", names.len(), journeys.all().len(), started.elapsed());
}
