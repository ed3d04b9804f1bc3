//! One client's frames, from being made until the connection takes them.

use std::collections::VecDeque;

use coldflame_protocol::frame::FrameBuilder;
use coldflame_protocol::limits::{DATAGRAM_BYTES_MAX, HEARTBEAT_TICKS};
use coldflame_protocol::{Frame, FrameQueue, ViewHeader, encode_datagram};

use crate::limits::BACKLOG_BYTES_MAX;

/// A frame is in the datagrams of its own send and the next two. With a tenth of packets lost, one frame in a thousand
/// then has to wait for the stream.
const SENDS_PER_DATAGRAM: usize = 3;

/// A datagram's epoch and frame number, at their longest.
const DATAGRAM_HEADER_BYTES: usize = 18;

/// What goes to a client at one send. The link has to deliver all of each stream, as notices are not sent twice.
#[derive(Debug)]
#[non_exhaustive]
pub struct Packet {
    /// Each epoch has a stream of its own.
    pub epoch: u64,
    /// The next bytes of that stream; perhaps none.
    pub stream: Vec<u8>,
    /// Recent frames again, so that a lost packet does not hold up those behind it.
    pub datagram: Option<Vec<u8>>,
}

impl Packet {
    /// One with no datagram.
    pub fn new(epoch: u64, stream: Vec<u8>) -> Self {
        Self { epoch, stream, datagram: None }
    }
}

/// Numbers a client's frames and holds them until they are sent.
#[derive(Debug)]
pub(crate) struct Outbox {
    epoch: u64,
    next_frame: u64,
    /// The tick and the clock of this epoch's last frame.
    last_frame: Option<(u64, u64)>,
    unsent: Vec<u8>,
    /// The number of the first frame in `unsent`, unless the stream's header is there too.
    first_unsent: Option<u64>,
    largest_unsent_bytes: usize,
    /// The first frame's number and the bytes of the last few sends.
    recent: VecDeque<(u64, Vec<u8>)>,
    is_suspended: bool,
}

impl Outbox {
    pub(super) fn new(first_frame: u64) -> Self {
        Self {
            epoch: 1,
            next_frame: first_frame,
            last_frame: None,
            unsent: Vec::new(),
            first_unsent: None,
            largest_unsent_bytes: 0,
            recent: VecDeque::new(),
            is_suspended: false,
        }
    }

    /// What replaces it when the client gets a fresh view.
    pub(super) fn next_epoch(&self) -> Self {
        let is_suspended = self.is_suspended || self.is_overflowing();
        Self { epoch: self.epoch + 1, is_suspended, ..Self::new(self.next_frame) }
    }

    /// The frames that have not been taken, and last the one that was being made.
    pub(super) fn into_frames(mut self, being_made: &mut FrameBuilder) -> impl Iterator<Item = Frame> + use<> {
        let mut stream = Vec::new();
        if !self.has_unsent_header() {
            ViewHeader { epoch: self.epoch, first_frame: 0, tick: 0, clock_ms: 0 }.encode(&mut stream);
        }
        stream.append(&mut self.unsent);
        being_made.finish(0, 0, &mut stream);
        let mut queue = FrameQueue::default();
        // Only a frame that is too long for any client can fail.
        queue.receive_stream(&stream).ok();
        std::iter::from_fn(move || queue.pop())
    }

    /// Whether the next packet begins a stream.
    pub(crate) fn has_unsent_header(&self) -> bool {
        !self.is_fresh() && self.first_unsent.is_none()
    }

    /// The epoch of the frames that are being made, and so of the actions that count.
    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Whether the next frame is the epoch's first.
    pub(crate) fn is_fresh(&self) -> bool {
        self.last_frame.is_none()
    }

    /// The bytes that wait to be taken.
    pub(crate) fn backlog_bytes(&self) -> usize {
        self.unsent.len()
    }

    /// Those beside the largest frame. One never counts against a limit, or a large view could never cross a slow link.
    pub(crate) fn arrears_bytes(&self) -> usize {
        self.unsent.len() - self.largest_unsent_bytes
    }

    pub(super) fn is_overflowing(&self) -> bool {
        self.arrears_bytes() > BACKLOG_BYTES_MAX
    }

    /// After an overflow, no frames are made until the link has room, as a view that had to wait would be old again.
    pub(super) fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    /// The link has room.
    pub(crate) fn resume(&mut self) {
        self.is_suspended = false;
    }

    /// Takes this tick's frame, unless it is empty and no heartbeat is due, and gives its length.
    pub(super) fn add_frame(&mut self, frame: &mut FrameBuilder, tick: u64, clock_ms: u64) -> usize {
        let start = self.unsent.len();
        let (last_tick, last_clock_ms) = match self.last_frame {
            Some((last_tick, _)) if frame.is_empty() && tick - last_tick < HEARTBEAT_TICKS => return 0,
            Some(last) => last,
            None => {
                ViewHeader { epoch: self.epoch, first_frame: self.next_frame, tick, clock_ms }.encode(&mut self.unsent);
                (tick, clock_ms)
            }
        };
        if self.unsent.is_empty() {
            // Room for a usual frame, so that it is not grown a few bytes at a time.
            self.unsent.reserve(64);
        }
        frame.finish(tick - last_tick, clock_ms.saturating_sub(last_clock_ms), &mut self.unsent);
        self.largest_unsent_bytes = self.largest_unsent_bytes.max(self.unsent.len() - start);
        self.last_frame = Some((tick, clock_ms.max(last_clock_ms)));
        self.next_frame += 1;
        self.unsent.len() - start
    }

    /// Takes what should be sent now. `repeat_bytes` is how much the link can spare for repeats: none unless it is lossy.
    pub(crate) fn take_packet(&mut self, repeat_bytes: usize) -> Option<Packet> {
        if self.is_fresh() {
            return None;
        }
        let stream = std::mem::take(&mut self.unsent);
        let first_frame = self.first_unsent.replace(self.next_frame);
        self.largest_unsent_bytes = 0;
        let datagram = self.repeats(first_frame, &stream, repeat_bytes.min(DATAGRAM_BYTES_MAX - DATAGRAM_HEADER_BYTES));
        (!stream.is_empty() || datagram.is_some()).then_some(Packet { epoch: self.epoch, stream, datagram })
    }

    fn repeats(&mut self, first_frame: Option<u64>, frames: &[u8], bytes_max: usize) -> Option<Vec<u8>> {
        let Some(first_frame) = first_frame.filter(|_| bytes_max > 0 && frames.len() <= bytes_max) else {
            self.recent.clear();
            return None;
        };
        self.recent.push_back((first_frame, frames.to_vec()));
        let total = |recent: &VecDeque<(u64, Vec<u8>)>| recent.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
        while self.recent.len() > SENDS_PER_DATAGRAM || total(&self.recent) > bytes_max {
            self.recent.pop_front();
        }
        let frames: Vec<u8> = self.recent.iter().flat_map(|(_, bytes)| bytes).copied().collect();
        let (first_frame, _) = self.recent.front().filter(|_| !frames.is_empty())?;
        Some(encode_datagram(self.epoch, *first_frame, &frames))
    }
}
