//! What holds for all values and all bytes. The seed is fixed, so a failure repeats.

mod support;

use coldflame_protocol::component::{Buff, Clock, Health, Light, Name, Torch};
use coldflame_protocol::frame::{FrameBuilder, Record, records};
use coldflame_protocol::message::{ClientMessage, MessageBuffer, ServerMessage};
use coldflame_protocol::{
    Action, EntityId, Event, FrameQueue, Heading, Motion, Obstacle, Placement, Position, PrefabId, Replica, ViewHeader,
    WALKER_RADIUS, walk,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use support::{bytes, cases, fixture};

const EDGE: u32 = 8000;

/// Numbers of every width, where uniform ones would all be the widest.
fn uint() -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..64u32).prop_map(|(number, shift)| number >> shift)
}

fn id() -> impl Strategy<Value = EntityId> {
    uint().prop_map(EntityId)
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        any::<u8>().prop_map(|angle| Action::Walk(Heading(angle))),
        Just(Action::Stop),
        Just(Action::Whistle),
        id().prop_map(Action::Use),
        id().prop_map(Action::Inspect),
        id().prop_map(Action::Attack),
        id().prop_map(Action::Recruit),
        ".{0,200}".prop_map(Action::Chat),
    ]
}

fn act() -> impl Strategy<Value = ClientMessage> {
    (uint(), uint(), action(), any::<Option<u64>>()).prop_map(|(epoch, number, action, tick)| ClientMessage::Act {
        epoch,
        number,
        shown_tick: tick.filter(|_| action.is_lag_compensated()),
        action,
    })
}

fn placement() -> impl Strategy<Value = Placement> {
    any::<(i32, i32, u16, Option<u8>)>().prop_map(|(x, z, speed, angle)| Placement {
        position: Position { x, z },
        speed,
        heading: angle.map(Heading),
    })
}

fn near(reach: i32) -> impl Strategy<Value = Position> {
    (-reach..=reach, -reach..=reach).prop_map(|(x, z)| Position { x, z })
}

fn obstacles() -> impl Strategy<Value = Vec<Obstacle>> {
    vec((near(EDGE as i32), 0..2000u16).prop_map(|(position, radius)| Obstacle { position, radius }), 0..16)
}

fn is_inside(obstacle: &Obstacle, position: Position) -> bool {
    position.is_nearer_than(u32::from(obstacle.radius + WALKER_RADIUS), obstacle.position)
}

/// Does all that a client would with these bytes.
fn consume(stream: &[u8], datagram: &[u8]) {
    let (mut queue, mut replica) = (FrameQueue::default(), Replica::default());
    let _ = (queue.receive_stream(stream), queue.receive_datagram(datagram));
    while let Some(frame) = queue.pop() {
        let _ = replica.apply(&frame, &mut Vec::new());
        let obstacles: Vec<_> = replica.obstacles().collect();
        for entity in replica.entities() {
            let (all, Placement { position, speed, .. }) = (&entity.components, entity.motion.at(u64::MAX));
            let _ = (all.get::<Name>(), all.get::<Torch>(), all.get::<Light>(), all.get::<Health>(), all.get::<Buff>());
            let _ = (replica.tags(entity).count(), replica.prefab_name(entity.prefab));
            walk(position, Heading(77), speed, replica.edge(), &obstacles);
        }
        let _ = (replica.player(), replica.private().get::<Clock>().map(|clock| clock.phase(frame.tick)));
    }
}

fn consume_messages(bytes: &[u8]) {
    let [mut preamble, mut client, mut server] = [(); 3].map(|()| {
        let mut buffer = MessageBuffer::default();
        buffer.receive(bytes);
        buffer
    });
    let _ = preamble.preamble();
    while let Ok(Some(_)) = client.client_message() {}
    while let Ok(Some(_)) = server.server_message() {}
}

