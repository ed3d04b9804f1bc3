//! Moves marks with the units that a step moves.
//!
//! What stacks lose in a step goes to those of the same prefab that gain in it. Units are alike, so the trace is free to
//! choose which ones move. It chooses so that as few players as possible are concerned: first those that are going home,
//! then those with no mark.

use std::collections::BTreeMap;

use super::trace::{Mark, Origin, Portion, Trace};
use crate::world::steps::{Cause, Change, Step, Version};

/// What a step did with the units of one prefab.
#[derive(Default)]
struct Flow<'a> {
    losses: Vec<(&'a Version, u64)>,
    gains: Vec<(&'a Version, u64)>,
    /// Lost, and not yet given to any that gained.
    loose: Vec<Portion>,
}

impl Trace {
    /// Gives the units that were used up, and those that were made. `returned` are further units for those that gain.
    pub(super) fn transfer(
        &mut self,
        step: &Step,
        returned: Vec<Portion>,
        is_all_in_scope: bool,
    ) -> (Vec<Portion>, Vec<Portion>) {
        let mut flows = BTreeMap::<u16, Flow<'_>>::new();
        for portion in returned {
            flows.entry(portion.of.entity.prefab.0).or_default().loose.push(portion);
        }
        for Change { before, after, .. } in &step.changes {
            let [had, has] = [before, after].map(|version| version.as_ref().map_or(0, Version::units));
            let thing = if had > has { before } else { after };
            let Some(thing) = thing.as_ref().filter(|thing| had != has && !thing.entity.is_player()) else { continue };
            let flow = flows.entry(thing.entity.prefab.0).or_default();
            if had > has { &mut flow.losses } else { &mut flow.gains }.push((thing, had.abs_diff(has)));
        }
        for flow in flows.values_mut() {
            for (stack, count) in &flow.losses {
                flow.loose.extend(self.draw(stack, *count, &flow.gains));
            }
        }
        for (before, after) in step.changes.iter().filter_map(Change::both) {
            if before.standing != after.standing {
                let all = Version { count: before.count.map(|count| count.min(after.units())), ..before.clone() };
                for portion in self.draw(&all, all.units(), &[]) {
                    self.deliver(Portion { of: before.clone(), ..portion }, after, is_all_in_scope);
                }
            }
        }

        let (mut used_up, mut made) = (Vec::new(), Vec::new());
        for mut flow in flows.into_values() {
            // Only a restore brings back a thing that is no stack.
            let is_a_stack = flow.gains.first().is_some_and(|(gainer, _)| gainer.count.is_some());
            if matches!(step.cause, Cause::Restore { .. }) || step.cause == Cause::Play && is_a_stack {
                self.share_out(&mut flow, is_all_in_scope);
            }
            used_up.extend(flow.loose.into_iter().filter(|portion| portion.count > 0));
            let gains = flow.gains.into_iter().filter(|(_, count)| *count > 0);
            made.extend(gains.map(|(gainer, count)| Portion { of: gainer.clone(), count, mark: None }));
        }
        (used_up, made)
    }

    /// Takes so many units off a stack.
    fn draw(&mut self, stack: &Version, mut count: u64, gains: &[(&Version, u64)]) -> Vec<Portion> {
        let mut marks = self.marks.remove(&stack.entity.id).unwrap_or_default();
        let unmarked = stack.units().saturating_sub(marks.values().sum());
        let mut order = Vec::from_iter(marks.iter().rev().map(|(mark, count)| (Some(*mark), *count)));
        order.insert(0, (None, unmarked));
        order.sort_by_cached_key(|(mark, _)| !gains.iter().any(|(gainer, _)| self.is_home(*mark, gainer)));
        let mut drawn = Vec::new();
        for (mark, available) in order {
            let taken = available.min(count);
            count -= taken;
            drawn.extend((taken > 0).then(|| Portion { of: stack.clone(), count: taken, mark }));
            marks.extend(mark.map(|mark| (mark, available - taken)));
        }
        marks.into_iter().for_each(|(mark, count)| self.add_marks(stack.entity.id, mark, count));
        drawn
    }

    fn share_out(&mut self, flow: &mut Flow<'_>, is_all_in_scope: bool) {
        let preferences: [fn(&Self, &Portion, &Version) -> bool; 4] = [
            |trace, portion, gainer| trace.is_home(portion.mark, gainer),
            |_, portion, gainer| portion.of.entity.id == gainer.entity.id || is_beside(&portion.of, gainer),
            |_, portion, gainer| gainer.count.is_some() && portion.mark.is_none(),
            |_, _, gainer| gainer.count.is_some(),
        ];
        for fits in preferences {
            for (gainer, wanted) in &mut flow.gains {
                for portion in &mut flow.loose {
                    let count = portion.count.min(*wanted);
                    if count > 0 && fits(self, portion, gainer) {
                        (portion.count, *wanted) = (portion.count - count, *wanted - count);
                        self.deliver(Portion { count, ..portion.clone() }, gainer, is_all_in_scope);
                    }
                }
            }
        }
    }

    fn is_home(&self, mark: Option<Mark>, place: &Version) -> bool {
        match mark.map(|mark| &self.origins[mark]) {
            Some(Origin::Member(home) | Origin::Entrant(home)) => {
                home.entity.id == place.entity.id || is_beside(home, place)
            }
            _ => false,
        }
    }

    fn deliver(&mut self, Portion { of: from, count, mark }: Portion, to: &Version, is_all_in_scope: bool) {
        let mark = match mark {
            Some(mark) if matches!(&self.origins[mark], Origin::Entrant(home) if is_beside(home, to)) => return,
            Some(mark) => mark,
            None if is_all_in_scope || self.covers(to) && !self.covers(&from) => {
                self.add_origin(Origin::Entrant(from.clone()))
            }
            None => return,
        };
        self.add_marks(to.entity.id, mark, count);
        match from.owner.filter(|_| !self.covers(to) && !self.covers(&from)) {
            Some(player) => self.keepers.insert(to.entity.id, player),
            None => self.keepers.remove(&to.entity.id),
        };
    }
}

/// Whether one holder has both.
fn is_beside(one: &Version, other: &Version) -> bool {
    one.entity.holder().is_some() && one.entity.holder() == other.entity.holder()
}
