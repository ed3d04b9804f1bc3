//! Where settings come from: the defaults, then a file, then `COLDFLAME_*` variables, then flags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use coldflame_sim::content::ContentFile;
use coldflame_sim::content::parse_toml;
use coldflame_sim::text::{printable, quoted, suggestion};
use coldflame_sim::{Callbacks, Content};
use figment::Figment;
use figment::providers::Serialized;
use toml::{Table, Value};

use super::Settings;
use crate::limits::FILE_BYTES_MAX;
use crate::settings::files::{names_a_file, read_text};

const VARIABLE_PREFIX: &str = "COLDFLAME_";

/// Kept for the life of the server, so that a reload reads the same layers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub(crate) file: Option<PathBuf>,
    pub(crate) variables: Vec<(String, String)>,
    /// Dotted keys and their values as typed.
    pub(crate) flags: Vec<(String, String)>,
    /// What a program that embeds the server adds to the built-in content.
    pub(crate) content: Vec<ContentFile>,
    /// Its mechanics, which say what keys content can have.
    pub(crate) callbacks: Callbacks,
}

/// What the settings file held, by which a reload tells one that is only half written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileOutline {
    pub(super) keys: BTreeSet<String>,
    /// It had not even a comment.
    pub(crate) is_blank: bool,
}

impl Sources {
    pub(crate) fn built_in_content(&self) -> Vec<ContentFile> {
        [Content::built_in_files(), self.content.clone()].concat()
    }

    pub(crate) fn variables_of_this_process() -> Vec<(String, String)> {
        let text = |os: std::ffi::OsString| os.to_string_lossy().into_owned();
        let all = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        all.filter(|(name, _)| name.starts_with(VARIABLE_PREFIX)).collect()
    }

    pub(crate) fn load(&self) -> anyhow::Result<Settings> {
        self.load_without_secrets()?.finish()
    }

    /// For those who want only the game. It reads no file that the settings name.
    pub(crate) fn load_without_secrets(&self) -> anyhow::Result<Settings> {
        let defaults = flatten(&Settings::default());
        let (file, outline) = self.file.as_deref().map(read_file).transpose()?.unwrap_or_default();
        let mut layers = Figment::from(Serialized::defaults(file));
        for (name, value) in self.variables_with_values() {
            if let Some(key) = key_of_variable(name, value, &defaults)? {
                layers = layers.merge(layer(key, value, &defaults).with_context(|| name.clone())?);
            }
        }
        for (key, value) in &self.flags {
            layers = layers.merge(layer(key, value, &defaults).with_context(|| printable(key))?);
        }
        Ok(Settings { file: outline, ..layers.extract()? })
    }

    /// Hosting panels and Compose files pass every variable that they know of, also those that were left blank.
    fn variables_with_values(&self) -> impl Iterator<Item = &(String, String)> {
        self.variables.iter().filter(|(_, value)| !value.trim().is_empty())
    }

    /// The data folder, if a layer names one. A mistake in another setting must not cut an operator off from the console.
    pub(crate) fn data_dir(&self) -> anyhow::Result<Option<PathBuf>> {
        if let Some((_, folder)) = self.variables_with_values().find(|(name, _)| name == "COLDFLAME_SERVER_DATA_DIR") {
            return Ok(Some(folder.into()));
        }
        let Some(path) = &self.file else { return Ok(None) };
        let table = anchored(path, &read_text(path, FILE_BYTES_MAX)?)?;
        Ok(table.get("server").and_then(|server| server.get("data_dir")?.as_str()).map(PathBuf::from))
    }
}

/// Every setting by its dotted key.
pub(crate) fn flatten(settings: &Settings) -> BTreeMap<String, Value> {
    flatten_table(Table::try_from(settings).unwrap_or_default())
}

fn flatten_table(table: Table) -> BTreeMap<String, Value> {
    let mut flat = BTreeMap::new();
    let mut tables = vec![(String::new(), table)];
    while let Some((prefix, table)) = tables.pop() {
        for (key, value) in table {
            match value {
                Value::Table(table) => tables.push((format!("{prefix}{key}."), table)),
                value => drop(flat.insert(format!("{prefix}{key}"), value)),
            }
        }
    }
    flat
}

