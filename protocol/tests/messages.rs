//! The control stream and the one-byte sets, held to their exact bytes.

mod support;

use coldflame_protocol::limits::TICKET_BYTES_MAX;
use coldflame_protocol::message::{
    ClientMessage, Destination, Features, Join, MessageBuffer, ServerMessage, join_statement, preamble,
};
use coldflame_protocol::{
    Action, AssetId, CloseReason, Heading, NoticeKind, Pose, Refusal, RemovalCause, TorchMode, VERSION,
};
use serde_json::Value;
use support::{array, bytes, cases, entity, fixture, member, number, text};

fn action(json: &Value) -> Action {
    match json["kind"].as_str() {
        Some("walk") => Action::Walk(Heading(number(&json["heading"]))),
        Some("stop") => Action::Stop,
        Some("use") => Action::Use(entity(&json["entity"])),
        Some("inspect") => Action::Inspect(entity(&json["entity"])),
        Some("whistle") => Action::Whistle,
        Some("attack") => Action::Attack(entity(&json["entity"])),
        Some("recruit") => Action::Recruit(entity(&json["entity"])),
        Some("chat") => Action::Chat(text(&json["text"]).into()),
        _ => Action::Unknown(number(&json["kind"])),
    }
}

fn client_message(json: &Value) -> ClientMessage {
    match text(&json["kind"]) {
        "join" => {
            let mut join = Join::new(text(&json["name"]).into(), array(&json["public_key"]), array(&json["signature"]));
            (join.character, join.password) = (text(&json["character"]).into(), text(&json["password"]).into());
            join.ticket = json["ticket"].as_str().unwrap_or_default().into();
            ClientMessage::Join(Box::new(join))
        }
        "act" => ClientMessage::Act {
            epoch: number(&json["epoch"]),
            number: number(&json["number"]),
            action: action(&json["action"]),
            shown_tick: json["action"]["tick"].as_u64(),
        },
        "resync" => ClientMessage::Resync { epoch: number(&json["epoch"]) },
        "ping" => ClientMessage::Ping { token: number(&json["token"]) },
        "away" => ClientMessage::Away { milliseconds: number(&json["milliseconds"]) },
        other => panic!("no client message {other}"),
    }
}

fn server_message(json: &Value) -> ServerMessage {
    let field = |key: &str| text(&json[key]).to_owned();
    match text(&json["kind"]) {
        "challenge" => ServerMessage::Challenge { nonce: array(&json["nonce"]) },
        "welcome" => ServerMessage::Welcome {
            server_name: field("server_name"),
            player_name: field("player_name"),
            world: field("world"),
        },
        "goodbye" => {
            ServerMessage::Goodbye { reason: member(&json["reason"], CloseReason::from_name), text: field("text") }
        }
        "pong" => ServerMessage::Pong { token: number(&json["token"]), clock_us: number(&json["clock_us"]) },
        "move" => {
            let [fingerprint, hash] = ["fingerprint", "certificate_hash"].map(|key| array(&json[key]));
            ServerMessage::Move(Box::new(Destination::new(field("world"), field("address"), fingerprint, hash)))
        }
        "introduction" => {
            assert_eq!(json["features"], 0b1011);
            let features = Features::SCHEMA.with(Features::DENSE_TURNS).with(Features::LATE_ANSWERS);
            ServerMessage::Introduction { features, world_name: field("world_name") }
        }
        other => panic!("no server message {other}"),
    }
}

fn holding(bytes: &[u8]) -> MessageBuffer {
    let mut buffer = MessageBuffer::default();
    buffer.receive(bytes);
    buffer
}

#[test]
fn client_messages_have_their_exact_bytes() {
    for case in cases(&fixture("messages"), "client") {
        let (message, mut encoded) = (client_message(&case["message"]), Vec::new());
        message.encode(&mut encoded);
        assert_eq!(hex::encode(&encoded), case["hex"], "{case}");
        assert_eq!(holding(&encoded).client_message(), Ok(Some(message)));
    }
}

#[test]
fn server_messages_have_their_exact_bytes() {
    for case in cases(&fixture("messages"), "server") {
        let (message, mut encoded) = (server_message(&case["message"]), Vec::new());
        message.encode(&mut encoded);
        assert_eq!(hex::encode(&encoded), case["hex"], "{case}");
        assert_eq!(holding(&encoded).server_message(), Ok(Some(message)));
    }
}

