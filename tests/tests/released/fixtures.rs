//! Only the latest release is built. The saves of earlier ones are in `fixtures/`, where `record` puts them.

use coldflame_tests::{Player, Setup, repository_folder, run};

use crate::{copy_folder, verify};

const EARLIER_RELEASES: [&str; 1] = ["6b2f95a"];

fn assert_opens_whole(save: &str) {
    for release in EARLIER_RELEASES {
        let folder = repository_folder("tests/tests/released/fixtures").join(release);
        let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
        let setup = Setup::default_world().file("world.toml", read("world.toml")).set("content.files", "world.toml");
        copy_folder(&folder.join(save), &setup.data_dir());
        copy_folder(&folder.join("identities"), &setup.path("identities"));
        assert!(verify(&setup)["hashes_verified"].as_u64() >= Some(3));
        // The last world's tick, its hash and its entities.
        assert_eq!(setup.run("replay").success(), read(&format!("{save}.txt")));

        let mut server = setup.start();
        assert_eq!(server.fingerprint, read("fingerprint").trim());
        server.ctl_lines("inspect david\ninspect last");
        assert!(server.ctl("bans").contains("mallory") && server.ctl("allowed").contains("ann"));
        let stranger = server.options("ann").identity_dir(setup.path("strangers"));
        assert!(Player::try_join(stranger).is_err());
        run(&mut server.stub("dump --name ann"), "").success();

        server.ctl("rollback 30");
        let log = server.terminate();
        assert!(log.status.success() && !log.stderr.contains("ERROR"), "{}", log.stderr);
        verify(&setup);
    }
}

#[test]
fn after_a_clean_stop() {
    assert_opens_whole("stopped");
}

#[test]
fn after_kill_9() {
    assert_opens_whole("crashed");
}

#[test]
fn as_a_backup_made_during_play() {
    assert_opens_whole("backup");
}
