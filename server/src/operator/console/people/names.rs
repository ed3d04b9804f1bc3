//! The names that have joined, their owners and their roles.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Error, ensure};
use coldflame_sim::{Command, HistoryEvent};
use serde_json::{Value, json};

use super::{People, Reply};
use crate::net::access::{Identity, Name, Role, readable};
use crate::operator::console::queries::listing;

/// The last second that RFC 3339 can write.
const SECONDS_MAX: u64 = 253_402_300_799;

impl People {
    pub(super) async fn names(&self, part: &str) -> anyhow::Result<Reply> {
        let links = self.tick.players().await?;
        let connected: HashMap<_, _> = links.iter().map(|(link, _)| (&*link.name, link.address().ip())).collect();
        let row = |Identity { name, public_key, account, role, last_seen, address, .. }| {
            let here = connected.get(&*name).copied();
            let then = last_seen.map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(SECONDS_MAX)));
            let seen = here.map(|_| SystemTime::now()).or(then);
            json!({
                "name": name,
                "connected": here.is_some(),
                "last_seen": seen.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
                "address": here.or(address),
                "role": role,
                "account": account,
                "public_key": public_key,
            })
        };
        let (all, part) = (self.gate.identities.all(), part.to_lowercase());
        let rows = all.into_iter().filter(|each| each.name.to_lowercase().contains(&part)).map(row).collect();
        Ok(listing(["name", "connected", "last_seen", "address", "role", "account"], rows))
    }

    pub(super) fn admins(&self) -> Reply {
        let with_role = self.gate.identities.all().into_iter().filter(|each| each.role.is_some());
        let rows: Vec<Value> = with_role.map(|each| json!({ "name": each.name, "role": each.role })).collect();
        listing(["name", "role"], rows)
    }

    pub(super) async fn set_role(&self, name: Name, role: Option<Role>) -> anyhow::Result<Reply> {
        let (identities, known) = (&self.gate.identities, self.gate.identities.get(&name));
        let shown = identities.spelling(name.shown.clone());
        ensure!(role.or(known.as_ref().and_then(|known| known.role)).is_some(), "{shown} has no role to take away");
        identities.set_role(name, role).await.map_err(Error::msg)?;
        let (what, advice) = match role {
            Some(Role::Admin) => ("an admin", " Type /help in chat."),
            Some(Role::Moderator) => ("a moderator", " Type /help in chat."),
            None => ("an ordinary player", ""),
        };
        self.tell_anywhere(shown.clone(), format!("You are now {what}.{advice}")).await?;
        Ok(Reply::saying(format!("{shown} is now {what}")))
    }

    pub(super) async fn invite(&self, name: Name, lifetime: Duration) -> anyhow::Result<Reply> {
        let (shown, known) = (name.shown.clone(), self.gate.identities.get(&name));
        let is_barred = self.settings.get().access.allow_list_only && !self.gate.is_allowed(&name);
        let code = self.gate.invitations.make(name, lifetime).await.map_err(Error::msg)?;
        let what = match known {
            Some(Identity { role: Some(_), .. }) => format!("the name {shown} and its character, but not its role,"),
            Some(_) => format!("the name {shown} and its character"),
            None => format!("the new name {shown}"),
        };
        let mut text = format!(
            "{code}\nthis gives {what} to the first who joins with it in {}: \
             as --ticket, or after /#ticket= in the game's link",
            readable(lifetime)
        );
        if is_barred {
            text += "\nnote: that name is not on the allow list; `allow` adds it";
        }
        Ok(Reply::new(text, json!({ "invitation": code })))
    }

    pub(super) async fn release(&self, name: Name) -> anyhow::Result<Reply> {
        let but = if self.gate.identities.role_of(&name.shown).is_some() { ", but not its role" } else { "" };
        let text = format!("whoever next joins as {} gets the name and the character{but}", name.shown);
        self.gate.identities.release(name.clone()).await.map_err(Error::msg)?;
        self.gate.invitations.withdraw(&name).await.map_err(Error::msg)?;
        Ok(Reply::saying(text))
    }

    /// A rollback can leave a name with no character, and `join` makes a character that nobody owns.
    pub(in crate::operator::console) async fn forget(
        &self,
        typed: String,
        event: HistoryEvent,
    ) -> anyhow::Result<Reply> {
        let name = self.gate.identities.spelling(typed);
        let freeing = self.gate.identities.forget(&name);
        let (mut outcomes, saved) =
            self.tick.apply_and_record(vec![(Command::Forget { name: name.clone() }, Some(event))]).await?;
        match freeing {
            Some(freeing) => freeing.await.map_err(Error::msg)?,
            None => _ = outcomes.remove(0)?,
        }
        if let Ok(name) = Name::new(&name) {
            self.gate.invitations.withdraw(&name).await.map_err(Error::msg)?;
        }
        saved.map_err(Error::msg).context("it was carried out, but is not saved")?;
        Ok(Reply::saying(format!("{name} is forgotten")))
    }
}
