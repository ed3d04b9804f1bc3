//! The pages that are compiled in. None of their files holds any data.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};

use super::guard;
use crate::settings::secret::Secret;

/// A file of `server/web`.
#[derive(Clone, Copy)]
struct File {
    path: &'static str,
    text: &'static str,
}

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        [$(File { path: $path, text: include_str!(concat!("../../../web/", $path)) }),*]
    };
}

const GAME_PAGE: File = files!["game/page.html"][0];
const ADMIN_PAGE: File = files!["admin/page.html"][0];

const GAME_FILES: &[File] = &files![
    "common.css",
    "dom.js",
    "icon.svg",
    "art/beasts.js",
    "art/ground.js",
    "art/looks.js",
    "art/pen.js",
    "art/people.js",
    "art/scenery.js",
    "art/sky.js",
    "art/torches.js",
    "client/client.js",
    "client/identity.js",
    "client/limits.js",
    "client/prediction.js",
    "client/session.js",
    "client/smoothing.js",
    "game/camera.js",
    "game/captions.js",
    "game/controls.js",
    "game/hud.js",
    "game/lobby.js",
    "game/main.js",
    "game/page.css",
    "game/pilot.js",
    "game/renderer.js",
    "game/scene.js",
    "game/sprite.js",
    "game/wording.js",
    "protocol/codec.js",
    "protocol/components.js",
    "protocol/messages.js",
    "protocol/motion.js",
    "protocol/records.js",
    "protocol/replica.js",
    "protocol/view-stream.js",
    "protocol/vocabulary.js",
];

const ADMIN_FILES: &[File] = &files![
    "admin/api.js",
    "admin/console.js",
    "admin/main.js",
    "admin/map.js",
    "admin/page.css",
    "admin/panels.js",
    "admin/plot.js",
    "admin/viewport.js",
];

/// A page runs and shows only its own files, and its scripts cannot turn text into markup.
macro_rules! policy {
    ($connect_to:literal) => {
        concat!(
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; ",
            "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'; ",
            "connect-src ",
            $connect_to
        )
    };
}

/// WebTransport counts as `https:`. The game's host may be an IPv6 address, which a policy cannot name.
const GAME_POLICY: &str = policy!("'self' https:");
const ADMIN_POLICY: &str = policy!("'self'");

impl File {
    fn response(self, policy: &'static str) -> Response {
        let content_type = match self.path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, policy),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "same-origin"),
            // After an upgrade, a page must not be made of two releases' modules.
            (header::CACHE_CONTROL, "no-cache"),
        ];
        (headers, self.text).into_response()
    }
}

fn file_routes(files: &[File], policy: &'static str) -> Router {
    files.iter().fold(Router::new(), |routes, &file| {
        routes.route(&format!("/web/{}", file.path), get(async move || file.response(policy)))
    })
}

pub(super) fn game_routes() -> Router {
    file_routes(GAME_FILES, GAME_POLICY).route("/", get(async || GAME_PAGE.response(GAME_POLICY)))
}

pub(super) fn admin_routes(token: &Secret) -> Router {
    let page = get(async || ADMIN_PAGE.response(ADMIN_POLICY))
        .layer(middleware::from_fn_with_state(token.clone(), guard::require_token))
        .layer(middleware::map_response(offer_to_sign_in));
    file_routes(ADMIN_FILES, ADMIN_POLICY).route("/admin", page)
}

/// A link cannot carry a header, so a refusal comes with the empty page, which finds the token in the link's fragment.
async fn offer_to_sign_in(response: Response) -> Response {
    if response.status() != StatusCode::UNAUTHORIZED {
        return response;
    }
    let challenge = [(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))];
    (StatusCode::UNAUTHORIZED, challenge, ADMIN_PAGE.response(ADMIN_POLICY)).into_response()
}
