//! Records, events and components, held to their exact bytes.

mod support;

use std::fmt::Debug;

use coldflame_protocol::component::{
    Buff, Clock, Component, Edge, Health, Leader, Light, Name, Parent, Radius, Ranges, Sanity, Torch, You,
};
use coldflame_protocol::frame::{EncodedRecord, FrameBuilder, Record, Table, records};
use coldflame_protocol::message::Features;
use coldflame_protocol::{
    Checksum, Components, EntityId, Event, NoticeKind, Placement, Pose, Position, PrefabId, Refusal, RemovalCause,
    TagId, TorchMode,
};
use serde_json::Value;
use support::{bytes, cases, entity, fixture, heading, list, member, number, placement, text};

fn event(json: &Value) -> Event {
    match text(&json["kind"]) {
        "animation" => Event::Animation(text(&json["name"]).to_owned().into()),
        "sound" => Event::Sound(text(&json["name"]).to_owned().into()),
        "speech" => Event::Speech(text(&json["key"]).to_owned().into()),
        "cheer" => Event::Cheer,
        "coach" => Event::Coach,
        "blow" => Event::Blow { target: entity(&json["target"]), damage: number(&json["damage"]) },
        other => panic!("no event {other}"),
    }
}

fn record(json: &Value) -> Record<'_> {
    let id = || entity(&json["entity"]);
    let components = || &*bytes(&json["components"]).leak();
    match text(&json["kind"]) {
        "name" => {
            let table = if json["table"] == "tags" { Table::Tag } else { Table::Prefab };
            Record::Name { table, name: text(&json["name"]) }
        }
        "private" => Record::Private { components: components() },
        "remove" => Record::Remove { id: id(), cause: member(&json["cause"], RemovalCause::from_name) },
        "leave" => Record::Leave { id: id() },
        "enter" => Record::Enter {
            id: id(),
            prefab: PrefabId(number(&json["prefab"])),
            placement: placement(&json["placement"]),
            components: components(),
        },
        "update" => Record::Update { id: id(), components: components() },
        "private-splice" => Record::PrivateSplice { splice: bytes(&json["splice"]).leak() },
        "splice" => Record::Splice { id: id(), splice: bytes(&json["splice"]).leak() },
        "place" => Record::Place { id: id(), placement: placement(&json["placement"]) },
        "turn" | "halt" => Record::Turn { id: id(), heading: heading(&json["heading"]) },
        "event" => Record::Event { id: id(), event: event(&json["event"]) },
        "answer" => Record::Answer {
            number: number(&json["number"]),
            outcome: json["status"].as_str().ok_or_else(|| member(&json["refusal"], Refusal::from_name)),
        },
        "notice" => Record::Notice {
            kind: member(&json["notice"], NoticeKind::from_name),
            from: text(&json["from"]),
            text: text(&json["text"]),
        },
        "checksum" => Record::Checksum(number(&json["checksum"])),
        "horizon" => Record::Horizon(Some(number(&json["distance"]))),
        other => panic!("no record {other}"),
    }
}

