//! The cluster's database, as one world uses it. The database decides: there is no consensus among the worlds.

mod community;
mod rescue;
#[cfg(test)]
mod tests;
mod travel;
mod worlds;

use anyhow::{Context, bail, ensure};

pub(super) use self::community::Record;
pub(crate) use self::rescue::Fate;
pub(crate) use self::worlds::WorldInfo;
use super::sql::{Database, Row, Sql, Value, values};
use crate::settings::secret::random_bytes;

/// The version of the tables.
const FORMAT: u64 = 1;

/// Times are milliseconds since 1970, by the database's clock.
const TABLES: [&str; 9] = [
    "CREATE TABLE worlds (
        name TEXT PRIMARY KEY, epoch BIGINT NOT NULL, heartbeat BIGINT NOT NULL DEFAULT 0,
        address TEXT NOT NULL DEFAULT '', fingerprint TEXT NOT NULL DEFAULT '', certificate_hash TEXT NOT NULL DEFAULT '',
        head_number BIGINT NOT NULL, head_run BIGINT NOT NULL, players TEXT NOT NULL DEFAULT '[]')",
    "CREATE TABLE travellers (
        name TEXT PRIMARY KEY, world TEXT NOT NULL, generation BIGINT NOT NULL, state TEXT NOT NULL,
        origin TEXT NOT NULL, since BIGINT NOT NULL, payload BYTEA NOT NULL)",
    "CREATE INDEX travellers_by_state ON travellers (state, world)",
    "CREATE TABLE crossings (
        world TEXT NOT NULL, number BIGINT NOT NULL, time BIGINT NOT NULL, crossing BYTEA NOT NULL,
        PRIMARY KEY (world, number))",
    "CREATE TABLE messages (
        world TEXT NOT NULL, origin TEXT NOT NULL, number BIGINT NOT NULL, time BIGINT NOT NULL, payload BYTEA NOT NULL,
        PRIMARY KEY (world, origin, number))",
    "CREATE TABLE records (
        list TEXT NOT NULL, key TEXT NOT NULL, version BIGINT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (list, key))",
    "CREATE INDEX records_by_version ON records (version)",
    "CREATE TABLE notices (version BIGINT PRIMARY KEY, origin TEXT NOT NULL, time BIGINT NOT NULL, notice TEXT NOT NULL)",
    "CREATE INDEX notices_by_time ON notices (time)",
];

/// These came later than the others, and earlier releases leave them alone.
const LATER_TABLES: [&str; 2] = [
    "CREATE TABLE IF NOT EXISTS saves (
        world TEXT PRIMARY KEY, save TEXT NOT NULL, epoch BIGINT NOT NULL, payload_format BIGINT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS pages (world TEXT PRIMARY KEY, epoch BIGINT NOT NULL, page TEXT NOT NULL)",
];

/// This process is not to be the world, however often it is started.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Fenced(pub(super) String);

impl Default for Fenced {
    fn default() -> Self {
        Self(
            "another server has taken this world's name, or the world was rescued or retired; this one has stopped"
                .into(),
        )
    }
}

/// One connection. After an error it is of no more use.
pub(crate) struct Store {
    sql: Box<dyn Sql>,
    /// Tells one cluster from another, and signs the tickets that its worlds make.
    pub(super) secret: String,
    pub(super) world: String,
    /// This process's turn at being that world; 0 until it has [begun](Self::take_over).
    pub(super) epoch: u64,
    /// The page's address, as this connection last wrote it.
    page: String,
}

impl Store {
    /// Makes the tables if the database has none.
    pub(super) fn open(database: &Database, world: &str, epoch: u64) -> anyhow::Result<Self> {
        let mut store = Self {
            sql: database.connect()?,
            secret: String::new(),
            world: world.to_owned(),
            epoch,
            page: String::new(),
        };
        store.secret = store.transaction(Self::find_or_found)?;
        Ok(store)
    }

    fn find_or_found(&mut self) -> anyhow::Result<String> {
        let table = "CREATE TABLE IF NOT EXISTS cluster (format BIGINT NOT NULL, secret TEXT NOT NULL, version BIGINT NOT NULL)";
        self.run(table, &[])?;
        // The lock keeps two worlds that start together from both adding a table.
        if let Some(mut row) = self.first("UPDATE cluster SET format = format RETURNING format, secret", &[])? {
            ensure!(row.number()? == FORMAT, "a newer release has made the cluster's tables; use that release");
            LATER_TABLES.iter().try_for_each(|table| self.run(table, &[]))?;
            return row.text();
        }
        let secret = hex::encode(random_bytes());
        TABLES.iter().chain(&LATER_TABLES).try_for_each(|table| self.run(table, &[]))?;
        self.run("INSERT INTO cluster VALUES ($1, $2, 0)", values![FORMAT, &secret])?;
        Ok(secret)
    }

    /// Why the database could lose what it has confirmed, if it is known that it could.
    pub(super) fn risk_of_loss(&mut self) -> Option<&'static str> {
        self.sql.risk_of_loss()
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.sql.begin()?;
        let outcome = work(self)?;
        self.sql.commit()?;
        Ok(outcome)
    }

    /// A transaction that only the process of the present epoch can commit.
    fn write<T>(&mut self, work: impl FnOnce(&mut Self) -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.transaction(|store| store.check_epoch().and_then(|()| work(store)))
    }

    /// The lock makes a newer process wait for this transaction, which could otherwise commit after that one's start.
    fn check_epoch(&mut self) -> anyhow::Result<()> {
        let row = self.sql.query("SELECT epoch FROM worlds WHERE name = $1 {for share}", values![&self.world])?.pop();
        match row.ok_or_else(Fenced::default)?.number()? {
            epoch if epoch > self.epoch => Err(Fenced::default().into()),
            epoch if epoch < self.epoch => bail!("the database has lost this server's start; restart the server"),
            _ => Ok(()),
        }
    }

    fn run(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<()> {
        self.sql.query(statement, parameters).map(drop)
    }

    fn first(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<Option<Row>> {
        Ok(self.sql.query(statement, parameters)?.into_iter().next())
    }

    fn number(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<u64> {
        self.first(statement, parameters)?.context("a row of the cluster's tables is missing")?.number()
    }

    fn all<T>(
        &mut self,
        statement: &str,
        parameters: &[Value],
        read: impl Fn(&mut Row) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        self.sql.query(statement, parameters)?.iter_mut().map(read).collect()
    }
}
