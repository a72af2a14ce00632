//! Makes backups while serving, on request and each day, and manages their folder.

use std::fs::File;
use std::path::PathBuf;

use jiff::Timestamp;
use lorekeep_store::{BackupFile, BackupReason, Backups, StoreError};
use lorekeep_types::requests::NamedBackup;
use lorekeep_types::{Backup, BackupList, Error, ErrorCode, Permission, Result, quoted};
use parking_lot::Mutex;

use crate::base::{Database, Principal};

#[derive(Debug, Clone)]
pub struct BackupOptions {
    pub folder: PathBuf,
    /// This many daily backups are kept. With 0, none is made.
    pub daily: usize,
}

pub struct BackupService {
    db: Database,
    folder: Option<Backups>,
    daily: usize,
    /// Only one backup is made at a time, since each takes as much disk as the store.
    making: Mutex<()>,
}

impl BackupService {
    pub(crate) fn new(db: Database, options: Option<BackupOptions>) -> Self {
        let daily = options.as_ref().map_or(0, |options| options.daily);
        let folder = options.map(|options| Backups(options.folder));
        Self { db, folder, daily, making: Mutex::default() }
    }

    pub(crate) fn has_daily(&self) -> bool {
        self.daily > 0
    }

    /// Old backups are deleted only once the new one is complete.
    pub(crate) fn make(&self, occasion: BackupReason, now: Timestamp) -> Result<Backup> {
        let busy =
            || Error::new(ErrorCode::Unavailable, "Another backup is being made. Try again later.");
        let _only_one = self.making.try_lock().ok_or_else(busy)?;
        let (file, copied) =
            self.folder()?.make(&self.db.store, occasion, now, &mut |_, _, _| {})?;
        tracing::info!(name = file.name, memories = copied.memories, "made a backup");
        if occasion == BackupReason::Daily {
            self.folder()?.keep_latest_daily(self.daily)?;
        }
        Ok(present(file))
    }

    pub fn create(&self, who: &Principal) -> Result<Backup> {
        who.require(Permission::Admin)?;
        let backup = self.make(BackupReason::Manual, self.db.now())?;
        self.db.audit(who, "back_up", Some(&backup.name))?;
        Ok(backup)
    }

    pub fn list(&self, who: &Principal) -> Result<BackupList> {
        who.require(Permission::Admin)?;
        Ok(BackupList { backups: self.folder()?.list()?.into_iter().map(present).collect() })
    }

    pub fn open(&self, who: &Principal, NamedBackup { backup: name }: NamedBackup) -> Result<File> {
        who.require(Permission::Admin)?;
        let file = File::open(self.find(&name)?.path).map_err(StoreError::from)?;
        self.db.audit(who, "download_backup", Some(&name))?;
        Ok(file)
    }

    /// The file is deleted first, since a full disk has no room for the audit entry.
    pub fn delete(&self, who: &Principal, request: NamedBackup) -> Result<Backup> {
        who.require(Permission::Admin)?;
        let backup = self.find(&request.backup)?;
        std::fs::remove_file(&backup.path).map_err(StoreError::from)?;
        self.db.audit(who, "delete_backup", Some(&request.backup))?;
        Ok(present(backup))
    }

    /// The name is only compared with those of the backups, so it leads to no other file.
    fn find(&self, name: &str) -> Result<BackupFile> {
        let found = self.folder()?.list()?.into_iter().find(|file| file.name == name);
        found.ok_or_else(|| {
            Error::not_found(format!("No backup is named {}. List them to find it.", quoted(name)))
        })
    }

    fn folder(&self) -> Result<&Backups> {
        let missing = || Error::conflict("This server has no folder for backups.");
        self.folder.as_ref().ok_or_else(missing)
    }
}

fn present(BackupFile { name, path, made_at, bytes }: BackupFile) -> Backup {
    Backup { name, path: path.display().to_string(), made_at, bytes }
}
