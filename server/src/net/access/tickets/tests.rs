use jsonwebtoken::Algorithm;
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};
use serde_json::{Value, json};

use super::*;

const SECRET: &str = "a-secret-of-at-least-thirty-two-bytes";

fn trusting(keys: &[&str], secrets: &[&str]) -> anyhow::Result<Access> {
    let folder = tempfile::tempdir()?;
    let write = |text: &&str| {
        let file = folder.path().join(digest_of(text));
        std::fs::write(&file, text).unwrap();
        file
    };
    let [ticket_keys, ticket_secrets] = [keys, secrets].map(|texts| Vec::from_iter(texts.iter().map(write)));
    let mut access = Access { ticket_keys, ticket_secrets, ..Access::default() };
    access.read_keys().map(|()| access)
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
    let access =
        trusting(&[&edwards.public_key_pem(), &elliptic.public_key_pem()], &[&format!("{SECRET}\r\n")]).unwrap();
    let by_edwards =
        |pair: &KeyPair| signed(Algorithm::EdDSA, &EncodingKey::from_ed_der(pair.serialized_der()), json!({}));
    let by_elliptic = signed(Algorithm::ES256, &EncodingKey::from_ec_der(elliptic.serialized_der()), json!({}));
    for token in [by_edwards(&edwards), by_elliptic, with_secret(SECRET, json!({}))] {
        assert_eq!(check(&token, &access).unwrap().name.shown, "ann");
    }
    let public_key_as_secret = with_secret(edwards.public_key_pem().trim(), json!({}));
    for token in [by_edwards(&stranger), with_secret("another", json!({})), public_key_as_secret] {
        assert!(check(&token, &access).unwrap_err().contains("not signed with a key that this server trusts"));
    }
    let payload = with_secret(SECRET, json!({})).split('.').nth(1).unwrap().to_owned();
    let with_no_algorithm = format!("eyJhbGciOiJub25lIn0.{payload}.");
    assert!(check(&with_no_algorithm, &access).unwrap_err().contains("unknown variant `none`"));
    for token in ["ann", "..", "é.é.é"] {
        assert_eq!(check(token, &access).unwrap_err(), "the ticket is not a signed JSON Web Token");
    }
}

#[test]
fn a_ticket_that_another_program_signed_with_rsa_is_taken_under_pem_and_under_a_jwk_set() {
    for key in [include_str!("fixtures/rsa.pem"), include_str!("fixtures/rsa.json")] {
        let ticket = check(include_str!("fixtures/rsa.jwt").trim(), &trusting(&[key], &[]).unwrap()).unwrap();
        assert_eq!((&*ticket.account, &*ticket.name.shown, ticket.has_expired), ("4711", "Ann Lee", true));
    }
}

