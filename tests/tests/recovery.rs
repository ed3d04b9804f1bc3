//! Crashes and restarts of the real server, with players in it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_protocol::component::{Leader, Sanity};
use coldflame_stub::Update;
use coldflame_tests::{Player, Process, Server, Setup, Signal, coldflame, eventually, run};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, kill_process, prlimit};

const BOTS: u64 = 20;

fn replay(setup: &Setup, arguments: &[&str]) -> String {
    run(coldflame(["replay", "--data-dir"]).arg(setup.data_dir()).args(arguments), "").success()
}

fn pid(server: &Server) -> Pid {
    Pid::from_raw(server.process.id() as i32).unwrap()
}

fn labels(server: &Server) -> Vec<String> {
    server.entities().iter().filter_map(|entity| Some(entity["label"].as_str()?.to_owned())).collect()
}

/// Takes what the old server still sent, and gives its last tick once the new one's view has come.
fn ride_through(player: &mut Player) -> u64 {
    let mut last_tick = player.replica().tick();
    let rejoined = player.wait_for_update("the client to join again", |_, update| match update {
        Update::Frame(frame) => {
            last_tick = frame.tick;
            None
        }
        Update::Joined(_) => Some(()),
        _ => None,
    });
    rejoined.unwrap();
    player.wait_for_update("a view", |_, update| matches!(update, Update::Frame(_)).then_some(())).unwrap();
    last_tick
}

/// `KILL_ROUNDS=100` gives the long form, and `KILL_SEED` other moments.
#[test]
fn kill_9_loses_at_most_a_second_and_nothing_that_ctl_acknowledged() {
    let variable = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut random = StdRng::seed_from_u64(variable("KILL_SEED", 1));
    let starting = Instant::now();
    let mut server = Setup::default_world().set("storage.snapshot_seconds", 5).set("storage.hash_seconds", 1).start();
    let mut start_time = starting.elapsed();
    let _swarm = Process::start(&mut server.stub(&format!("swarm --clients {BOTS} --for 1h")));
    let mut ann = server.join("ann");
    let (character, acknowledged, mut most_lost) = (ann.id(), Mutex::new(Vec::new()), 0);

    for round in 0..variable("KILL_ROUNDS", 4) {
        let status = eventually("everyone to play", || Some(server.status()).filter(|now| now["players"] == BOTS + 1));
        let fatal_tick = status["tick"].as_u64().unwrap() + random.random_range(0..75);
        let within_tick = Duration::from_micros(random.random_range(0..33_333));
        std::thread::scope(|scope| {
            // Every answer to `ctl` syncs the journal, so half of the rounds leave that to the timer.
            if round % 2 == 1 {
                scope.spawn(|| {
                    let labels = (0..).map(|number| format!("post-{round}-{number}"));
                    let spawn = |label: &String| server.try_ctl(&format!("spawn {label} post 9 9")).status.success();
                    acknowledged.lock().unwrap().extend(labels.take_while(spawn));
                });
                scope.spawn(|| while server.try_ctl("save").status.success() {});
            }
            let _killed_even_on_panic = KillOnDrop(pid(&server));
            ann.wait_for_tick(fatal_tick);
            std::thread::sleep(within_tick);
        });
        server.process.finish();
        let world = replay(&server.setup, &[]);
        let saved_tick: u64 = world.split([' ', ':']).nth(1).unwrap().parse().unwrap();

        if round % 4 >= 2 {
            let mut recovering = Process::start(&mut server.setup.command());
            std::thread::sleep(start_time.mul_f64(random.random_range(0.0..0.9)));
            recovering.signal(Signal::KILL);
            recovering.finish();
        }
        let starting = Instant::now();
        server.restart();
        start_time = start_time.min(starting.elapsed());

        let seen_tick = ride_through(&mut ann);
        most_lost = most_lost.max((seen_tick + 1).saturating_sub(saved_tick));
        assert!(most_lost <= TICKS_PER_SECOND.into(), "round {round}: saw tick {seen_tick}, saved {saved_tick}");
        assert!(ann.replica().tick() > seen_tick, "round {round}: a tick number was used again");
        assert_eq!(ann.id(), character);
        let labels = labels(&server);
        let lost = acknowledged.lock().unwrap().iter().find(|label| !labels.contains(label)).cloned();
        assert_eq!(lost, None, "round {round}");
        assert!(!server.process.log().contains("ERROR"), "round {round}");
    }
    assert_eq!(ann.client.stats().divergences, 0);
    server.terminate().success();
    let verdict = replay(&server.setup, &["--verify"]);
    println!("at most {most_lost} ticks lost; {} acknowledged; {verdict}", acknowledged.lock().unwrap().len());
}

