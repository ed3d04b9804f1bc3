//! Scenarios with mods: what they can expect, and what they can name.

mod support;

use coldflame_sim::scenario::{Run, ScenarioError};

use self::support::{callbacks, content, script};

const FARM: &str = "
local Plot = game.component('plot', { public = { seeds = 0 } })
Plot:action('sow', function(plot, player)
	if Plot:of(plot).seeds == 10 then return 'the plot is full' end
	Plot:of(plot).seeds += 10
	player:tell('You are #1 at sowing.')
	return nil
end)
game.command('till', '', function() Plot:add(game.spawn('rock', 1, 0)) return '1 plot' end)
game.command('slip', '', function() assert(false, 'a slip') end)
";

/// Runs the lines after a start in which Ann sows the plot at tick 1.
fn run(lines: &str) -> Result<Run, ScenarioError> {
    let start = "0 join ann\n0 spawn plot rock 1 0\n0 eval game.component_named('plot'):add(game.entity('plot'))\n";
    let mut run = Run::new(&format!("{start}1 do ann sow plot\n{lines}"), content(vec![script(FARM)]), callbacks())?;
    while run.next_tick()?.is_some() {}
    Ok(run)
}

#[test]
fn what_is_so_can_be_expected() {
    for lines in [
        "1 expect ok # it is sown",
        "2 till\n2 EXPECT answer 1  plot # so far\n3 expect answer \"1 plot\"",
        "2 do ann sow plot\n2 expect refused\n2 expect refused the plot is full\n2 expect ann refused the plot",
        "2 teleport ann 30 0\n2 do ann sow plot\n2 expect refused too-far",
        "1 expect plot plot.seeds 10\n1 expect ann told You are #1 at sowing.",
        "9 expect plot plot.seeds 10\n9 expect ann asleep false\n9 expect no ann told",
        "2 remove plot\n2 expect plot remove\n3 expect no plot plot.seeds",
        "1 expect eval #game.find({ prefab = 'rock' }) == 1 -- just the one",
        "2 slip\n2 expect fault a slip\n3 slip\n3 expect m fault",
        "2 eval 1 +\n2 expect refused",
    ] {
        let run = run(lines).unwrap_or_else(|error| panic!("{lines}: {error}"));
        assert!(run.has_expectations() && run.surprises().is_empty(), "{lines}: {:?}", run.surprises());
    }
}

#[test]
fn what_is_not_so_ends_the_run_with_its_line_and_what_was_found() {
    for (lines, says) in [
        ("1 expect refused", "expected a refusal, but got `ok`"),
        ("2 do ann sow plot\n2 expect ok", "but got the refusal `the plot is full`"),
        ("2 till\n2 expect answer 1", "but got the answer `1 plot`"),
        ("2 slip\n2 expect refused", "but got a fault"),
        ("5 expect plot plot.seeds 1", "but got `plot plot.seeds 10`"),
        ("1 expect ann told You are #2", "but got `ann told You are #1"),
        ("2 expect ann told", "this tick has no such line"),
        ("2 eval game.component_named('plot'):remove(game.entity('plot'))\n3 expect plot plot.seeds 10", "no such"),
        ("1 expect no ann told", "but got `ann told"),
        ("1 expect no anne told", "did you mean `ann`?"),
        ("1 expect eval 1 == 2", "but got the answer `false`"),
        ("1 expect eval nothing.here", "but got a fault"),
        ("1 expect fault", "this tick has none"),
        ("2 slip\n2 expect fault a fall", "but got `m fault"),
        ("2 end\n3 expect ok", "never be checked"),
        ("1 expect", "usage: expect"),
        ("1 expect ann", "KEY is missing"),
    ] {
        let error = run(lines).map(drop).expect_err(lines);
        assert!(error.line == 4 + lines.lines().count() && error.message.contains(says), "{lines}: {error}");
    }
}

#[test]
fn a_fault_or_an_eval_that_cannot_run_is_a_surprise_unless_it_is_expected() {
    for lines in ["2 slip", "2 eval assert(1 == 2)", "2 eval assert(1 ==)", "2 slip\n2 expect fault\n3 slip"] {
        assert_eq!(run(lines).unwrap().surprises().len(), 1, "{lines}");
    }
}

#[test]
fn an_entity_is_named_as_the_trace_prints_it() {
    let id = run("").unwrap().world.find(&"plot".into()).unwrap().id().0 + 1;
    run(&format!("2 till\n3 do ann sow rock#{id} # the new one\n3 expect rock#{id} plot.seeds 10\n4 remove rock#{id}"))
        .unwrap();
    let error = run(&format!("2 till\n3 remove tree#{id}")).map(drop).unwrap_err();
    assert!(error.message.contains(&format!("there is no entity `tree#{id}`")), "{error}");
}
