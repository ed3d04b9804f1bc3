//! `history`, `restore`, the live feed and the timeline's routes, on a real server.

use std::io::{BufRead, BufReader};

use coldflame_protocol::{Action, EntityId};
use coldflame_tests::{DEADLINE, Player, Server, Setup, run};
use serde_json::{Value, json};

const TOKEN: &str = "a-token-for-the-tests";

fn start() -> Server {
    Setup::empty_world().file("token", TOKEN).set("http.token_file", "token").start()
}

fn request(server: &Server, path: &str, headers: &[(&str, &str)]) -> ureq::http::Response<ureq::Body> {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(DEADLINE));
    let request = ureq::Agent::from(config.build()).get(format!("http://{}{path}", server.http));
    headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).call().unwrap()
}

fn get(server: &Server, path: &str) -> Value {
    request(server, path, &[("authorization", &format!("Bearer {TOKEN}"))]).body_mut().read_json().unwrap()
}

/// The events of a feed, which has begun by the time that this returns.
fn follow(server: &Server, query: &str, last_id: Option<&Value>) -> impl Iterator<Item = Value> + use<> {
    let (token, last_id) = (format!("Bearer {TOKEN}"), last_id.map(Value::to_string));
    let headers = [("authorization", &*token)].into_iter().chain(last_id.as_deref().map(|id| ("last-event-id", id)));
    let response = request(server, &format!("/api/events{query}"), &Vec::from_iter(headers));
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let lines = BufReader::new(response.into_body().into_reader()).lines().map(Result::unwrap);
    lines.filter_map(|line| Some(serde_json::from_str(line.strip_prefix("data: ")?).unwrap()))
}

fn column(events: &Value, key: &str) -> Vec<String> {
    events.as_array().unwrap().iter().map(|event| event[key].as_str().unwrap_or("-").to_owned()).collect()
}

fn is_lit(server: &Server, torch: EntityId) -> bool {
    let torch = server.entities().into_iter().find(|entity| entity["id"] == torch.0).unwrap();
    torch["tags"].as_array().unwrap().contains(&json!("turnedon"))
}

/// Ann lights a torch at -2 0, with Bob far away.
fn light_a_torch(server: &Server) -> (Player, Player, EntityId) {
    let (mut ann, bob) = (server.join("Ann Lee"), server.join("bob"));
    server.ctl_lines("spawn _ vault_torch -2 0\nteleport bob 30 30");
    let torch = ann.wait_for_prefab("vault_torch");
    assert_eq!(ann.act(Action::Use(torch)), Ok(None));
    (ann, bob, torch)
}

#[test]
fn zones_are_listed_searched_and_restored_and_outlast_a_crash() {
    let mut server = start();
    server.ctl_lines("zone create empty cellar\nspawn here rock 1 1\nspawn there rock 1 1 cellar");
    let moment = server.status()["tick"].clone();
    let mut ann = server.join("ann");
    server.ctl_lines("remove here\nremove there\nteleport ann 1 1 cellar\nspawn _ tree 5 5 cellar");
    ann.wait_for_prefab("tree");

    assert_eq!(column(&server.ctl_json("history --what zone --zone cellar"), "player"), ["ann"]);
    for (flags, zone) in [("", "main"), ("--zone cellar", "cellar")] {
        let zones = column(&server.ctl_json(&format!("history --near 1 1 0.5 {flags}")), "zone");
        assert!(zones.len() >= 2 && zones.iter().all(|each| each == zone), "{zones:?}");
    }
    let undo = server.ctl_json(&format!("restore 1 1 2 {moment} --zone cellar"))["undo"].clone();
    assert!(undo.as_str().unwrap().starts_with("restore --zone cellar 1 1 2"), "{undo}");

    server.kill();
    server.restart();
    assert_eq!(column(&server.ctl_json("zones"), "name"), ["main", "cellar"]);
    assert_eq!(column(&server.ctl_json("entities rock"), "zone"), ["cellar"]);
    server.ctl(undo.as_str().unwrap());
    assert_eq!(server.ctl_json("entities rock"), json!([]));
}

