//! Tickets: short-lived JSON Web Tokens by which a game's own login or matchmaker vouches for a player.

use std::time::Duration;

use coldflame_protocol::limits::TICKET_BYTES_MAX;
use coldflame_sim::text::{printable, quoted};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{EncodingKey, Header, Validation};
use ring::digest::{SHA256, digest};
use serde::Deserialize;

use super::Name;
use super::durations::{readable, seconds_now};
use crate::limits::{TICKET_CLOCK_SLACK, TICKET_LIFETIME_MAX};
use crate::settings::{Access, TicketKey};

/// Each is typed, as the library passes over a claim of the wrong type.
#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    #[serde(rename = "nbf")]
    _not_before: Option<f64>,
    name: Option<String>,
    #[serde(default)]
    reserved: bool,
}

/// A ticket with a good signature.
#[derive(Clone, Debug)]
pub(super) struct Ticket {
    pub(super) account: String,
    pub(super) name: String,
    /// It may take one of the reserved places.
    pub(super) is_reserved: bool,
    /// It is then good only for coming back after a lost connection.
    pub(super) has_expired: bool,
    /// Tells it from other tickets, and is of no use as one.
    pub(super) digest: String,
}

/// Checks tickets, and makes them with a secret of the server's own.
pub(crate) struct Tickets {
    secret: Vec<u8>,
}

impl Tickets {
    pub(crate) fn new(secret: Vec<u8>) -> Self {
        Self { secret }
    }

    pub(super) fn make(
        &self,
        name: &Name,
        account: String,
        lifetime: Duration,
        reserved: bool,
        access: &Access,
    ) -> Result<String, String> {
        if access.ticket_keys.is_empty() {
            return Err("this server asks for no tickets; set access.ticket_keys".into());
        }
        if lifetime > TICKET_LIFETIME_MAX {
            return Err(format!("a ticket lasts {} at most", readable(TICKET_LIFETIME_MAX)));
        }
        let exp = seconds_now() + lifetime.as_secs();
        let mut claims = serde_json::json!({ "sub": account, "name": name.shown, "exp": exp, "reserved": reserved });
        if !access.ticket_audience.is_empty() {
            claims["aud"] = access.ticket_audience.clone().into();
        }
        jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(&self.secret))
            .map_err(|error| error.to_string())
    }

    /// The error is for the player.
    pub(super) fn check(&self, token: &str, access: &Access) -> Result<Ticket, String> {
        if token.is_empty() {
            return Err("this server needs a ticket; join through the game's login".into());
        }
        if token.len() > TICKET_BYTES_MAX {
            return Err(format!("the ticket is over {TICKET_BYTES_MAX} bytes"));
        }
        let Claims { sub, exp, name, reserved, .. } = self.verify(token, access)?;
        let (left, slack) = (exp - seconds_now() as f64, TICKET_CLOCK_SLACK.as_secs_f64());
        if left > TICKET_LIFETIME_MAX.as_secs_f64() + slack {
            return Err(format!("the ticket lasts over {}; its `exp` is in seconds", readable(TICKET_LIFETIME_MAX)));
        }
        if sub.is_empty() {
            return Err("the ticket's `sub` is empty".into());
        }
        Ok(Ticket {
            name: name.unwrap_or_else(|| sub.clone()),
            account: sub,
            is_reserved: reserved,
            has_expired: left < -slack,
            digest: hex::encode(&digest(&SHA256, token.as_bytes()).as_ref()[..16]),
        })
    }

    fn verify(&self, token: &str, access: &Access) -> Result<Claims, String> {
        let mut rules = Validation::default();
        (rules.validate_exp, rules.validate_nbf, rules.leeway) = (false, true, TICKET_CLOCK_SLACK.as_secs());
        if !access.ticket_audience.is_empty() {
            rules.set_audience(&[&access.ticket_audience]);
            rules.required_spec_claims.insert("aud".into());
        }
        jsonwebtoken::decode_header(token).map_err(|_| "the ticket is not a signed JSON Web Token")?;
        for TicketKey { key, algorithms } in access.loaded_keys.keys.iter().chain([&TicketKey::shared(&self.secret)]) {
            rules.algorithms = algorithms.to_vec();
            return match jsonwebtoken::decode(token, key, &rules).map_err(|error| error.into_kind()) {
                Ok(decoded) => Ok(decoded.claims),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => continue,
                Err(ErrorKind::ImmatureSignature) => Err("the ticket is not valid yet".into()),
                Err(ErrorKind::InvalidAudience) => {
                    Err("the ticket is for another server: its `aud` is not access.ticket_audience".into())
                }
                Err(ErrorKind::MissingRequiredClaim(claim)) => Err(format!("the ticket has no {}", quoted(&claim))),
                Err(ErrorKind::Json(error)) => Err(format!("the ticket's claims: {}", printable(&error.to_string()))),
                Err(_) => Err("the ticket is damaged".into()),
            };
        }
        Err("the ticket is not signed with a key that this server trusts".into())
    }
}

#[cfg(test)]
mod tests;
