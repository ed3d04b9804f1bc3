//! The HTTP API, its guards, and the probes.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use coldflame_tests::{DEADLINE, Server, Setup, eventually};
use serde_json::{Value, json};

const TOKEN: &str = "a-token-for-the-tests";
const BEARER: &str = "Authorization: Bearer a-token-for-the-tests";
const SPAWN: &str = r#"{"commands": ["spawn _ rock 0 0"]}"#;

fn setup() -> Setup {
    Setup::empty_world().file("token", format!("{TOKEN}\r\n")).set("http.token_file", "token")
}

/// Written by hand, as no client library sends whatever `Host` it is told to. Gives the status and the body.
fn ask(address: SocketAddr, request: &str, headers: &[&str], body: &str) -> (u16, String) {
    let host = (!headers.iter().any(|header| header.starts_with("Host:"))).then(|| format!("Host: {address}"));
    let head: String = headers.iter().copied().chain(host.as_deref()).map(|header| format!("{header}\r\n")).collect();
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    let whole =
        format!("{request} HTTP/1.1\r\n{head}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    // A server that refuses early may close before the rest has been written or read.
    stream.write_all(whole.as_bytes()).ok();
    stream.read_to_end(&mut answer).ok();
    let answer = String::from_utf8_lossy(&answer);
    let (head, body) = answer.split_once("\r\n\r\n").expect("an answer");
    (head[9..12].parse().unwrap(), body.to_owned())
}

fn get(server: &Server, path: &str) -> (u16, String) {
    ask(server.http, &format!("GET {path}"), &[], "")
}

fn post(server: &Server, headers: &[&str], body: &str) -> (u16, String) {
    ask(server.http, "POST /api/commands", headers, body)
}

fn metric(server: &Server, name: &str) -> Option<f64> {
    get(server, "/metrics").1.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
}

#[test]
fn each_command_of_a_request_gets_its_own_result() {
    let server = setup().start();
    let (status, body) = post(&server, &[BEARER], r#"{"commands": ["kill nobody", "", "spawn _ rock 0 0"]}"#);
    let results = json!([
        { "ok": false, "error": "there is no entity `nobody`" },
        { "ok": true },
        { "ok": true, "text": "ok: entity 1", "data": { "id": 1 } },
    ]);
    assert_eq!((status, serde_json::from_str(&body).unwrap()), (200, json!({ "results": results })));
    let status: Value = serde_json::from_str(&ask(server.http, "GET /api/status", &[BEARER], "").1).unwrap();
    assert_eq!(status["entities"], 1);
}

#[test]
fn nothing_is_done_or_shown_without_the_token() {
    let mut server = setup().start();
    let near_misses = [format!("{BEARER}x"), BEARER[..BEARER.len() - 1].into(), BEARER.replace("Bearer", "Basic")];
    for header in near_misses.iter().map(String::as_str).chain(["Authorization: Bearer ", "Accept: */*"]) {
        assert_eq!(post(&server, &[header], SPAWN).0, 401, "{header}");
    }
    assert_eq!(get(&server, &format!("/api/status?token={TOKEN}")).0, 401);
    assert!(server.entities().is_empty());
    let control_file = server.setup.data_dir().join("control.json");
    assert_eq!(control_file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(server.ctl("map").contains("#token="));
    assert!(!server.terminate().stderr.contains(TOKEN));
    assert!(!control_file.exists());
}

#[test]
fn another_sites_page_is_refused_even_with_the_token() {
    let server = setup().set("http.allowed_hosts", "ops.example").start();
    let own = format!("Origin: http://{}", server.http);
    for headers in [
        &["Host: evil.example"][..],
        &["Host: localhost.evil.example"],
        &["Host: evil.example", "Origin: http://evil.example"],
        &["Origin: http://evil.example"],
        &["Origin: http://127.0.0.1:1"],
        &["Origin: null"],
    ] {
        assert_eq!(post(&server, &[headers, &[BEARER]].concat(), SPAWN).0, 403, "{headers:?}");
    }
    assert!(server.entities().is_empty());
    for headers in
        [&[&*own][..], &["Host: localhost:8"], &["Host: [::1]"], &["Host: OPS.example", "Origin: https://ops.example"]]
    {
        assert_eq!(post(&server, &[headers, &[BEARER]].concat(), SPAWN).0, 200, "{headers:?}");
    }
}

#[test]
fn a_body_that_is_too_large_or_not_understood_is_refused_whole() {
    let server = setup().start();
    let too_many = json!({ "commands": vec!["spawn _ rock 0 0"; 1001] }).to_string();
    let too_large = SPAWN.to_owned() + &" ".repeat(5 * 1024 * 1024 + 1 - SPAWN.len());
    for (body, status, words) in [
        (too_many, 413, "at most 1000 commands"),
        (too_large, 413, "at most 5 MiB"),
        ("spawn _ rock 0 0".into(), 400, "expected"),
        ("[".repeat(100_000), 400, "expected"),
    ] {
        let answer = post(&server, &[BEARER], &body);
        let error = serde_json::from_str::<Value>(&answer.1).unwrap()["error"].to_string();
        assert!(answer.0 == status && error.contains(words), "{answer:?}");
    }
    assert!(server.entities().is_empty());
}

#[test]
fn a_connection_that_never_finishes_its_request_is_closed() {
    let server = setup().start();
    let mut stream = TcpStream::connect(server.http).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost:").unwrap();
    assert_eq!(get(&server, "/healthz").0, 200);
    stream.read_to_end(&mut Vec::new()).expect("the server closes it");
}

#[test]
fn a_full_listener_says_so_at_once_and_serves_again_when_there_is_room() {
    let server = setup().start();
    let mut idle = Vec::new();
    eventually("a refusal", || {
        idle.extend((0..64).map(|_| TcpStream::connect(server.http).unwrap()));
        (get(&server, "/healthz") == (503, r#"{"error":"too many connections"}"#.into())).then_some(())
    });
    drop(idle);
    eventually("room", || (get(&server, "/healthz").0 == 200).then_some(()));
}

#[test]
fn the_public_listener_has_nothing_of_the_operators() {
    let (server, public) = eventually("a free port", || {
        let public = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let setup = setup().set("http.public_listen", public).set("server.password", "swordfish");
        Some((setup.try_start().ok()?, public))
    });
    for path in ["/api/status", "/admin", "/metrics", "/healthz", "/readyz", "/../api/status", "/control.json"] {
        assert_eq!(ask(public, &format!("GET {path}"), &[BEARER], "").0, 404, "{path}");
    }
    assert_eq!(ask(public, "POST /api/commands", &[BEARER], SPAWN).0 / 100, 4);
    assert!(server.entities().is_empty());
    let (status, how_to_join) = ask(public, "GET /join.json", &["Host: game.example"], "");
    assert!(status == 200 && how_to_join.contains(r#""password":true"#) && !how_to_join.contains("swordfish"));
}

#[test]
fn a_server_that_is_counting_down_is_healthy_but_not_ready() {
    let server = setup().start();
    let probes = || ["/healthz", "/readyz"].map(|path| get(&server, path).0);
    assert_eq!(probes(), [200, 200]);
    server.ctl("shutdown 1h");
    assert_eq!(probes(), [200, 503]);
    server.ctl("shutdown cancel");
    assert_eq!(probes(), [200, 200]);
}

#[test]
fn a_mechanics_faults_are_errors_and_are_all_counted_but_not_all_logged() {
    let mut server = setup().program("faulty-server").start();
    let (_, body) = post(&server, &[BEARER], &json!({ "commands": vec!["fail"; 25] }).to_string());
    assert_eq!(body.matches("the command `fail` of `buggy` failed: a bug in a command").count(), 25, "{body}");
    assert_eq!(metric(&server, r#"coldflame_mechanic_faults_total{mechanic="buggy"}"#), Some(25.0));
    let logged = server.terminate().stderr.matches("failed, and was undone").count();
    assert!((10..25).contains(&logged), "{logged} lines");
    server.setup.run("replay --verify").success();
}

#[test]
fn metrics_follow_what_happens() {
    let server = setup().start();
    let (mut ann, _bob) = (server.join("ann"), server.join("bob"));
    server.ctl_lines("source add pigs pigman\nspawn pig pigman 1 1\nkill pig\nspawn _ rock 900 0\nkick bob");
    ann.act(coldflame_protocol::Action::Whistle).unwrap_err();
    ann.client.corrupt_replica();
    ann.wait_for_update("a divergence", |_, update| {
        matches!(update, coldflame_stub::Update::Diverged(_)).then_some(())
    })
    .unwrap();
    for name in [
        "coldflame_players",
        "coldflame_corpses",
        "coldflame_actions_total",
        "coldflame_divergences_total",
        r#"coldflame_entities{state="asleep"}"#,
        r#"coldflame_connections_closed_total{reason="kicked"}"#,
    ] {
        eventually(name, || metric(&server, name).filter(|value| *value == 1.0));
    }
    for name in [
        r#"coldflame_tick_phase_seconds_sum{phase="simulation"}"#,
        "coldflame_sent_bytes_total",
        "coldflame_received_bytes_total",
        "coldflame_round_trip_seconds_count",
        "coldflame_last_save_age_seconds",
    ] {
        eventually(name, || metric(&server, name).filter(|value| *value > 0.0));
    }
}
