//! One bot's life: joining, playing, leaving and coming back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use coldflame_stub::bot::Bot;
use coldflame_stub::protocol::CloseReason;
use coldflame_stub::{Client, Impairment, Options, Stats};
use rand::Rng;
use rand::rngs::SmallRng;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::stay::{Parting, Stay};
use super::tally::Tally;
use crate::narrate::note_first_use;
use crate::output;

/// How long a bot that has left stays away.
const ABSENCE: Duration = Duration::from_secs(1);

/// How far a run has got.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Running,
    /// Bots that are not connected have a little longer to get in. The others keep their places meanwhile, or a
    /// full server would seem to have room for all.
    Ending,
    Over,
}

/// What the bots of a run share.
pub struct Hive {
    pub clients: u32,
    pub started: Instant,
    pub stage: watch::Sender<Stage>,
    pub undecided: watch::Sender<()>,
    pub tally: Mutex<Tally>,
}

impl Hive {
    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn reached(&self, stage: Stage) {
        drop(self.stage.subscribe().wait_for(|now| *now >= stage).await);
    }
}

pub struct Member {
    pub hive: Arc<Hive>,
    pub options: Options,
    /// Seeded anew for each attempt, or one whose handshake is lost would lose it every time.
    pub impairment: Impairment,
    /// Whether its character is its own idea, which it gives up if the world has no such character.
    pub chose_character: bool,
    pub bot: Bot,
    pub dice: SmallRng,
    /// The chance that it leaves, per second.
    pub churn: f64,
    /// Dropped when its fate is known, which the end of the run waits for.
    pub undecided: Option<watch::Receiver<()>>,
}

impl Member {
    pub async fn live(mut self, mut due: Instant) {
        let (hive, mut has_joined, mut was_dropped) = (self.hive.clone(), false, false);
        loop {
            tokio::select! {
                biased;
                () = hive.reached(Stage::Ending) => break,
                () = sleep_until(due) => hive.tally().started += u32::from(!has_joined),
            }
            let client = tokio::select! {
                biased;
                () = hive.reached(Stage::Over) => None,
                client = Box::pin(self.join()) => client,
            };
            let Some(mut client) = client else {
                was_dropped |= has_joined;
                break;
            };
            self.count_join(&client, due, !std::mem::replace(&mut has_joined, true));
            let parting = Stay::new(&mut self, &mut client, &mut was_dropped).run().await;
            if matches!(parting, Parting::Finished) {
                self.undecided = None;
                tokio::select! {
                    () = hive.reached(Stage::Over) => {}
                    _ended = client.wait_until(|_| false) => {}
                }
            }
            client.leave().await;
            match parting {
                Parting::ToReturn => hive.tally().leaves += 1,
                Parting::Finished | Parting::Dropped => break,
            }
            due = Instant::now() + ABSENCE;
        }
        hive.tally().dropped += u32::from(was_dropped);
    }

    /// Tries until it is in, or has been told not to come back.
    async fn join(&mut self) -> Option<Client> {
        loop {
            let options = self.options.clone().impairment(self.impairment.seed(self.dice.random()));
            let error = match Client::connect(options).await {
                Ok(client) => return Some(client),
                Err(error) => error,
            };
            if error.close_reason() == Some(CloseReason::UnknownCharacter) && std::mem::take(&mut self.chose_character)
            {
                self.options = self.options.clone().character("");
                continue;
            }
            let is_news = self.hive.tally().count_error(&error);
            if !error.is_temporary() {
                return None;
            } else if is_news {
                output::note(&format!("warning: {error}; bots keep trying"));
            }
            self.hive.tally().join_retries += 1;
            sleep(Duration::from_millis(self.dice.random_range(400..900))).await;
        }
    }

    fn count_join(&self, client: &Client, due: Instant, is_first: bool) {
        note_first_use(client.welcome());
        let mut tally = self.hive.tally();
        tally.join.record(due.elapsed());
        tally.joined += u32::from(is_first);
        if is_first && tally.joined == self.hive.clients {
            tally.all_joined_after = Some(self.hive.started.elapsed());
        }
        tally.world.get_or_insert_with(|| client.welcome().world.clone());
        tally.actions.extend(client.replica().schema().actions.iter().map(|action| action.name.clone()));
        // Later counts begin after the first view, whose bytes would swamp a short run's rates.
        let Stats { frames, checksums_verified, divergences, .. } = client.stats();
        tally.frames += frames;
        tally.checksums_verified += checksums_verified;
        tally.divergences += divergences;
        tally.connected += 1;
    }
}
