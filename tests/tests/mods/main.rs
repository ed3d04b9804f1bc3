//! Mods in the real server, and the tools of those who write them.

mod example;
mod faults;
mod folders;
mod guide;
mod loading;
mod maps;
mod tools;
mod valley;
mod windows;

use coldflame_tests::{Finished, Server, Setup, coldflame, run};
use serde_json::Value;

/// Writes a file in the working folder, and the folders that lead to it.
fn write(setup: &Setup, name: &str, text: impl AsRef<[u8]>) {
    let path = setup.path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Writes a mod of one script, whose manifest ends with `more`.
fn write_mod(setup: &Setup, name: &str, version: u32, more: &str, script: &str) {
    write(setup, &format!("{name}/mod.toml"), format!("name = '{name}'\nversion = '{version}'\napi = 1\n{more}"));
    write(setup, &format!("{name}/init.luau"), script);
}

/// An empty world whose settings list the mod `m`.
fn with_mod(script: &str) -> Setup {
    let setup = Setup::empty_world().config("content.mods = ['m']");
    write_mod(&setup, "m", 1, "", script);
    setup
}

/// Runs `coldflame` in the working folder.
fn command(setup: &Setup, line: &str) -> Finished {
    run(coldflame(line.split(' ')).current_dir(setup.path("")), "")
}

fn mod_names(server: &Server) -> Vec<Value> {
    server.ctl_json("mods").as_array().unwrap().iter().map(|each| each["name"].clone()).collect()
}
