//! What waits for room in the transport: control messages, and the rest of one packet of frames.

use coldflame_host::Packet;
use coldflame_protocol::message::ServerMessage;

use super::{Backend, Gone, Transport};
use crate::limits::UNSENT_MESSAGE_BYTES_MAX;

pub(super) struct Outbound {
    /// The rest of a piece of an asset. It is ahead of the messages on the control stream.
    bulk: Vec<u8>,
    messages: Vec<u8>,
    /// With how much of it has been written.
    packet: Option<(Packet, usize)>,
}

impl Outbound {
    pub(super) fn starting_with(messages: Vec<u8>) -> Self {
        Self { bulk: Vec::new(), messages, packet: None }
    }

    pub(super) fn has_room(&self) -> bool {
        self.messages.len() < UNSENT_MESSAGE_BYTES_MAX
    }

    pub(super) fn has_bulk(&self) -> bool {
        !self.bulk.is_empty()
    }

    pub(super) fn queue(&mut self, message: &ServerMessage) {
        message.encode(&mut self.messages);
    }

    /// The last piece and all messages must have been written.
    pub(super) fn queue_bulk(&mut self, message: &ServerMessage) {
        message.encode(&mut self.bulk);
    }

    /// Says whether nothing is left for the control stream.
    pub(super) fn write_messages(&mut self, transport: &mut impl Transport) -> Result<bool, Gone> {
        while !self.has_bulk() && !self.messages.is_empty() {
            let written @ 1.. = transport.write_control(&self.messages, false)? else { break };
            self.messages.drain(..written);
        }
        Ok(!self.has_bulk() && self.messages.is_empty())
    }

    /// Gives how many bytes it wrote.
    pub(super) fn write_bulk(&mut self, transport: &mut impl Transport, bytes_max: usize) -> Result<usize, Gone> {
        let written = transport.write_control(&self.bulk[..bytes_max.min(self.bulk.len())], true)?;
        self.bulk.drain(..written);
        if self.bulk.is_empty() {
            self.bulk = Vec::new();
        }
        Ok(written)
    }

    /// Says whether no frame is left. While one is, the next packet stays with the tick, which so knows of the backlog.
    pub(super) fn write_frames(
        &mut self,
        transport: &mut impl Transport,
        backend: &mut impl Backend,
    ) -> Result<bool, Gone> {
        loop {
            if let Some((packet, done)) = &mut self.packet {
                while *done < packet.stream.len() {
                    let written @ 1.. = transport.write_view(packet.epoch, &packet.stream[*done..])? else {
                        return Ok(false);
                    };
                    backend.count_taken(written);
                    *done += written;
                }
            }
            self.packet = backend.next_packet().map(|packet| (packet, 0));
            let Some((packet, _)) = &mut self.packet else { return Ok(true) };
            if let Some(datagram) = packet.datagram.take() {
                transport.send_datagram(datagram);
            }
        }
    }

    /// Drops the frames. A piece of an asset cannot be torn, and so goes on with the goodbye's priority.
    pub(super) fn abandon(&mut self) {
        self.packet = None;
        self.messages.splice(..0, std::mem::take(&mut self.bulk));
    }

    /// Says whether the last message has been delivered.
    pub(super) fn finish(&mut self, transport: &mut impl Transport) -> Result<bool, Gone> {
        Ok(self.write_messages(transport)? && transport.finish_control()?)
    }
}