fn read_file(path: &Path) -> anyhow::Result<(Table, FileOutline)> {
    let text = read_text(path, FILE_BYTES_MAX)?;
    // Only a reading into the real types can give a mistake its line.
    parse_toml::<Settings>(&path.display().to_string(), &text)?;
    let table = anchored(path, &text)?;
    let keys = flatten_table(table.clone()).into_keys().collect();
    Ok((table, FileOutline { keys, is_blank: text.trim().is_empty() }))
}

fn anchored(path: &Path, text: &str) -> anyhow::Result<Table> {
    let mut table: Table = parse_toml(&path.display().to_string(), text)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    for (key, value) in table.iter_mut().filter_map(|(_, section)| section.as_table_mut()).flatten() {
        let is_a_file = key.ends_with("_file") || key == "database" && value.as_str().is_some_and(names_a_file);
        if is_a_file || key.ends_with("_dir") || ["files", "mods", "ticket_keys", "ticket_secrets"].contains(&&**key) {
            anchor(value, folder);
        }
    }
    Ok(table)
}

/// A path in a file is relative to that file, wherever the server is started.
fn anchor(value: &mut Value, folder: &Path) {
    match value {
        Value::String(path) if !path.is_empty() => *path = folder.join(&*path).to_string_lossy().into_owned(),
        Value::Array(paths) => paths.iter_mut().for_each(|path| anchor(path, folder)),
        _ => {}
    }
}

/// A name that is no setting's is a mistake if it is like one. Others are left alone: Kubernetes, for one, sets its own.
fn key_of_variable<'a>(
    name: &str,
    value: &str,
    defaults: &'a BTreeMap<String, Value>,
) -> anyhow::Result<Option<&'a str>> {
    let wanted = name.strip_prefix(VARIABLE_PREFIX).unwrap_or(name).to_lowercase();
    let spelled: BTreeMap<String, &str> = defaults.keys().map(|key| (key.replace('.', "_"), key.as_str())).collect();
    let is_a_service =
        value.contains("://") || ["_service_", "_tcp_", "_udp_"].iter().any(|part| wanted.contains(part));
    if spelled.contains_key(&wanted) || is_a_service {
        return Ok(spelled.get(&wanted).copied());
    }
    if wanted.starts_with("mods_") {
        bail!("{} is not a setting; give a mod's own in the file, or with --set mods.NAME.KEY=VALUE", printable(name));
    }
    let section = |name: &str| name.split('_').next().map(str::to_owned);
    let lacks_section = spelled.iter().find(|(_, key)| key.split_once('.').is_some_and(|(_, rest)| rest == wanted));
    let distance = |known: &&String| strsim::damerau_levenshtein(&wanted, known);
    let nearest = spelled.keys().min_by_key(distance);
    let meant = lacks_section.map(|(known, _)| known).or(nearest
        .filter(|nearest| distance(nearest) <= 3 || spelled.keys().any(|known| section(known) == section(&wanted))));
    match meant {
        Some(meant) => {
            bail!("{} is not a setting; did you mean {VARIABLE_PREFIX}{}?", printable(name), meant.to_uppercase())
        }
        None => Ok(None),
    }
}

