//! Carries out the host's [`Request`], whose documentation has the steps.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use coldflame_host::{BATCH_MAX, Head, Parcel, Reply, Request, Traveller};
use coldflame_protocol::message::Destination;
use coldflame_sim::{Crossing, Way};

use super::{Row, Store, values};
use crate::limits::{CLUSTER_STALE, CLUSTER_STUCK, CROSSINGS_PER_PRUNE};

const BATCH: u64 = BATCH_MAX as u64;

impl Store {
    /// `here` is how clients get to this world.
    pub(in crate::cluster) fn exchange(&mut self, request: &Request, here: &Destination) -> anyhow::Result<Reply> {
        self.transaction(|store| {
            let mut reply = Reply { head: store.beat(here)?, ..Reply::default() };
            if reply.head == request.head {
                reply.head = store.publish(request)?;
                store.recall()?;
                reply.inbox = store.claim()?;
                reply.located = request.locate.iter().map(|name| store.adopt(name)).collect::<Result<_, _>>()?;
            } else {
                reply.missed = Some(store.crossings_from(request.head.number)?);
            }
            reply.worlds = store.peers()?;
            Ok(reply)
        })
    }

    /// The lock on the world's row also keeps a request that was given up on from running beside a later one.
    fn beat(&mut self, here: &Destination) -> anyhow::Result<Head> {
        let [fingerprint, certificate_hash] = [here.fingerprint, here.certificate_hash].map(hex::encode);
        let beaten = self.first(
            "UPDATE worlds SET heartbeat = {now}, address = $3, fingerprint = $4, certificate_hash = $5
             WHERE name = $1 AND epoch = $2 RETURNING head_number, head_run",
            values![&self.world, self.epoch, &here.address, &fingerprint, &certificate_hash],
        )?;
        let Some(mut row) = beaten else {
            self.check_epoch()?;
            bail!("the world's row could not be changed");
        };
        if self.page != here.page {
            self.run(
                "INSERT INTO pages VALUES ($1, $2, $3) ON CONFLICT (world) DO UPDATE SET epoch = $2, page = $3",
                values![&self.world, self.epoch, &here.page],
            )?;
            self.page.clone_from(&here.page);
        }
        head(&mut row)
    }

    fn publish(&mut self, request: &Request) -> anyhow::Result<Head> {
        let (world, mut head) = (self.world.clone(), request.head);
        for crossing in &request.crossings {
            if !self.take_effect(crossing)? {
                break;
            }
            self.append(&world, crossing)?;
            head = crossing.into();
        }
        if head != request.head {
            self.set_head(&world, head)?;
        }
        Ok(head)
    }

    /// Says whether it fits.
    fn take_effect(&mut self, crossing: &Crossing) -> anyhow::Result<bool> {
        let Crossing { number, way, world: other, name, generation, payload, .. } = crossing;
        let changed = match way {
            Way::Left => self.first(
                "UPDATE travellers
                 SET world = $4, generation = generation + 1, state = 'unclaimed', origin = $2, since = {now}, payload = $5
                 WHERE name = $1 AND world = $2 AND generation = $3 AND state = 'settled' RETURNING 1",
                values![name, &self.world, *generation, other, &**payload],
            ),
            Way::Came => self.first(
                "UPDATE travellers SET state = 'settled'
                 WHERE name = $1 AND world = $2 AND generation = $3 AND state <> 'settled' RETURNING 1",
                values![name, &self.world, *generation],
            ),
            Way::Sent => {
                let send = "INSERT INTO messages VALUES ($1, $2, $3, {now}, $4) ON CONFLICT DO NOTHING";
                return self.run(send, values![other, &self.world, *number, &**payload]).map(|()| true);
            }
            Way::Heard => {
                let delete = "DELETE FROM messages WHERE world = $1 AND origin = $2 AND number = $3";
                return self.run(delete, values![&self.world, other, *generation]).map(|()| true);
            }
        };
        Ok(changed?.is_some())
    }

    pub(super) fn append(&mut self, world: &str, crossing: &Crossing) -> anyhow::Result<()> {
        self.run(
            "INSERT INTO crossings VALUES ($1, $2, {now}, $3)",
            values![world, crossing.number, &*crossing.encode()],
        )
    }

    pub(super) fn set_head(&mut self, world: &str, Head { number, run }: Head) -> anyhow::Result<()> {
        self.run("UPDATE worlds SET head_number = $2, head_run = $3 WHERE name = $1", values![world, number, run])
    }

