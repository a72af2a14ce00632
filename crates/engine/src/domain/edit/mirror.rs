//! Takes in what the file of a mirror says, and merges it with what has changed in the store meanwhile.

use std::ops::ControlFlow;

use lorekeep_store::{PreparedText, Project, ProjectKey, Record};
use lorekeep_types::requests::{MirrorScope, MirroredNote};
use lorekeep_types::{Error, Memory, MemoryId, NoteMirrored, Object, Result, details, path};

use super::editor::Edit;
use super::save::{fitting_scope, unused_id};
use crate::domain::projects::key_of;

/// A file's wording is looked for among this many of a memory's latest versions.
const MAX_VERSIONS_READ: u32 = 200;
/// A file does not say on which machine it was written, so this stands for the device.
pub(crate) const MIRROR_DEVICE: &str = "(mirror)";

/// A folder may come from a clone, so nothing outside `scope` is ever changed or referred to.
pub(crate) struct MirrorEdit<'a> {
    pub(crate) edit: Edit<'a>,
    pub(crate) scope: &'a MirrorScope,
    pub(crate) project: Option<Project>,
}

impl MirrorEdit<'_> {
    pub(crate) fn take_in(&self, note: &MirroredNote, text: &PreparedText) -> Result<NoteMirrored> {
        let (file, id) = (self.as_memory(note)?, &note.id);
        if !self.scope.holds(file.kind, file.audience) {
            return Err(Error::invalid(format!(
                "A {} {} does not belong in this mirror. Only --private takes private memories and checkpoints, and none takes messages.",
                file.audience, file.kind
            )));
        }
        match self.edit.writer.memory(id)? {
            None => {
                let part = self.edit.part_for(self.key(), file.kind, Some(file.audience))?;
                self.edit.insert(file, part, text, None)?;
                Ok(NoteMirrored { id: id.clone(), version: 1, changed: true, copy: None })
            }
            Some(current) if current.memory.id == *id && self.holds(&current)? => {
                self.update(&current, note, file, text)
            }
            Some(_) => Err(Error::conflict(format!(
                "The id {id} is taken by a memory outside this mirror. Remove the file's lorekeep line to add it as a new one."
            ))),
        }
    }

    fn key(&self) -> ProjectKey {
        key_of(self.project.as_ref())
    }

    fn holds(&self, record: &Record) -> Result<bool> {
        Ok(record.project.shared() == self.key()
            && self.edit.who.sees(record.project)
            && self.scope.holds(record.memory.kind, record.memory.audience)
            && !self.edit.writer.is_being_purged(record.key)?)
    }

    /// Whether the memory has a file in this mirror.
    fn has_file(&self, id: &MemoryId) -> Result<bool> {
        let live = self.edit.writer.memory(id)?.filter(|record| record.memory.deleted_at.is_none());
        live.map_or(Ok(false), |record| self.holds(&record))
    }

    fn as_memory(&self, note: &MirroredNote) -> Result<Memory> {
        let (mut memory, fields) =
            (note.memory.to_memory(note.id.clone(), self.edit.now), &note.memory.fields);
        let text = &mut memory.text;
        text.path = text.path.as_deref().map(path::normal).filter(|path| !path.is_empty());
        text.details = details::merged(memory.kind, &Object::new(), &text.details)?;
        memory.scope = fitting_scope(fields.scope, self.project.is_some(), text.path.is_some());
        memory.project = self.project.as_ref().map(|project| project.name.clone());
        memory.audience = fields.audience.unwrap_or_default();
        memory.created_by = self.edit.who.provenance();
        memory.created_by.device = Some(MIRROR_DEVICE.to_owned());
        // A caller who is bound to a user writes under no other name.
        if note.user.is_some() && self.edit.who.bound_name().is_none() {
            memory.created_by.user.clone_from(&note.user);
        }
        for id in std::mem::take(&mut memory.supersedes) {
            memory.supersedes.extend(self.has_file(&id)?.then_some(id));
        }
        Ok(memory)
    }

    fn update(
        &self,
        current: &Record,
        note: &MirroredNote,
        mut file: Memory,
        text: &PreparedText,
    ) -> Result<NoteMirrored> {
        let (own, found) = (&current.memory, self.base_of(current, note.base, &file)?);
        let base = found.as_ref().unwrap_or(own);
        file.at = note.memory.fields.at.unwrap_or(base.at);
        // A file names only the memories that have files too, and cannot take away any other link.
        for id in &base.supersedes {
            file.supersedes.extend((!self.has_file(id)?).then(|| id.clone()));
        }
        let is_collision = own.deleted_at.is_none()
            && !reads_the_same(own, &file)
            && found
                .as_ref()
                .is_none_or(|base| !reads_the_same(base, own) && !reads_the_same(base, &file));
        let mut next = Record { memory: merged(base, file, own.clone()), ..current.clone() };
        let audience = next.memory.audience;
        self.edit.set_audience(current, &mut next, Some(audience))?;
        let next = self.edit.add_prepared_version(current, next, text, None)?;
        Ok(NoteMirrored {
            id: own.id.clone(),
            version: if base.version == own.version { next.memory.version } else { base.version },
            changed: next.memory.version != own.version,
            copy: is_collision.then(|| self.keep_wording(current, &next)).transpose()?,
        })
    }

    /// Finds the version that the file went on from. A client that was stopped may have written a later
    /// one than it `recorded`, which the file's wording then shows.
    fn base_of(
        &self,
        current: &Record,
        recorded: Option<u32>,
        file: &Memory,
    ) -> Result<Option<Memory>> {
        let (writer, last) = (self.edit.writer, current.memory.version);
        let recorded = match recorded {
            // The number is above the last if the store was restored from a backup.
            Some(number) if number >= last => return Ok(Some(current.memory.clone())),
            Some(number) => writer.past_version(current.key, number)?,
            None => None,
        };
        let first = recorded
            .as_ref()
            .map_or(1, |base| base.memory.version)
            .max(last.saturating_sub(MAX_VERSIONS_READ));
        let mut alike =
            Vec::from_iter(reads_the_same(&current.memory, file).then(|| current.memory.clone()));
        writer.each_past_version(current.key, first..last, |past| -> Result<_> {
            alike.extend(reads_the_same(&past.memory, file).then_some(past.memory));
            Ok(ControlFlow::Continue(()))
        })?;
        let nearest = alike.into_iter().min_by_key(|version| version.differences(file).len());
        Ok(nearest.or(recorded.map(|base| base.memory)))
    }

    /// The file keeps the id, since other machines have that file too. The store's wording becomes a
    /// memory of its own, in conflict with it.
    fn keep_wording(&self, replaced: &Record, successor: &Record) -> Result<MemoryId> {
        let Edit { writer, now, .. } = self.edit;
        let own = replaced.memory.clone();
        let copy = Memory {
            id: unused_id(writer)?,
            version: 1,
            supersedes: Vec::new(),
            created_at: now,
            updated_at: now,
            created_by: own.updated_by.clone().unwrap_or_else(|| own.created_by.clone()),
            updated_by: None,
            ..own
        };
        let copy = self.edit.insert(copy, replaced.project, &PreparedText::UNDER_LOCK, None)?;
        writer.cast_doubt((copy.key, successor.key), now)?;
        Ok(copy.memory.id)
    }
}

/// A file keeps neither line endings nor the blank space around a text.
fn reads_the_same(one: &Memory, other: &Memory) -> bool {
    one.text.content.trim().lines().eq(other.text.content.trim().lines())
}

/// Returns `own` with each field that the file has changed since `base`.
fn merged(base: &Memory, file: Memory, mut own: Memory) -> Memory {
    if !reads_the_same(base, &file) {
        own.text.content.clone_from(&file.text.content);
    }
    macro_rules! take_if_changed {
        ($($($field:ident).+),+) => {$(
            if file.$($field).+ != base.$($field).+ {
                own.$($field).+ = file.$($field).+;
            }
        )+};
    }
    take_if_changed!(kind, scope, audience, pinned, importance, at, expires, supersedes);
    take_if_changed!(text.title, text.tags, text.keywords, text.cues, text.path, text.about);
    take_if_changed!(text.metadata, text.details, text.author, text.thread, text.source);
    own.scope = fitting_scope(Some(own.scope), own.project.is_some(), own.text.path.is_some());
    own
}
