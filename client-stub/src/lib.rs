//! Coldflame's client library: join a server, send actions, and read a replica of what the player can see.
//!
//! ```no_run
//! use coldflame_stub::protocol::{Action, Change, Heading};
//! use coldflame_stub::{Client, Options, Update};
//!
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let mut client = Client::connect(Options::new("localhost", "ann")).await?;
//!     client.act(Action::Walk(Heading(0)))?;
//!     loop {
//!         let Update::Frame(frame) = client.next().await? else { continue };
//!         let replica = client.replica();
//!         for change in frame.changes {
//!             match change {
//!                 Change::Entered(id) => println!("tick {}: entity {id} is in view", frame.tick),
//!                 Change::Removed(gone, cause) => println!("a {} {cause}", replica.prefab_name(gone.prefab)),
//!                 Change::Answer { number, outcome } => println!("action {number}: {outcome:?}"),
//!                 _ => {}
//!             }
//!         }
//!     }
//! }
//! ```
//!
//! # In a game loop
//!
//! A game needs no async runtime. The connection gets a thread of its own, and [`Client::poll`] never waits:
//!
//! ```no_run
//! use coldflame_stub::{Client, Options};
//! # fn draw(_: Option<[f64; 2]>) {}
//!
//! let mut client = Client::connect_blocking(Options::new("play.example.org", "ann"))?;
//! loop {
//!     while let Some(update) = client.poll()? {
//!         // Start sounds and animations here.
//!     }
//!     let me = client.replica().player().map(|player| player.id);
//!     for entity in client.replica().entities().filter(|entity| Some(entity.id) != me) {
//!         draw(client.smoothed_position(entity.id));
//!     }
//!     draw(client.predicted_position());
//! }
//! # Ok::<(), coldflame_stub::Error>(())
//! ```
//!
//! # Mechanics and mods
//!
//! A server describes what its own mechanics and mods add, so a client needs no code for them. Components are read by
//! name, and actions are sent by name:
//!
//! ```no_run
//! # async fn pick(mut client: coldflame_stub::Client) -> Result<(), Box<dyn std::error::Error>> {
//! use coldflame_stub::protocol::Action;
//!
//! let replica = client.replica();
//! let found = replica.entities().find_map(|entity| Some((entity.id, replica.component(entity.id, "bush")?)));
//! let (bush, fields) = found.ok_or("no bush is in view")?;
//! println!("it has {:?} berries", fields["berries"].as_integer());
//!
//! let number = client.act(Action::Do { name: "pick".into(), target: Some(bush), arguments: Vec::new() })?;
//! if let Err(refusal) = client.answer(number).await? {
//!     println!("{}", client.reason(number).unwrap_or(refusal.name()));
//! }
//! # Ok(()) }
//! ```
//!
//! # What it does by itself
//!
//! - **Trust.** The server's key is pinned, by [`Options::fingerprint`] or on first use. Nothing skips the check.
//!   A page's address is played over WebSocket instead, where `https:` is checked as a browser would.
//! - **Identity.** Each name gets a key, an [`Identity`], that is stored before it is first used.
//! - **Reconnecting.** A lost connection is made again, unless the server has said not to come back.
//! - **Healing.** A replica that fails the server's checksum is counted, and replaced by a fresh view.
//! - **Bounded memory.** While a game does not poll, frames wait at the server, and its player halts.

mod address;
mod assets;
pub mod bot;
mod client;
mod clock;
mod driver;
mod error;
mod identity;
mod inbox;
mod limits;
mod line;
mod link;
mod options;
mod prediction;
mod quic;
mod session;
mod smoothing;
mod socket;
mod transport;
mod trust;
mod update;
mod view;
mod websocket;

pub use client::Client;
pub use coldflame_protocol as protocol;
pub use error::{ActError, AssetError, Error};
pub use identity::Identity;
pub use link::Impairment;
pub use options::Options;
pub use prediction::Launch;
// For the project's own simulator alone; it may change in any release.
#[doc(hidden)]
pub use prediction::Prediction;
// For the project's own benchmarks alone; it may change in any release.
#[doc(hidden)]
pub use quic::transport_config;
pub use trust::Fingerprint;
pub use update::{FrameUpdate, Stats, Status, Update, Welcome};
