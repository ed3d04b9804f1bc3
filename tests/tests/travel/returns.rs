//! Travellers whom the next world will not take.

use coldflame_host::{ClusterInput, Config, Event, Input};
use coldflame_protocol::{CloseReason, Position};

use crate::cases::{A, B};
use crate::cluster::Cluster;

impl Cluster {
    fn reasons_for_turning_back(&self) -> Vec<&str> {
        let reasons = self.events.iter().filter_map(|event| match event {
            Event::TurnedBack { reason, .. } => Some(reason.as_str()),
            _ => None,
        });
        reasons.collect()
    }

    /// Ann is in `b`, and has not been seen there.
    fn with_ann_sent_ahead() -> Self {
        let mut cluster = Self::with_ann();
        cluster.leave("ann");
        cluster.machines[A].tell(ClusterInput::Send { name: "ann".into(), to: "b".into() });
        cluster.run(15);
        assert_eq!(cluster.census_of(B), "{ann: 1}");
        cluster
    }
}

#[test]
fn one_who_is_refused_comes_back_to_where_she_stood_with_all_that_she_had() {
    let mut full = Config::default();
    full.max_players = 0;
    for (config, reason) in [(None, "the password is wrong"), (Some(full), "the server is full")] {
        let mut cluster = Cluster::with_ann();
        cluster.is_locked[B] = config.is_none();
        cluster.machines[B].inputs.extend(config.map(Input::Configure));
        cluster.obey(A, "teleport ann 2 -1; run hand box ann; follow pig ann; use ann door");
        cluster.run(20);
        assert_eq!(
            (cluster.plays_in("ann"), cluster.find(A, "ann").position()),
            (Some(A), Position::from_units(2, -1))
        );
        assert_eq!([A, B].map(|world| cluster.census_of(world)), ["{ann: 1, box: 1, coins: 10, pig: 1}", "{}"]);
        assert!(matches!(cluster.reasons_for_turning_back()[..], [only] if only.starts_with(reason)));
    }
}

#[test]
fn one_who_was_sent_while_away_comes_back_too_even_after_a_restart() {
    let mut cluster = Cluster::with_ann_sent_ahead();
    cluster.crash(B);
    cluster.machines[B].start();
    cluster.is_locked[B] = true;
    cluster.join("ann", A);
    cluster.run(20);
    assert_eq!((cluster.plays_in("ann"), cluster.census_of(B)), (Some(A), "{}".into()));
}

#[test]
fn one_whose_client_keeps_being_sent_on_and_never_arrives_comes_back() {
    let mut cluster = Cluster::with_ann_sent_ahead();
    for seconds in (0..=10).step_by(2) {
        assert_eq!(cluster.census_of(B), "{ann: 1}", "after {seconds} s");
        cluster.machines[B].tell(ClusterInput::SentOn { name: "ann".into() });
        cluster.run(10);
    }
    assert_eq!(cluster.reasons_for_turning_back(), ["your client cannot reach it"]);
    assert_eq!([A, B].map(|world| cluster.census_of(world).contains("ann")), [true, false]);
}

#[test]
fn a_wrong_password_moves_nobody_who_has_played_there_or_has_come_back_already() {
    let mut settled = Cluster::with_ann();
    settled.travel(A, "use ann door", B);
    for (mut cluster, home, returns) in [(settled, B, 0), (Cluster::with_ann_sent_ahead(), A, 1)] {
        cluster.is_locked = [true; 3];
        cluster.join("ann", B);
        cluster.run(30);
        assert_eq!(cluster.goodbyes.last().unwrap().reason, CloseReason::WrongPassword);
        assert_eq!(
            (cluster.census_of(home).contains("ann"), cluster.reasons_for_turning_back().len()),
            (true, returns)
        );
    }
}
