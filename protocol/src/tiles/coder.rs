//! Adaptive binary arithmetic coding, in integers and without carries.

/// How often a decision has gone each way so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Odds {
    no: u32,
    yes: u32,
}

/// One direction of coding, so that a model is written once for both.
pub(super) trait Coder {
    /// Codes a decision and gives it. A decoder ignores `answer`.
    fn decide(&mut self, odds: &mut Odds, answer: bool) -> bool;
}

/// The numbers that stand for all decisions so far.
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Self = Self { low: 0, high: u32::MAX };

    /// The highest number that means yes.
    #[inline]
    fn split(&self, odds: Odds) -> u32 {
        let (share, whole) = (2 * odds.yes + 1, 2 * (odds.yes + odds.no) + 2);
        self.low + (u64::from(self.high - self.low) * u64::from(share) / u64::from(whole)) as u32
    }

    #[inline]
    fn narrow(&mut self, split: u32, odds: &mut Odds, answer: bool) {
        if answer {
            self.high = split;
            odds.yes += 1;
        } else {
            self.low = split + 1;
            odds.no += 1;
        }
    }

    /// Shifts out the top byte, if both ends agree on it.
    #[inline]
    fn settled_byte(&mut self) -> Option<u8> {
        let byte = self.low >> 24;
        if byte != self.high >> 24 {
            return None;
        }
        *self = Self { low: self.low << 8, high: self.high << 8 | 0xff };
        Some(byte as u8)
    }
}

pub(super) struct Encoder {
    interval: Interval,
    bytes: Vec<u8>,
}

impl Encoder {
    pub(super) fn new() -> Self {
        Self { interval: Interval::WHOLE, bytes: Vec::new() }
    }

    /// One more byte names a number in the interval, as a decoder reads zeros past the end.
    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes.push((self.interval.high >> 24) as u8);
        self.bytes
    }
}

impl Coder for Encoder {
    #[inline]
    fn decide(&mut self, odds: &mut Odds, answer: bool) -> bool {
        self.interval.narrow(self.interval.split(*odds), odds, answer);
        while let Some(byte) = self.interval.settled_byte() {
            self.bytes.push(byte);
        }
        answer
    }
}

pub(super) struct Decoder<'a> {
    interval: Interval,
    number: u32,
    unread: &'a [u8],
}

impl<'a> Decoder<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { interval: Interval::WHOLE, number: 0, unread: bytes };
        for _ in 0..4 {
            decoder.read_byte();
        }
        decoder
    }

    #[inline]
    fn read_byte(&mut self) {
        self.number = self.number << 8 | u32::from(self.unread.split_off_first().copied().unwrap_or(0));
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn decide(&mut self, odds: &mut Odds, _: bool) -> bool {
        let split = self.interval.split(*odds);
        let answer = self.number <= split;
        self.interval.narrow(split, odds, answer);
        while self.interval.settled_byte().is_some() {
            self.read_byte();
        }
        answer
    }
}
