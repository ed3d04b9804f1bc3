//! Counts a stream's bytes, and limits those that come in.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::limits::{WEBSOCKET_BURST_SECONDS, WEBSOCKET_KIB_PER_SECOND_MAX};
use crate::net::connection::Traffic;
use crate::rate::Allowance;

/// Pings and empty fragments make no message, so only a limit below WebSocket stops a flood of them.
pub(super) struct Counted<S> {
    stream: S,
    /// Each write counts as a packet.
    pub(super) traffic: Traffic,
    kibibytes: Allowance,
}

impl<S> Counted<S> {
    pub(super) fn new(stream: S) -> Self {
        let kibibytes = Allowance::new(WEBSOCKET_KIB_PER_SECOND_MAX, WEBSOCKET_BURST_SECONDS, Instant::now());
        Self { stream, traffic: Traffic::default(), kibibytes }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Counted<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (filled, before) = (buffer.filled().len(), self.traffic.bytes_received);
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.traffic.bytes_received += (buffer.filled().len() - filled) as u64;
        for _ in before / 1024..self.traffic.bytes_received / 1024 {
            if !self.kibibytes.spend(Instant::now()) {
                return Poll::Ready(Err(io::ErrorKind::QuotaExceeded.into()));
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Counted<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes))?;
        self.traffic.bytes_sent += written as u64;
        self.traffic.packets_sent += 1;
        Poll::Ready(Ok(written))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
