//! The keys that tickets are checked with, as `access.ticket_keys` and `access.ticket_secrets` name them.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::Algorithm::{self, *};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde_json::Value;

use super::files::read_text;
use super::secret::Secret;
use crate::limits::{FILE_BYTES_MAX, TICKET_KEYS_MAX, TICKET_SECRET_BYTES_MIN};

const EDWARDS: &[Algorithm] = &[EdDSA];
const ELLIPTIC: &[Algorithm] = &[ES256, ES384];
const RSA: &[Algorithm] = &[RS256, RS384, RS512, PS256, PS384, PS512];
const SHARED: &[Algorithm] = &[HS256, HS384, HS512];

/// What gives away a public key, or the address of some: PEM, JSON, a URL, and in base64 the identifiers of Ed25519,
/// ECDSA and RSA.
const MARKS_OF_PUBLIC_TEXT: [&str; 6] = ["-----", "\"kty\"", "://", "MCowBQYDK2Vw", "YHKoZIzj0CAQY", "BgkqhkiG9w0B"];

/// The key decides the algorithms, never the ticket, so that a public key cannot be made to serve as a secret.
#[derive(Clone)]
pub(crate) struct TicketKey {
    pub(crate) key: DecodingKey,
    pub(crate) algorithms: &'static [Algorithm],
}

impl TicketKey {
    pub(crate) fn shared(secret: &[u8]) -> Self {
        Self { key: DecodingKey::from_secret(secret), algorithms: SHARED }
    }
}

#[derive(Clone, Default)]
pub(crate) struct TicketKeys {
    pub(crate) keys: Vec<TicketKey>,
    /// What they were read from, as keys cannot be compared.
    texts: Vec<Secret>,
}

impl PartialEq for TicketKeys {
    fn eq(&self, other: &Self) -> bool {
        self.texts == other.texts
    }
}

impl fmt::Debug for TicketKeys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} keys", self.keys.len())
    }
}

impl TicketKeys {
    /// No text shows whether it is secret. So only the setting that lists a file makes it a secret: if a public key
    /// passed for one, anyone could make tickets.
    pub(crate) fn read_public(files: &[PathBuf]) -> anyhow::Result<Self> {
        Self::read(files, public_keys_in)
    }

    pub(crate) fn read_secrets(files: &[PathBuf]) -> anyhow::Result<Self> {
        Self::read(files, |text| Ok(vec![secret_in(text)?]))
    }

    fn read(files: &[PathBuf], keys_in: fn(&str) -> anyhow::Result<Vec<TicketKey>>) -> anyhow::Result<Self> {
        let mut all = Self::default();
        for file in files {
            let text = read_text(file, FILE_BYTES_MAX)?;
            all.keys.extend(keys_in(text.trim()).with_context(|| file.display().to_string())?);
            all.texts.push(Secret::new(text));
        }
        ensure!(all.keys.len() <= TICKET_KEYS_MAX, "there are over {TICKET_KEYS_MAX} keys");
        Ok(all)
    }
}

fn secret_in(text: &str) -> anyhow::Result<TicketKey> {
    ensure!(
        !MARKS_OF_PUBLIC_TEXT.iter().any(|mark| text.contains(mark)),
        "this looks like a public key or an address, which is no secret; public keys go in access.ticket_keys"
    );
    ensure!(
        text.len() >= TICKET_SECRET_BYTES_MIN && text.bytes().all(|byte| byte.is_ascii_graphic()),
        "expected a secret of at least {TICKET_SECRET_BYTES_MIN} visible ASCII characters and no spaces"
    );
    Ok(TicketKey::shared(text.as_bytes()))
}

fn public_keys_in(text: &str) -> anyhow::Result<Vec<TicketKey>> {
    if text.starts_with('{') {
        return from_jwk_set(text);
    }
    if text.contains("-----") {
        return Ok(vec![from_pem(text)?]);
    }
    bail!("expected a public key in PEM, or a JWK Set; a secret that only your login has goes in access.ticket_secrets")
}

fn from_pem(text: &str) -> anyhow::Result<TicketKey> {
    ensure!(!text.contains("PRIVATE KEY"), "this is a private key; `openssl pkey -pubout` gives the public one");
    ensure!(text.matches("-----BEGIN").count() <= 1, "it has several keys; give each a file of its own");
    let pem = text.as_bytes();
    (DecodingKey::from_ed_pem(pem).map(|key| TicketKey { key, algorithms: EDWARDS }))
        .or_else(|_| DecodingKey::from_ec_pem(pem).map(|key| TicketKey { key, algorithms: ELLIPTIC }))
        .or_else(|_| DecodingKey::from_rsa_pem(pem).map(|key| TicketKey { key, algorithms: RSA }))
        .ok()
        .context("it is not an Ed25519, ECDSA or RSA public key")
}

/// Login services also publish keys for encryption and for other algorithms. As RFC 7517 asks, those are passed over.
fn from_jwk_set(text: &str) -> anyhow::Result<Vec<TicketKey>> {
    #[derive(Deserialize)]
    struct Set {
        keys: Vec<Value>,
    }

    let set = serde_json::from_str::<Set>(text).context(r#"it is not a JWK Set, which is {"keys": [...]}"#)?;
    let mut keys = Vec::new();
    for jwk in &set.keys {
        if let Some(algorithms) = algorithms_of(jwk) {
            let key = Jwk::deserialize(jwk).ok().and_then(|jwk| DecodingKey::from_jwk(&jwk).ok());
            keys.push(TicketKey { key: key.context("a key in it is damaged")?, algorithms });
        }
    }
    ensure!(!keys.is_empty(), "it has no keys for signatures with Ed25519, P-256, P-384 or RSA");
    Ok(keys)
}

/// `None` unless it is a public key for signatures that the server can check.
fn algorithms_of(jwk: &Value) -> Option<&'static [Algorithm]> {
    let algorithms = match (jwk["kty"].as_str()?, jwk["crv"].as_str()) {
        ("OKP", Some("Ed25519")) => EDWARDS,
        ("EC", Some("P-256" | "P-384")) => ELLIPTIC,
        ("RSA", _) => RSA,
        _ => return None,
    };
    let is_for_signatures = jwk["use"].as_str().is_none_or(|purpose| purpose == "sig")
        && jwk["key_ops"].as_array().is_none_or(|operations| operations.iter().any(|each| each == "verify"))
        && jwk["alg"].as_str().is_none_or(|name| name.parse().is_ok_and(|named| algorithms.contains(&named)));
    is_for_signatures.then_some(algorithms)
}
