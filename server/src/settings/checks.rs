//! Checks of single values, made as they are read so that a mistake is given its line.

use std::net::SocketAddr;
use std::num::NonZeroU16;

use coldflame_protocol::limits::PASSWORD_BYTES_MAX;
use coldflame_sim::text::is_plain;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::settings::secret::Secret;

const SERVER_NAME_CHARS_MAX: usize = 100;
const WORLD_NAME_BYTES_MAX: usize = 32;
const HOST_BYTES_MAX: usize = 253;
const TOKEN_BYTES_MIN: usize = 16;

pub(super) type SecretCheck = fn(&str) -> Result<Secret, String>;

pub(super) fn server_name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Some(String::deserialize(input)?)
        .filter(|name| name.chars().count() <= SERVER_NAME_CHARS_MAX && name.chars().all(is_plain))
        .ok_or_else(|| Error::custom(format!("expected plain text of at most {SERVER_NAME_CHARS_MAX} characters")))
}

pub(super) fn password<'de, D: Deserializer<'de>>(input: D) -> Result<Secret, D::Error> {
    as_password(Secret::deserialize(input)?.reveal()).map_err(Error::custom)
}

pub(super) fn token<'de, D: Deserializer<'de>>(input: D) -> Result<Secret, D::Error> {
    as_token(Secret::deserialize(input)?.reveal()).map_err(Error::custom)
}

pub(super) fn database<'de, D: Deserializer<'de>>(input: D) -> Result<Secret, D::Error> {
    as_secret(Secret::deserialize(input)?.reveal()).map_err(Error::custom)
}

pub(super) fn world_name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let is_fit = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    Some(String::deserialize(input)?)
        .filter(|name| name.len() <= WORLD_NAME_BYTES_MAX && name.bytes().all(is_fit))
        .ok_or_else(|| Error::custom(format!("expected up to {WORLD_NAME_BYTES_MAX} letters, digits, - and _")))
}

pub(super) fn address<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let is_fit = |(host, port): (&str, &str)| {
        let is_a_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        is_a_name && (1..=HOST_BYTES_MAX).contains(&host.len()) && port.parse::<NonZeroU16>().is_ok()
    };
    Some(String::deserialize(input)?)
        .filter(|text| {
            text.is_empty() || text.parse::<SocketAddr>().is_ok() || text.rsplit_once(':').is_some_and(is_fit)
        })
        .ok_or_else(|| Error::custom("expected a host and a port, such as play.example:12000"))
}

pub(super) fn domain<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let name = String::deserialize(input)?.to_ascii_lowercase();
    if name.is_empty() || !name.ends_with('.') && rustls::pki_types::DnsName::try_from(name.as_str()).is_ok() {
        return Ok(name);
    }
    Err(Error::custom("expected a domain name alone, such as play.example.org"))
}

pub(super) fn as_password(text: &str) -> Result<Secret, String> {
    Some(as_secret(text)?)
        .filter(|password| password.reveal().len() <= PASSWORD_BYTES_MAX)
        .ok_or_else(|| format!("a password has at most {PASSWORD_BYTES_MAX} bytes"))
}

pub(super) fn as_token(text: &str) -> Result<Secret, String> {
    let is_fit = |token: &str| token.len() >= TOKEN_BYTES_MIN && token.bytes().all(|byte| byte.is_ascii_graphic());
    Some(as_secret(text)?)
        .filter(|token| !token.is_set() || is_fit(token.reveal()))
        .ok_or_else(|| format!("a token needs at least {TOKEN_BYTES_MIN} visible ASCII characters and no spaces"))
}

/// A variable that was filled by `echo` ends in a line break.
pub(super) fn as_secret(text: &str) -> Result<Secret, String> {
    match text.trim_end_matches(['\r', '\n']) {
        Secret::HIDDEN => Err("this is the placeholder that check-config prints; put the real one here".into()),
        text if text.chars().all(is_plain) => Ok(Secret::new(text)),
        _ => Err("it has several lines or hidden characters; give the secret and nothing else".into()),
    }
}
