//! How frames travel: in order on a view stream, and on a lossy link again in datagrams.
//!
//! ```text
//! stream:    header │ part ...                    one stream for each epoch
//! datagram:  epoch │ number of its first frame │ part ...
//! part:      length × 2 + more │ bytes            a frame is its parts joined, up to one without `more`
//! ```

use std::collections::VecDeque;

use crate::DecodeError;
use crate::codec::{Reader, once_whole, put, put_sized};
use crate::limits::{FRAME_BYTES_MAX, MESSAGE_BYTES_MAX, PART_BYTES_MAX};

/// The start of a view stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewHeader {
    /// Higher than that of any earlier stream on this connection.
    pub epoch: u64,
    /// The number of the stream's first frame.
    pub first_frame: u64,
    /// What the first frame's ticks count from.
    pub tick: u64,
    /// What the first frame's milliseconds count from, on the server's clock.
    pub clock_ms: u64,
}

impl ViewHeader {
    /// Appends the header, with its length.
    pub fn encode(&self, out: &mut Vec<u8>) {
        put_sized(out, |out| put(out, (self.epoch, self.first_frame, self.tick, self.clock_ms)));
    }

    fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let (epoch, first_frame, tick, clock_ms) = Reader(body).take()?;
        Ok(Self { epoch, first_frame, tick, clock_ms })
    }
}

pub(crate) fn put_parts(out: &mut Vec<u8>, frame: &[u8]) {
    let mut parts = frame.chunks(PART_BYTES_MAX).peekable();
    while let Some(part) = parts.next() {
        put(out, part.len() * 2 + usize::from(parts.peek().is_some()));
        out.extend_from_slice(part);
    }
}

/// Gives a part's bytes, and whether more follow.
fn take_part<'a>(reader: &mut Reader<'a>) -> Result<(&'a [u8], bool), DecodeError> {
    let prefix: u64 = reader.take()?;
    Ok((reader.take_up_to(prefix / 2, PART_BYTES_MAX)?, prefix % 2 == 1))
}

/// A datagram that repeats `frames`: the stream's bytes for consecutive frames, of which the first is `first_frame`.
pub fn encode_datagram(epoch: u64, first_frame: u64, frames: &[u8]) -> Vec<u8> {
    let mut datagram = Vec::with_capacity(frames.len() + 16);
    put(&mut datagram, (epoch, first_frame));
    datagram.extend_from_slice(frames);
    datagram
}

/// A whole frame, ready for a [`Replica`](crate::Replica).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The epoch of its stream.
    pub epoch: u64,
    /// One more than that of the frame before.
    pub number: u64,
    /// Whether it is the first of its epoch, and so describes the whole view.
    pub fresh: bool,
    /// The tick at whose end it was made.
    pub tick: u64,
    /// When that tick ended, on the server's clock.
    pub clock_ms: u64,
    /// Its groups, for [`records`](crate::frame::records).
    pub groups: Vec<u8>,
}

/// Turns one view stream and its datagrams into frames: each once, whole, and in order.
///
/// Make a new queue for each stream. Take every frame before adding more, and the queue stays small.
#[derive(Debug, Default)]
pub struct FrameQueue {
    unread: Vec<u8>,
    parts: Vec<u8>,
    order: Option<Order>,
    ready: VecDeque<Frame>,
}

#[derive(Debug)]
struct Order {
    header: ViewHeader,
    next_on_stream: u64,
    next_wanted: u64,
    tick: u64,
    clock_ms: u64,
}

impl FrameQueue {
    /// The stream's epoch, once its header has arrived.
    pub fn epoch(&self) -> Option<u64> {
        self.order.as_ref().map(|order| order.header.epoch)
    }

    /// Adds the stream's next bytes. After an error the stream is of no more use.
    pub fn receive_stream(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        self.unread.extend_from_slice(bytes);
        let mut reader = Reader(&self.unread);
        let order = match &mut self.order {
            Some(order) => order,
            empty => {
                let body = reader.take().and_then(|length| reader.take_up_to(length, MESSAGE_BYTES_MAX));
                let Some(body) = once_whole(body)? else { return Ok(()) };
                empty.insert(Order::new(ViewHeader::decode(body)?))
            }
        };
        let mut left = reader.0.len();
        while let Some((part, more)) = once_whole(take_part(&mut reader))? {
            left = reader.0.len();
            let length = self.parts.len() + part.len();
            if length > FRAME_BYTES_MAX {
                return Err(DecodeError::TooLong { length: length as u64, limit: FRAME_BYTES_MAX });
            }
            self.parts.extend_from_slice(part);
            if !more {
                self.ready.extend(order.offer(order.next_on_stream, &self.parts)?);
                order.next_on_stream = order.next_on_stream.wrapping_add(1);
                self.parts.clear();
                self.parts.shrink_to(MESSAGE_BYTES_MAX);
            }
        }
        self.unread.drain(..self.unread.len() - left);
        Ok(())
    }

    /// Adds a datagram. Frames that are old, early or of another epoch are dropped, as the stream has them all.
    pub fn receive_datagram(&mut self, datagram: &[u8]) -> Result<(), DecodeError> {
        let mut reader = Reader(datagram);
        let (epoch, mut number): (u64, u64) = reader.take()?;
        let Some(order) = self.order.as_mut().filter(|order| order.header.epoch == epoch) else { return Ok(()) };
        while !reader.is_empty() {
            let (frame, false) = take_part(&mut reader)? else {
                return Err(DecodeError::Invalid("a datagram holds only part of a frame"));
            };
            self.ready.extend(order.offer(number, frame)?);
            number = number.wrapping_add(1);
        }
        Ok(())
    }

    /// Takes the next frame, if it has arrived.
    pub fn pop(&mut self) -> Option<Frame> {
        self.ready.pop_front()
    }
}

impl Order {
    fn new(header: ViewHeader) -> Self {
        let ViewHeader { first_frame, tick, clock_ms, .. } = header;
        Self { header, next_on_stream: first_frame, next_wanted: first_frame, tick, clock_ms }
    }

    /// Accepts the frame if it is the next one.
    fn offer(&mut self, number: u64, frame: &[u8]) -> Result<Option<Frame>, DecodeError> {
        if number != self.next_wanted {
            return Ok(None);
        }
        let mut reader = Reader(frame);
        let (ticks, milliseconds) = reader.take()?;
        self.tick = self.tick.saturating_add(ticks);
        self.clock_ms = self.clock_ms.saturating_add(milliseconds);
        self.next_wanted = number.wrapping_add(1);
        Ok(Some(Frame {
            epoch: self.header.epoch,
            number,
            fresh: number == self.header.first_frame,
            tick: self.tick,
            clock_ms: self.clock_ms,
            groups: reader.0.to_vec(),
        }))
    }
}
