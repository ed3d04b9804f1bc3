//! What a game does through the client library, against the real server.

use coldflame_protocol::component::{Health, Leader, Light, Parent, Sanity, Torch};
use coldflame_protocol::{Action, Change, EntityId, Heading, NoticeKind, Position, Refusal, RemovalCause, TorchMode};
use coldflame_stub::Update;
use coldflame_tests::{Player, Process, Setup};

/// Walks in a few straight legs, steering anew at every frame.
fn walk_up_to(player: &mut Player, id: EntityId) {
    while !player.position(player.id()).is_within(3000, player.position(id)) {
        let heading = Heading::towards(player.position(player.id()), player.position(id));
        assert_eq!(player.act(Action::Walk(heading)), Ok(None));
        player.wait_for_tick(player.replica().tick() + 2);
    }
    assert_eq!(player.act(Action::Stop), Ok(None));
}

#[test]
fn the_server_walks_a_player_at_six_units_a_second_and_others_agree() {
    let server = Setup::empty_world().set("rules.players.silence_seconds", 0).start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    assert_eq!(ann.act(Action::Walk(Heading(64))), Ok(None));
    let began = ann.replica().tick();
    ann.wait_for_tick(began + 15);
    assert_eq!(ann.act(Action::Stop), Ok(None));
    let stopped = ann.replica().tick();
    bob.wait_for_tick(stopped);
    let expected = Position { x: 0, z: 200 * (stopped - began) as i32 };
    assert_eq!([&ann, &bob].map(|player| player.position(ann.id())), [expected; 2]);

    let id = ann.id();
    ann.leave();
    bob.wait_for_change("Ann to go", |change| matches!(change, Change::Removed(gone, _) if gone.id == id));
}

#[test]
fn goto_finds_its_way_round_a_row_of_rocks() {
    let server =
        Setup::empty_world().config("[content]\nfiles = ['meadow.toml']").file("meadow.toml", "[worlds.meadow]");
    let server = server.set("world.preset", "meadow").start();
    server.ctl_lines(&(-6..=6).map(|z| format!("spawn _ rock 3 {z}\n")).collect::<String>());
    let mut ann = Process::start(&mut server.stub("play --name ann --json"));
    ann.send("goto 6 0");
    let answer = ann.wait_for_json("an answer", |said| said["type"] == "answer" || said["type"] == "error");
    assert_eq!(answer["done"], true, "{answer}");
    assert!(server.ctl_json("inspect ann")["x"].as_f64().unwrap() > 4.0);
}

#[test]
fn a_late_joiner_gets_the_present_state_and_no_stale_events() {
    let server = Setup::empty_world().start();
    let mut ann = Player::join(server.options("ann").character("wolfgang"));
    server.ctl_lines("spawn t vault_torch 1 0\nspawn pig pigman 2 0\nfollow pig ann\ntorch t on\nannounce old news");
    assert_eq!((ann.act(Action::Chat("hello".into())), ann.act(Action::Whistle)), (Ok(None), Ok(None)));
    ann.wait_for_prefab("vault_torch_flame");
    // The coach's first round would be news.
    server.ctl("pause");

    let mut bob = server.join("bob");
    let [torch, flame, pig] = ["vault_torch", "vault_torch_flame", "pigman"].map(|prefab| bob.all(prefab)[0]);
    assert_eq!(bob.component(torch).map(|torch: Torch| (torch.on, torch.flame)), Some((true, 2)));
    assert_eq!(bob.component(flame).map(|light: Light| light.radius), Some(3000));
    assert_eq!((bob.component(flame), bob.component(pig)), (Some(Parent(torch)), Some(Leader(ann.id()))));
    assert!(bob.has_tag(ann.id(), "coaching"));
    bob.wait_until("a checksum", |bob| bob.client.stats().checksums_verified > 0);
    assert!(!bob.changes.iter().any(|(_, change)| matches!(change, Change::Event { .. } | Change::Notice { .. })));
}

