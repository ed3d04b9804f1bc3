//! Coldflame's server. The `coldflame` binary is one call to [`main`]; make that call yourself to give the world persist
//! rules and vanish hooks of your own:
//!
//! ```no_run
//! use coldflame_sim::{Callbacks, Command};
//!
//! fn main() -> std::process::ExitCode {
//!     coldflame_server::main(Callbacks::default().with_vanish_hook("farewell", |world, _id, _parameters| {
//!         world.apply(&Command::Announce { text: "A boat has sailed away.".into() }).ok();
//!     }))
//! }
//! ```

mod limits;
mod net;
mod operator;
mod process;
mod settings;
mod tick;

// These are public for the project's own tests and benchmarks alone, and may change in any release.
#[doc(hidden)]
pub mod storage;
#[doc(hidden)]
pub use net::transport_config;

pub use self::process::cli::main;
