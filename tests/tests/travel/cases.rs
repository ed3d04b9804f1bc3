//! What a player or an operator sees of travel, one case at a time.

use std::sync::Arc;

use coldflame_host::{ClusterInput, Config, Event, Host, Start};
use coldflame_protocol::{CloseReason, Position, Value};
use coldflame_sim::{Callbacks, Command, Content, Crossing, Entity, RestoreScope, Way, World, followers, sanity};

use crate::cluster::Cluster;
use crate::goods::{self, PREFABS};

pub const A: usize = 0;
pub const B: usize = 1;
pub const C: usize = 2;

impl Cluster {
    /// Ann plays in `a`, beside a portal to `b`, a pig, a box and ten coins.
    pub fn with_ann() -> Self {
        Self::new(1, None).furnished()
    }

    fn furnished(mut self) -> Self {
        self.join("ann", A);
        self.run(4);
        self.obey(A, "spawn door to_b 0 0; spawn pig pig 2 0; spawn box box 0 0; spawn heap coins 0 0");
        self.obey(A, "run badge ann ann; run badge pig pig; run badge box box");
        self
    }

    #[track_caller]
    pub fn obey(&mut self, world: usize, lines: &str) {
        self.command(world, lines);
        self.run(1);
        assert_eq!(self.errors, [""; 0]);
    }

    #[track_caller]
    pub fn travel(&mut self, from: usize, line: &str, to: usize) {
        self.obey(from, line);
        self.run(8);
        assert_eq!(self.plays_in("ann"), Some(to));
    }

    pub fn find(&self, world: usize, name: &str) -> &Entity {
        self.world(world).find(&name.into()).unwrap()
    }

    pub fn census_of(&self, world: usize) -> String {
        format!("{:?}", goods::census([self.world(world)])).replace('"', "")
    }

    fn last_refusal(&self) -> Option<&str> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Sent { outcome, .. } => outcome.as_ref().err().map(String::as_str),
            _ => None,
        })
    }

    fn refusal_in(&self, world: usize) -> String {
        self.machines[world].host.as_ref().unwrap().travel_status().unwrap().refusal.unwrap_or_default()
    }
}

#[test]
fn a_character_takes_along_its_state_its_things_and_its_followers() {
    let mut cluster = Cluster::with_ann();
    cluster.obey(B, "pause");
    cluster.obey(A, "follow pig ann; run hand box pig; run hand heap ann 3; sanity ann 77; tag ann brave on");
    cluster.obey(A, "run befriend ann pig; run befriend pig door");
    cluster.run(30);
    cluster.travel(A, "use ann door", B);
    assert_eq!([A, B].map(|world| cluster.census_of(world)), ["{coins: 7}", "{ann: 1, box: 1, coins: 3, pig: 1}"]);

    let (world, [ann, pig, thing]) = (cluster.world(B), ["ann", "pig", "box"].map(|name| cluster.find(B, name)));
    assert_eq!(
        (ann.position(), sanity::of(ann), world.has_tag(ann, "brave")),
        (Position::from_units(1, 1), Some(77_000), true)
    );
    assert_eq!((followers::leader(pig), thing.holder()), (Some(ann.id()), Some(pig.id())));
    assert_eq!(goods::field(world, ann.id(), "badge", "friend"), Some(pig.id().into()));
    let Some(Value::Entity(left_behind)) = goods::field(world, pig.id(), "badge", "friend") else { panic!() };
    assert_eq!(world.entity(left_behind), None);

    // Their timers have some 67 ticks left, by a clock that is far behind the other.
    let ids = [ann.id(), pig.id()];
    let rings = |cluster: &Cluster| ids.map(|id| goods::field(cluster.world(B), id, "badge", "rings").unwrap());
    cluster.obey(B, "resume");
    cluster.run(64);
    assert_eq!(rings(&cluster), [0.into(), 0.into()]);
    cluster.run(5);
    assert_eq!(rings(&cluster), [1.into(), 1.into()]);
}