#[test]
fn a_corrupted_replica_fails_its_checksum_and_is_mended() {
    let server = Setup::default_world().start();
    let mut ann = server.join("ann");
    ann.wait_until("a checksum", |ann| ann.client.stats().checksums_verified > 0);
    assert_eq!(ann.client.stats().divergences, 0);

    ann.client.corrupt_replica();
    ann.wait_for_update("a divergence", |_, update| matches!(update, Update::Diverged(_)).then_some(())).unwrap();
    let verified = ann.client.stats().checksums_verified;
    ann.wait_until("checksums that match again", |ann| ann.client.stats().checksums_verified > verified + 1);
    assert_eq!(ann.client.stats().divergences, 1);
}

#[test]
fn a_client_solves_a_vault_from_what_it_sees() {
    let server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    server.ctl_lines("sanity ann 20\nspawn _ vault 0 0");
    let vault = ann.wait_for_prefab("vault");
    let torches = ann.all("vault_torch");
    let state = |id| ann.component::<Torch>(id).unwrap();
    let flips = |used, id| state(id).mode != TorchMode::StuckOn && ann.position(used).is_within(6000, ann.position(id));
    let usable: Vec<_> = torches.iter().copied().filter(|id| state(*id).mode == TorchMode::Normal).collect();
    let plans = (0..1 << usable.len())
        .map(|chosen| (0..).zip(&usable).filter(|(bit, _)| chosen >> bit & 1 == 1).map(|(_, id)| *id).collect());
    let lights = |plan: &Vec<_>, id| plan.iter().fold(state(id).on, |on, used| on != flips(*used, id));
    let plan = plans.filter(|plan| torches.iter().all(|id| lights(plan, *id))).min_by_key(Vec::len).unwrap();
    assert!(!plan.is_empty());

    for torch in plan {
        loop {
            walk_up_to(&mut ann, torch);
            ann.wait_until("the cooldown", |ann| !ann.has_tag(torch, "cooldown"));
            // On a slow machine the walk may overshoot.
            match ann.act(Action::Use(torch)) {
                Err(Refusal::TooFar) => {}
                outcome => break assert_eq!(outcome, Ok(None)),
            }
        }
    }
    assert!(ann.has_tag(vault, "solved"));
    assert_eq!(ann.replica().private().get(), Some(Sanity { current: 200_000, max: 200_000 }));
    ann.wait_until("nine flames", |ann| torches.iter().all(|id| ann.component::<Torch>(*id).unwrap().flame > 0));
}

#[test]
fn a_creature_that_is_added_by_a_toml_file_alone_is_seen_and_so_is_its_corpse() {
    let spiders = "
        prefabs.spider = { tags = ['scary'], health = 30 }
        sources.spiders = { kinds = ['spider'] }
        worlds.cellar = { sources = ['spiders'], place = [{ prefab = 'spider', x = 1, z = 1 }] }";
    let setup = Setup::default_world().file("spiders.toml", spiders).config("content.files = ['spiders.toml']");
    let server = setup.set("world.preset", "cellar").start();
    let mut ann = server.join("ann");
    let spider = ann.wait_for_prefab("spider");
    assert!(ann.has_tag(spider, "scary"));
    assert_eq!(ann.component(spider), Some(Health { current: 30_000, max: 30_000 }));
    assert_eq!(ann.act(Action::Attack(spider)), Ok(None));
    ann.wait_for_change(
        "its death",
        |change| matches!(change, Change::Removed(gone, RemovalCause::Died) if gone.id == spider),
    );
    let corpse = ann.wait_for_prefab("spidercorpse");
    assert_eq!(ann.position(corpse), Position::from_units(1, 1));
}

#[test]
fn content_that_is_reloaded_reaches_a_client_that_is_connected() {
    let server = Setup::empty_world().file("mine.toml", "").config("content.files = ['mine.toml']").start();
    let mut ann = server.join("ann");
    let mine = "prefabs.lamp = { tags = ['brass'] }\nprefabs.wilson = { player = true, health = 500, speed = 3 }";
    std::fs::write(server.setup.path("mine.toml"), mine).unwrap();
    server.ctl_lines("reload\nspawn _ lamp 1 1");
    let lamp = ann.wait_for_prefab("lamp");
    assert!(ann.has_tag(lamp, "brass"));
    assert_eq!(ann.component(ann.id()), Some(Health { current: 150_000, max: 500_000 }));

    assert_eq!(ann.act(Action::Walk(Heading(0))), Ok(None));
    let verified = ann.client.stats().checksums_verified;
    ann.wait_until("a checksum", |ann| ann.client.stats().checksums_verified > verified);
    assert_eq!(ann.client.stats().divergences, 0);
}

