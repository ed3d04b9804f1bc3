//! `coldflame mod new`.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use coldflame_sim::content::Map;
use coldflame_sim::text::quoted;
use coldflame_tiled::cleaned;
use include_dir::{Dir, include_dir};

use crate::limits::NEW_MOD_NAME_BYTES_MAX;
use crate::settings::maps::NamedMap;

/// A working mod as it stands, so that it is linted and tested as any other.
static TEMPLATE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/template");

/// The files that take the place of that one's game in a mod that is made from a map.
static MAP_TEMPLATE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/map_template");

/// What the template calls itself.
const PLACEHOLDER: &str = "my_mod";

/// What it calls its map.
const MAP_PLACEHOLDER: &str = "\"my_map.tmx\"";

pub(super) fn make(folder: &Path, map: Option<&Path>) -> anyhow::Result<()> {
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
    let copies = map.map(files_of).transpose()?.unwrap_or_default();
    let map = copies.first().map(|(_, within)| toml::Value::from(&*within.to_string_lossy()).to_string());
    let fill =
        |text: &str| text.replace(PLACEHOLDER, &name).replace(MAP_PLACEHOLDER, map.as_deref().unwrap_or_default());
    let write_all = || {
        let is_for_editors = |path: &Path| path.to_string_lossy().starts_with('.');
        write(&TEMPLATE, folder, &fill, &|path| map.is_none() || is_for_editors(path))?;
        write(&MAP_TEMPLATE, folder, &fill, &|_| map.is_some())?;
        for (from, within) in &copies {
            put(&folder.join(within), &std::fs::read(from)?)?;
        }
        put(&folder.join("coldflame.d.luau"), coldflame_script::DEFINITIONS.as_bytes())
    };
    write_all().with_context(|| format!("cannot write to {shown}"))?;
    Ok(writeln!(
        stdout(),
        "made the mod {name}; its rules are in {shown}/init.luau\n\n    cd {shown}\n    coldflame mod test\n    \
         coldflame --config coldflame.toml --watch\n\nThen play it at http://127.0.0.1:11998/"
    )?)
}

/// The map and then each file that it needs, with the place of its copy. They lie as they did, so none is edited.
fn files_of(map: &Path) -> anyhow::Result<Vec<(PathBuf, PathBuf)>> {
    let (map, mut files) = (cleaned(&std::path::absolute(map)?), Vec::new());
    let compiled = NamedMap::at(&map).compile(&mut |path| files.push(path.to_owned()))?;
    Map::plain(compiled.drawing).map_err(|why| anyhow!("{}: {why}", map.display()))?;
    files.retain(|file| file.is_file());
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let common = map.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("/"));
    let copy = |file: &PathBuf| (file.clone(), Path::new("maps").join(file.strip_prefix(common).unwrap_or(file)));
    Ok(files.iter().map(copy).collect())
}

fn write(
    part: &Dir<'_>,
    folder: &Path,
    fill: &dyn Fn(&str) -> String,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> std::io::Result<()> {
    for file in part.files().filter(|file| is_wanted(file.path())) {
        put(&folder.join(file.path()), fill(&String::from_utf8_lossy(file.contents())).as_bytes())?;
    }
    part.dirs().try_for_each(|inner| write(inner, folder, fill, is_wanted))
}

fn put(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
    std::fs::write(file, bytes)
}
