//! Coldflame's server, as a library. The `coldflame` binary is one call to it. Make that call yourself, through a
//! [`Builder`], to add [mechanics](coldflame_sim::door) of your own:
//!
//! ```no_run
//! use coldflame_sim::door::{Action, Mechanic};
//!
//! fn main() -> std::process::ExitCode {
//!     let echo = Mechanic::new("echo").action(Action::new("shout"), |game, act| game.tell(act.player, "Hello!"));
//!     coldflame_server::Builder::new().mechanic(echo).main()
//! }
//! ```

mod cluster;
mod limits;
mod net;
mod operator;
mod process;
mod rate;
mod settings;
mod tick;

// These are public for the project's own tests and benchmarks alone, and may change in any release.
#[doc(hidden)]
pub mod storage;
#[doc(hidden)]
pub fn read_mod(folder: &std::path::Path) -> anyhow::Result<coldflame_sim::content::ModSource> {
    settings::mod_folder::read(folder, None)
}
#[doc(hidden)]
pub mod quic {
    pub use crate::net::{Backend, Datagram, Door, Outlet, Proofs, QuicSettings, Request, Switchboard, Traffic};
    pub use crate::tick::Readings;
}

pub use self::process::builder::Builder;
