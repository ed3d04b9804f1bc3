//! Taking characters from a world that will not give them up by itself. Only an operator does this.

use std::sync::Arc;

use coldflame_host::BATCH_MAX;
use coldflame_sim::{Crossing, Way};

use super::{Row, Store, travel, values};
use crate::limits::CLUSTER_STALE;

/// What has become of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// Its characters come here as they were when they last travelled.
    Lost,
    /// It keeps its characters, so their players start anew here, and it is taken off the list.
    Retired,
}

impl Store {
    /// Those that are in the world, or on their way to it.
    pub(crate) fn count_characters(&mut self, world: &str) -> anyhow::Result<u64> {
        self.number("SELECT count(*) FROM travellers WHERE world = $1", values![world])
    }

    /// Sends a batch of the world's characters here, and says how many; none means that it is done. Gives `None` if the
    /// world is up, or not on the list.
    pub(crate) fn evacuate(&mut self, world: &str, fate: Fate) -> anyhow::Result<Option<usize>> {
        self.write(|store| {
            // Its process may only be cut off, and must not go on as if nothing had happened.
            let mut fenced = store.first(
                "UPDATE worlds SET epoch = epoch + 1 WHERE name = $1 AND heartbeat <= {now} - $2
                 RETURNING head_number, head_run",
                values![world, CLUSTER_STALE],
            )?;
            let Some(mut head) = fenced.as_mut().map(travel::head).transpose()? else { return Ok(None) };
            let residents = store.all(
                "SELECT name, generation, state, origin, payload FROM travellers WHERE world = $1 LIMIT $2",
                values![world, BATCH_MAX as u64],
                |row: &mut Row| Ok((row.text()?, row.number()?, row.text()?, row.text()?, row.bytes()?)),
            )?;
            let count = residents.len();
            for (name, generation, state, origin, payload) in residents {
                let stays_there = fate == Fate::Retired && state != "unclaimed";
                let payload: Arc<[u8]> = if stays_there { Arc::default() } else { payload.into() };
                if !store.redirect(&name, world, generation, &payload)? {
                    continue;
                }
                // Should the world come back, it learns from its ledger that the character has left.
                let came = (state != "settled").then_some((Way::Came, origin));
                for (way, other) in came.into_iter().chain([(Way::Left, store.world.clone())]) {
                    let (number, name, payload) = (head.number.saturating_add(1), name.clone(), Arc::clone(&payload));
                    let crossing = Crossing { number, run: 0, way, world: other, name, generation, payload };
                    store.append(world, &crossing)?;
                    head = (&crossing).into();
                }
            }
            store.set_head(world, head)?;
            if count == 0 && fate == Fate::Retired {
                store.run("DELETE FROM worlds WHERE name = $1", values![world])?;
                store.run("DELETE FROM saves WHERE world = $1", values![world])?;
                store.run("DELETE FROM pages WHERE world = $1", values![world])?;
                store.run("DELETE FROM crossings WHERE world = $1", values![world])?;
                store.run("DELETE FROM messages WHERE world = $1", values![world])?;
            }
            Ok(Some(count))
        })
    }

    /// Says whether it did, as the world that a traveller comes from may have recalled it meanwhile.
    fn redirect(&mut self, name: &str, from: &str, generation: u64, payload: &[u8]) -> anyhow::Result<bool> {
        let changed = self.first(
            "UPDATE travellers
             SET world = $4, generation = generation + 1, state = 'unclaimed', origin = $2, since = {now}, payload = $5
             WHERE name = $1 AND world = $2 AND generation = $3 RETURNING 1",
            values![name, from, generation, &self.world, payload],
        );
        Ok(changed?.is_some())
    }
}
