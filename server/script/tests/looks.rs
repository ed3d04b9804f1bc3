//! Looks, sounds and effects, from content and Luau to a client's replica.

mod support;

use coldflame_protocol::frame::{FrameBuilder, Record, Table};
use coldflame_protocol::{Components, EntityId, Event, FrameQueue, Placement, Position, PrefabId, Replica, ViewHeader};
use coldflame_sim::content::{Asset, ModSource, Rules};
use coldflame_sim::{Content, World};
use support::{Game, a_mod};

const CONTENT: &str = r##"
[prefabs.crop.look]
label = "Crop"
picture = "crop.svg"
frame = [8, 8]
tint = "#0f0"
animations.ripe = { frames = [1] }
[looks.weed]
picture = "weed.png"
[sounds.tune]
voices = [{ notes = "C4 - F#3>Bb2 ." }]
[effects.dust]
sound = "tune"
"##;

fn a_game(toml: &str, svg: &str) -> ModSource {
    a_mod("m", "", &[("init.luau", ""), ("w.toml", toml), ("crop.svg", svg)])
        .with_asset("weed.png", Asset::new(*b"png"))
}

fn farm() -> Game {
    let mut game = Game::of(vec![a_game(CONTENT, "<svg/>")]);
    game.run("join ann; spawn c crop 1 1");
    game
}

/// What Ann's client makes of the crop, which is its only entity.
fn replica_of(world: &World) -> Replica {
    let (mut public, mut private) = (Components::default(), Components::default());
    world.public_components(world.find(&"c".into()).unwrap(), &mut public);
    world.private_components(world.find(&"ann".into()).unwrap(), &mut private);
    let (mut stream, mut frame) = (Vec::new(), FrameBuilder::default());
    ViewHeader { epoch: 1, first_frame: 0, tick: 0, clock_ms: 0 }.encode(&mut stream);
    frame.push(&Record::Schema { json: world.schema().unwrap() });
    frame.push(&Record::Name { table: Table::Prefab, name: "crop" });
    frame.push(&Record::Private { components: private.as_bytes() });
    let placement = Placement::standing(Position::default());
    frame.push(&Record::Enter { id: EntityId(1), prefab: PrefabId(0), placement, components: public.as_bytes() });
    frame.finish(0, 0, &mut stream);
    let (mut queue, mut replica) = (FrameQueue::default(), Replica::default());
    queue.receive_stream(&stream).unwrap();
    replica.apply(&queue.pop().unwrap(), &mut Vec::new()).unwrap();
    replica
}

fn look_of(game: &Game) -> coldflame_protocol::look::Look {
    let replica = replica_of(&game.0);
    replica.look(replica.entity(EntityId(1)).unwrap())
}

const CROP: &str = "game.find({ prefab = 'crop' })[1]";

#[test]
fn a_changed_look_is_resolved_saved_copied_and_undone() {
    let mut game = farm();
    let plain = look_of(&game);
    assert_eq!((&*plain.picture, plain.frame, plain.tint.as_deref()), ("<svg/>", Some([8, 8]), Some("#0f0")));
    game.run(&format!("eval {CROP}:set_look({{ state = 'ripe', tint = '#f00', scale = 1.5 }})"));
    game.run(&format!("eval {CROP}:set_look({{ tint = false, layer = -2 }})"));
    let ripe = look_of(&game);
    assert_eq!((ripe.state.as_deref(), ripe.scale, ripe.layer), (Some("ripe"), Some(1.5), Some(-2)));
    assert_eq!(ripe.tint, plain.tint);

    game.restore();
    assert!(game.eval(&format!("{CROP}:set_look({{ scale = 3 }}) error('no')")).starts_with("error"));
    assert_eq!(look_of(&game), ripe);
    assert!(game.eval(&format!("{CROP}:copy():look().state")).contains("ripe"));
    game.run(&format!("eval {CROP}:set_look({{ like = 'weed' }})"));
    assert_eq!((look_of(&game).asset, look_of(&game).scale), (Some(Asset::new(*b"png").id()), Some(1.5)));
    game.run(&format!("eval {CROP}:set_look(nil)"));
    assert_eq!(look_of(&game), plain);
}

#[test]
fn a_player_gets_music_and_a_camera_and_effects_have_a_place() {
    let mut game = farm();
    game.run("eval game.players()[1]:set_music('tune'); eval game.players()[1]:set_camera({ span = 12 })");
    let staging = replica_of(&game.0).staging();
    assert_eq!((staging.music.as_deref(), staging.camera.unwrap().span), (Some("tune"), Some(12.0)));
    game.run(&format!("eval {CROP}:effect('dust'); eval game.zone('main'):effect('dust', 3, 4); eval {CROP}:float(5)"));
    let dust = |x, z| Event::Effect { name: "dust".into(), at: Position::from_units(x, z) };
    let events = Vec::from_iter(game.tick(1).events.into_iter().map(|happening| happening.event));
    assert_eq!(events, [dust(1, 1), dust(3, 4), Event::Float { text: "5".into(), colour: String::new() }]);
}

#[test]
fn pictures_too_large_for_the_schema_are_assets_alone() {
    let svg = format!("<svg>{}</svg>", " ".repeat(300_000));
    let mut game = Game::of(vec![a_game(CONTENT, &svg)]);
    game.run("join ann; spawn c crop 1 1");
    let look = look_of(&game);
    assert_eq!((&*look.picture, look.asset), ("", Some(Asset::new(svg.into_bytes()).id())));
}

#[test]
fn slips_are_named() {
    let mut game = farm();
    for (call, wanted) in [
        ("set_look({ tnit = '#fff' })", "did you mean `tint`"),
        ("set_look({ tint = 'red' })", "a colour is written like"),
        ("set_look({ opacity = 2 })", "`opacity`: 2 is out of range"),
        ("set_look({ like = 'wede' })", "there is no look"),
        ("effect('dusk')", "there is no effect"),
        ("set_music('tune')", "is not a player"),
    ] {
        let answer = game.eval(&format!("{CROP}:{call}"));
        assert!(answer.contains(wanted), "{call}: {answer}");
    }
    for (toml, wanted) in [
        ("looks.a.picture = 'lost.png'", "is not a file"),
        ("looks.a.animations.idle.frames = [0]", "needs a sprite sheet"),
        ("sounds.a.file = 'weed.png'", "is not a file (ogg, mp3, wav)"),
        ("sounds.a.voices = [{ notes = 'C4 H2' }]", "is not a note"),
        ("effects.a.sound = 'b'", "there is no sound"),
        ("worlds.a.music = 'b'", "there is no sound"),
    ] {
        let error = Content::with_mods(&Rules::default(), Content::built_in_files(), vec![a_game(toml, "")]);
        let error = error.expect_err(toml).to_string();
        assert!(error.contains(wanted) && error.contains("w.toml, line 1"), "{toml}: {error}");
    }
}
