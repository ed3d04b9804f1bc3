//! The pages that are compiled in. None of their files holds any data.

use axum::http::{HeaderValue, StatusCode, header};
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
    ($connect_to:literal) => {
        concat!(
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; base-uri 'none'; ",
            "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'; ",
            "connect-src ",
            $connect_to
        )
    };
}

/// WebTransport counts as `https:`. The game's host may be an IPv6 address, which a policy cannot name.
const GAME_POLICY: &str = policy!("'self' https:");
const ADMIN_POLICY: &str = policy!("'self'");

fn respond(file: &'static File<'_>, policy: &'static str) -> Response {
    let content_type = mime_guess::from_path(file.path()).first_or_octet_stream();
    let charset = if content_type.type_() == "text" { "; charset=utf-8" } else { "" };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        // After an upgrade, a page must not be made of two releases' modules.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    ([(header::CONTENT_TYPE, format!("{content_type}{charset}"))], headers, file.contents()).into_response()
}

fn page(path: &str, policy: &'static str) -> Response {
    WEB.get_file(path).map_or_else(|| StatusCode::NOT_FOUND.into_response(), |file| respond(file, policy))
}

fn files_in(folder: &Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}

/// What the operator's page loads, or else the game's. The pages themselves have routes of their own.
fn file_routes(is_admin: bool, policy: &'static str) -> Router {
    let is_wanted =
        |file: &&File<'_>| file.path().starts_with("admin") == is_admin && !file.path().ends_with("page.html");
    files_in(&WEB).into_iter().filter(is_wanted).fold(Router::new(), |routes, file| {
        routes.route(&format!("/web/{}", file.path().display()), get(async move || respond(file, policy)))
    })
}

pub(super) fn game_routes() -> Router {
    file_routes(false, GAME_POLICY).route("/", get(async || page("game/page.html", GAME_POLICY)))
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
