//! The core of Coldflame's server, free of I/O. It is internal to the server, and may change in any release.

mod limits;
pub mod replication;
