//! What players reach over HTTP: the page, `join.json` and the WebSocket.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::listener::{Audience, spawn};
use super::{join, own_page, pages, problem, socket};
use crate::limits::PREVIEW_PATIENCE;
use crate::net::Reception;

#[derive(Clone)]
pub(crate) struct Front {
    reception: Arc<Reception>,
    /// What both listeners have.
    shared: Router,
    has_public_listener: bool,
    /// The link to a listener on loopback that stands in for the public one, once a mod's page has needed it.
    stand_in: Arc<OnceCell<String>>,
}

impl Front {
    pub(crate) fn new(reception: Arc<Reception>, has_public_listener: bool) -> Self {
        let shared = pages::game_routes()
            .merge(join::routes(reception.tick.clone(), reception.info.clone()))
            .merge(socket::routes(Arc::clone(&reception)));
        Self { reception, shared, has_public_listener, stand_in: Arc::default() }
    }

    /// All that the public listener has, so that a proxy in front of it cannot expose anything of the operator's.
    pub(crate) fn public_routes(&self) -> Router {
        self.shared.clone().fallback_service(get(public_file).with_state(self.clone()))
    }

    /// For the operator's listener, which leads to a mod's own page but never serves it.
    pub(crate) fn local_routes(&self) -> Router {
        self.shared.clone().route("/", get(local_page).with_state(self.clone()))
    }

    async fn built_in_page(&self) -> Response {
        let (page, Reception { tick, info, .. }) = (pages::game_page(), &*self.reception);
        let previewed = timeout(PREVIEW_PATIENCE, join::with_preview(page, tick, info)).await;
        pages::respond_with_game_page(previewed.ok().flatten().unwrap_or_else(|| page.into()))
    }

    async fn public_link(&self) -> std::io::Result<String> {
        if self.has_public_listener {
            return Ok(self.reception.info.link());
        }
        let open = async || {
            // A browser keeps its key by origin, so the port should be the same after a restart.
            let usual = (Ipv4Addr::LOCALHOST, self.reception.info.page_address.port() - 1);
            let listener = TcpListener::bind(usual).or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
            let link = format!("http://{}/", listener.local_addr()?);
            spawn(listener, self.public_routes(), Audience::Players(None, self.reception.info.settings.clone()))
                .map(|()| link)
        };
        self.stand_in.get_or_try_init(open).await.cloned()
    }
}

async fn public_file(State(front): State<Front>, url: Uri, headers: HeaderMap) -> Response {
    match own_page::serve(&front.reception.info.settings, url.path(), &headers).await {
        Some(file) => file,
        None if url.path() == "/" => front.built_in_page().await,
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn local_page(State(front): State<Front>, url: Uri) -> Response {
    if !own_page::is_there(&front.reception.info.settings).await {
        return front.built_in_page().await;
    }
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    match front.public_link().await {
        Ok(link) => Redirect::temporary(&(link + &query)).into_response(),
        Err(error) => problem(StatusCode::SERVICE_UNAVAILABLE, format!("no port is free for the mod's page: {error}")),
    }
}