struct KillOnDrop(Pid);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        kill_process(self.0, Signal::KILL).ok();
    }
}

#[test]
fn a_player_rides_through_a_stop_and_a_crash_into_the_same_character() {
    let mut server = Setup::empty_world().start();
    let (mut ann, fingerprint) = (server.join("ann"), server.fingerprint.clone());
    server.ctl_lines("teleport ann 12 -7\nsanity ann 61\nspawn pig pigman 13 -7\nfollow pig ann");
    let pig = ann.wait_for_prefab("pigman");
    ann.wait_until("the pig to follow", |ann| ann.component::<Leader>(pig).is_some());
    let state = |ann: &Player| {
        let sanity = ann.replica().private().get::<Sanity>().map(|sanity| sanity.current);
        (ann.id(), ann.position(ann.id()).to_units(), sanity, ann.component::<Leader>(pig))
    };
    let expected = (ann.id(), [12.0, -7.0], Some(61_000), Some(Leader(ann.id())));
    assert_eq!(state(&ann), expected);

    for is_clean in [true, false] {
        let ended = if is_clean { server.terminate() } else { server.kill() };
        assert_eq!(ended.status.success(), is_clean, "{}", ended.stderr);
        server.restart();
        ride_through(&mut ann);
        assert_eq!((state(&ann), &server.fingerprint), (expected, &fingerprint));
        server.process.wait_for_log("serving;");
        assert_eq!(server.process.log().contains("did not stop cleanly"), !is_clean);
    }
}

#[test]
fn content_edited_after_a_crash_loses_nothing() {
    let setup = Setup::empty_world().file("mine.toml", "[prefabs.statue]").config("content.files = ['mine.toml']");
    let mut server = setup.start();
    server.ctl("spawn david statue 1 2");
    server.kill();
    let server = setup.file("mine.toml", "[prefabs.fountain]").start();
    server.process.wait_for_log("statue");
    server.ctl("spawn trevi fountain 3 4");
    assert_eq!(labels(&server), ["david", "trevi"]);
}

#[test]
fn a_second_server_and_a_damaged_file_are_refused() {
    let setup = Setup::empty_world();
    let mut server = setup.start();
    setup.try_start().unwrap_err().failure(&["in use by another server"]);
    server.ctl("spawn kept post 0 0");
    server.terminate().success();

    let file = setup.data_dir().join("coldflame.db");
    let whole = std::fs::read(&file).unwrap();
    std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    setup.try_start().unwrap_err().failure(&["coldflame.db", "damaged"]);
    assert_eq!(std::fs::read(&file).unwrap(), whole[..whole.len() / 2]);
    std::fs::write(&file, &whole).unwrap();
    assert_eq!(labels(&setup.start()), ["kept"]);
}

