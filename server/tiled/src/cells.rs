//! The tiles of a layer, out of any of their encodings. Nothing is unpacked before its size is known to be allowed.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use coldflame_engine::content::Drawing;
use coldflame_engine::text::quoted;
use coldflame_protocol::tiles::Tile;

use crate::model::{Data, Layer, LayerKind, Map};
use crate::tilesets::Tilesets;

/// The squares of a map, as Tiled counts them.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) left: i64,
    pub(crate) top: i64,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

/// An infinite map is as large as the box around its chunks.
pub(crate) fn bounds(map: &Map) -> Result<Bounds> {
    let (mut waiting, mut layers) = (Vec::from_iter(&map.layers), 0);
    let (mut least, mut most) = ([i64::MAX; 2], [i64::MIN; 2]);
    while let Some(layer) = waiting.pop() {
        waiting.extend(&layer.layers);
        layers += usize::from(layer.kind == LayerKind::TileLayer);
        for chunk in &layer.chunks {
            let (x, y) = (i64::from(chunk.x), i64::from(chunk.y));
            least = [least[0].min(x), least[1].min(y)];
            most = [most[0].max(x + i64::from(chunk.width)), most[1].max(y + i64::from(chunk.height))];
        }
    }
    let (left, top, width, height) = match least {
        [i64::MAX, _] => (0, 0, map.width, map.height),
        [left, top] => (left, top, most[0].abs_diff(left), most[1].abs_diff(top)),
    };
    Drawing::check_size(width, height, layers).map_err(|why| anyhow!(why))?;
    Ok(Bounds { left, top, width: width as u32, height: height as u32 })
}

/// A layer's tiles by rows, each of which is one that a tileset has.
pub(crate) fn of(layer: &Layer, bounds: Bounds, tilesets: &Tilesets) -> Result<Vec<Tile>> {
    let (width, height) = (bounds.width as usize, bounds.height as usize);
    let mut tiles = vec![Tile::NONE; width * height];
    let mut parts = Vec::new();
    for chunk in &layer.chunks {
        let corner = [i64::from(chunk.x) - bounds.left, i64::from(chunk.y) - bounds.top].map(|count| count as usize);
        parts.push((corner, [chunk.width, chunk.height].map(u64::from), &chunk.data));
    }
    if let Some(data) = layer.data.as_ref().filter(|_| parts.is_empty()) {
        let size = [layer.width.unwrap_or(width as u64), layer.height.unwrap_or(height as u64)];
        let fits = size[0] <= width as u64 && size[1] <= height as u64;
        ensure!(fits, "it is {} x {} tiles, and the map only {width} x {height}", size[0], size[1]);
        parts.push(([0, 0], size, data));
    }
    let area: u64 = parts.iter().map(|(_, [width, height], _)| width * height).sum();
    ensure!(area <= tiles.len() as u64, "its chunks lie on each other");
    let mut checked = 0;
    for ([left, top], [columns, rows], data) in parts {
        let ids = decode(layer, data, (columns * rows) as usize)?;
        for (row, line) in (top..).zip(ids.chunks(columns.max(1) as usize)) {
            for (column, tile) in (left..).zip(line.iter().copied().map(Tile)).filter(|(_, tile)| tile.id() != 0) {
                if tile.id() != checked {
                    let place =
                        || format!("at column {}, row {}", bounds.left + column as i64, bounds.top + row as i64);
                    tilesets.find(tile).with_context(place)?;
                    checked = tile.id();
                }
                tiles[row * width + column] = tile;
            }
        }
    }
    Ok(tiles)
}

fn decode<'a>(layer: &Layer, data: &'a Data, count: usize) -> Result<Cow<'a, [u32]>> {
    let ids = match (data, layer.encoding.as_str()) {
        (Data::Ids(ids), _) => Cow::Borrowed(&ids[..]),
        (Data::Text(text), "csv") => from_csv(text, count)?.into(),
        (Data::Text(text), "base64") => from_base64(text, &layer.compression, count)?.into(),
        (_, other) => bail!("its encoding is {}, and not CSV or base64", quoted(other)),
    };
    ensure!(ids.len() <= count, "it holds more than the {count} tiles that its size has room for");
    ensure!(ids.len() == count, "it holds {} tiles, and its size needs {count}", ids.len());
    Ok(ids)
}

/// Stops just past `count`.
fn from_csv(text: &str, count: usize) -> Result<Vec<u32>> {
    let words =
        text.split(|letter: char| letter == ',' || letter.is_ascii_whitespace()).filter(|word| !word.is_empty());
    let id = |(place, word): (usize, &str)| {
        word.parse().map_err(|_| anyhow!("its tile number {} is {}, which is no tile id", place + 1, quoted(word)))
    };
    words.take(count + 1).enumerate().map(id).collect()
}

/// Stops just past `count`.
fn from_base64(text: &str, compression: &str, count: usize) -> Result<Vec<u32>> {
    let letters = Vec::from_iter(text.bytes().filter(|letter| !letter.is_ascii_whitespace()));
    let packed = &STANDARD.decode(letters).context("its base64 is damaged")?[..];
    let damaged = || format!("its {compression} data is damaged");
    let unpacking: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        // Tiled takes either for the other.
        "gzip" | "zlib" if packed.starts_with(&[0x1f, 0x8b]) => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "gzip" | "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).with_context(damaged)?),
        other => bail!("its compression is {}, and not gzip, zlib or zstd", quoted(other)),
    };
    let mut bytes = Vec::new();
    unpacking.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).with_context(damaged)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