/// The groups of a small frame: what follows its part's length and its two numbers.
fn groups(records: &[Record<'_>]) -> Vec<u8> {
    let (mut builder, mut frame) = (FrameBuilder::default(), Vec::new());
    records.iter().for_each(|record| builder.push(record));
    builder.finish(0, 0, &mut frame);
    frame.split_off(3)
}

fn assert_decodes(case: &Value) {
    let expected: Vec<_> = list(&case["records"]).iter().map(|json| Ok(record(json))).collect();
    assert_eq!(records(&bytes(&case["hex"])).collect::<Vec<_>>(), expected, "{case}");
}

/// Asserts that `components` holds what `json` describes, and gives the list that holds only that.
fn read_and_write(json: &Value, components: &Components) -> Components {
    fn hold<'a, C: Component<'a> + Copy + Debug + PartialEq>(components: &'a Components, expected: C) -> Components {
        assert_eq!(components.get(), Some(expected));
        let mut written = Components::default();
        written.push(expected);
        written
    }
    let field = |key: &str| number::<u32>(&json[key]);
    match text(&json["kind"]) {
        "tags" => {
            let tags: Vec<_> = list(&json["tags"]).iter().map(|tag| TagId(number(tag))).collect();
            assert_eq!(components.tags().collect::<Vec<_>>(), tags);
            let mut written = Components::default();
            written.push_tags(&tags);
            written
        }
        "radius" => hold(components, Radius(number(&json["radius"]))),
        "name" => hold(components, Name(text(&json["name"]))),
        "parent" => hold(components, Parent(entity(&json["entity"]))),
        "torch" => {
            let (mode, pose) = (member(&json["mode"], TorchMode::from_name), member(&json["pose"], Pose::from_name));
            hold(components, Torch { on: json["on"] == true, mode, pose, flame: number(&json["flame"]) })
        }
        "light" => {
            let (intensity, falloff) = (number(&json["intensity"]), number(&json["falloff"]));
            let colour = [0, 1, 2].map(|channel| number(&json["colour"][channel]));
            hold(components, Light { radius: field("radius"), intensity, falloff, colour })
        }
        "health" => hold(components, Health { current: field("current"), max: field("max") }),
        "leader" => hold(components, Leader(entity(&json["entity"]))),
        "buff" => hold(components, Buff { name: text(&json["name"]), damage_multiplier: field("damage_multiplier") }),
        "you" => hold(components, You(entity(&json["entity"]))),
        "sanity" => hold(components, Sanity { current: field("current"), max: field("max") }),
        "edge" => hold(components, Edge(field("edge"))),
        "clock" => {
            let (paused, phase_ticks) = (json["paused"] == true, ["daylight", "dusk", "night"].map(field));
            hold(components, Clock { paused, reference_ticks: number(&json["reference"]), phase_ticks })
        }
        "ranges" => {
            hold(components, Ranges { interact: field("interact"), attack: field("attack"), coach: field("coach") })
        }
        other => panic!("no component {other}"),
    }
}

#[test]
fn records_have_their_exact_bytes() {
    for case in cases(&fixture("records"), "groups") {
        let records: Vec<_> = list(&case["records"]).iter().map(record).collect();
        assert_eq!(hex::encode(groups(&records)), case["hex"], "{case}");
        assert_decodes(case);
    }
}

#[test]
fn groups_and_events_of_a_later_release_are_skipped() {
    cases(&fixture("records"), "later").iter().for_each(assert_decodes);
}

#[test]
fn invalid_groups_are_refused() {
    for case in cases(&fixture("records"), "invalid") {
        assert!(records(&bytes(&case["hex"])).last().unwrap().is_err(), "{case}");
    }
}

#[test]
fn records_have_their_exact_hashes() {
    for case in cases(&fixture("records"), "hashes") {
        let mut fields = Vec::new();
        assert_eq!(Checksum::of(&record(&case["record"]), &mut fields), Checksum(number(&case["hash"])));
        assert_eq!(hex::encode(fields), case["hex"]);
    }
}

#[test]
fn signed_numbers_zigzag() {
    for case in cases(&fixture("values"), "int") {
        let placement = Placement::standing(Position { x: number(&case["value"]), z: 0 });
        let record = Record::Place { id: EntityId(0), placement };
        let encoded = groups(std::slice::from_ref(&record));
        assert_eq!(hex::encode(&encoded[3..encoded.len() - 3]), case["hex"]);
        assert_eq!(records(&encoded).next(), Some(Ok(record)));
    }
}

#[test]
fn components_have_their_exact_bytes() {
    for case in cases(&fixture("components"), "components") {
        let components = Components::from(&bytes(&case["hex"])[..]);
        assert_eq!(read_and_write(&case["component"], &components), components, "{case}");
    }
}

#[test]
fn components_of_a_later_release_are_read_as_far_as_they_are_known() {
    for case in cases(&fixture("components"), "later") {
        let components = Components::from(&bytes(&case["hex"])[..]);
        assert_ne!(read_and_write(&case["component"], &components), components, "{case}");
    }
}

#[test]
fn the_clock_gives_the_phase_of_the_day() {
    for case in cases(&fixture("components"), "phases") {
        let clock: Clock = Components::from(&bytes(&case["clock"])[..]).get().unwrap();
        assert_eq!(clock.phase(number(&case["tick"])).name(), case["phase"], "{case}");
    }
}

#[test]
fn turns_are_dense_while_their_ids_rise_and_each_frame_starts_afresh() {
    let (case, mut builder) = (&fixture("records")["dense"], FrameBuilder::new(Features::DENSE_TURNS));
    for _ in 0..2 {
        for index in [1, 2, 0, 3] {
            builder.push_encoded(EncodedRecord::default().set(&record(&case["records"][index])));
        }
        let mut frame = Vec::new();
        builder.finish(0, 0, &mut frame);
        assert_eq!(frame[3..], bytes(&case["hex"]));
    }
    assert_decodes(case);
}
