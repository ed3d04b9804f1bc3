//! Has clients save up their acknowledgements, on quick links too.
//!
//! quinn asks a client to wait for no longer than a round trip, or 25 ms. That suits a transfer, but frames are 33 ms
//! apart, so a nearby client would answer each one, and those answers would be a third of the server's work. quinn
//! never asks for less than the client's `min_ack_delay`, though. So this raises that parameter on its way from TLS
//! to QUIC. Asking for more than a client's minimum is within the rules of the ACK frequency extension.

use std::any::Any;
use std::sync::Arc;

use quinn_proto::coding::Codec;
use quinn_proto::crypto::{
    ExportKeyingMaterialError, HeaderKey, KeyPair, Keys, PacketKey, ServerConfig, Session, UnsupportedVersion,
};
use quinn_proto::transport_parameters::TransportParameters;
use quinn_proto::{ConnectionId, Side, TransportError, VarInt};

use crate::limits::ACK_DELAY;

/// The first counts milliseconds, and may not be less than the second, which counts microseconds.
const MAX_ACK_DELAY: VarInt = VarInt::from_u32(0x0b);
const MIN_ACK_DELAY: VarInt = VarInt::from_u32(0xff04_de1b);

/// Wraps the TLS of a server, and of each of its connections.
pub(super) struct Unhurried<T>(pub(super) T);

/// quinn's parameters can be changed only as bytes. Gives `None` for a client that lacks the extension.
fn with_longer_delay(parameters: &TransportParameters) -> Option<TransportParameters> {
    let (mut before, mut after, mut has_extension) = (Vec::new(), Vec::new(), false);
    parameters.write(&mut before);
    let mut rest = &before[..];
    while !rest.is_empty() {
        let whole = rest;
        let (id, length) = (VarInt::decode(&mut rest).ok()?, VarInt::decode(&mut rest).ok()?);
        rest = rest.get(length.into_inner() as usize..)?;
        has_extension |= id == MIN_ACK_DELAY;
        if ![MAX_ACK_DELAY, MIN_ACK_DELAY].contains(&id) {
            after.extend(&whole[..whole.len() - rest.len()]);
        }
    }
    for (id, delay) in [(MAX_ACK_DELAY, ACK_DELAY.as_millis()), (MIN_ACK_DELAY, ACK_DELAY.as_micros())] {
        let mut value = Vec::new();
        VarInt::from_u32(delay as u32).encode(&mut value);
        [id, VarInt::from_u32(value.len() as u32)].iter().for_each(|number| number.encode(&mut after));
        after.extend(value);
    }
    TransportParameters::read(Side::Server, &mut &after[..]).ok().filter(|_| has_extension)
}

impl<T: ServerConfig> ServerConfig for Unhurried<Arc<T>> {
    fn start_session(self: Arc<Self>, version: u32, parameters: &TransportParameters) -> Box<dyn Session> {
        Box::new(Unhurried(Arc::clone(&self.0).start_session(version, parameters)))
    }

    fn initial_keys(&self, version: u32, id: &ConnectionId) -> Result<Keys, UnsupportedVersion> {
        self.0.initial_keys(version, id)
    }

    fn retry_tag(&self, version: u32, id: &ConnectionId, packet: &[u8]) -> [u8; 16] {
        self.0.retry_tag(version, id, packet)
    }
}

impl Session for Unhurried<Box<dyn Session>> {
    fn transport_parameters(&self) -> Result<Option<TransportParameters>, TransportError> {
        Ok(self.0.transport_parameters()?.map(|given| with_longer_delay(&given).unwrap_or(given)))
    }

    fn initial_keys(&self, id: &ConnectionId, side: Side) -> Keys {
        self.0.initial_keys(id, side)
    }

    fn handshake_data(&self) -> Option<Box<dyn Any>> {
        self.0.handshake_data()
    }

    fn peer_identity(&self) -> Option<Box<dyn Any>> {
        self.0.peer_identity()
    }

    fn early_crypto(&self) -> Option<(Box<dyn HeaderKey>, Box<dyn PacketKey>)> {
        self.0.early_crypto()
    }

    fn early_data_accepted(&self) -> Option<bool> {
        self.0.early_data_accepted()
    }

    fn is_handshaking(&self) -> bool {
        self.0.is_handshaking()
    }

    fn read_handshake(&mut self, bytes: &[u8]) -> Result<bool, TransportError> {
        self.0.read_handshake(bytes)
    }

    fn write_handshake(&mut self, bytes: &mut Vec<u8>) -> Option<Keys> {
        self.0.write_handshake(bytes)
    }

    fn next_1rtt_keys(&mut self) -> Option<KeyPair<Box<dyn PacketKey>>> {
        self.0.next_1rtt_keys()
    }

    fn is_valid_retry(&self, id: &ConnectionId, header: &[u8], payload: &[u8]) -> bool {
        self.0.is_valid_retry(id, header, payload)
    }

    fn export_keying_material(&self, out: &mut [u8], label: &[u8], of: &[u8]) -> Result<(), ExportKeyingMaterialError> {
        self.0.export_keying_material(out, label, of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameters(hex: &str) -> TransportParameters {
        TransportParameters::read(Side::Server, &mut &hex::decode(hex.replace(' ', "")).unwrap()[..]).unwrap()
    }

    #[test]
    fn only_the_delays_change_and_only_for_a_client_with_the_extension() {
        let (others, min_ack_delay) = ("01 02 7a98 09 01 04", "c0000000ff04de1b");
        let raised = parameters(&format!("{others} 0b 02 4064 {min_ack_delay} 04 800186a0"));
        assert_eq!(with_longer_delay(&parameters(&format!("{min_ack_delay} 02 43e8 0b 01 1e {others}"))), Some(raised));
        assert_eq!(with_longer_delay(&parameters(others)), None);
    }
}
