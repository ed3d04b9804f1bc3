//! What the operator's map reads of players, wherever they are. Only `server/web/admin` depends on its shape.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::get;
use coldflame_sim::{Entity, World};
use serde::Deserialize;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::answer;
use super::map::character_named;
use crate::net::access::{Gate, Sanction};
use crate::tick::TickHandle;

/// As many as a list of the page shows. A search finds the rest.
const AWAY_LISTED_MAX: usize = 200;

#[derive(Clone)]
struct People {
    tick: TickHandle,
    gate: Arc<Gate>,
}

/// A name, or for the list any part of one.
#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    name: String,
}

pub(super) fn routes(tick: TickHandle, gate: Arc<Gate>) -> Router {
    Router::new()
        .route("/api/map/people", get(list))
        .route("/api/map/player", get(player))
        .with_state(People { tick, gate })
}

async fn list(State(people): State<People>, Query(Wanted { name }): Query<Wanted>) -> Response {
    answer(people.list(&name).await)
}

async fn player(State(people): State<People>, Query(Wanted { name }): Query<Wanted>) -> Response {
    answer(people.find(name).await)
}

impl People {
    /// Those who are not in this world now, last seen first, and all bans and mutes.
    async fn list(&self, part: &str) -> anyhow::Result<Value> {
        let names = |world: &World| world.players().filter_map(Entity::player_name).map(str::to_owned).collect();
        let present: HashSet<String> = self.tick.read(names).await?;
        let (mut away, part) = (self.gate.identities.all(), folded(part.trim()));
        away.retain(|known| !present.contains(&known.name) && folded(&known.name).contains(&part));
        away.sort_by_key(|known| std::cmp::Reverse(known.last_seen));
        let rows = away.iter().take(AWAY_LISTED_MAX);
        let rows = Vec::from_iter(rows.map(|known| json!({ "name": known.name, "last_seen": known.last_seen })));
        let sanctions = [Sanction::Ban, Sanction::Mute].map(|sanction| self.sanctions(sanction)).concat();
        Ok(json!({ "away": rows, "away_count": away.len(), "sanctions": sanctions }))
    }

    /// With names spelled as the world spells them.
    fn sanctions(&self, sanction: Sanction) -> Vec<Value> {
        let mut rows = Vec::from_iter(self.gate.list(sanction).in_force().iter().map(|ban| json!(ban)));
        for row in &mut rows {
            row["kind"] = sanction.noun().into();
            row["name"] = row["name"].as_str().map(|name| self.gate.identities.spelling(name.into())).into();
        }
        rows
    }

    /// The character if this world has it, and otherwise the linked world that does.
    async fn find(&self, typed: String) -> anyhow::Result<Value> {
        let name = self.gate.identities.spelling(typed);
        let wanted = name.clone();
        let character = self.tick.read(move |world| character_named(world, &wanted)).await?;
        let Some(cluster) = self.gate.cluster.as_ref().filter(|_| character.is_none()) else {
            return Ok(json!({ "state": character }));
        };
        let place = cluster.ask(move |store| store.locate(&name)).await.map_err(anyhow::Error::msg)?;
        let place = place.map(|place| json!({ "world": place.world, "travelling": !place.is_settled }));
        Ok(json!({ "state": null, "elsewhere": place }))
    }
}

/// Without case or accents, as the page searches its other lists.
fn folded(text: &str) -> String {
    text.nfkd().filter(|character| !is_combining_mark(*character)).flat_map(char::to_lowercase).collect()
}
