//! The library against a scripted server, for what a real one would not do on cue.

mod mock;

use std::time::Duration;

use coldflame_stub::protocol::frame::Record;
use coldflame_stub::protocol::message::{ClientMessage, ServerMessage};
use coldflame_stub::protocol::{
    Action, Change, CloseReason, EntityId, Heading, NoticeKind, Refusal, VERSION, encode_datagram,
};
use coldflame_stub::{ActError, Client, Error, Impairment, Options, Status, Update};
use mock::{Mock, PLAYER, checksum, frame, new_key, soon};
use quinn::ConnectionError;

async fn next_matching(client: &mut Client, wanted: impl Fn(&Update) -> bool) -> Result<Update, Error> {
    loop {
        let update = soon(client.next()).await?;
        if wanted(&update) {
            return Ok(update);
        }
    }
}

/// The client's error, from a server that it must not have said a word to.
async fn refusal(mock: &Mock, options: Options) -> Error {
    tokio::select! {
        result = soon(Client::connect(options)) => result.unwrap_err(),
        _ = mock.accept(VERSION) => panic!("the client spoke to the wrong server"),
    }
}

#[tokio::test]
async fn a_key_that_changes_after_first_use_is_refused() {
    let (mut mock, dir) = (Mock::start(), tempfile::tempdir().unwrap());
    let options = mock.unpinned().identity_dir(dir.path());
    assert!(mock.joined(options.clone()).await.0.welcome().first_use);
    assert!(!mock.joined(options.clone()).await.0.welcome().first_use);

    let other = new_key();
    mock.present(&other, &other.signing_key);
    assert!(matches!(refusal(&mock, options).await, Error::WrongServer { known_at: Some((_, 1)), .. }));
}

#[tokio::test]
async fn a_copy_of_the_certificate_is_no_use_without_its_key() {
    let (mut mock, dir) = (Mock::start(), tempfile::tempdir().unwrap());
    mock.present(&new_key(), &new_key().signing_key);
    for options in [mock.options(), mock.unpinned().identity_dir(dir.path())] {
        assert!(refusal(&mock, options).await.to_string().contains("BadSignature"));
    }
    assert!(!dir.path().join("known_servers").exists());
}

#[tokio::test]
async fn a_wrong_version_names_both() {
    let mock = Mock::start();
    let (result, _visitor) = soon(async { tokio::join!(Client::connect(mock.options()), mock.accept(7)) }).await;
    assert_eq!(
        result.unwrap_err().to_string(),
        "the server speaks protocol version 7 and this client version 1; upgrade the client"
    );
}

#[tokio::test]
async fn a_divergence_is_counted_and_healed() {
    let mock = Mock::start();
    let (mut client, mut visitor) = mock.joined(mock.options()).await;
    client.corrupt_replica();
    visitor.frame(&[checksum()]).await;
    visitor.frame(&[checksum()]).await;
    next_matching(&mut client, |update| matches!(update, Update::Diverged(_))).await.unwrap();
    assert_eq!(visitor.receive().await, ClientMessage::Resync { epoch: 1 });

    visitor.fresh_view(2).await;
    soon(client.wait_until(|replica| replica.epoch() == 2)).await.unwrap();
    assert_eq!((client.stats().divergences, client.stats().checksums_verified), (1, 2));
    assert_eq!(client.replica().entities().len(), 1);
}

#[tokio::test]
async fn answers_and_chat_are_heard_between_a_divergence_and_the_fresh_view_and_after_it() {
    let mock = Mock::start();
    let (mut client, mut visitor) = mock.joined(mock.options()).await;
    let numbers = [(); 3].map(|()| client.act(Action::Whistle).unwrap());
    let messages = |number| {
        [Record::Answer { number, outcome: Ok("") }, Record::Notice { kind: NoticeKind::Chat, from: "", text: "hi" }]
    };
    visitor.frame(&[&[Record::Leave { id: EntityId(99) }][..], &messages(numbers[0])].concat()).await;
    visitor.frame(&messages(numbers[1])).await;
    visitor.fresh_view(2).await;
    visitor.frame(&messages(numbers[2])).await;
    let (mut answers, mut lines) = (Vec::new(), 0);
    while answers.len() < numbers.len() {
        let Update::Frame(frame) = soon(client.next()).await.unwrap() else { continue };
        for change in frame.changes {
            match change {
                Change::Answer { number, outcome } => answers.push((number, outcome)),
                Change::Notice { .. } => lines += 1,
                _ => {}
            }
        }
    }
    assert_eq!((answers, lines), (numbers.map(|number| (number, Ok(None))).into(), 3));
}

