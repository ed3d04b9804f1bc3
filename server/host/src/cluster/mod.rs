//! Linked worlds: a character, and all that it takes along, is in exactly one place.
//!
//! ```text
//!  source                          store                          destination
//!  1. journals `Left`, and syncs
//!  2. publishes it ──────────────▶ the row is there, unclaimed
//!  3. sends the client on          the row is claimed ◀────────── 4. asks, as the client joins or within a second
//!                                                                 5. journals `Came`, and syncs
//!                                  the row is settled ◀────────── 6. publishes it
//! ```
//!
//! Three things keep the promise, and the simulator fails without any one of them:
//!
//! - **The sync.** The store hears only of what no crash can undo.
//! - **The claim.** A source takes a row back only while the destination cannot have seen it.
//! - **The correction.** A world that has gone back in time gets each later crossing again: from its [`ledger`], or from
//!   the [`store`]'s copy if it is a restored backup.

mod claim;
mod exchange;
mod journeys;
mod ledger;
mod returns;
mod store;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use coldflame_engine::Head;
use coldflame_engine::text::quoted;
use coldflame_engine::{Command, CommandError, Crossing, Done, TravelRequest, Way};

pub use self::claim::{Claim, Holder, Verdict, Vigil};
use self::journeys::{Journey, Waiter};
use self::ledger::Ledger;
use self::returns::Newcomer;
pub use self::store::{Parcel, Peer, Reply, Request, Traveller};
use crate::{Applicant, Event, Goodbye, Host, SessionId};

/// How a world takes part in a cluster.
#[derive(Clone, Debug)]
pub struct Membership {
    /// The world's name.
    pub world: String,
    /// A random number other than 0, drawn anew at each start.
    pub run: u64,
    /// The newest of the ledger, in order: all that is on disk, or at least [`LEDGER_BYTES_MAX`](crate::LEDGER_BYTES_MAX).
    pub ledger: Vec<Crossing>,
    /// Those whom [the journal](crate::JournalEntry::newcomers) has left as newcomers.
    pub newcomers: Vec<String>,
}

/// What concerns the cluster, of all that a host is told.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum ClusterInput {
    /// The answer to the last [`Outputs::request`](crate::Outputs::request), or why there is none.
    Reply(Result<Reply, String>),
    /// The ledger is on disk up to this number.
    Synced(u64),
    /// The store may have something for this world, so it asks now rather than within a second.
    Poll,
    /// An operator sends a character that is in this world to another. An [`Event::Sent`](crate::Event::Sent) follows.
    Send { name: String, to: String },
    /// Another world has sent this player's client on to the one that has the character.
    SentOn { name: String },
    /// That world has had an [`Event::TurnedBack`](crate::Event::TurnedBack) of a character that came from this one.
    TurnedBack { name: String, from: String, reason: String },
}

/// How travel is going.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TravelStatus {
    /// Why nobody can travel just now.
    pub refusal: Option<String>,
    /// The store disagrees with the ledger, which takes an operator to put right.
    pub is_halted: bool,
    /// Crossings that the store does not have yet.
    pub unpublished: u64,
}

/// How things stand with the store.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Contact {
    /// It may know of crossings that the ledger lacks.
    Unknown,
    InStep,
    Lost(String),
    /// Until the next start.
    Halted(String),
}

pub(crate) struct Cluster {
    world: String,
    run: u64,
    /// The time of the step that is under way.
    now: Duration,
    ledger: Ledger,
    /// The last crossing that is on disk, and since when a later one has waited for that.
    synced: u64,
    unsynced_since: Option<Duration>,
    /// Where the store's copy of the ledger is taken to end, and the farthest that it has been seen to.
    stored: Head,
    confirmed: u64,
    contact: Contact,
    /// While a request is unanswered, the last crossing that it would publish.
    asked: Option<u64>,
    /// When to ask even if there is nothing to tell.
    ask_at: Duration,
    peers: BTreeMap<String, Peer>,
    /// These four are by player.
    journeys: BTreeMap<String, Journey>,
    waiters: BTreeMap<String, Waiter>,
    newcomers: BTreeMap<String, Newcomer>,
    /// Why a journey came to nothing, until its player is here to be told.
    explanations: BTreeMap<String, String>,
}

impl Host {
    /// How travel is going, if the world is linked to others.
    pub fn travel_status(&self) -> Option<TravelStatus> {
        self.cluster.as_ref().map(|cluster| TravelStatus {
            refusal: cluster.refusal(),
            is_halted: matches!(cluster.contact, Contact::Halted(_)),
            unpublished: cluster.ledger.head().number - cluster.stored.number,
        })
    }

    /// Lends the cluster out, so that the world and the sessions can change beside it.
    fn with_cluster(&mut self, work: impl FnOnce(&mut Self, &mut Cluster)) {
        if let Some(mut cluster) = self.cluster.take() {
            work(self, &mut cluster);
            self.cluster = Some(cluster);
        }
    }

    /// Links the world, or unlinks one that was.
    pub(crate) fn link(&mut self, membership: Option<Membership>) {
        let Some(Membership { world, run, ledger, newcomers }) = membership else {
            if self.world.linked_as().is_some() {
                self.apply_or_log(Command::Link { world: String::new(), run: 0 });
            }
            return;
        };
        self.apply_or_log(Command::Link { world: world.clone(), run });
        let ledger = Ledger::new(ledger, self.world.crossed());
        self.cluster = Some(Box::new(Cluster {
            world,
            run,
            now: Duration::ZERO,
            synced: ledger.head().number,
            unsynced_since: None,
            stored: ledger.head(),
            confirmed: 0,
            ledger,
            contact: Contact::Unknown,
            asked: None,
            ask_at: Duration::ZERO,
            peers: BTreeMap::new(),
            journeys: BTreeMap::new(),
            newcomers: newcomers.into_iter().map(|name| (name, Newcomer::default())).collect(),
            explanations: BTreeMap::new(),
            waiters: BTreeMap::new(),
        }));
    }

