//! The list of worlds: joining it, taking a name over, and who is up.

use std::time::Duration;

use anyhow::Context;
use coldflame_host::{Claim, Head, Holder, Peer};
use coldflame_protocol::message::Destination;
use coldflame_sim::Crossing;
use hex::FromHex;

use super::{Fenced, Store, values};
use crate::limits::{CLUSTER_STALE, NOTICE_LIFETIME};

/// A world, for an operator.
pub(crate) struct WorldInfo {
    pub(crate) name: String,
    pub(crate) address: String,
    pub(crate) is_up: bool,
    /// Those who are connected.
    pub(crate) players: Vec<String>,
    /// Characters that are on their way to it.
    pub(crate) arriving: u64,
}

impl Store {
    /// Gives `None` if the world is not on the list.
    pub(in crate::cluster) fn holder(&mut self, claim: &Claim) -> anyhow::Result<Option<Holder>> {
        let crossing = self.all(
            "SELECT crossing FROM crossings WHERE world = $1 AND number <= $2 ORDER BY number DESC LIMIT 1",
            values![&self.world, claim.ledger.last().map_or(0, |last| last.number)],
            |row| Ok(Head::from(&Crossing::decode(&row.bytes()?)?)),
        );
        let crossing = crossing?.pop();
        let found = self.all(
            "SELECT worlds.epoch, heartbeat, coalesce(save, ''),
                coalesce((SELECT min(number) FROM crossings WHERE crossings.world = $1), 0)
             FROM worlds LEFT JOIN saves ON saves.world = name WHERE name = $1",
            values![&self.world],
            |row| {
                let (epoch, heartbeat, save) = (row.number()?, row.number()?, row.text()?);
                let save = Some(save).filter(|save| !save.is_empty());
                Ok(Holder { epoch, heartbeat, save, crossing, oldest: row.number()? })
            },
        );
        Ok(found?.pop())
    }

    /// Puts this world on the list, unless it is there. Its ledger may have begun in another cluster.
    pub(in crate::cluster) fn enlist(&mut self, last: Option<&Crossing>) -> anyhow::Result<()> {
        let (world, Head { number, run }) = (self.world.clone(), last.map(Head::from).unwrap_or_default());
        self.transaction(|store| {
            let added = store.first(
                "INSERT INTO worlds (name, epoch, head_number, head_run) VALUES ($1, 0, $2, $3)
                 ON CONFLICT DO NOTHING RETURNING 1",
                values![&world, number, run],
            )?;
            added.and(last).map_or(Ok(()), |last| store.append(&world, last))
        })
    }

    /// Begins a new epoch, which fences any other process of this name, unless the holder has changed meanwhile. The
    /// heartbeat is then too old to count as up, but no longer says that the world has signed off.
    pub(in crate::cluster) fn take_over(&mut self, from: &Holder, claim: &Claim) -> anyhow::Result<()> {
        let is_forced = claim.take_over == Some(from.epoch);
        self.epoch = self.transaction(|store| {
            let raised = store.first(
                "UPDATE worlds SET epoch = epoch + 1, heartbeat = 1, players = '[]'
                 WHERE name = $1 AND epoch = $2 AND (heartbeat = $3 OR $4 = 1) RETURNING epoch",
                values![&store.world, from.epoch, from.heartbeat, u64::from(is_forced)],
            )?;
            let epoch = raised.ok_or_else(Fenced::default)?.number()?;
            store.run(
                "INSERT INTO saves VALUES ($1, $2, $3, $4)
                 ON CONFLICT (world) DO UPDATE SET save = $2, epoch = $3, payload_format = $4",
                values![&store.world, &claim.save, epoch, Crossing::FORMAT],
            )?;
            Ok(epoch)
        })?;
        Ok(())
    }

    /// Shows a newcomer that this process lives, and does not make a world that takes no travellers count as up.
    pub(in crate::cluster) fn stir(&mut self) -> anyhow::Result<()> {
        let stir = "UPDATE worlds SET heartbeat = heartbeat + 1 WHERE name = $1 AND epoch = $2 AND heartbeat > 0";
        self.run(stir, values![&self.world, self.epoch])
    }

    /// Notes these characters as being here, unless they are known already.
    pub(in crate::cluster) fn settle(&mut self, characters: &[String]) -> anyhow::Result<()> {
        self.write(|store| characters.iter().try_for_each(|name| store.adopt(name).map(drop)))
    }

    pub(in crate::cluster) fn set_players(&mut self, names: &[String]) -> anyhow::Result<()> {
        let names = serde_json::to_string(names)?;
        self.write(|store| store.run("UPDATE worlds SET players = $2 WHERE name = $1", values![&store.world, &names]))
    }

    /// Spares the others the wait for a heartbeat that will not come.
    pub(in crate::cluster) fn sign_off(&mut self) -> anyhow::Result<()> {
        self.write(|store| store.run("UPDATE worlds SET heartbeat = 0 WHERE name = $1", values![&store.world]))
    }

    /// `age` is that of this world's crossings, and of its messages that no world has taken.
    pub(in crate::cluster) fn prune(&mut self, age: Duration) -> anyhow::Result<()> {
        self.write(|store| {
            store.run("DELETE FROM notices WHERE time < {now} - $1", values![NOTICE_LIFETIME])?;
            store.run("DELETE FROM messages WHERE origin = $1 AND time < {now} - $2", values![&store.world, age])?;
            store.prune_crossings(age)
        })
    }

    pub(super) fn peers(&mut self) -> anyhow::Result<Vec<Peer>> {
        self.all(
            "SELECT name, address, fingerprint, certificate_hash,
                coalesce((SELECT page FROM pages WHERE world = name AND pages.epoch = worlds.epoch), ''),
                CAST(heartbeat > {now} - $1 AS INTEGER),
                coalesce((SELECT payload_format FROM saves WHERE world = name AND saves.epoch = worlds.epoch), 1)
             FROM worlds ORDER BY name",
            values![CLUSTER_STALE],
            |row| {
                // One that has never had a heartbeat has no hashes either.
                let hash = |text| FromHex::from_hex(text).unwrap_or_default();
                let mut destination = Destination::new(row.text()?, row.text()?, hash(row.text()?), hash(row.text()?));
                destination.page = row.text()?;
                Ok(Peer { destination, is_up: row.number()? == 1, payload_format: row.number()? })
            },
        )
    }

    pub(crate) fn worlds(&mut self) -> anyhow::Result<Vec<WorldInfo>> {
        self.all(
            "SELECT name, address, CAST(heartbeat > {now} - $1 AS INTEGER), players,
                (SELECT count(*) FROM travellers WHERE state IN ('unclaimed', 'claimed') AND world = worlds.name)
             FROM worlds ORDER BY name",
            values![CLUSTER_STALE],
            |row| {
                let (name, address, is_up, players) = (row.text()?, row.text()?, row.number()? == 1, row.text()?);
                let players = serde_json::from_str(if is_up { &players } else { "[]" });
                let players = players.context("a list of players is damaged")?;
                Ok(WorldInfo { name, address, is_up, players, arriving: row.number()? })
            },
        )
    }
}
