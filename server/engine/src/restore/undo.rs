//! Decides which of the traced steps can and must be undone, and sends each marked unit back where it came from.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::Value;
use coldflame_protocol::tiles::Tile;

use super::Accounts;
use super::draft::{Draft, Present, component, is_unchanged, with_timers_moved};
use super::trace::{Conversion, Kind, Mark, Origin, Portion, Trace};
use crate::state::Entity;
use crate::world::World;
use crate::world::mechanic::Journey;
use crate::world::steps::{Change, TileKey, Version, changed_components};

/// A restore, worked out.
pub(super) struct Undone<'a> {
    pub(super) draft: Draft<'a>,
    pub(super) accounts: Accounts,
    /// By prefab: what the scope had and cannot get back, or gets anew.
    pub(super) missing: BTreeMap<String, u64>,
    /// The scope's tiles whose yield cannot be taken back, as the step that yielded it left them.
    pub(super) spent_tiles: BTreeMap<TileKey, Option<Tile>>,
}

/// With `remake`, the scope gets all that it had, even what cannot be taken back.
pub(super) fn undo<'a>(trace: &Trace, present: &'a Present<'a>, remake: bool) -> Undone<'a> {
    let (reachable, is_undone) = decide(trace, present, remake);
    let (mut draft, mut accounts) = (Draft::new(present), Accounts { undone: Some(Vec::new()), ..Accounts::default() });
    // Only what is in the scope is taken, of what comes from a step that stands.
    let is_taken = |mark: Mark, place: &Version| match &trace.origins[mark] {
        Origin::Product(conversion) if !is_undone[mark] => {
            let is_a_free_gain = conversion.kind == Kind::Harvest
                && (conversion.inputs.is_empty() || reachable[mark] >= conversion.made.values().sum());
            !conversion.is_undone && (remake || is_a_free_gain) && trace.covers(place)
        }
        _ => true,
    };

    let (mut refunds, mut standing) = (Vec::new(), Vec::new());
    for (mark, conversion) in conversions(trace).rev() {
        if !is_undone[mark] {
            standing.extend((!conversion.is_undone).then_some(conversion));
            continue;
        }
        conversion.others.iter().for_each(|change| _ = revert(&mut draft, trace, change));
        conversion.tiles.iter().for_each(|tile| _ = draft.revert_tile(tile));
        if conversion.kind != Kind::Loss {
            let is_refunded = |input: &&Portion| !input.mark.is_some_and(|mark| is_taken(mark, &input.of));
            for input in conversion.inputs.iter().filter(is_refunded) {
                if !revive(&mut draft, trace, input) {
                    refunds.push(input.clone());
                }
            }
        }
        accounts.revived.extend(conversion.used_up.iter().cloned());
        accounts.undone.take_if(|_| conversion.is_a_restore);
        accounts.undone.iter_mut().for_each(|steps| steps.push(conversion.step));
    }
    for (mark, origin) in trace.origins.iter().enumerate() {
        if let Origin::Entrant(home) = origin {
            refunds.push(Portion { of: as_it_is_now(&mut draft, home), count: reachable[mark], mark: None });
        }
    }
    for (id, marks) in &trace.marks {
        let Some(place) = draft.version(*id).filter(|place| !place.entity.is_player()) else { continue };
        let taken = marks.iter().filter(|(mark, _)| is_taken(**mark, &place)).map(|(_, count)| count).sum();
        if taken > 0 {
            draft.take(*id, taken);
        }
    }

    let mut missing = BTreeMap::new();
    for (&id, &mark) in &trace.members {
        let Origin::Member(member) = &trace.origins[mark] else { continue };
        // Other units may have been added to a stack since. They stay where they are.
        let mut found = reachable[mark].min(member.units());
        if let Some(rest) = draft.version(id).filter(|rest| !rest.entity.is_player()) {
            let is_in_place = trace.covers(&rest) && rest.entity.holder() == member.entity.holder();
            let kept = if is_in_place { rest.units().min(member.units() - found) } else { 0 };
            found += kept;
            refunds.push(Portion { count: rest.units() - kept, of: rest, mark: None });
            draft.changed.insert(id, None);
        }
        if found < member.units() {
            *missing.entry(present.world.prefab_name(&member.entity).to_owned()).or_default() += member.units() - found;
        }
        if found > 0 || found == member.units() || remake {
            put_back(&mut draft, trace, member, if remake { member.units() } else { found }, found == 0);
        }
    }
    let mut spent_tiles = BTreeMap::new();
    for conversion in standing.into_iter().rev() {
        spent_tiles.extend(conversion.member_tiles.iter().map(|tile| (tile.key.clone(), tile.after)));
        // What a member has yielded is missing from it, unless the member is missing as a whole.
        let is_whole = |(mark, change): &&(Mark, Change)| {
            reachable[*mark] > 0 && change.both().is_some_and(|it| it.0.count.is_none())
        };
        let sources = Vec::from_iter(conversion.members.iter().filter(is_whole));
        for (prefab, count) in conversion.made.iter().filter(|_| !sources.is_empty() && conversion.inputs.is_empty()) {
            *missing.entry(present.world.prefab_names()[usize::from(*prefab)].clone()).or_default() += count;
        }
        sources.into_iter().filter(|_| !remake).for_each(|(_, change)| keep_numbers(&mut draft, trace, change));
    }
    for Portion { of, count, .. } in refunds.into_iter().filter(|refund| refund.count > 0) {
        draft.give(in_the_present(trace, &of, present.world), count, of.place);
    }
    draft.mend();
    accounts.new_ids = draft.new_ids;
    Undone { draft, accounts, missing, spent_tiles }
}

