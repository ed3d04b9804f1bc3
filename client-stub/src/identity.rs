//! The keys by which servers know a player again.

use std::fmt;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use caseless::Caseless;
use ring::signature::{Ed25519KeyPair, KeyPair};
use ring::{digest, hmac};
use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// An Ed25519 key pair. On each server, the first key to join with a name owns that name.
#[derive(Clone)]
pub struct Identity {
    seed: [u8; 32],
}

impl Identity {
    /// The folder for keys and known servers if none is given: `coldflame` in the user's data folder.
    pub fn default_dir() -> Result<PathBuf, Error> {
        let homeless =
            || Error::Invalid("this user has no home folder to keep keys in; name an identity folder".into());
        Ok(dirs::data_dir().ok_or_else(homeless)?.join("coldflame"))
    }

    /// The key for `name` in the identity folder `dir`. If there is none, one is made, and is on disk on return.
    ///
    /// Names that differ only in case or Unicode form have the same key.
    pub fn stored(dir: &Path, name: &str) -> Result<Self, Error> {
        let keys = dir.join("keys");
        let path = keys.join(file_name(name));
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => create(&keys, &path).and_then(|()| fs::read(&path)),
            other => other,
        };
        let text = text.map_err(|error| Error::file(&path, error))?;
        let mut seed = [0; 32];
        hex::decode_to_slice(String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').trim(), &mut seed).map_err(
            |_| {
                Error::file(
                    &path,
                    "not a key of 64 hex digits; restore it from a backup, or delete it to get a new one",
                )
            },
        )?;
        Ok(Self { seed })
    }

    /// The key with this secret, for games that store keys their own way.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self { seed }
    }

    /// Another key that follows from this one and `name`, so that one stored key can serve many players.
    pub fn derive(&self, name: &str) -> Self {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.seed), folded(name).as_bytes());
        Self { seed: tag.as_ref().try_into().expect("SHA-256 has 32 bytes") }
    }

    /// The half that servers keep.
    pub fn public_key(&self) -> [u8; 32] {
        self.pair().public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes")
    }

    pub(crate) fn sign(&self, statement: &[u8]) -> [u8; 64] {
        self.pair().sign(statement).as_ref().try_into().expect("an Ed25519 signature has 64 bytes")
    }

    fn pair(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&self.seed).expect("any 32 bytes are an Ed25519 seed")
    }
}

/// Leaves out the secret, so that it cannot reach a log.
impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Identity({})", hex::encode(self.public_key()))
    }
}

/// Makes a folder, and any above it, that only its owner can enter.
pub(crate) fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

/// The file appears whole or not at all. If another process is first, its key stands.
fn create(keys: &Path, path: &Path) -> io::Result<()> {
    create_private_dir(keys)?;
    let mut file = tempfile::NamedTempFile::new_in(keys)?;
    writeln!(file, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ if cfg!(unix) => File::open(keys)?.sync_all(),
        _ => Ok(()),
    }
}

/// Unicode's compatibility caseless form.
fn folded(name: &str) -> String {
    name.trim().nfd().default_case_fold().nfkd().default_case_fold().nfkc().collect()
}

/// The letters help people to find a key; the hash tells names apart on any file system.
fn file_name(name: &str) -> String {
    let name = folded(name);
    let letters: String =
        name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).take(32).collect();
    format!("{letters}-{}.key", hex::encode(&digest::digest(&digest::SHA256, name.as_bytes()).as_ref()[..8]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(dir: &Path, name: &str) -> [u8; 32] {
        Identity::stored(dir, name).unwrap().public_key()
    }

    #[test]
    fn a_name_has_one_key_in_any_case_or_form() {
        let dir = tempfile::tempdir().unwrap();
        for (one, same) in [("Zoë", "ZOE\u{308}"), ("Straße", "STRASSE"), ("ann", "Ａｎｎ")] {
            assert_eq!(key(dir.path(), one), key(dir.path(), same));
        }
        assert_ne!(key(dir.path(), "Zoë"), key(dir.path(), "Zoé"));
    }

    #[test]
    fn file_names_are_safe_and_never_change() {
        assert_eq!(file_name("Ann"), "ann-49915e0d7d4b402e.key");
        assert!(file_name("../a/\0").starts_with("___a__-"));
    }

    #[test]
    fn racing_first_uses_agree() {
        let dir = tempfile::tempdir().unwrap();
        let keys = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(|| key(dir.path(), "ann"))).map(|thread| thread.join().unwrap())
        });
        assert_eq!(keys, [keys[0]; 8]);
        assert_eq!(fs::read_dir(dir.path().join("keys")).unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn only_the_owner_can_read_a_key() {
        use std::os::unix::fs::PermissionsExt;
        let dir = tempfile::tempdir().unwrap();
        key(dir.path(), "ann");
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let keys = dir.path().join("keys");
        assert_eq!((mode(&keys), mode(&keys.join(file_name("ann")))), (0o700, 0o600));
    }

    #[test]
    fn a_resaved_key_reads_and_a_damaged_one_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let (original, path) = (key(dir.path(), "ann"), dir.path().join("keys").join(file_name("ann")));
        fs::write(&path, format!("\u{feff}{} \r\n", fs::read_to_string(&path).unwrap().trim())).unwrap();
        assert_eq!(key(dir.path(), "ann"), original);
        fs::write(&path, "abc").unwrap();
        assert!(matches!(Identity::stored(dir.path(), "ann"), Err(Error::File { .. })));
        assert_eq!(fs::read(&path).unwrap(), b"abc");
    }

    #[test]
    fn derived_keys_depend_on_both_the_key_and_the_name() {
        let derived = |seed, name| Identity::from_seed([seed; 32]).derive(name).public_key();
        assert_eq!(derived(1, "bot-1"), derived(1, "BOT-1"));
        assert_ne!(derived(1, "bot-1"), derived(1, "bot-2"));
        assert_ne!(derived(1, "bot-1"), derived(2, "bot-1"));
    }
}
