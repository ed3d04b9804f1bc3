//! One face for SQLite and PostgreSQL. Every call blocks, for a bounded time.
//!
//! Statements are written once, in what the two have in common, with `$1` for a parameter. Two things differ, and are
//! written as `{now}`, the database's clock in milliseconds, and `{for share}`, a lock on the rows that are read.

mod postgres;
mod sqlite;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};

use crate::settings::files::names_a_file;

/// Where a cluster's database is.
#[derive(Clone)]
pub(crate) enum Database {
    File(PathBuf),
    Postgres(Box<postgres::Server>),
}

impl Database {
    /// An error never repeats the text, which may hold a password.
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        if names_a_file(text) {
            return Ok(Self::File(text.into()));
        }
        Ok(Self::Postgres(Box::new(postgres::Server::parse(text).context("cluster.database")?)))
    }

    pub(super) fn connect(&self) -> anyhow::Result<Box<dyn Sql>> {
        Ok(match self {
            Self::File(path) => Box::new(sqlite::open(path).with_context(|| format!("{}", path.display()))?),
            Self::Postgres(server) => Box::new(server.connect()?),
        })
    }
}

/// A connection. After an error it is dropped, which undoes a transaction that is open.
pub(super) trait Sql: Send {
    fn query(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<Vec<Row>>;

    /// Starts a transaction that will write.
    fn begin(&mut self) -> anyhow::Result<()>;

    /// Why the database could lose what it has confirmed, if it is known that it could.
    fn risk_of_loss(&mut self) -> Option<&'static str> {
        None
    }

    fn commit(&mut self) -> anyhow::Result<()> {
        self.query("COMMIT", &[]).map(drop)
    }
}

/// What a column holds. An empty text or empty bytes stand for nothing, so that every value has a type.
pub(super) enum Value {
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// The parameters of a statement.
macro_rules! values {
    ($($value:expr),*) => { &[$($crate::cluster::sql::Value::from($value)),*] };
}
pub(super) use values;

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Integer(number.cast_signed())
    }
}

impl From<Duration> for Value {
    fn from(duration: Duration) -> Self {
        Self::from(duration.as_millis() as u64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.to_owned())
    }
}

/// Its columns are taken in order.
pub(super) struct Row(std::vec::IntoIter<Value>);

const UNEXPECTED: &str = "a table of the cluster is not as this release makes it";

impl Row {
    /// All 64 bits come back as they went in.
    pub(super) fn number(&mut self) -> anyhow::Result<u64> {
        let Some(Value::Integer(number)) = self.0.next() else { bail!(UNEXPECTED) };
        Ok(number.cast_unsigned())
    }

    pub(super) fn text(&mut self) -> anyhow::Result<String> {
        let Some(Value::Text(text)) = self.0.next() else { bail!(UNEXPECTED) };
        Ok(text)
    }

    pub(super) fn bytes(&mut self) -> anyhow::Result<Vec<u8>> {
        let Some(Value::Bytes(bytes)) = self.0.next() else { bail!(UNEXPECTED) };
        Ok(bytes)
    }
}
