//! `help` and the manual agree.

use std::collections::BTreeSet;

use coldflame_tests::Setup;

/// What is in backticks in the first column of the tables under "Commands".
fn documented() -> BTreeSet<String> {
    let (_, section) = include_str!("../../../docs/console.md").split_once("\n## Commands\n").unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## ")).filter_map(|line| line.strip_prefix("| `"));
    let cells = rows.map(|row| row.split(" | ").next().unwrap().replace("\\|", "|"));
    cells
        .flat_map(|cell| Vec::from_iter(cell.split('`').step_by(2).map(str::to_owned)))
        .filter(|it| !it.is_empty())
        .collect()
}

#[test]
fn the_manual_has_each_command_of_help_with_the_same_arguments_and_no_other() {
    let help = Setup::empty_world().start().ctl_json("help");
    let forms = help.as_array().unwrap().iter().flat_map(|command| {
        let [verb, usage] = ["command", "usage"].map(|field| command[field].as_str().unwrap());
        usage.split(" | ").map(move |form| format!("{verb} {form}").trim_end().to_owned())
    });
    let (in_help, in_manual) = (BTreeSet::from_iter(forms), documented());
    let (undocumented, unknown) = (&in_help - &in_manual, &in_manual - &in_help);
    assert!(undocumented.is_empty() && unknown.is_empty(), "only in help: {undocumented:?}\nonly in docs: {unknown:?}");
}
