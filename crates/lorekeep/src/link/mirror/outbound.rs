//! Writes a mirror's files for what has changed in the store.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use lorekeep_transfer::MirrorFile;
use lorekeep_types::{Memory, MemoryId, Text, limits};
use xxhash_rust::xxh3::xxh3_64;

use super::files::seen;
use super::remote::memories;
use super::state::KnownNote;
use super::syncer::Syncer;

/// A file is written under this name and then renamed, so that it is never seen in part.
const DRAFT: &str = ".lorekeep-draft";

impl Syncer<'_> {
    pub(super) fn outbound(&mut self) -> Result<()> {
        let is_due = |id: &MemoryId, version: &u32| match self.state.notes.get(id) {
            Some(known) => {
                known.version != *version || self.choices.sends_all && self.is_behind(id, known)
            }
            None => self.state.skipped.get(id) != Some(version),
        };
        let due = self
            .manifest
            .versions
            .iter()
            .filter(|(id, version)| is_due(id, version) && !self.files.unreadable.contains(id));
        let due = due.map(|(id, _)| id.clone()).collect_vec();
        for ids in due.chunks(limits::HITS) {
            for memory in memories(self.client, ids)? {
                // One that has changed again may no longer belong here, so it is left to the next sync.
                if self.manifest.versions.get(&memory.id) == Some(&memory.version)
                    && memory.deleted_at.is_none()
                {
                    let outcome = self.write(memory);
                    self.tolerate(outcome);
                }
            }
        }
        self.remove_gone();
        Ok(())
    }

    fn is_behind(&self, id: &MemoryId, known: &KnownNote) -> bool {
        self.files.by_id.get(id).is_some_and(|found| found.seen.hash != known.file.hash)
    }

    fn write(&mut self, mut memory: Memory) -> Result<()> {
        let (id, version) = (memory.id.clone(), memory.version);
        let (found, known) =
            (self.files.by_id.get(&id).map(|found| &found.seen), self.state.notes.get(&id));
        if known.is_none() && memory.text.metadata.contains_key(Text::LINKED_FILE) {
            self.state.skipped.insert(id, version);
            self.is_state_changed = true;
            return Ok(());
        }
        let path = found
            .or(known.map(|known| &known.file))
            .map_or_else(|| MirrorFile::name(&memory), |file| file.path.clone());
        let (file, old) = self.open(&path, found.map(|file| file.hash))?;
        let before = old.as_ref().and_then(|bytes| MirrorFile::read(bytes, &path).ok());
        // This store may know the memory under another user's name than the one who first saved it.
        if let Some(before) = before.as_ref().filter(|before| before.id.is_some()) {
            memory.created_by.user =
                before.fields.get("user").and_then(|user| user.as_str()).map(str::to_owned);
        }
        memory.supersedes.retain(|old| self.manifest.versions.contains_key(old));
        let text = MirrorFile::write(&memory);
        let after = MirrorFile::read(text.as_bytes(), &path)
            .map_err(|cause| anyhow!("the memory {id} is not written, since {cause}"))?;
        let bytes = match old {
            Some(old) if before == Some(after) => old,
            _ => {
                replace(&file, text.as_bytes())
                    .with_context(|| format!("{path}: it cannot be written"))?;
                self.report.written += 1;
                self.rewritten += usize::from(old.is_some());
                text.into_bytes()
            }
        };
        self.record(&id, KnownNote { file: seen(&self.history, &path, &bytes), version });
        Ok(())
    }

    fn remove_gone(&mut self) {
        let is_gone = |id: &MemoryId| {
            !self.manifest.versions.contains_key(id)
                && self.state.notes.contains_key(id)
                && !self.files.unreadable.contains(id)
        };
        let gone = self.files.by_id.iter().filter(|(id, _)| is_gone(id));
        let gone = gone.map(|(id, found)| (id.clone(), found.seen.clone())).collect_vec();
        if !self.choices.allows_deleting(gone.len(), self.state.notes.len()) {
            self.report.not_removed = gone.len();
            return;
        }
        for (id, seen) in gone {
            let outcome = self.open(&seen.path, Some(seen.hash)).and_then(|(file, _)| {
                fs::remove_file(file)
                    .with_context(|| format!("{}: it cannot be removed", seen.path))?;
                self.record_removal(&id, true);
                self.report.removed += 1;
                Ok(())
            });
            self.tolerate(outcome);
        }
    }

    /// Returns the file and what it holds, unless it has changed since it was read with this `hash`, or
    /// lies beyond a symbolic link.
    fn open(&self, path: &str, hash: Option<u64>) -> Result<(PathBuf, Option<Vec<u8>>)> {
        let file = self.link.folder.join(path);
        let nearest = file.ancestors().find(|own| own.symlink_metadata().is_ok()).unwrap_or(&file);
        ensure!(
            nearest.canonicalize().is_ok_and(|real| real == nearest),
            "{path}: a symbolic link is in its way. Remove that"
        );
        let bytes = (nearest == file)
            .then(|| fs::read(&file))
            .transpose()
            .with_context(|| format!("{path}: it cannot be read"))?;
        ensure!(
            bytes.as_deref().map(xxh3_64) == hash,
            "{path}: it is in use, and is tried again by the next sync"
        );
        Ok((file, bytes))
    }

    fn tolerate(&mut self, outcome: Result<()>) {
        self.report.problems.extend(outcome.err().map(|error| format!("{error:#}")));
    }
}

fn replace(file: &Path, bytes: &[u8]) -> Result<()> {
    let draft = file.with_file_name(DRAFT);
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    // Whatever has that name is removed and not opened, since it could be a link to any file.
    _ = fs::remove_file(&draft);
    File::create_new(&draft)?.write_all(bytes)?;
    Ok(fs::rename(&draft, file)?)
}
