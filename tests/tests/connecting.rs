//! Trusting a server, being turned away by one, and being told that it stops.

use std::net::UdpSocket;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use coldflame_protocol::message::{MessageBuffer, preamble};
use coldflame_protocol::{ALPN, CloseReason, VERSION};
use coldflame_stub::{Error, Update};
use coldflame_tests::{DEADLINE, Finished, Player, Process, Server, Setup, Signal, eventually, run, stub};
use quinn::crypto::rustls::QuicClientConfig;
use rcgen::{CertifiedKey, KeyPair, PublicKeyData};

/// Joins with no `--fingerprint`, so that the pin of the first use decides.
fn dump_unpinned(server: &Server, identities: &std::path::Path) -> Finished {
    run(stub(["dump", &server.game.to_string(), "--name", "ann", "--identity-dir"]).arg(identities), "")
}

fn with_own_certificate() -> (Setup, CertifiedKey<KeyPair>) {
    let own = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let files = Setup::empty_world().file("cert.pem", own.cert.pem()).file("key.pem", own.signing_key.serialize_pem());
    (files.set("network.certificate_file", "cert.pem").set("network.key_file", "key.pem"), own)
}

#[test]
fn a_server_keeps_its_key_and_another_on_its_address_is_refused_loudly() {
    let mut server = Setup::empty_world().start();
    let (identities, pinned) = (server.identity_dir(), server.fingerprint.clone());
    assert_eq!(server.setup.data_dir().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let first = dump_unpinned(&server, &identities);
    assert!(first.stderr.contains(&pinned), "{first:?}");
    first.success();

    server.terminate().success();
    server.restart();
    assert_eq!(server.fingerprint, pinned);
    dump_unpinned(&server, &identities).success();

    server.terminate().success();
    let other = Setup::empty_world().listen(server.game).start();
    dump_unpinned(&other, &identities).failure(&["IS NOT THE ONE THAT WAS PINNED", &pinned, &other.fingerprint]);
    assert!(other.entities().is_empty());
}

/// A client takes packets only from the address that it has dialled. Linux has all of 127/8.
#[cfg(target_os = "linux")]
#[test]
fn every_loop_answers_from_the_address_that_was_dialled_in_either_family() {
    let mut server = Setup::empty_world().set("network.threads", 3).listen("[::]:0".parse().unwrap()).start();
    let ipv6 = UdpSocket::bind("[::1]:0").is_ok().then_some("::1");
    for (index, host) in ["127.0.0.1", "127.0.0.2"].into_iter().chain(ipv6).cycle().take(12).enumerate() {
        server.game.set_ip(host.parse().unwrap());
        let mut player = server.join(&format!("ann{index}"));
        player.client.rebind().unwrap();
        assert_eq!(player.act(coldflame_protocol::Action::Stop), Ok(None));
    }
}

#[test]
fn a_fingerprint_that_is_given_has_to_match() {
    let server = Setup::empty_world().start();
    let refused = Player::try_join(server.options("ann").fingerprint("ab".repeat(32).parse().unwrap())).unwrap_err();
    assert!(
        matches!(refused, Error::WrongServer { found, .. } if found.to_string() == server.fingerprint),
        "{refused}"
    );
}

#[test]
fn the_operators_own_pem_files_are_served_under_the_hash_of_their_key() {
    let (setup, own) = with_own_certificate();
    let server = setup.start();
    let hash = ring::digest::digest(&ring::digest::SHA256, &own.signing_key.subject_public_key_info());
    assert_eq!(server.fingerprint, hex::encode(hash));
    assert_eq!(server.join("ann").client.welcome().fingerprint.to_string(), server.fingerprint);
}

#[test]
fn a_reload_says_when_the_key_has_changed() {
    let (setup, _) = with_own_certificate();
    let server = setup.start();
    assert!(server.ctl_json("reload")["new_fingerprint"].is_null());
    let renewed = with_own_certificate().1;
    let _ = setup.file("cert.pem", renewed.cert.pem()).file("key.pem", renewed.signing_key.serialize_pem());
    let new = server.ctl_json("reload")["new_fingerprint"].clone();
    assert!(new != server.fingerprint && new == server.status()["fingerprint"]);
}

#[test]
fn pem_files_that_cannot_be_used_are_named() {
    let another_key = KeyPair::generate().unwrap().serialize_pem();
    for (file, contents) in [("cert.pem", "not PEM"), ("key.pem", ""), ("key.pem", &another_key)] {
        with_own_certificate().0.file(file, contents).try_start().unwrap_err().failure(&[file]);
    }
}

#[test]
fn a_client_of_another_version_is_told_the_servers() {
    let (setup, own) = with_own_certificate();
    let server = setup.start();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(own.cert.der().clone()).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let tls = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let mut tls =
        tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap()));

    let greet = async {
        let endpoint = quinn::Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
        let connection = endpoint.connect_with(config, server.game, "localhost").unwrap().await.unwrap();
        let (mut send, mut receive) = connection.open_bi().await.unwrap();
        send.write_all(&preamble(777)).await.unwrap();
        let mut answer = MessageBuffer::default();
        while let Ok(Some(chunk)) = receive.read_chunk(usize::MAX, true).await {
            answer.receive(&chunk.bytes);
        }
        (answer.preamble(), connection.closed().await)
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (version, closed) = runtime.block_on(async { tokio::time::timeout(DEADLINE, greet).await }).unwrap();
    assert_eq!(version, Ok(Some(VERSION)));
    let quinn::ConnectionError::ApplicationClosed(close) = closed else { panic!("{closed}") };
    assert_eq!(close.error_code, u8::from(CloseReason::WrongVersion).into());
    let text = String::from_utf8_lossy(&close.reason);
    assert!(text.contains("777") && text.contains(&VERSION.to_string()), "{text}");
}

