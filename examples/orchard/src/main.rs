//! A Coldflame server with apple trees. Players pick the apples, and each grows back.

use coldflame_protocol::{EntityId, TICKS_PER_SECOND, Value};
use coldflame_sim::door::{Act, Action, Component, Failure, Game, Mechanic, Search};

const PREFABS: &str = "
[prefabs.apple_tree]
radius = 0.4
components.fruit = { apples = 2 }
";

fn main() -> std::process::ExitCode {
    let orchard = Mechanic::new("orchard")
        .component(Component::new("fruit").public("apples", 0).server("picked", 0))
        .action(Action::new("pick").on_component("fruit"), pick)
        .timer("regrow", regrow)
        .command("harvest", "count the apples that have been picked", harvest);
    coldflame_server::Builder::new().mechanic(orchard).content("orchard.toml", PREFABS).main()
}

/// The server has checked that the target bears fruit and is within reach.
fn pick(game: &mut Game<'_>, act: Act<'_>) -> Result<(), Failure> {
    if game.number(act.target, "fruit", "apples")? < 1.0 {
        return Err(Failure::refusal("this tree is bare"));
    }
    add(game, act.target, "apples", -1.0)?;
    add(game, act.target, "picked", 1.0)?;
    game.tell(act.player, "You pick an apple.")?;
    game.after(act.target, 5 * TICKS_PER_SECOND, "regrow")
}

fn regrow(game: &mut Game<'_>, tree: EntityId, _: &[Value]) -> Result<(), Failure> {
    add(game, tree, "apples", 1.0)
}

fn harvest(game: &mut Game<'_>, _: &str) -> Result<String, Failure> {
    let mut search = Search::default();
    search.component = Some("fruit");
    let (trees, _) = game.world().search(&search)?;
    let picked = trees.into_iter().map(|tree| game.number(tree, "fruit", "picked")).sum::<Result<f64, _>>()?;
    Ok(format!("{picked} picked"))
}

fn add(game: &mut Game<'_>, tree: EntityId, field: &str, amount: f64) -> Result<(), Failure> {
    game.set(tree, "fruit", field, game.number(tree, "fruit", field)? + amount)
}
