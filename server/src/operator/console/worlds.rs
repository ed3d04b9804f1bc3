//! Commands about the worlds of a cluster.

use anyhow::{Context, Error, bail, ensure};
use coldflame_sim::text::{quoted, suggestion};
use coldflame_sim::{ParseError, Words};
use serde_json::json;

use super::Reply;
use super::queries::listing;
use crate::cluster::{Cluster, Fate, WorldInfo};
use crate::limits::SEND_PATIENCE;
use crate::net::access::Gate;
use crate::tick::TickHandle;

pub(super) enum WorldsOrder {
    List,
    Where(String),
    Send { name: String, to: String },
    Evacuate { world: String, fate: Fate, is_confirmed: bool },
}

impl WorldsOrder {
    /// Gives `None` for a command that is not about worlds.
    pub(super) fn parse(verb: &str, words: &mut Words<'_>) -> Result<Option<Self>, ParseError> {
        Ok(Some(match verb {
            "worlds" => Self::List,
            "where" => Self::Where(words.word("NAME")?),
            "send" => Self::Send { name: words.word("NAME")?, to: words.word("WORLD")? },
            "rescue" | "retire" => Self::Evacuate {
                world: words.word("WORLD")?,
                fate: if verb == "rescue" { Fate::Lost } else { Fate::Retired },
                is_confirmed: !words.is_empty() && words.choice(&["confirm"]).map(|_| true)?,
            },
            _ => return Ok(None),
        }))
    }

    pub(super) fn only_looks(&self) -> bool {
        matches!(self, Self::List | Self::Where(_))
    }
}

/// What they work on.
pub(super) struct Worlds<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) gate: &'a Gate,
    pub(super) tick: &'a TickHandle,
}

/// The cluster's worlds. This one's players are as they are now.
pub(super) async fn all_worlds(cluster: &Cluster, tick: &TickHandle) -> anyhow::Result<Vec<WorldInfo>> {
    let mut worlds = cluster.ask(|store| store.worlds()).await.map_err(Error::msg)?;
    if let Some(this) = worlds.iter_mut().find(|world| *world.name == *cluster.world) {
        this.players = tick.players().await?.iter().map(|(link, _)| link.name.clone()).collect();
    }
    Ok(worlds)
}

pub(super) async fn list_worlds(cluster: &Cluster, tick: &TickHandle) -> anyhow::Result<Reply> {
    let row = |WorldInfo { name, address, is_up, players, arriving }| {
        let (players, here) = (players.len(), *name == *cluster.world);
        json!({ "name": name, "up": is_up, "players": players, "arriving": arriving, "address": address, "here": here })
    };
    let rows = all_worlds(cluster, tick).await?.into_iter().map(row).collect();
    Ok(listing(["name", "up", "players", "arriving", "address", "here"], rows))
}

impl Worlds<'_> {
    pub(super) async fn carry_out(&self, order: WorldsOrder) -> anyhow::Result<Reply> {
        match order {
            WorldsOrder::List => list_worlds(self.cluster, self.tick).await,
            WorldsOrder::Where(name) => self.locate(name).await,
            WorldsOrder::Send { name, to } => self.send(name, to).await,
            WorldsOrder::Evacuate { world, fate, is_confirmed } => self.evacuate(world, fate, is_confirmed).await,
        }
    }

    async fn locate(&self, typed: String) -> anyhow::Result<Reply> {
        let (worlds, name) = (all_worlds(self.cluster, self.tick).await?, self.gate.identities.spelling(typed));
        let unknown = format!("no world has a character named {}", quoted(&name));
        let found = self.cluster.ask(move |store| store.locate(&name)).await.map_err(Error::msg)?.context(unknown)?;
        let (name, world) = (found.name, worlds.iter().find(|world| world.name == found.world));
        let (is_up, connected) = world.map_or((false, false), |world| (world.is_up, world.players.contains(&name)));
        let place = if found.is_settled { "in" } else { "on the way to" };
        let note = match (is_up, connected) {
            (false, _) => ", which is down",
            (true, false) => ", and not connected",
            (true, true) => "",
        };
        let data =
            json!({ "name": name, "world": found.world, "travelling": !found.is_settled, "connected": connected });
        Ok(Reply::new(format!("{name} is {place} {}{note}", quoted(&found.world)), data))
    }

    async fn send(&self, typed: String, to: String) -> anyhow::Result<Reply> {
        // The host may not have heard yet of a world that has just started.
        self.cluster.poll(self.tick).await;
        let name = self.gate.identities.spelling(typed);
        self.check_is_here(&name).await?;
        let Ok(sent) = tokio::time::timeout(SEND_PATIENCE, self.tick.send_to_world(name.clone(), to.clone())).await
        else {
            bail!("{name} has set out, and goes on once the disk and the cluster's database answer");
        };
        sent?.map_err(Error::msg)?;
        Ok(Reply::new(format!("sent {name} to {to}"), json!({ "name": name, "world": to })))
    }

    /// Fails if the character is known to be in another world, or may be.
    pub(super) async fn check_is_here(&self, name: &str) -> anyhow::Result<()> {
        let (here, there) = (name.to_owned(), name.to_owned());
        if self.tick.read(move |world| world.has_character(&here)).await? {
            return Ok(());
        }
        let found = self.cluster.ask(move |store| store.locate(&there)).await.map_err(Error::msg)?;
        match found.filter(|found| *found.world != *self.cluster.world) {
            Some(found) => bail!("{name} is in {}; give that world the command", quoted(&found.world)),
            None => Ok(()),
        }
    }

    async fn evacuate(&self, world: String, fate: Fate, is_confirmed: bool) -> anyhow::Result<Reply> {
        let (worlds, shown) = (all_worlds(self.cluster, self.tick).await?, quoted(&world));
        let hint = suggestion(&world, worlds.iter().map(|world| world.name.as_str()));
        let found = worlds.iter().find(|other| other.name == world);
        let still_up = || format!("{shown} is up; stop it first, or `send` its players");
        ensure!(!found.with_context(|| format!("there is no world {shown}{hint}"))?.is_up, still_up());
        let name = world.clone();
        let count = self.cluster.ask(move |store| store.count_characters(&name)).await.map_err(Error::msg)?;
        let risk = match fate {
            Fate::Lost => format!(
                "this brings the {count} characters of {shown} here, each as it was when it last travelled, or new if it \
                 never has. What they have gained since is lost, and what they have left in that world would be there \
                 twice if it came back. Restoring a backup of it is better"
            ),
            Fate::Retired => format!(
                "this takes {shown} off the cluster's list. The {count} characters that it has stay in its save, and \
                 their players start anew here"
            ),
        };
        ensure!(is_confirmed, "{risk}. To go ahead, add the word `confirm`");
        loop {
            let name = world.clone();
            let moved = self.cluster.ask(move |store| store.evacuate(&name, fate)).await.map_err(Error::msg)?;
            if moved.with_context(still_up)? == 0 {
                let text = format!("{count} players of {shown} now belong to this world");
                return Ok(Reply::new(text, json!({ "world": world, "characters": count })));
            }
        }
    }
}
