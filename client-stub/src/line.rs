//! A QUIC connection that is driven by the task that uses it. So a packet becomes a frame with no hand-over between
//! tasks, which is most of what a swarm would otherwise spend.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use coldflame_protocol::{DecodeError, FrameQueue};
use quinn_proto::{
    ClientConfig, Connection, ConnectionHandle, DatagramEvent, Dir, Endpoint, Event, ReadError, StreamEvent, StreamId,
    WriteError,
};
use tokio::time::{Sleep, sleep};

use crate::Error;
use crate::limits::SMALL_BUFFER_BYTES;
use crate::link::Link;
use crate::socket::{Socket, lock};

/// The most that QUIC lets the server send in one packet.
const PACKET_BYTES_MAX: usize = 1500;

/// Its futures register no waker, and so must be awaited within [`Line::carry`], which polls them on any news.
#[derive(Clone)]
pub(crate) struct Line(Arc<Mutex<State>>);

struct State {
    socket: Socket,
    endpoint: Endpoint,
    handle: ConnectionHandle,
    quic: Connection,
    alarm: Pin<Box<Sleep>>,
    buffer: Vec<u8>,
    control: Option<StreamId>,
    /// Something may have come on it since the last read.
    control_has_news: bool,
    view: Option<StreamId>,
    lost: Option<Error>,
}

