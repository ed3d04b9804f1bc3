//! The boundaries that `docs/architecture.md` draws.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// For each top-level module, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn imports_of(folder: &str) -> Imports {
    let (source, mut imports) = (root().join(folder), Imports::new());
    for file in walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let modules: Vec<_> = path.iter().map(|name| name.to_str().unwrap()).filter(|name| *name != "mod").collect();
        if file.extension().is_some_and(|extension| extension == "rs") && !["lib", "main"].contains(&modules[0]) {
            let named = imports.entry(modules[0].to_owned()).or_default();
            names_from_the_root(std::fs::read_to_string(&file).unwrap().parse().unwrap(), modules.len(), named);
            named.remove(modules[0]);
        }
    }
    imports
}

/// Finds what follows `crate::`, or enough `super::` to get there from a module that is `depth` below it.
fn names_from_the_root(code: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let (mut is_at_root, mut climbed, mut words) = (false, 0, [String::new(), String::new()]);
    for token in code {
        match token {
            TokenTree::Punct(colon) if colon.as_char() == ':' => continue,
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                climbed += 1;
                is_at_root = word == "crate" || climbed == depth;
                continue;
            }
            TokenTree::Ident(word) => {
                names.extend(is_at_root.then(|| word.to_string()));
                words = [std::mem::take(&mut words[1]), word.to_string()];
            }
            TokenTree::Group(list) if is_at_root => {
                let tokens: Vec<_> = list.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(tokens.split(|token| token == ",").filter_map(|path| path.first().cloned()));
            }
            TokenTree::Group(group) => {
                let is_module = words[0] == "mod" && group.delimiter() == Delimiter::Brace;
                names_from_the_root(group.stream(), depth + usize::from(is_module) - climbed, names);
            }
            _ => words = Default::default(),
        }
        (is_at_root, climbed) = (false, 0);
    }
}

/// What is left after taking away, again and again, the modules that import none of the rest.
fn in_or_above_a_cycle(mut imports: Imports) -> Imports {
    while let Some(lowest) = imports.iter().find(|(_, named)| !named.iter().any(|name| imports.contains_key(name))) {
        imports.remove(&lowest.0.clone());
    }
    imports
}

#[test]
fn the_folders_of_the_server_and_of_the_engine_import_one_way() {
    assert_eq!(in_or_above_a_cycle(imports_of("server/engine/src")), Imports::new());
    let mut imports = imports_of("server/src");
    assert_eq!(in_or_above_a_cycle(imports.clone()), Imports::new());

    for import in [
        "use crate::process::daemon;",
        "use crate::{limits::A, process::{daemon}};",
        "fn f() { super::super::process::g() }",
        "mod tests { use super::super::super::process; }",
    ] {
        let named = imports.entry("storage".into()).insert_entry(BTreeSet::new()).into_mut();
        names_from_the_root(import.parse().unwrap(), 2, named);
        assert!(in_or_above_a_cycle(imports.clone()).contains_key("storage"), "`{import}` would go unnoticed");
    }
}

/// Every runtime, socket or database crate is one of these or is built on one.
const INPUT_AND_OUTPUT: &[&str] =
    &["tokio", "mio", "polling", "futures-executor", "socket2", "rustix", "nix", "quinn-udp", "libsqlite3-sys", "ureq"];

fn dependencies_of(package: &str) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package]);
    let output = tree.current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

fn input_and_output_crates_of(package: &str) -> Vec<String> {
    dependencies_of(package).into_iter().filter(|name| INPUT_AND_OUTPUT.contains(&name.as_str())).collect()
}

#[test]
fn the_host_the_simulation_and_the_protocol_depend_on_no_runtime_socket_or_database() {
    for package in ["coldflame-host", "coldflame-sim", "coldflame-protocol"] {
        assert_eq!(input_and_output_crates_of(package), [""; 0], "{package}");
    }
    assert!(input_and_output_crates_of("coldflame-server").contains(&"tokio".to_owned()));
}

#[test]
fn the_host_does_not_depend_on_the_built_in_rules() {
    let needs_them = |package| dependencies_of(package).contains(&"coldflame-sim".to_owned());
    assert_eq!(["coldflame-host", "coldflame-server"].map(needs_them), [false, true]);
}

/// The source files in the folder whose text passes the test.
fn files_in(folder: &str, test: impl Fn(&str) -> bool) -> Vec<String> {
    let files = walkdir::WalkDir::new(root().join(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let sources = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs"));
    let found = sources.filter(|file| test(&std::fs::read_to_string(file.path()).unwrap()));
    found.map(|file| file.file_name().to_str().unwrap().to_owned()).collect()
}

#[test]
fn the_engine_names_no_built_in_rule() {
    const STEMS: &str = "torch coach corpse vanish sanity follower health fight attack brain vault spawner drift \
                         whistle recruit daylight dusk night creature wolfgang item.count";
    let names_one = |text: &str| STEMS.split(' ').any(|stem| text.to_lowercase().contains(stem));
    assert_eq!(files_in("server/engine/src", names_one), [""; 0]);
    assert!(files_in("server/sim/src", names_one).len() > 10);
}

#[test]
fn the_worlds_methods_are_in_few_files() {
    let files = files_in("server/engine/src", |text| text.contains("impl World {"));
    assert!((1..=10).contains(&files.len()), "{files:?}");
}

#[test]
fn one_file_opens_the_built_in_rules_to_mods() {
    let uses_them = |text: &str| text.lines().any(|line| line.contains("coldflame_sim") && !line.starts_with("//"));
    assert_eq!(files_in("server/script/src", uses_them), ["rules.rs"]);
}

#[test]
fn the_built_in_rule_in_the_docs_is_the_real_one() {
    let listing = format!("```rust\n{}```\n", include_str!("../../server/sim/src/drift.rs"));
    assert!(include_str!("../../docs/architecture.md").contains(&listing));
}
