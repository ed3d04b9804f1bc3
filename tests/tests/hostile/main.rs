//! Clients that misbehave are each refused or dropped, and those who play notice nothing.
//!
//! `HOSTILE_BOTS` sets how many bots play meanwhile, and how many clients misbehave in each way. `--nocapture` shows the
//! server's memory.

mod proxies;
mod raw;
mod stubborn;

use std::net::UdpSocket;

use coldflame_protocol::CloseReason::{self, *};
use coldflame_protocol::message::{ClientMessage, preamble};
use coldflame_protocol::{Action, AssetId, VERSION};
use coldflame_tests::{DEADLINE, Process, Server, Setup, Signal, eventually};
use futures_util::SinkExt;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use raw::{Door, Raw, Transport, WINDOW_BYTES, Wire, encoded};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

const PASSWORD: &str = "right";

/// A connection's state and its full receive window, with room to spare.
#[cfg(target_os = "linux")]
const KIB_PER_CULPRIT: u64 = 256;

/// The allocator takes memory in huge pages, for each thread.
#[cfg(target_os = "linux")]
const ALLOCATOR_SLACK_KIB: u64 = 32 * 1024;

/// The clients that misbehave in each way at once.
const WAVE: u64 = 12;

/// A length of 2⁶⁴ − 1.
const ENDLESS: [u8; 9] = [253, 255, 255, 255, 255, 255, 255, 255, 255];

#[derive(Clone, Copy, Debug)]
enum Misdeed {
    NeverSpeaks,
    StopsHalfway,
    SendsGarbage,
    ClaimsAnEndlessMessage,
    ClaimsAnEndlessName,
    ActsBeforeJoining,
    ForgesItsSignature,
    GuessesThePassword,
    HidesAnEscapeInItsName,
    JoinsTwice,
    ClaimsAnEndlessAction,
    FloodsActions,
    FloodsUnknownMessages,
    FloodsFetches,
    FloodsStreamsAndDatagrams,
    FloodsPongs,
    SendsText,
    SendsAHugeMessage,
}

const MISDEEDS: [(Misdeed, CloseReason); 14] = [
    (Misdeed::NeverSpeaks, TimedOut),
    (Misdeed::StopsHalfway, TimedOut),
    (Misdeed::SendsGarbage, ProtocolError),
    (Misdeed::ClaimsAnEndlessMessage, ProtocolError),
    (Misdeed::ClaimsAnEndlessName, ProtocolError),
    (Misdeed::ActsBeforeJoining, ProtocolError),
    (Misdeed::ForgesItsSignature, ProtocolError),
    (Misdeed::GuessesThePassword, WrongPassword),
    (Misdeed::HidesAnEscapeInItsName, BadName),
    (Misdeed::JoinsTwice, ProtocolError),
    (Misdeed::ClaimsAnEndlessAction, ProtocolError),
    (Misdeed::FloodsActions, Flooding),
    (Misdeed::FloodsUnknownMessages, Flooding),
    (Misdeed::FloodsFetches, Flooding),
];

const QUIC_MISDEEDS: &[(Misdeed, CloseReason)] = &[(Misdeed::FloodsStreamsAndDatagrams, TimedOut)];

const WEBSOCKET_MISDEEDS: &[(Misdeed, CloseReason)] = &[
    (Misdeed::FloodsPongs, Flooding),
    (Misdeed::SendsText, ProtocolError),
    (Misdeed::SendsAHugeMessage, ProtocolError),
];

fn garbage(random: &mut StdRng, length: usize) -> Vec<u8> {
    random.random_iter().take(length).collect()
}

async fn sending(mut raw: Raw, bytes: &[u8]) -> Raw {
    raw.write(bytes).await;
    raw
}

async fn flooding(mut raw: Raw, bytes: &[u8]) -> Raw {
    let burst = bytes.repeat(1000);
    while raw.write(&burst).await {}
    raw
}

async fn sending_messages(mut raw: Raw, message: Message, count: usize) -> Raw {
    let Wire::WebSocket(socket) = &mut raw.wire else { panic!("it is no WebSocket") };
    for _ in 0..count {
        socket.feed(message.clone()).await.unwrap();
    }
    socket.flush().await.unwrap();
    raw
}

