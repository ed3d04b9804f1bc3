//! Reading the text that people write, as their editors save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8, or UTF-16 where a byte order mark says so.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The file's text, with `\n` for every kind of line ending.
pub(crate) fn read_text(path: &Path, bytes_max: u64) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| decoded(file).take(bytes_max + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= bytes_max, "{} is over the limit of {} MiB", path.display(), bytes_max >> 20);
    let text = String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        anyhow!("{}, line {line}: the text is not UTF-8; save the file as UTF-8", path.display())
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