fn conversions(trace: &Trace) -> impl DoubleEndedIterator<Item = (Mark, &Conversion)> {
    trace.origins.iter().enumerate().filter_map(|(mark, origin)| match origin {
        Origin::Product(conversion) => Some((mark, &**conversion)),
        _ => None,
    })
}

/// Gives, for each mark, how many of its units can be had, and whether they go back.
fn decide(trace: &Trace, present: &Present<'_>, remake: bool) -> (Vec<u64>, Vec<bool>) {
    let (mut reachable, mut is_undone) = (vec![0; trace.origins.len()], vec![true; trace.origins.len()]);
    for (mark, count) in trace.marks.values().flatten() {
        reachable[*mark] += count;
    }
    // Backwards: a step can be undone if all that it made can be had. Then so can its inputs.
    let (mut trial, mut spent_tiles) = (Draft::new(present), BTreeSet::new());
    for (mark, conversion) in conversions(trace).rev() {
        let has_lost_its_source = |(member, change): &(Mark, Change)| {
            reachable[*member] == 0 && !remake && change.before.as_ref().is_some_and(|it| it.count.is_none())
        };
        is_undone[mark] = !conversion.is_undone
            && conversion.kind != Kind::Journey
            && reachable[mark] >= conversion.made.values().sum()
            && !conversion.members.iter().any(has_lost_its_source)
            && !conversion.member_tiles.iter().any(|tile| spent_tiles.contains(&tile.key))
            && try_to_revert(&mut trial, trace, conversion);
        // What was built into a tile before is not given back either, as it is what has been dug out.
        if !is_undone[mark] && !conversion.is_undone && !remake {
            spent_tiles.extend(conversion.member_tiles.iter().map(|tile| &tile.key));
        }
        for input in conversion.inputs.iter().filter(|_| is_undone[mark]) {
            match input.mark {
                Some(mark) => reachable[mark] += input.count,
                None => _ = revive(&mut trial, trace, input),
            }
        }
    }
    // Forwards: it is undone only if the scope, or something that goes back, needs that.
    for (mark, conversion) in conversions(trace) {
        let is_needed = conversion.inputs.iter().any(|input| input.mark.is_some_and(|mark| is_undone[mark]));
        is_undone[mark] &= conversion.is_in_scope || is_needed;
    }
    (reachable, is_undone)
}

/// Brings back at once a thing from outside that is no stack, such as a felled tree, as earlier steps may have changed
/// it. Says whether it is one.
fn revive(draft: &mut Draft<'_>, trace: &Trace, input: &Portion) -> bool {
    let id = input.of.entity.id;
    let is_one = input.of.count.is_none()
        && !trace.marks.contains_key(&id)
        && !trace.members.contains_key(&id)
        && draft.entity(id).is_none();
    if is_one {
        draft.put(in_the_present(trace, &input.of, draft.present.world), input.of.place);
    }
    is_one
}

/// Says whether the step can be undone as far as the state outside the scope goes, and if so undoes that.
fn try_to_revert(trial: &mut Draft<'_>, trace: &Trace, conversion: &Conversion) -> bool {
    let ids = conversion.others.iter().map(|change| trace.present_id(change.id));
    let saved = Vec::from_iter(ids.map(|id| (id, trial.entity_mut(id).cloned())));
    let (saved_tiles, mut is_possible) = (trial.tiles.clone(), true);
    for tile in &conversion.tiles {
        is_possible &= trial.revert_tile(tile) || conversion.kind == Kind::Exchange;
    }
    for change in &conversion.others {
        // Nobody has anything of a fire that has burnt out, but a player who is not here has.
        let has_ended = trial.entity(trace.present_id(change.id)).is_none()
            && change.before.as_ref().is_some_and(|before| !before.entity.is_player());
        is_possible &= revert(trial, trace, change)
            || conversion.kind == Kind::Exchange
            || conversion.kind == Kind::Payment && has_ended;
    }
    if !is_possible {
        trial.changed.extend(saved);
        trial.tiles = saved_tiles;
    }
    is_possible
}

/// Takes back one step's change to something that is no member, and says whether all of it could be.
fn revert(draft: &mut Draft<'_>, trace: &Trace, change: &Change) -> bool {
    let (id, world) = (trace.present_id(change.id), draft.present.world);
    let (Some(after), Some(now)) = (&change.after, draft.entity_mut(id)) else { return false };
    if let Some(before) = change.before.as_ref().filter(|before| before.entity.is_player()) {
        return revert_player(world, now, &before.entity, &after.entity);
    }
    // Whoever has changed it since has a stake in it.
    if now.components.named != after.entity.components.named || now.tags != after.entity.tags {
        return false;
    }
    match &change.before {
        Some(before) if before.count == after.count => {
            let then = with_timers_moved(&before.entity, before.time, world.time());
            take_state_of(now, then);
        }
        Some(_) => return false,
        None => draft.take(id, 1),
    }
    true
}