async fn commit(misdeed: Misdeed, door: &Door, seed: u64) -> Raw {
    let (name, mut random) = (format!("{misdeed:?}-{seed}"), StdRng::seed_from_u64(seed));
    let action =
        encoded(&ClientMessage::Act { epoch: 1, number: 1, action: Action::Chat("spam".into()), shown_tick: None });
    let joining = async |name: &str, password: &str, change: fn(&mut [u8; 64])| {
        let (raw, mut join) = door.greet(name, password).await;
        change(&mut join.signature);
        let bytes = encoded(&ClientMessage::Join(join));
        (sending(raw, &bytes).await, bytes)
    };
    let greeted = async || door.greet(&name, PASSWORD).await.0;
    match misdeed {
        Misdeed::NeverSpeaks => door.connect().await,
        Misdeed::StopsHalfway => sending(door.connect().await, &[preamble(VERSION), vec![200, 1]].concat()).await,
        Misdeed::SendsGarbage => sending(door.connect().await, &garbage(&mut random, 4096)).await,
        Misdeed::ClaimsAnEndlessMessage => sending(greeted().await, &ENDLESS).await,
        Misdeed::ClaimsAnEndlessName => sending(greeted().await, &[&[10, 1], &ENDLESS[..]].concat()).await,
        Misdeed::ActsBeforeJoining => sending(greeted().await, &action).await,
        Misdeed::ForgesItsSignature => joining(&name, PASSWORD, |signature| signature[0] ^= 1).await.0,
        Misdeed::GuessesThePassword => joining(&name, "wrong", |_| {}).await.0,
        Misdeed::HidesAnEscapeInItsName => joining("\u{1b}[2Jann", PASSWORD, |_| {}).await.0,
        Misdeed::JoinsTwice => {
            let (raw, join) = joining(&name, PASSWORD, |_| {}).await;
            sending(raw, &join).await
        }
        Misdeed::ClaimsAnEndlessAction => sending(door.join(&name, PASSWORD).await, &ENDLESS).await,
        Misdeed::FloodsActions => flooding(door.join(&name, PASSWORD).await, &action).await,
        Misdeed::FloodsUnknownMessages => flooding(door.join(&name, PASSWORD).await, &[1, 99]).await,
        Misdeed::FloodsFetches => {
            let fetch = encoded(&ClientMessage::Fetch { id: AssetId::default(), offset: u64::MAX });
            sending(door.join(&name, PASSWORD).await, &fetch.repeat(100)).await
        }
        Misdeed::FloodsPongs => {
            sending_messages(door.connect().await, Message::Pong(vec![0; 125].into()), 50_000).await
        }
        Misdeed::SendsText => sending_messages(greeted().await, Message::text("hello"), 1).await,
        Misdeed::SendsAHugeMessage => sending(greeted().await, &[0; 20_000]).await,
        Misdeed::FloodsStreamsAndDatagrams => {
            let (raw, junk) = (door.connect().await, garbage(&mut random, 1000));
            let Wire::Quic(connection, ..) = &raw.wire else { panic!("it is no QUIC connection") };
            for _ in 0..100 {
                connection.send_datagram_wait(junk.clone().into()).await.ok();
            }
            let mut opened = Vec::new();
            while let Ok(mut stream) = connection.open_uni().await {
                stream.write_all(&junk.repeat(6)).await.ok();
                opened.push(stream);
            }
            assert!(opened.len() <= 4, "the server let it open {} streams", opened.len());
            raw
        }
    }
}

