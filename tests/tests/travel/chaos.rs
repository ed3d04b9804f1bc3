//! Players trade and travel while everything fails, and all is counted: on the way, and once things are calm.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_host::{ClusterInput, Event, Verdict};
use coldflame_protocol::Position;
use coldflame_sim::{Command, Crossing, RestoreScope, Way};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::cluster::{Cluster, Safeguard, WORLDS};
use crate::goods;
use crate::machine::{Disk, Machine};
use crate::store::Stage;

const STEPS: u32 = 200;
const PLAYERS: [&str; 4] = ["ann", "bob", "cat", "dan"];

/// How often each thing has happened.
pub type Counts = BTreeMap<&'static str, u64>;

struct Chaos<'a> {
    cluster: Cluster,
    /// Of each world, oldest first.
    backups: [Vec<Disk>; WORLDS.len()],
    /// The worlds that are restored backups, and have yet to hear what they have missed.
    is_behind: [bool; WORLDS.len()],
    counts: &'a mut Counts,
    letters: u32,
}

pub fn run(seed: u64, without: Option<Safeguard>, counts: &mut Counts) -> Result<(), String> {
    let mut cluster = Cluster::new(seed, without);
    furnish(&mut cluster);
    let (expected, backups) = (cluster.census(), [0, 1, 2].map(|world| vec![cluster.machines[world].disk.clone()]));
    assert_eq!((expected.len(), expected["coins"]), (PLAYERS.len() + 4 * WORLDS.len() + 1, 60));

    cluster.is_unreliable = true;
    let mut chaos = Chaos { cluster, backups, is_behind: Default::default(), counts, letters: 0 };
    for step in 0..STEPS {
        let running = chaos.running().count();
        chaos.disturb();
        if step % 25 == 0 || chaos.running().count() > running {
            chaos.check_nothing_is_doubled(&expected)?;
        }
        PLAYERS.into_iter().for_each(|name| chaos.play(name));
        chaos.cluster.run(1);
        chaos.note_replacements();
    }
    chaos.calm_down();
    chaos.check(&expected)
}

/// No world can go back to before this.
fn furnish(cluster: &mut Cluster) {
    PLAYERS.into_iter().zip([0, 0, 1, 2]).for_each(|(name, world)| cluster.join(name, world));
    cluster.run(4);
    for name in PLAYERS {
        cluster.command(cluster.plays_in(name).unwrap(), &format!("run badge {name} {name}"));
    }
    for (world, name) in WORLDS.into_iter().enumerate() {
        for (prefab, number) in [("pig", 1), ("pig", 2), ("box", 1), ("box", 2)] {
            let label = format!("{prefab}{number}{name}");
            cluster.command(world, &format!("spawn {label} {prefab} 0 0; run badge {label} {label}"));
        }
        cluster.command(world, "spawn _ coins 0 0; spawn _ coins 0 0; spawn _ to_b 0 0; spawn _ to_c 0 0");
    }
    cluster.run(1);
    for machine in &mut cluster.machines {
        machine.disk.snapshots = vec![machine.save()];
    }
}

