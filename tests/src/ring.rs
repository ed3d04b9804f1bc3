//! Linked worlds in a ring, and bots that go round it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use coldflame_protocol::Action;
use coldflame_stub::{Client, Error, Options, Update};
use tokio::time::timeout;

use crate::Setup;

impl Setup {
    /// An empty world named `w0`, `w1` and so on, with a `portal` to the next beside its spawn point.
    pub fn in_ring(database: &str, index: usize, worlds: usize) -> Self {
        let content = format!(
            "[prefabs.portal]\nportal = {{ to = 'w{}', x = 0, z = 0 }}\n\
             [worlds.ring]\nstill = true\ncharacter = 'wilson'\nplace = [{{ prefab = 'portal', x = 1, z = 0 }}]",
            (index + 1) % worlds
        );
        let world = Self::default_world().file("ring.toml", content).set("content.files", "ring.toml");
        world.set("world.preset", "ring").set("cluster.database", database).set("cluster.world", format!("w{index}"))
    }
}

/// Bots' journeys, each as the time from using a portal to the first view of the next world.
#[derive(Clone, Debug, Default)]
pub struct Journeys(Arc<Mutex<Vec<Duration>>>);

impl Journeys {
    /// Those so far, in order.
    pub fn all(&self) -> Vec<Duration> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Joins, and uses each portal after a rest, until its task is dropped or the client ends.
    pub async fn go_round(self, options: Options, rest: Duration) -> Result<(), Error> {
        let mut client = Client::connect(options).await?;
        loop {
            timeout(rest, client.wait_until(|_| false)).await.unwrap_or(Ok(()))?;
            let (replica, from) = (client.replica(), client.welcome().fingerprint);
            let portal = replica.entities().find(|entity| replica.prefab_name(entity.prefab) == "portal");
            let Some(Ok(action)) = portal.map(|portal| portal.id).map(|portal| client.act(Action::Use(portal))) else {
                continue;
            };
            let started = Instant::now();
            wait_for_outcome(&mut client, action).await?;
            if client.welcome().fingerprint != from {
                self.0.lock().unwrap_or_else(PoisonError::into_inner).push(started.elapsed());
            }
        }
    }
}

/// Ends with a refusal, or with the first view of whichever world the player is in next.
async fn wait_for_outcome(client: &mut Client, action: u64) -> Result<(), Error> {
    use coldflame_protocol::Change::{Answer, Notice};
    loop {
        let Update::Frame(frame) = client.next().await? else { continue };
        let is_refusal = |change: &_| {
            matches!(change, Notice { .. }) || matches!(change, Answer { number, outcome: Err(_) } if *number == action)
        };
        if frame.fresh || frame.changes.iter().any(is_refusal) {
            return Ok(());
        }
    }
}
