//! What one client has been told, and the frame that is being made for it.

use coldflame_engine::{View, World, ZoneId, sight};
use coldflame_protocol::frame::{FrameBuilder, Record, Table, records};
use coldflame_protocol::message::Features;
use coldflame_protocol::tiles::{Grid, Tiles};
use coldflame_protocol::{Components, EntityId};

use super::Outbox;
use super::chunks::ChunkCache;
use super::common::Common;
use super::ground::{Delivery, Ground};
use super::mirror::Mirror;
use super::ration::{Candidate, Ration, distance};
use super::withheld::{Cause, Withheld};

/// About what an entity takes to enter, beside its components.
const ENTER_BYTES: usize = 16;

/// How a client is told that components have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delta {
    Splice,
    Patch,
    WholeList,
}

impl Delta {
    pub(super) fn of(features: Features) -> Self {
        if features.contains(Features::SPLICES) {
            Self::Splice
        } else if features.contains(Features::SCHEMA) {
            Self::Patch
        } else {
            Self::WholeList
        }
    }
}

/// What is fixed within an epoch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Setting {
    pub(super) zone: ZoneId,
    edge: u32,
    grid: Option<Grid>,
    has_line_of_sight: bool,
}

impl Setting {
    pub(super) fn of(world: &World, player: EntityId) -> Option<Self> {
        let id = world.entity(player)?.zone();
        let zone = world.zone(id)?;
        Some(Self {
            zone: id,
            edge: zone.edge(),
            grid: zone.tiles().map(Tiles::grid),
            has_line_of_sight: sight::walls(world, id).is_some(),
        })
    }
}

pub(super) struct Viewer {
    pub(super) player: EntityId,
    /// The cells that it is subscribed to.
    pub(super) view: View,
    pub(super) withheld: Withheld,
    /// Set from the epoch's first frame on.
    pub(super) setting: Option<Setting>,
    /// Set if it reads tiles and its zone has some.
    ground: Option<Box<Ground>>,
    /// Since this epoch, only changes of zone have brought a fresh view.
    pub(super) steers_since: u64,
    features: Features,
    pub(super) frame: FrameBuilder,
    pub(super) outbox: Outbox,
    /// Set while its link is limited, and until its view is whole again.
    pub(super) ration: Option<Box<Ration>>,
    /// As its client was last told.
    pub(super) horizon: Option<u32>,
    /// The tick of its next checksum. A fresh view has one at once.
    pub(super) checksum_due: u64,
    /// Its private state, after what is common to all.
    pub(super) private: Components,
    /// How many names of prefabs and of tags it knows.
    names_known: [usize; 2],
}

impl Viewer {
    pub(super) fn new(player: EntityId, features: Features, first_frame: u64) -> Self {
        Self::knowing_nothing(player, features, Outbox::new(first_frame), None)
    }

    /// A fresh view makes up for all that was not sent but notices and answers, so those move into its first frame.
    pub(super) fn start_afresh(&mut self, player: EntityId) {
        let ration = self.ration.as_ref().map(|ration| Box::new(ration.afresh()));
        let fresh = Self::knowing_nothing(player, self.features, self.outbox.next_epoch(), ration);
        let Self { outbox, mut frame, .. } = std::mem::replace(self, fresh);
        for unsent in outbox.into_frames(&mut frame) {
            for record in records(&unsent.groups).flatten() {
                if record.is_notice() || record.is_answer() && self.reads_late_answers() {
                    self.frame.push(&record);
                }
            }
        }
    }

    fn knowing_nothing(player: EntityId, features: Features, outbox: Outbox, ration: Option<Box<Ration>>) -> Self {
        let ((view, horizon, private, names_known), frame) = (Default::default(), FrameBuilder::new(features));
        Self {
            player,
            view,
            withheld: Withheld::default(),
            setting: None,
            ground: None,
            steers_since: outbox.epoch(),
            features,
            frame,
            outbox,
            ration,
            horizon,
            checksum_due: 0,
            private,
            names_known,
        }
    }

    /// Begins the epoch in the player's present zone.
    pub(super) fn settle(&mut self, world: &World) {
        self.setting = Setting::of(world, self.player);
        let has_tiles = self.setting.is_some_and(|setting| setting.grid.is_some());
        self.ground = (has_tiles && self.features.contains(Features::TILES)).then(Box::default);
    }

    pub(super) fn delta(&self) -> Delta {
        Delta::of(self.features)
    }

    /// Its client reads the schema and reasons.
    pub(super) fn reads_schema(&self) -> bool {
        self.features.contains(Features::SCHEMA)
    }

    /// Any other client settles its unanswered actions itself when a fresh view comes.
    pub(super) fn reads_late_answers(&self) -> bool {
        self.features.contains(Features::LATE_ANSWERS)
    }

    pub(super) fn limit_to(&mut self, bytes_per_second: Option<u32>) {
        let is_new = self.ration.is_none();
        let ration = self.ration.get_or_insert_default();
        ration.bytes_per_second = bytes_per_second;
        if is_new && self.outbox.is_fresh() {
            **ration = ration.afresh();
        }
    }

    /// Whether an entity that is in its cells is in its replica too.
    pub(super) fn is_shown(&self, id: EntityId) -> bool {
        self.withheld.cause(id).is_none()
    }

