//! The same movements replicated by bevy_replicon. It is a general library, and Coldflame is not.
//!
//! It is given every advantage: views of exactly 64 units, the search for them not timed, only changes of visibility
//! set, every mutation acknowledged at once, and no checksums or answers to send.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::backend::channels::{ClientChannel, ServerChannel};
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use serde::{Deserialize, Serialize};

use crate::village::{Cost, Village};

const VIEW_UNITS: f32 = 64.0;

/// The first tick sends every view whole.
const WARM_UP_TICKS: u32 = 2;
const TICKS: u32 = 12;

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Position([f32; 2]);

#[derive(Component, Serialize, Deserialize)]
struct Kind(u16);

pub fn measure(mut village: Village) -> anyhow::Result<Cost> {
    let (mut app, range) = server();
    let kinds = village.world.entities().map(|entity| Kind(entity.prefab().0));
    let bundles = kinds.zip(positions(&village)).map(|(kind, position)| (Replicated, kind, position));
    let entities: Vec<Entity> = app.world_mut().spawn_batch(bundles.collect::<Vec<_>>()).collect();
    let clients: Vec<Entity> =
        village.players.iter().map(|_| app.world_mut().spawn(ConnectedClient { max_size: 1200 }).id()).collect();
    app.world_mut().flush();
    let mut views: Vec<Option<BTreeSet<usize>>> = vec![None; clients.len()];
    let (mut time, mut bytes) = (Duration::ZERO, 0);
    for tick in 0..WARM_UP_TICKS + TICKS {
        if tick == WARM_UP_TICKS {
            (time, bytes) = (Duration::ZERO, 0);
        }
        village.steer()?;
        village.world.advance();
        let positions = positions(&village);
        for (entity, position) in entities.iter().zip(&positions) {
            app.world_mut().get_mut::<Position>(*entity).expect("it was spawned with one").set_if_neq(*position);
        }
        // Players are the last to have been made.
        let new_views = find_views(&positions, &positions[positions.len() - clients.len()..]);
        let changes: Vec<_> =
            views.iter().zip(&new_views).map(|(old, new)| view_changes(old.as_ref(), new, entities.len())).collect();
        views = new_views.into_iter().map(Some).collect();

        let started = Instant::now();
        for (client, changes) in clients.iter().zip(changes) {
            let mut visibility =
                app.world_mut().get_mut::<ClientVisibility>(*client).expect("clients need no authorising");
            changes.into_iter().for_each(|(index, is_visible)| visibility.set(entities[index], range, is_visible));
        }
        app.update();
        bytes += drain_and_acknowledge(&mut app.world_mut().resource_mut::<ServerMessages>());
        time += started.elapsed();
    }
    Ok(Cost::of(time, bytes, TICKS))
}

fn server() -> (App, FilterBit) {
    let mut app = App::new();
    let plugins =
        RepliconPlugins.set(RepliconSharedPlugin { auth_method: AuthMethod::None }).set(ServerPlugin::new(PostUpdate));
    app.add_plugins((MinimalPlugins, StatesPlugin, plugins)).replicate::<Position>().replicate::<Kind>().finish();
    let range = app.world_mut().resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    });
    app.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
    app.update();
    (app, range)
}

fn positions(village: &Village) -> Vec<Position> {
    village.world.entities().map(|entity| Position(entity.position().to_units().map(|units| units as f32))).collect()
}

/// The index of everything within sight of each centre.
fn find_views(positions: &[Position], centres: &[Position]) -> Vec<BTreeSet<usize>> {
    let cell = |position: &Position| position.0.map(|units| (units / VIEW_UNITS).floor() as i32);
    let mut grid: HashMap<[i32; 2], Vec<usize>> = HashMap::new();
    positions.iter().enumerate().for_each(|(index, position)| grid.entry(cell(position)).or_default().push(index));
    let view = |centre: &Position| {
        let [x, z] = cell(centre);
        let nearby = (0..9).filter_map(|place| grid.get(&[x - 1 + place % 3, z - 1 + place / 3])).flatten().copied();
        nearby.filter(|index| Vec2::from(positions[*index].0).distance(centre.0.into()) <= VIEW_UNITS).collect()
    };
    centres.iter().map(view).collect()
}

/// Everything is visible until it is hidden.
fn view_changes(old: Option<&BTreeSet<usize>>, new: &BTreeSet<usize>, count: usize) -> Vec<(usize, bool)> {
    match old {
        Some(old) => old.symmetric_difference(new).map(|index| (*index, new.contains(index))).collect(),
        None => (0..count).filter(|index| !new.contains(index)).map(|index| (index, false)).collect(),
    }
}

fn drain_and_acknowledge(messages: &mut ServerMessages) -> usize {
    let sent: Vec<_> = messages.drain_sent().collect();
    for (client, _, message) in sent.iter().filter(|(_, channel, _)| *channel == usize::from(ServerChannel::Mutations))
    {
        // A byte of flags, and then the two of the index that a client sends back.
        messages.insert_received(*client, ClientChannel::MutationAcks, message.slice(1..3));
    }
    sent.iter().map(|(.., message)| message.len()).sum()
}
