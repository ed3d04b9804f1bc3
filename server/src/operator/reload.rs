//! Reading the settings, the content and the certificate again while the server runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::ensure;
use coldflame_sim::Command;
use tokio::sync::{Mutex, watch};
use tracing::{info, warn};

use crate::net::Certificates;
use crate::net::access::Gate;
use crate::settings::files::check_rereadable;
use crate::settings::{ContentText, Settings, Sources};
use crate::tick::{Stopped, TickHandle};

/// The one writer of the settings in force.
pub(crate) struct Reloader {
    /// Locked for the length of a reload.
    sources: Mutex<Sources>,
    in_force: watch::Sender<Arc<Settings>>,
    certificates: Arc<Certificates>,
    gate: Arc<Gate>,
    tick: TickHandle,
}

/// What a reload did.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Reloaded {
    pub(crate) applied: Vec<String>,
    pub(crate) needs_restart: Vec<String>,
    pub(crate) content_changed: bool,
    /// Set if the operator's certificate has another key than before, which clients that pinned the old one refuse.
    pub(crate) new_fingerprint: Option<String>,
    pub(crate) orphans: BTreeMap<String, usize>,
    /// Why the new content, though in force, is not in the journal on disk.
    #[serde(skip)]
    pub(crate) save_error: Option<String>,
}

impl Reloader {
    pub(crate) fn new(
        sources: Sources,
        in_force: watch::Sender<Arc<Settings>>,
        certificates: Arc<Certificates>,
        gate: Arc<Gate>,
        tick: TickHandle,
    ) -> Self {
        Self { sources: sources.into(), in_force, certificates, gate, tick }
    }

    pub(crate) fn in_force(&self) -> Arc<Settings> {
        Arc::clone(&self.in_force.borrow())
    }

    /// If anything that it reads is bad, nothing changes.
    pub(crate) async fn reload(&self) -> anyhow::Result<Reloaded> {
        self.reload_if(check_not_blanked).await
    }

    /// For a file that has only been seen to change. Nobody has said that all of it is there.
    pub(crate) async fn reload_unasked(&self) -> anyhow::Result<Reloaded> {
        self.reload_if(check_nothing_dropped).await
    }

    async fn reload_if(&self, check: fn(&Settings, Vec<String>) -> anyhow::Result<()>) -> anyhow::Result<Reloaded> {
        let sources = self.sources.lock().await;
        let old = self.in_force();
        sources.file.as_deref().into_iter().chain(old.files()).try_for_each(check_rereadable)?;
        let wanted = sources.load()?;
        let live = Arc::new(wanted.live_part(&old));
        let (present, mods) =
            self.tick.read(|world| (Arc::clone(world.source()), world.catalog().mods().to_vec())).await?;
        check(&live, live.dropped_since(&old))?;
        let content = ContentText::read(&wanted, &sources)?.for_saved_world(&mods)?;
        let renew_certificate = self.certificates.prepare_reload(&live.network)?;
        let content_changed = present != content;
        let mut save_error = None;
        if content_changed {
            let reload = Command::Reload { content };
            save_error = self.tick.prepare_and_apply(reload).await?.1.err();
        }
        let fingerprint = self.certificates.fingerprint();
        renew_certificate();
        let new_fingerprint = Some(self.certificates.fingerprint()).filter(|new| *new != fingerprint).map(hex::encode);
        if let Some(fingerprint) = &new_fingerprint {
            warn!(fingerprint, "the server's key has changed; clients that pinned the old one will refuse it");
        }
        let (applied, needs_restart) = (live.differences(&old), wanted.differences(&live));
        self.in_force.send_replace(Arc::clone(&live));
        self.gate.enforce(&self.tick, &live).await?;
        info!(?applied, ?needs_restart, content_changed, "reloaded");
        let orphans = report_orphans(&self.tick).await?;
        Ok(Reloaded { applied, needs_restart, content_changed, new_fingerprint, orphans, save_error })
    }
}

/// A file is empty while it is uploaded, and a reload may come by a timer. That must not open the server.
fn check_not_blanked(new: &Settings, mut dropped: Vec<String>) -> anyhow::Result<()> {
    dropped.retain(|key| key.starts_with("server.password") || key.starts_with("access."));
    ensure!(
        !new.file.is_blank || dropped.is_empty(),
        "the settings file is empty, which would drop {}; if you mean that, leave a comment in it",
        dropped.join(", ")
    );
    Ok(())
}

/// The start of a file is a good file too, with fewer settings. Only the game's numbers may go, as one tries those out.
fn check_nothing_dropped(new: &Settings, mut dropped: Vec<String>) -> anyhow::Result<()> {
    dropped.retain(|key| new.file.is_blank || !key.starts_with("rules.") && !key.starts_with("mods."));
    ensure!(
        dropped.is_empty(),
        "the settings file no longer has {}, so it may be half written; if it is whole, `reload` applies it",
        dropped.join(", ")
    );
    Ok(())
}

/// Logs the entities whose prefab the content no longer has.
pub(crate) async fn report_orphans(tick: &TickHandle) -> Result<BTreeMap<String, usize>, Stopped> {
    let orphans = tick.status().await?.orphans;
    for (prefab, entities) in &orphans {
        warn!(prefab, entities, "the content no longer has this prefab; its entities stay, and do nothing");
    }
    Ok(orphans)
}
