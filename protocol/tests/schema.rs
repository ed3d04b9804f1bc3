//! Components by name, values and patches.

use std::collections::BTreeMap;

use coldflame_protocol::component::{Health, Name, You};
use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::message::{ClientMessage, Features, Join, MessageBuffer};
use coldflame_protocol::{
    Action, Change, Components, DecodeError, EntityId, FrameQueue, Placement, PrefabId, Replica, TagId, Value,
    ViewHeader,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const ANN: EntityId = EntityId(7);
const AXE: EntityId = EntityId(9);

fn round_trip(message: &ClientMessage) -> (String, Result<Option<ClientMessage>, DecodeError>) {
    let (mut bytes, mut buffer) = (Vec::new(), MessageBuffer::default());
    message.encode(&mut bytes);
    buffer.receive(&bytes);
    (hex::encode(bytes), buffer.client_message())
}

fn act(arguments: Vec<Value>) -> ClientMessage {
    ClientMessage::Act {
        epoch: 1,
        number: 2,
        action: Action::Do { name: "go".into(), target: Some(ANN), arguments },
        shown_tick: None,
    }
}

#[test]
fn every_type_of_value_has_its_bytes() {
    let map = BTreeMap::from([("k".to_owned(), Value::from(vec![Value::Nothing, true.into()]))]);
    let message = act(vec![false.into(), (-2).into(), 0.5.into(), "é".into(), AXE.into(), map.into()]);
    let bytes = "2502010209 02676f 0107 06 01 0303 04000000000000e03f 0502c3a9 0609 0801016b07020002".replace(' ', "");
    let (written, read) = round_trip(&message);
    assert_eq!((&written[2..], read), (&bytes[2..], Ok(Some(message))));
}

#[test]
fn impossible_values_are_refused() {
    let deep = (0..5).fold(Value::Nothing, |inner, _| vec![inner].into());
    for (value, why) in [(deep, "a value is nested too deeply"), (f64::NAN.into(), "a number is not finite")] {
        assert_eq!(round_trip(&act(vec![value])).1, Err(DecodeError::Invalid(why)));
    }
}

#[test]
fn a_join_carries_its_features() {
    let mut join = Join::new("ann".into(), [1; 32], [2; 64]);
    join.features = Features::ALL;
    let message = ClientMessage::Join(Box::new(join));
    assert_eq!(round_trip(&message).1, Ok(Some(message)));
}

fn list(values: &[i32]) -> Components {
    let mut list = Components::default();
    values.iter().for_each(|value| list.push_fields(None, 0, [(0, &Value::from(*value))]));
    list
}

#[test]
fn a_patch_holds_only_the_component_that_changed() {
    let mut patch = Vec::new();
    list(&[1, 2, 3]).patch_to(&list(&[1, 9, 3]), &mut patch);
    assert_eq!(patch, [&[1, 1, 7], list(&[9]).as_bytes()].concat());
    assert!(list(&[1]).patched(&patch).is_err());
}

#[test]
fn a_replica_reads_components_by_name_and_follows_patches() {
    let schema = json!({
        "components": [{ "name": "belly", "fields": [{ "name": "size" }, { "name": "food", "owner_only": true }] }],
        "later": true,
    });
    let public = |size: i32| {
        let mut list = Components::default();
        list.push(Name("ann"));
        list.push(Health { current: 1500, max: 2000 });
        list.push_fields(None, 0, [(0, &size.into())]);
        list
    };
    let mut private = Components::default();
    private.push(You(ANN));
    private.push_fields(Some(ANN), 0, [(1, &50.into())]);
    private.push_held(AXE, PrefabId(3), ANN, &[TagId(1)]);
    private.push_fields(Some(EntityId::WORLD), 0, [(0, &"vast".into())]);

    let (mut stream, mut frame, mut patch) = (Vec::new(), FrameBuilder::default(), Vec::new());
    ViewHeader { epoch: 1, first_frame: 0, tick: 0, clock_ms: 0 }.encode(&mut stream);
    let (prefab, placement) = (PrefabId(0), Placement::default());
    public(1).patch_to(&public(2), &mut patch);
    frame.push(&Record::Patch { id: ANN, patch: &patch });
    frame.push(&Record::Enter { id: ANN, prefab, placement, components: public(1).as_bytes() });
    frame.push(&Record::Private { components: private.as_bytes() });
    frame.push(&Record::Schema { json: &schema.to_string() });
    frame.finish(0, 0, &mut stream);
    let (mut queue, mut replica, mut changes) = (FrameQueue::default(), Replica::default(), Vec::new());
    queue.receive_stream(&stream).unwrap();
    replica.apply(&queue.pop().unwrap(), &mut changes).unwrap();

    assert_eq!((&changes[0], &changes[3]), (&Change::Schema, &Change::Updated { id: ANN, before: public(1) }));
    assert_eq!(json!(replica.components(ANN)), json!({ "belly": { "size": 2, "food": 50 } }));
    assert_eq!(json!(replica.component(EntityId::WORLD, "belly")), json!({ "size": "vast" }));
    assert_eq!(json!(replica.component(ANN, "health")), json!({ "current": 1.5, "max": 2 }));
    assert_eq!((replica.component(ANN, "torch"), replica.component(AXE, "belly")), (None, None));
    let held: Vec<_> = replica.held().map(|held| (held.id, held.prefab, held.holder, held.tags)).collect();
    assert_eq!(held, [(AXE, PrefabId(3), ANN, vec![TagId(1)])]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11999), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_patch_turns_any_list_into_any_other(old in vec(0..6, 0..8), new in vec(0..6, 0..8)) {
        let mut patch = Vec::new();
        list(&old).patch_to(&list(&new), &mut patch);
        prop_assert_eq!(list(&old).patched(&patch), Ok(list(&new)));
        prop_assert_eq!(patch.is_empty(), old == new);
    }
}
