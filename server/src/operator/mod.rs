//! What an operator sees and does: the console, `ctl`, HTTP and the log.

pub(crate) mod backups;
pub(crate) mod console;
pub(crate) mod control_file;
pub(crate) mod ctl;
pub(crate) mod http;
mod input;
pub(crate) mod logging;
pub(crate) mod reload;
pub(crate) mod shutdown;
mod waiting;
