//! Checks that the journal still leads to the worlds that were recorded.

use std::io::{self, Write};

use coldflame_sim::{Callbacks, World};
use rusqlite::Connection;
use serde::Serialize;

use crate::storage::database;
use crate::storage::history::{Break, History};
use crate::storage::snapshots::{self, Reason, WorldHash};

/// What a verification found.
#[derive(Debug, Default, Serialize)]
pub(super) struct Report {
    from: u64,
    to: u64,
    ticks_replayed: u64,
    hashes_verified: u64,
    snapshots_verified: u64,
    /// The first tick whose recorded hash is not that of the replayed world.
    first_difference: Option<u64>,
    /// What is wrong with the file.
    faults: Vec<String>,
    /// What cannot be checked, through no fault of the file.
    skipped: Vec<String>,
}

impl Report {
    pub(super) fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }

    pub(super) fn write(&self, json: bool, out: &mut dyn Write) -> io::Result<()> {
        if json {
            return writeln!(out, "{}", serde_json::to_string(self)?);
        }
        self.skipped.iter().try_for_each(|note| writeln!(out, "not checked: {note}"))?;
        self.faults.iter().try_for_each(|fault| writeln!(out, "fault: {fault}"))?;
        let Self { from, to, ticks_replayed, hashes_verified, snapshots_verified, .. } = self;
        writeln!(
            out,
            "{}: ticks {from} to {to}, {ticks_replayed} replayed; \
             {hashes_verified} hashes and {snapshots_verified} snapshots are right",
            if self.is_sound() { "verified" } else { "failed" }
        )
    }
}

/// Replays from each snapshot to the next, starting with the one that `from` rests on.
pub(super) fn verify(connection: &Connection, callbacks: &Callbacks, from: u64, to: u64) -> anyhow::Result<Report> {
    let snapshots = snapshots::list(connection)?;
    let first = snapshots.partition_point(|snapshot| snapshot.tick <= from).saturating_sub(1);
    let mut report = Report { from: snapshots.get(first).map_or(from, |first| first.tick), to, ..Report::default() };
    let (history, mut progress) = (History::new(connection, callbacks), super::progress(to));
    let mut carried: Option<World> = None;
    report.faults.extend(database::check_contents(connection).err().map(|error| format!("the file: {error:#}")));
    // A running server may delete the oldest history while it is being checked.
    let is_deleted = |tick| history.span().is_ok_and(|(first, _)| first > tick);

    for (index, snapshot) in snapshots.iter().enumerate().skip(first).take_while(|(_, snapshot)| snapshot.tick <= to) {
        let loaded = snapshots::load(connection, snapshot.tick, callbacks)
            .inspect(|_| report.snapshots_verified += 1)
            .inspect_err(|error| {
                let notes = if is_deleted(snapshot.tick) { &mut report.skipped } else { &mut report.faults };
                notes.push(format!("the snapshot of tick {}: {error}", snapshot.tick));
            });
        let Some(mut world) = loaded.ok().or(carried.take().filter(|world| world.tick() == snapshot.tick)) else {
            continue;
        };
        let next = snapshots.get(index + 1);
        let end = next.map_or(to, |next| next.tick.min(to));
        let mut hashes = WorldHash::read(connection, snapshot.tick, end)?.into_iter().peekable();
        let (mut last_right, mut differs_at) = (snapshot.tick, None);
        let replayed = history.replay(&mut world, end, &mut |world| {
            report.ticks_replayed += 1;
            progress(world);
            while let Some(recorded) = hashes.next_if(|recorded| differs_at.is_none() && recorded.tick <= world.tick())
            {
                if recorded.tick == world.tick() && recorded.hash == world.hash() {
                    (report.hashes_verified, last_right) = (report.hashes_verified + 1, recorded.tick);
                } else {
                    differs_at = Some(recorded.tick);
                }
            }
        });
        if let Some(tick) = differs_at {
            report.first_difference = Some(tick);
            report
                .faults
                .push(format!("tick {tick} differs from its recorded hash; tick {last_right} was still right"));
            break;
        }
        // A gap is no fault if the server knew of it and began again with a snapshot.
        let is_known = next.is_some_and(|next| next.reason == Reason::Gap.name());
        match replayed {
            Ok(()) => carried = Some(world),
            Err(cause @ Break::OtherRules { .. }) => report.skipped.push(cause.to_string()),
            Err(cause @ Break::Gap { .. }) if is_known || is_deleted(snapshot.tick) => {
                report.skipped.push(cause.to_string())
            }
            // A start has gone round it.
            Err(cause @ Break::Panicked { .. }) if is_known => report.skipped.push(cause.to_string()),
            Err(cause) => report.faults.push(cause.to_string()),
        }
    }
    Ok(report)
}
