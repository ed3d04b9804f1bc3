//! Which key a server must have: the one given, or the one that it had on first use.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ring::digest::{SHA256, digest};

use crate::Error;
use crate::address::Address;
use crate::identity::create_private_dir;

/// The SHA-256 of a server's public key, which its `ready` line gives as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub(crate) [u8; 32]);

impl Fingerprint {
    pub(crate) fn of(subject_public_key_info: &[u8]) -> Self {
        Self(digest(&SHA256, subject_public_key_info).as_ref().try_into().expect("SHA-256 has 32 bytes"))
    }
}

/// Takes either case, and the colons that other tools print.
impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim().replace(':', ""), &mut bytes)
            .map_err(|_| Error::Invalid("a fingerprint is 64 hex digits, as in the server's `ready` line".into()))?;
        Ok(Self(bytes))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Fingerprint({self})")
    }
}

/// The key that a server must have, and the file and line that say so, if any do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pin {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) known_at: Option<(PathBuf, usize)>,
}

impl Pin {
    pub(crate) fn check(&self, address: &Address, found: Fingerprint) -> Result<(), Error> {
        if found == self.fingerprint {
            return Ok(());
        }
        let Self { fingerprint: pinned, known_at } = self.clone();
        Err(Error::WrongServer { address: address.to_string(), pinned, found, known_at })
    }
}

/// The file `known_servers` in an identity folder: an address and a fingerprint on each line.
pub(crate) struct KnownServers {
    path: PathBuf,
}

impl KnownServers {
    pub(crate) fn new(dir: &Path) -> Self {
        Self { path: dir.join("known_servers") }
    }

    pub(crate) fn pin(&self, address: &Address) -> Result<Option<Pin>, Error> {
        match fs::read_to_string(&self.path) {
            Ok(text) => self.find(&text, address),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file(&self.path, error)),
        }
    }

    /// Pins `fingerprint`, unless another process has pinned something meanwhile. Gives the pin that stands, and
    /// whether it is new.
    pub(crate) fn remember(&self, address: &Address, fingerprint: Fingerprint) -> Result<(Pin, bool), Error> {
        let failed = |error| Error::file(&self.path, error);
        self.path.parent().map_or(Ok(()), create_private_dir).map_err(failed)?;
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(&self.path).map_err(failed)?;
        let mut text = String::new();
        file.lock().and_then(|()| file.read_to_string(&mut text)).map_err(failed)?;
        if let Some(pin) = self.find(&text, address)? {
            return Ok((pin, false));
        }
        let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let line = format!("{line_break}{address} {fingerprint}\n");
        file.write_all(line.as_bytes()).and_then(|()| file.sync_all()).map_err(failed)?;
        Ok((Pin { fingerprint, known_at: Some((self.path.clone(), text.lines().count() + 1)) }, true))
    }

    /// A line that cannot be read is an error, since skipping it could forget a pin.
    fn find(&self, text: &str, wanted: &Address) -> Result<Option<Pin>, Error> {
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            let entry = match words[..] {
                [] => continue,
                [address, fingerprint] => Address::parse(address).ok().zip(fingerprint.parse().ok()),
                _ => None,
            };
            let damaged =
                || Error::file(&self.path, format!("line {number} is not ADDRESS FINGERPRINT; mend or delete it"));
            let (address, fingerprint) = entry.ok_or_else(damaged)?;
            if address == *wanted {
                return Ok(Some(Pin { fingerprint, known_at: Some((self.path.clone(), number)) }));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: Fingerprint = Fingerprint([0xab; 32]);
    const OTHER: Fingerprint = Fingerprint([2; 32]);

    fn address(text: &str) -> Address {
        Address::parse(text).unwrap()
    }

    #[test]
    fn the_first_key_stands() {
        let dir = tempfile::tempdir().unwrap();
        let (known, host) = (KnownServers::new(&dir.path().join("new")), address("host"));
        assert_eq!(known.pin(&host), Ok(None));
        let (pin, is_new) = known.remember(&host, ONE).unwrap();
        assert!(is_new);
        assert_eq!(known.remember(&address("HOST:11999"), OTHER), Ok((pin.clone(), false)));
        assert!(pin.check(&host, OTHER).unwrap_err().to_string().contains("delete line 1 of"));
        assert_eq!(known.pin(&address("host:7")), Ok(None));
    }

    #[test]
    fn an_edited_file_reads_and_can_be_added_to() {
        let dir = tempfile::tempdir().unwrap();
        let known = KnownServers::new(dir.path());
        fs::write(&known.path, format!("\u{feff}# mine\r\n\r\n  Host \t{} # home", "AB".repeat(32))).unwrap();
        let (added, _) = known.remember(&address("other"), OTHER).unwrap();
        assert_eq!(known.pin(&address("other")), Ok(Some(added)));
        assert_eq!(
            known.pin(&address("host")),
            Ok(Some(Pin { fingerprint: ONE, known_at: Some((known.path.clone(), 3)) }))
        );
    }

    #[test]
    fn a_damaged_line_is_not_taken_for_a_first_use() {
        let dir = tempfile::tempdir().unwrap();
        let known = KnownServers::new(dir.path());
        fs::write(&known.path, "\nhost abcd\n").unwrap();
        assert!(known.pin(&address("host")).unwrap_err().to_string().contains("line 2"));
    }
}
