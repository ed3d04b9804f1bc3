//! What `sslmode` and the files beside it mean: the same as for libpq, but that with no mode all is checked.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_postgres::config::SslMode;

use super::conninfo::Parameters;
use super::verifier::Verifier;
use crate::limits::FILE_BYTES_MAX;
use crate::settings::files::read_text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// Who may sign the server's certificate.
#[derive(Clone, PartialEq)]
enum Authorities {
    Unnamed,
    System,
    File(PathBuf),
}

#[derive(Clone)]
pub(super) struct Tls {
    pub(super) mode: Mode,
    authorities: Authorities,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl Tls {
    /// Takes out the parameters that it reads. `is_local` says that every host is this machine.
    pub(super) fn take(parameters: &mut Parameters, is_local: bool) -> anyhow::Result<Self> {
        let authorities = match parameters.remove("sslrootcert") {
            None => Authorities::Unnamed,
            Some(word) if word == "system" => Authorities::System,
            Some(path) => Authorities::File(path.into()),
        };
        let [certificate, key] = ["sslcert", "sslkey"].map(|keyword| parameters.remove(keyword).map(PathBuf::from));
        let mode = match parameters.remove("sslmode").as_deref() {
            None if is_local && authorities == Authorities::Unnamed && certificate.is_none() => Mode::Disable,
            Some("disable") => Mode::Disable,
            Some("allow") => Mode::Allow,
            Some("prefer") => Mode::Prefer,
            Some("require") => Mode::Require,
            Some("verify-ca") => Mode::VerifyCa,
            Some("verify-full") | None => Mode::VerifyFull,
            Some(_) => bail!("sslmode is disable, allow, prefer, require, verify-ca or verify-full"),
        };
        Ok(Self { mode, authorities, certificate, key })
    }

    /// The ways to try a host, in order.
    pub(super) fn attempts(&self) -> &'static [SslMode] {
        match self.mode {
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Require],
            Mode::Prefer => &[SslMode::Require, SslMode::Disable],
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[SslMode::Require],
        }
    }

    /// The files are read for each connection, so that renewing them takes no restart.
    #[expect(deprecated, reason = "a post-quantum key exchange would take a second library of cryptography")]
    pub(super) fn config(&self) -> anyhow::Result<ClientConfig> {
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(self.verifier(&provider)?));
        let mut config = match self.own_certificate(&provider)? {
            Some(own) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own))),
            None => builder.with_no_client_auth(),
        };
        // `sslnegotiation=direct` needs it.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }

    fn verifier(&self, provider: &CryptoProvider) -> anyhow::Result<Verifier> {
        let (file, trusts_the_system) = match &self.authorities {
            _ if self.mode == Mode::Disable => (None, false),
            Authorities::File(path) => (Some(path.clone()), false),
            Authorities::System => (None, true),
            Authorities::Unnamed => {
                let file = at_home("root.crt");
                let needs_more = self.mode == Mode::VerifyFull || self.mode == Mode::VerifyCa && file.is_none();
                (file, needs_more)
            }
        };
        let own = file.map(certificates_in).transpose().context("sslrootcert")?.unwrap_or_default();
        let public = if trusts_the_system { rustls_native_certs::load_native_certs().certs } else { Vec::new() };
        ensure!(
            !(trusts_the_system && own.is_empty() && public.is_empty()),
            "this system has no certificates to trust; name a PEM file with sslrootcert="
        );
        // Anybody can have a public authority sign for some name.
        let checks_name = self.mode == Mode::VerifyFull || trusts_the_system;
        Ok(Verifier::new(own, public, checks_name, provider.signature_verification_algorithms))
    }

    fn own_certificate(&self, provider: &CryptoProvider) -> anyhow::Result<Option<CertifiedKey>> {
        let certificate = self.certificate.clone().or_else(|| at_home("postgresql.crt"));
        let Some(certificate) = certificate.filter(|_| self.mode != Mode::Disable) else { return Ok(None) };
        let chain = certificates_in(certificate).context("sslcert")?;
        let path = self.key.clone().or_else(|| at_home("postgresql.key")).context("sslcert needs sslkey")?;
        let key = PrivateKeyDer::from_pem_slice(read_text(&path, FILE_BYTES_MAX).context("sslkey")?.as_bytes());
        let key = key.ok().with_context(|| format!("sslkey: {} has no unencrypted key in PEM", path.display()))?;
        // `CertifiedKey::from_der` would refuse a certificate of version 1.
        Ok(Some(CertifiedKey::new(chain, provider.key_provider.load_private_key(key).context("sslkey")?)))
    }
}

/// Where libpq looks for a file that is not named.
fn at_home(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql").join(name)).filter(|path| path.is_file())
}

fn certificates_in(path: PathBuf) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let found = Vec::from_iter(CertificateDer::pem_slice_iter(read_text(&path, FILE_BYTES_MAX)?.as_bytes()).flatten());
    ensure!(!found.is_empty(), "{} has no certificate in PEM", path.display());
    Ok(found)
}