    /// Notes that the entity of this record has come into its cells, and says whether to send the record.
    pub(super) fn admits(&mut self, record: &Record<'_>, is_seen: bool) -> bool {
        match (&mut self.ration, record) {
            (_, Record::Enter { id, .. }) if !is_seen => {
                self.withheld.insert(*id, Cause::Hidden);
                false
            }
            (Some(ration), Record::Enter { id, placement, components, .. }) if *id != self.player => {
                ration.admits(*id, placement.position, ENTER_BYTES + components.len(), &mut self.withheld)
            }
            _ => true,
        }
    }

    /// Notes that the entity has gone from its cells, and says whether its client has to be told.
    pub(super) fn forgets(&mut self, id: EntityId) -> bool {
        !self.withheld.remove(id)
    }

    /// This comes before any other record of the tick, as nothing more can be said of an entity that leaves.
    pub(super) fn withhold_surplus(&mut self) {
        let Some(ration) = &mut self.ration else { return };
        for id in ration.take_surplus() {
            if self.withheld.cause(id).is_none() {
                self.withheld.insert(id, Cause::Rationed);
                self.frame.push(&Record::Leave { id });
            }
        }
    }

    /// This comes after the tick's changes, which an entity that enters already has.
    pub(super) fn spend_ration(&mut self, world: &World, mirror: &Mirror, tick: u64) {
        let Some(ration) = &mut self.ration else { return };
        if let Some(player) = world.entity(self.player).filter(|_| ration.needs_a_choice(tick, &self.withheld)) {
            let others = self.view.cells().flat_map(|cell| mirror.members(cell));
            let others = others.filter(|id| *id != self.player && self.withheld.cause(*id) != Some(Cause::Hidden));
            let candidates = others.filter_map(|id| {
                let (position, bytes_per_second) = mirror.cost(id, tick, self.features)?;
                Some(Candidate { distance: distance(position, player.position()), id, bytes_per_second })
            });
            ration.choose(tick, player.position(), candidates.collect(), &self.withheld);
        }
        ration.show_wanted(&mut self.withheld, |id| {
            let Some(record @ Record::Enter { components, .. }) = mirror.enter_record(id, tick) else { return 0 };
            self.frame.push(&record);
            ENTER_BYTES + components.len()
        });
        if std::mem::replace(&mut self.horizon, ration.horizon(&self.withheld)) != self.horizon {
            self.frame.push(&Record::Horizon(self.horizon));
        }
    }

    /// Brings its tiles up to date, with what entities have left of its ration.
    pub(super) fn update_tiles(
        &mut self,
        world: &World,
        cache: &mut ChunkCache,
        may_have_changed: impl Fn(ZoneId) -> bool,
        is_checked: bool,
    ) {
        let Some(ground) = &mut self.ground else { return };
        let Some(player) = world.entity(self.player) else { return };
        let Some((zone, tiles)) = world.zone(player.zone()).and_then(|zone| Some((zone, zone.tiles()?))) else {
            return;
        };
        let (ration, frame) = (self.ration.as_deref_mut(), &mut self.frame);
        let mut delivery = Delivery { tiles, player: player.position(), cache, ration, frame };
        if may_have_changed(player.zone()) {
            ground.send_changes(&mut delivery);
        }
        ground.follow(zone.view_radius(), &mut delivery);
        if is_checked {
            self.frame.push(&Record::TileChecksum(ground.checksum(tiles, cache).0));
        }
    }

    pub(super) fn finish_frame(&mut self, tick: u64, clock_ms: u64) {
        let bytes = self.outbox.add_frame(&mut self.frame, tick, clock_ms);
        self.ration.iter_mut().for_each(|ration| ration.charge(bytes));
        self.ration.take_if(|ration| ration.bytes_per_second.is_none() && !self.withheld.is_any_rationed());
    }

    /// `own` is what follows the common part now.
    pub(super) fn update_private(&mut self, common: &Common, own: &Components, patch: &mut Vec<u8>) {
        if *own == self.private && !common.has_changed() && !self.outbox.is_fresh() {
            return;
        }
        let whole = |common: &Components, own: &Components| {
            let mut whole = common.clone();
            whole.append(own);
            whole
        };
        match if self.outbox.is_fresh() { Delta::WholeList } else { self.delta() } {
            Delta::Splice => {
                self.frame.push(&Record::PrivateSplice { splice: &common.splice().then(&self.private, own).finish() });
            }
            Delta::Patch => {
                whole(common.before(), &self.private).patch_to(&whole(&common.components, own), patch);
                self.frame.push(&Record::PrivatePatch { patch });
            }
            Delta::WholeList => {
                self.frame.push(&Record::Private { components: whole(&common.components, own).as_bytes() })
            }
        }
        self.private.clone_from(own);
    }

    pub(super) fn update_names(&mut self, world: &World) {
        let tables = [(Table::Prefab, world.prefab_names()), (Table::Tag, world.tag_names())];
        for ((table, names), known) in tables.into_iter().zip(&mut self.names_known) {
            names.iter().skip(*known).for_each(|name| self.frame.push(&Record::Name { table, name }));
            *known = names.len();
        }
    }
}
