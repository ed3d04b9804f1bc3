//! A PostgreSQL server of a test's own.

use std::net::SocketAddr;
use std::process::Command;

use tempfile::TempDir;

use crate::{Namespace, Process, Signal, repository_folder, run};

/// It takes only TLS. Dropping it stops it.
#[derive(Debug)]
pub struct Postgres {
    /// Its first process, whose children do the work.
    pub process: Process,
    /// For `cluster.database`.
    pub url: String,
    address: SocketAddr,
    namespace: Namespace,
    folder: TempDir,
}

impl Postgres {
    /// Starts one with no tables, and waits until it serves.
    #[track_caller]
    pub fn start(address: SocketAddr, namespace: Namespace) -> Self {
        let folder = TempDir::with_prefix("coldflame-postgres-").expect("a temporary folder");
        let (process, url) = serve(&folder, address, &namespace);
        Self { process, url, address, namespace, folder }
    }

    /// Sends SIGKILL, and waits until its children have gone too.
    #[track_caller]
    pub fn kill(&mut self) {
        self.process.signal(Signal::KILL);
        self.process.finish();
    }

    /// Starts it again after [`kill`](Self::kill).
    #[track_caller]
    pub fn restart(&mut self) {
        self.process = serve(&self.folder, self.address, &self.namespace).0;
    }

    /// Runs a statement on the server at that URL, and gives what it printed.
    #[track_caller]
    pub fn sql(url: &str, statement: &str) -> String {
        let printed = run(Command::new("psql").args(["--no-psqlrc", "--tuples-only", "--command", statement, url]), "");
        printed.success().trim().to_owned()
    }
}

impl Drop for Postgres {
    /// Only this way does it free its shared memory.
    fn drop(&mut self) {
        self.process.signal(Signal::QUIT);
        self.process.try_wait_for_line(|_| false);
    }
}

#[track_caller]
fn serve(folder: &TempDir, address: SocketAddr, namespace: &Namespace) -> (Process, String) {
    let mut command = Command::new(repository_folder("tests/postgres"));
    command.arg(folder.path()).args([address.ip().to_string(), address.port().to_string()]);
    let mut process = Process::start(&mut namespace.enter(command));
    let url = process.wait_for_line("its URL", |_| true);
    process.wait_for_log("ready to accept connections");
    (process, url)
}
