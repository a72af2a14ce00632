//! Sends the store what has changed in a mirror's files.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use lorekeep_types::requests::{MirroredNote, Request};
use lorekeep_types::{MemoryId, Object};
use serde_json::json;

use super::remote::put;
use super::state::{KnownNote, SeenFile};
use super::syncer::Syncer;
use crate::link::calls::{Refused, trash};

const BATCH_FILES: usize = 200;
const BATCH_BYTES: usize = 1 << 20;

struct Edited {
    note: MirroredNote,
    arguments: Object,
    file: SeenFile,
}

impl Syncer<'_> {
    /// Returns whether the store may have changed.
    pub(super) fn inbound(&mut self) -> Result<bool> {
        let edited = successors_last(self.edited());
        let batches = edited.iter().batching(|rest| {
            let mut bytes = 0;
            let has_room = |file: &&Edited| {
                bytes += file.note.memory.content.len();
                bytes < BATCH_BYTES
            };
            Some(rest.take(BATCH_FILES).take_while_inclusive(has_room).collect_vec())
                .filter(|batch| !batch.is_empty())
        });
        for batch in batches {
            self.send(&batch)?;
        }
        Ok(self.trash_deleted()? || !edited.is_empty())
    }

    fn edited(&mut self) -> Vec<Edited> {
        let (mut edited, mut moved) = (Vec::new(), Vec::new());
        for (id, found) in &self.files.by_id {
            let (file, known) = (&found.seen, self.state.notes.get(id));
            let Some(parsed) = &found.parsed else { continue };
            if let Some(KnownNote { file: before, version }) = known {
                // The name of a file with no id is its title.
                let is_same =
                    before.hash == file.hash && (before.path == file.path || parsed.id.is_some());
                if is_same && !self.choices.sends_all {
                    self.report.renamed += usize::from(before.path != file.path);
                    if before.was_behind || (&before.path, before.stamp) != (&file.path, file.stamp)
                    {
                        let file = SeenFile { sighting: before.sighting.clone(), ..file.clone() };
                        moved.push((id.clone(), KnownNote { file, version: *version }));
                    }
                    continue;
                }
                if before.hash != file.hash
                    && self.history.is_behind(&file.path, &before.sighting, Some(&file.sighting))
                {
                    self.report.behind += usize::from(!self.choices.sends_all);
                    if !before.was_behind {
                        let file = SeenFile { was_behind: true, stamp: None, ..before.clone() };
                        moved.push((id.clone(), KnownNote { file, version: *version }));
                    }
                    continue;
                }
            } else if let Some(removal) =
                self.state.removed.get(id).filter(|_| !self.choices.sends_all)
                && self.history.is_committed(&file.path, &file.sighting)
                && !self.history.is_after(&removal.commit)
                && (removal.is_forgotten || self.history.head().as_ref() != Some(&removal.commit))
            {
                self.report.behind += 1;
                continue;
            }
            // With no base, the store goes by the file's wording, and keeps its own too if that is new.
            let base = known.filter(|known| !known.file.was_behind).map(|known| known.version);
            let mut arguments = parsed.fields.clone();
            arguments.extend([("id".to_owned(), json!(id)), ("base".to_owned(), json!(base))]);
            match MirroredNote::parse(arguments.clone().into()) {
                Ok(note) => edited.push(Edited { note, arguments, file: file.clone() }),
                Err(error) => {
                    self.report.problems.push(format!("{}: {}", file.path, error.message));
                    self.files.unreadable.insert(id.clone());
                }
            }
        }
        moved.into_iter().for_each(|(id, note)| self.record(&id, note));
        edited
    }

    fn send(&mut self, batch: &[&Edited]) -> Result<()> {
        let notes = batch.iter().map(|edited| edited.arguments.clone()).collect_vec();
        let results = match (put(self.client, self.link, &notes), batch) {
            (Err(error), [only]) if error.is::<Refused>() => {
                self.report.problems.push(format!("{}: {error}", only.file.path));
                self.files.unreadable.insert(only.note.id.clone());
                return Ok(());
            }
            // One file refuses its whole batch.
            (Err(error), _) if error.is::<Refused>() => {
                return batch.chunks(1).try_for_each(|one| self.send(one));
            }
            (results, _) => results?,
        };
        for (Edited { file, .. }, result) in batch.iter().copied().zip(results) {
            let was_there = self.manifest.versions.contains_key(&result.id);
            *if was_there { &mut self.report.changed } else { &mut self.report.added } +=
                usize::from(result.changed);
            self.report.collisions.extend(result.copy.map(|_| file.path.clone()));
            self.record(&result.id, KnownNote { file: file.clone(), version: result.version });
        }
        Ok(())
    }

    /// A memory that has changed since its file was deleted stays, and gets the file back.
    fn trash_deleted(&mut self) -> Result<bool> {
        let (files, mut deleted, mut gone) = (&self.files, Vec::new(), Vec::new());
        let is_missing =
            |id| files.is_whole && !files.by_id.contains_key(id) && !files.unreadable.contains(id);
        for (id, known) in self.state.notes.iter().filter(|(id, _)| is_missing(id)) {
            match self.manifest.versions.get(id) {
                _ if self.choices.sends_all => gone.push(id.clone()),
                Some(version) if *version != known.version => {}
                listed if self.history.is_behind(&known.file.path, &known.file.sighting, None) => {
                    self.report.behind += usize::from(listed.is_some())
                }
                Some(_) => deleted.push(id.clone()),
                None => gone.push(id.clone()),
            }
        }
        gone.iter().for_each(|id| self.record_removal(id, false));
        if !self.choices.allows_deleting(deleted.len(), self.state.notes.len()) {
            self.report.held_back = deleted.len();
            return Ok(false);
        }
        for id in &deleted {
            trash(self.client, id)?;
            self.record_removal(id, false);
            self.report.deleted += 1;
        }
        Ok(!deleted.is_empty())
    }
}

/// The store links a memory only to one that it has already.
fn successors_last(mut waiting: Vec<Edited>) -> Vec<Edited> {
    waiting.sort_by_key(|edited| edited.note.memory.fields.at);
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ids: HashSet<MemoryId> = waiting.iter().map(|edited| edited.note.id.clone()).collect();
        let is_ready = |edited: &mut Edited| {
            !edited.note.memory.fields.supersedes.iter().flatten().any(|id| ids.contains(id))
        };
        ordered.extend(waiting.extract_if(.., is_ready));
        // The rest supersede each other in a circle, which the store then breaks.
        if waiting.len() == ids.len() {
            ordered.append(&mut waiting);
        }
    }
    ordered
}
