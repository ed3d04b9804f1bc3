//! Players who want to leave for another world, and clients that wait to hear where their character is.

use std::sync::Arc;
use std::time::Duration;

use coldflame_engine::text::{quoted, suggestion};
use coldflame_engine::{Command, Crossing, TravelRequest, Way, World, travel};
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::Destination;

use super::{Cluster, Contact, Traveller};
use crate::limits::{PATIENCE, SYNC_LAG_MAX};
use crate::{Applicant, Event, Goodbye, Host, SessionId};

/// A client with no session.
pub(super) struct Waiter {
    pub(super) session: SessionId,
    /// `None` if its session has ended, so that it can only be sent on.
    pub(super) applicant: Option<Applicant>,
    /// What it is told if it is not sent on, as this world will not have it.
    pub(super) refusal: Option<Goodbye>,
    pub(super) since: Duration,
}

/// A departure that waits for the store.
pub(super) struct Journey {
    pub(super) request: TravelRequest,
    pub(super) since: Duration,
    /// For a way back, why the player cannot be here.
    pub(super) turned_back: Option<String>,
}

impl Cluster {
    /// Why nobody can travel.
    pub(super) fn refusal(&self) -> Option<String> {
        match &self.contact {
            Contact::Lost(reason) => Some(reason.clone()),
            Contact::Halted(reason) => Some(format!("travel has stopped, as {reason}")),
            _ if self.unsynced_since.is_some_and(|since| self.now > since + SYNC_LAG_MAX) => {
                Some("this world cannot save just now".into())
            }
            _ => None,
        }
    }

    /// A world that could not read it would lose the character.
    fn readable_in(&self, from: &World, world: &str, payload: Arc<[u8]>) -> Result<Arc<[u8]>, String> {
        let format = self.peers.get(world).map_or(0, |peer| peer.payload_format);
        if format < Crossing::FORMAT && format < travel::format_of(from, &payload) {
            return Err(format!("the world {} has to be upgraded first, for the things that go along", quoted(world)));
        }
        Ok(payload)
    }

    fn destination(&self, world: &str) -> Result<&Destination, String> {
        match self.peers.get(world) {
            Some(peer) if peer.is_up => Ok(&peer.destination),
            Some(_) => Err(format!("the world {} is not up", quoted(world))),
            None => {
                let hint = suggestion(world, self.peers.keys().map(String::as_str));
                Err(format!("there is no world {}{hint}", quoted(world)))
            }
        }
    }
}

/// The words are for a client of the first release, which cannot move over by itself.
fn moved(to: &Destination) -> Goodbye {
    let Destination { world, address, fingerprint, .. } = to;
    let address = address.strip_prefix(':').map_or(address.clone(), |port| format!("port {port} of this host"));
    let fingerprint = String::from_iter(fingerprint.map(|byte| format!("{byte:02x}")));
    let text = format!("your character is in {world}; connect to {address}, whose fingerprint is {fingerprint}");
    Goodbye { destination: Some(Box::new(to.clone())), ..Goodbye::new(CloseReason::Moved, text) }
}

fn busy(reason: &str) -> Goodbye {
    Goodbye::new(CloseReason::Busy, format!("your character cannot be reached: {reason}"))
}

impl Host {
    /// One whose character is here needs nothing of the store.
    pub(super) fn admit_or_locate(&mut self, cluster: &mut Cluster, session: SessionId, applicant: Applicant) {
        let name = applicant.name.clone();
        if let Some(earlier) = cluster.waiters.remove(&name) {
            let goodbye = Goodbye::new(CloseReason::Replaced, "you joined from somewhere else");
            self.outputs.closed.push((earlier.session, goodbye));
        }
        if self.world.has_character(&name) {
            self.admit_or_turn_back(cluster, session, applicant);
        } else {
            let refusal = applicant.refusal.clone();
            cluster.waiters.insert(name, Waiter { session, applicant: Some(applicant), refusal, since: cluster.now });
        }
    }

    /// Ends the player's session, if there is one, but keeps its client waiting for word of where to go.
    pub(super) fn unseat(&mut self, cluster: &mut Cluster, name: &str) {
        if let Some(session) = self.sessions.named(name) {
            self.end_session(session, None);
            cluster
                .waiters
                .insert(name.to_owned(), Waiter { session, applicant: None, refusal: None, since: cluster.now });
        }
    }

