//! These run on an SQLite file, or with `TEST_POSTGRES=URL` on that server, each in a schema of its own.

use std::sync::Barrier;
use std::time::Duration;

use coldflame_host::{Claim, Head, Reply, Request};
use coldflame_protocol::message::Destination;
use coldflame_sim::{Crossing, Way};
use tempfile::TempDir;

use super::*;

struct Fixture {
    database: Database,
    _folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let (folder, schema) = (TempDir::new().unwrap(), format!("test_{}", hex::encode(&random_bytes()[..8])));
        let text = std::env::var("TEST_POSTGRES").map(|url| {
            Database::parse(&url).unwrap().connect().unwrap().query(&format!("CREATE SCHEMA {schema}"), &[]).unwrap();
            format!("{url}&options=-csearch_path%3D{schema}")
        });
        let text = text.unwrap_or_else(|_| folder.path().join("cluster.db").display().to_string());
        Self { database: Database::parse(&text).unwrap(), _folder: folder }
    }

    fn start(&self, name: &str) -> World {
        let mut store = Store::open(&self.database, name, 0).unwrap();
        store.enlist(None).unwrap();
        let holder = store.holder(&Claim::default()).unwrap().unwrap();
        store
            .take_over(&holder, &Claim { save: name.into(), take_over: Some(holder.epoch), ..Claim::default() })
            .unwrap();
        let mut world = World { head: Head::default(), store };
        world.exchange(&[], &[]);
        world
    }

    /// The forest has ann, and the caves nobody.
    fn two_worlds(&self) -> (World, World) {
        let mut forest = self.start("forest");
        forest.exchange(&[], &["ann"]);
        (forest, self.start("caves"))
    }
}

struct World {
    store: Store,
    head: Head,
}

/// The way, the other world, and the generation of ann or the number of a message.
type Step<'a> = (Way, &'a str, u64);

