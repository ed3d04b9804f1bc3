//! HTTPS with no proxy. Every directory that these name is on this machine.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use coldflame_tests::{Process, eventually, run};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::json;

use super::*;

const DOMAIN: &str = "game.test";

/// The certificate that the server showed and its answer, if that authority vouches for it.
fn get_securely(address: SocketAddr, name: &str, authority: &str, path: &str) -> Option<(Vec<u8>, String)> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(authority.as_bytes()).unwrap()).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let config = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let tls = ClientConnection::new(Arc::new(config.with_no_client_auth()), name.to_owned().try_into().unwrap());
    let mut stream = StreamOwned::new(tls.unwrap(), TcpStream::connect(address).ok()?);
    let answer = ask(&mut stream, path, "").ok()?;
    Some((stream.conn.peer_certificates()?[0].to_vec(), answer))
}

/// A certificate for `localhost` and its key, in PEM.
fn self_signed() -> [String; 2] {
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    [made.cert.pem(), made.signing_key.serialize_pem()]
}

fn free_addresses<const N: usize>() -> [SocketAddr; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|listener| listener.local_addr().unwrap())
}

#[test]
fn certificate_files_serve_the_page_and_the_game_and_are_read_again() {
    let ([first, first_key], [second, second_key]) = (self_signed(), self_signed());
    let setup = Setup::empty_world().file("chain.pem", &first).file("key.pem", first_key);
    let setup = setup.set("http.certificate_file", "chain.pem").set("http.key_file", "key.pem");
    let server = setup.set("http.public_listen", "127.0.0.1:0").start();
    let page = |authority| get_securely(public(&server), "localhost", authority, "/");
    assert!(page(&first).unwrap().1.contains("og:title"));

    let link = format!("https://localhost:{}/", public(&server).port());
    let mut dump = coldflame_tests::stub(["dump", &link, "--name", "ann", "--identity-dir"]);
    dump.arg(server.identity_dir());
    run(&mut dump, "").failure(&["certificate"]);
    run(dump.env("SSL_CERT_FILE", server.setup.path("chain.pem")), "").success();

    std::fs::write(server.setup.path("chain.pem"), &second).unwrap();
    server.process.wait_for_log("cannot use the certificate for HTTPS");
    assert!(page(&first).is_some(), "half a renewal leaves the old one in force");
    std::fs::write(server.setup.path("key.pem"), second_key).unwrap();
    eventually("the new certificate", || page(&second));
}

#[test]
fn an_authority_that_is_away_is_logged_and_stops_nothing() {
    // It holds the port, so that nothing else can be there, and hangs up on whoever comes.
    let away = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = away.local_addr().unwrap();
    std::thread::spawn(move || away.incoming().for_each(drop));
    let setup = Setup::empty_world().set("http.domain", DOMAIN).set("http.public_listen", "127.0.0.1:0");
    let server = setup.set("http.acme_directory", format!("https://{address}/dir")).start();
    assert_eq!(ready(&server, "link"), format!("https://{DOMAIN}:{}/", public(&server).port()));
    assert!(server.process.wait_for_log("cannot get a certificate").contains(&format!("cannot reach {address}")));
    server.join("ann").leave();
}

#[test]
#[ignore = "needs Debian's pebble; .ci/acme runs it"]
fn a_certificate_comes_from_an_authority_outlasts_a_restart_and_is_renewed() {
    const VALID_SECONDS: u32 = 45;
    let ([directory, management, dns, dns_management, listener], [own, own_key]) = (free_addresses(), self_signed());
    let config = json!({ "pebble": {
        "listenAddress": directory, "managementListenAddress": management,
        "certificate": "pebble.pem", "privateKey": "pebble.key",
        "httpPort": listener.port(), "tlsPort": listener.port(), "certificateValidityPeriod": VALID_SECONDS,
    }});
    let setup = Setup::empty_world()
        .file("pebble.json", config.to_string())
        .file("pebble.pem", &own)
        .file("pebble.key", own_key);
    // It answers every name with 127.0.0.1.
    let mut resolver = Command::new("pebble-challtestsrv");
    resolver.args(["-defaultIPv6=", "-http01=", "-https01=", "-tlsalpn01="]);
    let _resolver = Process::start(resolver.args([format!("-dns01={dns}"), format!("-management={dns_management}")]));
    let mut pebble = Command::new("pebble");
    pebble.args(["-strict", "-config=pebble.json", &format!("-dnsserver={dns}")]).current_dir(setup.path(""));
    let _pebble = Process::start(pebble.env("PEBBLE_VA_NOSLEEP", "1").env("PEBBLE_WFE_NONCEREJECT", "0"));
    let (_, root) = eventually("pebble", || get_securely(management, "localhost", &own, "/roots/0"));
    eventually("its directory and its resolver", || TcpStream::connect(directory).and(TcpStream::connect(dns)).ok());

    let setup = setup.set("http.domain", DOMAIN).variable("SSL_CERT_FILE", "pebble.pem");
    let setup = setup.set("http.acme_directory", format!("https://localhost:{}/dir", directory.port()));
    let mut on_another_port = setup.clone().set("http.public_listen", "127.0.0.1:0").start();
    let why = on_another_port.process.wait_for_log("cannot get a certificate");
    assert!(why.contains(&format!(":{}", listener.port())) && why.contains("leads to this machine"), "{why}");
    on_another_port.terminate().success();

    let mut server = setup.set("http.public_listen", listener).start();
    let shown = || get_securely(listener, DOMAIN, body(&root), "/join.json").map(|(certificate, _)| certificate);
    server.process.wait_for_log("HTTPS has a new certificate");
    let first = shown().expect("a certificate that pebble vouches for");
    server.terminate().success();
    server.restart();
    assert_eq!(shown().as_ref(), Some(&first));
    eventually("the renewal", || shown().filter(|certificate| *certificate != first));
}
