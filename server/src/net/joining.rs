//! From a client that has proved its key to a player in the world, and out again.

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Waker;

use coldflame_host::{Applicant, Goodbye, Input, SessionId};
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::Join;
use tracing::info;

use super::Reception;
use super::access::Gate;
use crate::cluster::Notice;
use crate::tick::{Link, Readings};

/// What a link needs of its connection.
#[derive(Clone)]
pub(super) struct Caller {
    pub(super) address: SocketAddr,
    pub(super) readings: Arc<Readings>,
    pub(super) waker: Waker,
}

/// A player's session in the tick. The player leaves when it is dropped, however that comes about.
pub(super) struct Seat {
    pub(super) id: SessionId,
    pub(super) link: Arc<Link>,
    /// What the world was made from.
    pub(super) preset: String,
    /// Why the player leaves.
    pub(super) reason: CloseReason,
    /// What the tick's inbox had no room for.
    unsent: Option<Input>,
    reception: Arc<Reception>,
}

impl Seat {
    /// The last one must have been [flushed](Self::flush).
    pub(super) fn send(&mut self, input: Input) {
        self.unsent = self.reception.tick.offer(input);
    }

    /// Says whether the tick has all that was sent.
    pub(super) fn flush(&mut self) -> bool {
        if let Some(input) = self.unsent.take() {
            self.send(input);
        }
        self.unsent.is_none()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let (id, reason, unsent) = (self.id, self.reason, self.unsent.take());
        let (link, reception) = (Arc::clone(&self.link), Arc::clone(&self.reception));
        self.reception.runtime.spawn(async move {
            // The connection that takes this one's place goes on, here or in another world, and a stop has noted
            // everyone's leaving.
            if ![CloseReason::Replaced, CloseReason::Moved, CloseReason::Shutdown].contains(&reason) {
                reception.gate.identities.note_leaving(&link.name, link.address().ip());
            }
            reception.tick.leave(id, unsent).await;
            info!(name = link.name, reason = reason.name(), "left");
        });
    }
}

pub(super) async fn admit(join: Join, caller: Caller, reception: &Arc<Reception>) -> Result<Seat, Goodbye> {
    let Caller { address, readings, waker } = caller;
    let pass = reception.gate.admit(&join, address.ip(), &reception.info.settings.get()).await;
    let mut applicant = match &pass {
        Ok(pass) => Applicant::new(pass.claim.name(), &join.character),
        Err(refusal) => refused_traveller(&join, refusal, &reception.gate).await.ok_or_else(|| refusal.clone())?,
    };
    (applicant.is_privileged, applicant.features) = (pass.as_ref().is_ok_and(|pass| pass.is_privileged), join.features);
    let link = Arc::new(Link::new(applicant.name.clone(), join.public_key, address, readings, waker));
    let joined = reception.tick.join(applicant, Arc::clone(&link)).await;
    if let (Err(Goodbye { reason: CloseReason::Moved, .. }), Some(cluster)) = (&joined, &reception.gate.cluster) {
        cluster.publish(Notice::SentOn { name: link.name.clone() });
    }
    let ((id, preset), pass) = (joined?, pass?);
    reception.gate.enter(pass).await;
    // A ban may have come while the player was on the way in, and so on nobody's list.
    reception.gate.dismiss_if_barred(&link, &reception.info.settings.get());
    Ok(Seat { id, link, preset, reason: CloseReason::Left, unsent: None, reception: Arc::clone(reception) })
}

/// A player of the cluster whom only this world's own terms keep out. The host will not admit it either, but can lead
/// its client to its character, or send back a character that would be stranded here.
async fn refused_traveller(join: &Join, refusal: &Goodbye, gate: &Gate) -> Option<Applicant> {
    let is_for_its_terms =
        matches!(refusal.reason, CloseReason::WrongPassword | CloseReason::BadTicket | CloseReason::NotAllowed);
    if !is_for_its_terms || gate.cluster.is_none() || !gate.catch_up().await {
        return None;
    }
    let key = hex::encode(join.public_key);
    let name = match gate.identities.find(&join.name) {
        Some(known) if known.public_key.as_ref() == Some(&key) => known.name,
        // It may have had its name from a ticket that this world cannot read.
        _ if !join.ticket.is_empty() => gate.identities.last_name_of(&key)?,
        _ => return None,
    };
    let mut applicant = Applicant::new(name, "");
    applicant.refusal = Some(refusal.clone());
    Some(applicant)
}
