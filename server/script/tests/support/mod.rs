//! A world with mods, driven by typed lines.

#![allow(dead_code, reason = "each test file uses a part")]

use std::sync::Arc;

use coldflame_script::Luau;
use coldflame_sim::content::{ContentFile, ModSource, Rules, Source};
use coldflame_sim::{Callbacks, Changes, Command, Content, World};

pub fn callbacks() -> Callbacks {
    Callbacks::default().with_mod_loader(Luau::default())
}

/// A mod whose manifest has `more`, with these further files.
pub fn a_mod(name: &str, more: &str, files: &[(&str, &str)]) -> ModSource {
    let version = if more.contains("version") { "" } else { "version = '1'" };
    let manifest = ContentFile::new("mod.toml", format!("name = '{name}'\napi = 1\n{version}\n{more}"));
    ModSource::new(name, files.iter().map(|(path, text)| ContentFile::new(*path, *text)).chain([manifest]).collect())
}

pub fn script(source: &str) -> ModSource {
    a_mod("m", "", &[("init.luau", source)])
}

pub fn content(mods: Vec<ModSource>) -> Arc<Source> {
    Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap()
}

/// Why the mod does not load.
#[track_caller]
pub fn load_error(source: &str) -> String {
    World::new(content(vec![script(source)]), callbacks(), "empty", 1).expect_err(source).to_string()
}

pub struct Game(pub World);

impl Game {
    #[track_caller]
    pub fn of(mods: Vec<ModSource>) -> Self {
        Self(World::new(content(mods), callbacks(), "empty", 1).unwrap())
    }

    #[track_caller]
    pub fn with(source: &str) -> Self {
        Self::of(vec![script(source)])
    }

    /// What the line answers, or `error: ` and why not.
    pub fn say(&mut self, line: &str) -> String {
        match self.0.apply(&self.0.parse(line).unwrap()) {
            Ok(done) if done.refusal.is_none() => done.text.unwrap_or_default(),
            Ok(done) => format!("error: {}", done.text.unwrap_or_default()),
            Err(error) => format!("error: {error}"),
        }
    }

    /// Lines between semicolons, which have to succeed.
    #[track_caller]
    pub fn run(&mut self, lines: &str) {
        for line in lines.split(';') {
            let answer = self.say(line.trim());
            assert!(!answer.starts_with("error"), "{line}: {answer}");
        }
    }

    pub fn eval(&mut self, code: &str) -> String {
        self.say(&format!("eval {code}"))
    }

    /// Gives the last tick's changes. No mod may fail meanwhile.
    #[track_caller]
    pub fn tick(&mut self, ticks: u64) -> Changes {
        let all = (0..ticks).map(|_| self.0.advance()).inspect(|changes| assert_eq!(changes.faults, []));
        all.last().unwrap()
    }

    pub fn reload(&mut self, mods: Vec<ModSource>) -> Result<(), String> {
        let content = content(mods);
        self.0.apply(&Command::Reload { content }).map(drop).map_err(|error| error.to_string())
    }

    /// Goes on from a save, in a fresh VM.
    pub fn restore(&mut self) {
        self.0 = World::load(&self.0.snapshot().encode(), callbacks()).unwrap();
    }
}
