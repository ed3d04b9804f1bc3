//! Commands about who may be here, and what they may do.

mod names;
mod order;
mod sanctions;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error};
use coldflame_sim::text::{quoted, suggestion};
use serde_json::json;

pub(super) use self::order::PeopleOrder;
use super::Reply;
use crate::cluster::Notice;
use crate::limits::INVITATION_LIFETIME_DEFAULT;
use crate::net::access::{Gate, Name};
use crate::settings::LiveSettings;
use crate::tick::{Link, TickHandle};

/// What they work on.
pub(crate) struct People {
    pub(crate) gate: Arc<Gate>,
    pub(crate) tick: TickHandle,
    pub(crate) settings: LiveSettings,
}

impl People {
    pub(super) async fn carry_out(&self, order: PeopleOrder) -> anyhow::Result<Reply> {
        match order {
            PeopleOrder::Tell { name, text } => self.tell(name, text).await,
            PeopleOrder::Kick { name, reason } => self.kick(name, reason).await,
            PeopleOrder::Impose { sanction, whom, length, reason } => self.impose(sanction, whom, length, reason).await,
            PeopleOrder::Lift { sanction, whom, id } => self.lift(sanction, whom, id).await,
            PeopleOrder::Sanctions(sanction) => Ok(self.sanctions(sanction)),
            PeopleOrder::Allow(name) => self.allow(name).await,
            PeopleOrder::Disallow(name) => self.disallow(name).await,
            PeopleOrder::Allowed => Ok(self.allowed()),
            PeopleOrder::SetRole(name, role) => self.set_role(name, role).await,
            PeopleOrder::Admins => Ok(self.admins()),
            PeopleOrder::Ticket { name, lifetime, is_reserved } => self.ticket(name, lifetime, is_reserved),
            PeopleOrder::Invite(name, lifetime) => self.invite(name, lifetime).await,
            PeopleOrder::Release(name) => self.release(name).await,
            PeopleOrder::Names(part) => self.names(&part).await,
        }
    }

    async fn link_of(&self, name: &Name) -> anyhow::Result<Arc<Link>> {
        let links: Vec<_> = self.tick.players().await?.into_iter().map(|(link, _)| link).collect();
        let link = links.iter().find(|link| Name::new(&link.name).is_ok_and(|theirs| theirs.folded == name.folded));
        link.cloned().with_context(|| {
            let hint = suggestion(&name.shown, links.iter().map(|link| link.name.as_str()));
            format!("no player {} is connected{hint}", quoted(&name.shown))
        })
    }

    async fn tell(&self, name: Name, text: String) -> anyhow::Result<Reply> {
        let name = match self.link_of(&name).await {
            Ok(link) => self.tick.tell(&link.name, text).await.map(|()| link.name.clone())?,
            Err(not_here) => self.pass_on(&name, |name| Notice::Tell { name, text }).await.ok_or(not_here)?,
        };
        Ok(Reply::saying(format!("told {name}")))
    }

    /// Sends the notice if the player is connected to another world of the cluster, and then gives the name's spelling.
    async fn pass_on(&self, name: &Name, notice: impl FnOnce(String) -> Notice) -> Option<String> {
        let (cluster, name) = (self.gate.cluster.as_ref()?, self.gate.identities.get(name)?.name);
        cluster.ask(|store| store.worlds()).await.ok()?.iter().find(|world| world.players.contains(&name))?;
        cluster.publish(notice(name.clone()));
        Some(name)
    }

    /// Tells the player, in whichever world, if that player is connected.
    async fn tell_anywhere(&self, name: String, text: String) -> anyhow::Result<()> {
        self.tick.tell(&name, text.clone()).await?;
        if let Some(cluster) = &self.gate.cluster {
            cluster.publish(Notice::Tell { name, text });
        }
        Ok(())
    }

    /// A line to add to an answer about a name that has never joined, which may well be a slip.
    fn note_if_unknown(&self, name: &Name) -> Option<String> {
        let identities = &self.gate.identities;
        identities.get(name).is_none().then(|| format!("\nnote: {}", identities.unknown(name)))
    }

    async fn allow(&self, name: Name) -> anyhow::Result<Reply> {
        let text = format!("{} is on the allow list", name.shown);
        self.gate.allow(name.clone()).await.map_err(Error::msg)?;
        let Some(note) = self.note_if_unknown(&name) else { return Ok(Reply::saying(text)) };
        // A script that allows its whole list again must not spoil the invitations that have been sent.
        if self.gate.invitations.is_open_for(&name) {
            return Ok(Reply::saying(format!("{text}, and has an invitation; `invite` makes a new one{note}")));
        }
        let invited = self.invite(name, INVITATION_LIFETIME_DEFAULT).await?;
        Ok(Reply::new(format!("{text}{note}\n{}", invited.text), invited.data))
    }

    async fn disallow(&self, name: Name) -> anyhow::Result<Reply> {
        let text = format!("{} is off the allow list", name.shown);
        let removed = self.gate.disallow(name).await;
        let closed = self.gate.enforce(&self.tick, &self.settings.get()).await?;
        removed.map_err(Error::msg)?;
        Ok(Reply::new(text + &closed_text(&closed), json!({ "closed": closed })))
    }

    fn allowed(&self) -> Reply {
        let names = self.gate.allowed();
        Reply::new(lines_or(names.clone(), "the allow list is empty"), names)
    }

    fn ticket(&self, name: Name, lifetime: Duration, is_reserved: bool) -> anyhow::Result<Reply> {
        let ticket = self.gate.make_ticket(&name, lifetime, is_reserved, &self.settings.get()).map_err(Error::msg)?;
        Ok(Reply::new(&ticket, json!({ "ticket": ticket })))
    }
}

fn closed_text(closed: &[String]) -> String {
    if closed.is_empty() { String::new() } else { format!("\ndisconnected {}", closed.join(", ")) }
}

fn lines_or(lines: Vec<String>, none: &str) -> String {
    if lines.is_empty() { none.to_owned() } else { lines.join("\n") }
}
