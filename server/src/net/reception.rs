//! What all connections share, and the limits on how many there are.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use coldflame_protocol::CloseReason;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::access::Gate;
use super::occupancy::{Occupancy, Place, network};
use super::refusals::RefusalLog;
use super::{ChatCommands, ServerInfo};
use crate::limits::{
    CONNECTIONS_NETWORK_SHARE, HANDSHAKES_BEFORE_VALIDATION, HANDSHAKES_MAX, HANDSHAKES_PER_NETWORK_MAX,
};
use crate::tick::TickHandle;

pub(crate) struct Reception {
    pub(crate) info: ServerInfo,
    pub(crate) gate: Arc<Gate>,
    pub(crate) tick: TickHandle,
    pub(super) commands: ChatCommands,
    /// Runs what has to wait, such as a join's checks, so that a connection need not.
    pub(super) runtime: Handle,
    refusals: RefusalLog,
    handshakes: Arc<Semaphore>,
    handshakes_by_network: Occupancy,
    connections: Occupancy,
    connections_by_network: Occupancy,
    /// Each connection has a receiver.
    open: watch::Sender<()>,
}

/// One connection's share of the limits, on whatever transport. Dropping it gives that back.
pub(super) struct Places {
    handshake: Option<(OwnedSemaphorePermit, Place)>,
    _connection: (Place, Place),
    _open: watch::Receiver<()>,
}

impl Places {
    pub(super) fn end_handshake(&mut self) {
        self.handshake = None;
    }
}

impl Reception {
    pub(crate) fn new(
        info: ServerInfo,
        gate: Arc<Gate>,
        tick: TickHandle,
        commands: ChatCommands,
        runtime: Handle,
    ) -> Arc<Self> {
        Arc::new(Self {
            info,
            gate,
            tick,
            commands,
            runtime,
            refusals: RefusalLog::default(),
            handshakes: Arc::new(Semaphore::new(HANDSHAKES_MAX)),
            handshakes_by_network: Occupancy::default(),
            connections: Occupancy::default(),
            connections_by_network: Occupancy::default(),
            open: watch::Sender::new(()),
        })
    }

    /// Whether a client must first prove that it receives at its address. A forged source must not be able to use up
    /// the server's handshakes, nor the places of the address that it names.
    pub(super) fn is_pressed(&self, address: IpAddr) -> bool {
        let limit = self.connections_per_address();
        HANDSHAKES_MAX - self.handshakes.available_permits() >= HANDSHAKES_BEFORE_VALIDATION
            || self.connections.count(address) >= limit.div_ceil(2)
            || self.connections_by_network.count(network(address)) >= limit * CONNECTIONS_NETWORK_SHARE / 2
    }

    /// Gives `None`, and counts a refusal as `busy`, if there is no room.
    pub(super) fn enter(&self, from: SocketAddr) -> Option<Places> {
        let places = self.places_for(from.ip()).filter(|_| !self.tick.is_stopping());
        if places.is_none() {
            self.note_refusal(from, CloseReason::Busy);
        }
        places
    }

    fn places_for(&self, address: IpAddr) -> Option<Places> {
        let (limit, network) = (self.connections_per_address(), network(address));
        let of_all = Arc::clone(&self.handshakes).try_acquire_owned().ok()?;
        let of_its_network = self.handshakes_by_network.enter(network, HANDSHAKES_PER_NETWORK_MAX.max(limit))?;
        let _connection = (
            self.connections.enter(address, limit)?,
            self.connections_by_network.enter(network, limit * CONNECTIONS_NETWORK_SHARE)?,
        );
        Some(Places { handshake: Some((of_all, of_its_network)), _connection, _open: self.open.subscribe() })
    }

    /// Logs and counts a client that did not get in.
    pub(super) fn note_refusal(&self, from: SocketAddr, reason: CloseReason) {
        if reason != CloseReason::Moved {
            self.refusals.note(from, reason);
            self.count_close(reason);
        }
    }

    pub(super) fn count_close(&self, reason: CloseReason) {
        if ![CloseReason::Left, CloseReason::Moved].contains(&reason) {
            self.tick.metrics().count_close(reason);
        }
    }

    pub(super) fn connection_count(&self) -> usize {
        self.open.receiver_count()
    }

    /// Ends once no connection is open.
    pub(crate) async fn emptied(&self) {
        self.open.closed().await;
    }

    fn connections_per_address(&self) -> usize {
        self.info.settings.get().network.connections_per_address.0 as usize
    }
}
