//! `libcoldflame`: the client library behind a C interface.
//!
//! [`api`] and [`types`] are the interface, and their comments become those of `include/coldflame.h`. Once released,
//! nothing in them may change. Functions, the members of enums, and fields at the end of a struct that has a `size`
//! may be added. Only [`api`] and `border` follow the game's pointers.

#[expect(unsafe_code, reason = "it is called from C")]
#[expect(clippy::missing_safety_doc, reason = "the header's first comment has the rules for all of them")]
pub mod api;
#[expect(unsafe_code, reason = "it follows pointers from C")]
mod border;
mod client;
mod connection;
mod events;
mod interface;
mod lent;
mod steering;
pub mod types;
