//! Reading the text that people write, as their editors save it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8, or UTF-16 where a byte order mark says so.
fn decoded(input: impl Read) -> impl Read {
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

/// The bytes of a plain file. A pipe or a device could make it wait for ever. The error does not name the file.
pub(crate) fn read_bytes(path: &Path, bytes_max: u64) -> anyhow::Result<Vec<u8>> {
    let metadata = path.metadata().context("it cannot be read")?;
    ensure!(metadata.is_file(), "it is a folder, a pipe or a device, and not a file");
    ensure!(metadata.len() <= bytes_max, "it is over the limit of {} MiB", bytes_max >> 20);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(bytes_max).read_to_end(&mut bytes)).context("it cannot be read")?;
    Ok(bytes)
}

/// A pipe that is read again seems empty, which would pass for settings with no password.
pub(crate) fn check_rereadable(path: &Path) -> anyhow::Result<()> {
    let is_pipe = path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo());
    ensure!(!is_pipe, "{} is a pipe, which cannot be read again; restart the server instead", path.display());
    Ok(())
}

/// Whether `cluster.database` is a path. What starts like a URL or like `host=db` may hold a password, and never is.
pub(crate) fn names_a_file(database: &str) -> bool {
    !database.split('/').next().unwrap_or_default().contains([':', '='])
}

/// Each line as soon as it has ended, in any way, cut to `bytes_max`. What is not text becomes U+FFFD.
pub(crate) fn lines_of(input: impl Read, bytes_max: usize) -> impl Iterator<Item = io::Result<String>> {
    let (mut bytes, mut last) = (BufReader::new(decoded(input)).bytes(), 0);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let text = |line: &[u8]| Ok(String::from_utf8_lossy(line).into_owned());
        for byte in bytes.by_ref() {
            match byte.map(|byte| (std::mem::replace(&mut last, byte), byte)) {
                Err(error) => return Some(Err(error)),
                Ok((b'\r', b'\n')) => {}
                Ok((_, b'\r' | b'\n')) => return Some(text(&line)),
                Ok((_, byte)) => line.extend((line.len() < bytes_max).then_some(byte)),
            }
        }
        (!line.is_empty()).then(|| text(&line))
    })
}
