//! The game's end of a connection.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use coldflame_protocol::limits::MESSAGE_BYTES_MAX;
use coldflame_protocol::message::{ClientMessage, Features};
use coldflame_protocol::{Action, AssetId, Change, EntityId, Frame, Refusal, Replica};
use tokio::sync::mpsc::error::{TryRecvError, TrySendError};
use tokio::sync::{mpsc, oneshot};

use crate::assets::{Fetched, Fetcher};
use crate::driver::drive;
use crate::inbox::{Inbound, Inbox, Outbound};
use crate::limits::{SILENCE, UNANSWERED_MAX};
use crate::link::Link;
use crate::session::encoded;
use crate::socket::lock;
use crate::view::View;
use crate::{ActError, AssetError, Error, Impairment, Launch, Options, Stats, Status, Update, Welcome};

/// A player on a server. Its replica changes only within [`next`](Self::next) and [`poll`](Self::poll).
///
/// Dropping it leaves the server in the background. Before the process exits, [`leave`](Self::leave) instead.
#[derive(Debug)]
pub struct Client {
    inbox: mpsc::Receiver<Inbound>,
    /// `None` between sessions.
    outbox: Option<mpsc::Sender<Outbound>>,
    link: Arc<Mutex<Link>>,
    driver_done: oneshot::Receiver<()>,
    view: View,
    /// Each that has been asked for; `None` while it is on its way.
    assets: BTreeMap<AssetId, Option<Fetched>>,
    /// An id is in here at most once, so `assets` bounds it.
    wishes: mpsc::UnboundedSender<AssetId>,
    health: Health,
    welcome: Option<Welcome>,
    updates: VecDeque<Update>,
    ended: Option<Error>,
    last_action: u64,
    stats: Stats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Health {
    Sound,
    MustResync,
    AwaitingView,
}

impl Client {
    /// Joins, and returns with the first view in the replica. The first updates tell of the same.
    ///
    /// The connection runs on the caller's tokio runtime. A first join is tried once; see [`Error::is_temporary`].
    pub async fn connect(options: Options) -> Result<Self, Error> {
        let (mut client, driver) = Self::new(options);
        tokio::spawn(driver);
        while !client.has_first_view()? {
            let inbound = client.inbox.recv().await;
            client.take(inbound);
        }
        Ok(client)
    }

    /// As [`connect`](Self::connect), for code that is not async. The connection runs on a thread of its own.
    pub fn connect_blocking(options: Options) -> Result<Self, Error> {
        let (mut client, driver) = Self::new(options);
        let thread = std::thread::Builder::new().name("coldflame".into());
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .and_then(|runtime| thread.spawn(move || runtime.block_on(driver)))
            .map_err(|error| Error::Lost(format!("its thread could not start: {error}")))?;
        while !client.has_first_view()? {
            let inbound = client.inbox.blocking_recv();
            client.take(inbound);
        }
        Ok(client)
    }

    fn new(options: Options) -> (Self, impl Future<Output = ()>) {
        let ((sender, inbox, supply), (done, driver_done)) = (Inbox::new(), oneshot::channel());
        let link = Arc::new(Mutex::new(Link::new(options.impairment)));
        let (wishes, wished) = mpsc::unbounded_channel();
        let fetcher = Fetcher::new(options.chosen_asset_dir(), sender.clone());
        let driver = drive(options, link.clone(), sender);
        let client = Self {
            inbox,
            outbox: None,
            link,
            driver_done,
            view: View::new(),
            assets: BTreeMap::new(),
            wishes,
            health: Health::AwaitingView,
            welcome: None,
            updates: VecDeque::new(),
            ended: None,
            last_action: 0,
            stats: Stats::default(),
        };
        (client, async move {
            let fetcher = tokio::spawn(fetcher.run(wished, supply));
            Box::pin(driver).await;
            fetcher.abort();
            drop(done);
        })
    }

    fn has_first_view(&self) -> Result<bool, Error> {
        match (self.updates.back(), &self.ended) {
            (Some(Update::Disconnected(error)), _) | (_, Some(error)) => Err(error.clone()),
            _ => Ok(self.stats.frames > 0),
        }
    }

    /// Waits for the next update. An error is the end: the client will not connect again. This is cancel-safe.
    pub async fn next(&mut self) -> Result<Update, Error> {
        loop {
            if let Some(update) = self.ready()? {
                return Ok(update);
            }
            let inbound = self.inbox.recv().await;
            self.take(inbound);
        }
    }