#[test]
fn play_goes_on_while_the_disk_is_full_and_saving_resumes() {
    let mut server = Setup::empty_world().config("").start();
    let mut ann = server.join("ann");
    std::fs::write(server.setup.path("coldflame.toml"), "rules.coach.radius = 9").unwrap();
    let unlimited = getrlimit(Resource::Fsize);
    prlimit(Some(pid(&server)), Resource::Fsize, Rlimit { current: Some(0), ..unlimited }).unwrap();
    server.process.wait_for_log("cannot save");
    assert!(server.status()["storage"]["error"].is_string());
    assert!(!server.try_ctl("spawn late post 1 1").status.success(), "ctl acknowledged what is not on disk");
    server.try_ctl("reload").failure(&["rules.coach.radius", "not saved"]);
    ann.wait_for_prefab("post");
    server.join("bob");

    prlimit(Some(pid(&server)), Resource::Fsize, unlimited).unwrap();
    server.process.wait_for_log("works again");
    assert!(server.status()["storage"]["error"].is_null());
    server.kill();
    server.restart();
    assert_eq!(labels(&server), ["late"]);
}

#[test]
fn a_start_says_what_went_with_a_missing_or_damaged_log() {
    let harms: [fn(&std::path::Path); 3] = [
        |_| {},
        |log| std::fs::remove_file(log).unwrap(),
        |log| std::fs::write(log, std::fs::read(log).unwrap().iter().map(|byte| byte | 4).collect::<Vec<_>>()).unwrap(),
    ];
    for (index, harm) in harms.into_iter().enumerate() {
        let mut server = Setup::empty_world().start();
        server.terminate().success();
        server.restart();
        server.ctl("spawn acknowledged post 0 0");
        server.kill();
        harm(&server.setup.data_dir().join("coldflame.db-wal"));
        server.restart();
        let has_lost = labels(&server).is_empty();
        assert_eq!([has_lost, server.terminate().stderr.contains("is lost, with every command")], [index > 0; 2]);
        server.restart();
        assert!(!server.terminate().stderr.contains("ERROR"));
    }
}

#[test]
fn salvage_gets_a_refused_world_going_again() {
    let mut server = Setup::empty_world().start();
    let (setup, fingerprint) = (server.setup.clone(), server.fingerprint.clone());
    server.ctl_lines("spawn kept post 0 0\nban mallory\nban trudy");
    setup.run("salvage").failure(&["in use by another server"]);
    server.terminate().success();
    let file = setup.data_dir().join("coldflame.db");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute("UPDATE records SET value = x'00' WHERE key LIKE '%trudy%'", [])
        .unwrap();
    setup.try_start().unwrap_err().failure(&["damaged", "coldflame salvage"]);

    let report = setup.run("salvage").success();
    assert!(report.contains("lost: some keys, bans or names") && report.contains("salvaged.db"), "{report}");
    std::fs::remove_file(file).unwrap();
    server.restart();
    assert_eq!((labels(&server), &server.fingerprint), (vec!["kept".to_owned()], &fingerprint));
    assert_eq!(server.ctl_json("bans")[0]["name"], "mallory");
}

/// `.ci/run` mounts the disk.
#[test]
#[ignore = "needs a file system of about 12 MB in $SMALL_DISK"]
fn a_lower_limit_starts_a_server_whose_history_has_filled_the_disk() {
    for signal in [Signal::TERM, Signal::KILL] {
        let disk = tempfile::tempdir_in(std::env::var_os("SMALL_DISK").unwrap()).unwrap();
        let setup = Setup::default_world();
        std::os::unix::fs::symlink(disk.path(), setup.data_dir()).unwrap();
        let mut server = setup.start();
        server.ctl("spawn kept post 0 0");
        // Snapshots take nearly all of the room, and the journal takes the rest.
        let spawns = String::from_iter((0..1000).map(|x| format!("spawn _ post {x} 0\n")));
        for filler in ["save", &spawns] {
            let is_refused = |_| !run(&mut server.ctl_command([]), filler).status.success();
            assert!((0..500).any(is_refused), "the disk is too large");
        }
        server.process.signal(signal);
        server.process.finish();
        let server = setup.clone().set("storage.keep_megabytes", 2).start();
        assert!(labels(&server).contains(&"kept".to_owned()));
        server.ctl("save");
        setup.run("replay --verify").success();
    }
}