impl Chaos<'_> {
    fn count(&mut self, what: &'static str, times: u64) {
        *self.counts.entry(what).or_default() += times;
    }

    fn play(&mut self, name: &str) {
        let cluster = &mut self.cluster;
        let (roll, anywhere) = (cluster.dice.random_range(0..100), cluster.dice.random_range(0..WORLDS.len()));
        let Some(place) = cluster.plays_in(name) else {
            if roll < 30 && !cluster.clients.contains_key(name) {
                cluster.join(name, anywhere);
            }
            return;
        };
        let (world, dice, to) = (cluster.machines[place].world(), &mut cluster.dice, WORLDS[anywhere]);
        let mut any = |prefabs: &[&str]| {
            let fitting = world.entities().filter(|entity| prefabs.contains(&world.prefab_name(entity)));
            fitting.choose(dice).map_or(0, |entity| entity.id().0)
        };
        let line = match roll {
            0..2 => return cluster.leave(name),
            2..4 => return cluster.machines[place].tell(ClusterInput::Send { name: name.into(), to: to.into() }),
            4..10 => format!("run go {name} {to}"),
            10..16 => format!("use {name} {}", any(&[&format!("to_{to}")])),
            16..22 => format!("follow {} {name}", any(&["pig"])),
            22..32 => format!("run hand {} {name}", any(&["box", "coins"])),
            32..44 => format!("run hand {} {name} {}", any(&["coins"]), roll - 31),
            44..52 => format!("run hand {} {} {}", any(&["coins", "box"]), any(&["person", "pig", "box"]), roll - 43),
            52..58 => format!("run hand {0} {0}", any(&["box", "coins"])),
            58..61 => {
                self.letters += 1;
                format!("run post {to} {}", self.letters)
            }
            61..71 => format!("run craft {} {}", any(&["coins"]), if roll % 3 == 0 { "statue" } else { "medals" }),
            71..75 => format!("run melt {}", any(&["medals", "statue"])),
            75..85 => format!("run hand {} {name} {}", any(&["medals", "statue"]), roll % 2 + 1),
            _ => return,
        };
        cluster.command(place, &line);
    }

    fn disturb(&mut self) {
        let cluster = &mut self.cluster;
        let (roll, world) = (cluster.dice.random_range(0..100), cluster.dice.random_range(0..WORLDS.len()));
        let (machine, dice) = (&mut cluster.machines[world], &mut cluster.dice);
        let moment = machine.disk.snapshots.choose(dice).unwrap().clone();
        let what = match roll {
            58..60 => {
                let copy = self.backups[world].choose(dice).unwrap().clone();
                cluster.claim(world, Some(copy));
                "copies started"
            }
            60 => {
                let blank = Machine::new(machine.name, &goods::new_world(dice.random())).disk;
                cluster.claim(world, Some(Disk { save: String::new(), ..blank }));
                "empty folders started"
            }
            61..65 if !cluster.spare_disks[world].is_empty() => {
                let place = dice.random_range(0..cluster.spare_disks[world].len());
                let disk = cluster.spare_disks[world].swap_remove(place);
                cluster.claim(world, Some(disk));
                "spare disks started again"
            }
            // It serves before it has reached the store, or after.
            0..25 if machine.host.is_none() => match cluster.claimants.iter().any(|each| each.world == world) {
                true => return,
                false if roll < 20 => return machine.start(),
                false => return cluster.claim(world, None),
            },
            _ if machine.host.is_none() => return,
            0..25 => return (cluster.is_cut_off[world], cluster.is_locked[world]) = (false, false),
            65..68 => {
                cluster.is_locked[world] = true;
                "worlds locked"
            }
            25..29 => {
                cluster.crash(world);
                "crashes"
            }
            29..31 => {
                cluster.is_cut_off[world] = true;
                "worlds cut off"
            }
            31 if world == 0 => {
                cluster.is_cut_off = [true; WORLDS.len()];
                "outages of the store"
            }
            32..42 => return drop(machine.save()),
            42..46 => {
                let mut past = moment.0();
                if cluster.without == Some(Safeguard::Correction) {
                    claim_to_be_current(&mut past, machine);
                }
                machine.roll_back(&past);
                "rollbacks"
            }
            46..52 => {
                let area = RestoreScope::Area(Position::default(), 5000, None);
                let scope = if roll % 2 == 0 {
                    area
                } else {
                    RestoreScope::Character(PLAYERS.choose(dice).unwrap().to_string())
                };
                if machine.restore(&moment, scope).is_ok() { "restores" } else { "restores refused" }
            }
            52..56 => return self.backups[world].push(machine.disk.clone()),
            56..58 => {
                // A later backup may hold crossings that the store never got, and the world would halt on it.
                let backups = &mut self.backups[world];
                backups.truncate(dice.random_range(1..=backups.len()));
                cluster.crash(world);
                cluster.machines[world].disk = backups.last().unwrap().clone();
                self.is_behind[world] = true;
                "backups restored"
            }
            _ => return,
        };
        self.count(what, 1);
    }

    /// The backups of the disk that was replaced may hold crossings that the store never got.
    fn note_replacements(&mut self) {
        for world in std::mem::take(&mut self.cluster.replaced) {
            (self.backups[world], self.is_behind[world]) = (vec![self.cluster.machines[world].disk.clone()], true);
        }
    }

    fn running(&self) -> impl Iterator<Item = (usize, &Machine)> {
        self.cluster.machines.iter().enumerate().filter(|(_, machine)| machine.host.is_some())
    }

    /// That has to hold at any moment, even of a world that has just started and cannot reach the store.
    fn check_nothing_is_doubled(&mut self, expected: &BTreeMap<String, u64>) -> Result<(), String> {
        for (is_behind, machine) in self.is_behind.iter_mut().zip(&self.cluster.machines) {
            // Until its next process has reached the store, a request of the last one can still get through.
            let member = &self.cluster.store.worlds[machine.name];
            let is_in_touch = machine.host.is_some() && member.epoch == machine.epoch;
            *is_behind &= !is_in_touch || machine.disk.ledger.len() < member.ledger.len();
        }
        let worlds = self.running().filter(|(place, _)| !self.is_behind[*place]).map(|(_, machine)| machine.world());
        let surplus = goods::census(worlds).into_iter().find(|(what, found)| Some(found) > expected.get(what));
        surplus.map_or(Ok(()), |(what, found)| Err(format!("{what:?} is doubled for now: there are {found}")))
    }

    fn calm_down(&mut self) {
        let cluster = &mut self.cluster;
        (cluster.is_unreliable, cluster.is_cut_off, cluster.is_locked) = Default::default();
        (0..WORLDS.len()).for_each(|world| cluster.claim(world, None));
        cluster.run(40);
        for name in PLAYERS {
            if cluster.plays_in(name).is_none() {
                cluster.join(name, 0);
            }
        }
        cluster.run(8);
    }

    fn check(mut self, expected: &BTreeMap<String, u64>) -> Result<(), String> {
        let (cluster, mut faults) = (&self.cluster, Vec::new());
        let (census, ledgers) = (cluster.census(), || cluster.store.worlds.values().flat_map(|member| &member.ledger));
        for what in BTreeSet::from_iter(expected.keys().chain(census.keys())) {
            let [wanted, found] = [expected, &census].map(|counts| counts.get(what).copied().unwrap_or(0));
            let fault = if found > wanted { "doubled" } else { "lost" };
            faults.extend((found != wanted).then(|| format!("{what:?} is {fault}: there are {found}, not {wanted}")));
        }
        if let Some(down) =
            cluster.verdicts.iter().find(|(verdict, is_rival)| !is_rival && *verdict != Verdict::Granted)
        {
            faults.push(format!("a world did not come back by itself: {:?}", down.0));
        }
        for name in PLAYERS {
            let (row, place) = (&cluster.store.rows[name], cluster.plays_in(name));
            let is_at_home = row.stage == Stage::Settled && place.is_some_and(|place| WORLDS[place] == row.world);
            faults.extend((!is_at_home).then(|| format!("{name} is stuck")));
        }
        for machine in &cluster.machines {
            let (name, heard) = (machine.name, goods::heard(machine.world()));
            let sent = ledgers().filter(|crossing| crossing.way == Way::Sent && crossing.world == name).count();
            if (heard.len(), BTreeSet::from_iter(&heard).len()) != (sent, sent) {
                faults.push(format!("{name} was sent {sent} messages, and has heard {heard:?}"));
            }
            if machine.disk.world_from(&machine.disk.snapshots[0]).hash() != machine.world().hash() {
                faults.push(format!("the journal of {name} replays to another world"));
            }
        }
        let is_fault = |event: &&Event| match event {
            Event::CommandFailed { line, .. } => !line.starts_with("leave"),
            other => matches!(other, Event::Halted { .. } | Event::Fault(_)),
        };
        faults.extend(cluster.events.iter().filter(is_fault).map(|event| format!("{event:?}")));

        let [journeys, messages] =
            [Way::Left, Way::Sent].map(|way| ledgers().filter(|each| each.way == way).count() as u64);
        let corrected =
            cluster.events.iter().map(|event| if let Event::Corrected { crossings } = event { *crossings } else { 0 });
        let turned_back = cluster.events.iter().filter(|event| matches!(event, Event::TurnedBack { .. }));
        let rivals = |verdict| cluster.verdicts.iter().filter(|each| **each == (verdict, true)).count() as u64;
        let totals = [
            ("travellers turned back", turned_back.count() as u64),
            ("copies let in for a silent world", rivals(Verdict::Granted)),
            ("copies refused for a live world", rivals(Verdict::Occupied)),
            ("superseded saves refused", rivals(Verdict::Superseded)),
            ("empty folders refused", rivals(Verdict::Stranger)),
            ("journeys", journeys),
            ("messages", messages),
            ("recalls", cluster.store.recalls),
            ("corrections", corrected.sum()),
        ];
        totals.into_iter().for_each(|(what, times)| self.count(what, times));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    }
}

/// Gives the world an empty message under the number of the present's last crossing, so that no host corrects it.
fn claim_to_be_current(past: &mut coldflame_sim::World, machine: &Machine) {
    let (head, (world, name, generation, payload)) = (machine.world().crossed(), Default::default());
    let crossing = Crossing { number: head.number, run: head.run, way: Way::Sent, world, name, generation, payload };
    past.apply(&Command::Cross { crossing: Arc::new(crossing), again: true }).unwrap();
}
