//! What stands between the operator's routes and everyone else, including other sites in the operator's browser.

use std::net::IpAddr;
use std::sync::atomic::Ordering;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::clients::is_forwarded;
use super::{Peer, problem};
use crate::settings::LiveSettings;
use crate::settings::secret::Secret;

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Another site can point a name of its own at this address, but it cannot own an address, or `localhost`.
pub(super) async fn require_own_site(State(settings): State<LiveSettings>, request: Request, next: Next) -> Response {
    let host = text(&request, header::HOST).unwrap_or_default();
    let is_known = host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || settings.get().http.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
    });
    if !is_known {
        return problem(StatusCode::FORBIDDEN, "this host name is not among the server's http.allowed_hosts");
    }
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host));
    if !text(&request, header::ORIGIN).is_none_or(is_own) {
        return problem(StatusCode::FORBIDDEN, "requests from other sites are refused");
    }
    next.run(request).await
}

/// A tunnel that is pointed at this listener to share the game must not share the rest. An operator who means to put
/// a proxy here has named its host.
pub(super) async fn refuse_stray_proxies(
    State(settings): State<LiveSettings>,
    request: Request,
    next: Next,
) -> Response {
    let is_nearby =
        request.extensions().get::<Peer>().is_some_and(|peer| peer.address.ip().to_canonical().is_loopback());
    if is_nearby && is_forwarded(request.headers()) && settings.get().http.allowed_hosts.is_empty() {
        return problem(
            StatusCode::FORBIDDEN,
            "this is refused through a proxy until http.allowed_hosts names its host",
        );
    }
    next.run(request).await
}

pub(super) async fn require_token(State(token): State<Secret>, request: Request, next: Next) -> Response {
    let credentials = text(&request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let guess = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    if guess.is_some_and(|guess| token.matches(guess)) {
        if let Some(peer) = request.extensions().get::<Peer>() {
            peer.has_shown_token.store(true, Ordering::Relaxed);
        }
        let mut response = next.run(request).await;
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        return response;
    }
    if guess.is_some() {
        tokio::time::sleep(crate::limits::GUESS_DELAY_FIRST).await;
    }
    let advice = "send `Authorization: Bearer TOKEN`, with the token from control.json in the data folder";
    let mut response = problem(StatusCode::UNAUTHORIZED, advice);
    response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response
}