#[tokio::test]
async fn it_comes_back_after_a_shutdown_but_not_after_a_kick() {
    let mock = Mock::start();
    let (mut client, visitor) = mock.joined(mock.options()).await;
    let unanswered = client.act(Action::Stop).unwrap();
    visitor.connection.close(u8::from(CloseReason::Shutdown).into(), b"back soon");
    next_matching(&mut client, |update| matches!(update, Update::Disconnected(_))).await.unwrap();
    assert_eq!((client.status(), client.act(Action::Stop)), (Status::Reconnecting, Err(ActError::NotConnected)));

    let mut visitor = soon(mock.admit()).await;
    assert_eq!(soon(client.answer(unanswered)).await, Ok(Err(Refusal::OutcomeUnknown)));
    assert_eq!(client.stats().reconnects, 1);

    visitor.send(ServerMessage::Goodbye { reason: CloseReason::Kicked, text: "rude".into() }).await;
    let error = next_matching(&mut client, |update| matches!(update, Update::Disconnected(_))).await.unwrap_err();
    assert_eq!((error.close_reason(), client.status()), (Some(CloseReason::Kicked), Status::Ended));
}

#[tokio::test]
async fn a_session_moves_to_a_new_address_and_outlives_an_outage() {
    let mock = Mock::start();
    let (mut client, mut visitor) = mock.joined(mock.options()).await;
    let old_port = client.local_address().unwrap().port();
    client.rebind().unwrap();
    client.act(Action::Stop).unwrap();
    visitor.receive().await;
    let new_port = client.local_address().unwrap().port();
    assert_ne!(new_port, old_port);
    assert_eq!(visitor.connection.remote_address().port(), new_port);

    client.impair(Impairment::outage());
    let (number, heard) = (client.act(Action::Whistle).unwrap(), client.stats().down_packets);
    visitor.frame(&[Record::Answer { number, outcome: Ok("") }]).await;
    assert!(tokio::time::timeout(Duration::from_millis(200), client.answer(number)).await.is_err());
    assert_eq!(client.stats().down_packets, heard);
    client.impair(Impairment::default().loss(0.2).round_trip(Duration::from_millis(20)).reorder(0.3));
    assert_eq!(soon(client.answer(number)).await, Ok(Ok(None)));
    assert!(matches!(visitor.receive().await, ClientMessage::Act { action: Action::Whistle, .. }));
    assert_eq!(client.stats().reconnects, 0);
}

#[tokio::test]
async fn a_frame_in_a_datagram_need_not_wait_for_the_stream() {
    let mock = Mock::start();
    let (mut client, visitor) = mock.joined(mock.options()).await;
    let number = client.act(Action::Whistle).unwrap();
    let answer = frame(&[Record::Answer { number, outcome: Err(Refusal::NotACoach) }]);
    visitor.connection.send_datagram(encode_datagram(1, 1, &answer).into()).unwrap();
    assert_eq!(soon(client.answer(number)).await, Ok(Err(Refusal::NotACoach)));
    assert_eq!(client.unanswered(), 0);
}

#[tokio::test]
async fn a_game_that_does_not_poll_holds_the_server_back_and_loses_nothing() {
    const FRAMES: u64 = 400;
    let mock = Mock::start();
    let (mut client, mut visitor) = mock.joined(mock.options()).await;
    let (text, mut sent) = ("x".repeat(30_000), 0);
    let all = frame(&[Record::Notice { kind: NoticeKind::Chat, from: "", text: &text }]).repeat(FRAMES as usize);
    let view = visitor.view.as_mut().unwrap();
    // A slow machine can only make this end earlier.
    while sent < all.len()
        && let Ok(written) = tokio::time::timeout(Duration::from_millis(300), view.write(&all[sent..])).await
    {
        sent += written.unwrap();
    }
    assert!(sent < 2_000_000, "{sent} bytes were let in");

    let catching_up = client.wait_until(|replica| replica.tick() == 101 + FRAMES);
    let (written, caught_up) = soon(async { tokio::join!(view.write_all(&all[sent..]), catching_up) }).await;
    assert_eq!((written, caught_up), (Ok(()), Ok(())));
}

