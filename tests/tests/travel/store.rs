//! The cluster's store in memory, step for step as [`Request`]'s module describes it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use coldflame_host::{BATCH_MAX, Claim, Head, Holder, Parcel, Peer, Reply, Request, Traveller};
use coldflame_protocol::message::Destination;
use coldflame_sim::{Crossing, Way};

pub const STALE_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    Unclaimed,
    Claimed,
    #[default]
    Settled,
}

#[derive(Clone, Default)]
pub struct Row {
    pub world: String,
    pub generation: u64,
    pub stage: Stage,
    pub from: String,
    pub payload: Arc<[u8]>,
}

#[derive(Clone, Default)]
pub struct Member {
    pub epoch: u64,
    heartbeat: Duration,
    pub ledger: Vec<Crossing>,
}

impl Member {
    fn head(&self) -> Head {
        self.ledger.last().map(Head::from).unwrap_or_default()
    }
}

#[derive(Clone, Default)]
pub struct Store {
    pub worlds: BTreeMap<String, Member>,
    pub rows: BTreeMap<String, Row>,
    /// Each with the world that it is for.
    pub messages: Vec<(String, Parcel)>,
    pub recalls: u64,
    pub skips_claims: bool,
}

impl Store {
    /// Each start of a world has a higher epoch.
    pub fn serve(&mut self, here: &str, epoch: u64, request: &Request, now: Duration) -> Result<Reply, String> {
        let member = self.worlds.entry(here.to_owned()).or_default();
        if epoch < member.epoch {
            return Err("another process has taken this world's place".into());
        }
        (member.epoch, member.heartbeat) = (epoch, now);
        let mut reply = Reply::default();
        if member.head() == request.head {
            _ = request.crossings.iter().all(|crossing| self.append(here, crossing));
            self.recall(here, now);
            reply.inbox = self.claim(here);
            reply.located = request.locate.iter().map(|name| self.locate(here, name)).collect();
        } else {
            let missed = member.ledger.iter().filter(|crossing| crossing.number >= request.head.number);
            reply.missed = Some(missed.take(BATCH_MAX).cloned().collect());
        }
        let peer = |world: &String| Peer {
            destination: Destination::new(world.clone(), format!("{world}.example:7"), [0xab; 32], [0; 32]),
            is_up: self.is_up(world, now),
            payload_format: Crossing::FORMAT,
        };
        Ok(Reply { head: self.worlds[here].head(), worlds: self.worlds.keys().map(peer).collect(), ..reply })
    }

    /// Each world's save has the world's name.
    pub fn holder(&self, world: &str, claim: &Claim) -> Holder {
        let Member { epoch, heartbeat, ledger } = &self.worlds[world];
        let crossing = ledger.iter().take(claim.ledger.len()).next_back().map(Head::from);
        Holder { epoch: *epoch, heartbeat: heartbeat.as_millis() as u64, save: Some(world.into()), crossing, oldest: 0 }
    }

    pub fn take_over(&mut self, world: &str, epoch: u64) {
        self.worlds.entry(world.to_owned()).or_default().epoch = epoch;
    }

    fn is_up(&self, world: &str, now: Duration) -> bool {
        self.worlds.get(world).is_some_and(|member| now <= member.heartbeat + STALE_AFTER)
    }

    /// Says whether it fits.
    pub fn append(&mut self, here: &str, crossing: &Crossing) -> bool {
        let Crossing { number, way, world, name, generation, payload, .. } = crossing.clone();
        let row = self.rows.get_mut(&name).filter(|row| row.world == here && row.generation == generation);
        match (way, row) {
            (Way::Left, Some(row)) if row.stage == Stage::Settled => {
                *row = Row { world, generation: generation + 1, stage: Stage::Unclaimed, from: here.into(), payload }
            }
            (Way::Came, Some(row)) if row.stage != Stage::Settled => row.stage = Stage::Settled,
            (Way::Left | Way::Came, _) => return false,
            (Way::Sent, _) => {
                self.messages.push((world, Parcel { name: None, from: here.into(), generation: number, payload }))
            }
            (Way::Heard, _) => self.messages.retain(|(_, each)| (&each.from, each.generation) != (&world, generation)),
        }
        self.worlds.entry(here.to_owned()).or_default().ledger.push(crossing.clone());
        true
    }

    fn recall(&mut self, here: &str, now: Duration) {
        let is_stranded = |row: &Row| row.stage == Stage::Unclaimed && row.from == here && !self.is_up(&row.world, now);
        let names = Vec::from_iter(self.rows.iter().filter(|(_, row)| is_stranded(row)).map(|(name, _)| name.clone()));
        for (_, row) in self.rows.iter_mut().filter(|(name, _)| names.contains(name)) {
            std::mem::swap(&mut row.world, &mut row.from);
            row.generation += 1;
            self.recalls += 1;
        }
    }

    fn claim(&mut self, here: &str) -> Vec<Parcel> {
        let mut inbox = Vec::new();
        for (name, row) in self.rows.iter_mut().filter(|(_, row)| row.world == here && row.stage != Stage::Settled) {
            row.stage = if self.skips_claims { row.stage } else { Stage::Claimed };
            let Row { from, generation, payload, .. } = row.clone();
            inbox.push(Parcel { name: Some(name.clone()), from, generation, payload });
        }
        let messages = self.messages.iter().filter(|(to, _)| to == here).map(|(_, parcel)| parcel.clone());
        inbox.into_iter().take(BATCH_MAX).chain(messages.take(BATCH_MAX)).collect()
    }

    fn locate(&mut self, here: &str, name: &str) -> Traveller {
        let row = self.rows.entry(name.to_owned()).or_insert_with(|| Row { world: here.into(), ..Row::default() });
        let (world, generation, is_settled) = (row.world.clone(), row.generation, row.stage == Stage::Settled);
        Traveller { name: name.to_owned(), world, generation, is_settled }
    }
}
