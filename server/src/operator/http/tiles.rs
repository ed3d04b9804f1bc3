//! A zone's tiles and the pictures that draw them, for the operator's map, now or at an earlier tick.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use coldflame_protocol::AssetId;
use coldflame_protocol::tiles::{Chunk, ChunkId, Tiles};
use coldflame_sim::World;
use serde::Deserialize;

use super::{answer, problem};
use crate::limits::CHUNKS_ASKED_MAX;
use crate::storage::{Moment, Store};
use crate::tick::TickHandle;

#[derive(Clone)]
struct Worlds {
    tick: TickHandle,
    store: Store,
}

impl Worlds {
    /// Looks at the world of a tick, or else of now.
    async fn read<T: Send + 'static>(
        &self,
        at: Option<u64>,
        look: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T, String> {
        match at {
            Some(tick) => self.store.look_at(Moment::Tick(tick), |world, _| look(world)).await,
            None => self.tick.read(look).await.map_err(|stopped| stopped.to_string()),
        }
    }
}

pub(super) fn routes(tick: TickHandle, store: Store) -> Router {
    Router::new()
        .route("/api/map/chunks", post(chunks))
        .route("/api/map/assets/{id}", get(asset))
        .with_state(Worlds { tick, store })
}

/// A chunk's column, row and hash. The hash is 0 for one that the page does not have.
type Known = (u16, u16, u32);

#[derive(Deserialize)]
struct Asked {
    zone: String,
    at: Option<u64>,
    chunks: Vec<Known>,
}

/// Those of the chunks that are not as the page has them, each packed as it is for a client, in hex.
async fn chunks(State(worlds): State<Worlds>, Json(Asked { zone, at, chunks }): Json<Asked>) -> Response {
    if chunks.len() > CHUNKS_ASKED_MAX {
        return problem(StatusCode::BAD_REQUEST, format!("ask for at most {CHUNKS_ASKED_MAX} chunks"));
    }
    let changed = async {
        let tiles = worlds.read(at, move |world| world.tiles(world.find_zone(&zone).ok()?).cloned()).await?;
        let packing = move || tiles.map(|tiles| changed(&tiles, chunks)).unwrap_or_default();
        tokio::task::spawn_blocking(packing).await.map_err(|error| error.to_string())
    };
    answer(changed.await)
}

fn changed(tiles: &Tiles, known: Vec<Known>) -> Vec<(Known, String)> {
    let mut changed = Vec::new();
    for (column, row, known_hash) in known {
        let Some(chunk) = tiles.chunk(ChunkId { column, row }) else { continue };
        let hash = hash_of(chunk);
        if hash != known_hash {
            changed.push(((column, row, hash), hex::encode(chunk.pack())));
        }
    }
    changed
}

fn hash_of(chunk: &Chunk) -> u32 {
    let mut hasher = DefaultHasher::new();
    (0..chunk.layer_count()).for_each(|layer| chunk.layer(layer).hash(&mut hasher));
    (hasher.finish() as u32).max(1)
}

#[derive(Deserialize)]
struct When {
    at: Option<u64>,
}

/// As plain bytes, so that a browser never takes a mod's SVG for a page of the operator's.
async fn asset(State(worlds): State<Worlds>, Path(id): Path<AssetId>, Query(When { at }): Query<When>) -> Response {
    match worlds.read(at, move |world| world.catalog().assets().served(id).cloned()).await {
        Ok(Some(bytes)) => {
            ([(header::CONTENT_TYPE, "application/octet-stream")], Bytes::from_owner(bytes)).into_response()
        }
        Ok(None) => problem(StatusCode::NOT_FOUND, "the world has no such asset"),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}
