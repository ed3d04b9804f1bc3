//! What only the replicator's insides can show. The simulator in `tests/tests/replication` tests the rest.

use coldflame_protocol::{FrameQueue, Replica};
use coldflame_sim::{Callbacks, Content};

use super::*;

struct Client {
    player: EntityId,
    viewer: ViewerId,
    queue: FrameQueue,
    replica: Replica,
}

struct Scene {
    world: World,
    replicator: Replicator,
    clients: Vec<Client>,
}

impl Scene {
    fn with(names: &[&str]) -> Self {
        let world = World::new(Content::built_in(), Callbacks::default(), "empty", 1).unwrap();
        let mut scene = Self { replicator: Replicator::new(&world), world, clients: Vec::new() };
        for name in names {
            let player = scene.world.apply(&format!("join {name}").parse().unwrap()).unwrap().entity.unwrap();
            let (viewer, (queue, replica)) =
                (scene.replicator.add_viewer(player, Features::ALL, 0), Default::default());
            scene.clients.push(Client { player, viewer, queue, replica });
        }
        scene
    }

    /// Runs a tick, whose changes `tamper` may falsify. No client may find a divergence.
    fn tick(&mut self, lines: &[&str], tamper: fn(&mut Changes)) {
        lines.iter().for_each(|line| drop(self.world.apply(&self.world.parse(line).unwrap()).unwrap()));
        let mut changes = self.world.advance();
        tamper(&mut changes);
        self.replicator.publish(&self.world, &changes, 0);
        for Client { viewer, queue, replica, .. } in &mut self.clients {
            let Some(packet) = self.replicator.outbox_mut(*viewer).take_packet(0) else { continue };
            if packet.epoch != replica.epoch() {
                *queue = FrameQueue::default();
            }
            queue.receive_stream(&packet.stream).unwrap();
            std::iter::from_fn(|| queue.pop()).for_each(|frame| replica.apply(&frame, &mut Vec::new()).unwrap());
        }
    }

    fn seen_by(&self, index: usize) -> Vec<String> {
        let replica = &self.clients[index].replica;
        let describe = |entity: &coldflame_protocol::Entity| {
            let [x, _] = entity.motion.at(replica.tick()).position.to_units();
            format!("{} {x} {}", replica.prefab_name(entity.prefab), replica.has_tag(entity, "marked"))
        };
        replica.entities().skip(self.clients.len()).map(describe).collect()
    }
}

#[test]
fn one_clients_resync_heals_a_wrong_mirror_for_everyone() {
    let mut scene = Scene::with(&["ann", "bob"]);
    scene.tick(&["spawn a rock 1 5", "spawn b rock 2 5", "spawn c rock 3 5", "spawn d rock 4 5"], |_| {});
    let missed = ["remove a", "tag b marked on", "teleport c 30 5", "teleport d 900 5", "spawn e tree 5 5"];
    scene.tick(&missed, |changes| (changes.touched, changes.removed) = Default::default());
    assert_eq!(scene.seen_by(1), ["rock 1 false", "rock 2 false", "rock 3 false", "rock 4 false"]);

    scene.replicator.refresh(scene.clients[0].viewer, scene.clients[0].player);
    scene.tick(&[], |_| {});
    for index in 0..2 {
        assert_eq!(scene.seen_by(index), ["rock 2 true", "rock 30 false", "tree 5 false"]);
    }
    let checked_before = scene.clients[1].replica.checksums_verified();
    (0..30).for_each(|_| scene.tick(&[], |_| {}));
    let bob = &scene.clients[1].replica;
    assert_eq!((bob.epoch(), bob.checksums_verified()), (1, checked_before + 1));
}

#[test]
fn the_mirror_holds_what_is_watched_and_nothing_else() {
    let mut scene = Scene::with(&["ann"]);
    scene.tick(&["spawn near rock 1 5", "spawn far rock 900 5", "spawn _ rock 901 5", "spawn _ rock -900 5"], |_| {});
    assert_eq!(scene.replicator.mirror.entity_count(), 2);
    scene.tick(&["teleport near -900 0", "tag far marked on"], |_| {});
    assert_eq!(scene.replicator.mirror.entity_count(), 1);
    scene.tick(&["teleport ann 900 0"], |_| {});
    assert_eq!(scene.seen_by(0), ["rock 900 true", "rock 901 false"]);
    assert_eq!(scene.replicator.mirror.entity_count(), 3);
    scene.replicator.remove_viewer(scene.clients[0].viewer);
    assert_eq!(scene.replicator.mirror.entity_count(), 0);
}
