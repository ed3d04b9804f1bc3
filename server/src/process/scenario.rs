//! `coldflame scenario`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use coldflame_script::Luau;
use coldflame_sim::Callbacks;
use coldflame_sim::content::Source;
use coldflame_sim::scenario::Run;

use crate::limits::SCENARIO_BYTES_MAX;
use crate::settings::files::read_text;

/// The program's mechanics with mods that no clock stops, so that steps alone decide and every run is the same.
pub(super) fn untimed(callbacks: Callbacks) -> Callbacks {
    callbacks.with_mod_loader(Luau::default())
}

/// Runs the file on the content that `content_for` gives for its world's preset, and writes its trace.
pub(super) fn trace(
    file: &Path,
    content_for: impl FnOnce(&str) -> anyhow::Result<Arc<Source>>,
    callbacks: Callbacks,
    mut out: impl Write,
) -> anyhow::Result<Run> {
    let (text, in_file) = (read_text(file, SCENARIO_BYTES_MAX)?, |error| anyhow!("{}, {error}", file.display()));
    let mut run = Run::new(&text, content_for(&Run::preset_of(&text))?, untimed(callbacks)).map_err(in_file)?;
    while let Some(lines) = run.next_tick().map_err(in_file)? {
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    out.flush()?;
    Ok(run)
}
