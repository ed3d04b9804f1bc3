//! A chunk as it travels.
//!
//! ```text
//! chunk:  count of layers │ a plane for each layer │ a plane of footings
//! plane:  count of values − 1 │ gaps between the sorted values │ each square's index among them, if there are several
//! ```
//!
//! All of it is [arithmetic-coded](super::coder). An index is guessed from its neighbours, since maps are drawn in
//! areas, lines, and blocks that are cut from a tileset. Each chunk stands alone, so it is packed once for all clients.

use super::coder::{Coder, Decoder, Encoder, Odds};
use super::{CHUNK_SIDE, CHUNK_SQUARES, Chunk, Footing, Tile};
use crate::DecodeError;
use crate::limits::LAYERS_MAX;

/// The tiles of a layer, or the footings, as numbers.
pub(crate) type Plane = [u32; CHUNK_SQUARES];

const MALFORMED: DecodeError = DecodeError::Invalid("a chunk cannot be unpacked");

impl Chunk {
    /// Its bytes on the wire, of which there is at least one.
    pub fn pack(&self) -> Vec<u8> {
        let mut model = Model::new(Encoder::new());
        let mut write = || {
            model.number(self.layer_count() as u32)?;
            self.planes().try_for_each(|plane| model.plane(Some(&plane)).map(drop))
        };
        write().expect("only decoding can fail");
        model.coder.finish()
    }

    /// Undoes [`pack`](Self::pack).
    pub fn unpack(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (mut model, mut chunk) = (Model::new(Decoder::new(bytes)), Self::default());
        let layer_count = model.number(0)? as usize;
        if layer_count > LAYERS_MAX {
            return Err(MALFORMED);
        }
        for layer in 0..layer_count {
            chunk.set_layer(layer, model.plane(None)?.map(Tile));
        }
        for (footing, number) in chunk.footings.iter_mut().zip(model.plane(None)?) {
            *footing = Footing::from_number(number)?;
        }
        Ok(chunk)
    }

    /// Its layers, and then its footings.
    pub(crate) fn planes(&self) -> impl Iterator<Item = Plane> {
        let layers = self.layers.iter().map(|layer| match layer {
            Some(tiles) => tiles.map(|tile| tile.0),
            None => [0; CHUNK_SQUARES],
        });
        layers.chain([self.footings.map(|footing| footing.to_number().into())])
    }
}

impl Footing {
    pub(crate) fn to_number(self) -> u16 {
        u16::from(self.speed) | u16::from(self.solid) << 8 | u16::from(self.opaque) << 9
    }

    pub(crate) fn from_number(number: u32) -> Result<Self, DecodeError> {
        if number >> 10 != 0 {
            return Err(DecodeError::Invalid("a footing has unknown bits"));
        }
        Ok(Self { speed: number as u8, solid: number & 1 << 8 != 0, opaque: number & 1 << 9 != 0 })
    }
}

/// What both ends expect of a chunk. Each method takes what an encoder writes, and gives what a decoder reads.
struct Model<C> {
    coder: C,
    /// Whether a number has more than so many bits after its first.
    lengths: [Odds; 33],
    /// Where the last plane of several values differs from its neighbour. Layers tend to change together.
    borders: [bool; CHUNK_SQUARES],
}

impl<C: Coder> Model<C> {
    fn new(coder: C) -> Self {
        Self { coder, lengths: [Odds::default(); 33], borders: [false; CHUNK_SQUARES] }
    }

    /// Elias's gamma code of one more than the number.
    fn number(&mut self, number: u32) -> Result<u32, DecodeError> {
        let (written, mut length) = (u64::from(number) + 1, 0);
        while self.coder.decide(self.lengths.get_mut(length).ok_or(MALFORMED)?, written >> (length + 1) != 0) {
            length += 1;
        }
        let mut read = 1u64;
        for bit in (0..length).rev() {
            read = read << 1 | u64::from(self.coder.decide(&mut Odds::default(), written >> bit & 1 == 1));
        }
        u32::try_from(read - 1).map_err(|_| MALFORMED)
    }

    /// The values of a plane, in rising order.
    fn palette(&mut self, plane: Option<&Plane>) -> Result<Vec<u32>, DecodeError> {
        let mut palette = plane.map_or(vec![0], |plane| plane.to_vec());
        palette.sort_unstable();
        palette.dedup();
        let last = self.number(palette.len() as u32 - 1)? as usize;
        if last >= CHUNK_SQUARES {
            return Err(MALFORMED);
        }
        palette.resize(last + 1, 0);
        let mut least = Some(0);
        for value in &mut palette {
            let from = least.ok_or(MALFORMED)?;
            *value = self.number(value.saturating_sub(from))?.checked_add(from).ok_or(MALFORMED)?;
            least = value.checked_add(1);
        }
        Ok(palette)
    }

    fn plane(&mut self, plane: Option<&Plane>) -> Result<Plane, DecodeError> {
        let palette = self.palette(plane)?;
        let mut values = [palette[0]; CHUNK_SQUARES];
        if palette.len() == 1 {
            return Ok(values);
        }
        let mut indices = [0; CHUNK_SQUARES];
        let (mut guessing, mut spelling) = ([[Odds::default(); 3]; 12], [Odds::default(); CHUNK_SQUARES]);
        for square in 0..CHUNK_SQUARES {
            let written = plane.map_or(0, |plane| palette.partition_point(|value| *value < plane[square]));
            let [left, above, corner] = neighbours(&indices, square);
            let shape = if left == above { 0 } else { 1 + usize::from(left == corner) };
            let context = 4 * shape + 2 * usize::from(left == 0) + usize::from(self.borders[square]);
            let guessed = self.guess(&mut guessing[context], [left, above, left + 1], palette.len(), written);
            indices[square] = guessed.unwrap_or_else(|| self.spell(&mut spelling, palette.len(), written));
            values[square] = *palette.get(indices[square]).ok_or(MALFORMED)?;
            self.borders[square] = indices[square] != left;
        }
        Ok(values)
    }

    /// Asks about each guess in turn, but for one that has been made or is no index.
    #[inline]
    fn guess(&mut self, odds: &mut [Odds; 3], guesses: [usize; 3], count: usize, index: usize) -> Option<usize> {
        for (turn, guess) in guesses.into_iter().enumerate() {
            if guess < count && !guesses[..turn].contains(&guess) && self.coder.decide(&mut odds[turn], guess == index)
            {
                return Some(guess);
            }
        }
        None
    }

    /// An index bit by bit from the highest, each with odds for the bits before it.
    fn spell(&mut self, odds: &mut [Odds; CHUNK_SQUARES], count: usize, index: usize) -> usize {
        let (bits, mut node) = (count.next_power_of_two().ilog2(), 1);
        for bit in (0..bits).rev() {
            node = node << 1 | usize::from(self.coder.decide(&mut odds[node], index >> bit & 1 == 1));
        }
        node - (1 << bits)
    }
}

/// The indices to the left, above, and above that to the left. On the top and left sides, one stands for all three.
#[inline]
fn neighbours(indices: &[usize; CHUNK_SQUARES], square: usize) -> [usize; 3] {
    match (square % CHUNK_SIDE, square / CHUNK_SIDE) {
        (0, 0) => [0; 3],
        (_, 0) => [indices[square - 1]; 3],
        (0, _) => [indices[square - CHUNK_SIDE]; 3],
        _ => [indices[square - 1], indices[square - CHUNK_SIDE], indices[square - CHUNK_SIDE - 1]],
    }
}