#[test]
fn each_claim_is_checked() {
    let (mut access, now) = (trusting(&[], &[SECRET]).unwrap(), seconds_now());
    let ticket = check(&with_secret(SECRET, json!({ "exp": now as f64 + 600.5, "reserved": true })), &access).unwrap();
    assert!(ticket.is_reserved && !ticket.has_expired);
    assert!(check(&with_secret(SECRET, json!({ "exp": now - 10 })), &access).unwrap().has_expired);
    for (more, cause) in [
        (json!({ "exp": null }), "has no `exp`"),
        (json!({ "exp": now * 1000 }), "is in seconds"),
        (json!({ "sub": null }), "no account in `sub`"),
        (json!({ "sub": "" }), "no account in `sub`"),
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
        ("", "expected a public key"),
        (SECRET, "goes in access.ticket_secrets"),
        (&hex::encode(pair.public_key_raw()), "expected a public key"),
        (r#"{"keys": [{"kty": "RSA", "n": "!"}]}"#, "damaged"),
        (r#"{"keys": [{"kty": "oct", "k": "c2VjcmV0"}]}"#, "no keys"),
        (&pair.serialize_pem(), "a private key"),
        (&pair.public_key_pem().repeat(2), "several keys"),
        ("-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----", "not an Ed25519"),
        ("{}", "not a JWK Set"),
        (r#"{"keys": []}"#, "no keys"),
    ] {
        let error = format!("{:#}", trusting(&[text], &[]).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_is_plainly_public_or_short_is_no_secret() {
    let [edwards, elliptic] = [&PKCS_ED25519, &PKCS_ECDSA_P256_SHA256].map(|kind| KeyPair::generate_for(kind).unwrap());
    let pems = [edwards.public_key_pem(), elliptic.public_key_pem(), include_str!("fixtures/rsa.pem").to_owned()];
    let bare = pems.each_ref().map(|pem| String::from_iter(pem.lines().filter(|line| !line.starts_with('-'))));
    let others = ["https://login.example/.well-known/jwks.json", include_str!("fixtures/rsa.json")];
    for text in pems.iter().chain(&bare).map(String::as_str).chain(others) {
        assert!(format!("{:#}", trusting(&[], &[text]).unwrap_err()).contains("no secret"), "{text}");
    }
    for text in ["", "short", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAA"] {
        assert!(format!("{:#}", trusting(&[], &[text]).unwrap_err()).contains("at least 32"), "{text}");
    }
}

#[test]
fn keys_for_other_uses_in_a_set_are_passed_over_and_not_trusted() {
    let rsa = serde_json::from_str::<Value>(include_str!("fixtures/rsa.json")).unwrap()["keys"][0].clone();
    let rsa_with = |field: &str, value: Value| {
        let mut key = rsa.clone();
        key[field] = value;
        key
    };
    let mut keys = vec![
        json!({ "kty": "EC", "crv": "P-521", "alg": "ES512", "x": "AA", "y": "AA" }),
        json!({ "kty": "OKP", "crv": "X25519", "x": "AA" }),
        json!({ "kty": "AKP", "alg": "ML-DSA-44" }),
        rsa_with("use", json!("enc")),
        rsa_with("alg", json!("RSA-OAEP-512")),
        rsa_with("key_ops", json!(["wrapKey"])),
    ];
    assert!(format!("{:#}", trusting(&[&json!({ "keys": keys }).to_string()], &[]).unwrap_err()).contains("no keys"));
    keys.push(rsa.clone());
    let access = trusting(&[&json!({ "keys": keys }).to_string()], &[]).unwrap();
    assert_eq!(check(include_str!("fixtures/rsa.jwt").trim(), &access).unwrap().account, "4711");
}

#[test]
fn the_operator_names_the_claims_and_any_account_gets_a_name() {
    const UUID: &str = "3f2b8c1e-7a54-4d09-9c36-5e1f0a8b7d42";
    let made_up = |account| format!("player-{}", &digest_of(account)[..6]);
    let url = "https://game.example/name";
    for (account_claim, name_claim, more, account, name) in [
        ("sub", "name", json!({ "sub": UUID }), UUID, made_up(UUID)),
        ("sub", "name", json!({ "sub": 4711 }), "4711", made_up("4711")),
        ("sub", "name", json!({ "name": "1234" }), "ann", made_up("ann")),
        ("sub", "name", json!({ "name": "a".repeat(40) }), "ann", "a".repeat(32)),
        ("uid", "usn", json!({ "sub": null, "uid": UUID, "usn": "Bob" }), UUID, "Bob".into()),
        ("sub", "user_metadata.name", json!({ "user_metadata": { "name": "Bob" } }), "ann", "Bob".into()),
        ("sub", url, json!({ url: "Bob" }), "ann", "Bob".into()),
    ] {
        let mut access = trusting(&[], &[SECRET]).unwrap();
        (access.ticket_account_claim, access.ticket_name_claim) = (account_claim.into(), name_claim.into());
        let ticket = check(&with_secret(SECRET, more), &access).unwrap();
        assert_eq!((&*ticket.account, ticket.name.shown), (account, name));
    }
}

#[test]
fn the_issuer_is_checked_and_the_servers_own_tickets_work_whatever_the_login_is_like() {
    let mut access = trusting(&[], &[SECRET]).unwrap();
    access.ticket_issuer = "ours".into();
    let is_taken = |issuer| check(&with_secret(SECRET, json!({ "iss": issuer })), &access).is_ok();
    assert_eq!([json!("ours"), json!("theirs"), json!(1), Value::Null].map(is_taken), [true, false, false, false]);

    (access.ticket_account_claim, access.ticket_name_claim) = ("uid".into(), "usn".into());
    let (ann, minute) = (Name::new("ann").unwrap(), Duration::from_secs(60));
    let own = Tickets::new(vec![1; 32]).make(&ann, "17".into(), minute, false, &access).unwrap();
    assert_eq!(check(&own, &access).map(|ticket| (ticket.account, ticket.name)), Ok(("17".into(), ann)));
}