#[test]
fn what_a_world_does_not_know_is_kept() {
    let bare = "prefabs.person = { player = true, health = 100 }\nworlds.yard.still = true";
    let bare = World::new(goods::content(bare), Callbacks::default(), "yard", 1).unwrap();
    let mut cluster = Cluster::of([goods::new_world(1), bare, goods::new_world(2)], 1, None).furnished();
    cluster.obey(A, "follow pig ann; run hand box ann; run hand heap box 4; tag box red on");
    cluster.travel(A, "use ann door", B);
    assert_eq!(Vec::from_iter(cluster.world(B).orphans()), [("box", 1), ("coins", 1), ("pig", 1)]);
    World::load(&cluster.world(B).snapshot().encode(), Callbacks::default()).unwrap();

    cluster.machines[B].tell(ClusterInput::Send { name: "ann".into(), to: "c".into() });
    cluster.run(9);
    assert_eq!(cluster.census_of(C), "{ann: 1, box: 1, coins: 4, pig: 1}");
    assert!(cluster.world(C).has_tag(cluster.find(C, "box"), "red"));
}

#[test]
fn joining_any_world_leads_to_the_character_and_says_where_in_words() {
    let mut cluster = Cluster::with_ann();
    cluster.join("ann", C);
    cluster.run(4);
    assert_eq!((cluster.plays_in("ann"), cluster.census_of(C)), (Some(A), "{}".into()));
    let goodbye = cluster.goodbyes.pop().unwrap();
    let words = format!("your character is in a; connect to a.example:7, whose fingerprint is {}", "ab".repeat(32));
    assert_eq!((goodbye.reason, goodbye.text), (CloseReason::Moved, words));

    cluster.command(C, "join ann");
    cluster.run(1);
    assert_eq!(cluster.errors, ["`ann` has no character here, and in a linked world only a client makes one"]);
}

#[test]
fn travel_is_refused_with_the_reason_and_the_player_stays() {
    let mut cluster = Cluster::with_ann();
    cluster.crash(B);
    cluster.run(20);
    for (line, reason) in [
        ("use ann door", "the world `b` is not up"),
        ("run go ann nowhere", "there is no world `nowhere`"),
        ("run go ann a", "the character is in that world already"),
    ] {
        cluster.travel(A, line, A);
        assert_eq!(cluster.last_refusal(), Some(reason));
    }
    cluster.is_cut_off[A] = true;
    cluster.travel(A, "run go ann c", A);
    assert_eq!(cluster.last_refusal(), Some("the database is away"));
    assert!(cluster.goodbyes.is_empty());
}

#[test]
fn while_the_store_is_away_only_those_who_belong_can_join() {
    let mut cluster = Cluster::with_ann();
    cluster.is_cut_off[A] = true;
    cluster.crash(A);
    cluster.machines[A].start();
    ["ann", "bob"].into_iter().for_each(|name| cluster.join(name, A));
    cluster.run(3);
    assert_eq!(["ann", "bob"].map(|name| cluster.plays_in(name)), [Some(A), None]);
    assert_eq!(cluster.goodbyes[0].text, "your character cannot be reached: the database is away");
}

#[test]
fn a_traveller_whom_nobody_claims_is_brought_back_to_where_she_stood() {
    let mut cluster = Cluster::with_ann();
    cluster.crash(B);
    cluster.obey(A, "teleport ann 2 -1; run hand box ann; use ann door");
    cluster.run(25);
    cluster.join("ann", A);
    cluster.run(1);
    assert_eq!((cluster.store.recalls, cluster.find(A, "ann").position()), (1, Position::from_units(2, -1)));
    assert_eq!(cluster.find(A, "box").holder(), Some(cluster.find(A, "ann").id()));
}

