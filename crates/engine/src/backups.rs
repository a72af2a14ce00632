//! Backups while serving: on request, and each day.

use std::fs::File;
use std::path::PathBuf;

use jiff::Timestamp;
use lorekeep_store::{BackupFile, Backups, Occasion, Store, StoreError};
use lorekeep_types::{Backup, BackupList, Error, ErrorCode, Permission, Result, quoted};
use parking_lot::Mutex;

use crate::{Engine, Principal};

#[derive(Debug, Clone)]
pub struct BackupOptions {
    pub folder: PathBuf,
    /// How many daily ones are kept. With none, none is made.
    pub daily: usize,
}

pub(crate) struct Keeper {
    backups: Backups,
    pub(crate) daily: usize,
    /// Each takes as much disk as the store.
    making: Mutex<()>,
}

impl Keeper {
    pub(crate) fn new(BackupOptions { folder, daily }: BackupOptions) -> Self {
        Self { backups: Backups(folder), daily, making: Mutex::default() }
    }

    /// Old ones go only once the new one is whole.
    pub(crate) fn make(&self, store: &Store, occasion: Occasion, now: Timestamp) -> Result<Backup> {
        let busy =
            || Error::new(ErrorCode::Unavailable, "Another backup is being made. Try again later.");
        let _only_one = self.making.try_lock().ok_or_else(busy)?;
        let (file, copied) = self.backups.make(store, occasion, now, &mut |_, _, _| {})?;
        tracing::info!(name = file.name, memories = copied.memories, "made a backup");
        if occasion == Occasion::Daily {
            self.backups.keep_latest_daily(self.daily)?;
        }
        Ok(present(file))
    }
}

fn present(BackupFile { name, path, made_at, bytes }: BackupFile) -> Backup {
    Backup { name, path: path.display().to_string(), made_at, bytes }
}

impl Engine {
    pub fn back_up(&self, who: &Principal) -> Result<Backup> {
        let backup = self.keeper(who)?.make(&self.store, Occasion::Manual, self.clock.now())?;
        self.note(who, "back_up", Some(&backup.name))?;
        Ok(backup)
    }

    pub fn backups(&self, who: &Principal) -> Result<BackupList> {
        Ok(BackupList {
            backups: self.keeper(who)?.backups.list()?.into_iter().map(present).collect(),
        })
    }

    pub fn open_backup(&self, who: &Principal, name: &str) -> Result<File> {
        let file = File::open(self.backup_named(who, name)?.path).map_err(StoreError::from)?;
        self.note(who, "download_backup", Some(name))?;
        Ok(file)
    }

    /// The file goes first: a full disk is a common reason, and has no room for the audit entry.
    pub fn delete_backup(&self, who: &Principal, name: &str) -> Result<Backup> {
        let backup = self.backup_named(who, name)?;
        std::fs::remove_file(&backup.path).map_err(StoreError::from)?;
        self.note(who, "delete_backup", Some(name))?;
        Ok(present(backup))
    }

    /// The name is only compared with those of the backups, so it leads to no other file.
    fn backup_named(&self, who: &Principal, name: &str) -> Result<BackupFile> {
        let found = self.keeper(who)?.backups.list()?.into_iter().find(|file| file.name == name);
        found.ok_or_else(|| {
            Error::not_found(format!("No backup is named {}. List them to find it.", quoted(name)))
        })
    }

    fn keeper(&self, who: &Principal) -> Result<&Keeper> {
        who.require(Permission::Admin)?;
        self.keeper
            .as_deref()
            .ok_or_else(|| Error::conflict("This server has no folder for backups."))
    }
}
