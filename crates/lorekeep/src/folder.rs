//! The data folder: what is in it, and who may read it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lorekeep_platform::private_file;
use lorekeep_store::files::with_suffix;
use serde::Serialize;

const SENDS_TITLES: &str = "sends-titles";

#[derive(Debug, Clone)]
pub(crate) struct DataFolder(PathBuf);

impl DataFolder {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub(crate) fn usual_path() -> Option<PathBuf> {
        Some(dirs::data_local_dir()?.join("lorekeep"))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub(crate) fn log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    pub(crate) fn conversations(&self) -> PathBuf {
        self.0.join("conversations")
    }

    /// It has what was read from the history of each working tree, which is read again if it is lost.
    pub(crate) fn histories(&self) -> PathBuf {
        self.0.join("histories")
    }

    pub(crate) fn links(&self) -> PathBuf {
        self.0.join("links")
    }

    pub(crate) fn outbox(&self) -> PathBuf {
        self.0.join("outbox")
    }

    pub(crate) fn briefings(&self) -> PathBuf {
        self.0.join("briefings")
    }

    pub(crate) fn create(&self) -> Result<()> {
        create_private_folder(&self.0)
    }

    /// Whether the last server sent providers only titles. That holds until it is expressly undone,
    /// since a start without the flag would otherwise send every memory's text.
    pub(crate) fn sends_titles(&self) -> bool {
        self.0.join(SENDS_TITLES).exists()
    }

    pub(crate) fn set_sends_titles(&self, sends_titles: bool) -> Result<()> {
        let path = self.0.join(SENDS_TITLES);
        let outcome = match (sends_titles, self.sends_titles()) {
            (true, false) => open_private(&path).map(drop),
            (false, true) => fs::remove_file(&path),
            _ => Ok(()),
        };
        outcome.with_context(|| format!("cannot write {}", path.display()))
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("lorekeep.db")
    }

    pub(crate) fn marker(&self) -> PathBuf {
        self.0.join("store.json")
    }

    /// Renames the database and its logs, and returns the new name.
    pub(crate) fn set_database_aside(&self) -> Result<PathBuf> {
        let file = self.database();
        let mut names = (1..).map(|number| file.with_added_extension(format!("old-{number}")));
        let aside = names.find(|name| !name.exists()).context("no name is free")?;
        for log in ["", "-wal", "-shm"] {
            if with_suffix(&file, log).exists() {
                fs::rename(with_suffix(&file, log), with_suffix(&aside, log))?;
            }
        }
        Ok(aside)
    }

    /// The names of those that were set aside, or left behind by a move to PostgreSQL.
    pub(crate) fn disused_databases(&self, has_moved: bool) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_disused = |name: &String| {
            name.starts_with("lorekeep.db.old-") || has_moved && name == "lorekeep.db"
        };
        names.filter(is_disused).collect()
    }
}

pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    lorekeep_platform::create_private_folder(path)
        .with_context(|| format!("cannot create the folder {}", path.display()))
}

/// Fails if it exists.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    private_file().write(true).create_new(true).open(path)
}

/// Opens for appending, and creates the file for its owner alone.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    private_file().read(true).append(true).create(true).open(path)
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_private(path, &serde_json::to_vec_pretty(value)?)
}

/// A reader sees the old file or the new, never a part.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    // Hooks run side by side, and may write the same file.
    let draft = path.with_added_extension(format!("new-{}", std::process::id()));
    let write = || -> io::Result<()> {
        let mut file = private_file().write(true).create(true).truncate(true).open(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
