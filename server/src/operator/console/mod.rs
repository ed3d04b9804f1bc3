//! The operator's console. The terminal, `ctl`, the HTTP API and chat all come through [`Console::execute`].

mod caller;
mod chat;
mod order;
mod past;
mod people;
mod queries;
mod quoting;
mod saves;
mod terminal;
mod upkeep;
mod worlds;

use anyhow::{Context, ensure};
use coldflame_sim::text::printable;
use coldflame_sim::{Command, CommandError, Done, Grammar, HistoryEvent, Words};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracing::info;

pub(crate) use self::caller::Caller;
pub(crate) use self::chat::{is_command, obey_chat};
use self::order::Order;
pub(crate) use self::past::Past;
pub(crate) use self::people::People;
pub(crate) use self::queries::Queries;
pub(crate) use self::terminal::open_terminal;
pub(crate) use self::upkeep::Upkeep;
use self::worlds::Worlds;
use crate::cluster::Notice;
use crate::limits::{COMMANDS_PER_TICK_MAX, LINE_BYTES_MAX};
use crate::storage::Moment;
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
    past: Past,
}

impl Console {
    pub(crate) fn new(tick: TickHandle, queries: Queries, people: People, upkeep: Upkeep, past: Past) -> Self {
        Self { tick, queries, people, upkeep, past }
    }

    pub(crate) async fn status(&self) -> anyhow::Result<Reply> {
        self.queries.status().await
    }