    /// As [`next`](Self::next), but gives `None` instead of waiting. Call it until it does, once for each picture.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        loop {
            if let Some(update) = self.ready()? {
                return Ok(Some(update));
            }
            match self.inbox.try_recv() {
                Err(TryRecvError::Empty) => return Ok(None),
                inbound => self.take(inbound.ok()),
            }
        }
    }

    fn ready(&mut self) -> Result<Option<Update>, Error> {
        match (self.updates.pop_front(), &self.ended) {
            (None, Some(error)) => Err(error.clone()),
            (update, _) => Ok(update),
        }
    }

    fn take(&mut self, inbound: Option<Inbound>) {
        lock(&self.link).read_at = Instant::now();
        match inbound {
            Some(Inbound::Frame { frame, arrived, .. }) => self.take_frame(&frame, arrived),
            Some(Inbound::Pong(sample)) => self.view.clock.pong(sample),
            Some(Inbound::Asset(id, fetched)) => {
                self.assets.insert(id, Some(fetched));
                self.updates.push_back(Update::Asset(id));
            }
            Some(Inbound::Joined { welcome, outbox }) => {
                let has_joined_before = self.welcome.replace((*welcome).clone()).is_some();
                self.stats.reconnects += u64::from(has_joined_before && !self.view.has_moved);
                self.outbox = Some(outbox);
                self.view.rejoin(welcome.features.contains(Features::LATE_ANSWERS));
                self.updates.push_back(Update::Joined(*welcome));
            }
            Some(Inbound::Lost(error)) => {
                (self.outbox, self.health) = (None, Health::AwaitingView);
                self.updates.push_back(Update::Disconnected(*error));
            }
            Some(Inbound::Moved(destination)) => {
                (self.outbox, self.health, self.view.has_moved) = (None, Health::AwaitingView, true);
                self.updates.push_back(Update::Moved(destination));
            }
            Some(Inbound::Ended(error)) => (self.outbox, self.ended) = (None, Some(*error)),
            None => (self.outbox, self.ended) = (None, Some(Error::Lost("its runtime has stopped".into()))),
        }
    }

    fn take_frame(&mut self, frame: &Frame, arrived: Instant) {
        if frame.fresh || self.health == Health::Sound {
            let (update, divergence) = self.view.apply(frame, arrived);
            if update.fresh || update.changes.iter().any(|change| matches!(change, Change::Schema)) {
                // Another world, or other content, may have what could not be had.
                self.assets.retain(|_, fetched| !matches!(fetched, Some(Err(_))));
            }
            self.stats.frames += 1;
            self.stats.frame_bytes += frame.groups.len() as u64;
            self.stats.divergences += u64::from(divergence.is_some());
            self.health = if divergence.is_some() { Health::MustResync } else { Health::Sound };
            self.updates.push_back(Update::Frame(update));
            self.updates.extend(divergence.map(Update::Diverged));
        } else {
            self.updates.extend(self.view.overhear(frame).map(Update::Frame));
        }
        if self.health == Health::MustResync {
            let resync = encoded(&ClientMessage::Resync { epoch: frame.epoch });
            if self.send(Outbound::Message(resync)).is_ok() {
                self.health = Health::AwaitingView;
            }
        }
    }

    fn send(&self, outbound: Outbound) -> Result<(), ActError> {
        self.outbox.as_ref().ok_or(ActError::NotConnected)?.try_send(outbound).map_err(|error| match error {
            TrySendError::Full(_) => ActError::Backlog,
            TrySendError::Closed(_) => ActError::NotConnected,
        })
    }

    /// Sends an action without waiting, and gives the number that its [`Change::Answer`] will have.
    ///
    /// Unless the client ends, every action gets one answer. If the connection is lost first, that is
    /// [`Refusal::OutcomeUnknown`], and comes with the next view. An attack is sent with the tick that
    /// [`smoothed_position`](Self::smoothed_position) is showing, and is judged by that.
    pub fn act(&mut self, action: Action) -> Result<u64, ActError> {
        let (epoch, number) = (self.replica().epoch(), self.last_action + 1);
        let shown_tick = Some(self.view.shown_tick(Instant::now()));
        let message = encoded(&ClientMessage::Act { epoch, number, action: action.clone(), shown_tick });
        if message.len() > MESSAGE_BYTES_MAX {
            return Err(ActError::TooLong);
        } else if self.health != Health::Sound {
            return Err(ActError::NotConnected);
        } else if self.unanswered() >= UNANSWERED_MAX {
            return Err(ActError::Backlog);
        }
        self.send(Outbound::Message(message))?;
        self.last_action = number;
        self.view.sent(number, &action, Instant::now());
        Ok(number)
    }

    /// Waits for the answer to an action, for scripts and tests. Updates on the way are applied but not handed over.
    pub async fn answer(&mut self, action: u64) -> Result<Result<Option<String>, Refusal>, Error> {
        loop {
            let Update::Frame(frame) = self.next().await? else { continue };
            for change in frame.changes {
                if let Change::Answer { number, outcome } = change
                    && number == action
                {
                    return Ok(outcome);
                }
            }
        }
    }

    /// Why a mechanic or mod refused this action, in words for the player, if its answer came in the last frame.
    pub fn reason(&self, action: u64) -> Option<&str> {
        self.view.reasons.get(&action).map(String::as_str)
    }

    /// Waits until `condition` holds. Updates on the way are applied but not handed over.
    pub async fn wait_until(&mut self, mut condition: impl FnMut(&Replica) -> bool) -> Result<(), Error> {
        while !condition(self.replica()) {
            self.next().await?;
        }
        Ok(())
    }

    /// How many actions have no answer yet.
    pub fn unanswered(&self) -> usize {
        self.view.unanswered()
    }

    /// What the player can see, as of the last update.
    pub fn replica(&self) -> &Replica {
        &self.view.replica
    }

    /// What the server said at the last join.
    pub fn welcome(&self) -> &Welcome {
        self.welcome.as_ref().expect("a client is handed out only after its first join")
    }

    /// How the connection is doing, as of the last update.
    pub fn status(&self) -> Status {
        match (&self.ended, &self.outbox) {
            (Some(_), _) => Status::Ended,
            (_, None) => Status::Reconnecting,
            _ if self.view.clock.last_frame_arrived().elapsed() > SILENCE => Status::Silent,
            _ => Status::Connected,
        }
    }

    /// The quickest recent round trip, once one has been measured.
    pub fn round_trip(&self) -> Option<Duration> {
        self.view.clock.round_trip()
    }

    /// The server's clock now, estimated. It begins anew when the server restarts.
    pub fn server_time(&self) -> Duration {
        self.view.clock.server_time(Instant::now())
    }

    /// The server's tick now, estimated, with its fraction.
    pub fn server_tick(&self) -> f64 {
        self.view.clock.tick(Instant::now(), 0.0)
    }

    /// Where to draw an entity now, as x and z in units. It moves between frames, and corrections fade in.
    pub fn smoothed_position(&self, id: EntityId) -> Option<[f64; 2]> {
        self.view.smoothed_position(id, Instant::now())
    }

    /// Where to draw the player now, as x and z in units: with the walks and dashes that are not yet answered,
    /// along walls and round obstacles. A spectator who follows someone is where that one is drawn.
    pub fn predicted_position(&self) -> Option<[f64; 2]> {
        self.view.predicted_position(Instant::now())
    }

    /// What the player has launched and the server has not answered for, to be drawn at once. On the answer each goes
    /// from this list, and unless it was refused an entity carries on from the same place.
    pub fn launches(&self) -> Vec<Launch> {
        self.view.launches(Instant::now())
    }

    /// How long it is until the action of that name is worth sending again. Uses that have no answer yet count.
    pub fn cooldown(&self, action: &str) -> Duration {
        self.view.cooldown(action, Instant::now())
    }

    /// An asset's bytes, or `None` while they are on their way. The first call sends for them, and an
    /// [`Update::Asset`] follows. Each is fetched once and then kept [on disk](Options::asset_dir).
    pub fn asset(&mut self, id: AssetId) -> Option<Result<Arc<[u8]>, AssetError>> {
        let fetched = match self.assets.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => {
                let _unless_ended = self.wishes.send(id);
                unknown.insert(None).clone()
            }
        };
        fetched.or(self.ended.as_ref().map(|_| Err(AssetError::Ended)))
    }

    /// Waits for an asset, for scripts and tests. Updates on the way are applied but not handed over.
    pub async fn fetch(&mut self, id: AssetId) -> Result<Arc<[u8]>, AssetError> {
        loop {
            if let Some(fetched) = self.asset(id) {
                return fetched;
            }
            self.next().await.map_err(|_| AssetError::Ended)?;
        }
    }

    /// Counts of what has happened so far.
    pub fn stats(&self) -> Stats {
        let Link { down, up, .. } = *lock(&self.link);
        Stats {
            checksums_verified: self.replica().checksums_verified(),
            down_packets: down.packets,
            down_bytes: down.bytes,
            up_packets: up.packets,
            up_bytes: up.bytes,
            ..self.stats
        }
    }

    /// Moves the session to a new socket, as after a change of network. [`Self::local_address`] soon shows it.
    pub fn rebind(&self) -> Result<(), ActError> {
        self.send(Outbound::Rebind)
    }

    /// The address of the last session's socket.
    pub fn local_address(&self) -> Option<SocketAddr> {
        lock(&self.link).local_address
    }

    /// Makes the link worse from now on, for testing. [`Impairment::default`] mends it.
    pub fn impair(&self, impairment: Impairment) {
        lock(&self.link).impair(impairment);
    }

    /// Plants a ghost in the replica, so that a test can see the next checksum fail.
    #[doc(hidden)]
    pub fn corrupt_replica(&mut self) {
        self.view.corrupt();
    }

    /// Leaves the server, and waits up to a second for it to have the last actions and be told.
    pub async fn leave(self) {
        drop(self.inbox);
        let _sender_dropped = self.driver_done.await;
    }

    /// As [`leave`](Self::leave), for code that is not async.
    pub fn leave_blocking(self) {
        drop(self.inbox);
        let _sender_dropped = self.driver_done.blocking_recv();
    }
}
