use jsonwebtoken::Algorithm;
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};
use serde_json::{Value, json};

use super::*;
use crate::settings::TicketKeys;

const SECRET: &str = "a-secret-of-at-least-thirty-two-bytes";

fn trusting(texts: &[&str]) -> anyhow::Result<Access> {
    let folder = tempfile::tempdir()?;
    let ticket_keys = Vec::from_iter((0..texts.len()).map(|index| folder.path().join(index.to_string())));
    ticket_keys.iter().zip(texts).try_for_each(|(file, text)| std::fs::write(file, text))?;
    Ok(Access { loaded_keys: TicketKeys::read(&ticket_keys)?, ticket_keys, ..Access::default() })
}

fn claims(more: Value) -> Value {
    let mut claims = json!({ "sub": "ann", "exp": seconds_now() + 600 });
    claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    claims
}

fn signed(algorithm: Algorithm, key: &EncodingKey, more: Value) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), &claims(more), key).unwrap()
}

fn with_secret(secret: &str, more: Value) -> String {
    signed(Algorithm::HS256, &EncodingKey::from_secret(secret.as_bytes()), more)
}

fn check(token: &str, access: &Access) -> Result<Ticket, String> {
    Tickets::new(vec![1; 32]).check(token, access)
}

#[test]
fn any_of_the_keys_may_sign_and_no_other() {
    let [edwards, elliptic, stranger] =
        [&PKCS_ED25519, &PKCS_ECDSA_P256_SHA256, &PKCS_ED25519].map(|kind| KeyPair::generate_for(kind).unwrap());
    let access = trusting(&[&edwards.public_key_pem(), &elliptic.public_key_pem(), &format!("{SECRET}\r\n")]).unwrap();
    let by_edwards =
        |pair: &KeyPair| signed(Algorithm::EdDSA, &EncodingKey::from_ed_der(pair.serialized_der()), json!({}));
    let by_elliptic = signed(Algorithm::ES256, &EncodingKey::from_ec_der(elliptic.serialized_der()), json!({}));
    for token in [by_edwards(&edwards), by_elliptic, with_secret(SECRET, json!({}))] {
        assert_eq!(check(&token, &access).unwrap().name, "ann");
    }
    let public_key_as_secret = with_secret(edwards.public_key_pem().trim(), json!({}));
    for token in [by_edwards(&stranger), with_secret("another", json!({})), public_key_as_secret] {
        assert!(check(&token, &access).unwrap_err().contains("not signed with a key that this server trusts"));
    }
    let payload = with_secret(SECRET, json!({})).split('.').nth(1).unwrap().to_owned();
    let with_no_algorithm = format!("eyJhbGciOiJub25lIn0.{payload}.");
    for token in [&*with_no_algorithm, "ann", "..", "é.é.é"] {
        assert_eq!(check(token, &access).unwrap_err(), "the ticket is not a signed JSON Web Token");
    }
}

#[test]
fn a_ticket_that_another_program_signed_with_rsa_is_taken_under_pem_and_under_a_jwk_set() {
    for key in [include_str!("fixtures/rsa.pem"), include_str!("fixtures/rsa.json")] {
        let ticket = check(include_str!("fixtures/rsa.jwt").trim(), &trusting(&[key]).unwrap()).unwrap();
        assert_eq!((&*ticket.account, &*ticket.name, ticket.has_expired), ("4711", "Ann Lee", true));
    }
}

#[test]
fn each_claim_is_checked() {
    let (mut access, now) = (trusting(&[SECRET]).unwrap(), seconds_now());
    let ticket = check(&with_secret(SECRET, json!({ "exp": now as f64 + 600.5, "reserved": true })), &access).unwrap();
    assert!(ticket.is_reserved && !ticket.has_expired);
    assert!(check(&with_secret(SECRET, json!({ "exp": now - 10 })), &access).unwrap().has_expired);
    for (more, cause) in [
        (json!({ "exp": null }), "missing field `exp`"),
        (json!({ "exp": now * 1000 }), "is in seconds"),
        (json!({ "sub": null }), "missing field `sub`"),
        (json!({ "sub": "" }), "is empty"),
        (json!({ "nbf": now + 600 }), "not valid yet"),
        (json!({ "nbf": "tomorrow" }), "invalid type"),
        (json!({ "aud": "eu-1" }), "for another server"),
        (json!({ "name": "a".repeat(8192) }), "is over 8192 bytes"),
    ] {
        let error = check(&with_secret(SECRET, more), &access).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    access.ticket_audience = "eu-1".into();
    let is_taken = |audience| check(&with_secret(SECRET, json!({ "aud": audience })), &access).is_ok();
    let audiences = [json!("eu-1"), json!(["us-1", "eu-1"]), json!("us-1"), json!(1), Value::Null];
    assert_eq!(audiences.map(is_taken), [true, true, false, false, false]);
}

#[test]
fn a_file_that_is_no_fit_key_is_refused_with_the_cause() {
    let pair = KeyPair::generate_for(&PKCS_ED25519).unwrap();
    for (text, cause) in [
        ("", "at least 32"),
        ("short", "at least 32"),
        ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAA", "no spaces"),
        (&pair.serialize_pem(), "a private key"),
        (&pair.public_key_pem().repeat(2), "several keys"),
        ("-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----", "not an Ed25519"),
        ("{}", "not a JWK Set"),
        (r#"{"keys": []}"#, "no keys"),
    ] {
        let error = format!("{:#}", trusting(&[text]).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
