//! `play` on a scripted server whose mechanics have added components and actions.

#![cfg(feature = "cli")]

mod mock;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use coldflame_stub::protocol::component::You;
use coldflame_stub::protocol::frame::{Record, Table};
use coldflame_stub::protocol::message::ClientMessage;
use coldflame_stub::protocol::{Action, Components, EntityId, Placement, Position, PrefabId, Refusal, Value};
use mock::{Mock, PLAYER, Visitor, soon};
use serde_json::json;
use tokio::sync::mpsc;

const BUSH: EntityId = EntityId(2);
const STUMP: EntityId = EntityId(3);
const BERRY: EntityId = EntityId(9);

fn schema() -> String {
    let component = |name, field| json!({ "name": name, "fields": [{ "name": field }] });
    let (size, text) = (json!({ "name": "size", "kind": "number" }), json!({ "name": "text", "kind": "text" }));
    let shape = json!({ "name": "shape", "kind": "text", "choices": ["Round", "Flat"], "optional": true });
    json!({
        "components": [component("bush", "berries"), component("belly", "food"), component("season", "day")],
        "actions": [
            { "name": "pick", "description": "takes a berry", "target": { "component": "bush" } },
            { "name": "eat", "target": { "component": "bush" } },
            { "name": "eat", "target": { "held": true } },
            { "name": "plant", "arguments": [{ "name": "seed", "kind": "entity", "held": true }, size, shape] },
            { "name": "write", "arguments": [{ "name": "bold", "kind": "boolean" }, text] },
        ],
    })
    .to_string()
}

fn bush(berries: i32) -> Components {
    let mut list = Components::default();
    list.push_fields(None, 0, [(0, &berries.into())]);
    list
}

fn private(food: i32, holds_a_berry: bool) -> Components {
    let mut list = Components::default();
    list.push(You(PLAYER));
    list.push_fields(Some(PLAYER), 1, [(0, &food.into())]);
    list.push_fields(Some(EntityId::WORLD), 2, [(0, &3.into())]);
    if holds_a_berry {
        list.push_held(BERRY, PrefabId(2), PLAYER, &[]);
    }
    list
}

struct Play {
    child: Child,
    lines: mpsc::UnboundedReceiver<String>,
    server: Visitor,
    _keep: (Mock, tempfile::TempDir),
}

