//! The operator's console. The terminal, `ctl` and the HTTP API all come through [`execute`].

mod order;
mod people;
mod queries;
mod terminal;
mod upkeep;

use coldflame_sim::text::printable;
use coldflame_sim::{Command, CommandError, Done, Words};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracing::info;

use self::order::Order;
pub(crate) use self::queries::status;
pub(crate) use self::terminal::open_terminal;
use crate::limits::{COMMANDS_PER_TICK_MAX, LINE_BYTES_MAX};
use crate::server::Server;

/// What came of one line, as the HTTP API gives it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) ok: bool,
    /// For people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
    /// For programs.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(crate) data: Value,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) error: String,
}

impl Reply {
    fn new(text: impl Into<String>, data: impl Serialize) -> Self {
        Self { ok: true, text: text.into(), data: json!(data), error: String::new() }
    }

    fn saying(text: impl Into<String>) -> Self {
        Self::new(text, json!({}))
    }

    fn failed(error: impl Into<anyhow::Error>) -> Self {
        Self { ok: false, text: String::new(), data: Value::Null, error: printable(&format!("{:#}", error.into())) }
    }
}

/// Carries out lines in order, whatever becomes of those before. `from` is for the log.
pub(crate) async fn execute(server: &Server, lines: &[String], from: &str) -> Vec<Reply> {
    // The world's commands share a tick and a wait for the disk, across comments and mistakes.
    let (mut replies, mut batch) = (Vec::with_capacity(lines.len()), Vec::new());
    for line in lines {
        let reply = match read(line, from) {
            Ok(None) => Reply::new("", Value::Null),
            Err(error) => Reply::failed(error),
            Ok(Some(Order::World(command))) => {
                batch.push((replies.len(), command));
                Reply::saying("")
            }
            Ok(Some(order)) => {
                finish_batch(server, &mut batch, &mut replies).await;
                carry_out(server, order).await.unwrap_or_else(Reply::failed)
            }
        };
        replies.push(reply);
        if batch.len() == COMMANDS_PER_TICK_MAX {
            finish_batch(server, &mut batch, &mut replies).await;
        }
    }
    finish_batch(server, &mut batch, &mut replies).await;
    replies
}

/// Each command comes with the place of its reply.
async fn finish_batch(server: &Server, batch: &mut Vec<(usize, Command)>, replies: &mut [Reply]) {
    let (places, commands): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
    if !commands.is_empty() {
        places.into_iter().zip(change_world(server, commands).await).for_each(|(place, reply)| replies[place] = reply);
    }
}

/// Gives `None` for a line that is blank, or all comment.
fn read(line: &str, from: &str) -> anyhow::Result<Option<Order>> {
    anyhow::ensure!(line.len() <= LINE_BYTES_MAX, "the line is over the limit of {LINE_BYTES_MAX} bytes");
    if Words::new(line).is_empty() {
        return Ok(None);
    }
    // JSON leaves some control characters as they are.
    info!(from, command = printable(line.trim()), "command");
    anyhow::ensure!(!line.contains(char::REPLACEMENT_CHARACTER), "the line is not UTF-8; save the script as UTF-8");
    Ok(Some(Order::parse(line)?))
}

async fn carry_out(server: &Server, order: Order) -> anyhow::Result<Reply> {
    match order {
        Order::World(command) => Ok(change_world(server, vec![command]).await.remove(0)),
        Order::Help(about) => order::help(about.as_deref()),
        Order::Status => queries::status(server).await,
        Order::Entities(prefab) => queries::entities(server, prefab).await,
        Order::Players => queries::players(server).await,
        Order::Inspect(target) => queries::inspect(server, target).await,
        Order::Corpses => queries::corpses(server).await,
        Order::Map => Ok(queries::map_link(server)),
        Order::Kick { name, reason } => people::kick(server, name, reason).await,
        Order::Ban { whom, length, reason } => people::ban(server, whom, length, reason).await,
        Order::Unban(whom) => people::unban(server, whom).await,
        Order::Bans => Ok(people::bans(server)),
        Order::Allow(name) => people::allow(server, name).await,
        Order::Disallow(name) => people::disallow(server, name).await,
        Order::Allowed => Ok(people::allowed(server)),
        Order::Release(name) => people::release(server, name).await,
        Order::Names => Ok(people::names(server)),
        Order::Forget(name) => people::forget(server, name).await,
        Order::Save => upkeep::save(server).await,
        Order::Snapshots => upkeep::snapshots(server).await,
        Order::Rollback(moment) => upkeep::rollback(server, moment).await,
        Order::Backup(file) => upkeep::backup(server, file).await,
        Order::Reload => upkeep::reload(server).await,
        Order::Shutdown(countdown) => upkeep::shutdown(server, countdown).await,
    }
}

/// A command counts as done only once it would survive a crash.
async fn change_world(server: &Server, mut commands: Vec<Command>) -> Vec<Reply> {
    for command in &mut commands {
        if let Command::Join { name, .. } | Command::Leave { name } = command {
            *name = server.gate.identities.spelling(std::mem::take(name));
        }
    }
    let count = commands.len();
    let (outcomes, saved) = match server.tick.apply(commands).await {
        Ok(applied) => applied,
        Err(stopped) => return vec![Reply::failed(stopped); count],
    };
    let reply = |outcome: Result<Done, CommandError>| match (outcome, &saved) {
        (Err(error), _) => Reply::failed(error),
        (Ok(_), Err(error)) => Reply::failed(anyhow::anyhow!("it was carried out, but is not saved: {error}")),
        (Ok(Done { entity: Some(id), .. }), _) => Reply::new(format!("ok: entity {id}"), json!({ "id": id })),
        (Ok(Done { status: Some(status), .. }), _) => Reply::new(status, json!({ "status": status })),
        (Ok(_), _) => Reply::saying("ok"),
    };
    outcomes.into_iter().map(reply).collect()
}

/// Rows as aligned columns.
fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = [head.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String =
            row.iter().zip(widths).map(|(cell, width)| format!("{:width$}  ", printable(cell))).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