impl World {
    fn request(&self, steps: &[Step<'_>], locate: &[&str]) -> Request {
        let crossing = |(number, &(way, world, generation)): (u64, &Step<'_>)| {
            let (world, name, payload) = (world.into(), "ann".into(), [0, 255, number as u8].into());
            Crossing { number, run: u64::MAX, way, world, name, generation, payload }
        };
        let crossings = (self.head.number + 1..).zip(steps).map(crossing).collect();
        Request { head: self.head, crossings, locate: locate.iter().map(|name| name.to_string()).collect() }
    }

    fn try_request(&mut self, request: &Request) -> anyhow::Result<Reply> {
        let reply = self.store.exchange(request, &Destination::new(String::new(), ":1".into(), [1; 32], [2; 32]))?;
        self.head = reply.head;
        Ok(reply)
    }

    fn exchange(&mut self, steps: &[Step<'_>], locate: &[&str]) -> Reply {
        self.try_request(&self.request(steps, locate)).unwrap()
    }

    fn ann(&mut self) -> (String, u64, bool) {
        self.store.locate("ann").unwrap().map(|ann| (ann.world, ann.generation, ann.is_settled)).unwrap()
    }
}

#[test]
fn a_traveller_is_handed_over_once_however_often_the_request_is_made() {
    let fixture = Fixture::new();
    let (mut forest, mut caves) = fixture.two_worlds();
    let departure = forest.request(&[(Way::Left, "caves", 0)], &[]);
    assert_eq!(forest.try_request(&departure).unwrap().head, Head { number: 1, run: u64::MAX });
    assert_eq!(forest.try_request(&departure).unwrap().missed, Some(departure.crossings));

    let reply = caves.exchange(&[], &["ann"]);
    assert_eq!(
        (&*reply.inbox[0].from, reply.inbox[0].generation, &*reply.inbox[0].payload),
        ("forest", 1, &[0, 255, 1][..])
    );
    assert_eq!(reply.worlds[1].destination, Destination::new("forest".into(), ":1".into(), [1; 32], [2; 32]));
    assert_eq!(caves.exchange(&[], &[]).inbox, reply.inbox, "it stays until the arrival is on disk");
    assert_eq!(caves.exchange(&[(Way::Came, "forest", 1)], &[]).inbox, []);
    assert_eq!(forest.ann(), ("caves".into(), 1, true));
    assert_eq!(forest.exchange(&[(Way::Left, "caves", 0), (Way::Sent, "caves", 0)], &[]).head.number, 1);
}

#[test]
fn only_an_unclaimed_traveller_is_recalled_from_a_world_that_is_down() {
    for is_claimed in [false, true] {
        let fixture = Fixture::new();
        let (mut forest, mut caves) = fixture.two_worlds();
        forest.exchange(&[(Way::Left, "caves", 0)], &[]);
        is_claimed.then(|| caves.exchange(&[], &[]));
        caves.store.sign_off().unwrap();
        let reply = forest.exchange(&[], &[]);
        assert_eq!((reply.worlds[0].is_up, reply.inbox.len()), (false, usize::from(!is_claimed)));
        assert_eq!(forest.ann(), if is_claimed { ("caves".into(), 1, false) } else { ("forest".into(), 2, false) });
        assert_eq!(forest.store.count_stuck().unwrap(), 0);
        forest.store.run("UPDATE travellers SET since = 0", &[]).unwrap();
        assert_eq!(forest.store.count_stuck().unwrap(), 1);
    }
}

#[test]
fn of_a_claim_and_a_recall_at_once_just_one_wins() {
    let fixture = Fixture::new();
    let (mut forest, mut caves) = fixture.two_worlds();
    for _ in 0..20 {
        let on_the_way = "UPDATE travellers SET world = 'caves', origin = 'forest', state = 'unclaimed'";
        caves.store.sign_off().and_then(|()| caves.store.run(on_the_way, &[])).unwrap();
        let together = Barrier::new(2);
        let race = |world: &mut World| (together.wait(), world.exchange(&[], &[])).1.inbox.len();
        let winners = std::thread::scope(|scope| {
            let recalled = scope.spawn(|| race(&mut forest));
            race(&mut caves) + recalled.join().unwrap()
        });
        assert_eq!(winners, 1);
    }
}

#[test]
fn messages_wait_in_order_until_they_are_heard() {
    let fixture = Fixture::new();
    let (mut forest, mut caves) = fixture.two_worlds();
    forest.exchange(&[(Way::Sent, "caves", 0); 2], &[]);
    let numbers = |reply: Reply| Vec::from_iter(reply.inbox.into_iter().map(|parcel| (parcel.name, parcel.generation)));
    assert_eq!(numbers(caves.exchange(&[], &[])), [(None, 1), (None, 2)]);
    assert_eq!(numbers(caves.exchange(&[(Way::Heard, "forest", 1)], &[])), [(None, 2)]);
}

#[test]
fn a_second_process_waits_for_the_first_ones_transaction_and_then_fences_it() {
    let fixture = Fixture::new();
    let mut first = fixture.start("forest");
    std::thread::scope(|scope| {
        let second = first.store.write(|store| {
            let second = scope.spawn(|| fixture.start("forest").store.locate("ann").unwrap());
            // Gives it the chance to overtake.
            std::thread::sleep(Duration::from_millis(300));
            store.adopt("ann").map(|_| second)
        });
        assert!(second.unwrap().join().unwrap().is_some());
    });
    let mut again = Store::open(&fixture.database, "forest", first.store.epoch).unwrap();
    assert!(first.try_request(&Request::default()).unwrap_err().is::<Fenced>());
    drop(first);
    assert!(again.contribute(&[], |_, _| Ok(Vec::new())).unwrap_err().is::<Fenced>());
}

#[test]
fn a_name_is_not_taken_from_a_holder_that_has_stirred_or_been_replaced_since_it_was_looked_at() {
    let fixture = Fixture::new();
    let mut first = fixture.start("forest");
    let newcomer = || Store::open(&fixture.database, "forest", 0).unwrap();
    let claim = Claim::default();
    let holder = || newcomer().holder(&claim).unwrap().unwrap();
    let before = holder();
    first.store.stir().unwrap();
    assert!(newcomer().take_over(&before, &claim).unwrap_err().is::<Fenced>());

    first.store.sign_off().and_then(|()| first.store.stir()).unwrap();
    let stopped = holder();
    assert_eq!((stopped.heartbeat, stopped.save.as_deref()), (0, Some("forest")));
    newcomer().take_over(&stopped, &claim).unwrap();
    assert!(newcomer().take_over(&stopped, &claim).unwrap_err().is::<Fenced>());
    assert_ne!(holder().heartbeat, 0);
}

#[test]
fn a_world_that_an_earlier_release_has_started_reads_only_the_first_format() {
    let fixture = Fixture::new();
    let (mut forest, _caves) = fixture.two_worlds();
    forest.store.run("UPDATE worlds SET epoch = epoch + 1 WHERE name = 'caves'", &[]).unwrap();
    let formats = Vec::from_iter(forest.exchange(&[], &[]).worlds.iter().map(|world| world.payload_format));
    assert_eq!(formats, [1, Crossing::FORMAT]);
}

#[test]
fn a_rescue_takes_characters_only_from_a_world_that_is_down_and_writes_that_in_its_ledger() {
    for fate in [Fate::Lost, Fate::Retired] {
        let fixture = Fixture::new();
        let (mut forest, mut caves) = fixture.two_worlds();
        forest.exchange(&[(Way::Left, "caves", 0)], &[]);
        caves.exchange(&[], &[]);
        assert_eq!(forest.store.evacuate("caves", fate).unwrap(), None);
        caves.store.sign_off().unwrap();
        assert_eq!([(); 2].map(|()| forest.store.evacuate("caves", fate).unwrap()), [Some(1), Some(0)]);
        let reply = forest.exchange(&[], &[]);
        let (payload, worlds) = if fate == Fate::Lost { (&[0, 255, 1][..], 2) } else { (&[][..], 1) };
        assert_eq!((&*reply.inbox[0].payload, reply.inbox[0].generation, reply.worlds.len()), (payload, 2, worlds));
        assert!(caves.try_request(&Request::default()).unwrap_err().is::<Fenced>());
        drop(caves);
        let missed = fixture.start("caves").try_request(&Request::default()).unwrap().missed;
        let ways = missed.map(|missed| Vec::from_iter(missed.iter().map(|crossing| crossing.way)));
        assert_eq!(ways, (fate == Fate::Lost).then(|| vec![Way::Came, Way::Left]));
    }
}

#[test]
fn old_crossings_go_but_never_the_last() {
    let fixture = Fixture::new();
    let mut forest = fixture.start("forest");
    forest.exchange(&[(Way::Sent, "caves", 0); 3], &[]);
    for (age, kept) in [("time = time", 3), ("time = 0", 1)] {
        forest.store.run(&format!("UPDATE crossings SET {age}"), &[]).unwrap();
        forest.store.prune(Duration::from_hours(1)).unwrap();
        assert_eq!(forest.try_request(&Request::default()).unwrap().missed.unwrap().len(), kept);
    }
}

#[test]
fn the_others_read_each_record_as_it_last_was_and_each_notice() {
    let fixture = Fixture::new();
    let (mut forest, mut caves) = fixture.two_worlds();
    let record =
        |key: usize, value: &str| Record { list: "bans".into(), key: format!("'$1 {key}"), value: value.into() };
    let many = Vec::from_iter((0..1500).map(|key| record(key, "1")));
    forest.store.contribute(&["hello".into()], |_, _| Ok(many.clone())).unwrap();
    caves.store.contribute(&["own".into()], |_, version| Ok(vec![record(0, &version.to_string())])).unwrap();
    let mut read = Vec::new();
    caves.store.read_records(0, |record| read.push(record)).unwrap();
    assert_eq!(read, [&many[1..], &[record(0, "1501")]].concat());
    assert_eq!((caves.store.version().unwrap(), caves.store.notices(0, 1503).unwrap()), (1503, vec!["hello".into()]));
}

#[test]
fn postgres_has_to_show_a_certificate_that_is_trusted_and_has_its_name() {
    let Ok(url) = std::env::var("TEST_POSTGRES") else { return };
    for url in [url.replace("@127.0.0.1", "@localhost"), url.replace("sslrootcert=", "application_name=")] {
        let error = Database::parse(&url).unwrap().connect().err().expect("it connected");
        assert!(format!("{error:#}").contains("certificate"), "{error:#}");
    }
}
