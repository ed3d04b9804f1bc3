//! What a page needs to know to join, and what a link to the game says of it.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use coldflame_sim::{World, interface};
use serde_json::{Value, json};

use super::problem;
use crate::net::ServerInfo;
use crate::tick::{Stopped, TickHandle};

/// What the world says of itself to one who has not joined.
struct Billing {
    title: String,
    words: String,
    colours: Value,
    characters: Vec<String>,
    players: i64,
}

impl Billing {
    async fn ask(tick: &TickHandle, info: &ServerInfo) -> Result<Self, Stopped> {
        let look = |world: &World| {
            let characters = world.catalog().characters(world.preset()).into_iter().map(str::to_owned).collect();
            let face = interface::schema(world);
            (face.title.clone(), face.welcome.clone(), json!(face.colours), characters)
        };
        let (title, words, colours, characters) = tick.read(look).await?;
        Ok(Self {
            title: if title.is_empty() { info.settings.get().server.name.clone() } else { title },
            words,
            colours,
            characters,
            players: tick.metrics().players.get(),
        })
    }
}

pub(super) fn routes(tick: TickHandle, info: ServerInfo) -> Router {
    Router::new().route("/join.json", get(how_to_join)).with_state((tick, info))
}

async fn how_to_join(State((tick, info)): State<(TickHandle, ServerInfo)>) -> Response {
    let answer = async {
        let Billing { title, words, colours, characters, players } = Billing::ask(&tick, &info).await?;
        let (settings, (host, port)) = (info.settings.get(), info.public_address());
        anyhow::Ok(json!({
            "name": settings.server.name,
            "title": title,
            "words": Some(words).filter(|words| !words.is_empty()),
            "colours": colours,
            "players": players,
            "max_players": settings.server.max_players.0,
            "host": host,
            "port": port,
            "certificate_hash": hex::encode(info.certificates.browser_hash(time::OffsetDateTime::now_utc())?),
            "websocket": true,
            "characters": characters,
            "password": settings.server.password.is_set(),
            "ticket": settings.access.asks_for_tickets(),
        }))
    };
    let answer = match answer.await {
        Ok(answer) => Json(answer).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, error),
    };
    // A page that is hosted elsewhere may join too.
    ([(header::CACHE_CONTROL, "no-store"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], answer).into_response()
}

/// The page with the game's title, and the Open Graph tags from which chat programs make a preview.
pub(super) async fn with_preview(page: &str, tick: &TickHandle, info: &ServerInfo) -> Option<String> {
    let Billing { title, words, players, .. } = Billing::ask(tick, info).await.ok()?;
    let (before, rest) = page.split_once("<title>")?;
    let (_, after) = rest.split_once("</title>")?;
    let settings = info.settings.get();
    let mut description = format!("{players} of {} playing.", settings.server.max_players.0);
    if !words.is_empty() {
        description = format!("{description} {words}");
    }
    let mut head = format!("<title>{}</title>", escaped(&title));
    let tags =
        [("type", "website"), ("title", &title), ("site_name", &settings.server.name), ("description", &description)];
    for (property, content) in tags {
        head += &format!("\n    <meta property=\"og:{property}\" content=\"{}\">", escaped(content));
    }
    Some([before, &head, after].concat())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
