//! What bots saw of the game's mechanics.

use std::collections::{BTreeMap, HashSet};

use coldflame_stub::FrameUpdate;
use coldflame_stub::protocol::component::{Buff, Torch};
use coldflame_stub::protocol::{Change, Entity, EntityId, NoticeKind, RemovalCause, Replica};

/// Each thing counts once, however many saw it.
#[derive(Default)]
pub struct Sightings {
    coaching: HashSet<EntityId>,
    buffed_followers: HashSet<EntityId>,
    lit_torches: HashSet<EntityId>,
    corpses: HashSet<EntityId>,
    eroded: HashSet<EntityId>,
    vaults_solved: HashSet<(EntityId, u64)>,
    chat_lines: HashSet<(u64, String)>,
}

impl Sightings {
    pub fn observe(&mut self, replica: &Replica, frame: &FrameUpdate) {
        for change in &frame.changes {
            match change {
                Change::Entered(id) => replica.entity(*id).into_iter().for_each(|entity| self.look_at(replica, entity)),
                Change::Updated { id, before } => {
                    let Some(entity) = replica.entity(*id) else { continue };
                    self.look_at(replica, entity);
                    let was_solved = || before.tags().any(|tag| replica.tag_name(tag) == "solved");
                    if !frame.fresh && replica.has_tag(entity, "solved") && !was_solved() {
                        self.vaults_solved.insert((*id, frame.tick));
                    }
                }
                Change::Removed(entity, RemovalCause::Eroded) => self.eroded.extend([entity.id]),
                Change::Notice { kind: NoticeKind::Chat, from, .. } => {
                    self.chat_lines.extend([(frame.tick, from.clone())])
                }
                _ => {}
            }
        }
    }

    fn look_at(&mut self, replica: &Replica, entity: &Entity) {
        for tag in replica.tags(entity) {
            match tag {
                "coaching" => self.coaching.extend([entity.id]),
                "corpse" => self.corpses.extend([entity.id]),
                _ => {}
            }
        }
        self.buffed_followers.extend(entity.components.get::<Buff>().map(|_| entity.id));
        self.lit_torches.extend(entity.components.get::<Torch>().filter(|torch| torch.on).map(|_| entity.id));
    }

    pub fn counts(&self) -> BTreeMap<&'static str, u64> {
        let counts = [
            ("coaching", self.coaching.len()),
            ("buffed_followers", self.buffed_followers.len()),
            ("lit_torches", self.lit_torches.len()),
            ("corpses", self.corpses.len()),
            ("eroded", self.eroded.len()),
            ("vaults_solved", self.vaults_solved.len()),
            ("chat_lines", self.chat_lines.len()),
        ];
        counts.into_iter().map(|(name, count)| (name, count as u64)).collect()
    }
}
