//! Every name that a script may rely on is still there. Each test asks both builds the same, so no list can go stale.

use std::collections::BTreeSet;

use coldflame_tests::{Build, Process, Server, Setup, eventually, run};
use serde_json::{Value, json};

use crate::{Swarm, let_ticks_pass};

type Facts = BTreeSet<String>;

/// `known` is one fact that the release is known to show, in case the asking finds nothing.
#[track_caller]
fn assert_kept(known: &str, ask: impl Fn(Build) -> Facts) {
    let (released, today) = (ask(Build::Released), ask(Build::Today));
    assert!(released.contains(known), "no {known} in {released:#?}");
    let lost = Vec::from_iter(released.difference(&today));
    assert!(lost.is_empty(), "the release had these: {lost:#?}");
}

#[test]
#[ignore = "needs the released binaries"]
fn commands_and_flags() {
    fn explore(build: Build, command: &[&str], facts: &mut Facts) {
        let help = run(build.command(command[0], &command[1..]).arg("-h"), "").success();
        let flags = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let flags =
            flags.flat_map(|line| line.split([' ', ',']).take_while(|word| !word.starts_with(char::is_alphabetic)));
        facts.extend(flags.filter(|word| word.starts_with('-')).map(|flag| format!("{} {flag}", command.join(" "))));
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        for name in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
            if !["", "help"].contains(&name) {
                explore(build, &[command, &[name]].concat(), facts);
            }
        }
    }
    assert_kept("coldflame-stub swarm --find-limit", |build| {
        let mut facts = Facts::new();
        ["coldflame", "coldflame-stub"].iter().for_each(|program| explore(build, &[program], &mut facts));
        facts
    });
}

#[test]
#[ignore = "needs the released binaries"]
fn settings_and_their_defaults() {
    let check = |build: Build, text: &str| {
        let folder = Setup::empty_world().file("some.toml", text);
        run(build.command("coldflame", ["check-config", "some.toml"]).current_dir(folder.path("")), "").success()
    };
    let all_spelled_out = check(Build::Released, "");
    for text in ["", &all_spelled_out] {
        assert_kept("[rules.chat] burst = 3", |build| {
            let (in_effect, mut section) = (check(build, text), String::new());
            let with_section = |line: &str| {
                if line.starts_with('[') {
                    section = line.to_owned();
                }
                format!("{section} {line}")
            };
            in_effect.lines().map(with_section).collect()
        });
    }
}

#[test]
#[ignore = "needs the released binaries"]
fn http_routes() {
    // Strings lie end to end in a binary, so a route is some start of what follows some slash.
    let binary = std::fs::read(Build::Released.command("coldflame", [""; 0]).get_program()).unwrap();
    let fits = |byte: &&u8| byte.is_ascii_lowercase() || b"/.{}".contains(byte);
    let mut paths = Facts::new();
    for window in binary.windows(16).filter(|window| window[0] == b'/') {
        let text: String = window.iter().take_while(fits).map(|byte| char::from(*byte)).collect();
        paths.extend((1..=text.len()).map(|length| text[..length].to_owned()));
    }
    // The pages' own files are no interface.
    paths.retain(|path| !path.starts_with("/web/"));
    let [released, today] = [Build::Released, Build::Today].map(|build| Http::of(Setup::empty_world().build(build)));
    paths.retain(|path| released.get(path).status() != 404);
    assert_kept("/api/commands 405 Method Not Allowed", |build| {
        let http = if build == Build::Today { &today } else { &released };
        paths.iter().map(|path| format!("{path} {}", http.get(path).status())).collect()
    });
}

/// Every console command, in an order in which each has something to show.
const CONSOLE_SCRIPT: &str = "\
    help\nspawn torch vault_torch 1 0\nspawn pig pigman 2 0\nspawn boat pirate_boat 500 0\nspawn wolf hound 900 0
    source add dogs hound\nkill wolf\njoin bob wolfgang\nteleport bob 0 1\ntag pig famous on\ntorch torch on
    coach bob on\nfollow pig bob\nsanity bob 50\nvanish boat on\nrandom off\nstop bob\nwalk bob 90\ninspect bob torch
    spawn other vault_torch 0 2\nuse bob other\nspawn friend pigman 0 2\nrecruit bob friend\nspawn foe hound 0 1
    attack bob foe\nremove foe\nchat bob hello\nannounce hello\npause\ninspect torch\ninspect pig\ninspect bob\nentities
    corpses\nplayers\nmap\nban mallory 2h rude\nban 192.0.2.0/24\nbans\nunban mallory\nallow ann
    allowed\ndisallow ann\nnames\nsave\nsnapshots\nrollback snapshot\nresume\nwhistle ann\nbackup copy.db\nreload\nsource remove dogs
    join cy\nleave cy\nforget cy\nshutdown 1h\nstatus\nshutdown cancel\nkick ann\nrelease ann";

