//! Processes that want a world's name: its own after a crash, copies of it, and empty folders.

use std::time::Duration;

use coldflame_host::{Claim, Head, Verdict, Vigil};

use crate::cluster::{Cluster, Safeguard, WORLDS};
use crate::machine::Disk;
use crate::store::STALE_AFTER;

/// A process that has started, and has yet to hear whether it is the world.
pub struct Claimant {
    pub world: usize,
    /// `None` for the one that is in the world's machine.
    disk: Option<Disk>,
    vigil: Vigil,
    since: Duration,
}

impl Claimant {
    pub fn has_outwaited(&self, world: usize, now: Duration) -> bool {
        self.world == world && self.disk.is_none() && now > self.since + STALE_AFTER / 2
    }
}

impl Cluster {
    /// Starts a process on that disk, or else on the world's own.
    pub fn claim(&mut self, world: usize, disk: Option<Disk>) {
        self.claimants.push(Claimant { world, disk, vigil: Vigil::default(), since: self.now });
    }

    pub fn settle_claims(&mut self) {
        for mut claimant in std::mem::take(&mut self.claimants) {
            let (world, machine) = (claimant.world, &self.machines[claimant.world]);
            if claimant.disk.is_none() && (machine.host.is_some() || self.is_cut_off[world]) {
                continue;
            }
            let disk = claimant.disk.as_ref().unwrap_or(&machine.disk);
            let claim = Claim {
                save: disk.save.clone(),
                is_member: !disk.save.is_empty(),
                is_set_aside: disk.is_set_aside,
                ledger: disk.ledger.iter().map(Head::from).collect(),
                take_over: None,
            };
            let verdict = match self.without {
                Some(Safeguard::Identity) => Some(Verdict::Granted),
                _ => claim.judge(&self.store.holder(WORLDS[world], &claim), &mut claimant.vigil, self.now, STALE_AFTER),
            };
            match verdict {
                None => self.claimants.push(claimant),
                Some(verdict) => self.carry_out(verdict, claimant),
            }
        }
    }

    fn carry_out(&mut self, verdict: Verdict, Claimant { world, disk, .. }: Claimant) {
        self.verdicts.push((verdict, disk.is_some()));
        if verdict != Verdict::Granted {
            self.spare_disks[world].extend(disk.map(|disk| Disk { is_set_aside: true, ..disk }));
            return;
        }
        if let Some(disk) = disk {
            // Only a process that lives to be fenced knows that it has been replaced.
            let is_set_aside = self.machines[world].host.is_some();
            self.crash(world);
            let replaced = std::mem::replace(&mut self.machines[world].disk, disk);
            self.spare_disks[world].push(Disk { is_set_aside, ..replaced });
            self.replaced.push(world);
        }
        self.machines[world].start();
        self.store.take_over(WORLDS[world], self.machines[world].epoch);
    }
}
