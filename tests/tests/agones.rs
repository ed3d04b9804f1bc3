//! What the server tells its supervisors: a mock of the Agones sidecar, and one of systemd's socket.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixDatagram;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use coldflame_tests::{DEADLINE, Server, Setup, eventually};
use serde_json::{Value, json};
use tokio::net::TcpSocket;

/// What the sidecar has accepted, and the state that it gives for the server.
#[derive(Default)]
struct Seen {
    calls: Vec<(String, Value)>,
    /// The stamp of the last allocation.
    allocation: Option<u32>,
    counter: Value,
}

struct Sidecar(Arc<Mutex<Seen>>);

impl Sidecar {
    /// Starts the server first, and the sidecar only once the server has found it missing.
    fn start_late(setup: Setup) -> (Server, Self) {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let server = setup.variable("AGONES_SDK_HTTP_PORT", socket.local_addr().unwrap().port()).start();
        server.process.wait_for_log("does not answer yet");

        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(async { socket.listen(16)?.into_std() }).unwrap();
        listener.set_nonblocking(false).unwrap();
        let seen = Arc::<Mutex<Seen>>::default();
        let shared = Arc::clone(&seen);
        std::thread::spawn(move || {
            let mut tried = std::collections::BTreeMap::<String, u32>::new();
            for mut stream in listener.incoming().flatten() {
                let Some((call, body)) = read_request(&mut BufReader::new(&stream)) else { continue };
                // The first of each kind of call fails, and every third after it.
                let tries = tried.entry(call.clone()).and_modify(|tries| *tries += 1).or_default();
                let (status, answer) =
                    if tries.is_multiple_of(3) { (503, json!({})) } else { answer(&shared, call, body) };
                let length = answer.to_string().len();
                write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{answer}")
                    .ok();
            }
        });
        (server, Self(seen))
    }

    fn calls(&self, call: &str) -> Vec<Value> {
        self.0.lock().unwrap().calls.iter().filter(|(made, _)| made == call).map(|(_, body)| body.clone()).collect()
    }

    fn wait_for(&self, call: &str, times: usize) {
        eventually(call, || (self.calls(call).len() >= times).then_some(()));
    }

    fn wait_for_counter(&self, count: &str, capacity: &str) {
        let wanted = json!({ "count": count, "capacity": capacity });
        eventually("the counter", || {
            self.calls("PATCH /v1beta1/counters/players").pop().filter(|last| *last == wanted)
        });
    }
}

fn read_request(stream: &mut impl BufRead) -> Option<(String, Value)> {
    let head: Vec<_> = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(stream.take(length.unwrap_or(0))).unwrap_or_default();
    Some((head.first()?.strip_suffix(" HTTP/1.1")?.to_owned(), body))
}

fn answer(seen: &Mutex<Seen>, call: String, body: Value) -> (u16, Value) {
    let mut seen = seen.lock().unwrap();
    let state = if seen.allocation.is_some() { "Allocated" } else { "Ready" };
    let answer = match &*call {
        "GET /gameserver" => json!({
            "object_meta": { "annotations": { "agones.dev/last-allocated": seen.allocation.map(|at| at.to_string()) } },
            "status": {
                "state": state,
                "address": "192.0.2.7",
                "ports": [{ "name": "other", "port": 7001 }, { "name": "game", "port": 7002 }],
                "counters": { "players": seen.counter },
            },
        }),
        "POST /ready" | "POST /health" | "POST /shutdown" if body == json!({}) => json!({}),
        "PUT /metadata/annotation" => json!({}),
        "PATCH /v1beta1/counters/players" => std::mem::replace(&mut seen.counter, body.clone()),
        _ => return (404, json!({})),
    };
    seen.calls.push((call, body));
    (200, answer)
}

#[test]
fn a_late_and_failing_sidecar_hears_the_whole_lifecycle() {
    let (mut server, sidecar) = Sidecar::start_late(Setup::empty_world().config("server.max_players = 8"));
    sidecar.wait_for("POST /ready", 1);
    let annotation = json!({ "key": "fingerprint", "value": server.fingerprint });
    assert_eq!(sidecar.0.lock().unwrap().calls[0], ("PUT /metadata/annotation".into(), annotation));

    let (ann, _bob) = (server.join("ann"), server.join("bob"));
    sidecar.wait_for_counter("2", "8");
    std::fs::write(server.setup.path("coldflame.toml"), "server.max_players = 1").unwrap();
    server.ctl("reload");
    sidecar.wait_for_counter("2", "2");
    ann.leave();
    sidecar.wait_for_counter("1", "1");

    server.ctl("shutdown");
    server.process.wait_for_log("waiting for SIGTERM");
    assert!(server.process.log().contains("saved and stopped"));
    sidecar.wait_for("POST /health", sidecar.calls("POST /health").len() + 1);
    server.terminate().success();
    assert_eq!((sidecar.calls("POST /ready").len(), sidecar.calls("POST /shutdown").len()), (1, 1));
}

