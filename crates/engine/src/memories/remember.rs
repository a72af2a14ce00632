//! Saving. A reply is sent only once the text is on disk.

use lorekeep_search::{Chunk, chunks};
use lorekeep_store::{Project, Reader, Record};
use lorekeep_types::requests::{Batch, Remember};
use lorekeep_types::{
    Error, GLOBAL, Memory, MemoryId, Object, Permission, Result, SaveStatus, Saved, Scope, details,
    path,
};

use super::edit::{Edit, Vectors};
use crate::projects::{Location, Target, key_of};
use crate::{Engine, Principal, random_bits};

/// No transaction has room to index more text than this.
pub(super) const MAX_INLINE_BYTES: usize = 48 * 1024;

/// A save whose slow parts were done before taking the write lock.
pub(crate) struct Prepared {
    request: Remember,
    /// `None` if it is too long, or too late in its batch, to be indexed as it is written.
    chunks: Option<Vec<Chunk>>,
    vectors: Option<Vectors>,
}

/// Where a memory applies.
pub(crate) struct Destination {
    /// `None` is the global scope.
    pub(crate) project: Option<Project>,
    pub(crate) scope: Scope,
    pub(crate) path: Option<String>,
}

impl Engine {
    pub fn remember(&self, who: &Principal, request: Remember) -> Result<Saved> {
        who.require(Permission::Write)?;
        let (request, masked) = self.masked(request);
        let prepared = self.prepare(request);
        let mut comparison = None;
        let mut saved = self.write(who, "remember", |writer| {
            let mut edit = self.edit(writer, who)?;
            edit.compares_now = true;
            let saved = edit.save(&prepared)?;
            comparison = edit.comparison.take();
            Ok(saved)
        })?;
        self.embeddings.wake();
        saved.notes.extend(masked.note());
        if saved.status == SaveStatus::Created {
            saved.similar = self.report_similar(who, &saved.id, comparison);
        }
        Ok(saved)
    }

    /// Saves all of them, in order, or none.
    pub fn remember_all(&self, who: &Principal, batch: Batch) -> Result<Vec<Saved>> {
        who.require(Permission::Write)?;
        let mut bytes = 0;
        let mut prepare = |request: Remember| {
            bytes += request.text.content.len();
            let chunks = (bytes <= MAX_INLINE_BYTES).then(|| chunks(&request.text));
            Prepared { request, chunks, vectors: None }
        };
        let masked = batch.0.into_iter().map(|request| self.masked(request));
        let (batch, notes): (Vec<_>, Vec<_>) =
            masked.map(|(request, masked)| (prepare(request), masked.note())).unzip();
        let mut saved: Vec<Saved> = self.write(who, "remember_all", |writer| {
            let edit = self.edit(writer, who)?;
            let save =
                |(index, prepared)| edit.save(prepared).map_err(|error| error.in_batch_at(index));
            batch.iter().enumerate().map(save).collect::<Result<_>>()
        })?;
        self.embeddings.wake();
        saved.iter_mut().zip(notes).for_each(|(saved, note)| saved.notes.extend(note));
        Ok(saved)
    }

    pub(crate) fn prepare(&self, request: Remember) -> Prepared {
        let text = &request.text;
        let chunks = (text.content.len() <= MAX_INLINE_BYTES).then(|| chunks(text));
        let vectors =
            chunks.as_ref().and_then(|chunks| self.embeddings.of_new_memory(text, chunks));
        Prepared { request, chunks, vectors }
    }
}

impl Edit<'_> {
    fn save(&self, prepared: &Prepared) -> Result<Saved> {
        let request = &prepared.request;
        let (project, path) = (request.project.as_deref(), request.text.path.as_deref());
        let destination = self.destination(project, request.scope, path)?;
        let (status, record) = self.save_at(destination, prepared)?;
        let Memory { id, project, at, text, .. } = record.memory;
        let notes = self.take_notes();
        Ok(Saved { id, status, project, path: text.path, at, similar: Vec::new(), notes })
    }

    /// Registers the project if it is new.
    pub(super) fn destination(
        &self,
        project: Option<&str>,
        scope: Option<Scope>,
        given_path: Option<&str>,
    ) -> Result<Destination> {
        let (writer, who) = (self.writer, self.who);
        let named = if scope == Some(Scope::Global) { Some(GLOBAL) } else { project };
        let mut target = Target::to_write(writer, who, named, given_path)?;
        if scope == Some(Scope::Project) && target.name().is_none() {
            let folder = given_path.filter(|folder| path::is_absolute(&path::normal(folder)));
            let folder = folder.ok_or_else(|| {
                Error::invalid(
                    "scope is \"project\", but there is no current project. Pass project.",
                )
            })?;
            target = Target::to_write(writer, who, Some(folder), None)?;
        }
        let path = match given_path {
            Some(given) => Location::of(writer, who, &target)?.stored(given),
            None => None,
        };
        if scope == Some(Scope::File) && path.is_none() {
            return Err(Error::invalid(
                "scope is \"file\", but path is the project's top folder. Name a file, or drop scope.",
            ));
        }
        if let Some(news) = target.news(writer, who)? {
            self.note(news);
        }
        let project = target.register(writer, self.now)?;
        Ok(Destination {
            scope: fitting_scope(scope, project.is_some(), path.is_some()),
            project,
            path,
        })
    }

    pub(crate) fn save_at(
        &self,
        Destination { project, scope, path }: Destination,
        prepared: &Prepared,
    ) -> Result<(SaveStatus, Record)> {
        let (request, key) = (&prepared.request, key_of(project.as_ref()));
        let mut memory = Memory {
            kind: request.kind,
            scope,
            project: project.map(|project| project.name),
            pinned: request.pinned,
            importance: request.importance.unwrap_or(Memory::DEFAULT_IMPORTANCE),
            at: request.at.unwrap_or(self.now),
            expires: request.expires,
            supersedes: request.supersedes.clone(),
            created_by: self.by(key),
            ..Memory::new(unused_id(self.writer)?, request.text.clone(), self.now)
        };
        memory.text.path = path;
        memory.text.details = details::merged(request.kind, &Object::new(), &request.text.details)?;
        if memory.has_expired(self.now) {
            self.note("It has expired already, so recall will not show it.".to_owned());
        }
        if let Some(joined) = self.join_repeat(request, &memory, key)? {
            return Ok((SaveStatus::Exists, joined));
        }
        let has_same_words = memory.text.headings().eq(request.text.headings());
        let chunks = prepared.chunks.as_deref().filter(|_| has_same_words);
        Ok((SaveStatus::Created, self.insert(memory, key, chunks, prepared.vectors.as_ref())?))
    }
}

/// The scope that was asked for if it suits the project and the path, else the one that does.
pub(super) fn fitting_scope(asked: Option<Scope>, has_project: bool, has_path: bool) -> Scope {
    match (has_project, has_path) {
        (true, true) if asked == Some(Scope::Project) => Scope::Project,
        (_, true) => Scope::File,
        (true, false) => Scope::Project,
        (false, false) => Scope::Global,
    }
}

fn unused_id(reader: &Reader<'_>) -> Result<MemoryId> {
    loop {
        let id = MemoryId::from_random(random_bits()?);
        if reader.memory(&id)?.is_none() {
            return Ok(id);
        }
    }
}
