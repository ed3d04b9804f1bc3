//! A traveller who cannot get into the next world goes back, and is told why there.
//!
//! ```text
//!  source                                         destination
//!  1. sends the client on ──────────────────────▶ 2. refuses it, or is never reached
//!  4. admits it, and says why ◀────────────────── 3. sends the character back, and the client after it
//! ```
//!
//! The way back is a journey like any other. It cannot reuse the payload of the way there, as the followers have been in
//! the world meanwhile.

use std::time::Duration;

use coldflame_engine::{TravelRequest, Way, World, travel};

use super::Cluster;
use super::journeys::{Journey, Waiter};
use crate::{Applicant, Event, Host, SessionId};

/// A client that other worlds have sent on this often, and for this long, cannot reach this one.
const DETOURS_MAX: u32 = 3;
const DETOURS_TIME_MAX: Duration = Duration::from_secs(10);

/// A player whose character has come from another world, and who has not joined since.
#[derive(Default)]
pub(super) struct Newcomer {
    /// How often its client has been sent on to here, and since when.
    detours: Option<(u32, Duration)>,
}

impl Cluster {
    /// Says whether the character will try to go back. One that has come back stays, even if both worlds refuse it.
    fn turn_back(&mut self, world: &World, name: &str, reason: &str) -> bool {
        if !self.newcomers.contains_key(name) || self.explanations.contains_key(name) {
            return false;
        }
        let last = self.ledger.after(0).rfind(|crossing| crossing.name == name);
        let Some(arrival) = last.filter(|last| last.way == Way::Came) else { return false };
        let request =
            TravelRequest { name: name.into(), to: arrival.world.clone(), at: travel::set_out_from(world, arrival) };
        let journey = Journey { request, since: self.now, turned_back: Some(reason.to_owned()) };
        self.journeys.entry(name.into()).or_insert(journey);
        true
    }

    pub(super) fn note_detour(&mut self, world: &World, name: &str) {
        let Some(newcomer) = self.newcomers.get_mut(name) else { return };
        let (count, since) = newcomer.detours.get_or_insert((0, self.now));
        *count += 1;
        if *count >= DETOURS_MAX && self.now >= *since + DETOURS_TIME_MAX {
            newcomer.detours = None;
            self.turn_back(world, name, "your client cannot reach it");
        }
    }
}

impl Host {
    pub(super) fn admit_or_turn_back(&mut self, cluster: &mut Cluster, session: SessionId, applicant: Applicant) {
        let name = applicant.name.clone();
        match self.start_session(session, applicant) {
            Ok(()) => {
                self.outputs.admitted.push(session);
                self.set_newcomer(cluster, &name, false);
                if let Some(text) = cluster.explanations.remove(&name) {
                    self.tell(&name, &text);
                }
            }
            Err(goodbye) if cluster.turn_back(&self.world, &name, &goodbye.text) => {
                let waiter = Waiter { session, applicant: None, refusal: Some(goodbye), since: cluster.now };
                cluster.waiters.insert(name, waiter);
            }
            Err(goodbye) => self.outputs.closed.push((session, goodbye)),
        }
    }

    /// If it cannot go, the character stays, and its client gets the refusal.
    pub(super) fn send_back(&mut self, cluster: &mut Cluster, request: TravelRequest, generation: u64, reason: String) {
        if cluster.newcomers.contains_key(&request.name) && self.depart(cluster, &request, generation).is_ok() {
            self.outputs.events.push(Event::TurnedBack { name: request.name, to: request.to, reason });
        }
    }

    /// Word from the world that has sent the character back to this one. It may come before the client, or after.
    pub(super) fn explain_return(&mut self, cluster: &mut Cluster, name: String, from: &str, reason: &str) {
        let text = format!("You cannot travel to {from}: {reason}.");
        if self.sessions.named(&name).is_some() {
            self.tell(&name, &text);
        } else {
            cluster.explanations.insert(name, text);
        }
    }

    pub(super) fn set_newcomer(&mut self, cluster: &mut Cluster, name: &str, is_one: bool) {
        let was_one = cluster.newcomers.remove(name).is_some();
        if is_one {
            cluster.newcomers.insert(name.to_owned(), Newcomer::default());
        }
        if is_one != was_one {
            self.outputs.journal.newcomers.push((name.to_owned(), is_one));
        }
    }
}
