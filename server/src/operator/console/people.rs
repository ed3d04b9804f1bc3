//! Commands about who may be here.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error};
use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_sim::Command;
use coldflame_sim::text::{quoted, suggestion};
use serde_json::json;

use super::Reply;
use crate::net::access::{Banned, Gate, Name};
use crate::settings::LiveSettings;
use crate::tick::TickHandle;

/// What they work on.
pub(crate) struct People {
    pub(crate) gate: Arc<Gate>,
    pub(crate) tick: TickHandle,
    pub(crate) settings: LiveSettings,
}

impl People {
    pub(super) async fn kick(&self, name: Name, reason: String) -> anyhow::Result<Reply> {
        let links: Vec<_> = self.tick.players().await?.into_iter().map(|(link, _)| link).collect();
        let link = links.iter().find(|link| Name::new(&link.name).is_ok_and(|theirs| theirs.folded == name.folded));
        let link = link.with_context(|| {
            let hint = suggestion(&name.shown, links.iter().map(|link| link.name.as_str()));
            format!("no player {} is connected{hint}", quoted(&name.shown))
        })?;
        let text = if reason.is_empty() {
            "an operator kicked you".into()
        } else {
            format!("an operator kicked you: {reason}")
        };
        link.dismiss(Goodbye::new(CloseReason::Kicked, text));
        Ok(Reply::saying(format!("kicked {}", link.name)))
    }

    pub(super) async fn ban(&self, whom: Banned, length: Option<Duration>, reason: String) -> anyhow::Result<Reply> {
        let banned = self.gate.ban(whom, length, reason).await;
        // A ban is in force even while the disk cannot take it.
        let closed = self.gate.enforce(&self.tick, &self.settings.get()).await?;
        let ban = banned.map_err(Error::msg)?;
        Ok(Reply::new(format!("{ban}{}", closed_text(&closed)), json!({ "ban": ban, "closed": closed })))
    }

    pub(super) async fn unban(&self, whom: Banned) -> anyhow::Result<Reply> {
        self.gate.unban(&whom).await.map_err(Error::msg)?;
        Ok(Reply::saying("the ban is lifted"))
    }

    pub(super) fn bans(&self) -> Reply {
        let bans = self.gate.bans();
        Reply::new(lines_or(bans.iter().map(ToString::to_string).collect(), "nobody is banned"), bans)
    }

    pub(super) async fn allow(&self, name: Name) -> anyhow::Result<Reply> {
        let text = format!("{} is on the allow list", name.shown);
        self.gate.allow(name).await.map_err(Error::msg)?;
        Ok(Reply::saying(text))
    }

    pub(super) async fn disallow(&self, name: Name) -> anyhow::Result<Reply> {
        let text = format!("{} is off the allow list", name.shown);
        let removed = self.gate.disallow(name).await;
        let closed = self.gate.enforce(&self.tick, &self.settings.get()).await?;
        removed.map_err(Error::msg)?;
        Ok(Reply::new(text + &closed_text(&closed), json!({ "closed": closed })))
    }

    pub(super) fn allowed(&self) -> Reply {
        let names = self.gate.allowed();
        Reply::new(lines_or(names.clone(), "the allow list is empty"), names)
    }

    pub(super) async fn release(&self, name: Name) -> anyhow::Result<Reply> {
        let text = format!("whoever next joins as {} gets the name and the character", name.shown);
        self.gate.identities.release(name).await.map_err(Error::msg)?;
        Ok(Reply::saying(text))
    }

    pub(super) fn names(&self) -> Reply {
        let identities = self.gate.identities.all();
        let names = identities.iter().map(|identity| identity.name.clone()).collect();
        Reply::new(lines_or(names, "nobody has joined yet"), identities)
    }

    /// A rollback can leave a name with no character, and `join` makes a character that nobody owns.
    pub(super) async fn forget(&self, typed: String) -> anyhow::Result<Reply> {
        let name = self.gate.identities.spelling(typed);
        let freeing = self.gate.identities.forget(&name);
        let (mut outcomes, saved) = self.tick.apply(vec![Command::Forget { name: name.clone() }]).await?;
        match freeing {
            Some(freeing) => freeing.await.map_err(Error::msg)?,
            None => _ = outcomes.remove(0)?,
        }
        saved.map_err(Error::msg).context("it was carried out, but is not saved")?;
        Ok(Reply::saying(format!("{name} is forgotten")))
    }
}

fn closed_text(closed: &[String]) -> String {
    if closed.is_empty() { String::new() } else { format!("\ndisconnected {}", closed.join(", ")) }
}

fn lines_or(lines: Vec<String>, none: &str) -> String {
    if lines.is_empty() { none.to_owned() } else { lines.join("\n") }
}