/// The fixtures' bytes under `field`, joined, with some of them changed.
fn mutated(file: &str, key: &str, field: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
    let valid: Vec<u8> = cases(&fixture(file), key).iter().filter_map(|case| case.get(field)).flat_map(bytes).collect();
    vec((any::<Index>(), prop_oneof![any::<u8>(), 250..=255u8, 0..4u8]), 1..6).prop_map(move |edits| {
        let mut bytes = valid.clone();
        edits.into_iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = byte);
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(11999),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn actions_survive_any_cutting_of_the_stream(sent in vec(act(), 1..6), cut in 1..40usize) {
        let (mut stream, mut buffer, mut received) = (Vec::new(), MessageBuffer::default(), Vec::new());
        sent.iter().for_each(|message| message.encode(&mut stream));
        for piece in stream.chunks(cut) {
            buffer.receive(piece);
            received.extend(std::iter::from_fn(|| buffer.client_message().unwrap()));
        }
        prop_assert_eq!(received, sent);
    }

    #[test]
    fn server_messages_round_trip(reason: u8, text in ".{0,300}", token in uint(), clock_us in uint()) {
        for message in [ServerMessage::Goodbye { reason: reason.into(), text }, ServerMessage::Pong { token, clock_us }] {
            let (mut stream, mut buffer) = (Vec::new(), MessageBuffer::default());
            message.encode(&mut stream);
            buffer.receive(&stream);
            prop_assert_eq!(buffer.server_message(), Ok(Some(message)));
        }
    }

    #[test]
    fn frames_survive_any_cutting_of_the_stream(
        (id, prefab, placement) in (id(), any::<u16>(), placement()),
        (components, text, code) in (vec(any::<u8>(), 0..300), ".{0,40}", any::<u8>()),
        (first_frame, ticks, cut) in (uint(), uint(), 1..200usize),
    ) {
        let sent = [
            Record::Private { components: &components },
            Record::Remove { id, cause: code.into() },
            Record::Enter { id, prefab: PrefabId(prefab), placement, components: &components },
            Record::Place { id, placement },
            Record::Turn { id, heading: placement.heading },
            Record::Event { id, event: Event::Speech(text.clone().into()) },
            Record::Answer { number: id.0, outcome: if code < 128 { Err(code.into()) } else { Ok(&text) } },
            Record::Speaker { id, name: &text },
            Record::Notice { kind: code.into(), from: &text, text: &text },
        ];
        let (mut stream, mut builder, mut queue) = (Vec::new(), FrameBuilder::default(), FrameQueue::default());
        ViewHeader { epoch: 1, first_frame, tick: 0, clock_ms: 0 }.encode(&mut stream);
        sent.iter().rev().for_each(|record| builder.push(record));
        builder.finish(ticks, 0, &mut stream);
        stream.chunks(cut).for_each(|piece| queue.receive_stream(piece).unwrap());
        let frame = queue.pop().unwrap();
        prop_assert_eq!((frame.number, frame.tick), (first_frame, ticks));
        prop_assert_eq!(records(&frame.groups).collect::<Result<Vec<_>, _>>().unwrap(), sent);
    }

    #[test]
    fn arbitrary_bytes_never_panic(noise in vec(prop_oneof![any::<u8>(), 0..14u8], 0..200)) {
        consume_messages(&noise);
        consume(&noise, &noise);
        consume(&[&[4, 0, 0, 0, 0], &noise[..]].concat(), &[&[0, 0], &noise[..]].concat());
        prop_assert!(records(&noise).count() <= noise.len());
    }

    #[test]
    fn mutated_bytes_never_panic(
        stream in mutated("view_stream", "steps", "stream"),
        datagram in mutated("view_stream", "steps", "datagram"),
        client in mutated("messages", "client", "hex"),
        server in mutated("messages", "server", "hex"),
        groups in mutated("records", "groups", "hex"),
    ) {
        consume(&stream, &datagram);
        consume_messages(&client);
        consume_messages(&server);
        prop_assert!(records(&groups).count() <= groups.len());
    }

    #[test]
    fn a_walker_never_ends_in_an_obstacle_or_beyond_the_edge(
        mut at in near(EDGE as i32), mut obstacles in obstacles(), angles in vec(any::<u8>(), 8), speed in 0..2000u16,
    ) {
        obstacles.retain(|obstacle| !is_inside(obstacle, at));
        for angle in angles.into_iter().flat_map(|angle| [angle; 8]) {
            at = walk(at, Heading(angle), speed, EDGE, &obstacles);
            prop_assert!(!obstacles.iter().any(|obstacle| is_inside(obstacle, at)));
            prop_assert!(at.x.unsigned_abs().max(at.z.unsigned_abs()) <= EDGE);
        }
    }

    #[test]
    fn a_walker_never_passes_through_a_wall(z in -5000..5000, radius in 0..600u16, angles in vec(-60..60i8, 6), speed: u16) {
        // Each post's clearance overlaps the next one's.
        let post = |index| Obstacle { position: Position { x: 0, z: index * i32::from(radius + WALKER_RADIUS) }, radius };
        let wall: Vec<_> = (-20..=20).map(post).collect();
        let mut at = Position { x: -2000, z };
        for angle in angles.into_iter().flat_map(|angle| [angle; 4]) {
            at = walk(at, Heading(angle.cast_unsigned()), speed >> (radius % 8), EDGE, &wall);
            prop_assert!(at.x < 0);
        }
    }

    #[test]
    fn the_order_of_obstacles_does_not_matter(
        at in near(4000), angle: u8, speed in 0..2000u16,
        (obstacles, shuffled) in obstacles().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
    ) {
        let [one, other] = [obstacles, shuffled].map(|obstacles| walk(at, Heading(angle), speed, EDGE, &obstacles));
        prop_assert_eq!(one, other);
    }

    #[test]
    fn a_free_walk_is_the_motion_that_clients_assume(position in near(EDGE as i32), angle: u8, speed in 0..2000u16) {
        let motion = Motion::new(Placement { position, speed, heading: Some(Heading(angle)) }, 0, EDGE);
        let walked = (0..30).fold(position, |at, _| walk(at, Heading(angle), speed, EDGE, &[]));
        prop_assert_eq!(walked, motion.at(30).position);
    }

    #[test]
    fn the_heading_towards_a_step_is_its_own(from in near(500_000), angle: u8) {
        let (x, z) = Heading(angle).step(100_000);
        prop_assert_eq!(Heading::towards(from, from.offset(x, z, u32::MAX)), Heading(angle));
    }
}
