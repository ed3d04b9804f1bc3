//! Commands about labelled saves, and starting afresh.

use anyhow::{Context, Error, ensure};
use coldflame_sim::text::{printable, quoted, suggestion};
use coldflame_sim::{Command, HistoryEvent, ParseError};
use serde_json::json;

use super::{Reply, Upkeep};
use crate::limits::{LABEL_CHARS_MAX, LABELS_MAX};
use crate::storage::{Moment, SEED_RECORD};

/// What `rollback` could not take for a moment.
pub(super) fn label(word: String) -> Result<String, ParseError> {
    let is_fit = word.starts_with(char::is_alphabetic)
        && word.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
        && word.chars().count() <= LABEL_CHARS_MAX;
    if !is_fit {
        let rule = format!("use up to {LABEL_CHARS_MAX} letters, digits, - _ and ., starting with a letter");
        return Err(ParseError(format!("{} cannot be a label: {rule}", quoted(&word))));
    }
    match word.parse::<Moment>() {
        Ok(_) => Err(ParseError(format!("{} cannot be a label, as it names a moment", quoted(&word)))),
        Err(_) => Ok(word),
    }
}

impl Upkeep {
    pub(super) async fn save_as(&self, label: String) -> anyhow::Result<Reply> {
        let labels = self.store.labels().await.map_err(Error::msg)?;
        ensure!(labels.iter().all(|(other, _)| *other != label), "that label is in use; `unsave {label}` frees it");
        ensure!(labels.len() < LABELS_MAX, "there are {LABELS_MAX} labelled saves already; `unsave` some");
        let tick = self.tick.save().await?.map_err(Error::msg)?;
        self.store.set_label(label.clone(), Some(tick)).await.map_err(Error::msg)?;
        let text = format!("saved at tick {tick}; `rollback {label}` comes back to it");
        Ok(Reply::new(text, json!({ "tick": tick, "label": label })))
    }

    pub(super) async fn unsave(&self, label: String) -> anyhow::Result<Reply> {
        let tick = self.tick_of(&label).await?;
        self.store.set_label(label, None).await.map_err(Error::msg)?;
        Ok(Reply::saying(format!("the snapshot of tick {tick} is no longer labelled, and goes with old history")))
    }

    pub(super) async fn tick_of(&self, label: &str) -> anyhow::Result<u64> {
        let labels = self.store.labels().await.map_err(Error::msg)?;
        labels.iter().find(|(other, _)| other == label).map(|(_, tick)| *tick).with_context(|| {
            let hint = suggestion(label, labels.iter().map(|(other, _)| other.as_str()));
            format!("no save has the label {}{hint}", quoted(label))
        })
    }

    /// To the journal and to clients it is a rollback, so players stay connected and it can be undone.
    pub(super) async fn reset(&self, seed: Option<i64>, event: HistoryEvent) -> anyhow::Result<Reply> {
        let backup = self.backups.make("before-reset").await.context("the world is left as it is")?;
        let wanted = self.backups.settings.get().world.clone();
        let (preset, seed) = (wanted.preset.clone(), seed.unwrap_or(wanted.seed));
        let make = self.tick.read(move |world| world.successor(wanted.preset, seed.cast_unsigned())).await?;
        let snapshot = tokio::task::spawn_blocking(|| make().map(|world| world.snapshot().encode())).await??.into();
        let (undo, saved) = self.tick.prepare_and_record(Command::Rollback { snapshot }, Some(event)).await?;
        self.tick.announce("The world has been reset.").await;
        let noted = self.store.put(SEED_RECORD.0, SEED_RECORD.1.into(), Some(seed.to_string().into())).await;
        saved.and(noted).map_err(Error::msg).context("the world was reset, but that is not saved")?;
        let text = format!(
            "this is a new world of the preset {preset} and the seed {seed}; `rollback {undo}` undoes this\n\
             the old one is in {}",
            printable(&backup.to_string_lossy())
        );
        let data = json!({ "preset": preset, "seed": seed, "undo_tick": undo, "backup": backup.to_string_lossy() });
        Ok(Reply::new(text, data))
    }
}