#[test]
fn history_says_who_did_what_where_and_a_rollback_to_it_lands_before() {
    let mut server = start();
    let (mut ann, bob, torch) = light_a_torch(&server);
    assert_eq!(ann.act(Action::Chat("it was me".into())), Ok(None));
    server.try_ctl("remove nothing").failure(&["no entity"]);
    server.ctl_lines("status\nban mallory\nkill bob");
    server.process.wait_for_log("chat: it was me");
    server.process.wait_for_log("death: ");

    let uses = server.ctl_json("history --what use --near -2 0 0.5 --since 1h");
    let [used] = &uses.as_array().unwrap()[..] else { panic!("{uses}") };
    assert_eq!([&used["player"], &used["x"], &used["z"]], [&json!("Ann Lee"), &json!(-2.0), &json!(0.0)]);
    assert_eq!(column(&server.ctl_json("history --player BOB"), "what"), ["join", "death"]);
    assert!(server.ctl_lines("history --player ann lee --what chat").trim_end().ends_with("it was me"));
    assert!(server.ctl("history --limit 2").contains("the newest 2"));
    assert_eq!(server.ctl("history --near 500 500 1").trim(), "no events");
    server.try_ctl("history --since soon").failure(&["not a moment"]);
    server.try_ctl("status --player ann").failure(&["only `ctl history`"]);
    run(&mut server.ctl_command([]), "history --plyer ann").failure(&["did you mean `--player`"]);

    let time = used["time"].as_str().unwrap();
    assert!(is_lit(&server, torch) && server.ctl(&format!("rollback {time}")).contains("in UTC"));
    assert!(!is_lit(&server, torch));
    server.kill();
    // Or they would join again by themselves.
    drop((ann, bob));
    server.restart();
    let rollback = format!("ctl: rollback {time} (to tick {})", used["tick"]);
    let commands =
        ["ctl: spawn _ vault_torch -2 0", "ctl: teleport bob 30 30", "ctl: ban mallory", "ctl: kill bob", &rollback];
    assert_eq!(column(&server.ctl_json("history --what command"), "text"), commands);
    assert_eq!(column(&server.ctl_json("history --what join,leave"), "what"), ["join", "join", "leave", "leave"]);
}

#[test]
fn a_restore_keeps_clients_in_step_outlasts_a_crash_and_can_be_undone() {
    let mut server = start();
    let (mut ann, mut bob, torch) = light_a_torch(&server);
    let tick = server.ctl_json("history --what use")[0]["tick"].clone();
    server.ctl_lines("spawn _ rock 31 31\nteleport \"Ann Lee\" 5 5");
    ann.wait_until("the torch to be on", |ann| ann.has_tag(torch, "turnedon"));

    // Its flame comes a few ticks after its switch, and the two answers have to be about the same world.
    ann.wait_for_tick(ann.replica().tick() + 45);
    let preview = server.ctl_json(&format!("restore -2 0 3 {tick} --dry-run"));
    assert!(is_lit(&server, torch));
    let restored = server.ctl_json(&format!("restore -2 0 3 {tick}"));
    let mut without_undo = restored.clone();
    without_undo.as_object_mut().unwrap().retain(|key, _| !key.starts_with("undo"));
    assert_eq!((&preview, &preview["losses"], &preview["left_out"]), (&without_undo, &json!([]), &json!({})));
    assert_eq!((&restored["tick"], &restored["changed"]), (&tick, &json!(1)));
    ann.wait_until("the torch to be off", |ann| !ann.has_tag(torch, "turnedon"));
    let said = server.ctl_lines(&format!("restore \"ann lee\" {tick}"));
    assert!(said.contains("put back: Ann Lee"), "{said}");
    ann.wait_until("her old place", |ann| ann.position(ann.id()).to_units() == [0.0, 0.0]);
    bob.wait_for_prefab("rock");
    assert_eq!(bob.position(bob.id()).to_units(), [30.0, 30.0]);
    server.try_ctl("restore nobody 0").failure(&["had no character"]);
    server.try_ctl("restore 0 0 999 0").failure(&["RADIUS", "256"]);
    server.try_ctl("restore 0 0 5 1s --dry").failure(&["--dry-run"]);
    server.try_ctl("restore 0 0 5 1h").failure(&["goes back only"]);
    for mut player in [ann, bob] {
        player.wait_for_tick(player.replica().tick() + 40);
        assert_eq!((player.client.stats().reconnects, player.client.stats().divergences), (0, 0));
    }

    server.kill();
    server.restart();
    assert!(!is_lit(&server, torch));
    server.ctl(restored["undo"].as_str().unwrap());
    assert!(is_lit(&server, torch));
    server.setup.run("replay --verify").success();
    let status = server.ctl_lines("status");
    assert!(status.contains("history      reaches back ") && status.contains(", to tick 0"), "{status}");
}

