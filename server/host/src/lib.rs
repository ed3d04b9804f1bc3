//! Coldflame's world, sessions and replication as one state machine. It has no socket, disk, thread or clock: it knows a
//! client by its [`SessionId`], and is told the time.
//!
//! **This crate is internal to `coldflame-server`.** It is public for the server, its simulator and its benchmarks, and
//! may change in any release. To add rules to the game, use `coldflame-sim`.
//!
//! ```
//! use std::time::Duration;
//!
//! use coldflame_host::{Applicant, Config, Host, Input, SessionId, Start};
//! use coldflame_sim::{Callbacks, Content, World};
//!
//! let world = World::new(Content::built_in(), Callbacks::default(), "empty", 1)?;
//! let mut host = Host::new(world, Config::default(), Start::default());
//! let outputs = host.step(Duration::ZERO, [Input::Join(SessionId(1), Applicant::new("ann", ""))]);
//! assert_eq!(outputs.admitted, [SessionId(1)]);
//! assert_eq!(outputs.packets.len(), 1, "her first view");
//! assert_eq!(outputs.journal.commands.len(), 1, "her join");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod chat;
mod cluster;
mod host;
mod input;
mod latency;
mod limits;
mod lingering;
mod output;
mod replication;
mod sending;
mod sessions;

pub use self::cluster::*;
pub use self::host::{Host, Phase};
pub use self::input::{Applicant, Config, Delivery, Input, LinkState, SessionId, Start};
pub use self::limits::{BATCH_MAX, LEDGER_BYTES_MAX, QUEUE_DELAY_MAX};
pub use self::output::{Event, Goodbye, JournalEntry, Outputs, Reduction};
pub use self::replication::Packet;
