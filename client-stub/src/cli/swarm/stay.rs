//! A bot's time on the server with one client, and what it measures there. It has one timer, for its next thought.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use coldflame_stub::protocol::{Action, Change, CloseReason, Refusal, TICKS_PER_SECOND, UNIT};
use coldflame_stub::{Client, FrameUpdate, Stats, Status, Update};
use rand::Rng;
use tokio::time::{Instant, sleep};

use super::member::{Hive, Member, Stage};
use super::tally::Tally;

/// How often a bot with no connection looks whether it has one again.
const IDLE_INTERVAL: Duration = Duration::from_millis(250);

/// How long the last frame before a restart may have been on its way.
const TRANSIT_MAX: Duration = Duration::from_secs(2);

/// The frames that queued behind a first view come in a rush, which says nothing of the server's rate.
const CATCHING_UP: Duration = Duration::from_millis(500);

/// What a player is likely to act on lies within this.
const NEAR: u32 = 16 * UNIT as u32;

/// How a stay on the server ended.
pub enum Parting {
    ToReturn,
    Finished,
    Dropped,
}

/// A server's clock begins with its process, so one that has restarted is no older than the gap in its frames.
fn has_restarted(server_time: Duration, gap: Duration) -> bool {
    server_time <= gap + TRANSIT_MAX
}

/// An action without an answer.
struct Sent {
    number: u64,
    deed: Option<usize>,
    is_for_a_portal: bool,
    due: Instant,
}

pub struct Stay<'a> {
    member: &'a mut Member,
    client: &'a mut Client,
    was_dropped: &'a mut bool,
    sent: VecDeque<Sent>,
    counted: (Stats, Instant),
    last_tick: u64,
    steady_from: Instant,
    lost_at: Option<Instant>,
    heard_shutdown: bool,
    /// When it used a portal: the last time that the server answered, or else the first.
    set_out_at: Option<Instant>,
    is_moving: bool,
    /// Where within a tick it acts, so that the swarm does not act all at once.
    phase: f64,
}

impl<'a> Stay<'a> {
    pub fn new(member: &'a mut Member, client: &'a mut Client, was_dropped: &'a mut bool) -> Self {
        let (counted, phase) = ((client.stats(), Instant::now()), member.dice.random_range(0.1..0.9));
        Self {
            member,
            client,
            was_dropped,
            sent: VecDeque::new(),
            counted,
            last_tick: 0,
            steady_from: counted.1,
            lost_at: None,
            heard_shutdown: false,
            set_out_at: None,
            is_moving: false,
            phase,
        }
    }

    pub async fn run(mut self) -> Parting {
        let hive = self.member.hive.clone();
        let stay = Duration::try_from_secs_f64(-(1.0 - self.member.dice.random::<f64>()).ln() / self.member.churn);
        let leave_at = stay.ok().and_then(|stay| Instant::now().checked_add(stay));
        let (mut alarm, mut ending) = (pin!(sleep(Duration::ZERO)), pin!(hive.reached(Stage::Ending)));
        let mut is_ending = false;
        let parting = loop {
            tokio::select! {
                biased;
                update = self.client.next() => match update {
                    Ok(update) => self.hear(update, &hive),
                    Err(error) => {
                        hive.tally().count_error(&error);
                        break Parting::Dropped;
                    }
                },
                () = &mut alarm => {
                    let (due, is_connected) = (alarm.deadline(), self.client.status() == Status::Connected && self.lost_at.is_none() && !self.is_moving);
                    if is_ending && is_connected {
                        break Parting::Finished;
                    } else if is_ending && *hive.stage.borrow() == Stage::Over {
                        hive.tally().count_error(&"the server was not back when the run ended");
                        break Parting::Dropped;
                    } else if is_connected && leave_at.is_some_and(|leave_at| due >= leave_at) {
                        break Parting::ToReturn;
                    }
                    let pause = if is_connected { self.think(due, &hive) } else { IDLE_INTERVAL };
                    alarm.as_mut().reset(Instant::now() + pause);
                }
                () = &mut ending, if !is_ending => {
                    is_ending = true;
                    alarm.as_mut().reset(Instant::now());
                }
            }
        };
        *self.was_dropped |= matches!(parting, Parting::Dropped);
        hive.tally().connected -= u32::from(self.lost_at.is_none());
        parting
    }

