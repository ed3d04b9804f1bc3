//! What the operator's map reads. Only `server/web/admin` depends on its shape.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use coldflame_protocol::{EntityId, PrefabId, UNIT};
use coldflame_sim::{Cell, Entity, World};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{json_bytes, problem};
use crate::limits::CHART_LIFETIME;
use crate::tick::TickHandle;

/// The last chart's JSON, and when it was made.
type Latest = Arc<Mutex<Option<(Instant, Bytes)>>>;

pub(super) fn routes(tick: TickHandle) -> Router {
    Router::new()
        .route("/api/map", get(chart).layer(Extension(Latest::default())))
        .route("/api/map/{id}", get(entity))
        .with_state(tick)
}

async fn chart(State(tick): State<TickHandle>, Extension(latest): Extension<Latest>) -> Response {
    let answer = async {
        let mut latest = latest.lock().await;
        if let Some((_, json)) = latest.as_ref().filter(|(made, _)| made.elapsed() < CHART_LIFETIME) {
            return anyhow::Ok(json.clone());
        }
        let json = Bytes::from(tick.read_a_copy(|world| serde_json::to_vec(&Chart::of(world))).await??);
        *latest = Some((Instant::now(), json.clone()));
        Ok(json)
    };
    match answer.await {
        Ok(json) => json_bytes(json),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

/// An entity's whole state, or null once it has gone.
async fn entity(State(tick): State<TickHandle>, Path(id): Path<u64>) -> Response {
    let details = tick.read(move |world| Some(world.details(world.entity(EntityId(id))?)));
    match details.await {
        Ok(details) => Json(details).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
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
        Self {
            tick: world.tick(),
            paused: world.is_paused(),
            edge: f64::from(world.edge()) / f64::from(UNIT),
            cell_side: Cell::SIDE / UNIT,
            awake: awake.into_iter().map(|cell| cell.corner().to_units()).collect(),
            prefabs: world.prefab_names(),
            entities: world.entities().filter(|entity| entity.holder().is_none()).map(row).collect(),
            players: world.players().map(summary).collect(),
            vanishing: world.entities().filter(|each| world.vanish_countdown(each).is_some()).map(summary).collect(),
            corpses: world.corpses().map(summary).collect(),
            corpse_limit: world.corpse_limit(),
            sources: world.persist_sources().collect(),
        }
    }
}
