//! The key to the store.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use lorekeep_store::Key;

use super::sources::Sources;

#[derive(Clone)]
pub(crate) enum Encryption {
    Off,
    Key(Key),
    /// The file is read only by what opens the store, since a client of the daemon has no use for
    /// it.
    File(PathBuf),
}

impl Encryption {
    pub(super) fn choose(sources: &Sources) -> Result<Self> {
        match (sources.get("encryption_key", str::parse)?, sources.path("encryption_key_file")?) {
            (Some(_), Some(_)) => {
                bail!("encryption_key and encryption_key_file are both set. Keep one")
            }
            (Some(key), None) => Ok(Self::Key(key)),
            (None, file) => Ok(file.map_or(Self::Off, Self::File)),
        }
    }

    pub(crate) fn key(&self) -> Result<Option<Key>> {
        match self {
            Self::Off => Ok(None),
            Self::Key(key) => Ok(Some(key.clone())),
            Self::File(path) => read_key(path).map(Some),
        }
    }
}

pub(crate) fn read_key(path: &Path) -> Result<Key> {
    let read = || {
        let text = super::file::decode(&std::fs::read(path)?)?;
        text.parse().map_err(|rule| anyhow!("the key {rule}"))
    };
    read().with_context(|| format!("cannot use the encryption key file {}", path.display()))
}