    /// Carries out lines in order, whatever becomes of those before. Those that change anything go into history.
    pub(crate) async fn execute(&self, lines: &[String], caller: &Caller) -> Vec<Reply> {
        // The world's commands share a tick and a wait for the disk, across comments and mistakes.
        let (mut replies, mut batch) = (Vec::with_capacity(lines.len()), Vec::new());
        // Asking for these takes a tick, so it is done only for a line that needs them.
        let mut grammar = None;
        // A name may have joined another world a moment ago.
        self.people.gate.catch_up().await;
        for line in lines {
            if grammar.is_none() && order::may_be_added(line) {
                grammar = self.tick.read(order::grammar_of).await.ok();
            }
            let reply = match self.read(line, caller, &grammar.clone().unwrap_or_default()) {
                Ok(None) => Reply::new("", Value::Null),
                Err(error) => Reply::failed(error),
                Ok(Some(Order::World(command))) => {
                    batch.push((replies.len(), (command, caller.event(line))));
                    Reply::saying("")
                }
                Ok(Some(order)) => {
                    grammar.take_if(|_| matches!(order, Order::Reload));
                    self.finish_batch(&mut batch, &mut replies).await;
                    self.carry_out(order, caller.event(line)).await.unwrap_or_else(Reply::failed)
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

    /// Gives `None` for a line that is blank, or all comment.
    fn read(&self, line: &str, caller: &Caller, grammar: &Grammar) -> anyhow::Result<Option<Order>> {
        ensure!(line.len() <= LINE_BYTES_MAX, "the line is over the limit of {LINE_BYTES_MAX} bytes");
        if Words::new(line).is_empty() {
            return Ok(None);
        }
        // JSON leaves some control characters as they are.
        info!(from = caller.to_string(), command = printable(line.trim()), "command");
        ensure!(!line.contains(char::REPLACEMENT_CHARACTER), "the line is not UTF-8; save the script as UTF-8");
        let line = quoting::quote_name(line, grammar, |name| self.people.gate.identities.find(name).is_some())?;
        let order = Order::parse(&line, grammar)?;
        self.permit(caller, &order)?;
        Ok(Some(order))
    }

    /// Each command comes with the place of its reply.
    async fn finish_batch(&self, batch: &mut Vec<(usize, (Command, HistoryEvent))>, replies: &mut [Reply]) {
        let (places, commands): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        if !commands.is_empty() {
            places.into_iter().zip(self.change_world(commands).await).for_each(|(place, reply)| replies[place] = reply);
        }
    }

    /// What changes the world takes its event along, so that a rollback to the event's tick lands before it.
    async fn carry_out(&self, order: Order, event: HistoryEvent) -> anyhow::Result<Reply> {
        let is_recorded = !order.only_looks();
        let reply = match order {
            Order::World(command) => return Ok(self.change_world(vec![(command, event)]).await.remove(0)),
            Order::Rollback(moment) => return self.past.rollback(moment, event).await,
            Order::RollbackToLabel { label, as_a_moment } => {
                let tick = self.upkeep.tick_of(&label).await.context(as_a_moment)?;
                return self.past.rollback(Moment::Tick(tick), event).await;
            }
            Order::Reset(seed) => return self.upkeep.reset(seed, event).await,
            Order::Restore(scope, moment) => return self.past.restore(scope, moment, event).await,
            Order::Forget(name) => {
                if let Some(worlds) = self.worlds() {
                    worlds.check_is_here(&self.people.gate.identities.spelling(name.clone())).await?;
                }
                return self.people.forget(name, event).await;
            }
            Order::History(search, limit) => self.past.history(search, limit).await,
            Order::Help(about) => order::help(about.as_deref(), &self.tick.read(order::grammar_of).await?),
            Order::Status => self.queries.status().await,
            Order::Entities(prefab) => self.queries.entities(prefab).await,
            Order::Zones => self.queries.zones().await,
            Order::Players => self.queries.players().await,
            Order::Inspect(target) => self.queries.inspect(target).await,
            Order::Corpses => self.queries.corpses().await,
            Order::Mods => self.queries.mods().await,
            Order::Map => Ok(self.queries.map_link()),
            Order::People(order) => self.people.carry_out(order).await,
            Order::Worlds(order) => {
                let unlinked = "this world is not linked to others; that takes cluster.database and cluster.world";
                self.worlds().context(unlinked)?.carry_out(order).await
            }
            Order::Save(None) => self.upkeep.save().await,
            Order::Save(Some(label)) => self.upkeep.save_as(label).await,
            Order::Unsave(label) => self.upkeep.unsave(label).await,
            Order::Snapshots => self.upkeep.snapshots().await,
            Order::Backup(file) => self.upkeep.backup(file).await,
            Order::Reload => self.upkeep.reload().await,
            Order::Shutdown(countdown) => self.upkeep.shutdown(countdown).await,
        }?;
        if is_recorded {
            self.tick.record(event).await;
        }
        Ok(reply)
    }

    fn worlds(&self) -> Option<Worlds<'_>> {
        let gate = &self.people.gate;
        Some(Worlds { cluster: gate.cluster.as_ref()?, gate, tick: &self.tick })
    }

    /// A command counts as done only once it would survive a crash.
    async fn change_world(&self, mut commands: Vec<(Command, HistoryEvent)>) -> Vec<Reply> {
        for (command, _) in &mut commands {
            if let Command::Join { name, .. } | Command::Leave { name } = command {
                *name = self.people.gate.identities.spelling(std::mem::take(name));
            }
        }
        let count = commands.len();
        let announced = |(command, _): &(Command, _)| match command {
            Command::Announce { text } => Some(Notice::Announcement { text: text.clone() }),
            _ => None,
        };
        let announcements: Vec<_> = commands.iter().map(announced).collect();
        let commands = commands.into_iter().map(|(command, event)| (command, Some(event))).collect();
        let (outcomes, saved) = match self.tick.apply_and_record(commands).await {
            Ok(applied) => applied,
            Err(stopped) => return vec![Reply::failed(stopped); count],
        };
        if let Some(cluster) = &self.people.gate.cluster {
            let made = announcements.into_iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
            made.filter_map(|(notice, _)| notice).for_each(|notice| cluster.publish(notice));
        }
        let reply = |outcome: Result<Done, CommandError>| match (outcome, &saved) {
            (Err(error), _) => Reply::failed(error),
            (Ok(Done { refusal: Some(refusal), text, .. }), _) => {
                Reply::failed(text.map_or_else(|| CommandError::Refused(refusal), CommandError::Invalid))
            }
            (Ok(_), Err(error)) => Reply::failed(anyhow::anyhow!("it was carried out, but is not saved: {error}")),
            (Ok(Done { entity: Some(id), .. }), _) => Reply::new(format!("ok: entity {id}"), json!({ "id": id })),
            (Ok(Done { text: Some(text), .. }), _) if !text.is_empty() => {
                Reply::new(text.lines().map(printable).collect::<Vec<_>>().join("\n"), json!({ "text": text }))
            }
            (Ok(_), _) => Reply::saying("ok"),
        };
        outcomes.into_iter().map(reply).collect()
    }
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
