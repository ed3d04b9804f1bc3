//! History and undo: the events that a world gives, what a restore changes, and both as an operator uses them.

mod bystanders;
mod doubling;
mod events;
mod operating;
mod restoring;
mod timeline;
