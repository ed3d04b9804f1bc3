//! The server's end of a control stream.

use std::time::Instant;

use coldflame_host::Goodbye;
use coldflame_protocol::message::{ClientMessage, MessageBuffer, ServerMessage};
use coldflame_protocol::{CloseReason, DecodeError};
use web_transport_quinn::{RecvStream, SendStream};

use super::gone;
use crate::limits::{MESSAGE_BURST_SECONDS, MESSAGES_PER_SECOND_MAX};
use crate::rate::Allowance;

const READ_BYTES: usize = 512;

/// Every method can be cancelled without losing or tearing a message.
pub(super) struct Control {
    send: SendStream,
    receive: RecvStream,
    received: MessageBuffer,
    unsent: Vec<u8>,
    allowance: Allowance,
}

impl Control {
    pub(super) fn new((send, receive): (SendStream, RecvStream)) -> Self {
        // A goodbye must not wait behind frames.
        send.set_priority(1).ok();
        let allowance = Allowance::new(MESSAGES_PER_SECOND_MAX, MESSAGE_BURST_SECONDS, Instant::now());
        Self { send, receive, received: MessageBuffer::default(), unsent: Vec::new(), allowance }
    }

    pub(super) async fn read_version(&mut self) -> Result<u16, Goodbye> {
        self.read_with(MessageBuffer::preamble).await
    }

    pub(super) async fn read(&mut self) -> Result<ClientMessage, Goodbye> {
        self.read_with(MessageBuffer::client_message).await
    }

    async fn read_with<T>(
        &mut self,
        take: fn(&mut MessageBuffer) -> Result<Option<T>, DecodeError>,
    ) -> Result<T, Goodbye> {
        let mut has_read = false;
        loop {
            let taken = take(&mut self.received)?;
            // Bytes that make no message count too, or kinds that are skipped could be sent without end.
            if (taken.is_some() || has_read) && !self.allowance.spend(Instant::now()) {
                let text = format!("your client sent over {MESSAGES_PER_SECOND_MAX} messages a second");
                return Err(Goodbye::new(CloseReason::Flooding, text));
            }
            if let Some(taken) = taken {
                return Ok(taken);
            }
            let mut bytes = [0; READ_BYTES];
            let length = self.receive.read(&mut bytes).await.map_err(gone)?.ok_or_else(|| gone(()))?;
            self.received.receive(&bytes[..length]);
            has_read = true;
        }
    }

    /// Has the bytes go with the next message.
    pub(super) fn queue(&mut self, bytes: &[u8]) {
        self.unsent.extend_from_slice(bytes);
    }

    pub(super) async fn write(&mut self, message: &ServerMessage) -> Result<(), Goodbye> {
        message.encode(&mut self.unsent);
        while !self.unsent.is_empty() {
            let written = self.send.write(&self.unsent).await.map_err(gone)?;
            self.unsent.drain(..written);
        }
        Ok(())
    }

    /// Says goodbye, and waits until the client has it.
    pub(super) async fn finish(&mut self, goodbye: Goodbye) {
        goodbye.destination.into_iter().for_each(|there| ServerMessage::Move(there).encode(&mut self.unsent));
        if self.write(&ServerMessage::Goodbye { reason: goodbye.reason, text: goodbye.text }).await.is_ok() {
            self.send.finish().ok();
            self.send.stopped().await.ok();
        }
    }
}