#[test]
fn an_address_that_never_answers_is_given_up_on() {
    let (silent, folder) = (UdpSocket::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let address = silent.local_addr().unwrap().to_string();
    let watch = run(stub(["watch", &address, "--name", "ann", "--identity-dir"]).arg(folder.path()), "");
    watch.failure(&[&format!("no answer from {address} within 5 s"), "firewall"]);
}

#[test]
fn a_full_server_says_so_until_a_place_is_free() {
    let server = Setup::empty_world().set("server.max_players", 1).start();
    let ann = server.join("ann");
    run(&mut server.stub("dump --name bob"), "").failure(&["(full)"]);
    ann.leave();
    eventually("Ann to be gone", || (server.status()["players"] == 0).then_some(()));
    run(&mut server.stub("dump --name bob"), "").success();
}

#[test]
fn an_unknown_character_is_refused_with_the_known_ones() {
    let server = Setup::empty_world().start();
    run(&mut server.stub("dump --name ann --character hound"), "").failure(&["unknown-character", "wilson, wolfgang"]);
    assert_eq!(Player::join(server.options("ann").character("wolfgang")).all("wolfgang").len(), 1);
}

#[test]
fn sigterm_and_ctrl_c_stop_the_server_cleanly_and_tell_clients_why() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut server = Setup::empty_world().start();
        let (mut ann, mut bob) = (server.join("ann"), Process::start(&mut server.stub("watch --name bob")));
        bob.wait_for_line("its view", |line| line.contains("fresh view"));
        server.process.signal(signal);
        let why = ann.wait_for_update("the reason", |_, update| match update {
            Update::Disconnected(why) => Some(why.close_reason()),
            _ => None,
        });
        assert_eq!(why, Ok(Some(CloseReason::Shutdown)));
        bob.wait_for_line("the reason", |line| line.contains("(shutdown)"));
        assert_eq!(server.process.finish().success().lines().count(), 1, "only `ready` is on standard output");
    }
}
