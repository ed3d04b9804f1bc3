//! The server's two certificates: a lasting one that native clients pin by its key, and a short-lived one that browsers
//! pin whole.

use std::sync::Arc;

use anyhow::{Context, bail};
use parking_lot::RwLock;
use rcgen::{CertificateParams, KeyPair};
use ring::digest::{SHA256, digest};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use time::{Duration, OffsetDateTime};

use crate::limits::FILE_BYTES_MAX;
use crate::settings::Network;
use crate::settings::files::read_text;

/// Browsers pin only a certificate that is valid for 14 days at most. A day before now allows for their clocks.
const BROWSER_VALID_BEFORE: Duration = Duration::days(1);
const BROWSER_VALID_AFTER: Duration = Duration::days(12);
const BROWSER_RENEW_AFTER: Duration = Duration::days(5);

/// Named, because rustls cannot choose if some other crate turns on a second provider. X25519 alone is the cheapest.
#[expect(deprecated, reason = "a post-quantum key exchange would triple the cost of a join")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    let ring = rustls::crypto::ring::default_provider();
    Arc::new(CryptoProvider { kx_groups: vec![rustls::crypto::ring::kx_group::X25519], ..ring })
}

/// A certificate, and the hash by which clients pin it.
#[derive(Clone, Debug)]
struct Pinned {
    certified: Arc<CertifiedKey>,
    hash: [u8; 32],
}

#[derive(Debug)]
struct Browser {
    current: Pinned,
    made: OffsetDateTime,
    /// For a handshake that was under way at the renewal.
    previous_hash: Option<[u8; 32]>,
}

#[derive(Debug)]
pub(crate) struct Certificates {
    /// In PEM: the certificate and key that the server made at its first start.
    own: String,
    native: RwLock<Pinned>,
    browser: RwLock<Browser>,
}

impl Certificates {
    /// A certificate and key, in PEM, to keep for the life of a world.
    pub(crate) fn make_lasting() -> anyhow::Result<Vec<u8>> {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let certificate = CertificateParams::new(["coldflame".to_owned()])?.self_signed(&key)?;
        Ok((certificate.pem() + &key.serialize_pem()).into_bytes())
    }

    pub(crate) fn new(own: &[u8], settings: &Network) -> anyhow::Result<Self> {
        let own = String::from_utf8_lossy(own).into_owned();
        let native = RwLock::new(choose_native(&own, settings)?);
        Ok(Self { own, native, browser: RwLock::new(Browser::new(OffsetDateTime::now_utc(), None)?) })
    }

    /// Reads the operator's files again, as after a renewal. Gives the step that puts them in force.
    pub(crate) fn prepare_reload(&self, settings: &Network) -> anyhow::Result<impl FnOnce() + use<'_>> {
        let native = choose_native(&self.own, settings)?;
        Ok(move || *self.native.write() = native)
    }

    pub(crate) fn fingerprint(&self) -> [u8; 32] {
        self.native.read().hash
    }

    /// Every hash that a client of this server can have pinned.
    pub(super) fn bindings(&self) -> Vec<[u8; 32]> {
        let browser = self.browser.read();
        [self.fingerprint(), browser.current.hash].into_iter().chain(browser.previous_hash).collect()
    }

    /// What a browser should pin at `now`. Browsers ask before they connect, so this is where it is renewed.
    pub(crate) fn browser_hash(&self, now: OffsetDateTime) -> anyhow::Result<[u8; 32]> {
        let mut browser = self.browser.write();
        if !(-BROWSER_VALID_BEFORE / 2_i32..BROWSER_RENEW_AFTER).contains(&(now - browser.made)) {
            *browser = Browser::new(now, Some(browser.current.hash))?;
        }
        Ok(browser.current.hash)
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_native = hello.alpn()?.any(|protocol| protocol == coldflame_protocol::ALPN);
        Some(if is_native {
            self.native.read().certified.clone()
        } else {
            self.browser.read().current.certified.clone()
        })
    }
}

impl Browser {
    fn new(now: OffsetDateTime, previous_hash: Option<[u8; 32]>) -> anyhow::Result<Self> {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let mut parameters = CertificateParams::new(["coldflame".to_owned()])?;
        (parameters.not_before, parameters.not_after) = (now - BROWSER_VALID_BEFORE, now + BROWSER_VALID_AFTER);
        let certificate = parameters.self_signed(&key)?;
        let certified = certify(&certificate.pem(), &key.serialize_pem())?;
        Ok(Self { current: Pinned { certified, hash: sha256(certificate.der()) }, made: now, previous_hash })
    }
}

fn choose_native(own: &str, settings: &Network) -> anyhow::Result<Pinned> {
    let certified = match (settings.certificate_file.get(), settings.key_file.get()) {
        (None, None) => certify(own, own).context("the server's stored certificate cannot be used")?,
        (Some(chain), Some(key)) => certify(&read_text(chain, FILE_BYTES_MAX)?, &read_text(key, FILE_BYTES_MAX)?)
            .with_context(|| {
                format!("cannot use the certificate {} with the key {}", chain.display(), key.display())
            })?,
        _ => bail!("set both network.certificate_file and network.key_file, or neither"),
    };
    let certificate =
        webpki::EndEntityCert::try_from(certified.end_entity_cert()?).context("the certificate is malformed")?;
    let hash = sha256(&certificate.subject_public_key_info());
    Ok(Pinned { certified, hash })
}

pub(crate) fn certify(chain_pem: &str, key_pem: &str) -> anyhow::Result<Arc<CertifiedKey>> {
    let chain = CertificateDer::pem_slice_iter(chain_pem.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    if chain.is_empty() {
        bail!("the certificate's file holds no PEM certificate");
    }
    let key =
        PrivateKeyDer::from_pem_slice(key_pem.as_bytes()).ok().context("the key's file holds no PEM private key")?;
    Ok(Arc::new(CertifiedKey::from_der(chain, key, &provider())?))
}

pub(super) fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 has 32 bytes")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_browsers_certificate_renews_itself_and_the_fingerprint_stays() {
        let own = Certificates::make_lasting().unwrap();
        let certificates = Certificates::new(&own, &Network::default()).unwrap();
        let hash_after = |days| certificates.browser_hash(OffsetDateTime::now_utc() + Duration::days(days)).unwrap();
        let first = hash_after(0);
        assert_eq!(hash_after(4), first);
        let second = hash_after(6);
        assert_ne!(second, first);
        let after_a_restart = Certificates::new(&own, &Network::default()).unwrap().fingerprint();
        assert_eq!(certificates.bindings(), [after_a_restart, second, first]);
    }
}
