//! Saves one memory: finds where it belongs, and inserts it unless it repeats another.

use lorekeep_search::{Chunk, chunks};
use lorekeep_store::{Project, Reader, Record};
use lorekeep_types::requests::Remember;
use lorekeep_types::{
    Error, GLOBAL, Memory, MemoryId, Object, Result, SaveStatus, Saved, Scope, details, path,
};

use super::editor::{Edit, Vectors};
use crate::base::random_bits;
use crate::domain::projects::{Location, Target, key_of};
use crate::models::embedding::Embeddings;

/// No transaction has room to index more text than this.
pub(crate) const MAX_INLINE_BYTES: usize = 48 * 1024;

/// A save whose slow parts were done before taking the write lock.
pub(crate) struct Prepared {
    request: Remember,
    /// There are none if the text is too long, or too late in its batch, to be indexed as it is
    /// written.
    chunks: Option<Vec<Chunk>>,
    vectors: Option<Vectors>,
}

impl Prepared {
    pub(crate) fn new(request: Remember, embeddings: &Embeddings) -> Self {
        let text = &request.text;
        let chunks = (text.content.len() <= MAX_INLINE_BYTES).then(|| chunks(text));
        let vectors = chunks.as_ref().and_then(|chunks| embeddings.embed_new_memory(text, chunks));
        Self { request, chunks, vectors }
    }

    /// Leaves the embedding to a job. `bytes` counts the text of the batch so far.
    pub(crate) fn in_batch(request: Remember, bytes: &mut usize) -> Self {
        *bytes += request.text.content.len();
        let chunks = (*bytes <= MAX_INLINE_BYTES).then(|| chunks(&request.text));
        Self { request, chunks, vectors: None }
    }
}

pub(crate) struct Destination {
    /// `None` means the global scope.
    pub(crate) project: Option<Project>,
    pub(crate) scope: Scope,
    pub(crate) path: Option<String>,
}

impl Edit<'_> {
    pub(crate) fn save(&self, prepared: &Prepared) -> Result<Saved> {
        let request = &prepared.request;
        let (project, path) = (request.project.as_deref(), request.text.path.as_deref());
        let destination = self.destination(project, request.scope, path)?;
        let (status, record) = self.save_at(destination, prepared)?;
        let Memory { id, project, at, text, .. } = record.memory;
        let notes = self.take_notes();
        Ok(Saved { id, status, project, path: text.path, at, similar: Vec::new(), notes })
    }

    /// Registers the project if it is new.
    pub(crate) fn destination(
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
        if let Some(note) = target.creation_note(writer, who)? {
            self.note(note);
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

/// Returns the scope that was asked for if it suits the project and the path, or else one that does.
pub(crate) fn fitting_scope(asked: Option<Scope>, has_project: bool, has_path: bool) -> Scope {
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
