//! What a client sends, cut into messages and held to their rate.

use std::time::Instant;

use coldflame_host::Goodbye;
use coldflame_protocol::message::{ClientMessage, MessageBuffer};
use coldflame_protocol::{CloseReason, DecodeError};

use super::Transport;
use crate::limits::{MESSAGE_BURST_SECONDS, MESSAGES_PER_SECOND_MAX};
use crate::rate::Allowance;

const READ_BYTES: usize = 512;

pub(super) struct Inbound {
    received: MessageBuffer,
    allowance: Allowance,
    has_heard: bool,
}

impl Inbound {
    pub(super) fn new(now: Instant) -> Self {
        let allowance = Allowance::new(MESSAGES_PER_SECOND_MAX, MESSAGE_BURST_SECONDS, now);
        Self { received: MessageBuffer::default(), allowance, has_heard: false }
    }

    pub(super) fn has_heard(&self) -> bool {
        self.has_heard
    }

    pub(super) fn version(&mut self, transport: &mut impl Transport, now: Instant) -> Result<Option<u16>, Goodbye> {
        self.next(transport, now, MessageBuffer::preamble)
    }

    pub(super) fn message(
        &mut self,
        transport: &mut impl Transport,
        now: Instant,
    ) -> Result<Option<ClientMessage>, Goodbye> {
        let message = self.next(transport, now, MessageBuffer::client_message)?;
        // Fetches are held to the pace of their answers.
        if !matches!(message, None | Some(ClientMessage::Fetch { .. })) {
            self.count(now)?;
        }
        Ok(message)
    }

    fn next<T>(
        &mut self,
        transport: &mut impl Transport,
        now: Instant,
        take: fn(&mut MessageBuffer) -> Result<Option<T>, DecodeError>,
    ) -> Result<Option<T>, Goodbye> {
        let mut taken = take(&mut self.received)?;
        while taken.is_none() {
            let mut bytes = [0; READ_BYTES];
            let length @ 1.. = transport.read_control(&mut bytes)? else { break };
            self.has_heard = true;
            self.received.receive(&bytes[..length]);
            taken = take(&mut self.received)?;
            // Bytes that make no message count too, or kinds that are skipped could be sent without end.
            if taken.is_none() {
                self.count(now)?;
            }
        }
        Ok(taken)
    }

    fn count(&mut self, now: Instant) -> Result<(), Goodbye> {
        if self.allowance.spend(now) {
            return Ok(());
        }
        let text = format!("your client sent over {MESSAGES_PER_SECOND_MAX} messages a second");
        Err(Goodbye::new(CloseReason::Flooding, text))
    }
}
