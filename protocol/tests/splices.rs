//! A change sends only itself.

mod support;

use std::collections::BTreeMap;

use coldflame_protocol::component::Health;
use coldflame_protocol::frame::Record;
use coldflame_protocol::{Checksum, Components, DecodeError, EntityId, PrivateHasher, Splice, Value};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{bytes, cases, fixture};

#[test]
fn splices_have_their_exact_bytes() {
    let fixture = fixture("splices");
    let apply = |case: &serde_json::Value| Components::from(&*bytes(&case["before"])).spliced(&bytes(&case["splice"]));
    for case in cases(&fixture, "splices") {
        assert_eq!(apply(case).unwrap().as_bytes(), bytes(&case["after"]), "{case}");
    }
    for case in cases(&fixture, "invalid") {
        assert!(apply(case).is_err(), "{case}");
    }
}

#[test]
fn a_splice_cannot_fill_the_memory() {
    let keep_all_and_go_back = [0xfb, 0x00, 0x80, 0xfb, 0xff, 0xff, 0];
    let spliced = Components::from(&[0; 0x8000][..]).spliced(&keep_all_and_go_back.repeat(3000));
    assert!(matches!(spliced, Err(DecodeError::TooLong { .. })));
}

/// A component in which the value lies between two other fields.
fn around(value: impl Into<Value>, round: i32) -> Components {
    let mut list = Components::default();
    list.push(Health { current: 5, max: 9 });
    list.push_fields(None, 0, [(0, &round.into()), (1, &value.into()), (2, &"the same text as ever".into())]);
    list
}

#[track_caller]
fn assert_takes_at_most(bytes: usize, old: &Components, new: &Components) {
    let splice = Splice::between(old, new);
    assert_eq!(old.spliced(&splice).as_ref(), Ok(new));
    assert!(splice.len() <= bytes, "{} bytes", splice.len());
}

#[test]
fn a_map_sends_only_the_keys_that_change() {
    let scores = BTreeMap::from_iter((0..600).map(|number| (format!("player{number}"), Value::from(number % 100))));
    let (old, mut new) = (around(scores.clone(), 1), scores);
    new.insert("player300".into(), 7.into());
    assert_takes_at_most(6, &old, &around(new.clone(), 1));
    new.insert("player599".into(), 100_000.into());
    assert_takes_at_most(32, &old, &around(new.clone(), 2));
    new.insert("player2000".into(), 1.into());
    new.remove("player450");
    assert_takes_at_most(64, &old, &around(new, 2));
}

#[test]
fn a_list_sends_only_the_items_that_change_wherever_they_move() {
    let row = |name: i32, score: i32| {
        Value::from(BTreeMap::from([("name".into(), format!("player{name}").into()), ("score".into(), score.into())]))
    };
    let mut rows = Vec::from_iter((0..600).map(|name| row(name, 1000 - name)));
    let old = around(rows.clone(), 1);
    rows.remove(500);
    rows.insert(3, row(500, 998));
    assert_takes_at_most(48, &old, &around(rows.clone(), 1));
    rows.rotate_left(100);
    assert_takes_at_most(64, &old, &around(rows, 1));

    let mut cells = Vec::from_iter((0..2000).map(|place| Value::from(i32::from(place % 7 == 0))));
    let old = around(cells.clone(), 1);
    assert_takes_at_most(32, &old, &around([&cells[..900], &cells[901..]].concat(), 1));
    (cells[100], cells[1500]) = (1.into(), 5000.into());
    assert_takes_at_most(48, &old, &around(cells, 1));
}

fn value() -> impl Strategy<Value = Value> {
    let plain = prop_oneof![
        Just(Value::Nothing),
        any::<bool>().prop_map(Value::from),
        (0..4).prop_map(|number: i32| Value::from(number * 100)),
        Just(0.5.into()),
        Just(EntityId(300).into()),
        "[ab]{0,12}".prop_map(Value::from),
    ];
    plain.prop_recursive(3, 40, 6, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..6).prop_map(Value::from),
            btree_map("[a-e]", inner, 0..6).prop_map(Value::from)
        ]
    })
}

fn list() -> impl Strategy<Value = Components> {
    vec((proptest::option::of(0..2u64), 0..3usize, vec(value(), 0..3)), 0..4).prop_map(|components| {
        let mut list = Components::default();
        for (of, number, fields) in components {
            list.push_fields(of.map(EntityId), number, fields.iter().enumerate());
        }
        list
    })
}

fn joined(lists: [&Components; 3]) -> Components {
    Components::from(&*lists.map(Components::as_bytes).concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11999), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_splice_turns_any_lists_into_any_others([a, b, c, d, same] in [list(), list(), list(), list(), list()]) {
        let splice = Splice::default().then(&a, &b).then_same(&same).then(&c, &d).finish();
        prop_assert_eq!(joined([&a, &same, &c]).spliced(&splice), Ok(joined([&b, &same, &d])));
        prop_assert!(Splice::between(&a, &a).is_empty());
    }

    #[test]
    fn sharing_the_start_of_a_hash_does_not_change_it(common in list(), owns in vec(list(), 1..6)) {
        let mut hasher = PrivateHasher::new(common.clone());
        for own in owns.iter().chain(&owns) {
            let components = &[common.as_bytes(), own.as_bytes()].concat();
            prop_assert_eq!(hasher.hash(own), Checksum::of(&Record::Private { components }, &mut Vec::new()));
        }
    }
}
