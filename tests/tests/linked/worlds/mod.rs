//! Two worlds, `w0` and `w1`.

mod community;
mod identity;
mod membership;
mod travel;

use coldflame_protocol::{Action, Change, CloseReason};
use coldflame_stub::{Identity, Options, Update};
use coldflame_tests::{Player, Postgres, Server, Setup, eventually};
use tempfile::TempDir;

use crate::{census, equip, has_character, rows};

/// A database with no tables yet.
struct Database {
    setting: String,
    folder: TempDir,
}

impl Database {
    fn new() -> Self {
        let (folder, schema) = (TempDir::new().unwrap(), format!("test_{:x}", rand::random::<u64>()));
        let url = std::env::var("TEST_POSTGRES").map(|url| {
            Postgres::sql(&url, &format!("CREATE SCHEMA {schema}"));
            format!("{url}&options=-csearch_path%3D{schema}")
        });
        Self { setting: url.unwrap_or_else(|_| folder.path().join("cluster.db").display().to_string()), folder }
    }

    fn world(&self, index: usize) -> Setup {
        Setup::in_ring(&self.setting, index, 2)
    }

    fn start_both(&self) -> [Server; 2] {
        [0, 1].map(|index| self.world(index).start())
    }

    fn run(&self, statement: &str) {
        if self.setting.contains("://") {
            Postgres::sql(&self.setting, statement);
        } else {
            rusqlite::Connection::open(&self.setting).unwrap().execute_batch(statement).unwrap();
        }
    }
}

fn unlinked(setup: &Setup) -> Setup {
    setup.clone().set("cluster.database", "").set("cluster.world", "")
}

/// The same server, with one more flag.
fn with(setup: &Setup, flag: &str) -> Setup {
    setup.clone().arguments([flag])
}

/// With the same key at every world.
fn as_player(world: &Server, name: &str) -> Options {
    world.options(name).identity(Identity::from_seed([name.as_bytes()[0]; 32]))
}

fn join(world: &Server, name: &str) -> Player {
    Player::join(as_player(world, name))
}

#[track_caller]
fn refused(options: Options, reason: CloseReason) {
    let error = Player::try_join(options).expect_err("it got in");
    assert_eq!(error.close_reason(), Some(reason), "{error}");
}

fn is_in(player: &Player, world: &Server) -> bool {
    player.client.welcome().fingerprint.to_string() == world.fingerprint
}

#[track_caller]
fn arrives(player: &mut Player, world: &Server) {
    let is_first_view = |update: &Update| matches!(update, Update::Frame(frame) if frame.fresh);
    let arrived = |player: &Player, update: &Update| (is_in(player, world) && is_first_view(update)).then_some(());
    player.wait_for_update("the other world", arrived).unwrap();
}

#[track_caller]
fn hears(player: &mut Player, words: &str) {
    player.wait_for_change(words, |change| matches!(change, Change::Notice { text, .. } if text.contains(words)));
}

/// Joins `w0` with a follower and a rock, and is sent to `w1`.
fn ann_in_the_second([first, second]: &[Server; 2]) -> Player {
    let mut ann = join(first, "ann");
    equip(first, &["ann".into()]);
    first.ctl("save before");
    first.ctl("backup before.db");
    first.ctl("send ann w1");
    arrives(&mut ann, second);
    eventually("the arrival to be settled", || (first.ctl_json("where ann")["travelling"] == false).then_some(()));
    ann
}
