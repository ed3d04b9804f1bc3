//! What the operator's map reads. Only `server/web/admin` depends on its shape.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use coldflame_protocol::tiles::{Grid, Tiles};
use coldflame_protocol::{AssetId, EntityId, PrefabId, UNIT};
use coldflame_sim::Search;
use coldflame_sim::{Cell, Entity, Target, World, Zone, ZoneId, corpses, vanishing};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{answer, json_bytes, problem};
use crate::limits::CHART_LIFETIME;
use crate::tick::TickHandle;

/// The last chart's JSON, when it was made, and what was asked for.
type Latest = Arc<Mutex<Option<(Instant, Asked, Bytes)>>>;

#[derive(Clone, PartialEq, Deserialize)]
struct Asked {
    zone: Option<String>,
}

pub(super) fn routes(tick: TickHandle) -> Router {
    Router::new()
        .route("/api/map", get(chart).layer(Extension(Latest::default())))
        .route("/api/map/{id}", get(entity))
        .route("/api/map/schema", get(schema))
        .with_state(tick)
}

async fn chart(
    State(tick): State<TickHandle>,
    Extension(latest): Extension<Latest>,
    Query(asked): Query<Asked>,
) -> Response {
    let json = async {
        let mut latest = latest.lock().await;
        if let Some((.., json)) =
            latest.as_ref().filter(|(made, of, _)| made.elapsed() < CHART_LIFETIME && *of == asked)
        {
            return anyhow::Ok(json.clone());
        }
        let zone = asked.zone.clone();
        let json =
            Bytes::from(tick.read_a_copy(move |world| serde_json::to_vec(&Chart::of(world, zone.as_deref()))).await??);
        *latest = Some((Instant::now(), asked, json.clone()));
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

/// One zone at one tick, with the players, the corpses and what is vanishing in all zones. Lengths are in units.
#[derive(Serialize)]
pub(super) struct Chart<'a> {
    tick: u64,
    paused: bool,
    zone: &'a str,
    /// The name and the label of each.
    zones: Vec<(&'a str, &'a str)>,
    /// In thousandths, as a client has it.
    grid: Option<Value>,
    sheet: Option<AssetId>,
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
    /// Of the main zone, unless the world has one of that name.
    pub(super) fn of(world: &'a World, zone: Option<&str>) -> Self {
        let id = zone.and_then(|name| world.find_zone(name).ok()).unwrap_or(ZoneId::MAIN);
        let zone = world.zone(id);
        let grid = world.tiles(id).map(Tiles::grid).map(|Grid { origin, tile_size, width, height }| {
            json!({ "origin": [origin.x, origin.z], "tileSize": tile_size, "width": width, "height": height })
        });
        let summary = |entity| world.summary(entity);
        let row = |entity: &'a Entity| {
            let [x, z] = entity.position().to_units();
            Row(entity.id(), entity.prefab(), x, z, entity.is_asleep(), world.tags(entity).collect())
        };
        let views = world.players().filter_map(Entity::view).filter(|view| view.zone() == id);
        let awake: BTreeSet<Cell> = views.flat_map(|view| view.cells()).collect();
        let mut structures = Search::default();
        structures.component = Some("structure");
        let mut schema_hash = DefaultHasher::new();
        world.schema().hash(&mut schema_hash);
        Self {
            tick: world.tick(),
            paused: world.is_paused(),
            zone: zone.map_or("", Zone::name),
            zones: world.zones().map(|(_, zone)| (zone.name(), zone.label())).collect(),
            grid,
            sheet: zone.and_then(Zone::map).map(|map| map.sheet()),
            edge: f64::from(world.edge(id)) / f64::from(UNIT),
            cell_side: Cell::SIDE / UNIT,
            awake: awake.into_iter().map(|cell| cell.corner().to_units()).collect(),
            prefabs: world.prefab_names(),
            entities: world
                .entities()
                .filter(|entity| entity.holder().is_none() && entity.zone() == id)
                .map(row)
                .collect(),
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
