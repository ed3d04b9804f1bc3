//! A view stream and its datagrams from a hostile server, through to all that a game reads of its replica.
#![no_main]

use coldflame_protocol::component::{Buff, Clock, Health, Light, Name, Sanity, Torch};
use coldflame_protocol::{EntityId, FrameQueue, Replica};

fn look_at(replica: &Replica) {
    for entity in replica.entities() {
        let parts = &entity.components;
        let place = (replica.position(entity), replica.prefab_name(entity.prefab), replica.tags(entity).count());
        let state = (parts.get::<Name>(), parts.get::<Torch>(), parts.get::<Light>(), parts.get::<Health>());
        std::hint::black_box((place, state, parts.get::<Buff>(), replica.components(entity.id)));
    }
    for id in replica.held().map(|held| held.id).chain([EntityId::WORLD]) {
        std::hint::black_box(replica.components(id));
    }
    let phase = replica.private().get::<Clock>().map(|clock| clock.phase(replica.tick()));
    let own = (replica.player(), replica.private().get::<Sanity>(), replica.edge());
    std::hint::black_box((phase, own, replica.obstacles().count()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut queue, mut replica) = (FrameQueue::default(), Replica::default());
    for piece in bytes.chunks(256) {
        if queue.receive_stream(piece).is_err() {
            break;
        }
    }
    queue.receive_datagram(&bytes[bytes.len().saturating_sub(32)..]).ok();
    while let Some(frame) = queue.pop() {
        replica.apply(&frame, &mut Vec::new()).ok();
        look_at(&replica);
    }
});