    pub(super) fn take_request(&mut self, cluster: &mut Cluster, request: TravelRequest) {
        if request.to == cluster.world {
            self.refuse(request, "the character is in that world already");
        } else if cluster.journeys.contains_key(&request.name) {
            self.refuse(request, "another journey is under way");
        } else {
            cluster.journeys.insert(request.name.clone(), Journey { request, since: cluster.now, turned_back: None });
        }
    }

    fn refuse(&mut self, TravelRequest { name, to, .. }: TravelRequest, reason: &str) {
        self.tell(&name, &format!("You cannot travel to {to}: {reason}."));
        self.outputs.events.push(Event::Sent { name, to, outcome: Err(reason.to_owned()) });
    }

    /// The store has said where a character is.
    pub(super) fn route(&mut self, cluster: &mut Cluster, traveller: &Traveller) {
        let Traveller { name, world, generation, is_settled } = traveller;
        let is_here = *world == cluster.world;
        // What the store has yet to hear of makes its answer stale.
        let is_current = !cluster.unpublished().any(|crossing| crossing.name == *name);
        let is_at_home = is_current && is_here && *is_settled;
        let is_going_back = cluster.journeys.get(name).is_some_and(|journey| journey.turned_back.is_some());
        if (is_at_home || is_current && !is_here || self.world.has_character(name))
            && !is_going_back
            && let Some(Waiter { session, applicant, refusal, .. }) = cluster.waiters.remove(name)
        {
            let goodbye = match applicant {
                Some(applicant) if is_here || self.world.has_character(name) => {
                    return self.admit_or_turn_back(cluster, session, applicant);
                }
                _ if is_here => refusal.unwrap_or_else(|| busy("it has been brought back, so join again")),
                _ => cluster.destination(world).map_or_else(|reason| refusal.unwrap_or_else(|| busy(&reason)), moved),
            };
            self.outputs.closed.push((session, goodbye));
        }
        if (is_at_home && cluster.has_room() || is_current && !is_here)
            && let Some(Journey { request, turned_back, .. }) = cluster.journeys.remove(name)
        {
            let outcome = match turned_back {
                Some(reason) if is_here => return self.send_back(cluster, request, *generation, reason),
                Some(_) => return,
                None if is_here => self.depart(cluster, &request, *generation),
                None => Err(format!("the cluster has the character {} in {}", quoted(name), quoted(world))),
            };
            outcome.unwrap_or_else(|reason| self.refuse(request, &reason));
        }
    }

    pub(super) fn depart(
        &mut self,
        cluster: &mut Cluster,
        request: &TravelRequest,
        generation: u64,
    ) -> Result<(), String> {
        cluster.refusal().map_or(Ok(()), Err)?;
        cluster.destination(&request.to)?;
        // Mods hear that the player is leaving, and may still change what goes along.
        self.unseat(cluster, &request.name);
        if self.world.account(&request.name).is_some() {
            self.apply_or_log(Command::Leave { name: request.name.clone() });
        }
        let payload = travel::payload(&self.world, request)
            .and_then(|payload| cluster.readable_in(&self.world, &request.to, payload));
        let payload = payload.inspect_err(|reason| {
            let goodbye = Goodbye::new(CloseReason::Busy, format!("you cannot travel to {}: {reason}", request.to));
            self.outputs.closed.extend(cluster.waiters.remove(&request.name).map(|waiter| (waiter.session, goodbye)));
        })?;
        let crossing = cluster.crossing(Way::Left, request.to.clone(), payload);
        self.cross(cluster, Crossing { name: request.name.clone(), generation, ..crossing }, false);
        Ok(())
    }

    /// Answers those who have waited too long, or for a store that is known to be away.
    pub(super) fn give_up_waiting(&mut self, cluster: &mut Cluster) {
        if cluster.journeys.is_empty() && cluster.waiters.is_empty() {
            return;
        }
        let (now, refusal) = (cluster.now, cluster.refusal());
        let is_over = |since: Duration| refusal.is_some() || now > since + PATIENCE;
        let reason = refusal.as_deref().unwrap_or("the cluster's database is slow to answer");
        for (_, journey) in cluster.journeys.extract_if(.., |_, journey| is_over(journey.since)) {
            if journey.turned_back.is_none() {
                self.refuse(journey.request, reason);
            }
        }
        for (_, waiter) in cluster.waiters.extract_if(.., |_, waiter| is_over(waiter.since)) {
            self.outputs.closed.push((waiter.session, waiter.refusal.unwrap_or_else(|| busy(reason))));
        }
    }
}