    /// Gives the time until the next thought.
    fn think(&mut self, due: Instant, hive: &Hive) -> Duration {
        let (tick, mut unsent) = (self.client.server_tick(), 0);
        for action in self.member.bot.think(self.client.replica(), tick as u64) {
            let (deed, replica) = (Tally::deed(&action), self.client.replica());
            let is_portal = |id| replica.entity(id).is_some_and(|entity| replica.has_tag(entity, "portal"));
            let is_for_a_portal = matches!(action, Action::Use(id) if is_portal(id));
            self.set_out_at = self.set_out_at.or(is_for_a_portal.then_some(due));
            match self.client.act(action) {
                Ok(number) => self.sent.push_back(Sent { number, deed, is_for_a_portal, due }),
                Err(_) => unsent += 1,
            }
        }
        let mut tally = hive.tally();
        tally.unsent += unsent;
        tally.lag.record(due.elapsed());
        let ticks = self.member.bot.next_tick() as f64 + self.phase - tick;
        Duration::from_secs_f64((ticks / f64::from(TICKS_PER_SECOND)).clamp(0.001, 10.0))
    }

    fn hear(&mut self, update: Update, hive: &Hive) {
        let mut tally = hive.tally();
        match update {
            Update::Frame(frame) => self.count_frame(&frame, &mut tally),
            Update::Joined(welcome) => self.member.bot.enter(&welcome.world),
            Update::Moved(_) => {
                self.is_moving = true;
                self.member.bot.forget();
            }
            Update::Diverged(divergence) => drop(tally.count_error(&divergence)),
            Update::Disconnected(error) => {
                tally.disconnects += 1;
                tally.count_error(&error);
                tally.connected -= u32::from(self.lost_at.is_none());
                self.lost_at.get_or_insert_with(Instant::now);
                self.heard_shutdown = error.close_reason() == Some(CloseReason::Shutdown);
            }
            _ => {}
        }
    }

    fn count_frame(&mut self, frame: &FrameUpdate, tally: &mut Tally) {
        let (stats, now) = (self.client.stats(), Instant::now());
        let (before, then) = std::mem::replace(&mut self.counted, (stats, now));
        tally.count_stats(&before, &stats, now - then);
        if let Some(horizon) = self.client.replica().horizon() {
            tally.flow.reduced_seconds += (now - then).as_secs_f64();
            tally.flow.near_reduced_seconds += if horizon < NEAR { (now - then).as_secs_f64() } else { 0.0 };
        }
        let has_moved = std::mem::take(&mut self.is_moving);
        if let Some(set_out_at) = self.set_out_at.take_if(|_| has_moved) {
            tally.journey.record(now - set_out_at);
        }
        if let Some(lost_at) = self.lost_at.take() {
            tally.reconnect.record(now - lost_at);
            tally.reconnects += 1;
            *self.was_dropped |=
                !self.heard_shutdown && !has_moved && !has_restarted(self.client.server_time(), now - then);
            tally.connected += 1;
        }
        if frame.fresh {
            self.steady_from = now + CATCHING_UP;
        } else if let Some(delay) = frame.delay {
            tally.frame_delay.record(delay);
        }
        if then >= self.steady_from {
            tally.flow.ticks += frame.tick.saturating_sub(self.last_tick) as f64;
            tally.flow.tick_seconds += (now - then).as_secs_f64();
        }
        self.last_tick = frame.tick;
        tally.sightings.observe(self.client.replica(), frame);
        for change in &frame.changes {
            if *change == Change::Schema {
                tally.actions.extend(self.client.replica().schema().actions.iter().map(|action| action.name.clone()));
            }
            let Change::Answer { number, outcome } = change else { continue };
            let Some(sent) =
                self.sent.iter().position(|sent| sent.number == *number).and_then(|at| self.sent.remove(at))
            else {
                continue;
            };
            if sent.is_for_a_portal && outcome.is_ok() {
                self.set_out_at = Some(sent.due);
            }
            match outcome {
                Ok(_) => sent.deed.into_iter().for_each(|deed| tally.count_deed(deed)),
                Err(Refusal::OutcomeUnknown) => tally.unanswered += 1,
                Err(refusal) => *tally.refused.entry(refusal.name()).or_default() += 1,
            }
            if *outcome != Err(Refusal::OutcomeUnknown) {
                tally.action.record(now - sent.due);
            }
        }
    }
}
