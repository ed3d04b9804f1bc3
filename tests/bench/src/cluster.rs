//! Linked worlds on loopback: release binaries and a PostgreSQL with TLS, which share the machine with the bots.

use std::net::TcpListener;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use coldflame_tests::{Journeys, Namespace, Postgres, Server, Setup};
use procfs::process::all_processes;

use crate::machine::cpu_seconds;
use crate::report::{Report, Target};

const SETTLE: Duration = Duration::from_secs(4);
const WINDOW: Duration = Duration::from_secs(15);

/// So many bots, each resting this long between two journeys.
type Load = (usize, Duration);

const LIGHT: Load = (32, Duration::from_secs(1));
const HEAVY: Load = (320, Duration::from_millis(10));

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    [2, 32].into_iter().try_for_each(|count| measure_ring(report, count))
}

fn measure_ring(report: &mut Report, count: usize) -> anyhow::Result<()> {
    let free_address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let database = Postgres::start(free_address, Namespace::default());
    let world = |index| Setup::in_ring(&database.url, index, count).set("network.threads", 1).start();
    let worlds = Vec::from_iter((0..count).map(world));
    let mut add = |key: &str, what: &str, value: f64, target: Target| {
        report.add(&format!("cluster_{count}_{key}"), &format!("{count} linked worlds: {what}"), value, target);
    };

    let idle = watch(&database, &Journeys::default())?;
    let per_world = |total: f64| total / idle.seconds / count as f64;
    add("idle_percent", "an idle one, % of a core of the database", 100.0 * per_world(idle.cpu), Target::None);
    add("idle_log_bytes", "an idle one, bytes of the database's log a second", per_world(idle.log_bytes), Target::None);

    let mut times = travel(&database, &worlds, "walker", LIGHT)?.journeys;
    times.sort();
    let percentile = |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    add("journey_p50_ms", "from a portal to the first view, p50 ms", percentile(50), Target::None);
    add("journey_p99_ms", "from a portal to the first view, p99 ms", percentile(99), Target::AtMost(500.0));

    let busy = travel(&database, &worlds, "runner", HEAVY)?;
    let journeys = busy.journeys.len() as f64;
    add("journeys_per_second", "journeys a second by 320 bots that never rest", journeys / busy.seconds, Target::None);
    add("journey_database_ms", "one of those, ms of the database's CPU", 1000.0 * busy.cpu / journeys, Target::None);
    add("journey_log_bytes", "one of those, bytes of the database's log", busy.log_bytes / journeys, Target::None);
    Ok(())
}

/// What happened in one window.
struct Window {
    seconds: f64,
    /// The database's, as are the bytes.
    cpu: f64,
    log_bytes: f64,
    journeys: Vec<Duration>,
}

fn travel(database: &Postgres, worlds: &[Server], name: &str, (bots, rest): Load) -> anyhow::Result<Window> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let (journeys, starts) = (Journeys::default(), worlds.iter().cycle().take(bots).enumerate());
    let bots = Vec::from_iter(starts.map(|(index, world)| {
        sleep(Duration::from_secs(2) / bots as u32);
        runtime.spawn(journeys.clone().go_round(world.options(&format!("{name}{index}")), rest))
    }));
    let window = watch(database, &journeys)?;
    ensure!(!bots.iter().any(|bot| bot.is_finished()), "a bot has given up");
    ensure!(window.journeys.len() >= bots.len(), "only {} journeys were made", window.journeys.len());
    Ok(window)
}

fn watch(database: &Postgres, journeys: &Journeys) -> anyhow::Result<Window> {
    let log_bytes = || Postgres::sql(&database.url, "SELECT pg_current_wal_lsn() - '0/0'").parse::<f64>();
    sleep(SETTLE);
    let (log, cpu, made, started) = (log_bytes()?, family_cpu(database)?, journeys.all().len(), Instant::now());
    sleep(WINDOW);
    let (seconds, journeys) = (started.elapsed().as_secs_f64(), journeys.all().split_off(made));
    Ok(Window { seconds, journeys, cpu: family_cpu(database)? - cpu, log_bytes: log_bytes()? - log })
}

/// The seconds that all of its processes have run, with those that have ended.
fn family_cpu(database: &Postgres) -> anyhow::Result<f64> {
    let (first, all) =
        (database.process.id(), Vec::from_iter(all_processes()?.filter_map(|each| each.ok()?.stat().ok())));
    let parent = all.iter().find(|stat| stat.pid.cast_unsigned() == first).context("the database has ended")?;
    let children: u64 = all.iter().filter(|stat| stat.ppid == parent.pid).map(|stat| stat.utime + stat.stime).sum();
    let ticks = children + (parent.cutime + parent.cstime).cast_unsigned();
    Ok(cpu_seconds(first)? + ticks as f64 / procfs::ticks_per_second() as f64)
}
