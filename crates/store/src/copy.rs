//! Copies a whole store, row for row, and checks the copy. That also moves it from key to key.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::cipher::Cipher;
use crate::codec::Codec;
use crate::rows::Checksum;
use crate::schema::{MIGRATIONS, TABLES};
use crate::settings::{BACKUP_CHECKSUM, KEY_FINGERPRINT, STORE_ID, UNFINISHED};
use crate::sql::params;
use crate::{Key, Location, Reader, Result, Store, StoreError, Writer};

const CHUNKS_AT_ONCE: u64 = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Copying,
    Indexing,
    Verifying,
}

/// Is told of each stage how much is done, and how much there is.
pub type Progress<'a> = &'a mut dyn FnMut(Stage, u64, u64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copied {
    /// With those in the trash.
    pub memories: u64,
    pub rows: u64,
    /// How many the target had, as from being started once.
    pub replaced_tokens: u64,
}

/// Runs one step of a copy on its target: in a transaction of its own, or in the only one.
type Target<'a> = &'a dyn Fn(&mut dyn FnMut(&Writer<'_>) -> Result<()>) -> Result<()>;

/// The checksum of each table.
struct Sums(Vec<Checksum>);

impl Sums {
    fn copied(&self, replaced_tokens: u64) -> Copied {
        let memories = TABLES.iter().zip(&self.0).find(|((table, _), _)| *table == "memories");
        Copied {
            memories: memories.map_or(0, |(_, sum)| sum.rows),
            rows: self.0.iter().map(|sum| sum.rows).sum(),
            replaced_tokens,
        }
    }

    /// Empty tables are left out, so that it stays the same when a later format has more of them.
    fn digest(&self) -> String {
        let tables = TABLES.iter().zip(&self.0).filter(|(_, sum)| sum.rows > 0);
        let mut lines: Vec<_> = tables
            .map(|((table, _), Checksum { rows, sum })| format!("{table} {rows} {sum}\n"))
            .collect();
        lines.sort();
        hex::encode(Sha256::digest(lines.concat()))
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
    ) -> Result<(Copied, String)> {
        let target = Self::connect(target, key, MIGRATIONS)?;
        target.refuse_company("a Lorekeep server is running on the target, or it is the source")?;
        let replaced_tokens = target.write_unchecked(&target.codec, |writer| {
            if writer.holds_anything()? && writer.setting(UNFINISHED)?.is_none() {
                return Err(StoreError::Refused("the target already holds a store, and was left as it is. Name an empty database".to_owned()));
            }
            let tokens = writer.sql.count("SELECT COUNT(*) FROM tokens", &[])?;
            writer.start_afresh(key.filter(|_| target.is_shared()))?;
            writer.set_setting(UNFINISHED, "yes").map(|()| tokens)
        })?;
        let in_steps: Target<'_> = &|step| target.write(step);
        let sums = self.read(|source| source.copy_tables(in_steps, progress))?;
        build_indexes(in_steps, progress)?;
        target.read(|copy| copy.verify(&sums, progress))?;
        target.write_in_steps(|writer| writer.remove_first_stale_entries(false))?;
        target.write(|writer| {
            writer.sql.execute("DELETE FROM settings WHERE name = ?1", params![UNFINISHED])
        })?;
        // Which also gives the planner its first statistics.
        target.scrub()?;
        Ok((sums.copied(replaced_tokens), target.id()?))
    }

    /// Replaces all that this shared store holds, and puts it under `key`, in one transaction.
    pub fn replace_with(
        self,
        source: &Self,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<Copied> {
        self.refuse_other_servers()?;
        let sums = self.write_unchecked(&Codec(key.map(Cipher::new)), |writer| {
            let id = writer.setting(STORE_ID)?;
            writer.start_afresh(key)?;
            id.map_or(Ok(()), |id| writer.set_setting(STORE_ID, &id))?;
            let at_once: Target<'_> = &|step| step(writer);
            let sums = source.read(|source| source.copy_tables(at_once, progress))?;
            build_indexes(at_once, progress)?;
            writer.verify(&sums, progress)?;
            writer.budget.lift();
            writer.remove_first_stale_entries(false).map(|_| sums)
        })?;
        self.scrub()?;
        Ok(sums.copied(0))
    }

    /// To a new file, in this store's own format, without the indexes, and with a checksum of it all.
    pub fn back_up(
        &self,
        file: &Path,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<Copied> {
        let migrations = &MIGRATIONS[..self.format()? as usize];
        let backup = Self::connect(&Location::Sqlite(file.to_owned()), key, migrations)?;
        backup.write(|writer| {
            writer.start_afresh(None).and_then(|()| writer.set_setting(UNFINISHED, "yes"))
        })?;
        let sums = self.read(|source| source.copy_tables(&|step| backup.write(step), progress))?;
        backup.read(|copy| copy.verify(&sums, progress))?;
        backup.write(|writer| {
            writer.sql.execute("DELETE FROM settings WHERE name = ?1", params![UNFINISHED])?;
            writer.set_setting(BACKUP_CHECKSUM, &sums.digest())
        })?;
        backup.scrub()?;
        Ok(sums.copied(0))
    }

    /// Checks every row of a backup, or reads through a copy of an embedded store. It is migrated if
    /// it is older, so `file` should be a copy.
    pub fn open_backup(
        file: &Path,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<(Self, Copied)> {
        let location = Location::Sqlite(file.to_owned());
        let found = Self::connect(&location, key, &[])?.check_backup(progress)?;
        Ok((Self::connect(&location, key, MIGRATIONS)?, found))
    }

    pub(crate) fn check_backup(&self, progress: Progress<'_>) -> Result<Copied> {
        if self.format()? == 0 {
            return Err(StoreError::Foreign);
        }
        self.read(|backup| {
            let sums = backup.sums(0, progress)?;
            let is_altered =
                backup.setting(BACKUP_CHECKSUM)?.is_some_and(|recorded| recorded != sums.digest());
            if is_altered || backup.setting(UNFINISHED)?.is_some() {
                return Err(StoreError::Refused(
                    "it is not as it was written: its checksum differs".to_owned(),
                ));
            }
            Ok(sums.copied(0))
        })
    }

    pub fn refuse_other_servers(&self) -> Result<()> {
        self.refuse_company("other Lorekeep servers are running on this store")
    }

    fn refuse_company(&self, complaint: &str) -> Result<()> {
        match self.other_servers()? {
            0 => Ok(()),
            _ => Err(StoreError::Refused(format!("{complaint}. Stop every server first"))),
        }
    }
}

fn build_indexes(target: Target<'_>, progress: Progress<'_>) -> Result<()> {
    let mut last = 0;
    target(&mut |writer| {
        writer.sql.count("SELECT COALESCE(MAX(id), 0) FROM chunks", &[]).map(|id| last = id)
    })?;
    for first in (1..=last).step_by(CHUNKS_AT_ONCE as usize) {
        let end = last.min(first + CHUNKS_AT_ONCE - 1);
        target(&mut |writer| writer.index_chunks(first.cast_signed()..=end.cast_signed()))?;
        progress(Stage::Indexing, end, last);
    }
    Ok(())
}

impl Reader<'_> {
    fn copy_tables(&self, target: Target<'_>, progress: Progress<'_>) -> Result<Sums> {
        let (mut tables, mut rows) = (Vec::new(), 0);
        for &(table, key) in TABLES {
            let exists = !self.sql.columns(table)?.is_empty();
            rows += if exists {
                self.sql.count(&format!("SELECT COUNT(*) FROM {table}"), &[])?
            } else {
                0
            };
            tables.push((table, key, exists));
        }
        let (mut sums, mut done) = (Vec::new(), 0);
        for (table, key, exists) in tables {
            sums.push(self.each_page(table, key, |mut page| {
                done += page.len() as u64;
                target(&mut |writer| writer.insert_rows(table, std::mem::take(&mut page)))?;
                progress(Stage::Copying, done, rows);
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
        Ok(Sums(sums))
    }

    fn sums(&self, rows: u64, progress: Progress<'_>) -> Result<Sums> {
        let mut done = 0;
        let sum = |&(table, key): &(&str, &str)| {
            self.each_page(table, key, |page| {
                done += page.len() as u64;
                progress(Stage::Verifying, done, rows.max(done));
                Ok(())
            })
        };
        TABLES.iter().map(sum).collect::<Result<_>>().map(Sums)
    }

    fn verify(&self, expected: &Sums, progress: Progress<'_>) -> Result<()> {
        let found = self.sums(expected.copied(0).rows, progress)?;
        match TABLES
            .iter()
            .zip(found.0.iter().zip(&expected.0))
            .find(|(_, (found, expected))| found != expected)
        {
            Some(((table, _), (found, expected))) => Err(StoreError::Backend(format!(
                "the copy of the table {table} differs from its source ({} rows against {})",
                found.rows, expected.rows
            ))),
            None => Ok(()),
        }
    }
}

impl Writer<'_> {
    /// `key` is that with which values are to be enciphered.
    fn start_afresh(&self, key: Option<&Key>) -> Result<()> {
        self.sql.clear()?;
        key.map_or(Ok(()), |key| self.set_setting(KEY_FINGERPRINT, &key.fingerprint()))
    }
}
