//! The checks of one join, in their order.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Instant;

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::{Features, Join};

use super::accounts::numbered;
use super::identities::{Claim, taken};
use super::invitations::Invitations;
use super::tickets::Ticket;
use super::{Gate, Name, Visitor, parse_name};
use crate::cluster::AWAY;
use crate::settings::{Access, Settings};

const EXPIRED_TICKET: &str = "the ticket has expired; get a new one from the game's login";
const SPENT_INVITATION: &str =
    "the invitation has been used, withdrawn or has expired; if you have used it, join without it";

/// Leave to join.
pub(crate) struct Pass<'a> {
    pub(crate) claim: Claim<'a>,
    /// It may take one of the reserved places.
    pub(crate) is_privileged: bool,
    /// Of the ticket or the invitation that the player came with.
    digest: Option<String>,
}

impl Gate {
    /// Decides on a client that has proved to hold its key.
    pub(crate) async fn admit(&self, join: &Join, address: IpAddr, settings: &Settings) -> Result<Pass<'_>, Goodbye> {
        self.check_password(&join.password, address, settings).await?;
        let is_current = self.catch_up().await;
        let pass = self.decide(join, address.to_canonical(), settings)?;
        // Another world may be giving out the same name, so the cluster has to agree before there is a character.
        if self.cluster.is_some() && !pass.claim.is_owned() {
            if !is_current || self.keep(&pass.claim, None).await.is_err() {
                return Err(Goodbye::new(CloseReason::Busy, format!("a new name cannot be taken just now: {AWAY}")));
            }
            if !pass.claim.is_owned() {
                // An account gets another name when its client tries again.
                let again = Goodbye::new(CloseReason::Busy, "another world has just given out that name");
                return Err(if pass.claim.visitor.account.is_some() { again } else { taken(pass.claim.name()) });
            }
        }
        Ok(pass)
    }

    /// Notes that the player has got in, which makes the name theirs.
    pub(crate) async fn enter(&self, pass: Pass<'_>) {
        self.visits.fetch_add(1, Ordering::Relaxed);
        if let Err(error) = self.keep(&pass.claim, pass.digest).await {
            tracing::warn!(name = pass.claim.name(), error, "a player's identity");
        }
    }

    async fn keep(&self, claim: &Claim<'_>, digest: Option<String>) -> Result<(), String> {
        let kept = claim.keep(digest).await;
        if claim.visitor.invitation.is_some() {
            self.invitations.withdraw(&claim.visitor.name).await?;
        }
        kept
    }

    async fn check_password(&self, guess: &str, address: IpAddr, settings: &Settings) -> Result<(), Goodbye> {
        let password = &settings.server.password;
        if !password.is_set() {
            return Ok(());
        }
        if guess.is_empty() {
            return Err(Goodbye::new(CloseReason::WrongPassword, "this server needs a password"));
        }
        let is_right = password.matches(guess);
        tokio::time::sleep(self.guesses.delay(address, is_right, Instant::now())).await;
        if is_right { Ok(()) } else { Err(Goodbye::new(CloseReason::WrongPassword, "the password is wrong")) }
    }

    fn decide(&self, join: &Join, address: IpAddr, settings: &Settings) -> Result<Pass<'_>, Goodbye> {
        let (access, invitation) = (&settings.access, Invitations::digest_of(&join.ticket));
        let needs_ticket = access.asks_for_tickets() && invitation.is_none();
        let ticket = needs_ticket.then(|| self.tickets.check(&join.ticket, access)).transpose().map_err(bad_ticket)?;

        let _choosing = self.choosing.lock();
        let public_key = hex::encode(join.public_key);
        let mut visitor = match (&ticket, &invitation) {
            (Some(ticket), _) => self.with_ticket(ticket, &join.name, public_key, address, access)?,
            (None, Some(digest)) => self.with_invitation(digest, public_key, address, access)?,
            (None, None) => Visitor::new(parse_name(&join.name)?, public_key, address),
        };
        visitor.is_guest = join.features.contains(Features::GUEST);
        let is_on_allow_list = self.check(&visitor, settings)?;
        let is_invited = visitor.invitation.is_some();
        if !is_invited && self.is_held(&visitor.name) {
            let advice = "if it is meant for you, ask the operator for an invitation";
            let text = format!("the name {} is held for someone; {advice}", visitor.name.shown);
            return Err(Goodbye::new(CloseReason::NotAllowed, text));
        }
        Ok(Pass {
            claim: self.identities.claim(visitor, (!is_invited).then_some(access.new_names_per_hour.0))?,
            is_privileged: is_on_allow_list || ticket.as_ref().is_some_and(|ticket| ticket.is_reserved),
            digest: ticket.map(|ticket| ticket.digest).or(invitation),
        })
    }

    fn with_ticket(
        &self,
        ticket: &Ticket,
        asked: &str,
        public_key: String,
        address: IpAddr,
        access: &Access,
    ) -> Result<Visitor, Goodbye> {
        let mut visitor = Visitor::new(ticket.name.clone(), public_key, address);
        visitor.account = Some(ticket.account.clone());
        // A numbered name would not be on the allow list, and the refusal would hide that the first is taken.
        let is_free = |name: &Name| access.allow_list_only || self.identities.is_unused(name) && !self.is_held(name);
        if let Some(name) =
            self.identities.name_of_account(&visitor, asked).or_else(|| numbered(&ticket.name).find(is_free))
        {
            visitor.name = name;
        }
        if ticket.has_expired && !self.identities.is_coming_back(&visitor, &ticket.digest) {
            return Err(bad_ticket(EXPIRED_TICKET));
        }
        Ok(visitor)
    }

    /// A client shows its invitation again when it reconnects. Once used, it is as good as an expired ticket.
    fn with_invitation(
        &self,
        digest: &str,
        public_key: String,
        address: IpAddr,
        access: &Access,
    ) -> Result<Visitor, Goodbye> {
        if let Some(name) = self.invitations.name_for(digest) {
            let visitor = Visitor::new(parse_name(&name)?, public_key, address);
            return Ok(Visitor { invitation: Some(digest.to_owned()), ..visitor });
        }
        let name =
            self.identities.name_that_came_with(digest, &public_key).ok_or_else(|| bad_ticket(SPENT_INVITATION))?;
        let visitor = Visitor::new(parse_name(&name)?, public_key, address);
        if access.asks_for_tickets() && !self.identities.is_coming_back(&visitor, digest) {
            return Err(bad_ticket(SPENT_INVITATION));
        }
        Ok(visitor)
    }

    /// Whether the name has no owner, and is meant for someone rather than for the first to ask.
    fn is_held(&self, name: &Name) -> bool {
        match self.identities.get(name) {
            Some(known) => known.public_key.is_none() && self.invitations.is_open_for(name),
            None => self.is_allowed(name) || self.invitations.is_open_for(name),
        }
    }
}

fn bad_ticket(text: impl Into<String>) -> Goodbye {
    Goodbye::new(CloseReason::BadTicket, text.into())
}
