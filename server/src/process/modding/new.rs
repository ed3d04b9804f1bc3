//! `coldflame mod new`.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, ensure};
use coldflame_sim::text::quoted;
use include_dir::{Dir, include_dir};

use crate::limits::NEW_MOD_NAME_BYTES_MAX;

/// A working mod as it stands, so that it is linted and tested as any other.
static TEMPLATE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/template");

/// What the template calls itself.
const PLACEHOLDER: &str = "my_mod";

pub(super) fn make(folder: &Path) -> anyhow::Result<()> {
    let (name, shown) = (folder.file_name().unwrap_or_default().to_string_lossy(), folder.display());
    // It has to do as a bare key in TOML, and as a word in a shell.
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    ensure!(
        is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= NEW_MOD_NAME_BYTES_MAX,
        "{} will not do as a name: use up to {NEW_MOD_NAME_BYTES_MAX} of a-z, A-Z, 0-9, _ and -, and start with a \
         letter or a digit",
        quoted(&name)
    );
    let is_taken = folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some());
    ensure!(!is_taken, "{shown} is there already, and is left as it is");
    write(&TEMPLATE, folder, &name)
        .and_then(|()| std::fs::write(folder.join("coldflame.d.luau"), coldflame_script::DEFINITIONS))
        .with_context(|| format!("cannot write to {shown}"))?;
    Ok(writeln!(
        stdout(),
        "made the mod {name}; its rules are in {shown}/init.luau\n\n    cd {shown}\n    coldflame mod test\n    \
         coldflame --config coldflame.toml --watch\n\nThen play it at http://127.0.0.1:11998/"
    )?)
}

fn write(part: &Dir<'_>, folder: &Path, name: &str) -> std::io::Result<()> {
    std::fs::create_dir_all(folder.join(part.path()))?;
    for file in part.files() {
        std::fs::write(folder.join(file.path()), String::from_utf8_lossy(file.contents()).replace(PLACEHOLDER, name))?;
    }
    part.dirs().try_for_each(|inner| write(inner, folder, name))
}
