//! `--watch`: a reload whenever the settings, a content file, a mod or a file of a map is saved.
//!
//! It reads them again and again by their paths, as a reload would. The system's notifications follow files rather
//! than paths, so they miss a swapped link or parent folder, and all that another machine writes to a shared disk.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coldflame_sim::content::ContentFile;
use coldflame_sim::text::printable;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::{error, warn};

use crate::limits::{FILE_BYTES_MAX, WATCH_QUIET};
use crate::operator::reload::Reloader;
use crate::settings::files::{check_rereadable, read_text};
use crate::settings::maps::{NamedMap, terrain_pictures};
use crate::settings::mod_folder::Listing;
use crate::settings::{Settings, Sources, mod_folder};

/// The text or the [`stamp`] of each file that is watched, and why a file or a mod's folder cannot be read.
#[derive(Clone, Default, PartialEq)]
pub(in crate::process) struct Look(BTreeMap<PathBuf, Result<BTreeMap<PathBuf, String>, String>>);

impl Look {
    pub(in crate::process) fn take(sources: &Sources, in_force: &Settings) -> Self {
        Self::default().again(sources, in_force)
    }

    fn again(&self, sources: &Sources, in_force: &Settings) -> Self {
        let is_readable = sources.file.as_deref().is_none_or(|file| check_rereadable(file).is_ok());
        let wanted = is_readable.then(|| sources.load_without_secrets().ok()).flatten();
        // The settings file may be refused, and then what is in force still has to be watched.
        let contents = || wanted.iter().chain([in_force]).map(|settings| &settings.content);
        let (mut look, mut maps) = (Self::default(), Vec::new());
        for file in sources.file.iter().chain(contents().flat_map(|content| &content.files)) {
            look.note(file, || {
                check_rereadable(file)?;
                let (text, folder) = (read_text(file, FILE_BYTES_MAX)?, file.parent().unwrap_or(file));
                maps.extend(NamedMap::in_file(&text, folder));
                let pictures = terrain_pictures(&text, folder).into_iter().map(|(_, path)| stamp(&path));
                Ok(pictures.chain([(file.clone(), text)]).collect())
            });
        }
        for folder in contents().flat_map(|content| &content.mods) {
            let by_path = |file: ContentFile| (folder.join(file.name), file.text);
            look.note(folder, || {
                let Listing { files, assets, maps: named } = mod_folder::list(folder)?;
                maps.extend(named);
                Ok(files.into_iter().map(by_path).chain(assets.values().map(|path| stamp(path))).collect())
            });
        }
        for map in maps {
            look.note(&map.path, || Ok(self.files_of(&map)));
        }
        look
    }

    /// Only reading a map tells which files it has, so that is done only when one of those has changed.
    fn files_of(&self, map: &NamedMap) -> BTreeMap<PathBuf, String> {
        if let Some(Ok(known)) = self.0.get(&map.path)
            && known.iter().all(|(path, was)| stamp(path).1 == *was)
        {
            return known.clone();
        }
        let mut files = BTreeMap::new();
        // The reload says what is wrong with it.
        map.compile(&mut |path| files.extend([stamp(path)])).ok();
        files
    }

    fn note(&mut self, path: &Path, read: impl FnOnce() -> anyhow::Result<BTreeMap<PathBuf, String>>) {
        self.0.entry(path.to_owned()).or_insert_with(|| read().map_err(|error| format!("{error:#}")));
    }

    /// What is no longer watched does not count, as a reload has dropped it.
    fn has_news_since(&self, earlier: &Self) -> bool {
        self.0.iter().any(|(path, found)| earlier.0.get(path) != Some(found))
    }

    fn empty_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().flatten().flatten().filter(|(_, text)| text.is_empty()).map(|(path, _)| path)
    }

    /// An upload starts by emptying its file. One that a new line of the settings names has not been seen to change.
    fn emptied_since(&self, earlier: &Self) -> Option<&PathBuf> {
        let is_watched = |file: &&PathBuf| earlier.0.keys().any(|path| file.starts_with(path));
        self.empty_files().filter(is_watched).find(|file| earlier.empty_files().all(|other| other != *file))
    }
}

/// Stands for the bytes of a file that is too large to read so often. It is empty if the file is.
fn stamp(path: &Path) -> (PathBuf, String) {
    let stamp = match path.metadata() {
        Ok(file) if file.len() == 0 => String::new(),
        Ok(file) => format!("{:?}", (file.ino(), file.len(), file.modified().ok(), file.ctime(), file.ctime_nsec())),
        Err(error) => error.to_string(),
    };
    (path.to_owned(), stamp)
}

/// `handled` is a look from before the server read its content, so that a save during its start is not missed.
pub(in crate::process) async fn reload_on_save(mut handled: Look, sources: Sources, reloader: Arc<Reloader>) {
    let sources = Arc::new(sources);
    let mut last = handled.clone();
    loop {
        sleep(WATCH_QUIET).await;
        let (sources, in_force, earlier) = (Arc::clone(&sources), reloader.in_force(), last.clone());
        let Ok(look) = spawn_blocking(move || earlier.again(&sources, &in_force)).await else { return };
        if look != last {
            // A save can take several steps.
            last = look;
            continue;
        }
        if let Some(file) = look.emptied_since(&handled) {
            let file = printable(&file.to_string_lossy());
            warn!(file, "this file is empty, so the reload waits for the next save; `reload` does not wait");
        } else if look.has_news_since(&handled)
            && let Err(error) = reloader.reload_unasked().await
        {
            error!(error = printable(&format!("{error:#}")), "the reload failed; the old settings and mods stay");
        }
        handled = look;
    }
}
