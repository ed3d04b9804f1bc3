//! A PostgreSQL server. Nothing is kept in a session, so a pooler in transaction mode can stand in between.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Row, Sql, UNEXPECTED, Value};
use crate::limits::{CLUSTER_LOCK_MAX, CLUSTER_TIMEOUT, FILE_BYTES_MAX};
use crate::settings::files::read_text;

#[derive(Clone)]
pub(crate) struct Server {
    config: Config,
    /// The PEM file of those who may sign its certificate, if not the system's.
    authorities: Option<String>,
}

impl Server {
    /// TLS is either off, or required with the certificate and its name checked. Unless the URL says which, it is off
    /// only on this machine. The library knows neither `verify-full` nor `sslrootcert`, so those are read here.
    pub(super) fn parse(url: &str) -> anyhow::Result<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut wants_tls, mut authorities, mut others) = (None, None, Vec::new());
        for parameter in query.split('&') {
            match parameter.split_once('=') {
                Some(("sslmode", "disable")) => wants_tls = Some(false),
                Some(("sslmode", "require" | "verify-ca" | "verify-full")) => wants_tls = Some(true),
                Some(("sslmode", _)) => bail!("sslmode is `verify-full` or `disable`"),
                Some(("sslrootcert", path)) => authorities = Some(percent_decode_str(path).decode_utf8()?.into_owned()),
                _ => others.push(parameter),
            }
        }
        let mut config: Config = format!("{base}?{}", others.join("&")).parse()?;
        ensure!(!config.get_hosts().is_empty(), "the URL names no host");
        let is_local = config.get_hosts().iter().all(|host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
            Host::Unix(_) => true,
        }) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        let wants_tls = wants_tls.unwrap_or(authorities.is_some() || !is_local);
        config.ssl_mode(if wants_tls { SslMode::Require } else { SslMode::Disable });
        Ok(Self { config, authorities: authorities.filter(|path| path != "system") })
    }

    #[expect(deprecated, reason = "a post-quantum key exchange would take a second library of cryptography")]
    pub(super) fn connect(&self) -> anyhow::Result<Connection> {
        let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_root_certificates(self.roots()?)
            .with_no_client_auth();
        let runtime = Waiter(Some(Builder::new_current_thread().enable_all().build()?));
        let client = runtime.wait_for(async {
            let (client, connection) = self.config.connect(MakeRustlsConnect::new(tls)).await?;
            tokio::spawn(connection);
            Ok(client)
        })?;
        Ok(Connection { client, runtime })
    }

    fn roots(&self) -> anyhow::Result<RootCertStore> {
        let mut roots = RootCertStore::empty();
        if self.config.get_ssl_mode() == SslMode::Disable {
            return Ok(roots);
        }
        roots.add_parsable_certificates(match &self.authorities {
            Some(path) => {
                let text = read_text(path.as_ref(), FILE_BYTES_MAX)?;
                CertificateDer::pem_slice_iter(text.as_bytes()).flatten().collect()
            }
            None => rustls_native_certs::load_native_certs().certs,
        });
        ensure!(!roots.is_empty(), "there is no certificate to trust; name a PEM file with sslrootcert= in the URL");
        Ok(roots)
    }
}

/// Runs the connection while a call waits for it.
struct Waiter(Option<Runtime>);

impl Waiter {
    fn wait_for<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> anyhow::Result<T> {
        let runtime = self.0.as_ref().context("the connection is closed")?;
        let outcome = runtime.block_on(async { tokio::time::timeout(CLUSTER_TIMEOUT, work).await });
        Ok(outcome.ok().with_context(|| format!("no answer in {} s", CLUSTER_TIMEOUT.as_secs()))??)
    }
}

impl Drop for Waiter {
    /// A look-up of the host's name may still be hanging.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub(super) struct Connection {
    client: Client,
    runtime: Waiter,
}

impl Sql for Connection {
    fn query(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<Vec<Row>> {
        let statement = (statement.replace("{for share}", "FOR SHARE"))
            .replace("{now}", "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)");
        let parameters: Vec<_> = parameters.iter().map(to_postgres).collect();
        self.runtime.wait_for(self.client.query_typed(&statement, &parameters))?.iter().map(from_postgres).collect()
    }

    /// A world that is cut off in the middle of a transaction must not keep its locks from the others. A commit has to
    /// be on disk, whatever the server's own default.
    fn begin(&mut self) -> anyhow::Result<()> {
        let begin = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL idle_in_transaction_session_timeout = {}; SET LOCAL statement_timeout = {};
             SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
            CLUSTER_LOCK_MAX.as_millis(),
            CLUSTER_TIMEOUT.as_millis()
        );
        self.runtime.wait_for(self.client.batch_execute(&begin))
    }
}

fn to_postgres(value: &Value) -> (&(dyn ToSql + Sync), Type) {
    match value {
        Value::Integer(number) => (number, Type::INT8),
        Value::Text(text) => (text, Type::TEXT),
        Value::Bytes(bytes) => (bytes, Type::BYTEA),
    }
}

fn from_postgres(row: &tokio_postgres::Row) -> anyhow::Result<Row> {
    let values = row.columns().iter().enumerate().map(|(index, column)| {
        Ok(match *column.type_() {
            Type::INT4 => Value::Integer(row.try_get::<_, i32>(index)?.into()),
            Type::INT8 => Value::Integer(row.try_get(index)?),
            Type::TEXT => Value::Text(row.try_get(index)?),
            Type::BYTEA => Value::Bytes(row.try_get(index)?),
            _ => bail!(UNEXPECTED),
        })
    });
    Ok(Row(values.collect::<anyhow::Result<Vec<_>>>()?.into_iter()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_off_only_on_this_machine_or_when_the_url_says_so() {
        for (url, mode) in [
            ("postgres://db.example/game", SslMode::Require),
            ("postgres://localhost,db.example/game", SslMode::Require),
            ("postgres://localhost/game?hostaddr=192.0.2.1", SslMode::Require),
            ("postgres://localhost/game?sslmode=verify-full&connect_timeout=3", SslMode::Require),
            ("postgres://localhost/game?sslrootcert=ca.pem", SslMode::Require),
            ("postgres://db.example/game?sslmode=disable", SslMode::Disable),
            ("postgres://[::1]/game", SslMode::Disable),
            ("postgres:///game?host=/run/postgresql", SslMode::Disable),
        ] {
            assert_eq!(Server::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
        assert!(Server::parse("postgres://db.example/game?sslmode=prefer").is_err());
    }
}
