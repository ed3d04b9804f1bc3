//! Writes valid inputs into `corpus/`, for the targets to start from.

use std::fs;

use coldflame_fuzz::{PLAY, busy_world};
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

fn main() {
    hex_in(&fixture("messages")).iter().for_each(|bytes| seed("messages", bytes));
    seed("replica", whole_view_stream());
    seed("snapshot", busy_world().snapshot().encode());
    let mut lines: Vec<String> = PLAY.iter().map(|line| line.to_string()).collect();
    for file in fs::read_dir("../conformance").expect("the cases").flatten() {
        let text = fs::read_to_string(file.path()).expect("a case");
        if file.path().extension().is_some_and(|extension| extension == "scenario") && text.len() < 2000 {
            lines.extend(text.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())));
            seed("scenario", text);
        }
    }
    for line in &lines {
        if let Ok(command) = line.parse() {
            seed("command", line);
            seed("journal", encode_commands(&[command]));
        }
    }
    for file in ["prefabs", "worlds"] {
        let text = fs::read_to_string(format!("../../config/{file}.toml")).expect(file);
        text.split("\n\n").chain([&*text]).for_each(|tables| seed("content", tables));
    }
}
