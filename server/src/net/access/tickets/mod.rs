//! Tickets: short-lived JSON Web Tokens by which a game's own login or matchmaker vouches for a player.

use std::time::Duration;

use coldflame_protocol::limits::{NAME_CHARS_MAX, TICKET_BYTES_MAX};
use coldflame_sim::text::{printable, quoted};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{EncodingKey, Header, Validation};
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use serde_json::Value;

use super::Name;
use super::durations::{readable, seconds_now};
use crate::limits::{TICKET_CLOCK_SLACK, TICKET_LIFETIME_MAX};
use crate::settings::{Access, TicketKey};

/// Each is typed, as the library passes over a claim of the wrong type.
#[derive(Deserialize)]
struct FixedClaims {
    exp: f64,
    #[serde(rename = "nbf")]
    _not_before: Option<f64>,
    #[serde(default)]
    reserved: bool,
}

/// A ticket with a good signature.
#[derive(Clone, Debug)]
pub(super) struct Ticket {
    pub(super) account: String,
    /// What the account is called, which need not be the name that it plays under.
    pub(super) name: Name,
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
        if !access.asks_for_tickets() {
            return Err("this server asks for no tickets; set access.ticket_keys or access.ticket_secrets".into());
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
        jsonwebtoken::decode_header(token).map_err(|error| match error.kind() {
            ErrorKind::Json(error) if error.is_data() => {
                format!("the ticket's header: {}", printable(&error.to_string()))
            }
            _ => "the ticket is not a signed JSON Web Token".into(),
        })?;
        let (own_key, keys) = (TicketKey::shared(&self.secret), [&access.loaded_keys, &access.loaded_secrets]);
        let (claims, account_claim, name_claim) = match verify(token, [&own_key], "", &access.ticket_audience)? {
            Some(claims) => (claims, "sub", "name"),
            None => {
                let keys = keys.into_iter().flat_map(|loaded| &loaded.keys);
                let claims = verify(token, keys, &access.ticket_issuer, &access.ticket_audience)?;
                let claims = claims.ok_or("the ticket is not signed with a key that this server trusts")?;
                (claims, &*access.ticket_account_claim, &*access.ticket_name_claim)
            }
        };
        let FixedClaims { exp, reserved, .. } =
            FixedClaims::deserialize(&claims).map_err(|error| bad_claims(&error))?;
        let (left, slack) = (exp - seconds_now() as f64, TICKET_CLOCK_SLACK.as_secs_f64());
        if left > TICKET_LIFETIME_MAX.as_secs_f64() + slack {
            return Err(format!("the ticket lasts over {}; its `exp` is in seconds", readable(TICKET_LIFETIME_MAX)));
        }
        let account = claim(&claims, account_claim).ok_or_else(|| {
            format!("the ticket has no account in {}, which is access.ticket_account_claim", quoted(account_claim))
        })?;
        Ok(Ticket {
            name: name_for(claim(&claims, name_claim), &account)?,
            account,
            is_reserved: reserved,
            has_expired: left < -slack,
            digest: digest_of(token),
        })
    }
}

/// Gives the claims, or `None` if none of the keys has signed the token.
fn verify<'a>(
    token: &str,
    keys: impl IntoIterator<Item = &'a TicketKey>,
    issuer: &str,
    audience: &str,
) -> Result<Option<Value>, String> {
    let mut rules = Validation::default();
    (rules.validate_exp, rules.validate_nbf, rules.leeway) = (false, true, TICKET_CLOCK_SLACK.as_secs());
    if !issuer.is_empty() {
        rules.set_issuer(&[issuer]);
        rules.required_spec_claims.insert("iss".into());
    }
    if !audience.is_empty() {
        rules.set_audience(&[audience]);
        rules.required_spec_claims.insert("aud".into());
    }
    for TicketKey { key, algorithms } in keys {
        rules.algorithms = algorithms.to_vec();
        return match jsonwebtoken::decode(token, key, &rules).map_err(|error| error.into_kind()) {
            Ok(decoded) => Ok(Some(decoded.claims)),
            Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => continue,
            Err(ErrorKind::ImmatureSignature) => Err("the ticket is not valid yet".into()),
            Err(ErrorKind::InvalidIssuer) => {
                Err("the ticket is from another login: its `iss` is not access.ticket_issuer".into())
            }
            Err(ErrorKind::InvalidAudience) => {
                Err("the ticket is for another server: its `aud` is not access.ticket_audience".into())
            }
            Err(ErrorKind::MissingRequiredClaim(claim)) => Err(format!("the ticket has no {}", quoted(&claim))),
            Err(ErrorKind::Json(error)) => Err(bad_claims(&error)),
            Err(_) => Err("the ticket is damaged".into()),
        };
    }
    Ok(None)
}

fn bad_claims(error: &serde_json::Error) -> String {
    format!("the ticket's claims: {}", printable(&error.to_string()))
}

/// Text or a whole number. A claim's own name may have dots, as a URL does; otherwise each leads into an object.
fn claim(claims: &Value, path: &str) -> Option<String> {
    match claims.get(path).or_else(|| path.split('.').try_fold(claims, |object, key| object.get(key)))? {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    }
}

/// A login knows nothing of the rules for names, and its players must get in all the same.
fn name_for(claimed: Option<String>, account: &str) -> Result<Name, String> {
    let cut = |name: String| String::from_iter(name.chars().take(NAME_CHARS_MAX));
    let name = match claimed {
        Some(name) => Name::new(&name).or_else(|_| Name::new(&cut(name))),
        None => Name::new(account),
    };
    name.or_else(|_| Name::new(&format!("player-{}", &digest_of(account)[..6])))
}

pub(super) fn digest_of(text: &str) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..16])
}

#[cfg(test)]
mod tests;
