//! Writes valid inputs into `corpus/`, for the targets to start from.

use std::fs;

use coldflame_fuzz::{MAP_FILES, PLAY, busy_world};
use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::{self as protocol, Components, EntityId, Placement, PrefabId, ViewHeader};
use coldflame_sim::{Snapshot, encode_commands};
use serde_json::Value;

fn seed(target: &str, bytes: impl AsRef<[u8]>) {
    let (folder, bytes) = (format!("corpus/{target}"), bytes.as_ref());
    let written = fs::create_dir_all(&folder);
    written.and_then(|()| fs::write(format!("{folder}/{:x}", Snapshot::hash_of(bytes)), bytes)).expect(&folder);
}

fn fixture(name: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("../../protocol/tests/fixtures/{name}.json")).expect(name)).expect(name)
}

fn hex_in(value: &Value) -> Vec<Vec<u8>> {
    match value {
        Value::String(text) => hex::decode(text).into_iter().collect(),
        Value::Array(items) => items.iter().flat_map(hex_in).collect(),
        Value::Object(fields) => fields.values().flat_map(hex_in).collect(),
        _ => Vec::new(),
    }
}

fn whole_view_stream() -> Vec<u8> {
    let steps = fixture("view_stream")["steps"].as_array().expect("a list").clone();
    steps.iter().flat_map(|step| hex_in(&step["stream"])).flatten().collect()
}

/// A frame with a schema, a component of it, something held, and a patch.
fn view_with_a_schema() -> Vec<u8> {
    let list = |of, value: protocol::Value| {
        let mut list = Components::default();
        list.push_fields(of, 0, [(0, &vec![value, "text".into(), 0.5.into()].into())]);
        list
    };
    let (id, prefab, mut stream, mut patch) = (EntityId(1), PrefabId(0), Vec::new(), Vec::new());
    let (public, mut private, mut frame) = (list(None, 1.into()), list(Some(id), id.into()), FrameBuilder::default());
    private.push_held(EntityId(2), prefab, id, &[]);
    public.patch_to(&list(None, true.into()), &mut patch);
    ViewHeader { epoch: 1, first_frame: 0, tick: 0, clock_ms: 0 }.encode(&mut stream);
    frame.push(&Record::Schema { json: r#"{"components":[{"name":"bag","fields":[{"name":"items"}]}]}"# });
    frame.push(&Record::Private { components: private.as_bytes() });
    frame.push(&Record::Enter { id, prefab, placement: Placement::default(), components: public.as_bytes() });
    frame.push(&Record::Patch { id, patch: &patch });
    frame.finish(0, 0, &mut stream);
    stream
}

/// An example mod's files and the commands of one of its scenarios, as the target `mod_folder` reads them.
fn mod_folder(name: &str, scenario: &str) -> String {
    let read = |path: &str| fs::read_to_string(format!("../../examples/mods/{name}/{path}"));
    let scenario = read(&format!("tests/{scenario}.scenario")).expect(scenario);
    let lines = scenario.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let commands = Vec::from_iter(lines.map(|(_, command)| command)).join("\n");
    let [source, manifest] = ["init.luau", "mod.toml"].map(|path| read(path).expect(path));
    [source, manifest, read("prefabs.toml").unwrap_or_default(), commands].join("\0")
}

fn main() {
    for map in ["finite.tmx", "finite.tmj", "infinite.tmx"] {
        let files = [map].into_iter().chain(MAP_FILES).map(|name| fs::read(format!("maps/{name}")).expect(name));
        seed("map", Vec::from_iter(files).join(&0));
    }
    for (name, scenario) in [("boss", "phases"), ("scoreboard", "kills"), ("last-standing", "round")] {
        seed("mod_folder", mod_folder(name, scenario));
    }
    hex_in(&fixture("messages")).iter().for_each(|bytes| seed("messages", bytes));
    seed("replica", whole_view_stream());
    seed("replica", view_with_a_schema());
    seed("snapshot", busy_world().snapshot().encode());
    let mut lines: Vec<String> =
        PLAY.iter().chain(&["do ann pick torch 2 \"a b\""]).map(|line| line.to_string()).collect();
    for file in fs::read_dir("../conformance").expect("the cases").flatten() {
        let text = fs::read_to_string(file.path()).expect("a case");
        if file.path().extension().is_some_and(|extension| extension == "scenario") && text.len() < 2000 {
            lines.extend(text.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())));
            seed("scenario", text);
        }
    }
    for line in &lines {
        if let Ok(command) = coldflame_sim::mechanics().grammar().parse(line) {
            seed("command", line);
            seed("journal", encode_commands(&[command]));
        }
    }
    for file in ["prefabs", "worlds"] {
        let text = fs::read_to_string(format!("../../config/{file}.toml")).expect(file);
        text.split("\n\n").chain([&*text]).for_each(|tables| seed("content", tables));
    }
}