    /// This and the claim both change only a row that is unclaimed, so just one of them wins.
    fn recall(&mut self) -> anyhow::Result<()> {
        self.run(
            "UPDATE travellers SET world = origin, origin = world, generation = generation + 1, since = {now}
             WHERE state = 'unclaimed' AND origin = $1
             AND NOT EXISTS (SELECT 1 FROM worlds WHERE worlds.name = travellers.world AND heartbeat > {now} - $2)",
            values![&self.world, CLUSTER_STALE],
        )
    }

    fn claim(&mut self) -> anyhow::Result<Vec<Parcel>> {
        self.run(
            "UPDATE travellers SET state = 'claimed' WHERE state = 'unclaimed' AND world = $1",
            values![&self.world],
        )?;
        let parcel = |row: &mut Row| {
            let name = Some(row.text()?).filter(|name| !name.is_empty());
            Ok(Parcel { name, from: row.text()?, generation: row.number()?, payload: row.bytes()?.into() })
        };
        let mut inbox = self.all(
            "SELECT name, origin, generation, payload FROM travellers WHERE state = 'claimed' AND world = $1
             ORDER BY since, name LIMIT $2",
            values![&self.world, BATCH],
            parcel,
        )?;
        inbox.extend(self.all(
            "SELECT '', origin, number, payload FROM messages WHERE world = $1 ORDER BY origin, number LIMIT $2",
            values![&self.world, BATCH],
            parcel,
        )?);
        Ok(inbox)
    }

    /// Where the character is, which is here if it is nowhere yet.
    pub(super) fn adopt(&mut self, name: &str) -> anyhow::Result<Traveller> {
        if let Some(traveller) = self.locate(name)? {
            return Ok(traveller);
        }
        self.run(
            "INSERT INTO travellers VALUES ($1, $2, 0, 'settled', '', {now}, $3) ON CONFLICT DO NOTHING",
            values![name, &self.world, &[][..]],
        )?;
        self.locate(name)?.context("a traveller's row has gone")
    }

    pub(crate) fn locate(&mut self, name: &str) -> anyhow::Result<Option<Traveller>> {
        let found = self.all("SELECT world, generation, state FROM travellers WHERE name = $1", values![name], |row| {
            let (world, generation, state) = (row.text()?, row.number()?, row.text()?);
            Ok(Traveller { name: name.to_owned(), world, generation, is_settled: state == "settled" })
        });
        Ok(found?.pop())
    }

    fn crossings_from(&mut self, number: u64) -> anyhow::Result<Vec<Crossing>> {
        self.all(
            "SELECT crossing FROM crossings WHERE world = $1 AND number >= $2 ORDER BY number LIMIT $3",
            values![&self.world, number, BATCH],
            |row| Ok(Crossing::decode(&row.bytes()?)?),
        )
    }

    /// The characters that have left this world since that crossing.
    pub(in crate::cluster) fn departures_after(&mut self, number: u64) -> anyhow::Result<BTreeSet<String>> {
        let (mut names, mut batch) = (BTreeSet::new(), self.crossings_from(number + 1)?);
        while let Some(last) = batch.last().map(|last| last.number) {
            names.extend(batch.into_iter().filter(|crossing| crossing.way == Way::Left).map(|crossing| crossing.name));
            batch = self.crossings_from(last + 1)?;
        }
        Ok(names)
    }

    /// Those of the whole cluster who have been on their way for too long.
    pub(in crate::cluster) fn count_stuck(&mut self) -> anyhow::Result<u64> {
        let stuck = "SELECT count(*) FROM travellers WHERE state IN ('unclaimed', 'claimed') AND since < {now} - $1";
        self.number(stuck, values![CLUSTER_STUCK])
    }

    /// Deletes some of the oldest of this world's crossings, but never its last.
    pub(super) fn prune_crossings(&mut self, age: std::time::Duration) -> anyhow::Result<()> {
        self.run(
            "DELETE FROM crossings WHERE world = $1 AND time < {now} - $2
             AND number < (SELECT min(number) + $3 FROM crossings WHERE world = $1)
             AND number < (SELECT head_number FROM worlds WHERE name = $1)",
            values![&self.world, age, CROSSINGS_PER_PRUNE],
        )
    }
}

pub(super) fn head(row: &mut Row) -> anyhow::Result<Head> {
    Ok(Head { number: row.number()?, run: row.number()? })
}