    /// Refuses to make a character for an operator's `join`, as only the store knows whether there is one elsewhere.
    pub(crate) fn check_belongs_here(&self, command: &Command) -> Result<(), CommandError> {
        match command {
            Command::Join { name, .. } if self.cluster.is_some() && !self.world.has_character(name) => {
                Err(format!("{} has no character here, and in a linked world only a client makes one", quoted(name))
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// Refuses to go back to before what the ledger still has.
    pub(crate) fn check_can_correct(&self, crossed: Option<Head>) -> Result<(), CommandError> {
        match self.cluster.as_ref().zip(crossed) {
            Some((cluster, crossed)) if !cluster.ledger.passes(crossed) => Err(CommandError::Invalid(
                "the ledger of who has come and gone does not reach back to then; give a later moment".into(),
            )),
            _ => Ok(()),
        }
    }

    /// Gives the world each crossing of the ledger that it has not had.
    pub(crate) fn correct(&mut self) {
        self.with_cluster(|host, cluster| {
            let crossed = host.world.crossed();
            if !cluster.ledger.passes(crossed) {
                return host.halt(cluster, format!("this world's ledger lacks its crossing {}", crossed.number));
            }
            cluster.ledger.after(crossed.number).for_each(|crossing| host.apply_crossing(crossing.clone(), true));
            let crossings = cluster.ledger.head().number - crossed.number;
            host.outputs.events.extend((crossings > 0).then_some(Event::Corrected { crossings }));
        });
    }

    /// Puts a crossing in the ledger, and carries it out.
    fn cross(&mut self, cluster: &mut Cluster, crossing: Crossing, again: bool) {
        cluster.unsynced_since.get_or_insert(cluster.now);
        match crossing.way {
            Way::Came => self.set_newcomer(cluster, &crossing.name, true),
            Way::Left => {
                self.set_newcomer(cluster, &crossing.name, false);
                cluster.explanations.remove(&crossing.name);
            }
            Way::Sent | Way::Heard => {}
        }
        cluster.ledger.push(crossing.clone());
        self.outputs.journal.ledger.push(crossing.clone());
        self.apply_crossing(crossing, again);
    }

    fn apply_crossing(&mut self, crossing: Crossing, again: bool) {
        let command = Command::Cross { crossing: Arc::new(crossing), again };
        if let Ok(Done { text: Some(why), .. }) = self.apply(command.clone()) {
            self.outputs.events.push(Event::CommandFailed { line: command.to_string(), error: why.into() });
        }
    }

    pub(crate) fn begin_cluster_step(&mut self, now: Duration) {
        self.cluster.iter_mut().for_each(|cluster| cluster.now = now);
    }

    pub(crate) fn take_cluster_input(&mut self, input: ClusterInput) {
        self.with_cluster(|host, cluster| match input {
            ClusterInput::Reply(reply) => host.take_reply(cluster, reply),
            ClusterInput::Synced(number) if number > cluster.synced => {
                cluster.synced = number;
                cluster.unsynced_since = (number < cluster.ledger.head().number).then_some(cluster.now);
            }
            ClusterInput::Synced(_) => {}
            ClusterInput::Poll => cluster.ask_at = cluster.now,
            ClusterInput::Send { name, to } => host.take_request(cluster, TravelRequest { name, to, at: None }),
            ClusterInput::SentOn { name } => cluster.note_detour(&host.world, &name),
            ClusterInput::TurnedBack { name, from, reason } => host.explain_return(cluster, name, &from, &reason),
        });
    }

    pub(crate) fn take_applicant(&mut self, session: SessionId, applicant: Applicant) {
        match self.cluster {
            Some(_) => self.with_cluster(|host, cluster| host.admit_or_locate(cluster, session, applicant)),
            None => self.admit(session, applicant),
        }
    }

    pub(crate) fn forget_waiter(&mut self, session: SessionId) {
        self.cluster.iter_mut().for_each(|cluster| cluster.waiters.retain(|_, waiter| waiter.session != session));
    }

    /// The last of a step's commands.
    pub(crate) fn send_messages(&mut self) {
        self.with_cluster(Self::post_messages);
    }

    /// The world has advanced, so this changes nothing in it.
    pub(crate) fn end_cluster_step(&mut self, requests: Vec<TravelRequest>) {
        self.with_cluster(|host, cluster| {
            // A player who uses a portal twice has not been refused.
            for request in requests {
                if !cluster.journeys.contains_key(&request.name) && host.world.has_character(&request.name) {
                    host.take_request(cluster, request);
                }
            }
            host.give_up_waiting(cluster);
            host.outputs.request = cluster.request();
        });
    }

    /// The server is stopping.
    pub(crate) fn stop_travel(&mut self, goodbye: &Goodbye) {
        self.with_cluster(|host, cluster| {
            let waiters = std::mem::take(&mut cluster.waiters).into_values();
            host.outputs.closed.extend(waiters.map(|waiter| (waiter.session, goodbye.clone())));
            (cluster.contact, cluster.asked) = (Contact::Halted(goodbye.text.clone()), None);
        });
    }
}
