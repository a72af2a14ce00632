//! A folder of backups. Each is one SQLite file, whichever database the store is in.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::copy::{CopyReport, Progress};
use super::files::{TEMP_SUFFIX, write_atomically};
use crate::backend::Location;
use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::transaction::Store;

const PREFIX: &str = "lorekeep-";
const TIME_FORMAT: &str = "%Y%m%dT%H%M%S%.3fZ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BackupReason {
    /// Only daily backups are ever removed.
    Daily,
    Manual,
    BeforeMigration,
    BeforeRestore,
}

impl BackupReason {
    fn name(self) -> &'static str {
        match self {
            Self::Daily => "daily",
            Self::Manual => "manual",
            Self::BeforeMigration => "before-migration",
            Self::BeforeRestore => "before-restore",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BackupFile {
    pub name: String,
    pub path: PathBuf,
    pub made_at: Timestamp,
    pub bytes: u64,
}

#[derive(Debug, Clone)]
pub struct Backups(pub PathBuf);

impl Backups {
    /// The backup is encrypted under the store's own key.
    pub fn make(
        &self,
        store: &Store,
        reason: BackupReason,
        now: Timestamp,
        progress: Progress<'_>,
    ) -> Result<(BackupFile, CopyReport)> {
        let path = self.path_for(reason, now)?;
        let copied =
            write_atomically(&path, |temp| store.back_up(temp, store.key.as_ref(), progress))?;
        Ok((backup_at(&path).ok_or(StoreError::Damaged("the new backup"))?, copied))
    }

    /// Creates the folder, for its owner alone.
    fn path_for(&self, reason: BackupReason, now: Timestamp) -> Result<PathBuf> {
        lorekeep_platform::create_private_folder(&self.0)?;
        Ok(self.0.join(format!("{PREFIX}{}-{}.db", now.strftime(TIME_FORMAT), reason.name())))
    }

    /// Lists the newest first.
    pub fn list(&self) -> Result<Vec<BackupFile>> {
        let mut files: Vec<_> = self.entries()?.iter().filter_map(|path| backup_at(path)).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.made_at));
        Ok(files)
    }

    pub fn keep_latest_daily(&self, count: usize) -> Result<()> {
        let suffix = format!("-{}.db", BackupReason::Daily.name());
        let daily = self.list()?.into_iter().filter(|file| file.name.ends_with(&suffix));
        Ok(daily.skip(count).try_for_each(|file| fs::remove_file(file.path))?)
    }

    /// Call this only while no server can be making a backup.
    pub fn remove_temp_files(&self) -> Result<()> {
        let is_temp = |path: &&PathBuf| {
            name_of(path).is_some_and(|name| name.starts_with(PREFIX) && name.contains(TEMP_SUFFIX))
        };
        Ok(self.entries()?.iter().filter(is_temp).try_for_each(fs::remove_file)?)
    }

    /// Moves the backups that `old` opens to the key `new`, one by one, so that this can be cut short and
    /// run again. Returns the names of the backups that neither key opens.
    pub fn change_key(&self, old: Option<&Key>, new: Option<&Key>) -> Result<Vec<String>> {
        let mut unopened = Vec::new();
        for BackupFile { name, path, .. } in self.list()? {
            let opens = |key| Store::connect(&Location::Sqlite(path.clone()), key, &[]);
            if opens(new).is_ok() {
                continue;
            }
            let converted = opens(old).and_then(|backup| {
                write_atomically(&path, move |temp| {
                    backup.check_backup(&mut |_, _, _| {})?;
                    backup.back_up(temp, new, &mut |_, _, _| {})
                })
            });
            match converted {
                Err(StoreError::Full) => return Err(StoreError::Full),
                outcome => unopened.extend(outcome.is_err().then_some(name)),
            }
        }
        Ok(unopened)
    }

    fn entries(&self) -> Result<Vec<PathBuf>> {
        match fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries?.map(|entry| Ok(entry?.path())).collect(),
        }
    }
}

fn name_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn backup_at(path: &Path) -> Option<BackupFile> {
    let name = name_of(path)?;
    let (time, _) = name.strip_prefix(PREFIX)?.strip_suffix(".db")?.split_once('-')?;
    let made_at = TimeZone::UTC.to_timestamp(DateTime::strptime(TIME_FORMAT, time).ok()?).ok()?;
    let bytes = fs::metadata(path).ok()?.len();
    Some(BackupFile { name: name.to_owned(), path: path.to_owned(), made_at, bytes })
}