#[test]
fn the_feed_needs_the_token_and_resumes_where_it_was_even_after_a_restart() {
    let mut server = start();
    assert_eq!(request(&server, "/api/events", &[]).status(), 401);
    let mut ann = server.join("ann");
    server.ctl("history");
    let (mut all, mut chat) = (follow(&server, "", None), follow(&server, "?what=chat", None));
    server.ctl("spawn _ rock 1 1");
    assert_eq!(ann.act(Action::Chat("one".into())), Ok(None));
    let spawned = all.next().unwrap();
    assert_eq!((&spawned["what"], &spawned["x"]), (&json!("command"), &json!(1.0)));
    assert_eq!(chat.next().unwrap()["text"], "one");

    server.terminate().success();
    drop(ann);
    server.restart();
    let mut resumed = follow(&server, "", Some(&spawned["id"]));
    server.join("bob").leave();
    let kinds = column(&resumed.by_ref().take(4).collect(), "what");
    assert_eq!(kinds, ["chat", "leave", "join", "leave"]);
}

#[test]
fn the_map_can_be_read_at_a_past_tick() {
    let server = start();
    let (_ann, _bob, torch) = light_a_torch(&server);
    let tick = server.ctl_json("history --what use")[0]["tick"].as_u64().unwrap();
    let range = get(&server, "/api/history/range");
    assert!(range["first_tick"] == 0 && range["last_tick"].as_u64() > Some(tick), "{range}");

    let is_lit_at = |tick: u64| {
        let chart = get(&server, &format!("/api/history/map?at={tick}"));
        assert!(chart["tick"] == tick && chart["time"].is_string(), "{chart}");
        chart["entities"].to_string().contains("turnedon")
    };
    assert_eq!([tick + 1, tick, tick + 1].map(is_lit_at), [true, false, true]);
    assert_eq!(get(&server, &format!("/api/history/map/{torch}?at=0")), Value::Null);
    assert_eq!(get(&server, &format!("/api/history/map/{torch}?at={tick}"))["prefab"], "vault_torch");

    assert_eq!(column(&get(&server, "/api/history?x=-2&z=0&radius=1&player=ann%20lee"), "what"), ["use"]);
    assert_eq!(get(&server, "/api/history/counts?what=join&buckets=1")["counts"], json!([2]));
    assert_eq!(get(&server, "/api/history/trail?player=bob")["lines"].as_array().unwrap().len(), 2);
    assert_eq!(get(&server, "/api/progress"), json!([]));
    for query in ["?x=1", "?x=NaN&z=0&radius=1", "?since=soon", "?limit=99999", "?colour=red", "/trail"] {
        assert!(get(&server, &format!("/api/history{query}"))["error"].is_string(), "{query}");
    }
}
