//! The keys that tickets are checked with, as `access.ticket_keys` names them.

use std::fmt;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::Algorithm::{self, *};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk, JwkSet};

use super::files::read_text;
use super::secret::Secret;
use crate::limits::{FILE_BYTES_MAX, TICKET_KEYS_MAX, TICKET_SECRET_BYTES_MIN};

const EDWARDS: &[Algorithm] = &[EdDSA];
const ELLIPTIC: &[Algorithm] = &[ES256, ES384];
const RSA: &[Algorithm] = &[RS256, RS384, RS512, PS256, PS384, PS512];
const SHARED: &[Algorithm] = &[HS256, HS384, HS512];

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
    pub(crate) fn read(files: &[impl AsRef<Path>]) -> anyhow::Result<Self> {
        let mut all = Self::default();
        for file in files.iter().map(AsRef::as_ref) {
            let text = read_text(file, FILE_BYTES_MAX)?;
            all.keys.extend(keys_in(text.trim()).with_context(|| file.display().to_string())?);
            all.texts.push(Secret::new(text));
        }
        ensure!(all.keys.len() <= TICKET_KEYS_MAX, "there are over {TICKET_KEYS_MAX} keys");
        Ok(all)
    }
}

fn keys_in(text: &str) -> anyhow::Result<Vec<TicketKey>> {
    if text.starts_with('{') {
        let set = serde_json::from_str::<JwkSet>(text).context(r#"it is not a JWK Set, which is {"keys": [...]}"#)?;
        ensure!(!set.keys.is_empty(), "it has no keys");
        return set.keys.iter().map(from_jwk).collect();
    }
    if text.contains("-----") {
        return Ok(vec![from_pem(text)?]);
    }
    // A public key in some other format must not pass for a secret, or anyone could make tickets.
    ensure!(
        text.len() >= TICKET_SECRET_BYTES_MIN && text.bytes().all(|byte| byte.is_ascii_graphic()),
        "expected a public key in PEM, a JWK Set, or a secret of at least {TICKET_SECRET_BYTES_MIN} visible ASCII \
         characters and no spaces"
    );
    Ok(vec![TicketKey::shared(text.as_bytes())])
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

fn from_jwk(jwk: &Jwk) -> anyhow::Result<TicketKey> {
    let algorithms = match jwk.algorithm {
        AlgorithmParameters::OctetKeyPair(_) => EDWARDS,
        AlgorithmParameters::EllipticCurve(_) => ELLIPTIC,
        AlgorithmParameters::RSA(_) => RSA,
        AlgorithmParameters::OctetKey(_) => bail!("give a shared secret as a line of text in a file of its own"),
    };
    Ok(TicketKey { key: DecodingKey::from_jwk(jwk).context("a key in it is damaged")?, algorithms })
}
