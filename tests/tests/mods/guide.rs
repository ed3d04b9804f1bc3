//! Does what `docs/make-your-own-game.md` says, block by block.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use coldflame_protocol::{Action, Change};
use coldflame_stub::Options;
use coldflame_tests::{Player, Process, coldflame, eventually, repository_folder, run};

const PAGE: &str = include_str!("../../../docs/make-your-own-game.md");

/// Someone at a terminal.
struct Reader {
    folder: PathBuf,
    server: Option<Process>,
    last_output: String,
}

impl Reader {
    fn type_in(&mut self, line: &str) {
        if let Some(folder) = line.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        let program = PathBuf::from(coldflame([""; 0]).get_program());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("exec {line}")]).current_dir(&self.folder).env_clear();
        shell.env("PATH", format!("{}:/usr/bin:/bin", program.parent().unwrap().display()));
        shell.envs([("COLDFLAME_NETWORK_LISTEN", "127.0.0.1:0"), ("COLDFLAME_HTTP_LISTEN", "127.0.0.1:0")]);
        if line.contains("--watch") {
            self.server.insert(Process::start(&mut shell)).wait_for_line("ready", |line| line.starts_with("ready "));
        } else {
            self.last_output += &run(&mut shell, "").success();
        }
    }

    /// The block's first line is a comment that ends with the file's name.
    fn add_to_a_file(&mut self, block: &str) {
        let name = block.lines().next().unwrap().rsplit(' ').next().unwrap();
        let reloads = || self.server.as_ref().unwrap().log().matches("content_changed=true").count();
        let (before, file) =
            (reloads(), std::fs::File::options().append(true).create(true).open(self.folder.join(name)));
        file.unwrap().write_all(block.as_bytes()).unwrap();
        eventually("the reload", || (name.starts_with("tests/") || reloads() > before).then_some(()));
    }

    fn join(&self, identities: &Path) -> Player {
        let ready = self.server.as_ref().unwrap().output();
        let address = ready.split(' ').find_map(|field| field.strip_prefix("game=")).unwrap();
        Player::join(Options::new(address, "ann").identity_dir(identities))
    }
}

#[test]
fn the_page_leads_from_a_map_to_a_game_that_can_be_won() {
    let home = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(repository_folder("examples"), home.path().join("examples")).unwrap();
    let mut reader = Reader { folder: home.path().into(), server: None, last_output: String::new() };
    for (language, block) in PAGE.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => {
                reader.last_output.clear();
                block.lines().for_each(|line| reader.type_in(line));
            }
            "text" => assert!(reader.last_output.contains(block), "no\n{block}in\n{}", reader.last_output),
            _ => reader.add_to_a_file(block),
        }
    }

    // In the browser's place.
    let mut ann = reader.join(&home.path().join("identities"));
    let schema = ann.replica().schema();
    assert!(["explorer", "hen"].iter().all(|look| schema.looks[*look].height.is_some()));
    assert!(schema.actions.iter().any(|action| action.name == "catch" && action.keys == ["Space"]));
    reader.type_in(r#"coldflame ctl eval 'game.component_named("basket"):of(game.entity("ann")).hens = 2'"#);
    reader.type_in(r#"coldflame ctl eval 'game.find({ prefab = "hen" })[1]:attach(game.entity("ann"))'"#);
    assert_eq!(ann.act(Action::Do { name: "catch".into(), target: None, arguments: Vec::new() }), Ok(None));
    ann.wait_for_change("the win", |change| matches!(change, Change::Notice { text, .. } if text.contains("ann wins")));
    assert!(ann.replica().windows().iter().any(|window| window.outline().concat().contains("fast boots")));
    assert!(!reader.server.unwrap().log().contains("failed"));
}
