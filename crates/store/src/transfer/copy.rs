//! Copies a whole store, row for row, and checks the copy. That also moves it from key to key.

use std::path::Path;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::reindex::CHUNK_BATCH;
use super::tables::Checksum;
use crate::backend::Location;
use crate::encryption::{Codec, Key};
use crate::error::{Result, StoreError};
use crate::schema::{
    self, BACKUP_CHECKSUM, KEY_FINGERPRINT, MIGRATIONS, STORE_ID, TABLES, UNFINISHED,
};
use crate::transaction::{Reader, Store, Writer};

const TARGET_IN_USE: &str =
    "the target already holds a store, and was left as it is. Name an empty database";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CopyStage {
    Copying,
    Indexing,
    Verifying,
}

/// The callback is given the stage, how much of it is done, and how much there is.
pub type Progress<'a> = &'a mut dyn FnMut(CopyStage, u64, u64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CopyReport {
    /// The count includes memories in the trash.
    pub memories: u64,
    pub rows: u64,
    /// How many tokens the target had, as it does once a server has started on it.
    pub replaced_tokens: u64,
}

/// Runs one step of a copy on its target: in a transaction of its own, or in the only one.
type Target<'a> = &'a dyn Fn(&mut dyn FnMut(&Writer<'_>) -> Result<()>) -> Result<()>;

/// The checksum of each table.
struct Checksums(Vec<Checksum>);

impl Checksums {
    fn report(&self, replaced_tokens: u64) -> CopyReport {
        let memories = TABLES.iter().zip(&self.0).find(|((table, _), _)| *table == "memories");
        CopyReport {
            memories: memories.map_or(0, |(_, sum)| sum.rows),
            rows: self.0.iter().map(|sum| sum.rows).sum(),
            replaced_tokens,
        }
    }

    /// Empty tables are left out, so that it stays the same when a later format has more of them.
    fn digest(&self) -> String {
        let tables = TABLES.iter().zip(&self.0).filter(|(_, sum)| sum.rows > 0);
        let lines = tables.map(|((table, _), own)| format!("{table} {} {}\n", own.rows, own.sum));
        hex::encode(Sha256::digest(lines.sorted().join("")))
    }
}

impl Store {
    /// The target must be empty, or hold only a copy that was cut short. This store is read as of
    /// one instant, and not changed. Also returns the copy's id.
    pub fn copy_to(
        &self,
        target: &Location,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<(CopyReport, String)> {
        let in_use = || StoreError::Refused(TARGET_IN_USE.to_owned());
        let target = match (target, Self::connect(target, key, MIGRATIONS)) {
            // PostgreSQL asks for the key this early only to migrate a store that is there.
            (Location::Postgres(_), Err(StoreError::KeyMissing | StoreError::KeyWrong)) => {
                Err(in_use())
            }
            (_, connected) => connected,
        }?;
        target
            .refuse_if_in_use("a Lorekeep server is running on the target, or it is the source")?;
        let replaced_tokens = target.commit_with_codec(&target.codec, |writer| {
            if schema::has_user_data(writer.sql)? && writer.setting(UNFINISHED)?.is_none() {
                return Err(in_use());
            }
            let tokens = writer.sql.value("SELECT COUNT(*) FROM tokens", &[])?;
            writer.reset(key.filter(|_| target.is_shared()))?;
            writer.set_setting(UNFINISHED, "yes").map(|()| tokens)
        })?;
        let in_steps: Target<'_> = &|step| target.write(step);
        let sums = self.read(|source| source.copy_tables(in_steps, progress))?;
        build_indexes(in_steps, progress)?;
        target.read(|copy| copy.verify(&sums, progress))?;
        target.write_in_steps(|writer| writer.remove_some_stale_entries(false))?;
        target.write(|writer| writer.remove_setting(UNFINISHED))?;
        // Scrubbing also gives the planner its first statistics.
        target.scrub()?;
        Ok((sums.report(replaced_tokens), target.id()?))
    }

    /// Replaces all that this shared store holds, and puts it under `key`, in one transaction.
    pub fn replace_with(
        self,
        source: &Self,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<CopyReport> {
        self.refuse_other_servers()?;
        let sums = self.commit_with_codec(&Codec::new(key), |writer| {
            let id = writer.setting(STORE_ID)?;
            writer.reset(key)?;
            id.map_or(Ok(()), |id| writer.set_setting(STORE_ID, &id))?;
            let at_once: Target<'_> = &|step| step(writer);
            let sums = source.read(|source| source.copy_tables(at_once, progress))?;
            build_indexes(at_once, progress)?;
            writer.verify(&sums, progress)?;
            writer.budget.remove_limit();
            writer.remove_some_stale_entries(false).map(|_| sums)
        })?;
        self.scrub()?;
        Ok(sums.report(0))
    }

    /// Writes a new file in this store's own format, without the indexes, and with a checksum of it all.
    pub fn back_up(
        &self,
        file: &Path,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<CopyReport> {
        let migrations = &MIGRATIONS[..self.format()? as usize];
        let backup = Self::connect(&Location::Sqlite(file.to_owned()), key, migrations)?;
        backup.write(|writer| {
            writer.reset(None).and_then(|()| writer.set_setting(UNFINISHED, "yes"))
        })?;
        let sums = self.read(|source| source.copy_tables(&|step| backup.write(step), progress))?;
        backup.read(|copy| copy.verify(&sums, progress))?;
        backup.write(|writer| {
            writer.remove_setting(UNFINISHED)?;
            writer.set_setting(BACKUP_CHECKSUM, &sums.digest())
        })?;
        backup.scrub()?;
        Ok(sums.report(0))
    }

    /// Checks every row of a backup, or reads through a copy of an embedded store. It is migrated if
    /// it is older, so `file` should be a copy.
    pub fn open_backup(
        file: &Path,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<(Self, CopyReport)> {
        let location = Location::Sqlite(file.to_owned());
        let found = Self::connect(&location, key, &[])?.check_backup(progress)?;
        Ok((Self::connect(&location, key, MIGRATIONS)?, found))
    }

    pub(super) fn check_backup(&self, progress: Progress<'_>) -> Result<CopyReport> {
        if self.format()? == 0 {
            return Err(StoreError::Foreign);
        }
        self.read(|backup| {
            let sums = backup.sums(0, progress)?;
            let is_altered =
                backup.setting(BACKUP_CHECKSUM)?.is_some_and(|recorded| recorded != sums.digest());
            if is_altered || backup.setting(UNFINISHED)?.is_some() {
                let cause = "it is not as it was written: its checksum differs";
                return Err(StoreError::Refused(cause.to_owned()));
            }
            Ok(sums.report(0))
        })
    }

    pub fn refuse_other_servers(&self) -> Result<()> {
        self.refuse_if_in_use("other Lorekeep servers are running on this store")
    }

    fn refuse_if_in_use(&self, reason: &str) -> Result<()> {
        match self.other_servers()? {
            0 => Ok(()),
            _ => Err(StoreError::Refused(format!(
                "{reason}. Stop every server first. If they used a pooler, connect through it too"
            ))),
        }
    }
}

fn build_indexes(target: Target<'_>, progress: Progress<'_>) -> Result<()> {
    let mut last = 0;
    target(&mut |writer| writer.last_chunk_id().map(|id| last = id))?;
    for first in (1..=last).step_by(CHUNK_BATCH as usize) {
        let end = last.min(first + CHUNK_BATCH - 1);
        target(&mut |writer| writer.index_copied_chunks(first..=end))?;
        progress(CopyStage::Indexing, end.cast_unsigned(), last.cast_unsigned());
    }
    Ok(())
}

impl Reader<'_> {
    fn copy_tables(&self, target: Target<'_>, progress: Progress<'_>) -> Result<Checksums> {
        let (mut tables, mut rows) = (Vec::new(), 0);
        for &(table, key) in TABLES {
            let exists = !self.sql.column_names(table)?.is_empty();
            if exists {
                rows += self.sql.value::<u64>(&format!("SELECT COUNT(*) FROM {table}"), &[])?;
            }
            tables.push((table, key, exists));
        }
        let (mut sums, mut done) = (Vec::new(), 0);
        for (table, key, exists) in tables {
            sums.push(self.each_page(table, key, |mut page| {
                done += page.len() as u64;
                target(&mut |writer| writer.insert_rows(table, std::mem::take(&mut page)))?;
                progress(CopyStage::Copying, done, rows);
                Ok(())
            })?);
            // The id of what was deleted is never used again: a token may still name a project's. Nor
            // is a count ever set back, which no rollback would undo.
            if key == "id" && exists {
                let last_id = self.sql.last_id(table)?;
                target(&mut |writer| {
                    writer.sql.set_last_id(table, last_id.max(writer.sql.last_id(table)?))
                })?;
            }
        }
        Ok(Checksums(sums))
    }

    fn sums(&self, rows: u64, progress: Progress<'_>) -> Result<Checksums> {
        let mut done = 0;
        let sum = |&(table, key): &(&str, &str)| {
            self.each_page(table, key, |page| {
                done += page.len() as u64;
                progress(CopyStage::Verifying, done, rows.max(done));
                Ok(())
            })
        };
        TABLES.iter().map(sum).collect::<Result<_>>().map(Checksums)
    }

    fn verify(&self, expected: &Checksums, progress: Progress<'_>) -> Result<()> {
        let found = self.sums(expected.report(0).rows, progress)?;
        let mut tables = TABLES.iter().zip(found.0.iter().zip(&expected.0));
        match tables.find(|(_, (found, expected))| found != expected) {
            Some(((table, _), (found, expected))) => Err(StoreError::Backend(format!(
                "the copy of the table {table} differs from its source ({} rows against {})",
                found.rows, expected.rows
            ))),
            None => Ok(()),
        }
    }
}

impl Writer<'_> {
    /// Empties the store, and records the key with which its values are to be encrypted.
    fn reset(&self, key: Option<&Key>) -> Result<()> {
        self.sql.clear()?;
        key.map_or(Ok(()), |key| self.set_setting(KEY_FINGERPRINT, &key.fingerprint()))
    }
}