impl Line {
    pub(crate) fn new(config: ClientConfig, server: SocketAddr, link: Arc<Mutex<Link>>) -> io::Result<Self> {
        let (socket, mut endpoint) = (Socket::bind(server, link)?, Endpoint::new(Arc::default(), None, false, None));
        let (handle, quic) = endpoint.connect(Instant::now(), config, server, "coldflame").map_err(io::Error::other)?;
        let (alarm, (buffer, control, control_has_news, view, lost)) =
            (Box::pin(sleep(Duration::ZERO)), Default::default());
        let state = State { socket, endpoint, handle, quic, alarm, buffer, control, control_has_news, view, lost };
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    /// Runs `work`, and the connection for as long.
    pub(crate) async fn carry<T>(&self, mut work: Pin<&mut impl Future<Output = T>>) -> T {
        poll_fn(|context| {
            let now = Instant::now();
            lock(&self.0).receive(context, now);
            let outcome = work.as_mut().poll(context);
            lock(&self.0).send(context);
            outcome
        })
        .await
    }

    async fn until<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> T {
        poll_fn(|_| look(&mut lock(&self.0)).map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Does the handshake, and opens the control stream.
    pub(crate) async fn connect(&self) -> Result<(), Error> {
        let connected = self.until(|state| {
            if !state.quic.is_handshaking() {
                state.control = state.quic.streams().open(Dir::Bi);
            }
            state.lost.clone().map(Err).or(state.control.map(|_| Ok(())))
        });
        self.carry(pin!(connected)).await
    }

    pub(crate) async fn write_control(&self, mut bytes: &[u8]) -> Result<(), ()> {
        self.until(|state| {
            let Some(control) = state.control.filter(|_| state.lost.is_none()) else { return Some(Err(())) };
            while !bytes.is_empty() {
                match state.quic.send_stream(control).write(bytes) {
                    Ok(written) => bytes = &bytes[written..],
                    Err(WriteError::Blocked) => return None,
                    Err(_) => return Some(Err(())),
                }
            }
            Some(Ok(()))
        })
        .await
    }

    /// Gives `None` once the stream or the connection has ended.
    pub(crate) async fn read_control(&self) -> Option<Bytes> {
        self.until(|state| match state.control.filter(|_| state.control_has_news).map(|id| state.read(id)) {
            Some(Poll::Ready(bytes)) => Some(bytes),
            _ => {
                state.control_has_news = false;
                state.lost.as_ref().map(|_| None)
            }
        })
        .await
    }

    /// Gives the queue whatever comes next. Says whether the connection is still there.
    pub(crate) async fn read_view(&self, queue: &mut FrameQueue) -> Result<bool, DecodeError> {
        self.until(|state| {
            match state.view.map(|view| state.read(view)) {
                Some(Poll::Ready(Some(bytes))) => return Some(queue.receive_stream(&bytes).map(|()| true)),
                // The next is on its way.
                Some(Poll::Ready(None)) => state.view = None,
                Some(Poll::Pending) | None => {}
            }
            if let Some(datagram) = state.quic.datagrams().recv() {
                return Some(queue.receive_datagram(&datagram).map(|()| true));
            }
            // Streams are accepted in the order that they were opened, which is that of their epochs.
            if let Some(next) = state.quic.streams().accept(Dir::Uni) {
                if let Some(earlier) = state.view.replace(next) {
                    state.quic.recv_stream(earlier).stop(0u8.into()).ok();
                }
                *queue = FrameQueue::default();
                return Some(Ok(true));
            }
            state.lost.as_ref().map(|_| Ok(false))
        })
        .await
    }

    pub(crate) async fn lost(&self) -> Error {
        self.until(|state| state.lost.clone()).await
    }

    /// Ends the control stream, and waits until the server has all of it.
    pub(crate) async fn finish_control(&self) {
        self.until(|state| {
            let Some(control) = state.control.filter(|_| state.lost.is_none()) else { return Some(()) };
            let mut stream = state.quic.send_stream(control);
            stream.finish().ok();
            (stream.stopped() != Ok(None)).then_some(())
        })
        .await;
    }

    pub(crate) fn close(&self, code: u8) {
        lock(&self.0).quic.close(Instant::now(), code.into(), Bytes::new());
    }

    /// Waits until the server has had time to hear of the close.
    pub(crate) async fn drained(&self) {
        self.until(|state| state.quic.is_drained().then_some(())).await;
    }

    pub(crate) fn local_address(&self) -> Option<SocketAddr> {
        lock(&self.0).socket.local_address()
    }

    pub(crate) fn rebind(&self, link: Arc<Mutex<Link>>) -> io::Result<()> {
        let mut state = lock(&self.0);
        state.socket = Socket::bind(state.quic.remote_address(), link)?;
        state.quic.local_address_changed();
        Ok(())
    }
}

impl State {
    fn receive(&mut self, context: &mut Context, now: Instant) {
        let mut bytes = [0; PACKET_BYTES_MAX];
        while let Poll::Ready((length, from)) = self.socket.poll_receive(context, &mut bytes) {
            self.buffer.clear();
            let event = self.endpoint.handle(now, from, None, None, bytes[..length].into(), &mut self.buffer);
            if let Some(DatagramEvent::ConnectionEvent(_, event)) = event {
                self.quic.handle_event(event);
            }
        }
        self.quic.handle_timeout(now);
        while let Some(event) = self.quic.poll_endpoint_events() {
            if let Some(answer) = self.endpoint.handle_event(self.handle, event) {
                self.quic.handle_event(answer);
            }
        }
        while let Some(event) = self.quic.poll() {
            match event {
                Event::Stream(StreamEvent::Readable { id }) => self.control_has_news |= Some(id) == self.control,
                Event::ConnectionLost { reason } => self.lost = Some(Error::from_quic(reason)),
                _ => {}
            }
        }
    }

    fn send(&mut self, context: &mut Context) {
        if self.socket.poll_send_ready(context).is_ready() {
            self.transmit();
        }
        let Some(deadline) = self.quic.poll_timeout().map(Into::into) else { return };
        // An earlier alarm is left to ring, which costs less than moving it for each packet.
        if self.alarm.is_elapsed() || deadline < self.alarm.deadline() {
            self.alarm.as_mut().reset(deadline);
        }
        if self.alarm.as_mut().poll(context).is_ready() {
            context.waker().wake_by_ref();
        }
    }

    fn transmit(&mut self) {
        let now = Instant::now();
        self.buffer.clear();
        while let Some(transmit) = self.quic.poll_transmit(now, 1, &mut self.buffer) {
            self.socket.send(&self.buffer[..transmit.size], transmit.destination);
            self.buffer.clear();
        }
    }

    /// Gives `None` at the stream's end.
    fn read(&mut self, stream: StreamId) -> Poll<Option<Bytes>> {
        match self.quic.recv_stream(stream).read(true).map(|mut chunks| chunks.next(SMALL_BUFFER_BYTES)) {
            Ok(Ok(Some(chunk))) => Poll::Ready(Some(chunk.bytes)),
            Ok(Err(ReadError::Blocked)) => Poll::Pending,
            _ => Poll::Ready(None),
        }
    }
}

/// The server is told, as it would keep a place until it gave up waiting.
impl Drop for State {
    fn drop(&mut self) {
        self.quic.close(Instant::now(), 0u8.into(), Bytes::new());
        self.transmit();
    }
}
