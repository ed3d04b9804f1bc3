//! The process: its command line, its start and stop, signals, and whatever supervises it.

pub(crate) mod builder;
pub(crate) mod cli;
pub(crate) mod daemon;
pub(crate) mod lifetime;
mod linking;
mod listeners;
mod modding;
mod scenario;
pub(crate) mod supervisor;
mod world;