fn wait_for_players(server: &Server, count: u64) {
    eventually("the count of players", || (server.status()["players"] == count).then_some(()));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_misdeed_over_quic_gets_its_answer_while_bots_play_on() {
    commit_all(Transport::Quic, &[&MISDEEDS, QUIC_MISDEEDS].concat()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_misdeed_over_websocket_gets_its_answer_while_bots_play_on() {
    commit_all(Transport::WebSocket, &[&MISDEEDS, WEBSOCKET_MISDEEDS].concat()).await;
}

async fn commit_all(transport: Transport, misdeeds: &[(Misdeed, CloseReason)]) {
    let bots = std::env::var("HOSTILE_BOTS").map_or(4, |count| count.parse().expect("HOSTILE_BOTS is a number"));
    let (mut server, door) =
        Door::start(Setup::default_world().set("server.password", PASSWORD).set("network.threads", 2), transport);
    let line = format!("swarm --clients {bots} --for 1h --json --password {PASSWORD}");
    let mut swarm = Process::start(&mut match transport {
        Transport::Quic => server.stub(&line),
        Transport::WebSocket => server.websocket_stub(&line),
    });
    wait_for_players(&server, bots);
    #[cfg(target_os = "linux")]
    let before = coldflame_tests::Memory::of(server.process.id());

    // In waves that stay under the limits on pending handshakes and requests, past which a refusal has no reason of its own.
    for first in (0..bots).step_by(WAVE as usize) {
        let mut culprits = JoinSet::new();
        let (stray, mut random) = (UdpSocket::bind("127.0.0.1:0").unwrap(), StdRng::seed_from_u64(first));
        for seed in first..bots.min(first + WAVE) {
            for &(misdeed, reason) in misdeeds {
                let door = door.clone();
                culprits.spawn(async move {
                    let (given, words) = commit(misdeed, &door, seed).await.closed().await;
                    assert!(given == reason && !words.is_empty(), "{misdeed:?} was told {given}: {words}");
                });
            }
            // Bytes that are not QUIC, and some that start as its first packet does.
            for start in [&[][..], &[0xc0, 0, 0, 0, 1, 8]].repeat(5) {
                stray.send_to(&[start, &garbage(&mut random, 1200)].concat(), door.address).unwrap();
            }
        }
        timeout(DEADLINE, culprits.join_all()).await.expect("each one is dropped");
        wait_for_players(&server, bots);
    }
    #[cfg(target_os = "linux")]
    {
        let after = coldflame_tests::Memory::of(server.process.id());
        println!("with {bots} bots: {before:?}\nafter the hostile clients: {after:?}");
        // Those of one wave are there at once. What an earlier wave held has to be free by then.
        let allowed_kib = ALLOCATOR_SLACK_KIB + bots.min(WAVE) * misdeeds.len() as u64 * KIB_PER_CULPRIT;
        assert!(after.peak_kib <= before.peak_kib + allowed_kib, "{before:?} became {after:?}");
    }

    swarm.signal(Signal::INT);
    let report: serde_json::Value = serde_json::from_str(swarm.finish().success().lines().last().unwrap()).unwrap();
    assert_eq!(["joined", "dropped", "divergences"].map(|key| report[key].as_u64()), [Some(bots), Some(0), Some(0)]);
    assert!(report["checksums_verified"].as_u64() > Some(bots));
    let finished = server.terminate();
    assert!(finished.status.success() && !finished.stderr.contains("panicked"), "{finished:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_kick_gives_its_reason_when_the_connection_can_take_no_more() {
    for transport in [Transport::Quic, Transport::WebSocket] {
        let (server, door) = Door::start(Setup::empty_world(), transport);
        let ann = door.join("ann", "").await;
        // WebSocket's window is full by the end of this, as nothing answers its pings.
        server.ctl_lines(&"spawn _ post 5 5\n".repeat(3000));
        if let Wire::Quic(connection, ..) = &ann.wire {
            eventually("its window to fill", || (connection.stats().udp_rx.bytes > WINDOW_BYTES.into()).then_some(()));
        }
        server.ctl("kick ann you read nothing");
        let closed = timeout(DEADLINE, ann.closed()).await.unwrap();
        assert_eq!(closed, (Kicked, "an operator kicked you: you read nothing".into()));
    }
}

#[tokio::test]
async fn a_client_that_never_reads_is_dropped_though_its_backlog_overflows() {
    let (server, door) = Door::start(Setup::empty_world(), Transport::Quic);
    server.ctl_lines(&"spawn _ jitterer 0 0\n".repeat(400));
    let closed = timeout(DEADLINE, door.join("ann", "").await.closed()).await;
    assert_eq!(closed.expect("it is still connected").0, TooSlow);
}

#[tokio::test]
async fn a_websocket_that_never_reads_is_dropped_whether_or_not_it_talks() {
    let (server, door) = Door::start(Setup::empty_world(), Transport::WebSocket);
    server.ctl_lines(&"spawn _ jitterer 0 0\n".repeat(400));
    let (mut talker, silent) = (door.join("ann", "").await, door.join("bea", "").await);
    let talking = async {
        while talker.write(&encoded(&ClientMessage::Away { milliseconds: 0 })).await {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    };
    timeout(DEADLINE, talking).await.expect("it is still connected");
    assert_eq!([talker.closed().await.0, silent.closed().await.0], [TooSlow, TimedOut]);
}
