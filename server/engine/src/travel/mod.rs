//! The world's half of travel between linked worlds: what leaves and what arrives.
//!
//! Each [`Crossing`] is one command, and the world knows the last that it has had. So one that has gone back in time is
//! put right by the very same commands, given again. The host keeps them, and decides when a journey may begin.

mod arrival;
mod departure;
mod party;

use std::sync::Arc;

use coldflame_protocol::{EntityId, Position};

pub(crate) use self::departure::strip_restored;
use self::party::Party;
pub use self::party::payload;
use crate::command::Done;
use crate::save;
use crate::state::{Crossing, Entity, Message, Way};
use crate::text::quoted;
use crate::world::link::{self, link_mut};
use crate::world::mechanic::Playback;
use crate::world::steps::Cause;
use crate::world::{HistoryEvent, World};

/// The oldest message that has yet to be sent: the world that it is for, and its payload.
pub fn next_message(world: &World) -> Option<(String, Arc<[u8]>)> {
    world.state().link.outbox.first().map(|message| (message.to.clone(), save::encode(message).into()))
}

/// Where a traveller stood in the world that it left, if that was in its main zone.
pub fn set_out_from(world: &World, crossing: &Crossing) -> Option<Position> {
    let party = Party::decode(world, &crossing.payload).ok()?;
    party.members.first().filter(|character| character.remembered_zone().is_none()).map(Entity::position)
}

/// The oldest [format](Crossing::FORMAT) that can hold a payload. A world that reads only older ones must not get it.
pub fn format_of(world: &World, payload: &[u8]) -> u64 {
    let party = Party::decode(world, payload).unwrap_or_default();
    let has_batches = party.members.iter().flat_map(|member| &member.sparse).any(|sparse| !sparse.batches.is_empty());
    if has_batches { 2 } else { 1 }
}

pub(crate) fn link(world: &mut World, name: &str, run: u64) -> Done {
    let first_id = world.last_id() + 1;
    link_mut(world).begin_run(name, run, first_id);
    link::place_ways_out(world);
    Done::default()
}

/// It cannot fail, as the ledger has it already. The text says if its payload could not be used.
pub(crate) fn cross(world: &mut World, crossing: &Crossing, again: bool) -> Done {
    link_mut(world).crossed = crossing.into();
    let outcome = match crossing.way {
        Way::Left | Way::Came => cross_with_character(world, crossing, again),
        Way::Sent => read_message(crossing).map(|sent| link_mut(world).outbox.retain(|message| message.id != sent.id)),
        Way::Heard => deliver_message(world, crossing, again),
    };
    let what = if crossing.name.is_empty() { "a message".into() } else { quoted(&crossing.name) };
    Done { text: outcome.err().map(|why| format!("what crossed with {what} cannot be used: {why}")), ..Done::default() }
}

fn cross_with_character(world: &mut World, crossing: &Crossing, again: bool) -> Result<(), String> {
    let (name, has_left, last_id) = (&crossing.name, crossing.way == Way::Left, world.last_id());
    let party = Party::decode(world, &crossing.payload)?;
    let character = arrival::id_for(world, &party);
    if let Some(watch) = &mut world.store.watch {
        watch.note_cause(if has_left { Cause::Departure } else { Cause::Arrival { last_id, character } });
    }
    let place = if has_left { departure::depart(world, name, &party) } else { arrival::arrive(world, name, party)? };
    if !again && world.calls.playback == Playback::Live {
        let text = format!("{} {}", if has_left { "to" } else { "from" }, crossing.world);
        let mut event = HistoryEvent { player: Some(name.clone()), ..HistoryEvent::new("travel", text) };
        if let Some(place) = place {
            event.place(world, place);
        }
        world.outputs.history.push(event);
    }
    Ok(())
}

fn read_message(crossing: &Crossing) -> Result<Message, String> {
    save::decode(&crossing.payload, &Default::default()).map_err(|error| error.to_string())
}

/// When it is heard `again`, whatever its listeners send, and whoever they send away, has gone already.
fn deliver_message(world: &mut World, crossing: &Crossing, again: bool) -> Result<(), String> {
    let Message { event, arguments, .. } = read_message(crossing)?;
    link::check_event(world, &event)?;
    let (messages, requests) = (world.state().link.outbox.len(), world.outputs.travel_requests.len());
    world.notify(
        &event,
        EntityId::WORLD,
        &Vec::from_iter([crossing.world.as_str().into()].into_iter().chain(arguments)),
    );
    if again {
        link_mut(world).outbox.truncate(messages);
        world.outputs.travel_requests.truncate(requests);
    }
    Ok(())
}
