//! The pages that are compiled in. None of their files holds any data.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Router, middleware};
use include_dir::{Dir, File, include_dir};

use super::guard;
use crate::settings::secret::Secret;

/// All of `server/web`. Only the folder `admin` is kept from the public listener.
static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// A page runs and shows only its own files, and its scripts cannot turn text into markup.
macro_rules! policy {
    ($rest:literal) => {
        concat!(
            "default-src 'none'; script-src 'self'; style-src 'self'; base-uri 'none'; ",
            "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'; ",
            $rest
        )
    };
}

/// WebTransport counts as `https:`, and linked worlds can be anywhere. Assets arrive as bytes, and are shown as blobs.
const GAME_POLICY: &str = policy!("img-src 'self' data: blob:; media-src blob:; connect-src 'self' https: ws: wss:");
const ADMIN_POLICY: &str = policy!("img-src 'self' data: blob:; connect-src 'self'");

/// The JavaScript client, which a mod's own page or one on another site imports from here.
const PACKAGE: &str = "coldflame";

pub(super) fn content_type(path: &Path) -> String {
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}

/// Whether the browser has the file of that tag. A proxy that compresses puts `W/` before it.
pub(super) fn is_known(asked: &HeaderMap, tag: &str) -> bool {
    asked.get(header::IF_NONE_MATCH).and_then(|known| known.to_str().ok()).is_some_and(|known| known.contains(tag))
}

fn respond(file: &'static File<'_>, policy: &'static str, asked: &HeaderMap) -> Response {
    let tag = format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::new().hash_one(file.contents()));
    let (status, body) =
        if is_known(asked, &tag) { (StatusCode::NOT_MODIFIED, &[][..]) } else { (StatusCode::OK, file.contents()) };
    (status, [(header::ETAG, tag)], respond_with(file.path(), body, policy)).into_response()
}

fn respond_with(path: &Path, body: impl IntoResponse, policy: &'static str) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        // After an upgrade, a page must not be made of two releases' modules.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    ([(header::CONTENT_TYPE, content_type(path))], headers, body).into_response()
}

fn page(path: &str, policy: &'static str) -> Response {
    let found = WEB.get_file(path).map(|file| respond_with(file.path(), file.contents(), policy));
    found.unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}

fn files_in(folder: &Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}

/// What the operator's page loads, or else the game's. The pages themselves have routes of their own.
fn file_routes(is_admin: bool, policy: &'static str) -> Router {
    let is_wanted =
        |file: &&File<'_>| file.path().starts_with("admin") == is_admin && !file.path().ends_with("page.html");
    files_in(&WEB).into_iter().filter(is_wanted).fold(Router::new(), |routes, file| {
        routes.route(
            &format!("/web/{}", file.path().display()),
            get(async move |asked: HeaderMap| respond(file, policy, &asked)),
        )
    })
}

pub(super) fn game_routes() -> Router {
    let mut routes = file_routes(false, GAME_POLICY);
    for file in WEB.get_dir(PACKAGE).into_iter().flat_map(files_in) {
        let for_any_site = async move |asked: HeaderMap| {
            ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], respond(file, GAME_POLICY, &asked))
        };
        routes = routes.route(&format!("/{}", file.path().display()), get(for_any_site));
    }
    routes
}

pub(super) fn game_page() -> &'static str {
    WEB.get_file("game/page.html").and_then(File::contents_utf8).unwrap_or_default()
}

pub(super) fn respond_with_game_page(html: String) -> Response {
    respond_with(Path::new("page.html"), html, GAME_POLICY)
}

pub(super) fn admin_routes(token: &Secret) -> Router {
    let admin_page = get(async || page("admin/page.html", ADMIN_POLICY))
        .layer(middleware::from_fn_with_state(token.clone(), guard::require_token))
        .layer(middleware::map_response(offer_to_sign_in));
    // The page's links are relative, and so is this, for a proxy that adds a prefix.
    let to_the_page = async || Redirect::temporary("../admin");
    file_routes(true, ADMIN_POLICY).route("/admin", admin_page).route("/admin/", get(to_the_page))
}

/// A link cannot carry a header, so a refusal comes with the empty page, which finds the token in the link's fragment.
async fn offer_to_sign_in(response: Response) -> Response {
    if response.status() != StatusCode::UNAUTHORIZED {
        return response;
    }
    let challenge = [(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))];
    (StatusCode::UNAUTHORIZED, challenge, page("admin/page.html", ADMIN_POLICY)).into_response()
}
