//! What the operator's map reads. Only `server/web/admin` depends on its shape.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use coldflame_protocol::{EntityId, PrefabId, UNIT};
use coldflame_sim::Search;
use coldflame_sim::{Cell, Entity, Target, World, ZoneId, corpses, vanishing};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{answer, json_bytes, problem};
use crate::limits::CHART_LIFETIME;
use crate::tick::TickHandle;

/// The last chart's JSON, and when it was made.
type Latest = Arc<Mutex<Option<(Instant, Bytes)>>>;

pub(super) fn routes(tick: TickHandle) -> Router {
    Router::new()
        .route("/api/map", get(chart).layer(Extension(Latest::default())))
        .route("/api/map/{id}", get(entity))
        .route("/api/map/schema", get(schema))
        .with_state(tick)
}

async fn chart(State(tick): State<TickHandle>, Extension(latest): Extension<Latest>) -> Response {
    let json = async {
        let mut latest = latest.lock().await;
        if let Some((_, json)) = latest.as_ref().filter(|(made, _)| made.elapsed() < CHART_LIFETIME) {
            return anyhow::Ok(json.clone());
        }
        let json = Bytes::from(tick.read_a_copy(|world| serde_json::to_vec(&Chart::of(world))).await??);
        *latest = Some((Instant::now(), json.clone()));
        Ok(json)
    };
    match json.await {
        Ok(json) => json_bytes(json),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

/// An entity's whole state, or null once it has gone.
async fn entity(State(tick): State<TickHandle>, Path(id): Path<u64>) -> Response {
    answer(tick.read(move |world| entity_with_id(world, EntityId(id))).await)
}

/// The text of the schema, which has the mods' labels and pictures.
async fn schema(State(tick): State<TickHandle>) -> Response {
    let schema = tick.read(|world| world.schema().cloned()).await;
    answer(schema.as_ref().map(|json| json.as_deref().unwrap_or("{}")))
}

/// Its whole state, with what it holds under `carries`, as a player who is away has it.
pub(super) fn entity_with_id(world: &World, id: EntityId) -> Option<Value> {
    let entity = world.entity(id)?;
    let mut details = world.details(entity);
    details["carries"] = entity.held().iter().filter_map(|id| Some(world.summary(world.entity(*id)?))).collect();
    Some(details)
}

/// The same for a player's character, present or away. A journey gives it another id, so it is found by name.
pub(super) fn character_named(world: &World, name: &str) -> Option<Value> {
    match world.players().find(|player| player.player_name() == Some(name)) {
        Some(player) => entity_with_id(world, player.id()),
        None => world.details_of_absent(&Target::Name(name.to_owned())),
    }
}

/// The whole world at one tick. Lengths are in units.
#[derive(Serialize)]
pub(super) struct Chart<'a> {
    tick: u64,
    paused: bool,
    edge: f64,
    cell_side: i32,
    /// The corners of the cells that some player sees.
    awake: Vec<[f64; 2]>,
    prefabs: &'a [String],
    entities: Vec<Row<'a>>,
    /// What has the survival mod's component for things that players put up.
    buildings: Vec<EntityId>,
    /// It changes when the schema does.
    schema_hash: String,
    players: Vec<Value>,
    vanishing: Vec<Value>,
    corpses: Vec<Value>,
    corpse_limit: usize,
    sources: Vec<&'a str>,
}

/// Id, prefab, x, z, whether it sleeps, and tags. There are too many of these to name their fields.
#[derive(Serialize)]
struct Row<'a>(EntityId, PrefabId, f64, f64, bool, Vec<&'a str>);

impl<'a> Chart<'a> {
    pub(super) fn of(world: &'a World) -> Self {
        let summary = |entity| world.summary(entity);
        let row = |entity: &'a Entity| {
            let [x, z] = entity.position().to_units();
            Row(entity.id(), entity.prefab(), x, z, entity.is_asleep(), world.tags(entity).collect())
        };
        let awake: BTreeSet<Cell> = world.players().filter_map(Entity::view).flat_map(|view| view.cells()).collect();
        let mut structures = Search::default();
        structures.component = Some("structure");
        let mut schema_hash = DefaultHasher::new();
        world.schema().hash(&mut schema_hash);
        Self {
            tick: world.tick(),
            paused: world.is_paused(),
            edge: f64::from(world.edge(ZoneId::MAIN)) / f64::from(UNIT),
            cell_side: Cell::SIDE / UNIT,
            awake: awake.into_iter().map(|cell| cell.corner().to_units()).collect(),
            prefabs: world.prefab_names(),
            entities: world.entities().filter(|entity| entity.holder().is_none()).map(row).collect(),
            buildings: world.search(&structures).unwrap_or_default().0,
            schema_hash: schema_hash.finish().to_string(),
            players: world.players().map(summary).collect(),
            vanishing: world
                .entities()
                .filter(|each| vanishing::countdown(world, each).is_some())
                .map(summary)
                .collect(),
            corpses: corpses::all(world).map(summary).collect(),
            corpse_limit: corpses::limit(world),
            sources: corpses::sources(world).into_iter().collect(),
        }
    }
}
