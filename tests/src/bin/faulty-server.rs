//! The server with vanish hooks that break its tick, which nothing from outside can, and a mechanic that fails.

use coldflame_sim::Callbacks;
use coldflame_sim::door::{Failure, Game, Mechanic};

fn main() -> std::process::ExitCode {
    let callbacks = Callbacks::default().with_vanish_hook("panic", |_, _, _| panic!("a bug in a hook"));
    // As after an upgrade, what ran well before fails when it is replayed.
    let has_a_new_bug = std::env::var_os("HAS_A_NEW_BUG").is_some();
    let callbacks = callbacks.with_vanish_hook("fragile", move |_, _, _| assert!(!has_a_new_bug, "a bug in a hook"));
    let fail = |_: &mut Game<'_>, _: &str| Err(Failure::Fault("a bug in a command".into()));
    let callbacks = callbacks.with_mechanic(Mechanic::new("buggy").command("fail", "fail", fail));
    coldflame_server::main(callbacks.with_vanish_hook("hang", |_, _, _| std::thread::sleep(std::time::Duration::MAX)))
}
