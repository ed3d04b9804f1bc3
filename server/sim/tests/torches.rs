//! The torch beyond its traces: the settling rule, and the flame as an entity.

mod support;

use coldflame_protocol::component::Light;
use coldflame_protocol::{Components, Pose, Refusal, RemovalCause, TorchMode};
use coldflame_sim::save::Coded;
use coldflame_sim::torches;
use proptest::prelude::*;
use support::{Game, seeded};

const COMMANDS: [&str; 12] = [
    "torch t on",
    "torch t off",
    "torch t toggle",
    "torch t toggle",
    "torch t normal",
    "torch t normal",
    "torch t stuck-on",
    "torch t stuck-off",
    "torch t broken",
    "use ann t",
    "teleport ann 500 0",
    "teleport ann 0 0",
];

fn beside_a_torch() -> Game {
    Game::still("spawn ann wilson 0 0; spawn t vault_torch 1 0")
}

fn lights(game: &Game) -> Vec<Light> {
    let light = |entity| {
        let mut components = Components::default();
        game.world.public_components(entity, &mut components);
        components.get()
    };
    game.world.entities().filter_map(light).collect()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn thirteen_ticks_after_the_last_command_flame_and_pose_match_the_switch(
        steps in prop::collection::vec((0..8u64, prop::sample::select(&COMMANDS[..])), 1..10),
    ) {
        let mut game = beside_a_torch();
        for (pause, command) in steps {
            game.tick(pause);
            game.world.apply(&game.world.parse(command).unwrap()).ok();
        }
        game.tick(13);
        let torch = torches::state(game.get("t")).unwrap();
        let (pose, level) = match (torch.mode, torch.on) {
            (TorchMode::Normal, true) => (Pose::IdleOn, 2),
            (TorchMode::Normal, false) => (Pose::IdleOff, 0),
            (TorchMode::StuckOn, true) => (Pose::StuckIdleOn, 3),
            (TorchMode::StuckOff, false) => (Pose::StuckIdleOff, 0),
            (TorchMode::Broken, on) => (Pose::BrokenIdle, u8::from(on)),
            _ => panic!("a stuck switch moved: {torch:?}"),
        };
        prop_assert_eq!((torch.pose, torch.flame), (pose, level));
        let radii: Vec<u32> = lights(&game).iter().map(|light| light.radius).collect();
        prop_assert_eq!(radii, Vec::from_iter(torch.on.then_some(1000 * (u32::from(level) + 1))));
        prop_assert_eq!(game.has_tag("t", "turnedon"), torch.on);
        prop_assert_eq!(game.has_tag("t", "enabled"), torch.mode != TorchMode::Broken);
    }
}

#[test]
fn a_flame_that_goes_out_smokes_for_a_second_and_relighting_makes_another() {
    let mut game = beside_a_torch().after("torch t stuck-on");
    let [first] = game.all("vault_torch_flame")[..] else { panic!("one flame") };
    assert_eq!(lights(&game), [Light { radius: 4000, intensity: 25, falloff: 50, colour: [180, 240, 255] }]);
    assert!(game.has_tag(&first.to_string(), "FX"));
    assert_eq!(game.world.entity(first).unwrap().parent(), Some(game.id("t")));

    game.run("torch t stuck-off");
    assert_eq!(lights(&game), []);
    game.run("torch t stuck-on");
    assert_eq!((game.all("vault_torch_flame").len(), lights(&game).len()), (2, 1));
    game.tick(40);
    assert_eq!(game.end_of(first), Some((30, RemovalCause::Removed)));
    assert_eq!(torches::state(game.get("t")).unwrap().flame, 3);
}

#[test]
fn a_flame_moves_and_ends_with_its_torch() {
    let mut game = beside_a_torch().after("torch t stuck-on; teleport t 30 40");
    assert_eq!(game.at(&game.all("vault_torch_flame")[0].to_string()), [30.0, 40.0]);
    game.run("remove t");
    assert_eq!(game.world.entity_count(), 1);
}

#[test]
fn a_torch_whose_flame_was_removed_can_be_lit_again() {
    let mut game = beside_a_torch().after("torch t stuck-on");
    game.run(&format!("remove {}", game.all("vault_torch_flame")[0]));
    assert_eq!(torches::state(game.get("t")).unwrap().flame, 0);
    game.run("torch t normal");
    assert_eq!(lights(&game).len(), 1);
}

#[test]
fn a_use_is_refused_for_the_first_reason_that_holds() {
    let mut game = beside_a_torch().after("use ann t; torch t broken; teleport ann 5.001 0");
    assert_eq!(game.refusal("use ann t"), Refusal::TooFar);
    game.run("teleport ann 5 0");
    assert_eq!(game.refusal("use ann t"), Refusal::Broken);
    game.run("torch t normal");
    assert_eq!(game.refusal("use ann t"), Refusal::Cooldown);
    assert_eq!(game.refusal("use ann ann"), Refusal::WrongKind);
}

#[test]
fn a_mode_from_a_later_release_is_rejected() {
    let order = torches::TorchOrder::Mode { mode: Coded(TorchMode::Unknown(9)) };
    let error = beside_a_torch().failure(&torches::SetTorch { target: "t".into(), order }.into());
    assert_eq!(error.to_string(), "a torch has no mode 9");
}
