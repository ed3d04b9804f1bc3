//! From a stream's bytes to its messages.

use super::{ClientMessage, MAGIC, ServerMessage};
use crate::DecodeError;
use crate::codec::{Reader, once_whole};
use crate::limits::{ASSET_PIECE_BYTES, JOIN_BYTES_MAX, MESSAGE_BYTES_MAX};

/// Cuts the bytes of a control stream into messages. Each getter gives `None` until enough has arrived.
#[derive(Debug, Default)]
pub struct MessageBuffer {
    bytes: Vec<u8>,
    consumed: usize,
    has_given_a_message: bool,
}

impl MessageBuffer {
    /// Adds bytes from the stream. Take every message before adding more, and the buffer stays small.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.consumed));
        self.bytes.extend_from_slice(bytes);
    }

    /// Takes the [`preamble`](super::preamble), and gives the version in it.
    pub fn preamble(&mut self) -> Result<Option<u16>, DecodeError> {
        let unread = &self.bytes[self.consumed..];
        if !unread.iter().zip(MAGIC).all(|(byte, wanted)| byte == wanted) {
            return Err(DecodeError::Invalid("the other end does not speak Coldflame's protocol"));
        }
        let version = unread.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).copied().map(u16::from_le_bytes);
        if version.is_some() {
            self.consumed += MAGIC.len() + size_of::<u16>();
        }
        Ok(version)
    }

    /// Takes the next message from a client. The first is its join, which has room for a ticket too.
    pub fn client_message(&mut self) -> Result<Option<ClientMessage>, DecodeError> {
        let bytes_max = if self.has_given_a_message { MESSAGE_BYTES_MAX } else { JOIN_BYTES_MAX };
        self.next_known(bytes_max, ClientMessage::decode)
    }

    /// Takes the next message from a server.
    pub fn server_message(&mut self) -> Result<Option<ServerMessage>, DecodeError> {
        self.next_known(MESSAGE_BYTES_MAX + ASSET_PIECE_BYTES, ServerMessage::decode)
    }

    fn next_known<M>(
        &mut self,
        bytes_max: usize,
        decode: fn(&mut Reader<'_>) -> Result<Option<M>, DecodeError>,
    ) -> Result<Option<M>, DecodeError> {
        loop {
            let mut unread = Reader(&self.bytes[self.consumed..]);
            let body = unread.take().and_then(|length| unread.take_up_to(length, bytes_max));
            let Some(body) = once_whole(body)? else { return Ok(None) };
            self.consumed = self.bytes.len() - unread.0.len();
            if let Some(message) = decode(&mut Reader(body))? {
                self.has_given_a_message = true;
                return Ok(Some(message));
            }
        }
    }
}
