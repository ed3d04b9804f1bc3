//! Gets a certificate from an ACME authority, keeps it with the world, and renews it.
//!
//! The authority checks the domain on the listener's own port (TLS-ALPN-01), so no other has to be open.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, bail};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, NewAccount, NewOrder, Order, OrderStatus, RetryPolicy,
};
use rcgen::{CertificateParams, CustomExtension, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use x509_cert::der::Decode;

use super::Tls;
use super::client::Client;
use crate::limits::{ACME_ATTEMPT_MAX, ACME_CLOCK_LOOK, ACME_RETRY_FIRST, ACME_RETRY_MAX};
use crate::net::{certify, provider};
use crate::settings::Http;
use crate::storage::Store;

/// It has an account for each directory, and a chain with its key for each directory and domain.
const TABLE: &str = "acme";

struct Acme {
    directory: String,
    domain: String,
    store: Store,
    tls: Arc<Tls>,
    /// The account's credentials, in JSON.
    account: Option<Vec<u8>>,
}

/// Puts a stored certificate in force at once, and leaves a task to see to the next.
pub(super) fn keep_certified(settings: &Http, store: &Store, tls: Arc<Tls>) -> anyhow::Result<()> {
    let (directory, domain) = (settings.acme_directory.clone(), settings.domain.clone());
    let records = store.records(TABLE)?;
    let stored = |key: &str| records.iter().find(|(each, _)| each == key).map(|(_, value)| value.clone());
    let acme = Acme { account: stored(&directory), directory, domain, store: store.clone(), tls };
    let term = stored(&acme.certificate_key()).and_then(|pem| acme.install(&String::from_utf8_lossy(&pem)).ok());
    tokio::spawn(acme.run(term.map(|term| term.renewal())));
    Ok(())
}

/// When a certificate is valid.
struct Term {
    begins: SystemTime,
    length: Duration,
}

impl Term {
    /// It leaves a third of the term for failures, however short that is.
    fn renewal(&self) -> SystemTime {
        self.begins + self.length * 2 / 3
    }
}

impl Acme {
    async fn run(mut self, mut renewal: Option<SystemTime>) {
        let mut retry = ACME_RETRY_FIRST;
        loop {
            // A timer stands still while the machine is suspended, and a certificate does not.
            while let Some(wait) = renewal.and_then(|renewal| renewal.duration_since(SystemTime::now()).ok()) {
                sleep(wait.min(ACME_CLOCK_LOOK)).await;
            }
            let attempt = timeout(ACME_ATTEMPT_MAX, self.obtain()).await;
            *self.tls.challenge.write() = None;
            match attempt.unwrap_or_else(|_| Err(anyhow!("the authority took over {ACME_ATTEMPT_MAX:?}"))) {
                Ok(term) => {
                    let until = humantime::format_rfc3339_seconds(term.begins + term.length);
                    info!(domain = self.domain, %until, "HTTPS has a new certificate");
                    (renewal, retry) = (Some(term.renewal()), ACME_RETRY_FIRST);
                    // With a wrong clock it could be due at once, again and again.
                    sleep((term.length / 3).min(ACME_RETRY_MAX)).await;
                }
                Err(error) => {
                    let (domain, again_in) = (&self.domain, humantime::format_duration(retry));
                    warn!(domain, directory = self.directory, %again_in, "cannot get a certificate for HTTPS: {error:#}");
                    sleep(retry).await;
                    retry = (retry * 2).min(ACME_RETRY_MAX);
                }
            }
        }
    }

    async fn obtain(&mut self) -> anyhow::Result<Term> {
        let mut order = self.order().await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Pending {
                let challenge = authorization.challenge(ChallengeType::TlsAlpn01);
                let mut challenge = challenge.context("the authority does not offer the challenge tls-alpn-01")?;
                let answer = answer(&self.domain, challenge.key_authorization().digest().as_ref())?;
                *self.tls.challenge.write() = Some(answer);
                challenge.set_ready().await?;
            }
        }
        let patience = RetryPolicy::new().timeout(ACME_ATTEMPT_MAX);
        let status = order.poll_ready(&patience).await;
        if !matches!(status, Ok(OrderStatus::Ready)) {
            let why = failed_check(&mut order).await.or(status.err().map(|error| error.to_string()));
            bail!(
                "{}; check that {} leads to this machine, and that TCP port 443 there reaches this server",
                why.as_deref().unwrap_or("the authority refused the order"),
                self.domain
            );
        }
        let key = order.finalize().await?;
        let pem = format!("{}\n{key}", order.poll_certificate(&patience).await?);
        let term = self.install(&pem)?;
        self.keep(self.certificate_key(), pem.into_bytes()).await;
        Ok(term)
    }

    /// Opens an account if there is none, or if the authority no longer knows it.
    async fn order(&mut self) -> anyhow::Result<Order> {
        let names = [Identifier::Dns(self.domain.clone())];
        let client = Client::new().await?;
        let builder = || Account::builder_with_http(Box::new(client.clone()));
        if let Some(credentials) = self.account.as_ref().and_then(|json| serde_json::from_slice(json).ok()) {
            match builder().from_credentials(credentials).await?.new_order(&NewOrder::new(&names)).await {
                Err(instant_acme::Error::Api(problem))
                    if problem.r#type.as_ref().is_some_and(|kind| kind.ends_with(":accountDoesNotExist")) => {}
                order => return Ok(order?),
            }
        }
        let new = NewAccount { contact: &[], terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) = builder().create(&new, self.directory.clone(), None).await?;
        let json = serde_json::to_vec(&credentials)?;
        self.account = Some(json.clone());
        self.keep(self.directory.clone(), json).await;
        Ok(account.new_order(&NewOrder::new(&names)).await?)
    }

    fn install(&self, pem: &str) -> anyhow::Result<Term> {
        let certified = certify(pem, pem)?;
        let validity = x509_cert::Certificate::from_der(certified.end_entity_cert()?)?.tbs_certificate.validity;
        let begins = validity.not_before.to_system_time();
        let length = validity.not_after.to_system_time().duration_since(begins)?;
        *self.tls.certificate.write() = Some(certified);
        Ok(Term { begins, length })
    }

    /// A full disk is no reason to go without HTTPS, nor to ask the authority again.
    async fn keep(&self, key: String, value: Vec<u8>) {
        if let Err(error) = self.store.put(TABLE, key, Some(value)).await {
            warn!("the certificate for HTTPS may not outlast a restart: {error}");
        }
    }

    fn certificate_key(&self) -> String {
        format!("{} {}", self.directory, self.domain)
    }
}

/// The certificate that shows an authority that this server has the domain.
fn answer(domain: &str, digest: &[u8]) -> anyhow::Result<Arc<CertifiedKey>> {
    let (key, mut parameters) = (KeyPair::generate()?, CertificateParams::new([domain.to_owned()])?);
    parameters.custom_extensions.push(CustomExtension::new_acme_identifier(digest));
    let chain = vec![parameters.self_signed(&key)?.der().clone()];
    // `certify` would refuse the extension, which is critical so that no client accepts the certificate.
    let key = provider().key_provider.load_private_key(PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}

/// What the authority saw when it checked the domain, which the order itself does not say.
async fn failed_check(order: &mut Order) -> Option<String> {
    let mut authorizations = order.authorizations();
    let mut authorization = authorizations.next().await?.ok()?;
    let challenges = &authorization.refresh().await.ok()?.challenges;
    challenges.iter().find_map(|challenge| challenge.error.as_ref()?.detail.clone())
}
