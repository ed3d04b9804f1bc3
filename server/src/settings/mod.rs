//! The server's settings. `config/coldflame.toml` explains each one, and a test holds it to these defaults.

mod addresses;
mod checks;
mod content;
pub(crate) mod files;
mod layers;
mod live;
pub(crate) mod maps;
pub(crate) mod mod_folder;
pub(crate) mod mod_layout;
pub(crate) mod secret;
mod ticket_keys;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use coldflame_protocol::DEFAULT_PORT;
use coldflame_sim::content::{Count, Rules};
use serde::{Deserialize, Serialize};

use self::addresses::PageUrl;
pub(crate) use self::addresses::Proxy;
pub(crate) use self::content::ContentText;
use self::content::Switch;
use self::layers::FileOutline;
pub(crate) use self::layers::{Sources, flatten};
pub(crate) use self::live::LiveSettings;
pub(crate) use self::ticket_keys::TicketKey;
use self::ticket_keys::TicketKeys;
use crate::limits::FILE_BYTES_MAX;
use crate::settings::files::read_text;
use crate::settings::secret::Secret;
use crate::storage::StorageSettings;

/// Every setting, commented, at its default.
pub(crate) const COMMENTED_DEFAULTS: &str = include_str!("../../config/coldflame.toml");

macro_rules! sections {
    ($($type:ident { $($(#[$check:meta])* $key:ident: $kind:ty = $default:expr,)* })*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $type {
            $($(#[$check])* pub(crate) $key: $kind,)*
        }

        impl Default for $type {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    )*};
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) server: General,
    pub(crate) access: Access,
    pub(crate) network: Network,
    pub(crate) http: Http,
    pub(crate) log: Log,
    pub(crate) storage: StorageSettings,
    pub(crate) backup: Backup,
    pub(crate) cluster: Cluster,
    pub(crate) world: NewWorld,
    pub(crate) content: ContentFiles,
    pub(crate) rules: Rules,
    /// Each mod's own, by its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) mods: BTreeMap<String, toml::Table>,
    #[serde(skip)]
    pub(crate) file: FileOutline,
}

sections! {
    General {
        #[serde(deserialize_with = "checks::server_name")]
        name: String = "Coldflame".into(),
        max_players: Count<1, 100_000> = Count(1024),
        #[serde(deserialize_with = "checks::password")]
        password: Secret = Secret::default(),
        password_file: MaybePath = MaybePath::default(),
        data_dir: PathBuf = "data".into(),
        pause_when_empty: bool = false,
        stop_when_empty_seconds: Count<0, 86_400> = Count(0),
        idle_seconds: Count<0, 86_400> = Count(0),
        chat_lines_per_second: Count<0, 100_000> = Count(20),
    }
    Access {
        allow_list_only: bool = false,
        reserved_slots: Count<0, 100_000> = Count(0),
        new_names_per_hour: Count<0, 100_000> = Count(64),
        guest_seconds: Count<1, 31_536_000> = Count(600),
        ticket_keys: Vec<PathBuf> = Vec::new(),
        ticket_secrets: Vec<PathBuf> = Vec::new(),
        ticket_issuer: String = String::new(),
        ticket_audience: String = String::new(),
        ticket_account_claim: String = "sub".into(),
        ticket_name_claim: String = "name".into(),
        #[serde(skip)]
        loaded_keys: TicketKeys = TicketKeys::default(),
        #[serde(skip)]
        loaded_secrets: TicketKeys = TicketKeys::default(),
    }
    Network {
        listen: SocketAddr = (Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into(),
        public_host: String = String::new(),
        public_port: Count<0, 65_535> = Count(0),
        send_rate: Count<1, 30> = Count(30),
        bytes_per_client: Count<0, 1_000_000_000> = Count(0),
        threads: Count<0, 256> = Count(0),
        connections_per_address: Count<1, 100_000> = Count(32),
        certificate_file: MaybePath = MaybePath::default(),
        key_file: MaybePath = MaybePath::default(),
    }
    Http {
        listen: SocketAddr = (Ipv4Addr::LOCALHOST, DEFAULT_PORT - 1).into(),
        public_listen: MaybeAddress = MaybeAddress(None),
        public_url: PageUrl = PageUrl(None),
        proxies: Vec<Proxy> = Vec::new(),
        #[serde(deserialize_with = "checks::domain")]
        domain: String = String::new(),
        acme_directory: String = "https://acme-v02.api.letsencrypt.org/directory".into(),
        certificate_file: MaybePath = MaybePath::default(),
        key_file: MaybePath = MaybePath::default(),
        allowed_hosts: Vec<String> = Vec::new(),
        #[serde(deserialize_with = "checks::token")]
        token: Secret = Secret::default(),
        token_file: MaybePath = MaybePath::default(),
    }
    Log {
        format: LogFormat = LogFormat::Text,
        level: LogLevel = LogLevel::Info,
    }
    Backup {
        interval_seconds: Count<0, 31_536_000> = Count(86_400),
        keep: Count<1, 10_000> = Count(7),
        keep_megabytes: Count<0, 1_000_000_000> = Count(6144),
        target_dir: MaybePath = MaybePath::default(),
    }
    Cluster {
        #[serde(deserialize_with = "checks::database")]
        database: Secret = Secret::default(),
        database_file: MaybePath = MaybePath::default(),
        #[serde(deserialize_with = "checks::world_name")]
        world: String = String::new(),
        #[serde(deserialize_with = "checks::address")]
        address: String = String::new(),
        keep_days: Count<1, 3650> = Count(30),
    }
    NewWorld {
        preset: String = "default".into(),
        seed: i64 = 1,
    }
    ContentFiles {
        built_in: bool = true,
        files: Vec<PathBuf> = Vec::new(),
        mods: Vec<PathBuf> = Vec::new(),
        survival: Switch = Switch(None),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LogLevel {
    Error,
    #[serde(alias = "warning")]
    Warn,
    Info,
    #[serde(alias = "trace")]
    Debug,
}

/// A path, or `""` for none: TOML has no null, and a later layer must be able to unset what an earlier one set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MaybePath(PathBuf);

impl MaybePath {
    pub(crate) fn get(&self) -> Option<&Path> {
        Some(self.0.as_path()).filter(|path| !path.as_os_str().is_empty())
    }
}

/// An address, or `""` for none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct MaybeAddress(pub(crate) Option<SocketAddr>);

impl TryFrom<String> for MaybeAddress {
    type Error = std::net::AddrParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        (!text.is_empty()).then(|| text.parse()).transpose().map(Self)
    }
}

impl From<MaybeAddress> for String {
    fn from(address: MaybeAddress) -> Self {
        address.0.map(|address| address.to_string()).unwrap_or_default()
    }
}

impl Http {
    /// Whether the public listener speaks HTTPS.
    pub(crate) fn has_tls(&self) -> bool {
        !self.domain.is_empty() || self.certificate_file.get().is_some()
    }
}

impl Access {
    pub(crate) fn asks_for_tickets(&self) -> bool {
        !self.ticket_keys.is_empty() || !self.ticket_secrets.is_empty()
    }

    pub(crate) fn read_keys(&mut self) -> anyhow::Result<()> {
        self.loaded_keys = TicketKeys::read_public(&self.ticket_keys).context("access.ticket_keys")?;
        self.loaded_secrets = TicketKeys::read_secrets(&self.ticket_secrets).context("access.ticket_secrets")?;
        Ok(())
    }
}

impl Settings {
    /// Reads the secrets that are in files, and checks what no single value shows.
    fn finish(mut self) -> anyhow::Result<Self> {
        let (server, http, cluster) = (&mut self.server, &mut self.http, &mut self.cluster);
        read_secret("server.password", &mut server.password, &server.password_file, checks::as_password)?;
        read_secret("http.token", &mut http.token, &http.token_file, checks::as_token)?;
        read_secret("cluster.database", &mut cluster.database, &cluster.database_file, checks::as_secret)?;
        ensure!(
            cluster.database.is_set() != cluster.world.is_empty(),
            "set both cluster.database and cluster.world, or neither"
        );
        ensure!(
            http.certificate_file.get().is_some() == http.key_file.get().is_some(),
            "set both http.certificate_file and http.key_file, or neither"
        );
        self.access.read_keys()?;
        ensure!(
            self.access.reserved_slots.0 <= server.max_players.0,
            "access.reserved_slots is over server.max_players"
        );
        Ok(self)
    }

    /// Every file that they name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        let Self { server, access, http, network, cluster, content, .. } = self;
        let named = [&server.password_file, &http.token_file, &network.certificate_file, &network.key_file];
        let listed =
            content.files.iter().chain(&access.ticket_keys).chain(&access.ticket_secrets).map(PathBuf::as_path);
        named
            .into_iter()
            .chain([&cluster.database_file, &http.certificate_file, &http.key_file])
            .filter_map(MaybePath::get)
            .chain(listed)
    }

    /// These settings as they can be put in force on a server that is running on `old`: what needs a restart stays.
    pub(crate) fn live_part(&self, old: &Self) -> Self {
        let mut live =
            Self { log: old.log.clone(), storage: old.storage.clone(), world: old.world.clone(), ..self.clone() };
        live.cluster.clone_from(&old.cluster);
        live.server.data_dir.clone_from(&old.server.data_dir);
        (live.network.listen, live.network.threads) = (old.network.listen, old.network.threads);
        let Http { public_url, proxies, allowed_hosts, .. } = live.http;
        live.http = Http { public_url, proxies, allowed_hosts, ..old.http.clone() };
        live
    }

    /// The keys that have changed as the file no longer has them.
    pub(crate) fn dropped_since(&self, old: &Self) -> Vec<String> {
        let is_dropped = |key: &String| old.file.keys.contains(key) && !self.file.keys.contains(key);
        self.differences(old).into_iter().filter(is_dropped).collect()
    }

    /// The keys whose values differ.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let (ours, theirs) = (flatten(self), flatten(other));
        let shown = ours.keys().chain(theirs.keys()).filter(|key| ours.get(*key) != theirs.get(*key)).cloned();
        let secrets = [
            ("server.password", self.server.password != other.server.password),
            ("access.ticket_keys", self.access.loaded_keys != other.access.loaded_keys),
            ("access.ticket_secrets", self.access.loaded_secrets != other.access.loaded_secrets),
            ("http.token", self.http.token != other.http.token),
            ("cluster.database", self.cluster.database != other.cluster.database),
        ];
        let secret = secrets.into_iter().filter(|(_, differs)| *differs).map(|(key, _)| key.to_owned());
        shown.chain(secret).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn read_secret(key: &str, secret: &mut Secret, file: &MaybePath, check: checks::SecretCheck) -> anyhow::Result<()> {
    let Some(path) = file.get() else { return Ok(()) };
    ensure!(!secret.is_set(), "set {key} or {key}_file, not both");
    let text = read_text(path, FILE_BYTES_MAX).with_context(|| format!("{key}_file"))?;
    *secret = check(text.trim()).map_err(|problem| anyhow!("{key}_file: {}: {problem}", path.display()))?;
    ensure!(secret.is_set(), "{key}_file: {} is empty", path.display());
    Ok(())
}