/// One key, from text without quotes, whose meaning the type of the key's default decides.
fn layer(key: &str, text: &str, defaults: &BTreeMap<String, Value>) -> anyhow::Result<Figment> {
    if let Some((name, setting)) = key.strip_prefix("mods.").and_then(|rest| rest.rsplit_once('.')) {
        // Only the mod knows the type, so a bare word stays text until the mod is read.
        let value =
            text.trim().parse().ok().filter(|value: &Value| value.is_str() || value.is_array() || value.is_table());
        let table = BTreeMap::from([(name, BTreeMap::from([(setting, value.unwrap_or_else(|| text.into()))]))]);
        return Ok(Figment::from(Serialized::default("mods", table)));
    }
    let default = defaults.get(key).ok_or_else(|| {
        let in_a_section = defaults.keys().find(|known| known.rsplit('.').next() == key.rsplit('.').next());
        let near = in_a_section.map(|known| format!("; did you mean {}?", quoted(known)));
        anyhow!(
            "there is no such setting{}",
            near.unwrap_or_else(|| suggestion(key, defaults.keys().map(String::as_str)))
        )
    })?;
    let value = match (default, text.trim().parse::<Value>()) {
        (Value::String(_), Ok(quoted @ Value::String(_))) | (Value::Array(_), Ok(quoted @ Value::Array(_))) => quoted,
        (Value::Array(_), _) => {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>().into()
        }
        (Value::Boolean(_), _) => yes_or_no(text)?.into(),
        (Value::String(_), _) if key.starts_with("log.") => text.trim().to_lowercase().into(),
        (Value::String(_), _) | (_, Err(_)) => text.into(),
        (_, Ok(value)) => value,
    };
    let layer = Figment::from(Serialized::default(key, value));
    layer.extract::<Settings>().map_err(|error| anyhow!("{}", printable(&error.kind.to_string())))?;
    // A secret and its file are one setting, so this layer's wins over the other of an earlier layer.
    let other = key.strip_suffix("_file").map_or_else(|| format!("{key}_file"), str::to_owned);
    let replaces_other = defaults.contains_key(&other) && !text.is_empty();
    Ok(if replaces_other { layer.merge(Serialized::default(&other, "")) } else { layer })
}

