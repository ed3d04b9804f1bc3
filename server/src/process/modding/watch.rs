//! `--watch`: a reload whenever the settings, a content file or a mod is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use coldflame_sim::text::printable;
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::timeout;
use tracing::{error, warn};

use crate::limits::WATCH_QUIET;
use crate::operator::reload::Reloader;
use crate::settings::Sources;
use crate::settings::mod_folder::is_text_of_a_mod;

/// What the watcher has seen since the last look.
#[derive(Default)]
struct Saves {
    signal: Notify,
    /// Those that were empty when they last changed. An upload starts by emptying its file.
    empty: Mutex<BTreeSet<PathBuf>>,
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0)
}

/// Starts watching, and gives the task that reloads.
pub(in crate::process) fn reload_on_save(
    sources: Sources,
    reloader: Arc<Reloader>,
) -> anyhow::Result<impl Future<Output = ()>> {
    let saved = Arc::new(Saves::default());
    let mut _watcher = watch(&sources, &reloader, Arc::clone(&saved)).context("--watch")?;
    Ok(async move {
        loop {
            saved.signal.notified().await;
            while timeout(WATCH_QUIET, saved.signal.notified()).await.is_ok() {}
            let emptied = std::mem::take(&mut *saved.empty.lock());
            if let Some(file) = emptied.iter().find(|file| is_empty(file)) {
                let file = printable(&file.to_string_lossy());
                warn!(file, "this file is empty, so the reload waits for the next save; `reload` does not wait");
                continue;
            }
            // The settings may name other folders now. If they cannot be read, the reload says why.
            if let Ok(watcher) = watch(&sources, &reloader, Arc::clone(&saved)) {
                _watcher = watcher;
            }
            if let Err(error) = reloader.reload_unasked().await {
                error!(error = printable(&format!("{error:#}")), "the reload failed; the old settings and mods stay");
            }
        }
    })
}

/// It watches folders, as many editors save by replacing the file.
fn watch(sources: &Sources, reloader: &Reloader, saved: Arc<Saves>) -> anyhow::Result<RecommendedWatcher> {
    // The file may be refused, and then what is in force still has to be watched.
    let (mut content, in_force) = (sources.load()?.content, reloader.in_force());
    content.files.extend_from_slice(&in_force.content.files);
    content.mods.extend_from_slice(&in_force.content.mods);
    let real = |paths: Vec<PathBuf>| BTreeSet::from_iter(paths.into_iter().filter_map(|path| path.canonicalize().ok()));
    let (files, mods) = (real(sources.file.iter().cloned().chain(content.files).collect()), real(content.mods));
    let beside =
        files.iter().chain(&mods).filter_map(|path| Some((path.parent()?.into(), RecursiveMode::NonRecursive)));
    let folders: Vec<(PathBuf, _)> =
        beside.chain(mods.iter().map(|folder| (folder.clone(), RecursiveMode::Recursive))).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let Ok(Event { kind, paths, .. }) = event else { return saved.signal.notify_one() };
        let is_a_move = matches!(kind, EventKind::Modify(ModifyKind::Name(_)));
        let is_in_a_mod = |path: &Path| {
            let may_be_a_folder = path.is_dir() || is_a_move && path.extension().is_none();
            mods.iter().any(|folder| path.starts_with(folder)) && (is_text_of_a_mod(path) || may_be_a_folder)
        };
        if !kind.is_access() && paths.iter().any(|path| files.contains(path) || is_in_a_mod(path)) {
            saved.empty.lock().extend(paths.into_iter().filter(|path| is_empty(path)));
            saved.signal.notify_one();
        }
    })?;
    for (folder, mode) in folders {
        if let Err(error) = watcher.watch(&folder, mode) {
            warn!(%error, folder = %folder.display(), "cannot watch this folder");
        }
    }
    Ok(watcher)
}
