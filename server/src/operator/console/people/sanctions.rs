//! Kicks, bans and mutes.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::Error;
use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use serde_json::json;

use super::{People, Reply, closed_text, lines_or};
use crate::cluster::Notice;
use crate::net::access::{Ban, Banned, Imposed, Name, Sanction};

impl People {
    pub(super) async fn kick(&self, name: Name, reason: String) -> anyhow::Result<Reply> {
        let colon = if reason.is_empty() { "" } else { ": " };
        let text = format!("an operator kicked you{colon}{reason}");
        let name = match self.link_of(&name).await {
            Ok(link) => {
                link.dismiss(Goodbye::new(CloseReason::Kicked, text));
                link.name.clone()
            }
            Err(not_here) => self.pass_on(&name, |name| Notice::Kick { name, text }).await.ok_or(not_here)?,
        };
        Ok(Reply::saying(format!("kicked {name}")))
    }

    /// A name that has never joined can be banned ahead of time, as from another server's list.
    pub(super) async fn impose(
        &self,
        sanction: Sanction,
        whom: Banned,
        length: Option<Duration>,
        reason: String,
    ) -> anyhow::Result<Reply> {
        let name = whom.name().cloned();
        let note = name.as_ref().and_then(|name| self.note_if_unknown(name));
        let proxy = if let Banned::Addresses(all) = &whom { self.gate.unnamed_proxies.among(all) } else { None };
        let imposed = self.gate.impose(sanction, whom, length, reason).await;
        // A ban is in force even while the disk cannot take it.
        let closed = self.gate.enforce(&self.tick, &self.settings.get()).await?;
        let Imposed { ban, is_new, others } = imposed.map_err(Error::msg)?;
        if let (Sanction::Mute, Some(name)) = (sanction, name) {
            let name = self.gate.identities.spelling(name.shown);
            self.tell_anywhere(name, format!("You are muted{}", ban.terms(length))).await?;
        }
        let text = ban.describe(sanction, length)
            + &still_in_force(sanction, &others)
            + &closed_text(&closed)
            + note.as_deref().unwrap_or_default()
            + &proxy.map(|proxy| hits_a_proxy(sanction, proxy)).unwrap_or_default();
        let undo = is_new.then(|| lifting(sanction, &ban)).flatten();
        let data = json!({
            sanction.noun(): ban,
            "others": others,
            "undo": undo,
            "closed": closed,
            "unknown_name": note.is_some(),
            "proxy": proxy,
        });
        Ok(Reply::new(text, data))
    }

    pub(super) async fn lift(&self, sanction: Sanction, whom: Banned, id: Option<String>) -> anyhow::Result<Reply> {
        let list = self.gate.list(sanction);
        list.lift(&whom, id.as_deref()).await.map_err(Error::msg)?;
        let others = list.in_force_on(&whom);
        let text = format!("the {} is lifted{}", sanction.noun(), still_in_force(sanction, &others));
        Ok(Reply::new(text, json!({ "others": others })))
    }

    pub(super) fn sanctions(&self, sanction: Sanction) -> Reply {
        let all = self.gate.list(sanction).in_force();
        let lines = all.iter().map(|each| each.describe(sanction, each.time_left())).collect();
        Reply::new(lines_or(lines, &format!("nobody is {}", sanction.participle())), all)
    }
}

/// A line for the operator. To refuse would let anyone escape a ban by writing a proxy's header.
fn hits_a_proxy(sanction: Sanction, proxy: IpAddr) -> String {
    let noun = sanction.noun();
    format!(
        "\n{proxy} seems to be a proxy, so this hits everyone who comes through it; if it is yours, name it in \
         http.proxies, `un{noun}` it, and {noun} the player's own address"
    )
}

/// The command that lifts this one alone.
fn lifting(sanction: Sanction, ban: &Ban) -> Option<String> {
    Some(format!("un{} \"{}\" {}", sanction.noun(), ban.whom().replace('"', "\"\""), ban.id.as_ref()?))
}

/// A line for each.
fn still_in_force(sanction: Sanction, others: &[Ban]) -> String {
    let line = |other: &Ban| {
        let lasting = if other.time_left().is_none() { " for ever" } else { "" };
        let id = other.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        format!("\nanother {}{id} stays in force{lasting}{}", sanction.noun(), other.terms(other.time_left()))
    };
    others.iter().map(line).collect()
}
