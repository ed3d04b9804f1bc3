//! quinn's streams as a connection's [`Transport`].

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use web_transport_quinn::{RecvStream, SendStream, Session, WriteError};

use crate::net::connection::{Gone, Transport};

type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Gone>> + Send>>;

/// A stream, or the work of getting it.
enum Slot<T> {
    Opening(Pending<T>),
    Open(T),
    Over,
}

pub(super) struct Streams {
    session: Session,
    waker: Waker,
    control: Slot<(SendStream, RecvStream)>,
    view: Slot<SendStream>,
    epoch: Option<u64>,
    /// The delivery of the control stream, once that has ended.
    finishing: Option<Pending<()>>,
    /// Its other half. Dropping that would tell the client to stop, which a browser may take for the end.
    unread: Option<RecvStream>,
}

impl<T> Slot<T> {
    fn get(&mut self, waker: &Waker) -> Result<Option<&mut T>, Gone> {
        if let Self::Opening(opening) = self
            && let Some(opened) = poll_once(opening, waker)
        {
            *self = opened.map_or(Self::Over, Self::Open);
        }
        match self {
            Self::Opening(_) => Ok(None),
            Self::Open(stream) => Ok(Some(stream)),
            Self::Over => Err(Gone),
        }
    }
}

/// quinn's reads and writes can be dropped unfinished, and still wake the task.
fn poll_once<T>(future: impl Future<Output = T>, waker: &Waker) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(waker)) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

impl Streams {
    pub(super) fn new(session: Session, waker: Waker) -> Self {
        let accepting = session.clone();
        let control = Slot::Opening(Box::pin(async move { accepting.accept_bi().await.map_err(|_| Gone) }));
        Self { session, waker, control, view: Slot::Over, epoch: None, finishing: None, unread: None }
    }
}

impl Transport for Streams {
    fn read_control(&mut self, buffer: &mut [u8]) -> Result<usize, Gone> {
        let Some((_, stream)) = self.control.get(&self.waker)? else { return Ok(0) };
        poll_once(stream.read(buffer), &self.waker).map_or(Ok(0), |read| read.ok().flatten().ok_or(Gone))
    }

    fn write_control(&mut self, bytes: &[u8], is_bulk: bool) -> Result<usize, Gone> {
        let Some((stream, _)) = self.control.get(&self.waker)? else { return Ok(0) };
        stream.set_priority(if is_bulk { -1 } else { 1 }).ok();
        poll_once(stream.write(bytes), &self.waker).unwrap_or(Ok(0)).map_err(|_| Gone)
    }

    fn write_view(&mut self, epoch: u64, bytes: &[u8]) -> Result<usize, Gone> {
        if self.epoch.replace(epoch) != Some(epoch) {
            let (session, earlier) = (self.session.clone(), std::mem::replace(&mut self.view, Slot::Over));
            self.view = Slot::Opening(Box::pin(async move {
                // A client turns to a new stream as soon as it comes, and would miss any notices still on their way.
                if let Slot::Open(mut earlier) = earlier {
                    earlier.finish().ok();
                    earlier.stopped().await.ok();
                }
                session.open_uni().await.map_err(|_| Gone)
            }));
        }
        let Some(stream) = self.view.get(&self.waker)? else { return Ok(0) };
        match poll_once(stream.write(bytes), &self.waker).unwrap_or(Ok(0)) {
            // A client that has diverged may drop its stream before it has the next one.
            Err(WriteError::Stopped(_)) => Ok(bytes.len()),
            written => written.map_err(|_| Gone),
        }
    }

    fn send_datagram(&mut self, datagram: Vec<u8>) {
        self.session.send_datagram(datagram.into()).ok();
    }

    fn abandon(&mut self) {
        if let Slot::Open(mut stream) = std::mem::replace(&mut self.view, Slot::Over) {
            stream.reset(0).ok();
        }
    }

    fn finish_control(&mut self) -> Result<bool, Gone> {
        if let Slot::Open((mut stream, unread)) = std::mem::replace(&mut self.control, Slot::Over) {
            self.unread = Some(unread);
            self.finishing = Some(Box::pin(async move {
                stream.finish().ok();
                stream.stopped().await.map(drop).map_err(|_| Gone)
            }));
        }
        Ok(poll_once(self.finishing.as_mut().ok_or(Gone)?, &self.waker).transpose()?.is_some())
    }
}
