//! Follows the units that a restore has to do with, from its moment to the present.
//!
//! Each such unit bears one [`Mark`], which says where it goes back to. Units with no mark need no following.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::EntityId;

use crate::state::{Location, Material, SerialSet, serials};
use crate::world::steps::{Cause, Change, Step, StepId, TileStep, Version, changed_components, has_other_state};

/// A place in [`Trace::origins`]. A unit is only ever made from units with lower marks.
pub(super) type Mark = usize;

/// How many of an entity's units bear each mark.
pub(super) type Marks = BTreeMap<Mark, u64>;

#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// It was in the scope at the moment.
    Member(Version),
    /// It has come into the scope since, from there.
    Entrant(Version),
    /// It was made by this.
    Product(Box<Conversion>),
}

/// Some units of one entity.
#[derive(Clone, Debug)]
pub(super) struct Portion {
    pub(super) of: Version,
    pub(super) count: u64,
    pub(super) mark: Option<Mark>,
}

/// What a step used up, made and changed, besides moving things.
#[derive(Clone, Debug)]
pub(super) struct Conversion {
    pub(super) step: StepId,
    pub(super) kind: Kind,
    pub(super) inputs: Vec<Portion>,
    /// How many units it made that bear its mark, by the number of their prefab.
    pub(super) made: BTreeMap<u16, u64>,
    /// It changed the scope, or made something there. Otherwise it is undone only for the sake of an input.
    pub(super) is_in_scope: bool,
    pub(super) is_a_restore: bool,
    /// Members' state that it changed.
    pub(super) members: Vec<(Mark, Change)>,
    /// The state of anything else that it changed.
    pub(super) others: Vec<Change>,
    /// The tiles that it changed outside the scope, and within it.
    pub(super) tiles: Vec<TileStep>,
    pub(super) member_tiles: Vec<TileStep>,
    pub(super) used_up: Vec<Material>,
    /// Another restore has undone it since.
    pub(super) is_undone: bool,
}

