//! What the network, the console and HTTP all share while the server runs.

use std::net::SocketAddr;
use std::sync::Arc;

use coldflame_sim::Command;
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;
use tracing::{info, warn};

use crate::net::access::Gate;
use crate::net::{Certificates, Link};
use crate::settings::files::check_rereadable;
use crate::settings::secret::Secret;
use crate::settings::{Settings, Sources};
use crate::storage::Store;
use crate::tick::metrics::Metrics;
use crate::tick::{Stopped, TickHandle};

/// Where the server is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Running,
    /// An operator has set the time at which it stops.
    StoppingAt(Instant),
    Stopping,
}

pub(crate) struct Server {
    pub(crate) tick: TickHandle,
    pub(crate) store: Store,
    pub(crate) gate: Gate,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) certificates: Arc<Certificates>,
    pub(crate) token: Secret,
    pub(crate) preset: String,
    pub(crate) game_address: SocketAddr,
    /// Where the HTTP API is, from this machine.
    pub(crate) url: String,
    pub(crate) life: watch::Sender<Life>,
    pub(crate) settings: watch::Sender<Arc<Settings>>,
    /// Locked for the length of a reload.
    pub(crate) sources: Mutex<Sources>,
}

/// What a reload did.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Reloaded {
    pub(crate) applied: Vec<String>,
    pub(crate) needs_restart: Vec<String>,
    pub(crate) content_changed: bool,
    /// Set if the operator's certificate has another key than before, which clients that pinned the old one refuse.
    pub(crate) new_fingerprint: Option<String>,
    pub(crate) orphans: std::collections::BTreeMap<String, usize>,
}

impl Server {
    pub(crate) fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.settings.borrow())
    }

    pub(crate) fn is_stopping(&self) -> bool {
        *self.life.borrow() == Life::Stopping
    }

    pub(crate) async fn links(&self) -> Result<Vec<Arc<Link>>, Stopped> {
        self.tick.between_ticks(|tick| tick.connected().map(|(link, _)| Arc::clone(link)).collect()).await
    }

    /// Closes the connections of those who could not join now, and gives their names.
    pub(crate) async fn enforce_access(&self) -> Result<Vec<String>, Stopped> {
        let (settings, mut closed) = (self.settings(), Vec::new());
        for link in self.links().await? {
            if let Err(goodbye) = self.gate.check(&link.name, &link.public_key, link.address().ip(), &settings) {
                link.dismiss(goodbye);
                closed.push(link.name.clone());
            }
        }
        Ok(closed)
    }

    /// Reads the settings, the content and the certificate again. If any is bad, nothing changes.
    pub(crate) async fn reload(&self) -> anyhow::Result<Reloaded> {
        let sources = self.sources.lock().await;
        let old = self.settings();
        sources.file.as_deref().into_iter().chain(old.files()).try_for_each(check_rereadable)?;
        let wanted = sources.load()?;
        let (live, content) = (wanted.live_part(&old), wanted.read_content()?);
        let renew_certificate = self.certificates.prepare_reload(&live.network)?;
        let in_force = self.tick.between_ticks(|tick| Arc::clone(tick.world.content().source())).await?;
        let content_changed = in_force != *content.source();
        if content_changed {
            let (outcomes, _) =
                self.tick.apply(vec![Command::Reload { content: Arc::clone(content.source()) }]).await?;
            outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        }
        let fingerprint = self.certificates.fingerprint();
        renew_certificate();
        let new_fingerprint = Some(self.certificates.fingerprint()).filter(|new| *new != fingerprint).map(hex::encode);
        if let Some(fingerprint) = &new_fingerprint {
            warn!(fingerprint, "the server's key has changed; clients that pinned the old one will refuse it");
        }
        let (applied, needs_restart) = (live.differences(&old), wanted.differences(&live));
        self.settings.send_replace(Arc::new(live));
        self.enforce_access().await?;
        info!(?applied, ?needs_restart, content_changed, "reloaded");
        Ok(Reloaded { applied, needs_restart, content_changed, new_fingerprint, orphans: self.report_orphans().await? })
    }

    /// Logs the entities whose prefab the content no longer has.
    pub(crate) async fn report_orphans(&self) -> Result<std::collections::BTreeMap<String, usize>, Stopped> {
        let orphans = self.tick.between_ticks(|tick| tick.status().orphans).await?;
        for (prefab, entities) in &orphans {
            warn!(prefab, entities, "the content no longer has this prefab; its entities stay, and do nothing");
        }
        Ok(orphans)
    }
}
