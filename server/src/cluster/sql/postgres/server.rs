//! Where a PostgreSQL database is, and finding the host that takes writes.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use tokio::net::lookup_host;
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::conninfo::{self, Parameters};
use super::tls::Tls;
use super::{Connection, Waiter};
use crate::limits::CLUSTER_TIMEOUT;

const DEFAULT_PORT: u16 = 5432;

/// libpq's keywords that the driver reads.
const PASSED_ON: [&str; 12] = [
    "user",
    "password",
    "dbname",
    "options",
    "application_name",
    "channel_binding",
    "sslnegotiation",
    "connect_timeout",
    "tcp_user_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
];

/// Those that make no difference here.
const IGNORED: [&str; 8] = [
    "client_encoding",
    "fallback_application_name",
    "keepalives_count",
    "keepalives_retries",
    "load_balance_hosts",
    "ssl_min_protocol_version",
    "sslcompression",
    "sslsni",
];

/// Those that ask for what the driver cannot do.
const UNSUPPORTED: [&str; 13] = [
    "gssencmode",
    "gsslib",
    "krbsrvname",
    "passfile",
    "replication",
    "require_auth",
    "requirepeer",
    "service",
    "ssl_max_protocol_version",
    "sslcertmode",
    "sslcrl",
    "sslcrldir",
    "sslpassword",
];

#[derive(Clone)]
struct Host {
    /// Or the folder of a Unix socket.
    name: String,
    address: Option<IpAddr>,
    port: u16,
}

impl Host {
    fn is_a_socket(&self) -> bool {
        self.address.is_none() && self.name.starts_with('/')
    }