pub(super) fn yes_or_no(text: &str) -> anyhow::Result<bool> {
    match &*text.trim().to_lowercase() {
        "true" | "yes" | "y" | "on" | "1" => Ok(true),
        "false" | "no" | "n" | "off" | "0" => Ok(false),
        _ => bail!("expected true or false, found {}", quoted(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{COMMENTED_DEFAULTS, LogFormat, LogLevel};

    fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
        pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
    }

    fn load(file: &str, variables: &[(&str, &str)], flags: &[(&str, &str)]) -> Result<Settings, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("coldflame.toml");
        std::fs::write(&path, file).unwrap();
        std::fs::write(folder.path().join("secret.txt"), "\u{feff}hunter2\r\n").unwrap();
        let sources =
            Sources { file: Some(path), variables: pairs(variables), flags: pairs(flags), ..Sources::default() };
        sources.load().map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn the_commented_file_shows_every_setting_at_its_default() {
        let uncommented = COMMENTED_DEFAULTS
            .lines()
            .map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
        let shown: Table = uncommented.collect::<Vec<_>>().join("\n").parse().unwrap();
        assert_eq!(shown, Table::try_from(Settings::default()).unwrap());
        assert_eq!(load(COMMENTED_DEFAULTS, &[], &[]).unwrap(), Settings::default());
    }

    #[test]
    fn flags_beat_variables_and_variables_beat_the_file() {
        let file = "[server]\nname = 'file'\nmax_players = 1\n[network]\nsend_rate = 1";
        let variables = [
            ("COLDFLAME_SERVER_MAX_PLAYERS", "2"),
            ("COLDFLAME_NETWORK_SEND_RATE", "2"),
            ("COLDFLAME_PORT", "x"),
            ("COLDFLAME_CONFIG", "x"),
            ("COLDFLAME_WORLD_PORT", "tcp://10.0.0.1:80"),
            ("COLDFLAME_WORLD_PORT_80_TCP_PORT", "80"),
            ("COLDFLAME_WORLD_SERVICE_PORT", "80"),
        ];
        let settings = load(file, &variables, &[("network.send_rate", "3")]).unwrap();
        assert_eq!(
            (&*settings.server.name, settings.server.max_players.0, settings.network.send_rate.0),
            ("file", 2, 3)
        );
    }

    #[test]
    fn values_need_no_quotes() {
        let flags = [
            ("server.password", "1234"),
            ("server.name", "true"),
            ("http.allowed_hosts", "a, b"),
            ("rules.coach.radius", "2.5"),
        ];
        let settings = load("", &[], &flags).unwrap();
        assert_eq!((settings.server.password.reveal(), &*settings.server.name), ("1234", "true"));
        assert_eq!(settings.http.allowed_hosts, ["a", "b"]);
        assert_eq!(flatten(&settings)["rules.coach.radius"], Value::Float(2.5));
    }

    #[test]
    fn variables_take_the_usual_spellings() {
        for (text, meaning) in
            [("1", true), ("TRUE", true), ("Yes", true), ("on\n", true), ("0", false), ("Off", false)]
        {
            let file = format!("server.pause_when_empty = {}", !meaning);
            let settings = load(&file, &[("COLDFLAME_SERVER_PAUSE_WHEN_EMPTY", text)], &[]).unwrap();
            assert_eq!(settings.server.pause_when_empty, meaning, "{text}");
        }
        assert!(load("", &[("COLDFLAME_SERVER_PAUSE_WHEN_EMPTY", "2")], &[]).unwrap_err().contains("true or false"));
        let log = load("", &[("COLDFLAME_LOG_LEVEL", "WARNING"), ("COLDFLAME_LOG_FORMAT", "JSON")], &[]).unwrap().log;
        assert_eq!((log.level, log.format), (LogLevel::Warn, LogFormat::Json));
    }

    #[test]
    fn a_blank_variable_is_no_value_but_a_blank_flag_is_one() {
        let file = "[server]\npassword = 'hunter2'\nmax_players = 3";
        let variables = ["PASSWORD", "MAX_PLAYERS", "DATA_DIR"].map(|key| format!("COLDFLAME_SERVER_{key}"));
        for blank in ["", " \n"] {
            let blanks = variables.each_ref().map(|name| (name.as_str(), blank));
            assert_eq!(load(file, &blanks, &[]), load(file, &[], &[]));
            assert_eq!(Sources { variables: pairs(&blanks), ..Sources::default() }.data_dir().unwrap(), None);
        }
        assert!(!load(file, &[], &[("server.password", "")]).unwrap().server.password.is_set());
    }

    #[test]
    fn a_secret_is_read_from_beside_the_file_and_never_shown() {
        let settings = load("server.password_file = 'secret.txt'", &[], &[]).unwrap();
        assert!(settings.server.password.matches("hunter2"));
        assert!(!format!("{settings:?}{:?}", flatten(&settings)).contains("hunter2"));
        let from_echo = [("COLDFLAME_SERVER_PASSWORD", "later\n")];
        assert!(load("server.password_file = 'secret.txt'", &from_echo, &[]).unwrap().server.password.matches("later"));
        assert!(!load("server.password = 987654", &[], &[]).unwrap_err().contains("987654"));
    }

    #[test]
    fn mistakes_name_their_place_and_the_likely_meaning() {
        let cases = [
            (
                load("\n[server]\nmax_player = 3", &[], &[]),
                "line 3: unknown key `max_player`",
                "did you mean `max_players`?",
            ),
            (load("[server]\nname\u{a0}= 'x'", &[], &[]), "line 2", "no-break"),
            (load("[server]\nname = “x”", &[], &[]), "line 2", "curly quotes"),
            (load("[network]\nsend_rate = 31", &[], &[]), "line 2: `send_rate`", "from 1 to 30"),
            (load("", &[("COLDFLAME_SERVER_NAM", "x")], &[]), "COLDFLAME_SERVER_NAM is not", "COLDFLAME_SERVER_NAME?"),
            (load("", &[("COLDFLAME_NETWORK_PORT", "7")], &[]), "COLDFLAME_NETWORK_PORT is not", "did you mean"),
            (load("", &[("COLDFLAME_PASSWORD", "x")], &[]), "is not a setting", "COLDFLAME_SERVER_PASSWORD?"),
            (load("", &[("COLDFLAME_SEVER_PASSWORD", "x")], &[]), "is not a setting", "COLDFLAME_SERVER_PASSWORD?"),
            (load("\n[http]\ntoken = 'short'", &[], &[]), "line 3", "at least 16"),
            (load("[server]\nname = \"a\\nb\"", &[], &[]), "line 2", "plain text"),
            (load("", &[], &[("max_players", "3")]), "no such setting", "`server.max_players`?"),
            (load("", &[], &[("server.max_players", "many")]), "server.max_players", "a whole number"),
        ];
        for (result, place, advice) in cases {
            let error = result.unwrap_err();
            assert!(error.contains(place) && error.contains(advice), "{error}");
        }
    }
}