#[test]
#[ignore = "needs the released binaries"]
fn console_commands_and_the_servers_json_and_metrics() {
    assert_kept("status.tick_ms.p99: number", |build| {
        let (http, mut facts) = (Http::of(Setup::empty_world().build(build)), Facts::new());
        let (server, script) = (&http.server, Vec::from_iter(CONSOLE_SCRIPT.lines().map(str::trim)));
        let mut ann = coldflame_tests::Player::join(server.options("ann").character("wolfgang"));
        // A refusal, for its metric.
        ann.act(coldflame_protocol::Action::Use(ann.id())).unwrap_err();
        for usage in server.ctl_json("help").as_array().unwrap().iter().filter(|_| build == Build::Released) {
            assert!(script.iter().any(|line| usage["command"] == line.split(' ').next().unwrap()), "no {usage}");
        }
        // In one request, all up to `pause` happens in one tick, and so leaves the same world each time.
        let replies = http.commands(&script);
        for (line, reply) in script.iter().zip(replies["results"].as_array().unwrap()) {
            assert_eq!(reply["ok"], true, "{line}: {reply}");
            shape(line, &reply["data"], &mut facts);
        }
        shape("/api/commands", &http.commands(&["spawn _ rock 0 0", "kill nobody"]), &mut facts);
        let paused = &replies["results"][script.iter().position(|line| *line == "save").unwrap()]["data"]["tick"];
        for path in ["/api/status", "/join.json"] {
            shape(path, &http.get(path).body_mut().read_json().unwrap(), &mut facts);
        }
        for (flag, value) in [("--to", paused.to_string()), ("--from", "0".into()), ("--verify", String::new())] {
            let printed = server.setup.run(&format!("replay --json {flag} {value}")).success();
            printed.lines().for_each(|json| shape(&format!("replay {flag}"), &json.parse().unwrap(), &mut facts));
        }
        let metrics = eventually("the kick to be counted", || {
            http.get("/metrics").body_mut().read_to_string().ok().filter(|metrics| metrics.contains("kicked"))
        });
        let series = metrics.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split(' ').next());
        facts.extend(series.chain(metrics.lines().filter(|line| line.starts_with("# TYPE"))).map(str::to_owned));
        facts.extend(server.process.output().split(' ').filter_map(|field| Some(field.split_once('=')?.0.to_owned())));
        facts
    });
}

#[test]
#[ignore = "needs the released binaries"]
fn the_clients_json() {
    assert_kept("answer.refusal: string", |build| {
        let (server, mut facts) = (Setup::empty_world().start(), Facts::new());
        server.ctl_lines("spawn torch vault_torch 1 0\nspawn pig pigman 2 0\nspawn rock rock 9 9\nspawn far post 5 5");
        let mut ann = Process::start(&mut server.stub_of(build, "play --name ann --character wolfgang --json"));
        let orders =
            ["recruit pigman", "use rock", "use vault_torch", "inspect vault_torch", "say hi", "walk east", "stop"];
        for order in orders {
            ann.send(order);
            ann.wait_for_json("an answer", |said| said["type"] == "answer");
        }
        server.ctl_lines("teleport ann 0 0\nannounce hello\nremove rock\nteleport far 900 0\nspawn foe hound 0 1");
        ann.wait_for_json("the hound", |said| said["prefab"] == "hound");
        ann.send("attack hound");
        ann.wait_for_json("a blow", |said| said["event"] == "blow");
        server.ctl_lines("remove foe\ncoach ann on\ntorch torch stuck-on");
        ann.wait_for_json("a buff", |said| said["buff"].is_string());
        server.ctl("pause");
        shape("dump", &run(&mut server.stub_of(build, "dump --name bob"), "").json(), &mut facts);
        ["look", "help", "fly"].iter().for_each(|order| ann.send(order));
        ann.close_input();
        for mut said in ann.finish().stdout.lines().map(|line| line.parse::<Value>().unwrap()) {
            // Which of an entity's fields such a line has depends on the moment. `look` and `dump` show them all.
            if said["prefab"].is_string() && said["type"] != "look" {
                let is_constant = |key: &str| ["type", "tick", "id", "cause"].contains(&key) || key.starts_with("tags");
                said.as_object_mut().unwrap().retain(|key, _| is_constant(key));
            }
            shape(said["type"].as_str().unwrap(), &said, &mut facts);
        }
        facts.retain(|fact| !fact.contains(".heading"));

        server.ctl("resume");
        let swarm = Swarm::join(&server, build);
        let_ticks_pass(&server, 75);
        let mut report = swarm.stop();
        ["did", "refused", "errors"].iter().for_each(|by_chance| report[by_chance].as_object_mut().unwrap().clear());
        shape("swarm", &report, &mut facts);
        facts
    });
}

/// Notes the path and the type of every field.
fn shape(path: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => return facts.extend([path.to_owned()]),
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| shape(&format!("{path}[]"), item, facts));
            "array"
        }
        Value::Object(fields) => {
            let promised = fields.iter().filter(|(key, _)| *key != "internal");
            promised.for_each(|(key, field)| shape(&format!("{path}.{key}"), field, facts));
            "object"
        }
    };
    facts.extend([path.to_owned(), format!("{path}: {kind}")]);
}

/// A server, and its operator's HTTP client.
struct Http {
    server: Server,
    agent: ureq::Agent,
    bearer: String,
}

impl Http {
    fn of(setup: Setup) -> Self {
        let server = setup.start();
        let control: Value = std::fs::read_to_string(setup.data_dir().join("control.json")).unwrap().parse().unwrap();
        assert_eq!(control["url"], format!("http://{}", server.http));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Self { server, agent, bearer: format!("Bearer {}", control["token"].as_str().unwrap()) }
    }

    fn commands(&self, lines: &[&str]) -> Value {
        let request = self.agent.post(format!("http://{}/api/commands", self.server.http));
        let response = request.header("authorization", &self.bearer).send_json(json!({ "commands": lines }));
        response.unwrap().body_mut().read_json().unwrap()
    }

    fn get(&self, path: &str) -> ureq::http::Response<ureq::Body> {
        let request = self.agent.get(format!("http://{}{path}", self.server.http));
        request.header("authorization", &self.bearer).call().unwrap()
    }
}
