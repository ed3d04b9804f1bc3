//! Checks a server's certificate as libpq does.
//!
//! The web's rules, which rustls keeps, refuse three things that PostgreSQL's manual tells its users to make: a
//! certificate that is its own authority, one of version 1, and one whose only name is its common name. They are taken
//! here, but only from the operator's own authorities.

use std::net::IpAddr;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::asn1::AnyRef;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, TbsCertificate};

/// The most authorities above a certificate, as in rustls.
const CHAIN_MAX: u8 = 7;

/// With no authorities it takes any certificate, and the connection is only encrypted.
#[derive(Debug)]
pub(super) struct Verifier {
    own: Vec<Certificate>,
    /// The operator's own and the public ones.
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub(super) fn new(
        own: Vec<CertificateDer<'static>>,
        public: Vec<CertificateDer<'static>>,
        checks_name: bool,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        let (parsed, all) = (own.iter().flat_map(parse).collect(), [own, public].concat());
        let roots = (!all.is_empty()).then(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(all);
            roots
        });
        Self { own: parsed, roots, checks_name, algorithms }
    }

    /// Follows the issuers up to one of the operator's authorities.
    fn check_chain(&self, leaf: &Certificate, sent: &[Certificate], now: UnixTime) -> Result<(), CertificateError> {
        let mut current = leaf;
        for below in 0..=CHAIN_MAX {
            check_use(&current.tbs_certificate, now)?;
            if self.own.contains(current) {
                return Ok(());
            }
            // The server's own certificate is no authority below its issuer, and so does not count.
            let is_issuer = |issuer: &&Certificate| {
                let (signer, is_own) = (&issuer.tbs_certificate, self.own.contains(issuer));
                signer.subject == current.tbs_certificate.issuer
                    && *issuer != current
                    && is_authority(signer, below, is_own)
                    && check_use(signer, now).is_ok()
                    && self.has_signed(signer, current).unwrap_or(false)
            };
            current = self.own.iter().chain(sent).find(is_issuer).ok_or(CertificateError::UnknownIssuer)?;
        }
        Err(CertificateError::UnknownIssuer)
    }

    fn has_signed(&self, signer: &TbsCertificate, certificate: &Certificate) -> Option<bool> {
        // rustls has identifiers without their outer tag.
        let contents =
            |id: &AlgorithmIdentifierOwned| Some(AnyRef::from_der(&id.to_der().ok()?).ok()?.value().to_vec());
        let key = &signer.subject_public_key_info;
        let (key_id, signature_id) = (contents(&key.algorithm)?, contents(&certificate.signature_algorithm)?);
        let mut algorithms = self.algorithms.all.iter();
        let algorithm =
            algorithms.find(|each| *each.public_key_alg_id() == key_id && *each.signature_alg_id() == signature_id)?;
        let (signed, signature) = (certificate.tbs_certificate.to_der().ok()?, certificate.signature.as_bytes()?);
        Some(algorithm.verify_signature(key.subject_public_key.as_bytes()?, &signed, signature).is_ok())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let by_the_webs_rules = ParsedCertificate::try_from(end_entity).and_then(|leaf| {
            verify_server_cert_signed_by_trust_anchor(&leaf, roots, intermediates, now, self.algorithms.all)?;
            if self.checks_name { verify_server_name(&leaf, name) } else { Ok(()) }
        });
        if by_the_webs_rules.is_ok() || self.own.is_empty() {
            return by_the_webs_rules.map(|()| ServerCertVerified::assertion());
        }
        let leaf = parse(end_entity)?;
        self.check_chain(&leaf, &Vec::from_iter(intermediates.iter().flat_map(parse)), now)?;
        if self.checks_name && !has_name(&leaf.tbs_certificate, name) {
            return Err(CertificateError::NotValidForName.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = match ParsedCertificate::try_from(certificate) {
            Ok(parsed) => parsed.subject_public_key_info(),
            Err(error) => parse(certificate)?.tbs_certificate.subject_public_key_info.to_der().or(Err(error))?.into(),
        };
        verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse(certificate: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).or(Err(CertificateError::BadEncoding))
}

/// Whether it is in date, is for servers, and has no terms that are not checked here.
fn check_use(certificate: &TbsCertificate, now: UnixTime) -> Result<(), CertificateError> {
    let known = [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID, SubjectAltName::OID];
    let mut extensions = certificate.extensions.iter().flatten();
    let purposes = certificate.get::<ExtendedKeyUsage>().or(Err(CertificateError::BadEncoding))?;
    if now.as_secs() < certificate.validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > certificate.validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else if extensions
        .any(|each| each.extn_id == NameConstraints::OID || each.critical && !known.contains(&each.extn_id))
    {
        Err(CertificateError::UnhandledCriticalExtension)
    } else if purposes.is_some_and(|(_, purposes)| !purposes.0.contains(&ID_KP_SERVER_AUTH)) {
        Err(CertificateError::InvalidPurpose)
    } else {
        Ok(())
    }
}

/// Whether it may sign, with so many authorities below it. Only one that the operator has named need not say so.
fn is_authority(certificate: &TbsCertificate, below: u8, is_own: bool) -> bool {
    let may_sign =
        certificate.get::<KeyUsage>().is_ok_and(|usage| usage.is_none_or(|(_, usage)| usage.key_cert_sign()));
    may_sign
        && match certificate.get::<BasicConstraints>() {
            Ok(Some((_, limits))) => limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most),
            Ok(None) => is_own,
            Err(_) => false,
        }
}

/// The common name counts only if there is no alternative name of the host's kind.
fn has_name(certificate: &TbsCertificate, host: &ServerName<'_>) -> bool {
    let Ok(alternatives) = certificate.get::<SubjectAltName>() else { return false };
    let (host, mut has_its_kind) = (host.to_str(), false);
    let address = host.parse::<IpAddr>().ok();
    for name in alternatives.into_iter().flat_map(|(_, names)| names.0) {
        let (is_its_kind, is_a_match) = match (name, address) {
            (GeneralName::DnsName(name), _) => (address.is_none(), covers(name.as_str(), &host)),
            (GeneralName::IpAddress(bytes), Some(IpAddr::V4(address))) => (true, bytes.as_bytes() == address.octets()),
            (GeneralName::IpAddress(bytes), Some(IpAddr::V6(address))) => (true, bytes.as_bytes() == address.octets()),
            _ => (false, false),
        };
        if is_a_match {
            return true;
        }
        has_its_kind |= is_its_kind;
    }
    let common = certificate.subject.0.iter().flat_map(|part| part.0.iter()).find(|part| part.oid == COMMON_NAME);
    !has_its_kind && common.is_some_and(|name| str::from_utf8(name.value.value()).is_ok_and(|name| covers(name, &host)))
}

/// A leading `*` stands for one label.
fn covers(name: &str, host: &str) -> bool {
    match name.strip_prefix("*.").zip(host.split_once('.')) {
        Some((domain, (_, hosts_domain))) => domain.eq_ignore_ascii_case(hosts_domain),
        None => name.eq_ignore_ascii_case(host),
    }
}
