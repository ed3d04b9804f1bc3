//! From a QUIC connection to a player in the world.

use std::sync::Arc;

use coldflame_host::{Applicant, Goodbye, SessionId};
use coldflame_protocol::message::{ClientMessage, Join, ServerMessage, join_statement, preamble};
use coldflame_protocol::{CloseReason, VERSION};
use ring::signature::{ED25519, UnparsedPublicKey};
use web_transport_quinn::Session;

use super::Reception;
use super::access::Gate;
use super::control::Control;
use crate::cluster::Notice;
use crate::settings::secret::random_bytes;
use crate::tick::{Link, Readings};

/// Gives native clients and browsers the same face.
pub(super) async fn open_session(
    incoming: quinn::Incoming,
    config: Arc<quinn::ServerConfig>,
) -> anyhow::Result<Session> {
    let connection = incoming.accept_with(config)?.await?;
    let handshake =
        connection.handshake_data().and_then(|data| data.downcast::<quinn::crypto::rustls::HandshakeData>().ok());
    if handshake.is_some_and(|data| data.protocol.as_deref() == Some(web_transport_quinn::ALPN.as_bytes())) {
        return Ok(web_transport_quinn::Request::accept(connection).await?.ok().await?);
    }
    Ok(Session::raw(connection))
}

/// Agrees on the version, and has the client prove that it holds the key that it shows.
pub(super) async fn identify(control: &mut Control, reception: &Reception) -> Result<Join, Goodbye> {
    control.queue(&preamble(VERSION));
    let version = control.read_version().await?;
    if version != VERSION {
        let text = format!("this server speaks protocol version {VERSION} and your client version {version}");
        return Err(Goodbye::new(CloseReason::WrongVersion, text));
    }
    let nonce = random_bytes();
    control.write(&ServerMessage::Challenge { nonce }).await?;
    let ClientMessage::Join(join) = control.read().await? else {
        return Err(Goodbye::new(CloseReason::ProtocolError, "the first message must be a join"));
    };
    let key = UnparsedPublicKey::new(&ED25519, join.public_key);
    let is_signed =
        |binding: &[u8; 32]| key.verify(&join_statement(binding, &nonce, &join.name), &join.signature).is_ok();
    if !reception.info.certificates.bindings().iter().any(is_signed) {
        return Err(Goodbye::new(CloseReason::ProtocolError, "the signature is not of this server's challenge"));
    }
    Ok(*join)
}

pub(super) struct Admitted {
    pub(super) id: SessionId,
    pub(super) link: Arc<Link>,
    /// What the world was made from.
    pub(super) preset: String,
}

/// Once this has succeeded, the tick has to be told when the player leaves.
pub(super) async fn admit(
    join: Join,
    connection: &quinn::Connection,
    readings: Arc<Readings>,
    reception: &Reception,
) -> Result<Admitted, Goodbye> {
    let pass = reception.gate.admit(&join, connection.remote_address().ip(), &reception.info.settings.get()).await;
    let mut applicant = match &pass {
        Ok(pass) => Applicant::new(pass.claim.name(), &join.character),
        Err(refusal) => refused_traveller(&join, refusal, &reception.gate).await.ok_or_else(|| refusal.clone())?,
    };
    (applicant.is_privileged, applicant.features) = (pass.as_ref().is_ok_and(|pass| pass.is_privileged), join.features);
    let link = Arc::new(Link::new(applicant.name.clone(), join.public_key, connection.clone(), readings));
    let joined = reception.tick.join(applicant, Arc::clone(&link)).await;
    if let (Err(Goodbye { reason: CloseReason::Moved, .. }), Some(cluster)) = (&joined, &reception.gate.cluster) {
        cluster.publish(Notice::SentOn { name: link.name.clone() });
    }
    let ((id, preset), pass) = (joined?, pass?);
    reception.gate.enter(pass).await;
    // A ban may have come while the player was on the way in, and so on nobody's list.
    reception.gate.dismiss_if_barred(&link, &reception.info.settings.get());
    Ok(Admitted { id, link, preset })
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
