//! The tick's end of a cluster: the ledger goes to the disk, and requests and chat to the cluster's thread.

use coldflame_host::{ClusterInput, Event, Input, Outputs, Request};
use tokio::sync::oneshot::{self, error::TryRecvError};

use super::handle::Durable;
use crate::storage::{Journal, Ledger};

/// What the tick has for the other worlds.
pub(crate) enum Outbound {
    Request(Request),
    Chat { from: String, text: String },
    TurnedBack { name: String, to: String, reason: String },
}

/// Where an operator hears that a character has left, or why not.
pub(super) type Sent = oneshot::Sender<Result<(), String>>;

pub(crate) struct Travel {
    ledger: Ledger,
    /// It must not wait.
    post: Box<dyn Fn(Outbound) + Send>,
    /// The last crossing, until the host has been told that it is on disk.
    unsynced: Option<u64>,
    /// The crossing that the disk has been asked for.
    syncing: Option<(u64, Durable)>,
    /// Each with the player and the world that it waits for.
    senders: Vec<(String, String, Sent)>,
}

impl Travel {
    pub(crate) fn new(ledger: Ledger, post: impl Fn(Outbound) + Send + 'static) -> Self {
        Self { ledger, post: Box::new(post), unsynced: None, syncing: None, senders: Vec::new() }
    }

    /// Gives what to tell the host.
    pub(super) fn send(&mut self, name: String, to: String, sent: Sent) -> Input {
        self.senders.retain(|(.., sent)| !sent.is_closed());
        self.senders.push((name.clone(), to.clone(), sent));
        Input::Cluster(Box::new(ClusterInput::Send { name, to }))
    }

    /// Tells the host how far the ledger is on disk, if that is news.
    pub(super) fn report(&mut self, inputs: &mut Vec<Input>) {
        let Some((number, durable)) = &mut self.syncing else { return };
        match durable.try_recv() {
            Err(TryRecvError::Empty) => return,
            Ok(Ok(())) => {
                self.unsynced.take_if(|last| last == number);
                inputs.push(Input::Cluster(Box::new(ClusterInput::Synced(*number))));
            }
            // The disk is asked again.
            Ok(Err(_)) | Err(TryRecvError::Closed) => {}
        }
        self.syncing = None;
    }

    /// Takes the outputs that are for the cluster. This comes before the tick is recorded.
    pub(super) fn carry_out(&mut self, outputs: &mut Outputs, journal: &mut Journal) {
        for crossing in outputs.journal.ledger.drain(..) {
            self.ledger.append(&crossing, journal);
            self.unsynced = Some(crossing.number);
        }
        for (name, is_one) in outputs.journal.newcomers.drain(..) {
            Ledger::set_newcomer(name, is_one, journal);
        }
        outputs.request.take().into_iter().for_each(|request| (self.post)(Outbound::Request(request)));
        for said in outputs.journal.history.iter().filter(|event| event.what == "chat") {
            (self.post)(Outbound::Chat { from: said.player.clone().unwrap_or_default(), text: said.text.clone() });
        }
        for event in &outputs.events {
            if let Event::TurnedBack { name, to, reason } = event {
                (self.post)(Outbound::TurnedBack { name: name.clone(), to: to.clone(), reason: reason.clone() });
            }
            if let Event::Sent { name, to, outcome } = event
                && let Some(place) = self.senders.iter().position(|sender| (&sender.0, &sender.1) == (name, to))
            {
                self.senders.remove(place).2.send(outcome.clone()).ok();
            }
        }
    }

    /// Has the disk hurry, now that the tick is recorded too.
    pub(super) fn sync(&mut self, journal: &mut Journal) {
        if let (Some(number), None) = (self.unsynced, &self.syncing) {
            let (done, durable) = oneshot::channel();
            journal.when_durable(done);
            self.syncing = Some((number, durable));
        }
    }
}
