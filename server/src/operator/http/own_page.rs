//! A mod's folder `page`, served in place of the game's page.
//!
//! Its scripts are the mod author's, so it is never served by the operator's listener: on that origin they could read
//! the token that the map keeps.

use std::fs::File;
use std::io::Read;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use axum::body::Body;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::stream;
use tokio::task::spawn_blocking;

use super::pages::{content_type, is_known};
use crate::settings::mod_layout::{PAGE, PAGE_INDEX, has_page, root};
use crate::settings::{LiveSettings, Settings};

const CHUNK_BYTES: u64 = 64 * 1024;

/// The page's folder in the last of the listed mods that has one. It reads the disk.
fn folder(settings: &Settings) -> Option<PathBuf> {
    let found = settings.content.mods.iter().rev().filter_map(|folder| root(folder)).find(|root| has_page(root))?;
    // The folder's own name is not resolved, so that a link in its place leads nowhere.
    Some(found.canonicalize().ok()?.join(PAGE))
}

pub(super) async fn is_there(settings: &LiveSettings) -> bool {
    let settings = settings.get();
    spawn_blocking(move || folder(&settings).is_some()).await.unwrap_or(false)
}

/// Files are read as they are asked for, so an edit shows at once. Gives `None` if there is no such file.
pub(super) async fn serve(settings: &LiveSettings, path: &str, headers: &HeaderMap) -> Option<Response> {
    if headers.contains_key("service-worker") && is_for_this_machine(headers) {
        let why = "a service worker would outlast this server, and an operator's listener may get this port next\n";
        return Some((StatusCode::FORBIDDEN, why).into_response());
    }
    let (settings, path, asked) = (settings.get(), path.to_owned(), headers.clone());
    let answer = move || {
        let found = find(&settings, &path)?;
        if found.is_dir() {
            // Relative, for a proxy that adds a prefix.
            return Some(Redirect::temporary(&format!("./{}/", path.rsplit('/').next()?)).into_response());
        }
        // Opening a pipe would never end.
        let metadata = found.metadata().ok().filter(|metadata| metadata.is_file())?;
        let changed = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let tag = format!("\"{:x}-{:x}\"", changed.as_nanos(), metadata.len());
        let is_known = is_known(&asked, &tag);
        let headers = [
            (header::CONTENT_TYPE, content_type(&found)),
            (header::ETAG, tag),
            (header::CACHE_CONTROL, "no-cache".into()),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        ];
        if is_known {
            return Some((StatusCode::NOT_MODIFIED, headers).into_response());
        }
        Some((headers, streamed(File::open(found).ok()?)).into_response())
    };
    spawn_blocking(answer).await.ok()?
}

fn is_for_this_machine(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        let name = host.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

/// Nothing hidden is served, nor anything outside the folder or in the server's data, wherever links lead.
fn find(settings: &Settings, path: &str) -> Option<PathBuf> {
    let (folder, path) = (folder(settings)?, percent_encoding::percent_decode_str(path).decode_utf8().ok()?);
    let mut wanted = folder.clone();
    for name in path.split('/').filter(|name| !name.is_empty()) {
        if name.starts_with('.') {
            return None;
        }
        wanted.push(name);
    }
    if path.ends_with('/') {
        wanted.push(PAGE_INDEX);
    }
    let found = wanted.canonicalize().ok()?;
    let is_within = |private: &Path| private.canonicalize().is_ok_and(|private| found.starts_with(private));
    let mut private = settings.files().chain([&*settings.server.data_dir]).chain(settings.backup.target_dir.get());
    (found.starts_with(folder) && !private.any(is_within)).then_some(found)
}

/// A slow reader holds one chunk of memory, and no thread.
fn streamed(file: File) -> Body {
    Body::from_stream(stream::try_unfold(file, async |file| {
        let read = move || {
            let mut chunk = Vec::new();
            (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            std::io::Result::Ok((!chunk.is_empty()).then_some((chunk, file)))
        };
        spawn_blocking(read).await?
    }))
}