    fn is_local(&self) -> bool {
        match self.address.or(self.name.parse().ok()) {
            Some(address) => address.is_loopback(),
            None => self.is_a_socket() || self.name == "localhost",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Server {
    hosts: Vec<Host>,
    /// The one that last took a connection, which is tried first.
    favourite: Arc<AtomicUsize>,
    /// All but where to connect.
    config: Config,
    tls: Tls,
}

impl Server {
    pub(in crate::cluster::sql) fn parse(text: &str) -> anyhow::Result<Self> {
        let mut parameters = conninfo::parse(text)?;
        let hosts = take_hosts(&mut parameters)?;
        let tls = Tls::take(&mut parameters, hosts.iter().all(Host::is_local))?;
        let target = parameters.remove("target_session_attrs");
        ensure!(
            matches!(target.as_deref(), None | Some("any" | "primary" | "read-write")),
            "target_session_attrs is any, primary or read-write, as a world has to write"
        );
        parameters.retain(|keyword, value| {
            !(IGNORED.contains(&keyword.as_str()) || keyword == "gssencmode" && value != "require")
        });
        if let Some(keyword) = parameters.keys().find(|keyword| !PASSED_ON.contains(&keyword.as_str())) {
            ensure!(!UNSUPPORTED.contains(&keyword.as_str()), "the parameter {keyword} is not supported");
            bail!("a parameter is not one of libpq's; check their spelling, and how the password is quoted");
        }
        let mut config: Config = conninfo::to_keywords(&parameters).parse()?;
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        Ok(Self { hosts, favourite: Arc::default(), config, tls })
    }

    /// Each address has its own time to answer, which the driver gives only to the TCP handshake.
    pub(in crate::cluster::sql) fn connect(&self) -> anyhow::Result<Connection> {
        let (tls, runtime) = (MakeRustlsConnect::new(self.tls.config()?), Waiter::new()?);
        let (first, mut failures) = (self.favourite.load(Ordering::Relaxed), Vec::new());
        for place in (first..self.hosts.len()).chain(0..first) {
            let Host { name, port, .. } = &self.hosts[place];
            let configs = self.configs_for(&self.hosts[place], &runtime).unwrap_or_else(|error| {
                failures.push(format!("{name}: {error:#}"));
                Vec::new()
            });
            for (config, attempts) in configs {
                match runtime.wait_within(self.patience(), connect_to(config, attempts, &tls)) {
                    Ok(client) => {
                        self.favourite.store(place, Ordering::Relaxed);
                        return Ok(Connection { client, runtime });
                    }
                    Err(error) => failures.push(format!("{name}, port {port}: {error:#}")),
                }
            }
        }
        failures.dedup();
        Err(anyhow!(failures.join("; ")))
    }

    fn patience(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(CLUSTER_TIMEOUT)
    }

    /// One for each of the host's addresses, with the ways to try it.
    fn configs_for(&self, host: &Host, runtime: &Waiter) -> anyhow::Result<Vec<(Config, &'static [SslMode])>> {
        let mut config = self.config.clone();
        config.host(&host.name).port(host.port);
        let addresses: Vec<SocketAddr> = match host.address {
            _ if host.is_a_socket() => return Ok(vec![(config, &[SslMode::Disable])]),
            Some(address) => vec![(address, host.port).into()],
            None => runtime.wait_within(self.patience(), lookup_host((&*host.name, host.port)))?.collect(),
        };
        let at = |address: SocketAddr| (config.clone().hostaddr(address.ip()).clone(), self.tls.attempts());
        Ok(addresses.into_iter().map(at).collect())
    }
}

async fn connect_to(
    mut config: Config,
    attempts: &[SslMode],
    tls: &MakeRustlsConnect,
) -> anyhow::Result<tokio_postgres::Client> {
    let mut failures = Vec::new();
    for mode in attempts {
        match config.ssl_mode(*mode).connect(tls.clone()).await {
            Ok((client, connection)) => {
                tokio::spawn(connection);
                return Ok(client);
            }
            Err(error) => failures.push(format!("{:#}", anyhow::Error::new(error))),
        }
    }
    failures.dedup();
    Err(anyhow!(failures.join(", and then ")))
}

fn take_hosts(parameters: &mut Parameters) -> anyhow::Result<Vec<Host>> {
    let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|keyword| match parameters.remove(keyword) {
        Some(list) => list.split(',').map(str::to_owned).collect(),
        None => Vec::new(),
    });
    let count = names.len().max(addresses.len());
    ensure!(count > 0, "it names no host");
    ensure!(
        [0, count].contains(&names.len())
            && [0, count].contains(&addresses.len())
            && [0, 1, count].contains(&ports.len()),
        "the lists of host, hostaddr and port differ in length"
    );
    let host = |place: usize| {
        let given = |text: &&String| !text.is_empty();
        let (address, port) = (addresses.get(place).filter(given), ports.get(place).or(ports.first()).filter(given));
        Ok(Host {
            name: names.get(place).filter(given).or(address).context("a host in the list is empty")?.clone(),
            address: address.map(|text| text.parse()).transpose().context("hostaddr")?,
            port: port.map_or(Ok(DEFAULT_PORT), |text| text.parse()).context("a port is not a number up to 65535")?,
        })
    };
    (0..count).map(host).collect()
}

#[cfg(test)]
mod tests {
    use super::super::tls::Mode;
    use super::*;

    #[test]
    fn with_no_mode_tls_is_off_only_on_this_machine_and_is_otherwise_checked_in_full() {
        for (text, mode) in [
            ("postgres://db.example/game", Mode::VerifyFull),
            ("host=db.example", Mode::VerifyFull),
            ("postgres://localhost,db.example/game", Mode::VerifyFull),
            ("postgres://localhost/game?hostaddr=192.0.2.1", Mode::VerifyFull),
            ("postgres://localhost/game?sslmode=require&connect_timeout=3", Mode::Require),
            ("postgres://localhost/game?sslrootcert=ca.pem", Mode::VerifyFull),
            ("postgres://db.example/game?sslmode=disable", Mode::Disable),
            ("postgres://[::1]/game", Mode::Disable),
            ("postgres:///game?host=/run/postgresql", Mode::Disable),
        ] {
            assert_eq!(Server::parse(text).unwrap().tls.mode, mode, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named_and_no_piece_of_a_password_is() {
        for (text, words) in [
            ("host=db password=my hunter=2", "libpq's"),
            ("host=db password=my hunter", "expected a URL"),
            ("host=db password='hunter", "quote"),
            ("Host=db;Password=hunter", "expected a URL"),
            ("postgres://ann:hunter/game", "port"),
            ("postgres://db/game?password=a&hunter", "no `=`"),
            ("host=db sslcrl=revoked.pem", "sslcrl is not supported"),
            ("host=db connect_timeout=hunter", "connect_timeout"),
            ("host=db target_session_attrs=standby", "has to write"),
            ("host=a,b,c port=1,2", "differ"),
            ("user=ann", "no host"),
        ] {
            let error = format!("{:#}", Server::parse(text).err().expect(text));
            assert!(error.contains(words) && !error.contains("hunter"), "{text}: {error}");
        }
    }
}
