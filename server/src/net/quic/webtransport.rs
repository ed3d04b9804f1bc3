//! As much of HTTP/3 as one WebTransport session needs.
//!
//! The browser's first stream is the request, which stays open for as long as the session lasts, and its second is the
//! control stream. Its settings are left unread, as nothing that is sent here depends on them.

use coldflame_host::Goodbye;
use quinn_proto::{Connection as Quic, Dir, StreamId};
use web_transport_proto::{Capsule, ConnectError, ConnectRequest, ConnectResponse, Frame, Settings, VarInt};

use super::streams::read;
use crate::limits::RECEIVE_WINDOW_BYTES;
use crate::net::connection::Gone;

pub(super) const ALPN: &[u8] = b"h3";

/// These name the session by its request's stream, which is always stream 0. A stream's header begins with its type.
pub(super) const DATAGRAM_HEADER: u8 = 0;
pub(super) const STREAM_HEADER: &[u8] = &[0x40, 0x54, 0];

#[derive(Default)]
pub(super) struct Session {
    has_sent_settings: bool,
    request: Option<StreamId>,
    is_answered: bool,
    control: Option<StreamId>,
    is_past_its_header: bool,
    /// Of the request, and then of the control stream's header.
    received: Vec<u8>,
}

impl Session {
    /// Reads all that has come ahead of the game's own bytes. Gives the control stream once those are next.
    pub(super) fn advance(&mut self, quic: &mut Quic) -> Result<Option<StreamId>, Gone> {
        if !std::mem::replace(&mut self.has_sent_settings, true) {
            send_settings(quic)?;
        }
        self.request = self.request.or_else(|| quic.streams().accept(Dir::Bi));
        let Some(request) = self.request else { return Ok(None) };
        self.read_request(quic, request)?;
        if self.is_answered {
            self.control = self.control.or_else(|| quic.streams().accept(Dir::Bi));
        }
        let Some(control) = self.control else { return Ok(None) };
        self.read_header(quic, control)?;
        Ok(self.is_past_its_header.then_some(control))
    }

    /// Only capsules follow the request. The one that closes the session ends the stream too, so none is decoded.
    fn read_request(&mut self, quic: &mut Quic, stream: StreamId) -> Result<(), Gone> {
        let mut bytes = [0; 1024];
        while let length @ 1.. = read(quic, stream, &mut bytes)? {
            if self.is_answered {
                continue;
            }
            self.received.extend(&bytes[..length]);
            match ConnectRequest::decode(&mut &self.received[..]) {
                Ok(_) => {
                    let mut response = Vec::new();
                    ConnectResponse::OK.encode(&mut response).map_err(|_| Gone)?;
                    write_whole(quic, stream, &response)?;
                    (self.is_answered, self.received) = (true, Vec::new());
                }
                Err(ConnectError::UnexpectedEnd) if self.received.len() < RECEIVE_WINDOW_BYTES as usize => {}
                Err(_) => return Err(Gone),
            }
        }
        Ok(())
    }

    fn read_header(&mut self, quic: &mut Quic, stream: StreamId) -> Result<(), Gone> {
        let mut byte = [0];
        while !self.is_past_its_header && read(quic, stream, &mut byte)? > 0 {
            self.received.extend(byte);
            let mut header = &self.received[..];
            if let Ok(kind) = Frame::decode(&mut header)
                && let Ok(session) = VarInt::decode(&mut header)
            {
                if kind != Frame::WEBTRANSPORT || session.into_inner() != 0 {
                    return Err(Gone);
                }
                self.is_past_its_header = true;
            }
        }
        Ok(())
    }

    /// Gives the page the reason, which a browser does not take from QUIC's own close.
    pub(super) fn end(&self, quic: &mut Quic, goodbye: &Goodbye) -> Result<(), Gone> {
        let request = self.request.filter(|_| self.is_answered).ok_or(Gone)?;
        let (code, mut capsule, mut frame) = (u8::from(goodbye.reason).into(), Vec::new(), Vec::new());
        Capsule::CloseWebTransportSession { code, reason: goodbye.text.clone() }.encode(&mut capsule);
        Frame::DATA.encode(&mut frame);
        VarInt::from_u32(capsule.len() as u32).encode(&mut frame);
        write_whole(quic, request, &[frame, capsule].concat())?;
        quic.send_stream(request).finish().map_err(|_| Gone)
    }
}

/// An application's code as HTTP/3 carries it.
pub(super) fn error_code(code: u8) -> quinn_proto::VarInt {
    web_transport_proto::error_to_http3(code.into()).try_into().expect("HTTP/3's codes fit")
}

fn send_settings(quic: &mut Quic) -> Result<(), Gone> {
    let (mut settings, mut bytes) = (Settings::default(), Vec::new());
    settings.enable_webtransport(1);
    settings.encode(&mut bytes);
    let stream = quic.streams().open(Dir::Uni).ok_or(Gone)?;
    write_whole(quic, stream, &bytes)
}

/// For a stream's few bytes, which any browser has room for.
fn write_whole(quic: &mut Quic, stream: StreamId, bytes: &[u8]) -> Result<(), Gone> {
    if quic.send_stream(stream).write(bytes) == Ok(bytes.len()) { Ok(()) } else { Err(Gone) }
}
