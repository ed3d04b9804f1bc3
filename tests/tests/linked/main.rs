//! Linked worlds, as real servers. Their database is an SQLite file, or with `TEST_POSTGRES=URL` that server.

mod chaos;
mod worlds;

use coldflame_tests::Server;
use serde_json::Value;

/// Gives each of these players, who are in that world, a follower and a rock to hold.
fn equip(world: &Server, names: &[String]) {
    let line = |name: &String| {
        let gifts = "game.spawn('pigman', 0, 2):follow(player) player:hold(game.spawn('rock', 0, 0))";
        format!("eval local player = game.entity('{name}') {gifts}\n")
    };
    world.ctl_lines(&names.iter().map(line).collect::<String>());
}

/// The players who are connected to these worlds, sorted. Checks that each has one follower and one rock, and that there
/// are no others.
#[track_caller]
fn census<'a>(worlds: impl IntoIterator<Item = &'a Server>) -> Vec<String> {
    let mut names = Vec::new();
    for entities in worlds.into_iter().map(Server::entities) {
        let sorted = |prefab: &str, field: &str| {
            let all = entities.iter().filter(|entity| entity["prefab"] == prefab);
            let mut values: Vec<_> = all.map(|entity| entity[field].as_u64()).collect();
            values.sort();
            values
        };
        let players = sorted("wilson", "id");
        assert_eq!((&sorted("pigman", "leader"), &sorted("rock", "holder")), (&players, &players), "{entities:#?}");
        names.extend(entities.iter().filter_map(|entity| entity["name"].as_str()).map(str::to_owned));
    }
    names.sort();
    names
}

/// Whether the world has that player's character, connected or away.
fn has_character(world: &Server, name: &str) -> bool {
    world.try_ctl(&format!("inspect {name}")).status.success()
}

fn rows(listing: Value) -> Vec<Value> {
    serde_json::from_value(listing).expect("an array")
}
