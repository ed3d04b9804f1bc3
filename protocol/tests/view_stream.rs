//! Frames from a stream and from datagrams, applied to a replica.

mod support;

use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::limits::PART_BYTES_MAX;
use coldflame_protocol::{
    Change, DecodeError, Divergence, EntityId, Frame, FrameQueue, Heading, Placement, Position, PrefabId, Replica,
    ViewHeader, encode_datagram,
};
use serde_json::Value;
use support::{bytes, cases, entity, fixture, list, number, placement};

/// Feeds the fixture's steps, and hands over each frame with what it should lead to.
fn play(mut each: impl FnMut(Frame, &Value)) -> FrameQueue {
    let mut queue = FrameQueue::default();
    for step in cases(&fixture("view_stream"), "steps") {
        match step.get("stream") {
            Some(stream) => queue.receive_stream(&bytes(stream)).unwrap(),
            None => queue.receive_datagram(&bytes(&step["datagram"])).unwrap(),
        }
        for expected in list(&step["frames"]) {
            each(queue.pop().unwrap(), expected);
        }
        assert_eq!(queue.pop(), None, "{}", step["about"]);
    }
    queue
}

/// The first frame of an epoch, having travelled a stream.
fn fresh_frame<'a>(epoch: u64, records: impl IntoIterator<Item = Record<'a>>) -> Frame {
    let (mut stream, mut builder, mut queue) = (Vec::new(), FrameBuilder::default(), FrameQueue::default());
    ViewHeader { epoch, first_frame: 0, tick: 0, clock_ms: 0 }.encode(&mut stream);
    records.into_iter().for_each(|record| builder.push(&record));
    builder.finish(0, 0, &mut stream);
    stream.chunks(1200).for_each(|packet| queue.receive_stream(packet).unwrap());
    queue.pop().unwrap()
}

fn enter(id: u64) -> Record<'static> {
    let placement = Placement::standing(Position::from_units(1, 2));
    Record::Enter { id: EntityId(id), prefab: PrefabId(0), placement, components: &[] }
}

#[test]
fn the_replica_is_as_expected_after_every_frame() {
    let (mut replica, mut verified) = (Replica::default(), 0);
    play(|frame, expected| {
        let stamps = ["number", "tick", "clock_ms"].map(|key| number::<u64>(&expected[key]));
        assert_eq!([frame.number, frame.tick, frame.clock_ms], stamps);
        replica.apply(&frame, &mut Vec::new()).unwrap();
        verified += u64::from(expected["has_checksum"] == true);
        assert_eq!(replica.checksums_verified(), verified);
        assert_eq!(hex::encode(replica.private().as_bytes()), expected["private"]);
        assert_eq!(replica.entities().len(), list(&expected["entities"]).len());
        for (actual, expected) in replica.entities().zip(list(&expected["entities"])) {
            assert_eq!(actual.id, entity(&expected["id"]));
            assert_eq!(replica.prefab_name(actual.prefab), expected["prefab"]);
            assert_eq!(actual.motion.at(frame.tick), placement(&expected["placement"]));
            assert_eq!(Value::from_iter(replica.tags(actual)), expected["tags"]);
            assert_eq!(hex::encode(actual.components.as_bytes()), expected["components"]);
        }
    });
    assert_eq!(verified, 4);
}

#[test]
fn headers_and_datagrams_have_their_exact_bytes() {
    let fixture = fixture("view_stream");
    let [epoch, first_frame, tick, clock_ms] =
        ["epoch", "first_frame", "tick", "clock_ms"].map(|key| number(&fixture["header"][key]));
    let mut header = Vec::new();
    ViewHeader { epoch, first_frame, tick, clock_ms }.encode(&mut header);
    assert_eq!(hex::encode(header), fixture["header"]["hex"]);

    let case = &fixture["datagram"];
    let datagram = encode_datagram(number(&case["epoch"]), number(&case["first_frame"]), &bytes(&case["parts"]));
    assert_eq!(hex::encode(datagram), case["hex"]);
}

#[test]
fn frames_that_do_not_fit_the_replica_are_divergences() {
    for case in cases(&fixture("view_stream"), "diverging") {
        let mut replica = Replica::default();
        let mut queue = play(|frame, _| replica.apply(&frame, &mut Vec::new()).unwrap());
        queue.receive_stream(&bytes(&case["stream"])).unwrap();
        let kind = match replica.apply(&queue.pop().unwrap(), &mut Vec::new()) {
            Err(Divergence::Checksum(_)) => "checksum",
            Err(Divergence::Missing(_)) => "missing",
            Err(Divergence::Double(_)) => "double",
            other => panic!("{other:?} from {case}"),
        };
        assert_eq!(kind, case["divergence"]);
    }
}

#[test]
fn a_corrupted_replica_fails_its_next_checksum() {
    let off_by_one = Placement::standing(Position { x: 3001, z: -1000 });
    for corruption in [
        enter(999),
        Record::Leave { id: EntityId(300) },
        Record::Place { id: EntityId(7), placement: off_by_one },
        Record::Turn { id: EntityId(300), heading: Some(Heading(21)) },
        Record::Update { id: EntityId(300), components: &[] },
        Record::Private { components: &[] },
    ] {
        let mut frames = Vec::new();
        play(|frame, _| frames.push(frame));
        frames[1].groups.extend(fresh_frame(1, [corruption.clone()]).groups);
        let mut replica = Replica::default();
        let result = frames.iter().try_for_each(|frame| replica.apply(frame, &mut Vec::new()));
        assert_eq!(result, Err(Divergence::Checksum(frames[2].tick)), "{corruption:?}");
    }
}

#[test]
fn a_view_of_many_parts_arrives_whole() {
    let frame = fresh_frame(1, (0..20_000).map(enter));
    assert!(frame.groups.len() > 4 * PART_BYTES_MAX);
    let mut replica = Replica::default();
    replica.apply(&frame, &mut Vec::new()).unwrap();
    assert_eq!(replica.entities().len(), 20_000);
}

#[test]
fn a_fresh_view_reports_only_the_difference() {
    let (mut replica, mut changes) = (Replica::default(), Vec::new());
    replica.apply(&fresh_frame(1, [enter(1), enter(2)]), &mut Vec::new()).unwrap();
    let first = replica.entity(EntityId(1)).unwrap().clone();
    replica.apply(&fresh_frame(2, [enter(2), enter(3)]), &mut changes).unwrap();
    assert_eq!(changes, [Change::Entered(EntityId(3)), Change::Left(first)]);
}

#[test]
fn a_part_over_the_limit_is_refused_before_it_arrives() {
    let mut queue = play(|_, _| ());
    let refusal = DecodeError::TooLong { length: 32_769, limit: PART_BYTES_MAX };
    assert_eq!(queue.receive_stream(&[252, 2, 0, 1, 0]), Err(refusal));
}