#[test]
fn chat_reaches_players_at_any_distance_as_it_was_written() {
    let server = Setup::empty_world().start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    server.ctl("teleport bob 5000 0");
    let text = "<b>héllo</b> # 👋";
    assert_eq!(ann.act(Action::Chat(text.into())), Ok(None));
    let line = Change::Notice { kind: NoticeKind::Chat, from: "ann".into(), text: text.into() };
    let speaker = Change::Speaker { id: ann.id(), name: "ann".into() };
    for player in [&mut ann, &mut bob] {
        player.wait_for_change("the line", |change| *change == line);
        assert!(player.changes.iter().any(|(_, change)| *change == speaker));
    }
}

#[test]
fn each_refusal_has_its_reason_and_changes_nothing() {
    // With delays this long, whatever is too soon stays too soon, and the world stands still by itself.
    let server = Setup::empty_world()
        .file("slow.toml", "prefabs.wilson = { player = true, health = 1, attack = { damage = 1, seconds = 9999 } }")
        .config(
            "content.files = ['slow.toml']
            [rules]
            torch.stuck_cooldown_seconds = 9999
            chat = { seconds_per_line = 9999, burst = 1 }
            followers.limit = 1
            players.respawn_seconds = 9999",
        )
        .start();
    let mut ann = server.join("ann");
    server.ctl_lines(
        "spawn bob wilson 1 0\nspawn far vault_torch 4.1 0\nspawn broken vault_torch 1 1\ntorch broken broken
        spawn cooling vault_torch 1 2\ntorch cooling stuck-on\nuse bob cooling\nspawn unseen hound 200 0
        spawn mine pigman 1 0\nrecruit ann mine\nspawn taken pigman 1 0\nrecruit bob taken\nspawn free pigman 1 0
        spawn hound hound 1 0\nattack ann hound\nchat ann first",
    );
    let mut before = server.entities();
    let id =
        |label: &str| EntityId(before.iter().find(|entity| entity["label"] == label).unwrap()["id"].as_u64().unwrap());
    assert_eq!(ann.act(Action::Inspect(id("broken"))), Ok(Some("BROKEN".into())));
    for (action, reason) in [
        (Action::Use(id("far")), Refusal::TooFar),
        (Action::Use(id("broken")), Refusal::Broken),
        (Action::Use(id("cooling")), Refusal::Cooldown),
        (Action::Use(id("hound")), Refusal::WrongKind),
        (Action::Use(EntityId(999_999)), Refusal::Gone),
        (Action::Whistle, Refusal::NotACoach),
        (Action::Inspect(id("unseen")), Refusal::Unseen),
        (Action::Attack(id("unseen")), Refusal::Unseen),
        (Action::Attack(id("bob")), Refusal::WrongKind),
        (Action::Attack(id("hound")), Refusal::TooFast),
        (Action::Recruit(id("hound")), Refusal::WrongKind),
        (Action::Recruit(id("taken")), Refusal::Taken),
        (Action::Recruit(id("free")), Refusal::TooManyFollowers),
        (Action::Chat("second".into()), Refusal::TooFast),
        (Action::Chat("x".repeat(201)), Refusal::TooLong),
        (Action::Chat("\u{1b}[2J".into()), Refusal::BadText),
        (Action::Unknown(200), Refusal::Unsupported),
    ] {
        assert_eq!(ann.act(action.clone()), Err(reason), "{action:?}");
    }
    assert_eq!(server.entities(), before);

    let attack = Action::Attack(id("free"));
    for (command, reason) in [("pause", Refusal::Paused), ("kill ann", Refusal::Dead)] {
        server.ctl(command);
        before = server.entities();
        assert_eq!(ann.act(attack.clone()), Err(reason));
        assert_eq!(server.entities(), before);
    }
}

#[test]
fn an_action_just_before_leaving_is_carried_out() {
    let server = Setup::empty_world().start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    ann.client.act(Action::Chat("bye".into())).unwrap();
    ann.leave();
    bob.wait_for_change("her words", |change| matches!(change, Change::Notice { text, .. } if text == "bye"));
}