impl Play {
    /// The player holds a berry. Of two shrubs, the nearer is a stump with no `bush`.
    async fn start(flags: &[&str]) -> Self {
        let (mock, folder) = (Mock::start(), tempfile::tempdir().unwrap());
        let mut command = Command::new(env!("CARGO_BIN_EXE_coldflame-stub"));
        command.args(["play", &mock.address(), "--name", "ann"]).args(flags).arg("--identity-dir").arg(folder.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let ((sender, lines), output) = (mpsc::unbounded_channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut play = Self { child, lines, server: soon(mock.admit()).await, _keep: (mock, folder) };

        let (schema, own, full) = (schema(), private(50, true), bush(2));
        let at = |x| Placement::standing(Position::from_units(x, 0));
        let mut records =
            Vec::from(["wilson", "shrub", "berry"].map(|name| Record::Name { table: Table::Prefab, name }));
        records.extend([
            Record::Schema { json: &schema },
            Record::Private { components: own.as_bytes() },
            Record::Enter { id: BUSH, prefab: PrefabId(1), placement: at(2), components: full.as_bytes() },
            Record::Enter { id: STUMP, prefab: PrefabId(1), placement: at(1), components: &[] },
        ]);
        play.server.frame(&records).await;
        play
    }

    fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    async fn line_with(&mut self, text: &str) -> String {
        loop {
            let line = soon(self.lines.recv()).await.expect(text);
            if line.contains(text) {
                return line;
            }
        }
    }

    async fn next(&mut self, kind: &str) -> serde_json::Value {
        self.line_with(&format!(r#""type":"{kind}""#)).await.parse().unwrap()
    }

    /// Gives the action that the line is sent as, and refuses it.
    async fn refuse(&mut self, line: &str) -> Action {
        self.send(line);
        let ClientMessage::Act { number, action, .. } = self.server.receive().await else { panic!("no action") };
        let answer = Record::Answer { number, outcome: Err(Refusal::Declined) };
        self.server.frame(&[Record::Reason { number, text: "not today" }, answer]).await;
        action
    }

    async fn berry_is_picked_and_one_eaten(&mut self) {
        let (mut patch, mut own) = (Vec::new(), Vec::new());
        bush(2).patch_to(&bush(1), &mut patch);
        private(50, true).patch_to(&private(60, false), &mut own);
        self.server.frame(&[Record::PrivatePatch { patch: &own }, Record::Patch { id: BUSH, patch: &patch }]).await;
    }
}

impl Drop for Play {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[tokio::test]
async fn do_reads_its_words_as_the_schema_says() {
    let mut play = Play::start(&["--json"]).await;
    play.line_with("shrub").await;
    for (line, name, target, arguments) in [
        ("do pick shrub", "pick", Some(BUSH), vec![]),
        ("do PICK bush", "pick", Some(BUSH), vec![]),
        ("do pick 3", "pick", Some(STUMP), vec![]),
        ("do eat berry", "eat", Some(BERRY), vec![]),
        ("do plant berry 1.5", "plant", None, vec![BERRY.into(), 1.5.into(), Value::Nothing]),
        ("do plant 9 -2 flat", "plant", None, vec![BERRY.into(), (-2).into(), "Flat".into()]),
        ("do write yes Ann's  # 1", "write", None, vec![true.into(), "Ann's  # 1".into()]),
        (r#"do write off " a ""#, "write", None, vec![false.into(), " a ".into()]),
    ] {
        assert_eq!(play.refuse(line).await, Action::Do { name: name.into(), target, arguments }, "{line}");
        let answer = play.next("answer").await;
        assert_eq!([&answer["action"], &answer["refusal"], &answer["reason"]], [line, "declined", "not today"]);
    }
    for (line, reason) in [
        ("do", "write it as `do ACTION ...`"),
        ("do fly", "the server has no action \"fly\""),
        ("do pick", "write it as `do pick BUSH`"),
        ("do pick bush twice", "write it as `do pick BUSH`"),
        ("do plant berry", "write it as `do plant SEED SIZE [Round|Flat]`"),
        ("do plant shrub 1", "the player holds no \"shrub\""),
        ("do plant berry nan", "size is a number"),
        ("do plant berry 1 tall", "shape is one of Round, Flat"),
        ("do write on \"half", "a quote is not closed"),
    ] {
        play.send(line);
        let error = play.next("error").await;
        assert!(error["reason"].as_str().unwrap().starts_with(reason), "{error}");
    }
}

#[tokio::test]
async fn json_has_components_what_is_held_and_the_world() {
    let mut play = Play::start(&["--json"]).await;
    let player = play.next("update").await;
    let berry = json!({ "id": BERRY, "prefab": "berry", "holder": PLAYER, "tags": [], "components": {} });
    assert_eq!(
        [&player["components"], &player["held"], &player["world"]],
        [&json!({ "belly": { "food": 50 } }), &json!([berry]), &json!({ "season": { "day": 3 } })]
    );
    assert_eq!(play.next("enter").await["components"], json!({ "bush": { "berries": 2 } }));
    assert_eq!(play.next("enter").await.get("components"), None);

    play.berry_is_picked_and_one_eaten().await;
    assert_eq!(
        play.next("update").await["changed"],
        json!({ "components": { "belly": { "food": 60 } }, "held": null })
    );
    assert_eq!(play.next("update").await["changed"], json!({ "components": { "bush": { "berries": 1 } } }));
}

#[tokio::test]
async fn people_are_told_what_changed_and_what_they_can_do() {
    let mut play = Play::start(&[]).await;
    play.line_with("wilson 1 belly.food=50 +berry#9 world.season.day=3").await;
    play.line_with("shrub 2 is in view at (2.0, 0.0) bush.berries=2").await;
    play.berry_is_picked_and_one_eaten().await;
    play.line_with("wilson 1 -berry#9 belly.food=60").await;
    play.line_with("shrub 2 bush.berries=1").await;
    play.refuse("do pick bush").await;
    play.line_with("do pick bush: refused, not today").await;
    play.send("help");
    play.line_with("do pick BUSH      takes a berry").await;
    play.line_with("do eat HELD-TARGET").await;
}
