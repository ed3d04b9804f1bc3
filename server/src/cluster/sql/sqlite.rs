//! A file that the worlds of one machine share.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{bail, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use super::{Row, Sql, UNEXPECTED, Value};
use crate::limits::CLUSTER_TIMEOUT;

pub(super) fn open(path: &Path) -> anyhow::Result<Connection> {
    // It holds players' addresses, and whoever can write to it can make admins.
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        made => drop(made),
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(CLUSTER_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    let application: i64 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    ensure!(application == 0, "this is a world's save or another program's file; a cluster needs a file of its own");
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

impl Sql for Connection {
    fn query(&mut self, statement: &str, parameters: &[Value]) -> anyhow::Result<Vec<Row>> {
        // A transaction that writes has the whole file to itself.
        let statement = (statement.replace('$', "?").replace("{for share}", ""))
            .replace("{now}", "CAST(unixepoch('subsec') * 1000 AS INTEGER)");
        let mut statement = self.prepare_cached(&statement)?;
        let columns = statement.column_count();
        let rows = statement.query_and_then(params_from_iter(parameters.iter().map(to_sqlite)), |row| {
            let values = (0..columns).map(|column| from_sqlite(row.get_ref(column)?));
            Ok(Row(values.collect::<anyhow::Result<Vec<_>>>()?.into_iter()))
        })?;
        rows.collect()
    }

    fn begin(&mut self) -> anyhow::Result<()> {
        Ok(self.execute_batch("BEGIN IMMEDIATE")?)
    }
}

fn to_sqlite(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
    }
}

fn from_sqlite(value: ValueRef<'_>) -> anyhow::Result<Value> {
    Ok(match value {
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Text(_) => Value::Text(value.as_str()?.to_owned()),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_owned()),
        _ => bail!(UNEXPECTED),
    })
}
