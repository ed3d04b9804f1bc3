//! Scenarios, and the traces recorded from the original game's logic.

mod support;

use std::path::{Path, PathBuf};

use coldflame_sim::scenario::{Run, ScenarioError};
use coldflame_sim::{Callbacks, Content, World};

fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "scenario")).collect();
    assert!(cases.len() >= 25);
    cases
}

/// The order of lines within a tick means nothing, so they are sorted.
fn trace_with(scenario: &str, between_ticks: fn(&mut World)) -> Result<Vec<String>, ScenarioError> {
    let (mut run, mut trace) = (Run::new(scenario, Content::built_in(), Callbacks::default())?, Vec::new());
    while let Some(mut lines) = run.next_tick()? {
        lines.sort();
        trace.extend(lines);
        between_ticks(&mut run.world);
    }
    Ok(trace)
}

fn trace(scenario: &str) -> Result<Vec<String>, ScenarioError> {
    trace_with(scenario, |_| {})
}

fn check_cases(between_ticks: fn(&mut World)) {
    for case in cases() {
        let recorded = std::fs::read_to_string(case.with_extension("trace")).unwrap();
        let mut recorded: Vec<_> = recorded.lines().collect();
        recorded.sort_by_key(|line| (line.split(' ').next().unwrap().parse::<u64>().unwrap(), *line));
        assert_eq!(trace_with(&std::fs::read_to_string(&case).unwrap(), between_ticks).unwrap(), recorded, "{case:?}");
    }
}

#[test]
fn every_case_gives_its_trace() {
    check_cases(|_| {});
}

#[test]
fn every_case_gives_its_trace_with_a_save_and_a_load_after_each_tick() {
    check_cases(|world| *world = World::load(&support::saved(world), Callbacks::default()).unwrap());
}

#[test]
fn a_scenario_reads_the_same_as_people_type_and_save_it() {
    let clean = trace("0 spawn ann wilson 0 0\n0 spawn t vault_torch -1.5 0\n2 use ann t\n9 end\n").unwrap();
    assert!(clean.contains(&"8 t flame 2".to_owned()));
    let typed = "\u{feff}0\tspawn  ann wilson +0 0.0 \r\n\r\n  # lit\r\n 0 SPAWN t vault_torch −1.5 0# near\r\n2 use ann t\r\n9 End # done";
    assert_eq!(trace(typed).unwrap(), clean);
}

#[test]
fn the_last_tick_is_that_of_end_or_of_the_last_line() {
    let spawned = ["0 ann spawn wilson", "3 ann sanity 5"];
    assert_eq!(trace("0 spawn ann wilson 0 0\n3 sanity ann 5").unwrap(), spawned);
    assert_eq!(trace("0 spawn ann wilson 0 0\n3 end\n3 sanity ann 5\n4 sanity ann 6\n9 end").unwrap(), spawned);
    assert_eq!(trace("# nothing").unwrap(), [""; 0]);
}

#[test]
fn what_lives_for_less_than_a_tick_prints_no_state() {
    let lines = trace("0 spawn t vault_torch 0 0\n0 torch t broken\n0 remove t").unwrap();
    assert_eq!(lines, ["0 t remove", "0 t spawn vault_torch"]);
}

#[test]
fn a_bad_line_is_reported_with_its_number() {
    for (line, says) in [
        ("spawn a wilson 0 0", "is not a tick"),
        ("-1 end", "is not a tick"),
        ("99999999999 end", "is not a tick"),
        ("4 end", "tick 4 comes after tick 5"),
        ("5", "the command is missing"),
        ("5 spwan a wilson 0 0", "did you mean `spawn`?"),
        ("5 spawn a wilsen 0 0", "did you mean `wilson`?"),
        ("5 spawn a wilson 0", "Z is missing"),
        ("5 spawn a wilson 1,5 0", "with a point for decimals"),
        ("5 spawn a wilson NaN 0", "not a number"),
        ("5 spawn ann wilson 0 0", "`ann` is in use"),
        ("5 remove ann now", "`now` is one word too many"),
        ("5 remove bob", "there is no entity `bob`"),
        ("5 use ann torch", "there is no entity `torch`"),
        ("5 torch ann on", "`ann` is a wilson, not a torch"),
        ("5 source add key tree", "`tree` is not a creature"),
        ("5 random 1", "not a number from 0"),
    ] {
        let error = trace(&format!("# start\n5 spawn ann wilson 0 0\n{line}\n6 end")).unwrap_err();
        assert!(error.line == 3 && error.message.contains(says), "{line}: {error}");
    }
}
