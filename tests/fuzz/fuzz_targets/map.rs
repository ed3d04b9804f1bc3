//! A map of Tiled's, its tileset, its template and its picture, with zero bytes between them. One that compiles must
//! come out of a save as it went in.
#![no_main]

use std::path::Path;

use coldflame_fuzz::{MAP_FILES, assert_plain};
use coldflame_sim::Callbacks;
use coldflame_sim::content::{ContentFile, Map, Rules, Source};

/// Larger maps are allowed, and only slow.
const SQUARES_MAX: u32 = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut read = |path: &Path| {
        let mut files = ["map"].iter().chain(&MAP_FILES).zip(bytes.splitn(1 + MAP_FILES.len(), |byte| *byte == 0));
        let found = files.find(|(name, _)| Path::new(name) == path).map(|(_, bytes)| bytes.to_vec());
        Ok(found.ok_or(std::io::Error::from(std::io::ErrorKind::NotFound))?)
    };
    let Ok(compiled) = coldflame_tiled::compile(Path::new("map"), &mut read).map_err(assert_plain) else { return };
    if compiled.drawing.width * compiled.drawing.height > SQUARES_MAX {
        return;
    }
    let file = ContentFile::new("w.toml", "worlds.w.map = 'map'").with_asset("map", compiled.drawing.asset());
    let Ok(map) = Map::plain(compiled.drawing).map_err(assert_plain) else { return };
    let catalog = Callbacks::default().read(&Source::new(&Rules::default().0, vec![file], Vec::new()));
    let saved = catalog.expect("what compiles loads").map("w", 0).expect("the preset has a map");
    assert!(saved.tiles() == map.tiles() && saved.objects() == map.objects() && saved.sheet() == map.sheet());
});
