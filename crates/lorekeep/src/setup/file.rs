//! One file of settings: read as it was saved, and written back the same way.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::folder::{create_private, create_private_folder};

const MARK: char = '\u{FEFF}';

pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    /// A file that does not exist has no text.
    saved: Option<String>,
}

impl SettingsFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let saved = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            bytes => {
                let text = String::from_utf8(bytes?).ok().filter(|text| !text.contains('\0'));
                Some(text.context("it is not UTF-8 text")?)
            }
        };
        Ok(Self { path: path.to_owned(), saved })
    }

    pub(super) fn exists(&self) -> bool {
        self.saved.is_some()
    }

    /// Every line of the text ends in `\n`.
    pub(crate) fn text(&self) -> String {
        self.saved.as_deref().unwrap_or_default().trim_start_matches(MARK).replace("\r\n", "\n")
    }

    pub(crate) fn backup_path(&self) -> PathBuf {
        self.path.with_added_extension("before-lorekeep")
    }

    pub(super) fn back_up(&self) -> Result<()> {
        self.saved.as_ref().map_or(Ok(()), |saved| put(&self.backup_path(), saved, None))
    }

    /// Keeps the file's byte-order mark and line endings. `None` removes the file.
    pub(super) fn write(&self, text: Option<&str>) -> Result<()> {
        let is_as_read = Self::read(&self.path)?.saved == self.saved;
        ensure!(is_as_read, "it has changed meanwhile. Run this again");
        let Some(text) = text else { return Ok(fs::remove_file(&self.path)?) };
        let saved = self.saved.as_deref().unwrap_or_default();
        let text =
            if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
        let text = String::from_iter(saved.starts_with(MARK).then_some(MARK)) + &text;
        // A link, as into a repository of dotfiles, stays one.
        let target = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        let permissions = fs::metadata(&target).ok().map(|file| file.permissions());
        ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "it is read-only");
        put(&target, &text, permissions)
    }
}

/// A client that reads it meanwhile sees the old file or the new. Settings hold keys, so a new one is private.
fn put(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> Result<()> {
    path.parent().map(create_private_folder).transpose()?;
    let draft = path.with_added_extension(format!("draft-{}", std::process::id()));
    let outcome = create_private(&draft).and_then(|mut file| {
        file.write_all(text.as_bytes())?;
        permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
        file.sync_all()?;
        fs::rename(&draft, path)
    });
    outcome
        .inspect_err(|_| _ = fs::remove_file(&draft))
        .with_context(|| format!("cannot write {}", path.display()))
}
