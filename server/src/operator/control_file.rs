//! `control.json`, which tells `ctl` where a running server is, and the token.
//!
//! A crash leaves the file behind, and anyone may then take the port. So the server holds a lock on the file, which ends
//! with its process, and the token is sent only while that lock is held.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufReader, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde::{Deserialize, Serialize};

use crate::settings::secret::Secret;

const CONTROL_FILE: &str = "control.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Contact {
    pub(super) url: String,
    pub(super) token: String,
}

/// The server's end. The file is removed when this is dropped.
pub(crate) struct ControlFile {
    path: PathBuf,
    _lock: File,
}

impl ControlFile {
    pub(crate) fn write(data_dir: &Path, url: &str, token: &Secret) -> anyhow::Result<Self> {
        let (path, draft) = (data_dir.join(CONTROL_FILE), data_dir.join("control.json.new"));
        let contact = serde_json::to_vec(&Contact { url: url.to_owned(), token: token.reveal().to_owned() })?;
        let write = || {
            let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
            file.lock()?;
            file.write_all(&contact)?;
            std::fs::rename(&draft, &path).map(|()| file)
        };
        Ok(Self { _lock: write().with_context(|| format!("cannot write {}", path.display()))?, path })
    }
}

impl Drop for ControlFile {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}

impl Contact {
    /// That of the server which is running on the folder at this moment.
    pub(super) fn find(data_dir: &Path) -> anyhow::Result<Self> {
        let (path, folder) = (data_dir.join(CONTROL_FILE), data_dir.display());
        let no_server = || {
            anyhow!("no server is running on the data folder {folder}; start one, or name its folder with --data-dir")
        };
        let file = File::open(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => no_server(),
            _ => anyhow!("cannot read {}: {error}; use sudo, or run this as the server's user", path.display()),
        })?;
        let contact: Self =
            serde_json::from_reader(BufReader::new(&file)).with_context(|| format!("{} is damaged", path.display()))?;
        match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => Ok(contact),
            Err(TryLockError::Error(error)) => Err(error).context(format!("cannot tell whether a server has {folder}")),
            Ok(()) => Err(no_server()),
        }
    }
}