#[tokio::test]
async fn a_broken_view_stream_ends_the_client_with_the_cause() {
    let mock = Mock::start();
    let (mut client, mut visitor) = mock.joined(mock.options()).await;
    visitor.view.as_mut().unwrap().write_all(&[252, 0, 0, 0, 127]).await.unwrap();
    assert!(matches!(next_matching(&mut client, |_| false).await, Err(Error::Protocol(_))));
}

#[tokio::test]
async fn actions_are_bounded_in_size_and_number() {
    let mock = Mock::start();
    let (mut client, _visitor) = mock.joined(mock.options()).await;
    assert_eq!(client.act(Action::Chat("x".repeat(3000))), Err(ActError::TooLong));
    assert_eq!((0..1000).find_map(|_| client.act(Action::Stop).err()), Some(ActError::Backlog));
}

#[tokio::test]
async fn a_game_loop_predicts_its_walk_and_is_corrected() {
    let mock = Mock::start();
    let options = mock.options();
    let game = std::thread::spawn(|| {
        let mut client = Client::connect_blocking(options).unwrap();
        let mut draw_until = |action: Action, condition: fn(f64) -> bool| {
            client.act(action).unwrap();
            while !condition(client.predicted_position().unwrap()[0]) {
                while client.poll().unwrap().is_some() {}
                std::thread::sleep(Duration::from_millis(16));
            }
        };
        draw_until(Action::Walk(Heading(0)), |x| x > 0.1);
        draw_until(Action::Whistle, |x| x.abs() < 0.001);
        client.leave_blocking();
    });

    let mut visitor = soon(mock.admit()).await;
    let ClientMessage::Act { number, .. } = visitor.receive().await else { panic!("no walk") };
    assert!(matches!(visitor.receive().await, ClientMessage::Act { action: Action::Whistle, .. }));
    visitor.frame(&[Record::Answer { number, outcome: Err(Refusal::Paused) }]).await;
    assert!(matches!(soon(visitor.connection.closed()).await, ConnectionError::ApplicationClosed(_)));
    game.join().unwrap();
}

#[tokio::test]
async fn a_client_moves_to_the_world_that_it_is_sent_to_and_pins_nothing_new() {
    let (forest, caves, dir) = (Mock::start(), Mock::start(), tempfile::tempdir().unwrap());
    let (mut client, mut visitor) = forest.joined(forest.unpinned().identity_dir(dir.path())).await;
    while client.poll().unwrap().is_some() {}
    visitor.send(caves.invitation("caves")).await;
    let _visitor = soon(caves.admit()).await;

    let Update::Moved(to) = soon(client.next()).await.unwrap() else { panic!("it has not moved") };
    assert_eq!((to.world, to.address), ("caves".into(), caves.address()));
    assert!(
        matches!(soon(client.next()).await, Ok(Update::Joined(welcome)) if !welcome.first_use && welcome.world_name == "glade")
    );
    let Update::Frame(frame) = soon(client.next()).await.unwrap() else { panic!("no view") };
    assert!(matches!(frame.changes[..], [Change::Left(_), .., Change::Entered(PLAYER)]), "the id is another's");
    assert_eq!(std::fs::read_to_string(dir.path().join("known_servers")).unwrap().lines().count(), 1);
    assert_eq!(client.stats().reconnects, 0);
}

#[tokio::test]
async fn a_client_refuses_a_world_whose_key_is_not_the_one_vouched_for() {
    let (forest, mut caves, key) = (Mock::start(), Mock::start(), new_key());
    let ((mut client, mut visitor), invitation) = (forest.joined(forest.options()).await, caves.invitation("caves"));
    caves.present(&key, &key.signing_key);
    visitor.send(invitation).await;
    tokio::select! {
        ended = soon(client.wait_until(|_| false)) => assert!(matches!(ended, Err(Error::WrongServer { .. }))),
        _ = caves.admit() => panic!("it joined"),
    }
}

#[tokio::test]
async fn a_client_whose_new_world_is_silent_asks_the_one_that_it_came_from() {
    let (forest, caves) = (Mock::start(), Mock::start());
    let (mut client, mut visitor) = forest.joined(forest.options()).await;
    visitor.send(caves.invitation("caves")).await;
    let _visitor = soon(forest.admit()).await;
    let mut addresses = Vec::new();
    while addresses.len() < 2 {
        if let Update::Moved(to) = soon(client.next()).await.unwrap() {
            addresses.push(to.address);
        }
    }
    assert_eq!(addresses, [caves.address(), forest.address()]);
}
