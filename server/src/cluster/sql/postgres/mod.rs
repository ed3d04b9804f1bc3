//! A PostgreSQL server. Nothing is kept in a session, so a pooler in transaction mode can stand in between.

mod conninfo;
mod server;
#[cfg(test)]
mod tests;
mod tls;
mod verifier;

use std::time::Duration;

use anyhow::{Context, bail};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};

pub(crate) use self::server::Server;
use super::{Row, Sql, UNEXPECTED, Value};
use crate::limits::{CLUSTER_LOCK_MAX, CLUSTER_TIMEOUT};

/// Runs the connection while a call waits for it.
struct Waiter(Option<Runtime>);

impl Waiter {
    fn new() -> std::io::Result<Self> {
        Ok(Self(Some(Builder::new_current_thread().enable_all().build()?)))
    }

    fn wait_for<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> anyhow::Result<T> {
        self.wait_within(CLUSTER_TIMEOUT, work)
    }

    fn wait_within<T, E: Into<anyhow::Error>>(
        &self,
        patience: Duration,
        work: impl Future<Output = Result<T, E>>,
    ) -> anyhow::Result<T> {
        let runtime = self.0.as_ref().context("the connection is closed")?;
        let outcome = runtime.block_on(async { tokio::time::timeout(patience, work).await });
        outcome.ok().with_context(|| format!("no answer in {} s", patience.as_secs()))?.map_err(Into::into)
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
    /// be on disk, and on that of a synchronous standby, whatever the server's own default.
    fn begin(&mut self) -> anyhow::Result<()> {
        let begin = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL idle_in_transaction_session_timeout = {}; SET LOCAL statement_timeout = {};
             SELECT set_config('synchronous_commit', 'on', true)
             WHERE current_setting('synchronous_commit') IN ('off', 'local', 'remote_write')",
            CLUSTER_LOCK_MAX.as_millis(),
            CLUSTER_TIMEOUT.as_millis()
        );
        self.runtime.wait_for(self.client.batch_execute(&begin))
    }

    /// It asks only for what every user is shown. Logical replication is told apart by its having a database.
    fn risk_of_loss(&mut self) -> Option<&'static str> {
        let risks = [
            ("SELECT 1 WHERE current_setting('fsync') = 'off'", "fsync is off"),
            (
                "SELECT 1 FROM pg_stat_replication AS sender JOIN pg_stat_activity AS process USING (pid)
                 WHERE process.datname IS NULL AND sender.application_name NOT IN ('pg_basebackup', 'pg_receivewal')
                 AND current_setting('synchronous_standby_names') = ''",
                "it has a standby that commits do not wait for; set synchronous_standby_names, or never fail over to it",
            ),
        ];
        risks
            .into_iter()
            .find(|(query, _)| self.query(query, &[]).is_ok_and(|rows| !rows.is_empty()))
            .map(|risk| risk.1)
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
