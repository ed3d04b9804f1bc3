//! The operator's console. The terminal, `ctl` and the HTTP API all come through [`Console::execute`].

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
pub(crate) use self::people::People;
pub(crate) use self::queries::Queries;
pub(crate) use self::terminal::open_terminal;
pub(crate) use self::upkeep::Upkeep;
use crate::limits::{COMMANDS_PER_TICK_MAX, LINE_BYTES_MAX};
use crate::tick::TickHandle;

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

/// Hands each line to the group of commands that it is for.
pub(crate) struct Console {
    tick: TickHandle,
    queries: Queries,
    people: People,
    upkeep: Upkeep,
}

impl Console {
    pub(crate) fn new(tick: TickHandle, queries: Queries, people: People, upkeep: Upkeep) -> Self {
        Self { tick, queries, people, upkeep }
    }

    pub(crate) async fn status(&self) -> anyhow::Result<Reply> {
        self.queries.status().await
    }

    /// Carries out lines in order, whatever becomes of those before. `from` is for the log.
    pub(crate) async fn execute(&self, lines: &[String], from: &str) -> Vec<Reply> {
        // The world's commands share a tick and a wait for the disk, across comments and mistakes.
        let (mut replies, mut batch) = (Vec::with_capacity(lines.len()), Vec::new());
        // Asking for these takes a tick, so it is done only for a line that needs them.
        let mut added = None;
        for line in lines {
            if added.is_none() && order::may_be_added(line) {
                added = self.tick.read(order::added_by).await.ok();
            }
            let reply = match read(line, from, added.as_deref().unwrap_or_default()) {
                Ok(None) => Reply::new("", Value::Null),
                Err(error) => Reply::failed(error),
                Ok(Some(Order::World(command))) => {
                    batch.push((replies.len(), command));
                    Reply::saying("")
                }
                Ok(Some(order)) => {
                    added.take_if(|_| matches!(order, Order::Reload));
                    self.finish_batch(&mut batch, &mut replies).await;
                    self.carry_out(order).await.unwrap_or_else(Reply::failed)
                }
            };
            replies.push(reply);
            if batch.len() == COMMANDS_PER_TICK_MAX {
                self.finish_batch(&mut batch, &mut replies).await;
            }
        }
        self.finish_batch(&mut batch, &mut replies).await;
        replies
    }

    /// Each command comes with the place of its reply.
    async fn finish_batch(&self, batch: &mut Vec<(usize, Command)>, replies: &mut [Reply]) {
        let (places, commands): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        if !commands.is_empty() {
            places.into_iter().zip(self.change_world(commands).await).for_each(|(place, reply)| replies[place] = reply);
        }
    }

    async fn carry_out(&self, order: Order) -> anyhow::Result<Reply> {
        match order {
            Order::World(command) => Ok(self.change_world(vec![command]).await.remove(0)),
            Order::Help(about) => order::help(about.as_deref(), &self.tick.read(order::added_by).await?),
            Order::Status => self.queries.status().await,
            Order::Entities(prefab) => self.queries.entities(prefab).await,
            Order::Players => self.queries.players().await,
            Order::Inspect(target) => self.queries.inspect(target).await,
            Order::Corpses => self.queries.corpses().await,
            Order::Mods => self.queries.mods().await,
            Order::Map => Ok(self.queries.map_link()),
            Order::Kick { name, reason } => self.people.kick(name, reason).await,
            Order::Ban { whom, length, reason } => self.people.ban(whom, length, reason).await,
            Order::Unban(whom) => self.people.unban(whom).await,
            Order::Bans => Ok(self.people.bans()),
            Order::Allow(name) => self.people.allow(name).await,
            Order::Disallow(name) => self.people.disallow(name).await,
            Order::Allowed => Ok(self.people.allowed()),
            Order::Release(name) => self.people.release(name).await,
            Order::Names => Ok(self.people.names()),
            Order::Forget(name) => self.people.forget(name).await,
            Order::Save => self.upkeep.save().await,
            Order::Snapshots => self.upkeep.snapshots().await,
            Order::Rollback(moment) => self.upkeep.rollback(moment).await,
            Order::Backup(file) => self.upkeep.backup(file).await,
            Order::Reload => self.upkeep.reload().await,
            Order::Shutdown(countdown) => self.upkeep.shutdown(countdown).await,
        }
    }

    /// A command counts as done only once it would survive a crash.
    async fn change_world(&self, mut commands: Vec<Command>) -> Vec<Reply> {
        for command in &mut commands {
            if let Command::Join { name, .. } | Command::Leave { name } = command {
                *name = self.people.gate.identities.spelling(std::mem::take(name));
            }
        }
        let count = commands.len();
        let (outcomes, saved) = match self.tick.apply(commands).await {
            Ok(applied) => applied,
            Err(stopped) => return vec![Reply::failed(stopped); count],
        };
        let reply = |outcome: Result<Done, CommandError>| match (outcome, &saved) {
            (Err(error), _) => Reply::failed(error),
            (Ok(Done { refusal: Some(refusal), text, .. }), _) => {
                Reply::failed(text.map_or_else(|| CommandError::Refused(refusal), CommandError::Invalid))
            }
            (Ok(_), Err(error)) => Reply::failed(anyhow::anyhow!("it was carried out, but is not saved: {error}")),
            (Ok(Done { entity: Some(id), .. }), _) => Reply::new(format!("ok: entity {id}"), json!({ "id": id })),
            (Ok(Done { status: Some(status), .. }), _) => Reply::new(status, json!({ "status": status })),
            (Ok(Done { text: Some(text), .. }), _) if !text.is_empty() => {
                Reply::new(text.lines().map(printable).collect::<Vec<_>>().join("\n"), json!({ "text": text }))
            }
            (Ok(_), _) => Reply::saying("ok"),
        };
        outcomes.into_iter().map(reply).collect()
    }
}

/// Gives `None` for a line that is blank, or all comment.
fn read(line: &str, from: &str, added: &order::Added) -> anyhow::Result<Option<Order>> {
    anyhow::ensure!(line.len() <= LINE_BYTES_MAX, "the line is over the limit of {LINE_BYTES_MAX} bytes");
    if Words::new(line).is_empty() {
        return Ok(None);
    }
    // JSON leaves some control characters as they are.
    info!(from, command = printable(line.trim()), "command");
    anyhow::ensure!(!line.contains(char::REPLACEMENT_CHARACTER), "the line is not UTF-8; save the script as UTF-8");
    Ok(Some(Order::parse(line, added)?))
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
