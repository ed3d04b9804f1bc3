//! The server with vanish hooks that break its tick, which nothing from outside can, and a command that fails.

use coldflame_sim::door::{Failure, Game, Mechanic, VANISH_HOOK};

fn main() -> std::process::ExitCode {
    // As after an upgrade, what ran well before fails when it is replayed.
    let has_a_new_bug = std::env::var_os("HAS_A_NEW_BUG").is_some();
    let mut buggy = Mechanic::new("buggy");
    for (name, panics) in [("panic", true), ("fragile", has_a_new_bug)] {
        buggy = buggy.hook(VANISH_HOOK, name, move |_, _, _| {
            assert!(!panics, "a bug in a hook");
            Ok(())
        });
    }
    buggy = buggy.hook(VANISH_HOOK, "hang", |_, _, _| {
        std::thread::sleep(std::time::Duration::MAX);
        Ok(())
    });
    let fail = |_: &mut Game<'_>, _: &str| Err(Failure::Fault("a bug in a command".into()));
    coldflame_server::Builder::new().mechanic(buggy.command("fail", "fail", fail)).main()
}