#[test]
fn a_server_waits_to_be_allocated_and_is_recycled_if_nobody_then_comes() {
    let (mut server, sidecar) = Sidecar::start_late(Setup::empty_world().set("server.stop_when_empty_seconds", 1));
    sidecar.wait_for("GET /gameserver", 2);
    assert!(sidecar.calls("POST /shutdown").is_empty());
    sidecar.0.lock().unwrap().allocation = Some(1);
    sidecar.wait_for("POST /shutdown", 1);
    server.terminate().success();
}

#[test]
fn players_whom_an_allocation_counted_keep_their_places_for_a_while() {
    let (server, sidecar) = Sidecar::start_late(Setup::empty_world().set("server.max_players", 8));
    sidecar.wait_for_counter("0", "8");
    {
        let mut seen = sidecar.0.lock().unwrap();
        (seen.allocation, seen.counter["count"]) = (Some(1), "3".into());
    }
    let allocated = std::time::Instant::now();
    let _ann = server.join("ann");
    sidecar.wait_for_counter("1", "8");
    assert!(allocated.elapsed().as_secs() >= 15, "the two who never came were given up at once");
}

#[test]
fn browsers_are_sent_to_the_game_servers_own_address_unless_the_settings_name_one() {
    let (server, _sidecar) = Sidecar::start_late(Setup::empty_world().config(""));
    let place = || {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let mut answer = agent.get(format!("http://{}/join.json", server.http)).call().unwrap();
        let answer: Value = answer.body_mut().read_json().unwrap();
        json!([answer["host"], answer["port"]])
    };
    eventually("the assigned address", || (place() == json!(["192.0.2.7", 7002])).then_some(()));
    std::fs::write(server.setup.path("coldflame.toml"), "network.public_host = 'play.example.org'").unwrap();
    server.ctl("reload");
    assert_eq!(place(), json!(["play.example.org", 7002]));
}

#[test]
fn the_journal_is_told_each_lines_level() {
    let setup = Setup::empty_world().arguments(["--paused"]);
    let log = std::fs::File::create(setup.path("log")).unwrap();
    let stream = log.metadata().map(|log| format!("{}:{}", log.dev(), log.ino())).unwrap();
    let mut server = setup.command();
    server.env("JOURNAL_STREAM", &stream).stderr(log).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut running = server.spawn().unwrap();
    eventually("it to serve", || setup.run("health").status.success().then_some(()));
    let second = server.status().unwrap();
    writeln!(running.stdin.take().unwrap(), "shutdown").unwrap();
    assert!(running.wait().unwrap().success() && !second.success());
    let log = std::fs::read_to_string(setup.path("log")).unwrap();
    for (prefix, text) in [("<6>", "making a new world"), ("<4>", "is paused"), ("<3>", "in use by another server")] {
        assert!(log.lines().any(|line| line.starts_with(prefix) && line.contains(text)), "{log}");
    }
    let elsewhere = setup.variable("JOURNAL_STREAM", stream).start().terminate();
    assert!(!elsewhere.stderr.contains("<6>"), "{elsewhere:?}");
}

#[test]
fn systemd_hears_of_readiness_of_life_and_of_the_stop() {
    let setup = Setup::empty_world();
    let socket = UnixDatagram::bind(setup.path("notify")).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    let next = || {
        let mut message = [0; 256];
        let length = socket.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length]).trim().to_owned()
    };
    // systemd names the process that has to feed the watchdog, which a shell can know before it becomes that process.
    let (server, mut shell) = (setup.command(), std::process::Command::new("sh"));
    shell.args(["-c", r#"WATCHDOG_PID=$$ exec "$@""#, "sh"]).arg(server.get_program()).args(server.get_args());
    shell.env_clear().env("NOTIFY_SOCKET", setup.path("notify")).env("WATCHDOG_USEC", "300000");
    let mut process = coldflame_tests::Process::start(&mut shell);

    assert_eq!([next(), next(), next()], ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]);
    process.signal(coldflame_tests::Signal::TERM);
    assert_eq!(std::iter::repeat_with(next).find(|message| message != "WATCHDOG=1").unwrap(), "STOPPING=1");
    socket.shutdown(std::net::Shutdown::Read).unwrap();
    process.finish().success();
}
