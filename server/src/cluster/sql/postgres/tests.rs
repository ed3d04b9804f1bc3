//! Compared with `psql`, on servers of their own. They run when `TEST_POSTGRES` says that PostgreSQL is installed.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::*;

/// As PostgreSQL's manual has them made, which gives version 1 where there are no extensions.
const CERTIFICATES: &str = r#"
    new() { openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -subj /CN=$2 "${@:3}"; }
    own() { new $1 $2 -x509 -days 2 -out $1.crt; }
    signed() {
        new $1 $2 | openssl x509 -req -CA $3.crt -CAkey $3.key -days ${5:-2} ${4:+-extfile <(echo "$4")} -out $1.crt
        [[ $3 == root ]] || cat $3.crt >>$1.crt
    }
    own root root; own other root; own self localhost
    signed modern db root subjectAltName=DNS:localhost
    signed common localhost root basicConstraints=CA:FALSE
    signed misnamed localhost root subjectAltName=DNS:db.example
    signed middle middle root basicConstraints=CA:TRUE
    signed old localhost middle
    signed expired localhost root '' -1
    signed forged localhost common
    signed client coldflame root
"#;

struct Postgres {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Postgres {
    fn new() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self { folder: TempDir::new().unwrap(), port, process: None }
    }

    fn start(&mut self) {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/postgres"));
        command.env("HOME", self.folder.path()).arg(self.folder.path()).args(["127.0.0.1", &self.port.to_string()]);
        let process = self.process.insert(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.by_ref().inspect(|line| println!("{line}")).any(|line| line.contains("ready to accept")));
        std::thread::spawn(|| log.for_each(drop));
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            kill_process(Pid::from_child(&process), Signal::INT).unwrap();
            process.wait().unwrap();
        }
    }

    /// Stops it, runs a script in its folder, and starts it.
    fn change(&mut self, script: &str) {
        self.stop();
        let done = Command::new("bash").args(["-ec", script]).current_dir(self.folder.path()).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        self.start();
    }

    /// A `@` in `more` is its folder.
    fn words(&self, more: &str) -> String {
        let password = std::fs::read_to_string(self.folder.path().join("password")).unwrap();
        let more = more.replace('@', &format!("{}/", self.folder.path().display()));
        format!("host=localhost port={} user=coldflame dbname=postgres password={password} {more}", self.port)
    }

    #[track_caller]
    fn agrees_with_psql(&self, more: &str, connects: bool) {
        let words = self.words(more);
        let psql =
            Command::new("psql").args(["--no-psqlrc", "--no-password", "--command", "SELECT 1", &words]).output();
        let (psql, ours) = (psql.unwrap(), Server::parse(&words).and_then(|server| server.connect()).map(drop));
        let said = String::from_utf8_lossy(&psql.stderr);
        assert_eq!((psql.status.success(), ours.is_ok()), (connects, connects), "{more}\n{said}\n{ours:?}");
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

fn started() -> Option<Postgres> {
    std::env::var_os("TEST_POSTGRES")?;
    let mut postgres = Postgres::new();
    postgres.start();
    Some(postgres)
}

#[test]
fn each_mode_takes_the_certificates_that_psql_takes_and_no_others() {
    let Some(mut postgres) = started() else { return };
    postgres.change(CERTIFICATES);
    for (certificate, root, is_signed, is_named) in [
        ("modern", "root", true, true),
        ("common", "root", true, true),
        ("old", "root", true, true),
        ("self", "self", true, true),
        ("misnamed", "root", true, false),
        ("expired", "root", false, false),
        ("forged", "root", false, false),
    ] {
        postgres.change(&format!("cat {certificate}.crt >certificate.pem; cat {certificate}.key >key.pem"));
        for mode in ["allow", "prefer", "require"] {
            postgres.agrees_with_psql(&format!("sslmode={mode}"), true);
        }
        for (mode, connects) in [("require", is_signed), ("verify-ca", is_signed), ("verify-full", is_named)] {
            postgres.agrees_with_psql(&format!("sslmode={mode} sslrootcert=@{root}.crt"), connects);
            postgres.agrees_with_psql(&format!("sslmode={mode} sslrootcert=@other.crt"), false);
        }
        postgres.agrees_with_psql(&format!("host=127.0.0.1 sslmode=verify-full sslrootcert=@{root}.crt"), false);
        postgres.agrees_with_psql("sslmode=verify-ca", false);
    }
    postgres.agrees_with_psql("sslmode=disable", false);
    postgres.agrees_with_psql("sslmode=require channel_binding=require gssencmode=disable", true);

    postgres.change(
        "echo 'hostssl all all all cert' >access.conf; echo \"ssl_ca_file='$PWD/root.crt'\" >>data/postgresql.conf",
    );
    postgres.agrees_with_psql("sslmode=require", false);
    postgres.agrees_with_psql("sslmode=require sslcert=@client.crt sslkey=@client.key", true);

    postgres.change("echo 'hostnossl all all all scram-sha-256' >access.conf");
    for (mode, connects) in [("disable", true), ("allow", true), ("prefer", true), ("require", false)] {
        postgres.agrees_with_psql(&format!("sslmode={mode}"), connects);
    }
}

#[test]
fn the_primary_is_found_behind_a_silent_host_and_a_standby_and_one_that_can_lose_commits_is_noticed() {
    let Some(mut primary) = started() else { return };
    let (mut standby, silent) = (Postgres::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let setup = Server::parse(&primary.words("sslmode=require")).unwrap();
    setup.connect().unwrap().query("CREATE ROLE plain LOGIN PASSWORD 'plain'", &[]).unwrap();
    let plain = Server::parse(&primary.words("sslmode=require user=plain password=plain")).unwrap();
    assert_eq!(plain.connect().unwrap().risk_of_loss(), None);

    let copy = format!("cp -a . {}", standby.folder.path().display());
    primary.change(&format!("echo 'hostssl replication all all scram-sha-256' >>access.conf; {copy}"));
    let source = primary.words("").replace('\n', "");
    standby.change(&format!("touch data/standby.signal; echo \"primary_conninfo='{source}'\" >>data/postgresql.conf"));
    let ports = format!("{},{},{}", silent.local_addr().unwrap().port(), standby.port, primary.port);
    let hosts = format!("host=127.0.0.1,127.0.0.1,127.0.0.1 port={ports} sslmode=require");
    primary.agrees_with_psql(&format!("{hosts} target_session_attrs=primary connect_timeout=2"), true);
    let mut found = Server::parse(&primary.words(&hosts)).unwrap().connect().unwrap();
    assert_eq!(found.query("SELECT inet_server_port()", &[]).unwrap()[0].number().unwrap(), u64::from(primary.port));

    let until = |connection: &mut Connection, query: &str| {
        let holds = |_| {
            std::thread::sleep(Duration::from_millis(50));
            !connection.query(query, &[]).unwrap().is_empty()
        };
        assert!((0..1200).any(holds), "{query}");
    };
    until(&mut found, "SELECT 1 FROM pg_stat_replication");
    let mut world = plain.connect().unwrap();
    assert!(world.risk_of_loss().unwrap().contains("synchronous_standby_names"));
    for statement in ["synchronous_commit = local", "synchronous_standby_names = '*'"] {
        found.query(&format!("ALTER SYSTEM SET {statement}"), &[]).unwrap();
    }
    found.query("SELECT 1 FROM pg_reload_conf()", &[]).unwrap();
    until(&mut world, "SELECT 1 WHERE current_setting('synchronous_standby_names') = '*'");
    assert_eq!(world.risk_of_loss(), None);
    world.begin().unwrap();
    assert_eq!(world.query("SELECT current_setting('synchronous_commit')", &[]).unwrap()[0].text().unwrap(), "on");
}
