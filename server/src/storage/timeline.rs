//! What a timeline needs beside events: how far history reaches, and where a player went.

use coldflame_protocol::UNIT;
use coldflame_sim::{Location, World};
use serde::Serialize;

use super::history::{self, Break, History};
use super::limits::{CLOCK_POINTS_MAX, TRAIL_POINT_TICKS, TRAIL_TICKS_MAX};
use super::{Moment, Store, moment};

/// How far history reaches.
#[derive(Debug, Serialize)]
pub struct Timeline {
    /// The oldest tick that can be shown or gone back to.
    pub first_tick: u64,
    /// The newest.
    pub last_tick: u64,
    /// Some ticks from the first to the last, each with its time in milliseconds since 1970.
    pub clock: Vec<(u64, u64)>,
}

/// Where a player went.
#[derive(Debug, Default, Serialize)]
pub struct Trail {
    /// Its first tick.
    pub since: u64,
    /// Its last.
    pub until: u64,
    /// Each unbroken walk, as ticks with x and z in units.
    pub lines: Vec<Vec<(u64, f64, f64)>>,
    /// The name of the zone that each of those is in.
    pub zones: Vec<String>,
    /// Where the player was a tick ago.
    #[serde(skip)]
    last: Option<(u64, Location)>,
}

impl Trail {
    fn extend(&mut self, world: &World, name: &str) {
        let named = || world.players().find(|player| player.player_name() == Some(name));
        let player = world.account(name).and_then(|id| world.entity(id)).or_else(named);
        let now = player.map(|player| (world.tick(), player.location()));
        // Nothing walks much over a unit in a tick.
        let walks_on = self.last.zip(now).is_some_and(|((_, from), (_, to))| from.is_within(2 * UNIT as u32, to));
        let has_moved = self.last.map(|(_, at)| at) != now.map(|(_, at)| at);
        if !walks_on {
            self.add(self.last);
            if let Some(zone) = now.and_then(|(_, at)| world.zone(at.zone)) {
                self.lines.push(Vec::new());
                self.zones.push(zone.name().to_owned());
            }
        }
        let is_due = |(last, ..): &(u64, f64, f64)| has_moved && world.tick() - last >= TRAIL_POINT_TICKS;
        if self.lines.last().and_then(|line| line.last()).is_none_or(is_due) {
            self.add(now);
        }
        self.last = now;
    }

    fn add(&mut self, point: Option<(u64, Location)>) {
        if let Some(((tick, at), line)) = point.zip(self.lines.last_mut())
            && line.last().is_none_or(|(last, ..)| *last < tick)
        {
            let [x, z] = at.position.to_units();
            line.push((tick, x, z));
        }
    }
}

impl Store {
    /// How far history reaches.
    pub async fn timeline(&self) -> Result<Timeline, String> {
        self.look_up(|connection| {
            let (first_tick, last_tick) = history::span(connection)?;
            let mut query = connection.prepare("SELECT tick, time_ms FROM snapshots WHERE tick < ? ORDER BY tick")?;
            let all = query.query_map([last_tick], |row| row.try_into())?.collect::<Result<Vec<(u64, u64)>, _>>()?;
            let mut clock = Vec::from_iter(all.iter().copied().step_by(all.len() / CLOCK_POINTS_MAX + 1));
            clock.push((last_tick, moment::time_of(connection, last_tick)?));
            Ok(Timeline { first_tick, last_tick, clock })
        })
        .await
    }

    /// Replays up to five minutes, to see where the player went. It ends early at a gap in the journal.
    pub async fn trail(&self, name: String, since: Option<Moment>, until: Option<Moment>) -> Result<Trail, String> {
        let callbacks = self.callbacks().clone();
        self.read(move |connection| {
            let (first, last) = history::span(connection)?;
            let until = until.map_or(Ok(last), |until| until.nearest_tick(connection))?;
            let since = since.map_or(Ok(first), |since| since.nearest_tick(connection))?;
            let since = since.clamp(until.saturating_sub(TRAIL_TICKS_MAX), until);
            let (history, mut trail) = (History::new(connection, &callbacks), Trail { since, ..Trail::default() });
            let mut world = history.world_at(since, &mut |_| {})?;
            trail.extend(&world, &name);
            match history.replay(&mut world, until, &mut |world| trail.extend(world, &name)) {
                Ok(()) | Err(Break::Gap { .. }) => trail.add(trail.last),
                Err(cause) => return Err(cause.into()),
            }
            Ok(Trail { until: world.tick(), ..trail })
        })
        .await
    }
}
