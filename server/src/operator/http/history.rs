//! The past, as JSON: events, and the map at an earlier moment.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{EntityId, Position, UNIT};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::map::{Chart, character_named, entity_with_id};
use super::{answer, feed, json_bytes, problem};
use crate::limits::{EVENT_KINDS_MAX, EVENTS_LISTED_MAX, TIMELINE_SPANS_MAX};
use crate::net::access::Gate;
use crate::storage::{Filter, Moment, Search, Store};

#[derive(Clone)]
pub(super) struct Archive {
    pub(super) store: Store,
    gate: Arc<Gate>,
}

pub(super) fn routes(store: Store, gate: Arc<Gate>) -> Router {
    Router::new()
        .route("/api/history", get(events))
        .route("/api/history/range", get(range))
        .route("/api/history/counts", get(counts))
        .route("/api/history/trail", get(trail))
        .route("/api/history/map", get(chart))
        .route("/api/history/map/{id}", get(entity))
        .route("/api/history/map/player", get(player))
        .route("/api/events", feed::route())
        .route("/api/progress", get(async |State(archive): State<Archive>| Json(archive.store.progress())))
        .with_state(Archive { store, gate })
}

/// The parameters of all these routes, as they were sent.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    player: Option<String>,
    what: Option<String>,
    player_has: Option<String>,
    what_has: Option<String>,
    x: Option<f64>,
    z: Option<f64>,
    radius: Option<f64>,
    zone: Option<String>,
    since: Option<String>,
    until: Option<String>,
    at: Option<String>,
    before: Option<u64>,
    after: Option<u64>,
    limit: Option<usize>,
    buckets: Option<u32>,
}

/// Those, checked.
pub(super) struct Asked {
    pub(super) search: Search,
    pub(super) after: Option<u64>,
    at: Moment,
    limit: usize,
    buckets: u32,
}

impl FromRequestParts<Archive> for Asked {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, archive: &Archive) -> Result<Self, Response> {
        let parameters = Query::try_from_uri(&parts.uri).map_err(|refused| refused.body_text());
        let asked = parameters.and_then(|Query(parameters)| Self::check(parameters, &archive.gate));
        asked.map_err(|error| problem(StatusCode::BAD_REQUEST, error))
    }
}

impl Asked {
    fn check(given: Parameters, gate: &Gate) -> Result<Self, String> {
        let edge = f64::from(COORDINATE_MAX / UNIT);
        let near = match (given.x, given.z, given.radius) {
            (None, None, None) => None,
            (Some(x), Some(z), Some(radius @ 0.0..)) if [x, z, radius].iter().all(|units| units.abs() <= edge) => {
                let [x, z, radius] = [x, z, radius].map(|units| (units * f64::from(UNIT)).round() as i32);
                Some((Position { x, z }, radius.unsigned_abs()))
            }
            _ => return Err(format!("give `x`, `z` and a `radius` from 0 together, each within ±{edge}")),
        };
        let [kinds, kind_parts] = [given.what, given.what_has].map(|list| {
            Vec::from_iter(list.iter().flat_map(|kinds| kinds.split(',')).map(|kind| kind.trim().to_owned()))
        });
        let (limit, buckets) = (given.limit.unwrap_or(100), given.buckets.unwrap_or(200));
        for (what, count, max) in [
            ("`what` can name", kinds.len() + kind_parts.len(), EVENT_KINDS_MAX),
            ("`limit` can be", limit, EVENTS_LISTED_MAX),
            ("`buckets` can be", buckets as usize, TIMELINE_SPANS_MAX),
        ] {
            if count > max {
                return Err(format!("{what} at most {max}"));
            }
        }
        let moment = |text: Option<String>| text.map(|text| text.parse::<Moment>()).transpose();
        let player = given.player.map(|name| gate.identities.spelling(name));
        let filter = Filter { player, near, zone: given.zone, kinds, player_part: given.player_has, kind_parts };
        let search = Search { filter, since: moment(given.since)?, until: moment(given.until)?, before: given.before };
        Ok(Self { search, after: given.after, at: moment(given.at)?.unwrap_or(Moment::Tick(u64::MAX)), limit, buckets })
    }
}

async fn events(State(archive): State<Archive>, asked: Asked) -> Response {
    answer(archive.store.events(asked.search, asked.limit).await)
}

async fn range(State(archive): State<Archive>) -> Response {
    answer(archive.store.timeline().await)
}

async fn counts(State(archive): State<Archive>, asked: Asked) -> Response {
    answer(archive.store.count_events(asked.search, asked.buckets).await)
}

async fn trail(State(archive): State<Archive>, Asked { search, .. }: Asked) -> Response {
    match search.filter.player {
        Some(name) => answer(archive.store.trail(name, search.since, search.until).await),
        None => problem(StatusCode::BAD_REQUEST, "give the `player` whose trail it is"),
    }
}

#[derive(Serialize)]
struct PastChart<'a> {
    time: String,
    #[serde(flatten)]
    chart: Chart<'a>,
}

async fn chart(State(archive): State<Archive>, asked: Asked) -> Response {
    let zone = asked.search.filter.zone;
    let chart = archive.store.look_at(asked.at, move |world, time| {
        serde_json::to_vec(&PastChart { time, chart: Chart::of(world, zone.as_deref()) })
            .map_err(|error| error.to_string())
    });
    chart.await.flatten().map_or_else(|error| problem(StatusCode::SERVICE_UNAVAILABLE, error), json_bytes)
}

async fn entity(State(archive): State<Archive>, Path(id): Path<u64>, asked: Asked) -> Response {
    answer(archive.store.look_at(asked.at, move |world, _| entity_with_id(world, EntityId(id))).await)
}

async fn player(State(archive): State<Archive>, asked: Asked) -> Response {
    let Some(name) = asked.search.filter.player else { return problem(StatusCode::BAD_REQUEST, "give the `player`") };
    answer(archive.store.look_at(asked.at, move |world, _| json!({ "state": character_named(world, &name) })).await)
}
