//! Events as they happen, as server-sent events. Each reader pages through the table at its own pace, so one that is
//! slow or was away costs no memory and misses nothing that is still kept.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use futures_util::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::history::{Archive, Asked};
use super::problem;
use crate::limits::FEEDS_MAX;
use crate::storage::{Filter, Store, StoredEvent};

pub(super) fn route() -> MethodRouter<Archive> {
    get(feed).layer(Extension(Arc::new(Semaphore::new(FEEDS_MAX))))
}

struct Reader {
    store: Store,
    filter: Filter,
    after: u64,
    news: watch::Receiver<()>,
    _place: OwnedSemaphorePermit,
}

impl Reader {
    /// Waits until there are events. `None` ends the stream, and its reader comes back with the last id.
    async fn next_page(mut self) -> Option<(Vec<StoredEvent>, Self)> {
        loop {
            self.news.mark_unchanged();
            let events;
            (events, self.after) = self.store.events_after(self.filter.clone(), Some(self.after)).await.ok()?;
            if !events.is_empty() {
                return Some((events, self));
            }
            self.news.changed().await.ok()?;
        }
    }
}

async fn feed(
    State(Archive { store, .. }): State<Archive>,
    Extension(places): Extension<Arc<Semaphore>>,
    headers: HeaderMap,
    asked: Asked,
) -> Response {
    let Ok(_place) = places.try_acquire_owned() else {
        return problem(StatusCode::SERVICE_UNAVAILABLE, format!("at most {FEEDS_MAX} can follow the events at once"));
    };
    let resumed = headers.get("last-event-id").map(|id| id.to_str().unwrap_or_default().parse::<u64>());
    let Ok(resumed) = resumed.transpose() else {
        return problem(StatusCode::BAD_REQUEST, "Last-Event-ID is not the id of an event");
    };
    let after = match store.events_after(Filter::default(), None).await {
        Ok((_, newest)) => resumed.or(asked.after).map_or(newest, |after| after.min(newest)),
        Err(error) => return problem(StatusCode::SERVICE_UNAVAILABLE, error),
    };
    let reader = Reader { news: store.news_of_events(), store, filter: asked.search.filter, after, _place };
    let events = stream::unfold(reader, Reader::next_page).flat_map(stream::iter);
    let events = events.map(|event| Event::default().id(event.id.to_string()).json_data(event));
    // An id with no data is no event, but it tells a reader who sees none where to resume.
    let start = stream::iter([Ok(Event::default().id(after.to_string()))]);
    // nginx holds a response back until its buffer is full, unless it is told not to.
    ([("x-accel-buffering", "no")], Sse::new(start.chain(events)).keep_alive(KeepAlive::default())).into_response()
}
