//! Commands about who may be here.

use std::time::Duration;

use anyhow::{Context, Error};
use coldflame_protocol::CloseReason;
use coldflame_sim::Command;
use coldflame_sim::text::{quoted, suggestion};
use serde_json::json;

use super::Reply;
use crate::net::Goodbye;
use crate::net::access::{Banned, Name};
use crate::server::Server;

pub(super) async fn kick(server: &Server, name: Name, reason: String) -> anyhow::Result<Reply> {
    let links = server.links().await?;
    let link = links.iter().find(|link| Name::new(&link.name).is_ok_and(|theirs| theirs.folded == name.folded));
    let link = link.with_context(|| {
        let hint = suggestion(&name.shown, links.iter().map(|link| link.name.as_str()));
        format!("no player {} is connected{hint}", quoted(&name.shown))
    })?;
    let text =
        if reason.is_empty() { "an operator kicked you".into() } else { format!("an operator kicked you: {reason}") };
    link.dismiss(Goodbye::new(CloseReason::Kicked, text));
    Ok(Reply::saying(format!("kicked {}", link.name)))
}

pub(super) async fn ban(
    server: &Server,
    whom: Banned,
    length: Option<Duration>,
    reason: String,
) -> anyhow::Result<Reply> {
    let banned = server.gate.ban(whom, length, reason).await;
    // A ban is in force even while the disk cannot take it.
    let closed = server.enforce_access().await?;
    let ban = banned.map_err(Error::msg)?;
    Ok(Reply::new(format!("{ban}{}", closed_text(&closed)), json!({ "ban": ban, "closed": closed })))
}

pub(super) async fn unban(server: &Server, whom: Banned) -> anyhow::Result<Reply> {
    server.gate.unban(&whom).await.map_err(Error::msg)?;
    Ok(Reply::saying("the ban is lifted"))
}

pub(super) fn bans(server: &Server) -> Reply {
    let bans = server.gate.bans();
    Reply::new(lines_or(bans.iter().map(ToString::to_string).collect(), "nobody is banned"), bans)
}

pub(super) async fn allow(server: &Server, name: Name) -> anyhow::Result<Reply> {
    let text = format!("{} is on the allow list", name.shown);
    server.gate.allow(name).await.map_err(Error::msg)?;
    Ok(Reply::saying(text))
}

pub(super) async fn disallow(server: &Server, name: Name) -> anyhow::Result<Reply> {
    let text = format!("{} is off the allow list", name.shown);
    let removed = server.gate.disallow(name).await;
    let closed = server.enforce_access().await?;
    removed.map_err(Error::msg)?;
    Ok(Reply::new(text + &closed_text(&closed), json!({ "closed": closed })))
}

pub(super) fn allowed(server: &Server) -> Reply {
    let names = server.gate.allowed();
    Reply::new(lines_or(names.clone(), "the allow list is empty"), names)
}

pub(super) async fn release(server: &Server, name: Name) -> anyhow::Result<Reply> {
    let text = format!("whoever next joins as {} gets the name and the character", name.shown);
    server.gate.identities.release(name).await.map_err(Error::msg)?;
    Ok(Reply::saying(text))
}

pub(super) fn names(server: &Server) -> Reply {
    let identities = server.gate.identities.all();
    let names = identities.iter().map(|identity| identity.name.clone()).collect();
    Reply::new(lines_or(names, "nobody has joined yet"), identities)
}

/// A rollback can leave a name with no character, and `join` makes a character that nobody owns.
pub(super) async fn forget(server: &Server, typed: String) -> anyhow::Result<Reply> {
    let name = server.gate.identities.spelling(typed);
    let freeing = server.gate.identities.forget(&name);
    let (mut outcomes, saved) = server.tick.apply(vec![Command::Forget { name: name.clone() }]).await?;
    match freeing {
        Some(freeing) => freeing.await.map_err(Error::msg)?,
        None => _ = outcomes.remove(0)?,
    }
    saved.map_err(Error::msg).context("it was carried out, but is not saved")?;
    Ok(Reply::saying(format!("{name} is forgotten")))
}

fn closed_text(closed: &[String]) -> String {
    if closed.is_empty() { String::new() } else { format!("\ndisconnected {}", closed.join(", ")) }
}

fn lines_or(lines: Vec<String>, none: &str) -> String {
    if lines.is_empty() { none.to_owned() } else { lines.join("\n") }
}