/// Takes on all that mods have kept in `then`, but stays with its holder and keeps what it holds.
fn take_state_of(now: &mut Entity, mut then: Entity) {
    (now.sparse_mut().light, now.sparse_mut().step) = (then.light(), then.sparse_mut().step);
    now.sparse_mut().appearance = then.sparse_mut().appearance.take();
    now.timers.retain(|timer| !timer.is_named());
    now.timers.extend(then.named_timers().cloned());
    (now.tags, now.components.named) = (then.tags, then.components.named);
}

/// A player's state goes on changing, so numbers go back by as much as the step moved them.
fn revert_player(world: &World, now: &mut Entity, before: &Entity, after: &Entity) -> bool {
    let mut is_whole = true;
    for name in changed_components(before, after) {
        if component(now, name) == component(after, name) {
            now.sparse_mut();
            now.components.replace_named(name, component(before, name).cloned());
        } else {
            is_whole &= shift_numbers(world, now, name, after, before);
        }
    }
    is_whole
}

/// Moves each number of the entity's component as it moves between the other two, but not below zero. Says whether
/// that is all of the difference.
fn shift_numbers(world: &World, entity: &mut Entity, name: &str, from: &Entity, to: &Entity) -> bool {
    let written = [from, to].into_iter().filter_map(|each| component(each, name)).flat_map(|own| &own.fields);
    let mut is_whole = true;
    for field in BTreeSet::from_iter(written.map(|written| &written.name)) {
        let [now, from, to] = [&*entity, from, to].map(|each| world.field_of(each, name, field));
        let value = match (now, from, to) {
            _ if from == to => continue,
            (Some(Value::Number(now)), Some(Value::Number(from)), Some(Value::Number(to))) => {
                let floor = if now.min(*from).min(*to) < 0.0 { f64::MIN } else { 0.0 };
                let shifted = now + (to - from);
                is_whole &= shifted >= floor;
                Value::Number(shifted.clamp(floor, f64::MAX))
            }
            _ => {
                is_whole = false;
                continue;
            }
        };
        entity.write_field(name, field, value);
    }
    is_whole
}

/// A member does not get back what it gave in a step that stands: a tree stays one log short.
fn keep_numbers(draft: &mut Draft<'_>, trace: &Trace, change: &Change) {
    let world = draft.present.world;
    if let Some((before, after)) = change.both()
        && let Some(member) = draft.entity_mut(trace.present_id(change.id))
    {
        for name in changed_components(&before.entity, &after.entity) {
            shift_numbers(world, member, name, &before.entity, &after.entity);
        }
    }
}

/// A thing that has only been moved keeps its present state.
fn as_it_is_now(draft: &mut Draft<'_>, home: &Version) -> Version {
    let Some(now) = draft.version(home.entity.id).filter(|now| now.count.is_none()) else { return home.clone() };
    let (mut entity, then) = (Entity::clone(&now.entity), &home.entity);
    let is_a_tie = |number| draft.present.world.registry.typed.journey(number) == Some(Journey::Tie);
    entity.components.retain(|number| !is_a_tie(number));
    for tie in then.components.typed().iter().filter(|each| is_a_tie(each.number())) {
        entity.components.insert(tie.clone());
    }
    entity.set_location(then.location());
    entity.sparse_mut().holder = then.holder();
    Version { entity: entity.into(), time: now.time, ..home.clone() }
}

/// The entity with the time that its timers had left, and with the ids that characters have now.
fn in_the_present(trace: &Trace, version: &Version, world: &World) -> Entity {
    let mut entity = with_timers_moved(&version.entity, version.time, world.time());
    if !trace.successors.is_empty() {
        entity.id = trace.present_id(entity.id);
        entity.renumber(&|id| trace.present_id(id));
        let leader = world.leader_of(&entity).map(|leader| trace.present_id(leader));
        world.set_leader(&mut entity, leader);
    }
    entity
}

fn put_back(draft: &mut Draft<'_>, trace: &Trace, member: &Version, units: u64, is_anew: bool) {
    let (present, id) = (draft.present, trace.present_id(member.entity.id));
    let mut entity = in_the_present(trace, member, present.world);
    if present.entity(id).is_some_and(|now| is_unchanged(&member.entity, now)) {
        // Its timers have run on, and may go on doing so.
        draft.changed.remove(&id);
    } else {
        if is_anew && member.count.is_none() && present.world.linked_as().is_some() {
            let sparse = entity.sparse_mut();
            (sparse.serials, sparse.batches) = (vec![present.world.state().link.serial_of(draft.new_id())], Vec::new());
        }
        draft.put(entity, member.place);
    }
    draft.set_units(id, units);
}
