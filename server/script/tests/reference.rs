//! `docs/mod-api.md` is made from the definitions file. `WRITE_REFERENCE=1` has this test write it anew.

use coldflame_sim::EventType;

const INTRODUCTION: &str = "# The mods' API

[Mods](mods.md) explains how these fit together. This page is made from
[`coldflame.d.luau`](../server/script/src/coldflame.d.luau), which gives editors the same types and text. Lengths are in
units, times in seconds, and health and sanity in points.
";

/// The name of the type or the global that the line opens.
fn opened(line: &str) -> Option<&str> {
    let name = ["declare extern type ", "declare class ", "declare ", "export type "]
        .iter()
        .find_map(|start| line.strip_prefix(start))?;
    name.split([' ', ':']).next().filter(|_| !line.contains("->"))
}

fn reference() -> String {
    let (mut sections, mut text) = (Vec::new(), Vec::new());
    for line in coldflame_script::DEFINITIONS.lines() {
        if let Some(comment) = line.trim_start().strip_prefix("--- ") {
            text.push(comment);
        } else if let Some(name) = opened(line) {
            let about = std::mem::take(&mut text).join("\n");
            sections.push(format!("\n## {name}\n\n{about}\n\n| member | what it is |\n|---|---|\n"));
        } else if let Some(section) = sections.last_mut().filter(|_| !text.is_empty()) {
            let member = line.trim().trim_end_matches(',').trim_start_matches("function ").trim_end_matches(": ()");
            let member = member.replace("(self, ", "(").replace("(self)", "()").replace('|', "\\|");
            *section += &format!("| `{member}` | {} |\n", std::mem::take(&mut text).join(" "));
        }
    }
    sections.rotate_right(1);
    let events = String::from_iter(
        coldflame_sim::mechanics()
            .events()
            .iter()
            .map(|EventType { name, arguments, when, .. }| format!("| `{name}` | {arguments} | {when} |\n")),
    );
    sections.insert(1, format!("\n## Events\n\n| event | a listener gets | when |\n|---|---|---|\n{events}"));
    INTRODUCTION.to_owned() + &sections.concat()
}

#[test]
fn the_reference_page_says_what_the_definitions_do() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/mod-api.md");
    if std::env::var_os("WRITE_REFERENCE").is_some() {
        std::fs::write(page, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(page).unwrap() == reference(), "run this test with WRITE_REFERENCE=1");
}