#[test]
fn a_rollback_takes_out_what_has_left_even_from_a_stack_and_keeps_what_was_left_behind() {
    let mut cluster = Cluster::with_ann();
    cluster.obey(A, "run hand box ann");
    let moment = cluster.machines[A].save();
    cluster.obey(A, "run hand box box; run hand heap ann 3; run hand heap ann 1; follow pig ann");
    cluster.travel(A, "use ann door", B);
    cluster.machines[A].roll_back(&moment.0());
    cluster.run(1);
    assert_eq!([A, B].map(|world| cluster.census_of(world)), ["{box: 1, coins: 6}", "{ann: 1, coins: 4, pig: 1}"]);
}

#[test]
fn a_restore_does_not_refill_what_a_thief_has_taken_to_another_world() {
    let mut cluster = Cluster::with_ann();
    let moment = cluster.machines[A].save();
    cluster.obey(A, "run hand heap ann 3; run hand box ann");
    cluster.travel(A, "use ann door", B);
    cluster.machines[A].restore(&moment, RestoreScope::Area(Position::default(), 1000, None)).unwrap();
    cluster.run(1);
    assert_eq!(cluster.census_of(A), "{coins: 7, pig: 1}");
}

#[test]
fn no_series_of_restores_doubles_a_thing_that_has_been_away() {
    let mut cluster = Cluster::with_ann();
    let before = cluster.machines[A].save();
    cluster.obey(A, "run hand box ann");
    cluster.travel(A, "use ann door", B);
    cluster.travel(B, "run go ann a", A);
    cluster.obey(A, "run hand box box");
    let after = cluster.machines[A].save();
    for moment in [&before, &after, &before] {
        cluster.machines[A].restore(moment, RestoreScope::Area(Position::default(), 1000, None)).unwrap();
        cluster.run(1);
        assert_eq!(cluster.census()["box"], 1);
    }
}

#[test]
fn a_reset_spares_those_who_are_elsewhere_and_brings_back_nobody_who_came_before_it() {
    let mut cluster = Cluster::with_ann();
    cluster.obey(A, "run hand box ann");
    cluster.travel(A, "use ann door", B);
    let mut reset = |world: usize| {
        let successor = cluster.world(world).successor("yard".into(), 9)().unwrap();
        cluster.machines[world].roll_back(&successor);
        cluster.run(1);
        assert!(cluster.world(world).entities().any(|each| cluster.world(world).prefab_name(each) == "to_a"));
        [A, B].map(|world| cluster.census_of(world))
    };
    assert_eq!(reset(A), ["{}", "{ann: 1, box: 1}"]);
    assert_eq!(reset(B), ["{}", "{: 1}"], "she starts anew, with no badge");
}

#[test]
fn a_rollback_to_before_the_ledger_is_refused() {
    let mut cluster = Cluster::with_ann();
    let moment = cluster.machines[A].save();
    cluster.travel(A, "use ann door", B);
    cluster.travel(B, "run go ann a", A);
    cluster.crash(A);
    cluster.machines[A].disk.ledger.remove(0);
    cluster.machines[A].start();
    cluster.machines[A].roll_back(&moment.0());
    cluster.run(3);
    assert!(cluster.errors[0].contains("does not reach back"), "{:?}", cluster.errors);
    assert_eq!(cluster.refusal_in(A), "");
}

#[test]
fn a_store_that_has_lost_commits_stops_travel() {
    let mut cluster = Cluster::with_ann();
    let standby = cluster.store.clone();
    cluster.travel(A, "use ann door", B);
    cluster.store = standby;
    cluster.run(10);
    for world in [A, B] {
        assert!(cluster.refusal_in(world).starts_with("travel has stopped, as the database has gone back"));
    }
    cluster.join("ann", A);
    cluster.run(4);
    assert_eq!((cluster.plays_in("ann"), cluster.census()["ann"]), (None, 1));

    // Started again, the worlds give the store what it has lost.
    for world in [A, B] {
        cluster.crash(world);
        cluster.machines[world].start();
    }
    cluster.run(5);
    cluster.join("ann", A);
    cluster.run(6);
    assert_eq!((cluster.plays_in("ann"), cluster.census()["ann"]), (Some(B), 1));
}

