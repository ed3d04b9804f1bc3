//! `coldflame mod test`.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use coldflame_sim::content::{ModSource, Source};
use coldflame_sim::text::{printable, quoted};
use coldflame_sim::{Callbacks, Content, World};
use similar::TextDiff;

use crate::limits::SCENARIO_BYTES_MAX;
use crate::process::scenario;
use crate::settings::files::read_text;
use crate::settings::mod_layout::{has_ending, in_any_case};
use crate::settings::{ContentText, Sources, mod_folder};

/// After this, a difference is shown as it stands rather than at its shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// A timer that fails does so again and again.
const SURPRISES_SHOWN: usize = 10;

/// With `write`, each trace is made right rather than compared, unless its scenario went wrong.
pub(super) fn run(folder: &Path, write: bool, mut sources: Sources) -> anyhow::Result<ExitCode> {
    let root = mod_folder::root(folder)?;
    sources.file = sources.file.or(Some(in_any_case(&root, "coldflame.toml")).filter(|own| own.exists()));
    let (settings, callbacks) = (sources.load_without_secrets()?, &scenario::untimed(sources.callbacks.clone()));
    let text = ContentText::read(&settings, &sources)?;
    let content = text.with_only(with_all_it_needs(folder, &text)?)?;
    // A mod that does not load is reported once, and not as a mistake in each scenario.
    World::new(Content::built_in(), callbacks.clone(), "empty", 0)?.check_content(&content)?;

    let (files, mut failures) = (scenarios_in(&in_any_case(&root, "tests"))?, 0);
    for file in &files {
        let report = match test(file, write, &content, callbacks) {
            Ok(outcome) => format!("{outcome:<7} {}", file.display()),
            Err(error) => {
                failures += 1;
                format!("FAILED  {}\n{error:#}", file.display())
            }
        };
        report.lines().try_for_each(|line| writeln!(stdout(), "{}", printable(line)))?;
    }
    writeln!(stdout(), "{} passed, {failures} failed", files.len() - failures)?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each is looked for among the listed mods, then in the program, and then in a folder of its name beside the mod.
fn with_all_it_needs(folder: &Path, text: &ContentText<'_>) -> anyhow::Result<Vec<ModSource>> {
    let own = mod_folder::read(folder, None)?;
    let (mut wanted, mut found) = (own.needs()?, BTreeMap::from([(own.name()?, own)]));
    while let Some(name) = wanted.pop() {
        if found.contains_key(&name) {
            continue;
        }
        let beside = folder.join("..").join(&name);
        let source = match text.mod_named(&name) {
            Some(source) => source,
            None if beside.is_dir() => mod_folder::read(&beside, None)?,
            None => bail!("the mod needs {}; put its folder beside this one, or list it in --config", quoted(&name)),
        };
        wanted.extend(source.needs()?);
        found.insert(name, source);
    }
    Ok(found.into_values().collect())
}

fn scenarios_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = paths.with_context(|| format!("cannot read {}", folder.display()))?;
    let name = |file: &PathBuf| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    files.retain(|file| has_ending(file, &["scenario"]) && !name(file).starts_with('.'));
    ensure!(!files.is_empty(), "{} has no .scenario file", folder.display());
    files.sort();
    Ok(files)
}

fn test(file: &Path, write: bool, content: &Arc<Source>, callbacks: &Callbacks) -> anyhow::Result<&'static str> {
    let name = file.with_extension("trace").file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut actual, trace) = (Vec::new(), in_any_case(file.parent().unwrap_or(file), &name));
    let run = scenario::trace(file, |_| Ok(Arc::clone(content)), callbacks.clone(), &mut actual)?;
    let (actual, shown) = (String::from_utf8(actual)?, trace.display().to_string());
    let expected = trace.exists().then(|| read_text(&trace, SCENARIO_BYTES_MAX)).transpose()?;
    // Editors trim the ends of lines, and add or drop the last line's break.
    let trimmed = |text: &str| String::from_iter(text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]));
    match expected.as_deref().map(trimmed) {
        Some(expected) if expected == trimmed(&actual) => Ok("ok"),
        _ if !run.surprises().is_empty() => bail!(
            "{}\nIf that is meant, say so in the scenario with `TICK expect fault` or `TICK expect refused`.",
            run.surprises()[..run.surprises().len().min(SURPRISES_SHOWN)].join("\n")
        ),
        _ if write => {
            std::fs::write(&trace, &actual).with_context(|| format!("cannot write {shown}"))?;
            Ok("wrote")
        }
        None if run.has_expectations() => Ok("ok"),
        None => bail!("there is no {shown}, and the scenario has no `expect`; --write makes the trace"),
        Some(expected) => {
            let actual = trimmed(&actual);
            let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&expected, &actual);
            bail!("{}If that is right, --write keeps it.", diff.unified_diff().header(&shown, "what happened"))
        }
    }
}
