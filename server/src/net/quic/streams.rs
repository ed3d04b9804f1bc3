//! QUIC's streams as a connection's [`Transport`], with one face for native clients and browsers.

use coldflame_host::Goodbye;
use quinn_proto::crypto::rustls::HandshakeData;
use quinn_proto::{Connection as Quic, Dir, ReadError, StreamId, VarInt, WriteError};

use super::webtransport::{self, Session};
use crate::net::connection::{Gone, Transport};

#[derive(Default)]
pub(super) struct Streams {
    has_begun: bool,
    /// A browser's.
    session: Option<Box<Session>>,
    control: Option<StreamId>,
    /// Something may have come since the last read. Looking in vain for every frame would cost trips to memory.
    has_arrivals: bool,
    view: Option<View>,
}

struct View {
    stream: StreamId,
    epoch: u64,
    /// What is still to be written ahead of its frames.
    header: &'static [u8],
}

impl Streams {
    /// For when QUIC's handshake is done.
    pub(super) fn begin(&mut self, quic: &mut Quic) {
        let handshake = quic.crypto_session().handshake_data().and_then(|data| data.downcast::<HandshakeData>().ok());
        let is_browser = handshake.is_some_and(|data| data.protocol.as_deref() == Some(webtransport::ALPN));
        (self.has_begun, self.has_arrivals) = (true, true);
        self.session = is_browser.then(Box::default);
    }

    pub(super) fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub(super) fn note_arrival(&mut self) {
        self.has_arrivals = self.has_begun;
    }

    /// Says whether there was a browser to tell.
    pub(super) fn end_session(&self, quic: &mut Quic, goodbye: &Goodbye) -> bool {
        self.session.as_ref().is_some_and(|session| session.end(quic, goodbye).is_ok())
    }

    pub(super) fn error_code(&self, code: u8) -> VarInt {
        if self.session.is_some() { webtransport::error_code(code) } else { code.into() }
    }

    fn accept_control(&mut self, quic: &mut Quic) -> Result<Option<StreamId>, Gone> {
        self.control = match &mut self.session {
            Some(session) => session.advance(quic)?,
            None => self.control.or_else(|| quic.streams().accept(Dir::Bi)),
        };
        Ok(self.control)
    }

    /// Gives `None` while the epoch's stream cannot be had.
    fn view_of(&mut self, quic: &mut Quic, epoch: u64) -> Option<&mut View> {
        // A client turns to a new stream as soon as it comes, and would miss any notices still on their way.
        if let Some(earlier) = self.view.take_if(|view| view.epoch != epoch && finish(quic, view.stream)) {
            // If the client has stopped it, this frees what it holds.
            quic.send_stream(earlier.stream).reset(self.error_code(0)).ok();
        }
        if self.view.is_none() {
            let header = if self.session.is_some() { webtransport::STREAM_HEADER } else { &[] };
            self.view = quic.streams().open(Dir::Uni).map(|stream| View { stream, epoch, header });
        }
        self.view.as_mut().filter(|view| view.epoch == epoch)
    }
}

impl Transport for (&mut Streams, &mut Quic) {
    fn read_control(&mut self, buffer: &mut [u8]) -> Result<usize, Gone> {
        let (streams, quic) = self;
        if !streams.has_arrivals {
            return Ok(0);
        }
        let length = streams.accept_control(quic)?.map_or(Ok(0), |control| read(quic, control, buffer))?;
        streams.has_arrivals = length > 0;
        Ok(length)
    }

    fn write_control(&mut self, bytes: &[u8], is_bulk: bool) -> Result<usize, Gone> {
        let (Streams { control: Some(control), .. }, quic) = self else { return Ok(0) };
        quic.send_stream(*control).set_priority(if is_bulk { -1 } else { 1 }).ok();
        write(quic, *control, bytes).map_err(|_| Gone)
    }

    fn write_view(&mut self, epoch: u64, bytes: &[u8]) -> Result<usize, Gone> {
        let (streams, quic) = self;
        let Some(view) = streams.view_of(quic, epoch) else { return Ok(0) };
        match view.write(quic, bytes) {
            // A client that has diverged may drop its stream before it has the next one.
            Err(WriteError::Stopped(_)) => Ok(bytes.len()),
            written => written.map_err(|_| Gone),
        }
    }

    fn send_datagram(&mut self, mut datagram: Vec<u8>) {
        let (streams, quic) = self;
        if streams.session.is_some() {
            datagram.insert(0, webtransport::DATAGRAM_HEADER);
        }
        quic.datagrams().send(datagram.into(), true).ok();
    }

    fn abandon(&mut self) {
        let (streams, quic) = self;
        if let Some(view) = streams.view.take() {
            quic.send_stream(view.stream).reset(streams.error_code(0)).ok();
        }
    }

    fn finish_control(&mut self) -> Result<bool, Gone> {
        let (streams, quic) = self;
        Ok(finish(quic, streams.control.ok_or(Gone)?))
    }
}

impl View {
    fn write(&mut self, quic: &mut Quic, bytes: &[u8]) -> Result<usize, WriteError> {
        while !self.header.is_empty() {
            let written @ 1.. = write(quic, self.stream, self.header)? else { return Ok(0) };
            self.header = &self.header[written..];
        }
        write(quic, self.stream, bytes)
    }
}

/// Gives 0 if nothing has come. No stream that is read may end while the connection lasts.
pub(super) fn read(quic: &mut Quic, stream: StreamId, buffer: &mut [u8]) -> Result<usize, Gone> {
    let mut stream = quic.recv_stream(stream);
    match stream.read(true).map_err(|_| Gone)?.next(buffer.len()) {
        Ok(Some(chunk)) => {
            buffer[..chunk.bytes.len()].copy_from_slice(&chunk.bytes);
            Ok(chunk.bytes.len())
        }
        Err(ReadError::Blocked) => Ok(0),
        Ok(None) | Err(ReadError::Reset(_)) => Err(Gone),
    }
}

/// Gives 0 if there is no room.
fn write(quic: &mut Quic, stream: StreamId, bytes: &[u8]) -> Result<usize, WriteError> {
    match quic.send_stream(stream).write(bytes) {
        Err(WriteError::Blocked) => Ok(0),
        written => written,
    }
}

/// Ends the stream unless that has been done, and says whether the client has all that it wants of it.
fn finish(quic: &mut Quic, stream: StreamId) -> bool {
    let mut stream = quic.send_stream(stream);
    stream.finish().ok();
    // quinn forgets a stream once all of it is acknowledged.
    stream.stopped() != Ok(None)
}