#[test]
fn messages_of_a_later_release_are_read_as_far_as_they_are_known() {
    let fixture = fixture("messages");
    for case in cases(&fixture, "later_client") {
        let mut buffer = holding(&bytes(&case["hex"]));
        assert_eq!(buffer.client_message(), Ok(Some(client_message(&case["message"]))), "{case}");
        assert_eq!(buffer.client_message(), Ok(None), "{case}");
    }
    for case in cases(&fixture, "later_server") {
        let mut buffer = holding(&bytes(&case["hex"]));
        assert_eq!(buffer.server_message(), Ok(Some(server_message(&case["message"]))), "{case}");
        assert_eq!(buffer.server_message(), Ok(None), "{case}");
    }
}

#[test]
fn invalid_messages_are_refused() {
    for case in cases(&fixture("messages"), "invalid_server") {
        assert!(holding(&bytes(&case["hex"])).server_message().is_err(), "{case}");
    }
}

#[test]
fn the_handshake_has_its_exact_bytes() {
    let fixture = fixture("messages");
    assert_eq!(hex::encode(preamble(VERSION)), fixture["preamble"]["hex"]);
    assert_eq!(holding(&preamble(VERSION)).preamble(), Ok(Some(number(&fixture["preamble"]["version"]))));
    assert_eq!(holding(b"coldflame\x02\x01").preamble(), Ok(Some(258)));
    assert_eq!(holding(b"coldflame\x02").preamble(), Ok(None));
    assert!(holding(b"GET").preamble().is_err());

    let case = &fixture["join_statement"];
    let statement = join_statement(&array(&case["binding"]), &array(&case["nonce"]), text(&case["name"]));
    assert_eq!(hex::encode(statement), case["hex"]);
}

#[test]
fn unsigned_numbers_take_their_shortest_form() {
    for case in cases(&fixture("values"), "uint") {
        let (message, mut encoded) = (ClientMessage::Ping { token: number(&case["value"]) }, Vec::new());
        message.encode(&mut encoded);
        assert_eq!(hex::encode(&encoded[2..]), case["hex"]);
        assert_eq!(holding(&encoded).client_message(), Ok(Some(message)));
    }
}

#[test]
fn one_byte_sets_keep_their_codes_and_names() {
    fn hold<T: Copy + From<u8> + Into<u8>>(key: &str, name: fn(T) -> &'static str) {
        let fixture = fixture("values");
        for code in 0..=u8::MAX {
            assert_eq!(name(code.into()), cases(&fixture, key).get(usize::from(code)).map_or("unknown", text));
            assert_eq!(T::from(code).into(), code);
        }
    }
    hold("refusals", Refusal::name);
    hold("close_reasons", CloseReason::name);
    hold("removal_causes", RemovalCause::name);
    hold("torch_modes", TorchMode::name);
    hold("poses", Pose::name);
    hold("notice_kinds", NoticeKind::name);

    let temporary = (0..=u8::MAX).map(CloseReason::from).filter(|reason| reason.is_temporary()).map(CloseReason::name);
    assert_eq!(Value::from_iter(temporary), fixture("values")["temporary_close_reasons"]);
}

#[test]
fn only_a_join_has_room_for_the_longest_ticket() {
    let mut join = Join::new("ann".into(), [1; 32], [2; 64]);
    (join.password, join.ticket) = ("p".repeat(1000), "t".repeat(TICKET_BYTES_MAX));
    let (message, mut encoded) = (ClientMessage::Join(Box::new(join)), Vec::new());
    message.encode(&mut encoded);
    let mut buffer = holding(&encoded.repeat(2));
    assert_eq!(buffer.client_message(), Ok(Some(message)));
    assert!(buffer.client_message().is_err());
}

#[test]
fn fetches_assets_and_the_page_of_a_move_have_their_exact_bytes() {
    let (id, id_hex) = (AssetId([0xaa; 32]), "aa".repeat(32));
    let (fetch, mut encoded) = (ClientMessage::Fetch { id, offset: 16_384 }, Vec::new());
    fetch.encode(&mut encoded);
    assert_eq!(hex::encode(&encoded), format!("2406{id_hex}fb0040"));
    assert_eq!(holding(&encoded).client_message(), Ok(Some(fetch)));

    let mut there = Destination::new("a".into(), ":1".into(), id.0, id.0);
    there.page = ":2".into();
    for (message, hex) in [
        (ServerMessage::Asset { id, offset: 1, total: 3, bytes: vec![8, 9] }, format!("2607{id_hex}0103020809")),
        (ServerMessage::Move(Box::new(there)), format!("49050161023a31{id_hex}{id_hex}023a32")),
    ] {
        let mut encoded = Vec::new();
        message.encode(&mut encoded);
        assert_eq!(hex::encode(&encoded), hex);
        assert_eq!(holding(&encoded).server_message(), Ok(Some(message)));
    }
}