impl Conversion {
    fn new(step: StepId, kind: Kind) -> Self {
        Self {
            step,
            kind,
            inputs: Vec::new(),
            made: BTreeMap::new(),
            is_in_scope: false,
            is_a_restore: false,
            members: Vec::new(),
            others: Vec::new(),
            tiles: Vec::new(),
            member_tiles: Vec::new(),
            used_up: Vec::new(),
            is_undone: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Things were made from its inputs, or the scope gave or took something. It is undone by taking those things.
    Exchange,
    /// Its inputs turned into state outside the scope, as a log does in a fire. That state has to be taken back.
    Payment,
    /// The scope gained something from a source outside, such as a tree. That source has to be put back.
    Harvest,
    /// Its inputs ended, and nobody has anything for them.
    Loss,
    /// The character was in another world, and what it did there cannot be undone.
    Journey,
}

/// Marked units that are in another world, somewhere among these serials.
#[derive(Clone, Debug)]
struct Export {
    serials: SerialSet,
    marks: Marks,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Bounds {
    Area(Location, u32),
    /// By its id at the moment.
    Character(EntityId),
}

#[derive(Clone, Debug)]
pub(super) struct Trace {
    bounds: Bounds,
    /// The scope as `restore` takes it, and the moment.
    scope: String,
    tick: u64,
    pub(super) origins: Vec<Origin>,
    /// Those that were there at the moment, by their present ids.
    pub(super) members: BTreeMap<EntityId, Mark>,
    pub(super) marks: BTreeMap<EntityId, Marks>,
    /// The player who has built a marked thing, or has put it down or away outside the scope.
    pub(super) keepers: BTreeMap<EntityId, EntityId>,
    /// The new id of each character that has been to another world and back, by its id before.
    pub(super) successors: BTreeMap<EntityId, EntityId>,
    conversions: BTreeMap<StepId, Mark>,
    exports: Vec<Export>,
    /// Characters that are in another world, as they left.
    travellers: BTreeMap<String, Version>,
}

impl Trace {
    pub(super) fn new(bounds: Bounds, scope: String, tick: u64, members: Vec<Version>) -> Self {
        let numbered = || members.iter().enumerate();
        Self {
            bounds,
            scope,
            tick,
            members: numbered().map(|(mark, member)| (member.entity.id, mark)).collect(),
            marks: numbered().map(|(mark, member)| (member.entity.id, [(mark, member.units())].into())).collect(),
            origins: members.into_iter().map(Origin::Member).collect(),
            keepers: BTreeMap::new(),
            successors: BTreeMap::new(),
            conversions: BTreeMap::new(),
            exports: Vec::new(),
            travellers: BTreeMap::new(),
        }
    }

    pub(super) fn present_id(&self, mut id: EntityId) -> EntityId {
        while let Some(successor) = self.successors.get(&id) {
            id = *successor;
        }
        id
    }

    pub(super) fn character(&self) -> Option<EntityId> {
        if let Bounds::Character(id) = self.bounds { Some(self.present_id(id)) } else { None }
    }

    pub(super) fn covers(&self, version: &Version) -> bool {
        self.covers_place(version.owner, version.place)
    }

    pub(super) fn covers_place(&self, owner: Option<EntityId>, place: Location) -> bool {
        match self.bounds {
            Bounds::Area(centre, radius) => owner.is_none() && place.is_within(radius, centre),
            Bounds::Character(_) => owner.map(|id| self.present_id(id)) == self.character(),
        }
    }

    fn covers_tile(&self, tile: &TileStep) -> bool {
        matches!(self.bounds, Bounds::Area(centre, radius) if tile.place.is_within(radius, centre))
    }

    pub(super) fn add_origin(&mut self, origin: Origin) -> Mark {
        self.origins.push(origin);
        self.origins.len() - 1
    }

    pub(super) fn add_marks(&mut self, id: EntityId, mark: Mark, count: u64) {
        if count > 0 {
            *self.marks.entry(id).or_default().entry(mark).or_default() += count;
        }
    }

    /// Takes the next step into account, and says whether that could make any difference.
    pub(super) fn follow(&mut self, step: &Step) -> bool {
        let is_concerned = |change: &Change| {
            self.marks.contains_key(&change.id)
                || self.members.contains_key(&change.id)
                || change.before.iter().chain(&change.after).any(|version| self.covers(version))
        };
        let has_a_tile = step.tiles.iter().any(|tile| self.covers_tile(tile));
        if step.cause == Cause::Play && !has_a_tile && !step.changes.iter().any(is_concerned) {
            return false;
        }
        match &step.cause {
            Cause::Play => self.follow_play(step, false),
            Cause::Departure => self.follow_departure(step),
            Cause::Arrival { .. } => self.follow_arrival(step),
            // This one is to take it back, with all that it did elsewhere.
            Cause::Restore { scope, tick, undone }
                if *scope == self.scope && (*tick < self.tick || undone.is_none()) =>
            {
                self.follow_play(step, true);
            }
            Cause::Restore { undone: Some(undone), .. } => self.follow_other_restore(step, undone),
            Cause::Restore { .. } => self.follow_play(step, false),
        }
        true
    }

    fn follow_play(&mut self, step: &Step, is_all_in_scope: bool) {
        let (mut inputs, products) = self.transfer(step, Vec::new(), is_all_in_scope);
        let is_a_restore = step.cause != Cause::Play;
        let (mut members, mut others, mut is_in_scope) = (Vec::new(), Vec::new(), is_all_in_scope);
        for change in &step.changes {
            let Some((before, after)) = change.both().filter(|(before, after)| is_altered(before, after)) else {
                continue;
            };
            let member = self.members.get(&change.id);
            // A stack that changes otherwise than in number is a tool, and nothing comes out of it.
            is_in_scope |= before.count.is_none() && (member.is_some() || self.covers(before) && self.covers(after));
            match member {
                Some(mark) => members.push((*mark, change.clone())),
                None => others.push(change.clone()),
            }
        }
        let (member_tiles, tiles): (Vec<_>, Vec<_>) =
            step.tiles.iter().cloned().partition(|tile| self.covers_tile(tile));
        is_in_scope |= !member_tiles.is_empty();
        let blank = |kind, inputs| Conversion {
            inputs,
            is_a_restore,
            used_up: step.used_up.clone(),
            ..Conversion::new(step.id, kind)
        };
        if !is_a_restore && step.changes.iter().any(is_a_source) {
            let worn = Vec::from_iter(inputs.extract_if(.., |input| is_a_tool(&input.of)));
            if worn.iter().any(|tool| tool.mark.is_some()) {
                self.add_conversion(Conversion {
                    step: StepId { is_wear: true, ..step.id },
                    ..blank(Kind::Loss, worn)
                });
            }
        }

        let is_marked = inputs.iter().any(|input| input.mark.is_some());
        let yields_to_scope = products.iter().any(|product| self.covers(&product.of));
        let kind = if is_in_scope || is_marked && !products.is_empty() {
            Kind::Exchange
        } else if is_marked {
            if others.is_empty() && tiles.is_empty() { Kind::Loss } else { Kind::Payment }
        } else if yields_to_scope {
            if inputs.iter().any(|input| input.of.count.is_some()) { Kind::Exchange } else { Kind::Harvest }
        } else {
            return;
        };
        if inputs.is_empty() && products.is_empty() && others.is_empty() {
            return;
        }
        let (mark, maker) = (self.origins.len(), inputs.iter().find_map(|input| input.of.owner));
        let mut made = BTreeMap::new();
        for Portion { of, count, .. } in products {
            // A stump is part of its tree, and no mark may spread from it to whoever gathers there later.
            if kind == Kind::Harvest && !self.covers(&of) && of.count.is_none() {
                others.push(Change { id: of.entity.id, before: None, after: Some(of) });
                continue;
            }
            self.add_marks(of.entity.id, mark, count);
            self.keepers.extend(maker.map(|maker| (of.entity.id, maker)));
            *made.entry(of.entity.prefab.0).or_default() += count;
        }
        let is_in_scope = is_in_scope || yields_to_scope;
        self.add_conversion(Conversion {
            made,
            is_in_scope,
            members,
            others,
            tiles,
            member_tiles,
            ..blank(kind, inputs)
        });
    }

    fn add_conversion(&mut self, conversion: Conversion) {
        self.conversions.insert(conversion.step, self.origins.len());
        self.add_origin(Origin::Product(Box::new(conversion)));
    }

    /// It says which steps it undid. So their inputs get their marks back, and nothing else of it is tied together.
    fn follow_other_restore(&mut self, step: &Step, undone: &[StepId]) {
        let undone = BTreeSet::from_iter(undone.iter().filter_map(|step| self.conversions.get(step)).copied());
        let mut returned = Vec::new();
        for mark in &undone {
            if let Origin::Product(conversion) = &mut self.origins[*mark]
                && !std::mem::replace(&mut conversion.is_undone, true)
            {
                let is_still_marked = |input: &&Portion| input.mark.is_some_and(|mark| !undone.contains(&mark));
                returned.extend(conversion.inputs.iter().filter(is_still_marked).cloned());
            }
        }
        if !undone.is_empty() {
            self.marks.retain(|_, marks| {
                marks.retain(|mark, _| !undone.contains(mark));
                !marks.is_empty()
            });
        }
        self.transfer(step, returned, false);
    }

    fn follow_departure(&mut self, step: &Step) {
        for before in step.changes.iter().filter(|change| change.after.is_none()).flat_map(|change| &change.before) {
            if let Some(name) = before.entity.player_name() {
                self.travellers.insert(name.to_owned(), before.clone());
            }
        }
        let mut exports = BTreeMap::new();
        for Portion { of, count, mark } in self.transfer(step, Vec::new(), false).0 {
            let Some(mark) = mark else { continue };
            let export = || Export { serials: SerialSet::from(&of.serials[..]), marks: Marks::new() };
            exports.entry(of.entity.id).or_insert_with(export).marks.insert(mark, count);
        }
        for after in step.changes.iter().flat_map(|change| &change.after) {
            exports.entry(after.entity.id).and_modify(|export| export.serials.remove(&after.serials));
        }
        self.exports.extend(exports.into_values());
    }

    /// Units are alike, so the first of a stack that come back are taken for the marked ones.
    fn follow_arrival(&mut self, step: &Step) {
        for after in step.changes.iter().filter(|change| change.before.is_none()).flat_map(|change| &change.after) {
            if after.entity.is_player() {
                self.welcome_back(step.id, after);
                continue;
            }
            // A unit can be in two exports, if it came back in another form between them.
            let (mut imported, mut unmarked) = (Vec::new(), after.units());
            for export in &mut self.exports {
                let mut back = serials::total(&export.serials.among(&after.serials)).min(unmarked);
                export.serials.remove(&after.serials);
                for (mark, count) in &mut export.marks {
                    let taken = back.min(*count);
                    (*count, back, unmarked) = (*count - taken, back - taken, unmarked - taken);
                    imported.push((*mark, taken));
                }
            }
            self.exports.retain(|export| export.marks.values().any(|count| *count > 0));
            imported.into_iter().for_each(|(mark, count)| self.add_marks(after.entity.id, mark, count));
        }
    }

    fn welcome_back(&mut self, step: StepId, character: &Version) {
        let Some(earlier) = character.entity.player_name().and_then(|name| self.travellers.remove(name)) else {
            return;
        };
        let (old_id, id) = (earlier.entity.id, character.entity.id);
        // It usually has its id back, and may have one that it had still earlier.
        self.successors.insert(old_id, id);
        self.successors.remove(&id);
        let Some(mark) = self.members.remove(&old_id) else { return };
        self.marks.remove(&old_id);
        self.members.insert(id, mark);
        self.add_marks(id, mark, 1);
        let members = vec![(mark, Change { id, before: Some(earlier), after: Some(character.clone()) })];
        self.add_conversion(Conversion { members, ..Conversion::new(step, Kind::Journey) });
    }
}

/// Whether its state has changed, leaving aside a stack's number, and its timer to rot by.
fn is_altered(before: &Version, after: &Version) -> bool {
    match &before.counter {
        Some(counter) => changed_components(&before.entity, &after.entity).any(|name| name != counter),
        None => has_other_state(&before.entity, &after.entity),
    }
}

/// Whether it is something that can yield, such as a tree or an animal, and has changed or ended.
fn is_a_source(change: &Change) -> bool {
    change.before.as_ref().is_some_and(|before| before.count.is_none() && !before.entity.is_player())
}

/// A stack with state of its own that ends while a source yields has worn out, and is not what the yield is made from.
fn is_a_tool(version: &Version) -> bool {
    version.counter.as_ref().is_some_and(|counter| version.entity.components.named.iter().any(|it| it.name != *counter))
}
