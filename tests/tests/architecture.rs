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

fn imports_of_the_server() -> Imports {
    let (source, mut imports) = (root().join("server/src"), Imports::new());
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
fn the_servers_folders_import_one_way() {
    let mut imports = imports_of_the_server();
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

fn input_and_output_crates_of(package: &str) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package]);
    let output = tree.current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    let names = lines.lines().filter_map(|line| line.split(' ').next());
    names.filter(|name| INPUT_AND_OUTPUT.contains(name)).map(str::to_owned).collect()
}

#[test]
fn the_host_the_simulation_and_the_protocol_depend_on_no_runtime_socket_or_database() {
    for package in ["coldflame-host", "coldflame-sim", "coldflame-protocol"] {
        assert_eq!(input_and_output_crates_of(package), [""; 0], "{package}");
    }
    assert!(input_and_output_crates_of("coldflame-server").contains(&"tokio".to_owned()));
}
