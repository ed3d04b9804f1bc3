//! A client on quinn-proto with the library's settings, which checks every frame against the oracle.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use coldflame_protocol::message::{
    ClientMessage, Features, Join, MessageBuffer, ServerMessage, join_statement, preamble,
};
use coldflame_protocol::{Action, Change, CloseReason, FrameQueue, Replica, VERSION};
use quinn_proto::{ClientConfig, Connection, ConnectionHandle, DatagramEvent, Dir, Endpoint, StreamId};
use ring::signature::{Ed25519KeyPair, KeyPair};

use super::office::BINDING;
use super::stage::SERVER;
use crate::oracle::{Picture, Sightings};

pub struct Caller {
    pub name: String,
    pub address: SocketAddr,
    pub quic: Connection,
    pub replica: Replica,
    /// What it should see at each tick that it has not reached yet.
    pub expected: BTreeMap<u64, Picture>,
    pub sightings: Sightings,
    pub frames: u64,
    pub last_action: u64,
    pub last_answered: u64,
    pub is_welcome: bool,
    pub goodbye: Option<CloseReason>,
    endpoint: Endpoint,
    control: Option<StreamId>,
    view: Option<StreamId>,
    has_preamble: bool,
    messages: MessageBuffer,
    queue: FrameQueue,
}

impl Caller {
    pub fn new(name: &str, address: SocketAddr, config: ClientConfig, seed: [u8; 32], now: Instant) -> Self {
        let mut endpoint = Endpoint::new(Arc::default(), None, false, Some(seed));
        let (_, quic) = endpoint.connect(now, config, SERVER, "localhost").unwrap();
        let (replica, expected, frames, last_action, last_answered, is_welcome, goodbye) = Default::default();
        let (control, view, has_preamble, messages, queue) = Default::default();
        Self {
            name: name.into(),
            address,
            quic,
            replica,
            expected,
            sightings: Sightings::default(),
            frames,
            last_action,
            last_answered,
            is_welcome,
            goodbye,
            endpoint,
            control,
            view,
            has_preamble,
            messages,
            queue,
        }
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        let event = self.endpoint.handle(now, SERVER, None, None, bytes.into(), &mut Vec::new());
        if let Some(DatagramEvent::ConnectionEvent(_, event)) = event {
            self.quic.handle_event(event);
        }
    }

    pub fn act(&mut self, action: Action) {
        self.last_action += 1;
        let (epoch, number) = (self.replica.epoch(), self.last_action);
        self.say(&ClientMessage::Act { epoch, number, action, shown_tick: None });
    }

    pub fn say(&mut self, message: &ClientMessage) {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        self.write(&bytes);
    }

    fn write(&mut self, bytes: &[u8]) {
        let written = self.quic.send_stream(self.control.unwrap()).write(bytes);
        assert!(written == Ok(bytes.len()) || self.quic.is_closed(), "{written:?}");
    }

    /// Does all that is due, and gives the packets to send.
    pub fn turn(&mut self, now: Instant) -> Vec<Vec<u8>> {
        self.quic.handle_timeout(now);
        while let Some(event) = self.quic.poll_endpoint_events() {
            if let Some(answer) = self.endpoint.handle_event(ConnectionHandle(0), event) {
                self.quic.handle_event(answer);
            }
        }
        if self.control.is_none() && !self.quic.is_handshaking() {
            self.control = self.quic.streams().open(Dir::Bi);
            self.control.inspect(|_| self.write(&preamble(VERSION)));
        }
        self.read_control();
        self.read_views();
        let packets = std::iter::from_fn(|| {
            let mut bytes = Vec::new();
            self.quic.poll_transmit(now, 1, &mut bytes).map(|_| bytes)
        });
        packets.collect()
    }

    fn read(&mut self, stream: Option<StreamId>) -> Option<Vec<u8>> {
        Some(self.quic.recv_stream(stream?).read(true).ok()?.next(usize::MAX).ok()??.bytes.into())
    }

    fn read_control(&mut self) {
        while let Some(bytes) = self.read(self.control) {
            self.messages.receive(&bytes);
        }
        self.has_preamble = self.has_preamble || self.messages.preamble().unwrap().is_some();
        while self.has_preamble
            && let Some(message) = self.messages.server_message().unwrap()
        {
            match message {
                ServerMessage::Challenge { nonce } => {
                    let key = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
                    let signature = key.sign(&join_statement(&BINDING, &nonce, &self.name));
                    let (public_key, signature) = (key.public_key().as_ref(), signature.as_ref());
                    let mut join =
                        Join::new(self.name.clone(), public_key.try_into().unwrap(), signature.try_into().unwrap());
                    join.features = Features::ALL;
                    self.say(&ClientMessage::Join(Box::new(join)));
                }
                ServerMessage::Welcome { .. } => self.is_welcome = true,
                ServerMessage::Goodbye { reason, .. } => self.goodbye = Some(reason),
                other => panic!("{other:?}"),
            }
        }
    }

    fn read_views(&mut self) {
        loop {
            if let Some(bytes) = self.read(self.view) {
                self.queue.receive_stream(&bytes).unwrap();
            } else if let Some(datagram) = self.quic.datagrams().recv() {
                self.queue.receive_datagram(&datagram).unwrap();
            } else if let Some(next) = self.quic.streams().accept(Dir::Uni) {
                (self.view, self.queue) = (Some(next), FrameQueue::default());
            } else {
                return;
            }
            while let Some(frame) = self.queue.pop() {
                let mut changes = Vec::new();
                self.replica.apply(&frame, &mut changes).unwrap();
                self.expected = self.expected.split_off(&frame.tick);
                self.expected[&frame.tick].assert_matches(&self.replica, frame.tick);
                self.frames += 1;
                for change in changes {
                    if let Change::Answer { number, .. } = change {
                        self.last_answered += 1;
                        assert_eq!(number, self.last_answered, "each action has one answer, in order");
                    }
                }
            }
        }
    }
}