#[test]
fn a_world_that_comes_back_after_a_rescue_lets_the_character_go() {
    let mut cluster = Cluster::with_ann();
    cluster.obey(A, "run hand box ann");
    cluster.travel(A, "use ann door", B);
    cluster.crash(B);
    let row = cluster.store.rows["ann"].clone();
    let (generation, payload) = (row.generation, row.payload);
    let rescue =
        Crossing { number: 2, run: 0, way: Way::Left, world: "c".into(), name: "ann".into(), generation, payload };
    assert!(cluster.store.append("b", &rescue));
    cluster.run(6);
    cluster.machines[B].start();
    cluster.join("ann", B);
    cluster.run(8);
    assert_eq!(cluster.plays_in("ann"), Some(C));
    assert_eq!([B, C].map(|world| cluster.census_of(world)), ["{}", "{ann: 1, box: 1}"]);
}

#[test]
fn messages_wait_out_an_outage_and_are_heard_once_in_order_across_a_rollback() {
    let mut cluster = Cluster::with_ann();
    let moments = [A, B].map(|world| cluster.machines[world].save());
    cluster.obey(A, "run post b one");
    cluster.is_cut_off[A] = true;
    cluster.run(10);
    cluster.obey(A, "run post b two; run post b three");
    let unsent = cluster.machines[A].save();
    cluster.is_cut_off[A] = false;
    cluster.run(15);
    cluster.machines[A].roll_back(&unsent.0());
    cluster.machines[B].roll_back(&moments[B].0());
    cluster.run(15);
    assert_eq!(goods::heard(cluster.world(B)), ["one from a", "two from a", "three from a"]);
}

#[test]
fn no_damaged_payload_makes_a_world_that_cannot_run_or_be_saved() {
    let mut cluster = Cluster::with_ann();
    cluster.obey(A, "follow pig ann; run hand box pig; run hand heap box 3; run befriend ann pig");
    cluster.travel(A, "use ann door", B);
    let (sound, living) =
        (cluster.machines[B].disk.ledger[0].clone(), PREFABS.replace("still = true", "still = false"));
    let new_world = World::new(goods::content(&living), goods::callbacks(), "yard", 1).unwrap().fork();
    for (place, change) in (0..sound.payload.len()).flat_map(|place| [1, 2, 0x10].map(|change| (place, change))) {
        let (mut world, mut payload) = (new_world(), sound.payload.to_vec());
        payload[place] ^= change;
        for way in [Way::Came, Way::Came, Way::Left, Way::Heard] {
            let crossing = Arc::new(Crossing { way, payload: payload.clone().into(), ..sound.clone() });
            for command in [Command::Cross { crossing, again: false }, "join ann".parse().unwrap()] {
                world.apply(&command).unwrap();
                world.advance();
            }
        }
        World::load(&world.snapshot().encode(), goods::callbacks()).unwrap();
    }
}

#[test]
fn only_a_linked_forest_has_a_way_down_and_it_leads_nowhere_once_unlinked() {
    let mut forest = World::new(Content::built_in(), Callbacks::default(), "default", 1).unwrap();
    let portals =
        |world: &World| Vec::from_iter(world.entities().filter(|each| world.has_tag(each, "portal")).map(Entity::id));
    assert_eq!(portals(&forest), []);
    (1..=2).for_each(|run| drop(forest.apply(&Command::Link { world: "forest".into(), run }).unwrap()));
    let [sinkhole] = portals(&forest)[..] else { panic!("not one way down") };
    forest.advance();

    let mut host = Host::new(forest, Config::default(), Start::default());
    let lines = ["join ann".into(), "teleport ann 0 -6".into(), format!("use ann {sinkhole}")];
    let outputs =
        host.step(Default::default(), lines.map(|line| coldflame_host::Input::Command(line.parse().unwrap())));
    assert_eq!(outputs.outcomes[2].clone().unwrap_err().to_string(), "refused: this world is not linked to any other");
    assert_eq!(portals(&World::new(Content::built_in(), Callbacks::default(), "caves", 1).unwrap()).len(), 1);
}
