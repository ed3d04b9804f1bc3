//! Who a WebSocket's client is taken to be, and where it is taken to be from.

use coldflame_protocol::CloseReason::*;
use coldflame_protocol::message::{ClientMessage, Features, Join, ServerMessage};
use coldflame_tests::{Server, Setup};

use crate::raw::{Door, SEED, Transport, encoded};

/// The same door, as a proxy on the server's machine would pass a client on.
fn through_a_proxy(door: &Door, forwarded_for: Option<&str>) -> Door {
    let mut door = door.clone();
    door.headers = Some(Vec::from_iter(forwarded_for.map(|address| ("x-forwarded-for", address.to_owned()))));
    door
}

fn address_of(server: &Server, name: &str) -> String {
    let players = server.ctl_json("players");
    let player = players.as_array().unwrap().iter().find(|player| player["name"] == name).unwrap();
    player["address"].as_str().unwrap().into()
}

async fn answer(door: &Door, name: &str, change: impl FnOnce(&mut Join)) -> ServerMessage {
    let (mut raw, mut join) = door.greet(name, "").await;
    change(&mut join);
    raw.write(&encoded(&ClientMessage::Join(join))).await;
    raw.read().await
}

#[tokio::test]
async fn behind_a_named_proxy_each_player_has_an_address_of_its_own() {
    let setup = Setup::empty_world().config("http.proxies = ['127.0.0.1']").set("network.connections_per_address", 1);
    let (server, door) = Door::start(setup, Transport::WebSocket);
    let [first, second] = ["192.0.2.1", "127.0.0.1, 198.51.100.1"].map(|from| through_a_proxy(&door, Some(from)));
    let (ann, _bea) = (first.join("ann", "").await, second.join("bea", "").await);
    assert_eq!(first.connect().await.closed().await.0, Busy);
    server.ctl("ban 192.0.2.1");
    assert_eq!(ann.closed().await.0, Banned);
    assert_eq!(address_of(&server, "bea"), "198.51.100.1:0");
}

#[tokio::test]
async fn behind_an_unnamed_proxy_nobody_is_local_or_escapes_the_limits_or_shares_a_ban() {
    let (server, door) =
        Door::start(Setup::empty_world().set("network.connections_per_address", 2), Transport::WebSocket);
    let _ann = through_a_proxy(&door, None).join("ann", "").await;
    let _bea = through_a_proxy(&door, Some("192.0.2.1")).join("bea", "").await;
    assert_eq!(through_a_proxy(&door, Some("192.0.2.2")).connect().await.closed().await.0, Busy);
    let local = door.join("cal", "").await;
    assert!(address_of(&server, "cal").starts_with("127.0.0.1:"));

    assert!(server.try_ctl("ban 0.0.0.0:0").stderr.contains("http.proxies"));
    server.ctl("ban 127.0.0.1");
    assert_eq!(local.closed().await.0, Banned);
    assert_eq!(["ann", "bea"].map(|name| address_of(&server, name)), ["0.0.0.0:0"; 2]);
}

#[tokio::test]
async fn a_join_that_was_signed_for_one_server_is_no_good_at_another() {
    let [(_one, at_one), (_other, mut at_other)] =
        [(); 2].map(|()| Door::start(Setup::empty_world(), Transport::WebSocket));
    // As the first would pass on the second's challenge and its client's answer, under its own name.
    (at_other.binding, at_other.headers) = (at_one.binding, Some(vec![("host", at_one.page.to_string())]));
    let answer = answer(&at_other, "ann", |_| {}).await;
    let is_refused =
        matches!(&answer, ServerMessage::Goodbye { reason: ProtocolError, text } if text.contains("public_url"));
    assert!(is_refused, "{answer:?}");
}

#[tokio::test]
async fn a_secret_stands_for_its_own_key_and_only_on_websocket() {
    let showing = |secret| {
        move |join: &mut Join| (join.features, join.public_key, join.signature) = (Features::SECRET, secret, [0; 64])
    };
    let (_server, door) = Door::start(Setup::empty_world(), Transport::WebSocket);
    let _signed = door.join("ann", "").await;
    let mut public_key = [0; 32];
    let same = answer(&door, "ann", |join| {
        public_key = join.public_key;
        showing(SEED)(join);
    });
    assert!(matches!(same.await, ServerMessage::Welcome { .. }));
    assert!(matches!(
        answer(&door, "ann", showing(public_key)).await,
        ServerMessage::Goodbye { reason: NameTaken, .. }
    ));

    let (_server, door) = Door::start(Setup::empty_world(), Transport::Quic);
    assert!(matches!(answer(&door, "ann", showing(SEED)).await, ServerMessage::Goodbye { reason: ProtocolError, .. }));
}
