//! The certificate of the public listener, when that speaks HTTPS itself.

mod acme;
mod client;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::RwLock;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;
use tracing::{info, warn};

use crate::limits::{CERTIFICATE_FILE_LOOK, FILE_BYTES_MAX};
use crate::net::{certify, provider};
use crate::settings::Http;
use crate::settings::files::read_text;
use crate::storage::Store;

/// The application protocol by which an authority asks for the answer to its challenge (RFC 8737).
const ACME_PROTOCOL: &[u8] = b"acme-tls/1";

#[derive(Debug, Default)]
struct Tls {
    /// Until there is one, handshakes fail.
    certificate: RwLock<Option<Arc<CertifiedKey>>>,
    challenge: RwLock<Option<Arc<CertifiedKey>>>,
}

/// Gives `None` if the settings ask for no HTTPS. A certificate that cannot be had is logged, and stops nothing.
pub(crate) fn start(settings: &Http, store: &Store) -> anyhow::Result<Option<TlsAcceptor>> {
    let tls = Arc::new(Tls::default());
    if let (Some(chain), Some(key)) = (settings.certificate_file.get(), settings.key_file.get()) {
        let mut files = Files { paths: [chain.into(), key.into()], last_read: None, tls: Arc::clone(&tls) };
        files.look();
        std::thread::Builder::new().name("certificate".into()).spawn(move || {
            loop {
                std::thread::sleep(CERTIFICATE_FILE_LOOK);
                files.look();
            }
        })?;
    } else if settings.has_tls() {
        acme::keep_certified(settings, store, Arc::clone(&tls))?;
    } else {
        return Ok(None);
    }
    let config = rustls::ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let mut config = config.with_no_client_auth().with_cert_resolver(tls);
    config.alpn_protocols = vec![b"http/1.1".to_vec(), ACME_PROTOCOL.to_vec()];
    Ok(Some(Arc::new(config).into()))
}

/// The operator's own chain and key, which some other program renews.
struct Files {
    paths: [PathBuf; 2],
    last_read: Option<Result<[String; 2], String>>,
    tls: Arc<Tls>,
}

impl Files {
    /// Files that are bad, or only half renewed, leave the last good certificate in force.
    fn look(&mut self) {
        let [chain, key] = self.paths.each_ref().map(|path| read_text(path, FILE_BYTES_MAX));
        let read = chain.and_then(|chain| Ok([chain, key?])).map_err(|error| format!("{error:#}"));
        if self.last_read.replace(read.clone()).as_ref() == Some(&read) {
            return;
        }
        let file = self.paths[0].display();
        match read.and_then(|[chain, key]| certify(&chain, &key).map_err(|error| format!("{error:#}"))) {
            Ok(certified) => {
                *self.tls.certificate.write() = Some(certified);
                info!(%file, "HTTPS has its certificate");
            }
            Err(error) => warn!(%file, "cannot use the certificate for HTTPS: {error}"),
        }
    }
}

impl ResolvesServerCert for Tls {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_authority = hello.alpn().is_some_and(|protocols| protocols.eq([ACME_PROTOCOL]));
        if is_authority { &self.challenge } else { &self.certificate }.read().clone()
    }
}
