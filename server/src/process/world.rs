//! The world that a run starts with.

use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, anyhow};
use coldflame_sim::{Callbacks, Command, World};
use tracing::{info, warn};

use crate::cluster::{Intent, Joining};
use crate::settings::{ContentText, Settings};
use crate::storage::{self, Opened, Recovery, SEED_RECORD};

/// Tells an operator whose tick has failed how to keep that from happening at every start.
pub(super) const WAY_OUT: &str = "start the server again to recover; if this comes back, start it with --paused and \
    remove the cause, or with --rollback-to MOMENT to go back to before it";

/// What an operator can ask of one start, as opposed to settings.
#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Opening {
    /// Start with the world's time stopped, so that no timer or hook runs until `resume`
    #[arg(long)]
    pub(super) paused: bool,
    /// Reload whenever the settings file, a content file, a mod or a map is saved
    #[arg(long)]
    pub(super) watch: bool,
    #[command(flatten)]
    recovery: Recovery,
    #[command(flatten)]
    pub(super) intent: Intent,
}

pub(super) async fn open(
    settings: &Settings,
    text: &ContentText<'_>,
    Opening { paused, recovery, intent, .. }: Opening,
    callbacks: Callbacks,
) -> anyhow::Result<Opened> {
    let (folder, preset, seed) = (&settings.server.data_dir, &settings.world.preset, settings.world.seed);
    make_private_folder(folder).with_context(|| format!("cannot use {} as the data folder", folder.display()))?;
    let mut is_new = false;
    let mut opened = storage::open(folder, &settings.storage, callbacks.clone(), recovery, || {
        Joining::check_new_world(&settings.cluster, intent)?;
        info!(preset, seed, "making a new world");
        is_new = true;
        Ok(World::new(text.for_new_world(preset)?, callbacks, preset, seed.cast_unsigned())?)
    })?;
    if is_new {
        let stored = opened.store.put(SEED_RECORD.0, SEED_RECORD.1.to_owned(), Some(seed.to_string().into())).await;
        stored.map_err(|error| anyhow!("cannot store the new world: {error}"))?;
    } else {
        warn_of_ignored_settings(&opened, settings)?;
    }
    let content = text.for_saved_world(opened.world.catalog().mods())?;
    if *opened.world.source() != content {
        opened.first_commands.push(Command::Reload { content });
        // Only trying shows whether a mod can start or migrate.
        let mut trial = opened.world.fork()();
        let outcome = opened.first_commands.iter().try_for_each(|command| trial.apply(command).map(drop));
        outcome.context("the saved world cannot take the new content, and is left as it was")?;
    }
    if paused && !opened.world.is_paused() {
        opened.first_commands.push(Command::Pause);
    }
    Ok(opened)
}

fn warn_of_ignored_settings(Opened { world, store, .. }: &Opened, settings: &Settings) -> anyhow::Result<()> {
    let seed = store.records(SEED_RECORD.0)?.into_iter().find(|(key, _)| key == SEED_RECORD.1);
    // The first release kept no record of it, so for its worlds any seed but the default is worth a word.
    let seed = match seed {
        Some((_, seed)) => String::from_utf8(seed)?,
        None if settings.world.seed == Settings::default().world.seed => settings.world.seed.to_string(),
        None => "unknown".to_owned(),
    };
    let wanted = [
        ("world.preset", world.preset(), &settings.world.preset),
        ("world.seed", &seed, &settings.world.seed.to_string()),
    ];
    for (key, saved, setting) in wanted.into_iter().filter(|(_, saved, setting)| saved != setting) {
        warn!(saved, setting, "the saved world goes on; {key} only counts in an empty folder, or for `reset`");
    }
    Ok(())
}

/// The folder holds the server's keys and the operator's token.
fn make_private_folder(folder: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mode = folder.metadata()?.permissions().mode();
    // A shared folder such as /tmp is not ours to close, and a mounted volume may belong to someone else.
    let (is_open, is_shared) = (mode & 0o077 != 0, mode & 0o1000 != 0);
    if is_open && (is_shared || std::fs::set_permissions(folder, PermissionsExt::from_mode(0o700)).is_err()) {
        warn!(folder = %folder.display(), "other users can look into the data folder");
    }
    Ok(())
}
