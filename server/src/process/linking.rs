//! Wires a world to its cluster.

use std::sync::Arc;

use coldflame_host::{Head, LEDGER_BYTES_MAX, Membership};

use crate::cluster::{Cluster, Joining, Residents, Worker};
use crate::net::access::Gate;
use crate::net::{ServerInfo, community};
use crate::settings::secret::random_bytes;
use crate::storage::{Ledger, Store};
use crate::tick::{self, TickHandle, Travel};

/// A world that is in its cluster, and has yet to tick.
pub(super) struct Linked {
    cluster: Cluster,
    worker: Worker,
}

impl Linked {
    /// Gives the host and the tick their parts.
    pub(super) async fn new(
        joining: Joining,
        store: &Store,
        gate: &Gate,
        start: &mut tick::Start,
    ) -> anyhow::Result<Self> {
        let (cluster, (ledger, crossings)) = (joining.cluster.clone(), Ledger::load(store, LEDGER_BYTES_MAX)?);
        let mut heads = Vec::from_iter(crossings.iter().map(Head::from));
        // A salvaged save may have lost its ledger.
        if heads.is_empty() {
            heads.push(start.world.crossed());
        }
        let residents = Residents {
            characters: start.world.character_names().map(str::to_owned).collect(),
            ledger: heads,
            last_crossing: crossings.last().cloned(),
            lists: gate.lists(),
        };
        let worker = joining.finish(residents).await?;
        let run = random_bytes().into_iter().fold(0, |run, byte| run << 8 | u64::from(byte)).max(1);
        let (world, newcomers) = (cluster.world.to_string(), Ledger::newcomers(store)?);
        start.host.cluster = Some(Membership { world, run, ledger: crossings, newcomers });
        let outbox = cluster.clone();
        start.travel = Some(Travel::new(ledger, move |outbound| outbox.post(outbound)));
        Ok(Self { cluster, worker })
    }

    /// Ends once the other worlds can see that this one is up, unless the database is away.
    pub(super) async fn start(self, tick: &TickHandle, gate: &Arc<Gate>, info: &ServerInfo) -> anyhow::Result<()> {
        let here = info.clone();
        let news = self.worker.start(tick.clone(), Box::new(move || here.destination()))?;
        tokio::spawn(community::follow_news(news, Arc::clone(gate), tick.clone(), info.settings.clone()));
        tokio::spawn(community::report_players(self.cluster.clone(), tick.clone()));
        self.cluster.poll(tick).await;
        Ok(())
    }
}
